"""Checking a quantised graph against torch on real windows."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import onnx

from gaitauth.networks.embedder import Embedder
from gaitauth.runtime.errors import ModelError
from gaitauth.runtime.model.encoder import INPUT, OUTPUTS, open_graph
from gaitauth.runtime.signal.windows import without_gyro
from gaitauth.training.validation import ValidationSet, run_network

MIN_COSINE = 0.99
MIN_WALKING_AGREEMENT = 0.97


@dataclass(frozen=True)
class Parity:
    """The cosine and the agreement cover windows with and without the gyroscope.

    The EERs are of single windows. They are not checked, since among a few people a few windows decide them.
    """

    windows: int
    cosine: float
    walking_agreement: float
    torch_eer: float
    int8_eer: float
    int8_share: float
    int8_bytes: int
    float_bytes: int
    int8_ms: float
    float_ms: float

    def require(self) -> None:
        if not (self.cosine >= MIN_COSINE and self.walking_agreement >= MIN_WALKING_AGREEMENT):
            raise ModelError(
                f"the int8 graph strays from torch, so nothing was written: mean cosine {self.cosine:.4f} (at least "
                f"{MIN_COSINE} needed), and the walking detector agrees on {self.walking_agreement:.1%} of the windows "
                f"({MIN_WALKING_AGREEMENT:.0%}). Next: train for more --steps or with another --seed, and export "
                "with the recordings that it trained on"
            )


def int8_share(graph: bytes) -> float:
    tensors = onnx.load_from_string(graph).graph.initializer
    sizes = np.array([np.prod(tensor.dims) for tensor in tensors])
    small = [tensor.data_type in (onnx.TensorProto.INT8, onnx.TensorProto.UINT8) for tensor in tensors]
    return float(sizes[small].sum() / sizes.sum())


def median_ms(
    tasks: Mapping[str, Callable[[], object]], rounds: int = 10, repeats: int = 10
) -> dict[str, float]:
    """Time the tasks in turns, so that a busy spell slows them all alike."""
    times: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(rounds):
        for name, task in tasks.items():
            task()
            for _ in range(repeats):
                start = time.perf_counter()
                task()
                times[name].append(time.perf_counter() - start)
    return {name: 1000 * float(np.median(each)) for name, each in times.items()}


def measure(network: Embedder, float_graph: bytes, int8_graph: bytes, validation: ValidationSet) -> Parity:
    windows = np.concatenate([validation.windows, without_gyro(validation.windows[::4])])
    sessions = {"float": open_graph(float_graph), "int8": open_graph(int8_graph)}
    batches = [
        sessions["int8"].run(OUTPUTS, {INPUT: windows[i : i + 64]}) for i in range(0, len(windows), 64)
    ]
    embeddings, walking = map(np.concatenate, zip(*batches, strict=True))
    true_embeddings, true_walking = run_network(network, windows)
    count = len(validation.windows)
    latency = median_ms(
        {name: partial(each.run, OUTPUTS, {INPUT: windows[:1]}) for name, each in sessions.items()}
    )
    return Parity(
        windows=len(windows),
        cosine=float((embeddings * true_embeddings).sum(axis=1).mean()),
        walking_agreement=float(((walking > 0.5) == (true_walking > 0.5)).mean()),
        torch_eer=validation.eer_of(true_embeddings[:count], single_windows=True),
        int8_eer=validation.eer_of(embeddings[:count], single_windows=True),
        int8_share=int8_share(int8_graph),
        int8_bytes=len(int8_graph),
        float_bytes=len(float_graph),
        int8_ms=latency["int8"],
        float_ms=latency["float"],
    )
