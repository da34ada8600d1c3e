from dataclasses import replace

import pytest

from firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth.datasets import Dataset, Take
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.flaws import shared_flaws


def walk(person, seed):
    return SyntheticWalker(person).walk(24, seed, rate_hz=50)


@pytest.fixture(scope="module")
def people():
    return Dataset("made up", tuple(Take(str(x), f"walk{n}", walk(x, n)) for x in (1, 3) for n in (1, 2)))


@pytest.mark.parametrize(
    ("flaw", "counts"),
    [
        ("none", [(0, 2), (0, 2), (0, 2), (2, 2)]),
        ("gyroscope negated", [(0, 2), (2, 2), (0, 2), (2, 2)]),
        ("values held at 10 Hz", [(2, 2), (0, 0), (0, 0), (0, 0)]),
    ],
)
def test_a_flaw_is_refused_or_left_out(model, people, flaw, counts):
    [found] = shared_flaws(Experiment(model, people), [flaw])
    shares = found.refused, found.gyroscope_left_out, found.strangers_accepted, found.owners_accepted
    assert [(each.count, each.trials) for each in shares] == counts


def test_a_stranger_who_walks_like_the_owner_is_counted(model, people):
    twin = tuple(replace(take, person="twin") for take in people.takes[:2])
    [found] = shared_flaws(Experiment(model, Dataset("twins", people.takes + twin)), ["none"])
    assert (found.strangers_accepted.count, found.strangers_accepted.trials) == (2, 6)
