"""Training and export from Python. The commands `train` and `export` call these. Needs the `train` extra."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from gaitauth.comparison.candidates import Candidate, candidate_from
from gaitauth.datasets.loading import locate
from gaitauth.export.embedder import Export, export_embedder
from gaitauth.export.ort_format import write_ort
from gaitauth.export.preflight import check_recipe
from gaitauth.export.vectors import write_vectors
from gaitauth.networks.catalogue import Design
from gaitauth.networks.embedder import OWN_FEATURES, Embedder
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.model import DEFAULT_BUNDLE, bundle_folder, load_model, shipped_folder
from gaitauth.runtime.signal.recording import Recording
from gaitauth.runtime.signal.resampling import WINDOW
from gaitauth.training import loop
from gaitauth.training.checkpoint import WEIGHTS, Checkpoint
from gaitauth.training.history import Step
from gaitauth.training.processes import device_named
from gaitauth.training.recipe import Recipe, read_recipe
from gaitauth.training.split import Split, load_split
from gaitauth.training.validation import ValidationSet

__all__ = ["Export", "Step", "export", "load_network", "train"]

Location = Path | str
Read = Callable[[Path], Recording]


def train(
    out: Location,
    *,
    data: Location | None = None,
    folder: Location | None = None,
    recipe: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    fine_tune: bool = False,
    start_from: Location | None = None,
    network: Design | str | None = None,
    device: str | torch.device = "auto",
    read: Read | None = None,
    on_start: Callable[[Recipe], None] = lambda _: None,
    on_step: Callable[[Step], None] = lambda _: None,
    on_note: Callable[[str], None] = print,
) -> Path:
    """Train an embedder, and return its folder `out`. A run that is there resumes, or takes more steps.

    What `export` would refuse is refused first.

    Args:
        data: The folder of the public sets.
        folder: Your own people.
        recipe: A TOML file. Default: that of the run in `out`, or else the shipped model's.
        settings: Other values for the recipe's keys, such as {"steps": 30, "network.depth": 2}.
        fine_tune: Start from the shipped weights.
        start_from: Start from these: a run, or a shipped model's name.
        network: Your own, as a class or as "file.py:Name".
        device: Any of torch's.
        read: Reads one file of `folder`. Default: `read_recording`.
    """
    out, design, chosen = Path(out), _design(network), device_named(device)
    base = read_recipe(_recipe_path(recipe)) if recipe else None
    if fine_tune and not start_from:
        start_from = shipped_folder() / (_shipped_like(base) if base else DEFAULT_BUNDLE)
    start = _checkpoint_path(start_from) if start_from else None
    settings = ({"preset": "own"} if design else {}) | dict(settings or {})
    if base is None and (base := _recipe_of_run(out, start, design)):
        on_note(f"{out} holds a run, which goes on with its own recipe.")
    if base is None:
        base = _shipped_recipe(start, design)
        if data and "datasets" not in settings:
            base = _with_sets_at_hand(base, Path(data), on_note)
    base = base.changed(settings)
    split = _split(base, data, folder, read)
    for note in check_recipe(base, ValidationSet.of(split.validation), design):
        on_note(note)
    on_start(base)
    loop.train(base, split, out, start_from=start, device=chosen, design=design, on_step=on_step)
    return out


def export(
    run: Location,
    out: Location,
    *,
    data: Location | None = None,
    folder: Location | None = None,
    network: Design | str | None = None,
    max_kb: int | None = None,
    started_from: Location | None = None,
    predecessors: Sequence[str] = (),
    overwrite: bool = False,
    vectors: bool = True,
    read: Read | None = None,
) -> Export:
    """Write a checked and calibrated bundle to `out`. `data`, `folder` and `network` are as the run had them.

    Args:
        run: A run's folder or checkpoint, or "mobile-2".
        max_kb: In place of the recipe's size budget.
        started_from: The bundle of the weights that a fine-tune began with. A shipped one is found by itself.
        predecessors: The names of shipped models whose profiles the new bundle takes.
        vectors: Also write the reference vectors that ports test themselves with. They take most of the time.
    """
    trained = Checkpoint.load(_checkpoint_path(run), _design(network))
    if max_kb is not None:
        trained = replace(trained, recipe=trained.recipe.changed({"max_kb": max_kb}))
    shipped = sorted(each.name for each in shipped_folder().iterdir() if each.is_dir())
    if unknown := [name for name in predecessors if name not in shipped]:
        raise InputError(
            f"a predecessor is a shipped model, not {unknown[0]!r}: choose from {', '.join(shipped)}"
        )
    start = load_model(started_from) if started_from else None
    result = export_embedder(
        trained,
        _split(trained.recipe, data, folder, read),
        Path(out),
        overwrite=overwrite,
        started_from=start,
        predecessors=[load_model(shipped_folder() / name) for name in predecessors],
    )
    write_ort(out)
    if vectors:
        write_vectors(out)
    return result


def load_network(run: Location = DEFAULT_BUNDLE, network: Design | str | None = None) -> Embedder:
    """The torch module of a run or a shipped model: (batch, 128, 6) windows to embeddings and P(walking)."""
    return Checkpoint.load(_checkpoint_path(run), _design(network)).network


def _design(network: Design | str | None) -> Design | None:
    """Tried once, so that a faulty network gets a clear error."""
    if network is None:
        return None
    candidate = candidate_from(network) if isinstance(network, str) else Candidate("network", network)
    candidate.build(OWN_FEATURES, WINDOW)
    return candidate.design


def _checkpoint_path(run: Location) -> Path:
    return Path(run) if (Path(run) / WEIGHTS).exists() else bundle_folder(run)


def _recipe_path(recipe: Location) -> Path:
    return (
        Path(recipe)
        if Path(recipe).suffix or Path(recipe).is_file()
        else bundle_folder(recipe) / "recipe.toml"
    )


def _split(recipe: Recipe, data: Location | None, folder: Location | None, read: Read | None) -> Split:
    return load_split(recipe, Path(data) if data else None, Path(folder) if folder else None, read)


def _recipe_of_run(out: Path, start: Path | None, design: Design | None) -> Recipe | None:
    """None unless `out` holds a run that, like the one asked for, is a fine-tune or is not."""
    saved = Checkpoint.load(out / loop.LATEST, design) if (out / loop.LATEST).exists() else None
    return saved.recipe if saved and (saved.started_from or not start) else None


def _shipped_recipe(start: Path | None, design: Design | None) -> Recipe:
    """For a fine-tune, it takes the starting weights' shape and size budget."""
    if start is None:
        return read_recipe(shipped_folder() / DEFAULT_BUNDLE / "recipe.toml")
    shaped = Checkpoint.load(start, design).recipe
    tuning = read_recipe(shipped_folder() / _shipped_like(shaped) / "fine-tune.toml")
    sizes = {"back_end": asdict(shaped.back_end.shape)} if shaped.back_end else {}
    kept = {key: getattr(shaped, key) for key in ("preset", "network", "max_kb")}
    return tuning.changed(sizes).model_copy(update=kept)


def _shipped_like(recipe: Recipe) -> str:
    """The name of the shipped model of a recipe's kind."""
    return "mobile-2" if recipe.back_end else "mobile-1"


def _with_sets_at_hand(recipe: Recipe, data: Path, on_note: Callable[[str], None]) -> Recipe:
    present = [name for name in recipe.datasets if locate(name, data)]
    if present and (missing := [name for name in recipe.datasets if name not in present]):
        on_note(f"Training without {', '.join(missing)}: `gaitauth data` says how to get them.")
    return recipe.changed({"datasets": present or recipe.datasets})
