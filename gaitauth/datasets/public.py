"""Loaders for the public sets, in their publishers' layouts."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaitauth.datasets.archive import Member, find_members
from gaitauth.datasets.dataset import Activity, Span, Take
from gaitauth.datasets.placement import Placement, placement_in
from gaitauth.runtime.errors import ReadError
from gaitauth.runtime.signal.pairing import gyro_at
from gaitauth.runtime.signal.recording import GRAVITY_MS2, Recording

Wanted = Callable[[str], bool]
Stream = tuple[np.ndarray, np.ndarray]  # (n,) seconds and (n, 3) readings

_BBMAS_BREAK_S = 60.0
_MOTIONSENSE = {"wlk": Activity.WALKING, "jog": Activity.JOGGING, "sit": Activity.REST, "std": Activity.REST}
_WISDM = {
    "A": Activity.WALKING,
    "B": Activity.JOGGING,
    "C": Activity.STAIRS,
    "D": Activity.REST,
    "E": Activity.REST,
}
_HAPT = {
    1: Activity.WALKING,
    **dict.fromkeys((2, 3), Activity.STAIRS),
    **dict.fromkeys((4, 5, 6), Activity.REST),
}
_SISFALL = {
    **dict.fromkeys(("D01", "D02"), Activity.WALKING),
    **dict.fromkeys(("D03", "D04"), Activity.JOGGING),
    **dict.fromkeys(("D05", "D06"), Activity.STAIRS),
}
_SISFALL_MS2, _SISFALL_RAD_S = GRAVITY_MS2 * 32 / 8192, np.radians(4000 / 65536)  # of one count
_SELFBACK = {
    **dict.fromkeys(("walk_slow", "walk_mod", "walk_fast"), Activity.WALKING),
    **dict.fromkeys(("upstairs", "downstairs"), Activity.STAIRS),
    **dict.fromkeys(("standing", "sitting", "lying"), Activity.REST),
    "jogging": Activity.JOGGING,
}


@contextmanager
def parsed(member: Member, **options: Any) -> Iterator[pd.DataFrame]:
    """The member as a table. Whatever goes wrong with it inside the block is blamed on that file."""
    try:
        yield pd.read_csv(io.BytesIO(member.data), **options)
    except (ValueError, KeyError, IndexError, TypeError) as error:
        raise ReadError(f"{member.label}: not in its publisher's layout: {error}") from error


def in_order(time_s: np.ndarray, readings: pd.DataFrame) -> Stream:
    values = readings.to_numpy(float)
    broken = np.flatnonzero(~np.isfinite(np.column_stack([time_s, values])).all(axis=1))
    if len(broken):
        raise ValueError(f"data row {readings.index[broken[0]] + 1} has a missing value")
    stamps, first = np.unique(time_s, return_index=True)
    return stamps, values[first]


def joined(acc: Stream, gyro: Stream | None, source: str) -> Recording:
    return Recording(*acc, None if gyro is None else gyro_at(acc[0], *gyro), source=source)


def _labelled(
    person: str,
    name: str,
    recording: Recording,
    activity: Activity,
    placement: Placement | None,
    device: str = "phone",
) -> Take:
    whole = Span(float(recording.time_s[0]), float(recording.time_s[-1]), activity)
    return Take(person, name, recording, (whole,), device, placement)


def load_bbmas(path: Path, wanted: Wanted) -> Iterator[Take]:
    """Takes walk1 and walk2: one file per sensor holds both, with a long break between them."""
    pattern = r"(\d+)_PocketPhone_(Accelerometer|Gyroscope)_[^/]*\.csv"
    streams: dict[tuple[str, ...], Stream] = {}
    for member in find_members(path, pattern, lambda groups: wanted(groups[0])):
        with parsed(member) as table:
            clock = pd.to_datetime(table["time"], format="ISO8601") - pd.Timestamp("2017-01-01")
            readings = table[["Xvalue", "Yvalue", "Zvalue"]]
            streams[member.groups] = in_order(clock.dt.total_seconds().to_numpy(), readings)
    for person in [person for person, sensor in streams if sensor == "Accelerometer"]:
        both = joined(streams[person, "Accelerometer"], streams.get((person, "Gyroscope")), f"bbmas/{person}")
        steps = np.diff(both.time_s)
        if len(steps) and steps.max() > _BBMAS_BREAK_S:
            restart_s = both.time_s[steps.argmax() + 1]
            yield Take(person, "walk1", both.between(-np.inf, restart_s), placement=Placement.POCKET)
            yield Take(person, "walk2", both.between(restart_s, np.inf), placement=Placement.POCKET)
        else:
            yield Take(person, "walk1", both, placement=Placement.POCKET)


def load_motionsense(path: Path, wanted: Wanted) -> Iterator[Take]:
    """Takes named as the trials' folders, such as wlk_7."""
    pattern = r"(wlk|jog|ups|dws|sit|std)_(\d+)/sub_(\d+)\.csv"
    for member in find_members(path, pattern, lambda groups: wanted(groups[2])):
        code, trial, person = member.groups
        with parsed(member) as table:
            gravity, user, gyro = (
                table[[f"{name}.{axis}" for axis in "xyz"]].to_numpy(float)
                for name in ("gravity", "userAcceleration", "rotationRate")
            )
            acc = -GRAVITY_MS2 * (gravity + user)  # iOS counts in g, with the opposite sign
            recording = Recording(np.arange(len(acc)) / 50, acc, gyro, source=member.label)
            yield _labelled(
                person,
                f"{code}_{trial}",
                recording,
                _MOTIONSENSE.get(code, Activity.STAIRS),
                Placement.FRONT_POCKET,
            )


