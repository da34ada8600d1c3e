"""The logging apps: how to recognise each, and what its metadata says."""

import re
import string
from dataclasses import dataclass, replace

import numpy as np

from gaitauth.recordings.columns import Kind, Sensor, split_unit, squash
from gaitauth.recordings.tables import Table
from gaitauth.runtime.errors import ReadError


@dataclass(frozen=True)
class App:
    """`cure` says how to record acceleration with gravity; `gyro_unit` is what the app always writes."""

    name: str
    cure: str
    gyro_unit: str = "rad/s"


SENSOR_LOGGER = App(
    "Sensor Logger",
    "Its Accelerometer leaves gravity out: "
    "give the whole export, recorded with Gravity or Total Acceleration switched on",
)
PHYPHOX = App("phyphox", "Record 'Acceleration with g' (the Accelerometer), not 'Acceleration (without g)'")
PHYSICS_TOOLBOX = App(
    "Physics Toolbox", "Record the g-Force Meter (gFx, gFy, gFz), not the Linear Accelerometer"
)
SENSORLOG = App("SensorLog", "Switch the accelerometer on")
ANDROSENSOR = App("AndroSensor", "Switch ACCELEROMETER on")
HYPERIMU = App("HyperIMU", "Select the accelerometer in the sensor list")
MATLAB_MOBILE = App("MATLAB Mobile", "Log Acceleration")
PLAIN = App(
    "a plain table",
    "Record the raw accelerometer (total acceleration, 'with g' or g-force), not linear acceleration",
    gyro_unit="",
)


def _stems(table: Table) -> list[str]:
    return [split_unit(name)[0] for name in table.header]


def recognise(table: Table, tables: list[Table]) -> App:
    """The app that wrote `table`, one of the export's `tables`."""
    stems = set(_stems(table))
    if "secondselapsed" in stems or phone_metadata(tables):
        return SENSOR_LOGGER
    if stems & {"gfx", "tgf", "at"}:
        return PHYSICS_TOOLBOX
    if stems & {"accelerometeraccelerationx", "motionuseraccelerationx", "loggingtime"}:
        return SENSORLOG
    if any(stem.startswith(("timesincestart", "yyyymodd")) for stem in stems):
        return ANDROSENSOR
    if any("hyperimu" in line.lower() for line in table.preamble):
        return HYPERIMU
    names = {name.lower() for name in table.header}
    axes = {"x (m/s^2)", "acceleration x (m/s^2)", "linear acceleration x (m/s^2)"}
    if _event_log(tables) is not None or ("time (s)" in names and names & axes):
        return PHYPHOX
    if "accelerationtimestamp" in stems or (
        stems == {"timestamp", "x", "y", "z"} and table.name.startswith(("Acceleration", "sensorlog_"))
    ):
        return MATLAB_MOBILE
    return PLAIN


def as_meant(sensor: Sensor, tables: list[Table]) -> Sensor:
    """The sensor with the kind that its app means by its name."""
    app = recognise(sensor.table, tables)
    name = (sensor.group or squash(sensor.table.name)).rstrip(string.digits)  # as in "Accelerometer (2).csv"
    if (app, name) in ((SENSOR_LOGGER, "accelerometer"), (PHYSICS_TOOLBOX, "a")):
        return replace(sensor, kind=Kind.LINEAR)
    return sensor


def is_metadata(table: Table) -> bool:
    stems = set(_stems(table))
    return (
        {"platform", "appversion"} <= stems
        or {"event", "experimenttime", "systemtime"} <= stems
        or ("platform" in stems and squash(table.name) == "metadata")
    )


def phone_metadata(tables: list[Table]) -> dict[str, str]:
    """Sensor Logger's row of metadata, in lower case; empty if there is none."""
    for table in filter(is_metadata, tables):
        if "platform" in _stems(table) and len(table):
            return {stem: table.texts(column)[0].lower() for column, stem in enumerate(_stems(table))}
    return {}


def stated_period_s(table: Table) -> float | None:
    """The period in a title line. HyperIMU calls it a rate, but gives milliseconds."""
    pattern = r"sampl\w* ?(?:rate|time|period|frequency)\W{0,4}(\d{1,6}(?:\.\d+)?) ?(ms|hz)"
    found = re.search(pattern, "\n".join(table.preamble).lower())
    if not found or not float(found[1]):
        return None
    return float(found[1]) / 1000 if found[2] == "ms" else 1 / float(found[1])


def _event_log(tables: list[Table]) -> Table | None:
    return next((table for table in filter(is_metadata, tables) if "event" in _stems(table)), None)


def pauses(tables: list[Table]) -> tuple[np.ndarray, np.ndarray]:
    """When phyphox was paused, on its own clock, which stands still meanwhile; and for how many seconds."""
    log = _event_log(tables)
    if log is None:
        return np.empty(0), np.empty(0)
    column = _stems(log).index
    resumed = np.flatnonzero([event.upper() == "START" for event in log.texts(column("event"))])[1:]
    own_s, wall_s = log.numbers(column("experimenttime")), log.numbers(column("systemtime"))
    lengths_s = (wall_s[resumed] - wall_s[resumed - 1]) - (own_s[resumed] - own_s[resumed - 1])
    if (faulty := np.isnan(lengths_s) | (np.diff(own_s[resumed], prepend=-np.inf) < 0)).any():
        raise ReadError(
            f"{log.where(resumed[faulty.argmax()])}: the time of this START is missing or out of order"
        )
    return own_s[resumed], lengths_s
