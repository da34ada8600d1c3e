import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.svm import SVC

from gaitauth.gaze import MAX_LLR, Doubt, GazeRecogniser, GazeTrial, svm
from gaitauth.gaze.synthetic import SyntheticViewer
from gaitauth.runtime.errors import InputError, ModelError

VIEWERS = {"owner": SyntheticViewer(1), "viewer-2": SyntheticViewer(2), "viewer-3": SyntheticViewer(3)}
TIME_S = np.arange(500) / 250


def looks(duration_s, seed):
    return [viewer.look(duration_s, seed=seed) for viewer in VIEWERS.values()]


@pytest.fixture(scope="module")
def recogniser():
    return GazeRecogniser().fit(looks(30, seed=0), VIEWERS)


@pytest.mark.parametrize("people", [2, 4])
def test_margins_equal_those_of_scikit_learn(people):
    person = np.arange(120) % people
    events = np.random.default_rng(0).normal(person[:, None], 1.5, (120, 3))
    ours = svm.PairwiseSvm.fit(events, person)
    theirs = SVC(C=svm.PENALTY, gamma=float(ours.gamma), decision_function_shape="ovo")
    expected = theirs.fit(ours.standardise(events), person).decision_function(ours.standardise(events[:3]))
    margins = ours.margins(events[:3])[np.triu_indices(people, 1)]
    assert margins == pytest.approx((-1 if people == 2 else 1) * expected.mean(axis=0), abs=1e-6)


def test_people_are_named_from_new_trials(recogniser):
    trials = looks(2, seed=1)
    assert recogniser.predict(trials) == list(VIEWERS) == list(recogniser.people)
    assert np.array_equal(recogniser.scores(trials) > 0, np.eye(3))
    assert recogniser.scores([]).shape == (0, 3)


def test_two_people_without_kinematic_features(tmp_path):
    GazeRecogniser(kinematic=False).fit(looks(16, seed=0)[:2], np.array([7, 3])).save(tmp_path / "two")
    loaded = GazeRecogniser.load(tmp_path / "two")
    assert not loaded.kinematic
    assert loaded.predict(looks(4, seed=1)[:2]) == [7, 3]


def test_evidence_is_timed_bounded_and_takes_the_right_side(recogniser):
    own, other = (VIEWERS[name].look(6, seed=2, start_s=100) for name in ("owner", "viewer-2"))
    times_s, llrs = np.transpose(recogniser.evidence(own, "owner"))
    assert times_s == pytest.approx([101.996, 103.996, 105.996])
    assert 0 < llrs.mean() <= llrs.max() <= MAX_LLR
    assert all(-MAX_LLR <= llr < 0 for _, llr in recogniser.evidence(other, "owner"))


def test_doubt_forgives_an_odd_glance_but_saves_up_little():
    doubt = Doubt()
    assert [doubt.net(llr) for llr in (-1, 2, -1, -3)] == [-1, 0, 0, -2]
    assert [doubt.net(llr) for llr in [3] * 100 + [-3] * 4][-4:] == [0, 0, -3, -3]


@pytest.mark.parametrize("value", [np.nan, 1.0])
def test_a_lost_or_frozen_tracker_gives_no_evidence(recogniser, value):
    trial = GazeTrial(TIME_S, np.full((500, 2), value))
    assert recogniser.evidence(trial, "owner") == []
    assert recogniser.predict([trial]) == [None]


@pytest.mark.parametrize("noise_deg", [1e-4, 0.01, 0.1, 1, 10])
def test_sensor_noise_counts_for_nobody(recogniser, noise_deg):
    trials = [GazeTrial(TIME_S, xy) for xy in np.random.default_rng(0).normal(0, noise_deg, (5, 500, 2))]
    assert not (recogniser.llrs(trials) > 0).any()


def test_people_who_cannot_be_told_apart_give_weak_evidence():
    one = VIEWERS["owner"]
    twins = GazeRecogniser().fit([one.look(30, seed=seed) for seed in range(3)], "abc")
    assert np.abs(twins.llrs(one.look(20, seed=9).pieces())).mean() < 0.4


def test_a_saved_recogniser_gives_the_same_answers_without_scikit_learn(recogniser, tmp_path):
    recogniser.save(tmp_path / "people.gaze")
    script = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from gaitauth.gaze import GazeRecogniser, synthetic\n"
        "print(GazeRecogniser.load(sys.argv[1]).llrs([synthetic.SyntheticViewer(4).look()])[0].tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "people.gaze"])
    assert json.loads(printed) == pytest.approx(recogniser.llrs([SyntheticViewer(4).look()])[0])


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("header", lambda old: str(old).replace('"gaze_format": 1', '"gaze_format": 2'), "format 2"),
        ("header", lambda old: str(old).replace('"owner", ', ""), "do not fit"),
        ("fixation_bias", lambda old: old * np.nan, "do not fit"),
        ("fixation_owners", lambda old: old + 1, "do not fit"),
        ("saccade_vectors", lambda old: old.astype(object), "damaged"),
    ],
)
def test_an_altered_file_is_refused(recogniser, tmp_path, name, change, message):
    path = tmp_path / "people.npz"
    recogniser.save(path)
    with np.load(path) as archive:
        arrays = {**archive, name: change(archive[name])}
    np.savez(path, **arrays)
    with pytest.raises(ModelError, match=message):
        GazeRecogniser.load(path)


def test_a_missing_or_cut_file_is_refused(recogniser, tmp_path):
    path = tmp_path / "people.gaze"
    with pytest.raises(ModelError, match="cannot read"):
        GazeRecogniser.load(path)
    recogniser.save(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ModelError, match="damaged"):
        GazeRecogniser.load(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: GazeRecogniser().fit(looks(2, 0), ["a", "b"]), "one name for each"),
        (lambda _: GazeRecogniser().fit(looks(2, 0), "aaa"), "2 to 200 people"),
        (lambda _: GazeRecogniser().fit(looks(2, 0), "aab"), "'a' has 2, 'b' has 1"),
        (
            lambda fitted: fitted.predict([SyntheticViewer(1, rate_hz=500).look()]),
            "500 Hz cannot be compared",
        ),
        (lambda fitted: fitted.predict(looks(2, 0)[0]), "list of trials"),
        (lambda fitted: fitted.evidence(looks(2, 0)[0], "nobody"), "not among"),
    ],
)
def test_mistakes_are_explained(recogniser, call, message):
    with pytest.raises(InputError, match=message):
        call(recogniser)


def test_an_unfitted_recogniser_says_so():
    with pytest.raises(ModelError, match="knows nobody"):
        GazeRecogniser().predict(looks(2, 0))
