"""Transformers put together from a position encoding, a mixer, a feed-forward layer and a head."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from gaitauth.networks.attention import (
    Attention,
    SpectralAutoCorrelation,
    sliding_window,
)
from gaitauth.networks.autocorrelation import AutoCorrelation
from gaitauth.networks.block_recurrent import BlockRecurrentAttention
from gaitauth.networks.classifier import CHANNELS, HEAD_DROPOUT, HEAD_KERNELS, Classifier, Head, SideBySide
from gaitauth.networks.feed_forward import ChannelsLastCNN
from gaitauth.networks.range_encoding import GaussianRangeEncoding

LAYER_DROPOUT = 0.1
BLOCKS = 2
LONG_SEQUENCE = 32  # tokens; beyond this, Auto-Correlation is cheaper through a Fourier matrix

Encoding = Callable[[int, int], nn.Module]  # from tokens and width
Mixer = Callable[[int, int, int], nn.Module]  # from tokens, width and heads
FeedForward = Callable[[int], nn.Module]  # from width


class SinusoidalEncoding(nn.Module):
    """Adds the fixed positions of Vaswani et al. (2017) to (batch, tokens, width)."""

    table: Tensor

    def __init__(self, tokens: int, width: int) -> None:
        super().__init__()
        features = torch.arange(width)
        angles = torch.arange(tokens)[:, None] / 10_000 ** (2 * (features // 2) / width)
        table = torch.where(features % 2 == 0, angles.sin(), angles.cos())
        self.register_buffer("table", table, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.table


def full_attention(tokens: int, width: int, heads: int) -> nn.Module:
    return Attention(width, heads)


def windowed_attention(tokens: int, width: int, heads: int) -> nn.Module:
    return Attention(width, heads, sliding_window(tokens, tokens // BLOCKS))


def auto_correlation(tokens: int, width: int, heads: int) -> nn.Module:
    return (SpectralAutoCorrelation if tokens > LONG_SEQUENCE else AutoCorrelation)(tokens, width, heads)


def recurrent(tokens: int, width: int, heads: int) -> nn.Module:
    return BlockRecurrentAttention(tokens, width, heads, tokens // BLOCKS)


def windowed_recurrent(tokens: int, width: int, heads: int) -> nn.Module:
    block = tokens // BLOCKS
    return BlockRecurrentAttention(tokens, width, heads, block, sliding_window(tokens, block))


@dataclass(frozen=True)
class Stream:
    """One stream's configuration. The defaults are the paper's temporal stream, with no layers.

    Attributes:
        mixers: One per layer.
        sample_tokens: Whether the tokens are the samples, six wide, rather than the six channels.
        filters: Of each of the head's convolutions; None for as many as the window has samples.
    """

    mixers: tuple[Mixer, ...]
    encoding: Encoding = GaussianRangeEncoding
    feed_forward: FeedForward = ChannelsLastCNN
    heads: int = 8
    norm_first: bool = True
    sample_tokens: bool = False
    filters: int | None = 512
    kernels: tuple[int, ...] = HEAD_KERNELS


class Residual(nn.Module):
    """A sub-layer with its dropout, residual connection and layer norm."""

    def __init__(self, inner: nn.Module, width: int, norm_first: bool) -> None:
        super().__init__()
        self.inner, self.norm_first = inner, norm_first
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(LAYER_DROPOUT)

    def forward(self, x: Tensor) -> Tensor:
        if self.norm_first:
            return x + self.dropout(self.inner(self.norm(x)))
        return self.norm(x + self.dropout(self.inner(x)))


class Encoder(nn.Module):
    """A stream: (batch, length, 6) -> (batch, features)."""

    def __init__(self, stream: Stream, length: int) -> None:
        super().__init__()
        self.sample_tokens = stream.sample_tokens
        tokens, width = (length, CHANNELS) if stream.sample_tokens else (CHANNELS, length)
        heads = math.gcd(stream.heads, width)
        self.encoding = stream.encoding(tokens, width)
        self.layers = nn.Sequential()
        for mixer in stream.mixers:
            for inner in (mixer(tokens, width, heads), stream.feed_forward(width)):
                self.layers.append(Residual(inner, width, stream.norm_first))
        if stream.norm_first:
            self.layers.append(nn.LayerNorm(width))
        self.head = Head(width, stream.filters or length, stream.kernels)

    def forward(self, windows: Tensor) -> Tensor:
        tokens = windows if self.sample_tokens else windows.mT.contiguous()
        return self.head(self.layers(self.encoding(tokens)))


class Transformer:
    """A design of one or more streams. Call it with `people` and `length` to get the network."""

    def __init__(self, *streams: Stream) -> None:
        self.streams = streams

    def __call__(self, people: int, length: int) -> Classifier:
        encoders = [Encoder(stream, length) for stream in self.streams]
        feature_width = sum(encoder.head.feature_width for encoder in encoders)
        return Classifier(SideBySide(encoders), feature_width, people, HEAD_DROPOUT)
