"""What the user can state instead of leaving it to be inferred."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

from gaitauth.runtime.errors import InputError
from gaitauth.runtime.signal.recording import GRAVITY_MS2

# The size of each unit in the project's own.
ACC_UNITS = {
    "m/s2": 1.0,
    "g": GRAVITY_MS2,
    "mg": GRAVITY_MS2 / 1000,
    "ft/s2": 0.3048,
    "cm/s2": 0.01,
    "mm/s2": 0.001,
}
GYRO_UNITS = {
    "rad/s": 1.0,
    "deg/s": math.pi / 180,
    "rpm": math.pi / 30,
    "rev/s": 2 * math.pi,
    "mrad/s": 1e-3,
    "mdeg/s": math.pi / 180e3,
}
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "days": 86400.0}
PLATFORMS = ("android", "ios")
MAX_RATE_HZ = 10_000.0

Columns = str | Sequence[str] | Mapping[str, str | int]

_SECOND = "(?:s|secs?|seconds?|\N{CYRILLIC SMALL LETTER ES}|秒)"
_PER_SECOND = rf"(?:(?:/|per|p)?{_SECOND}|{_SECOND}-1)"
_PER_SECOND_SQUARED = rf"(?:(?:/|per|p)?{_SECOND}-?2|/{_SECOND}/?{_SECOND})"
_SPELLINGS = {
    "m/s2": f"(?:m|meters?|metres?|м|米){_PER_SECOND_SQUARED}",
    "ft/s2": f"ft{_PER_SECOND_SQUARED}",
    "cm/s2": f"cm{_PER_SECOND_SQUARED}",
    "mm/s2": f"mm{_PER_SECOND_SQUARED}",
    "g": "g'?s|g-force",
    "mg": "milli-?g",
    "rad/s": f"(?:rads?|radians?|\u0440\u0430\u0434|弧度){_PER_SECOND}",
    "deg/s": f"(?:[°ºo]|degs?|degrees?|度){_PER_SECOND}|dps",
    "mrad/s": f"mrad{_PER_SECOND}",
    "mdeg/s": f"m(?:deg|°){_PER_SECOND}|mdps",
    "rpm": "(?:r|u|revs?|revolutions?)(?:/|per)min(?:ute)?",
    "rev/s": f"(?:rev|revolutions?){_PER_SECOND}",
    "s": _SECOND,
    "ms": "msecs?|millis(?:ec(?:ond)?s?)?|м\N{CYRILLIC SMALL LETTER ES}|毫秒",
    "us": "[uμ]s(?:ec)?|micros(?:econds?)?",
    "ns": "nsec|nanos(?:econds?)?",
    "min": "minutes",
}


@lru_cache(maxsize=4096)
def standard_unit(text: str) -> str:
    """The project's spelling of a unit; an unknown one comes back in lower case."""
    text = unicodedata.normalize("NFKC", text).lower().replace(" ", "")
    bare = re.sub(r"[()\[\]{}^*·⋅.\u200e\u200f]", "", text).replace("−", "-")
    for unit, spellings in _SPELLINGS.items():
        if bare == unit or re.fullmatch(spellings, bare):
            return unit
    return text


def _checked_columns(columns: object) -> tuple[str, ...]:
    if isinstance(columns, str):
        columns = next(csv.reader([" ".join(columns.splitlines())], skipinitialspace=True))
    elif isinstance(columns, Mapping):
        columns = [f"{role}={own}" for role, own in columns.items()]
    names = tuple(str(name or "").strip() for name in columns) if isinstance(columns, Iterable) else ()
    if len(names) < 3 or len({"=" in name for name in names}) > 1:
        raise InputError(
            "columns must list three or more names, such as time,ax,ay,az, or as many pairs, "
            f"such as ax=Left X,ay=Left Y,az=Left Z; not {','.join(names) or columns!r}"
        )
    return names


@dataclass(frozen=True)
class Overrides:
    """The keyword arguments of `read_recording`, checked. None leaves the choice to the reader."""

    acc_unit: str | None = None
    gyro_unit: str | None = None
    time_unit: str | None = None
    platform: str | None = None
    rate_hz: float | None = None
    columns: Columns | None = None

    @property
    def column_names(self) -> tuple[str, ...]:
        return () if self.columns is None else _checked_columns(self.columns)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", self.column_names or None)
        allowed = {
            "acc_unit": ACC_UNITS,
            "gyro_unit": GYRO_UNITS,
            "time_unit": TIME_UNITS,
            "platform": PLATFORMS,
        }
        for name, choices in allowed.items():
            if (value := getattr(self, name)) is not None:
                if standard_unit(str(value)) not in choices:
                    raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
                object.__setattr__(self, name, standard_unit(str(value)))
        rate_hz: object = self.rate_hz
        if rate_hz is not None and not (isinstance(rate_hz, Real) and 0.01 <= float(rate_hz) <= MAX_RATE_HZ):
            raise InputError(f"rate_hz must be a number from 0.01 to {MAX_RATE_HZ:g}, not {rate_hz!r}")
