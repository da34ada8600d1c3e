"""The cases of clocks that disagree, and of restarts."""

from .steps import Cases, call, confirm, evidence, owner, push, start, states_at, thief

_EPOCH_S = 1_800_000_000

# Most end with a stranger's walk or with questions, which show how long the acceptance held.
CASES: Cases = {
    "a confirmation on the wall clock": [
        start("owner"),
        push("rest", to_s=2),
        confirm(_EPOCH_S),
        *states_at(3, 63, _EPOCH_S + 1, _EPOCH_S + 61),
        thief(3, 20),
        thief(24, 16),
    ],
    "a confirmation 300 s ahead": [
        start("owner"),
        owner(0, 4),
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
        confirm(100),
        push("rest", 100, to_s=3),
        push("rest", 98, to_s=3),
        push("rest", 50, to_s=3),
        confirm(103),
        push("rest", 5000, to_s=4),
    ],
    "a clock that restarts": [
        start("owner"),
        push("fast", _EPOCH_S),
        push("owner", _EPOCH_S + 5),
        push("no-gyroscope"),
        call("reset_clock"),
        push("no-gyroscope"),
    ],
    "a snapshot brings back doubt, and no acceptance": [
        start("owner", "partner"),
        confirm(100),
        call("restore", snapshot="accepted"),
        call("snapshot"),
        *states_at(101),
        owner(0),
        call("restart"),
    ],
    "snapshots of format 1": [
        start("owner", "partner"),
        call("restore", snapshot="format 1"),
        call("restore", snapshot="format 1, rejected"),
        owner(0, 4),
    ],
    "a rejection outlives a restart": [
        start("owner"),
        call("deny"),
        call("snapshot"),
        call("restart"),
        call("restore", snapshot="accepted"),
        owner(0, 4),
    ],
    "a snapshot that cannot be restored rejects": [
        start("owner"),
        confirm(0),
        call("restore", snapshot="another model's"),
        owner(0, 4),
    ],
    "a thief who keeps restarting": [start("owner"), *[thief(0, 5), call("restart")] * 5],
}
