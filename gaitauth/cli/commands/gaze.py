"""`gaitauth gaze`: train, identify and evaluate by eye movements."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from gaitauth.cli.console import ExitCode, JsonOption, console, print_json
from gaitauth.cli.reading import command_with
from gaitauth.runtime.errors import InputError, WriteError
from gaitauth.runtime.files import write_atomically

app = typer.Typer()
gaze = typer.Typer(help="Experimental: tell people apart by their eye movements.", no_args_is_help=True)
app.add_typer(gaze, name="gaze")


def _reading(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Reading gaze (inferred unless given)")


Data = Annotated[
    Path, typer.Argument(help="A folder or zip of PERSON/FILE or PERSON/SESSION/FILE, or GazeCom.")
]
ReportFolder = Annotated[Path, typer.Option("--out", "-o", help="The folder for gaze.html and gaze.json.")]
Folder = Annotated[str | None, typer.Option(help="Of GazeCom's folders, the one whose name holds this.")]
MaxPeople = Annotated[int | None, typer.Option(min=2, help="Use only the people with most files.")]
Kinematic = Annotated[
    bool, typer.Option(help="Add speed and acceleration to the Ornstein-Uhlenbeck features.")
]


def _read_options(
    screen_px: Annotated[str | None, _reading("The screen in pixels, such as 1920x1080.")] = None,
    screen_m: Annotated[str | None, _reading("The screen in metres, such as 0.53x0.30.")] = None,
    distance_m: Annotated[float | None, _reading("From the eyes to the screen, in metres.")] = None,
    unit: Annotated[
        str | None, _reading("Unit of gaze: deg, px, norm (0 to 1 on the screen) or rad.")
    ] = None,
    columns: Annotated[tuple[str, str] | None, _reading("The names of the x and y columns.")] = None,
    time_unit: Annotated[str | None, _reading("Unit of the time column: s, ms, us or ns.")] = None,
    rate_hz: Annotated[float | None, _reading("Space the rows evenly at this rate.")] = None,
) -> object:
    from gaitauth.gaze import Screen
    from gaitauth.gaze.reader import ReadOptions

    screen = None
    if screen_px and screen_m and distance_m is not None:
        screen = Screen(*_size(screen_px, "--screen-px"), *_size(screen_m, "--screen-m"), distance_m)
    elif screen_px or screen_m or distance_m is not None:
        raise InputError("give --screen-px, --screen-m and --distance-m together")
    return ReadOptions(screen, unit, columns, time_unit, rate_hz)


def _size(text: str, flag: str) -> tuple[float, float]:
    try:
        width, height = map(float, re.split("[xX×]", text))
    except ValueError:
        raise InputError(f"{flag} takes WIDTHxHEIGHT, not {text!r}") from None
    return width, height


ReadsGaze = command_with(_read_options)


def _say(*lines: str) -> None:
    from gaitauth.recordings.members import printable

    for line in lines:
        console.print(printable(line))


@gaze.command(cls=ReadsGaze)
def train(
    context: typer.Context,
    data: Data,
    out: Annotated[Path, typer.Option("--out", "-o", help="The recogniser file to write.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file if it exists.")] = False,
    folder: Folder = None,
    max_people: MaxPeople = None,
    kinematic: Kinematic = True,
    as_json: JsonOption = False,
) -> None:
    """Enrol everyone in a folder, and calibrate on held-out trials."""
    from gaitauth.gaze import GazeRecogniser
    from gaitauth.gaze.study import read_studies

    if out.exists() and not overwrite:
        raise WriteError(f"{out} already exists: choose another name, or pass --overwrite")
    study, *others = read_studies(data, context.obj, folder=folder, max_people=max_people)
    if others:
        names = [each.name for each in (study, *others)]
        raise InputError(f"{data} holds separate groups of people, {names}: choose one with --folder")
    recogniser = GazeRecogniser(kinematic=kinematic).fit(study.trials, study.people)
    recogniser.save(out, overwrite=overwrite)
    if as_json:
        summary = {"people": recogniser.people, "trials": len(study.trials), "notes": study.notes}
        return print_json({"recogniser": str(out), **summary})
    enrolled = f"Enrolled {', '.join(recogniser.people)} from {len(study.trials):,} trials"
    return _say(*study.notes, f"{enrolled} at {recogniser.rate_hz:.0f} Hz.", f"Wrote {out}")


@gaze.command(cls=ReadsGaze)
def identify(
    context: typer.Context,
    recogniser: Annotated[Path, typer.Argument(help="A file from `gaitauth gaze train`.")],
    recording: Annotated[Path, typer.Argument(help="A GazeCom file or a table of gaze.")],
    as_json: JsonOption = False,
) -> None:
    """Name the viewer. Exits with 1 if the evidence favours nobody, and 3 if there is none."""
    from gaitauth.gaze import GazeRecogniser
    from gaitauth.gaze.reader import read_gaze

    trial = read_gaze(recording, **vars(context.obj))
    llrs = GazeRecogniser.load(recogniser).mean_llrs(trial)
    ranked = sorted(llrs, key=llrs.__getitem__, reverse=True)
    name = ranked[0] if ranked and llrs[ranked[0]] > 0 else None
    if as_json:
        print_json({"name": name, "llrs": llrs, "assumptions": trial.assumptions})
    elif llrs:
        _say(
            *trial.assumptions, "Mean log-likelihood ratio per 2 s:", *(f"{llrs[n]:+.2f} {n}" for n in ranked)
        )
        _say("No match: the evidence favours nobody." if name is None else f"Match: {name}")
    else:
        _say(
            *trial.assumptions, "No evidence: the recording has no second of gaze with fixations or saccades."
        )
    if name is None:
        raise typer.Exit(ExitCode.NO_MATCH if llrs else ExitCode.NO_EVIDENCE)


@gaze.command(cls=ReadsGaze)
def evaluate(
    context: typer.Context,
    data: Data,
    out: ReportFolder = Path("report"),
    folder: Folder = None,
    max_people: MaxPeople = None,
    kinematic: Kinematic = True,
    as_json: JsonOption = False,
) -> None:
    """Cross-validate, across sessions too where people have several, and write a report page."""
    from gaitauth.evaluation.reporting.page import percent
    from gaitauth.gaze import protocols, report
    from gaitauth.gaze.study import read_studies

    studies = read_studies(data, context.obj, folder=folder, max_people=max_people)
    results = [report.Result(study, protocols.evaluate(study, kinematic=kinematic)) for study in studies]
    summary = {"format": 1, "kinematic": kinematic, "studies": [result.to_json() for result in results]}
    write_atomically(out / "gaze.json", json.dumps(summary, indent=2).encode())
    report.write_report(out / "gaze.html", results)
    if as_json:
        return print_json(summary)
    for result in results:
        _say(*result.study.notes)
        for protocol, figures in result.summaries.items():
            accuracy = percent(figures.rank1, figures.rank1_interval)
            rates = f"accuracy {accuracy}, EER {percent(figures.eer, figures.eer_interval)}"
            _say(f"{result.study.name}, {protocol}: {rates}, {figures.unscored} unscored")
        if protocols.OTHER_SESSION not in result.tables:
            _say(report.ONE_SESSION_WARNING)
    return _say(f"Wrote {out / 'gaze.html'} and {out / 'gaze.json'}")
