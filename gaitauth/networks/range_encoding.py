"""Gaussian range encoding (Li et al., AAAI 2021)."""

import torch
from torch import Tensor, nn


class GaussianRangeEncoding(nn.Module):
    """Adds to each position a blend of learned vectors, one per learned Gaussian along the sequence."""

    def __init__(self, tokens: int, width: int, ranges: int = 10) -> None:
        super().__init__()
        self.tokens = tokens
        self.centres = nn.Parameter(torch.linspace(0, tokens - 1, ranges))
        self.log_widths = nn.Parameter(torch.full((ranges,), max(tokens / ranges, 0.5)).log())
        self.vectors = nn.Parameter(0.1 * torch.randn(ranges, width))

    def table(self) -> Tensor:
        """The (tokens, width) offsets."""
        positions = torch.arange(self.tokens, device=self.centres.device)[:, None]
        distances = (positions - self.centres) / self.log_widths.exp()
        return (-0.5 * distances**2 - self.log_widths).softmax(dim=1) @ self.vectors

    def forward(self, x: Tensor) -> Tensor:
        return x + self.table()
