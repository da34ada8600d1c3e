"""A baseline without a network: spectra and quantiles of rotation-free signals, through an LDA."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import linalg

from gaitauth.datasets import Dataset, Take
from gaitauth.datasets.rhythm import rhythm
from gaitauth.runtime import Model
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.calibration import ScoreCalibration, Scoring
from gaitauth.runtime.model.encoder import EMBEDDING, WALKING, Outputs
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO, STRETCH, unit
from gaitauth.runtime.signal.resampling import RATE_HZ, WINDOW
from gaitauth.runtime.signal.windows import windows_of, without_gyro

SIZE = 32
_BINS = 32  # up to 12.5 Hz
_RANKS = (np.array([0.05, 0.25, 0.5, 0.75, 0.95]) * WINDOW).astype(int)
_SHRINKAGE = 0.1
_COHORT_PER_PERSON = 3
_MIN_DEVIATION_MS2, _MIN_RHYTHM = 0.6, 0.45
_LAGS = np.arange(int(0.4 * RATE_HZ), int(1.5 * RATE_HZ))
_TAPER = np.hanning(WINDOW).astype(np.float32)


def features(windows: np.ndarray) -> np.ndarray:
    """(n, WINDOW, 6) to (n, features), from each sensor's vertical part, horizontal size and whole size."""
    sensors = np.ascontiguousarray(windows.transpose(0, 2, 1)).reshape(len(windows), 2, 3, WINDOW)
    up = unit(sensors[:, 0].mean(axis=-1))
    vertical = np.einsum("nsat,na->nst", sensors, up)
    squares = np.einsum("nsat,nsat->nst", sensors, sensors)
    signals = np.concatenate(
        [vertical, np.sqrt((squares - vertical**2).clip(min=0)), np.sqrt(squares)], axis=1
    )
    spectra = np.abs(np.fft.rfft((signals - signals.mean(axis=-1, keepdims=True)) * _TAPER))[
        ..., 1 : _BINS + 1
    ]
    described = np.concatenate([np.log1p(spectra), np.sort(signals)[..., _RANKS]], axis=-1)
    return described.reshape(len(windows), 6 * (_BINS + len(_RANKS)))


def is_walking(windows: np.ndarray) -> np.ndarray:
    """Whether |acc| varies enough, and repeats at the length of a step or a stride."""
    size = np.linalg.norm(windows[..., :3], axis=-1)
    return (size.std(axis=1) > _MIN_DEVIATION_MS2) & (rhythm(size[..., None], _LAGS)[0] > _MIN_RHYTHM)


def _discriminants(people: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The centre and the (features, SIZE) projection that best tell these people's (n, features) apart."""
    means = np.array([each.mean(axis=0) for each in people])
    within = np.mean([np.cov(each.T) for each in people], axis=0)
    within += np.diag(_SHRINKAGE * within.diagonal() + 1e-6)
    directions = linalg.eigh(np.cov(means.T), within)[1][:, ::-1][:, :SIZE]
    directions[:, len(people) - 1 :] = 0.0  # n means span n - 1 directions
    return means.mean(axis=0), directions


def _walking_windows(takes: list[Take]) -> np.ndarray:
    walks = (take for take in takes if take.device == "phone")
    walks = (take for take in walks if all(span.activity.gives_evidence for span in take.spans))
    moving = [
        each.samples for take in walks for each in windows_of(take.recording) if each.samples is not None
    ]
    windows = np.array(moving, np.float32).reshape(-1, WINDOW, 6)
    return windows[is_walking(windows)]


class SpectralEncoder:
    """`training` must hold no one that it will be tried on."""

    outputs = (EMBEDDING, WALKING)

    def __init__(self, training: Iterable[Dataset]) -> None:
        people = [
            (features(without_gyro(windows)), features(windows))
            for dataset in training
            for takes in dataset.people.values()
            if len(windows := _walking_windows(takes)) >= _COHORT_PER_PERSON * STRETCH
        ]
        if len(people) < 2:
            raise InputError(
                "the baseline needs 2 or more training people: give --data with bbmas or motionsense"
            )
        self.people = len(people)
        self._maps = [_discriminants([person[mode] for person in people]) for mode in (ACC_ONLY, GYRO)]
        stretches = [
            [
                self._project(part[:STRETCH], mode).mean(axis=0)
                for person in people
                for part in np.array_split(person[mode], _COHORT_PER_PERSON)
            ]
            for mode in (ACC_ONLY, GYRO)
        ]
        self.cohort = unit(np.array(stretches))

    def _project(self, described: np.ndarray, mode: int) -> np.ndarray:
        centre, directions = self._maps[mode]
        return unit((described - centre) @ directions).astype(np.float32)

    def encode(self, windows: np.ndarray) -> Outputs:
        described, has_gyro = features(windows), windows[..., 3:].any(axis=(1, 2)).reshape(-1, 1)
        embeddings = np.where(has_gyro, self._project(described, GYRO), self._project(described, ACC_ONLY))
        return {EMBEDDING: embeddings, WALKING: is_walking(windows).astype(np.float32)}


def spectral_baseline(like: Model, training: Iterable[Dataset]) -> Model:
    """A model that `enroll`, `learn` and `identify` treat as they do the network. Its scores are not calibrated."""
    encoder, line = SpectralEncoder(training), ScoreCalibration(1.0, 0.0)
    model = like.with_encoder(
        encoder,
        space_id="spectra-lda",
        embedding_size=SIZE,
        cohort=encoder.cohort,
        scoring=Scoring.from_json({}),
    )
    return model.recalibrated(replace(like.calibration, plain=line, gyro=line, carries={}, walking=0.5))
