"""A small ONNX writer that gives the same network as a float graph or an int8 one.

Tracing torch would leave several hundred nodes, and at this size the time goes to nodes, not arithmetic.
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, compose, helper, numpy_helper

from gaitauth.runtime.model.encoder import INPUT, open_graph

from .folded import Affine
from .quantisation import Grid, Grids, int8_layer, uint8_table

OPSET, IR_VERSION = 17, 8
_GRIDS_KEY = "grids"
_BATCH = 64
_CLIPPED_SHARE = 2e-5  # of each activation's values, at either end of its range

Outputs = dict[str, tuple[str, list[Any] | None]]  # by name: the tensor and its shape
Store = Callable[[np.ndarray], str]  # from int8 weights to the tensor that holds them


class Graph:
    """Given `grids`, the named activations are uint8 and are turned to float only for `op`. Otherwise all is float.

    Sequences are (batch, tokens, width) throughout. An int8 graph stores its tables in fewer bytes, and ONNX Runtime
    expands them once, as it loads.
    """

    def __init__(self, grids: Grids | None = None) -> None:
        self.grids = grids
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[Any, onnx.TensorProto] = {}
        self._uint8: dict[str, Grid] = {}

    def constant(self, value: Any, dtype: Any = np.float32) -> str:
        array = np.asarray(value, dtype)
        key = (array.dtype.str, array.shape, array.tobytes())
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, f"c{len(self._constants)}")
        return self._constants[key].name

    def table(self, value: np.ndarray) -> str:
        """A float constant that is all zeros and ones, or needs only three digits."""
        if self.grids is None:
            return self.constant(value)
        stored = self.constant(value, np.uint8 if np.isin(value, (0, 1)).all() else np.float16)
        return self.op("Cast", stored, to=TensorProto.FLOAT)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        """A float operator."""
        return self.ops(kind, *inputs, outputs=1, **attributes)[0]

    def ops(self, kind: str, *inputs: str, outputs: int, **attributes: Any) -> list[str]:
        return self._emit(kind, [self._float(name) for name in inputs], outputs, **attributes)

    def reshape(self, x: str, *shape: int) -> str:
        """0 keeps the batch axis."""
        return self._moved("Reshape", x, self.constant(shape, np.int64))

    def swap(self, x: str) -> str:
        """Exchange the last two of three axes. ONNX Runtime folds this into its neighbours."""
        return self._moved("Transpose", x, perm=[0, 2, 1])

    def columns(self, x: str, indices: Any) -> str:
        return self._moved("Gather", x, self.constant(indices, np.int32), axis=1)

    def times(self, x: str, matrix: np.ndarray) -> str:
        """A product that stays float."""
        return self.op("MatMul", x, self.table(matrix))

    def unit(self, x: str) -> str:
        return self.op("LpNormalization", x, axis=-1)

    def split(self, x: str, sizes: list[int], axis: int) -> list[str]:
        return self.ops("Split", x, self.constant(sizes, np.int64), outputs=len(sizes), axis=axis)

    def quantised(self, x: str, name: str) -> str:
        if self.grids is None:
            return x
        (y,) = self._emit("QuantizeLinear", [x, *self._terms(self.grids[name])])
        self._uint8[y] = self.grids[name]
        return y

    def conv(self, x: str, layer: Affine, name: str, *, stride: int = 1, relu: bool = True) -> str:
        """A centred convolution of a quantised tensor."""
        shape: dict[str, Any] = {"strides": [stride], "pads": [layer.weights.shape[-1] // 2] * 2}
        if self.grids is None:
            y = self.op("Conv", self.swap(x), *map(self.constant, layer), **shape)
            return self.swap(self.quantised(self.op("Relu", y) if relu else y, name))
        # A ReLU's grid starts at 0, so rounding onto it does the clipping.
        before, after = self._uint8[x], self.grids[name]
        weights, biases, scales = int8_layer(layer, before)
        inputs = [self.swap(x), *self._terms(before), self.constant(weights, np.int8), *self._scales(scales)]
        (y,) = self._emit(
            "QLinearConv", [*inputs, *self._terms(after), self.constant(biases, np.int32)], **shape
        )
        self._uint8[y] = after
        return self.swap(y)

    def dense(self, x: str, layer: Affine, store: Store | None = None) -> str:
        """Of quantised (batch, inputs), with a float result. `store` may leave zeros out of the file."""
        if self.grids is None:
            return self.op("Gemm", x, *map(self.constant, layer), transB=1)
        weights, biases, scales = int8_layer(layer, self._uint8[x])
        stored = store(weights) if store else self.constant(weights, np.int8)
        matrix = self.op("DequantizeLinear", stored, *self._scales(scales), axis=0)
        bias_scales = self.constant(scales * np.float32(self._uint8[x].scale))
        bias = self.op("DequantizeLinear", self.constant(biases, np.int32), bias_scales, axis=0)
        return self.op("Gemm", x, matrix, bias, transB=1)

    def scaled_rows(self, x: str, layer: Affine, gains: np.ndarray) -> str:
        """The matrix of `dense(x, layer)` in float, with a gain on each row. It stores no second copy."""
        if self.grids is None:
            return self.constant(gains[:, None] * layer.weights)
        weights, _, scales = int8_layer(layer, self._uint8[x])
        widened = self.op("Cast", self.constant(weights, np.int8), to=TensorProto.FLOAT)
        return self.op("Mul", widened, self.constant((gains * scales)[:, None]))

    def project(self, x: str, matrix: np.ndarray, bias: np.ndarray) -> str:
        """Each quantised token by an (outputs, inputs) matrix, with a float result. `bias` may have a row per token."""
        if self.grids is None:
            weights = self.constant(matrix.T)
        else:
            values, _, scales = int8_layer(Affine(matrix, np.zeros(len(matrix))), self._uint8[x])
            weights = self.op(
                "DequantizeLinear", self.constant(values.T, np.int8), *self._scales(scales), axis=1
            )
        return self.op("Add", self.op("MatMul", x, weights), self.constant(bias))

    def add(self, x: str, y: str | np.ndarray, name: str) -> str:
        """A sum of quantised tensors, or of one and a table, which ONNX Runtime keeps in uint8."""
        if not isinstance(y, str):
            if self.grids is None:
                y = self.constant(y)
            else:
                table, grid = uint8_table(y)
                self._uint8[y := self.constant(table, np.uint8)] = grid
        return self.quantised(self.op("Add", x, y), name)

    def token_mean(self, x: str, name: str) -> str:
        mean = self.quantised(self.op("GlobalAveragePool", self.swap(x)), name)
        return self.reshape(self.swap(mean), 0, -1)

    def include(self, model: bytes, x: str) -> str:
        """Another graph, with one input and one output."""
        graph = compose.add_prefix(onnx.load_from_string(model), "included/").graph
        self._nodes += [helper.make_node("Identity", [x], [graph.input[0].name]), *graph.node]
        self._constants |= {tensor.name: tensor for tensor in graph.initializer}
        return graph.output[0].name

    def model(self, window: int, outputs: Outputs) -> bytes:
        names = {tensor: name for name, (tensor, _) in outputs.items()}
        graph = helper.make_graph(
            self._nodes,
            "gaitauth",
            [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["batch", window, 6])],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
                for name, (_, shape) in outputs.items()
            ],
            list(self._constants.values()),
        )
        for node in graph.node:
            for tensors in (node.input, node.output):
                tensors[:] = [names.get(each, each) for each in tensors]
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
        )
        if self.grids:
            helper.set_model_props(model, {_GRIDS_KEY: json.dumps(self.grids)})
        return model.SerializeToString()

    def _emit(self, kind: str, inputs: list[str], outputs: int = 1, **attributes: Any) -> list[str]:
        names = [f"t{len(self._nodes)}_{index}" for index in range(outputs)]
        self._nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names

    def _moved(self, kind: str, x: str, *inputs: str, **attributes: Any) -> str:
        (y,) = self._emit(kind, [x, *inputs], **attributes)
        if x in self._uint8:
            self._uint8[y] = self._uint8[x]
        return y

    def _float(self, x: str) -> str:
        return self._emit("DequantizeLinear", [x, *self._terms(self._uint8[x])])[0] if x in self._uint8 else x

    def _terms(self, grid: Grid) -> tuple[str, str]:
        return self.constant(grid.scale), self.constant(grid.zero, np.uint8)

    def _scales(self, scales: np.ndarray) -> tuple[str, str]:
        return self.constant(scales), self.constant(0 * scales, np.int8)


class _Probe(Graph):
    """A float graph that notes its activations by name."""

    def __init__(self) -> None:
        super().__init__()
        self.watched: dict[str, str] = {}

    def quantised(self, x: str, name: str) -> str:
        self.watched[name] = x
        return x


def measured_grids(write: Callable[[Graph], Outputs], windows: np.ndarray) -> Grids:
    """For each activation that `write` names, the grid that spans its values on (n, window, 6) `windows`."""
    write(probe := _Probe())
    model = probe.model(windows.shape[1], {name: (tensor, None) for name, tensor in probe.watched.items()})
    session = open_graph(model)
    batches = [session.run(None, {INPUT: windows[at : at + _BATCH]}) for at in range(0, len(windows), _BATCH)]
    seen = zip(probe.watched, map(np.concatenate, zip(*batches, strict=True)), strict=True)
    shares = [_CLIPPED_SHARE, 1 - _CLIPPED_SHARE]
    return {name: Grid.spanning(*np.quantile(values, shares).tolist()) for name, values in seen}


def grids_of(model: bytes) -> Grids:
    """Those that an int8 graph was written with."""
    stored = {each.key: each.value for each in onnx.load_from_string(model).metadata_props}
    return {name: Grid(*grid) for name, grid in json.loads(stored[_GRIDS_KEY]).items()}
