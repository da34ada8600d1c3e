import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import gaitauth
from firmware_sim.scenario.walkers import rest
from gaitauth import GaitAuthError, Recording, enroll, identify
from tests.streams import FRIEND, OWNER, THIEF


def test_names_the_enrolled_and_not_a_stranger(model, owner):
    profiles = [owner, enroll(model, [FRIEND.walk(40)], name="friend")]
    names = [identify(model, profiles, walker.walk(12, seed=1)).name for walker in (OWNER, FRIEND, THIEF)]
    assert names == ["owner", "friend", None]


def test_a_recording_gets_one_of_three_answers(model, owner):
    recordings = OWNER.walk(12, seed=1), THIEF.walk(12, seed=1), OWNER.walk(4, seed=1), rest(12)
    matches = [identify(model, owner, each) for each in recordings]
    assert [(each.state, each.name, each.reason) for each in matches] == [
        ("accepted", "owner", "match"),
        ("rejected", None, "mismatch"),
        ("unknown", None, "too short"),
        ("unknown", None, "not walking"),
    ]
    assert [bool(each.advice) for each in matches] == [False, False, True, True]


def test_an_iphones_sign_names_the_owner_and_no_thief(model, owner):
    walks = (walker.walk(12, seed=1) for walker in (OWNER, THIEF))
    assert [identify(model, owner, replace(each, acc=-each.acc)).name for each in walks] == ["owner", None]


def test_a_score_does_not_depend_on_who_else_is_enrolled(model, owner):
    walk, friend = OWNER.walk(12, seed=1), enroll(model, [FRIEND.walk(30, gyro=False)], name="friend")
    together = identify(model, [friend, owner], walk).scores
    for profile in (owner, friend):
        assert together[profile.name] == pytest.approx(
            identify(model, [profile], walk).scores[profile.name], abs=0.01
        )


@given(st.integers(0, 10_000))
def test_how_the_phone_is_turned_does_not_matter(model, owner, seed):
    walk, turn = OWNER.walk(8, seed=1), Rotation.random(random_state=seed).as_matrix()
    turned = Recording(walk.time_s, walk.acc @ turn, walk.gyro @ turn)
    scores = [identify(model, [owner], each).scores["owner"] for each in (walk, turned)]
    assert scores[0] == pytest.approx(scores[1], abs=0.3)


@pytest.mark.parametrize(("enrolled", "probed"), [(True, False), (False, True), (False, False)])
def test_either_side_may_lack_a_gyroscope(model, enrolled, probed):
    profile = enroll(model, [OWNER.walk(40, gyro=enrolled)])
    names = [
        identify(model, [profile], walker.walk(12, seed=1, gyro=probed)).name for walker in (OWNER, THIEF)
    ]
    assert names == ["owner", None]


@pytest.mark.parametrize("rate_hz", [18.0, 27.0, 400.0])
def test_any_rate_from_18_hz(model, rate_hz):
    profile = enroll(model, [OWNER.walk(30, rate_hz=rate_hz)])
    assert identify(model, [profile], OWNER.walk(12, seed=1, rate_hz=rate_hz)).name == "owner"


def test_without_walking_there_is_no_score(model, owner):
    for recording in (rest(20), Recording([], []), OWNER.walk(2), OWNER.walk(20, rate_hz=12.0)):
        match = identify(model, [owner], recording)
        assert (match.name, match.scores) == (None, {})


def scaled(walk, factor):
    return Recording(walk.time_s, walk.acc * factor)


@pytest.mark.parametrize(
    ("recording", "cause"),
    [
        (OWNER.walk(12), "walk for longer"),
        (rest(30), "lay still"),
        (OWNER.walk(30, rate_hz=10.0), "10 Hz"),
        (scaled(OWNER.walk(30), 1 / 9.81), "m/s² with gravity"),
        (scaled(OWNER.walk(30), [1, 1, 0]), "never changes"),
    ],
)
def test_a_failed_enrolment_says_why(model, recording, cause):
    with pytest.raises(GaitAuthError, match=cause):
        enroll(model, [recording])


def test_walking_adds_up_over_recordings(model):
    assert enroll(model, [OWNER.walk(10, seed=seed) for seed in (1, 2)]).name == "owner"


def test_the_enroller_reports_progress_and_matches_enroll(model):
    enroller, still, walk = gaitauth.Enroller(model, target_s=15), rest(5), OWNER.walk(30, start_s=6.0)
    assert enroller.push(still.time_s, still.acc, still.gyro).reason == "not walking"
    progress = enroller.push(walk.time_s[:1000], walk.acc[:1000], walk.gyro[:1000])
    assert progress.reason == "too short"
    assert 0.4 < progress.fraction < 0.7
    with pytest.raises(GaitAuthError, match="keep walking"):
        enroller.finish()
    assert enroller.push(walk.time_s[1000:], walk.acc[1000:], walk.gyro[1000:]).done
    assert np.allclose(
        enroller.finish().prototypes.vectors, enroll(model, [walk]).prototypes.vectors, atol=0.01
    )


def test_refuses_a_foreign_profile_and_twin_names(model, owner):
    with pytest.raises(GaitAuthError, match="another model"):
        identify(model, [replace(owner, space_id="elsewhere")], rest(5))
    with pytest.raises(GaitAuthError, match="names must differ"):
        identify(model, [owner, owner], rest(5))


def test_importing_loads_only_numpy_and_onnxruntime():
    script = """
import sys, numpy, onnxruntime
before = set(sys.modules)
import gaitauth
gaitauth.load_model()
print(sorted({name.split(".")[0] for name in set(sys.modules) - before} - set(sys.stdlib_module_names) - {"numpy"}))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['gaitauth']"
