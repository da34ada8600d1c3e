"""Logs with a row for each event of any sensor, which must be parted before they are read."""

import re
from dataclasses import dataclass, replace

import numpy as np

from gaitauth.recordings import limits
from gaitauth.recordings.columns.names import Kind, kind_of, pattern, squash
from gaitauth.recordings.columns.sensors import Sensor, find_triples
from gaitauth.recordings.columns.times import named_time_columns
from gaitauth.recordings.tables import Table
from gaitauth.runtime.errors import ReadError

# The constants of android.hardware.Sensor.
_ANDROID_TYPES = {
    1: "accelerometer",
    4: "gyroscope",
    9: "gravity",
    10: "linear acceleration",
    16: "gyroscope uncalibrated",
    35: "accelerometer uncalibrated",
}
_SENSOR_COLUMN = pattern("sensor|type|^(name|tag|kind|code|id|source|stream|event|channel)$")
_DEVICE_COLUMN = pattern(
    "^(device|node|imu|unit|sensor|person|subject|participant|user)(id|name)?$|^(side|placement)$"
)
_INITIALS = {"a": "accelerometer", "g": "gyroscope", "m": "magnetometer"}
_USEFUL = set(Kind) - {Kind.UNNAMED, Kind.OTHER}
_SAMPLE_ROWS = 5000
_MIN_SWITCHES = 10
_MIN_SWITCH_SHARE = 0.005  # of rows; an activity's label changes less often
_CURE = "Give each sensor a file of its own, or write accelerometer and gyroscope in a column named 'sensor'"


@dataclass(frozen=True)
class _Labels:
    """A column of a few distinct `tags`, and each row's index into them."""

    title: str
    codes: np.ndarray
    tags: list[str]

    @property
    def alternates(self) -> bool:
        switches = int(np.count_nonzero(np.diff(self.codes)))
        return switches >= max(_MIN_SWITCHES, _MIN_SWITCH_SHARE * len(self.codes))

    @property
    def may_hold_sensors(self) -> bool:
        return not squash(self.title) or bool(_SENSOR_COLUMN.search(squash(self.title)))

    def names_sensors(self) -> bool:
        """An initial counts only if the rows alternate: "A" may as well be an activity."""
        named = [tag for tag in self.tags if kind_of(tag) in _USEFUL]
        has_word = any(len(tag) > 1 for tag in named)
        if self.alternates:
            return has_word or {"a", "g"} <= {tag.lower() for tag in named}
        return has_word and self.may_hold_sensors

    def android_names(self) -> list[str] | None:
        """None unless the tags must be Android's. A logger's own count runs 0, 1, 2 or 1, 2, 3."""
        stem = squash(self.title)
        if not self.may_hold_sensors or not all(tag.isdecimal() and len(tag) < 7 for tag in self.tags):
            return None
        numbers = set(map(int, self.tags))
        is_own_count = 0 in numbers or max(numbers, default=0) <= max(len(numbers), 3)
        if is_own_count or not numbers & {1, 10, 35} or not (self.alternates or "sensor" in stem):
            return None
        return [_ANDROID_TYPES.get(int(tag), "") for tag in self.tags]


