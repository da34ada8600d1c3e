"""What loggers do to clocks and rows: batches, counters, steps, zones, markers and vectors in one cell."""

import json
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaitauth.recordings import read_recording
from gaitauth.recordings.members import Member
from gaitauth.runtime.errors import ReadError
from tests.recordings import logs
from tests.recordings.logs import (
    ACC,
    GYRO,
    PLAIN_HEADER,
    TIME_S,
    assert_is_the_motion,
    clock,
    headerless,
    table,
)

ROW = np.arange(300)
BARE = headerless(TIME_S, ACC, GYRO)
UNEVEN_S = np.cumsum(0.02 + 0.002 * np.sin(ROW))


def stamped(stamps, name="time"):
    return table(PLAIN_HEADER.replace("time", name), stamps, ACC, GYRO)


def read_text(text):
    return read_recording(Member.from_bytes(text.encode(), "walk.csv"))


@pytest.mark.parametrize(
    ("size", "apart_s"), [(2, 0.001), (10, 0.001), (10, 0.0), (25, 0.003), (100, 0.0002)]
)
def test_stamps_given_on_arrival_are_spaced_evenly(size, apart_s, read):
    recording = read(stamped(500 + ROW // size * size / 50 + ROW % size * apart_s))
    assert_is_the_motion(recording)
    assert "spaced evenly" in logs.said(recording)


@pytest.mark.parametrize("apart_s", [0.0, 0.0005])
def test_batches_of_any_size_end_at_their_arrival(apart_s, read):
    sizes = [10, 4, 16, 7, 13] * 6
    stamps = [
        end / 50 + at * apart_s
        for end, size in zip(np.cumsum(sizes), sizes, strict=True)
        for at in range(size)
    ]
    assert_is_the_motion(read(stamped(stamps)))


def test_true_gaps_are_not_taken_for_batches(read):
    time_s = TIME_S + ROW // 50 * 2.0
    assert_is_the_motion(read(logs.plain(time_s)), time_s=time_s)


@settings(max_examples=15)
@given(size=st.sampled_from([1, 5, 20, 60]), swaps=st.sets(st.integers(0, 3), min_size=1))
def test_late_batches_are_sorted_in(size, swaps):
    batches = list(TIME_S.reshape(-1, size))
    for at in swaps:
        batches[at : at + 2] = batches[at + 1], batches[at]
    assert_is_the_motion(read_text(logs.plain(np.concatenate(batches))))


@pytest.mark.parametrize("second_s", [TIME_S + 1.01, TIME_S - 900], ids=["overlapping", "clock reset"])
def test_a_second_recording_is_no_late_batch(second_s, read):
    with pytest.raises(ReadError, match="line 302: time jumps back"):
        read(logs.plain(np.append(TIME_S, second_s)))


@pytest.mark.parametrize(
    "names",
    ["sensor_ts,received_ts", "ts_event,ts_host", "eventTs,arrivalTs", "t_sensor,t_rx", "Event time,Time"],
)
def test_the_sensors_clock_beats_the_receivers(names, read):
    assert_is_the_motion(read(table(names + PLAIN_HEADER[4:], 1e9 * TIME_S, 1e9 * UNEVEN_S, ACC, GYRO)))


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("dt", 1),
        ("step in ms", 1e3),
        ("Δt (µs)", 1e6),
        ("deltaTime", 1e3),
        ("interval_ns", 1e9),
        ("time since last", 1),
    ],
)
def test_steps_of_time_are_added_up(name, scale, read):
    steps = scale * np.diff(UNEVEN_S, prepend=0)
    text = table(f"ax,ay,az,{name}", logs.acc_at(UNEVEN_S), steps)
    assert_is_the_motion(read(text), gyro=False, time_s=UNEVEN_S)


def test_steps_may_all_be_equal_and_carry_their_unit(read):
    assert_is_the_motion(read(stamped(["20 ms"] * 300, "dt (ms)")))


