"""A gyroscope that disagrees with the accelerometer is left out, and one that agrees is kept."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from firmware_sim.scenario.walkers import SyntheticWalker, rest
from gaitauth import Recording, read_recording
from gaitauth.datasets import load_dataset
from gaitauth.runtime.signal.stream import SampleStream
from gaitauth.runtime.signal.windows import windows_of

WALKER = SyntheticWalker(3)  # a weak flaw can hide in a short walk, but not in this one
WALK = WALKER.walk(24, seed=1, rate_hz=50)
FLAWS = {
    "0.1 s late": (lambda gyro: np.roll(gyro, 5, axis=0), "gyroscope disagrees"),
    "0.5 s early": (lambda gyro: np.roll(gyro, -25, axis=0), "gyroscope disagrees"),
    "negated": (np.negative, "gyroscope disagrees"),
    "y and z swapped": (lambda gyro: gyro[:, [0, 2, 1]], "gyroscope disagrees"),
    "x stuck": (lambda gyro: gyro * [0, 1, 1], "gyroscope disagrees"),
    "frozen": (lambda gyro: 0 * gyro + 0.1, "gyroscope disagrees"),
    "times 3": (lambda gyro: 3 * gyro, "wrong gyroscope scale"),
    "in deg/s": (np.degrees, "wrong gyroscope scale"),
    "taken for deg/s": (np.radians, "wrong gyroscope scale"),
    "held at 12.5 Hz": (lambda gyro: gyro[::4].repeat(4, axis=0), "slow gyroscope"),
}


def faults_of(walk):
    """Of the windows that pass the gate. Each has a gyroscope, or else zeros."""
    windows = [window for window in windows_of(walk) if window.samples is not None]
    assert all(window.has_gyro == window.samples[:, 3:].any() for window in windows)
    assert not any(window.has_gyro and window.gyro_fault for window in windows)
    return {window.gyro_fault for window in windows}


@pytest.mark.parametrize(("flaw", "reason"), FLAWS.values(), ids=FLAWS)
def test_a_recording_loses_a_flawed_gyroscope_from_its_start(flaw, reason):
    assert faults_of(replace(WALK, gyro=flaw(WALK.gyro))) == {reason}


@pytest.mark.parametrize(("flaw", "reason"), FLAWS.values(), ids=FLAWS)
def test_a_stream_loses_it_within_16_s_whatever_the_chunks(flaw, reason):
    columns, stream = (WALK.time_s, WALK.acc, flaw(WALK.gyro)), SampleStream()
    whole = SampleStream().push(*columns)
    chunks = zip(*(np.array_split(each, 37) for each in columns), strict=True)
    assert [each.gyro_fault for chunk in chunks for each in stream.push(*chunk)] == [
        each.gyro_fault for each in whole
    ]
    assert {each.gyro_fault for each in whole if each.end_s > 16} == {reason}


@given(st.integers(0, 3), st.integers(0, 10_000), st.sampled_from([1, -1]))
def test_a_sound_gyroscope_is_kept_however_the_phone_is_turned_and_in_either_sign(person, seed, sign):
    walk, turn = SyntheticWalker(person).walk(17, seed, rate_hz=50), Rotation.random(random_state=seed)
    assert faults_of(Recording(walk.time_s, sign * turn.apply(walk.acc), turn.apply(walk.gyro))) == {None}


def test_an_absent_gyroscope_is_no_fault():
    assert faults_of(replace(WALK, gyro=None)) == {None}
    assert faults_of(replace(WALK, gyro=WALK.gyro * (WALK.time_s % 8 < 5)[:, None])) == {None}


@pytest.mark.parametrize(("step", "reason"), [(2, None), (4, "slow gyroscope"), (12, "slow gyroscope")])
def test_a_gyroscope_on_its_own_stamps_must_be_fast_enough(step, reason):
    stream = SampleStream()
    stream.push_gyroscope(WALK.time_s[::step], WALK.gyro[::step])
    assert {window.gyro_fault for window in stream.push_accelerometer(WALK.time_s, WALK.acc)} == {reason}


def test_a_fault_outlasts_a_rest_and_ends_when_the_gyroscope_agrees_again():
    stream, still, later = SampleStream(), rest(30, start_s=24), WALKER.walk(40, start_s=54)
    stream.push(WALK.time_s, WALK.acc, -WALK.gyro)
    stream.push(still.time_s, still.acc, still.gyro)
    windows = [each for each in stream.push(later.time_s, later.acc, later.gyro) if each.samples is not None]
    assert (windows[0].has_gyro, windows[-1].has_gyro) == (False, True)


def test_a_gyroscope_that_fails_after_it_has_passed_is_found_within_80_s():
    walk = WALKER.walk(115, rate_hz=25)
    gyro = np.where(walk.time_s[:, None] < 35, walk.gyro, 4 * walk.gyro)
    windows = SampleStream().push(walk.time_s, walk.acc, gyro)
    assert all(each.has_gyro for each in windows if each.end_s < 35)
    assert windows[-1].gyro_fault == "wrong gyroscope scale"


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("gyroscope-out-of-step/owner.csv", "gyroscope disagrees"),
        ("gyroscope-unit-mislabelled/walk.csv", "wrong gyroscope scale"),
        ("slow-gyroscope-kept/owner.csv", "slow gyroscope"),
        ("slow-gyroscope-kept/stranger.csv", "slow gyroscope"),
    ],
)
def test_files_that_once_let_a_stranger_in(real_data, file, reason):
    assert faults_of(read_recording(real_data / "more-faults" / file)) == {reason}


def test_a_real_walk_keeps_its_gyroscope_unless_it_is_60_ms_out_of_step(real_data):
    walk = load_dataset("bbmas", real_data / "data", "1".__eq__).takes[0].recording
    assert faults_of(walk) == {None}
    for shift_s in (-0.06, 0.06):
        gyro = np.column_stack([np.interp(walk.time_s + shift_s, walk.time_s, axis) for axis in walk.gyro.T])
        assert faults_of(replace(walk, gyro=gyro)) == {"gyroscope disagrees"}
