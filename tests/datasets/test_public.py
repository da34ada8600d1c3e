import io
import tarfile
import zipfile

import numpy as np
import pytest

from gaitauth import GaitAuthError
from gaitauth.datasets import Role, load_dataset, load_folder, role_of
from tests.streams import write_people

MCGILL = "timestamp\taccel_x\taccel_y\taccel_z\n1000\t0\t1\t9\n1080\t0\t3\t9\n1040\t0\t2\t9\n"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("packing", ["folder", "zip", "nested", "tar"])
def test_a_set_reads_the_same_however_it_is_packed(tmp_path, packing):
    name = "gait-dataset/w007day2-raw.csv"
    file = tmp_path / ("mcgill" if packing == "folder" else "loose") / name
    file.parent.mkdir(parents=True)
    file.write_text(MCGILL)
    if packing == "tar":
        with tarfile.open(tmp_path / "mcgill.tar.gz", "w:gz") as archive:
            archive.add(file, name)
    elif packing != "folder":
        inner = zipped({name: MCGILL})
        (tmp_path / "mcgill.zip").write_bytes(inner if packing == "zip" else zipped({"inner.zip": inner}))
    [take] = load_dataset("mcgill", tmp_path).takes
    assert (take.person, take.name, take.recording.acc[:, 1].tolist()) == ("7", "day2", [1, 2, 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"not a zip", "download it again"),
        (zipped({"notes.txt": ""}), "found no recording"),
        (zipped({"w001day1-raw.csv": "a,b\n1,2"}), "w001day1-raw.csv"),
        (zipped({"w001day1-raw.csv": MCGILL + "1100\t0\t\t9\n"}), "row 4"),
    ],
)
def test_a_broken_set_is_named(tmp_path, content, message):
    (tmp_path / "mcgill.zip").write_bytes(content)
    with pytest.raises(GaitAuthError, match=message):
        load_dataset("mcgill", tmp_path)


def test_an_own_folder_skips_clutter(tmp_path):
    write_people(tmp_path, 2, duration_s=3)
    for clutter in ("README.txt", "walker-0/.DS_Store", "walker-0/Thumbs.db"):
        (tmp_path / clutter).write_text("x")
    people = load_folder(tmp_path).people
    assert {person: len(takes) for person, takes in people.items()} == {"walker-0": 2, "walker-1": 2}


def test_the_test_people_are_the_protocols():
    assert [n for n in range(1, 20) if role_of("bbmas", str(n)) is Role.TEST] == [3, 9, 15]
    assert {role_of(name, "1") for name in ("hapt", "mcgill", "brajdic")} == {Role.TEST}


@pytest.mark.parametrize(
    ("name", "person", "takes", "rate_hz"),
    [
        ("bbmas", "3", {"walk1", "walk2"}, 100),
        ("motionsense", "1", {"wlk_7", "jog_16"}, 50),
        ("wisdm", "1600", {"phone_A", "watch_A"}, 20),
        ("hapt", "1", {"trial1", "trial2"}, 50),
        ("mcgill", "1", {"day1", "day2"}, 27),
        ("brajdic", "p01", {"hand_held"}, 50),
    ],
)
def test_real_sets_come_out_in_si_units(real_data, name, person, takes, rate_hz):
    found = {
        take.name: take.recording for take in load_dataset(name, real_data / "data", person.__eq__).takes
    }
    for recording in map(found.__getitem__, takes):
        assert recording.rate_hz == pytest.approx(rate_hz, rel=0.1)
        assert 8 < np.median(np.linalg.norm(recording.acc, axis=1)) < 16
        assert recording.gyro is None if name == "mcgill" else 0.05 < recording.gyro.std() < 3
