from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import gaitauth
from benchmarks.plausibility import noisy_axis
from firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth import Reason, Recording
from gaitauth.datasets import load_dataset
from gaitauth.runtime.profile.plausibility import TRAITS, fault, traits, two_walkers

SEEDS = st.integers(0, 10_000)
TIME_S = np.arange(1000) / 50


def fault_of(walk):
    """Cut straight from 50 Hz samples, so that the gate hides nothing."""
    samples = np.column_stack([walk.acc, np.zeros_like(walk.acc) if walk.gyro is None else walk.gyro])
    return fault(
        traits(np.array([samples[start : start + 128] for start in range(0, len(walk) - 127, 64)])).sum(
            axis=0
        )
    )


def turned(walk, seed):
    turn = Rotation.random(random_state=seed)
    return replace(walk, acc=turn.apply(walk.acc), gyro=None if walk.gyro is None else turn.apply(walk.gyro))


def walk_of(person, seed=0):
    return turned(SyntheticWalker(person).walk(20, seed, rate_hz=50), seed)


@given(st.integers(0, 39), SEEDS, st.sampled_from([1, -1]))
def test_a_walk_passes_however_the_phone_is_turned_and_in_either_sign(person, seed, sign):
    walk = walk_of(person, seed)
    assert fault_of(replace(walk, acc=sign * walk.acc)) is None


@given(st.integers(0, 39), SEEDS, st.sampled_from([0.02, 0.1, 0.5, 0.9]))
def test_an_axis_of_noise_is_a_dead_sensor(person, seed, deviation_ms2):
    broken = noisy_axis(deviation_ms2)(walk_of(person, seed), np.random.default_rng(seed))
    assert fault_of(broken) is Reason.DEAD_SENSOR


@given(SEEDS, st.integers(1, 5), st.booleans(), st.sampled_from([0, 0.02, 0.1]))
def test_sums_of_sines_are_not_human(seed, count, harmonic, noise_ms2):
    rng = np.random.default_rng(seed)
    rates_hz = (
        rng.uniform(0.8, 1.1) * np.arange(1, count + 1) if harmonic else rng.uniform(0.7, 6, (3, count))
    )
    waves = np.sin(2 * np.pi * (rates_hz * TIME_S[:, None, None] + rng.uniform(size=(3, count))))
    acc = (rng.uniform(1, 3, (3, count)) * waves).sum(axis=2) + rng.normal((0, 9.8, 0), noise_ms2, (1000, 3))
    assert fault_of(Recording(TIME_S, acc)) is Reason.NOT_HUMAN


@given(SEEDS, st.floats(0.35, 0.9), st.floats(0.7, 1.1))
def test_a_pendulum_is_not_human(seed, swing_rad, rate_hz):
    pulse, none = 2 * np.pi * rate_hz, np.zeros_like(TIME_S)
    angle, turn = swing_rad * np.sin(pulse * TIME_S), swing_rad * pulse * np.cos(pulse * TIME_S)
    acc = np.column_stack(
        [9.8 * np.sin(angle) - 0.15 * pulse**2 * angle, 9.8 * np.cos(angle) + 0.15 * turn**2, none]
    )
    acc += np.random.default_rng(seed).normal(0, 0.02, acc.shape)
    assert (
        fault_of(turned(Recording(TIME_S, acc, np.column_stack([none, none, turn])), seed))
        is Reason.NOT_HUMAN
    )


def test_traits_are_finite_for_any_window_and_none_make_no_fault():
    assert np.isfinite(traits(np.stack([np.zeros((128, 6)), np.full((128, 6), 1e5)]))).all()
    assert traits(np.empty((0, 128, 6))).shape == (0, TRAITS)
    assert fault(np.zeros(TRAITS)) is None


@pytest.mark.parametrize(
    ("walkers", "expected"),
    [("0000", False), ("0011", True), ("010", True), ("001", True), ("000100", False)],
)
def test_a_second_walker_is_noticed_in_any_third(model, walkers, expected):
    walks = [SyntheticWalker(int(each)).walk(17, seed, gyro=False) for seed, each in enumerate(walkers)]
    embeddings = np.concatenate([gaitauth.embed(model, walk).vectors for walk in walks])
    assert two_walkers(embeddings, model.calibration) is expected


@pytest.mark.filterwarnings("ignore::gaitauth.TwoWalkersWarning")
@pytest.mark.parametrize(
    ("name", "person", "take"),
    [
        ("bbmas", "1", "walk1"),
        ("motionsense", "1", "wlk_7"),
        ("wisdm", "1600", "phone_A"),
        ("hapt", "1", "trial1"),
        ("mcgill", "1", "day1"),
        ("brajdic", "p01", "hand_held"),
        ("sisfall", "SE01", "D01_R01"),
        ("selfback", "26", "thigh_walk_mod"),
        ("casale", "2", "walk"),
        ("nps", "g122", "hip_1"),
    ],
)
def test_a_real_walk_enrols_but_not_from_a_broken_sensor(model, real_data, name, person, take):
    takes = load_dataset(name, real_data / "data", person.__eq__).takes
    walk, rng = next(each.recording for each in takes if each.name == take), np.random.default_rng(0)
    profile = gaitauth.enroll(model, walk)
    assert profile.has_gyro == (walk.gyro is not None)
    broken = noisy_axis(0.02)(walk, rng)
    with pytest.raises(gaitauth.NotEnoughWalkingError, match="axis"):
        gaitauth.enroll(model, broken)
    with pytest.raises(gaitauth.NotEnoughWalkingError, match="axis"):
        gaitauth.learn(model, profile, broken)
