"""The flags that choose a `Policy`."""

from enum import StrEnum
from typing import Annotated

import typer


class Unfamiliar(StrEnum):
    REJECT = "reject"
    UNKNOWN = "unknown"


class Running(StrEnum):
    IGNORE = "ignore"
    UNKNOWN = "unknown"
    REJECT = "reject"


UnfamiliarOption = Annotated[
    Unfamiliar | None,
    typer.Option(help="What walking in a carry that no profile knows does. Default: unknown."),
]
RunningOption = Annotated[
    Running | None,
    typer.Option(help="What running does. Only ignore turns off the rule for a snatch. Default: unknown."),
]


def chosen_policy(unfamiliar: Unfamiliar | None, running: Running | None) -> dict[str, str]:
    """The fields that were given."""
    fields = {"unfamiliar": unfamiliar, "running": running}
    return {name: choice.value for name, choice in fields.items() if choice}
