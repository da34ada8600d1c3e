"""What column names mean: which three are a sensor's axes, and which hold time."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum

from gaitauth.recordings.options import ACC_UNITS, GYRO_UNITS, TIME_UNITS, standard_unit
from gaitauth.recordings.tables import Table
from gaitauth.runtime.errors import ReadError


class Kind(Enum):
    """What a sensor measures, as far as its name tells."""

    TOTAL = "acceleration with gravity"
    ACCELERATION = "acceleration, with gravity or without"
    UNNAMED = "bare axes, or a chip's name"
    LINEAR = "acceleration without gravity"
    GRAVITY = "gravity"
    GYROSCOPE = "rotation rate"
    OTHER = "of no use for gait"


# The first match wins. Names are in lower case, without separators.
_KINDS = (
    (Kind.OTHER, r"magnet|magfield|^mag$|orient|rotationvec|quaternion|attitude|euler|compass|^[bmq]$"),
    (Kind.OTHER, r"(acc|gyr).*bias|^bias|accuracy"),
    (
        Kind.LINEAR,
        r"linear|lineal|^lin$|^la$|(lin|user|body|free)acc|acclin|(without|excluding)g(?!yr)|nograv",
    ),
    (Kind.TOTAL, r"totalacc|acc.*total|acc.*(with|including|incl)g(?!yr)|withgravity|^gf$|gforce"),
    (Kind.GRAVITY, r"grav|^gr$"),
    (Kind.GYROSCOPE, r"gyr|giro|rot(ation)?rate|angular(v|rate|speed)|angvel|omega|^[gwω]$"),
    (Kind.ACCELERATION, r"acc|aceler|beschleun|^a$"),
)
_TIME = re.compile(r"time|stamp|elapsed|date|clock|epoch|zeit|tiempo|tempo|temps|yyyy")
_NOT_TIME = re.compile(r"zone|delta|diff|step|interval|update")
_BRACKETS = re.compile(r"[\[(]([^\[\]()]*)[\])]")
_SUFFIX = re.compile(r"[_ /]((?:m|ft|rad|deg)[_/ ]s\S{0,2}|[^_ ]+)$", re.IGNORECASE)
_WEB_AXES = {"alpha": "x", "beta": "y", "gamma": "z"}
_UNITS = {*ACC_UNITS, *GYRO_UNITS, *TIME_UNITS}
_DERIVED_SENSORS = ("gravity", "linearacceleration", "linearaccelerometer")  # their columns may not say so
_LONGEST_NAME = 120


@dataclass(frozen=True, eq=False)
class Sensor:
    """Three columns of a table. `unit` is what their names state, if anything."""

    table: Table
    columns: tuple[int, ...]
    group: str
    kind: Kind
    unit: str

    @property
    def is_uncalibrated(self) -> bool:
        return "uncal" in self._name

    @property
    def is_accessory(self) -> bool:
        """Whether it is a watch's or an earphone's, logged beside the phone's own."""
        return bool(re.search("watch|wrist|headphone", self.group + squash(self.table.name)))

    @property
    def _name(self) -> str:
        return self.group or squash(self.table.name)

    def __str__(self) -> str:
        return (
            f"{', '.join(repr(self.table.header[column]) for column in self.columns)} of {self.table.name!r}"
        )


