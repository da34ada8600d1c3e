"""Walker 2 stands for the owner in other trousers: the model cannot tell that from a stranger."""

import numpy as np
import pytest

from gaitauth import GaitAuthError, Profile, identify, learn
from gaitauth.runtime.profile.prototypes import MAX_PROTOTYPES, Prototypes, unit
from tests.streams import FRIEND as CHANGED
from tests.streams import OWNER


def test_learn_adds_a_walk_and_undo_takes_it_back(model, owner):
    taught = learn(model, owner, CHANGED.walk(8))
    for walker in (OWNER, CHANGED):
        assert identify(model, [taught], walker.walk(12, seed=5)).name == "owner"
    assert identify(model, [owner], CHANGED.walk(12, seed=5)).name is None
    assert Profile.from_bytes(taught.to_bytes()).undo() == owner
    with pytest.raises(GaitAuthError, match="no lesson"):
        owner.undo()
    with pytest.raises(GaitAuthError, match="8 s"):
        learn(model, owner, CHANGED.walk(6))


def test_a_profile_stays_small_and_keeps_its_rare_walk(owner):
    rng = np.random.default_rng(0)
    rare, everyday = unit(rng.standard_normal((2, 128)))

    def lesson(centre, windows):
        return Prototypes.from_windows(
            centre + 0.05 * rng.standard_normal((2, windows, 128)), np.ones(windows, bool)
        )

    profile = owner.taught(lesson(rare, 8))
    for _ in range(20):
        profile = profile.taught(lesson(everyday, 200))
    assert len(profile.prototypes) == MAX_PROTOTYPES
    assert len(profile.to_bytes(b"k" * 32)) <= 64_000
    assert (profile.prototypes.vectors @ rare).max() > 0.95
    assert np.array_equal(profile.prototypes.vectors[:, : len(owner.prototypes)], owner.prototypes.vectors)
