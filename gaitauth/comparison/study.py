"""Training each candidate, or picking it up where it stopped, and measuring it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from gaitauth.comparison.candidates import Candidate, logits_of
from gaitauth.comparison.checkpoints import Run, load_run, save_run, save_sample
from gaitauth.comparison.trainer import Budget, Trainer
from gaitauth.datasets.closed_set import ClosedSet
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.runtime.errors import InputError, ModelError
from gaitauth.training.checkpoint import under
from gaitauth.training.processes import device_named

SAVE_EVERY_S = 30.0
_TIMING_ROUNDS, _CALLS_PER_ROUND = 7, 5

OnStep = Callable[[str, int, float], None]  # the network's name, the steps done and the last loss


@dataclass(frozen=True)
class Result:
    name: str
    built_in: bool
    scores: ScoreTable
    parameters: int
    latency_ms: float
    checkpoint: Path


def compare(
    candidates: Sequence[Candidate],
    data: ClosedSet,
    folder: Path,
    budget: Budget,
    *,
    device: str = "cpu",
    on_step: OnStep = lambda *_: None,
) -> list[Result]:
    """Train what `folder` does not hold yet, then test every candidate."""
    names = [candidate.name.casefold() for candidate in candidates]  # some file systems ignore case
    if not names or len(set(names)) < len(names):
        raise InputError(f"give one or more networks, each with a name of its own, not {names}")
    chosen = device_named(device)
    trainings = [_Training(candidate, data, folder, budget, chosen) for candidate in candidates]
    save_sample(folder, data)
    for training in trainings:
        training.train(on_step)
    scores = [training.test() for training in trainings]
    latencies_ms = _latencies_ms([training.network.cpu() for training in trainings], data.test[:1])
    return [
        Result(each.run.network, each.run.built_in, table, _parameters(each.network), latency_ms, each.path)
        for each, table, latency_ms in zip(trainings, scores, latencies_ms, strict=True)
    ]


class _Training:
    """One candidate's network and its checkpoint."""

    def __init__(
        self, candidate: Candidate, data: ClosedSet, folder: Path, budget: Budget, device: torch.device
    ) -> None:
        self.data, self.path = data, folder / f"{candidate.name}.safetensors"
        self.run = Run(
            network=candidate.name,
            built_in=candidate.is_built_in,
            people=data.people,
            length=data.train.length,
            data=data.fingerprint,
            streamable=data.streamable,
            gyroscope=data.gyroscope,
            budget=budget,
        )
        self.network = candidate.build(len(data.people), data.train.length, budget.seed).to(device)
        self.trainer = Trainer(self.network, data.train, budget)
        if self.path.exists():
            self._resume()

    def _resume(self) -> None:
        saved = load_run(self.path)
        if saved.run.data != self.run.data or saved.run.budget != self.run.budget:
            what = "other data, protocol or length" if saved.run.data != self.run.data else saved.run.budget
            raise ModelError(f"{self.path}: was trained with {what}; choose another folder, or delete it")
        saved.load_into(self.network)
        self.trainer.steps_done = saved.run.steps_done
        self.trainer.optimiser.load_state(under("moments.", saved.tensors))

    def train(self, on_step: OnStep) -> None:
        saved_at_s, steps = time.monotonic(), self.run.budget.steps
        while self.trainer.steps_done < steps:
            try:
                loss = self.trainer.step()
            except ModelError as error:
                raise ModelError(f"{self.run.network}: {error}") from error
            if self.trainer.steps_done == steps or time.monotonic() - saved_at_s > SAVE_EVERY_S:
                run = self.run.model_copy(update={"steps_done": self.trainer.steps_done})
                save_run(self.path, run, self.network, self.trainer.optimiser.state())
                saved_at_s = time.monotonic()
            on_step(self.run.network, self.trainer.steps_done, loss)

    def test(self) -> ScoreTable:
        logits = logits_of(self.network, self.data.test)
        if not np.isfinite(logits).all():
            raise ModelError(f"{self.run.network}: gives logits that are not finite on the test windows")
        return ScoreTable(
            logits, self.data.people, [self.data.people[each] for each in self.data.test.labels]
        )


def _parameters(network: nn.Module) -> int:
    return sum(each.numel() for each in network.parameters())


@torch.no_grad()
def _latencies_ms(networks: list[nn.Module], window: np.ndarray) -> list[float]:
    """The fastest call on one thread. The networks take turns, so that a busy machine slows them alike."""
    fastest_s, batch, threads = [np.inf] * len(networks), torch.from_numpy(window), torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        for _ in range(_TIMING_ROUNDS):
            for index, network in enumerate(networks):
                for _ in range(_CALLS_PER_ROUND):
                    start_s = time.perf_counter()
                    network(batch)
                    fastest_s[index] = min(fastest_s[index], time.perf_counter() - start_s)
    finally:
        torch.set_num_threads(threads)
    return [1e3 * each for each in fastest_s]
