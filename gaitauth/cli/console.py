"""Output, exit codes and options that the commands share."""

import json
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

# Markup is off so that names and paths with brackets print as they are.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]
ModelOption = Annotated[
    Path | None, typer.Option("--model", help="A bundle folder. Default: the shipped model.")
]
DataOption = Annotated[
    Path,
    typer.Option("--data", envvar="GAITAUTH_DATA", help="The folder that holds the data sets."),
]


class ExitCode(IntEnum):
    OK = 0
    NO_MATCH = FAILED = 1
    ERROR = 2
    NO_EVIDENCE = 3


def print_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """Names on the left and figures on the right, with nothing cut short."""
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for title in header:
        table.add_column(title, justify="right" if table.columns else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    console.print(table)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_warnings(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        print(f"warning: {sentence}", file=sys.stderr)


@contextmanager
def warnings_to(tell: Callable[[str], None]) -> Iterator[None]:
    """Hand over the runtime's warnings as sentences, without Python's file names and line numbers."""
    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = lambda message, *_, **__: tell(str(message))
        yield
