"""`gaitauth live`: enrolment, then trust, from a phone that runs Sensor Logger."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import gaitauth
from gaitauth.cli.console import ModelOption, console
from gaitauth.cli.profiles import KeyOption, load_profiles, read_key
from gaitauth.runtime.errors import InputError, WriteError

app = typer.Typer()

LOOPBACK = "127.0.0.1"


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
    seconds: Annotated[int, typer.Option(min=15, max=600, help="How much walking to enrol on.")] = 30,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Save the new profile here.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing profile.")] = False,
    preset: Annotated[str, typer.Option(help="strict, balanced or relaxed.")] = "balanced",
    key_file: KeyOption = None,
    model: ModelOption = None,
) -> None:
    """Enrol, then follow trust, from the Sensor Logger app's HTTP push. Stop with Ctrl-C."""
    import asyncio

    from gaitauth.live.display import Display
    from gaitauth.live.follower import Follower, Plan
    from gaitauth.live.receiver import Receiver
    from gaitauth.live.server import attend, checked_token, listening

    if out and profiles:
        raise InputError("--out saves a new enrolment, and there is none when profiles are given")
    if out and out.exists() and not force:
        raise WriteError(
            f"{out} already exists: follow it with `gaitauth live {out}`, or replace it with --force"
        )
    key, secret, display = read_key(key_file), checked_token(token), Display(console)
    loaded, known = load_profiles(profiles, key_file, model) if profiles else (gaitauth.load_model(model), [])

    def keep(profile: gaitauth.Profile) -> None:
        display.say(f"Enrolled {profile.name!r}. Walk on, or hand the phone to someone else.")
        try:
            if out:
                profile.save(out, key, overwrite=force)
                display.say(f"Saved the profile in {out}")
        except WriteError as error:
            display.warn(f"The profile was not saved: {error}")

    follower = Follower(Plan(loaded, known, preset, name, seconds, keep), display.show)
    receiver = Receiver(follower, display.say, platform)

    async def serve() -> None:
        async with listening(receiver, host, port, secret, display.warn) as url:
            display.say(f"Push URL: {url}")
            display.say(
                "In Sensor Logger, turn on Accelerometer, Gravity, Gyroscope and HTTP Push, then record."
            )
            if host == LOOPBACK:
                display.say("Only this computer can reach that URL. For a phone on your Wi-Fi, give --host.")
            with display.live:
                await attend(receiver)

    with suppress(KeyboardInterrupt):
        asyncio.run(serve())
    display.say(f"Stopped. Batches dropped as repeated or too late: {receiver.dropped}.")
