import csv
import json
import shutil

import numpy as np
import pytest

import gaitauth
from firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth.cli import main
from gaitauth.cli.commands.evaluate import _PROTOCOL
from gaitauth.datasets import load_folder
from gaitauth.evaluation import evaluate
from gaitauth.evaluation.catalogue import PROTOCOLS
from gaitauth.evaluation.metrics import auc
from gaitauth.evaluation.protocols.data import EvaluationData
from gaitauth.runtime.errors import InputError
from gaitauth.training.calibration import calibrate, groups_of

ODD_NAME = "=[red] & a_b `x`"


@pytest.fixture(autouse=True)
def no_public_sets(monkeypatch):
    monkeypatch.delenv("GAITAUTH_DATA", raising=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("people")
    # The model takes some other walkers for a phone in the hand.
    for seed, person, durations_s in (1, "one", (25, 40)), (2, "two", (25, 40)), (4, ODD_NAME, (60,)):
        (root / person).mkdir()
        for number, duration_s in enumerate(durations_s):
            walk = SyntheticWalker(seed).walk(duration_s, number, rate_hz=50)
            rows, header = np.c_[walk.time_s, walk.acc, walk.gyro], "time,ax,ay,az,gx,gy,gz"
            np.savetxt(root / person / f"walk{number}.csv", rows, "%.4f", ",", header=header, comments="")
    return root


def test_a_folder_gets_every_protocol_that_it_allows(folder, tmp_path, capsys):
    assert main(["evaluate", "--folder", str(folder), "--out", str(tmp_path)]) == 0
    results = json.loads((tmp_path / "results.json").read_text())
    assert set(results["protocols"]) == {
        "daily-use",
        "other-pocket",
        "flaws",
        "same-day",
        "no-gyro",
        "threshold",
        "hand-over",
        "cold-start",
        "growth",
        "lessons",
        "perceptron",
    }
    assert set(results["skipped"]) == set(PROTOCOLS) - set(results["protocols"])
    same_day = results["protocols"]["same-day"]
    assert (same_day["people"], same_day["probes"] + same_day["unscored"]) == (3, 4 + 4 + 3)
    assert set(results["protocols"]["hand-over"]) == {"strict", "balanced", "relaxed", "warnings"}
    printed = capsys.readouterr().out
    assert f"flatters: {ODD_NAME}" in printed and "Skipped confirmed: needs" in printed
    assert r"=\[red\] \& a\_b \`x\`" in (tmp_path / "tables.md").read_text("utf-8")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "[red] &amp; a_b" in page and "There is no baseline" in page
    assert all(f'alt="{title}"' in page for title in ("DET", "Map of the embeddings", "Time to reject"))

    with (tmp_path / "trials.csv").open(encoding="utf-8", newline="") as file:
        trials = [row for row in csv.DictReader(file) if row["protocol"] == "same-day"]
    assert len(trials) == 3 * same_day["probes"]
    assert {row["profile"] for row in trials} == {"one", "two", f"'{ODD_NAME}"}
    assert {row["start_s"] for row in trials if row["walker"] == "one"} == {"0.00", "10.00", "20.00", "30.00"}
    scores = [[float(row["score"]) for row in trials if row["genuine"] == flag] for flag in "10"]
    assert auc(*scores) == pytest.approx(same_day["auc"]) and not results["alarms"]


def test_a_model_near_chance_sounds_an_alarm_everywhere(folder, tmp_path, capsys):
    for person, later in (("one", "two"), ("two", "one")):
        (tmp_path / "swapped" / person).mkdir(parents=True)
        shutil.copy(folder / person / "walk0.csv", tmp_path / "swapped" / person)
        shutil.copy(folder / later / "walk1.csv", tmp_path / "swapped" / person)
    arguments = ["--folder", str(tmp_path / "swapped"), "--out", str(tmp_path), "--json"]
    assert main(["evaluate", *arguments, "--protocol", "same-day", "--protocol", "hand-over"]) == 0
    printed, page = capsys.readouterr(), (tmp_path / "report.html").read_text("utf-8")
    assert "near chance" in printed.err and "near chance" in json.loads(printed.out)["alarms"][0]
    assert (
        page.index("near chance") < page.index('<div class="alarm">') < page.index("Thieves caught in 30 s")
    )


def test_people_who_calibrated_the_model_are_found_in_a_renamed_folder(folder, tmp_path, capsys):
    calibrate(gaitauth.load_model(), groups_of(load_folder(folder))).model.save(tmp_path / "bundle")
    assert "two" not in (tmp_path / "bundle/bundle.json").read_text().split('"')
    shutil.copytree(folder, tmp_path / "others")
    (tmp_path / "others/two").rename(tmp_path / "others/stranger")
    arguments = ["--folder", str(tmp_path / "others"), "--model", str(tmp_path / "bundle")]
    assert main(["evaluate", *arguments, "--out", str(tmp_path), "--protocol", "no-gyro"]) == 0
    assert "WARNING: others: 3 of the 3 people calibrated this model" in capsys.readouterr().err


def test_two_models_get_one_report_with_paired_differences(folder, tmp_path, capsys):
    arguments = ["--folder", str(folder), "--out", str(tmp_path), "--protocol", "no-gyro"]
    assert main(["evaluate", *arguments, "--model", "mobile-1", "--model", "mobile-2"]) == 0
    results = json.loads((tmp_path / "results.json").read_text())
    first, second = (each["protocols"]["no-gyro"] for each in results["models"].values())
    found = {each["figure"]: each for each in results["differences"]["mobile-2"]["no-gyro"]}
    assert found["EER"]["difference"] == pytest.approx(second["eer"] - first["eer"])
    assert found["One profile: Strangers accepted"]["first"] == first["one_profile"]["false_accepts"]["share"]
    assert all(each["interval"][0] <= each["difference"] <= each["interval"][1] for each in found.values())
    assert "mobile-2 less mobile-1" in capsys.readouterr().out
    assert "mobile-1: people" in (tmp_path / "report.html").read_text("utf-8")
    with (tmp_path / "trials.csv").open(encoding="utf-8", newline="") as file:
        assert {row["model"] for row in csv.DictReader(file)} == {"mobile-1", "mobile-2"}


def test_a_model_does_not_differ_from_itself(folder):
    report = evaluate(
        ["mobile-2", gaitauth.load_model()], folder=folder, protocols=["hand-over", "threshold"]
    )
    found = [each for rows in report.differences["mobile-2 #2"].values() for each in rows]
    assert {each.unit for each in found} == {"share", "an hour"}
    assert {(each.difference, *each.interval) for each in found} == {(0, 0, 0)}


def test_the_seed_fixes_the_results(folder, tmp_path, capsys):
    def run(seed):
        arguments = ["--folder", str(folder), "--out", str(tmp_path), "--protocol", "no-gyro", "--seed", seed]
        assert main(["evaluate", *arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["protocols"]["no-gyro"]

    assert run("1") == run("1") != run("2")


def test_a_protocol_that_was_asked_for_and_skipped_fails_but_keeps_the_rest(folder, tmp_path):
    protocols = ["--protocol", "no-gyro", "--protocol", "detector"]
    assert main(["evaluate", "--folder", str(folder), "--out", str(tmp_path), *protocols]) == 2
    assert list(json.loads((tmp_path / "results.json").read_text())["protocols"]) == ["no-gyro"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give --data"),
        (["--data", "absent"], "not a folder"),
        (["--data", "."], "mcgill is not in"),
        (["--data", ".", "--protocol", "other-day"], "unknown protocol"),
        (["--data", ".", "--people", "train"], "test or validation"),
        (["--data", ".", "--test-fold", "6"], "0 to 5"),
        (["--data", ".", "--out", __file__], "must be a folder"),
    ],
)
def test_bad_arguments_get_a_reason_and_write_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["evaluate", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_help_names_every_protocol():
    assert set(PROTOCOLS) <= {word.strip(",.") for word in _PROTOCOL.split()}


def test_tuning_never_opens_the_sets_of_test_people(tmp_path):
    (tmp_path / "hapt").mkdir()
    with pytest.raises(InputError, match="test people only"):
        EvaluationData(gaitauth.load_model(), tmp_path, people="validation").dataset("hapt")
