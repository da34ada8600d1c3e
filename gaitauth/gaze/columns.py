"""Which columns of a table hold gaze, in what unit, and which samples the tracker disowns."""

import re
from dataclasses import dataclass

import numpy as np

from gaitauth.recordings.columns import split_unit, squash
from gaitauth.recordings.tables import Table
from gaitauth.runtime.errors import ReadError

UNITS = ("deg", "px", "norm", "rad")
MIN_CONFIDENCE = 0.6

_UNIT_NAMES = {
    "deg": "degrees?|deg|dva|°|º",
    "px": "pixels?|pix|px",
    "norm": "normali[sz]ed|norm",
    "rad": "radians?|rad",
}
_UNIT_AT_END = re.compile(f"({'|'.join(_UNIT_NAMES.values())})$")
_AXIS_WORDS = {"horizontal": "x", "azimuth": "x", "vertical": "y", "elevation": "y"}
_GAZE = re.compile(r"gaze|por|pog|^(eye|pos|position|screen|normpos)?$")
_NOT_GAZE = re.compile(r"pupil|target|stim|fixation|cursor|mouse|head|origin|vel|acc|gyr|camera|res$")
_ONE_EYE = re.compile(r"left|right|^[lr]|[lr]$")
_INVALID = {"0", "0.0", "false", "no", "invalid"}


@dataclass(frozen=True)
class GazeColumns:
    """An x and a y column. `unit` is what their names state, if anything."""

    x: int
    y: int
    group: str = ""
    unit: str = ""


def find_gaze(table: Table, names: tuple[str, str] | None = None) -> list[GazeColumns]:
    """One pair of columns, or one for each eye; none if the table has no gaze."""
    if names:
        header = [squash(name) for name in table.header]
        if not all(squash(name) in header for name in names):
            return []
        x, y = (header.index(squash(name)) for name in names)
        return [GazeColumns(x, y, unit=_stem_and_unit(table.header[x])[1])]
    pairs = _pairs(table)
    pairs = [pair for pair in pairs if pair.unit == "deg"] or pairs
    pairs = [pair for pair in pairs if _GAZE.search(pair.group)] or pairs
    pairs = [pair for pair in pairs if not _is_one_eye(pair)] or pairs
    are_eyes = len(pairs) == len({pair.group for pair in pairs}) == 2 and all(map(_is_one_eye, pairs))
    if len(pairs) > 1 and not (are_eyes and pairs[0].unit == pairs[1].unit):
        choices = " or ".join(f"{table.header[pair.x]!r}, {table.header[pair.y]!r}" for pair in pairs[:4])
        raise ReadError(f"{table.label}: gaze may be {choices}; choose with --columns (columns=)")
    return pairs


def disowned(table: Table, pair: GazeColumns) -> np.ndarray:
    """The rows that a confidence or validity column marks as lost, for this eye or for both."""
    lost = np.zeros(len(table), dtype=bool)
    eyes = "|".join(["", *re.findall("left|right", pair.group)])
    for column, name in enumerate(map(squash, table.header)):
        found = re.fullmatch(f"(?:{eyes})(?:gaze|is)?(confidence|validity|valid)(?:{eyes})", name)
        if found and found[1] == "confidence":
            lost |= table.numbers(column) < MIN_CONFIDENCE
        elif found and (found[1] == "valid" or not table.is_numeric(column)):
            # Numeric validity codes are left alone: 0 is the best for some makers and the worst for others.
            lost |= np.array([cell.lower() in _INVALID for cell in table.texts(column)], dtype=bool)
    return lost


def _pairs(table: Table) -> list[GazeColumns]:
    named = [_stem_and_unit(name) for name in table.header]
    pairs = []
    for x, (stem, unit) in enumerate(named):
        for axis in re.finditer("x", stem):
            before, after = stem[: axis.start()], stem[axis.end() :]
            if (f"{before}z{after}", unit) in named or _NOT_GAZE.search(before + after):
                continue
            partners = [y for y, name in enumerate(named) if name == (f"{before}y{after}", unit)]
            pairs += [GazeColumns(x, y, before + after, unit) for y in partners]
    return pairs


def _stem_and_unit(name: str) -> tuple[str, str]:
    stem, stated = split_unit(name)
    if not stated and (found := _UNIT_AT_END.search(stem)):
        stem, stated = stem[: found.start()], found[1]
    for word, axis in _AXIS_WORDS.items():
        stem = stem.replace(word, axis)
    stated = stated or ("norm" if stem.startswith("norm") else "")
    return stem, next(
        (unit for unit, names in _UNIT_NAMES.items() if re.search(f"({names})$", stated)), stated
    )


def _is_one_eye(pair: GazeColumns) -> bool:
    return bool(_ONE_EYE.search(pair.group.replace("por", "")))
