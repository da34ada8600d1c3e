"""A closed-set classifier's checkpoint to an int8 bundle, checked against torch on real windows."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from torch import nn

from gaitauth.comparison.candidates import candidate_from, logits_of
from gaitauth.comparison.checkpoints import Sample, Saved, load_run, load_sample
from gaitauth.research.classifier import Classifier, ClassifierManifest
from gaitauth.runtime.errors import ModelError
from gaitauth.runtime.model.bundle import refuse_to_replace
from gaitauth.runtime.signal.resampling import RATE_HZ

from .parity import median_ms
from .tracing import float_graph, int8_graph

__all__ = ["ClassifierExport", "export_classifier", "float_graph"]

MIN_COSINE = 0.99
MAX_RANK1_LOSS = 0.01
_SPARED_WINDOWS = 2  # on a small test set, one near tie is more than a point
_BATCH = 64


@dataclass(frozen=True)
class ClassifierExport:
    """Measured on `windows` test windows. `agreement` is the share with the same first choice as torch."""

    folder: str
    windows: int
    cosine: float
    agreement: float
    torch_rank1: float
    int8_rank1: float
    float_bytes: int
    int8_bytes: int
    float_ms: float
    int8_ms: float

    def __str__(self) -> str:
        return (
            f"Wrote a classifier to {self.folder}\n"
            f"float {self.float_bytes // 1000:7,} kB  {self.float_ms:.2f} ms  rank-1 {self.torch_rank1:.1%}\n"
            f"int8  {self.int8_bytes // 1000:7,} kB  {self.int8_ms:.2f} ms  rank-1 {self.int8_rank1:.1%}\n"
            f"On {self.windows:,} test windows it names the same person as torch in {self.agreement:.1%}; "
            f"the logits' mean cosine is {self.cosine:.4f}."
        )


def export_classifier(
    checkpoint: Path | str, out_dir: Path | str, *, network: str | None = None, overwrite: bool = False
) -> ClassifierExport:
    """Write nothing unless the check passes. A network of the user's own needs `network`, as file.py:Name."""
    folder, saved = Path(out_dir), load_run(Path(checkpoint))
    refuse_to_replace(folder, overwrite)
    module, sample, run = _trained_network(saved, network), load_sample(saved), saved.run
    exact = float_graph(module, run.length)
    small = int8_graph(exact, sample.calibration)
    rate_hz = RATE_HZ if run.streamable else None
    manifest = ClassifierManifest(run.network, list(run.people), run.length, rate_hz, run.gyroscope)
    report = _measure(module, manifest, exact, small, sample, folder)
    _require_parity(report, saved.path)
    manifest.write(folder, small)
    return report


def _trained_network(saved: Saved, source: str | None) -> nn.Module:
    run = saved.run
    if not run.is_finished:
        raise ModelError(
            f"{saved.path}: stopped at step {run.steps_done} of {run.budget.steps}; "
            "repeat the `gaitauth compare` command to finish it"
        )
    if source is None and (not run.built_in or ":" in run.network):  # a file never chooses code to run
        raise ModelError(
            f"{saved.path}: is your own network; name its code with --network file.py:{run.network}"
        )
    network = candidate_from(source or run.network).build(len(run.people), run.length)
    saved.load_into(network)
    return network


def _measure(
    network: nn.Module, manifest: ClassifierManifest, exact: bytes, small: bytes, sample: Sample, folder: Path
) -> ClassifierExport:
    quantised, windows = Classifier(manifest, small), sample.windows
    graphs = {"float": Classifier(manifest, exact), "int8": quantised}
    latency_ms = median_ms({name: partial(each.logits, windows[:1]) for name, each in graphs.items()})
    expected = logits_of(network, windows)
    found = np.concatenate(
        [quantised.logits(windows[at : at + _BATCH]) for at in range(0, len(windows), _BATCH)]
    )
    return ClassifierExport(
        folder=str(folder),
        windows=len(windows),
        cosine=float((_direction(expected) * _direction(found)).sum(axis=1).mean()),
        agreement=float((expected.argmax(axis=1) == found.argmax(axis=1)).mean()),
        torch_rank1=float((expected.argmax(axis=1) == sample.labels).mean()),
        int8_rank1=float((found.argmax(axis=1) == sample.labels).mean()),
        float_bytes=len(exact),
        int8_bytes=len(small),
        float_ms=latency_ms["float"],
        int8_ms=latency_ms["int8"],
    )


def _direction(logits: np.ndarray) -> np.ndarray:
    centred = logits - logits.mean(axis=1, keepdims=True)  # a softmax ignores the mean
    return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-12)


def _require_parity(report: ClassifierExport, checkpoint: Path) -> None:
    allowed = max(MAX_RANK1_LOSS, (_SPARED_WINDOWS + 0.5) / report.windows)
    if not (report.cosine >= MIN_COSINE and report.torch_rank1 - report.int8_rank1 <= allowed):
        raise ModelError(
            f"{checkpoint}: the int8 graph strays from torch, so nothing was written. Mean cosine "
            f"{report.cosine:.4f} (at least {MIN_COSINE} needed); rank-1 {report.int8_rank1:.1%} against "
            f"{report.torch_rank1:.1%} (at most {100 * allowed:.1f} points less)"
        )
