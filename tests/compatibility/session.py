"""The recordings behind each release's stored files, and the commands that a user's script runs on them."""

import contextlib
import io
import json
import shlex

import numpy as np

from firmware_sim.scenario.walkers import SyntheticWalker, rest
from gaitauth.cli import main
from gaitauth.gaze.synthetic import SyntheticViewer

KEY = bytes(range(32))
COMMANDS = (  # in order, as later ones use what earlier ones wrote
    "inspect walks/walker-0/1.csv",
    "enroll walks/walker-0/1.csv",
    "enroll walks/walker-0/1.csv --name owner",
    "learn owner.gait walks/walker-0/2.csv",
    "undo owner.gait",
    "verify walks/walker-0/2.csv -p owner.gait",
    "verify walks/walker-1/2.csv -p owner.gait",
    "verify rest.csv -p owner.gait",
    "identify walks/walker-0/2.csv -p owner.gait",
    "identify missing.csv -p owner.gait",
    "data",
    "demo",
    "simulate walks/walker-0/2.csv walks/walker-1/2.csv -p owner.gait",
    "sweep --folder walks --rate-hz 25",
    "evaluate --folder walks",
    "compare cnn --data walks --windows 256 --length 24",
    "classify walks/walker-0/2.csv --model stored/classifier-bundle",
    "bench --rounds 1",
    "gaze train looks -o people.gaze",
    "gaze identify people.gaze looks/viewer-1/1.csv",
    "gaze evaluate looks",
)


def write_table(path, header, *columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.column_stack(columns), "%.4f", ",", header=header, comments="")


def write_walk(path, walk):
    write_table(path, "time,ax,ay,az,gx,gy,gz", walk.time_s, walk.acc, walk.gyro)


def write_inputs(folder):
    write_walk(folder / "rest.csv", rest(10))
    for number in (1, 2):
        for person in range(6):
            walk = SyntheticWalker(person).walk(40, seed=number, rate_hz=50.0)
            write_walk(folder / "walks" / f"walker-{person}" / f"{number}.csv", walk)
        for person in (1, 2):
            look = SyntheticViewer(person, rate_hz=125).look(12, seed=number)
            path = folder / "looks" / f"viewer-{person}" / f"{number}.csv"
            write_table(path, "time_s,x_deg,y_deg", look.time_s, look.xy_deg)


def json_keys(value, path=""):
    """The path of every key, such as verdicts.thefts[].after_s."""
    if isinstance(value, list):
        return {key for each in value for key in json_keys(each, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    paths = {f"{path}.{key}".removeprefix("."): each for key, each in value.items()}
    return set(paths).union(*(json_keys(each, inner) for inner, each in paths.items()))


def run(command):
    """The exit code and JSON keys of one of COMMANDS, run in the folder of the inputs."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        code = main([*shlex.split(command), "--json"])
    return {"exit": code, "keys": sorted(json_keys(json.loads(printed.getvalue())))}


def probe_walk():
    return SyntheticWalker(0).walk(12, seed=9)


def probe_look():
    return SyntheticViewer(1, rate_hz=125).look(6, seed=9)


def two_walkers():
    """So few windows that the sample beside a classifier's checkpoint stays small."""
    from gaitauth.datasets import Dataset, Take
    from gaitauth.datasets.closed_set import Protocol, split_recordings

    takes = [
        Take(f"walker-{person}", "walk", SyntheticWalker(person).walk(4.5, seed))
        for person in (0, 1)
        for seed in (1, 2)
    ]
    return split_recordings(Dataset("two", tuple(takes)), Protocol.NEXT_WALK, length=24)
