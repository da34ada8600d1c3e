"""An embedder as ONNX. Each function mirrors a torch module, and `parity` checks that they agree."""

from typing import Any

import numpy as np

from gaitauth.networks.autocorrelation import wrapped_offsets
from gaitauth.networks.front_end import CHANNEL_SCALES, HEADING_SAMPLES, POWER_FLOOR, REST
from gaitauth.runtime.model.encoder import CARRY, DETECTORS, EMBEDDING, INPUT, WALKING
from gaitauth.runtime.signal.recording import GRAVITY_MS2
from gaitauth.runtime.signal.resampling import RATE_HZ, WINDOW
from gaitauth.runtime.terms import CARRIES

from . import folded
from .back_end_graph import back_end
from .folded import array
from .graph import Graph, Outputs, measured_grids
from .quantisation import Grids
from .tracing import float_graph, with_int8_weights

_MASKED = -1e4


def body_frame(graph: Graph, windows: str) -> str:
    acc, _ = graph.split(windows, [3, 3], axis=2)
    # The axes are normalised together at the end. Until then, dividing by gravity keeps them near 1.
    up = graph.op("MatMul", graph.constant(np.full((1, WINDOW), 1 / (WINDOW * GRAVITY_MS2))), acc)
    vertical = graph.op("MatMul", up, graph.swap(acc))
    recent = graph.op("AveragePool", vertical, kernel_shape=[HEADING_SAMPLES], pads=[HEADING_SAMPLES - 1, 0])
    # v @ crossing is the cross product of `up` with v.
    levi_civita = np.cross(np.eye(3)[:, None], np.eye(3)[None]).reshape(3, 9)
    crossing = graph.reshape(graph.op("MatMul", up, graph.constant(levi_civita)), 0, 3, 3)
    sideways = graph.op("MatMul", graph.op("MatMul", recent, acc), crossing)
    axes = graph.op("Concat", up, graph.op("MatMul", sideways, graph.swap(crossing)), sideways, axis=1)
    turned = graph.op("MatMul", graph.reshape(windows, 0, 2 * WINDOW, 3), graph.swap(graph.unit(axes)))
    return graph.reshape(turned, 0, WINDOW, 6)


def _autocorrelation(graph: Graph, x: str, mixer: folded.Lags, tokens: int) -> str:
    (matrix, bias), width = mixer.projection, mixer.key_width
    projected = graph.project(x, matrix, bias)
    query, key, value = graph.split(projected, [width, width, matrix.shape[1]], axis=2)

    diagonals = np.eye(tokens)[wrapped_offsets(tokens).flatten()]
    products = graph.reshape(graph.op("MatMul", key, graph.swap(query)), 0, -1)
    scores = graph.times(products, diagonals / (tokens * width))
    best, lags = graph.ops("TopK", scores, graph.constant([mixer.lags], np.int64), outputs=2)
    shifts = graph.op("Gather", graph.table(diagonals.T), lags)
    circulant = graph.op("MatMul", graph.reshape(graph.op("Softmax", best), 0, 1, -1), shifts)
    return graph.op("MatMul", graph.reshape(circulant, 0, tokens, tokens), value)


