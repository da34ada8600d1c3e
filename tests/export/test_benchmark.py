import json

from export.benchmark import Target
from gaitauth.cli import main


def test_a_target_is_a_floor_or_a_ceiling():
    assert [Target("", 2, 1, at_least).met for at_least in (True, False)] == [True, False]


def test_the_ratios_come_from_the_times_of_the_same_run(capsys):
    assert main(["bench", "--rounds", "1", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    ms, ratios = result["milliseconds"], {target["what"]: target["value"] for target in result["targets"]}
    assert ratios["paper as float ONNX / int8 graph"] == ms["paper, ONNX Runtime"] / ms["int8 graph"]
    assert ratios["stream per hop / int8 graph"] == ms["stream, per hop"] / ms["int8 graph"]
