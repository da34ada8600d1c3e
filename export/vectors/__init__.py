"""Reference vectors: what a port of the runtime must reproduce with one bundle. See docs/porting.md."""

import base64
import json
from pathlib import Path
from typing import Any

from gaitauth.runtime import Model, Profile
from gaitauth.runtime.files import write_atomically
from gaitauth.runtime.signal.windows import Window, without_gyro

from . import margins
from .cases import cases_for
from .profiles import make_profiles, make_snapshots
from .replay import Player
from .steps import Step
from .streams import Stream, pack
from .table import SAMPLE_TOLERANCE, Row, stand_in, table_row
from .walks import make_streams

VECTORS = "vectors.json"
FORMAT = 3
_DIGITS = {"score": 4, "trust": 4, "doubt": 4}  # far inside their tolerances
_KEY = bytes(range(32))  # public: it seals only made-up profiles


def write_vectors(bundle_dir: Path | str) -> Path:
    """Write `vectors.json` into a bundle's folder. Any change to the bundle calls for writing it again."""
    model = Model(Path(bundle_dir))
    stored = {name: stream.to_json() for name, stream in make_streams(model).items()}
    windows = {name: Stream.from_json(fields).windows(model.framing) for name, fields in stored.items()}
    rows: list[Row] = []
    tables: dict[str, Any] = {
        "streams": {name: stored[name] | _expected(windows[name], model, rows) for name in stored},
        "graph": rows,
    }
    if model.predecessors:
        tables["predecessor"] = {"space_id": model.predecessors[0], "graph": []}
    tabled = stand_in(model, tables, growing=True)
    vectors = {
        "format": FORMAT,
        "bundle_checksum": model.manifest["checksum"],
        "tolerances": {
            "sample": SAMPLE_TOLERANCE,
            "cosine": margins.ENGINE_COSINE,
            "walking": margins.ENGINE_PROBABILITY,
            "expect": margins.EXACT,
            "firm": margins.firm_tolerances(model),
        },
        "key": _text(_KEY),
        "profiles": {each.name: _stored(each) for each in make_profiles(tabled, windows)},
        "snapshots": {name: _text(data) for name, data in make_snapshots(model, _KEY).items()},
        "unsealed_snapshots": {name: _text(data) for name, data in make_snapshots(model, None).items()},
        **tables,
    }
    vectors["cases"] = _recorded(tabled, vectors)
    write_atomically(model.folder / VECTORS, (_laid_out(vectors, depth=3) + "\n").encode())
    return model.folder / VECTORS


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _stored(profile: Profile) -> dict[str, Any]:
    if profile.name == "partner":
        return {"sealed": True, "data": _text(profile.to_bytes(_KEY)), "unsealed": _text(profile.to_bytes())}
    return {"sealed": False, "data": _text(profile.to_bytes())}


def _rows(model: Model, window: Window) -> list[Row]:
    """The graph's inputs and outputs for a window as it is and, if it has a gyroscope, without."""
    if window.samples is None:
        return []
    return [
        table_row(model, each)
        for each in [window.samples, without_gyro(window.samples)][: 1 + window.has_gyro]
    ]


def _expected(windows: list[Window], model: Model, rows: list[Row]) -> dict[str, Any]:
    """What a stream must give. Its windows' rows are added to `rows`."""
    indices: list[int | None] = []
    for window in windows:
        indices.append(None if window.samples is None else len(rows))
        rows += _rows(model, window)
    first = next((pack(window.samples, "<f4") for window in windows if window.samples is not None), None)
    expected = {
        "end_s": _rounded([window.end_s for window in windows]),
        "has_gyro": [window.has_gyro for window in windows],
        "row": indices,
        "reason": [window.reason for window in windows],
    }
    return {"windows": expected, "first_window": first}


def _recorded(model: Model, vectors: dict[str, Any]) -> dict[str, list[Step]]:
    """Each step with its result, `expect`, and the part of it that holds on any engine, `firm`."""
    reference = Player(model, vectors)
    near = [Player(each, vectors) for each in margins.rounded_otherwise(model)]
    far = [Player(each, vectors) for each in margins.on_other_engines(model)]
    cases: dict[str, list[Step]] = {}
    for name, steps in cases_for(model).items():
        runs = zip(steps, *(player.play(steps) for player in [reference, *near, *far]), strict=True)
        cases[name] = []
        for step, result, *others in runs:
            expect = margins.common(result, others[: len(near)], margins.EXACT)
            firm = margins.common(result, others[len(near) :], vectors["tolerances"]["firm"])
            cases[name].append(step | _rounded({"expect": expect, "firm": margins.firm_part(firm)}))
    return cases


def _rounded(value: Any, digits: int = 6) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each, _DIGITS.get(key, digits)) for key, each in value.items()}
    if isinstance(value, list):
        return [_rounded(each, digits) for each in value]
    return round(value, digits) if isinstance(value, float) else value


def _laid_out(value: Any, depth: int) -> str:
    """JSON with a line for each entry of the outer `depth` levels, so that an editor can open it."""
    if depth and isinstance(value, dict) and not {"input", "call"} & value.keys():
        return (
            "{\n" + ",\n".join(f"{json.dumps(k)}:{_laid_out(v, depth - 1)}" for k, v in value.items()) + "\n}"
        )
    if depth and isinstance(value, list):
        return "[\n" + ",\n".join(_laid_out(each, depth - 1) for each in value) + "\n]"
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
