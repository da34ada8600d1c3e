"""Units, clocks and the repair of stamps."""

from datetime import datetime

import numpy as np
import pytest

from gaitauth.cli.reading import reader_warnings
from gaitauth.recordings import examine, read_recording
from gaitauth.runtime.errors import InputError, ReadError
from gaitauth.runtime.signal.windows import windows_of
from tests.recordings import logs
from tests.recordings.logs import ACC, GYRO, PLAIN_HEADER, TIME_S, G, assert_is_the_motion, clock, said, table


def stamped(stamps):
    return table(PLAIN_HEADER, stamps, ACC, GYRO)


@pytest.mark.parametrize(
    "header",
    [
        "Timestamp,AccX,AccY,AccZ,GyroX,GyroY,GyroZ",
        "time_s,acc_x_ms2,acc_y_ms2,acc_z_ms2,gyr_x_rad_s,gyr_y_rad_s,gyr_z_rad_s",
        "t [s],x-axis [m/s^2],y-axis [m/s^2],z-axis [m/s^2],x-axis [rad/s],y-axis [rad/s],z-axis [rad/s]",
        "seconds,X Accel,Y Accel,Z Accel,X Angular Velocity,Y Angular Velocity,Z Angular Velocity",
        "Zeit,Beschleunigung x,Beschleunigung y,Beschleunigung z,Gyroskop x,Gyroskop y,Gyroskop z",
        "# time,x,y,z,rotationRate.alpha,rotationRate.beta,rotationRate.gamma",
        ",Accelerometer,,,Gyroscope,,\ntime,x,y,z,x,y,z",
    ],
)
def test_ordinary_column_names(header, read):
    assert_is_the_motion(read(table(header, TIME_S, ACC, GYRO)))


def test_each_inference_is_recorded(read):
    recording = read(table(PLAIN_HEADER, 1000 * TIME_S, ACC / G, np.degrees(GYRO)))
    assert_is_the_motion(recording)
    assert recording.source.endswith("walk.csv")
    for words in ("in g, judging", "in deg/s, judging", "in ms, judging", "platform is Android"):
        assert words in said(recording)


def test_overrides_beat_the_column_names(read):
    text = table("time (s),ax (g),ay (g),az (g),gx,gy,gz", 1e3 * TIME_S, -ACC, GYRO)
    recording = read(text, time_unit="ms", acc_unit="m/s²", gyro_unit="deg/s", platform="iOS")
    np.testing.assert_allclose(recording.acc, ACC, atol=1e-5)
    np.testing.assert_allclose(recording.gyro, np.radians(GYRO), atol=1e-5)
    assert recording.rate_hz == pytest.approx(50)


@pytest.mark.parametrize(
    "override", [{"acc_unit": "knots"}, {"platform": 1}, {"rate_hz": 0}, {"rate_hz": np.nan}]
)
def test_a_wrong_override_is_named(override, read):
    with pytest.raises(InputError, match=next(iter(override))):
        read(logs.plain(), **override)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("t,ax (g),ay (g),az (g)", TIME_S, ACC), "--acc-unit"),
        (table("t,ax (m/s2),ay (m/s2),az (m/s2)", TIME_S, ACC / G), "--acc-unit g"),
        (table("t,ax,ay,az", TIME_S, ACC / G * 16384), "fits no known unit"),
        (table("t,ax,ay,az,ax,ay,az", TIME_S, ACC, -ACC), "not unique"),
        (table("t,gx,gy,gz", TIME_S, GYRO), "no accelerometer samples"),
        (table("t,ax,ay,az", TIME_S, 0 * ACC), "all zero"),
        (table("t,a,b,c", TIME_S, ACC), "no accelerometer columns.*--columns"),
        (logs.plain(TIME_S[::5]), "too slow: 10 Hz"),
        (logs.plain(np.sort(np.append(np.arange(60) / 2, 3.01))), "too slow: 2"),
        (logs.plain(TIME_S[:1]), "only one sample"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_what_cannot_serve_gets_its_cause(text, message, read):
    with pytest.raises(ReadError, match=rf"walk\.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        table("ax,ay,az,gx,gy,gz", ACC, GYRO),
        stamped(range(300)),
        stamped(["1.7E+18"] * 300),
        "@ Sampling Rate:15ms\n" + stamped(["1.50099E+12"] * 200 + ["1.501E+12"] * 100),
        stamped(["18:24"] * 200 + ["18:25"] * 100),
    ],
    ids=["no stamps", "a counter", "rounded stamps", "rounded stamps and a nominal period", "minutes only"],
)
def test_without_a_clock_the_rate_must_be_given(text, read):
    with pytest.raises(ReadError, match="--rate-hz"):
        read(text)
    assert_is_the_motion(read(text, rate_hz=50))


@pytest.mark.parametrize(
    ("pattern", "start"),
    [
        ("%Y-%m-%dT%H:%M:%S.%fZ", datetime(2023, 12, 31, 23, 59, 57)),
        ("%d/%m/%Y %H:%M:%S.{ms}", datetime(2024, 2, 1, 23, 59, 57)),
        ("%m/%d/%Y %I:%M:%S.{ms}\u202f%p", datetime(2024, 2, 1, 23, 59, 57)),
        ("%d.%m.%Y %H:%M:%S.{ms}", datetime(2024, 1, 31, 23, 59, 57)),
        ("%Y-%m-%d %H:%M:%S.{ms} UTC+05:30", datetime(2024, 2, 1, 9, 59, 57)),
        ("%H:%M:%S:{ms}", datetime(2024, 2, 1, 23, 59, 57)),
        ("%I:%M:%S.{ms}", datetime(2024, 2, 1, 12, 59, 57)),
        ("%M:%S.{ms}", datetime(2024, 2, 1, 12, 59, 57)),
    ],
)
def test_clock_text_carries_on_past_the_hour_and_midnight(pattern, start, read):
    assert_is_the_motion(read(stamped(clock(pattern, start))))


