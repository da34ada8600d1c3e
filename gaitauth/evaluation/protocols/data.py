"""Who a model is measured on. Each set is loaded and enrolled once, however many protocols use it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gaitauth.datasets import Dataset, Placement, Role, halved_if_lone, load_dataset, role_of
from gaitauth.datasets.location import locate
from gaitauth.datasets.splits import FOLDS, TEST_FOLD
from gaitauth.evaluation import provenance
from gaitauth.evaluation.protocols.baseline import spectral_baseline
from gaitauth.evaluation.protocols.experiment import Experiment, with_cache
from gaitauth.evaluation.protocols.same_carry import by_placement
from gaitauth.runtime import Model
from gaitauth.runtime.errors import InputError

TITLES = {
    "bbmas": "BB-MAS",
    "mcgill": "McGill",
    "hapt": "HAPT",
    "brajdic": "Brajdic",
    "nps": "NPS",
    "dsads": "DSADS",
    "oxford": "Oxford",
    "motionsense": "MotionSense",
    "wisdm": "WISDM",
    "sisfall": "SisFall",
    "selfback": "selfBACK",
}
DEVELOPMENT_SETS = ("mcgill", "nps", "brajdic", "dsads", "oxford")
_TRAINING_SETS = ("bbmas", "motionsense", "wisdm")
_MOST_NAMED = 8


class EvaluationData:
    """
    Args:
        data: The folder of public sets.
        own: A user's own people, who then stand in for every public set; `data` only trains the baseline.
        people: Which of BB-MAS's people are tried. With validation people, HAPT stays closed.
        only: Narrows the people tried, by their ids.
    """

    def __init__(
        self,
        model: Model,
        data: Path | str | None = None,
        own: Dataset | None = None,
        *,
        people: Role | str = Role.TEST,
        test_fold: int = TEST_FOLD,
        seed: int = 0,
        only: Callable[[str], bool] = lambda _: True,
    ) -> None:
        if people not in (Role.TEST, Role.VALIDATION):
            raise InputError(f"people must be test or validation, not {str(people)!r}")
        if test_fold not in range(FOLDS) or seed < 0:
            raise InputError(
                f"the test fold must be 0 to {FOLDS - 1} and the seed 0 or more, not {test_fold} and {seed}"
            )
        self.model, self.data, self.own = with_cache(model), data, own
        self.people, self.test_fold, self.seed, self._only = Role(people), test_fold, seed, only
        self._datasets: dict[str, Dataset] = {}
        self._experiments: dict[tuple[str, bool], Experiment] = {}
        self._placements: dict[str, dict[Placement, Experiment]] = {}
        self._seen: dict[str, dict[str, list[str]]] = {}

    def with_model(self, model: Model) -> "EvaluationData":
        """The same people and draws for another model, without loading them again."""
        other = EvaluationData(
            model,
            self.data,
            self.own,
            people=self.people,
            test_fold=self.test_fold,
            seed=self.seed,
            only=self._only,
        )
        other._datasets = self._datasets
        return other

    def dataset(self, name: str) -> Dataset:
        """The people to try in the public set `name`, or the user's own."""
        if self.own is not None:
            return self.own
        if self.people is Role.VALIDATION and name == "hapt":
            raise InputError(f"{TITLES[name]} holds test people only")
        if self.data is None or locate(name, self.data) is None:
            raise InputError(
                f"{name} is not in {self.data or 'a data folder'}: `gaitauth data` says how to get it"
            )
        if name not in self._datasets:
            self._datasets[name] = load_dataset(name, self.data, lambda person: self._is_tried(name, person))
        return self._datasets[name]

    def experiment(self, name: str, *, baseline: bool = False) -> Experiment:
        key = name if self.own is None else "", baseline
        if key not in self._experiments:
            dataset = self.dataset(name) if self.own is None else _halved_where_single(self.own)
            model = self.baseline if baseline else self.model
            if model is None:
                raise InputError(
                    "the baseline needs training people: bbmas, motionsense or wisdm in the data folder"
                )
            self._experiments[key] = Experiment(model, dataset, self.seed)
        return self._experiments[key]

    def placements(self, name: str) -> dict[Placement, Experiment]:
        """An experiment for each placement in which enough people can enrol and be tried."""
        key = name if self.own is None else ""
        if key not in self._placements:
            found = {}
            for placement, dataset in by_placement(self.dataset(name)).items():
                with suppress(InputError):
                    found[placement] = Experiment(self.model, dataset, self.seed)
            self._placements[key] = found
        if not self._placements[key]:
            raise InputError(
                "needs 2 or more people's walks with a placement in their names, as in hand_1.csv"
            )
        return self._placements[key]

    @cached_property
    def baseline(self) -> Model | None:
        """Fitted on the training people of the sets at hand; None without any."""
        names = [name for name in _TRAINING_SETS if self.data is not None and locate(name, self.data)]
        return spectral_baseline(self.model, map(self._training_people, names)) if names else None

    def title(self, name: str) -> str:
        if self.own is not None:
            return self.own.name
        return f"BB-MAS {self.people} people" if name == "bbmas" else TITLES[name]

    def caveats(self, name: str) -> list[str]:
        """What a reader must know about figures from this set."""
        if self.own is not None:
            single = [person for person, takes in self.own.people.items() if len(takes) == 1]
            halved = f"With a single recording, its halves are compared, which flatters: {', '.join(single)}."
            return [halved] if single else []
        if name == "bbmas" and self.people is Role.VALIDATION:
            return ["Validation people are used to choose and calibrate models, so these figures flatter."]
        if name in DEVELOPMENT_SETS:
            return [
                f"{TITLES[name]} is a development set: it trains no weights, but guides choices and thresholds."
            ]
        return []

    def overlaps(self, name: str) -> list[str]:
        """Warnings about people in this set who trained the model, or who calibrated it and are not known to."""
        key = name if self.own is None else provenance.OWN
        if key not in self._seen:
            people = self.dataset(name).people.items()
            walkers = ((key, person, [take.recording for take in takes]) for person, takes in people)
            self._seen[key] = provenance.already_seen(self.model, walkers)
        for_tuning = key in DEVELOPMENT_SETS or (key == "bbmas" and self.people is Role.VALIDATION)
        return [
            f"{self.title(name)}: {len(seen)} of the {len(self.dataset(name).people)} people {role} this model "
            f"({', '.join(seen[:_MOST_NAMED])}{', …' * (len(seen) > _MOST_NAMED)}), so their figures flatter it."
            for role, seen in self._seen[key].items()
            if role == provenance.TRAINED or not for_tuning
        ]

    def _is_tried(self, name: str, person: str) -> bool:
        return self._only(person) and (
            name != "bbmas" or role_of(name, person, self.test_fold) is self.people
        )

    def _training_people(self, name: str) -> Dataset:
        assert self.data is not None
        return load_dataset(
            name, self.data, lambda person: role_of(name, person, self.test_fold) is Role.TRAIN
        )


def _halved_where_single(dataset: Dataset) -> Dataset:
    return Dataset(
        dataset.name, tuple(take for takes in dataset.people.values() for take in halved_if_lone(takes))
    )
