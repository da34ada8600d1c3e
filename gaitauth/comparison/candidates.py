"""The networks in a comparison: ours by name, and a researcher's own as `file.py:Name` or `module:Name`."""

import importlib
import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from gaitauth.datasets.closed_set import Windows
from gaitauth.networks.catalogue import ABLATIONS, NETWORKS, Design, check_length, design_named
from gaitauth.runtime.errors import InputError

GROUPS = {"all": NETWORKS, "ablations": ABLATIONS}
_SCORING_BATCH = 256


@dataclass(frozen=True)
class Candidate:
    """`design(people=, length=)` returns a torch module from (batch, length, 6) to (batch, people)."""

    name: str
    design: Design

    def __post_init__(self) -> None:
        if not self.name.replace("-", "_").isidentifier():  # it becomes a file's name
            raise InputError(f"a network's name takes letters, digits, - and _, not {self.name!r}")

    @property
    def is_built_in(self) -> bool:
        return (NETWORKS | ABLATIONS).get(self.name) is self.design

    def build(self, people: int, length: int, seed: int = 0) -> nn.Module:
        """A fresh network, tried on a few windows so that a faulty one fails before any training starts."""
        check_length(length)
        torch.manual_seed(seed)
        try:
            network = self.design(people=people, length=length)
            with torch.no_grad():
                shape = tuple(network.eval()(torch.ones(3, length, 6)).shape)
        except Exception as error:  # the user's own code may raise anything
            raise InputError(
                f"{self.name}(people={people}, length={length}) must give a torch module that takes "
                f"(batch, {length}, 6), but: {type(error).__name__}: {error}"
            ) from error
        if shape != (3, people):
            raise InputError(f"{self.name} must give a logit per person, shape {(3, people)}, not {shape}")
        if not any(each.requires_grad for each in network.parameters()):
            raise InputError(f"{self.name} has no parameters to train")
        return network


def candidate_from(text: str) -> Candidate:
    """Runs the code that `text` points to, so it must come from the user and never from a stored file."""
    source, colon, name = text.rpartition(":")
    if not colon:
        return Candidate(text, design_named(text))
    try:
        names = runpy.run_path(source) if source.endswith(".py") else vars(importlib.import_module(source))
    except Exception as error:
        raise InputError(f"{source}: cannot be imported: {type(error).__name__}: {error}") from error
    if not callable(names.get(name)):
        raise InputError(f"{source} has no class or function named {name!r}")
    return Candidate(name, names[name])


def candidates_from(texts: Sequence[str]) -> list[Candidate]:
    """Each text is a network, a group, or several of them with commas between."""
    parts = [part.strip() for text in texts for part in _split(text) if part.strip()]
    return [
        candidate_from(name) for name in dict.fromkeys(n for part in parts for n in GROUPS.get(part, [part]))
    ]


def _split(text: str) -> list[str]:
    return [text] if Path(text.rpartition(":")[0]).is_file() else text.split(",")  # a path may hold commas


@torch.no_grad()
def logits_of(network: nn.Module, windows: Windows | np.ndarray) -> np.ndarray:
    """(count, people), in evaluation mode."""
    device = next(network.eval().parameters()).device
    batches = (windows[start : start + _SCORING_BATCH] for start in range(0, len(windows), _SCORING_BATCH))
    return np.concatenate([network(torch.tensor(batch, device=device)).cpu().numpy() for batch in batches])
