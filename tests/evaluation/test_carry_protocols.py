"""The protocols about carries and crowds recover what was planted."""

import pytest

from gaitauth.datasets import Activity, Dataset, Placement, Span, Take
from gaitauth.evaluation.catalogue import run_protocol
from gaitauth.evaluation.protocols.activity import running
from gaitauth.evaluation.protocols.cold_start import cold_starts
from gaitauth.evaluation.protocols.data import EvaluationData
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.runtime.errors import InputError
from tests.evaluation.people import IN_HAND, RUNNING, carrying_model, joined, people, tone, tone_model


@pytest.fixture(scope="module")
def data():
    """Three people in a pocket, who all walk like the first with the phone in a hand."""
    takes = [Take(str(v), "pocket", tone(v, 44), placement=Placement.FRONT_POCKET) for v in range(3)]
    takes += [Take(str(v), "hand", tone(0, 44, loudness=IN_HAND), placement=Placement.HAND) for v in range(3)]
    return EvaluationData(carrying_model(), own=Dataset("tones", tuple(takes)))


def test_each_placement_has_its_own_impostors_and_the_worst_is_named(data):
    same_carry, threshold = (run_protocol(data, name) for name in ("same-carry", "threshold"))
    assert same_carry.values == threshold.values["conditions"]
    assert threshold.values["worst"] == {
        "in a pocket": {"condition": "tones, front pocket", "strangers_accepted": 0},
        "off the leg": {"condition": "tones, hand", "strangers_accepted": 1},
    }
    assert threshold.values["other_thresholds"]["rates"]["tones, hand"][0] == (1, 0)
    assert threshold.bad_headlines == ["Strangers accepted off the leg, at worst"]


def test_a_move_to_the_hand_rejects_only_under_the_harsh_policy(data):
    found = run_protocol(data, "moved-phone").values
    kind, harsh = found["unknown"]["hand"], found["reject"]["hand"]
    shares = ("rejected", "unknown_in_10_s", "accepted_again", "thieves_accepted")
    assert [kind[name]["share"] for name in shares] == [0, 1, 1, 0]
    assert [harsh[name]["share"] for name in shares] == [1, 0, 0, 0]
    assert (kind["rejected"]["trials"], kind["thieves_accepted"]["trials"]) == (3, 6)
    assert found["unknown"]["other front pocket (mirrored)"]["unknown_in_10_s"]["share"] == 0


def test_a_lesson_in_the_hand_costs_only_there(data):
    strangers = {
        place: [errors["false_accepts"]["share"] for errors in stages.values()]
        for place, stages in run_protocol(data, "carry-lessons").values.items()
        if place != "streams"
    }
    assert strangers == {"front pocket": [0, 0], "hand": [0, 1]}


def test_carries_are_counted_by_placement(data):
    found = run_protocol(data, "carry").values
    assert [found[place]["leg"]["share"] for place in ("front pocket", "hand")] == [1, 0]
    with pytest.raises(InputError, match="no carry output"):
        run_protocol(EvaluationData(tone_model(), own=data.own), "carry")


def test_running_is_judged_inside_each_label():
    fast = tone(0, 10, loudness=RUNNING)
    spans = Span(0, 40, Activity.WALKING), Span(40, 65, Activity.JOGGING)
    take = Take("a", "all", joined(tone(0, 30), fast, fast, tone(0, 15)), spans)
    result = running(carrying_model(), Dataset("labelled", (take,)))
    assert (result.seen_in_5_s.count, result.seen_in_5_s.trials) == (2, 4)
    assert result.walking_taken_for_running.share == pytest.approx(0.2, abs=0.05)


def test_a_look_alike_gets_in_more_often_among_more_profiles():
    voices = {"a": 0, "twin": 0, "b": 1, "c": 2}
    experiment = Experiment(
        tone_model(), people(**{n: [tone(v, 20), tone(v, 20)] for n, v in voices.items()})
    )
    one, three = cold_starts([experiment], sizes=(1, 10))
    assert (one.profiles, one.strangers_accepted.share, one.owners_named.share) == (1, 1 / 6, 1)
    assert (three.profiles, three.strangers_accepted.share, three.thieves_rejected.share) == (3, 0.5, 0.5)
