"""The mobile embedder's weights, with norms folded away and chained projections multiplied out.

The ONNX graph and the pack are both written from these, so they hold the same numbers.
"""

from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from gaitauth.networks.autocorrelation import AutoCorrelation
from gaitauth.networks.carried_state import CarriedState


class Affine(NamedTuple):
    """`weights` is (outputs, inputs), or (outputs, inputs, size) for a convolution."""

    weights: np.ndarray
    bias: np.ndarray


class Lags(NamedTuple):
    """An Auto-Correlation mixer. `projection` gives queries, keys and values."""

    projection: Affine
    key_width: int
    lags: int


class Slots(NamedTuple):
    """A carried-state mixer. `projection` gives queries, a score for each slot, keys and values.

    A slot's key and value are `summary @ recall + offsets[slot]`, where `summary` is its weighted mean of values.
    """

    projection: Affine
    key_width: int
    recall: np.ndarray
    offsets: np.ndarray


def array(tensor: Tensor | None) -> np.ndarray:
    assert tensor is not None
    return tensor.detach().cpu().double().numpy()


def linear(layer: Any) -> Affine:
    return Affine(array(layer.weight), array(layer.bias))


def _norm(norm: nn.BatchNorm1d) -> tuple[np.ndarray, np.ndarray]:
    gain = array(norm.weight) / np.sqrt(array(norm.running_var) + norm.eps)
    return gain, array(norm.bias) - gain * array(norm.running_mean)


def then_norm(weights: Tensor, norm: nn.BatchNorm1d) -> Affine:
    gain, shift = _norm(norm)
    return Affine((array(weights).T * gain).T, shift)


def after_norm(norm: nn.BatchNorm1d, layer: nn.Linear) -> Affine:
    (gain, shift), matrix = _norm(norm), array(layer.weight)
    return Affine(matrix * gain, matrix @ shift + (0 if layer.bias is None else array(layer.bias)))


def stacked(*parts: Affine) -> Affine:
    return Affine(*map(np.concatenate, zip(*parts, strict=True)))


def _then(first: Affine, matrix: np.ndarray) -> Affine:
    return Affine(matrix @ first.weights, matrix @ first.bias)


def _lags(mixer: AutoCorrelation, norm: nn.BatchNorm1d, gain: np.ndarray) -> Lags:
    # The lags' weights sum to 1, so the output projection can come before the mixing.
    queries, keys, values = (after_norm(norm, each) for each in (mixer.query, mixer.key, mixer.value))
    weights, bias = _then(values, gain[:, None] * array(mixer.output.weight))
    outputs = Affine(weights, bias + gain * array(mixer.output.bias))
    return Lags(stacked(queries, keys, outputs), mixer.query.out_features, mixer.lags)


def _slots(mixer: CarriedState, norm: nn.BatchNorm1d, gain: np.ndarray) -> Slots:
    width, projected = mixer.key_width, after_norm(norm, mixer.project)
    queries, keys, values = np.split(np.eye(len(projected.bias)), [width, 2 * width])
    scores = np.vstack([queries, array(mixer.slot_queries) @ keys]) / width**0.5
    opening, recall = 1 - array(mixer.gate.sigmoid()), array(mixer.recall.weight)
    recall[width:] *= gain[:, None]
    return Slots(
        _then(projected, np.vstack([scores, keys, gain[:, None] * values])),
        width,
        (recall * opening @ array(mixer.update.weight) / gain).T,
        (opening * array(mixer.update.bias) + array(mixer.slot_identities)) @ recall.T,
    )


def mixer(layer: Any) -> Lags | Slots:
    """A layer's mixer, with the norm before it and the gain after it."""
    fold: Any = _lags if isinstance(layer.mixer, AutoCorrelation) else _slots
    return fold(layer.mixer, layer.norm, array(layer.mixer_gain))


def cnn(layer: Any) -> Affine:
    return then_norm(layer.cnn.kernel(), layer.cnn.norm)


def spectrum_embedding(stream: Any) -> Affine:
    """The channel stream's first layer, as a convolution of size 1."""
    weights, bias = after_norm(stream.norm, stream.embed)
    return Affine(weights[..., None], bias)


def heads(network: Any) -> list[Affine]:
    """For each part of the features: the rows of its vector, and then its share of the logits."""
    logits = stacked(*(linear(each) for each in (network.walking, network.context) if each))
    shares = np.hsplit(logits.weights, np.cumsum([part.features for part in network.parts])[:-1])
    return [
        stacked(then_norm(layer.weight, norm), Affine(share, logits.bias / len(shares)))
        for (layer, norm), share in zip(network.heads, shares, strict=True)
    ]
