"""How weights become int8 and activations uint8, for the ONNX graph and the pack alike."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .folded import Affine

# Without VNNI, x86 sums pairs of uint8 x int8 products in 16 bits. 2 * 255 * 64 still fits.
WEIGHT_LIMIT = 64


class Grid(NamedTuple):
    """A uint8 value stands for scale * (value - zero)."""

    scale: float
    zero: int

    @classmethod
    def spanning(cls, low: float, high: float) -> "Grid":
        low, high = min(low, 0.0), max(high, 1e-6)
        scale = (high - low) / 255
        return cls(float(np.float32(scale)), round(-low / scale))


Grids = Mapping[str, Grid]  # by the name of the activation


class Int8Layer(NamedTuple):
    """outputs = scales * (weights @ (x - zero) + biases) times the scale of the input's grid."""

    weights: np.ndarray
    biases: np.ndarray
    scales: np.ndarray


def int8_layer(layer: Affine, inputs: Grid) -> Int8Layer:
    """Symmetric, with a scale for each output that is coarse enough for its bias to fit an int32."""
    rows = layer.weights.reshape(len(layer.weights), -1)
    largest = np.maximum(np.abs(rows).max(axis=1), 1e-4 * np.abs(layer.bias) + 1e-9)
    scales = largest.astype(np.float32) / WEIGHT_LIMIT
    weights = np.round(rows / scales[:, None]).astype(np.int8).reshape(layer.weights.shape)
    return Int8Layer(weights, np.round(layer.bias / (scales * np.float32(inputs.scale))), scales)


def uint8_table(table: np.ndarray) -> tuple[np.ndarray, Grid]:
    grid = Grid.spanning(float(table.min()), float(table.max()))
    return np.clip(np.round(table / grid.scale) + grid.zero, 0, 255).astype(np.uint8), grid
