"""`gaitauth verify` and `identify`: who walked in a recording."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import gaitauth
from gaitauth.cli.console import ExitCode, JsonOption, ModelOption, console, print_json, print_warnings
from gaitauth.cli.profiles import KeyOption, load_profiles
from gaitauth.cli.reading import Reader, ReadsRecordings, reader_warnings
from gaitauth.runtime.signal.windows import gyro_fault_of

app = typer.Typer()

Walk = Annotated[Path, typer.Argument(help="A recording of someone walking.")]
Threshold = Annotated[
    float | None,
    typer.Option(
        help="The least score that names someone, plus the log of the number of profiles. Default: the model's."
    ),
]
_SHOWN_SCORES = 5


def _judge(
    model: gaitauth.Model,
    profiles: list[gaitauth.Profile],
    walk: gaitauth.Recording,
    threshold: float | None,
    as_json: bool,
) -> None:
    match = gaitauth.identify(model, profiles, walk, threshold=threshold)
    warnings = reader_warnings(walk)
    if fault := gyro_fault_of(walk, model.framing):  # also if no profile has a gyroscope to compare it with
        warnings.append(f"{walk.source}: the gyroscope was left out: {fault.advice}")
    print_warnings(warnings)
    amount = f"from {match.walking_s:.0f} s of walking"
    if match.state is gaitauth.State.ACCEPTED:
        result, code, line = "match", ExitCode.OK, f"{match.name!r}, {amount}."
    elif match.state is gaitauth.State.REJECTED:
        result, code, line = "stranger", ExitCode.NO_MATCH, f"A stranger, {amount}."
    elif match.scores:
        result, code, line = "unknown", ExitCode.NO_EVIDENCE, f"Cannot tell, {amount}: {match.advice}."
    else:
        result, code, line = "no walking", ExitCode.NO_EVIDENCE, f"{walk.source}: no walking: {match.advice}"
    if as_json:
        print_json({"result": result, **asdict(match), "reason": match.advice, "warnings": warnings})
    else:
        console.print(line)
        for name, score in sorted(match.scores.items(), key=lambda item: -item[1])[:_SHOWN_SCORES]:
            console.print(f"  {score:+6.1f}  {name!r}")
    raise typer.Exit(code)


@app.command(cls=ReadsRecordings)
def verify(
    context: typer.Context,
    recording: Walk,
    profile: Annotated[
        Path, typer.Option("--profile", "-p", help="The claimed person's profile.", dir_okay=False)
    ],
    threshold: Threshold = None,
    key_file: KeyOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Is this the profile's owner? Exit code 0: yes. 1: no. 2: bad input. 3: it cannot tell."""
    read: Reader = context.obj
    _judge(*load_profiles([profile], key_file, model), read(recording), threshold, as_json)


@app.command(cls=ReadsRecordings)
def identify(
    context: typer.Context,
    recording: Walk,
    profiles: Annotated[
        list[Path], typer.Option("--profile", "-p", help="A profile, or a folder of them. Repeatable.")
    ],
    threshold: Threshold = None,
    key_file: KeyOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Who is this? Exit code 0: someone enrolled. 1: a stranger. 2: bad input. 3: it cannot tell."""
    read: Reader = context.obj
    _judge(*load_profiles(profiles, key_file, model), read(recording), threshold, as_json)
