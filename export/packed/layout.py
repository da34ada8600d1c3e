"""How the C kernels want their weights, as in ports/c/src."""

import numpy as np

STEM_LAYERS = 3
MAX_LAYERS = 9  # in the temporal stream
MAX_WIDTH = 1024  # of a layer's outputs, and of its inputs
MAX_EMBEDDING = 256
LANES = 8  # outputs are padded to a multiple of this
GROUP = 4  # inputs whose weights lie side by side
DEPTH_STEP = 16  # inputs are padded to a multiple of this


def rounded_up(count: int, step: int) -> int:
    return -(-count // step) * step


def padded(array: np.ndarray, step: int) -> np.ndarray:
    """With zeros along the last axis."""
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, -array.shape[-1] % step)])
