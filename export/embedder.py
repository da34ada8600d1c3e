"""From a checkpoint to a checked and calibrated bundle."""

import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gaitauth.evaluation import provenance
from gaitauth.runtime.model import bundle
from gaitauth.runtime.model.encoder import CARRY, OUTPUTS, RUNNING, STAIRS
from gaitauth.runtime.model.model import Model, load_model, shipped_folder
from gaitauth.runtime.model.pack import packed
from gaitauth.runtime.signal.resampling import HOP, RATE_HZ, WINDOW
from gaitauth.training.batches import batch_maker
from gaitauth.training.calibration import SCORING, UNFITTED, Fit, calibrate
from gaitauth.training.checkpoint import Checkpoint, space_id
from gaitauth.training.loop import finish
from gaitauth.training.split import Split
from gaitauth.training.validation import ValidationSet

from .cohort import cohort_of, real_cohort_of
from .embedder_graph import EmbedderGraphs
from .packed import OtherNetworkError, checked_weights
from .parity import Parity, measure
from .preflight import require_size, require_validation_people

RANGE_WINDOWS = 1024


@dataclass(frozen=True)
class Export:
    """The check of a bundle's graph against torch, and its calibration. `notes` says if it needs the host's engine."""

    parity: Parity
    fit: Fit
    notes: list[str]

    @property
    def model(self) -> Model:
        return self.fit.model


def _shipped_start(checkpoint: Checkpoint) -> Model | None:
    folders = (manifest.parent for manifest in shipped_folder().glob(f"*/{bundle.MANIFEST}"))
    starts = (each for each in folders if bundle.read_manifest(each)["space_id"] == checkpoint.started_from)
    return next(map(Model, starts), None)


def _manifest(checkpoint: Checkpoint, split: Split, start: Model | None) -> dict[str, Any]:
    network = checkpoint.network
    manifest: dict[str, Any] = {
        "kind": "embedder",
        "preset": network.preset,
        "space_id": space_id(network.state_dict()),
        "rate_hz": RATE_HZ,
        "window": WINDOW,
        "hop": HOP,
        "embedding_size": network.embedding_size,
        "calibration": UNFITTED.to_json(),
        provenance.KEY: provenance.record_training(split.training + split.whitening, start),
    }
    if network.back_end:
        manifest |= {"format": 3, "outputs": [*OUTPUTS, RUNNING, STAIRS, CARRY], "scoring": asdict(SCORING)}
    return manifest


def export_embedder(
    checkpoint: Checkpoint,
    split: Split,
    out_dir: Path,
    *,
    overwrite: bool = False,
    started_from: Model | None = None,
    predecessors: Sequence[Model] = (),
) -> Export:
    """Ranges and the cohort come from the training people; the check and the thresholds from the others.

    Args:
        started_from: The bundle of the weights that a fine-tune began with. A shipped one is found by itself.
        predecessors: Shipped models whose profiles the new bundle takes.
    """
    bundle.refuse_to_replace(out_dir, overwrite)
    network, recipe, validation = checkpoint.network, checkpoint.recipe, ValidationSet.of(split.validation)
    require_validation_people(validation)
    if checkpoint.progress:  # a checkpoint from the middle of a run
        finish(network, recipe, split)
    corpus = split.training_corpus(recipe)
    # Augmented windows and motion that is not walking, so that the ranges hold for other phones too.
    batch = batch_maker(corpus, recipe).draw(np.random.default_rng(0), RANGE_WINDOWS)
    graphs = EmbedderGraphs(network)
    int8_graph = graphs.graph(graphs.grids(batch.windows.contiguous().numpy()))
    require_size(len(int8_graph), recipe)
    parity = measure(network, graphs.graph(), int8_graph, validation)
    parity.require()

    start = started_from or _shipped_start(checkpoint)
    manifest = _manifest(checkpoint, split, start)
    if predecessors:
        manifest |= {"format": 3, "predecessors": [each.space_id for each in predecessors]}
    files, optional, notes = {bundle.GRAPH: int8_graph}, {}, []
    if network.back_end:
        optional[bundle.COHORT] = real_cohort_of(network, split.whitening_corpus() or corpus)
    else:
        files[bundle.COHORT] = cohort_of(network, corpus)
    try:
        optional[bundle.PACK] = packed(manifest, checked_weights(network, int8_graph, validation.windows))
    except OtherNetworkError as error:
        notes.append(str(error))  # saving the model adds a pack without weights
    with tempfile.TemporaryDirectory() as scratch:
        bundle.write_bundle(Path(scratch), manifest, files, optional)
        fit = calibrate(Model(scratch), split.validation, started_from=start or load_model())
        fit.model.save(out_dir, overwrite=overwrite)
    return Export(parity, replace(fit, model=Model(out_dir)), notes)
