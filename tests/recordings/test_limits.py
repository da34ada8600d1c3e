"""Files that are too large, too deep or no recording at all."""

import gzip
import os

import numpy as np
import openpyxl
import pandas as pd
import pytest

from gaitauth.recordings import limits, read_recording
from gaitauth.runtime.errors import ReadError
from tests.recordings.logs import (
    ACC,
    GYRO,
    PLAIN_HEADER,
    TIME_S,
    assert_is_the_motion,
    plain,
    rows_of,
    said,
    save,
    tarred,
    zipped,
)


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)}) if depth > 1 else zipped({"walk.csv": plain()})


def test_zips_nest_up_to_the_limit(tmp_path):
    assert_is_the_motion(read_recording(save(tmp_path, {"a.zip": nested(limits.MAX_ARCHIVE_DEPTH)})))
    with pytest.raises(ReadError, match="limit of 3 nested archives"):
        read_recording(save(tmp_path, {"a.zip": nested(limits.MAX_ARCHIVE_DEPTH + 1)}))


@pytest.mark.parametrize("wrap", [False, True])
def test_a_zip_that_expands_too_far_is_refused(wrap, tmp_path):
    bomb = zipped({"walk.csv": b"0" * (limits.EXPANSION_ALLOWANCE_BYTES + 1)})
    with pytest.raises(ReadError, match="unpacks to"):
        read_recording(save(tmp_path, {"a.zip": zipped({"b.zip": bomb}) if wrap else bomb}))


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("MAX_FILE_BYTES", 999),
        ("MAX_ROWS", 99),
        ("MAX_COLUMNS", 6),
        ("MAX_FILES", 1),
        ("MAX_FOLDER_DEPTH", 1),
    ],
)
def test_each_limit_is_enforced(limit, value, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ReadError, match="limit"):
        read_recording(save(tmp_path, {"a/walk.csv": plain(), "notes.txt": ""}))


@pytest.mark.parametrize(
    "pack",
    [
        lambda count: gzip.compress(bytes(count)),
        lambda count: tarred({"walk.csv": "0" * count}),
        lambda count: pd.DataFrame({name: np.zeros(count // 3 + 1, np.int8) for name in "xyz"}).to_parquet(),
    ],
    ids=["gzip", "tar", "Parquet"],
)
def test_other_containers_may_expand_no_further_than_a_zip(pack, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE_BYTES", 2**20)
    with pytest.raises(ReadError, match="unpacks to"):
        read_recording(save(tmp_path, {"walk": pack(2**22)}))


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_FILE_BYTES", gzip.compress(b"1,2,3\n" * 999)),
        ("MAX_ROWS", pd.DataFrame({"x": range(999)}).to_parquet()),
        ("MAX_TYPED_CELLS", pd.DataFrame({"x": range(999)}).to_parquet()),
        ("MAX_WRAPPED_JSON_BYTES", '{"items": [' + '{"x": 1},' * 99 + "{}]}"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_limits_hold_inside_containers(limit, content, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 500)
    with pytest.raises(ReadError, match="limit"):
        read_recording(save(tmp_path, {"walk": content}))


@pytest.mark.parametrize("place", ["XFD1048576", "AX1000000", "XFD3", "B900000"])
def test_a_far_off_cell_costs_nothing(place, tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    for row in [PLAIN_HEADER.split(","), *rows_of(TIME_S, ACC, GYRO)]:
        book.active.append(row)
    book.active[place] = "a note"
    book.save(tmp_path / "walk.xlsx")
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 7 * 301)
    recording = read_recording(tmp_path / "walk.xlsx")
    assert_is_the_motion(recording)
    assert "far from any table" in said(recording)
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 7 * 300)
    with pytest.raises(ReadError, match="cells in a sheet"):
        read_recording(tmp_path / "walk.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (zipped({}), "is empty"),
        (bytes(999), "not text"),
        (b"\x89PNG" + bytes(range(256)), "not text"),
        (b"1" * 99_999, "line 1: longer than"),
        (zipped({"walk.csv": plain()})[:-99], "cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(999), "spreadsheet is damaged"),
        (gzip.compress(plain().encode())[:-99], "cut short"),
        (tarred({"walk.csv": plain()})[:-999], "cut short"),
        (pd.DataFrame({"x": range(99)}).to_parquet()[:-99], "Parquet file is damaged"),
        (b"SQLite format 3\0", "export the recording as CSV"),
        (b"[" + b'{"a":' * 99_999, "nests too deeply"),
        (b"time,ax,ay,az\n", "no rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_recording_says_so(content, message, tmp_path):
    with pytest.raises(ReadError, match=rf"walk\.csv.*{message}"):
        read_recording(save(tmp_path, {"walk.csv": content}))


def test_a_missing_file_and_a_device_are_refused(tmp_path):
    with pytest.raises(ReadError, match="no such file"):
        read_recording(tmp_path / "walk.csv")
    with pytest.raises(ReadError, match=r"not a regular file|no such file"):
        read_recording(os.devnull)
