"""What the embedder is trained to do."""

import torch
from torch import Tensor, nn

from gaitauth.networks.embedder import Embedder


class AdditiveMarginSoftmax(nn.Module):
    """Cross-entropy on cosines, with the true class held to a margin (Wang et al., 2018)."""

    def __init__(self, size: int, classes: int, margin: float, scale: float) -> None:
        super().__init__()
        self.centres = nn.Parameter(0.05 * torch.randn(classes, size))
        self.margin, self.scale = margin, scale

    def forward(self, unit_vectors: Tensor, labels: Tensor) -> Tensor:
        logits = self.scale * unit_vectors @ nn.functional.normalize(self.centres).T
        handicap = torch.full_like(logits[:, :1], -self.scale * self.margin)
        return nn.functional.cross_entropy(logits.scatter_add(1, labels[:, None], handicap), labels)


class Objective(nn.Module):
    """An identity loss per stream, so that neither leans on the other, and the walking detector's loss."""

    def __init__(self, embedder: Embedder, classes: int, margin: float, scale: float) -> None:
        super().__init__()
        self.embedder = embedder
        self.identity = nn.ModuleList(
            AdditiveMarginSoftmax(part.size, classes, margin, scale) for part in embedder.parts
        )

    def forward(self, windows: Tensor, identities: Tensor) -> Tensor:
        """The first len(identities) windows are walking, and the rest are not."""
        vectors, walking = self.embedder.unjoined(windows)
        count = len(identities)
        who = [loss(part[:count], identities) for loss, part in zip(self.identity, vectors, strict=True)]
        detection = (
            nn.functional.softplus(-walking[:count]).mean()
            + 0.5 * nn.functional.softplus(walking[count:]).mean()
        )
        return torch.stack(who).sum() + detection
