import json
import shutil

import numpy as np
import pytest
import torch

from export.classifier import export_classifier
from gaitauth.cli import main
from gaitauth.comparison import study
from gaitauth.comparison.candidates import Candidate, candidates_from
from gaitauth.comparison.report import Row
from gaitauth.comparison.trainer import Budget, augment
from gaitauth.datasets.closed_set import split_recordings
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.networks import NETWORKS
from gaitauth.runtime.errors import InputError, ModelError
from tests.comparison.walkers import walkers, write_folder

OWN_CODE = """
from torch import nn

def Mine(people, length):
    return nn.Sequential(nn.Flatten(), nn.Linear(6 * length, 16), nn.ReLU(), nn.Linear(16, people))
"""


def test_the_command_ranks_our_networks_and_a_users_own(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(OWN_CODE)
    out, data = tmp_path / "out", write_folder(tmp_path / "walks")
    command = [
        "compare",
        "cnn",
        f"{tmp_path}/mine.py:Mine",
        f"--folder={data}",
        f"--out={out}",
        "--windows=5000",
    ]
    assert main([*command, "--json"]) == 0
    results = json.loads(capsys.readouterr().out)
    rows = {row["network"]: row for row in results["networks"]}
    assert rows["cnn"]["rank1"] > 0.9 and rows["Mine"]["rank1"] > 0.9
    assert rows["Mine"]["parameters"] == 480 * 16 + 16 + 16 * 3 + 3
    assert (rows["cnn"]["published"], rows["Mine"]["published"]) == (
        {"whugait": 0.7531, "ouisir": 0.3251},
        {},
    )
    assert json.loads((out / "results.json").read_text()) == results
    assert "75.31%" in (out / "table.md").read_text() and "75.31%" in (out / "report.html").read_text()
    assert "Mine" in (out / "cmc.svg").read_text()

    trained_at = (out / "cnn.safetensors").stat().st_mtime_ns
    assert main(command) == 0
    assert "3 people" in capsys.readouterr().out
    assert (out / "cnn.safetensors").stat().st_mtime_ns == trained_at

    with pytest.raises(ModelError, match=r"--network file\.py:Mine"):
        export_classifier(out / "Mine.safetensors", tmp_path / "bundle")
    report = export_classifier(out / "Mine.safetensors", tmp_path / "bundle", network=command[2])
    assert report.int8_rank1 > 0.9

    (tmp_path / "mine.py").write_text(OWN_CODE.replace("ReLU", "Tanh"))
    assert main(command) == 2
    assert "another version of Mine" in capsys.readouterr().err


@pytest.mark.parametrize("muon", [False, True])
def test_an_interrupted_run_resumes_to_the_same_result(closed_set, tmp_path, monkeypatch, muon):
    def run(folder, on_step):
        budget = Budget(128 * 6, seed=3, augment=True, muon=muon)
        return study.compare(
            candidates_from(["cnn"]), closed_set, tmp_path / folder, budget, on_step=on_step
        )[0]

    def interrupt(name, steps_done, loss):
        if steps_done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(study, "SAVE_EVERY_S", -1)
    with pytest.raises(KeyboardInterrupt):
        run("stopped", interrupt)
    with pytest.raises(ModelError, match="stopped at step 3 of 6"):
        export_classifier(tmp_path / "stopped" / "cnn.safetensors", tmp_path / "bundle")
    steps = []
    resumed = run("stopped", lambda name, steps_done, loss: steps.append(steps_done))
    assert steps == [4, 5, 6]
    np.testing.assert_allclose(resumed.scores.scores, run("whole", lambda *_: None).scores.scores, atol=1e-6)


def test_a_folder_of_another_study_is_left_alone(closed_set, cnn_checkpoint, tmp_path):
    copy = shutil.copy(cnn_checkpoint, tmp_path / "cnn.safetensors")
    with pytest.raises(ModelError, match="windows=6400"):
        study.compare(candidates_from(["cnn"]), closed_set, tmp_path, Budget(128))
    with pytest.raises(ModelError, match="other data"):
        study.compare(
            candidates_from(["cnn"]), split_recordings(walkers(duration_s=45)), tmp_path, Budget(6400)
        )
    assert copy.read_bytes() == cnn_checkpoint.read_bytes()

    copy.write_bytes(cnn_checkpoint.read_bytes()[:-10])
    with pytest.raises(ModelError, match="damaged"):
        study.compare(candidates_from(["cnn"]), closed_set, tmp_path, Budget(6400))


class Diverging(torch.nn.Linear):
    def __init__(self, people, length):
        super().__init__(6, people)

    def forward(self, windows):
        return super().forward(windows.mean(dim=1)) / 0


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (lambda people, length: torch.nn.Linear(6, people), "a logit per person"),
        (lambda: None, "TypeError"),
        (Diverging, "own: the loss is nan at step 1"),
    ],
)
def test_a_faulty_network_is_explained(closed_set, tmp_path, design, message):
    with pytest.raises((InputError, ModelError), match=message):
        study.compare([Candidate("own", design)], closed_set, tmp_path, Budget(128))


def test_groups_and_lists_expand_without_repeats():
    assert [each.name for each in candidates_from(["cnn,rnn", "cnn"])] == ["cnn", "rnn"]
    assert [each.name for each in candidates_from(["all"])] == list(NETWORKS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["resnet"], "unknown network 'resnet'"),
        (["absent.py:Net"], "absent.py: cannot be imported"),
        (["torch.nn:Absent"], "no class or function named 'Absent'"),
        (["cnn", "gaitauth.networks.baselines:cnn"], "a name of its own"),
        (["cnn", "--windows=0"], "windows must be positive"),
        (["cnn", "--length=0"], "24 to 1024"),
        (["cnn", "--protocol=open"], "closed-set, next-walk"),
        (["cnn", "--dataset=whugait"], "whugait-1"),
        (["cnn", "--device=abacus"], "cannot use the device 'abacus'"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, capsys, arguments, message):
    data = write_folder(tmp_path / "walks")
    assert main(["compare", *arguments, f"--data={data}", f"--out={tmp_path / 'out'}"]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_row_counts_ranks(tmp_path):
    people = [f"walker-{number}" for number in range(12)]
    scores = np.tile(-np.arange(12.0), (4, 1))  # so that walker-n always comes (n + 1)th
    table = ScoreTable(scores, people, ["walker-0", "walker-4", "walker-9", "walker-10"])
    row = Row.of(study.Result("paper", False, table, 1, 1.0, tmp_path))
    assert (row.rank1, row.rank5, row.rank10, row.cmc[-1]) == (0.25, 0.5, 0.75, 1.0)
    assert row.published == {}  # a user's own network is not the published one, whatever its name


def test_jostling_changes_every_window_but_keeps_its_shape_and_gravity():
    wave = torch.sin(torch.linspace(0, 4 * torch.pi, 80))[None, :, None]
    windows = (wave + torch.tensor([0, 0, 9.8, 0, 0, 0])).repeat(64, 1, 1)
    varied = augment(windows, np.random.default_rng(0))
    assert (varied != windows).any(dim=(1, 2)).all()
    assert varied[..., :3].mean(dim=1).norm(dim=1).numpy() == pytest.approx(9.8, abs=0.5)
    assert torch.cosine_similarity(varied[..., 3], wave[..., 0]).median() > 0.85
