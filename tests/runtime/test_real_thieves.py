"""The slips that once let a thief stay, on real walks of BB-MAS's test people."""

import time
from itertools import pairwise

import pytest

from gaitauth import Authenticator, enroll
from gaitauth.datasets import load_dataset
from gaitauth.evaluation.protocols.segments import shifted, steady_starts_s

PEOPLE = ("3", "15", "27", "33")


@pytest.fixture(scope="module")
def people(real_data):
    return load_dataset("bbmas", real_data / "data", PEOPLE.__contains__).people


def steady(recording, length_s, at_s):
    start_s = steady_starts_s(recording, 10.0)[0]
    return shifted(recording.between(start_s, start_s + length_s), at_s - start_s)


def push(auth, walk):
    return auth.push(walk.time_s, walk.acc, walk.gyro)


@pytest.fixture
def thefts(model, people):
    """A phone that its owner has logged in to at 130 s, and a stranger's walk, for each pair of neighbours."""
    pairs = []
    for owner, thief in pairwise(PEOPLE):
        auth = Authenticator(model, enroll(model, people[owner][0].recording))
        push(auth, steady(people[owner][1].recording, 30, 100.0))
        auth.confirm("owner")
        pairs.append((auth, people[thief][1].recording))
    return pairs


def test_a_confirmation_by_the_date_does_not_keep_a_thief_accepted(thefts):
    for auth, walk in thefts:
        auth.confirm("owner", time.time())
        assert push(auth, steady(walk, 60, 130.0))[-1].state == "rejected"


def test_a_thief_who_walks_a_little_and_rests_is_not_accepted_past_the_lapse(thefts):
    for auth, walk in thefts:
        for start_s in (131.0, 184.0):
            assert push(auth, steady(walk, 3, start_s))[-1].walking
        assert auth.state_at(191.0) != "accepted"
