"""`gaitauth live`: enrolment, then trust, from a phone that runs Sensor Logger or from a pipe."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer
from rich.console import Console

import gaitauth
from gaitauth.cli.console import ModelOption, console
from gaitauth.cli.policy import RunningOption, UnfamiliarOption, chosen_policy
from gaitauth.cli.profile_files import refuse_to_replace, store
from gaitauth.cli.profiles import KeyOption, load_profiles, read_key
from gaitauth.runtime.errors import InputError, WriteError
from gaitauth.runtime.files import write_atomically

if TYPE_CHECKING:
    from gaitauth.live.display import Display
    from gaitauth.live.receiver import Receiver

app = typer.Typer()

LOOPBACK = "127.0.0.1"
_PIPE_TICK_S = 0.5


class Platform(StrEnum):
    ANDROID = "android"
    IOS = "ios"


@app.command()
def live(
    profiles: Annotated[
        list[Path] | None, typer.Argument(help="Profiles, or folders of them. With none, it enrols first.")
    ] = None,
    host: Annotated[str, typer.Option(help="This computer's address on the phone's network.")] = LOOPBACK,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    token: Annotated[
        str | None,
        typer.Option(envvar="GAITAUTH_LIVE_TOKEN", help="Keep the URL between runs. Default: random."),
    ] = None,
    platform: Annotated[
        Platform | None, typer.Option(help="Whose sign the acceleration has. Default: inferred.")
    ] = None,
    name: Annotated[str, typer.Option(help="Who is enrolled.")] = "owner",
    seconds: Annotated[int, typer.Option(min=15, max=600, help="How much walking to enrol on.")] = 60,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Save the new profile here.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing profile.")] = False,
    preset: Annotated[str, typer.Option(help="strict, balanced or relaxed.")] = "balanced",
    unfamiliar: UnfamiliarOption = None,
    running: RunningOption = None,
    stdin: Annotated[
        bool,
        typer.Option(
            "--stdin", help="Read time,ax,ay,az[,gx,gy,gz] rows or pushes from a pipe, and do not listen."
        ),
    ] = False,
    events: Annotated[Path | None, typer.Option(help="Write every event to this .jsonl file.")] = None,
    key_file: KeyOption = None,
    model: ModelOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print events as JSON lines instead of text.")
    ] = False,
) -> None:
    """Enrol, then follow trust, from the Sensor Logger app's HTTP push or a pipe. Stop with Ctrl-C."""
    from gaitauth.live.display import Display
    from gaitauth.live.events import EVENTS_FORMAT, EventLog
    from gaitauth.live.follower import Follower, Plan
    from gaitauth.live.receiver import Receiver
    from gaitauth.live.server import checked_token

    if out and profiles:
        raise InputError("--out saves a new enrolment, and there is none when profiles are given")
    if out:
        refuse_to_replace(out, force, f"follow it with `gaitauth live {out}`")
    if events and events.suffix.lower() != ".jsonl":
        raise InputError(f"{events}: the name of a log of events must end in .jsonl")
    key, secret = read_key(key_file), checked_token(token)
    loaded, known = load_profiles(profiles, key_file, model) if profiles else (gaitauth.load_model(model), [])
    unsaved: list[WriteError] = []

    def keep(profile: gaitauth.Profile) -> None:
        walk_on = f"Enrolled {profile.name!r}. Walk on, or hand the phone to someone else."
        display.say(walk_on, "enrolled", name=profile.name)
        try:
            if out:
                store(profile, out, key, force)
                display.say(f"Saved the profile in {out}", "saved", profile=str(out))
        except WriteError as error:
            display.warn(f"The profile was not saved: {error}")
            unsaved.append(error)

    plan = Plan(
        loaded, known, preset, name, seconds, keep, gaitauth.Policy(**chosen_policy(unfamiliar, running))
    )
    with ExitStack() as stack:
        files = [sys.stdout] if as_json else []
        if events:
            files.append(stack.enter_context(_private_log(events)))
        log = EventLog(*files)
        log.write("start", format=EVENTS_FORMAT)
        display = Display(Console(quiet=True) if as_json else console, log)
        follower = Follower(plan, display.show, display.show_silence)
        receiver = Receiver(follower, display.say, platform)
        with suppress(KeyboardInterrupt):
            if stdin:
                _follow_pipe(receiver, display)
                follower.finish()
            else:
                _serve(receiver, display, host, port, secret)
        dropped = receiver.dropped
        display.say(f"Stopped. Batches dropped as repeated or too late: {dropped}.", "stop", dropped=dropped)
    if stdin and unsaved:  # nobody may be watching the warnings
        raise unsaved[0]


def _private_log(path: Path) -> TextIO:
    """The events hold the token. A new file replaces an old one, which others may have open."""
    if path.is_file() or not path.exists():  # but not a named pipe
        write_atomically(path, b"", private=True)
    return path.open("w", encoding="utf-8")


def _input_lines(wait_s: float) -> Iterator[list[str]]:
    from gaitauth.live.piped import lines_of

    with suppress(AttributeError, OSError, ValueError):  # it is closed, or is no real file
        return lines_of(sys.stdin.fileno(), wait_s)
    return iter(())


def _follow_pipe(receiver: "Receiver", display: "Display") -> None:
    from gaitauth.live.piped import SamplePipe

    pipe = SamplePipe(receiver, display.warn)
    with display.live:
        for lines in _input_lines(_PIPE_TICK_S):
            pipe.take(lines)
        pipe.close()


def _serve(receiver: "Receiver", display: "Display", host: str, port: int, token: str) -> None:
    import asyncio

    from gaitauth.live.server import attend, listening

    async def serve() -> None:
        async with listening(receiver, host, port, token, display.warn) as url:
            display.say(f"Push URL: {url}", "listening", url=url)
            display.say(
                "In Sensor Logger, turn on Accelerometer, Gravity, Gyroscope and HTTP Push, then record."
            )
            if host == LOOPBACK:
                display.say("Only this computer can reach that URL. For a phone on your Wi-Fi, give --host.")
            with display.live:
                await attend(receiver, _input_lines(0.0))

    asyncio.run(serve())
