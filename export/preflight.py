"""What an export requires of a recipe and its people, checked before any training."""

import math

import numpy as np
import torch

from gaitauth.networks.catalogue import Design
from gaitauth.runtime.errors import InputError, ModelError
from gaitauth.runtime.model.encoder import EMBEDDING, INPUT, open_graph
from gaitauth.runtime.profile.enrolment import MIN_ENROLMENT_S, MIN_LESSON_S
from gaitauth.runtime.signal.resampling import HOP_S
from gaitauth.training.recipe import Recipe
from gaitauth.training.validation import ValidationSet, run_network

from .embedder_graph import EmbedderGraphs
from .packed import OtherNetworkError, run_weights
from .parity import MIN_COSINE

_WINDOWS = 16
_SPARE_BYTES = 500  # the grids take a little more or less room after training


def require_validation_people(validation: ValidationSet) -> None:
    """Calibration enrols each on one walk and probes with another."""
    walks_s = HOP_S * (np.reshape(validation.counts, (-1, 2)) + 1)
    usable = np.count_nonzero((np.sort(walks_s) >= [MIN_LESSON_S, MIN_ENROLMENT_S]).all(axis=1))
    if usable < 2:
        raise InputError(
            f"an export needs 2 or more validation people with walks of {MIN_ENROLMENT_S:g} s and {MIN_LESSON_S:g} s, "
            f"and there are {usable}: add people, or longer walks"
        )


def require_size(graph_bytes: int, recipe: Recipe) -> None:
    needed_kb, budget_kb = math.ceil(graph_bytes / 1000), recipe.size_budget_kb
    if budget_kb and needed_kb > budget_kb:
        raise InputError(
            f"the int8 graph takes {needed_kb:,} kB, and the budget is {budget_kb:,} kB: make the network smaller, "
            f"or allow it with `train --set max_kb={needed_kb}` or `export --max-kb {needed_kb}`"
        )


def check_recipe(recipe: Recipe, validation: ValidationSet, design: Design | None = None) -> list[str]:
    """Export an untrained network in memory. Raises what the real export would, and returns its notes."""
    require_validation_people(validation)
    windows = validation.windows[:: math.ceil(len(validation.windows) / _WINDOWS)]
    torch.manual_seed(recipe.seed)
    network = recipe.embedder(design).eval()
    for tensor in network.state_dict().values():  # a graph stores equal tensors once, and trained ones differ
        if tensor.is_floating_point():
            tensor += 0.01 * torch.rand_like(tensor)
    if network.back_end:
        network.back_end.mark_fitted()

    graphs = EmbedderGraphs(network)
    try:
        [found] = open_graph(graphs.graph()).run([EMBEDDING], {INPUT: windows})
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(
            f"the network's ONNX graph does not run on a batch of another size: {error}"
        ) from error
    if not np.median((found * run_network(network, windows)[0]).sum(axis=1)) >= MIN_COSINE:
        raise ModelError(
            "the network's ONNX graph differs from torch. A network of your own must not branch on its input's "
            "values; a change to the mobile one needs the same change in export/embedder_graph.py"
        )
    grids = graphs.grids(windows)
    require_size(len(graphs.graph(grids)) + _SPARE_BYTES, recipe)
    try:
        run_weights(network, grids, windows)
    except OtherNetworkError as error:
        return [str(error)]
    return []
