import os
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch

from gaitauth import GaitAuthError
from gaitauth.training.batches import BatchMaker
from gaitauth.training.checkpoint import Checkpoint, read_tensors, space_id, write_tensors
from gaitauth.training.corpus import build_corpus
from gaitauth.training.loop import train
from gaitauth.training.recipe import Augmentation, Recipe, read_recipe
from gaitauth.training.split import load_split

TINY = Recipe(steps=6, batch_size=16, checkpoint_every=3)


@pytest.fixture(scope="module")
def split(people):
    return load_split(TINY, None, people)


def identity(path):
    return space_id(Checkpoint.load(path).network.state_dict())


def test_validation_people_are_kept_out_of_training(split):
    trained = {f"{dataset}/{take.person}" for dataset, take in split.training}
    assert (len(trained), len(split.validation), trained & set(split.validation)) == (4, 2, set())


def test_the_loss_falls_and_validation_is_reported(split, tmp_path):
    steps = []
    train(Recipe(steps=40, batch_size=16), split, tmp_path, on_step=steps.append)
    assert np.mean([step.loss for step in steps[-5:]]) < 0.8 * np.mean([step.loss for step in steps[:5]])
    assert steps[-1].validation_eer < 0.25


def test_a_resumed_run_ends_as_an_unbroken_one(split, tmp_path):
    def interrupt(step):
        if step.number == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(TINY, split, tmp_path / "broken", on_step=interrupt, device="cpu")
    with pytest.raises(GaitAuthError, match="another recipe, whose seed is 0"):
        train(TINY.model_copy(update={"seed": 1}), split, tmp_path / "broken")
    steps = []
    resumed = train(TINY, split, tmp_path / "broken", on_step=steps.append, device="cpu")
    assert [step.number for step in steps] == [4, 5, 6]
    assert pd.read_csv(tmp_path / "broken" / "metrics.csv")["step"].tolist() == [1, 2, 3, 4, 5, 6]
    assert identity(resumed) == identity(train(TINY, split, tmp_path / "whole", device="cpu"))
    assert identity(resumed) != identity(
        train(TINY.model_copy(update={"seed": 1}), split, tmp_path / "other")
    )
    with pytest.raises(GaitAuthError, match="finished"):
        train(TINY, split, tmp_path / "whole")


def test_two_processes_train_together(people, tmp_path):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text("steps = 3\nbatch_size = 16\n")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    job = [
        "-m",
        "gaitauth",
        "train",
        recipe,
        "--folder",
        people,
        "--out",
        tmp_path / "run",
        "--device",
        "cpu",
    ]
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    result = subprocess.run(
        [sys.executable, *launch, *job], env=loopback, capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Wrote") == 1
    assert Checkpoint.load(tmp_path / "run").step == 3


def test_batches_are_seeded_finite_and_sometimes_lack_the_gyroscope(split):
    maker = BatchMaker(build_corpus(split.training), Augmentation())
    first, again = (maker.draw(np.random.default_rng(1), 200) for _ in range(2))
    assert torch.equal(first.windows, again.windows)
    assert first.windows.isfinite().all()
    assert len(first.windows) > len(first.identities) == 200
    assert 0.25 < (first.windows[..., 3:] == 0).all(dim=(1, 2)).float().mean() < 0.6


@pytest.mark.parametrize(
    ("text", "message"), [("stepz = 3", "stepz"), ("steps = -1", "steps"), ("steps =", "line 1")]
)
def test_a_bad_recipe_names_the_place(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text + "\n")
    with pytest.raises(GaitAuthError, match=f"bad.toml.*{message}"):
        read_recipe(tmp_path / "bad.toml")


def test_damaged_and_newer_checkpoints_are_refused(model, tmp_path):
    path, data = tmp_path / "weights.safetensors", (model.folder / "weights.safetensors").read_bytes()
    for damaged in (data[:1000], data[:-2] + bytes([data[-2] ^ 1]) + data[-1:]):
        path.write_bytes(damaged)
        with pytest.raises(GaitAuthError, match="damaged"):
            Checkpoint.load(path)
    write_tensors(path, "embedder", {}, format="3")
    with pytest.raises(GaitAuthError, match="newer"):
        read_tensors(path)


def test_a_checkpoints_hash_covers_its_metadata(tmp_path):
    path = tmp_path / "weights.safetensors"
    write_tensors(path, "embedder", {"weights": torch.ones(2, 3)}, step="100")
    data = path.read_bytes()
    assert read_tensors(path)[1]["step"] == "100"
    for old, new in ((b'"100"', b'"900"'), (b'"format":"2"', b'"format":"1"'), (b"[2,3]", b"[3,2]")):
        path.write_bytes(data.replace(old, new))
        with pytest.raises(GaitAuthError, match="damaged"):
            read_tensors(path)
