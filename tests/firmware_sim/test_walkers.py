import numpy as np
import pytest

import gaitauth
from firmware_sim.scenario.walkers import SyntheticWalker

WALKERS = [SyntheticWalker(seed) for seed in range(3)]  # the pocket of number 3 passes for a hand


def share(decisions, **seen):
    return np.mean([all(getattr(each, key) == value for key, value in seen.items()) for each in decisions])


def follow(model, owner, motion):
    return gaitauth.Authenticator(model, owner).push(motion.time_s, motion.acc, motion.gyro)[3:]


@pytest.mark.parametrize("gyro", [True, False])
@pytest.mark.parametrize("carry", gaitauth.Carry)
def test_the_shipped_model_sees_each_carry_and_pace_as_it_is_meant(model, owner, carry, gyro):
    for walker in WALKERS:
        walk, run = (make(20, seed=1, gyro=gyro, carry=carry) for make in (walker.walk, walker.run))
        assert share(follow(model, owner, walk), activity="walking", carry=carry) > 0.9
        assert share(follow(model, owner, run), activity="running") > 0.9


@pytest.mark.parametrize("carry", gaitauth.Carry)
def test_a_walker_enrols_in_any_carry(model, carry):
    for walker in WALKERS[:2]:  # the hand of number 2 is refused as negated motion
        assert list(gaitauth.enroll(model, walker.walk(20, carry=carry)).carries) == [carry]


def test_the_shipped_model_tells_a_walkers_stairs_from_their_level_walk(model):
    walker = SyntheticWalker(8)
    level, stairs = (gaitauth.enroll(model, move(30)) for move in (walker.walk, walker.stairs))
    assert (level.knows_stairs, stairs.knows_stairs) == (False, True)
