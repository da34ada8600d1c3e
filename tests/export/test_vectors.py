import base64
import json
from dataclasses import replace

import numpy as np
import pytest

import gaitauth
from export.ort_format import ORT_GRAPH, write_ort
from export.vectors import VECTORS, margins, write_vectors
from export.vectors.cases import cases_for
from export.vectors.replay import RECORDED, Player
from export.vectors.streams import Stream, unpack
from export.vectors.table import PROBABILITIES, STRIDE, stand_in
from gaitauth.runtime.decision import lapse, trust, vouching
from gaitauth.runtime.model.encoder import INPUT, open_graph
from gaitauth.runtime.model.model import shipped_folder
from gaitauth.runtime.profile.prototypes import unit

STALE = "write the vectors again: python -m export.vectors models/NAME"
SHIPPED = sorted(path.parent for path in shipped_folder().glob("*/bundle.json"))


def differences(actual, expected, tolerances, path=()):
    """Where `actual` departs from `expected`, by the rules of docs/porting.md."""
    if expected == margins.ANYTHING:
        return []
    if isinstance(expected, dict | list):
        keys = expected if isinstance(expected, dict) else range(len(expected))
        if type(actual) is not type(expected) or (
            isinstance(expected, list) and len(actual) != len(expected)
        ):
            return [path]
        found = actual.get if isinstance(actual, dict) else actual.__getitem__
        return [at for key in keys for at in differences(found(key), expected[key], tolerances, (*path, key))]
    tolerance = next((tolerances[key] for key in path if key in tolerances), None)
    if tolerance is None or actual is None or expected is None:
        return [] if actual == expected else [path]
    if isinstance(expected, str):
        actual, expected = (
            np.frombuffer(base64.b64decode(x), np.int8).astype(int) for x in (actual, expected)
        )
    return (
        []
        if np.shape(actual) == np.shape(expected) and np.all(abs(actual - expected) <= tolerance)
        else [path]
    )


def asked(cases):
    return {
        name: [{key: value for key, value in step.items() if key not in RECORDED} for step in steps]
        for name, steps in cases.items()
    }


def failures(model, vectors, part):
    player = Player(model, vectors)
    return [
        (name, *path)
        for name, steps in vectors["cases"].items()
        for path in differences(
            player.play(steps), [step[part] for step in steps], vectors["tolerances"][part]
        )
    ]


@pytest.fixture(scope="module", params=SHIPPED, ids=lambda folder: folder.name)
def model(request):
    return gaitauth.load_model(request.param)


@pytest.fixture(scope="module")
def vectors(model):
    return json.loads((model.folder / VECTORS).read_text())


@pytest.fixture(scope="module")
def moving(model, vectors):
    """Each window that passes the gate, and its row of the graph's table."""
    return [
        (window.samples, vectors["graph"][row])
        for fields in vectors["streams"].values()
        for window, row in zip(
            Stream.from_json(fields).windows(model.framing), fields["windows"]["row"], strict=True
        )
        if row is not None
    ]


def test_the_shipped_vectors_belong_to_the_shipped_bundle(model, vectors):
    assert vectors["bundle_checksum"] == model.manifest["checksum"], STALE
    assert asked(vectors["cases"]) == cases_for(model), STALE
    assert (model.folder / VECTORS).stat().st_size < 1_600_000


def test_streams_give_the_expected_windows(model, vectors, moving):
    for fields in vectors["streams"].values():
        windows, expected = Stream.from_json(fields).windows(model.framing), fields["windows"]
        assert [window.end_s for window in windows] == pytest.approx(expected["end_s"], abs=1e-5)
        assert [window.reason for window in windows] == expected["reason"]
        assert [window.has_gyro for window in windows] == expected["has_gyro"]
        assert [window.samples is None for window in windows] == [row is None for row in expected["row"]]
    for samples, row in moving:
        assert samples.ravel()[::STRIDE] == pytest.approx(unpack(row["input"], "<f4"), abs=1e-3)


@pytest.mark.parametrize("graph", ["model.onnx", ORT_GRAPH])
def test_both_forms_of_the_graph_give_the_expected_outputs(model, vectors, moving, graph):
    windows = np.array([samples for samples, _ in moving])
    told = [name for name in PROBABILITIES if name in model.encoder.outputs]
    embeddings, *probabilities = open_graph(model.folder / graph).run(["embedding", *told], {INPUT: windows})
    expected = unit(np.array([unpack(row["embedding"], "i1") for _, row in moving], float))
    assert (embeddings * expected).sum(axis=1).min() >= vectors["tolerances"]["cosine"]
    for name, found in zip(told, probabilities, strict=True):
        assert np.abs(found - [row[name] for _, row in moving]).max() <= vectors["tolerances"]["walking"]


def test_the_stored_embeddings_give_exactly_the_expected_results(model, vectors):
    assert failures(stand_in(model, vectors), vectors, "expect") == [], STALE


def test_this_engine_gives_the_firm_results(model, vectors):
    assert failures(model, vectors, "firm") == [], STALE


@pytest.mark.parametrize(
    ("owner", "rule", "wrong", "case"),
    [
        (trust.Trust, "lapse", lambda *_: None, "acceptance lapses at rest"),
        (trust.Trust, "handicap", lambda *_: 0.0, "many profiles"),
        (lapse.Lapse, "settle", lambda *_: None, "a confirmation 300 s ahead"),
        (trust.Trust, "resume", lambda *_: None, "a thief who keeps restarting"),
        (vouching, "likeness_of_parts", lambda _: 1.0, "two walkers teach nothing"),
        (vouching, "PROVISIONAL_LIFE", 13, "what is provisional expires, and is bounded"),
        (vouching, "HELD_SAMPLES", 32 * 64, "only the end of a long walk is held"),
        (vouching, "VOUCH_WITHIN_S", 63.0, "a proof vouches for the minute before it"),
    ],
)
def test_the_vectors_catch_a_wrong_rule(model, vectors, monkeypatch, owner, rule, wrong, case):
    monkeypatch.setattr(owner, rule, wrong)
    assert failures(stand_in(model, vectors), vectors | {"cases": {case: vectors["cases"][case]}}, "expect")


def test_the_cases_reach_every_reason_and_carry(model, vectors):
    """The made-up walks must look to the model like what they stand for, or a rule would go untested."""
    reached = json.dumps([step["firm"] for steps in vectors["cases"].values() for step in steps])
    untold = {"unfamiliar carry", "unfamiliar stairs", "running", "snatched", "unclear", *gaitauth.Carry}
    beyond = set() if model.tells_carry else untold
    assert [each for each in {*gaitauth.Reason, *gaitauth.Carry} - beyond if f'"{each}"' not in reached] == []


def test_a_result_near_a_tie_is_left_open():
    runs = [
        {"state": ["unknown", last], "scores": [1.0, x]} for last, x in (("unknown", 2.0), ("accepted", 2.5))
    ]
    assert margins.common(runs[0], runs[1:], {"scores": 0.1}) == {
        "state": ["unknown", "?"],
        "scores": [1.0, "?"],
    }


def test_a_model_that_sees_no_walking_still_gets_its_files(tmp_path):
    model = gaitauth.load_model()
    model.recalibrated(replace(model.calibration, walking=1.5)).save(tmp_path)
    written = json.loads(write_vectors(tmp_path).read_text())
    assert written["cases"]["enrolment"][0]["expect"] == {"error": "NotEnoughWalkingError"}
    assert failures(gaitauth.load_model(tmp_path), written, "firm") == []
    assert write_ort(tmp_path).read_bytes()[4:8] == b"ORTM"
