"""`gaitauth simulate`: replay walks through a simulated phone."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import gaitauth
from gaitauth.cli.console import ExitCode, JsonOption, ModelOption, console, print_json
from gaitauth.cli.policy import RunningOption, UnfamiliarOption, chosen_policy
from gaitauth.cli.profiles import KeyOption, read_key
from gaitauth.cli.reading import Reader, ReadsRecordings
from gaitauth.runtime.errors import InputError

app = typer.Typer()

_PEOPLE, _PHONE, _OUTPUT = "A hand-over", "The phone (these replace a scenario's own)", "Output"
_WHAT = (
    "Two recordings: the owner's, then someone else's. Or two people of --dataset. "
    "Or a scenario: a TOML file, or one of theft, week, commute, faults, seated and day."
)


def _option(experiment: str, text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=experiment, show_default=False)


def _limit(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise InputError(f"--expect takes NAME=NUMBER, such as false_rejections=0, not {text!r}") from None


@app.command(cls=ReadsRecordings)
def simulate(
    context: typer.Context,
    what: Annotated[list[str], typer.Argument(metavar="OWNER OTHER | SCENARIO", help=_WHAT)],
    enrol: Annotated[
        list[Path] | None, _option(_PEOPLE, "Enrol the owner on this. Repeatable.", "--enrol", "--enroll")
    ] = None,
    profile: Annotated[Path | None, _option(_PEOPLE, "The owner's profile.", "--profile", "-p")] = None,
    dataset: Annotated[str | None, _option(_PEOPLE, "A public set, such as bbmas.")] = None,
    seconds: Annotated[float | None, _option(_PEOPLE, "Replay this much of each walk. Default: all.")] = None,
    device: Annotated[
        str | None, _option(_PHONE, "ideal (the default), flagship, midrange, budget or iphone.")
    ] = None,
    preset: Annotated[str | None, _option(_PHONE, "strict, balanced (the default) or relaxed.")] = None,
    power: Annotated[str | None, _option(_PHONE, "always (the default) or saving.")] = None,
    wake_after_s: Annotated[
        float | None, _option(_PHONE, "When saving, wake only after this much walking.")
    ] = None,
    unfamiliar: UnfamiliarOption = None,
    running: RunningOption = None,
    seed: Annotated[int | None, _option(_PHONE, "For the noise and the synthetic walks.")] = None,
    plot: Annotated[Path | None, _option(_OUTPUT, "Draw the timeline: .png, .svg or .pdf.")] = None,
    events: Annotated[Path | None, _option(_OUTPUT, "Write every event to this .jsonl file.")] = None,
    expect: Annotated[
        list[str] | None, _option(_OUTPUT, "A limit, such as false_rejections=0. Repeatable.")
    ] = None,
    junit: Annotated[Path | None, _option(_OUTPUT, "Write the checks to this JUnit .xml file.")] = None,
    decisions: Annotated[
        bool, _option(_OUTPUT, "Print every decision, not just changes.", "--decisions")
    ] = False,
    realtime: Annotated[bool, _option(_OUTPUT, "Show it live, in real time.", "--realtime")] = False,
    speed: Annotated[float | None, _option(_OUTPUT, "Show it live, this many times as fast.")] = None,
    data: Annotated[
        Path | None, typer.Option(envvar="GAITAUTH_DATA", help="The folder of the public sets.")
    ] = None,
    key_file: KeyOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Stream walks through a simulated phone, and see its decisions, its time to reject and its power.

    Exit code 0: every expectation was met. 1: one was not. 2: bad input.
    """
    from gaitauth.firmware_sim.output.playback import Outputs, play
    from gaitauth.firmware_sim.scenario.participants import gather_participants
    from gaitauth.firmware_sim.scenario.script import hand_over, read_scenario
    from gaitauth.firmware_sim.simulation import Simulation

    read: Reader = context.obj
    pace = 1.0 if realtime and speed is None else speed
    outputs = Outputs(None if as_json else console, plot, events, pace, decisions, junit)
    phone: dict[str, Any] = {"device": device, "preset": preset, "power": power, "seed": seed}
    phone |= {"wake_after_s": wake_after_s, "policy": chosen_policy(unfamiliar, running)}
    phone |= {"expect": dict(map(_limit, expect or ()))}
    if len(what) == 2:
        owner, other = ({"dataset": dataset, "id": each} if dataset else {"walk": each} for each in what)
        scenario = hand_over({**owner, "enrol": enrol or (), "profile": profile}, other, seconds, **phone)
    elif len(what) > 2 or enrol or profile or dataset or seconds is not None:
        raise InputError(f"a hand-over needs two walks, the owner's and someone else's, not {len(what)}")
    else:
        scenario = read_scenario(what[0], **phone)
    bundle = gaitauth.load_model(model) if model else None
    participants = gather_participants(scenario, bundle, data_dir=data, key=read_key(key_file), read=read)
    summary = play(Simulation(scenario, participants), outputs)
    if as_json:
        print_json(asdict(summary))
    raise typer.Exit(ExitCode.OK if summary.passed else ExitCode.FAILED)
