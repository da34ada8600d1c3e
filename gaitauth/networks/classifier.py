"""The frame and the head that the compared networks share."""

import torch
from torch import Tensor, nn

CHANNELS = 6
TYPICAL_ACC_MS2, TYPICAL_GYRO_RAD_S = 5.0, 1.5
HEAD_KERNELS, HEAD_DROPOUT = (6, 6), 0.5


class Classifier(nn.Module):
    """Scales (batch, length, 6) windows in SI units, passes them to `body` and gives a logit per person."""

    scale: Tensor

    def __init__(self, body: nn.Module, feature_width: int, people: int, dropout: float) -> None:
        super().__init__()
        typical = torch.tensor([TYPICAL_ACC_MS2] * 3 + [TYPICAL_GYRO_RAD_S] * 3)
        self.register_buffer("scale", 1 / typical, persistent=False)
        self.body = body
        self.feature_width = feature_width
        self.dropout = nn.Dropout(dropout)
        self.linear = nn.Linear(feature_width, people)

    def features(self, windows: Tensor) -> Tensor:
        """The (batch, feature_width) input of the last linear layer, before dropout."""
        return self.body(windows * self.scale)

    def forward(self, windows: Tensor) -> Tensor:
        return self.linear(self.dropout(self.features(windows)))


class SideBySide(nn.ModuleList):
    """Gives each branch the same input and joins their features."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], dim=-1)


class PooledConvolution(nn.Conv1d):
    """Each filter's strongest response along (batch, tokens, width), after a ReLU."""

    def forward(self, x: Tensor) -> Tensor:
        size = self.kernel_size[0]
        # As a matrix product, which on so few tokens is several times faster.
        patches = torch.cat([x[:, tap : x.shape[1] - size + 1 + tap] for tap in range(size)], dim=-1)
        return nn.functional.linear(patches, self.weight.mT.flatten(1), self.bias).max(dim=1).values.relu()


class Head(SideBySide):
    """Convolutions side by side, each pooled over the tokens: (batch, tokens, width) -> (batch, features)."""

    def __init__(self, width: int, filters: int, kernels: tuple[int, ...] = HEAD_KERNELS) -> None:
        super().__init__(PooledConvolution(width, filters, kernel) for kernel in kernels)
        self.feature_width = filters * len(kernels)
