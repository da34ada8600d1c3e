"""Who trains a model, who tunes it and who tests it. Always by person, so that no one is in two roles."""

import zlib
from collections.abc import Iterable
from enum import StrEnum

FOLDS = 6
TEST_FOLD = 3
MEASURE_ONLY = ("hapt", "mcgill", "brajdic", "nps", "dsads", "oxford")  # they train no shipped weights


class Role(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


def role_of(dataset: str, person: str, test_fold: int = TEST_FOLD) -> Role:
    """A person's role in a public set. Another `test_fold` rotates BB-MAS for cross-validation."""
    if dataset in MEASURE_ONLY:
        return Role.TEST
    if dataset == "bbmas":
        row, fold = divmod(int(person), FOLDS)
        if fold == test_fold:
            return Role.TEST
        return Role.VALIDATION if row % FOLDS == 2 else Role.TRAIN
    return Role.TRAIN


def validation_people(people: Iterable[str], share: float) -> set[str]:
    """A fixed share of a user's own people, at least two, picked by a hash of their names."""
    shuffled = sorted(people, key=lambda person: (zlib.crc32(person.encode(errors="replace")), person))
    return set(shuffled[: max(2, round(share * len(shuffled)))]) if share else set()
