"""A model that reads who walks, and in which carry, from numbers planted in the signal."""

import zlib
from dataclasses import replace

import numpy as np

from gaitauth import Recording, load_model
from gaitauth.runtime.model.calibration import ScoreCalibration, Scoring
from gaitauth.runtime.profile.prototypes import unit

LEG, TRUNK, ARM = range(3)
SIZE = 32


class PlantedEncoder:
    """The axes' means give the walker, the carry, and how alike everyone in that carry is."""

    outputs = ("embedding", "walking", "carry")

    def __init__(self, noise):
        self._noise = noise

    def encode(self, windows):
        person, carry, alike = ((windows[..., :3].mean(axis=1) - [0, 0, 9]) * [10, 1, 1]).T
        embeddings = np.array([np.random.default_rng(zlib.crc32(w)).normal(size=SIZE) for w in windows])
        embeddings *= self._noise / SIZE**0.5
        embeddings[:, -1] += alike
        embeddings[np.arange(len(windows)), person.round().astype(int)] += np.sqrt((1 - alike**2).clip(0))
        return {
            "embedding": unit(embeddings).astype(np.float32),
            "walking": np.ones(len(windows), np.float32),
            "carry": np.eye(3, dtype=np.float32)[carry.round().astype(int)],
        }


def planted_model(noise=0.5):
    scoring = Scoring(profile_weight=0, probe_weight=0)
    model = load_model().with_encoder(
        PlantedEncoder(noise), space_id="planted", embedding_size=SIZE, scoring=scoring
    )
    line = ScoreCalibration(20.0, 0.5)
    return model.recalibrated(replace(model.calibration, plain=line, gyro=line, carries={}, match_llr=1.0))


def planted_walk(person, carry, duration_s, seed, alike=0.0):
    time_s = np.arange(round(50 * duration_s)) / 50
    steps = np.sin(2 * np.pi * time_s / 0.64)[:, None] * [
        1,
        1,
        2,
    ]  # whole steps in a window, so the means hold
    noise = np.random.default_rng([person, carry, seed]).normal(0, 0.02, steps.shape)
    return Recording(time_s, steps + noise + [person / 10, carry, 9 + alike])


def planted_people(count, carry, alike=0.0):
    return {
        f"{carry}-{person}": tuple([planted_walk(person, carry, 60, seed, alike)] for seed in (0, 1))
        for person in range(count)
    }