def _carried_state(graph: Graph, x: str, mixer: folded.Slots, tokens: int) -> str:
    """Both halves in one masked attention, over the tokens followed by the state's slots."""
    (matrix, bias), width, slots = mixer.projection, mixer.key_width, len(mixer.offsets)
    early, memory_widths = np.arange(tokens) < -(-tokens // 2), [width, matrix.shape[1]]
    bias = np.tile(bias, (tokens, 1))
    bias[~early, width : width + slots] = _MASKED  # the slots read only the first half
    query, written, memory = graph.split(
        graph.project(x, matrix, bias), [width, slots, sum(memory_widths)], axis=2
    )

    summary = graph.op("MatMul", graph.op("Softmax", graph.swap(written)), memory)
    recalled = graph.times(summary, np.pad(mixer.recall, [(width, 0), (0, 0)]))
    carried = graph.op("Add", recalled, graph.constant(mixer.offsets))
    key, value = graph.split(graph.op("Concat", memory, carried, axis=1), memory_widths, axis=2)

    visible = early[:, None] == np.append(early, [False] * slots)
    scores = graph.op("Add", graph.op("MatMul", query, graph.swap(key)), graph.constant(_MASKED * ~visible))
    return graph.op("MatMul", graph.op("Softmax", scores), value)


def _layer(graph: Graph, x: str, layer: Any, tokens: int, name: str) -> str:
    mixer = folded.mixer(layer)
    mix: Any = _autocorrelation if isinstance(mixer, folded.Lags) else _carried_state
    x = graph.add(x, graph.quantised(mix(graph, x, mixer, tokens), f"{name}.mixer"), f"{name}.mixed")
    return graph.add(x, graph.conv(x, folded.cnn(layer), f"{name}.cnn"), name)


def _temporal_stream(graph: Graph, signals: str, stream: Any) -> str:
    # Full-size constants: broadcasting over rows of 6 is ten times slower.
    rest, scales = (graph.constant(np.tile(row, (WINDOW, 1))) for row in (REST, CHANNEL_SCALES))
    x = graph.quantised(graph.op("Mul", graph.op("Sub", signals, rest), scales), "signals")
    for number, step in enumerate(stream.stem):
        x = graph.conv(x, folded.then_norm(step.kernel, step.norm), f"stem{number}", stride=step.stride)
    x = graph.add(x, array(stream.positions.table()), "temporal")
    for number, layer in enumerate(stream.layers):
        x = _layer(graph, x, layer, stream.positions.tokens, f"layer{number}")
    x = graph.conv(x, folded.then_norm(stream.widen.kernel, stream.widen.norm), "widened")
    return graph.token_mean(x, "pooled")


def _basis(graph: Graph, spectra: Any) -> str:
    if graph.grids is None:
        return graph.constant(array(spectra.basis))
    radians = 2 * np.pi * array(spectra.hertz) / RATE_HZ
    phases = graph.op("Mul", graph.constant(np.arange(WINDOW)[:, None]), graph.constant(radians))
    waves = graph.op("Concat", graph.op("Cos", phases), graph.op("Sin", phases), axis=1)
    tapered = graph.op("Mul", waves, graph.constant(array(spectra.taper)[:, None] * 4 / WINDOW))
    return graph.op("Sub", tapered, graph.op("ReduceMean", tapered, axes=[0]))


def _power(graph: Graph, signals: str, spectra: Any) -> str:
    parts = graph.op("MatMul", graph.swap(signals), _basis(graph, spectra))
    return graph.op("Add", *graph.split(graph.op("Mul", parts, parts), [len(spectra.hertz)] * 2, axis=2))


def _channel_stream(graph: Graph, power: str, stream: Any) -> str:
    x = graph.quantised(graph.op("Log", graph.op("Add", power, graph.constant(POWER_FLOOR))), "spectra")
    x = graph.conv(x, folded.spectrum_embedding(stream), "embedded", relu=False)
    x = graph.add(x, array(stream.positions.table()), "channel")
    return graph.reshape(_layer(graph, x, stream.layer, stream.positions.tokens, "channel_layer"), 0, -1)


def _heads(graph: Graph, features: list[str], network: Any) -> tuple[list[str], str]:
    """Each part's unit vector, and the logits."""
    vectors, logits = [], []
    for x, head, part in zip(features, folded.heads(network), network.parts, strict=True):
        vector, share = graph.split(graph.dense(x, head), [part.size, len(head.bias) - part.size], axis=1)
        vectors.append(graph.unit(vector))
        logits.append(share)
    return vectors, graph.op("Add", *logits) if len(logits) > 1 else logits[0]


def _embedder(graph: Graph, network: Any, traced_streams: bytes | None) -> Outputs:
    signals, power = body_frame(graph, INPUT), None
    if traced_streams:
        # Their arithmetic stays float: a back end magnifies rounding, and nothing is known of how they take it.
        streams = traced_streams if graph.grids is None else with_int8_weights(traced_streams)
        features = [graph.quantised(graph.include(streams, signals), "features")]
    else:
        temporal, channel = network.streams.temporal, network.streams.channel
        power = _power(graph, signals, channel.spectra)
        features = [_temporal_stream(graph, signals, temporal), _channel_stream(graph, power, channel)]
    vectors, logits = _heads(graph, features, network)
    weights = np.concatenate([np.full(part.size, part.weight) for part in network.parts])
    probabilities, shape = graph.op("Sigmoid", logits), ["batch", network.embedding_size]
    detectors: Outputs = {
        name: (graph.columns(probabilities, column), ["batch"])
        for column, name in enumerate(DETECTORS if network.back_end else [WALKING])
    }
    if not network.back_end:
        learned = graph.op("Mul", graph.op("Concat", *vectors, axis=1), graph.constant(weights))
        return {EMBEDDING: (learned, shape), **detectors}
    carry = graph.op("Softmax", graph.columns(logits, len(DETECTORS) + np.arange(len(CARRIES))))
    spectra = network.back_end.signature.spectra
    if power is None or len(spectra.hertz) != network.shape.bins:
        power = _power(graph, signals, spectra)
    embedding = back_end(graph, network.back_end, signals, power, vectors, weights, carry)
    return {EMBEDDING: (embedding, shape), **detectors, CARRY: (carry, ["batch", len(CARRIES)])}


class EmbedderGraphs:
    """The mobile streams are written node by node, and any others are traced."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._traced = None if network.preset == "mobile" else float_graph(network.streams, WINDOW)

    def _write(self, graph: Graph) -> Outputs:
        return _embedder(graph, self._network, self._traced)

    def grids(self, windows: np.ndarray) -> Grids:
        """Those that span the activations on (n, WINDOW, 6) `windows`."""
        return measured_grids(self._write, windows)

    def graph(self, grids: Grids | None = None) -> bytes:
        """In int8 if `grids` are given, and otherwise in float."""
        graph = Graph(grids)
        return graph.model(WINDOW, self._write(graph))
