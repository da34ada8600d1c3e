"""What a host may choose, and what a decision tells it."""

import numpy as np
import pytest

from gaitauth import Authenticator, InputError, Policy, Preset, enroll, load_model
from gaitauth.runtime.decision.familiarity import Familiarity
from tests.runtime.scripted import HOP_S, PRESET, ScriptedPhone
from tests.streams import OWNER, states


def accepted_phone(**options):
    phone = ScriptedPhone(**options)
    assert phone.owner(12)[-1].state == "accepted"
    return phone


def seconds_until(state, decisions):
    return HOP_S * (1 + [decision.state for decision in decisions].index(state))


def test_an_unfamiliar_carry_can_be_made_to_count_against_the_holder():
    last = accepted_phone(policy=Policy(unfamiliar="reject")).thief(10, carry="arm")[-1]
    assert (last.state, last.reason, last.carry) == ("rejected", "unfamiliar carry", "arm")


@pytest.mark.parametrize("power", ["always", "saving"])
@pytest.mark.parametrize("preset", [PRESET, Preset(4.0, 40.0, -12.0, 0.5)])
def test_a_moved_phone_is_unknown_until_it_is_back(power, preset):
    phone = accepted_phone(power=power, preset=preset)
    phone.owner(30)
    moved = phone.thief(60, carry="arm")
    assert states(moved) == ["accepted", "unknown"]
    assert seconds_until("unknown", moved) <= 10
    assert (moved[-1].reason, moved[-1].score, moved[-1].activity) == ("unfamiliar carry", None, "walking")
    assert seconds_until("accepted", phone.owner(10)) <= 10


def test_a_phone_that_has_left_is_back_only_when_that_is_clear():
    def verdicts(leg_probability):
        familiarity = Familiarity()
        assert familiarity.judge({0}, 0, [0.6, 0.4, 0.0])
        assert not familiarity.judge({0}, 0, [0.4, 0.6, 0.0])
        return [familiarity.judge({0}, 0, [leg_probability, 1 - leg_probability, 0.0]) for _ in range(15)]

    assert [verdicts(each).index(True) for each in (0.99, 0.8)] == [1, 11]


def test_an_unfamiliar_carry_accepts_nobody_however_well_it_scores():
    assert states(ScriptedPhone().owner(30, carry="trunk")) == ["unknown"]


def test_an_unfamiliar_carry_keeps_earlier_doubt():
    phone = ScriptedPhone()
    phone.thief(3)
    phone.thief(100, carry="arm")
    assert phone.thief(4)[-1].state == "rejected"


@pytest.mark.parametrize("running", ["ignore", "unknown", "reject"])
@pytest.mark.parametrize("power", ["always", "saving"])
def test_a_thief_gains_nothing_by_changing_the_carry_pausing_or_running(running, power):
    """No script walks further while accepted than the thief who just walks, or is accepted later than one who sits."""

    def run(script, llr):
        phone = accepted_phone(policy=Policy("unknown", running), power=power)
        decisions = [
            each for hops, doing, carry in script for each in phone.thief(hops, llr, doing=doing, carry=carry)
        ]
        held = [each for each in decisions if each.state == "accepted"]
        assert "accepted" not in states(decisions)[1:]
        return sum(each.walking and each.reason != "saving power" for each in held), len(held)

    rng = np.random.default_rng(0)
    for llr in (-8.0, -2.5):
        most_walking, longest = run([(60, "walking", "leg")], llr)[0], run([(60, "rest", "leg")], llr)[1]
        for _ in range(12):
            doings, carries = (
                rng.choice(["walking", "walking", "rest", "running"], 16),
                rng.choice(["leg", "trunk", "arm"], 16),
            )
            walking, held = run(zip(rng.integers(1, 8, 16), doings, carries, strict=True), llr)
            assert walking <= most_walking
            assert held <= longest


@pytest.mark.parametrize(
    ("running", "state"), [("ignore", "accepted"), ("unknown", "unknown"), ("reject", "rejected")]
)
def test_running(running, state):
    phone = accepted_phone(policy=Policy(running=running))
    assert states(phone.play(2, "running") + phone.owner(3)) == ["accepted"]  # a dash across the road
    last = phone.play(3, "running")[-1]
    assert (last.state, last.activity, last.reason, last.carry, last.walking) == (
        state,
        "running",
        "running",
        None,
        False,
    )


