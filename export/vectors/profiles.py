"""The profiles and snapshots that the reference vectors' cases start from."""

import json
import struct
from dataclasses import replace

import numpy as np

from gaitauth.runtime import Model, Profile
from gaitauth.runtime.decision.identification import compare
from gaitauth.runtime.decision.scoring import Roster
from gaitauth.runtime.decision.vouching import PROVISIONAL_LIFE
from gaitauth.runtime.envelope import Envelope
from gaitauth.runtime.fields import pack_text
from gaitauth.runtime.model.walking import Walking, embed_walking, prototypes_of
from gaitauth.runtime.profile.formats import Template
from gaitauth.runtime.profile.prototypes import (
    MAX_WEIGHT,
    Prototypes,
    most_pending,
    most_prototypes,
    to_int8,
    unit,
)
from gaitauth.runtime.signal.windows import Window
from gaitauth.runtime.terms import CARRIES


def make_profiles(model: Model, windows: dict[str, list[Window]]) -> list[Profile]:
    """`windows` are those of each stream."""
    owner, partner = (_embedded(model, windows[name]) for name in ("owner", "partner"))
    sets = {
        "owner": prototypes_of([owner]),
        "partner": prototypes_of([partner]),
        "faint": _blurred(model, owner, llr=0.0),
        "close": _blurred(model, owner, llr=model.calibration.match_llr + 0.5),
        "full": _with_twins(_random(model, most_prototypes(model.embedding_size))),
        **{f"stranger-{count}": _random(model, count) for count in (1, 2, 3)},
    }
    if model.tells_carry:
        sets["two carries"] = prototypes_of([owner, _embedded(model, windows["hand"])])
    if model.tells_stairs:
        sets["on stairs"] = replace(sets["stranger-1"], on_stairs=(True,))
    profiles = [Profile(name, model.space_id, prototypes) for name, prototypes in sets.items()]
    profiles.append(Profile("waiting", model.space_id, sets["owner"], provisional=_ageing(model)))
    if model.predecessors:
        older = model.predecessor(model.predecessors[0])
        enrolled = Profile("older", older.space_id, prototypes_of([_embedded(older, windows["owner"])]))
        lesson = Template(model.space_id, sets["owner"])
        moving = replace(enrolled.taught(None, lesson), name="moving")
        profiles += [enrolled, moving, replace(moving.taught(None, lesson), name="moved")]
    return profiles


def make_snapshots(model: Model, key: bytes | None) -> dict[str, bytes]:
    """As earlier releases wrote them, with an acceptance that must not come back."""

    def format_2(space_id: str) -> bytes:
        body = pack_text(space_id) + pack_text("owner") + struct.pack("<BddI", 1, 100.0, 95.0, len(levels))
        body += b"".join(pack_text(name) + struct.pack("<d", level) for name, level in levels.items())
        return Envelope("snapshot", b"GAITSNAP", version=2).wrap(body, key)

    def format_1(state: str) -> bytes:
        saved = {"space_id": (*model.predecessors, model.space_id)[0], "state": state, "name": "owner"}
        saved_too = {"levels": levels, "clock_s": 100.0, "evidence_s": 95.0}
        return Envelope("snapshot", b"GAITSNAP", version=1).wrap(json.dumps(saved | saved_too).encode(), key)

    levels = {"owner": 3.3, "partner": -1.5, "Zoë": -2.0}
    return {
        "accepted": format_2(model.space_id),
        "another model's": format_2("another"),
        "format 1": format_1("accepted"),
        "format 1, rejected": format_1("rejected"),
    }


def _embedded(model: Model, windows: list[Window]) -> Walking:
    """Every window with motion, so that there are profiles even if the model sees no walking."""
    return embed_walking(model.recalibrated(replace(model.calibration, walking=0.0, running=2.0)), windows)


def _blurred(model: Model, walk: Walking, llr: float) -> Prototypes:
    """Prototypes with just enough noise that their own walk scores about `llr`.

    Made-up walkers differ so much that their evidence sits at its bounds, which would hide a wrong weight.
    """
    noise = unit(np.random.default_rng(round(abs(llr))).normal(size=model.embedding_size))

    def miss(prototypes: Prototypes) -> float:
        roster = Roster(model, (Profile("blurred", model.space_id, prototypes),))
        return abs(compare(model, roster, walk).scores.item() - llr)

    blends = (np.cos(angle) * walk.embeddings + np.sin(angle) * noise for angle in np.linspace(0, np.pi, 120))
    return min((prototypes_of([replace(walk, embeddings=blend)]) for blend in blends), key=miss)


def _random(model: Model, count: int) -> Prototypes:
    rng = np.random.default_rng(count)
    vectors, with_gyro = rng.normal(size=(2, count, model.embedding_size)), rng.random(count) < 0.5
    vectors[1, ~with_gyro] = vectors[0, ~with_gyro]
    weights = rng.integers(1, MAX_WEIGHT, count)
    carries = tuple(row % len(CARRIES) for row in range(count)) if model.tells_carry else ()
    return Prototypes(to_int8(vectors), tuple(weights.tolist()), tuple(with_gyro.tolist()), carries)


def _ageing(model: Model) -> Prototypes:
    """As many provisional prototypes as there is room for. The last expires with the next lesson."""
    count = most_pending(model.embedding_size)
    ages = tuple(range(PROVISIONAL_LIFE - count, PROVISIONAL_LIFE))
    return replace(_random(model, count), ages=ages, walking_ms=100_000 if model.tells_carry else 0)


def _with_twins(prototypes: Prototypes) -> Prototypes:
    """Five pairs are made nearly equal, and the closest three may not merge.

    One of those is in the half that gets pinned, one is of two carries, and one is on stairs and off them.
    """
    vectors, on_stairs = prototypes.vectors.copy(), [False] * len(prototypes)
    for apart, (first, second) in enumerate([(0, 3), (-1, -2), (-3, -6), (-4, -7), (-5, -8)], start=1):
        vectors[:, second] = vectors[:, first] + 0.02 * apart * vectors[:, second]
    on_stairs[-3] = True
    plain_only = ~np.array(prototypes.with_gyro)
    vectors[1, plain_only] = vectors[0, plain_only]
    return replace(prototypes, data=to_int8(vectors), on_stairs=tuple(on_stairs))
