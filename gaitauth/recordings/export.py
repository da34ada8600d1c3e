"""Everything that an app exported for one recording: its tables, their sensors and its metadata."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitauth.recordings import apps, limits
from gaitauth.recordings.clocks import read_times
from gaitauth.recordings.columns import Kind, Sensor, find_sensors, kind_of, squash
from gaitauth.recordings.members import Member, list_members, printable
from gaitauth.recordings.options import Overrides
from gaitauth.recordings.streams import Stream, clean_stream
from gaitauth.recordings.tables import Table, read_tables
from gaitauth.runtime.errors import ReadError

_METADATA_FILES = ("Metadata.csv", "meta/time.csv")
_SENSOR_COLUMNS = ("sensor", "sensorname", "sensortype", "type", "name")


class Export:
    """The sensors are found from column names at once; their rows are parsed only when asked for."""

    def __init__(self, path: str | os.PathLike[str], overrides: Overrides) -> None:
        self.label = printable(os.fspath(path))
        self.overrides = overrides
        self.notes: list[str] = []
        self.tables: list[Table] = []
        self._unread: list[ReadError] = []
        self._streams: dict[Sensor, Stream | None] = {}
        members = list_members(path)
        for member in members + self._metadata_beside(Path(path), members):
            self._add(member)
        self.sensors = [sensor for table in self.tables for sensor in find_sensors(table)]
        if not self.sensors:
            raise self._no_sensors()
        self.app = apps.recognise(self.sensors[0].table, self.tables)
        self.sensors = [self._as_the_app_means(sensor) for sensor in self.sensors]
        if not all(sensor.is_accessory for sensor in self.sensors):
            self.sensors = [
                sensor for sensor in self.sensors if not sensor.is_accessory or self.app is apps.PLAIN
            ]
        self.notes += [f"Skipped {error}." for error in self._unread]

    def streams(self, *kinds: Kind, uncalibrated: bool | None = None) -> list[Stream]:
        """The sensors of these kinds that reported anything, calibrated ones first."""
        sensors = [s for s in self.sensors if s.kind in kinds and uncalibrated in (None, s.is_uncalibrated)]
        for sensor in sensors:
            if sensor not in self._streams:
                self._streams[sensor] = self._read(sensor)
        sensors.sort(key=lambda sensor: (sensor.is_uncalibrated, kinds.index(sensor.kind)))
        return [stream for sensor in sensors if (stream := self._streams[sensor])]

    def choose(self, streams: list[Stream]) -> Stream:
        """The first of `streams`, unless another file has as good a claim."""
        first = streams[0].sensor
        rivals = [
            s.sensor
            for s in streams
            if (s.sensor.kind, s.sensor.is_uncalibrated) == (first.kind, first.is_uncalibrated)
        ]
        others = [sensor for sensor in rivals if sensor.table is not first.table]
        if others:
            raise ReadError(
                f"{self.label}: holds more than one recording ({first.table.label} and {others[0].table.label}); "
                "give one at a time"
            )
        return streams[0]

    def _read(self, sensor: Sensor) -> Stream | None:
        table = sensor.table
        values = np.column_stack([table.numbers(column) for column in sensor.columns])
        empty = np.isnan(values).all(axis=0)
        if empty.any() and not empty.all():
            raise ReadError(
                f"{table.label}: column {table.header[sensor.columns[empty.argmax()]]!r} has no values"
            )
        if not np.nan_to_num(values).any():
            self.notes.append(f"Columns {sensor} are empty or all zero.")
            return None
        notes = list(table.notes)
        time_s = read_times(sensor, self.overrides, apps.stated_period_s(table), notes)
        return clean_stream(sensor, time_s, values, notes)

    def _add(self, member: Member) -> None:
        try:
            tables = read_tables(member)
        except ReadError as error:
            if kind_of(member.stem) not in (Kind.UNNAMED, Kind.OTHER) or squash(member.stem) == "metadata":
                raise
            self._unread.append(error)  # a photo or a sound track, say
            return
        for table in tables:
            if any("nmea" in name.lower() for name in table.header[-3:]):
                table = replace(table, free_text_at_end=True)
            self.tables += _split_by_sensor(table)

    def _metadata_beside(self, path: Path, members: list[Member]) -> list[Member]:
        """One file picked from an export still needs the export's platform and pauses."""
        if [member.name for member in members] != [path.name]:
            return []
        if kind_of(path.stem) is Kind.UNNAMED and squash(path.stem) != "rawdata":
            return []
        if "gyroscope" not in path.name.lower() and (path.parent / "Gyroscope.csv").is_file():
            self.notes.append("Gyroscope.csv lies beside this file; give their folder to use both.")
        files = [path.parent / name for name in _METADATA_FILES]
        return [member for file in files if file.is_file() for member in list_members(file)]

    def _as_the_app_means(self, sensor: Sensor) -> Sensor:
        name = sensor.group or squash(sensor.table.name)
        if (self.app is apps.SENSOR_LOGGER and name == "accelerometer") or (
            self.app is apps.PHYSICS_TOOLBOX and name == "a"
        ):
            return replace(sensor, kind=Kind.LINEAR)
        return sensor

    def _no_sensors(self) -> ReadError:
        tables = [table for table in self.tables if not apps.is_metadata(table)]
        if self._unread and not any(len(table.header) > 2 for table in tables):
            return self._unread[0]
        if not tables:
            return ReadError(
                f"{self.label}: is empty: it holds no samples. Record again, with the accelerometer on"
            )
        table = max(tables, key=lambda table: len(table.header))
        names = ", ".join(repr(name[:30]) for name in table.header[:12] if name) or "no column names"
        return ReadError(
            f"{table.label}: no accelerometer columns (found {names}). "
            "Name them in a first line such as time,ax,ay,az,gx,gy,gz"
        )


def _split_by_sensor(table: Table) -> list[Table]:
    """A table with a row per event of any sensor, and a column that names it, becomes one per sensor."""
    stems = [squash(name) for name in table.header]
    column = next((stems.index(stem) for stem in _SENSOR_COLUMNS if stem in stems), None)
    if column is None or not any(sensor.group == "" for sensor in find_sensors(table)):
        return [table]
    names, codes = np.unique(np.array(table.texts(column), object), return_inverse=True)
    if len(names) > limits.MAX_TABLES or all(kind_of(name) is Kind.UNNAMED for name in names):
        return [table]
    return [table.select(codes == code, name) for code, name in enumerate(names)]
