"""From an export to a Recording."""

from dataclasses import dataclass

import numpy as np

from gaitauth.recordings import apps
from gaitauth.recordings.columns import Kind
from gaitauth.recordings.export import Export
from gaitauth.recordings.motion.acceleration import Acceleration, find_acceleration
from gaitauth.recordings.motion.rotation import find_rotation
from gaitauth.recordings.motion.signs import has_ios_sign
from gaitauth.recordings.motion.units import infer_acc_unit
from gaitauth.recordings.options import MAX_RATE_HZ, Columns, Overrides
from gaitauth.recordings.sources import Source
from gaitauth.runtime.errors import ReadError
from gaitauth.runtime.signal.recording import MAX_STEP_S, MAX_TIME_S, MIN_RATE_HZ, SLOWEST_HZ, Recording


@dataclass(frozen=True)
class Reading:
    """What an export holds. Each of `problems` gives a reason why it cannot serve for gait, and the cure."""

    recording: Recording
    app: str
    has_gravity: bool
    problems: tuple[str, ...]

    @property
    def gaps_s(self) -> list[tuple[float, float]]:
        """The start and end of each step that is too long for a window to span."""
        time_s = self.recording.time_s
        before = np.flatnonzero(np.diff(time_s) > MAX_STEP_S)
        return list(zip(time_s[before].tolist(), time_s[before + 1].tolist(), strict=True))


def read_recording(
    path: Source,
    *,
    acc_unit: str | None = None,
    gyro_unit: str | None = None,
    time_unit: str | None = None,
    platform: str | None = None,
    rate_hz: float | None = None,
    columns: Columns | None = None,
) -> Recording:
    """Read a logging app's export or a plain table: a file, an archive, a folder or a DataFrame.

    Time starts at 0. Whatever is not given here is inferred, and listed in the result's `assumptions`.

    Args:
        acc_unit: "m/s2", "g", "mg" or "ft/s2".
        gyro_unit: "rad/s", "deg/s" or "rpm".
        time_unit: "s", "ms", "us", "ns", "min" or "days".
        platform: "android" or "ios", the phone that made the recording. It decides the sign.
        rate_hz: Space the rows evenly at this rate, whatever their stamps say.
        columns: Names for the columns in order, "time,-,ax,ay,az"; those of the file's own to use; or
            which of its own is which, {"ax": "Left X", ...}.

    Raises:
        ReadError: The file is damaged or ambiguous, holds no gravity, or was sampled too slowly.
    """
    reading = examine(path, Overrides(acc_unit, gyro_unit, time_unit, platform, rate_hz, columns))
    if reading.problems:
        raise ReadError(f"{reading.recording.source}: {'. Also, '.join(reading.problems)}")
    return reading.recording


def examine(path: Source, overrides: Overrides | None = None) -> Reading:
    """Like `read_recording`, but a file without gravity or speed enough is described rather than refused."""
    try:
        return _assemble(Export(path, overrides or Overrides()))
    except MemoryError as error:
        raise ReadError(f"{path}: too large for this computer's memory; split the recording") from error


def _assemble(export: Export) -> Reading:
    acceleration = find_acceleration(export)
    stream = acceleration.stream
    if len(stream) < 2:
        raise ReadError(f"{stream.sensor.table.label}: only one sample; record a walk of 30 s or more")
    negate, sign_notes = has_ios_sign(export, acceleration)
    notes = [f"The format is {export.app.name}.", *sign_notes, *stream.notes]
    gyro = find_rotation(export, acceleration, notes)
    time_s = _with_pauses(export, stream.time_s, notes)
    recording = Recording(
        time_s - time_s[0],
        -stream.values if negate else stream.values,
        gyro,
        source=export.label,
        assumptions=tuple(dict.fromkeys(notes + export.notes)),
    )
    problems = _problems(export, acceleration, recording.rate_hz)
    return Reading(recording, export.app.name, acceleration.has_gravity, problems)


def _with_pauses(export: Export, time_s: np.ndarray, notes: list[str]) -> np.ndarray:
    starts_s, lengths_s = apps.pauses(export.tables)
    inside = (time_s[0] < starts_s) & (starts_s <= time_s[-1])
    if not inside.any():
        return time_s
    # However brief a pause seems (a spreadsheet rounds these times), no window may span it.
    starts_s, lengths_s = starts_s[inside], np.clip(lengths_s[inside], 2 * MAX_STEP_S, MAX_TIME_S / 1e4)
    notes.append(f"Restored {len(starts_s)} pause(s) from the metadata, {lengths_s.sum():.1f} s in all.")
    return time_s + np.concatenate([[0], np.cumsum(lengths_s)])[np.searchsorted(starts_s, time_s, "right")]


def _problems(export: Export, acceleration: Acceleration, rate_hz: float) -> tuple[str, ...]:
    problems = []
    if not acceleration.has_gravity:
        problem = (
            f"the acceleration has no gravity in it, so nothing tells which way is up. {export.app.cure}"
        )
        source = acceleration.sources[0]
        if source.sensor.kind is not Kind.LINEAR and infer_acc_unit(source) == "g":
            problem += ". If the values are really in g, give --acc-unit g"
        problems.append(problem)
    if rate_hz < SLOWEST_HZ:
        problems.append(
            f"the sampling rate is too slow: {rate_hz:.3g} Hz, "
            f"and gait needs {MIN_RATE_HZ:g} Hz or more. "
            "Set the app to 50 Hz or more (a period of 20 ms) and record again"
            + (", or correct the time unit with --time-unit" if rate_hz < 1 else "")
        )
    if rate_hz > MAX_RATE_HZ:
        problems.append(f"a rate of {rate_hz:.3g} Hz is beyond any phone; give --time-unit or --rate-hz")
    return tuple(problems)
