"""What follows the network: it joins the stride signature, whitens, and takes away what many people share.

Nothing here trains with the network; `gaitauth.training.back_end` fits it afterwards.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from gaitauth.networks.signature import FEATURES, PLAIN_FEATURES, StrideSignature, accelerometer_part
from gaitauth.runtime.signal.resampling import WINDOW
from gaitauth.runtime.terms import CARRIES


@dataclass(frozen=True)
class BackEndShape:
    signature_size: int = 128
    embedding_size: int = 128
    anchors: int = 384


class FittedLinear(nn.Module):
    """A linear layer that no optimiser sees."""

    weight: Tensor
    bias: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.eye(outputs, inputs))
        self.register_buffer("bias", torch.zeros(outputs))

    def fit(self, centre: Tensor, directions: Tensor) -> None:
        """Become (x - centre) @ directions."""
        self.weight.copy_(directions.T)
        self.bias.copy_(-centre @ directions)

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x, self.weight, self.bias)


class Anchors(FittedLinear):
    """Common ways to walk. Attention over them gives the part of an embedding that strangers have too."""

    gains: Tensor

    def __init__(self, size: int, count: int) -> None:
        super().__init__(size, count)
        self.register_buffer("gains", torch.zeros(count))

    def forward(self, x: Tensor) -> Tensor:
        return (super().forward(x).softmax(dim=-1) * self.gains) @ self.weight


class ModeBackEnd(nn.Module):
    """The fitted numbers of one sensor mode. `by_carry` weights each of the signature's directions."""

    by_carry: Tensor

    def __init__(self, features: int, learned_size: int, shape: BackEndShape) -> None:
        super().__init__()
        self.discriminants = FittedLinear(features, shape.signature_size)
        self.register_buffer("by_carry", torch.ones(len(CARRIES), shape.signature_size))
        self.whitening = FittedLinear(learned_size + shape.signature_size, shape.embedding_size)
        self.anchors = Anchors(shape.embedding_size, shape.anchors)

    def joined(self, learned: Tensor, signatures: Tensor, carry: Tensor) -> Tensor:
        projected = self.discriminants(signatures) * (carry @ self.by_carry)
        return torch.cat([learned, nn.functional.normalize(projected)], dim=1)

    def forward(self, learned: Tensor, signatures: Tensor, carry: Tensor) -> Tensor:
        whitened = nn.functional.normalize(self.whitening(self.joined(learned, signatures, carry)))
        return nn.functional.normalize(whitened - self.anchors(whitened))


def _note_fitted(back_end: "BackEnd", _: object) -> None:
    back_end.is_fitted = bool(back_end.fitted)


class BackEnd(nn.Module):
    fitted: Tensor

    def __init__(self, learned_size: int, shape: BackEndShape) -> None:
        super().__init__()
        self.shape, self.signature = shape, StrideSignature(WINDOW)
        self.plain = ModeBackEnd(PLAIN_FEATURES, learned_size, shape)
        self.gyro = ModeBackEnd(FEATURES, learned_size, shape)
        self.register_buffer("fitted", torch.tensor(False))
        self.is_fitted = False  # the same as a plain flag, on which an exporter can branch
        self.register_load_state_dict_post_hook(_note_fitted)

    def mark_fitted(self) -> None:
        self.fitted.fill_(True)
        self.is_fitted = True

    def forward(self, learned: Tensor, signals: Tensor, carry: Tensor) -> Tensor:
        """From the network's embeddings, the windows in the body's frame and the carries' probabilities."""
        signatures = self.signature(signals)
        return torch.where(
            signals[..., 3:].flatten(1).abs().amax(dim=1, keepdim=True) > 0,
            self.gyro(learned, signatures, carry),
            self.plain(learned, accelerometer_part(signatures), carry),
        )
