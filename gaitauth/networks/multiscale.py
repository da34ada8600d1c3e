"""The multi-scale GBR CNN, which takes the place of a Transformer's feed-forward layer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

KERNELS = (1, 3, 5, 7)


class MultiScaleCNN(nn.Module):
    """The mean of parallel convolutions along (batch, tokens, width), each with its own norm and ReLU."""

    def __init__(self, width: int, kernels: Sequence[int] = KERNELS, dropout: float = 0.1) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(width, width, kernel, padding=kernel // 2, bias=False),
                nn.BatchNorm1d(width),
                nn.ReLU(),
                nn.Dropout(dropout),
            )
            for kernel in kernels
        )

    def scales(self, x: Tensor) -> Tensor:
        """Each branch's output: (scales, batch, tokens, width)."""
        return torch.stack([branch(x.mT).mT for branch in self.branches])

    def forward(self, x: Tensor) -> Tensor:
        return self.scales(x).mean(dim=0)


class MergedMultiScaleCNN(nn.Module):
    """The same scales summed before one norm and ReLU, so that they run as a single convolution."""

    def __init__(self, width: int, kernels: Sequence[int] = KERNELS, dropout: float = 0.1) -> None:
        super().__init__()
        self.size = max(kernels)
        self.kernels = nn.ParameterList(nn.Conv1d(width, width, kernel).weight for kernel in kernels)
        self.norm = nn.BatchNorm1d(width)
        self.dropout = nn.Dropout(dropout)

    def kernel(self) -> Tensor:
        """The (width, width, size) sum of the centred kernels."""
        padded = [nn.functional.pad(each, [(self.size - each.shape[-1]) // 2] * 2) for each in self.kernels]
        return torch.stack(padded).sum(dim=0)

    def forward(self, x: Tensor) -> Tensor:
        summed = nn.functional.conv1d(x.mT, self.kernel(), padding=self.size // 2)
        return self.dropout(self.norm(summed).relu()).mT
