"""The stride signature and the back end as ONNX. Complex numbers are pairs, and their products small matrices."""

from functools import cache, partial

import numpy as np

from gaitauth.networks.back_end import BackEnd
from gaitauth.networks.signature import ENERGY_FLOOR, HARMONICS, PLAIN_COLUMNS, ROWS, StrideSignature

from .folded import Affine, array, linear, stacked
from .graph import Graph

_RIGHT_ANGLE = np.array([[0.0, -1.0], [1.0, 0.0]])  # multiplies a (real, imaginary) column by i


def _waves(graph: Graph, signature: StrideSignature) -> str:
    """(strides, 2 * HARMONICS, time): each harmonic's cosine and sine, tapered and blind to the mean."""
    paces = graph.constant(-array(signature.radians_per_sample)[:, None, None])
    phases = graph.op("Mul", paces, graph.table(array(signature.ramps)))
    pairs = graph.op("Concat", graph.op("Cos", phases), graph.op("Sin", phases), axis=2)
    taper = graph.constant(array(signature.taper).T)
    tapered = graph.op("Mul", graph.reshape(pairs, 0, 2 * HARMONICS, -1), taper)
    return graph.op("Sub", tapered, graph.op("ReduceMean", tapered, axes=[2]))


def _harmonics(graph: Graph, signals: str, power: str, signature: StrideSignature) -> str:
    """(batch, HARMONICS, 12): six real parts, then six imaginary ones. `power` is (batch, 6, bins)."""
    weights = array(signature.weights)
    summed = graph.op("MatMul", graph.constant(weights**2), power)
    correlation = graph.op("MatMul", summed, graph.constant(array(signature.lag_table)))
    waves = graph.op("Gather", _waves(graph, signature), graph.op("ArgMax", correlation, axis=1, keepdims=0))
    raw = graph.reshape(graph.op("MatMul", waves, signals), 0, HARMONICS, 12)
    # Dividing a sensor's energy by its weight squared comes to the same as weighting its harmonics.
    sensor, weights = np.arange(12) % 6 // 3, np.tile(weights, 2)
    energy = graph.op(
        "MatMul", graph.op("Mul", raw, raw), graph.constant((sensor[:, None] == sensor) / weights**2)
    )
    floored = graph.op("Add", energy, graph.constant(np.tile(ENERGY_FLOOR / weights**4, (HARMONICS, 1))))
    return graph.op("Div", raw, graph.op("Sqrt", graph.op("Sqrt", floored)))


def _cross_rows(graph: Graph, harmonics: str) -> str:
    """(batch, HARMONICS, 12): for each channel u, the gyroscope's first, the pair (re u + im u, im u - re u)."""
    pairs = np.einsum("pq,cd->pcdq", [[1, -1], [1, 1]], np.roll(np.eye(6), 3, axis=1))
    return graph.times(graph.unit(harmonics), pairs.reshape(12, 12))


def _turning_rows(graph: Graph, harmonics: str, weight: float) -> str:
    """(batch, HARMONICS, 8): for j = 1 and 2, the 2 x 2 matrix that turns back by v[j] v[k - j]."""
    vertical = graph.unit(graph.times(harmonics, np.eye(12)[:, ::6]))
    earlier = np.stack([np.eye(HARMONICS, k=-j) for j in (1, 2)], axis=1).reshape(-1, HARMONICS)
    lower = graph.reshape(graph.op("MatMul", graph.table(earlier), vertical), 0, HARMONICS, 4)
    back = np.stack([np.eye(2), _RIGHT_ANGLE.T])
    products = np.zeros((HARMONICS, 2, 2, 2, 2, 4))  # v[j]'s harmonic and part; j and part; j and entry
    for j in (0, 1):
        products[j, :, j, :, j] = weight * (back[:, None] @ back[None]).reshape(2, 2, 4)
    first = graph.times(graph.reshape(vertical, 0, -1), products.reshape(2 * HARMONICS, -1))
    return graph.op("MatMul", lower, graph.reshape(first, 0, 4, 8))


