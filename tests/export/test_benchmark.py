import json

import pytest
from gaitauth.export.benchmark import Benchmark, Target, native_tasks, ratios
from gaitauth.firmware_sim.scenario.walkers import SyntheticWalker

from gaitauth import enroll, load_model
from gaitauth.cli import main
from gaitauth.export import benchmark

TIMES = {
    "int8 graph": 2.0,
    "float graph": 3.0,
    "stream, per hop": 7.0,
    "paper, ONNX Runtime": 50.0,
    "identify a window, 1 profile": 4.0,
    "identify a window, 1,000 profiles": 6.0,
    "matrix product, 1,000 profiles": 2.0,
    "start: numpy, onnxruntime and the graph": 100.0,
    "start: to the first decision": 125.0,
}


def test_a_target_is_a_floor_or_a_ceiling():
    assert [Target("", 2, 1, at_least).met for at_least in (True, False)] == [True, False]


def test_known_times_give_known_ratios():
    assert {target.what: target.value for target in ratios(TIMES | {"C": 0.5}, 9e6)} == {
        "paper as float ONNX / int8 graph": 25,
        "float graph / int8 graph": 1.5,
        "stream per hop / int8 graph": 3.5,
        "1,000 profiles / (2 x one + the product)": 0.6,
        "first decision / bare start, time": 1.25,
        "first decision - bare start, MB": 9,
        "paper as float ONNX / C": 100,
        "int8 graph / C": 4,
    }


def test_what_was_not_measured_is_left_out_and_no_goal_is_printed(monkeypatch, capsys):
    result = Benchmark(TIMES, ratios(TIMES, float("nan")), ("no [compiler]",))
    monkeypatch.setattr(benchmark, "run_benchmark", lambda model, rounds: result)
    assert main(["bench"]) == 0
    ratio_lines, note = capsys.readouterr().out.split("\n\n")[1:]
    assert [line.split()[-1] for line in ratio_lines.splitlines()] == [
        "25.00",
        "1.50",
        "3.50",
        "0.60",
        "1.25",
    ]
    assert note.strip() == "no [compiler]"


def test_without_a_compiler_the_rest_is_timed(monkeypatch, capsys):
    monkeypatch.setenv("CC", "no-such-compiler")
    assert main(["bench", "--model", "mobile-2", "--rounds", "1", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["milliseconds"].keys() > TIMES.keys() and "C" not in result["milliseconds"]
    assert "no-such-compiler" in result["notes"][0]


def test_each_timed_hop_of_the_c_stream_runs_the_network(native_library, monkeypatch):
    monkeypatch.setattr(benchmark, "compiled", lambda folder: native_library)
    model, walk = load_model(), SyntheticWalker(0).walk(30)
    push = native_tasks(model, enroll(model, walk), walk, calls=6)["C stream, per hop"]
    assert [push() for _ in range(6)] == [0, 0, 1, 2, 3, 4]
    with pytest.raises(OSError, match=r"no model\.pack"):
        native_tasks(load_model("mobile-1"), None, walk, calls=1)
