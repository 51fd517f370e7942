"""Adapts the programmer to support sets from the pool: one path for training and for answering."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from envs.environment import ProgramVectorEnv
from kb.arrays import Array, distinct
from metakbqa.model.adaptation import FastWeights, Shift, adapt
from metakbqa.model.decoding import rollouts
from metakbqa.model.features import SYMBOLS
from metakbqa.model.forest import Forest, tensor
from metakbqa.model.lessons import MOVES, PATHS, Lessons
from metakbqa.model.losses import memory_loss, reinforce_loss
from metakbqa.model.programmer import Keys, Programmer
from metakbqa.retrieval.pool import Pool

Scorer = Callable[[Array, Lessons], Tensor]  # pool indices and their lessons -> the stored weights' logits


def shifted(lessons: Lessons, logits: Tensor) -> tuple[Forest, Callable[[Shift | None], Tensor]]:
    """The lessons' shape, and their logits as a function of each lesson's shift of the output layer."""
    forest, symbols = Forest.of(lessons, logits.device), tensor(lessons.tables["codes"][:, SYMBOLS], logits.device)
    return forest, lambda shift: shift.apply(logits, forest.move_lesson, symbols) if shift else logits


def adapt_to(programmer: Programmer, pool: Pool, support: Array, second_order: bool = False, scorer: Scorer | None = None) -> FastWeights:
    """Each task's fast weights. `support` is [T, N] pool indices, of which -1 teaches nothing."""
    settings, device, flat = pool.settings, programmer.device, support.ravel()
    indices = distinct(flat.clip(0))
    rows, lessons = indices.searchsorted(flat), pool.lessons(indices)
    present = tensor(1.0 * (flat >= 0), device)

    if settings.adapt.objective == "memory":
        with torch.set_grad_enabled(second_order):
            logits = scorer(indices, lessons) if scorer else programmer(lessons)
        each = lessons.take(rows, only=("nodes", "codes", "paths", "steps"))
        forest, logits_at = shifted(each, logits.index_select(0, tensor(lessons.rows(rows, MOVES), device)))
        present = present * tensor(each.sizes[:, PATHS] > 0, device)

        def loss(shift: Shift, step: int) -> Tensor:
            return (present * memory_loss(forest, logits_at(shift))).sum()

    else:
        problems, samples = [pool.problem(index) for index in indices.tolist()], settings.train.samples
        env = ProgramVectorEnv(pool.linker.graph, [problems[row] for row in rows], len(rows) * samples)

        def loss(shift: Shift, step: int) -> Tensor:
            played = rollouts(programmer, env, samples, step, shift.detach())
            with torch.set_grad_enabled(second_order):
                logits = programmer(played)
            forest, logits_at = shifted(played, logits)
            return (present * reinforce_loss(forest, logits_at(shift))).sum()

    keys, chosen = programmer.keys(lessons), tensor(rows, device)
    return adapt(Keys(keys.rows[chosen], keys.values[chosen] * present[:, None]), len(support), loss, settings.adapt, second_order)


class RememberedLogits:
    """A `Scorer` for weights that no longer change: each pool question passes the network once."""

    MAX_LESSONS = 500_000

    def __init__(self, programmer: Programmer) -> None:
        self._programmer = programmer
        self._logits: dict[int, Array] = {}

    def __call__(self, indices: Array, lessons: Lessons) -> Tensor:
        if len(self._logits) > self.MAX_LESSONS:
            self._logits.clear()
        new = np.flatnonzero([index not in self._logits for index in indices.tolist()])
        new = new[np.argsort(lessons.sizes[new, 0], kind="stable")]  # similar lengths waste no padding
        for start in range(0, len(new), 256):
            rows = new[start : start + 256]
            logits = self._programmer(lessons.take(rows)).cpu().numpy()
            self._logits |= zip(indices[rows].tolist(), np.split(logits, np.cumsum(lessons.sizes[rows, MOVES])[:-1]), strict=True)
        return tensor(np.concatenate([self._logits[index] for index in indices.tolist()]), self._programmer.device)
