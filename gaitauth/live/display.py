"""The terminal's view: a line for each change, above a status line that a terminal redraws."""

from collections import deque
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.text import Text

from gaitauth.live.events import EventLog
from gaitauth.runtime import Decision, Progress, Reason, State
from gaitauth.runtime.session.enroller import GYROSCOPE_LEFT_OUT

_COLOURS = {State.UNKNOWN: "yellow", State.ACCEPTED: "green", State.REJECTED: "red"}
_HINTS = {Reason.NOT_WALKING: "start walking", Reason.TOO_SHORT: "keep walking", Reason.READY: "done"}
_LEVELS = "▁▂▃▄▅▆▇█"
_WIDTH = 32
_REMEMBERED_WARNINGS = 8


class Display:
    """Enter `live` to draw the status line. Everything shown also goes to `log`."""

    def __init__(self, console: Console, log: EventLog | None = None) -> None:
        self._console, self._log = console, log or EventLog()
        self.live = Live(
            Text("Waiting for the phone"),
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._history: deque[Decision] = deque(maxlen=_WIDTH)
        self._warnings: deque[str] = deque(maxlen=_REMEMBERED_WARNINGS)
        self._start_s: float | None = None
        self._tenths = -1
        self._verdict: tuple[State, str | None] | None = None  # the last one printed
        self._silent = False

    def say(self, sentence: str, event: str = "note", **details: Any) -> None:
        self._console.print(Text(sentence))
        self._log.write(event, **details, text=sentence)

    def warn(self, sentence: str) -> None:
        """A phone repeats its mistake with every batch, so each is told once."""
        if sentence not in self._warnings:
            self._warnings.append(sentence)
            self._console.print(Text(sentence, "yellow"))
            self._log.write("warning", text=sentence)

    def show(self, event: Progress | Decision) -> None:
        self._log.show(event)
        if event.reason.is_fault:
            self.warn(f"The samples cannot be used: {event.reason.advice}.")
        if event.gyro_fault:
            self.warn(f"The gyroscope is left out: {event.gyro_fault.advice}.")
        status = self._enrolment(event) if isinstance(event, Progress) else self._trust(event)
        self.live.update(status, refresh=True)
        self._silent = False

    def show_silence(self, silent_s: float) -> None:
        if not self._silent:
            self.say("No samples are coming, so nothing says who has the phone now.", "no_samples")
            self._silent, self._verdict = True, None
        self.live.update(Text(f"No samples for {silent_s:.0f} s", "yellow"), refresh=True)

    def _enrolment(self, progress: Progress) -> Text:
        if progress.warning not in (None, GYROSCOPE_LEFT_OUT):
            self.warn(f"About this enrolment: {progress.warning}.")
        if progress.unvouched_s:
            self.warn(
                "This walk is unlike the first. If it is yours, press Enter within a minute of its end."
            )
        words = f"{progress.fraction:.0%}, {progress.walking_s:.0f} s: {_HINTS.get(progress.reason, progress.reason)}"
        if not self._console.is_terminal and int(10 * progress.fraction) > self._tenths:
            self._tenths = int(10 * progress.fraction)
            self._console.print(Text(f"Enrolling: {words}"))
        filled = round(_WIDTH * progress.fraction)
        return Text.assemble(
            "Enrolling ", ("━" * filled, "cyan"), ("─" * (_WIDTH - filled), "dim"), f" {words}"
        )

    def _trust(self, decision: Decision) -> Text:
        self._start_s = min(decision.time_s, decision.time_s if self._start_s is None else self._start_s)
        verdict = Text(
            decision.state + (f" {decision.name!r}" if decision.name else ""), _COLOURS[decision.state]
        )
        if self._verdict != (decision.state, decision.name):
            self._verdict = (decision.state, decision.name)
            hint = "; press Enter to confirm, as a PIN would" if decision.state is State.REJECTED else ""
            since = f"{decision.time_s - self._start_s:7.1f} s  "
            self._console.print(Text.assemble(since, verdict, f" ({decision.reason}{hint})"))
        self._history.append(decision)
        bars = (
            (_LEVELS[round(each.trust * (len(_LEVELS) - 1))], _COLOURS[each.state]) for each in self._history
        )
        seen = ", ".join(dict.fromkeys(filter(None, (decision.activity, decision.carry, decision.reason))))
        return Text.assemble("Trust ", *bars, f" {decision.trust:.2f} ", verdict, f": {seen}")
