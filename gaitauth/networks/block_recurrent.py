"""Attention with a state that is carried from block to block (Hutchins et al., NeurIPS 2022)."""

import torch
from torch import Tensor, nn

from gaitauth.networks.attention import join_heads, split_heads
from gaitauth.networks.feed_forward import Perceptron

STATE_VECTORS = 16
EXPANSION = 4  # all heads together are this many times the layer's width

Memory = tuple[Tensor, Tensor]  # keys and values, each (batch, heads, items, head width)


def attend(query: Tensor, key: Tensor, value: Tensor, visible: Tensor | None = None) -> Tensor:
    """Attention in which either side may be a batch of one, shared by all windows."""
    scores = query @ key.mT / query.shape[-1] ** 0.5
    if visible is not None:
        scores = scores.masked_fill(~visible, -torch.inf)
    return join_heads(scores.softmax(dim=-1) @ value)


class Gate(nn.Module):
    """s' = s * g + z * (1 - g), with g = sigmoid(b) and z = W h + c."""

    def __init__(self, update_width: int, width: int) -> None:
        super().__init__()
        self.candidate = nn.Linear(update_width, width)
        self.keep_logit = nn.Parameter(0.1 * torch.randn(width))

    def forward(self, state: Tensor, update: Tensor) -> Tensor:
        keep = self.keep_logit.sigmoid()
        return state * keep + self.candidate(update) * (1 - keep)


class Side(nn.Module):
    """The projections of the tokens or of the state. Each side reads itself and the other side."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.key, self.value, self.own_query, self.other_query = (
            nn.Linear(width, EXPANSION * width, bias=False) for _ in range(4)
        )

    def memory(self, x: Tensor) -> Memory:
        return split_heads(self.key(x), self.heads), split_heads(self.value(x), self.heads)

    def read_own(self, x: Tensor, memory: Memory, visible: Tensor | None = None) -> Tensor:
        return attend(split_heads(self.own_query(x), self.heads), *memory, visible)

    def read_other(self, x: Tensor, memory: Memory) -> Tensor:
        return attend(split_heads(self.other_query(x), self.heads), *memory)


class BlockRecurrentAttention(nn.Module):
    """Mixes (batch, tokens, width), `block` tokens at a time.

    Tokens see their own block unless `visible` says otherwise, so only the state tells of earlier ones.
    """

    visible: Tensor

    def __init__(
        self, tokens: int, width: int, heads: int, block: int, visible: Tensor | None = None
    ) -> None:
        super().__init__()
        self.blocks = [slice(start, start + block) for start in range(0, tokens, block)]
        block_of = torch.arange(tokens) // block
        own_block = block_of[:, None] == block_of
        self.register_buffer("visible", own_block if visible is None else visible, persistent=False)
        self.tokens, self.state = Side(width, heads), Side(width, heads)
        self.output = nn.Linear(2 * EXPANSION * width, width)
        # The state starts at zero, so without ids its vectors would all stay alike.
        self.state_ids = nn.Parameter(0.1 * torch.randn(STATE_VECTORS, width))
        self.state_norm, self.perceptron_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention_gate = Gate(2 * EXPANSION * width, width)
        self.perceptron, self.perceptron_gate = Perceptron(width), Gate(width, width)

    def advance(self, state: Tensor, read: Tensor) -> Tensor:
        state = self.attention_gate(state, read)
        return self.perceptron_gate(state, self.perceptron(self.perceptron_norm(state)))

    def forward(self, x: Tensor) -> Tensor:
        keys, values = self.tokens.memory(x)
        state = x.new_zeros(1, *self.state_ids.shape)  # one for the whole batch until it has read a block
        recalled = []
        for block in self.blocks:
            named = self.state_norm(state + self.state_ids)
            memory = self.state.memory(named)
            recalled.append(self.tokens.read_other(x[:, block], memory))
            if block != self.blocks[-1]:  # nothing would read the last state
                news = self.state.read_other(named, (keys[:, :, block], values[:, :, block]))
                own = self.state.read_own(named, memory).expand_as(news)
                state = self.advance(state, torch.cat([own, news], dim=-1))
        seen = self.tokens.read_own(x, (keys, values), self.visible)
        return self.output(torch.cat([seen, torch.cat(recalled, dim=1)], dim=-1))