@pytest.mark.parametrize(
    "text",
    [
        stamped([20] * 300, "steps"),
        stamped([3] * 300, "difficulty"),
        stamped(ROW + 900 * (ROW // 110)),
        stamped(ROW % 256),
        headerless(40 + ROW + 900 * (ROW // 200), ACC, GYRO),
        table("dt,sensor,x,y,z", [10] * 600, ["acc", "gyro"] * 300, np.hstack([ACC, GYRO]).reshape(-1, 3)),
    ],
    ids=[
        "a pedometer",
        "a rating",
        "a counter that jumps",
        "one that wraps",
        "one without a name",
        "steps between sensors",
    ],
)
def test_what_is_no_clock_asks_for_the_rate(text, read):
    with pytest.raises(ReadError, match="--rate-hz"):
        read(text)
    assert_is_the_motion(read(text, rate_hz=50))


@pytest.mark.parametrize(
    ("before", "after", "hour"),
    [
        (" CET", " CEST", 2),
        (" EDT", " EST", 0),
        ("", "", 0),
        (" America/Chicago", " America/Chicago", 2),
        ("+01:00[Europe/Oslo]", "+02:00[Europe/Oslo]", 2),
        (" GMT-0400 (Eastern Daylight Time)", " GMT-0500 (Eastern Standard Time)", 0),
        (" +0000 GMT", " +0100 BST", 2),
    ],
)
def test_summer_time_is_no_jump(before, after, hour, read):
    first = clock("%Y-%m-%d %H:%M:%S.{ms}" + before, datetime(2024, 3, 31, 1, 59, 57))
    second = clock("%Y-%m-%d %H:%M:%S.{ms}" + after, datetime(2024, 3, 31, hour, 59, 57))
    assert_is_the_motion(read(stamped(first[:150] + second[150:])))


def test_an_hours_pause_stays_a_gap(read):
    stamps = clock("%Y-%m-%d %H:%M:%S.{ms} CET", time_s=TIME_S + 3600 * (ROW >= 150))
    assert read(stamped(stamps)).duration_s == pytest.approx(3605.98)


@pytest.mark.parametrize(
    "marker", ["@DATA", "[Data]", "BEGIN DATA", "-----", "***End_of_Header***", "@data,,,,,,"]
)
@pytest.mark.parametrize(
    "above", ["t,ax,ay,az,gx,gy,gz\n", "#t,ax,ay,az,gx,gy,gz\n#Task: 1, 2\n\n", "# a walk\n"]
)
def test_marker_lines_are_passed_over(above, marker, read):
    assert_is_the_motion(read(f"{above}{marker}\n{BARE}END\n"))


@pytest.mark.parametrize("count", [1, 2])
def test_a_comment_as_wide_as_the_widest_event_is_no_header(count, read):
    lines = ["#;kind 1;made up;by nobody;range 4;step 2"] * count
    for time_s, acc, gyro in zip(TIME_S, ACC, GYRO, strict=True):
        lines += [";".join(map(str, row)) for row in ([time_s, "ACC", *acc, 3], [time_s, "GYRO", *gyro])]
    assert_is_the_motion(read("\n".join([*lines, "6;STEP;1", "#;ended"])))


def test_a_hash_may_name_the_row_numbers(read):
    text = table("#,time,fore,up,side", ROW, TIME_S, ACC)
    assert_is_the_motion(read(text, columns="ax=fore,ay=up,az=side"), gyro=False)


def vectors(spell):
    return pd.DataFrame({"t": TIME_S, "acc_g": map(spell, ACC / logs.G), "gyro": map(spell, GYRO)})


@pytest.mark.parametrize(
    "content",
    [
        vectors(lambda each: json.dumps(each.tolist())).to_json(orient="records"),
        vectors(lambda each: tuple(each.tolist())).to_csv(index=False),
        vectors(str).to_csv(index=False, sep="\t"),
        vectors(lambda each: ";".join(map(str, each))).to_json(orient="records", lines=True),
        vectors(list).to_parquet(),
    ],
    ids=["JSON", "tuples", "numpy's text", "no brackets", "Parquet lists"],
)
def test_a_cell_may_hold_a_vector(content, read):
    assert_is_the_motion(read(content))


@pytest.mark.parametrize(("values", "is_rate"), [(GYRO, True), (GYRO / 4 + [1.4, 0, 0.5], False)])
def test_rotations_are_rates_if_they_average_out(values, is_rate, read):
    files = {"acc.csv": table("t,x,y,z", TIME_S, ACC), "Rotation.csv": table("t,x,y,z", TIME_S, values)}
    assert_is_the_motion(read(files), gyro=is_rate)


@pytest.mark.parametrize(("delimiter", "end"), [(",", ""), (";", ""), ("\t", ""), (",", ",,,")])
def test_stamps_without_values_say_so(delimiter, end, read):
    text = delimiter.join(["time", "ax", "ay", "az"]) + "".join(f"\n{each:.2f}{end}" for each in TIME_S)
    with pytest.raises(ReadError, match=r"'az' of 'walk' hold no values"):
        read(text)


def test_late_batches_without_names_are_sorted_too(read):
    time_s = TIME_S.reshape(5, 3, 20)[:, [0, 2, 1]].ravel()
    assert_is_the_motion(read(headerless(ROW, time_s, logs.acc_at(time_s), logs.gyro_at(time_s))))
