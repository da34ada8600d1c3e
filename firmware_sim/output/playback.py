"""Running a simulation with its outputs: the terminal, a log of events and the picture."""

import json
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console
from rich.live import Live

from gaitauth.evaluation.reporting.page import printable
from gaitauth.runtime.errors import InputError

from ..simulation import Simulation, Tick, Watcher
from .checks import save_junit
from .summary import Summary
from .terminal import Narrator, Pacer, summary_lines
from .timeline import picture_format, save_timeline
from .trace import Trace

EVENTS_FORMAT = 1
SPEED_RANGE = (0.01, 1e6)


@dataclass(frozen=True)
class Outputs:
    """`speed` is a multiple of real time; None runs flat out."""

    console: Console | None = None
    plot: Path | None = None
    events: Path | None = None
    speed: float | None = None
    every_decision: bool = False
    junit: Path | None = None

    def __post_init__(self) -> None:
        if self.plot:
            picture_format(self.plot)
        if self.events and self.events.suffix.lower() != ".jsonl":
            raise InputError(f"{self.events}: the name of a log of events must end in .jsonl")
        if self.junit and self.junit.suffix.lower() != ".xml":
            raise InputError(f"{self.junit}: the name of a JUnit report must end in .xml")
        if self.speed is not None and not SPEED_RANGE[0] <= self.speed <= SPEED_RANGE[1]:
            raise InputError(
                f"the speed must be from {SPEED_RANGE[0]} to {SPEED_RANGE[1]:,.0f}, not {self.speed}"
            )


class EventLog:
    """A watcher that writes a line of JSON for each event, as it happens."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def __call__(self, tick: Tick) -> None:
        for kind, details in tick.events:
            self.write(tick.time_s, kind, details)

    def write(self, time_s: float, kind: str, details: dict[str, Any]) -> None:
        print(json.dumps({"time_s": round(time_s, 3), "event": kind, **details}), file=self._file)


def play(simulation: Simulation, outputs: Outputs) -> Summary:
    if outputs.junit and not simulation.scenario.expect.limits:
        raise InputError("a JUnit report needs something to check: give an [expect] table, or --expect")
    console, trace = outputs.console, Trace(simulation.scenes)
    watchers: list[Watcher] = [trace] if outputs.plot else []
    with ExitStack() as stack:
        log = None
        if outputs.events:
            outputs.events.parent.mkdir(parents=True, exist_ok=True)
            log = EventLog(stack.enter_context(outputs.events.open("w", buffering=1, encoding="utf-8")))
            log.write(0.0, "start", {"format": EVENTS_FORMAT, "title": simulation.scenario.title})
            watchers.append(log)
        if console:
            console.print(printable(simulation.scenario.title), style="bold", markup=False)
            console.print(
                "".join(f"{printable(note)}\n" for note in simulation.participants.notes), markup=False
            )
            watchers.append(Narrator(console, every_decision=outputs.every_decision))
        if outputs.speed:
            live = stack.enter_context(Live(console=console, transient=True)) if console else None
            watchers.insert(0, Pacer(outputs.speed, live))
        summary = simulation.run(watchers)
        if log:
            log.write(summary.duration_s, "summary", asdict(summary))
    if console:
        console.print("", *summary_lines(summary), sep="\n", markup=False)
    if outputs.junit:
        save_junit(summary, outputs.junit)
    if outputs.plot:
        save_timeline(simulation, trace, summary, outputs.plot)
        if console:
            console.print(f"Timeline: {printable(outputs.plot)}", markup=False)
    return summary
