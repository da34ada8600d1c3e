"""The reference vectors' steps as calls on player.c. It needs only Python's standard library."""

import io
import json
import math
import re
import struct
import subprocess
from array import array
from base64 import b64decode, b64encode
from bisect import bisect_left
from itertools import pairwise
from pathlib import Path

from player_session import SessionSteps

_HEADER = (Path(__file__).parent.parent / "include" / "gaitauth.h").read_text(encoding="utf-8")
STATUSES = re.findall(r"GAITAUTH_(\w+)", re.search(r"enum gaitauth_status \{(.*?)\}", _HEADER, re.S)[1])
KERNELS = ("best", "plain", "avx2", "neon", "dot-product")
CARRIES = ("leg", "trunk", "arm")
DECISION_KEYS = (
    "time_s",
    "state",
    "name",
    "trust",
    "walking",
    "activity",
    "carry",
    "score",
    "reason",
    "gyro_fault",
)
LAST_ROWS = 10
# The Python runtime's error for each status; the others are an InputError.
ERRORS = {
    "CLOCK_ERROR": "ClockError",
    "NOT_ENOUGH_WALKING": "NotEnoughWalkingError",
    "IMPLAUSIBLE_WALK": "ImplausibleWalkError",
} | dict.fromkeys(
    ("WRONG_KIND", "DAMAGED", "TOO_NEW", "OTHER_MODEL", "SEALED", "NOTHING_TO_UNDO"), "ProfileError"
)


class Refusal(Exception):
    """Its arguments are the status, and the reason if the call gave one."""


def numbers(code, text):
    return array(code, b64decode(text))


def floats(text):
    return array("f", bytes.fromhex(text))


def unit(vector):
    length = math.hypot(*vector)
    return [x / length for x in vector]


def shipped_pack(space_id):
    manifests = (Path(__file__).resolve().parents[3] / "models").glob("*/bundle.json")
    found = next(each for each in manifests if json.loads(each.read_bytes())["space_id"] == space_id)
    return found.with_name("model.pack").read_bytes()


class Stream:
    def __init__(self, time_s, acc, gyro=None, gyro_time_s=None):
        """`acc` and `gyro` are flat."""
        self.time_s, self.acc, self.gyro, self.gyro_time_s = time_s, acc, gyro, gyro_time_s

    @classmethod
    def from_json(cls, fields):
        kinds = {"time_us": ("i", 1e6), "acc": ("h", 256), "gyro": ("h", 1024), "gyro_time_us": ("i", 1e6)}
        return cls(
            *(
                [x / per for x in numbers(code, fields[key])] if key in fields else None
                for key, (code, per) in kinds.items()
            )
        )

    def whole(self):
        return next(self.chunks(chunk_s=10**6))

    def chunks(self, from_s=0, to_s=None, shift_s=0.0, chunk_s=1):
        """Each call's samples, the accelerometer first."""

        def cut(times, span_s, *sensors):
            start, end = (bisect_left(times, each) for each in span_s)
            readings = (array("f", each[3 * start : 3 * end]) if each else None for each in sensors)
            return (
                self.gyro_time_s is not None,
                array("d", [each + shift_s for each in times[start:end]]),
                *readings,
            )

        to_s = int(self.time_s[-1]) + 1 if to_s is None else to_s
        for span_s in pairwise([*range(from_s, to_s, chunk_s), to_s]):
            if self.gyro_time_s is None:
                yield cut(self.time_s, span_s, self.acc, self.gyro)
            else:
                yield cut(self.time_s, span_s, self.acc, None)
                yield cut(self.gyro_time_s, span_s, None, self.gyro)


