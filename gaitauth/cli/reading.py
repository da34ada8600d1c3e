"""The flags that override what a reader infers, for every command that takes a recording."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from gaitauth.runtime.signal.recording import Recording


def command_with(flags: Callable[..., object]) -> type[TyperCommand]:
    """A class for `app.command(cls=...)`. It adds the options of `flags`, whose result is `context.obj`."""
    holder = typer.Typer(add_completion=False)
    holder.command()(flags)
    options = typer.main.get_command(holder).params

    class Command(TyperCommand):
        def get_params(self, ctx: Any) -> list[Any]:
            return [*super().get_params(ctx), *options]

        def invoke(self, ctx: Any) -> Any:
            ctx.obj = flags(**{str(each.name): ctx.params.pop(each.name) for each in options})
            return super().invoke(ctx)

    return Command


@dataclass(frozen=True)
class Reader:
    """Reads a recording with the user's overrides, which are keyword arguments of `read_recording`."""

    overrides: dict[str, Any]

    def __call__(self, path: Path) -> Recording:
        from gaitauth.recordings import read_recording

        return read_recording(path, **self.overrides)


def _flag(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Reading recordings (inferred unless given)")


def _reader(
    acc_unit: Annotated[str | None, _flag("Unit of acceleration: m/s2, g, mg or ft/s2.")] = None,
    gyro_unit: Annotated[str | None, _flag("Unit of rotation: rad/s, deg/s or rpm.")] = None,
    time_unit: Annotated[str | None, _flag("Unit of the time column: s, ms, us, ns, min or days.")] = None,
    platform: Annotated[
        str | None, _flag("The phone that recorded it, which decides the sign: android or ios.")
    ] = None,
    rate_hz: Annotated[
        float | None, _flag("Space the rows evenly at this rate, whatever their stamps say.")
    ] = None,
    columns: Annotated[
        str | None,
        _flag("Names for the columns in order (time,-,ax,ay,az), or those of the file's own to use."),
    ] = None,
) -> Reader:
    units = {"acc_unit": acc_unit, "gyro_unit": gyro_unit, "time_unit": time_unit}
    return Reader(units | {"platform": platform, "rate_hz": rate_hz, "columns": columns})


ReadsRecordings = command_with(_reader)


def reader_warnings(*recordings: Recording) -> list[str]:
    """A sentence for each recording whose sign the reader had to guess, or whose gyroscope it left out."""
    from gaitauth.recordings import sign_warning
    from gaitauth.recordings.motion.rotation import LEFT_OUT

    found = [warning for each in recordings if (warning := sign_warning(each))]
    for each in recordings:
        found += [f"{each.source}: {note}" for note in each.assumptions if note.startswith(LEFT_OUT)]
    return found
