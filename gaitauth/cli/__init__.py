"""The `gaitauth` command. Each module in `commands` adds its own through a Typer named `app`."""

import importlib
import json
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

import gaitauth
from gaitauth.cli import commands
from gaitauth.cli.console import ExitCode
from gaitauth.runtime.errors import GaitAuthError, InputError

_TRAINING_MODULES = {"torch", "onnx", "safetensors", "sklearn"}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gaitauth {gaitauth.__version__}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Tell who carries a phone from how they walk.",
        callback=_global_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def _refusing_repeats(command: Any) -> Any:
    """Make a command and those under it refuse a repeated option, of which the parser would keep only the last."""
    parse = command.parse_args

    def parse_args(context: Any, arguments: list[str]) -> Any:
        *_, given = command.make_parser(context).parse_args(list(arguments))
        for option in given:
            if given.count(option) > 1 and not option.multiple:
                raise InputError(f"{option.opts[0]} is given more than once, but this command takes it once")
        return parse(context, arguments)

    command.parse_args = parse_args
    for each in getattr(command, "commands", {}).values():
        _refusing_repeats(each)
    return command


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code. Bad input gives a message, not a traceback."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        _refusing_repeats(typer.main.get_command(build_app()))(arguments, prog_name="gaitauth")
    except SystemExit as stop:
        return int(stop.code or 0)
    except GaitAuthError as error:
        return _fail(str(error), arguments)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), arguments)
    except ModuleNotFoundError as error:
        missing = (error.name or "").partition(".")[0]
        if missing not in _TRAINING_MODULES:
            raise
        extra = "gaze" if arguments[0] == "gaze" else "train"
        return _fail(
            f'this command needs {missing}: in the checkout, run pip install ".[{extra}]"', arguments
        )
    return ExitCode.OK


def _fail(message: str, arguments: list[str]) -> int:
    if "--json" in arguments:
        as_event = {"event": "error"} if arguments[0] == "live" else {}  # which prints JSON lines
        print(json.dumps(as_event | {"error": message}))
    print(f"error: {message}", file=sys.stderr)
    return ExitCode.ERROR
