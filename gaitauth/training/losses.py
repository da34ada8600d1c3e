"""What the embedder is trained to do."""

import torch
from torch import Tensor, nn

from gaitauth.networks.embedder import Embedder
from gaitauth.networks.front_end import body_frame
from gaitauth.runtime.model.encoder import CARRY, RUNNING, WALKING
from gaitauth.training.corpus import LEG, UNKNOWN

_DRIFT_WEIGHT = 30.0  # per unit of cosine that a fine-tuned embedding strays

Reading = tuple[list[Tensor], dict[str, Tensor]]  # from `Embedder.read`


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
    """An identity loss per stream, so that neither leans on the other, and a loss for each other output."""

    def __init__(self, embedder: Embedder, classes: int, margin: float, scale: float) -> None:
        super().__init__()
        self.embedder = embedder
        self.identity = nn.ModuleList(
            AdditiveMarginSoftmax(part.size, classes, margin, scale) for part in embedder.parts
        )

    def forward(
        self,
        windows: Tensor,
        identities: Tensor,
        carries: Tensor | None = None,
        running: Tensor | None = None,
        start: Reading | None = None,
    ) -> Tensor:
        """Takes the fields of a `Batch`.

        `start` is what a fine-tune's starting network reads in them. Staying near it keeps the back end valid,
        and keeps what the new people cannot teach, such as running.
        """
        vectors, logits = self.embedder.read(body_frame(windows))
        count = len(identities)
        who = [loss(part[:count], identities) for loss, part in zip(self.identity, vectors, strict=True)]
        if start is not None:
            return torch.stack(who).sum() + _straying((vectors, logits), start)
        count = count if carries is None else len(carries)
        loss = torch.stack(who).sum() + _detection(logits[WALKING][:count], logits[WALKING][count:])
        if carries is None or running is None:
            return loss
        carry = nn.functional.cross_entropy(logits[CARRY][:count], carries.where(carries != UNKNOWN, LEG))
        return loss + carry + _detection(-logits[RUNNING][~running], -logits[RUNNING][running])


def _detection(usual: Tensor, rare: Tensor) -> Tensor:
    """For logits that should be high, and fewer that should be low."""
    return nn.functional.softplus(-usual).mean() + 0.5 * nn.functional.softplus(rare).mean()


def _straying(now: Reading, start: Reading) -> Tensor:
    angles = [1 - (new * old).sum(dim=1).mean() for new, old in zip(now[0], start[0], strict=True)]
    heads = [nn.functional.mse_loss(now[1][name], logits) for name, logits in start[1].items()]
    return _DRIFT_WEIGHT * torch.stack(angles).sum() + torch.stack(heads).sum()
