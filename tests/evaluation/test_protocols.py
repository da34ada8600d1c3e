"""Each protocol recovers what was planted in people whom the model knows perfectly."""

from dataclasses import replace

import numpy as np
import pytest

import gaitauth
from firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth import Recording
from gaitauth.datasets import Activity, Dataset, Span, Take
from gaitauth.evaluation.metrics.rates import Errors
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols import changes, learning, placement, verification
from gaitauth.evaluation.protocols.baseline import features, spectral_baseline
from gaitauth.evaluation.protocols.daily_use import daily_use, lives, routines_of
from gaitauth.evaluation.protocols.detector import detections
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.handover import HandOvers, hand_over
from gaitauth.evaluation.protocols.segments import generator, turned
from gaitauth.evaluation.protocols.streams import follow_all
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.signal.windows import windows_of
from tests.evaluation.people import joined, people, still, tone, tone_model

MODEL = tone_model()
VOICES = {"a": (0, 0), "b": (1, 1), "c": (2, 0), "d": (3, 3)}  # c comes back as a


@pytest.fixture(scope="module")
def changed():
    """On the second day, "new" walks like nobody's first."""
    return Experiment(MODEL, people(same=[tone(0, 30), tone(0, 240)], new=[tone(1, 30), tone(2, 240)]))


def test_failed_enrolments_and_unscored_probes_are_reported():
    dataset = people(
        a=[tone(0, 30), joined(tone(0, 20), still(10), tone(4, 10))],
        b=[tone(1, 30)],
        short=[tone(2, 10), tone(2, 10)],
    )
    result = verification.verify(Experiment(MODEL, dataset), embeddings=True)
    assert (result.table.people, result.table.truth) == (("a", "b"), ("a", "a", "short"))
    assert (result.not_enrolled, result.table.unscored, result.eer) == (["short"], 1, 0)
    assert result.table.embeddings.argmax(axis=1).tolist() == [0, 0, 2]


def test_one_person_is_not_an_experiment():
    with pytest.raises(InputError, match="2 or more people"):
        Experiment(MODEL, people(a=[tone(0, 30), tone(0, 30)]))


def test_a_lesson_cures_another_day_and_probes_wait_3_minutes(changed):
    result = verification.confirmed(changed)
    assert verification.verify(changed).eer > 0.1
    assert (result.eer, result.not_taught) == (0, [])
    assert result.table.truth.count("new") == (240 - 20 - 180) // 10


def test_scores_from_all_profiles_predict_what_identify_says_with_one():
    model, walkers = gaitauth.load_model(), [SyntheticWalker(seed) for seed in range(3)]
    experiment = Experiment(model, people(**{str(w.seed): [w.walk(20, 0), w.walk(30, 1)] for w in walkers}))
    table = verification.verify(experiment).table
    matches = [
        [gaitauth.identify(model, [p], x.recording) for p in experiment.profiles.values()]
        for x in experiment.probes
    ]
    assert np.allclose(
        table.scores, [[max(each.scores.values()) for each in row] for row in matches], atol=1e-3
    )
    named = np.array([[each.name is not None for each in row] for row in matches])
    assert np.array_equal(named, table.scores >= model.calibration.match_llr)


def test_open_set_tells_its_three_errors_apart():
    dataset = people(**{name: [tone(first, 20), tone(later, 10)] for name, (first, later) in VOICES.items()})
    result = verification.open_set(Experiment(MODEL, dataset))
    counts = [(each.count, each.trials) for each in (result.strangers_named, result.owners_unnamed)]
    assert (*counts, result.owners_misnamed.count) == ((0, 4), (0, 4), 1)


def test_a_threshold_is_tried_only_on_the_other_half():
    scores = np.array([[5, 9, 1, 9], [9, 3, 9, 2], [1, 9, 5, 9], [9, 2, 9, 3]])
    halves = verification.threshold_by_halves(ScoreTable(scores, list("abcd"), list("abcd")))
    found = [(each.threshold, each.false_accepts.share, each.false_rejects.share) for each in halves.values()]
    assert found == [(5, 0, 1), (3, 0, 0)]
    assert Errors.at(ScoreTable(scores, list("abcd"), list("abcd")), 9).false_accepts.count == 8


