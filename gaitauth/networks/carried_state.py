"""A block-recurrent layer (Hutchins et al., NeurIPS 2022) cut down to one head and two blocks."""

import torch
from torch import Tensor, nn


def _attend(query: Tensor, memory: Tensor) -> Tensor:
    """`memory` holds keys, as wide as `query`, and then values."""
    key_width = query.shape[-1]
    scores = query @ memory[..., :key_width].transpose(-2, -1) / key_width**0.5
    return scores.softmax(dim=-1) @ memory[..., key_width:]


class CarriedState(nn.Module):
    """The first half of (batch, tokens, width) writes a gated state, and the second half reads it.

    Each half also attends to itself. The state starts at zero, so it offers the first half nothing, and its
    queries come from the identities of its slots alone.
    """

    def __init__(self, width: int, key_width: int, slots: int = 4) -> None:
        super().__init__()
        self.key_width = key_width
        self.project = nn.Linear(width, 2 * key_width + width)
        self.slot_queries = nn.Parameter(torch.randn(slots, key_width))
        self.slot_identities = nn.Parameter(0.1 * torch.randn(slots, width))
        self.update = nn.Linear(width, width)
        self.gate = nn.Parameter(torch.zeros(width))
        self.recall = nn.Linear(width, key_width + width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        projected = self.project(x)
        early_query, late_query = projected[..., : self.key_width].tensor_split(2, dim=1)
        early, late = projected[..., self.key_width :].tensor_split(2, dim=1)
        # s' = s * g + z * (1 - g), from s = 0
        state = self.update(_attend(self.slot_queries, early)) * (1 - self.gate.sigmoid())
        carried = self.recall(state + self.slot_identities)
        return torch.cat([_attend(early_query, early), _attend(late_query, torch.cat([late, carried], 1))], 1)
