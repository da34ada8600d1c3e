"""`gaitauth inspect`, and the override flags that it shares with other commands."""

import json

import numpy as np
import pytest

from gaitauth import load_model
from gaitauth.cli import main
from gaitauth.recordings import read_recording
from tests.recordings import logs
from tests.recordings.logs import ACC, GRAVITIES, GYRO, LINEAR, TIME_S, save, table
from tests.recordings.test_apps import IPHONE

STILL = table("time,ax,ay,az", TIME_S + 2 * (TIME_S > 3.01), GRAVITIES + LINEAR / 1000)


def inspect(capsys, *arguments):
    code = main(["inspect", *map(str, arguments), "--json"])
    return code, json.loads(capsys.readouterr().out)


def test_it_reports_the_gaps_and_why_there_is_no_walking(tmp_path, capsys):
    code, facts = inspect(capsys, save(tmp_path, {"desk.csv": STILL}))
    assert (code, facts["samples"], facts["has_gyro"], facts["walking_s"]) == (0, 300, False, 0)
    np.testing.assert_allclose(facts["gaps_s"], [[3.0, 5.02]])
    assert "lay still" in facts["problems"][0]


def test_it_finds_the_walking_in_a_real_export(real_data, capsys):
    code, facts = inspect(capsys, real_data / "exports" / "phyphox-01")
    assert (code, facts["format"], facts["problems"]) == (0, "phyphox", [])
    assert 30 < facts["walking_s"] <= facts["duration_s"]


def test_a_file_that_cannot_serve_is_still_described(tmp_path, capsys):
    path = save(tmp_path, {"[bold]walk.csv": table("time,ax,ay,az", TIME_S[::5], LINEAR[::5])})
    assert main(["inspect", str(path)]) == 3
    text = capsys.readouterr().out
    for words in ("[bold]walk.csv", "60 over 5.9 s, at 10.0 Hz", "no gravity", "too slow"):
        assert words in text


def test_the_flags_reach_the_reader(tmp_path, capsys):
    path = save(tmp_path, {"walk.csv": table("ax,ay,az,gx,gy,gz", ACC, GYRO)})
    flags = "--rate-hz 10 --platform ios --acc-unit ft/s2 --gyro-unit deg/s --time-unit ms"
    _, facts = inspect(capsys, path, *flags.split())
    assert facts["rate_hz"] == pytest.approx(10)
    np.testing.assert_allclose(facts["mean_acc_ms2"], -0.3048 * ACC.mean(axis=0), atol=1e-5)
    assert "Rotation is in deg/s, as given." in facts["assumptions"]


def test_it_draws_a_plot(tmp_path, capsys):
    path = save(tmp_path, {"$x_{$.csv": logs.plain(TIME_S[::5] + 2 * (TIME_S[::5] > 3))})
    inspect(capsys, path, "--plot", tmp_path / "walk.svg")
    picture = (tmp_path / "walk.svg").read_text(encoding="utf-8")
    assert "Rotation (rad/s)" in picture and "gap" in picture
    code, facts = inspect(capsys, path, "--plot", path)
    assert code == 2 and ".png" in facts["error"]


def test_an_iphone_and_an_android_phone_give_the_same_embedding(tmp_path):
    model = load_model()
    embeddings = []
    for name, files in (("ios", IPHONE), ("android", {"walk.csv": logs.plain()})):
        recording = read_recording(save(tmp_path / name, files))
        window = np.hstack([recording.acc, recording.gyro])[None, : model.window]
        embeddings.append(model.embed(window.astype(np.float32))[0][0])
    assert embeddings[0] @ embeddings[1] > 0.999
