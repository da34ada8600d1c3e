"""From raw windows to an embedding of who is walking, and the probabilities of what is going on."""

from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from gaitauth.networks.back_end import BackEnd, BackEndShape
from gaitauth.networks.catalogue import Design, build
from gaitauth.networks.front_end import body_frame
from gaitauth.networks.mobile import MobileShape, MobileStreams
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.encoder import CARRY, EMBEDDING, RUNNING, STAIRS, WALKING
from gaitauth.runtime.signal.resampling import WINDOW
from gaitauth.runtime.terms import CARRIES, Carry

Preset = Literal["mobile", "paper", "own"]

OWN_FEATURES = 256
_RUNNING_ROW, _STAIRS_ROW, _CARRY_ROW = range(3)  # of the context's logits
_UNTAUGHT_STAIRS = -4.0


@dataclass(frozen=True)
class Part:
    """A slice of the features with its own loss, and its share of the embedding."""

    features: int
    size: int
    weight: float


class _PaperFeatures(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.network: Any = build("paper", people=1, length=WINDOW)
        self.network.linear = nn.Identity()  # the embedder has heads of its own

    def forward(self, signals: Tensor) -> Tensor:
        return self.network.features(signals)


def _context(features: int) -> nn.Linear:
    """It sees no stairs until that row is fitted, since many data sets label none."""
    layer = nn.Linear(features, _CARRY_ROW + len(CARRIES))
    layer.weight.data[_STAIRS_ROW], layer.bias.data[_STAIRS_ROW] = 0.0, _UNTAUGHT_STAIRS
    return layer


class Embedder(nn.Module):
    """Does not depend on how the phone is turned. Zeros stand for an absent gyroscope.

    Args:
        back_end: With one, the embedder also tells running, stairs and the carry.
        design: For the preset "own": a classifier, whose OWN_FEATURES logits serve as features.
    """

    def __init__(
        self,
        preset: Preset = "mobile",
        shape: MobileShape | None = None,
        back_end: BackEndShape | None = None,
        design: Design | None = None,
    ) -> None:
        super().__init__()
        self.preset, self.shape = preset, shape or MobileShape()
        self.streams: Any
        if (preset == "own") != (design is not None):
            raise InputError('the preset "own" and --network file.py:Name go together: give both, or neither')
        if design is not None:
            self.streams = design(people=OWN_FEATURES, length=WINDOW)
            self.parts = [Part(OWN_FEATURES, 128, 1.0)]
        elif preset == "mobile":
            self.streams = MobileStreams(WINDOW, self.shape)
            temporal, channel = self.streams.widths
            self.parts = [Part(temporal, 80, 0.8), Part(channel, 48, 0.6)]
        else:
            self.streams = _PaperFeatures()
            self.parts = [Part(self.streams.network.feature_width, 128, 1.0)]
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(part.features, part.size, bias=False), nn.BatchNorm1d(part.size))
            for part in self.parts
        )
        features = sum(part.features for part in self.parts)
        learned_size = sum(part.size for part in self.parts)
        self.walking = nn.Linear(features, 1)
        self.context = _context(features) if back_end else None
        self.back_end = BackEnd(learned_size, back_end) if back_end else None
        self.embedding_size: int = back_end.embedding_size if back_end else learned_size

    @property
    def is_finished(self) -> bool:
        """Whether it has a back end, and that has been fitted."""
        return bool(self.back_end and self.back_end.is_fitted)

    def lower_leg_logit(self, logits: float) -> None:
        """Offset the prior: most training walks are in a pocket, and a bag mistaken for one rejects its owner."""
        assert self.context
        self.context.bias.data[_CARRY_ROW + CARRIES.index(Carry.LEG)] -= logits

    def set_stairs_logit(self, weights: Tensor, bias: float) -> None:
        """`weights` are over the streams' features."""
        assert self.context
        self.context.weight.data[_STAIRS_ROW], self.context.bias.data[_STAIRS_ROW] = weights, bias

    def read(self, signals: Tensor) -> tuple[list[Tensor], dict[str, Tensor]]:
        """From windows in the body's frame: each part's unit vectors, and the other outputs' logits."""
        features = self.streams(signals)
        slices = features.split([part.features for part in self.parts], dim=1)
        vectors = [nn.functional.normalize(head(x)) for head, x in zip(self.heads, slices, strict=True)]
        logits = {WALKING: self.walking(features)[:, 0]}
        if self.context:
            context = self.context(features)
            logits |= {
                RUNNING: context[:, _RUNNING_ROW],
                STAIRS: context[:, _STAIRS_ROW],
                CARRY: context[:, _CARRY_ROW:],
            }
        return vectors, logits

    def learned(self, signals: Tensor) -> dict[str, Tensor]:
        """The outputs before the back end, from windows in the body's frame."""
        vectors, logits = self.read(signals)
        weighted = [part.weight * vector for part, vector in zip(self.parts, vectors, strict=True)]
        return {EMBEDDING: torch.cat(weighted, dim=1)} | {
            name: each.softmax(dim=1) if name == CARRY else each.sigmoid() for name, each in logits.items()
        }

    def encode(self, windows: Tensor) -> dict[str, Tensor]:
        """(batch, WINDOW, 6) to the graph's outputs, by name."""
        signals = body_frame(windows)
        outputs = self.learned(signals)
        if self.back_end and self.is_finished:
            outputs[EMBEDDING] = self.back_end(outputs[EMBEDDING], signals, outputs[CARRY])
        return outputs

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, WINDOW, 6) to (batch, size) unit embeddings and the (batch,) probability of walking."""
        outputs = self.encode(windows)
        return outputs[EMBEDDING], outputs[WALKING]
