"""Learning from feedback, one person left out at a time: perceptrons against a profile's prototypes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitauth.evaluation import metrics
from gaitauth.evaluation.protocols.experiment import Experiment, taught
from gaitauth.evaluation.protocols.segments import Probe, generator
from gaitauth.evaluation.protocols.verification import probe_embedding
from gaitauth.research.nystrom import LANDMARKS, SHARPNESS, NystromSpace
from gaitauth.research.perceptron import Perceptron, mode_of
from gaitauth.runtime import Model, Profile, identify
from gaitauth.runtime.errors import InputError

ORDERS = 3
MAX_OWN_PROBES = 40

PROTOTYPES = "Prototypes"
NYSTROM, RAW = "Nyström perceptron", "Raw perceptron"
BLANK_NYSTROM, BLANK_RAW = "Nyström perceptron, from nothing", "Raw perceptron, from nothing"
PAIRS = ((NYSTROM, PROTOTYPES), (NYSTROM, RAW), (BLANK_NYSTROM, BLANK_RAW))
MEASURES = ("mistake_rate", "average_precision", "auroc")


@dataclass(frozen=True)
class SignTest:
    """For how many people `learner` did better and worse than `rival`, with the sign test's p-value."""

    learner: str
    rival: str
    measure: str
    wins: int
    losses: int
    p_value: float


@dataclass(frozen=True)
class Feedback:
    """`results` holds each learner's (people, MEASURES)."""

    people: list[str]
    results: dict[str, np.ndarray]

    def mean(self, learner: str, measure: str) -> tuple[float, metrics.Interval]:
        values = self.results[learner][:, MEASURES.index(measure)]
        return float(values.mean()), metrics.mean_interval(values, self.people)

    @property
    def sign_tests(self) -> list[SignTest]:
        tests = []
        for learner, rival in PAIRS:
            leads = (self.results[learner] - self.results[rival]).round(9) * [-1, 1, 1]
            for measure, lead in zip(MEASURES, leads.T, strict=True):
                wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
                tests.append(SignTest(learner, rival, measure, wins, losses, metrics.sign_test(lead, 0.0)))
        return tests


def average_precision(scores: np.ndarray, labels: np.ndarray) -> float:
    """The mean precision at each positive's score, ties included."""
    reached = scores >= scores[labels, None]
    return float(((reached & labels).sum(axis=1) / reached.sum(axis=1)).mean())


def _measures(scores: np.ndarray, accepted: np.ndarray, labels: np.ndarray) -> list[float]:
    mistakes = float(np.mean(accepted != labels))
    return [mistakes, average_precision(scores, labels), metrics.auc(scores[labels], scores[~labels])]


def _prototypes(model: Model, profile: Profile, probes: Sequence[Probe]) -> tuple[np.ndarray, np.ndarray]:
    """Like a perceptron, the profile learns only from mistakes. It has no use for "not me"."""
    matches = []
    for probe in probes:
        matches.append(identify(model, [profile], probe.recording))
        if probe.person == profile.name and matches[-1].name is None:
            profile = taught(model, profile, probe.recording)
    scores = np.array([match.scores[profile.name] for match in matches])
    return scores, np.array([match.name is not None for match in matches])


def _perceptrons(model: Model, profile: Profile, space: NystromSpace) -> dict[str, Perceptron]:
    own, cohort = profile.prototypes.vectors[mode_of(profile)], model.cohort[mode_of(profile)]
    nystrom, raw = Perceptron(np.zeros(len(space)), space), Perceptron(np.zeros(model.embedding_size))
    return {
        NYSTROM: nystrom.separating(own, cohort),
        RAW: raw.separating(own, cohort),
        BLANK_NYSTROM: nystrom,
        BLANK_RAW: raw,
    }


def _interleaved(own: np.ndarray, others: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The owner's probes in their order, shuffled in among as many of the others'."""
    own = own[:: -(-len(own) // MAX_OWN_PROBES)]
    order = rng.permutation(np.concatenate([own, rng.permutation(others)[: len(own)]]))
    order[np.isin(order, own)] = own
    return order


def learn_from_feedback(
    experiment: Experiment, landmarks: int = LANDMARKS, sharpness: float = SHARPNESS
) -> Feedback:
    """Each learner judges a probe, and only then hears whose it was."""
    model = experiment.model
    if not model.cohort.size:
        raise InputError("needs a bundle with a cohort of strangers, to choose landmarks from")
    embedded = [(probe, probe_embedding(model, probe)) for probe in experiment.probes]
    probes = [probe for probe, vector in embedded if vector is not None]
    vectors = np.array([vector for _, vector in embedded if vector is not None])
    whose = np.array([probe.person for probe in probes])
    owners = [person for person in experiment.owners if person in set(whose)]
    if not owners or len(set(whose)) < 2:
        raise InputError("needs scored probes of 2 or more people")
    modes = {mode_of(experiment.profiles[person]) for person in owners}
    spaces = {mode: NystromSpace.fit(model.cohort[mode], landmarks, sharpness) for mode in modes}
    results: dict[str, list[list[float]]] = {}
    for person in owners:
        profile, rng = experiment.profiles[person], generator(experiment.seed, person, "feedback")
        perceptrons = _perceptrons(model, profile, spaces[mode_of(profile)])
        for _ in range(ORDERS):
            order = _interleaved(np.flatnonzero(whose == person), np.flatnonzero(whose != person), rng)
            labels = whose[order] == person
            answers = {PROTOTYPES: _prototypes(model, profile, [probes[row] for row in order])}
            for name, perceptron in perceptrons.items():
                margins = perceptron.updated(vectors[order], labels)[1]
                answers[name] = margins, margins > 0
            for name, answer in answers.items():
                results.setdefault(name, []).append(_measures(*answer, labels))
    shape = len(owners), ORDERS, len(MEASURES)
    return Feedback(owners, {name: np.reshape(rows, shape).mean(axis=1) for name, rows in results.items()})
