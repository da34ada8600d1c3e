"""model.pack, and the C runtime beside the Python one. ports/c has the tests that need no Python runtime."""

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from gaitauth.export.embedder_graph import EmbedderGraphs
from gaitauth.export.packed import OtherNetworkError, checked_weights
from gaitauth.export.packed.native import NativeModel, compiler
from gaitauth.firmware_sim.scenario.walkers import SyntheticWalker

import gaitauth
from gaitauth.datasets.loading import load_dataset
from gaitauth.networks.back_end import BackEndShape
from gaitauth.networks.embedder import Embedder
from gaitauth.networks.mobile import MobileShape
from gaitauth.runtime.model.encoder import EMBEDDING, INPUT, open_graph
from gaitauth.runtime.model.pack import packed, weights_of
from gaitauth.runtime.signal.windows import without_gyro
from gaitauth.training.checkpoint import Checkpoint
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


def random_network(windows, shape, back_end):
    """With its int8 graph."""
    torch.manual_seed(0)
    network = Embedder("mobile", shape, back_end).eval()
    for name, buffer in network.named_buffers():
        if name.startswith(("back_end.plain", "back_end.gyro")):
            buffer.normal_(std=0.3)
    graphs = EmbedderGraphs(network)
    return network, graphs.graph(graphs.grids(windows))


def test_the_shipped_pack_holds_the_shipped_weights(model, windows):
    ours = checked_weights(Checkpoint.load(model.folder).network, model.graph_path.read_bytes(), windows)
    shipped = (model.folder / "model.pack").read_bytes()
    assert packed(model.manifest, weights_of(shipped)) == shipped and len(shipped) <= 500_000
    # Tables of sines may differ in their last bit from one machine to another.
    assert (np.frombuffer(ours, "<u4") != np.frombuffer(weights_of(shipped), "<u4")).mean() < 0.1


@pytest.mark.parametrize("depth", [1, 2, 8])
def test_c_runs_a_network_of_other_sizes(model, windows, native_library, depth):
    shape = MobileShape(width=24, key_width=8, pooled_width=40, bins=32, channel_width=16, depth=depth)
    network, graph = random_network(
        windows, shape, BackEndShape(signature_size=20, embedding_size=36, anchors=10)
    )
    assert len(network.streams.temporal.layers) == depth + 1
    pack = packed(model.manifest | {"embedding_size": 36}, checked_weights(network, graph, windows))
    native, tried = (
        NativeModel(native_library, pack),
        np.concatenate([windows[::5], without_gyro(windows[::5])]),
    )
    found = np.empty((len(tried), 36), np.float32)
    for window, embedding in zip(tried, found, strict=True):
        native.encoder(window, embedding)()
    assert (found * open_graph(graph).run([EMBEDDING], {INPUT: tried})[0]).sum(axis=1).min() > 0.99


def test_c_refuses_more_layers_than_it_has_room_for(model, windows, native_library, monkeypatch):
    monkeypatch.setattr("gaitauth.export.packed.writing.MAX_LAYERS", 99)
    network, graph = random_network(windows, MobileShape(width=8, depth=9), BackEndShape(16, 128, 8))
    with pytest.raises(gaitauth.ModelError, match="sizes are beyond"):
        NativeModel(native_library, packed(model.manifest, checked_weights(network, graph, windows)))


@pytest.mark.parametrize(
    ("shape", "back_end", "why"),
    [
        (MobileShape(width=20), BackEndShape(16, 128, 8), "multiples of 8"),
        (MobileShape(width=8, depth=9), BackEndShape(16, 128, 8), "depth is over 8"),
        (MobileShape(width=8), None, "back end"),
    ],
)
def test_other_networks_are_left_to_the_host(windows, shape, back_end, why):
    with pytest.raises(OtherNetworkError, match=why):
        checked_weights(*random_network(windows, shape, back_end), windows)


def test_weights_that_differ_from_the_graph_are_not_written(model, windows):
    network = Checkpoint.load(model.folder).network
    network.streams.temporal.stem[0].kernel.data[:12] = 0
    with pytest.raises(gaitauth.ModelError, match="differ from the ONNX graph"):
        checked_weights(network, model.graph_path.read_bytes(), windows)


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
