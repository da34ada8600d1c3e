"""`gaitauth train`."""

import os
import re
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaitauth.cli.console import console
from gaitauth.cli.people import FolderOption, PublicOption, public_sets
from gaitauth.cli.reading import ReadsRecordings
from gaitauth.runtime.errors import InputError

if TYPE_CHECKING:
    from gaitauth.training.recipe import Recipe

app = typer.Typer()


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in text.partition("="))
    try:
        [parsed] = tomllib.loads(f"value = {value}").values()
    except (ValueError, RecursionError) as error:
        if not (equals and re.fullmatch(r"[A-Za-z][\w-]*", value)):
            raise InputError(
                f"--set {text}: expected key=value with a TOML value, as in --set 'datasets=[\"bbmas\"]'"
            ) from error
        parsed = value  # a word whose quotes the shell took
    return key, parsed


def _settings(texts: list[str], **options: Any) -> dict[str, Any]:
    settings = {key: value for key, value in options.items() if value is not None}
    for key, value in map(_setting, texts):
        if key in settings:
            raise InputError(f"{key} is set more than once")
        settings[key] = value
    return settings


@app.command(cls=ReadsRecordings)
def train(
    context: typer.Context,
    recipe: Annotated[
        Path | None,
        typer.Argument(help="A TOML recipe, or mobile-1 or mobile-2 for theirs. Default: mobile-2."),
    ] = None,
    data: PublicOption = None,
    folder: FolderOption = None,
    out: Annotated[
        Path, typer.Option("--out", "-o", help="A run here resumes, or takes more --steps.")
    ] = Path("runs/model"),
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a recipe key, as in network.depth=2."),
    ] = None,
    fine_tune: Annotated[bool, typer.Option("--fine-tune", help="Start from the shipped weights.")] = False,
    start_from: Annotated[
        Path | None, typer.Option(help="Start from these weights: a run, mobile-1 or mobile-2.")
    ] = None,
    preset: Annotated[str | None, typer.Option(help="mobile or paper. Default: the recipe's.")] = None,
    network: Annotated[str | None, typer.Option(help="A network of your own: file.py:Name.")] = None,
    steps: Annotated[int | None, typer.Option(help="Default: the recipe's.")] = None,
    seed: Annotated[int | None, typer.Option(help="Default: the recipe's.")] = None,
    device: Annotated[str, typer.Option(help="Any of torch's, such as cpu, cuda:1 or mps.")] = "auto",
) -> None:
    """Train an embedder. For several processes: torchrun --nproc-per-node N -m gaitauth train ..."""
    from rich.progress import MofNCompleteColumn, Progress

    from gaitauth import lab
    from gaitauth.training.checkpoint import WEIGHTS
    from gaitauth.training.history import CURVES, METRICS

    settings = _settings(changes or [], preset=preset, steps=steps, seed=seed)
    leads = os.environ.get("RANK", "0") == "0"
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, disable=not leads)

    def start(chosen: "Recipe") -> None:
        bar.add_task("training", total=chosen.steps)
        bar.start()

    def show(step: lab.Step) -> None:
        bar.update(bar.task_ids[0], completed=step.number, description=f"loss {step.loss:5.2f}")
        if step.validation_eer is not None:
            console.print(
                f"step {step.number}: loss {step.loss:.2f}, EER {step.validation_eer:.2%} on unseen people"
            )

    try:
        lab.train(
            out,
            data=public_sets(data, folder),
            folder=folder,
            recipe=recipe,
            settings=settings,
            fine_tune=fine_tune,
            start_from=start_from,
            network=network,
            device=device,
            read=context.obj,
            on_start=start,
            on_step=show,
            on_note=console.print if leads else lambda _: None,
        )
    finally:
        if bar.tasks:
            bar.stop()
    if leads:
        same = "--data, --folder and --network" if network else "--data and --folder"
        console.print(
            f"Wrote {out / WEIGHTS}, {METRICS} and {CURVES}. Next: gaitauth export {out}, with the same {same}."
        )
