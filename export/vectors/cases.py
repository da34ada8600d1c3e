"""The stories of the reference vectors, as calls. What each call gives is recorded, not written here."""

from itertools import pairwise

from gaitauth.runtime import Model

from . import faults, session
from .steps import Step, call, confirm, evidence, push, start, states_at
from .walks import HAND_OVER_S

Cases = dict[str, list[Step]]

PREDECESSOR_STREAMS = ("owner", "partner", "jostled")  # the only ones that its cases may use
_EPOCH_S = 1_800_000_000
_BOTH = ["owner", "partner"]
_CROWD = ["stranger-1", "stranger-2", "stranger-3"]
_NEW_WALK_S = HAND_OVER_S + 14
_UNKNOWN_IF_UNFAMILIAR = {"unfamiliar": "unknown", "running": "ignore"}


def _thief(at_s: int, for_s: int) -> Step:
    return push("partner", at_s, to_s=for_s)


def _owner(at_s: int, for_s: int = 12) -> Step:
    return push("owner", at_s, to_s=for_s)


_WALKS: Cases = {
    "scores": [
        call("score", stream=stream, profiles=_BOTH) for stream in ("hand-over", "no-gyroscope", "flawed")
    ],
    "identification": [
        call("identify", stream=stream, profiles=profiles)
        for stream in ("partner", "no-gyroscope", "flawed", "rest")
        for profiles in (["owner"], _BOTH)
    ],
    "enrolment": [
        call("enroll", streams=["owner"]),
        call("enroll", streams=["flawed", "no-gyroscope"]),
        call("enroll", streams=["fast", "rest"]),
        call("enroller", stream="owner"),
        call("enroller", stream="apart"),
        call("learn", profile="owner", streams=["no-gyroscope"]),
    ],
    "a full profile merges prototypes": [call("teach", profile="full", lesson="lesson")],
    **{
        f"a hand-over, {preset}": [start("owner", preset=preset), push("hand-over")]
        for preset in ("strict", "balanced", "relaxed")
    },
    "only a confirmation clears a rejection": [
        start("owner"),
        call("deny"),
        push("owner"),
        confirm(25),
        call("state_at", time_s=84),
        call("state_at", time_s=86),
    ],
    "two confirmations teach a new walk": [
        start("owner"),
        push("hand-over", to_s=_NEW_WALK_S),
        confirm(_NEW_WALK_S),
        push("hand-over", from_s=_NEW_WALK_S),
        confirm(65),
        push("hand-over", shift_s=100),
        call("undo", name="owner"),
    ],
    "two walkers between confirmations": [start("owner"), confirm(0), push("hand-over"), confirm(65)],
    "a lesson expires": [start("owner"), confirm(0), push("owner"), confirm(200)],
    "the phone is shared": [start(*_BOTH), push("owner"), push("partner", 25), push("hand-over", 46)],
    "weak evidence": [
        start("faint", preset="strict"),
        push("owner"),
        push("apart", 25),
        push("no-gyroscope", 46),
    ],
    "look-alikes": [start("faint", "close"), confirm(0, "faint"), push("owner"), push("hand-over", 25)],
    "no gyroscope": [start("owner"), push("no-gyroscope")],
    "gaps and broken sensors": [start("owner"), push("broken"), push("flawed", 13)],
    "sensors that report apart": [start("owner"), push("apart")],
    "clocks": [
        start("owner"),
        push("fast", _EPOCH_S),
        push("owner", _EPOCH_S + 5),
        push("no-gyroscope"),
        call("reset_clock"),
        push("no-gyroscope"),
    ],
    "acceptance lapses at rest": [start("owner"), confirm(0), push("rest"), push("rest", 37)],
    "power saving": [
        start("owner", power="saving"),
        push("owner"),
        *(push("rest", 25, from_s, to_s) for from_s, to_s in pairwise((0, 11, 12, 32, 33, 36))),
        push("hand-over", 62),
    ],
    "power saving in a vehicle": [
        start("owner", power="saving"),
        push("owner"),
        *(push("jostled", 25, from_s, from_s + 2) for from_s in range(0, 22, 2)),
        push("no-gyroscope", 48),
    ],
    "outside evidence": [
        start(*_BOTH),
        evidence(100, 5, "untrusted"),
        *(evidence(time_s, 1.7, "gaze", "partner") for time_s in range(101, 106)),
        evidence(10, -3, "stale"),
        *(evidence(time_s, -9, "untrusted") for time_s in range(106, 114)),
    ],
    "snapshots": [
        start(*_BOTH),
        call("restore", snapshot="accepted"),
        push("no-gyroscope"),
        push("no-gyroscope", 110),
        call("restart"),
        push("partner", 130),
        call("deny"),
        call("restart"),
        call("restore", snapshot="accepted"),
    ],
}

