"""What every network in a comparison is given: the same batches, loss and optimiser."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from gaitauth.datasets.closed_set import Windows
from gaitauth.runtime.errors import InputError
from gaitauth.training.augmentation import normal, turn
from gaitauth.training.descent import Descent, ScheduledOptimiser
from gaitauth.training.optimiser import Optimiser, Schedule

BATCH = 128
PEAK_RATE, MUON_PEAK_RATE = 2e-3, 6e-3
WARM_UP_SHARE = 0.1
WEIGHT_DECAY = 0.05
LABEL_SMOOTHING = 0.1
TILT_RAD, GAIN_SPREAD, PACE_SPREAD = 0.08, 0.12, 0.06
MOST_HIDDEN = 0.3  # of a window


@dataclass(frozen=True)
class Budget:
    """What each network is given. `windows` is rounded up to whole batches."""

    windows: int = 256_000
    seed: int = 0
    augment: bool = False
    muon: bool = False

    def __post_init__(self) -> None:
        if self.windows < 1 or not 0 <= self.seed < 2**32:
            raise InputError(f"windows must be positive and the seed 0 to {2**32 - 1}, not {self}")

    @property
    def steps(self) -> int:
        return -(-self.windows // BATCH)


def learning_rate(progress: float) -> float:
    """Rises in a line, then falls to zero along a cosine."""
    if progress < WARM_UP_SHARE:
        return PEAK_RATE * progress / WARM_UP_SHARE
    return PEAK_RATE * (1 + math.cos(math.pi * (progress - WARM_UP_SHARE) / (1 - WARM_UP_SHARE))) / 2


def augment(windows: Tensor, rng: np.random.Generator) -> Tensor:
    """Vary each window's pace, its channels' swings and its tilt a little, and flatten a stretch of it."""
    count, length, _ = windows.shape
    places = torch.linspace(-1, 1, length)[:, None]
    paced = _at(windows, places * (PACE_SPREAD * normal(rng, count, 1, 1)).exp())
    centres, reaches = torch.from_numpy(rng.uniform(-1, 1, (2, count, 1, 1)))
    visible = (places - centres).abs() > MOST_HIDDEN * reaches  # a negative reach hides nothing
    mean = paced.mean(dim=1, keepdim=True)
    scaled = mean + (paced - mean) * (GAIN_SPREAD * normal(rng, count, 1, 6)).exp() * visible
    return turn(scaled, TILT_RAD * rng.standard_normal((count, 3)))


def _at(windows: Tensor, places: Tensor) -> Tensor:
    """Interpolate at (count, length, 1) places from -1 to 1, reflecting at the ends."""
    grid = torch.stack([torch.zeros_like(places), places], dim=-1)
    image = nn.functional.grid_sample(
        windows.mT[..., None], grid, padding_mode="reflection", align_corners=True
    )
    return image[..., 0].mT.contiguous()


class ScheduledAdamW:
    """Driven like the embedder's `Optimiser`."""

    def __init__(self, network: nn.Module, steps: int) -> None:
        weights = [each for each in network.parameters() if each.ndim > 1]
        others = [each for each in network.parameters() if each.ndim <= 1]
        groups: list[dict] = [{"params": weights}, {"params": others, "weight_decay": 0.0}]
        self.adam, self.steps = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True), steps

    def step(self, step: int) -> None:
        for group in self.adam.param_groups:
            group["lr"] = learning_rate((step + 0.5) / self.steps)
        self.adam.step()
        self.adam.zero_grad()

    def state(self) -> dict[str, Tensor]:
        nested = self.adam.state_dict()["state"]
        return {f"{index}.{slot}": value for index, slots in nested.items() for slot, value in slots.items()}

    def load_state(self, state: dict[str, Tensor]) -> None:
        nested: dict[int, dict[str, Tensor]] = {}
        for key, value in state.items():
            index, slot = key.split(".")
            nested.setdefault(int(index), {})[slot] = value
        self.adam.load_state_dict(self.adam.state_dict() | {"state": nested})


class Trainer(Descent):
    """Lowers the cross-entropy of windows drawn at random, on the device that holds the network."""

    def __init__(self, network: nn.Module, windows: Windows, budget: Budget) -> None:
        self.network, self.windows, self.budget = network, windows, budget
        optimiser: ScheduledOptimiser = (
            Optimiser(network, Schedule(budget.steps, MUON_PEAK_RATE, WEIGHT_DECAY), network)
            if budget.muon
            else ScheduledAdamW(network, budget.steps)
        )
        super().__init__(self._loss, optimiser, budget.seed, clipped=network, torch_seeds=2**32)

    def _loss(self, rng: np.random.Generator) -> Tensor:
        rows = rng.integers(len(self.windows), size=BATCH)
        batch, labels = torch.from_numpy(self.windows[rows]), torch.from_numpy(self.windows.labels[rows])
        device = next(self.network.parameters()).device
        logits = self.network.train()((augment(batch, rng) if self.budget.augment else batch).to(device))
        return nn.functional.cross_entropy(logits, labels.to(device), label_smoothing=LABEL_SMOOTHING)
