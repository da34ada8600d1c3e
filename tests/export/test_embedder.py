import io

import numpy as np
import onnx
import pytest
import torch

from export import embedder
from export.embedder_graph import EmbedderGraphs
from export.graph import grids_of
from export.parity import int8_share, measure
from firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth import Authenticator, GaitAuthError, enroll, load_model
from gaitauth.cli import main
from gaitauth.evaluation import provenance
from gaitauth.networks.embedder import Embedder
from gaitauth.runtime.model.encoder import INPUT, open_graph
from gaitauth.runtime.model.model import shipped_folder
from gaitauth.training.checkpoint import Checkpoint, space_id
from gaitauth.training.not_walking import machine_motion
from gaitauth.training.split import load_split
from gaitauth.training.validation import ValidationSet, rhythmic_windows, run_network
from tests.streams import OWNER, THIEF, Phone, states, write_people

MOST_BYTES = {"mobile-1": 610_000, "mobile-2": 500_000}


@pytest.fixture(scope="module", params=MOST_BYTES)
def bundle(request):
    return load_model(shipped_folder() / request.param)


@pytest.fixture(scope="module")
def shipped(bundle):
    return Checkpoint.load(bundle.folder)


@pytest.fixture(scope="module")
def windows():
    return rhythmic_windows([SyntheticWalker(seed).walk(15, gyro=seed > 1) for seed in range(4)])


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    return str(write_people(tmp_path_factory.mktemp("people"), 6))


def assert_equals_torch(graph, network, windows):
    with torch.no_grad():
        expected = network.encode(torch.from_numpy(windows))
    for name, ours in zip(expected, open_graph(graph).run(list(expected), {INPUT: windows}), strict=True):
        assert np.abs(ours - expected[name].numpy()).max() < 1e-4, name


def assert_catches_a_thief(model):
    phone = Phone(Authenticator(model, [enroll(model, [OWNER.walk(40)])]))
    assert states(phone.walk(OWNER, 20) + phone.walk(THIEF, 30)) == ["unknown", "accepted", "rejected"]


def test_the_shipped_graph_is_small_int8_and_portable(bundle):
    data = bundle.graph_path.read_bytes()
    graph = onnx.load_from_string(data)
    onnx.checker.check_model(graph, full_check=True)
    needed = [bundle.folder / name for name in ("bundle.json", *bundle.manifest["files"])]
    assert sum(each.stat().st_size for each in needed) <= MOST_BYTES[bundle.folder.name]
    assert int8_share(data) > 0.8
    assert (graph.ir_version, [(each.domain, each.version) for each in graph.opset_import]) == (8, [("", 17)])
    assert not {"DFT", "STFT"} & {node.op_type for node in graph.graph.node}
    weights = [
        onnx.numpy_helper.to_array(each) for each in graph.graph.initializer if each.data_type == each.INT8
    ]
    assert max(np.abs(each.astype(int)).max() for each in weights) * 255 * 2 < 2**15  # no overflow on AVX2


def test_the_shipped_weights_are_the_shipped_graphs(bundle, shipped, windows):
    assert space_id(shipped.network.state_dict()) == bundle.space_id
    assert (bundle.embed(windows)[0] * run_network(shipped.network, windows)[0]).sum(axis=1).mean() > 0.99


def test_a_window_is_embedded_alike_in_any_batch(bundle, windows):
    alone = np.concatenate([bundle.embed(each[None])[0] for each in windows])
    assert (alone * bundle.embed(windows)[0]).sum(axis=1).min() > 0.999


def test_the_float_graph_equals_torch(shipped, windows):
    assert_equals_torch(EmbedderGraphs(shipped.network).graph(), shipped.network, windows)


def test_the_shipped_graph_is_what_the_export_writes(model, windows):
    stored = model.graph_path.read_bytes()
    written = EmbedderGraphs(Checkpoint.load(model.folder).network).graph(grids_of(stored))
    assert onnx.load_from_string(written).graph.node == onnx.load_from_string(stored).graph.node
    [embeddings] = open_graph(written).run(["embedding"], {INPUT: windows})
    assert (embeddings * model.embed(windows)[0]).sum(axis=1).min() > 0.999


