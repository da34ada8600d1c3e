"""The streams of the reference vectors: made-up walks with the flaws of real sensors."""

from dataclasses import replace

import numpy as np
from gaitauth.firmware_sim.scenario.walkers import SyntheticWalker, rest

from gaitauth.runtime import Carry, Model, Recording

from . import faults
from .streams import Stream

HAND_OVER_S = 16
_OWNER, _STRANGER, _PARTNER = map(SyntheticWalker, range(3))
_FINE_HZ = 400


def _joined(*parts: Recording) -> Stream:
    gyro = [np.zeros_like(part.acc) if part.gyro is None else part.gyro for part in parts]
    return Stream(
        np.concatenate([part.time_s for part in parts]),
        np.concatenate([part.acc for part in parts]),
        np.concatenate(gyro) if any(part.gyro is not None for part in parts) else None,
    )


def _rows(stream: Stream, rows: np.ndarray) -> Stream:
    return Stream(stream.time_s[rows], stream.acc[rows], None if stream.gyro is None else stream.gyro[rows])


def _uneven(fine: Stream, fewest: int, most: int) -> Stream:
    """Keep samples that lie `fewest` to `most` rows apart."""
    rows = np.random.default_rng(most).integers(fewest, most + 1, len(fine.time_s)).cumsum()
    return _rows(fine, rows[rows < len(fine.time_s)])


def _flawed() -> Stream:
    """A bridged step, a gap, a gyroscope that stops, a stretch too slow to use, and repeated stamps."""
    whole = _joined(
        _OWNER.walk(15, seed=3, rate_hz=60),
        _OWNER.walk(5, seed=3, rate_hz=60, start_s=15, gyro=False),
        _OWNER.walk(5, seed=3, rate_hz=10, start_s=20),
    )
    time_s = whole.time_s
    kept = np.flatnonzero(~((time_s > 4) & (time_s < 4.25)) & ~((time_s > 8) & (time_s < 8.7)))
    stream = _rows(whole, np.sort(np.concatenate([kept, kept[::40]])))
    stream.acc[np.diff(stream.time_s, prepend=-1) == 0] = 0.0  # only the first of a repeat may count
    return stream


def _broken() -> Stream:
    """Four seconds each of acceleration in g, a stuck axis, and rotation in degrees."""
    stream = _joined(_OWNER.walk(12, seed=4, rate_hz=30))
    assert stream.gyro is not None
    stream.acc[:120] /= 9.80665
    stream.acc[120:240, 0] = 1.0
    stream.gyro[240:] = np.clip(np.degrees(stream.gyro[240:]), -31, 31)
    return stream


def _apart() -> Stream:
    """Sensors on their own stamps, of which the gyroscope falls silent for 4 s."""
    fine = _joined(_OWNER.walk(20, seed=5, rate_hz=_FINE_HZ))
    acc, turning = _uneven(fine, 6, 8), _uneven(fine, 8, 10)
    turning = _rows(turning, np.flatnonzero(np.abs(turning.time_s - 10.5) > 2))
    return replace(acc, gyro=turning.gyro, gyro_time_s=turning.time_s)


def _jostled() -> Stream:
    """Motion with no rhythm, as in a vehicle."""
    stream = _joined(rest(22, rate_hz=20, gyro=False))
    return replace(stream, acc=stream.acc + np.random.default_rng(0).normal(0, 0.6, stream.acc.shape))


def _erratic() -> Stream:
    """Another gait every 3 s, so that few windows are like the one before."""
    walkers = map(SyntheticWalker, (1, 2, 4, 5, 6, 1))
    return _joined(
        *(each.walk(3, rate_hz=25, start_s=3 * turn, gyro=False) for turn, each in enumerate(walkers))
    )


def _stairs() -> Stream:
    """Another gait in each window, since made-up stairs are too steady to pass for real ones."""
    walkers = [_OWNER, _STRANGER] * 4
    return _joined(*(each.stairs(2.56, rate_hz=25, start_s=2.56 * turn) for turn, each in enumerate(walkers)))


def make_streams(model: Model) -> dict[str, Stream]:
    """Other carries, unclear walking and running are there only if `model` tells them."""
    hand_over = _joined(
        _OWNER.walk(HAND_OVER_S, seed=1, rate_hz=_FINE_HZ),
        _STRANGER.walk(48, rate_hz=_FINE_HZ, start_s=HAND_OVER_S),
    )
    streams = {
        "owner": _joined(_OWNER.walk(24, rate_hz=50)),
        "partner": _joined(_PARTNER.walk(20, rate_hz=40, gyro=False)),
        "hand-over": _uneven(hand_over, 5, 13),
        "no-gyroscope": _joined(_OWNER.walk(16, seed=2, rate_hz=20, gyro=False)),
        "flawed": _flawed(),
        "broken": _broken(),
        "apart": _apart(),
        "fast": _joined(_OWNER.walk(4.2, seed=6, rate_hz=_FINE_HZ)),
        "jostled": _jostled(),
        "rest": _joined(rest(36, rate_hz=20, gyro=False)),
    }
    start = _rows(streams["owner"], np.flatnonzero(streams["owner"].time_s < 12))
    streams["mirrored"] = replace(start, acc=-start.acc)
    if model.tells_carry:
        streams["hand"] = _joined(_STRANGER.walk(17, seed=9, rate_hz=25, carry=Carry.ARM))
        streams["bag"] = _joined(_OWNER.walk(9, seed=10, rate_hz=25, gyro=False, carry=Carry.TRUNK))
    if model.tells_stairs:
        streams["erratic"], streams["stairs"] = _erratic(), _stairs()
    if model.tells_running:
        streams["run"] = _joined(_STRANGER.run(9, rate_hz=40, gyro=False))
    return streams | faults.STREAMS
