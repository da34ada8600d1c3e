"""A picture of a recording: its sensors, its gaps and where it holds walking."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitauth.recordings.reader import Reading
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.files import write_atomically

Spans = Sequence[tuple[float, float]]

_FORMATS = ("png", "svg", "pdf")
_MAX_POINTS = 8000
_AXIS_COLOURS = {"x": "#0072b2", "y": "#d55e00", "z": "#444444"}


def save_plot(reading: Reading, walking_spans_s: Spans, path: Path) -> None:
    """Write a PNG, SVG or PDF, as the ending of `path` says."""
    image_format = path.suffix.lower().removeprefix(".")
    if image_format not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    image = io.BytesIO()
    with matplotlib.style.context("default"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        _figure(reading, walking_spans_s).savefig(image, format=image_format, dpi=120)
    write_atomically(path, image.getvalue())


def _figure(reading: Reading, walking_spans_s: Spans) -> Figure:
    recording = reading.recording
    sensors = {"Acceleration (m/s²)": recording.acc}
    if recording.gyro is not None:
        sensors["Rotation (rad/s)"] = recording.gyro
    figure = Figure((11, 1 + 2.4 * len(sensors)), layout="constrained")
    panels = figure.subplots(len(sensors), sharex=True, squeeze=False)[:, 0]
    gaps_s = reading.gaps_s
    for panel, (name, values) in zip(panels, sensors.items(), strict=True):
        for column, (axis, colour) in enumerate(_AXIS_COLOURS.items()):
            rows = _extremes(values[:, column])
            panel.plot(recording.time_s[rows], values[rows, column], color=colour, linewidth=0.6, label=axis)
        _shade(panel, walking_spans_s, "#d5efdc", "walking", zorder=0)
        _shade(panel, gaps_s, "#dddddd", "gap", zorder=2.2)  # hides the line that would bridge it
        panel.set_ylabel(name)
        panel.margins(x=0)
    panels[-1].set_xlabel("Time (s)")
    panels[0].set_title(Path(recording.source).name[:70], loc="left", parse_math=False)
    panels[0].legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, frameon=False, borderaxespad=0)
    return figure


def _extremes(values: np.ndarray) -> np.ndarray:
    """The rows of the lowest and highest value in each stretch: hours of samples look the same in these."""
    size = 2 * len(values) // _MAX_POINTS + 1
    blocks = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    starts = size * np.arange(len(blocks))
    return np.union1d(starts + blocks.argmin(axis=1), starts + blocks.argmax(axis=1))


def _shade(panel: Axes, spans_s: Spans, colour: str, label: str, zorder: float) -> None:
    if len(spans_s):
        bars = [(start, end - start) for start, end in spans_s]
        full_height = panel.get_xaxis_transform()
        panel.broken_barh(bars, (0, 1), transform=full_height, facecolor=colour, label=label, zorder=zorder)
