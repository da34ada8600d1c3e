"""A training run of an embedder: its checkpoints, resuming, and the back end that finishes it."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gaitauth.networks.catalogue import Design
from gaitauth.networks.embedder import Embedder
from gaitauth.networks.front_end import body_frame
from gaitauth.runtime.errors import InputError, WriteError
from gaitauth.training.back_end import adapt_back_end, fit_back_end, gather
from gaitauth.training.batches import batch_maker
from gaitauth.training.checkpoint import WEIGHTS, Checkpoint, space_id, under
from gaitauth.training.corpus import Corpus
from gaitauth.training.descent import Descent
from gaitauth.training.losses import Objective
from gaitauth.training.optimiser import Optimiser, Schedule
from gaitauth.training.processes import Process, this_process
from gaitauth.training.recipe import Recipe
from gaitauth.training.split import Split
from gaitauth.training.stairs import fit_stairs
from gaitauth.training.validation import ValidationSet, run_network

LATEST = "latest.safetensors"


@dataclass(frozen=True)
class Step:
    """`validation_eer` is set at checkpoints, if there are two or more validation people."""

    number: int
    loss: float
    validation_eer: float | None = None


class _Run:
    def __init__(
        self, recipe: Recipe, corpus: Corpus, start_from: Path | None, process: Process, design: Design | None
    ) -> None:
        self.recipe, self.process, self.design = recipe, process, design
        self.walkers, self.batches = corpus.walkers, batch_maker(corpus, recipe)
        torch.manual_seed(recipe.seed)
        self.network, self.started_from = recipe.embedder(design), ""
        if start_from:
            start = Checkpoint.load(start_from, design)
            if start.recipe.architecture != recipe.architecture:
                raise InputError(
                    f"{start_from}: its preset, [network] or [back_end] differs from the recipe's"
                )
            self.network.load_state_dict(start.network.state_dict())
            self.started_from = start.started_from or space_id(start.network.state_dict())
        self.objective = Objective(self.network, self.batches.identity_count, recipe.margin, recipe.scale)
        self.objective.to(process.device)
        self.tether: Embedder | None = None
        if self.network.is_finished:
            # Evaluation mode keeps the norms' statistics, which a few people would skew.
            self.tether = copy.deepcopy(self.network.eval())
        schedule = Schedule(recipe.steps, recipe.learning_rate, recipe.weight_decay)
        optimiser = Optimiser(self.objective, schedule, self.network)
        self.descent = Descent(self._loss, optimiser, recipe.seed, process.rank)
        self.synchronised = process.synchronised(self.objective)

    def resume(self, path: Path) -> None:
        saved = Checkpoint.load(path, self.design)
        if (saved.recipe, saved.walkers) != (self.recipe, self.walkers):
            raise InputError(
                f"{path}: was started with another recipe or other people; use those, or a new folder"
            )
        if saved.started_from and saved.started_from != self.started_from:
            raise InputError(f"{path}: is a fine-tune; repeat its --fine-tune or --start-from to resume it")
        self.network.load_state_dict(saved.network.state_dict())
        self.objective.identity.load_state_dict(under("identity.", saved.progress))
        self.descent.optimiser.load_state(under("optimiser.", saved.progress))
        self.descent.steps_done = saved.step

    def _loss(self, rng: np.random.Generator) -> Tensor:
        batch = self.batches.draw(rng, max(self.recipe.batch_size // self.process.count, 1))
        tensors = [None if each is None else each.to(self.process.device) for each in vars(batch).values()]
        with torch.no_grad():
            start = (
                self.tether.read(body_frame(batch.windows.to(self.process.device))) if self.tether else None
            )
        return self.synchronised(*tensors, start)

    def checkpoint(self, *, resumable: bool) -> Checkpoint:
        progress = {f"identity.{key}": each for key, each in self.objective.identity.state_dict().items()}
        progress |= {f"optimiser.{key}": each for key, each in self.descent.optimiser.state().items()}
        # Finished weights get shared, and need not name the people behind them.
        walkers, progress = (self.walkers, progress) if resumable else ([], {})
        return Checkpoint(
            self.network, self.recipe, self.descent.steps_done, walkers, progress, self.started_from
        )


def finish(network: Embedder, recipe: Recipe, split: Split) -> None:
    """Fit a trained network's back end, if it has one. A fine-tune keeps the one it began with, and adapts it."""
    if recipe.back_end is None or network.back_end is None:
        return
    training, unseen = split.training_corpus(recipe), split.whitening_corpus()
    if network.cpu().is_finished:
        adapt_back_end(network, [training, unseen] if unseen else [training], recipe.back_end)
    else:
        network.doubt_leg(recipe.back_end.leg_caution)
        fit_stairs(network, training, recipe.augmentation)
        fit_back_end(network.back_end, gather(network, training, unseen), recipe.back_end)


def train(
    recipe: Recipe,
    split: Split,
    out_dir: Path,
    *,
    start_from: Path | None = None,
    device: str = "auto",
    design: Design | None = None,
    on_step: Callable[[Step], None] = lambda _: None,
) -> Path:
    """Train into `out_dir`, resuming an interrupted run there, and return the weights' path.

    `start_from` is a checkpoint to fine-tune, and `design` the network for the preset "own". Under torchrun,
    only the first process calls `on_step` and writes.
    """
    if (out_dir / WEIGHTS).exists():
        raise WriteError(f"{out_dir / WEIGHTS} is a finished run's: choose another folder")
    with this_process(device) as process:
        run = _Run(recipe, split.training_corpus(recipe), start_from, process, design)
        validation = ValidationSet.of(split.validation if process.leads else {})
        if (out_dir / LATEST).exists():
            run.resume(out_dir / LATEST)
        for number in range(run.descent.steps_done + 1, recipe.steps + 1):
            loss, error = run.descent.step(), None
            if not process.leads:
                continue
            if number % recipe.checkpoint_every == 0 or number == recipe.steps:
                run.checkpoint(resumable=True).save(out_dir / LATEST)
                error = validation.eer(partial(run_network, run.network)) if validation.people > 1 else None
            on_step(Step(number, loss, error))
        if process.leads:
            finish(run.network, recipe, split)
            run.checkpoint(resumable=False).save(out_dir / WEIGHTS)
    return out_dir / WEIGHTS
