"""Ways to mix (batch, tokens, width) along the tokens: full, windowed, ProbSparse and Auto-Correlation."""

import math

import torch
from torch import Tensor, nn

from gaitauth.networks.autocorrelation import AutoCorrelation

SPARSITY_FACTOR = 2  # Informer's 5 would let every one of six tokens attend, which is full attention


def split_heads(x: Tensor, heads: int) -> Tensor:
    """(batch, tokens, width) -> (batch, heads, tokens, width / heads)."""
    return x.reshape(-1, x.shape[1], heads, x.shape[2] // heads).transpose(1, 2)


def join_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


def sliding_window(tokens: int, reach: int) -> Tensor:
    """(tokens, tokens): lets each token see itself and the `reach` tokens before it."""
    return torch.ones(tokens, tokens, dtype=torch.bool).tril().triu(-reach)


class Attention(nn.Module):
    """Multi-head scaled dot-product attention (Vaswani et al., 2017). `visible` says who may see whom."""

    visible: Tensor | None

    def __init__(self, width: int, heads: int, visible: Tensor | None = None) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # the softmax would cancel a bias
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)
        self.register_buffer("visible", visible, persistent=False)

    def mix(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return nn.functional.scaled_dot_product_attention(query, key, value, self.visible)

    def forward(self, x: Tensor) -> Tensor:
        heads = (split_heads(project(x), self.heads) for project in (self.query, self.key, self.value))
        return self.output(join_heads(self.mix(*heads)))


class ProbSparseAttention(Attention):
    """The most peaked queries attend; the rest take the values' mean (Zhou et al., Informer, 2021)."""

    def __init__(self, tokens: int, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.active = min(tokens, SPARSITY_FACTOR * math.ceil(math.log(tokens)))

    def mix(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        scores = (query @ key.mT).detach()
        peakedness = scores.amax(dim=-1) - scores.mean(dim=-1)
        chosen = peakedness.topk(self.active, dim=-1).indices[..., None].expand(-1, -1, -1, query.shape[-1])
        attended = super().mix(query.gather(2, chosen), key, value)
        return value.mean(dim=2, keepdim=True).expand_as(value).scatter(2, chosen, attended)


class SpectralAutoCorrelation(AutoCorrelation):
    """The same layer through a fixed Fourier matrix, which spares long sequences a square table per head."""

    cosines: Tensor
    sines: Tensor

    def __init__(self, tokens: int, width: int, heads: int) -> None:
        super().__init__(tokens, width, heads)
        steps = torch.arange(tokens, dtype=torch.float64)
        angles = 2 * math.pi / tokens * steps[:, None] * steps
        self.register_buffer("cosines", angles.cos().float(), persistent=False)
        self.register_buffer("sines", angles.sin().float(), persistent=False)

    def correlate(self, moved: Tensor, fixed: Tensor) -> Tensor:
        """Along the last axis, round the circle: result[lag] = sum over t of moved[t + lag] * fixed[t]."""
        moved_cos, moved_sin = moved @ self.cosines, moved @ self.sines
        fixed_cos, fixed_sin = fixed @ self.cosines, fixed @ self.sines
        even = moved_cos * fixed_cos + moved_sin * fixed_sin
        odd = moved_sin * fixed_cos - moved_cos * fixed_sin
        return (even @ self.cosines + odd @ self.sines) / self.cosines.shape[0]

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (
            split_heads(project(x), self.heads).mT.contiguous()
            for project in (self.query, self.key, self.value)
        )
        scores = self.correlate(query, key).mean(dim=2, keepdim=True) / self.cosines.shape[0]
        best, chosen = scores.topk(self.lags, dim=-1)
        weights = torch.zeros_like(scores).scatter(-1, chosen, best.softmax(dim=-1))
        return self.output(join_heads(self.correlate(value, weights).mT))
