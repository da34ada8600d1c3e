"""`gaitauth evaluate`: measure a model under every protocol that the data allows."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from gaitauth.cli.console import ExitCode, JsonOption, console, print_json, print_table
from gaitauth.cli.people import FolderOption, PublicOption, public_sets
from gaitauth.cli.reading import Reader, ReadsRecordings
from gaitauth.runtime.errors import InputError

if TYPE_CHECKING:
    from gaitauth.evaluation.reporting.report import Report

app = typer.Typer()

_PROTOCOL = (
    "Repeatable: daily-use, same-day, no-gyro, cross-day, confirmed, unseen-set, new-placement, same-carry, "
    "threshold, other-pocket, stairs, flaws, moved-phone, carry-lessons, hand-over, hand-over-cross-day, "
    "cold-start, carry, running, detector, growth, lessons or perceptron. Default: all that the data allows."
)
_MODEL = (
    "A bundle's folder, mobile-1 or mobile-2. Repeat it to compare models with the first. Default: mobile-2."
)


@app.command(cls=ReadsRecordings)
def evaluate(
    context: typer.Context,
    data: PublicOption = None,
    folder: FolderOption = None,
    model: Annotated[list[Path] | None, typer.Option(help=_MODEL, show_default=False)] = None,
    protocol: Annotated[list[str] | None, typer.Option(help=_PROTOCOL, show_default=False)] = None,
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("evaluation"),
    people: Annotated[str, typer.Option(help="test, or validation while tuning.")] = "test",
    test_fold: Annotated[int, typer.Option(help="The BB-MAS ids, mod 6, that the model never saw.")] = 3,
    seed: int = 0,
    as_json: JsonOption = False,
) -> None:
    """Measure or compare models on the public sets or on your own people, and write JSON, CSV, Markdown and a page."""
    from gaitauth import evaluation
    from gaitauth.datasets import load_folder
    from gaitauth.evaluation.reporting.page import printable
    from gaitauth.runtime import load_model

    read: Reader = context.obj
    if any(each.is_file() for each in (out, *out.parents)):
        raise InputError(f"{out}: --out must be a folder")
    models = list(map(load_model, model)) if model else [load_model()]
    own = load_folder(folder, read) if folder else None
    with Console(stderr=True).status("Starting") as status:
        report = evaluation.evaluate(
            models,
            public_sets(data, folder),
            folder=own,
            protocols=protocol or (),
            people=people,
            test_fold=test_fold,
            seed=seed,
            on_start=lambda name: status.update(f"Measuring {name}"),
        )
        status.update("Drawing")
        page = report.write(out)
    if as_json:
        print_json(report.as_json())
    else:
        _show(report, page)
    for alarm in report.alarms:
        Console(stderr=True, markup=False, soft_wrap=True).print(
            f"WARNING: {printable(alarm)}", style="bold red", highlight=False, emoji=False
        )
    if protocol and report.skipped:
        raise typer.Exit(ExitCode.ERROR)


def _show(report: "Report", page: Path) -> None:
    from gaitauth.evaluation.reporting.page import cell_text

    console.print(cell_text(report.subject))
    for name, finding in report.findings.items():
        console.rule(name, align="left")
        for warning in finding.warnings:
            console.print(cell_text(warning))
        for each in finding.tables:
            console.print(f"\n{cell_text(each.caption)}")
            print_table(map(cell_text, each.header), (map(cell_text, row) for row in each.rows))
        console.print()
    for line in (*report.notes, f"The page is {page}, beside results.json, trials.csv and tables.md"):
        console.print(cell_text(line))
