"""The cases in which a profile is made, or learns."""

from .steps import Cases, call, confirm, owner, push, start, thief, vouch

CASES: Cases = {
    "enrolment": [
        call("enroll", streams=["owner"]),
        call("enroll", streams=["flawed", "no-gyroscope"]),
        call("enroll", streams=["fast", "rest"]),
        call("enroller", stream="owner"),
        call("enroller", stream="apart"),
        call("learn", profile="owner", streams=["no-gyroscope"]),
    ],
    "a full profile merges prototypes": [call("learn", profile="full", streams=["owner"])],
    "a PIN teaches nothing, and a walk is vouched for once": [
        start("owner"),
        push("owner", to_s=14),
        confirm(14),
        vouch(15),
        vouch(16),
        push("owner", from_s=14),
        vouch(25),
        call("undo", name="owner"),
        call("undo", name="owner"),
    ],
    "late samples from before a proof are not a second walk": [
        start("owner"),
        push("partner", to_s=10),
        vouch(20),
        push("partner", from_s=10),
        vouch(25),
    ],
    "a walk that does not fit is provisional until another fits it": [
        start("owner"),
        thief(0),
        vouch(20),
        call("restart"),
        thief(30),
        vouch(50),
        call("reset_clock"),
        thief(0, 12),
        call("undo", name="owner"),
    ],
    "a denial removes what is provisional": [
        start("waiting"),
        owner(0),
        call("deny"),
        vouch(12, "waiting"),
        call("deny"),
        thief(20, 12),
    ],
    "what is provisional expires, and is bounded": [
        call("describe", profile="waiting"),
        start("waiting"),
        thief(0, 10),
        vouch(10, "waiting"),
        push("hand-over", 20, from_s=17, to_s=30),
        vouch(50, "waiting"),
        call("undo", name="waiting"),
    ],
    "a proof vouches for the minute before it": [
        start("owner"),
        owner(0),
        vouch(73),
        owner(100),
        vouch(170),
        push("owner", 200),
        vouch(212),
    ],
    "a long pause begins another walk": [start("owner"), thief(0, 12), owner(45), owner(70, 6), vouch(76)],
    "only the end of a long walk is held": [start("owner"), push("hand-over"), vouch(64)],
    "two walkers teach nothing": [start("owner"), push("hand-over", to_s=34), vouch(34)],
    "windows that were skipped are learned": [start("owner", power="saving"), push("owner"), vouch(None)],
    "a gyroscope that comes and goes is learned": [start("owner"), push("apart"), vouch(20)],
    "a flawed gyroscope is not learned": [start("owner"), push("gyroscope out of step"), vouch(16)],
}

CARRY_CASES: Cases = {
    "each carry has its own prototypes": [
        call("enroll", streams=["owner", "hand", "bag"]),
        call("learn", profile="owner", streams=["hand"]),
        call("describe", profile="two carries"),
        start("two carries"),
        push("hand", to_s=12),
        owner(13),
        push("bag", 26),
    ],
    "two vouched walks teach a carry": [
        start("owner"),
        push("hand"),
        owner(18),
        vouch(30),
        push("hand", 31),
        vouch(48),
        push("hand", 49, to_s=10),
    ],
}

STAIRS_CASES: Cases = {
    "vouched walks on stairs": [
        call("learn", profile="owner", streams=["stairs"]),
        start("owner"),
        push("stairs"),
        vouch(21),
        push("stairs", 22),
        vouch(43),
        push("stairs", 44),
    ]
}

PREDECESSOR_CASES: Cases = {
    "an older profile learns from recordings": [
        call("learn", profile="older", streams=["owner"]),
        call("learn", profile="older", streams=["owner", "owner"]),
    ],
    "an older profile moves over, and back": [
        start("moving"),
        *(step for at_s in range(0, 125, 25) for step in (push("owner", at_s), vouch(at_s + 24, "moving"))),
        owner(125, 6),
        call("undo", name="moving"),
        owner(135, 6),
        thief(180, 12),
        vouch(192, "moving"),
    ],
    "profiles in the middle of a move": [call("describe", profile=name) for name in ("moving", "moved")],
}
