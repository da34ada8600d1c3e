"""model.pack, and the C runtime beside the Python one. ports/c has the tests that need no Python runtime."""

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from gaitauth.export.mobile_graph import mobile_graphs
from gaitauth.export.packed import OtherNetworkError, packed_model
from gaitauth.export.packed.native import NativeModel, compiler
from gaitauth.firmware_sim.scenario.walkers import SyntheticWalker

import gaitauth
from gaitauth.datasets.loading import load_dataset
from gaitauth.export import packed
from gaitauth.networks.back_end import BackEndShape
from gaitauth.networks.embedder import Embedder
from gaitauth.networks.mobile import MobileShape
from gaitauth.runtime.model.encoder import EMBEDDING, INPUT, open_graph
from gaitauth.runtime.model.model import shipped_folder
from gaitauth.runtime.model.pack import packed, weights_of
from gaitauth.runtime.signal.windows import without_gyro
from gaitauth.training.validation import rhythmic_windows
from ports.c.tests.player import Library

PORT = Path(__file__).parents[2] / "ports" / "c"


@pytest.fixture(scope="module")
def windows():
    return rhythmic_windows([SyntheticWalker(seed).walk(15) for seed in range(4)])


@pytest.fixture(scope="module")
def player(native_library, tmp_path_factory):
    program = tmp_path_factory.mktemp("player") / "player"
    source = PORT / "tests" / "player.c"
    subprocess.run(
        [*compiler(), f"-I{PORT / 'include'}", source, native_library._name, "-o", program], check=True
    )
    return lambda model: Library([program], model.folder / "model.pack")


def whole(recording):
    """As the player takes samples."""
    acc, gyro = (
        None if each is None else each.astype("f").tobytes() for each in (recording.acc, recording.gyro)
    )
    return False, recording.time_s.tobytes(), acc, gyro


def decisions(library, profile, recording):
    library.call("start", "balanced", None, 0, 0, False, 0.0, profile.to_bytes())
    return library.call("push", *whole(recording))["decisions"]


def random_graph(windows, shape, back_end):
    torch.manual_seed(0)
    network = Embedder("mobile", shape, back_end).eval()
    for name, buffer in network.back_end.named_buffers():
        if name.startswith(("plain", "gyro")):
            buffer.normal_(std=0.3)
    return mobile_graphs(network, windows)[1]


def test_the_shipped_pack_is_the_shipped_graphs(model, windows):
    ours, shipped = (
        packed_model(model.graph_path.read_bytes(), model.manifest, windows),
        (model.folder / "model.pack").read_bytes(),
    )
    assert packed(model.manifest, weights_of(shipped)) == shipped and len(ours) == len(shipped) <= 500_000
    # Tables of sines may differ in their last bit from one machine to another.
    assert (np.frombuffer(ours, "<u4") != np.frombuffer(shipped, "<u4")).mean() < 0.1


def test_c_runs_a_network_of_other_sizes(model, windows, native_library):
    shape = MobileShape(width=24, key_width=8, pooled_width=40, bins=32, channel_width=16)
    graph = random_graph(windows, shape, BackEndShape(signature_size=20, embedding_size=36, anchors=10))
    native = NativeModel(
        native_library, packed_model(graph, model.manifest | {"embedding_size": 36}, windows)
    )
    tried = np.concatenate([windows[::5], without_gyro(windows[::5])])
    found = np.empty((len(tried), 36), np.float32)
    for window, embedding in zip(tried, found, strict=True):
        native.encoder(window, embedding)()
    assert (found * open_graph(graph).run([EMBEDDING], {INPUT: tried})[0]).sum(axis=1).min() > 0.99


def test_other_networks_are_refused(model, windows):
    narrow = random_graph(windows, MobileShape(width=20, channel_width=16), BackEndShape(16, 128, 8))
    for graph in (narrow, (shipped_folder() / "mobile-1" / "model.onnx").read_bytes()):
        with pytest.raises(OtherNetworkError, match="only mobile-2"):
            packed_model(graph, model.manifest, windows)


def test_weights_that_differ_from_the_graph_are_not_written(model, windows, monkeypatch):
    weights = bytearray(weights_of((model.folder / "model.pack").read_bytes()))
    weights[100:600] = bytes(500)  # within the first convolution
    monkeypatch.setattr(packed, "packed_weights", lambda graph: bytes(weights))
    with pytest.raises(gaitauth.ModelError, match="differ from the ONNX graph"):
        packed_model(model.graph_path.read_bytes(), model.manifest, windows)


def test_a_damaged_pack_is_not_described_again(model):
    with pytest.raises(gaitauth.ModelError, match="damaged"):
        weights_of((model.folder / "model.pack").read_bytes()[:-1])


def test_a_new_calibration_reaches_c(model, owner, player, tmp_path):
    line, walk = model.calibration.gyro, SyntheticWalker(0).walk(10)
    stricter = replace(model.calibration, gyro=replace(line, neutral=line.neutral + 3 / line.slope))
    model.recalibrated(stricter).save(tmp_path)
    with player(model) as before, player(gaitauth.load_model(tmp_path)) as after:
        scores = [[each["score"] for each in decisions(library, owner, walk)] for library in (before, after)]
    assert np.subtract(*scores) == pytest.approx([3] * 6)


@pytest.mark.filterwarnings("ignore::gaitauth.TwoWalkersWarning")
def test_c_enrols_and_decides_as_python_does_on_real_walks(model, player, real_data):
    people = load_dataset("bbmas", real_data / "data", lambda id_: id_ in ("14", "50", "86")).people
    walks = [[take.recording for take in takes if take.carry == "leg"] for takes in people.values()]
    with player(model) as library:
        for (first, second), (_, thief) in zip(walks, [*walks[1:], walks[0]], strict=True):
            theirs = gaitauth.enroll(model, first)
            ours = gaitauth.Profile.from_bytes(library.bytes("recordings", None, *whole(first)))
            assert ours.walking_s == pytest.approx(theirs.walking_s, abs=3)
            assert (ours.prototypes.vectors[:, 0] * theirs.prototypes.vectors[:, 0]).sum(axis=1).min() > 0.99
            for walk, last in ((second, "accepted"), (thief, "rejected")):
                expected = gaitauth.Authenticator(model, [ours]).push(walk.time_s, walk.acc, walk.gyro)
                found = decisions(library, ours, walk)
                pairs = list(zip(found, expected, strict=True))
                assert (
                    np.mean(
                        [
                            one["state"] == other.state and one["reason"] == other.reason
                            for one, other in pairs
                        ]
                    )
                    > 0.98
                )
                assert last in [each["state"] for each in found]
