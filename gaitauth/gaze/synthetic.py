"""Made-up viewers for demos and tests. They are far easier to tell apart than people are."""

from dataclasses import dataclass

import numpy as np

from gaitauth.gaze.trial import TRIAL_S, GazeTrial


def simulate_ou(
    pull: np.ndarray, noise: np.ndarray, samples: int, step_s: float, rng: np.random.Generator
) -> np.ndarray:
    """(sample, 2) of an Ornstein-Uhlenbeck process that starts at its attractor, the origin.

    `pull` (B) and `noise` (Gamma) are symmetric and positive definite. The transition is the exact
    one, not the Euler step that the fit assumes.
    """
    rates, axes = np.linalg.eigh(pull)
    both = rates[:, None] + rates
    step_covariance = axes.T @ noise @ axes * -np.expm1(-both * step_s) / both
    kicks = rng.standard_normal((samples, 2)) @ np.linalg.cholesky(step_covariance).T
    path, decay = np.zeros((samples, 2)), np.exp(-rates * step_s)
    for sample in range(1, samples):
        path[sample] = decay * path[sample - 1] + kicks[sample]
    return path @ axes.T


@dataclass(frozen=True)
class SyntheticViewer:
    """Someone whose tremor, dwell time and saccade speed all follow from `seed`."""

    seed: int
    rate_hz: float = 250.0

    def look(self, duration_s: float = TRIAL_S, *, seed: int = 0, start_s: float = 0.0) -> GazeTrial:
        """Fixations on random spots, joined by saccades. Each `seed` gives another look."""
        traits = np.random.default_rng(self.seed)
        pull, noise = np.diag(traits.uniform(15, 90, 2)), np.diag(10 ** traits.uniform(-1.7, -0.3, 2))
        dwell_s, slowness = traits.uniform(0.2, 0.4), traits.uniform(0.8, 1.4)
        rng, samples = np.random.default_rng([self.seed, seed]), round(duration_s * self.rate_hz)
        path, spot = [np.empty((0, 2))], np.zeros(2)
        while sum(map(len, path)) < samples:
            target = rng.uniform(-8, 8, 2)
            flight_s = slowness * (0.021 + 0.0022 * np.hypot(*(target - spot)))  # the main sequence
            progress = (1 - np.cos(np.linspace(0, np.pi, 1 + round(flight_s * self.rate_hz)))) / 2
            path.append(np.tile(spot, (round(rng.gamma(8, dwell_s / 8) * self.rate_hz), 1)))
            path.append(spot + progress[:, None] * (target - spot))
            spot = target
        tremor = simulate_ou(pull, noise, samples, 1 / self.rate_hz, rng)
        return GazeTrial(start_s + np.arange(samples) / self.rate_hz, np.concatenate(path)[:samples] + tremor)