def load_wisdm(path: Path, wanted: Wanted) -> Iterator[Take]:
    """Takes such as phone_A: a device and an activity code."""
    streams: dict[tuple[str, str, str, str], Stream] = {}
    pattern = r"data_(\d+)_(accel|gyro)_(phone|watch)\.txt"
    for member in find_members(path, pattern, lambda groups: wanted(groups[0])):
        person, sensor, device = member.groups
        with parsed(member, names=["id", "code", "ns", "x", "y", "z"], comment=";") as table:
            for code, rows in table.groupby("code"):
                stream = in_order(rows["ns"].to_numpy(float) / 1e9, rows[["x", "y", "z"]])
                streams[sensor, person, device, str(code)] = stream
    for (sensor, person, device, code), acc in streams.items():
        if sensor == "accel":
            name = f"{device}_{code}"
            recording = joined(acc, streams.get(("gyro", person, device, code)), f"wisdm/{person}/{name}")
            placement = Placement.WRIST if device == "watch" else Placement.POCKET
            yield _labelled(person, name, recording, _WISDM.get(code, Activity.OTHER), placement, device)


def load_hapt(path: Path, wanted: Wanted) -> Iterator[Take]:
    """Takes trial1, trial2, ... in the order of each person's experiments."""
    spans: dict[int, list[Span]] = {}
    for member in find_members(path, r"labels\.txt", lambda _: True):
        with parsed(member, sep=r"\s+", header=None, dtype=int) as table:
            for experiment, _, code, first, last in table.to_numpy().tolist():
                span = Span((first - 1) / 50, last / 50, _HAPT.get(code, Activity.OTHER))
                spans.setdefault(experiment, []).append(span)
    streams: dict[tuple[str, int, str], Stream] = {}
    for member in find_members(
        path, r"(acc|gyro)_exp(\d+)_user0*(\d+)\.txt", lambda groups: wanted(groups[2])
    ):
        sensor, number, person = member.groups
        with parsed(member, sep=r"\s+", header=None) as table:
            readings = table[[0, 1, 2]] * (GRAVITY_MS2 if sensor == "acc" else 1.0)
            streams[person, int(number), sensor] = in_order(np.arange(len(table)) / 50, readings)
    trials: dict[str, int] = {}
    for person, experiment, _ in sorted(key for key in streams if key[2] == "acc"):
        trials[person] = trials.get(person, 0) + 1
        name = f"trial{trials[person]}"
        acc, gyro = streams[person, experiment, "acc"], streams.get((person, experiment, "gyro"))
        recording = joined(acc, gyro, f"hapt/{person}/{name}")
        yield Take(person, name, recording, tuple(spans.get(experiment, ())), placement=Placement.WAIST)


