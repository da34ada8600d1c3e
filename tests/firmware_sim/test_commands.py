import json
import textwrap
from pathlib import Path

import pytest

from gaitauth.cli import main
from tests.streams import OWNER, THIEF, write_csv, write_people

SCENARIO = """
title = "Café [b]$\\\\bad$"
step = [{ who = "owner", does = "walk", for_s = 12 }]
[people]
owner = { synthetic = 0, enrolled = true }
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        code = main(list(map(str, arguments)))
        captured = capsys.readouterr()
        return code, captured.out + captured.err

    return command


def test_the_demo_learns_a_carry_catches_a_thief_and_draws_the_timeline(run):
    code, text = run("demo")
    assert code == 0
    _, *learning, learned = text.split("learns this walk")
    assert "synthetic" in text
    assert ["unfamiliar carry" in each for each in (*learning, learned)] == [True, False]
    assert learned.index("thief: walk") < learned.index("UNKNOWN") < learned.index("REJECTED")
    assert Path("timeline.png").read_bytes().startswith(b"\x89PNG")


def test_the_manuals_scenario_passes(run):
    page = (Path(__file__).parents[2] / "docs/simulator.md").read_text(encoding="utf-8")
    Path("desk.toml").write_text(textwrap.dedent(page.split("```toml")[1].split("```")[0]))
    code, text = run("simulate", "desk.toml", "--junit", "report.xml")
    assert (code, text.count("PASS")) == (0, 2)


def test_two_recordings_make_a_hand_over_with_a_log_of_events(run):
    walks = {"first": OWNER.walk(30), "owner": OWNER.walk(20, seed=1), "thief": THIEF.walk(25)}
    first, owner, thief = (write_csv(Path(f"{name}.csv"), walk) for name, walk in walks.items())
    code, text = run("simulate", owner, thief, "--enrol", first, "--events", "log.jsonl", "--json")
    [theft] = json.loads(text)["verdicts"]["thefts"]
    events = [json.loads(line) for line in Path("log.jsonl").read_text().splitlines()]
    changes = [event for event in events if event["event"] == "state"]
    assert (code, events[0]["event"], events[-1]["event"]) == (0, "start", "summary")
    assert [change["state"] for change in changes] == ["accepted", "rejected"]
    assert changes[-1]["time_s"] == pytest.approx(theft["at_s"] + theft["after_s"], abs=1e-3)


def test_real_walks_make_a_hand_over(run, real_data):
    _, text = run(
        "simulate", 3, 15, "--dataset", "bbmas", "--data", real_data / "data", "--seconds", 40, "--json"
    )
    verdicts = json.loads(text)["verdicts"]
    assert verdicts["first_accepted_s"] < 40
    assert verdicts["thefts"][0]["outcome"] == "rejected"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scenario_plays_live_however_it_was_saved_and_its_title_stays_text(run, encoding):
    Path("mine.toml").write_text(SCENARIO, encoding=encoding, newline="\r\n")
    code, text = run("simulate", "mine.toml", "--speed", 1000, "--plot", "mine.svg")
    assert code == 0
    assert "Café [b]$\\bad$" in text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('who = "owner"', 'who = "ghost"', "step 1: 'ghost' is not among the people"),
        ("for_s = 12", "for_s = -1", "step 1: for_s"),
        ("for_s = 12", "for = 12", "step 1: for: no such setting"),
        (", enrolled = true", "", "nobody is enrolled"),
        ("[people]", "[people", "line 4"),
        ("[people]", 'device = "toaster"\n[people]', "unknown device 'toaster'"),
        ("[people]", 'fault = [{ kind = "stuck", at_s = 1 }]\n[people]', "fault 1: stuck needs for_s"),
        ("[people]", "repeat = 1000000\n[people]", "at most 20000 steps"),
    ],
)
def test_a_bad_scenario_names_the_file_the_place_and_the_cause(run, old, new, message):
    Path("mine.toml").write_text(SCENARIO.replace(old, new), encoding="utf-8")
    code, text = run("simulate", "mine.toml")
    assert code == 2
    assert "mine.toml" in text
    assert message in text


def test_a_sweep_leaves_too_slow_a_sensor_unscored(run):
    people = write_people(Path("people"), 3)
    _, text = run("sweep", "--folder", people, "--rate-hz", 50, "--rate-hz", 10, "--json")
    rows = {row["condition"]: row for row in json.loads(text)["rows"]}
    assert [row["unscored"] for row in rows.values()] == [0, 0, 1]
    assert (rows["50 Hz"]["owner_matched"], rows["10 Hz"]["owner_matched"]) == (1, 0)