def test_by_default_running_ends_an_acceptance():
    assert accepted_phone().play(4, "running")[-1].state == "unknown"


@pytest.mark.parametrize(
    ("walked_hops", "running", "outcome"),
    [
        (0, "unknown", ("rejected", "snatched")),
        (7, "unknown", ("rejected", "snatched")),
        (11, "unknown", ("unknown", "running")),
        (0, "ignore", ("accepted", "running")),
    ],
)
def test_running_that_begins_within_10_s_of_use_is_a_snatch(walked_hops, running, outcome):
    phone = accepted_phone(policy=Policy(running=running))
    phone.auth.report_use(phone.now_s)
    phone.owner(walked_hops)
    last = phone.play(4, "running")[-1]
    assert (last.state, last.reason) == outcome


def test_a_snatched_phone_whose_screen_stays_on_is_rejected():
    phone = accepted_phone()
    for doing in ["walking"] * 12 + ["running"] * 4:
        phone.auth.report_use(phone.now_s + HOP_S)
        phone.play(1, doing)
    assert phone.auth.state == "rejected"


def test_a_jogger_may_use_the_phone_on_the_way_and_answer_a_rejection():
    phone = accepted_phone()
    phone.play(10, "running")
    phone.auth.report_use(phone.now_s)
    assert states(phone.play(2, "other") + phone.play(10, "running")) == ["unknown"]
    phone.owner(20)
    phone.auth.report_use(phone.now_s)
    assert phone.play(4, "running")[-1].state == "rejected"
    phone.auth.confirm("owner")
    assert phone.play(10, "running")[-1].state == "unknown"


def test_a_decision_says_what_it_saw():
    phone = ScriptedPhone()
    seen = [
        phone.owner(llr=6.0)[-1],
        phone.thief(1)[-1],
        phone.play(2, "other")[-1],
        phone.play(4, "rest")[-1],
    ]
    assert [(each.activity, each.carry, each.score and round(each.score), each.reason) for each in seen] == [
        ("walking", "leg", 6, "match"),
        ("walking", "leg", -8, "mismatch"),
        ("other", None, None, "not walking"),
        ("rest", None, None, "rest"),
    ]
    assert next(each.reason for each in phone.play(50, "rest") if each.state == "unknown") == "lapsed"
    phone.auth.deny()
    assert phone.owner()[-1].reason == "denied"


def test_a_team_can_give_its_own_preset():
    hasty = accepted_phone(preset=Preset(accept=1.0, ceiling=1.0, reject=-1.0, bias=0.0))
    assert hasty.thief(1)[-1].state == "rejected"


def test_a_look_alike_must_fit_better_among_more_profiles():
    outcomes = [ScriptedPhone(people).thief(60, llr=0.5)[-1].state for people in (1, 12)]
    assert outcomes == ["accepted", "rejected"]
    assert ScriptedPhone(12).owner(llr=7.0)[-1].name == "owner"


@pytest.mark.parametrize(
    "make",
    [
        lambda: Policy(unfamiliar="ignore"),
        lambda: Policy(running=None),
        lambda: Preset(4.0, 2.0, -1.0, 0.0),
        lambda: Preset(4.0, 8.0, -6.0, float("nan")),
        lambda: ScriptedPhone(policy="unknown"),
    ],
)
def test_a_bad_choice_is_refused(make):
    with pytest.raises(InputError):
        make()


def test_a_model_that_cannot_tell_running_takes_the_default_policy_and_no_stricter_one():
    model, walk = load_model("mobile-1"), OWNER.walk(15, seed=1)
    auth = Authenticator(model, enroll(model, OWNER.walk(20)))
    assert auth.push(walk.time_s, walk.acc, walk.gyro)[-1].state == "accepted"
    with pytest.raises(InputError, match="running"):
        Authenticator(model, enroll(model, OWNER.walk(20)), policy=Policy(running="reject"))
