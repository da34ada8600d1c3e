"""Auto-Correlation (Wu et al., Autoformer, NeurIPS 2021) as matrix products, which need no FFT."""

import math

import torch
from torch import Tensor, nn


def wrapped_offsets(tokens: int, device: torch.device | None = None) -> Tensor:
    """(tokens, tokens): entry [t, s] is how far s lies after t, round the circle."""
    positions = torch.arange(tokens, device=device)
    return (positions[None, :] - positions[:, None]) % tokens


def lag_scores(query: Tensor, key: Tensor) -> Tensor:
    """R(lag) = mean over t and features of query[t + lag] * key[t]. (..., tokens, width) -> (..., tokens)."""
    tokens, width = query.shape[-2:]
    diagonals = nn.functional.one_hot(wrapped_offsets(tokens, query.device).flatten(), tokens)
    return (key @ query.transpose(-2, -1)).flatten(-2) @ diagonals.to(query.dtype) / (tokens * width)


def mix_best_lags(scores: Tensor, value: Tensor, lags: int) -> Tensor:
    """Sum `value` rolled by each of its window's best lags, weighted by the softmax of their scores."""
    best, chosen = scores.topk(lags, dim=-1)
    weights = torch.zeros_like(scores).scatter(-1, chosen, best.softmax(dim=-1))
    return weights[..., wrapped_offsets(value.shape[-2], value.device)] @ value


class AutoCorrelation(nn.Module):
    """Mixes (batch, tokens, width) by whole-sequence shifts, chosen per window and per head."""

    def __init__(self, tokens: int, width: int, heads: int, *, key_width: int = 0, lags: int = 0) -> None:
        super().__init__()
        self.heads = heads
        # A softmax over one lag is constant, and the queries and keys would never learn.
        self.lags = lags or max(2, int(math.log(tokens)))
        # A bias would add the same amount to every lag's score.
        self.query = nn.Linear(width, key_width or width, bias=False)
        self.key = nn.Linear(width, key_width or width, bias=False)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (
            project(x).reshape(*x.shape[:2], self.heads, -1).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        mixed = mix_best_lags(lag_scores(query, key), value, self.lags)
        return self.output(mixed.transpose(1, 2).flatten(2))
