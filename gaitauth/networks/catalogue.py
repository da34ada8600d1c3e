"""The networks by name: the rows of the table in Delgado-Santos et al. (2023), and `mobile`."""

from collections.abc import Callable
from dataclasses import replace

from torch import nn

from gaitauth.networks.attention import ProbSparseAttention
from gaitauth.networks.baselines import cnn, cnn_rnn, rnn
from gaitauth.networks.feed_forward import Perceptron, ScaleAttentionCNN
from gaitauth.networks.mobile import MobileClassifier
from gaitauth.networks.transformer import (
    Mixer,
    SinusoidalEncoding,
    Stream,
    Transformer,
    auto_correlation,
    full_attention,
    recurrent,
    windowed_attention,
    windowed_recurrent,
)
from gaitauth.runtime.errors import InputError

MIN_LENGTH, MAX_LENGTH = 24, 1024  # samples; the head's kernel must fit after the CNN's two poolings

Design = Callable[..., nn.Module]  # takes `people` and `length` by keyword


def paper_layers(mixer: Mixer, middle: Mixer) -> tuple[Mixer, ...]:
    """Nine layers, the recurrent one, and two more."""
    return (mixer,) * 9 + (middle,) + (mixer,) * 2


TEMPORAL = Stream(paper_layers(auto_correlation, recurrent))
CHANNEL = Stream((auto_correlation,), heads=6, sample_tokens=True, filters=256, kernels=(2, 4))
VANILLA = Stream((full_attention,) * 5, SinusoidalEncoding, Perceptron, norm_first=False, filters=None)
CHANNEL_FULL = replace(CHANNEL, mixers=(full_attention,))
CHANNEL_SINUSOIDAL = replace(CHANNEL_FULL, encoding=SinusoidalEncoding)

NETWORKS: dict[str, Design] = {
    "paper": Transformer(TEMPORAL, CHANNEL),
    "mobile": MobileClassifier,
    "cnn": cnn,
    "rnn": rnn,
    "cnn-rnn": cnn_rnn,
    "vanilla": Transformer(VANILLA),
    "informer": Transformer(replace(VANILLA, mixers=(ProbSparseAttention,) * 5)),
    "autoformer": Transformer(replace(VANILLA, mixers=(auto_correlation,) * 5)),
    "block-recurrent": Transformer(
        replace(VANILLA, mixers=paper_layers(windowed_attention, windowed_recurrent), norm_first=True)
    ),
    "that": Transformer(
        Stream((full_attention,) * 9, feed_forward=ScaleAttentionCNN, filters=None),
        replace(CHANNEL_SINUSOIDAL, feed_forward=ScaleAttentionCNN, filters=None),
    ),
}

ABLATIONS: dict[str, Design] = {
    "temporal-full": Transformer(replace(TEMPORAL, mixers=(full_attention,) * 11)),
    "temporal-probsparse": Transformer(replace(TEMPORAL, mixers=(ProbSparseAttention,) * 11)),
    "temporal-autocorrelation": Transformer(replace(TEMPORAL, mixers=(auto_correlation,) * 11)),
    "temporal": Transformer(TEMPORAL),
    "channel-sinusoidal": Transformer(CHANNEL_SINUSOIDAL),
    "channel-full": Transformer(CHANNEL_FULL),
    "channel-probsparse": Transformer(replace(CHANNEL, mixers=(ProbSparseAttention,))),
    "channel": Transformer(CHANNEL),
}


def design_named(name: str) -> Design:
    designs = NETWORKS | ABLATIONS
    if name not in designs:
        raise InputError(f"unknown network {name!r}: choose from {', '.join(designs)}")
    return designs[name]


def check_length(length: int) -> None:
    if not MIN_LENGTH <= length <= MAX_LENGTH:
        raise InputError(f"a window's length must be {MIN_LENGTH} to {MAX_LENGTH} samples, not {length}")


def build(name: str, *, people: int, length: int = 80) -> nn.Module:
    """A fresh classifier from (batch, length, 6) windows, in m/s² and rad/s, to (batch, people) logits."""
    design = design_named(name)
    check_length(length)
    if people < 1:
        raise InputError(f"people must be at least 1, not {people}")
    return design(people=people, length=length)
