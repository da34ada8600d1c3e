"""The gyroscope in rad/s, on the accelerometer's clock."""

import re

import numpy as np

from gaitauth.recordings.columns import Kind, kind_of, split_unit
from gaitauth.recordings.columns.sensors import find_triples
from gaitauth.recordings.export import Export
from gaitauth.recordings.motion.acceleration import Acceleration
from gaitauth.recordings.motion.choice import choose
from gaitauth.recordings.motion.units import infer_gyro_unit, is_pure_gravity, steady_pull
from gaitauth.recordings.options import GYRO_UNITS, standard_unit
from gaitauth.recordings.streams import Stream
from gaitauth.runtime.errors import ReadError
from gaitauth.runtime.signal.pairing import readings_at
from gaitauth.runtime.signal.recording import GRAVITY_MS2

LEFT_OUT = "Left out the gyroscope"
_MAX_SURPLUS_ROWS = 5
_MOST_NOTES = 3
_MAX_RAD_S = 200.0  # phones clip at 70 rad/s or less
# A sensor's range is stated in dps, whatever unit its readings have.
_RANGE = re.compile(r"range|scale|sensitiv|resolution|\d ?(m?dps|deg|°|rad|rpm)", re.IGNORECASE)
_NO_AXIS = re.compile("bias|time|accuracy|total|abs|mag|norm|mean|std|max|min|temp")
_TURN = re.compile("^rot|rotation|turn|spin")
_UNKNOWN_SCALE = re.compile(r"lsb|count|adc|bits?$|^m?v$|^rps$|./.")


def find_rotation(export: Export, acceleration: Acceleration, notes: list[str]) -> np.ndarray | None:
    """A reading for each acceleration sample, zero where the gyroscope gave nothing; None without one."""
    stream = _gyroscope(export, acceleration)
    if stream is None:
        _require_no_lost_gyroscope(export)
        notes.append("There is no gyroscope.")
        used = [source.sensor for source in acceleration.sources]
        notes += [
            f"Left out {sensor}, whose names do not say what they measure; --columns can."
            for sensor in export.sensors
            if sensor.kind is Kind.UNNAMED and sensor not in used
        ][:_MOST_NOTES]
        return None
    _require_no_gravity(stream)
    unit, reason = _unit_of(stream, export)
    beyond = (np.abs(stream.values) * GYRO_UNITS[unit] > _MAX_RAD_S).any(axis=1)
    if beyond.any() and not export.overrides.gyro_unit:
        raise ReadError(
            f"{stream.where(int(beyond.argmax()))}: in {unit}, the rotation is beyond any phone. "
            "Was a decimal mark lost, or is the unit wrong (--gyro-unit)?"
        )
    values, covered = stream.at(acceleration.stream.time_s)
    if fault := _fault(stream, acceleration.stream, covered, export):
        notes.append(f"{LEFT_OUT}, {stream.sensor}: {fault}.")
        return None
    notes += [f"Rotation is {stream.sensor}.", f"Rotation is in {unit}, {reason}.", *stream.notes]
    if values is not stream.values:
        values = readings_at(acceleration.stream.time_s, stream.time_s, stream.values)
        notes.append(f"Rotation ({stream.rate_hz:.1f} Hz) was interpolated onto the accelerometer's times.")
    if (
        stream.sensor.table is not acceleration.stream.sensor.table
        and stream.time_s[0] == acceleration.stream.time_s[0] == 0
    ):
        notes.append("Both sensors count time from zero, so they are taken to have started together.")
    if not covered.all():
        notes.append(f"The gyroscope gave nothing at {np.sum(~covered):,} of the samples; it is zero there.")
    return np.where(covered[:, None], values * GYRO_UNITS[unit], 0.0)


def _gyroscope(export: Export, acceleration: Acceleration) -> Stream | None:
    streams = export.streams(Kind.GYROSCOPE, uncalibrated=False) or export.streams(Kind.GYROSCOPE)
    streams = [stream for stream in streams if not _is_gravity(stream, acceleration.stream)]
    # "Rotation" may also be an attitude, which holds steady where a rate averages out.
    turns = (each for each in export.sensors if each.kind is Kind.UNNAMED and _TURN.search(each.name))
    streams = streams or [each for each in map(export.stream, turns) if each and steady_pull(each)[1] < 0.4]
    alongside = [stream for stream in streams if stream.sensor.table is acceleration.stream.sensor.table]
    return export.aligned(choose(alongside or streams, export), acceleration.stream) if streams else None


def _require_no_lost_gyroscope(export: Export) -> None:
    """Three columns of rotation rates that do not say which is x, y and z must not pass for none."""
    for table in export.tables:
        taken = {column for triple in find_triples(table) for column in triple.columns}
        names = [name for column, name in enumerate(table.header) if column not in taken and _is_rate(name)]
        if len(names) >= 3 and len(table):
            raise ReadError(
                f"{table.label}: {', '.join(map(repr, names[:3]))} look like a gyroscope, but do not say which "
                "axis is which. Name the columns with --columns (columns=), such as time,ax,ay,az,gx,gy,gz"
            )


def _require_no_gravity(stream: Stream) -> None:
    """A file's name or a sensor's number may be all that called it a gyroscope."""
    if stream.sensor.group or stream.sensor.unit:
        return
    pull, steadiness = steady_pull(stream)
    if steadiness > 0.9 and abs(pull / GRAVITY_MS2 - 1) < 0.2:
        raise ReadError(
            f"{stream.sensor.table.label}: {stream.sensor} should be a gyroscope, but hold gravity; "
            "give one phone's accelerometer and gyroscope"
        )


def _is_rate(name: str) -> bool:
    stem, unit = split_unit(name)
    if _NO_AXIS.search(stem):
        return False
    return unit in GYRO_UNITS or stem.startswith("ω") or (len(stem) > 1 and kind_of(stem) is Kind.GYROSCOPE)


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
    table = stream.sensor.table
    if _UNKNOWN_SCALE.search(stated := split_unit(table.header[stream.sensor.columns[0]])[1]):
        raise ReadError(
            f"{table.label}: the gyroscope's unit, {stated!r}, is unknown. Give it with --gyro-unit "
            "(gyro_unit=), convert it to rad/s, or leave those columns out with --columns"
        )
    words = re.findall(
        r"[\w°]+(?:/\w+)?", " ".join(line for line in table.preamble if not _RANGE.search(line))
    )
    if len(in_title := set(map(standard_unit, words)) & GYRO_UNITS.keys()) == 1:
        return in_title.pop(), "as the title says"
    if export.app.gyro_unit:
        return export.app.gyro_unit, f"as {export.app.name} writes it"
    return infer_gyro_unit(stream), "judging by its size"


def _fault(gyro: Stream, acc: Stream, covered: np.ndarray, export: Export) -> str:
    """Why the gyroscope cannot be lined up with the accelerometer. The front end judges its readings."""
    if export.overrides.rate_hz and abs(len(gyro.sensor.table) - len(acc.sensor.table)) > _MAX_SURPLUS_ROWS:
        return "without stamps, its rows cannot be lined up with the accelerometer's"
    if not covered.any():
        return "its times do not overlap the accelerometer's"
    return ""
