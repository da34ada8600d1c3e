"""The people of one run: who trains the network, who whitens and who validates. Test people are never loaded."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mode

from gaitauth.datasets import Dataset, Role, Take, load_dataset, load_folder, role_of
from gaitauth.datasets.dataset import Activity
from gaitauth.datasets.splits import MEASURE_ONLY, validation_people
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.signal.recording import Recording
from gaitauth.training.corpus import Corpus, build_corpus
from gaitauth.training.people import Walks, enrol_and_probe
from gaitauth.training.recipe import Recipe


@dataclass(frozen=True)
class Split:
    """Takes come with their data set's name. No person is in two parts."""

    training: list[tuple[str, Take]]
    validation: dict[str, Walks]
    whitening: list[tuple[str, Take]] = field(default_factory=list)

    def training_corpus(self, recipe: Recipe) -> Corpus:
        return build_corpus(self.training, by_placement=recipe.back_end is not None)

    def whitening_corpus(self) -> Corpus | None:
        """None if fewer than two of its people walk."""
        try:
            return build_corpus(self.whitening, by_placement=True)
        except InputError:
            return None


def _is_not_for_testing(name: str, test_fold: int, person: str) -> bool:
    return role_of(name, person, test_fold) is not Role.TEST


def load_split(
    recipe: Recipe,
    data_dir: Path | None,
    folder: Path | None = None,
    read: Callable[[Path], Recording] | None = None,
) -> Split:
    """The recipe's public sets if `data_dir` is given, and a user's `<person>/<recording>` folder if that is."""
    sets: list[tuple[Dataset, set[str]]] = []
    for name in recipe.datasets if data_dir else ():
        if name in MEASURE_ONLY:
            raise InputError(f"{name} is kept for measuring: take it out of the recipe's datasets")
        dataset = load_dataset(name, data_dir or "", partial(_is_not_for_testing, name, recipe.test_fold))
        held_out = {p for p in dataset.people if role_of(name, p, recipe.test_fold) is Role.VALIDATION}
        sets.append((dataset, held_out))
    if folder:
        sets.append((Dataset("own", load_folder(folder, read).takes), set()))
    if not sets:
        raise InputError("no recordings: give --data for the public sets, or --folder for your own people")
    if folder or not any(held_out for _, held_out in sets):
        sets[-1] = (sets[-1][0], validation_people(sets[-1][0].people, recipe.validation_share))
    training, whitening = [], []
    share = recipe.back_end.whitening_share if recipe.back_end else 0.0
    for dataset, held_out in sets:
        whitens = _whitening_people(set(dataset.people) - held_out, share)
        takes = [(dataset.name, take) for take in dataset.takes if take.person not in held_out]
        training += [(name, take) for name, take in takes if take.person not in whitens]
        whitening += [(name, take) for name, take in takes if take.person in whitens]
    return Split(
        training,
        {
            f"{dataset.name}/{person}": enrol_and_probe(_comparable(takes))
            for dataset, held_out in sets
            for person, takes in dataset.people.items()
            if person in held_out
        },
        whitening,
    )


def _whitening_people(people: set[str], share: float) -> set[str]:
    """Nobody, if that would leave the network fewer than two."""
    chosen = validation_people(people, share)
    return chosen if len(people - chosen) >= 2 else set()


def _comparable(takes: list[Take]) -> list[Take]:
    """A person's level walks, on a phone, in their commonest placement, each as far as that leaves any."""
    walks = [
        take
        for take in takes
        if not take.spans or any(span.activity is Activity.WALKING for span in take.spans)
    ]
    walks = [take for take in walks if take.device == "phone"] or walks or takes
    placement = mode(take.placement for take in walks)
    return [take for take in walks if take.placement == placement]
