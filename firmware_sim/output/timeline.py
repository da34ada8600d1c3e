"""The picture of a run: who had the phone, what it sensed, its trust and its verdict."""

import io
import warnings
from collections.abc import Iterable
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator

from gaitauth import State
from gaitauth.evaluation.reporting.page import printable
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.files import write_atomically
from gaitauth.runtime.signal.recording import MAX_STEP_S

from ..scenario.script import Action
from ..scenario.world import Scene
from ..simulation import Simulation
from .summary import Summary
from .terminal import clock
from .trace import TimeScale, Trace

Span = tuple[float, float, str, str]  # start, end, label, colour

INK, FAINT = "#1f2933", "#6b7785"
OWNER, STRANGER, FAULT = "#2f6fb3", "#d9822b", "#7a5aa6"
STATE_COLOURS = {State.UNKNOWN: "#98a2ae", State.ACCEPTED: "#2a9470", State.REJECTED: "#c83e45"}
_DOING = {
    Action.WALK: "walks",
    Action.STAIRS: "takes the stairs",
    Action.RUN: "runs",
    Action.REST: "rests",
    Action.HANDLE: "handles it",
    Action.LOOK: "sits and looks",
}
_MARK_NAMES = {"biometric": "unlock", "pin": "PIN", "login": "login", "deny": "denied", "learned": "learns"}
_LETTERS_ACROSS = 118  # of the labels' font, over the whole time axis
_TICK_SHARE = 0.075  # of the width, for a time of day
_MAX_ANNOTATED = 12
_STYLE = {
    "axes.edgecolor": "#d3d9df",
    "axes.labelcolor": INK,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "ytick.labelsize": 8.5,
    "ytick.major.size": 0,
}


def picture_format(path: Path) -> str:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{path}: a picture's name must end in .png, .svg or .pdf")
    return path.suffix.lower()[1:]


def save_timeline(simulation: Simulation, trace: Trace, summary: Summary, path: Path) -> None:
    image = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        _figure(simulation, trace, summary).savefig(image, format=picture_format(path), dpi=150)
    write_atomically(path, image.getvalue())


def _figure(simulation: Simulation, trace: Trace, summary: Summary) -> Figure:
    heights = {"Truth": 0.36, "Faults": 0.3, "Motion\nm/s²": 1.5, "Gaze": 0.8, "Trust": 1.35, "Verdict": 0.36}
    if not simulation.scenario.fault:
        del heights["Faults"]
    if np.isnan(trace.gaze_llr).all():
        del heights["Gaze"]
    figure = Figure((11, 1.65 + sum(heights.values())), layout="constrained")
    figure.get_layout_engine().set(h_pad=0.05, hspace=0, rect=(0.015, 0.02, 0.96, 0.95))  # type: ignore[union-attr, call-arg]
    rows = dict(
        zip(
            heights,
            figure.subplots(len(heights), sharex=True, height_ratios=[*heights.values()]),
            strict=True,
        )
    )
    for name, axes in rows.items():
        axes.set_ylabel(name, rotation=0, ha="right", va="center", labelpad=8)
        axes.tick_params(bottom=name == "Verdict")
    figure.align_ylabels()
    _time_axis(rows["Verdict"], trace.scale, summary.duration_s)
    _heading(rows["Truth"], summary)

    scenes = [scene for scene in simulation.scenes if scene.does.takes_time]
    _strip(rows["Truth"], trace.scale, _carriers(scenes))
    _motion(rows["Motion\nm/s²"], trace, scenes)
    _trust(rows["Trust"], trace, summary.duration_s)
    _marks(rows["Trust"], trace, simulation)
    _strip(rows["Verdict"], trace.scale, _state_spans(trace, summary))
    if "Faults" in rows:
        _faults(rows["Faults"], simulation)
    if "Gaze" in rows:
        _gaze(rows["Gaze"], trace)
    _thefts(rows["Trust"], list(rows.values())[1:-1], trace.scale, summary)
    return figure


def _heading(axes: Axes, summary: Summary) -> None:
    notes = [printable(note)[:150] for note in summary.notes[:3]]
    title = printable(summary.title)[:85]
    axes.set_title(title, loc="left", size=14, weight="bold", pad=12 + 13 * len(notes))
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
    axes.annotate("\n".join(notes), (0, 1), (0, 8), color=FAINT, size=9, **place)


