"""The reference vectors of faulty sensors: their streams, and the cases that use them."""

from dataclasses import replace

import numpy as np
from gaitauth.firmware_sim.scenario.walkers import SyntheticWalker

from gaitauth.runtime.signal.recording import GRAVITY_MS2

from .steps import Step, call, confirm, push, start
from .streams import Stream

_RATE_HZ = 25


def _walk(
    duration_s: float, seed: int, rate_hz: int = _RATE_HZ, walker: int = 0, gyro: bool = False
) -> Stream:
    walk = SyntheticWalker(walker).walk(duration_s, seed, rate_hz, gyro=gyro)
    return Stream(walk.time_s, walk.acc, walk.gyro)


def _held(values: np.ndarray, rows: int) -> np.ndarray:
    return values[np.arange(len(values)) // rows * rows]


def _undecidable() -> dict[str, Stream]:
    """Streams in which no window reaches the graph."""
    walk, slow = _walk(7, 7), _walk(7, 7, rate_hz=5)
    dead_axis, in_burst = walk.acc.copy(), walk.time_s % 1.4 < 0.8
    dead_axis[:, 1] = np.random.default_rng(0).normal(0, 0.02, len(dead_axis))
    lines = [np.interp(walk.time_s, slow.time_s, axis) for axis in slow.acc.T]
    arrival_s = _held(walk.time_s, 5) + 0.001 * (np.arange(len(walk.time_s)) % 5)
    return {
        "in g": replace(walk, acc=walk.acc / GRAVITY_MS2),
        "in milliseconds": Stream(5.0 * np.arange(10), walk.acc[:10], None),
        "stuck clock": Stream(np.zeros(520), np.resize(walk.acc, (520, 3)), None),
        "at 5 Hz": slow,
        "at 1 Hz": Stream(slow.time_s[::5], slow.acc[::5], None),
        "held values": replace(walk, acc=_held(walk.acc, 2)),
        "interpolated values": replace(walk, acc=np.column_stack(lines)),
        "stamped on arrival": replace(walk, time_s=arrival_s),
        "in bursts": Stream(walk.time_s[in_burst], walk.acc[in_burst], None),
        "no gravity": replace(walk, acc=walk.acc - walk.acc.mean(axis=0)),
        "frozen": replace(walk, acc=np.full_like(walk.acc, (0.0, 0.0, GRAVITY_MS2))),
        "still and rounded": replace(walk, acc=np.full_like(walk.acc, (0.0, 5.5, 8.0))),
        "dead axis": replace(walk, acc=dead_axis),
    }


def _implausible() -> dict[str, Stream]:
    """Streams that pass the gate, and must not be learned."""
    walk = _walk(12, 8, rate_hz=40)
    noisy, weakest = walk.acc.copy(), walk.acc.var(axis=0).argmin()
    noisy[:, weakest] = np.random.default_rng(0).normal(noisy[:, weakest].mean(), 0.9, len(noisy))
    spectrum = np.fft.rfft(walk.acc, axis=0)
    spectrum[np.abs(spectrum).sum(axis=1).argsort()[:-12]] = 0.0
    return {
        "noisy axis": replace(walk, acc=noisy),
        "negated linear part": replace(walk, acc=2 * walk.acc.mean(axis=0) - walk.acc),
        "sines": replace(walk, acc=np.fft.irfft(spectrum, axis=0)),
    }


def _flawed_gyroscopes() -> dict[str, Stream]:
    """Streams whose gyroscope is left out. One that is out of step takes two spans to show."""
    short, long = (_walk(duration_s, 1, walker=3, gyro=True) for duration_s in (8, 16))
    assert short.gyro is not None
    assert long.gyro is not None
    first = slice(4 * _RATE_HZ)
    brief, turns = Stream(short.time_s[first], short.acc[first], None), short.gyro[first]
    return {
        "gyroscope out of step": replace(long, gyro=np.roll(long.gyro, 3, axis=0)),
        "gyroscope negated": replace(short, gyro=-short.gyro),
        "gyroscope times 3": replace(short, gyro=3 * short.gyro),
        "gyroscope far too small": replace(short, gyro=short.gyro / 20),
        "gyroscope with a stuck axis": replace(brief, gyro=turns * (0, 1, 1)),
        "gyroscope held": replace(brief, gyro=_held(turns, 2)),
        "gyroscope slow and apart": replace(brief, gyro=turns[::2], gyro_time_s=brief.time_s[::2]),
    }


_UNDECIDABLE, _IMPLAUSIBLE, _GYROSCOPES = _undecidable(), _implausible(), _flawed_gyroscopes()
STREAMS = _UNDECIDABLE | _IMPLAUSIBLE | _GYROSCOPES
CASES: dict[str, list[Step]] = {
    **{
        f"a stream that cannot decide: {stream}": [
            call("enroller", stream=stream),
            start("owner"),
            confirm(0),
            push(stream),
        ]
        for stream in _UNDECIDABLE
    },
    **{
        f"a walk that is refused: {stream}": [
            call("enroll", streams=[stream, stream]),
            call("enroll", streams=["owner", stream]),
            call("learn", profile="owner", streams=[stream]),
            call("enroller", stream=stream),
            start("owner"),
            push(stream),
            confirm(12, learn=True),
        ]
        for stream in _IMPLAUSIBLE
    },
    **{f"a stream with its {stream}": [start("owner"), push(stream)] for stream in _GYROSCOPES},
    "a walk is learned without its flawed gyroscope": [
        call("enroll", streams=["gyroscope out of step"]),
        call("enroller", stream="gyroscope out of step"),
        call("identify", stream="gyroscope negated", profiles=["owner"]),
        call("learn", profile="owner", streams=["gyroscope times 3"]),
    ],
    "each refused stretch of an enrolment costs one that passes": [
        call("session", do="open", at_s=100),
        call("session", do="enroll", target_s=15),
        *(
            call("session", do="push", stream=stream, shift_s=101 + 13 * turn, to_s=12)
            for turn, stream in enumerate(["negated linear part"] * 2 + ["owner"] * 4)
        ),
    ],
    "a lasting fault ends an acceptance": [
        start("owner"),
        push("owner", to_s=12),
        push("held values", 13),
        push("at 1 Hz", 20),
    ],
    "an enrolment with two walkers": [call("enroller", stream="hand-over", to_s=to_s) for to_s in (34, None)],
}
