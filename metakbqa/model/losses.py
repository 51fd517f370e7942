"""The two ways to learn from rewards. Each maps move logits [moves] to a loss for each lesson."""

from collections.abc import Callable

import torch
from torch import Tensor

from metakbqa.model.forest import Forest, group_log_sum_exp

Loss = Callable[[Forest, Tensor], Tensor]


def reinforce_loss(forest: Forest, logits: Tensor) -> Tensor:
    """REINFORCE on K sampled programs a question, whose mean reward is the baseline."""
    samples = forest.per_lesson(torch.ones_like(forest.rewards)).clamp(min=1)
    baseline = forest.per_lesson(forest.rewards) / samples
    advantage = forest.rewards - baseline[forest.path_lesson]
    return -forest.per_lesson(advantage * forest.path_log_probs(logits)) / samples


def memory_loss(forest: Forest, logits: Tensor) -> Tensor:
    """Minus the log of the expected reward, summed exactly over the remembered rewarded programs.

    Its gradient is REINFORCE's without the sampling noise, rescaled so that a question which the
    policy fails still teaches. The policy itself weighs a lucky program against the right one.
    """
    return -group_log_sum_exp(forest.path_log_probs(logits), forest.path_lesson, forest.lessons)
