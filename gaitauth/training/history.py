"""A run's record: `metrics.csv`, a picture of its curves, and TensorBoard's events where that is installed."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from gaitauth.runtime.errors import ReadError
from gaitauth.runtime.files import write_atomically

METRICS, CURVES, TENSORBOARD = "metrics.csv", "curves.png", "tensorboard"
_TITLES = {"loss": "Loss", "validation_eer": "EER on unseen people", "learning_rate": "Learning rate"}
_COLUMNS = ["loss", "learning_rate", "seconds", "validation_eer"]


@dataclass(frozen=True)
class Step:
    """`seconds` is what the step took. `validation_eer` is set at checkpoints, given two or more validation people."""

    number: int
    loss: float
    learning_rate: float
    seconds: float
    validation_eer: float | None = None


def _tensorboard(folder: Path, steps_done: int) -> Any:
    try:
        from torch.utils.tensorboard import SummaryWriter
    except ImportError:
        return None
    return SummaryWriter(str(folder), purge_step=steps_done + 1)


class History:
    """Rows after `steps_done` are dropped, since a resumed run takes those steps again."""

    def __init__(self, folder: Path, steps_done: int) -> None:
        self._folder, self._path = folder, folder / METRICS
        kept = (
            self._rows() if steps_done and self._path.exists() else pd.DataFrame(columns=["step", *_COLUMNS])
        )
        write_atomically(self._path, kept[kept["step"] <= steps_done].to_csv(index=False).encode())
        self._events = _tensorboard(folder / TENSORBOARD, steps_done)

    def _rows(self) -> pd.DataFrame:
        try:
            return (
                pd.read_csv(self._path)
                .reindex(columns=["step", *_COLUMNS])
                .astype(float)
                .astype({"step": int})
            )
        except ValueError as error:
            raise ReadError(f"{self._path}: not as a run wrote it ({error}); move it away") from error

    def add(self, step: Step) -> None:
        values = {name: value for name in _COLUMNS if (value := getattr(step, name)) is not None}
        with self._path.open("a") as file:
            print(
                step.number,
                *(f"{values[name]:.6g}" if name in values else "" for name in _COLUMNS),
                sep=",",
                file=file,
            )
        if self._events:
            for name, value in values.items():
                self._events.add_scalar(name, value, step.number)

    def draw(self) -> None:
        rows, figure = self._rows().set_index("step"), Figure(figsize=(11, 3.2), layout="constrained")
        for axes, (name, title) in zip(figure.subplots(1, 3, sharex=True), _TITLES.items(), strict=True):
            axes.plot(rows[name].dropna(), marker="o" if name == "validation_eer" else "", linewidth=1)
            axes.set(title=title, xlabel="Step", ylim=(0, None))
        figure.savefig(picture := io.BytesIO(), format="png")
        write_atomically(self._folder / CURVES, picture.getvalue())

    def close(self) -> None:
        if self._events:
            self._events.close()
