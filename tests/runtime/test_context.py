"""Steadiness, clarity, stairs and the carry, and what the two tests make of them."""

from dataclasses import replace

import numpy as np
import pytest

from gaitauth import Policy, identify
from gaitauth.runtime.model.calibration import Scoring
from gaitauth.runtime.model.context import ContextTracker
from gaitauth.runtime.signal.framing import DEFAULT_FRAMING
from tests.runtime.scripted import (
    HOP_S,
    SCORING,
    ScriptedPhone,
    direction,
    profile,
    prototypes,
    scripted_model,
)
from tests.streams import OWNER, states

WEIGHING = replace(SCORING, unclear_weight=0.1)
STEADY = replace(SCORING, steadiness_weight=0.5)
TWO_TESTS = replace(SCORING, accept_margin=2.0, reject_margin=2.0)
STAIRS = {"stairs": 1.0, "steadiness": 0.2}


def contexts(*windows):
    """Each window is its time in hops, its embedding's angle, and what differs from a level walk on the leg."""
    tracker, found = ContextTracker(DEFAULT_FRAMING, Scoring()), []
    for hops, angle, *changes in windows:
        shown = {
            "embedding": [np.cos(angle), np.sin(angle)],
            "stairs": 0.0,
            "carry": [1.0, 0, 0],
            "view": True,
        }
        shown |= dict(*changes)
        found.append(
            tracker.add(hops * HOP_S, shown["view"], {name: np.array([x]) for name, x in shown.items()})
        )
    return found


def accepted_phone(scoring, **options):
    phone = ScriptedPhone(scoring=scoring, **options)
    phone.auth.confirm("owner")
    return phone


def test_steadiness_compares_windows_that_share_no_samples():
    found = [each.steadiness for each in contexts(*((hop, 0.5 * hop) for hop in range(5)), (40, 0))]
    assert found == pytest.approx([np.nan, np.nan, *[np.cos(1)] * 3, np.nan], nan_ok=True)


def test_steadiness_is_measured_while_saving_power_but_not_across_sensors():
    assert contexts((0, 0), (3, 1))[-1].steadiness == pytest.approx(np.cos(1))
    assert np.isnan(contexts((0, 0), (2, 1, {"view": False}))[-1].steadiness)


@pytest.mark.parametrize(
    ("cosine", "stairs", "clarity"), [(0.9, 0.0, 1.0), (0.9, 0.75, 0.25), (0.5, 0.5, 0.25), (0.2, 0.0, 0.0)]
)
def test_clarity_is_level_ground_lowered_in_turns(cosine, stairs, clarity):
    assert contexts((0, 0), (1, np.arccos(cosine), {"stairs": stairs}))[-1].clarity == pytest.approx(clarity)


@pytest.mark.parametrize(
    "turn", [(2, 1.5), (1, 1.5, {"view": False}), (1, 1.5, {"stairs": np.nan}), (1, np.nan)]
)
def test_no_pause_or_fault_makes_a_window_unclear(turn):
    assert contexts((0, 0), turn)[-1].clarity == 1.0


def test_one_odd_window_does_not_change_the_carry_and_old_ones_are_forgotten():
    arm = {"carry": [0.1, 0.0, 0.9]}
    found = contexts((0, 0), (1, 0), (2, 0), (3, 0, arm), (4, 0), (50, 0, arm))
    assert [each.carry for each in found] == [0] * 5 + [2]


@pytest.mark.parametrize(("steadiness", "state"), [(0.5, "accepted"), (0.95, "unknown")])
def test_a_very_steady_walk_must_fit_better(steadiness, state):
    phone = ScriptedPhone(scoring=replace(STEADY, reject_margin=5.0))
    assert phone.owner(20, llr=4.0, steadiness=steadiness)[-1].state == state
    match = identify(phone.model, profile(), OWNER.walk(12))
    assert (match.state, match.scores["owner"]) == (
        state,
        pytest.approx(4.0 * (state == "accepted"), abs=0.1),
    )


