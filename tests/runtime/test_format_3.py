"""What 0.2.0 stores, as it wrote it: a profile of format 3, a session's state and an enrolment."""

from pathlib import Path

import pytest

from gaitauth import Enroller, Profile, Session, identify
from tests.streams import OWNER, THIEF

STORED = Path(__file__).parent / "stored"
PROFILE = Profile.load(STORED / "profile-3.gait")


def session_from(model, profiles, state):
    return Session(
        model, lambda: (200.0, 1.8e9 + 200), profiles, (STORED / state).read_bytes(), max_delay_s=60
    )


def states_of(model, profile):
    return [identify(model, profile, each.walk(20, seed=9)).state for each in (OWNER, THIEF)]


def test_a_profile_keeps_what_is_provisional_apart(model):
    assert (PROFILE.lessons, PROFILE.walking_s, PROFILE.provisional_s) == (2, 49.92, 19.2)
    assert (PROFILE.prototypes.pinned, PROFILE.provisional.ages, PROFILE.undo().provisional.ages) == (
        3,
        (1,),
        (0,),
    )
    assert Profile.from_bytes(PROFILE.to_bytes()) == PROFILE
    assert states_of(model, PROFILE) == ["accepted", "unknown"]
    assert states_of(model, PROFILE.denied()) == ["accepted", "rejected"]


def test_a_sessions_rejection_counters_and_waiting_use(model):
    session = session_from(model, [PROFILE], "session-1.bin")
    status, counters = session.status, session.counters
    assert (status.state, status.problem, status.waiting) == ("rejected", None, 1)
    assert (counters.unlocks, counters.rejections) == ({"accepted": 1, "rejected": 1}, {"mismatch": 2})
    assert (counters.lessons, counters.walking_s) == (2, pytest.approx(64))


def test_a_sessions_enrolment_under_way(model):
    session = session_from(model, [], "session-1-enrolling.bin")
    assert (session.status.problem, session.status.progress.fraction) == (None, pytest.approx(29.44 / 60))
    session.finish()
    assert (session.profiles[0].name, states_of(model, session.profiles)) == ("Zoë", ["accepted", "rejected"])


def test_an_enrollers_snapshot(model):
    enroller = Enroller(model)
    enroller.restore((STORED / "enrolment-1.bin").read_bytes())
    assert enroller.progress.walking_s == pytest.approx(29.44)
    assert states_of(model, enroller.finish()) == ["accepted", "rejected"]
