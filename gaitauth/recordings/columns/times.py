"""Which columns hold time."""

import re

import numpy as np

from gaitauth.recordings.columns.names import Kind, kind_of, pattern, split_unit
from gaitauth.recordings.options import TIME_UNITS, standard_unit
from gaitauth.recordings.tables import Table
from gaitauth.runtime.errors import ReadError

_TIME = pattern("time|stamp|elapsed|date|clock|epoch?|zeit|tiempo|tempo|temps|yyyy|время|时间|時間|時刻|시간")
_STEP = pattern("delta|diff(erence)?|interval|period|step|since(last|prev(ious)?)|^[dδ]t(ime)?(?=.?s?$)")
_STEP_WORDS = pattern(_STEP.pattern, _TIME.pattern, "sampl(e|ing)|row|in")
_NOT_TIME = pattern("zone|update", _STEP.pattern)
_WORD = re.compile(r"(?i)(?<![a-z])(t|ts|tid|tijd|czas|cas|aika|zaman|час)(?![^\W\d_])")
_SENSORS_T = pattern("ts?(acc|gyr)[a-w]*|(acc|accel|gyro?)ts?|[a-z]*(sensor|event)ts")
_SAMPLED = pattern("elapsed|sincestart|sensor|event|hardware|^hw|captur")  # and not received or written
_INDEX_NAMES = ("", "axis", "index", "unnamed0")  # what pandas writes above its index


def time_unit_in(name: str) -> str:
    stem, unit = split_unit(name)
    for candidate in (unit, *map(standard_unit, (stem, _TIME.split(stem)[-1], stem[:7]))):
        if candidate in TIME_UNITS and not (candidate == "s" and stem.endswith(("stamps", "times"))):
            return candidate
    return ""


def is_time_step(name: str) -> bool:
    """Whether the name may stand for the time since the row before. A bare "step" may count strides."""
    stem, unit = split_unit(name)
    rest = standard_unit(_STEP_WORDS.sub("", stem))
    return bool(_STEP.search(stem) and rest in ("", *TIME_UNITS) and (unit or stem not in ("step", "steps")))


def _has_time_word(name: str) -> bool:
    """As in "sensor_ts" and "T [s]", but not "B (T)"."""
    return bool(_WORD.search(re.sub(r"[\[(].*", "", name)))


def named_time_columns(table: Table) -> list[int]:
    return [
        column
        for column, (stem, _) in enumerate(map(split_unit, table.header))
        if _SENSORS_T.fullmatch(stem)
        or standard_unit(stem) in TIME_UNITS
        or ((_TIME.search(stem) or _has_time_word(table.header[column])) and not _NOT_TIME.search(stem))
    ]


def time_columns(table: Table, group: str = "", kind: Kind | None = None, first_axis: int = 0) -> list[int]:
    """The columns that hold time, the best first for the sensor of that group and kind, in that column."""

    def rank(column: int) -> tuple[int, bool, int]:
        stem = split_unit(table.header[column])[0]
        owner = _TIME.split(stem)[0]  # "gyro" in "gyroTimestamp"
        its_kind = kind_of(stem)
        if kind and ((owner and group.startswith(owner)) or its_kind is kind is not Kind.UNNAMED):
            order = 0
        elif kind and its_kind is not Kind.UNNAMED:  # another sensor's
            order = 3
        elif _SAMPLED.search(stem):
            order = 1
        else:
            order = 3 if owner not in ("", "logging") and len(owner) > 3 else 2
        return order, first_axis < column, abs(first_axis - column)

    steps = [column for column, name in enumerate(table.header) if is_time_step(name)]
    return sorted(named_time_columns(table) or _unnamed_time_columns(table) or steps, key=rank)


def rises(values: np.ndarray) -> bool:
    """Whether the values go one way, as a clock's do, but for a few small slips."""
    steps = np.diff(values[~np.isnan(values)])
    return bool(abs(steps.sum()) > 0.9 * np.abs(steps).sum() and abs(np.sign(steps).sum()) > 2)


def _unnamed_time_columns(table: Table) -> list[int]:
    """Columns with a unit of time under a name in any language, or a saved index, if they rise."""
    found = []
    for column, (stem, unit) in enumerate(map(split_unit, table.header)):
        if unit in TIME_UNITS or (column == 0 and stem in _INDEX_NAMES):
            try:
                values = table.numbers(column)
            except ReadError:
                found += [column] if ":" in table.texts(column)[0] else []
                continue
            is_row_number = not unit and not (values % 1).any() and np.nanmin(values, initial=1e9) < 1e9
            found += [column] if rises(values) and not is_row_number else []
    return found
