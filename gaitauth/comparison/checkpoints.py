"""A classifier's checkpoint, and the sample of real windows that its export is checked on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from pydantic import BaseModel, Field, ValidationError
from torch import Tensor, nn

from gaitauth.comparison.candidates import logits_of
from gaitauth.comparison.trainer import Budget
from gaitauth.datasets.closed_set import ClosedSet, Windows
from gaitauth.research.classifier import KIND, Gyroscope
from gaitauth.runtime.errors import ModelError
from gaitauth.training.checkpoint import read_tensors, under, write_tensors

CALIBRATION_WINDOWS, CHECK_WINDOWS = 256, 2048
_PROBES = 5


class Run(BaseModel, frozen=True):
    """What a checkpoint says of itself. `data` is the fingerprint of its windows."""

    network: str
    built_in: bool
    people: tuple[str, ...]
    length: int
    data: str = Field(pattern="^[0-9a-f]+$")
    streamable: bool
    gyroscope: Gyroscope
    budget: Budget
    steps_done: int = 0

    @property
    def is_finished(self) -> bool:
        return self.steps_done >= self.budget.steps


@dataclass(frozen=True)
class Saved:
    path: Path
    run: Run
    tensors: dict[str, Tensor]

    def load_into(self, network: nn.Module) -> None:
        """Refuses a network whose code has changed, even where the weights would still fit."""
        try:
            network.load_state_dict(under("network.", self.tensors))
            drift = (_probe(network, self.run.length) - self.tensors["probe"]).abs().amax(dim=1)
            unchanged = bool(
                drift.median() < 0.02
            )  # the median, as a near tie of lags may tip on another CPU
        except (RuntimeError, KeyError):
            unchanged = False
        if not unchanged:
            raise ModelError(
                f"{self.path}: comes from another version of {self.run.network}; delete it to retrain"
            )


def _probe(network: nn.Module, length: int) -> Tensor:
    phases = np.arange(_PROBES * length * 6).reshape(_PROBES, length, 6) ** 1.1
    return torch.from_numpy(logits_of(network, 3 * np.sin(phases).astype(np.float32)))


def save_run(path: Path, run: Run, network: nn.Module, moments: dict[str, Tensor]) -> None:
    tensors = {f"network.{key}": each for key, each in network.state_dict().items()}
    if not run.is_finished:
        tensors |= {f"moments.{key}": each for key, each in moments.items()}
    write_tensors(path, KIND, tensors | {"probe": _probe(network, run.length)}, run=run.model_dump_json())


def load_run(path: Path) -> Saved:
    tensors, metadata = read_tensors(path, KIND)
    try:
        return Saved(path, Run.model_validate_json(metadata.get("run", "")), tensors)
    except ValidationError as error:
        raise ModelError(f"{path}: its description is damaged ({error.errors()[0]['msg']})") from error


@dataclass(frozen=True)
class Sample:
    """Training windows to set an int8 graph's ranges, and labelled test windows to check it."""

    calibration: np.ndarray
    windows: np.ndarray
    labels: np.ndarray


def _sample_path(folder: Path, fingerprint: str) -> Path:
    return folder / f"windows.{fingerprint}.safetensors"


def _spread(windows: Windows, count: int) -> np.ndarray:
    return np.linspace(0, len(windows) - 1, min(count, len(windows))).astype(int)


def save_sample(folder: Path, data: ClosedSet) -> None:
    """Kept apart from the checkpoints, which can then be shared without anyone's raw walk."""
    rows = _spread(data.test, CHECK_WINDOWS)
    sample = Sample(
        data.train[_spread(data.train, CALIBRATION_WINDOWS)], data.test[rows], data.test.labels[rows]
    )
    tensors = {key: torch.from_numpy(each) for key, each in vars(sample).items()}
    write_tensors(_sample_path(folder, data.fingerprint), "windows", tensors)


def load_sample(saved: Saved) -> Sample:
    path = _sample_path(saved.path.parent, saved.run.data)
    if not path.is_file():
        raise ModelError(
            f"{path} is missing: export checks itself on those windows. "
            "Keep it beside the checkpoint, or repeat the `gaitauth compare` command to write it again"
        )
    tensors, _ = read_tensors(path, "windows")
    return Sample(**{key: each.numpy() for key, each in tensors.items()})
