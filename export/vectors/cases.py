"""The stories of the reference vectors, as calls. What each call gives is recorded, not written here."""

from itertools import pairwise

from gaitauth.runtime import Model

from . import clocks, faults, learning, session
from .steps import Cases, call, confirm, evidence, owner, push, start, states_at, thief

_BOTH = ["owner", "partner"]
_CROWD = ["stranger-1", "stranger-2", "stranger-3"]
_REJECT_IF_UNFAMILIAR = {"unfamiliar": "reject"}

_RECORDINGS: Cases = {
    "identification": [
        call("identify", stream=stream, profiles=profiles)
        for stream in ("partner", "no-gyroscope", "flawed", "mirrored", "fast", "rest")
        for profiles in (["owner"], _BOTH)
    ],
    "a recording that cannot tell": [
        call("identify", stream="owner", profiles=[name]) for name in ("faint", "waiting", "stranger-2")
    ],
    "a threshold of one's own": [
        call("identify", stream="owner", profiles=profiles, threshold=threshold)
        for profiles in (["close"], ["close", *_CROWD])
        for threshold in (-3.0, 1.5, 9.0)
    ],
    "embeddings": [call("embed", stream=stream) for stream in ("flawed", "rest")],
}

_WALKS: Cases = {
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
    "the mirror": [start("owner"), push("mirrored"), owner(13), push("mirrored", 26)],
    "the mirror is spared while someone is accepted": [
        start("owner", preset="relaxed"),
        confirm(0),
        thief(0),
    ],
}

_TRUST: Cases = {
    "only evidence for the holder renews the lapse": [
        start("owner", preset="relaxed"),
        confirm(0),
        *(thief(at_s, 3) for at_s in (1, 54, 107)),
        confirm(120),
        owner(170, 4),
        *states_at(230, 234),
    ],
    "a shorter lapse": [start("owner", lapse_s=5), owner(0), push("rest", 13, to_s=9)],
    "many profiles": [start("close", *_CROWD), push("owner"), thief(25, 16)],
    "a preset of one's own": [
        start("close", preset={"accept": 1.0, "ceiling": 9.0, "reject": -2.5, "bias": 0.25}),
        owner(0, 16),
        thief(17, 12),
    ],
    "a bias alone accepts nobody": [
        start("owner", preset={"accept": 1.0, "ceiling": 2.0, "reject": -1.0, "bias": 50.0}),
        thief(0, 8),
    ],
}

_CARRIES: Cases = {
    "carries in whole recordings": [
        call("embed", stream="hand"),
        call("identify", stream="hand", profiles=["owner"]),
        call("identify", stream="hand", profiles=["owner", "two carries"]),
        call("identify", stream="hand", profiles=["stranger-3"]),
    ],
    "a stranger off the leg": [start("stranger-3"), push("hand"), push("bag", 18)],
    **{
        f"an unfamiliar carry, {response}": [
            start("owner", policy={"unfamiliar": response}),
            owner(0),
            push("hand", 13),
            owner(31, 16),
        ]
        for response in ("reject", "unknown")
    },
    "an unfamiliar carry keeps earlier doubt": [
        start(
            "owner",
            preset={"accept": 4.0, "ceiling": 6.0, "reject": -14.0, "bias": 0.0},
        ),
        thief(0, 6),
        push("bag", 7),
        thief(20, 20),
    ],
    "a moved phone is back only when that is clear": [
        start(*_BOTH),
        push("bag"),
        push("partner", 14),
        push("bag", 35),
        push("owner", 49),
        push("bag", 74),
        push("apart", 88),
        push("bag", 109),
        call("reset_clock"),
        owner(0, 6),
    ],
}

_RUNNING: Cases = {
    **{
        f"running, {response}, power {power}": [
            start("owner", power=power, policy={"running": response}),
            owner(0, 9),
            push("run", 10),
            owner(20, 9),
        ]
        for response, power in (("unknown", "always"), ("reject", "always"), ("reject", "saving"))
    },
    **{
        f"running after use, {response}": [
            start("owner", policy={"running": response}),
            confirm(0),
            call("report_use", time_s=0),
            push("run", 11),
            confirm(40),
            *(call("report_use", time_s=time_s) for time_s in (40, 48, 56)),
            push("run", 41),
            confirm(50),
            push("run", 51),
        ]
        for response in ("unknown", "ignore")
    },
}

_CLARITY: Cases = {
    **{
        f"unfamiliar stairs, {response}": [
            start("partner", policy={"unfamiliar": response}),
            confirm(0, "partner"),
            push("stairs"),
        ]
        for response in ("reject", "unknown")
    },
    "a stranger on stairs that a profile knows": [
        start("on stairs"),
        confirm(0, "on stairs"),
        push("stairs"),
    ],
    "stairs in a whole recording": [
        call("identify", stream="stairs", profiles=[name]) for name in ("stranger-1", "on stairs")
    ],
    "unclear walking counts for less": [
        start("owner", preset="relaxed"),
        confirm(0),
        push("erratic"),
        call("identify", stream="erratic", profiles=_BOTH),
    ],
    "unclear walking counts in full in a carry that no profile knows": [
        start("owner", preset="relaxed", policy=_REJECT_IF_UNFAMILIAR),
        confirm(0),
        push("bag"),
    ],
    "a pause or a change of sensors makes no window unclear": [
        start("owner", preset="relaxed"),
        confirm(0),
        push("erratic", to_s=3),
        push("partner", 4, to_s=3),
        push("flawed", 8),
    ],
}

_PREDECESSOR: Cases = {
    "an older profile among newer ones": [
        call("identify", stream="owner", profiles=["older", "partner"]),
        start("older", "partner"),
        owner(0),
        thief(13),
        push("jostled", 34),
        push("noisy axis", 60),
    ],
    "an older profile alone": [start("older", preset="strict"), owner(0), thief(13)],
}


def cases_for(model: Model) -> Cases:
    """Those that make sense with the outputs and predecessors that `model` has."""
    groups = [
        (True, _RECORDINGS | _WALKS | _TRUST | clocks.CASES | learning.CASES | faults.CASES | session.CASES),
        (model.tells_carry, _CARRIES | learning.CARRY_CASES),
        (model.tells_running, _RUNNING | session.SNATCH_CASES),
        (model.tells_stairs, _CLARITY | learning.STAIRS_CASES),
        (model.predecessors, _PREDECESSOR | learning.PREDECESSOR_CASES | session.PREDECESSOR_CASES),
    ]
    return {name: steps for applies, cases in groups if applies for name, steps in cases.items()}