class Library:
    """`command` starts player.c's program, perhaps through an emulator."""

    def __init__(self, command, pack, kernels="best"):
        arguments = [*command, str(pack), str(KERNELS.index(kernels))]
        self._process = subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()
        assert self._process.returncode == 0, f"the player ended with status {self._process.returncode}"

    def call(self, *arguments):
        request = b"".join(map(self._packed, arguments))
        self._process.stdin.write(self._packed(request))
        self._process.stdin.flush()
        result = json.loads(self._process.stdout.readline())
        if status := result.pop("status"):
            raise Refusal(STATUSES[status], result.get("reason"))
        return {key: value[:-1] if isinstance(value, list) else value for key, value in result.items()}

    def bytes(self, *arguments):
        return bytes.fromhex(self.call(*arguments)["bytes"])

    def encode(self, window):
        """The embedding, and the probabilities of walking, of running, of stairs and of each carry."""
        result = self.call("encode", window)
        return floats(result["embedding"]), floats(result["outputs"])

    def windows(self, stream):
        self.call("stream")
        found = [each for chunk in stream.chunks() for each in self.call("stream_push", *chunk)["windows"]]
        return [each | {"samples": floats(each["samples"])} for each in found]

    @staticmethod
    def _packed(value):
        if isinstance(value, int | float):
            return struct.pack("<d" if isinstance(value, float) else "<I", value)
        data = value.encode() if isinstance(value, str) else bytes(value or b"")
        return struct.pack("<I", len(data)) + data


def _sets_of(profile):
    """Those of a file of format 3 that the vectors describe."""
    file = io.BytesIO(profile)

    def read(codes):
        return struct.unpack(f"<{codes}", file.read(struct.calcsize(f"<{codes}")))

    file.seek(12)
    file.read(*read("H"))
    sets = {}
    for _ in range(read("IB")[1]):
        role, space_bytes = read("BH")
        size, count, _ = read(f"{space_bytes}xHHI")
        weights, with_gyro, carries, pinned, on_stairs, ages = read(f"{count}s" * 3 + "H" + f"{count}s" * 2)
        rows = [file.read(count * size)[-LAST_ROWS * size :] for _ in range(2)]
        sets[role] = {
            "weights": list(weights),
            "with_gyro": list(map(bool, with_gyro)),
            "carries": [CARRIES[carry] for carry in carries if carry < len(CARRIES)],
            "on_stairs": list(map(bool, on_stairs)),
            "ages": list(ages),
            "pinned": pinned,
            "prototypes": b64encode(b"".join(rows)).decode(),
        }
    return {"current": sets[0], "upgrade": sets.get(2), "provisional": sets.get(4)}


