"""A loaded bundle: an encoder, with all that is needed to make sense of its embeddings."""

import copy
import math
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gaitauth.runtime.arguments import expect
from gaitauth.runtime.errors import InputError, ModelError, ProfileError
from gaitauth.runtime.files import as_path
from gaitauth.runtime.model import bundle
from gaitauth.runtime.model.calibration import Calibration, Scoring
from gaitauth.runtime.model.encoder import (
    CARRY,
    EMBEDDING,
    OUTPUTS,
    RUNNING,
    STAIRS,
    WALKING,
    Encoder,
    OnnxEncoder,
    Outputs,
)
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import from_int8
from gaitauth.runtime.signal.framing import Framing
from gaitauth.runtime.signal.recording import as_numbers
from gaitauth.runtime.terms import CARRIES

DEFAULT_BUNDLE = "mobile-2"
_MOST_SQUARED_LENGTH = 1.1
_BATCH = 32  # keeps a batch's activations in the cache


class Model:
    """Made by `load_model`. Everything about it comes from its bundle's manifest.

    Attributes:
        space_id: Names the embedding space. It depends on the trained weights alone.
        predecessors: The spaces of the shipped models whose profiles it takes.
    """

    def __init__(self, folder: Path | str) -> None:
        self.folder = folder = as_path(folder)
        self.manifest = manifest = bundle.read_manifest(folder)
        self.graph_path = folder / bundle.GRAPH
        self._given_predecessors: dict[str, Model] = {}
        try:
            self.framing = Framing(manifest["rate_hz"], manifest["window"], manifest["hop"])
            self.rate_hz, self.window, self.hop = manifest["rate_hz"], manifest["window"], manifest["hop"]
            self.space_id: str = manifest["space_id"]
            self.embedding_size: int = manifest["embedding_size"]
            self.predecessors: tuple[str, ...] = tuple(manifest.get("predecessors", ()))
            self.calibration = Calibration.from_json(manifest["calibration"])
            self.scoring = Scoring.from_json(manifest.get("scoring", {}))
            graph = bundle.read_member(folder, manifest, bundle.GRAPH)
            self.encoder: Encoder = OnnxEncoder(graph, manifest.get("outputs", OUTPUTS))
            if self.scoring.uses_cohort and not self.cohort.size:
                raise ValueError(f"its scoring needs {bundle.COHORT}")
        except ModelError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"{folder}: not a usable bundle: {error!r}") from error

    @cached_property
    def cohort(self) -> np.ndarray:
        """(2, n, size) embeddings of strangers, without and with the gyroscope. There may be none."""
        if bundle.COHORT not in bundle.members(self.manifest):
            return np.empty((2, 0, self.embedding_size), np.float32)
        return from_int8(bundle.read_member(self.folder, self.manifest, bundle.COHORT), self.embedding_size)

    @property
    def tells_carry(self) -> bool:
        return CARRY in self.encoder.outputs

    @property
    def tells_running(self) -> bool:
        return RUNNING in self.encoder.outputs

    @property
    def tells_stairs(self) -> bool:
        return STAIRS in self.encoder.outputs

    def encode(self, windows: np.ndarray) -> Outputs:
        """(n, window, 6) at 50 Hz to each of the encoder's outputs, by name."""
        if not (isinstance(windows, np.ndarray) and windows.dtype == np.float32):
            windows = as_numbers(windows, "windows").astype(np.float32)
        if windows.shape[1:] != (self.window, 6):
            raise InputError(f"windows must have shape (n, {self.window}, 6), not {windows.shape}")
        if not len(windows):
            shapes = {EMBEDDING: (0, self.embedding_size), CARRY: (0, len(CARRIES))}
            return {name: np.empty(shapes.get(name, 0), np.float32) for name in self.encoder.outputs}
        batches = [self.encode_batch(windows[row : row + _BATCH]) for row in range(0, len(windows), _BATCH)]
        return {name: np.concatenate([batch[name] for batch in batches]) for name in self.encoder.outputs}

    def encode_batch(self, windows: np.ndarray) -> Outputs:
        """One run of the encoder, on float32 windows whose shape is not checked."""
        outputs = self.encoder.encode(windows)
        if not math.isfinite(np.concatenate(list(outputs.values()), axis=None).sum()):
            raise ModelError("the network gave a number that is not finite: check its weights and its engine")
        embeddings = outputs[EMBEDDING]
        if np.vdot(embeddings, embeddings) > _MOST_SQUARED_LENGTH * len(embeddings):
            raise ModelError(
                "the network's embeddings are longer than 1, so anyone would match: normalise them"
            )
        return outputs

    def embed(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(n, window, 6) at 50 Hz to (n, size) unit embeddings and the (n,) probability of walking."""
        outputs = self.encode(windows)
        return outputs[EMBEDDING], outputs[WALKING]

    def embed_one(self, samples: np.ndarray) -> tuple[np.ndarray, bool]:
        """One float32 window's embedding, and whether it is walking."""
        outputs = self.encode_batch(samples[None])
        return outputs[EMBEDDING][0], self.is_walking(outputs).item()

    def is_walking(self, outputs: Outputs) -> np.ndarray:
        walking = outputs[WALKING] >= self.calibration.walking
        return walking & (outputs[RUNNING] < self.calibration.running) if RUNNING in outputs else walking

    def model_for(self, profile: Profile) -> "Model":
        """The model that scores `profile`: this one, or the predecessor that made it."""
        expect(profile, Profile, "enroll() or Profile.load(path)")
        model = self.predecessor(profile.space_id) if profile.space_id in self.predecessors else self
        made = (profile.space_id, profile.prototypes.size, self.framing)
        if made != (model.space_id, model.embedding_size, model.framing):
            raise ProfileError(
                f"the profile of {profile.name!r} was made with another model ({profile.space_id}, not "
                f"{self.space_id}): use that one, which load_model(profile=...) finds if it ships, or enrol again"
            )
        return model

    def predecessor(self, space_id: str) -> "Model":
        return self._given_predecessors.get(space_id) or _shipped(space_id)

    def with_predecessors(self, models: Iterable["Model"]) -> "Model":
        """A copy that takes these models' profiles too, and has those models score them."""
        model = copy.copy(self)
        model._given_predecessors = {each.space_id: each for each in models}
        model.predecessors = tuple(dict.fromkeys([*self.predecessors, *model._given_predecessors]))
        return model

    def require(self, profile: Profile) -> None:
        """Raise unless this model takes `profile`."""
        self.model_for(profile)

    def recalibrated(self, calibration: Calibration, scoring: Scoring | None = None) -> "Model":
        model = copy.copy(self)
        model.calibration = expect(calibration, Calibration, "dataclasses.replace(model.calibration, ...)")
        model.scoring = scoring or self.scoring
        return model

    def with_encoder(
        self,
        encoder: Encoder,
        *,
        space_id: str | None = None,
        embedding_size: int | None = None,
        cohort: np.ndarray | None = None,
        scoring: Scoring | None = None,
    ) -> "Model":
        """A copy that encodes by other means. If its embeddings differ from this model's, name their space."""
        model = self.recalibrated(self.calibration, scoring)
        model.encoder, model.embedding_size = encoder, embedding_size or self.embedding_size
        if space_id is not None:
            model.space_id, model.predecessors = space_id, ()
            model.cohort = np.empty((2, 0, model.embedding_size), np.float32)
        if cohort is not None:
            model.cohort = cohort
        return model

    def save(self, folder: Path | str, *, overwrite: bool = False) -> None:
        """Write this model, with its present calibration and scoring, as a bundle."""
        folder = as_path(folder)
        if self.space_id != self.manifest["space_id"]:
            raise ModelError("this model's encoder is not its bundle's graph, so it cannot be saved")
        bundle.refuse_to_replace(folder, overwrite)
        settings = {"calibration": self.calibration.to_json(), "scoring": asdict(self.scoring)}
        manifest: dict[str, Any] = self.manifest | settings | {"format": bundle.FORMAT}
        bundle.copy_bundle(self.folder, folder, manifest)


def require_model(model: Model) -> Model:
    return expect(model, Model, "load_model()")


def shipped_folder() -> Path:
    """`models` lies inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    return package / "models" if (package / "models").is_dir() else package.parent / "models"


def bundle_folder(path: Path | str) -> Path:
    """The folder that a user means by a bundle's folder, its manifest or graph, or a shipped bundle's name."""
    path = as_path(path)
    shipped = shipped_folder() / path.name
    if (
        len(path.parts) == 1
        and not (path / bundle.MANIFEST).exists()
        and (shipped / bundle.MANIFEST).exists()
    ):
        return shipped
    return path.parent if path.name in (bundle.MANIFEST, bundle.GRAPH) else path


def _shipped_for(space_id: str) -> Path:
    folders = (manifest.parent for manifest in sorted(shipped_folder().glob(f"*/{bundle.MANIFEST}")))
    fitting = (folder for folder in folders if bundle.read_manifest(folder)["space_id"] == space_id)
    return next(fitting, shipped_folder() / DEFAULT_BUNDLE)


@cache
def _shipped(space_id: str) -> Model:
    return Model(_shipped_for(space_id))


def load_model(path: Path | str | None = None, *, profile: Profile | None = None) -> Model:
    """Load the bundle at `path`, else the shipped one that `profile` was made with, else the newest shipped.

    "mobile-1" and "mobile-2" name the shipped bundles, unless a bundle of that name is at hand.
    """
    if path is None:
        path = (
            _shipped_for(profile.space_id)
            if isinstance(profile, Profile)
            else shipped_folder() / DEFAULT_BUNDLE
        )
    path = bundle_folder(path)
    model = Model(path)
    if profile is not None:
        model.require(profile)
    return model
