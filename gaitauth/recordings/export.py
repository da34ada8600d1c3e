"""Everything that an app exported for one recording: its tables, their sensors and its metadata."""

from typing import Any

import numpy as np

from gaitauth.recordings import apps
from gaitauth.recordings.clocks import read_times
from gaitauth.recordings.clocks.shared import on_clock_of
from gaitauth.recordings.clocks.stated import stated_period_s
from gaitauth.recordings.columns import Kind, Sensor, find_sensors
from gaitauth.recordings.columns.events import require_one_sensor
from gaitauth.recordings.options import Overrides
from gaitauth.recordings.sources import Source, gather
from gaitauth.recordings.streams import Stream, clean_stream
from gaitauth.runtime.errors import ReadError

ACCELEROMETERS = (Kind.TOTAL, Kind.ACCELERATION, Kind.LINEAR)


class Export:
    """The sensors are found from column names at once; their rows are parsed only when asked for."""

    def __init__(self, source: Source, overrides: Overrides) -> None:
        self._contents = gather(source, overrides.column_names)
        self.label = self._contents.label
        self.tables = list(self._contents.folders)
        self.overrides = overrides
        self.notes = [*self._contents.notes, *(f"Skipped {error}." for error in self._contents.unread)]
        self._streams: dict[Sensor, Stream | None] = {}
        self._clocks: dict[tuple[object, ...], tuple[np.ndarray, str]] = {}
        self.sensors = self._phone_sensors()
        first = next((sensor for sensor in self.sensors if sensor.kind in ACCELEROMETERS), self.sensors[0])
        self.app = apps.recognise(first.table, self.tables)

    def streams(self, *kinds: Kind, uncalibrated: bool | None = None) -> list[Stream]:
        """The sensors of these kinds that reported anything, calibrated ones first."""
        sensors = [s for s in self.sensors if s.kind in kinds and uncalibrated in (None, s.is_uncalibrated)]
        sensors.sort(key=lambda sensor: (sensor.is_uncalibrated, kinds.index(sensor.kind)))
        return [stream for sensor in sensors if (stream := self.stream(sensor))]

    def stream(self, sensor: Sensor) -> Stream | None:
        if sensor not in self._streams:
            self._streams[sensor] = self._read(sensor)
        return self._streams[sensor]

    def aligned(self, stream: Stream, reference: Stream) -> Stream:
        """`stream` on the clock of `reference`."""
        return stream if self.overrides.rate_hz else on_clock_of(reference, stream)

    def require_one_recording(self, sensor_by_origin: dict[Any, Sensor]) -> None:
        if len(sensor_by_origin) > 1:
            first, second, *_ = (f"{s.table.name!r} in {s.table.label}" for s in sensor_by_origin.values())
            raise ReadError(
                f"{self.label}: holds more than one recording ({first}; {second}); give one at a time"
            )

    def _phone_sensors(self) -> list[Sensor]:
        sensors = [
            apps.as_meant(sensor, self.tables) for table in self.tables for sensor in find_sensors(table)
        ]
        if not sensors:
            raise self._no_sensors()
        if apps.recognise(sensors[0].table, self.tables) is not apps.PLAIN:
            sensors = [sensor for sensor in sensors if not sensor.is_accessory] or sensors
        accelerometers = [sensor for sensor in sensors if sensor.kind in ACCELEROMETERS]
        self.require_one_recording({self._contents.folders[each.table]: each for each in accelerometers})
        return sensors

    def _read(self, sensor: Sensor) -> Stream | None:
        table = sensor.table
        values = np.column_stack([table.numbers(column) for column in sensor.columns])
        empty = np.isnan(values).all(axis=0)
        if empty.any() and not empty.all():
            name = table.header[sensor.columns[empty.argmax()]]
            raise ReadError(f"{table.label}: column {name!r} has no values")
        if not np.nan_to_num(values).any():
            state = "hold no values" if empty.all() else "are all zero"
            self.notes.append(f"Columns {sensor} {state}.")
            return None
        if sensor.kind in (*ACCELEROMETERS, Kind.UNNAMED):
            require_one_sensor(sensor, values)
        columns = sensor.time_columns
        key = (table, *columns)
        if key not in self._clocks:
            self._clocks[key] = read_times(table, columns, self.overrides, stated_period_s(table))
        time_s, note = self._clocks[key]
        return clean_stream(sensor, time_s, values, [*table.notes, note])

    def _no_sensors(self) -> ReadError:
        tables = [table for table in self.tables if not apps.is_metadata(table)]
        if self._contents.unread and not any(len(table.header) > 2 for table in tables):
            return self._contents.unread[0]
        if not tables:
            return ReadError(
                f"{self.label}: is empty: it holds no samples. Record again, with the accelerometer on"
            )
        table = max(tables, key=lambda table: len(table.header))
        names = ", ".join(repr(name[:30]) for name in table.header[:12] if name)
        return ReadError(
            f"{table.label}: no accelerometer columns (found {names}). Name them in the first line, "
            "or in order with --columns (columns=), such as time,ax,ay,az,gx,gy,gz"
        )