class Player(SessionSteps):
    """Each `_do_<call>` is one kind of step, as in export/vectors/replay.py."""

    def __init__(self, library, vectors):
        self._library, self._call, self._vectors = library, library.call, vectors
        self.streams = {name: Stream.from_json(fields) for name, fields in vectors["streams"].items()}
        self.profiles = {
            name: b64decode(each.get("unsealed") or each["data"])
            for name, each in vectors["profiles"].items()
        }
        if earlier := vectors.get("predecessor"):
            self._call("predecessor", shipped_pack(earlier["space_id"]), *self._table(earlier["graph"]))

    def use_table(self, used):
        """Whether the vectors' table stands in for the network."""
        self._call("table", *self._table(self._vectors["graph"] if used else ()))

    def _table(self, graph):
        rows = array("f")
        for row in graph:
            rows.extend(numbers("f", row["input"]))
            rows.extend(row.get(name, 0) for name in ("walking", "running", "stairs"))
            rows.extend([*row.get("carry", (0, 0, 0)), *unit(numbers("b", row["embedding"]))])
        return rows, self._vectors["tolerances"]["sample"]

    def play(self, steps):
        self._options = None
        return [self._step(step) for step in steps]

    def _step(self, step):
        arguments = {key: value for key, value in step.items() if key not in ("call", "expect", "firm")}
        try:
            result = getattr(self, f"_do_{step['call']}")(**arguments) or {}
        except Refusal as refusal:
            status, cause = refusal.args
            result = {"error": ERRORS.get(status, "InputError"), "cause": cause}
        return result | (self._call("status") if self._options else {})

    def _described(self, profile):
        return {"profile": profile and self._call("describe", profile) | {"sets": _sets_of(profile)}}

    @staticmethod
    def _columns(decisions):
        return {"decisions": {key: [each[key] for each in decisions] for key in DECISION_KEYS}}

    def _do_identify(self, stream, profiles, threshold=None):
        least = None if threshold is None else array("d", [threshold])
        given = [self.profiles[name] for name in profiles]
        match = self._call("identify", *self.streams[stream].whole(), least, *given)
        scores = zip(profiles, array("d", bytes.fromhex(match["scores"])), strict=True)
        return match | {"scores": {name: score for name, score in scores if not math.isnan(score)}}

    def _do_embed(self, stream):
        rows = self._call("embed", *self.streams[stream].whole())["rows"]
        return {key: [row[key] for row in rows] for key in ("time_s", "carry")}

    def _do_describe(self, profile):
        return self._described(self.profiles[profile])

    def _do_enroll(self, streams):
        return self._do_learn(None, streams)

    def _do_learn(self, profile, streams):
        recordings = [part for name in streams for part in self.streams[name].whole()]
        return self._described(self._library.bytes("recordings", self.profiles.get(profile), *recordings))

    def _do_enroller(self, stream, **span):
        self._call("enroller")
        progress = [self._call("enroller_push", *chunk) for chunk in self.streams[stream].chunks(**span)]
        columns = progress[-1] | {key: [each[key] for each in progress] for key in ("walking_s", "reason")}
        done = progress[-1]["reason"] == "ready"
        return columns | self._described(self._library.bytes("finish") if done else None)

    def _do_start(self, profiles, **options):
        self._open([self.profiles[name] for name in profiles], **options)
        self._names, self._options = profiles, options

    def _open(self, profiles, preset, power, policy=None, lapse_s=0.0, trusted_sources=()):
        own = isinstance(preset, dict) and array(
            "d", [preset[key] for key in ("accept", "ceiling", "reject", "bias")]
        )
        unfamiliar = ("unknown", "reject").index((policy or {}).get("unfamiliar", "unknown"))
        running = ("unknown", "ignore", "reject").index((policy or {}).get("running", "unknown"))
        options = (
            None if own else preset,
            own or None,
            unfamiliar,
            running,
            power == "saving",
            float(lapse_s),
        )
        self._call("start", *options, *profiles)
        self._trusted = trusted_sources

    def _do_push(self, stream, **span):
        samples = self.streams[stream]
        chunks = samples.chunks(**span, chunk_s=1000 if samples.gyro_time_s is None else 1)
        return self._columns([each for chunk in chunks for each in self._call("push", *chunk)["decisions"]])

    def _do_evidence(self, time_s, llr, source="other", name=None):
        return self._columns(
            self._call("evidence", float(time_s), float(llr), source in self._trusted, name)["decisions"]
        )

    def _do_confirm(self, name, time_s, learn):
        learned = self._call("confirm", name, None if time_s is None else array("d", [time_s]), learn)[
            "learned"
        ]
        return self._described(self._library.bytes("profile", name) if learned else None)

    def _do_undo(self, name):
        self._call("undo", name)
        return self._described(self._library.bytes("profile", name))

    def _do_deny(self):
        return self._call("deny")

    def _do_report_use(self, time_s):
        self._call("report_use", float(time_s))

    def _do_reset_clock(self):
        self._call("reset_clock")

    def _do_state_at(self, time_s):
        return self._call("state_at", float(time_s))

    def _do_restore(self, snapshot):
        self._call("restore", b64decode(self._vectors["unsealed_snapshots"][snapshot]))

    def _do_snapshot(self):
        return {"bytes": b64encode(self._library.bytes("snapshot")).decode()}

    def _do_restart(self):
        snapshot = self._library.bytes("snapshot")
        self._open([self._library.bytes("profile", name) for name in self._names], **self._options)
        self._call("restore", snapshot)


def differences(expected, found, tolerances, path="", key=""):
    """Where `found` departs from `expected`, in which "?" matches anything."""
    if expected == "?":
        return
    if key == "prototypes" and isinstance(expected, str) and isinstance(found, str):
        expected, found = list(numbers("b", expected)), list(numbers("b", found))
    if isinstance(expected, dict) and isinstance(found, dict):
        for name, value in expected.items():
            under = key if key in tolerances else name
            yield from differences(value, found.get(name, "nothing"), tolerances, f"{path}.{name}", under)
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for index, pair in enumerate(zip(expected, found, strict=True)):
            yield from differences(*pair, tolerances, f"{path}[{index}]", key)
    elif isinstance(expected, int | float) and isinstance(found, int | float):
        if not abs(expected - found) <= tolerances.get(key, 0):
            yield f"{path}: expected {expected}, found {found}"
    elif expected != found:
        yield f"{path}: expected {expected!r:.200}, found {found!r:.200}"
