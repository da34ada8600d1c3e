import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_sim.phone.energy import Energy, Usage
from firmware_sim.phone.faults import FaultKind
from firmware_sim.scenario.participants import Participants
from firmware_sim.scenario.script import make_scenario, read_scenario
from firmware_sim.simulation import Simulation
from gaitauth.runtime.signal.resampling import HOP_S
from tests.streams import OWNER, THIEF

PEOPLE = {"owner": {"synthetic": 0, "enrolled": True}, "thief": {"synthetic": 1}}
THEFT = [("owner", "walk", 20), ("thief", "walk", 30)]
DEVICES = ["ideal", "flagship", "midrange", "budget"]


@pytest.fixture(scope="module")
def simulate(model, owner):
    def simulation(steps, **phone):
        played = [
            step if isinstance(step, dict) else dict(zip(("who", "does", "for_s"), step, strict=False))
            for step in steps
        ]
        scenario = make_scenario({"people": PEOPLE, "step": played, **phone})
        return Simulation(scenario, Participants(model, {"owner": OWNER, "thief": THIEF}, {"owner": owner}))

    return simulation


@st.composite
def faults(draw):
    kind = draw(st.sampled_from(FaultKind))
    fault = {"kind": kind, "at_s": draw(st.floats(0, 20)), "every_s": draw(st.none() | st.floats(3, 15))}
    if kind is FaultKind.CLOCK_JUMP:
        fault["by_s"] = draw(st.sampled_from([-1e9, -3600, -2, -0.2, 0.2, 2, 3600, 1e9]))
    else:
        fault["for_s"] = draw(st.floats(0.1, 12))
    if kind is FaultKind.RESTART:
        fault["damaged"] = draw(st.booleans())
    elif kind is not FaultKind.SUSPEND:
        fault["sensor"] = draw(st.sampled_from([None, "accelerometer", "gyroscope"]))
    return fault


@pytest.mark.parametrize("device", DEVICES)
def test_every_device_accepts_the_owner_and_rejects_the_thief(device):
    people = PEOPLE | {
        "owner": {"synthetic": 8, "enrolled": True}
    }  # at 25 Hz, walker 0's pocket passes for a bag
    steps = [{"who": who, "does": does, "for_s": for_s} for who, does, for_s in THEFT]
    verdicts = Simulation(make_scenario({"people": people, "step": steps, "device": device})).run().verdicts
    assert verdicts.first_accepted_s < 15
    assert (verdicts.thefts[0].outcome, verdicts.false_rejections) == ("rejected", 0)


def test_the_seed_alone_decides_a_run(simulate):
    def events(seed):
        return [(tick.time_s, tick.events) for tick in simulate(THEFT, device="midrange", seed=seed).ticks]

    assert events(1) == events(1) != events(2)


@settings(max_examples=30)
@given(st.lists(faults(), min_size=1, max_size=4), st.sampled_from(DEVICES), st.booleans())
def test_no_fault_turns_an_impostor_into_the_owner(simulate, fault, device, saving):
    phone = {"fault": fault, "device": device, "power": "saving" if saving else "always"}
    assert simulate([("thief", "walk", 30)], **phone).run().verdicts.stranger_s["accepted"] == 0


@settings(max_examples=20)
@given(st.lists(faults(), min_size=1, max_size=4))
def test_no_fault_clears_a_rejection(simulate, fault):
    summary = simulate([("owner", "deny"), ("owner", "walk", 30)], fault=fault).run()
    assert summary.verdicts.owner_s["rejected"] == pytest.approx(30)


@pytest.mark.parametrize("phone", [{}, {"device": "midrange", "power": "saving"}])
@pytest.mark.parametrize("owner_s", [0.1, 20])  # the thief finds the phone unknown, or accepted
def test_a_thief_who_kills_the_app_every_5_s_is_rejected(simulate, owner_s, phone):
    fault = [{"kind": "restart", "at_s": owner_s + 5, "every_s": 5}]
    summary = simulate([("owner", "walk", owner_s), ("thief", "walk", 55)], fault=fault, **phone).run()
    assert (summary.final_state, summary.verdicts.false_acceptances) == ("rejected", 0)


