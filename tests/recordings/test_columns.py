"""Among columns that all look plausible, the right ones are read, or the file is refused."""

import numpy as np
import pytest

from gaitauth.recordings import examine
from gaitauth.runtime.errors import InputError, ReadError
from tests.recordings import logs
from tests.recordings.logs import (
    ACC,
    GRAVITIES,
    GYRO,
    LINEAR,
    TIME_S,
    G,
    assert_is_the_motion,
    axes,
    headerless,
    table,
)

SMOOTH = GRAVITIES + 0.6 * logs.linear_at(TIME_S - 0.05)
OTHER_FOOT = logs.acc_at(TIME_S + 0.28)[:, ::-1]
QUATERNIONS = np.column_stack([0.3 + LINEAR[:, :1] / 20, ACC / G])
QUATERNIONS /= np.linalg.norm(QUATERNIONS, axis=1, keepdims=True)
SWUNG = np.array([6.0, -2.0, 1.0])  # a swung arm's steady pull


@pytest.mark.parametrize(
    "names",
    [
        axes("q{}", "wxyz"),
        axes("Quat_{}", "WXYZ"),
        axes("thigh_{}", "wxyz"),
        "w,x,y,z",
        "cos," + axes("rot_{}"),
        "scalar," + axes("GameRotationVector.{}"),
    ],
)
@pytest.mark.parametrize("beside", ["FreeAcc_{}", "acc_{}"])
def test_a_quaternion_is_no_accelerometer(names, beside, tmp_path):
    path = logs.save(tmp_path, {"walk.csv": table(f"t,{names},{axes(beside)}", TIME_S, QUATERNIONS, LINEAR)})
    reading = examine(path)
    assert not reading.has_gravity
    np.testing.assert_allclose(reading.recording.acc, LINEAR, atol=1e-5)


def test_orientation_alone_is_refused(read):
    with pytest.raises(ReadError, match="no accelerometer"):
        read(table(f"t,{axes('r{}')}", TIME_S, QUATERNIONS[:, 1:]))


@pytest.mark.parametrize(
    ("copy", "own"),
    [
        ("MA{}", "{}"),
        ("{}_f", "{}"),
        ("Filtered acceleration {}", "{}"),
        ("a{}_smooth", "a{}"),
        ("a{}_f", "a{}"),
        ("lp_acc_{}", "accel_{}"),
        ("acc_{}", "acc_raw_{}"),
        ("acc_world_{}", "acc_device_{}"),
        ("EMA {} (m/s^2)", "{} (m/s^2)"),
        ("Accel_LN_{}_CAL", "Accel_WR_{}_CAL"),
    ],
)
def test_a_processed_copy_gives_way_to_the_sensors_own_values(copy, own, read):
    text = table(
        f"t,{axes(copy)},{axes(own)},{axes('gyro_{}_avg')},{axes('gyro_{}')}",
        TIME_S,
        SMOOTH,
        1.0 * ACC,
        GYRO / 2,
        GYRO,
    )
    assert_is_the_motion(read(text))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("left_acc_{}", "right_acc_{}"),
        ("acc_{}", "acc2_{}"),
        ("a{}1", "a{}2"),
        ("foo{}", "bar{}"),
        ("{}", "S{} (m/s2)"),
    ],
)
def test_two_accelerometers_are_refused_until_one_is_chosen(one, other, read):
    text = table(f"t,{axes(one)},{axes(other)}", TIME_S, OTHER_FOOT, ACC)
    with pytest.raises(ReadError, match=r"two readings.*--columns"):
        read(text)
    assert_is_the_motion(read(text, columns=axes(other)), gyro=False)


def test_the_same_readings_in_two_units_are_one_reading(read):
    assert_is_the_motion(
        read(table(f"t,{axes('a{} (g)')},{axes('a{} (m/s2)')}", TIME_S, ACC / G, ACC)), gyro=False
    )


@pytest.mark.parametrize("name", ["acceleration{}", "acc_{}", "{}", "user_accel_{}"])
@pytest.mark.parametrize("scale", [1, 1 / G])
def test_gravity_is_added_to_a_swung_arm(name, scale, read):
    text = table(f"t,{axes('gravity{}')},{axes(name)}", TIME_S, scale * GRAVITIES, scale * (LINEAR + SWUNG))
    np.testing.assert_allclose(read(text, platform="android").acc, ACC + SWUNG, atol=1e-3)


def test_gravity_is_not_added_twice(read):
    text = table(f"t,{axes('gravity{}')},{axes('acceleration{}')}", TIME_S, GRAVITIES, ACC + SWUNG)
    np.testing.assert_allclose(read(text).acc, ACC + SWUNG, atol=1e-3)


def test_acceleration_halfway_to_gravity_is_refused(read):
    with pytest.raises(ReadError, match="may hold gravity or leave it out"):
        read(table(f"t,{axes('gravity{}')},{axes('acc{}')}", TIME_S, GRAVITIES, LINEAR + 0.6 * GRAVITIES))