def _time_axis(axes: Axes, scale: TimeScale, duration_s: float) -> None:
    if len(scale.resumes_s):
        axes.set_xscale("function", functions=(scale.share, scale.time_s))
        ticks_s = [0.0]
        for time_s in scale.resumes_s:
            if scale.share(time_s) > scale.share(ticks_s[-1]) + _TICK_SHARE:
                ticks_s.append(time_s)
        axes.set_xticks(ticks_s, map(clock, ticks_s))
        axes.set_xlabel("Long rests are shortened.", color=FAINT, size=9)
        axes.set_xlim(0, duration_s)
        return
    unit, unit_s = ("h", 3600) if duration_s > 4 * 3600 else ("min", 60) if duration_s > 600 else ("s", 1)
    first, second = MaxNLocator(10, steps=[1, 2, 3, 5, 10]).tick_values(0, duration_s / unit_s)[:2]
    axes.xaxis.set_major_locator(MultipleLocator((second - first) * unit_s))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda time_s, _: f"{time_s / unit_s:g} {unit}"))
    axes.set_xlim(0, duration_s)


def _carriers(scenes: list[Scene]) -> Iterable[Span]:
    for (who, does, carry), same in groupby(scenes, lambda scene: (scene.who, scene.does, scene.carry)):
        run = list(same)
        colour = OWNER if run[0].enrolled else STRANGER
        label = f"{who} {_DOING[does]}" + (f" ({carry})" if carry else "")
        yield run[0].start_s, run[-1].end_s, label, colour + ("" if does.is_on_foot else "a8")


def _state_spans(trace: Trace, summary: Summary) -> Iterable[Span]:
    """An acceptance is cut out in the stranger's colour where it was a false one."""
    thefts = [theft for theft in summary.verdicts.thefts if theft.false_acceptances]
    ends_s = [*(time_s for time_s, _ in trace.states[1:]), summary.duration_s]
    for (start_s, state), end_s in zip(trace.states, ends_s, strict=True):
        for theft in thefts if state is State.ACCEPTED else ():
            from_s, until_s = max(start_s, theft.at_s), min(end_s, theft.at_s + theft.for_s)
            if from_s < until_s:
                yield start_s, from_s, state, STATE_COLOURS[state]
                yield from_s, until_s, "stranger accepted", STRANGER
                start_s = until_s
        yield start_s, end_s, state, STATE_COLOURS[state]


def _strip(axes: Axes, scale: TimeScale, spans: Iterable[Span]) -> None:
    """Coloured bars, each with its label if that fits."""
    spans = list(spans)
    bars = [(start_s, end_s - start_s) for start_s, end_s, _, _ in spans]
    axes.broken_barh(
        bars, (0, 1), facecolors=[span[3] for span in spans], edgecolor="white", lw=len(spans) < 50
    )
    for start_s, end_s, label, _ in spans:
        start, end = scale.share([start_s, end_s])
        if end - start > (len(label) + 1.5) / _LETTERS_ACROSS:
            axes.text(
                scale.time_s((start + end) / 2),
                0.47,
                label,
                ha="center",
                va="center",
                color="white",
                size=9,
                weight="bold",
            )
    _as_strip(axes)


def _as_strip(axes: Axes) -> None:
    axes.set(ylim=(0, 1), yticks=[])
    axes.spines["bottom"].set_visible(False)


def _motion(axes: Axes, trace: Trace, scenes: list[Scene]) -> None:
    came = ~np.isnan(trace.low_ms2)
    time_s, size_ms2 = trace.time_s[came].repeat(2), np.c_[trace.low_ms2, trace.high_ms2][came].ravel()
    longest_s = MAX_STEP_S + 2 * trace.bin_s[came].repeat(2)
    size_ms2[np.diff(time_s, prepend=0) > longest_s] = np.nan  # no line across a gap
    scene_of = np.searchsorted([scene.start_s for scene in scenes], time_s, side="right") - 1
    enrolled = np.array([scene.enrolled for scene in scenes])[scene_of]
    for own, colour in ((enrolled, OWNER), (~enrolled, STRANGER)):
        axes.plot(time_s, np.where(own, size_ms2, np.nan), color=colour, linewidth=0.6)
    axes.set_ylim(0, 1.03 * np.nanmax(size_ms2, initial=15))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _trust(axes: Axes, trace: Trace, duration_s: float) -> None:
    known = ~np.isnan(trace.trust)
    time_s, trust = np.r_[trace.time_s[known], duration_s], np.r_[trace.trust[known], 0.0]
    changes = (
        np.searchsorted([start_s for start_s, _ in trace.states], time_s + np.r_[trace.bin_s[known], 1]) - 1
    )
    states = np.array([state for _, state in trace.states])[changes]
    for state, colour in STATE_COLOURS.items():
        axes.stairs(np.where(states == state, trust, 0)[:-1], time_s, fill=True, color=colour, alpha=0.2)
    axes.stairs(trust[:-1], time_s, baseline=None, color=INK, linewidth=1.4, zorder=3)
    axes.set(ylim=(-0.02, 1.42), yticks=[0, 1])


