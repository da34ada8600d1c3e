import shutil

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnx.numpy_helper import to_array

from export import classifier as exporter
from export.classifier import export_classifier, float_graph
from export.tracing import int8_graph
from gaitauth.comparison.candidates import logits_of
from gaitauth.networks import NETWORKS, build
from gaitauth.runtime.errors import ModelError, WriteError


def run(graph, windows):
    return onnxruntime.InferenceSession(graph).run(None, {"windows": windows})[0]


@pytest.mark.parametrize("name", [name for name in NETWORKS if name not in ("cnn", "rnn", "vanilla")])
def test_each_kind_of_network_exports_for_any_batch(name, closed_set):
    torch.manual_seed(0)
    network, windows = build(name, people=30), closed_set.test[:5]
    graph = float_graph(network, 80)
    np.testing.assert_allclose(run(graph, windows), logits_of(network, windows), atol=1e-4)
    if name == "paper":
        small = int8_graph(graph, closed_set.train[::200])
        assert len(small) < 0.4 * len(graph)
        # Loose, because an untrained network's lags are all nearly tied.
        assert np.corrcoef(run(small, windows).ravel(), run(graph, windows).ravel())[0, 1] > 0.8
        np.testing.assert_allclose(run(small, windows[2:3]), run(small, windows)[2:3], atol=0.05)


def test_the_graph_is_portable_int8_that_cannot_overflow(classifier_bundle):
    model = onnx.load(classifier_bundle / "model.onnx")
    assert (model.ir_version, [(each.domain, each.version) for each in model.opset_import]) == (8, [("", 17)])
    assert {node.domain for node in model.graph.node} == {""}
    stored = [to_array(each) for each in model.graph.initializer]
    weights = np.concatenate([each.ravel() for each in stored if each.dtype == np.int8])
    assert weights.size > 0.8 * sum(each.size for each in stored)
    assert 2 * 255 * np.abs(weights.astype(int)).max() < 2**15


def test_a_graph_that_strays_is_not_written(cnn_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(exporter, "int8_graph", lambda graph, windows: int8_graph(graph, windows / 50))
    with pytest.raises(ModelError, match="strays from torch"):
        export_classifier(cnn_checkpoint, tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_it_needs_its_windows_and_replaces_nothing_unasked(cnn_checkpoint, classifier_bundle, tmp_path):
    with pytest.raises(WriteError, match="already holds a bundle"):
        export_classifier(cnn_checkpoint, classifier_bundle)
    with pytest.raises(ModelError, match="export checks itself on those windows"):
        export_classifier(shutil.copy(cnn_checkpoint, tmp_path), tmp_path / "bundle")
