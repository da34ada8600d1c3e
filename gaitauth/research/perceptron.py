"""An alternative to a profile's prototypes that also learns from "that was not me". Numpy only."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gaitauth.research.nystrom import NystromSpace
from gaitauth.runtime.envelope import Envelope
from gaitauth.runtime.errors import NotEnoughWalkingError, ProfileError
from gaitauth.runtime.files import write_atomically
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.model.walking import embed_recording, why_no_walking
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO, unit
from gaitauth.runtime.signal.recording import Recording

MAX_PASSES = 20
MAX_LANDMARKS = 1024
_ENVELOPE = Envelope("perceptron", b"GAITPERC", version=1)


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Immutable. A margin above 0 means yes. Without a `space` it sees the vectors as they are."""

    weights: np.ndarray
    space: NystromSpace | None = None

    def features(self, vectors: np.ndarray) -> np.ndarray:
        return np.asarray(vectors, float) if self.space is None else self.space(vectors)

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        return self.features(vectors) @ self.weights

    def updated(self, vectors: np.ndarray, labels: np.ndarray) -> tuple["Perceptron", np.ndarray]:
        """Judge (n, size) vectors in turn, correcting each mistake. Also returns the margins it gave."""
        weights, margins = self.weights.copy(), np.empty(len(vectors))
        for row, (features, label) in enumerate(zip(self.features(vectors), labels, strict=True)):
            margins[row] = features @ weights
            if (margins[row] > 0) != label:
                weights += features if label else -features
        return replace(self, weights=weights), margins

    def separating(self, own: np.ndarray, others: np.ndarray) -> "Perceptron":
        """After passes over both sets, taken in turns, until one is free of mistakes."""
        turns = np.arange(max(len(own), len(others)))
        vectors = np.stack([own[turns % len(own)], others[turns % len(others)]], axis=1).reshape(
            -1, own.shape[1]
        )
        labels, features = np.tile([True, False], len(turns)), self.features(vectors)
        linear = Perceptron(self.weights)
        for _ in range(MAX_PASSES):
            linear, margins = linear.updated(features, labels)
            if ((margins > 0) == labels).all():
                break
        return replace(self, weights=linear.weights)


def mode_of(profile: Profile) -> int:
    return GYRO if profile.has_gyro else ACC_ONLY


@dataclass(frozen=True)
class FeedbackVerifier:
    """Verifies one person with a perceptron in a Nyström space of the model's training people. Immutable.

    Its margins are not calibrated, and an `Authenticator` does not take it.
    """

    space_id: str
    mode: int
    perceptron: Perceptron

    @classmethod
    def from_profile(cls, model: Model, profile: Profile) -> "FeedbackVerifier":
        """Start by telling the profile's prototypes from the model's cohort."""
        model, mode = model.model_for(profile), mode_of(profile)
        space = NystromSpace.fit(model.cohort[mode])
        blank = Perceptron(np.zeros(len(space)), space)
        return cls(
            model.space_id, mode, blank.separating(profile.prototypes.vectors[mode], model.cohort[mode])
        )

    def margin(self, model: Model, recording: Recording) -> float | None:
        """Above 0 for the owner. None without walking."""
        vectors = self._embed(model, recording)
        return self.perceptron.margins(vectors).item() if len(vectors) else None

    def feedback(self, model: Model, recording: Recording, *, was_me: bool) -> "FeedbackVerifier":
        """A verifier that has corrected itself, if it was wrong about this walk. About 10 s suits it best."""
        vectors = self._embed(model, recording)
        if not len(vectors):
            raise NotEnoughWalkingError(f"feedback needs walking: {why_no_walking(recording)}")
        return replace(self, perceptron=self.perceptron.updated(vectors, np.array([bool(was_me)]))[0])

    def _embed(self, model: Model, recording: Recording) -> np.ndarray:
        """(1, size), or (0, size) without walking."""
        if self.space_id in model.predecessors:
            model = model.predecessor(self.space_id)
        if model.space_id != self.space_id:
            raise ProfileError(
                f"this perceptron was made with another model ({self.space_id}, not {model.space_id})"
            )
        windows = embed_recording(model, recording, both_modes=self.mode == ACC_ONLY).embeddings[self.mode]
        return unit(windows.mean(axis=0, keepdims=True)) if len(windows) else windows

    def to_bytes(self, key: bytes | None = None) -> bytes:
        """A line of JSON, then float64 weights and float32 landmarks, in the envelope that profiles use."""
        space = self.perceptron.space
        assert space is not None
        header = {"space_id": self.space_id, "mode": self.mode, "gamma": space.gamma, "landmarks": len(space)}
        arrays = self.perceptron.weights.astype("<f8").tobytes() + space.landmarks.astype("<f4").tobytes()
        return _ENVELOPE.wrap(json.dumps(header).encode() + b"\n" + arrays, key)

    @classmethod
    def from_bytes(cls, data: bytes, key: bytes | None = None) -> "FeedbackVerifier":
        text, _, arrays = _ENVELOPE.unwrap(data, key).partition(b"\n")
        try:
            header = json.loads(text)
            count, gamma, mode = (
                header["landmarks"],
                float(header["gamma"]),
                (ACC_ONLY, GYRO).index(header["mode"]),
            )
            weights = np.frombuffer(arrays, "<f8", count)
            space = NystromSpace(
                np.frombuffer(arrays, "<f4", offset=weights.nbytes).reshape(count, -1), gamma
            )
            perceptron = Perceptron(weights, space)
            if not (0 < count <= MAX_LANDMARKS and 0 < gamma < np.inf and np.isfinite(space.landmarks).all()):
                raise ValueError("its space is out of range")
            if not np.isfinite(perceptron.margins(space.landmarks[0])):
                raise ValueError("a weight is not finite")
            return cls(str(header["space_id"]), mode, perceptron)
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise ProfileError(f"the perceptron is malformed: {error!r}") from error

    def save(self, path: Path | str, key: bytes | None = None, *, overwrite: bool = False) -> None:
        """Write atomically, readable by the file's owner alone."""
        write_atomically(Path(path), self.to_bytes(key), overwrite=overwrite, private=True)

    @classmethod
    def load(cls, path: Path | str, key: bytes | None = None) -> "FeedbackVerifier":
        return _ENVELOPE.load(path, key, cls.from_bytes)