def test_acceptance_lapses_behind_a_stuck_sensor(simulate):
    fault = [{"kind": "stuck", "at_s": 20, "for_s": 100}]
    assert simulate([THEFT[0], ("thief", "walk", 70)], fault=fault).run().final_state == "unknown"


@pytest.mark.parametrize(
    ("steps", "count"),
    [
        ([("thief", "walk", 30)], 0),
        ([("thief", "walk", 30), ("owner", "pin"), ("owner", "walk", 5)], 0),
        ([("thief", "rest", 90)], 0),  # the acceptance lapsed
        ([("thief", "rest", 30)], 1),
        ([("thief", "rest", 30), ("owner", "deny"), ("thief", "rest", 5)], 1),
        ([("thief", "rest", 10), ("owner", "walk", 10), ("thief", "rest", 10)], 2),
        ([("thief", "rest", 50), ("owner", "login"), ("thief", "rest", 90)], 1),  # it lapsed too late
    ],
)
def test_an_inherited_acceptance_is_false_unless_the_phone_ends_it_in_time(simulate, steps, count):
    assert simulate([THEFT[0], *steps]).run().verdicts.false_acceptances == count


@pytest.mark.parametrize("device", ["flagship", "midrange", "budget"])
def test_a_theft_is_known_by_the_time_the_screen_comes_on(simulate, device):
    steps = [THEFT[0], ("owner", "rest", 100), ("thief", "walk", 14), ("thief", "unlock")]
    summary = simulate(steps, device=device, power="saving").run()
    assert summary.verdicts.stranger_unlocks == {"rejected": 1, "unknown": 0, "accepted": 0}
    assert summary.overflowed_samples == 0


@pytest.mark.parametrize(("by", "state"), [("biometric", "accepted"), ("pin", "rejected")])
def test_only_a_biometric_unlock_clears_a_rejection(simulate, by, state):
    summary = simulate([*THEFT, {"who": "owner", "does": "unlock", "by": by}]).run()
    assert (summary.verdicts.owner_unlocks["rejected"], summary.final_state) == (1, state)


@pytest.mark.parametrize(
    ("before", "running", "rejects"),
    [
        ([("owner", "unlock"), ("owner", "handle", 5)], "unknown", True),
        ([("owner", "unlock"), ("owner", "rest", 5)], "unknown", True),
        ([("owner", "unlock"), ("owner", "rest", 15)], "unknown", False),
        ([("owner", "unlock"), ("owner", "handle", 5)], "ignore", False),
        ([("owner", "handle", 5)], "unknown", False),  # it is locked
    ],
)
def test_running_rejects_only_soon_after_use(simulate, before, running, rejects):
    phone = {"device": "midrange", "power": "saving", "wake_after_s": 10, "policy": {"running": running}}
    *_, last = simulate([("owner", "rest", 60), *before, ("thief", "run", 20)], **phone).ticks
    assert (last.status.reason == "snatched", last.status.state == "rejected") == (rejects, rejects)


@pytest.mark.parametrize(("wait_s", "state"), [(200, "rejected"), (100, "unknown")])
def test_an_iphone_knows_of_a_theft_once_its_history_has_arrived(simulate, wait_s, state):
    steps = [*THEFT, ("thief", "rest", wait_s), ("thief", "unlock")]
    summary = simulate(steps, device="iphone").run()
    assert (summary.verdicts.stranger_unlocks[state], summary.per_hour.awake_s) == (1, 0)


@pytest.mark.parametrize(("by", "state"), [("unlock", "unknown"), ("pin", "rejected")])
def test_on_an_iphone_a_rejection_from_before_a_confirmation_is_still_reported(simulate, by, state):
    summary = simulate([*THEFT, ("owner", by), ("owner", "handle", 200)], device="iphone").run()
    assert (summary.events["missed_rejection"], summary.final_state) == (1, state)


