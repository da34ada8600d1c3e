"""`gaitauth train`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaitauth.cli.console import console
from gaitauth.cli.people import FolderOption, PublicOption, public_sets
from gaitauth.cli.reading import Reader, ReadsRecordings
from gaitauth.runtime.model.model import DEFAULT_BUNDLE, shipped_folder

if TYPE_CHECKING:
    from gaitauth.networks import Design
    from gaitauth.training.recipe import Recipe

app = typer.Typer()


def own_design(network: str | None) -> "Design | None":
    """The network that --network names, once it has been seen to work."""
    from gaitauth.comparison.candidates import candidate_from
    from gaitauth.networks.embedder import OWN_FEATURES
    from gaitauth.runtime.signal.resampling import WINDOW

    if network is None:
        return None
    candidate = candidate_from(network)
    candidate.build(OWN_FEATURES, WINDOW)
    return candidate.design


def _shipped_like(recipe: "Recipe") -> Path:
    """The shipped model of a recipe's kind."""
    return shipped_folder() / ("mobile-2" if recipe.back_end else "mobile-1")


def _default_recipe(
    start_from: Path | None, design: "Design | None", data: Path | None, **overrides: Any
) -> "Recipe":
    """The shipped one, fitted to the starting weights' shape and to the public sets at hand."""
    from gaitauth.datasets.loading import locate
    from gaitauth.training.checkpoint import Checkpoint
    from gaitauth.training.recipe import read_recipe

    path = shipped_folder() / DEFAULT_BUNDLE / "recipe.toml"
    shapes: dict[str, Any] = {}
    if start_from:
        start = Checkpoint.load(start_from, design).recipe
        path = _shipped_like(start) / "fine-tune.toml"
        shapes = {"preset": start.preset, "network": start.network}
        if start.back_end and (tuning := read_recipe(path).back_end):
            shapes["back_end"] = tuning.model_copy(update=asdict(start.back_end.shape))
    recipe = read_recipe(path, **shapes | {key: each for key, each in overrides.items() if each is not None})
    present = tuple(name for name in recipe.datasets if data and locate(name, data))
    if present and (missing := [name for name in recipe.datasets if name not in present]):
        console.print(f"Training without {', '.join(missing)}: `gaitauth data` says how to get them.")
    return recipe.model_copy(update={"datasets": present or recipe.datasets})


@app.command(cls=ReadsRecordings)
def train(
    context: typer.Context,
    recipe: Annotated[
        Path | None, typer.Argument(help="A TOML recipe. Default: the shipped model's.")
    ] = None,
    data: PublicOption = None,
    folder: FolderOption = None,
    out: Annotated[Path, typer.Option("--out", "-o", help="An interrupted run here is resumed.")] = Path(
        "runs/model"
    ),
    fine_tune: Annotated[bool, typer.Option("--fine-tune", help="Start from the shipped weights.")] = False,
    start_from: Annotated[Path | None, typer.Option(help="Start from this checkpoint's weights.")] = None,
    preset: Annotated[str | None, typer.Option(help="mobile or paper. Default: the recipe's.")] = None,
    network: Annotated[str | None, typer.Option(help="A network of your own: file.py:Name.")] = None,
    steps: Annotated[int | None, typer.Option(help="Default: the recipe's.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: the recipe's.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
) -> None:
    """Train an embedder. For several processes: torchrun --nproc-per-node N -m gaitauth train ..."""
    from rich.progress import MofNCompleteColumn, Progress

    from gaitauth.training import loop
    from gaitauth.training.recipe import read_recipe
    from gaitauth.training.split import load_split

    design, public = own_design(network), public_sets(data, folder)
    overrides = {"preset": preset or ("own" if design else None), "steps": steps, "seed": seed}
    given = read_recipe(recipe, **overrides) if recipe else None
    if fine_tune and not start_from:
        start_from = _shipped_like(given) if given else shipped_folder() / DEFAULT_BUNDLE
    settings = given or _default_recipe(start_from, design, public, **overrides)
    read: Reader = context.obj
    split = load_split(settings, public, folder, read)
    leads = os.environ.get("RANK", "0") == "0"
    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=console, disable=not leads
    ) as bar:
        task = bar.add_task("training", total=settings.steps)

        def show(step: loop.Step) -> None:
            bar.update(task, completed=step.number, description=f"loss {step.loss:5.2f}")
            if step.validation_eer is not None:
                console.print(
                    f"step {step.number}: loss {step.loss:.2f}, EER {step.validation_eer:.2%} on unseen people"
                )

        weights = loop.train(
            settings, split, out, start_from=start_from, device=device, design=design, on_step=show
        )
    if leads:
        same = "--data, --folder and --network" if network else "--data and --folder"
        console.print(f"Wrote {weights}. Next: gaitauth export {out}, with the same {same}.")
