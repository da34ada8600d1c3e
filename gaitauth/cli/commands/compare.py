"""`gaitauth compare`: train several networks under one closed-set protocol and budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import Progress, TaskID, TextColumn

from gaitauth.cli.console import DataOption, JsonOption, console, print_json, print_table
from gaitauth.cli.people import FolderOption
from gaitauth.cli.reading import Reader, ReadsRecordings
from gaitauth.runtime.errors import InputError

if TYPE_CHECKING:
    from gaitauth.comparison.report import Report
    from gaitauth.comparison.study import OnStep

app = typer.Typer()

_NETWORKS = "Names such as paper, mobile or cnn; all (the default); ablations; or your own, as file.py:Class."
_DATASET = (
    "A public set in the data folder, such as bbmas, idnet, whugait-1 or ouisir. "
    "Default: bbmas if it is there, else the data folder is read like --folder."
)
_PROTOCOL = "closed-set: each recording's first 90% against the rest. next-walk: walk 1 against walk 2."


@app.command(cls=ReadsRecordings)
def compare(
    context: typer.Context,
    networks: Annotated[list[str] | None, typer.Argument(help=_NETWORKS, show_default=False)] = None,
    data: DataOption = Path("data"),
    folder: FolderOption = None,
    dataset: Annotated[str | None, typer.Option(help=_DATASET)] = None,
    out: Annotated[Path, typer.Option(help="The folder for checkpoints and results.")] = Path("comparison"),
    protocol: Annotated[str, typer.Option(help=_PROTOCOL)] = "closed-set",
    windows: Annotated[int, typer.Option(help="How many windows each network trains on.")] = 256_000,
    length: Annotated[int | None, typer.Option(help="Samples a window. Default: 80, or as stored.")] = None,
    seed: int = 0,
    augment: Annotated[bool, typer.Option("--augment", help="Vary the training windows a little.")] = False,
    muon: Annotated[bool, typer.Option("--muon", help="Train with Muon in place of AdamW.")] = False,
    validation: Annotated[
        bool, typer.Option("--validation", help="Test on the last 10% of the training part, for tuning.")
    ] = False,
    check_units: Annotated[bool, typer.Option(help="Refuse a windowed set in unknown units.")] = True,
    device: Annotated[str, typer.Option(help="Any of torch's, such as cuda:1 or mps, or auto.")] = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Train networks on the same windows and rank them. Run it again to resume."""
    from gaitauth.comparison import study
    from gaitauth.comparison.candidates import candidates_from
    from gaitauth.comparison.report import Report
    from gaitauth.comparison.sources import load_closed_set
    from gaitauth.comparison.trainer import Budget
    from gaitauth.datasets import load_folder
    from gaitauth.datasets.closed_set import Protocol

    read: Reader = context.obj
    if protocol not in list(Protocol):
        raise InputError(f"unknown protocol {protocol!r}: choose from {', '.join(Protocol)}")
    if folder and dataset:
        raise InputError("give --dataset for a public set or --folder for your own people, not both")
    candidates, budget = candidates_from(networks or ["all"]), Budget(windows, seed, augment, muon)
    split = load_closed_set(
        load_folder(folder, read) if folder else data,
        dataset,
        Protocol(protocol),
        length,
        validation=validation,
        check_units=check_units,
        read=read,
    )
    with _progress(budget.steps) as on_step:
        results = study.compare(candidates, split, out, budget, device=device, on_step=on_step)
    report = Report(results, split, f"{protocol} (validation)" if validation else protocol, budget)
    page = report.write(out)
    if as_json:
        print_json(report.as_json())
    else:
        _show(report, page)


@contextmanager
def _progress(steps: int) -> Iterator["OnStep"]:
    tasks: dict[str, TaskID] = {}
    columns = (*Progress.get_default_columns(), TextColumn("loss {task.fields[loss]:.2f}"))
    with Progress(*columns, console=Console(stderr=True)) as progress:

        def on_step(name: str, steps_done: int, loss: float) -> None:
            if name not in tasks:
                tasks[name] = progress.add_task(name, total=steps, completed=steps_done, loss=loss)
            progress.update(tasks[name], completed=steps_done, loss=loss)

        yield on_step


def _show(report: "Report", page: Path) -> None:
    from gaitauth.comparison.report import FOOTNOTE, HEADER
    from gaitauth.evaluation.reporting.page import printable

    for line in (report.method, *report.data.notes):
        console.print(printable(line))
    print_table(  # broken and shortened to fit 80 columns
        (title.replace(", ", "\n").replace("Parameters", "Size") for title in HEADER),
        ([cell.replace(" (", "\n(") for cell in row.cells()] for row in report.rows),
    )
    console.print(f"{FOOTNOTE}\nThe table and CMC curves are in {page}")