# A gap parts any two walks, because the table has no window that spans both.
# Each of these ends with a stranger's walk or with questions, which show how long the acceptance held.
_CLOCKS: Cases = {
    "a confirmation on the wall clock": [
        start("owner"),
        push("rest", to_s=2),
        confirm(_EPOCH_S),
        *states_at(3, 63, _EPOCH_S + 1, _EPOCH_S + 61),
        _thief(3, 20),
        _thief(24, 16),
    ],
    "a confirmation 300 s ahead": [
        start("owner"),
        _owner(0, 4),
        confirm(304),
        push("rest", 5, to_s=3),
        *states_at(64, 66, 305),
    ],
    "a confirmation behind the samples": [
        start("owner"),
        push("rest", 500, to_s=3),
        confirm(20),
        *states_at(21, 495, 562, 564),
    ],
    "a confirmation after samples have stopped": [
        start("owner"),
        push("rest", to_s=3),
        confirm(200),
        *states_at(100, 259, 261),
        push("rest", 230, to_s=3),
        *states_at(259, 261),
    ],
    "a confirmation before any sample": [
        start("owner"),
        confirm(None),
        *states_at(59, 61),
        push("rest", 900, to_s=3),
        *states_at(959, 961),
    ],
    "a confirmation with only another signal's clock": [
        start("owner"),
        confirm(None),
        evidence(700, 0, "untrusted"),
        *states_at(759, 761),
        confirm(None),
        *states_at(30, 759, 761),
    ],
    "outside evidence on another clock": [
        start("owner"),
        push("rest", to_s=3),
        evidence(_EPOCH_S, -1, "untrusted"),
        confirm(None),
        evidence(50, 2, "gaze"),
        push("rest", 3, to_s=3),
        *states_at(62, 64, 100, _EPOCH_S),
    ],
    "the samples' clock jumps": [
        start("owner"),
        confirm(100, learn=False),
        push("rest", 100, to_s=3),
        push("rest", 98, to_s=3),
        push("rest", 50, to_s=3),
        confirm(103, learn=False),
        push("rest", 5000, to_s=4),
    ],
    "a restore after a reboot": [
        start(*_BOTH),
        call("restore", snapshot="accepted"),
        call("snapshot"),
        *states_at(30, 99.5, 154, 156),
        push("rest", 30, to_s=3),
        *states_at(101),
        call("reset_clock"),
        _owner(30),
    ],
    "other signals after a reboot": [
        start(*_BOTH),
        call("restore", snapshot="accepted"),
        evidence(30, 0, "untrusted"),
        call("restore", snapshot="accepted"),
        confirm(30),
        *states_at(31, 101),
        push("rest", 32, to_s=3),
    ],
    "a snapshot's evidence lies ahead of its samples": [
        start("owner"),
        push("rest", to_s=3),
        confirm(_EPOCH_S),
        call("restart"),
        *states_at(4, _EPOCH_S + 1),
        push("rest", 4, to_s=4),
    ],
}

_TRUST: Cases = {
    "only evidence for the holder renews the lapse": [
        start("owner", preset="relaxed"),
        confirm(0, learn=False),
        *(_thief(at_s, 3) for at_s in (1, 54, 107)),
        confirm(120, learn=False),
        _owner(170, 4),
        *states_at(230, 234),
    ],
    "a shorter lapse": [start("owner", lapse_s=5), _owner(0), push("rest", 13, to_s=9)],
    "a login gives no grace and no lesson": [
        start("owner"),
        confirm(0, learn=False),
        _thief(0, 16),
        confirm(20),
        _owner(20, 16),
        confirm(36, learn=False),
        confirm(37),
    ],
    "a stranger in the middle of a lesson": [
        start("owner"),
        confirm(0),
        _owner(0, 8),
        _thief(9, 8),
        _owner(18, 8),
        confirm(27),
    ],
    "many profiles": [start("close", *_CROWD), push("owner"), _thief(25, 16)],
    "a preset of one's own": [
        start("close", preset={"accept": 1.0, "ceiling": 9.0, "reject": -2.5, "bias": 0.25}),
        _owner(0, 16),
        _thief(17, 12),
    ],
    "a bias alone accepts nobody": [
        start("owner", preset={"accept": 1.0, "ceiling": 2.0, "reject": -1.0, "bias": 50.0}),
        _thief(0, 8),
    ],
    "a threshold of one's own": [
        call("identify", stream="owner", profiles=profiles, threshold=threshold)
        for profiles in (["close"], ["close", *_CROWD])
        for threshold in (-3.0, 1.5, 9.0)
    ],
    "embeddings": [call("embed", stream=stream) for stream in ("flawed", "rest")],
    "a rejection outlives a restart": [start("owner"), call("deny"), call("restart"), _owner(0, 4)],
    "a snapshot of another model": [start("owner"), call("restore", snapshot="another model's")],
    "a snapshot of format 1": [start(*_BOTH), call("restore", snapshot="format 1"), *states_at(154, 156)],
}

