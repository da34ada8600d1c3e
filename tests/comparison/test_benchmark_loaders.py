"""Fixtures in the layouts of whuGAIT, the windowed OU-ISIR and IDNet. None is a real download."""

import shutil

import numpy as np
import pytest

from gaitauth.comparison.sources import load_closed_set
from gaitauth.datasets.closed_set import Protocol
from gaitauth.datasets.idnet import load_idnet
from gaitauth.datasets.windowed import load_windowed
from gaitauth.runtime.errors import InputError, ReadError
from tests.comparison.walkers import walk

SIGNALS = ["acc_x", "acc_y", "acc_z", "gyr_x", "gyr_y", "gyr_z"]
PEOPLE = {"train": [1, 1, 2, 2, 10, 10], "test": [10, 1, 2]}
IN_G_AND_DEGREES = np.repeat([1 / 9.80665, 180 / np.pi], 3)


def rows(split, seed=0):
    walks = [walk(1 + person / 10, 2.56, seed + row) for row, person in enumerate(PEOPLE[split])]
    return np.stack([np.hstack([each.acc, each.gyro]) for each in walks])


def write_set(root, folder="Inertial Signals", labels="y_{}.txt", scale=1.0, seed=0):
    for split, people in PEOPLE.items():
        (root / split / folder).mkdir(parents=True)
        np.savetxt(root / split / labels.format(split), people, "%d")
        for name, signal in zip(SIGNALS, np.moveaxis(rows(split, seed) * scale, -1, 0), strict=True):
            np.savetxt(root / split / folder / f"{split}_{name}.txt", signal, "%14.6e")
    return root


def test_each_whugait_set_is_found_among_its_neighbours_with_its_own_split(tmp_path):
    download = tmp_path / "data" / "Gait-Datasets-TIFS20"
    write_set(download / "Dataset #1", seed=1)
    write_set(tmp_path / "packing" / "Dataset #3" / "Dataset #3", seed=3)
    shutil.make_archive(download / "Dataset #3", "zip", tmp_path / "packing")
    for number in (1, 3):
        data = load_windowed(f"whugait-{number}", tmp_path / "data")
        np.testing.assert_allclose(data.train[:], rows("train", number), atol=1e-5)
        np.testing.assert_allclose(data.test[:], rows("test", number), atol=1e-5)
        assert [data.people[label] for label in data.test.labels] == ["10", "1", "2"]
        assert data.streamable == (number == 3)
    with pytest.raises(ReadError, match=r"no Dataset #2/…/train/y_train\.txt"):
        load_windowed("whugait-2", tmp_path / "data")


def test_ouisir_in_g_and_degrees_is_converted_and_says_so(tmp_path):
    write_set(tmp_path / "OU-ISIR_sensors_dataset/identification/data", "data", "{}_y.txt", IN_G_AND_DEGREES)
    write_set(tmp_path / "OU-ISIR_sensors_dataset/authentication/data", "data", "{}_y.txt")
    data = load_closed_set(tmp_path, "ouisir")
    np.testing.assert_allclose(data.test[:], rows("test"), atol=1e-4)
    assert data.test.samples.dtype == np.float32
    for note, words in zip(data.notes, ["in g", "degrees", "not been run on the real download"], strict=True):
        assert words in note


def test_unknown_units_are_refused_unless_the_check_is_waived(tmp_path):
    write_set(tmp_path, scale=0.3)
    with pytest.raises(ReadError, match=r"neither 9\.8 m/s² nor 1 g"):
        load_windowed("whugait-3", tmp_path)
    assert not load_windowed("whugait-3", tmp_path, check_units=False).streamable


