"""The gyroscope in rad/s, on the accelerometer's clock."""

import numpy as np

from gaitauth.recordings import apps
from gaitauth.recordings.acceleration import Acceleration
from gaitauth.recordings.columns import Kind
from gaitauth.recordings.export import Export
from gaitauth.recordings.options import GYRO_UNITS
from gaitauth.recordings.streams import Stream
from gaitauth.recordings.units import infer_gyro_unit, is_pure_gravity
from gaitauth.runtime.errors import ReadError

_MIN_RATE_HZ = 8.0
_MAX_SURPLUS_ROWS = 5
_MAX_RAD_S = 200.0  # phones clip at 70 rad/s or less


def find_rotation(export: Export, acceleration: Acceleration, notes: list[str]) -> np.ndarray | None:
    """A reading for each acceleration sample, zero where the gyroscope gave nothing; None without one."""
    stream = _gyroscope(export, acceleration)
    if stream is None:
        notes.append("There is no gyroscope.")
        return None
    unit, reason = _unit_of(stream, export)
    beyond = (np.abs(stream.values) * GYRO_UNITS[unit] > _MAX_RAD_S).any(axis=1)
    if beyond.any() and not export.overrides.gyro_unit:
        raise ReadError(
            f"{stream.where(int(beyond.argmax()))}: in {unit}, the rotation is beyond any phone. "
            "Was a decimal mark lost, or is the unit wrong (--gyro-unit)?"
        )
    values, covered = stream.at(acceleration.stream.time_s)
    if fault := _fault(stream, acceleration.stream, covered, export):
        notes.append(f"Left out the gyroscope, {stream.sensor}: {fault}.")
        return None
    notes += [f"Rotation is {stream.sensor}.", f"Rotation is in {unit}, {reason}.", *stream.notes]
    if values is not stream.values:
        notes.append(f"Rotation ({stream.rate_hz:.1f} Hz) was interpolated onto the accelerometer's times.")
    if not covered.all():
        notes.append(f"The gyroscope gave nothing at {np.sum(~covered):,} of the samples; it is zero there.")
    return np.where(covered[:, None], values * GYRO_UNITS[unit], 0.0)


def _gyroscope(export: Export, acceleration: Acceleration) -> Stream | None:
    streams = export.streams(Kind.GYROSCOPE, uncalibrated=False) or export.streams(Kind.GYROSCOPE)
    streams = [stream for stream in streams if not _is_gravity(stream, acceleration.stream)]
    if export.app is apps.SENSORLOG:  # device motion's rate is corrected for bias, and the raw one is not
        streams.sort(key=lambda stream: not stream.sensor.group.startswith("motion"))
    alongside = [stream for stream in streams if stream.sensor.table is acceleration.stream.sensor.table]
    return export.choose(alongside or streams) if streams else None


def _is_gravity(stream: Stream, acc: Stream) -> bool:
    """Columns gx, gy and gz hold gravity if they keep its size and point along the mean acceleration."""
    if stream.sensor.group != "g" or stream.sensor.unit or not is_pure_gravity(stream):
        return False
    mean, pull = stream.values.mean(axis=0), acc.values.mean(axis=0)
    return bool(mean @ pull > 0.95 * np.linalg.norm(mean) * np.linalg.norm(pull))


def _unit_of(stream: Stream, export: Export) -> tuple[str, str]:
    if export.overrides.gyro_unit:
        return export.overrides.gyro_unit, "as given"
    if stream.sensor.unit:
        return stream.sensor.unit, "as the column names say"
    if export.app.gyro_unit:
        return export.app.gyro_unit, f"as {export.app.name} writes it"
    return infer_gyro_unit(stream), "judging by its size"


def _fault(gyro: Stream, acc: Stream, covered: np.ndarray, export: Export) -> str:
    """Why the gyroscope would do more harm than good, if it would."""
    if export.overrides.rate_hz and abs(len(gyro.sensor.table) - len(acc.sensor.table)) > _MAX_SURPLUS_ROWS:
        return "without stamps, its rows cannot be lined up with the accelerometer's"
    if not covered.any():
        return "its times do not overlap the accelerometer's"
    if gyro.rate_hz < min(_MIN_RATE_HZ, acc.rate_hz / 2):
        return f"{gyro.rate_hz:.1f} Hz is too slow"
    return ""