@pytest.mark.parametrize("by_s", [-3600, 4 * 86400])
def test_changing_an_iphones_date_does_not_hide_a_theft(simulate, by_s):
    steps = [*THEFT, ("thief", "rest", 10), ("thief", "unlock")]
    summary = simulate(steps, device="iphone", fault=[{"kind": "clock_jump", "at_s": 55, "by_s": by_s}]).run()
    assert (summary.verdicts.stranger_unlocks["rejected"], summary.events["date_changed"]) == (1, 1)


def test_a_scenarios_own_preset_sets_the_time_to_reject(simulate):
    quick, slow = (
        simulate(THEFT, preset={"accept": 2, "ceiling": ceiling, "reject": -3}).run().verdicts.thefts[0]
        for ceiling in (3, 20)
    )
    assert quick.after_s + 3 < slow.after_s


def test_a_slow_wake_up_delays_the_rejection_of_a_phone_that_slept(simulate):
    steps = [THEFT[0], ("owner", "rest", 90), ("thief", "walk", 40)]
    prompt, slow = (
        simulate(steps, power="saving", wake_after_s=wait_s, flush_every_s=0).run().verdicts.thefts[0]
        for wait_s in (0, 10)
    )
    assert slow.after_s - prompt.after_s == pytest.approx(10, abs=3)


def test_the_owner_rides_out_every_fault():
    summary = Simulation(read_scenario("faults")).run()
    assert (summary.verdicts.false_rejections, summary.verdicts.false_acceptances) == (0, 0)
    assert summary.verdicts.owner_s["accepted"] > 120
    assert summary.final_state == "rejected"
    assert {"batch_dropped", "clock_reset", "snapshot_unreadable"} <= set(summary.events)


def test_gaze_notices_a_theft_from_someone_seated():
    summary = Simulation(read_scenario("seated")).run()
    assert (summary.verdicts.thefts[0].outcome, summary.verdicts.false_rejections) == ("rejected", 0)
    assert any("artificial" in note for note in summary.notes)


def test_saving_power_delays_a_rejection_by_under_5_s(simulate):
    always, saving = (simulate(THEFT, power=mode, flush_every_s=0).run() for mode in ("always", "saving"))
    assert saving.per_hour.inferences < always.per_hour.inferences
    assert saving.verdicts.thefts[0].after_s <= always.verdicts.thefts[0].after_s + 5


def test_a_day_of_mostly_rest_is_cheap_on_a_midrange_phone_and_its_memory_flat():
    simulation = Simulation(read_scenario("day", device="midrange", repeat=3))  # its hours are alike

    def play_until(hour):
        next(tick for tick in simulation.ticks if tick.time_s >= 3600 * hour)
        return tracemalloc.get_traced_memory()[0]

    play_until(0.9)  # tracing is slow
    tracemalloc.start()
    try:
        earlier_bytes, later_bytes = play_until(1.9), play_until(2.9)
    finally:
        tracemalloc.stop()
    usage = simulation.run().per_hour
    assert later_bytes < earlier_bytes + 100_000
    assert usage.inferences <= 3600 / HOP_S / 10
    assert usage.gyroscope_s < 600
    assert 10 * 60 < 24 * usage.awake_s <= 45 * 60


def test_energy_prices_each_use():
    usage = Usage(inferences=360, wakeups=720, accelerometer_s=1800, gyroscope_s=900, awake_s=36)
    costs = {"accelerometer_mw": 1, "motion_interrupt_mw": 0.1, "gyroscope_mw": 4, "awake_mw": 80}
    energy = Energy(**costs, wakeup_mj=5, inference_mj=2)
    assert energy.mean_mw(usage) == pytest.approx(0.5 + 0.05 + 1 + 0.8 + 1 + 0.2)
    assert energy.battery_per_day(usage) == pytest.approx(24 * 3.55 / 15_000)
