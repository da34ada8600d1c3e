"""Each shared part against its definition, or against a plainer form of itself."""

import math

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from gaitauth.networks.attention import (
    Attention,
    ProbSparseAttention,
    SpectralAutoCorrelation,
    sliding_window,
)
from gaitauth.networks.autocorrelation import AutoCorrelation
from gaitauth.networks.block_recurrent import BlockRecurrentAttention, Gate
from gaitauth.networks.classifier import PooledConvolution
from gaitauth.networks.feed_forward import ChannelsLastCNN
from gaitauth.networks.multiscale import MultiScaleCNN
from gaitauth.networks.transformer import SinusoidalEncoding, windowed_recurrent


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def influence(layer, tokens, width=8):
    """(tokens, tokens): entry [t, s] says whether output t depends on input s."""
    jacobian = torch.autograd.functional.jacobian(
        lambda x: layer(x)[0].sum(-1), torch.randn(1, tokens, width)
    )
    return jacobian[:, 0].abs().sum(-1) > 0


@pytest.mark.parametrize(("tokens", "width", "heads"), [(80, 6, 6), (33, 8, 2), (6, 16, 4)])
def test_both_forms_of_auto_correlation_agree(tokens, width, heads):
    plain, spectral = AutoCorrelation(tokens, width, heads), SpectralAutoCorrelation(tokens, width, heads)
    spectral.load_state_dict(plain.state_dict())
    x = 3 * torch.randn(3, tokens, width)
    assert_close(spectral(x), plain(x), atol=1e-4, rtol=1e-4)


def test_the_fast_multi_scale_cnn_is_the_plain_one():
    plain, fast = MultiScaleCNN(8, dropout=0.0), ChannelsLastCNN(8)
    fast.load_state_dict(plain.state_dict())
    x = torch.randn(4, 6, 8)
    assert_close(fast(x), plain(x))
    assert_close(fast.state_dict(), plain.state_dict())  # the running statistics too


def test_the_head_is_a_convolution_then_relu_then_max():
    head, x = PooledConvolution(6, 5, 4), torch.randn(3, 20, 6)
    assert_close(head(x), nn.functional.conv1d(x.mT, head.weight, head.bias).relu().amax(-1))


def test_probsparse_lets_the_peaked_queries_attend_and_gives_the_rest_the_mean():
    query, key, value = torch.randn(3, 1, 1, 20, 4)
    peaked = [1, 4, 7, 11, 12, 19]  # 2 * ceil(ln 20) of them
    flat = [token for token in range(20) if token not in peaked]
    query[:, :, peaked] *= 50
    mixed = ProbSparseAttention(20, 4, 1).mix(query, key, value)[0, 0]
    assert_close(mixed[peaked], ((query @ key.mT / 2).softmax(-1) @ value)[0, 0, peaked])
    assert_close(mixed[flat], value[0, 0].mean(0).expand(14, 4))


def test_a_sliding_window_is_causal_and_short():
    reached = influence(Attention(8, 2, sliding_window(6, 2)), 6)
    assert [row.nonzero().flatten().tolist() for row in reached[[0, 3, 5]]] == [[0], [1, 2, 3], [3, 4, 5]]


def test_the_state_carries_every_block_forward_and_nothing_back():
    layer = BlockRecurrentAttention(tokens=6, width=8, heads=2, block=2)
    block_of = torch.arange(6) // 2
    assert torch.equal(influence(layer, 6), block_of[:, None] >= block_of)

    nn.init.constant_(layer.attention_gate.keep_logit, math.inf)  # a shut gate lets nothing into the state
    assert torch.equal(influence(layer, 6), block_of[:, None] == block_of)


def test_the_windowed_recurrent_layer_is_causal():
    assert torch.equal(influence(windowed_recurrent(6, 8, 2), 6), torch.ones(6, 6).tril().bool())


def test_the_gate_blends_the_state_with_its_candidate():
    gate, state, update = Gate(3, 2), torch.randn(4, 2), torch.randn(4, 3)
    nn.init.constant_(gate.keep_logit, math.log(3))
    assert_close(gate(state, update), 0.75 * state + 0.25 * gate.candidate(update))


def test_sinusoidal_positions():
    third = SinusoidalEncoding(5, 4)(torch.zeros(1, 5, 4))[0, 3]
    assert third.tolist() == pytest.approx([math.sin(3), math.cos(3), math.sin(0.03), math.cos(0.03)])
