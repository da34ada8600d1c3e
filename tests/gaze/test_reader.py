import zipfile

import numpy as np
import pytest

from gaitauth.gaze import Screen, read_gaze
from gaitauth.gaze.synthetic import SyntheticViewer
from gaitauth.runtime.errors import ReadError

SCREEN = Screen(1280, 720, 0.4, 0.225, 0.45)
LOOK = SyntheticViewer(1).look(1.0)
TIME_S, DEGREES = LOOK.time_s, LOOK.xy_deg
FRACTIONS = 0.5 + 0.45 * np.tan(np.radians(DEGREES)) / (0.4, 0.225)
PIXELS = FRACTIONS * (1280, 720)


def table(header, *columns, separator=","):
    rows = [separator.join(f"{value:.6f}" for value in row) for row in np.column_stack(columns)]
    return "\n".join([header, *rows]) + "\n"


def with_row(text, line, row):
    lines = text.splitlines()
    lines[line - 1] = row
    return "\n".join(lines) + "\n"


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8", **options):
        (tmp_path / "look.csv").write_text(text, encoding=encoding)
        return read_gaze(tmp_path / "look.csv", **options)

    return write_and_read


PLAIN = table("time,x_deg,y_deg", TIME_S, DEGREES)
IN_PIXELS = table("time,x,y", TIME_S, PIXELS)
READABLE = {
    "degrees": (PLAIN, {}),
    "unnamed degrees": (table("t,x,y", TIME_S, DEGREES), {}),
    "pixels": (IN_PIXELS, {"screen": SCREEN}),
    "radians": (table("time,x (rad),y (rad)", TIME_S, np.radians(DEGREES)), {}),
    "fractions": (table("gaze_timestamp,norm_pos_x,norm_pos_y", TIME_S + 90, FRACTIONS), {"screen": SCREEN}),
    "angles by name": (table("timestamp [ns],azimuth [deg],elevation [deg]", TIME_S * 1e9, DEGREES), {}),
    "spreadsheet": (
        "Session 1\n\n"
        + table("Zeit (ms);X (°);Y (°)", TIME_S * 1e3, DEGREES, separator=";").replace(".", ","),
        {"encoding": "utf-16"},
    ),
    "other pairs": (
        table("time,Pupil X,Pupil Y,Gaze point X [DACS px],Gaze point Y [DACS px]", TIME_S, -PIXELS, PIXELS),
        {"screen": SCREEN},
    ),
    "two eyes": (table("time,left_x,left_y,right_x,right_y", TIME_S, DEGREES - 1, DEGREES + 1), {}),
    "one eye of two": (table("time,xl,yl,xr,yr", TIME_S, DEGREES * np.nan, DEGREES), {"unit": "deg"}),
    "chosen columns": (table("a,b", DEGREES), {"columns": ("a", "b"), "rate_hz": 250}),
    "newest first": (table("time,x,y", TIME_S[::-1], DEGREES[::-1]), {}),
}


@pytest.mark.parametrize("name", READABLE)
def test_the_same_gaze_reads_the_same(read, name):
    text, options = READABLE[name]
    trial = read(text, **options)
    assert trial.time_s == pytest.approx(TIME_S, abs=1e-6)
    assert trial.xy_deg == pytest.approx(DEGREES, abs=1e-3)


@pytest.mark.parametrize(
    ("step", "rate_hz"), [(0.001, 1000), (0.5, 2000), (1000, 1000), (1e6, 1000), (4, 250)]
)
def test_fast_trackers_need_no_unit_of_time(read, step, rate_hz):
    assert read(table("time,x,y", np.arange(250) * step, DEGREES)).rate_hz == pytest.approx(rate_hz)


@pytest.mark.parametrize(
    "cells", [",,1", ".,.,1", "NaN,NaN,1", "0,0,1", "-1,-1,1", "-32768,300,1", "600,300,0.2"]
)
def test_lost_tracking_becomes_nan(read, cells):
    text = with_row(table("time,x,y,confidence", TIME_S, PIXELS, np.ones(250)), 12, f"0.04,{cells}")
    trial = read(text, screen=SCREEN)
    assert np.flatnonzero(np.isnan(trial.xy_deg[:, 0])).tolist() == [10]
    assert "1 of 250 rows" in trial.assumptions[-1]


def test_validity_in_words_is_obeyed(read):
    text = with_row(PLAIN.replace("\n", ",Valid\n"), 12, "0.04,1,1,Invalid").replace("Valid", "Validity", 1)
    assert np.flatnonzero(np.isnan(read(text).xy_deg[:, 0])).tolist() == [10]


@pytest.mark.parametrize(
    "geometry", ["distance 0.45 width 0.4 height 0.225", "distance 45 width 40 height 22.5"]
)
def test_gazecom_gives_even_steps_and_keeps_real_gaps(read, geometry):
    true_s = TIME_S + (TIME_S >= 0.5)
    stamps_us = 1e6 * true_s + np.random.default_rng(0).uniform(0, 3000, 250)
    text = table(f"gaze 1280 720\ngeometry {geometry}", stamps_us, PIXELS, TIME_S != 0.2, separator=" ")
    trial = read(text.replace("\n", "\r\n"), encoding="utf-8-sig")
    assert trial.rate_hz == pytest.approx(250)
    assert trial.time_s == pytest.approx(true_s, abs=0.003)
    assert trial.xy_deg == pytest.approx(
        np.where(TIME_S[:, None] == 0.2, np.nan, DEGREES), abs=1e-3, nan_ok=True
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no columns"),
        ("time,x,y\n", "look.csv"),
        (table("time,ax,ay,az", TIME_S, DEGREES, TIME_S), "no columns named for gaze"),
        (IN_PIXELS, "--screen-px"),
        (table("time,x,y", TIME_S, FRACTIONS), "unit of 'x' and 'y' is unclear"),
        (table("time,x (mm),y (mm)", TIME_S, DEGREES), "unclear"),
        (table("time,a_x,a_y,b_x,b_y", TIME_S, DEGREES, DEGREES), "--columns"),
        (table("time_s,x,y", TIME_S * 10, DEGREES), "25 Hz"),
        (with_row(PLAIN, 12, "0.04,oops,1"), "line 12: 'oops'"),
        (with_row(PLAIN, 12, "0.04,1,9999"), "line 12: '9999'"),
        (with_row(PLAIN, 12, "0.0,1,1"), "line 12: time runs backwards"),
        ("gaze 1280 720\n0 1 1 1\n", "lines 1 and 2"),
        ("gaze 9 9\ngeometry distance 1 width 1 height 1\n0 1 1 1\n4000 ? 1 1\n8000 1 1 1\n", "line 4"),
    ],
    ids=range(13),
)
def test_an_unreadable_file_says_where_and_why(read, text, message):
    with pytest.raises(ReadError, match=message):
        read(text)


def test_a_zip_of_one_recording_reads_and_one_of_two_does_not(tmp_path):
    path = tmp_path / "looks.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("one.csv", PLAIN)
    assert len(read_gaze(path)) == 250
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("two.csv", PLAIN)
    with pytest.raises(ReadError, match="holds 2 files"):
        read_gaze(path)
