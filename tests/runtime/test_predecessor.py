"""Nobody enrols again: the newest model takes mobile-1's profiles and snapshots, and lessons move them over."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gaitauth import Authenticator, Profile, ProfileError, enroll, identify, learn, load_model
from gaitauth.runtime.profile.formats import Template
from gaitauth.runtime.profile.prototypes import Prototypes, most_pending, most_prototypes
from tests.streams import FRIEND, OWNER, THIEF, Phone, states

STORED = Path(__file__).parent / "stored"
OLD = Profile.load(STORED / "profile-1.gait")


@pytest.fixture(scope="module")
def mobile_1(model):
    older = load_model(profile=OLD)
    assert older.space_id != model.space_id
    return older


def reloaded(profile):
    return Profile.from_bytes(profile.to_bytes())


def test_an_old_profile_is_scored_by_its_own_model_also_among_newer_ones(model, mobile_1):
    friend = enroll(model, FRIEND.walk(30), name="friend")
    for walker, name in ((OWNER, "owner"), (FRIEND, "friend"), (THIEF, None)):
        walk = walker.walk(12, seed=3)
        match = identify(model, [friend, OLD], walk)
        assert match.name == name
        assert match.scores == identify(model, friend, walk).scores | identify(mobile_1, OLD, walk).scores


def test_a_stream_is_decided_as_under_its_own_model(model, mobile_1):
    def run(each):
        phone = Phone(Authenticator(each, OLD))
        decisions = phone.walk(OWNER, 15) + phone.rest(5) + phone.walk(THIEF, 20)
        return [(decision.state, decision.trust) for decision in decisions]

    assert run(model) == run(mobile_1)
    assert run(model)[-1] == ("rejected", 0.0)


def test_a_stream_passes_between_an_old_profile_and_a_new_one(model):
    phone = Phone(Authenticator(model, [OLD, enroll(model, FRIEND.walk(30), name="friend")]))
    assert [phone.walk(walker, 20)[-1].name for walker in (OWNER, FRIEND, OWNER, THIEF)] == [
        "owner",
        "friend",
        "owner",
        None,
    ]


def test_an_old_snapshot_still_rejects(model):
    auth = Authenticator(model, OLD)
    auth.restore((STORED / "snapshot-1.bin").read_bytes())
    assert auth.state == "rejected"


def test_lessons_move_a_profile_over_and_undo_moves_it_back(model, mobile_1):
    first = reloaded(learn(model, OLD, OWNER.walk(21, seed=4)))
    assert (first.space_id, first.upgrade.space_id) == (mobile_1.space_id, model.space_id)
    assert first.prototypes == learn(mobile_1, OLD, OWNER.walk(21, seed=4)).prototypes
    assert first.undo() == replace(OLD, previous=None)

    moved = reloaded(learn(model, first, OWNER.walk(21, seed=5)))
    assert (moved.space_id, moved.upgrade, moved.lessons) == (model.space_id, None, OLD.lessons + 2)
    assert [identify(model, moved, each.walk(12, seed=6)).name for each in (OWNER, THIEF)] == ["owner", None]
    assert moved.undo() == replace(first, previous=None)
    with pytest.raises(ProfileError, match="another model"):
        identify(mobile_1, moved, OWNER.walk(12))


def test_vouched_walks_move_it_too(model):
    phone = Phone(Authenticator(model, OLD))
    spaces = []
    for _ in range(3):
        phone.walk(OWNER, 45)
        spaces.append(phone.auth.confirm("owner", learn=True).space_id)
    assert spaces == [OLD.space_id, OLD.space_id, model.space_id]
    assert (states(phone.walk(OWNER, 40)), phone.walk(THIEF, 20)[-1].state) == (["accepted"], "rejected")
    assert phone.auth.undo("owner").space_id == OLD.space_id


def test_lessons_off_the_leg_never_move_it_and_it_stays_small(model):
    rng, profile = np.random.default_rng(0), OLD

    def lesson(size, *carries):
        return Prototypes.from_windows(rng.standard_normal((2, 256, size)), np.ones(256, bool), *carries)

    for _ in range(5):
        profile = profile.taught(
            lesson(128), Template(model.space_id, lesson(model.embedding_size, np.full(256, 2)))
        )
    assert (profile.space_id, profile.carries) == (OLD.space_id, ("leg", "arm"))
    assert len(profile.to_bytes(b"k" * 32)) <= 64_000


@pytest.mark.parametrize(("older", "newer"), [(128, 128), (128, 256), (256, 256), (40, 512)])
def test_a_profile_with_every_set_full_stays_under_64_kb(older, newer):
    def arm(count, size):
        embeddings = np.random.default_rng(0).standard_normal((2, count, size))
        return Prototypes.from_groups(embeddings, np.ones(count), np.arange(count), np.full(count, 2), None)

    known, waiting = arm(most_prototypes(older), older), arm(most_pending(older), older)
    profile = Profile("\U0001f6b6" * 200, "o" * 16, known, provisional=waiting)
    for _ in range(2):
        profile = profile.taught(arm(8, older), Template("n" * 16, arm(16, newer)))
    assert reloaded(profile) == profile
    assert len(profile.to_bytes(b"k" * 32)) <= 64_000


def test_an_old_profile_is_saved_whole():
    assert reloaded(OLD) == OLD
