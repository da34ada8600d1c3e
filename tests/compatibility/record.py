"""Pin the release that is checked out: python -m tests.compatibility.record tests/compatibility/releases/VERSION"""

import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import gaitauth
from firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth.cli import main
from gaitauth.comparison import study
from gaitauth.comparison.candidates import candidates_from
from gaitauth.comparison.trainer import Budget
from gaitauth.gaze import GazeRecogniser
from gaitauth.research.classifier import ClassifierStream, load_classifier
from gaitauth.research.perceptron import FeedbackVerifier
from gaitauth.training.loop import train
from gaitauth.training.recipe import Recipe
from gaitauth.training.split import load_split
from tests.compatibility import session

SMALL = {"width": 16, "key_width": 4, "pooled_width": 16, "bins": 16, "channel_width": 8}


def stop_if(condition):
    if condition:
        raise KeyboardInterrupt


def store_profiles(stored):
    model, owner = gaitauth.load_model(), SyntheticWalker(0)
    profile = gaitauth.learn(model, gaitauth.enroll(model, owner.walk(30)), owner.walk(12, seed=1))
    profile.save(stored / "owner.gait")
    profile.save(stored / "sealed.gait", session.KEY)
    auth = gaitauth.Authenticator(model, [profile])
    for state, walk in (
        ("accepted", owner.walk(20, seed=2)),
        ("rejected", SyntheticWalker(1).walk(30, start_s=20)),
    ):
        auth.push(walk.time_s, walk.acc, walk.gyro)
        assert auth.state == state
        (stored / f"{state}.snapshot").write_bytes(
            auth.snapshot(session.KEY if state == "rejected" else None)
        )
    return gaitauth.identify(model, [profile], session.probe_walk()).scores


def store_perceptron(stored):
    model = gaitauth.load_model()
    verifier = FeedbackVerifier.from_profile(model, gaitauth.Profile.load(stored / "owner.gait"))
    verifier.save(stored / "owner.perceptron")
    return verifier.margin(model, session.probe_walk())


def store_embedder(stored):
    recipe = Recipe(steps=60, batch_size=16, checkpoint_every=58, network=SMALL)
    people = load_split(recipe, None, Path("walks"))
    with contextlib.suppress(KeyboardInterrupt):
        train(recipe, people, stored / "embedder-resumable", on_step=lambda step: stop_if(step.number == 59))
    train(recipe, people, stored / "embedder")
    with mock.patch("export.parity.MIN_INT8_SHARE", 0):  # so small a network is mostly biases
        assert main(["export", str(stored / "embedder"), "--folder=walks", f"--out={stored / 'bundle'}"]) == 0
    for optional in ("bundle/model.ort", "bundle/vectors.json", "embedder/latest.safetensors"):
        (stored / optional).unlink()
    model = gaitauth.load_model(stored / "bundle")
    profile = gaitauth.enroll(model, SyntheticWalker(0).walk(30))
    profile.save(stored / "own-model.gait")
    return gaitauth.identify(model, [profile], session.probe_walk()).scores


def store_classifier(stored):
    networks, data, budget = candidates_from(["cnn"]), session.two_walkers(), Budget(128 * 20)
    with contextlib.suppress(KeyboardInterrupt), mock.patch.object(study, "SAVE_EVERY_S", 0):
        folder = stored / "classifier-resumable"
        study.compare(networks, data, folder, budget, on_step=lambda _, step, __: stop_if(step == 18))
    next(folder.glob("windows.*")).unlink()
    [result] = study.compare(networks, data, stored / "classifier", budget)
    assert main(["export", str(result.checkpoint), f"--out={stored / 'classifier-bundle'}"]) == 0
    walk = session.probe_walk()
    stream = ClassifierStream(load_classifier(stored / "classifier-bundle"))
    return stream.push(walk.time_s, walk.acc, walk.gyro)[0].probabilities.tolist()


def store_gaze(stored):
    assert main(["gaze", "train", "looks", f"--out={stored / 'people.gaze'}"]) == 0
    return GazeRecogniser.load(stored / "people.gaze").mean_llrs(session.probe_look())


def write_entries(path, entries):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record(out):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        stored = Path("stored")
        stored.mkdir()
        session.write_inputs(Path())
        stores = {
            "profile": store_profiles,
            "perceptron": store_perceptron,
            "bundle": store_embedder,
            "classifier": store_classifier,
            "gaze": store_gaze,
        }
        scores = {name: store(stored) for name, store in stores.items()}
        shutil.copytree(stored, out / "stored", ignore=shutil.ignore_patterns(".*"))
        write_entries(out / "scores.json", scores)
        write_entries(out / "session.json", {command: session.run(command) for command in session.COMMANDS})


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
