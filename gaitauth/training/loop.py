"""A training run of an embedder: its checkpoints, resuming, and the back end that finishes it."""

import copy
import time
from collections.abc import Callable
from contextlib import closing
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
from gaitauth.training.history import History, Step
from gaitauth.training.losses import Objective
from gaitauth.training.optimiser import Optimiser, Schedule
from gaitauth.training.processes import Process, this_process
from gaitauth.training.recipe import Recipe
from gaitauth.training.split import Split
from gaitauth.training.stairs import fit_stairs
from gaitauth.training.validation import ValidationSet, run_network

LATEST = "latest.safetensors"
_MAY_CHANGE = {"steps", "checkpoint_every", "max_kb"}  # when a run goes on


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
        self.start: Embedder | None = None  # a frozen copy, whose outputs a fine-tune is held near
        if self.network.is_finished:
            # Evaluation mode keeps the norms' statistics, which a few people would skew.
            self.start = copy.deepcopy(self.network.eval())
        self.schedule = Schedule(recipe.steps, recipe.learning_rate, recipe.weight_decay)
        optimiser = Optimiser(self.objective, self.schedule, self.network)
        self.descent = Descent(self._loss, optimiser, recipe.seed, process.rank)
        self.synchronised = process.synchronised(self.objective)

    def resume(self, path: Path) -> None:
        saved = Checkpoint.load(path, self.design)
        then, now = saved.recipe.values(), self.recipe.values()
        if keys := [key for key in then | now if then.get(key) != now.get(key) and key not in _MAY_CHANGE]:
            raise InputError(
                f"{path}: was started with another recipe, whose {keys[0]} is {then.get(keys[0])!r}; "
                "use that, or a new folder"
            )
        if saved.walkers != self.walkers:
            raise InputError(f"{path}: was started with other people; use those, or a new folder")
        if saved.step > self.recipe.steps:
            raise InputError(
                f"{path}: has taken {saved.step} steps already; give more --steps, or a new folder"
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
            start = self.start.read(body_frame(batch.windows.to(self.process.device))) if self.start else None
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
        network.lower_leg_logit(recipe.back_end.leg_caution)
        fit_stairs(network, training, recipe.augmentation)
        fit_back_end(network.back_end, gather(network, training, unseen), recipe.back_end)


def train(
    recipe: Recipe,
    split: Split,
    out_dir: Path,
    *,
    start_from: Path | None = None,
    device: str | torch.device = "auto",
    design: Design | None = None,
    on_step: Callable[[Step], None] = lambda _: None,
) -> Path:
    """Train into `out_dir`, and return the weights' path. A run that is there resumes, or takes more steps.

    `start_from` is a checkpoint to fine-tune, and `design` the network for the preset "own". Under torchrun,
    only the first process calls `on_step` and writes.
    """
    finished = Checkpoint.load(out_dir, design).step if (out_dir / WEIGHTS).exists() else 0
    if finished and not (out_dir / LATEST).exists():
        raise WriteError(f"{out_dir} is a finished run without its {LATEST}: choose another folder")
    if finished >= recipe.steps:
        raise WriteError(
            f"{out_dir} finished at step {finished}: give more --steps, or choose another folder"
        )
    with this_process(device) as process:
        run = _Run(recipe, split.training_corpus(recipe), start_from, process, design)
        if (out_dir / LATEST).exists():
            run.resume(out_dir / LATEST)
        if not process.leads:
            while run.descent.steps_done < recipe.steps:
                run.descent.step()
            return out_dir / WEIGHTS
        if finished:  # a bundle may be in use that only these weights can give again
            (out_dir / WEIGHTS).replace(out_dir / f"weights-{finished}.safetensors")
        _lead(run, ValidationSet.of(split.validation), out_dir, on_step)
        finish(run.network, recipe, split)
        run.checkpoint(resumable=False).save(out_dir / WEIGHTS)
    return out_dir / WEIGHTS


def _lead(run: _Run, validation: ValidationSet, out_dir: Path, on_step: Callable[[Step], None]) -> None:
    """Take the remaining steps, and record them."""
    recipe = run.recipe
    with closing(History(out_dir, run.descent.steps_done)) as history:
        for number in range(run.descent.steps_done + 1, recipe.steps + 1):
            started_s, error = time.perf_counter(), None
            loss, is_checkpoint = (
                run.descent.step(),
                number % recipe.checkpoint_every == 0 or number == recipe.steps,
            )
            seconds = time.perf_counter() - started_s
            if is_checkpoint and validation.people > 1:
                error = validation.eer(partial(run_network, run.network))
            history.add(step := Step(number, loss, run.schedule.rate(number - 1), seconds, error))
            if is_checkpoint:
                run.checkpoint(resumable=True).save(out_dir / LATEST)
                history.draw()
            on_step(step)
