"""`gaitauth train`: settings, refusals before the first step, the run's record, and longer runs."""

import sys
from types import SimpleNamespace

import pandas as pd
import pytest
from gaitauth.export.embedder_graph import EmbedderGraphs
from gaitauth.export.preflight import check_recipe

from gaitauth import GaitAuthError, lab
from gaitauth.cli import main
from gaitauth.training.checkpoint import Checkpoint
from gaitauth.training.split import load_split
from gaitauth.training.validation import ValidationSet
from tests.streams import write_people

QUICK = ["--set=batch_size=16", "--set=back_end.anchors=8", "--set=back_end.anchor_steps=2"]

UNTRACEABLE = """
import torch
from torch import nn

class Fourier(nn.Module):
    def __init__(self, people, length):
        super().__init__()
        self.linear = nn.Linear(6, people)

    def forward(self, windows):
        return self.linear(torch.fft.rfft(windows, dim=1).abs().mean(dim=1))

class Branching(Fourier):
    def forward(self, windows):
        features = self.linear(windows.mean(dim=1))
        return features if windows.mean() < 0.5 else -features
"""


@pytest.fixture
def train(people, tmp_path):
    return lambda *options: main(["train", "--folder", str(people), "--out", str(tmp_path / "run"), *options])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "network.dept=2"], "'network.dept'; the nearest is 'network.depth'"),
        (["--set", "width=32"], "the nearest is 'network.width'"),
        (["--set", "lerning_rate=0.1"], "the nearest is 'learning_rate'"),
        (["--set", "network.depth"], "key=value"),
        (["--set", "datasets=[bbmas]"], "TOML"),
        (["--set", "steps=3\nseed=4"], "TOML"),
        (["--set", "network.depth=0"], "depth must be 1 to 64"),
        (["--set", "network=3", "--set", "network.depth=2"], "network"),
        (["--set", "steps=many"], "steps: Input should be a valid integer"),
        (["--set", "seed=1", "--set", "seed=2"], "seed is set more than once"),
        (["--set", "steps=1", "--steps", "2"], "steps is set more than once"),
        (["--set", "preset=paper", "--set", "network.depth=2"], 'only the preset "mobile"'),
        (["--set", "network.width=96"], "the budget is 600 kB"),
        (["--set", "max_kb=100"], "the budget is 100 kB"),
        (["--fine-tune", "--set", "network.depth=2"], "differs from the recipe's"),
        (["--device", "abacus"], "cannot use the device 'abacus'"),
        (["--device", "meta"], "cannot use the device 'meta'"),
        (["--steps", "1", "--steps", "2"], "--steps is given more than once"),
    ],
)
def test_what_cannot_work_is_refused_before_the_first_step(train, tmp_path, capsys, options, message):
    assert train(*options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("name", "message"), [("Fourier", "cannot be exported"), ("Branching", "differs from torch")]
)
def test_a_network_that_cannot_be_exported_is_not_trained(train, tmp_path, capsys, name, message):
    (tmp_path / "mine.py").write_text(UNTRACEABLE)
    assert train(f"--network={tmp_path / 'mine.py'}:{name}") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_size_that_is_foreseen_is_the_trained_graphs_or_just_over(model, people):
    shipped = Checkpoint.load(model.folder)
    validation, graphs = (
        ValidationSet.of(load_split(shipped.recipe, None, people).validation),
        EmbedderGraphs(shipped.network),
    )
    size_kb = len(graphs.graph(graphs.grids(validation.windows))) // 1000
    assert check_recipe(shipped.recipe.changed({"max_kb": size_kb + 3}), validation) == []
    with pytest.raises(GaitAuthError, match="budget"):
        check_recipe(shipped.recipe.changed({"max_kb": size_kb}), validation)


def test_a_run_is_recorded_and_can_take_more_steps(train, tmp_path, capsys, monkeypatch):
    run, events = tmp_path / "run", []
    writer = SimpleNamespace(add_scalar=lambda *event: events.append(event), close=lambda: None)
    monkeypatch.setitem(
        sys.modules, "torch.utils.tensorboard", SimpleNamespace(SummaryWriter=lambda *_, **__: writer)
    )
    assert (
        train("--steps=2", "--device=cpu:0", "--set=network.width=20", "--set=network.depth=2", *QUICK) == 0
    )
    assert "will need ONNX Runtime" in capsys.readouterr().out
    first = (run / "weights.safetensors").read_bytes()
    assert train("--steps=2") == 2
    assert "finished at step 2" in capsys.readouterr().err
    assert train("--steps=4", "--set=network.depth=3") == 2
    assert "whose network.depth is 2" in capsys.readouterr().err

    assert train("--steps=4") == 0
    assert (run / "weights-2.safetensors").read_bytes() == first
    longer, rows = Checkpoint.load(run), pd.read_csv(run / "metrics.csv")
    assert (longer.step, len(longer.network.streams.temporal.layers), longer.network.is_finished) == (
        4,
        3,
        True,
    )
    assert rows["step"].tolist() == [1, 2, 3, 4]
    assert rows["validation_eer"].notna().tolist() == [False, True, False, True]
    assert [value for name, value, _ in events if name == "loss"] == pytest.approx(rows["loss"], rel=1e-5)
    assert (run / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_a_shipped_models_name_stands_for_its_weights_and_its_recipe(people, tmp_path):
    assert [lab.load_network(name).is_finished for name in ("mobile-1", "mobile-2")] == [False, True]
    lab.train(tmp_path, folder=people, recipe="mobile-1", settings={"steps": 1, "batch_size": 8})
    assert Checkpoint.load(tmp_path).recipe.back_end is None


def test_walks_too_short_to_calibrate_on_are_refused(tmp_path):
    with pytest.raises(GaitAuthError, match="longer walks"):
        lab.train(tmp_path / "run", folder=write_people(tmp_path / "people", 4, duration_s=12))