@pytest.mark.parametrize(("llr", "state"), [(10.0, "unknown"), (-8.0, "rejected")])
def test_bursts_too_short_for_steadiness_can_reject_but_not_accept(llr, state):
    phone, decisions = ScriptedPhone(scoring=STEADY), []
    for _ in range(8):
        decisions += phone.play(3, llr=llr)
        phone.now_s += 5
    assert ("accepted" in states(decisions), decisions[-1].state) == (False, state)


def test_weak_evidence_ends_an_acceptance_and_rejects_nobody():
    phone = accepted_phone(TWO_TESTS)
    decisions = phone.play(100, llr=-0.5)
    assert (states(decisions), decisions[-1].reason) == (["accepted", "unknown"], "unclear")
    assert identify(phone.model, profile(), OWNER.walk(12)).reason == "unclear"


def test_a_young_profile_is_slow_to_reject_and_grows_stricter():
    def outcome(stretches):
        phone = ScriptedPhone(scoring=replace(SCORING, youth_margin=3.0))
        phone.auth.replace(replace(profile(), prototypes=prototypes(direction(), ["leg"] * 8 * stretches)))
        return phone.play(40, llr=-2.5)[-1].state

    assert [outcome(1), outcome(24)] == ["unknown", "rejected"]


def test_stairs_are_unfamiliar_until_they_are_learned():
    phone = accepted_phone(WEIGHING)
    decisions = phone.thief(100, **STAIRS)
    assert (states(decisions), decisions[-1].reason) == (["accepted", "unknown"], "unfamiliar stairs")
    assert identify(phone.model, profile(), OWNER.walk(20)).reason == "unfamiliar stairs"
    phone.auth.replace(profile().taught(prototypes(direction(person=1), ["leg"] * 8, on_stairs=True)))
    assert phone.thief(100, **STAIRS)[-1].state == "rejected"


def test_a_steady_walk_that_is_taken_for_stairs_still_rejects():
    assert accepted_phone(WEIGHING).thief(100, stairs=1.0)[-1].state == "rejected"


def test_a_thief_is_rejected_once_the_stairs_end():
    phone = accepted_phone(WEIGHING)
    phone.thief(16, **STAIRS)
    assert phone.thief(6)[-1].state == "rejected"


def test_stairs_excuse_nothing_in_a_carry_that_is_to_be_rejected():
    phone = accepted_phone(WEIGHING, policy=Policy(unfamiliar="reject"))
    assert phone.thief(10, carry="arm", **STAIRS)[-1].state == "rejected"


@pytest.mark.parametrize("seed", range(5))
def test_no_mix_of_stairs_and_turns_keeps_a_thief_accepted_for_15_s(seed):
    rng, phone = np.random.default_rng(seed), accepted_phone(WEIGHING)
    for _ in range(int(15 / HOP_S)):
        phone.thief(1, llr=rng.uniform(-10, -2.5), stairs=rng.uniform(0.5, 1), steadiness=rng.uniform(0, 1))
    assert phone.auth.state != "accepted"


def test_an_unfamiliar_carry_is_no_reason_to_call_a_recording_a_stranger():
    model = scripted_model()
    model.encoder.show(llr=-8.0, carry="arm")
    match = identify(model, profile(), OWNER.walk(12))
    assert (match.state, match.reason, "carry" in match.advice) == ("unknown", "unfamiliar carry", True)


@pytest.mark.parametrize(
    "wrong",
    [
        {"unclear_weight": 0.0},
        {"accept_margin": np.nan},
        {"steady_range": (0.7, 0.3)},
        {"most_credit_lost": 0},
    ],
)
def test_a_scoring_that_would_hide_a_thief_is_refused(wrong):
    with pytest.raises(ValueError, match="scoring needs"):
        Scoring(**wrong)
