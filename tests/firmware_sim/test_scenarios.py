"""Scenarios that pass or fail, and steps that change the carry, the recording or the pace."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gaitauth
from firmware_sim.output.timeline import STRANGER
from firmware_sim.scenario.participants import gather_participants
from firmware_sim.scenario.script import SHIPPED, make_scenario, read_scenario
from firmware_sim.simulation import Simulation
from gaitauth.cli import main
from tests.streams import OWNER, THIEF, write_csv

THEFT = """
title = "<&> \\u0007"
step = [{ who = "owner", does = "walk", for_s = 15 }, { who = "thief", does = "walk", for_s = 20 }]
[people]
owner = { synthetic = 0, enrolled = true }
thief = { synthetic = 1 }
[expect]
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def simulate(text, *arguments, path="mine.toml"):
        Path(path).write_text(text, encoding="utf-8")
        code = main(["simulate", path, "--json", *arguments])
        return code, json.loads(capsys.readouterr().out)

    return simulate


def outcomes(summary):
    return {check["name"]: check["passed"] for check in summary["checks"]}


def test_expectations_that_are_met_exit_with_0(run):
    limits = {
        "thefts_caught_within_s": 15,
        "stranger_accepted_s": 15,
        "false_acceptances": 0,
        "owner_accepted_within_s": 15,
        "false_rejections": 0,
        "awake_s": 3000,
        "mean_mw": 70,
        "battery_per_day": 0.11,
    }
    code, summary = run(THEFT + "\n".join(f"{name} = {limit}" for name, limit in limits.items()))
    assert (code, summary["passed"], outcomes(summary)) == (0, True, dict.fromkeys(limits, True))


def test_each_missed_limit_is_a_failure_in_the_junit_report(run):
    tight = [
        "thefts_caught_within_s",
        "stranger_accepted_s",
        "owner_accepted_within_s",
        "awake_s",
        "mean_mw",
        "battery_per_day",
    ]
    flags = [f"--expect={name}=0.001" for name in tight]
    code, summary = run(THEFT + "false_rejections = 0", "--junit", "out/report.xml", *flags)
    [suite] = ElementTree.parse("out/report.xml").getroot()
    failures = {case.get("name"): case.find("failure") for case in suite.iter("testcase")}
    assert (code, summary["passed"], suite.get("tests"), suite.get("failures")) == (1, False, "7", "6")
    assert failures.pop("false_rejections") is None
    assert all("the limit is 0.001" in failures[name].get("message") for name in tight)
    assert suite.get("name").startswith("<&>")


def test_a_rejected_owner_fails(run):
    swapped = THEFT.replace("synthetic = 0,", 'synthetic = 1, enrol = "owner.csv",')
    write_csv(Path("owner.csv"), OWNER.walk(30))
    code, summary = run(swapped + "false_rejections = 0\nowner_accepted_within_s = 30")
    assert (code, [check["measured"] for check in summary["checks"]]) == (1, [None, 1])


def test_a_thief_who_stays_accepted_is_counted_fails_and_is_marked(run):
    twin = (
        THEFT.replace("synthetic = 1", "synthetic = 0") + "thefts_caught_within_s = 99\nfalse_acceptances = 0"
    )
    code, summary = run(twin, "--plot", "run.svg")
    [theft] = summary["verdicts"]["thefts"]
    assert (code, summary["verdicts"]["false_acceptances"]) == (1, 1)
    assert (theft["outcome"], theft["accepted_s"]) == ("missed", pytest.approx(20))
    assert not any(outcomes(summary).values())
    picture = Path("run.svg").read_text()
    assert all(words in picture for words in ("stranger accepted", "accepted for 20.0 s", STRANGER))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[expect]", "[expect]\ncaught = 3", "expect: caught: no such setting"),
        ("[expect]", "[expect]\nfalse_rejections = 0.5", "expect: false_rejections"),
        ('who = "thief"', 'who = "owner"', "stranger_accepted_s cannot fail"),
        ("for_s = 15", 'for_s = 15, carry = "hat"', "step 1: carry: unknown carry 'hat'"),
        ('"walk", for_s = 15', '"rest", for_s = 15, carry = "hand"', "step 1: carry is for walk and run"),
        ('"walk", for_s = 15', '"login", recording = "a.csv"', "step 1: login takes no recording"),
        ("for_s = 15", 'for_s = 15, by = "pin"', "step 1: by is for unlock"),
        ('"walk", for_s = 20', '"unlock", by = "biometric"', "step 2: biometric is for an enrolled person"),
        ("[expect]", "[expect]\nstranger_unlocks_not_rejected = 0", "no step is an unlock by a stranger"),
        ("[expect]", "[expect]\nowner_unlocks_not_accepted = 0", "no step is an unlock by an enrolled"),
        ("for_s = 15", 'recording = "absent.csv"', "absent.csv"),
        ("[people]", 'policy = { running = "panic" }\n[people]', "policy: running"),
        ("[people]", "preset = { accept = 4 }\n[people]", "preset: ceiling"),
        ("[people]", "preset = { accept = 4, ceiling = 1, reject = 9 }\n[people]", "mine.toml: preset"),
    ],
)
def test_a_mistake_is_named(run, old, new, message):
    code, result = run(THEFT.replace(old, new), "--expect", "stranger_accepted_s=9")
    assert code == 2
    assert message in result["error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--junit", "a.xml"], "something to check"),
        (["--junit", "a.gait"], ".xml"),
        (["--expect", "9"], "NAME=NUMBER"),
    ],
)
def test_a_mistaken_flag_is_named(run, arguments, message):
    assert message in run(THEFT, *arguments)[1]["error"]


