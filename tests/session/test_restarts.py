"""Ending the process, rebooting or damaging storage gains a thief nothing."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitauth import Authenticator, Profile, Session
from gaitauth.runtime.session import stored
from tests.compatibility.session import KEY
from tests.runtime.scripted import profile
from tests.session.app import App

RELEASED = Path(__file__).parents[1] / "compatibility/releases/0.1.0/stored"


@pytest.mark.parametrize("restart", [App.relaunch, App.reboot])
def test_a_thief_who_restarts_every_five_seconds_is_rejected(restart):
    app = App()
    app.call("confirm")
    for _ in range(12):
        assert restart(app).state != "accepted"
        app.play(4, llr=-2.5)
    assert restart(app).state == "rejected"


def test_a_restart_brings_back_a_rejection_and_never_an_acceptance():
    app = App()
    assert app.owner().state == "accepted"
    assert app.relaunch().state == "unknown"
    assert app.thief().reason == "mismatch"
    assert app.reboot().reason == "rejected earlier"
    assert app.owner().state == "rejected"
    assert app.call("confirm").state == "accepted"
    assert app.relaunch().state == "unknown"


def test_an_accepted_owner_is_seldom_saved():
    app = App()
    app.owner()
    saves = app.saves
    app.owner(100)
    assert app.saves - saves == 2  # for the walking time


@pytest.mark.parametrize("damage", [lambda state: None, lambda state: state[:-1], lambda state: b"\0" * 99])
def test_a_lost_state_rejects_and_keeps_the_profile(damage):
    app = App()
    app.state = damage(app.state)
    status = app.relaunch()
    assert (status.state, status.problem, status.enrolled) == ("rejected", "state lost", True)
    assert app.relaunch().state == "rejected"
    assert app.call("confirm").problem is None
    assert app.session.profiles == [profile()]


@pytest.mark.parametrize("profiles", [[], [b"sealed with a key that is busy"]])
def test_a_lost_profile_rejects_and_overwrites_nothing(profiles):
    app = App()
    kept, state, app.profiles = app.profiles, app.state, profiles
    status = app.reboot()
    assert (status.state, status.problem, status.enrolled) == ("rejected", "profile lost", False)
    assert (app.profiles, app.state) == (profiles, state)
    app.profiles = kept
    assert app.relaunch().state == "unknown"


@given(st.data())
def test_a_state_with_any_byte_changed_under_a_good_checksum_opens_and_accepts_nobody(data):
    app = App(max_delay_s=60)
    app.call("confirm", learn=True)
    app.call("teach")
    body = bytearray(stored._ENVELOPE.unwrap(app.state, None))
    body[data.draw(st.integers(0, len(body) - 1))] = data.draw(st.integers(0, 255))
    app.state = stored._ENVELOPE.wrap(bytes(body), None)
    status = app.relaunch()
    assert status.enrolled
    assert status.state != "accepted"


def test_sealed_storage_opens_with_its_key_alone():
    app, key = App(), bytes(range(32))
    sealed = [profile().to_bytes(key)], app.session.state_bytes(key)
    assert Session(app.model, lambda: 5.0, *sealed, key=key).status.problem is None
    assert Session(app.model, lambda: 5.0, *sealed, key=bytes(32)).status.state == "rejected"


@pytest.mark.parametrize(
    ("snapshot", "state", "key"), [("accepted", "unknown", None), ("rejected", "rejected", KEY)]
)
def test_it_takes_up_a_released_snapshot(model, snapshot, state, key):
    owner, released = Profile.load(RELEASED / "owner.gait"), (RELEASED / f"{snapshot}.snapshot").read_bytes()
    session = Session(model, lambda: 5.0, owner, released, key=key)
    assert (session.status.state, session.status.problem, session.profiles) == (state, None, [owner])
    assert Session(model, lambda: 9.0, owner, session.state_bytes()).status.state == state


def test_it_takes_up_an_authenticators_doubt():
    app = App()
    auth = Authenticator(app.model, profile())
    while auth.push_evidence(0.0, -1.0).state != "rejected":
        app.state = auth.snapshot()
    app.relaunch()
    assert app.session.push_evidence(-1.0).state == "rejected"


def test_counters_outlive_a_restart_and_end_with_erase():
    app = App()
    app.call("confirm")
    app.thief()
    app.call("confirm")
    app.call("confirm")
    app.call("deny")
    app.reboot()
    counters = app.session.counters
    assert counters.unlocks == {"unknown": 1, "rejected": 1, "accepted": 1}
    assert counters.rejections == {"mismatch": 1, "denied": 1}
    assert counters.walking_s == pytest.approx(13, abs=2)
    status = app.call("erase")
    assert (status.state, status.enrolled, status.state_due) == ("unknown", False, False)
    assert not app.session.counters.rejections