def test_hand_over_counts_rejections_until_the_new_walk_is_learned(changed):
    result = hand_over(changed, ["balanced"])["balanced"]
    same, new = result.runs
    assert same.rejections == 0 < new.rejections <= 3
    assert same.walking_s == pytest.approx(240, abs=4) and np.mean(same.accepted) > 0.95 > np.mean(
        new.accepted
    )
    summary = result.summary
    assert (summary.caught_in_30_s.share, summary.cold_start_accepts.share) == (1, 0)
    assert (summary.most_rejected[0], summary.accepted_at_30_s.share) == ("new", 0)
    twice = sum([result, result], HandOvers()).summary.false_rejections
    assert (twice.count, twice.hours) == (
        2 * new.rejections,
        pytest.approx(2 * summary.false_rejections.hours),
    )


def test_streams_give_each_side_its_answers():
    experiment = Experiment(MODEL, people(**{n: [tone(a, 30), tone(b, 70)] for n, (a, b) in VOICES.items()}))
    found = follow_all(MODEL, experiment.profiles, experiment.streams)
    assert [each.count for each in vars(found.owners).values()] == [3, 0, 1]
    assert found.owners_rejected_after_login.count == 1
    assert (found.strangers_accepted.count, found.thieves_accepted.count) == (1, 1)
    assert (found.thieves_rejected.count, found.thieves_rejected.trials) == (11, 12)
    assert [each.count for each in vars(verification.answers(experiment, 30)).values()] == [6, 0, 2]


def test_daily_use_learns_a_new_walk_from_two_unlocks_and_never_from_the_pin():
    dataset = people(same=[tone(0, 70), tone(0, 360)], new=[tone(1, 70), tone(2, 360)], lone=[tone(3, 70)])
    routines = routines_of(dataset, walk_s=30)
    assert [len(each.walks) for each in routines.values()] == [12, 12, 0]
    assert routines["new"].enrolment.duration_s == pytest.approx(60, abs=0.1)
    assert lives(MODEL, routines)["new"].states[:4] == ["rejected", "unknown", "accepted", "accepted"]
    found = daily_use(MODEL, routines)
    assert [each.count for each in vars(found.unlocks).values()] == [22, 1, 1]
    assert (found.first_unlock.rejected.share, found.after_ten_unlocks.accepted.count) == (0.5, 4)
    assert (found.thieves_rejected.share, found.pin_thieves_rejected.share) == (1, 1)
    assert found.strangers_accepted.count == found.thieves_accepted.count == 0


def test_stairs_are_tried_before_and_after_a_lesson():
    spans = Span(0, 30, Activity.WALKING), Span(30, 60, Activity.STAIRS)
    takes = (Take(str(v), "all", joined(tone(v, 30), tone(v + 2, 30)), spans) for v in (0, 1))
    unknown, known = changes.stairs(MODEL, Dataset("labelled", tuple(takes))).values()
    assert (unknown.owners.rejected.share, known.owners.accepted.share, known.thieves_rejected.share) == (
        1,
        1,
        1,
    )


def test_the_mirror_is_an_iphones_sign_turned_half_round():
    walk = SyntheticWalker(0).walk(3)
    first, later = changes.in_the_mirror(people(a=[walk, walk])).takes
    assert first.recording is walk
    assert np.array_equal(later.recording.acc * [1, -1, -1], -walk.acc)
    assert np.array_equal(later.recording.gyro * [1, -1, -1], walk.gyro)


def test_a_look_alike_is_never_caught_and_stays_in_the_count():
    walks = [tone(0, 20), joined(still(70), tone(0, 30), still(90))]
    experiment = Experiment(
        MODEL, people(a=walks, twin=walks, c=[tone(1, 20), joined(still(70), tone(1, 30))])
    )
    presets = hand_over(experiment)
    summary = presets["balanced"].summary
    assert (summary.caught_in_30_s.count, summary.caught_in_30_s.trials) == (4, 6)
    assert (summary.cold_start_accepts.count, summary.p90_delay_s, summary.least_protected[1]) == (
        2,
        None,
        0.5,
    )
    assert presets["strict"].summary.median_delay_s < presets["relaxed"].summary.median_delay_s


