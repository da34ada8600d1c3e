"""Synthetic people, and a model that tells them apart by construction, whatever model ships."""

from dataclasses import replace

import numpy as np

import gaitauth
from gaitauth import Recording
from gaitauth.datasets import Dataset, Take
from gaitauth.runtime.model.calibration import ScoreCalibration, Scoring
from gaitauth.runtime.profile.prototypes import unit

SIZE = 40
IN_HAND, RUNNING = 5, 8  # loudnesses
_SCORING = Scoring(typical_steadiness=1.0)  # as a tone's is
_VOICES_HZ = 4.0 + 2.5 * np.arange(5)


def tone(voice, duration_s, start_s=0.0, loudness=3):
    """A "walk" that `tone_model` hears as person `voice`."""
    time_s = np.arange(round(50 * duration_s)) / 50
    up = 9.8 + loudness * np.sin(2 * np.pi * _VOICES_HZ[voice] * time_s)
    # Tilted and rough, or enrolment would refuse it as a machine with two dead axes.
    noise = np.random.default_rng(voice).normal(0, 0.4, (len(time_s), 3))
    return Recording(start_s + time_s, noise + up[:, None] / np.sqrt(3))


def still(duration_s, start_s=0.0):
    time_s = start_s + np.arange(round(50 * duration_s)) / 50
    return Recording(time_s, np.tile([0, 0, 9.8], (len(time_s), 1)))


def joined(*parts):
    acc = np.concatenate([part.acc for part in parts])
    return Recording(np.arange(len(acc)) / 50, acc)


def people(**recordings):
    takes = [
        Take(name, f"walk{n}", each) for name, walks in recordings.items() for n, each in enumerate(walks)
    ]
    return Dataset("tones", tuple(takes))


class ToneEncoder:
    """Each voice has an axis of its own. Voice 4 is not walking."""

    outputs = ("embedding", "walking")

    def encode(self, windows):
        waves = np.exp(2j * np.pi * np.arange(128)[:, None] * _VOICES_HZ / 50) * np.hanning(128)[:, None]
        loudness = np.abs(np.linalg.norm(windows[..., :3], axis=-1) @ waves)
        embeddings = np.pad(unit(loudness), [(0, 0), (0, SIZE - len(_VOICES_HZ))]).astype(np.float32)
        return {"embedding": embeddings, "walking": (loudness.argmax(axis=1) < 4).astype(np.float32)}


class CarryingToneEncoder(ToneEncoder):
    """A loud tone is in a hand, where each voice has another axis. A very loud one is running."""

    outputs = ("embedding", "walking", "running", "carry")

    def encode(self, windows):
        loudness = np.sqrt(2 * np.linalg.norm(windows[..., :3], axis=-1).var(axis=1))
        in_hand, outputs = loudness > (3 + IN_HAND) / 2, super().encode(windows)
        outputs["embedding"][in_hand] = np.roll(outputs["embedding"][in_hand], SIZE // 2, axis=1)
        running = (loudness > (IN_HAND + RUNNING) / 2).astype(np.float32)
        return outputs | {"running": running, "carry": np.eye(3, dtype=np.float32)[2 * in_hand]}


def carrying_model():
    return tone_model().with_encoder(CarryingToneEncoder(), scoring=_SCORING)


def tone_model():
    """The cohort has the axes that no voice has."""
    shipped, line = gaitauth.load_model(), ScoreCalibration(20.0, 0.5)
    cohort = np.stack([np.eye(SIZE, dtype=np.float32)[len(_VOICES_HZ) :]] * 2)
    model = shipped.with_encoder(
        ToneEncoder(), space_id="tones", embedding_size=SIZE, cohort=cohort, scoring=_SCORING
    )
    return model.recalibrated(
        replace(shipped.calibration, plain=line, gyro=line, carries={}, match_llr=1.0, same_walker=0.9)
    )
