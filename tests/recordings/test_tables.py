"""However a table was saved, it reads right or says where it is broken."""

import re
from datetime import datetime, timedelta

import numpy as np
import pytest

from gaitauth.recordings import read_recording
from gaitauth.recordings.members import Member
from gaitauth.recordings.tables import read_tables
from gaitauth.runtime.errors import ReadError
from tests.recordings import logs
from tests.recordings.logs import ACC, GYRO, PLAIN_HEADER, TIME_S, plain, save

PLAIN = plain()
IN_MS = logs.table(PLAIN_HEADER, [f"{round(1000 * each):,}" for each in TIME_S], ACC, GYRO, delimiter=";")
SHEET = [PLAIN_HEADER.split(","), *logs.rows_of(TIME_S, ACC, GYRO)]
START = datetime(2024, 3, 1, 23, 59, 58)

RESAVED = {
    "title rows": "Walk 3, left pocket\nRate,50\n\n" + PLAIN,
    "padded title": "Report,,,,,,\n,,,,,,\n" + PLAIN + ",,,,,,\n,,,,,,\n",
    "comments": "# by the lake\n" + PLAIN.replace("\n1.000", "\n# turned, here\n1.000"),
    "blank lines": PLAIN.replace("\n", "\n \n"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "units row": PLAIN.replace("gz\n", "gz\ns,m/s^2,m/s^2,m/s^2,rad/s,rad/s,rad/s\n"),
    "names repeated": PLAIN.replace("\n1.000", f"\n{PLAIN_HEADER}\n1.000"),
    "totals": PLAIN + "Total,1,2,3,4,5,6\n",
    "cut short": PLAIN + "6.000000,3.1",
    "padded with zeros": PLAIN + "\0" * 4001,
    "quoted decimal commas": plain(number=lambda value: f'"{value:.5f}"'.replace(".", ",")),
    "thousands commas": IN_MS,
    "thousands points": IN_MS.translate(str.maketrans(",.", ".,")),
    "typographic minus": PLAIN.replace("-", "\u2212"),
    "accountant's minus": re.sub(r"-([\d.]+)", r"(\1)", PLAIN),
    "aligned with blanks": plain(delimiter=" ", number="{:12.5f}".format),
    "index column": logs.table("," + PLAIN_HEADER, range(300), TIME_S, ACC, GYRO),
    "UTF-16 without a mark": PLAIN.encode("utf-16-be"),
    "offset sheet behind notes": logs.workbook(
        {"Notes": [["a walk"]], "Walk": [[], *([None, *r] for r in SHEET)]}
    ),
    "sheet with dates": logs.workbook(
        {"Sheet1": [SHEET[0], *([START + timedelta(seconds=row[0]), *row[1:]] for row in SHEET[1:])]}
    ),
    "JSON lines": "".join(
        f'{{"t": {t}, "acc": {{"x": {a}, "y": {b}, "z": {c}}}, "gx": {x}, "gy": {y}, "gz": {z}}}\n'
        for t, a, b, c, x, y, z in SHEET[1:]
    ),
}


def with_cell(text):
    """The plain file with `text` as ay on line 12."""
    lines = [line.split(",") for line in PLAIN.splitlines()]
    lines[11][2] = text
    return "\n".join(map(",".join, lines))


@pytest.mark.parametrize("name", RESAVED)
def test_a_resaved_table_reads_the_same(name, tmp_path):
    logs.assert_is_the_motion(read_recording(save(tmp_path, {"walk.csv": RESAVED[name]})))


@pytest.mark.parametrize(
    "cell",
    ["abc", "#DIV/0!", "inf", "1e999", "TRUE", "01. Mai", "7,5", '"7.5', "7.\x005", "7845", "7845320000"],
)
def test_a_bad_cell_names_its_file_and_line(cell, tmp_path):
    with pytest.raises(ReadError, match=r"walk\.csv, line 14: "):
        read_recording(save(tmp_path, {"walk.csv": "Title\n\n" + with_cell(cell)}))


@pytest.mark.parametrize("cell", ["", "NaN", "n/a"])
def test_a_missing_cell_costs_its_row_and_is_noted(cell, tmp_path):
    recording = read_recording(save(tmp_path, {"walk.csv": with_cell(cell)}))
    logs.assert_is_the_motion(recording, time_s=np.delete(TIME_S, 10))
    assert "line 12 " in logs.said(recording)


def test_decimal_commas_between_commas_are_refused(tmp_path):
    with pytest.raises(ReadError, match=r"line 2: more cells.*semicolons"):
        read_recording(save(tmp_path, {"walk.csv": PLAIN.replace(".", ",")}))


def test_rows_keep_their_lines_and_text_keeps_its_form():
    text = 'Study A\nid;note;size (px)\n007;"two\nlines";1,5\n\n010;Max;\n'
    (table,) = read_tables(Member.from_bytes(text.encode("cp1252"), "trial.csv"))
    assert (table.name, table.preamble, table.header) == ("trial", ("Study A",), ("id", "note", "size (px)"))
    assert (table.texts(0), table.lines.tolist()) == (["007", "010"], [3, 6])
    np.testing.assert_array_equal(table.numbers(2), [1.5, np.nan])


def test_a_line_break_in_the_first_row_is_no_row_of_names():
    (table,) = read_tables(Member.from_bytes(b'person,x,y\n"a\nb",1,2\nc,3,4\n', "study.csv"))
    assert (table.header, table.texts(0)) == (("person", "x", "y"), ["a\nb", "c"])


def test_sheets_and_json_name_their_own_places(tmp_path):
    sheet = logs.workbook({"Walk": [*SHEET[:5], [0.08, "oops", 1, 9], *SHEET[6:]]})
    with pytest.raises(ReadError, match="sheet 'Walk', row 6: 'oops'"):
        read_recording(save(tmp_path, {"walk.xlsx": sheet}))
    with pytest.raises(ReadError, match="record 11: 'oops'"):
        read_recording(save(tmp_path, {"walk.json": logs.as_json({"walk": with_cell("oops")})}))
    with pytest.raises(ReadError, match=r"line 1, column \d+: the JSON is damaged"):
        read_recording(save(tmp_path, {"walk.json": logs.as_json({"walk": PLAIN})[:-1]}))


def test_control_characters_do_not_reach_the_terminal(tmp_path):
    with pytest.raises(ReadError) as caught:
        read_recording(save(tmp_path, {"walk.zip": logs.zipped({"\x1b[2J.csv": with_cell("\x1b[31m")})}))
    assert str(caught.value).isprintable()
