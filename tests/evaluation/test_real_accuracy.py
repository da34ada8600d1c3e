"""The shipped models on real people. The bounds lie just beyond the model card's figures."""

import pytest

import gaitauth
from gaitauth.datasets import Placement
from gaitauth.evaluation.metrics import error_rates
from gaitauth.evaluation.protocols.activity import carries
from gaitauth.evaluation.protocols.changes import between_takes, in_the_mirror, stairs
from gaitauth.evaluation.protocols.cold_start import cold_starts
from gaitauth.evaluation.protocols.daily_use import daily_use, routines_of
from gaitauth.evaluation.protocols.data import EvaluationData
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.handover import hand_over
from gaitauth.evaluation.protocols.moved_phone import moved_phone
from gaitauth.evaluation.protocols.streams import follow_all
from gaitauth.evaluation.protocols.verification import MAX_UNSCORED, answers, verify


@pytest.fixture(scope="module")
def data(real_data):
    return EvaluationData(gaitauth.load_model(), real_data / "data")


def streams_of(experiment):
    return follow_all(experiment.model, experiment.profiles, experiment.streams)


@pytest.mark.parametrize(
    ("dataset", "placement", "eer", "strangers", "not_accepted"),
    [
        ("bbmas", None, 0.043, 0.005, 0.13),
        ("mcgill", None, 0.09, 0.005, 0.5),
        ("hapt", None, 0.135, 0.03, 0.33),
        ("nps", Placement.BACK_POCKET, 0.03, 0.032, 0.05),
        ("brajdic", Placement.HAND, 0.27, 0.04, 0.59),
    ],
)
def test_the_threshold_holds(data, dataset, placement, eer, strangers, not_accepted):
    result = verify(data.placements(dataset)[placement] if placement else data.experiment(dataset))
    assert len(set(result.table.truth)) >= 15
    assert not result.not_enrolled and not data.overlaps(dataset)
    assert result.table.unscored_share <= MAX_UNSCORED
    assert result.eer <= eer
    far, frr = error_rates(result.table.genuine, result.table.impostor, data.model.calibration.match_llr)
    assert far <= strangers and frr <= not_accepted


def test_thieves_are_caught_and_owners_seldom_rejected(data):
    summary = hand_over(data.experiment("bbmas"), ["balanced"])["balanced"].summary
    assert summary.caught_in_30_s.share >= 0.98 and summary.median_delay_s <= 11
    assert summary.false_rejections.count <= 1 and summary.walking_accepted.share >= 0.85
    assert summary.cold_start_accepts.share <= 0.01 and summary.inferences_per_window <= 1.2


def test_a_profile_learns_another_day_from_unlocks(data):
    found = daily_use(data.model, routines_of(data.dataset("mcgill"), walk_s=90))
    assert found.unlocks.rejected.share <= 0.05 and found.unlocks.accepted.share >= 0.83
    assert found.thieves_rejected.share >= 0.92 and found.thieves_accepted.share <= 0.02
    assert found.strangers_accepted.share <= 0.02 and found.pin_thieves_rejected.share >= 0.85


def test_verify_seldom_calls_an_owner_a_stranger_on_another_day(data):
    assert answers(data.experiment("mcgill"), 30).rejected.share <= 0.11


def test_strangers_stay_out_where_walks_look_alike(data):
    knee = between_takes(data.dataset("dsads"), "knee-right_walk", "knee-right_walk")
    found = streams_of(Experiment(data.model, knee))
    assert found.strangers_accepted.share <= 0.13 and found.owners.accepted.share == 1
    assert streams_of(data.placements("nps")[Placement.BACK_POCKET]).thieves_accepted.share <= 0.02


def test_stairs_reject_no_owner_and_keep_no_thief(real_data):
    some = EvaluationData(gaitauth.load_model(), real_data / "data", only=lambda person: int(person) <= 8)
    unknown, known = stairs(some.model, some.dataset("motionsense")).values()
    assert unknown.owners.rejected.count == 0 and known.owners.accepted.share >= 0.6
    assert known.thieves_accepted.share <= 0.02


def test_owners_are_known_in_the_other_pocket(data):
    found = answers(Experiment(data.model, in_the_mirror(data.dataset("bbmas"))))
    assert found.accepted.share >= 0.77 and found.rejected.share <= 0.04


def test_more_profiles_let_few_more_strangers_in(data):
    [many] = cold_starts([data.experiment("bbmas"), data.experiment("mcgill")], sizes=(36,))
    assert many.profiles == 36 and many.strangers_accepted.share <= 0.03 and many.owners_named.share >= 0.6


def test_a_move_to_the_hand_rejects_nobody(data):
    pocket, hand = (data.placements("brajdic")[each] for each in (Placement.FRONT_POCKET, Placement.HAND))
    moves = moved_phone(pocket, hand.dataset, gaitauth.Policy())["hand"]
    assert moves.rejected.trials >= 8 and moves.rejected.count == 0
    assert moves.unknown_in_10_s.share == 1 and moves.accepted_again.share >= 0.75


def test_a_front_pocket_is_a_leg_and_a_hand_is_not(data):
    found = carries(data.model, data.dataset("brajdic"))
    assert found[Placement.FRONT_POCKET]["leg"].share > 0.95 and found[Placement.HAND]["leg"].share < 0.07


def test_mobile_1_scores_as_released(real_data):
    released = EvaluationData(gaitauth.load_model("mobile-1"), real_data / "data")
    assert verify(released.experiment("bbmas")).eer == pytest.approx(0.054, abs=0.005)


def test_the_fold_and_role_choose_the_people(real_data):
    def tried(**choice):
        data = EvaluationData(
            gaitauth.load_model(), real_data / "data", only=lambda id_: 12 < int(id_) < 16, **choice
        )
        return list(data.dataset("bbmas").people)

    assert "15" not in tried(people="validation")
    assert (tried(), tried(test_fold=1)) == (["15"], ["13"])