def _marks(axes: Axes, trace: Trace, simulation: Simulation) -> None:
    """Those of one moment, such as an unlock and its lesson, share a label."""
    moments = [(time_s, list(same)) for time_s, same in groupby(trace.marks, lambda mark: mark[0])]
    for time_s, same in moments:
        colour = OWNER if same[0][2] in (None, *simulation.participants.profiles) else STRANGER
        axes.plot(time_s, 1.31, "v", color=colour, markersize=6, clip_on=False)
        if len(moments) <= _MAX_ANNOTATED:
            words = ", ".join(dict.fromkeys(_MARK_NAMES[kind] for _, kind, _ in same))
            side = "right" if trace.scale.share(time_s) > 0.9 else "left"
            axes.text(time_s, 1.31, f"  {words}  ", color=colour, size=9, ha=side, va="center")


def _faults(axes: Axes, simulation: Simulation) -> None:
    duration_s, faults = simulation.duration_s, simulation.scenario.fault
    for fault in faults:
        starts_s = list(takewhile(lambda time_s: time_s < duration_s, fault.starts_s()))
        width_s = max(fault.for_s, duration_s / 400)
        axes.broken_barh([(start_s, width_s) for start_s in starts_s], (0, 0.25), color=FAULT, linewidth=0)
        if starts_s and len(faults) <= _MAX_ANNOTATED:
            axes.text(fault.at_s, 0.42, fault.kind.replace("_", " "), color=FAULT, size=8.5, clip_on=True)
    _as_strip(axes)


def _gaze(axes: Axes, trace: Trace) -> None:
    seen = ~np.isnan(trace.gaze_llr)
    llrs = trace.gaze_llr[seen]
    colours = [STATE_COLOURS[State.ACCEPTED if llr > 0 else State.REJECTED] for llr in llrs]
    axes.vlines(trace.time_s[seen], 0, llrs, colors=colours, linewidth=4)
    axes.set(ylim=(-3.3, 3.3), yticks=[-2, 2], yticklabels=["against", "for"])
    axes.spines["bottom"].set_position("zero")


def _thefts(trust: Axes, crossed: list[Axes], scale: TimeScale, summary: Summary) -> None:
    thefts, red = summary.verdicts.thefts, STATE_COLOURS[State.REJECTED]
    for theft in thefts if len(thefts) <= _MAX_ANNOTATED else ():
        for axes in crossed:
            axes.axvline(theft.at_s, color=INK, linewidth=1, linestyle=(0, (3, 2)))
        if theft.after_s is not None:
            length_s, words = theft.after_s, f"rejected after {theft.after_s:.1f} s"
        elif theft.false_acceptances:
            length_s, words = theft.for_s, f"not rejected, and accepted for {theft.accepted_s:.1f} s"
        elif theft.outcome == "missed":
            length_s, words = theft.for_s, "not rejected"
        else:
            continue
        end_s = theft.at_s + length_s
        arrow = {"arrowstyle": "->", "color": red, "shrinkA": 0, "shrinkB": 0, "linewidth": 1.4}
        trust.annotate("", (end_s, 1.11), (theft.at_s, 1.11), arrowprops=arrow)
        share, side = _label_place(words, *scale.share([theft.at_s, end_s]))
        at_s = scale.time_s(share)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0} if side == "center" else None
        trust.text(at_s, 1.11, f"  {words}  ", ha=side, va="center", color=red, weight="bold", bbox=backing)


def _label_place(words: str, start: float, end: float) -> tuple[float, str]:
    """On the arrow if there is room, else after it, else before it. Places are shares of the width."""
    width = (len(words) + 8) / _LETTERS_ACROSS
    if end - start > width:
        return (start + end) / 2, "center"
    return (end, "left") if end + width < 1 else (start, "right")