def _signature(graph: Graph, signals: str, power: str, signature: StrideSignature) -> str:
    harmonics = _harmonics(graph, signals, power, signature)
    rows = _cross_rows(graph, harmonics), _turning_rows(graph, harmonics, signature.phase_weight)
    left = graph.reshape(graph.op("Concat", *rows, axis=2), 0, HARMONICS, ROWS, 2)
    products = graph.op("MatMul", left, graph.reshape(harmonics, 0, HARMONICS, 2, 6))
    return graph.unit(graph.reshape(products, 0, -1))


def _without_zeros(graph: Graph, rows: np.ndarray) -> str:
    """The discriminants of both modes, of which the plain ones are stored without the gyroscope's columns."""
    plain, gyro = np.split(rows, 2)
    corner = graph.constant(plain.reshape(-1, HARMONICS, ROWS, 6)[..., 3:, :3], np.int8)
    padded = graph.op("Pad", corner, graph.constant([0, 0, 3, 0, 0, 0, 0, 3], np.int64))
    return graph.op("Concat", graph.reshape(padded, 0, -1), graph.constant(gyro, np.int8), axis=0)


def _discriminants(graph: Graph, signatures: str, module: BackEnd) -> str:
    plain, gyro = linear(module.plain.discriminants), linear(module.gyro.discriminants)
    widened = np.zeros_like(gyro.weights)
    widened[:, PLAIN_COLUMNS] = plain.weights
    both = stacked(Affine(widened, plain.bias), gyro)
    return graph.dense(graph.quantised(signatures, "signature"), both, partial(_without_zeros, graph))


def back_end(
    graph: Graph,
    module: BackEnd,
    signals: str,
    power: str,
    vectors: list[str],
    weights: np.ndarray,
    carry: str,
) -> str:
    """`vectors` times `weights` is the learned embedding.

    Each product is taken for both sensor modes side by side, and every window keeps its own mode's half.
    Branching on the mode would cost ONNX Runtime about as much as it saves.
    """
    modes, shape = (module.plain, module.gyro), module.shape
    channels = np.arange(6).repeat(len(module.signature.spectra.hertz))
    # Nothing, and the gyroscope's power: a tie goes to the first.
    mode = graph.op(
        "ArgMax", graph.times(graph.reshape(power, 0, -1), np.outer(channels > 2, [0, 1])), axis=1, keepdims=0
    )

    @cache
    def own_columns(size: int) -> str:
        return graph.op("Gather", graph.constant(np.arange(2 * size).reshape(2, -1), np.int32), mode)

    def own_half(x: str, size: int) -> str:
        return graph.unit(graph.op("GatherElements", x, own_columns(size), axis=1))

    projected = _discriminants(graph, _signature(graph, signals, power, module.signature), module)
    by_carry = graph.times(carry, np.hstack([array(each.by_carry) for each in modes]))
    projected = own_half(graph.op("Mul", projected, by_carry), shape.signature_size)
    weights = np.append(weights, np.ones(shape.signature_size))
    joined = graph.op("Mul", graph.op("Concat", *vectors, projected, axis=1), graph.constant(weights))
    whitening = stacked(*(linear(each.whitening) for each in modes))
    whitened = own_half(graph.dense(graph.quantised(joined, "joined"), whitening), shape.embedding_size)

    queries, anchors = (
        graph.quantised(whitened, "whitened"),
        stacked(*(linear(each.anchors) for each in modes)),
    )
    masks = graph.op("Mul", graph.table(1 - np.eye(2).repeat(shape.anchors, axis=1)), graph.constant(-1e4))
    attention = graph.op(
        "Softmax", graph.op("Add", graph.dense(queries, anchors), graph.op("Gather", masks, mode))
    )
    values = graph.scaled_rows(
        queries, anchors, -np.concatenate([array(each.anchors.gains) for each in modes])
    )
    return graph.unit(graph.op("Gemm", attention, values, whitened))
