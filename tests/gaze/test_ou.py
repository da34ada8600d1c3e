import numpy as np
import pytest

from gaitauth.gaze import fit_ou
from gaitauth.gaze.synthetic import simulate_ou
from gaitauth.runtime.errors import InputError

PULL = np.array([[30.0, 8.0], [8.0, 18.0]])
NOISE = np.array([[0.5, -0.2], [-0.2, 0.9]])
STEP_S = 0.001
ENTRIES = np.triu_indices(2)


def test_the_simulator_settles_at_the_variance_that_theory_gives():
    covariance = np.cov(simulate_ou(PULL, NOISE, 20_000, 0.05, np.random.default_rng(0)).T)
    assert PULL @ covariance + covariance @ PULL == pytest.approx(NOISE, abs=0.03)


def test_a_long_process_gives_back_its_pull_and_noise():
    attractor = np.array([5.0, -3.0])
    path = attractor + simulate_ou(PULL, NOISE, 100_000, STEP_S, np.random.default_rng(0))
    fit = fit_ou(path, attractor, STEP_S)
    assert fit.pull == pytest.approx(PULL[ENTRIES], abs=2)
    assert fit.noise == pytest.approx(NOISE[ENTRIES], rel=0.05)


@pytest.fixture(scope="module")
def fixations():
    rng = np.random.default_rng(0)
    return [simulate_ou(PULL, NOISE, 300, STEP_S, rng) for _ in range(600)]


@pytest.mark.parametrize(("level", "tolerance"), [(0.5, 0.07), (0.9, 0.045)])
def test_intervals_cover_the_truth_as_often_as_they_claim(fixations, level, tolerance):
    fits = [fit_ou(path, (0, 0), STEP_S, level) for path in fixations]
    low, high = np.stack([np.hstack([fit.pull_interval, fit.noise_interval]) for fit in fits], axis=1)
    truth = np.hstack([PULL[ENTRIES], NOISE[ENTRIES]])
    covered = ((low <= truth) & (truth <= high)).mean(axis=0)
    assert covered == pytest.approx([level] * 6, abs=tolerance)


def test_movement_along_one_axis_only_still_has_a_posterior():
    fit = fit_ou([[0, 1], [1, 1], [2, 1], [3, 1]], (3, 1), STEP_S)
    assert (fit.noise[::2] > 0).all()
    assert (np.diff([fit.pull_interval, fit.noise_interval], axis=1) > 0).all()


@pytest.mark.parametrize("samples", [[[0, 0], [1, 1]], [[0, 0], [np.nan, 1], [1, 1]], [0, 1, 2]])
def test_unusable_samples_are_refused(samples):
    with pytest.raises(InputError, match="3 or more"):
        fit_ou(samples, (0, 0), STEP_S)
