"""Which three columns are a sensor's axes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaitauth.recordings.columns.names import UNITS, Kind, kind_of, pattern, split_unit, squash
from gaitauth.recordings.columns.times import named_time_columns, time_columns
from gaitauth.recordings.options import ACC_UNITS, GYRO_UNITS, standard_unit
from gaitauth.recordings.tables import Table
from gaitauth.runtime.errors import ReadError

# Ways to write the axes. A subscript two stands in for z; browsers name rotation rates by Greek letters.
_AXES = ("xyz", "xy2", "012", "123", ("alpha", "beta", "gamma"))
_FILLER = re.compile(r"axis|values?|轴|軸|^(val|data)$")
_DERIVED_SENSORS = ("gravity", "linearacceleration", "linearaccelerometer")  # their columns may not say so
_PROCESSED = pattern(
    "smooth|(?<!un)filt|denois|(low|high|band)pass|[lhb]pf|butter|kalman|savgol",
    r"mean|avg|average|median|rolling|moving|std",
    r"^([se]?ma|lp)\d*(acc|gyr|[agw]?$)|(acc.*|gyr.*|^[agw])([se]?ma|lp)\d{0,2}$",
    "world|earth|global",
)
_UNIT_IN_GROUP = re.compile("rpm|mdps|dps")


@dataclass(frozen=True, eq=False)
class Sensor:
    """Three columns of a table. `group` is their name less the axis; `unit` is what it states, if anything."""

    table: Table
    columns: tuple[int, ...]
    group: str
    kind: Kind
    unit: str

    @property
    def name(self) -> str:
        return self.group or squash(self.table.name)

    @property
    def is_uncalibrated(self) -> bool:
        return "uncal" in self.name

    @property
    def is_processed(self) -> bool:
        """Whether its name says that it was smoothed, or turned out of the phone's own axes."""
        return bool(_PROCESSED.search(self.group or (self.name if self.kind is not Kind.UNNAMED else "")))

    @property
    def is_accessory(self) -> bool:
        """Whether it is a watch's or an earphone's, logged beside the phone's own."""
        return bool(re.search("watch|wrist|headphone", self.group + squash(self.table.name)))

    @property
    def time_columns(self) -> list[int]:
        return time_columns(self.table, self.group, self.kind, min(self.columns))

    def __str__(self) -> str:
        names = ", ".join(repr(self.table.header[column]) for column in self.columns)
        return f"{names} of {self.table.name!r}"


def find_sensors(table: Table) -> list[Sensor]:
    """The sensors that may be of use for gait."""
    return [sensor for sensor in find_triples(table) if sensor.kind is not Kind.OTHER]


def find_triples(table: Table) -> list[Sensor]:
    """Each set of three columns whose names differ only in the axis, whatever it measures."""
    by_stem: dict[str, list[int]] = defaultdict(list)
    for column, name in enumerate(table.header):
        by_stem[split_unit(name)[0]].append(column)
    sensors: list[Sensor] = []
    for axes in _AXES:
        for before, after in _surroundings(list(by_stem), axes[0]):
            namesakes = [by_stem.get(before + axis + after, []) for axis in axes]
            group = _FILLER.sub("", before + after)
            found = [_sensor(table, triple, group) for triple in zip(*namesakes, strict=False)]
            if not found or (axes != "xyz" and not _is_vouched_for(found[0], axes, before + after, by_stem)):
                continue
            w_columns = by_stem.get(f"{before}w{after}")
            if found[0].kind is not Kind.UNNAMED or not _is_quaternion(found[0], w_columns):
                _require_distinct(found, sum(map(len, namesakes)))
                sensors += found
            for axis in axes:
                del by_stem[before + axis + after]
    return sensors


def _surroundings(stems: list[str], axis: str) -> Iterator[tuple[str, str]]:
    for stem in stems:
        for found in re.finditer(axis, stem):
            yield stem[: found.start()], stem[found.end() :]


def _is_vouched_for(
    sensor: Sensor, axes: str | tuple[str, ...], name: str, stems: dict[str, list[int]]
) -> bool:
    """Axes that are not x, y and z count only under a name that leaves no doubt."""
    if isinstance(axes, tuple):
        return sensor.kind is Kind.GYROSCOPE
    has_fourth = f"{name}{int(axes[-1]) + 1}" in stems
    if not sensor.group:  # Android's values[0], values[1] and values[2]
        return name.startswith("val")
    return sensor.kind not in (Kind.UNNAMED, Kind.OTHER) and not has_fourth


def _is_quaternion(sensor: Sensor, w_columns: list[int] | None) -> bool:
    if not w_columns or sensor.group:
        return bool(w_columns)
    if not sensor.table.is_numeric(w_columns[0]) or not len(sensor.table):
        return False
    squares = sum(sensor.table.numbers(column) ** 2 for column in (*sensor.columns, w_columns[0]))
    return bool(np.mean(np.abs(squares - 1) < 0.02) > 0.9)


def _require_distinct(namesakes: list[Sensor], column_count: int) -> None:
    first = namesakes[0]
    distinct = {(each.kind, each.unit) for each in namesakes}
    if first.kind is not Kind.OTHER and 3 * len(distinct) < column_count:
        raise ReadError(
            f"{first.table.label}: the column names {first} are not unique; "
            "delete the copies, or name the columns in order with --columns (columns=)"
        )


def _sensor(table: Table, columns: tuple[int, ...], group: str) -> Sensor:
    units = {split_unit(table.header[column])[1] for column in columns} - {""}
    is_gyro_file = not group and kind_of(table.name) is Kind.GYROSCOPE
    named = _UNIT_IN_GROUP.findall(squash(table.name) if is_gyro_file else group)
    units = units or set(map(standard_unit, named))
    if len(units & UNITS) > 1:
        raise ReadError(
            f"{table.label}: the axes of one sensor have different units: {', '.join(sorted(units))}"
        )
    kind, unit = _named_kind(table, group), min(units & UNITS or units, default="")
    if unit in GYRO_UNITS:
        kind = Kind.GYROSCOPE
    elif unit in ACC_UNITS and kind in (Kind.UNNAMED, Kind.GYROSCOPE):
        kind = Kind.ACCELERATION
    elif unit and unit not in ACC_UNITS and kind is Kind.UNNAMED:
        kind = Kind.OTHER
    return Sensor(table, columns, group, kind, unit if unit in ACC_UNITS or unit in GYRO_UNITS else "")


def _named_kind(table: Table, group: str) -> Kind:
    if group:
        is_derived = kind_of(group) is Kind.ACCELERATION and squash(table.name) in _DERIVED_SENSORS
        return kind_of(table.name if is_derived else group)
    if len(table.name) > 2 and (kind := kind_of(table.name)) is not Kind.UNNAMED:  # "a.csv" names no sensor
        return kind
    clocks = named_time_columns(table)  # as in Acceleration_Timestamp,X,Y,Z
    return kind_of(table.header[clocks[0]]) if clocks else Kind.UNNAMED
