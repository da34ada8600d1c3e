"""Samples that are repeated, broken, late or on another clock."""

import numpy as np
import pytest

from gaitauth import InputError, Session
from tests.session.app import App

DAY_S = 86_400
FIFO = {"holds": True, "max_delay_s": 70}
HISTORY = {"holds": True, "max_delay_s": 3 * DAY_S, "wall_stamps": True}


def test_repeated_broken_and_future_samples_change_nothing():
    clean, messy, generator = App(), App(), np.random.default_rng(0)
    for _ in range(12):
        expected, (time_s, acc, gyro) = clean.session.push(*clean.record()), messy.record()
        rows = np.sort(generator.integers(1, 60, 4))
        stamps_s = np.insert(time_s, rows, [np.nan, time_s[0] - 5, time_s[0] + 999, time_s[0] + 0.5])
        batch = stamps_s, np.insert(acc, rows, [[1], [1], [1], [np.inf]], 0), np.insert(gyro, rows, 0, 0)
        assert messy.session.push(*batch) + messy.session.push(*batch) == expected
    assert messy.settle().state == "accepted"


@pytest.mark.parametrize("offset_s", [-5000.0, 0.5, 1.7e9])
def test_it_follows_sensors_on_another_clock_even_over_restarts(offset_s):
    app = App()
    app.stamp_offset_s = offset_s
    assert app.owner(16).state == "accepted"
    assert app.wait(61).settle().reason == "lapsed"
    for _ in range(8):
        app.relaunch()
        app.thief(3)  # too short to find the clock again
    assert app.settle().state == "rejected"


@pytest.mark.parametrize("offset_s", [-5000.0, 5.0])
def test_it_finds_another_clock_from_a_fifos_bursts(offset_s):
    app = App(**FIFO)
    app.stamp_offset_s = offset_s
    for _ in range(4):
        app.owner()
        decisions = app.flush()
    assert decisions[-1].time_s == pytest.approx(app.now_s, abs=1.5)
    assert app.settle().state == "accepted"


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda time_s, acc: (1000 * time_s, acc), "wrong time scale"),
        (lambda time_s, acc: (0 * time_s, acc), "wrong time scale"),
        (lambda time_s, acc: (time_s, np.nan * acc), "dead sensor"),
    ],
)
def test_nothing_but_unusable_samples_ends_an_acceptance(spoil, reason):
    app = App()
    app.owner()
    for _ in range(6):
        app.session.push(*spoil(*app.record()[:2]))
    assert (app.settle().state, app.settle().reason) == ("unknown", reason)
    assert app.owner().state == "accepted"


def test_an_acceptance_ends_when_the_steady_clock_stops_in_sleep():
    app = App()
    app.owner()
    app.wall_s += 3600
    assert app.settle().state == "unknown"
    assert app.owner().state == "accepted"


def test_samples_that_are_always_a_minute_late_are_not_taken_for_recent():
    app = App(**FIFO)
    app.owner(48)
    for _ in range(12):
        app.owner(1)
        held, app.fifo = app.fifo[1:], app.fifo[:1]
        decisions, app.fifo = app.flush(), held
    assert decisions[-1].state == "accepted"
    assert decisions[-1].time_s < app.now_s - 60
    assert app.settle().state == "unknown"


@pytest.mark.parametrize("late", [FIFO, HISTORY])
@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(("learn", "state"), [(False, "rejected"), (True, "accepted")])
def test_a_rejection_in_late_samples_is_reported_and_outlasts_a_pin(late, restarts, learn, state):
    app = App(**late)
    app.thief()
    assert (app.call("confirm", learn=learn).state, app.settle().waiting) == ("accepted", 1)
    if restarts:
        app.relaunch()
    app.play(2, "rest")
    assert "rejected" in [each.state for each in app.flush()]
    assert (app.settle().state, app.settle().missed_rejection, app.settle().waiting) == (state, "mismatch", 0)
    assert app.relaunch().missed_rejection == "mismatch"
    assert app.session.counters.unlocks == {"rejected": 1}
    assert (app.call("confirm").state, app.settle().missed_rejection) == ("accepted", None)


def test_a_waiting_confirmation_does_not_excuse_the_walk_after_it():
    app = App(**FIFO)
    app.call("deny")
    app.wait(1).call("confirm", learn=True)
    app.thief()
    app.flush()
    assert (app.settle().state, app.settle().missed_rejection) == ("rejected", None)


@pytest.mark.parametrize(
    "ends", [lambda app: app.call("caught_up"), lambda app: app.wait(71).settle(), App.reboot]
)
def test_a_confirmation_stops_waiting_when_no_samples_can_come(ends):
    app = App(**FIFO)
    app.call("deny")
    app.wait(1).call("confirm")
    assert ends(app).waiting == 0
    assert app.wait(61).settle().state == "unknown"