def test_shorter_windows_and_validation_stay_inside_the_rows(tmp_path):
    data = load_windowed("whugait-1", write_set(tmp_path), 80)
    np.testing.assert_allclose(data.test[:], rows("test")[:, :80], atol=1e-5)
    np.testing.assert_allclose(data.train[24:26], [rows("train")[0, 48:], rows("train")[1, :80]], atol=1e-5)
    tuning = load_windowed("whugait-1", tmp_path, validation=True)
    np.testing.assert_allclose(tuning.test[:], rows("train")[1::2], atol=1e-5)
    np.testing.assert_allclose(tuning.train[:], rows("train")[::2], atol=1e-5)
    with pytest.raises(InputError, match="have 128 samples"):
        load_windowed("whugait-1", tmp_path, 130)
    with pytest.raises(InputError, match="no next-walk split"):
        load_closed_set(tmp_path, "whugait-1", Protocol.NEXT_WALK)


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("Inertial Signals/test_gyr_y.txt", lambda text: text[: text.index("\n")], "gyr_y.txt: has 1 rows"),
        ("Inertial Signals/test_acc_z.txt", lambda text: text[:-16], "row 3, value 128 is missing"),
        ("Inertial Signals/test_acc_x.txt", lambda text: text.replace("e", "x", 1), "test_acc_x.txt"),
        ("Inertial Signals/test_acc_x.txt", lambda text: "", "test_acc_x.txt"),
        ("y_test.txt", lambda text: text.replace("10", "7"), "person 7 is in the test split"),
        ("y_test.txt", lambda text: text.replace("10", "1.5"), "one whole number a line"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, file, damage, message):
    path = write_set(tmp_path) / "test" / file
    path.write_text(damage(path.read_text()))
    with pytest.raises(ReadError, match=message):
        load_windowed("whugait-1", tmp_path)


def test_two_different_copies_are_ambiguous(tmp_path):
    write_set(tmp_path / "one")
    write_set(tmp_path / "two", seed=5)
    with pytest.raises(ReadError, match="give the folder of one"):
        load_windowed("whugait-1", tmp_path)


def write_idnet(root, ticks_per_s=1e9, acc_scale=1.0):
    for person, session in [(1, 10), (1, 2), (12, 1)]:
        name = f"u{person:03}_w{session:03}"
        (root / name).mkdir(parents=True)
        acc, gyro = walk(person / 10 + 1, 30, rate_hz=100), walk(person / 10 + 1, 30, rate_hz=130)
        streams = {"accelerometer": (acc.time_s, acc.acc * acc_scale), "gyroscope": (gyro.time_s, gyro.gyro)}
        for sensor, (time_s, values) in streams.items():
            header = "\t".join([f"{sensor}_timestamp", *(f"{sensor}_{axis}_data" for axis in "xyz")])
            table = np.column_stack([(5000 + time_s) * ticks_per_s, values])
            np.savetxt(
                root / name / f"{name}_{sensor}.log", table, "%d\t%f\t%f\t%f", header=header, comments=""
            )
    return root


def test_idnet_joins_each_sensors_own_clock(tmp_path):
    shutil.make_archive(tmp_path / "data" / "IDNet_dataset", "gztar", write_idnet(tmp_path / "packing"))
    takes = load_idnet(tmp_path / "data").takes
    assert [(take.person, take.name) for take in takes] == [("1", "walk2"), ("1", "walk10"), ("12", "walk1")]
    recording, expected = takes[2].recording, walk(2.2, 30, rate_hz=100)
    assert recording.rate_hz == pytest.approx(100)
    np.testing.assert_allclose(recording.acc, expected.acc, atol=1e-5)
    assert np.abs(recording.gyro - expected.gyro).mean() < 0.15  # the two walks' noise differs
    assert load_closed_set(tmp_path / "data", "idnet").people == ("1", "12")


@pytest.mark.parametrize(
    ("options", "message"), [({"ticks_per_s": 1e3}, "nanoseconds"), ({"acc_scale": 100}, "neither")]
)
def test_idnet_in_other_units_is_refused(tmp_path, options, message):
    with pytest.raises(ReadError, match=f"u001_w002.*{message}"):
        load_idnet(write_idnet(tmp_path, **options))
