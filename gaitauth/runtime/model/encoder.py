"""What turns windows into embeddings: the protocol, and the ONNX graph that bundles use."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np

# ONNX Runtime's official builds report to Microsoft unless this is set before they load. A host's own choice stands.
_KEEP_PRIVATE = os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1") == "1"

import onnxruntime  # noqa: E402

if _KEEP_PRIVATE:
    onnxruntime.disable_telemetry_events()  # for Windows' tracing, and for a host that loaded it first

INPUT = "windows"
EMBEDDING, WALKING, RUNNING, STAIRS, CARRY = "embedding", "walking", "running", "stairs", "carry"
OUTPUTS = [EMBEDDING, WALKING]  # what every encoder gives
DETECTORS = (WALKING, RUNNING, STAIRS)  # a probability each, in the order of the network's logits

Outputs = dict[str, np.ndarray]


class Encoder(Protocol):
    """Gives a unit `embedding` (n, size) and the probability of `walking` (n,).

    It may also give the probabilities of `running` (n,), of `stairs` (n,) and of each `carry` (n, 3).
    """

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names that `encode` gives."""

    def encode(self, windows: np.ndarray) -> Outputs:
        """Take one or more windows, as (n, window, 6) float32."""


def open_graph(graph: bytes | Path) -> onnxruntime.InferenceSession:
    """One thread on the CPU: at this size more threads only add waiting."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_reuse = False  # for tensors this small, handing a buffer on costs more than a new one
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxEncoder:
    def __init__(self, graph: bytes, outputs: Iterable[str] = OUTPUTS) -> None:
        self._session, self.outputs = open_graph(graph), tuple(outputs)
        given = {each.name for each in self._session.get_outputs()}
        if missing := {*OUTPUTS, *self.outputs} - given.intersection(self.outputs):
            raise ValueError(f"the graph does not give {', '.join(sorted(missing))}")

    def encode(self, windows: np.ndarray) -> Outputs:
        return dict(zip(self.outputs, self._session.run(self.outputs, {INPUT: windows}), strict=True))
