"""Attention within groups of rows, where a group may be empty or hold nothing of use."""

import torch
from torch import Tensor


def attend(logits: Tensor, values: Tensor, groups: Tensor, size: int) -> tuple[Tensor, Tensor, Tensor]:
    """Each row's weight, each group's weighted sum, and the logarithm of its total odds.

    Every group also has an empty row with the logit 0, which takes the weight that no other earns.
    """
    odds = logits.clamp(max=30).exp()
    totals = odds.new_ones(size).index_add(0, groups, odds)
    weights = odds / totals[groups]
    pooled = values.new_zeros(size, values.shape[1]).index_add(0, groups, values * weights[:, None])
    return weights, pooled, torch.log(totals)
