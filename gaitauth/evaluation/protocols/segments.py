"""Cutting recordings into probes, lessons and streams. No model has a say in where the cuts fall."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from gaitauth.runtime import Recording

PROBE_S = 10.0
LESSON_S = 20.0
MIN_DEVIATION_MS2 = 1.0  # of |acc|, for the person to count as moving
_SLICE_S = 2.0
_LEAST_COVER = 0.95  # of a probe's length, from its first sample to its last

Chunk = tuple[np.ndarray, np.ndarray, np.ndarray | None]  # the arguments of `Authenticator.push`


@dataclass(frozen=True)
class Probe:
    person: str
    recording: Recording
    take: str = ""  # the name of the one that it was cut from


def generator(seed: int, *names: str) -> np.random.Generator:
    """One of their own for these names, so that a person's draws do not depend on who else takes part."""
    return np.random.default_rng([seed, *(zlib.crc32(name.encode(errors="replace")) for name in names)])


def turned(recording: Recording, rng: np.random.Generator) -> Recording:
    """As if the phone had sat in a uniformly random orientation."""
    matrix = Rotation.from_quat(rng.normal(size=4)).as_matrix()
    gyro = None if recording.gyro is None else recording.gyro @ matrix
    return Recording(recording.time_s, recording.acc @ matrix, gyro)


def mirrored(recording: Recording) -> Recording:
    """As if the phone had sat on the other side of a symmetric body."""
    gyro = None if recording.gyro is None else recording.gyro * [1, -1, -1]
    return Recording(recording.time_s, recording.acc * [-1, 1, 1], gyro)


def shifted(recording: Recording, by_s: float) -> Recording:
    return Recording(recording.time_s + by_s, recording.acc, recording.gyro)


def chained(recordings: Iterable[Recording], pause_s: float) -> Recording:
    """One after another, on a clock from 0."""
    parts, start_s = [], 0.0
    for recording in filter(len, recordings):
        gyro = np.zeros_like(recording.acc) if recording.gyro is None else recording.gyro
        parts.append((recording.time_s - recording.time_s[0] + start_s, recording.acc, gyro))
        start_s += recording.duration_s + pause_s
    if not parts:
        return Recording(np.empty(0), np.empty((0, 3)))
    time_s, acc, gyro = map(np.concatenate, zip(*parts, strict=True))
    return Recording(time_s, acc, gyro if gyro.any() else None)


def chunks(recording: Recording, length_s: float) -> list[Chunk]:
    """Cut wherever the clock passes a multiple of `length_s`."""
    if not len(recording):
        return []
    cuts = np.flatnonzero(np.diff(recording.time_s // length_s)) + 1
    gyro = [None] * (len(cuts) + 1) if recording.gyro is None else np.split(recording.gyro, cuts)
    return list(zip(np.split(recording.time_s, cuts), np.split(recording.acc, cuts), gyro, strict=True))


def _moving_slots(recording: Recording, length_s: float) -> np.ndarray:
    """Of the back-to-back slots from the first sample on, the numbers of those in which the person moves."""
    slots, slot_of = np.unique((recording.time_s - recording.time_s[:1]) // length_s, return_inverse=True)
    size, counts = np.linalg.norm(recording.acc, axis=1), np.bincount(slot_of)
    variances = np.bincount(slot_of, size**2) / counts - (np.bincount(slot_of, size) / counts) ** 2
    return slots[variances >= MIN_DEVIATION_MS2**2]


def probes_of(
    person: str, recording: Recording, rng: np.random.Generator, take: str = "", length_s: float = PROBE_S
) -> list[Probe]:
    """Every whole segment in which the person moves, each turned at random."""
    starts_s = recording.time_s[:1] + length_s * _moving_slots(recording, length_s)
    segments = (recording.between(start_s, start_s + length_s) for start_s in starts_s)
    return [
        Probe(person, turned(segment, rng), take)
        for segment in segments
        if segment.duration_s >= _LEAST_COVER * length_s
    ]


def steady_starts_s(recording: Recording, length_s: float) -> np.ndarray:
    """The times from which the person moves in every 2 s of the next `length_s`."""
    slots, more = _moving_slots(recording, _SLICE_S), int(np.ceil(length_s / _SLICE_S)) - 1
    firsts, lasts = slots[: max(len(slots) - more, 0)], slots[more:]
    return recording.time_s[:1] + _SLICE_S * firsts[lasts - firsts == more]


def lessons_of(recording: Recording) -> list[Recording]:
    """As many separate 20 s of steady walking as it holds, in order."""
    lessons, free_s = [], -np.inf
    for start_s in steady_starts_s(recording, LESSON_S):
        if start_s > free_s - _SLICE_S / 2:
            free_s = start_s + LESSON_S
            lessons.append(recording.between(start_s, free_s))
    return lessons
