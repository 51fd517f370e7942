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

    def apply(self, logits: Tensor, cells: Tensor) -> Tensor:
        return self.trust * logits + read_output(self.weights, cells)

    def detach(self) -> "Shift":
        return Shift(self.weights.detach(), self.trust)


class FastWeights(NamedTuple):
    """Each task's change to the output layer: `keys^T @ values`, in the rows that its support has."""

    columns: Tensor  # [T, KEY_SIZE]: each row's column of `keys`; 0, which is all zeros, if it has none
    keys: Tensor  # [T, N, columns]
    values: Tensor  # [T, N, S]
    trust: float

    def shift(self, queries: Keys) -> Shift:
        """What the change does to each task's own question."""
        query = torch.zeros_like(self.keys[:, 0]).scatter_add(
            1, self.columns.gather(1, queries.rows), queries.values
        )
        return Shift((query[:, None] @ self.keys.mT @ self.values)[:, 0], self.trust)

    def total_change(self) -> Tensor:
        """[KEY_SIZE, S], summed over the tasks."""
        keys = self.keys.gather(2, self.columns[:, None].expand(-1, self.keys.shape[1], -1))
        return keys.flatten(0, 1).T @ self.values.flatten(0, 1)


def _compact(support: Keys, tasks: int) -> tuple[Tensor, Tensor]:
    """A task's questions share most of their words, so its keys are dense in a few hundred columns."""
    rows, values = support.rows.view(tasks, -1), support.values.unflatten(0, (tasks, -1))
    used = rows.new_zeros(tasks, KEY_SIZE).scatter_(1, rows, 1)
    columns = used.cumsum(1) * used
    keys = values.new_zeros(tasks, values.shape[1], int(columns.max()) + 1)
    return columns, keys.scatter_add_(2, columns.gather(1, rows).view_as(values), values)


def adapt(
    support: Keys, tasks: int, loss: SupportLoss, settings: Adapt, second_order: bool = False
) -> FastWeights:
    """Descends `loss` from the stored weights, which it leaves as they are.

    Support questions are near copies of each other, so plain steps mostly move the words that they
    share. `ridge` whitens the keys, and the one word that tells two of them apart moves as fast.
    """
    columns, keys = _compact(support, tasks)
    kernel = keys @ keys.mT
    identity = torch.eye(kernel.shape[1], dtype=kernel.dtype, device=kernel.device)
    whiten = (
        identity if settings.ridge is None else torch.linalg.inv_ex(kernel + settings.ridge * identity)[0]
    )
    step_size = -settings.lr * whiten
    influence = kernel @ step_size  # of one question's gradient on another's logits
    gradients = keys.new_zeros(tasks, kernel.shape[1], SYMBOL_COUNT)
    with torch.enable_grad():
        for step in range(settings.steps):
            shifts = (influence @ gradients).flatten(0, 1).requires_grad_()
            (gradient,) = torch.autograd.grad(
                loss(Shift(shifts, settings.trust), step), shifts, create_graph=second_order
            )
            gradients = gradients + gradient.view_as(gradients)
    return FastWeights(columns, keys, step_size @ gradients, settings.trust)