def test_a_step_replays_its_own_recording_from_where_it_stopped(tmp_path):
    walks = {"pocket": OWNER.walk(40), "other": THIEF.walk(10)}
    for name, walk in walks.items():
        write_csv(tmp_path / f"{name}.csv", walk)
    (tmp_path / "mine.toml").write_text("""
        step = [
            { who = "me", does = "run", recording = "other.csv", for_s = 4 },
            { who = "me", does = "walk", recording = "pocket.csv", for_s = 5 },
            { who = "me", does = "walk", recording = "other.csv", carry = "hand" },
        ]
        people.me = { walk = "pocket.csv", enrolled = true }
    """)
    ticks = Simulation(read_scenario(tmp_path / "mine.toml")).ticks
    got = np.concatenate([rows for tick in ticks for name, rows in tick.batches if name == "accelerometer"])
    # The first half of pocket.csv was enrolled on, so it is not replayed.
    pieces = [walks["other"].acc[:400], walks["pocket"].acc[2000:2500], walks["other"].acc[400:999]]
    assert got[:, 2:] == pytest.approx(np.concatenate(pieces), abs=1e-3)


@pytest.mark.parametrize("step", [{"does": "run"}, {"does": "stairs"}, {"does": "walk", "carry": "bag"}])
def test_one_recorded_walk_does_not_stand_in_for_another_motion(step):
    with pytest.raises(gaitauth.GaitAuthError, match="give this step another"):
        make_scenario(
            {"people": {"me": {"walk": "a.csv", "enrolled": True}}, "step": [{"who": "me", **step}]}
        )


def test_a_public_sets_takes_are_found_by_carry_pace_and_name(real_data):
    people = {
        "me": {"dataset": "brajdic", "id": "p10", "carry": "pocket", "enrolled": True},
        "thief": {"dataset": "motionsense", "id": 1},
    }
    steps = [
        {"who": "me", "does": "walk", "carry": "hand"},
        {"who": "me", "does": "walk", "carry": "pocket"},
        {"who": "thief", "does": "run"},
        {"who": "thief", "does": "walk", "recording": "wlk_7"},
        {"who": "thief", "does": "stairs"},
    ]
    scenario = make_scenario({"people": people, "step": steps})
    scenes = Simulation(scenario, gather_participants(scenario, data_dir=real_data / "data")).scenes
    for scene, word in zip(scenes, ("hand", "front", "jog", "wlk_7", "ups"), strict=True):
        assert word in scene.recording.source


def test_the_commuter_passes_and_the_opposite_policy_would_fail_them():
    summary = Simulation(read_scenario("commute")).run()
    assert [check.passed for check in summary.checks] == [True] * 4
    assert summary.verdicts.first_accepted_s < 110  # soon after the phone is pocketed
    opposite = read_scenario("commute", policy={"unfamiliar": "reject", "running": "ignore"})
    failed = {check.name for check in Simulation(opposite).run().checks if not check.passed}
    assert failed == {"false_rejections", "thefts_caught_within_s", "stranger_accepted_s"}


def test_the_week_passes_because_its_unlocks_teach(run):
    week = (SHIPPED / "week.toml").read_text()
    code, summary = run(week, "--plot", "week.svg")
    assert (code, len(summary["checks"])) == (0, 4)
    assert "Long rests are shortened" in Path("week.svg").read_text()
    _, untaught = run(week.replace('"owner", does = "unlock" }', '"owner", does = "unlock", by = "pin" }'))
    assert not outcomes(untaught)["owner_unlocks_not_accepted"]