def split_events(table: Table) -> list[Table]:
    """A table for each sensor that a column names, or else the table itself."""
    triples = find_triples(table)
    if any(table.header) and all(triple.kind is Kind.OTHER for triple in triples):
        return [table]
    taken = {*named_time_columns(table), *(column for triple in triples for column in triple.columns)}
    labels = [
        _Labels(title, *table.categories(column))
        for column, title in enumerate(table.header)
        if column not in taken and _may_label(table, column, triples)
    ]
    labels = [each for each in labels if len(each.tags) <= min(limits.MAX_TABLES, max(len(table) // 4, 2))]
    for each in labels if _share_axes(triples) else ():
        numbered = each.android_names()
        if numbered or each.names_sensors():
            remarks = ("The sensors are numbered as Android numbers them.",) if numbered else ()
            whole = replace(table, header=_bare_axes(table, triples), remarks=(*table.remarks, *remarks))
            names = numbered or [_INITIALS.get(tag.lower(), tag) for tag in each.tags]
            return [
                _part(whole, each.codes == code, name)
                for code, name in enumerate(names)
                if _is_wanted(name, names) or squash(name) == "metadata"
            ]
    for each in labels if triples else ():
        if each.alternates and _leaps_with(each, triples[0]):
            raise ReadError(
                f"{table.label}: the rows of several sources are mixed, as column {each.title!r} "
                f"alternates between {', '.join(repr(tag[:30]) for tag in each.tags[:5])}. {_CURE}"
            )
    return [table]


def require_one_sensor(sensor: Sensor, values: np.ndarray) -> None:
    """Refuse rows that leap to and fro. One sensor's sample is more like the next than like the one after."""
    sample = values[~np.isnan(values).any(axis=1)][:_SAMPLE_ROWS]
    if len(sample) < 2 * _MIN_SWITCHES or np.abs(sample).max() > 1e9:
        return
    first, *later = (np.linalg.norm(sample[lag:] - sample[:-lag], axis=1).mean() for lag in (1, 2, 3))
    if first > 2 * min(later) and first > 0.25 * np.linalg.norm(sample, axis=1).mean():
        raise ReadError(f"{sensor.table.label}: the rows of {sensor} alternate between sensors. {_CURE}")


def _share_axes(triples: list[Sensor]) -> bool:
    """Whether several sensors could have their readings in the same three columns."""
    return len(triples) <= 1 or any(not triple.group for triple in triples)


def _may_label(table: Table, column: int, triples: list[Sensor]) -> bool:
    stem = squash(table.header[column])
    if _DEVICE_COLUMN.search(stem) or not _share_axes(triples):
        return bool(_DEVICE_COLUMN.search(stem))
    return bool(not triples or _SENSOR_COLUMN.search(stem) or not table.is_numeric(column))


def _leaps_with(labels: _Labels, sensor: Sensor) -> bool:
    """Whether the readings leap where the label changes. They do not for a label such as the foot in stance."""
    values = np.column_stack([sensor.table.loose_numbers(each).clip(-1e9, 1e9) for each in sensor.columns])
    by_label = values[np.argsort(labels.codes, kind="stable")]
    across = np.abs(np.diff(values, axis=0)).sum(axis=1)[np.diff(labels.codes) != 0]
    within = np.abs(np.diff(by_label, axis=0)).sum(axis=1)
    return bool(np.median(np.nan_to_num(across)) > 3 * np.median(np.nan_to_num(within)))


def _is_wanted(name: str, tags: list[str]) -> bool:
    """A tag that names no sensor, such as a chip's, matters only while a sensor is missing."""
    if kind_of(name) is Kind.UNNAMED:
        return bool(name) and not {Kind.ACCELERATION, Kind.GYROSCOPE} <= set(map(kind_of, tags))
    return kind_of(name) is not Kind.OTHER


def _bare_axes(table: Table, triples: list[Sensor]) -> tuple[str, ...]:
    """The header, where axes that all sensors share are not named after one of them."""
    if len(triples) != 1 or not triples[0].group:
        return table.header
    axes = dict(zip(triples[0].columns, "xyz", strict=True))
    return tuple(axes.get(column, name) for column, name in enumerate(table.header))


def _part(table: Table, rows: np.ndarray, tag: str) -> Table:
    part = table.select(rows, tag)
    if not any(table.header) and (legend := _legend(table, tag)):
        return replace(part, header=(*legend, *["-"] * len(table.header))[: len(table.header)])
    return part


def _legend(table: Table, tag: str) -> list[str]:
    """The names in a comment such as "% Gyroscope: 'GYRO;Time(s);X;Y;Z'"."""
    for line in table.preamble:
        if found := re.search(rf"\b{re.escape(tag)}([;,\t|]).*x.*y.*", line, re.IGNORECASE):
            return ["-", *(name.strip(" '\"") for name in found[0].split(found[1])[1:] if name)]
    return []
