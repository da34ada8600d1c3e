"""The optimisers and their schedule."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

_WARM_UP_SHARE = 0.05
_MOMENTUM = 0.9


class Schedule(NamedTuple):
    steps: int
    learning_rate: float  # at its peak
    weight_decay: float

    def rate(self, step: int) -> float:
        """A linear warm-up, and a linear fall to zero. Steps count from 0."""
        progress = (step + 0.5) / self.steps
        return self.learning_rate * min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1 by Newton-Schulz iteration."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


class Optimiser:
    """Muon (Jordan et al., 2024) for the network's matrices and AdamW for the rest.

    torch's own Muon takes no convolution kernels and works in bfloat16, which is slow on most CPUs.
    """

    def __init__(self, objective: nn.Module, schedule: Schedule, network: nn.Module) -> None:
        """`network` is `objective`, or the part of it whose matrices Muon trains."""
        self.schedule, self.objective = schedule, objective
        named, inside = dict(objective.named_parameters()), set(network.parameters())
        self.matrices = {
            name: value
            for name, value in named.items()
            if value in inside and value.ndim > 1 and len(value) >= 16
        }
        self.others = {name: value for name, value in named.items() if name not in self.matrices}
        self.momenta = {name: torch.zeros_like(value) for name, value in self.matrices.items()}
        self.adam = torch.optim.AdamW(self.others.values(), weight_decay=0.01, fused=True)

    @torch.no_grad()
    def step(self, step: int) -> None:
        rate = self.schedule.rate(step)
        for name, value in self.matrices.items():
            if value.grad is None:
                continue
            momentum = self.momenta[name].lerp_(value.grad, 1 - _MOMENTUM)
            update = orthogonalise(value.grad.lerp(momentum, _MOMENTUM).flatten(1))
            value.mul_(1 - rate * self.schedule.weight_decay)
            value.sub_(update.view_as(value), alpha=rate * 0.2 * max(update.shape) ** 0.5)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        self.objective.zero_grad()

    def state(self) -> dict[str, Tensor]:
        state = {f"momentum.{name}": value for name, value in self.momenta.items()}
        for name, value in self.others.items():
            state |= {f"{slot}.{name}": tensor for slot, tensor in self.adam.state[value].items()}
        return state

    def load_state(self, state: dict[str, Tensor]) -> None:
        for key, tensor in state.items():
            slot, name = key.split(".", 1)
            if name not in self.matrices | self.others:  # as comparisons of format 1 name them
                name = name.removeprefix("embedder.")
            if slot == "momentum":
                self.momenta[name].copy_(tensor)
            else:
                self.adam.state[self.others[name]][slot] = tensor.to(self.others[name].device, copy=True)
