"""What users stored with a release opens whole, and scores as it did."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gaitauth
from gaitauth import Authenticator, Profile
from gaitauth.cli import main
from gaitauth.comparison.candidates import candidates_from
from gaitauth.comparison.study import compare
from gaitauth.comparison.trainer import Budget
from gaitauth.gaze import GazeRecogniser
from gaitauth.research.classifier import ClassifierStream, load_classifier
from gaitauth.research.perceptron import FeedbackVerifier
from gaitauth.training.checkpoint import Checkpoint, space_id
from gaitauth.training.loop import train
from gaitauth.training.split import load_split
from tests.compatibility import session


@pytest.fixture
def stored(workspace):
    return workspace / "stored"


@pytest.fixture
def scores(release):
    return json.loads((release / "scores.json").read_text())


def first_guess(bundle):
    walk = session.probe_walk()
    return ClassifierStream(load_classifier(bundle)).push(walk.time_s, walk.acc, walk.gyro)[0].probabilities


@pytest.mark.parametrize(("file", "key"), [("owner.gait", None), ("sealed.gait", session.KEY)])
def test_a_profile_under_todays_default_model(model, stored, scores, file, key):
    profile = Profile.load(stored / file, key)
    match = gaitauth.identify(model, [profile], session.probe_walk())
    assert (match.name, match.scores) == ("owner", pytest.approx(scores["profile"], abs=0.1))
    assert (profile.lessons, profile.undo().lessons) == (1, 0)
    assert Profile.from_bytes(profile.to_bytes()) == profile


@pytest.mark.parametrize(("state", "key"), [("accepted", None), ("rejected", session.KEY)])
def test_a_snapshot(model, stored, state, key):
    auth = Authenticator(model, [Profile.load(stored / "owner.gait")])
    auth.restore((stored / f"{state}.snapshot").read_bytes(), key)
    assert auth.state == {"accepted": "unknown", "rejected": "rejected"}[state]


def test_a_feedback_verifier_under_todays_default_model(model, stored, scores):
    made_anew = FeedbackVerifier.from_profile(model, Profile.load(stored / "owner.gait"))
    for verifier in (FeedbackVerifier.load(stored / "owner.perceptron"), made_anew):
        assert verifier.margin(model, session.probe_walk()) == pytest.approx(scores["perceptron"], abs=0.005)


def test_a_users_own_bundle_and_its_profile(stored, scores, tmp_path):
    gaitauth.load_model(stored / "bundle").save(tmp_path / "copy")
    for folder in (stored / "bundle", tmp_path / "copy"):
        profile = Profile.load(stored / "own-model.gait")
        match = gaitauth.identify(gaitauth.load_model(folder), [profile], session.probe_walk())
        assert match.scores == pytest.approx(scores["bundle"], abs=0.1)


def test_a_finished_embedder_still_names_the_space_of_its_bundle(stored):
    weights = Checkpoint.load(stored / "embedder").network.state_dict()
    assert space_id(weights) == gaitauth.load_model(stored / "bundle").space_id


@pytest.mark.parametrize("version", [1, 2])
def test_an_interrupted_embedder_resumes(workspace, stored, tmp_path, version):
    folder, steps = shutil.copytree(stored / "embedder-resumable", tmp_path / "run"), []
    if version == 2:  # the same run, as the release of that format saved it
        shutil.copy(Path(__file__).parent / "checkpoint-2.safetensors", folder / "latest.safetensors")
    recipe = Checkpoint.load(folder / "latest.safetensors").recipe
    resumed = train(recipe, load_split(recipe, None, workspace / "walks"), folder, on_step=steps.append)
    assert [step.number for step in steps] == [59, 60]
    ours, theirs = (Checkpoint.load(each).network.state_dict() for each in (resumed, stored / "embedder"))
    for name, weights in theirs.items():
        np.testing.assert_allclose(ours[name], weights, rtol=0.1, atol=0.05, err_msg=name)


def test_a_classifiers_bundle(stored, scores):
    assert first_guess(stored / "classifier-bundle") == pytest.approx(scores["classifier"], abs=0.01)


def test_a_finished_classifier_exports(stored, scores, tmp_path):
    assert main(["export", str(stored / "classifier" / "cnn.safetensors"), f"--out={tmp_path / 'new'}"]) == 0
    assert first_guess(tmp_path / "new") == pytest.approx(scores["classifier"], abs=0.01)


def test_an_interrupted_classifier_resumes(stored):
    def finish(folder):
        steps, budget = [], Budget(128 * 20)
        networks, data = candidates_from(["cnn"]), session.two_walkers()
        [result] = compare(
            networks, data, stored / folder, budget, on_step=lambda _, step, __: steps.append(step)
        )
        return steps, result.scores.scores

    (resumed_steps, resumed), (further_steps, unbroken) = finish("classifier-resumable"), finish("classifier")
    assert (resumed_steps, further_steps) == ([19, 20], [])
    np.testing.assert_allclose(resumed, unbroken, atol=0.01)


def test_a_gaze_model(stored, scores):
    llrs = GazeRecogniser.load(stored / "people.gaze").mean_llrs(session.probe_look())
    assert llrs == pytest.approx(scores["gaze"], abs=0.01)
