"""A run in words: a line for each thing that happens, a live gauge, and the summary."""

import time
from collections.abc import Iterator

from rich.console import Console
from rich.live import Live
from rich.text import Text

from gaitauth import State
from gaitauth.evaluation.reporting.page import printable

from ..simulation import Event, Tick
from .summary import Summary, Theft

_STYLES = {State.UNKNOWN: "yellow", State.ACCEPTED: "green", State.REJECTED: "red"}
_LINES = {
    "unlock": "{who} unlocks ({by}), and finds the state {state}",
    "pin": "{who} enters the PIN",
    "login": "{who} logs in",
    "deny": '{who} says "that was not me"',
    "learned": "the profile of {name} learns this walk",
    "fault": "fault: {fault}",
    "clock_reset": "the {sensor}'s clock jumped, and the session follows it",
    "snapshot_unreadable": "the stored state is unreadable",
    "missed_rejection": "late samples from before that unlock reject ({reason})",
    "date_changed": "the date was changed",
}
_GAUGE_WIDTH = 24
_MAX_LISTED_THEFTS = 20


def clock(time_s: float) -> str:
    if time_s < 3600:
        return f"{time_s:.1f} s"
    minutes, seconds = divmod(round(time_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


class Narrator:
    """A watcher that prints what happens. `every_decision` adds the decisions that change nothing."""

    def __init__(self, console: Console, *, every_decision: bool = False) -> None:
        self._console, self._every_decision = console, every_decision

    def __call__(self, tick: Tick) -> None:
        for event in tick.events:
            if line := self._describe(event):
                self._console.print(Text.assemble((f"{clock(tick.time_s):>9}  ", "dim"), line))

    def _describe(self, event: Event) -> Text | None:
        kind, details = event
        if kind == "state":
            name = f" as {printable(details['name'])}" if details["name"] else ""
            why = f" ({details['reason']})" if details["reason"] else ""
            return Text.assemble(
                (f"-> {details['state'].upper()}{name}", f"bold {_STYLES[details['state']]}"), (why, "dim")
            )
        if kind == "step":
            carry = f" ({details['carry']})" if details["carry"] else ""
            return Text(printable(f"{details['who']}: {details['does']}{carry}"))
        if kind == "stream_fault":
            return Text(f"the samples give no evidence: {details['advice']}", "yellow")
        if kind == "decision" and self._every_decision:
            words = (details[key] for key in ("activity", "carry", "reason"))
            seen = ", ".join(dict.fromkeys(filter(None, words)))
            return Text(f"   {details['state']}, trust {details['trust']:.2f}, {seen}", "dim")
        return Text(printable(_LINES[kind].format_map(details))) if kind in _LINES else None


class Pacer:
    """A watcher that holds the run to `speed` times real time, and keeps a gauge up to date in `live`."""

    def __init__(self, speed: float, live: Live | None = None) -> None:
        self._speed, self._live = speed, live
        self._started = time.monotonic()

    def __call__(self, tick: Tick) -> None:
        time.sleep(max(self._started + tick.time_s / self._speed - time.monotonic(), 0.0))
        if self._live:
            self._live.update(gauge(tick))


def gauge(tick: Tick) -> Text:
    state, trust = tick.status.state, tick.status.trust
    full = round(trust * _GAUGE_WIDTH)
    return Text.assemble(
        f"{clock(tick.time_s):>9}  trust ",
        ("#" * full, _STYLES[state]),
        ("." * (_GAUGE_WIDTH - full), "dim"),
        (f" {state:<8}", f"bold {_STYLES[state]}"),
        f"  {tick.scene.who}: {tick.scene.does}",
    )


def summary_lines(summary: Summary) -> Iterator[str]:
    verdicts, usage = summary.verdicts, summary.per_hour
    yield from map(_theft_line, verdicts.thefts[:_MAX_LISTED_THEFTS])
    if len(verdicts.thefts) > _MAX_LISTED_THEFTS:
        yield f"... and {len(verdicts.thefts) - _MAX_LISTED_THEFTS} more thefts, which --json lists."
    yield f"False rejections: {verdicts.false_rejections}. False acceptances: {verdicts.false_acceptances}."
    yield (
        f"Per hour: {usage.inferences:,.0f} inferences, {usage.wakeups:,.0f} wake-ups, {usage.awake_s:,.0f} s awake, "
        f"accelerometer {usage.accelerometer_s:,.0f} s, gyroscope {usage.gyroscope_s:,.0f} s."
    )
    share, mean_mw = summary.battery_per_day, summary.mean_mw
    yield f"A whole day like this takes {share:.2%} of the battery ({mean_mw:.2f} mW, at assumed costs)."
    if dropped := summary.events.get("batch_dropped"):
        yield f"The host dropped {dropped:,} of the sensors' batches."
    if summary.overflowed_samples:
        yield f"The FIFO overflowed by {summary.overflowed_samples:,} samples."
    if not summary.events.get("decision"):
        yield "No decision was made: the runtime needs 18 Hz or more, and 2.7 s without a gap."
        yield "An iphone reads its history only while the screen is on, and 3 minutes late."
    for check in summary.checks:
        yield f"{'PASS' if check.passed else 'FAIL'}  {check}"


def _theft_line(theft: Theft) -> str:
    taken = f"{theft.who} had the phone from {clock(theft.at_s)}"
    accepted = f" Accepted as the owner for {theft.accepted_s:.1f} s." if theft.false_acceptances else ""
    if theft.after_s is not None:
        return f"Time to reject: {theft.after_s:.1f} s ({taken}).{accepted}"
    if theft.outcome == "missed":
        return f"Not rejected ({taken}).{accepted}"
    return f"Already rejected when {taken}.{accepted}"
