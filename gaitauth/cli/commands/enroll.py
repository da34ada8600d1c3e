"""`gaitauth enroll`, `learn` and `undo`: making and changing profiles."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

import gaitauth
from gaitauth.cli.console import JsonOption, ModelOption, console, print_json, print_warnings, warnings_to
from gaitauth.cli.profile_files import default_path, locked, refuse_to_replace, store
from gaitauth.cli.profiles import SUFFIX, KeyOption, load_profiles, read_key
from gaitauth.cli.reading import Reader, ReadsRecordings, reader_warnings
from gaitauth.runtime.profile.profile import check_name

app = typer.Typer()

Walks = Annotated[list[Path], typer.Argument(help="Recordings of one person walking.")]
ProfileFile = Annotated[Path, typer.Argument(help="The profile to change in place.", dir_okay=False)]


def _report(
    verb: str, profile: gaitauth.Profile, path: Path, as_json: bool, warnings: Sequence[str] = ()
) -> None:
    facts = {
        "name": profile.name,
        "profile": str(path),
        "prototypes": len(profile.prototypes),
        "lessons": profile.lessons,
        "gyroscope": profile.has_gyro,
        "carries": profile.carries,
        "space_id": profile.space_id,
        "moved": profile.moved_from is not None,
        "warnings": warnings,
    }
    print_warnings(warnings)
    if as_json:
        print_json(facts)
        return
    sensors = "with" if profile.has_gyro else "without"
    console.print(
        f"{verb} {profile.name!r} in {path}: {facts['prototypes']} prototypes, {sensors} a gyroscope. "
        f"Carries: {', '.join(profile.carries)}."
    )
    if profile.moved_from:
        console.print("The profile has moved to the newer model. `gaitauth undo` moves it back.")
    elif profile.upgrade:
        console.print(
            "An older model still scores it. After more lessons from a trouser pocket, the newer one will."
        )


def _change(
    path: Path, key: bytes | None, change: Callable[[gaitauth.Profile], gaitauth.Profile]
) -> gaitauth.Profile:
    gaitauth.Profile.load(path, key)  # a wrong path must not leave a lock behind
    with locked(path) as file:
        changed = change(gaitauth.Profile.load(file, key))
        changed.save(file, key, overwrite=True)
    return changed


@app.command(cls=ReadsRecordings)
def enroll(
    context: typer.Context,
    recordings: Walks,
    name: Annotated[str, typer.Option(help="Who is walking.")] = "owner",
    out: Annotated[Path | None, typer.Option("--out", "-o", help=f"Default: NAME{SUFFIX}, here.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing profile.")] = False,
    key_file: KeyOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a profile from 15 s or more of walking."""
    read: Reader = context.obj
    check_name(name)
    key = read_key(key_file)
    refuse_to_replace(out or default_path(name, key), force, "add to it with `gaitauth learn`")
    walks = [read(each) for each in recordings]
    warnings = reader_warnings(*walks)
    with warnings_to(warnings.append):
        profile = gaitauth.enroll(gaitauth.load_model(model), walks, name)
    _report("Enrolled", profile, store(profile, out, key, force), as_json, warnings)


@app.command(cls=ReadsRecordings)
def learn(
    context: typer.Context,
    profile: ProfileFile,
    recordings: Walks,
    key_file: KeyOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Teach a profile a walk that is known to be its owner's: other shoes, another pocket."""
    read: Reader = context.obj
    loaded, _ = load_profiles([profile], key_file, model)
    walks = [read(each) for each in recordings]
    warnings = reader_warnings(*walks)
    with warnings_to(warnings.append):
        after = _change(profile, read_key(key_file), lambda before: gaitauth.learn(loaded, before, walks))
    _report("Taught", after, profile, as_json, warnings)


@app.command()
def undo(profile: ProfileFile, key_file: KeyOption = None, as_json: JsonOption = False) -> None:
    """Take back a profile's last lesson."""
    restored = _change(profile, read_key(key_file), gaitauth.Profile.undo)
    _report("Undid the last lesson of", restored, profile, as_json)