@pytest.mark.filterwarnings("ignore")
def test_torchs_own_exporter_takes_the_shipped_embedder(shipped, windows):
    graph, example = io.BytesIO(), (torch.from_numpy(windows[:1]),)
    batched = {"input_names": [INPUT], "dynamic_axes": {INPUT: {0: "batch"}}}
    torch.onnx.export(shipped.network, example, graph, dynamo=False, **batched)
    found = open_graph(graph.getvalue()).run(None, {INPUT: windows})
    for ours, expected in zip(found, run_network(shipped.network, windows), strict=True):
        assert np.abs(ours - expected).max() < 1e-4


def test_the_papers_network_exports(windows):
    torch.manual_seed(0)
    network = Embedder("paper").eval()
    graphs = EmbedderGraphs(network)
    assert_equals_torch(graphs.graph(), network, windows[::4])
    assert int8_share(graphs.graph(graphs.grids(windows[::4]))) > 0.8


def test_walkers_are_walking_on_a_leg_and_machines_are_not_walking():
    model = load_model(shipped_folder() / "mobile-2")
    walks = model.encode(rhythmic_windows([SyntheticWalker(seed).walk(15) for seed in range(3)]))
    assert model.is_walking(walks).all()
    assert not walks["carry"].argmax(axis=1).any()
    machines = machine_motion(np.random.default_rng(1), 200, 128).numpy()
    assert model.is_walking(model.encode(machines)).mean() < 0.05


def test_a_tiny_fine_tune_exports_and_streams(bundle, people, tmp_path, capsys, monkeypatch):
    if not bundle.tells_carry:
        monkeypatch.setattr(
            "gaitauth.lab.write_vectors", lambda folder: None
        )  # which are slow, and once will do
    run, out = (str(tmp_path / name) for name in ("run", "bundle"))
    quick = ["--steps=3", *(["--set=back_end.anchor_steps=20"] if bundle.tells_carry else [])]
    assert main(["train", "--start-from", bundle.folder.name, "--folder", people, *quick, "--out", run]) == 0
    assert main(["export", run, "--folder", people, "--out", out]) == 0
    printed = capsys.readouterr().out
    assert "Mean cosine to torch 0.99" in printed
    assert "Starting model" in printed
    tuned = load_model(out)
    assert (tuned.folder / "vectors.json").exists() == bundle.tells_carry
    assert tuned.space_id != bundle.space_id
    assert (tuned.encoder.outputs, tuned.predecessors) == (bundle.encoder.outputs, ())
    ours, theirs = (provenance.record_of(each)[provenance.TRAINED] for each in (tuned, bundle))
    assert ours["public"] == theirs["public"]
    assert len(ours["marks"]) > len(theirs["marks"])
    assert_catches_a_thief(tuned)
    assert main(["export", run, "--folder", people, "--out", out]) == 2


def test_a_graph_that_fails_its_check_is_not_written(shipped, tmp_path, monkeypatch):
    other = shipped.recipe.embedder().eval()
    monkeypatch.setattr(embedder, "EmbedderGraphs", lambda _: EmbedderGraphs(other))
    split = load_split(shipped.recipe, None, write_people(tmp_path / "people", 4, duration_s=20))
    with pytest.raises(GaitAuthError, match=r"mean cosine.*Next: train for more --steps"):
        embedder.export_embedder(shipped, split, tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_the_shipped_graph_agrees_with_torch_on_real_walks(bundle, shipped, real_data):
    recipe = shipped.recipe.model_copy(update={"datasets": ("bbmas",)})
    validation = ValidationSet.of(load_split(recipe, real_data / "data").validation)
    exact = EmbedderGraphs(shipped.network).graph()
    parity = measure(shipped.network, exact, bundle.graph_path.read_bytes(), validation)
    assert parity.cosine >= 0.995
    assert abs(parity.int8_eer - parity.torch_eer) <= 0.005
    parity.require()