def load_mcgill(path: Path, wanted: Wanted) -> Iterator[Take]:
    """Takes day1 and day2. There is no gyroscope."""
    for member in find_members(path, r"w0*(\d+)(day\d+)-raw\.csv", lambda groups: wanted(groups[0])):
        person, day = member.groups
        with parsed(member, sep="\t") as table:
            acc = in_order(table["timestamp"].to_numpy(float) / 1e3, table[["accel_x", "accel_y", "accel_z"]])
            yield Take(person, day, joined(acc, None, member.label), placement=Placement.POCKET)


def load_sisfall(path: Path, wanted: Wanted) -> Iterator[Take]:
    """Takes such as D01_R01: an activity code and a repetition. Falls and the other chores are left out."""
    pattern = rf"({'|'.join(_SISFALL)})_(S[AE]\d+)_(R\d+)\.txt"
    for member in find_members(path, pattern, lambda groups: wanted(groups[1])):
        code, person, repetition = member.groups
        with parsed(member, header=None, comment=";") as table:
            time_s, counts = in_order(np.arange(len(table)) / 200, table[list(range(6))])
            acc, gyro = counts[:, :3] * _SISFALL_MS2, counts[:, 3:] * _SISFALL_RAD_S
            recording = Recording(time_s, acc, gyro, source=member.label)
            yield _labelled(
                person, f"{code}_{repetition}", recording, _SISFALL[code], Placement.WAIST, "sensor"
            )


def load_selfback(path: Path, wanted: Wanted) -> Iterator[Take]:
    """Takes such as thigh_walk_mod: a placement and an activity. There is no gyroscope."""
    pattern = rf"9_class/(thigh|wrist)\d*/({'|'.join(_SELFBACK)})/0*(\d+)\.csv"
    for member in find_members(path, pattern, lambda groups: _is_licensed(groups[2]) and wanted(groups[2])):
        place, code, person = member.groups
        with parsed(member) as table:
            clock = pd.to_datetime(table["time"], format="ISO8601") - pd.Timestamp("2016-01-01")
            acc = in_order(clock.dt.total_seconds().to_numpy(), table[["x", "y", "z"]] * GRAVITY_MS2)
            recording = joined(acc, None, member.label)
            yield _labelled(person, f"{place}_{code}", recording, _SELFBACK[code], Placement(place), "sensor")


def _is_licensed(selfback_person: str) -> bool:
    """The authors' repository holds more people than their licensed release."""
    return int(selfback_person) >= 26 and int(selfback_person) != 35


def load_casale(path: Path, wanted: Wanted) -> Iterator[Take]:
    """One take each, named walk, with unlabelled stops. There is no gyroscope."""
    for member in find_members(path, r"(\d+)\.csv", lambda groups: wanted(groups[0])):
        with parsed(member, header=None) as table:
            table = table[~(table[0] < table[0].cummax())]  # a few stamps fall back to about zero
            recording = joined(in_order(table[0].to_numpy(float), table[[1, 2, 3]]), None, member.label)
            yield Take(member.groups[0], "walk", recording, placement=Placement.CHEST)


def load_converted(path: Path, wanted: Wanted) -> Iterator[Take]:
    """Walks converted to <person>/<take>.csv, each named after its placement."""
    for member in find_members(path, r"([^/]+)/([^/]+)\.csv", lambda groups: wanted(groups[0])):
        person, name = member.groups
        with parsed(member) as table:
            time_s = table["time"].to_numpy(float)
            acc = in_order(time_s, table[["ax", "ay", "az"]])
            gyro = in_order(time_s, table[["gx", "gy", "gz"]]) if "gx" in table else None
            yield _labelled(
                person, name, joined(acc, gyro, member.label), Activity.WALKING, placement_in(name)
            )


LOADERS: dict[str, Callable[[Path, Wanted], Iterator[Take]]] = {
    "bbmas": load_bbmas,
    "motionsense": load_motionsense,
    "wisdm": load_wisdm,
    "hapt": load_hapt,
    "mcgill": load_mcgill,
    "brajdic": load_converted,
    "sisfall": load_sisfall,
    "selfback": load_selfback,
    "casale": load_casale,
    "nps": load_converted,
    "dsads": load_converted,
    "oxford": load_converted,
}