def test_deny_overrules_a_waiting_or_earlier_confirmation():
    app = App(**FIFO)
    app.wait(1).call("confirm", learn=True)
    app.call("deny")
    assert app.call("caught_up").state == "rejected"
    assert app.call("confirm", None, app.now_s - 1, learn=True).state == "rejected"


@pytest.mark.parametrize("late", [FIFO, HISTORY])
@pytest.mark.parametrize("then", [App.settle, App.relaunch])
def test_a_denied_walk_that_comes_late_is_not_learned_from_the_next_proof(late, then):
    app = App(**late)
    app.thief(20)
    app.wait(2).call("deny")
    app.wait(2).call("confirm", learn=True)
    then(app)
    app.flush()
    assert (app.call("caught_up").state != "rejected", app.session.profiles[0].lessons) == (True, 0)


def test_uses_do_not_push_out_the_proof_that_clears_a_rejection():
    app = App(**HISTORY)
    app.call("deny")
    app.call("confirm", learn=True)
    for _ in range(70):
        app.wait(3).session.report_use()
    assert app.call("caught_up").state == "unknown"


def test_uses_take_little_room_while_they_wait():
    app = App(**HISTORY)
    for _ in range(1800):
        app.wait(0.1).session.report_use()
    assert 36 <= app.settle().waiting <= 40


@pytest.mark.parametrize("change_s", [-3600, 3600, 400 * DAY_S])
@pytest.mark.parametrize("then", [App.settle, App.relaunch, App.reboot])
def test_a_changed_date_does_not_hide_a_thief(change_s, then):
    app = App(**HISTORY)
    app.call("confirm")
    app.thief()
    app.wall_s += change_s
    then(app)
    app.fifo = [each for each in app.fifo if each[0][0][0] > app.now_s - 3 * DAY_S]
    app.flush()
    assert app.settle().state == "rejected"
    assert app.call("confirm").state == "accepted"


def test_a_changed_date_does_not_discard_a_fifo():
    app = App(**FIFO)
    app.thief()
    app.call("confirm")
    app.wall_s += 3600
    app.flush()
    assert app.settle().state == "rejected"


@pytest.mark.parametrize("late", [FIFO, HISTORY])
@pytest.mark.parametrize(("after_s", "reason"), [(3, "snatched"), (30, "running")])
def test_a_use_waits_for_the_run_after_it(late, after_s, reason):
    app = App(**late)
    app.play(2, "rest")
    for _ in range(8):
        app.wait(1).call("report_use")
    app.wait(after_s).play(8, "running")
    app.call("report_use")
    app.relaunch()
    app.flush()
    assert app.settle().reason == reason


@pytest.mark.parametrize("late", [{}, FIFO, HISTORY])
def test_a_proof_vouches_for_the_walk_before_it_and_deny_takes_that_back(late):
    app = App(**late)
    app.play(20, person=2, carry="trunk")
    assert app.wait(5).session.confirm(learn=True) == (not late)
    app.flush()
    app.call("caught_up")
    app.relaunch()
    assert (app.session.profiles[0].provisional_s > 20, app.session.counters.lessons) == (True, 1)
    app.call("deny")
    app.relaunch()
    assert app.session.profiles[0].provisional_s == 0


def test_history_is_read_on_after_a_reboot_but_cannot_accept_by_itself():
    app = App(**HISTORY)
    start_s = app.now_s
    app.owner()
    status = app.reboot(off_s=0)
    assert (status.problem, status.sampled_s) == (None, start_s)
    assert app.flush()[-1].state == "accepted"
    assert app.settle().state == "unknown"


def test_motion_and_use_keep_the_accelerometer_on_for_a_while():
    app = App(power="saving")
    assert app.play(30, "rest").needs.wake_on_motion
    assert not app.wait(500).call("wake").needs.wake_on_motion
    assert not app.play(1, "rest").needs.wake_on_motion
    assert app.play(4, "rest").needs.wake_on_motion
    app.call("report_use")
    assert not app.play(10, "rest").needs.wake_on_motion
    assert app.play(1, "rest").needs.wake_on_motion


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda app: Session(app.model, 5.0), "clock must be a function"),
        (lambda app: Session(app.model, lambda: 1.8e12), "must give seconds"),
        (lambda app: Session(app.model, lambda: 0.0, preset="lax"), "unknown preset"),
        (lambda app: app.session.push([1.0, 2.0], [[0, 0, 9.8]]), "must have shape"),
        (lambda app: app.session.confirm("nobody"), "no profile is named"),
        (lambda app: app.session.enroll(), "enrolled already"),
        (lambda app: app.session.finish(), "no enrolment"),
    ],
)
def test_misuse_is_named(misuse, cause):
    with pytest.raises(InputError, match=cause):
        misuse(App())
