"""The multi-scale GBR CNN, which takes the place of a Transformer's feed-forward layer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

KERNELS = (1, 3, 5, 7)


def convolve(x: Tensor, kernel: Tensor, stride: int = 1) -> Tensor:
    """A centred Conv1d along (batch, tokens, width). Kept channels-last, it trains twice as fast on a CPU."""
    margin = int(kernel.shape[-1]) // 2
    if torch.onnx.is_in_onnx_export():
        return nn.functional.conv1d(x.transpose(1, 2), kernel, None, stride, margin).transpose(1, 2)
    weights = kernel[:, :, None].contiguous(memory_format=torch.channels_last)
    image = nn.functional.conv2d(x[:, None].permute(0, 3, 1, 2), weights, None, (1, stride), (0, margin))
    return image.permute(0, 2, 3, 1)[:, 0]


class TokenNorm(nn.BatchNorm1d):
    """Batch norm over the last axis of (batch, tokens, width)."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.flatten(0, 1)).view_as(x)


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
        self.norm = TokenNorm(width)
        self.dropout = nn.Dropout(dropout)

    def kernel(self) -> Tensor:
        """The (width, width, size) sum of the centred kernels."""
        shape = [int(each) for each in self.kernels[0].shape[:2]]
        margins = [each.new_zeros(*shape, (self.size - int(each.shape[-1])) // 2) for each in self.kernels]
        padded = [
            torch.cat([zeros, each, zeros], dim=2) for each, zeros in zip(self.kernels, margins, strict=True)
        ]
        return torch.stack(padded).sum(dim=0)

    def forward(self, x: Tensor) -> Tensor:
        return self.dropout(self.norm(convolve(x, self.kernel())).relu())