_CARRIES: Cases = {
    "each carry has its own prototypes": [
        call("enroll", streams=["owner", "hand", "bag"]),
        call("learn", profile="owner", streams=["hand"]),
        call("describe", profile="two carries"),
        start("two carries", policy=_UNKNOWN_IF_UNFAMILIAR),
        push("hand", to_s=12),
        _owner(13),
        push("bag", 26),
    ],
    "carries in whole recordings": [
        call("embed", stream="hand"),
        call("identify", stream="hand", profiles=["owner", "two carries"]),
    ],
    "prototypes merge within a carry": [call("learn", profile="full", streams=["owner"])],
    **{
        f"an unfamiliar carry, {response}": [
            start("owner", policy={"unfamiliar": response, "running": "ignore"}),
            _owner(0),
            push("hand", 13),
            _owner(31, 16),
        ]
        for response in ("reject", "unknown")
    },
    "an unfamiliar carry keeps earlier doubt": [
        start(
            "owner",
            preset={"accept": 4.0, "ceiling": 6.0, "reject": -14.0, "bias": 0.0},
            policy=_UNKNOWN_IF_UNFAMILIAR,
        ),
        _thief(0, 6),
        push("bag", 7),
        _thief(20, 20),
    ],
    "a moved phone is back only when that is clear": [
        start(*_BOTH, policy=_UNKNOWN_IF_UNFAMILIAR),
        push("bag"),
        push("partner", 14),
        push("bag", 35),
        push("owner", 49),
        push("bag", 74),
        push("apart", 88),
        push("bag", 109),
        call("reset_clock"),
        _owner(0, 6),
    ],
    "a lesson teaches a carry": [
        start("owner", policy=_UNKNOWN_IF_UNFAMILIAR),
        confirm(0),
        push("hand"),
        confirm(17),
        confirm(18, learn=False),
        push("hand", 18, to_s=10),
        call("undo", name="owner"),
    ],
}

_RUNNING: Cases = {
    f"running, {response}, power {power}": [
        start("owner", power=power, policy={"unfamiliar": "reject", "running": response}),
        _owner(0, 9),
        push("run", 10),
        _owner(20, 9),
    ]
    for response, power in (
        ("ignore", "always"),
        ("unknown", "always"),
        ("reject", "always"),
        ("reject", "saving"),
    )
}

_CLARITY: Cases = {
    "unclear walking counts for less": [
        start("owner", preset="relaxed"),
        confirm(0, learn=False),
        push("erratic"),
        call("identify", stream="erratic", profiles=_BOTH),
    ],
    "unclear walking counts in full in a carry that no profile knows": [
        start("owner", preset="relaxed"),
        confirm(0, learn=False),
        push("bag"),
    ],
    "a pause or a change of sensors makes no window unclear": [
        start("owner", preset="relaxed"),
        confirm(0, learn=False),
        push("erratic", to_s=3),
        push("partner", 4, to_s=3),
        push("flawed", 8),
    ],
}

_PREDECESSOR: Cases = {
    "an older profile among newer ones": [
        call("identify", stream="owner", profiles=["older", "partner"]),
        call("learn", profile="older", streams=["owner"]),
        call("learn", profile="older", streams=["owner", "owner"]),
        start("older", "partner"),
        _owner(0),
        push("partner", 13),
        push("jostled", 34),
    ],
    "an older profile moves over, and back": [
        start("older"),
        confirm(0, "older"),
        push("owner"),
        confirm(24, "older"),
        push("owner", 25),
        confirm(49, "older"),
        _owner(50, 6),
        call("undo", name="older"),
        _owner(60, 6),
    ],
    "profiles in the middle of a move": [call("describe", profile=name) for name in ("moving", "moved")],
}


def cases_for(model: Model) -> Cases:
    """Those that make sense with the outputs and predecessors that `model` has."""
    optional = (
        (model.tells_carry, _CARRIES),
        (model.tells_running, _RUNNING),
        (model.tells_running, session.SNATCH_CASES),
        (model.tells_stairs, _CLARITY),
        (model.predecessors, _PREDECESSOR),
    )
    groups = [
        _WALKS,
        _CLOCKS,
        _TRUST,
        faults.CASES,
        session.CASES,
        *(cases for applies, cases in optional if applies),
    ]
    return {name: steps for cases in groups for name, steps in cases.items()}


def requirements(steps: list[Step]) -> list[str]:
    """What a case needs that a small port may leave out."""
    needed = {
        "predecessor": steps in _PREDECESSOR.values(),
        "identify": any(step["call"] in ("identify", "embed") for step in steps),
        "format 1": any(step.get("snapshot") == "format 1" for step in steps),
    }
    return [name for name, is_needed in needed.items() if is_needed]
