"""The weights of `model.pack`: a network laid out for the C core's kernels, and checked against its int8 graph."""

from typing import Any

import numpy as np

from gaitauth.runtime.errors import ModelError
from gaitauth.runtime.model.encoder import EMBEDDING, INPUT, Outputs, open_graph
from gaitauth.runtime.signal.windows import without_gyro

from ..graph import grids_of
from ..quantisation import Grids
from .running import run_packed
from .writing import packed_weights

# Rounding that differs in the last bit can tip a near tie between two lags, so the worst few are let off.
MIN_COSINE, MAX_PROBABILITY_ERROR, LET_OFF = 0.995, 0.1, 0.02
_MOST_WINDOWS = 128


class OtherNetworkError(ModelError):
    """The network is sound, but the C core cannot run it, so the host's engine must."""


def run_weights(network: Any, grids: Grids, windows: np.ndarray) -> tuple[bytes, Outputs]:
    """The packed weights, and what the C core would make of `windows` with them."""
    try:
        weights = packed_weights(network, grids)
        return weights, run_packed(weights, windows, network.embedding_size)
    except ValueError as error:
        raise OtherNetworkError(
            f"Phones and the page will need ONNX Runtime, since the C core cannot run this network: {error}."
        ) from error


def checked_weights(network: Any, graph: bytes, windows: np.ndarray) -> bytes:
    """`graph` is the network's in int8. The check is on some of (n, window, 6) `windows`, in both sensor modes."""
    windows = windows[:: -(-len(windows) // _MOST_WINDOWS)].astype(np.float32)
    windows = np.concatenate([windows, without_gyro(windows)])
    weights, found = run_weights(network, grids_of(graph), windows)
    expected = dict(zip(found, open_graph(graph).run(list(found), {INPUT: windows}), strict=True))
    cosine = np.quantile((found.pop(EMBEDDING) * expected[EMBEDDING]).sum(axis=1), LET_OFF)
    errors = np.column_stack([np.abs(found[name] - expected[name]) for name in found])
    worst = np.quantile(errors.max(axis=1), 1 - LET_OFF)
    if not (cosine >= MIN_COSINE and worst <= MAX_PROBABILITY_ERROR):
        raise ModelError(
            f"the packed weights differ from the ONNX graph: embeddings by a cosine of {cosine:.4f}, and "
            f"probabilities by {worst:.2f}; if the network was changed, change export/packed and ports/c to match"
        )
    return weights