@pytest.mark.parametrize(
    ("names", "scale"),
    [
        ("ωₓ,ωᵧ,ωᶻ", 1),
        ("wₓ,wᵧ,w₂", 1),
        (axes("ω<sub>{}</sub>"), 1),
        (axes("gyro[{}]", "012"), 1),
        (axes("Gyr{}", "123"), 1),
        (axes("角速度{}(°/s)", "XYZ"), 180 / np.pi),
        (axes("Гироскоп {} (рад/\u0441)"), 1),
        (axes("gyro_{} (rpm)"), 30 / np.pi),
        (axes("gyro_{}_rpm"), 30 / np.pi),
        (axes("RPM_{}"), 30 / np.pi),
        (axes("g{} [rev/min]"), 30 / np.pi),
        (axes("g{} [rev/s]"), 0.5 / np.pi),
        (axes("g{} [mdps]"), 180e3 / np.pi),
        (axes("gyr_{}_deg_per_s"), 180 / np.pi),
        (axes("{} (rad·s⁻¹)"), 1),
    ],
)
def test_the_gyroscope_is_found_in_its_unit(names, scale, read):
    assert_is_the_motion(read(table(f"t,ax,ay,az,{names}", TIME_S, ACC, scale * GYRO)))


def test_a_unit_in_the_title_serves(read):
    assert_is_the_motion(
        read("# gyroscope in RPM\n" + table(logs.PLAIN_HEADER, TIME_S, ACC, GYRO * 30 / np.pi))
    )


@pytest.mark.parametrize(
    ("names", "message"),
    [("gyro_roll,gyro_pitch,gyro_yaw", "which axis is which"), (axes("g{} (LSB)"), "'lsb', is unknown")],
)
def test_a_gyroscope_that_cannot_be_read_is_not_dropped_or_guessed(names, message, read):
    text = table(f"t,ax,ay,az,{names}", TIME_S, ACC, GYRO)
    with pytest.raises(ReadError, match=message):
        read(text)
    assert_is_the_motion(read(text, columns=logs.PLAIN_HEADER))


@pytest.mark.parametrize(
    "header",
    [
        "時刻,加速度X,加速度Y,加速度Z",
        "Время (мс),Ускорение x,Ускорение y,Ускорение z",
        "시간,가속도 X,가속도 Y,가속도 Z",
        "Χρόνος (ms),x (m/s²),y (m/s²),z (m/s²)",
        "t,acc0,acc1,acc2",
        "timestamp,values[0],values[1],values[2]",
    ],
)
def test_names_in_other_languages_and_numbered_axes(header, read):
    assert_is_the_motion(read(table(header, 1000 * TIME_S, ACC)), gyro=False)


@pytest.mark.parametrize(
    "columns",
    [
        "-,gx,gy,gz,-,ax,ay,az,time",
        ["", "gx", "gy", "gz", None, "ax", "ay", "az", "time (s)"],
        "time=9,ax=6,ay=7,az=8,gx=2,gy=3,gz=4",
        {"t": 9, "ax": 6, "ay": 7, "az": 8, "gx": 2, "gy": 3, "gz": 4},
    ],
)
@pytest.mark.parametrize("header", ["", "n,p,q,r,heat,u,v,w,when,volts\n"])
def test_the_user_names_the_columns(columns, header, read):
    text = header + headerless(range(300), GYRO, 20 + LINEAR[:, 0], ACC, TIME_S, LINEAR[:, 1])
    assert_is_the_motion(read(text, columns=columns))


def test_columns_named_by_pairs_keep_their_unit_and_the_clock(read):
    text = table("time,fore (g),up (g),side (g),p (rpm),q (rpm),r (rpm)", TIME_S, ACC / G, GYRO * 30 / np.pi)
    assert_is_the_motion(read(text, columns="ax=fore,ay=up,az=side,gx=p,gy=q,gz=r"))


def test_one_list_names_the_files_of_a_folder(read):
    files = {
        f"{name}.txt": headerless(TIME_S, values, LINEAR) for name, values in (("acc", ACC), ("gyro", GYRO))
    }
    assert_is_the_motion(read(files, columns="t,x,y,z"))


@pytest.mark.parametrize(
    ("columns", "error"),
    [
        ("t,ax", InputError),
        (7, InputError),
        ("t,ax=2,ay=3", InputError),
        ("ax=u,ay=v,az=w", ReadError),
        ("t," * 9, ReadError),
    ],
)
def test_columns_that_do_not_fit_are_refused(columns, error, read):
    with pytest.raises(error, match="columns"):
        read(logs.plain(), columns=columns)


def test_axes_of_unknown_meaning_are_left_out_aloud(read):
    recording = read(table("t,ax,ay,az,rx,ry,rz", TIME_S, ACC, GYRO))
    assert recording.gyro is None
    assert "Left out 'rx', 'ry', 'rz'" in logs.said(recording)
