import io
import json
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from rich.console import Console

import gaitauth
from firmware_sim.scenario.walkers import rest
from gaitauth.cli import main
from gaitauth.live.display import Display
from gaitauth.live.follower import SILENCE_S, Follower, Plan
from gaitauth.runtime import Reason
from tests.live.phone import Harness, pushes, sensors_of
from tests.streams import OWNER


def run_live(messages, *arguments):
    """Start the command, push `messages` to the URL that it prints, press Ctrl-C, and return its output."""
    launch = (
        "import signal, sys, gaitauth.cli; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "sys.exit(gaitauth.cli.main())"
    )
    command = [sys.executable, "-c", launch, "live", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = urlsplit(process.stdout.readline().removeprefix("Push URL: ").strip())
            assert url.hostname == "127.0.0.1"
            connection = HTTPConnection(url.netloc, timeout=60)
            for message in messages:
                connection.request(
                    "POST", url.path, json.dumps(message), {"Content-Type": "application/json"}
                )
                assert connection.getresponse().read() == b"ok"
            connection.close()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
            return process.stdout.read()
        finally:
            process.kill()


def entries_of(export):
    """The readings of one of the app's own exports, as it would have pushed them."""
    if export.suffix == ".json":
        records = [record for record in json.loads(export.read_text()) if "x" in record]
    else:
        files = [
            export / f"{name}.csv"
            for name in ("Accelerometer", "Gravity", "Gyroscope", "AccelerometerUncalibrated")
        ]
        records = [
            row | {"sensor": file.stem}
            for file in files
            for row in pd.read_csv(file, dtype=str).to_dict("records")
        ]
    return [
        {
            "name": row["sensor"].lower(),
            "time": int(row["time"]),
            "values": {axis: float(row[axis]) for axis in "xyz"},
        }
        for row in records
    ]


@pytest.fixture
def iphone_walk(real_data):
    return real_data / "exports" / "sensorlogger-01"


def test_it_listens_on_loopback_and_stops_cleanly():
    messages = pushes(sensors_of(rest(4, rate_hz=20)))
    output = run_live([*messages, messages[0]])
    assert "Enrolling: 0%, 0 s: start walking" in output
    assert output.endswith("too late: 1.\n")


def test_a_real_walk_enrols_and_is_followed_despite_late_and_repeated_batches(iphone_walk, tmp_path):
    messages, shown, made = pushes(entries_of(iphone_walk)), [], []
    Harness(Follower(Plan(gaitauth.load_model(), enrol_s=15, on_enrolled=made.append), shown.append)).send(
        messages
    )
    for index in range(3, len(messages) - 1, 7):
        messages[index : index + 2] = messages[index + 1], messages[index]
    output = run_live(messages[:30] + messages[27:], "--seconds", 15, "--out", tmp_path / "owner.gait")

    assert [gaitauth.Profile.load(tmp_path / "owner.gait")] == made
    assert "iOS's sign" in output and "Enrolling: 100%" in output
    states = [
        line.split()[2] for line in output.partition("Enrolled")[2].splitlines() if line.startswith(" ")
    ]
    assert states[-1] == shown[-1].state
    assert output.endswith("too late: 3.\n")


@pytest.mark.parametrize("name", ["sensorlogger-01", "sensorlogger-04/Walk1.json"])
def test_pushes_give_the_acceleration_that_the_same_export_reads_as(real_data, name):
    export = real_data / "exports" / name
    got, walk = Harness().send(pushes(entries_of(export))).follower.acc, gaitauth.read_recording(export)
    assert len(got) >= len(walk) - 2
    assert np.median(got[:, 1:], axis=0) == pytest.approx(np.median(walk.acc, axis=0), abs=0.05)
    assert got[:, 1:].std(axis=0) == pytest.approx(walk.acc.std(axis=0), rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--token", "short"], "a token is 8"),
        (["--preset", "lax"], "unknown preset"),
        (["--name", " "], "a name is text"),
        (["--out", __file__], "already exists"),
        (["absent.gait"], "cannot read the profile"),
    ],
)
def test_bad_options_fail_before_anyone_walks(arguments, cause, capsys):
    assert main(["live", "--port", "0", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_a_port_in_use_is_a_clear_error(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["live", "--port", str(taken.getsockname()[1])]) == 2
    assert "another program uses that port" in capsys.readouterr().err


def test_a_terminal_shows_progress_and_trust_and_obeys_no_name():
    console = Console(file=io.StringIO(), force_terminal=True, width=120, _environ={"TERM": "xterm"})
    display = Display(console)
    with display.live:
        display.show(gaitauth.Progress(15.0, 0.5, Reason.TOO_SHORT))
        display.show(gaitauth.Decision(1.0, gaitauth.State.ACCEPTED, "[red]\x1b[2J", 1.0, True))
    output = console.file.getvalue()
    assert "50%, 15 s: keep walking" in output and "█" in output
    assert "[red]" in output and "\x1b[2J" not in output


def test_the_display_stops_showing_accepted_soon_after_the_samples_stop(model, owner):
    console = Console(file=io.StringIO(), width=120)
    display = Display(console)
    harness = Harness(Follower(Plan(model, [owner]), display.show, display.show_silence))
    messages = pushes(sensors_of(OWNER.walk(18, seed=1, rate_hz=50)))
    harness.send(messages[:15])
    assert "accepted" in str(display.live.renderable)
    harness.wait(SILENCE_S)
    harness.wait(1)
    assert str(display.live.renderable) == "No samples for 6 s"
    assert console.file.getvalue().count("No samples are coming") == 1
    harness.send(messages[15:])
    assert "accepted" in console.file.getvalue().splitlines()[-1]


def test_a_line_piped_to_the_server_is_a_confirmation(owner, tmp_path):
    owner.save(tmp_path / "owner.gait")
    command = [sys.executable, "-m", "gaitauth", "live", "--port", "0", "--json", tmp_path / "owner.gait"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        try:
            events = map(json.loads, process.stdout)
            url = urlsplit(next(event["url"] for event in events if event["event"] == "listening"))
            with closing(HTTPConnection(url.netloc, timeout=60)) as connection:
                [message] = pushes(sensors_of(rest(4, rate_hz=20)), period_s=5)
                connection.request("POST", url.path, json.dumps(message))
                assert connection.getresponse().read() == b"ok"
            print("owner", file=process.stdin, flush=True)
            changes = (event["state"] for event in events if event["event"] == "state")
            assert [next(changes), next(changes)] == ["unknown", "accepted"]
        finally:
            watchdog.cancel()
            process.kill()