def squash(name: str) -> str:
    """A name in lower case, without accents or separators."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:_LONGEST_NAME]).lower()))


def split_unit(name: str) -> tuple[str, str]:
    """A column name as its squashed stem and its unit: "Acc X (m/s^2)" gives "accx" and "m/s2"."""
    name = unicodedata.normalize("NFKC", name[:_LONGEST_NAME]).strip()
    for brackets in reversed(list(_BRACKETS.finditer(name))):
        if brackets[1].lower() not in ("x", "y", "z"):
            unit = standard_unit(brackets[1])
            damaged = re.fullmatch(r"m/s[^a-z]+|m/sâ.*", unit)  # by a change of encoding
            return squash(name.replace(brackets[0], "")), "m/s2" if damaged else unit
    if (found := _SUFFIX.search(name)) and (unit := standard_unit(re.sub("[_ ]", "/", found[1]))) in _UNITS:
        return squash(name[: found.start()]), unit
    return squash(name), ""


def kind_of(name: str) -> Kind:
    squashed = squash(name)
    return next((kind for kind, pattern in _KINDS if re.search(pattern, squashed)), Kind.UNNAMED)


def find_sensors(table: Table) -> list[Sensor]:
    """Each set of three columns whose names differ only in an x, a y and a z."""
    columns: dict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(table.header):
        stem = split_unit(name)[0]
        columns[re.sub(r"(?<=rotationrate)(alpha|beta|gamma)", lambda axis: _WEB_AXES[axis[0]], stem)].append(
            index
        )
    sensors = []
    for stem in columns:
        for axis in re.finditer("x", stem):
            before, after = stem[: axis.start()], stem[axis.end() :]
            triples = zip(*(columns.get(before + letter + after, ()) for letter in "xyz"), strict=False)
            found = [_sensor(table, triple, re.sub("axis|values?", "", before + after)) for triple in triples]
            if found and found[0].kind is not Kind.OTHER:
                _require_distinct(found, sum(len(columns[before + letter + after]) for letter in "xyz"))
            sensors += found
    return [sensor for sensor in sensors if sensor.kind is not Kind.OTHER]


def _require_distinct(namesakes: list[Sensor], column_count: int) -> None:
    if 3 * len({sensor.kind for sensor in namesakes}) < column_count:
        first = namesakes[0]
        raise ReadError(
            f"{first.table.label}: the column names {first} are not unique; rename or delete the copies"
        )


def _sensor(table: Table, columns: tuple[int, ...], group: str) -> Sensor:
    units = {split_unit(table.header[column])[1] for column in columns} - {""}
    kind = kind_of(group or table.name)
    if kind is Kind.ACCELERATION and squash(table.name) in _DERIVED_SENSORS:
        kind = kind_of(table.name)
    if not group and len(table.name) < 3:  # "a.csv" and "b.csv" name no sensor
        kind = Kind.UNNAMED
    if not group and kind is Kind.UNNAMED:  # as in Acceleration_Timestamp,X,Y,Z
        clocks = [kind_of(table.header[column]) for column in time_columns(table)]
        kind = clocks[0] if clocks else kind
    if len(units & _UNITS) > 1:
        raise ReadError(
            f"{table.label}: the axes of one sensor have different units: {', '.join(sorted(units))}"
        )
    unit = min(units & _UNITS or units, default="")
    if unit in GYRO_UNITS:
        kind = Kind.GYROSCOPE
    elif unit in ACC_UNITS and kind in (Kind.UNNAMED, Kind.GYROSCOPE):
        kind = Kind.ACCELERATION
    elif unit and unit not in ACC_UNITS and kind is Kind.UNNAMED:
        kind = Kind.OTHER
    return Sensor(table, columns, group, kind, unit if unit in _UNITS - set(TIME_UNITS) else "")


def time_unit_in(name: str) -> str:
    stem, unit = split_unit(name)
    for candidate in (
        unit,
        standard_unit(stem),
        standard_unit(_TIME.split(stem)[-1]),
        standard_unit(stem[:7]),
    ):
        if candidate in TIME_UNITS and not (candidate == "s" and stem.endswith(("stamps", "times"))):
            return candidate
    return ""


def time_columns(table: Table, sensor: Sensor | None = None) -> list[int]:
    """The columns that hold time, the best for `sensor` first."""

    def rank(column: int) -> tuple[int, bool, int]:
        stem = stems[column]
        owner = _TIME.split(stem)[0]
        if sensor and owner and (sensor.group.startswith(owner) or kind_of(owner) is sensor.kind):
            order = 0
        elif "elapsed" in stem or "sincestart" in stem:
            order = 1
        else:
            order = 3 if owner not in ("", "logging") and len(owner) > 3 else 2
        distance = min(sensor.columns) - column if sensor else 0
        return order, distance < 0, abs(distance)

    stems = [split_unit(name)[0] for name in table.header]
    found = [
        column
        for column, stem in enumerate(stems)
        if stem in ("t", "ts")
        or standard_unit(stem) in TIME_UNITS
        or (_TIME.search(stem) and not _NOT_TIME.search(stem))
    ]
    return sorted(found, key=rank)
