"""`gaitauth calibrate`: refitting a bundle's thresholds on other people."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaitauth.cli.console import JsonOption, ModelOption, console, print_json, print_table
from gaitauth.cli.people import ForceOption
from gaitauth.cli.reading import Reader, ReadsRecordings
from gaitauth.runtime.errors import InputError

if TYPE_CHECKING:
    from gaitauth.training.calibration import Assessment, Fit

app = typer.Typer()

OutOption = Annotated[Path, typer.Option("--out", "-o", help="The bundle's folder.")]


def finish_bundle(fit: "Fit", out: Path, *, as_json: bool = False) -> None:
    """Add the files for ports to the saved bundle, and report both sides of its errors."""
    from gaitauth.export.ort_format import write_ort
    from gaitauth.export.vectors import write_vectors

    write_ort(out)
    write_vectors(out)
    report_fit(fit, out, as_json=as_json)


def report_fit(fit: "Fit", out: Path, *, as_json: bool = False) -> None:
    from gaitauth.evaluation.reporting.page import printable

    if as_json:
        results = {
            "before": fit.before and asdict(fit.before),
            "after": asdict(fit.after),
            "rejected_at_unlock": fit.rejected_at_unlock,
        }
        print_json(
            {"bundle": str(out), **results, "people_by_carry": fit.people_by_carry, "warnings": fit.warnings}
        )
        return
    _show(fit)
    for warning in fit.warnings:
        console.print(f"Warning: {printable(warning)}", style="bold")
    console.print(f"Wrote {out}")


def _column(result: "Assessment") -> dict[str, str]:
    from gaitauth.training.calibration.assessment import SHARES

    shares = {title: f"{getattr(result, name):.1%}" for name, (title, _, _) in SHARES.items()}
    return {
        "People": str(result.people),
        **shares,
        "False rejections an hour": f"{result.false_rejections_per_hour:.1f}",
    }


def _show(fit: "Fit") -> None:
    counts = ", ".join(f"{name} {count}" for name, count in fit.false_rejections.items())
    console.print(
        f"Thresholds fitted on {fit.people} people; false rejections in {fit.walking_hours:.2f} h of their "
        f"replayed walking: {counts}."
    )
    if fit.rejected_at_unlock is not None:
        console.print(f"In daily use, owners were rejected at {fit.rejected_at_unlock:.1%} of their unlocks.")
    if carries := fit.people_by_carry:
        lines = (
            f"{carry} {f'{count} people' if count else 'too few to refit'}"
            for carry, count in carries.items()
        )
        console.print(f"By carry: {', '.join(lines)}.")
    results = {"Starting model": fit.before, "This bundle": fit.after}
    columns = {name: _column(result) for name, result in results.items() if result}
    print_table(
        ["", *columns], ([title, *(each[title] for each in columns.values())] for title in _column(fit.after))
    )
    console.print(
        f"From {fit.after.owner_probes:,} owners' and {fit.after.stranger_probes:,} strangers' 10 s probes, and "
        f"{fit.after.thefts:,} thefts under the balanced preset. These people set the thresholds, so expect "
        "somewhat worse on others: `gaitauth evaluate` measures that."
    )


def _share(text: str | None, option: str) -> float | None:
    try:
        return None if text is None else float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        raise InputError(f"{option} takes a share such as 0.01 or 1%, not {text!r}") from None


@app.command(cls=ReadsRecordings)
def calibrate(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(help="People the model was not trained on, as <person>/<recording>.")
    ],
    out: OutOption = Path("runs/calibrated"),
    model: ModelOption = None,
    force: ForceOption = False,
    false_rejections_per_hour: Annotated[
        float | None, typer.Option(help="A budget for the balanced preset, per hour of the owner's walking.")
    ] = None,
    strangers_accepted: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="A budget, such as 1% or 0.01, for identify and a cold start."),
    ] = None,
    rejected_at_unlock: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="A budget for owners in the daily-use protocol, such as 5%."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Refit scores and thresholds on your own people, into a new bundle. Existing profiles stay valid."""
    from gaitauth import load_model
    from gaitauth.datasets import load_folder
    from gaitauth.runtime.model.bundle import refuse_to_replace
    from gaitauth.training import calibration

    read: Reader = context.obj
    budget = calibration.Budget(
        false_rejections_per_hour,
        _share(strangers_accepted, "--strangers-accepted"),
        _share(rejected_at_unlock, "--rejected-at-unlock"),
    )
    refuse_to_replace(out, force)
    loaded, groups = load_model(model), calibration.groups_of(load_folder(folder, read))
    fit = calibration.calibrate(loaded, groups, budget=budget)
    fit.model.save(out, overwrite=force)
    finish_bundle(fit, out, as_json=as_json)