def test_a_change_of_utc_offset_is_no_jump(read):
    winter = clock("%Y-%m-%d %H:%M:%S.{ms}+01:00", datetime(2024, 3, 31, 1, 59, 57))
    summer = clock("%Y-%m-%d %H:%M:%S.{ms}+02:00", datetime(2024, 3, 31, 2, 59, 57))
    assert_is_the_motion(read(stamped(winter[:150] + summer[150:])))


def test_a_date_in_a_column_of_its_own_is_passed_over(read):
    assert_is_the_motion(read(table("date," + PLAIN_HEADER, clock("%d/%m/%Y"), clock("%X.%f"), ACC, GYRO)))


@pytest.mark.parametrize("letters", [5, 7], ids=["whole seconds", "tenths"])
def test_stamps_that_a_spreadsheet_shortened_are_spread_evenly(letters, read):
    stamps = clock("%M:%S.{ms}", datetime(2024, 1, 1, 0, 0, 0, 340_000))
    recording = read(stamped([stamp[:letters] for stamp in stamps]))
    assert_is_the_motion(recording)
    assert "spaced evenly" in said(recording)


@pytest.mark.parametrize(
    ("row", "stamp", "note"),
    [
        (0, -58.0, "stale"),
        (0, 58.0, "stale"),
        (90, 900.0, "stale"),
        (90, 1.75, "slightly behind"),
        (90, 1.78, "repeated"),
        (90, "", "no time stamp"),
        (90, "Time", "no time stamp"),
    ],
)
def test_one_bad_stamp_costs_one_sample(row, stamp, note, read):
    stamps = TIME_S.tolist()
    stamps[row] = stamp
    recording = read(stamped(stamps))
    assert_is_the_motion(recording, time_s=np.delete(TIME_S, row))
    assert any(f"line {row + 2} " in each and note in each for each in recording.assumptions)


def test_a_second_recording_below_the_first_is_refused_at_its_line(read):
    with pytest.raises(ReadError, match=r"walk\.csv, line 303: time jumps back"):
        read(logs.plain() + logs.plain())


def test_the_slowest_rate_is_taken(read):
    assert read(logs.plain(np.arange(200) / 17.9)).rate_hz == pytest.approx(17.9)


def test_rows_sorted_newest_first(read):
    assert_is_the_motion(read(logs.plain(TIME_S[::-1])))


def test_held_values_are_not_samples(read):
    events_s = np.sort(np.concatenate([TIME_S, TIME_S + 0.007]))
    held_gyro = np.vstack([np.zeros(3), logs.gyro_at(TIME_S + 0.007).repeat(2, axis=0)[:-1]])
    recording = read(table(PLAIN_HEADER, events_s, ACC.repeat(2, axis=0), held_gyro))
    assert_is_the_motion(recording.between(0.01, 9), time_s=TIME_S[1:])


def test_a_slow_sensor_in_a_fast_log_is_too_slow(read):
    with pytest.raises(ReadError, match="too slow: 10 Hz"):
        read(table("time,ax,ay,az", TIME_S, ACC[::5].repeat(5, axis=0)))


@pytest.mark.parametrize("noise", [0.0, 0.03])
def test_a_coarse_sensor_at_rest_keeps_its_repeats(noise, read):
    rest = np.random.default_rng(0).normal([0, 0, 9.8], noise, (300, 3)).round(1)
    assert len(read(table("time,ax,ay,az", TIME_S, rest))) == 300


def test_the_gyroscope_is_zero_where_it_gave_nothing(tmp_path):
    own_s = np.concatenate([np.arange(0.995, 2, 0.01), np.arange(3.995, 7, 0.01)])
    files = {
        "acc.csv": table("t,x,y,z", TIME_S, ACC),
        "gyro.csv": table("t,x,y,z", own_s, logs.gyro_at(own_s)),
    }
    gyro = examine(logs.save(tmp_path, files)).recording.gyro
    silent = (TIME_S < 0.99) | ((TIME_S > 2.01) & (TIME_S < 3.99))
    assert not gyro[silent].any()
    np.testing.assert_allclose(gyro[~silent], GYRO[~silent], atol=0.05)


def with_gyroscope_at(own_s, folder):
    files = {
        "acc.csv": table("t,x,y,z", TIME_S, ACC),
        "gyro.csv": table("t,x,y,z", own_s, logs.gyro_at(own_s)),
    }
    return read_recording(logs.save(folder, files))


def test_a_slow_gyroscope_is_held_so_that_the_front_end_sees_it(tmp_path):
    recording = with_gyroscope_at(TIME_S[::5], tmp_path)
    np.testing.assert_allclose(recording.gyro, GYRO[::5].repeat(5, axis=0), atol=0.01)
    assert {window.gyro_fault for window in windows_of(recording)} == {"slow gyroscope"}


def test_a_gyroscope_that_cannot_be_lined_up_is_left_out(tmp_path):
    recording = with_gyroscope_at(TIME_S + 99, tmp_path)
    assert recording.gyro is None
    assert "do not overlap" in reader_warnings(recording)[-1]
