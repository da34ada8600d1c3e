"""A bounded set of embeddings that stands for every way one person has been seen to walk."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gaitauth.runtime.terms import CARRIES

ACC_ONLY, GYRO = 0, 1  # along the first axis of every (2, n, size) array of embeddings
STRETCH = 8  # windows per prototype: about 10 s
STRETCH_S = 10.24
MAX_PROTOTYPES = 96
# Per sensor mode. Longer embeddings get fewer prototypes, so that a profile stays under 64 kB.
MAX_NUMBERS = 96 * 128
MAX_PER_LESSON = 32
MAX_WEIGHT = 64  # caps a prototype's inertia, so that it can follow slow change
MIN_CARRY_SHARE = 0.25  # of a walk; a rarer carry is taken for a misclassification, as happens on stairs
_COLUMNS = ("weights", "with_gyro", "carries", "on_stairs", "ages")


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def to_int8(vectors: np.ndarray) -> bytes:
    """Only direction matters, so each vector is scaled to fill the range and no scale is kept."""
    peaks = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.floor(127 * vectors / peaks + 0.5).astype(np.int8).tobytes()


def from_int8(data: bytes, size: int) -> np.ndarray:
    return unit(np.frombuffer(data, np.int8).reshape(2, -1, size).astype(np.float32))


def stretch_starts(windows: int) -> np.ndarray:
    """Where to cut a run of windows into near-equal stretches of about STRETCH."""
    count = max((windows + STRETCH // 2) // STRETCH, 1)
    return np.arange(count) * windows // count


def in_stretches(rows: np.ndarray) -> list[np.ndarray]:
    """Cut an array with one row per window."""
    return np.split(rows, stretch_starts(len(rows))[1:])


def most_prototypes(size: int) -> int:
    """How many a profile may hold, of `size` numbers each."""
    return max(min(MAX_PROTOTYPES, MAX_NUMBERS // size), len(CARRIES))


def most_enrolled(size: int) -> int:
    """How many an enrolment may fill. The other half of a profile is for lessons."""
    return most_prototypes(size) // 2


def most_pending(size: int) -> int:
    """How many may be provisional, and how many may wait in a newer model's space. It keeps a profile under 64 kB."""
    return max(most_prototypes(size) // 8, 1)


@dataclass(frozen=True)
class Prototypes:
    """
    Attributes:
        data: (2, n, size) int8.
        weights: How many stretches were merged into each.
        with_gyro: Where it is False, the prototype's GYRO row repeats its ACC_ONLY one.
        carries: Each one's position in CARRIES. Empty if the model does not tell.
        walking_ms: The walking behind them all. Kept only with `carries`.
        on_stairs: Whether each was walked on stairs. Empty stands for none.
        ages: For provisional ones, how many vouched walks have come since each. Empty stands for none.
        pinned: The first `pinned` are the enrolment, and are never merged.
    """

    data: bytes
    weights: tuple[int, ...]
    with_gyro: tuple[bool, ...]
    carries: tuple[int, ...] = ()
    walking_ms: int = 0
    on_stairs: tuple[bool, ...] = ()
    ages: tuple[int, ...] = ()
    pinned: int = 0

    def __post_init__(self) -> None:
        count = len(self.weights)
        object.__setattr__(self, "on_stairs", self.on_stairs or (False,) * count)
        object.__setattr__(self, "ages", self.ages or (0,) * count)
        if not len(self.on_stairs) == len(self.ages) == count >= self.pinned:
            raise ValueError("the prototypes do not match their marks")
        whole = count and self.data and len(self.data) % (2 * count) == 0
        if not (whole and len(self.with_gyro) == count and min(self.weights) > 0):
            raise ValueError("the prototypes do not match their weights")
        if self.carries and (len(self.carries) != count or max(self.carries) >= len(CARRIES)):
            raise ValueError("the prototypes do not match their carries")

    def __repr__(self) -> str:
        return f"<{len(self)} prototypes>"

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def size(self) -> int:
        return len(self.data) // (2 * len(self))

    @property
    def has_gyro(self) -> bool:
        return 2 * sum(self.with_gyro) > len(self)

    @property
    def walking_s(self) -> float:
        return self.walking_ms / 1000 or STRETCH_S * sum(self.weights)

    @cached_property
    def vectors(self) -> np.ndarray:
        """(2, n, size) unit vectors."""
        return from_int8(self.data, self.size)

    def rows_for(self, carry: int) -> np.ndarray | slice:
        """Those that a window in `carry` is compared with: that carry's own, or all if there are none."""
        return np.flatnonzero(np.equal(self.carries, carry)) if carry in self.carries else slice(None)

    def stretches(self, carry: int) -> int:
        """How many went into those of `carry`. Without `carries`, all count as the leg's."""
        carries = self.carries or (0,) * len(self)
        return sum(weight for weight, each in zip(self.weights, carries, strict=True) if each == carry)

    @classmethod
    def from_windows(
        cls,
        embeddings: np.ndarray,
        has_gyro: np.ndarray,
        carries: np.ndarray | None = None,
        walking_s: float = 0.0,
        on_stairs: np.ndarray | None = None,
    ) -> "Prototypes":
        """Summarise one walk's (2, windows, size) embeddings in time order. The other arrays are (windows,)."""
        # Cut at fixed multiples, so that a phone can sum each stretch as it arrives and keep no windows.
        starts = STRETCH * np.arange(len(stretch_starts(len(has_gyro))))
        made = cls.from_groups(embeddings, has_gyro, starts, carries, on_stairs)
        made = made.condensed(min(MAX_PER_LESSON, most_prototypes(made.size)))
        if carries is None:
            return made
        shares = np.bincount(_majority(carries, starts)) / len(starts)
        kept = (each if shares[each] >= MIN_CARRY_SHARE else int(shares.argmax()) for each in made.carries)
        return replace(made, carries=tuple(kept), walking_ms=round(1000 * walking_s))

    @classmethod
    def from_groups(
        cls,
        embeddings: np.ndarray,
        has_gyro: np.ndarray,
        starts: np.ndarray,
        carries: np.ndarray | None,
        on_stairs: np.ndarray | None,
    ) -> "Prototypes":
        """One for each run of windows, from one of `starts` to the next."""
        plain = np.add.reduceat(embeddings[ACC_ONLY], starts)
        gyro = np.add.reduceat(embeddings[GYRO] * has_gyro[:, None], starts)
        with_gyro = np.add.reduceat(has_gyro.astype(int), starts) >= STRETCH // 2
        return cls(
            to_int8(np.stack([plain, np.where(with_gyro[:, None], gyro, plain)])),
            (1,) * len(starts),
            tuple(with_gyro.tolist()),
            () if carries is None else tuple(_majority(carries, starts).tolist()),
            on_stairs=() if on_stairs is None else tuple(map(bool, _majority(on_stairs, starts))),
        )

    def chosen(self, rows: list[int]) -> "Prototypes":
        """Those at `rows`, with their share of the walking."""
        fields: dict[str, Any] = {
            name: tuple(column[row] for row in rows) for name in _COLUMNS if (column := getattr(self, name))
        }
        walking_ms = self.walking_ms * sum(fields["weights"]) // sum(self.weights)
        return replace(self, data=self._int8[:, rows].tobytes(), walking_ms=walking_ms, **fields)

    def appended(self, other: "Prototypes") -> "Prototypes":
        fields: dict[str, Any] = {name: getattr(self, name) + getattr(other, name) for name in _COLUMNS}
        if fields["carries"]:
            fields["carries"] = (self.carries or (0,) * len(self)) + (other.carries or (0,) * len(other))
        return replace(
            self,
            data=np.concatenate([self._int8, other._int8], axis=1).tobytes(),
            walking_ms=min(self.walking_ms + other.walking_ms, 2**32 - 1),
            **fields,
        )

    def joined(self, lesson: "Prototypes") -> "Prototypes":
        return self.appended(lesson).condensed(most_prototypes(self.size))

    def condensed(self, limit: int) -> "Prototypes":
        """Admit prototypes one by one, and past `limit` merge the two most alike.

        Likeness ignores age and weight, so common walks are merged first and a rare one is kept.
        """
        if len(self) <= limit:
            return self
        vectors, weights, with_gyro = self.vectors.copy(), np.array(self.weights), np.array(self.with_gyro)
        carries, on_stairs = np.array(self.carries or [0] * len(self)), np.array(self.on_stairs)
        # Each cost exceeds the range of a cosine and of the lesser costs, so these pairs are a last resort.
        costs = 2.0 * (on_stairs[:, None] != on_stairs) + 4.0 * (carries[:, None] != carries)
        costs[: self.pinned] += 8.0
        costs[np.tril_indices(len(self))] = np.inf
        kept = list(range(limit))
        for newcomer in range(limit, len(self)):
            kept.append(newcomer)
            likeness = vectors[ACC_ONLY, kept] @ vectors[ACC_ONLY, kept].T - costs[np.ix_(kept, kept)]
            pair = [kept[index] for index in divmod(int(likeness.argmax()), len(kept))]
            shares = weights[pair] * np.stack([np.ones(2), with_gyro[pair] | ~with_gyro[pair].any()])
            vectors[:, pair[0]] = unit((vectors[:, pair] * shares[..., None]).sum(axis=1))
            weights[pair[0]], with_gyro[pair[0]] = min(weights[pair].sum(), MAX_WEIGHT), with_gyro[pair].any()
            kept.remove(pair[1])
        merged = replace(
            self, data=to_int8(vectors), weights=tuple(weights.tolist()), with_gyro=tuple(with_gyro.tolist())
        )
        return replace(merged.chosen(kept), walking_ms=self.walking_ms)

    @property
    def _int8(self) -> np.ndarray:
        return np.frombuffer(self.data, np.int8).reshape(2, len(self), -1)


def _majority(labels: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The commonest of small numbers in each run; of equals, the lowest."""
    return np.add.reduceat(np.eye(len(CARRIES), dtype=int)[labels.astype(int)], starts).argmax(axis=1)
