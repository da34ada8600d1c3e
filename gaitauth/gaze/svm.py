"""A one-against-one RBF support vector machine: fitted by scikit-learn, kept and run as plain arrays."""

from dataclasses import dataclass

import numpy as np

PENALTY = 10.0
KERNEL_SHARPNESS = 0.25  # gamma times the number of features
MAX_EVENTS = 16_000  # fitting time grows with the square of this

_EVENTS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class PairwiseSvm:
    """Support `vectors` (vector, feature) are standardised, and each belongs to one of `owners`.

    `weights` (vector, person) is what a vector adds for its owner against each rival, and
    `bias` (person, person) what the first person starts with against the second.
    """

    mean: np.ndarray
    deviation: np.ndarray
    gamma: np.ndarray
    vectors: np.ndarray
    owners: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, events: np.ndarray, person: np.ndarray) -> "PairwiseSvm":
        """`events` is (event, feature); `person` numbers their people from 0, missing none."""
        from sklearn.svm import SVC

        count = person.max() + 1
        kept = np.concatenate([_thin(np.flatnonzero(person == p), MAX_EVENTS // count) for p in range(count)])
        events, person = events[kept], person[kept]
        mean, deviation = events.mean(axis=0), events.std(axis=0).clip(min=1e-6)
        gamma = KERNEL_SHARPNESS / events.shape[1]
        svc = SVC(C=PENALTY, gamma=gamma, class_weight="balanced").fit((events - mean) / deviation, person)

        owners = person[svc.support_]
        weights = np.zeros((len(owners), count))
        weights[owners[:, None] != np.arange(count)] = np.abs(svc.dual_coef_).T.ravel()
        bias = np.zeros((count, count))
        bias[np.triu_indices(count, 1)] = -svc.intercept_ if count == 2 else svc.intercept_  # two are flipped
        return cls(mean, deviation, np.array(gamma), svc.support_vectors_, owners, weights, bias - bias.T)

    def standardise(self, events: np.ndarray) -> np.ndarray:
        return (events - self.mean) / self.deviation

    def margins(self, events: np.ndarray) -> np.ndarray:
        """(person, rival): by how much the events favour the one over the other, on average."""
        similarity = np.zeros(len(self.vectors))
        lengths = np.einsum("vf,vf->v", self.vectors, self.vectors)
        for chunk in np.array_split(self.standardise(events), 1 + len(events) // _EVENTS_AT_ONCE):
            squared = (chunk**2).sum(axis=1, keepdims=True) - 2 * chunk @ self.vectors.T + lengths
            similarity += np.exp(-self.gamma * squared).sum(axis=0) / len(events)
        support = np.zeros_like(self.bias)
        np.add.at(support, self.owners, similarity[:, None] * self.weights)
        return support - support.T + self.bias


def _thin(rows: np.ndarray, at_most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), at_most)).round().astype(int)]
