import json
import os
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from gaitauth import Profile, Reason
from gaitauth.cli import main
from gaitauth.live.piped import lines_of
from tests.live.phone import pushes, sensors_of
from tests.streams import OWNER, THIEF

HEADER = "time,ax,ay,az,gx,gy,gz"


def rows(walker, duration_s, start_s=0.0, order=range(7), separator=","):
    walk = walker.walk(duration_s, seed=1, rate_hz=50, start_s=start_s)
    table = np.column_stack([walk.time_s, walk.acc, walk.gyro])[:, list(order)]
    return [separator.join(f"{value:.4f}" for value in row) for row in table]


@pytest.fixture
def pipe(tmp_path, monkeypatch, capsys, owner):
    monkeypatch.chdir(tmp_path)
    owner.save("owner.gait")

    def run(lines, *arguments, newline="\n"):
        Path("input").write_bytes(newline.join(lines).encode())
        with Path("input").open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            code = main(["live", "--json", *arguments])
        return code, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def states(events):
    return [event["state"] for event in events if event["event"] == "state"]


def test_a_piped_theft_is_rejected_until_a_confirmation_and_a_blank_line_is_none(pipe):
    lines = [HEADER, *rows(OWNER, 15), *rows(THIEF, 25, 15), "", *rows(THIEF, 4, 40), "confirm owner"]
    code, events = pipe(lines, "owner.gait", "--stdin", "--events", "log.jsonl")
    changes = [event for event in events if event["event"] == "state"]
    assert (code, events[0]["event"], events[-1]["event"]) == (0, "start", "stop")
    assert states(events)[-4:] == ["accepted", "unknown", "rejected", "accepted"]
    assert changes[-1]["time_s"] > 43.9
    assert [json.loads(line) for line in Path("log.jsonl").read_text().splitlines()] == events


@pytest.mark.parametrize("exists", [False, True])
def test_only_its_owner_can_read_the_log_that_holds_the_token(pipe, exists):
    log = Path("log.jsonl")
    if exists:
        log.touch()
        log.chmod(0o644)
    assert pipe(rows(OWNER, 3), "owner.gait", "--stdin", "--events", str(log))[0] == 0
    assert (log.stat().st_mode & 0o777, "start" in log.read_text()) == (0o600, True)


def test_an_enrolment_waits_for_a_walk_and_takes_an_unlike_one_once_confirmed(pipe):
    lines = [*rows(OWNER, 3), *rows(OWNER, 20, 900), *rows(THIEF, 25, 1000), "confirm"]
    _, events = pipe(lines, "--stdin", "--seconds", "35")
    said = [event["text"] for event in events if "text" in event]
    assert [text.split()[0] for text in said] == ["This", "Enrolled", "Vouched", "Stopped."]


def test_the_layout_of_the_rows_changes_no_decision(pipe):
    plain = pipe(rows(OWNER, 10), "owner.gait", "--stdin")
    turned = ["\ufeff# a walk", "GX;GY;GZ;Time_s;AX;AY;AZ", *rows(OWNER, 10, 0, [4, 5, 6, 0, 1, 2, 3], ";")]
    assert pipe(turned, "owner.gait", "--stdin", newline="\r\n") == plain
    extra = [f"{HEADER},note,", *(f"{row},a b," for row in rows(OWNER, 10))]
    assert pipe(extra, "owner.gait", "--stdin") == plain
    assert states(plain[1])[-1] == "accepted"


def test_pushes_can_be_piped(pipe):
    lines = map(json.dumps, pushes(sensors_of(OWNER.walk(12, seed=1, rate_hz=50)), first=7))
    assert states(pipe(lines, "owner.gait", "--stdin")[1])[-1] == "accepted"


def test_a_bad_row_is_skipped_and_a_clock_may_start_again(pipe):
    lines = [*rows(OWNER, 5, 100), "105,nan,0,0,0,0,0", "105,1,2", *rows(OWNER, 12)]
    code, events = pipe(lines, "owner.gait", "--stdin")
    assert [event["text"][:17] for event in events if event["event"] == "warning"] == [
        "Skipped line 251:",
        "Skipped line 252:",
    ]
    assert (code, states(events)[-1]) == (0, "accepted")


def test_an_enrolment_makes_do_with_the_walk_that_was_piped(pipe):
    assert pipe(rows(OWNER, 20, order=range(4)), "--stdin", "--name", "new", "--out", "new.gait")[0] == 0
    assert Profile.load("new.gait").name == "new"


@pytest.mark.parametrize(
    ("lines", "arguments", "cause"),
    [
        ([], ["--stdin"], "held no samples"),
        (["time,x,y,z", "0,1,2,3"], ["--stdin"], "line 1: expected time,ax,ay,az"),
        (["0,01;1,5;2,5;9,8"], ["--stdin"], "line 1: expected"),
        (["1700000000000,1,2,9"], ["--stdin"], "in seconds"),
        (rows(OWNER, 5), ["--stdin"], "15 s of walking"),
        ([HEADER, ""], ["--port", "0"], "give --stdin"),
    ],
)
def test_input_that_cannot_be_followed_is_an_error(pipe, lines, arguments, cause):
    code, events = pipe(lines, *arguments)
    assert code == 2
    assert cause in events[-1]["error"]


def test_lines_come_as_they_are_written():
    source, sink = os.pipe()
    lines = lines_of(source, 0.01)
    os.write(sink, b"first\nsec")
    assert next(filter(None, lines)) == ["first"]
    assert next(lines) == []
    threading.Thread(target=lambda: (os.write(sink, b"ond"), os.close(sink))).start()
    assert list(filter(None, lines)) == [["second"]]
    os.close(source)


def test_the_enrolment_stops_on_time_however_fast_the_rows_come(pipe):
    _, events = pipe([*rows(OWNER, 19), *rows(THIEF, 25, 19)], "--stdin", "--seconds", "15")
    assert (states(events)[-1], [event for event in events if event["event"] == "warning"]) == (
        "rejected",
        [],
    )


@pytest.mark.parametrize("profiles", [[], ["owner.gait"]])
@pytest.mark.parametrize(
    ("scale", "step", "reason"),
    [
        ([1, 0.102, 0.102, 0.102], 1, Reason.WRONG_UNIT),
        ([1000, 1, 1, 1], 1, Reason.WRONG_TIME_SCALE),
        ([1, 1, 1, 1], 10, Reason.RATE_TOO_SLOW),
    ],
)
def test_a_stream_that_can_never_decide_says_why(pipe, profiles, scale, step, reason):
    table = np.loadtxt(rows(OWNER, 12, order=range(4)), delimiter=",")[::step] * scale
    _, events = pipe([",".join(map(str, row)) for row in table.tolist()], "--stdin", *profiles)
    assert reason in [event.get("reason") for event in events]
    assert [event["text"] for event in events if event["event"] == "warning"] == [
        f"The samples cannot be used: {reason.advice}."
    ]
