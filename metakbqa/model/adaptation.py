"""Adaptation: a few gradient steps on each task's support set, for a whole batch of tasks at once.

The weights that adapt are the programmer's output layer, which maps a wording's key to a weight for
each symbol of a move. A gradient of that layer is a sum of outer products, one for each support
question, so a task's fast weights are held as those factors and never as a matrix.

Shapes: T tasks, N support questions each, S symbols.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from metakbqa.config import Adapt
from metakbqa.model.features import SYMBOL_COUNT
from metakbqa.model.programmer import KEY_SIZE, Keys, read_output

SupportLoss = Callable[["Shift", int], Tensor]  # the T * N support questions' shift and the step -> a scalar


class Shift(NamedTuple):
    """What adaptation does to the logits of a batch of questions."""

    weights: Tensor  # [questions, S]: added for each of a move's symbols
    trust: float = 1.0  # multiplies the stored weights' logits

    def apply(self, logits: Tensor, question: Tensor, symbols: Tensor) -> Tensor:
        return self.trust * logits + read_output(self.weights, question, symbols)

    def detach(self) -> "Shift":
        return Shift(self.weights.detach(), self.trust)


class FastWeights(NamedTuple):
    """Each task's change to the output layer, which is `keys^T @ values`."""

    keys: Tensor  # [T, N, KEY_SIZE]
    values: Tensor  # [T, N, S]
    trust: float

    def shift(self, queries: Keys) -> Shift:
        """What the change does to each task's own question."""
        kernel = (self.keys.gather(2, queries.rows[:, None].expand(-1, self.keys.shape[1], -1)) * queries.values[:, None]).sum(2)
        return Shift((kernel[:, None] @ self.values)[:, 0], self.trust)

    def mean_change(self) -> Tensor:
        """[KEY_SIZE, S], over the tasks."""
        return self.keys.flatten(0, 1).T @ self.values.flatten(0, 1) / len(self.keys)


def dense(keys: Keys) -> Tensor:
    return keys.values.new_zeros(len(keys.rows), KEY_SIZE).scatter_add_(1, keys.rows, keys.values)


def adapt(support: Keys, tasks: int, loss: SupportLoss, settings: Adapt, second_order: bool = False) -> FastWeights:
    """Descends `loss` from the stored weights, which it leaves as they are.

    Support questions are near copies of each other, so plain steps mostly move the words that they
    share. `ridge` whitens the keys, and the one word that tells two of them apart moves as fast.
    """
    keys = dense(support).unflatten(0, (tasks, -1))
    kernel = keys @ keys.mT
    identity = torch.eye(kernel.shape[1], dtype=kernel.dtype, device=kernel.device)
    whiten = identity if settings.ridge is None else torch.linalg.inv_ex(kernel + settings.ridge * identity)[0]
    values = keys.new_zeros(tasks, kernel.shape[1], SYMBOL_COUNT)
    with torch.enable_grad():
        for step in range(settings.steps):
            shifts = (kernel @ values).flatten(0, 1)
            shifts = shifts if shifts.requires_grad else shifts.requires_grad_()
            (gradient,) = torch.autograd.grad(loss(Shift(shifts, settings.trust), step), shifts, create_graph=second_order)
            values = values - settings.lr * (whiten @ gradient.view_as(values))
    return FastWeights(keys, values, settings.trust)
