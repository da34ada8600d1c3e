"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = ("", "-", ".", "NaN", "nan", "NAN", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None")

_NUMBER = re.compile(r"[-+]?(\d+([.,' ]\d{3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}
_OTHER_MARK = {".": ",", ",": "."}
# As the locales of phones write them: minus signs, Arabic separators, marks of writing direction, and digits.
_SYMBOLS = str.maketrans(
    {"\u2019": "'", "\u066b": ".", "\u066c": "'"}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u061c\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff")
    | {chr(code): str(int(chr(code))) for code in range(0x660, 0x1A00) if chr(code).isdecimal()}
)
# "times ten to the", Arabic's word for it, and a Cyrillic E.
_EXPONENT = re.compile(r"(?<=\d)(?: ?[×·⋅x*] ?10\^?|[\u0627\u0623]\u0633|[\u0415\u0435])(?=[-+]?\d+$)")
_LONGEST = 400  # characters; bounds the time spent on one cell


def tidy(cell: str) -> str:
    """The cell in plain characters, with a minus sign in front however it was written."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_SYMBOLS).strip()
    if "^" in cell or not cell.isascii():
        cell = _EXPONENT.sub("e", cell)
    cell = cell.strip().removeprefix("'")
    if cell.startswith("(") and cell.endswith(")"):
        return "-" + cell[1:-1]
    return "-" + cell[:-1] if cell.endswith("-") else cell


def is_number(cell: str) -> bool:
    return len(cell) < _LONGEST and _NUMBER.fullmatch(tidy(cell)) is not None


def decimal_mark(cells: Iterable[str], default: str) -> str:
    """The mark that most cells prove. "1,234" proves nothing; "0,234" and "1,23" do."""
    votes = {".": 0, ",": 0}
    for cell in map(tidy, cells):
        fits = [mark for mark in votes if parse_number(cell, mark) is not None]
        if len(fits) == 1:
            votes[fits[0]] += 1
    return default if votes["."] == votes[","] else max(votes, key=votes.__getitem__)


def parse_number(cell: str, mark: str) -> float | None:
    """The value of a tidied cell whose decimal mark is `mark`, or None."""
    if len(cell) >= _LONGEST:
        return None
    if _GROUPED[mark].fullmatch(cell):
        cell = cell.replace(_OTHER_MARK[mark], "").replace("'", "").replace(" ", "")
    elif _OTHER_MARK[mark] in cell:
        return None
    cell = cell.replace(",", ".")
    return float(cell) if PLAIN_NUMBER.fullmatch(cell) else None