def test_a_thief_is_let_in_only_if_the_owner_vouches_twice(changed):
    results = learning.lesson_safety(changed)
    assert [each.lesson_kept.share for each in results.values()] == [1, 0, 1, 0, 0, 1]
    assert [each.thief_let_in.share for each in results.values()] == [0, 0, 0, 0, 0, 1]


def test_the_scripts_expose_a_lax_one_walker_test(changed):
    lax = changed.recalibrated(replace(MODEL.calibration, same_walker=-1.0))
    assert learning.lesson_safety(lax)["Owner, thief for 10 s, then a biometric"].lesson_kept.share == 1


def test_growth_shows_a_lesson_that_lets_others_in():
    later = joined(tone(0, 20), tone(1, 20), tone(0, 20))
    stages = learning.growth(Experiment(MODEL, people(a=[tone(0, 20), later], b=[tone(1, 20), tone(1, 60)])))
    assert [(each.lessons, each.errors.false_accepts.share) for each in stages] == [(0, 0), (1, 0), (2, 0.5)]
    assert stages[0].prototypes < stages[2].prototypes


def test_a_placement_is_learned_from_its_first_20_s():
    takes = [
        Take(person, place, tone(voice, 40))
        for person, voices in (("a", (0, 2)), ("b", (1, 3)))
        for place, voice in zip(("front_pocket", "bag"), voices, strict=True)
    ]
    result = placement.new_placement(Experiment(MODEL, Dataset("places", tuple(takes))))
    assert (len(result.untaught.table.truth), len(result.taught.table.truth)) == (8, 4)
    assert result.untaught.table.genuine.max() < 0 < result.taught.table.genuine.min()


def test_a_second_phone_on_the_same_walk_is_left_out():
    def walk(seed, delay_s=0.0):
        time_s = np.arange(0, 40, 0.02)
        pace_hz = np.interp(time_s + delay_s, np.linspace(0, 45, 12), generator(seed).uniform(1.5, 2.3, 12))
        up = 9.8 + 3 * np.sin(2 * np.pi * 0.02 * pace_hz.cumsum())
        return Recording(time_s, up[:, None] * [0, 0, 1])

    takes = Take("a", "bag", walk(1)), Take("a", "hand", walk(0, 1.5)), Take("a", "Front_Pocket", walk(0))
    kept, left_out = placement.from_front_pocket(Dataset("places", takes))
    assert [take.name for take in (*kept.takes, *left_out)] == ["Front_Pocket", "bag", "hand"]
    assert placement.from_front_pocket(Dataset("places", takes[::2]))[1] == []


def test_the_detector_is_judged_inside_each_label():
    spans = Span(0, 20, Activity.WALKING), Span(20, 40, Activity.REST), Span(40, 60, Activity.JOGGING)
    take = Take("a", "all", joined(tone(0, 20), still(20), tone(1, 10), tone(4, 10)), spans)
    shares = detections(MODEL, Dataset("labelled", (take,)))
    assert [shares[span.activity].share for span in spans] == pytest.approx([1, 0, 0.5], abs=0.1)
    assert shares[Activity.WALKING].trials == 14


def test_the_baseline_ignores_orientation_and_tells_new_people_apart():
    walk = SyntheticWalker(0).walk(5)
    first, second = (next(windows_of(each)).samples[None] for each in (walk, turned(walk, generator(1))))
    assert np.allclose(features(first), features(second), atol=0.02)
    training = people(**{str(seed): [SyntheticWalker(seed).walk(40, rate_hz=50)] for seed in range(4, 16)})
    tried = people(**{str(s): [SyntheticWalker(s).walk(20, n, 50) for n in (0, 1)] for s in range(4)})
    assert verification.verify(Experiment(spectral_baseline(MODEL, [training]), tried)).eer < 0.15
