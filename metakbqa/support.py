"""Adapts the programmer to support sets from the pool: one path for training and for answering."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from metakbqa.envs.environment import ProgramVectorEnv
from metakbqa.kb.arrays import Array, distinct
from metakbqa.model.adaptation import FastWeights, Shift, adapt
from metakbqa.model.decoding import rollouts
from metakbqa.model.forest import Forest, tensor
from metakbqa.model.lessons import MOVES, PATHS, Lessons
from metakbqa.model.losses import memory_loss, reinforce_loss
from metakbqa.model.programmer import Keys, Programmer, output_cells
from metakbqa.retrieval.pool import Pool


def shifted(lessons: Lessons, logits: Tensor) -> tuple[Forest, Callable[[Shift | None], Tensor]]:
    """The lessons' shape, and their logits as a function of each lesson's shift of the output layer."""
    forest, cells = (
        Forest.of(lessons, logits.device),
        output_cells(lessons.owners(MOVES), lessons.tables["codes"], logits.device),
    )
    return forest, lambda shift: shift.apply(logits, cells) if shift else logits


@torch.no_grad()
def score_pool(programmer: Programmer, pool: Pool) -> Array:
    """The stored weights' logits for the lessons that training prepared."""
    lessons = pool.prepared
    batches = np.array_split(np.arange(len(lessons)), len(lessons) // 256 + 1)
    return np.concatenate([programmer(lessons.take(batch)).cpu().numpy() for batch in batches])


def _looked_up(programmer: Programmer, pool: Pool, indices: Array, lessons: Lessons, scored: Array) -> Tensor:
    places = indices - pool.added
    known = (places >= 0) & (places < len(pool.prepared))
    logits = np.empty(len(lessons.tables["codes"]), np.float32)
    logits[lessons.rows(np.flatnonzero(known), MOVES)] = scored[pool.prepared.rows(places[known], MOVES)]
    if len(rest := np.flatnonzero(~known)):
        logits[lessons.rows(rest, MOVES)] = programmer(lessons.take(rest)).cpu().numpy()
    return tensor(logits, programmer.device)


def adapt_to(
    programmer: Programmer,
    pool: Pool,
    support: Array,
    second_order: bool = False,
    scored: Array | None = None,
) -> FastWeights:
    """Each task's fast weights. `support` is [T, N] pool indices, of which -1 teaches nothing.

    `scored` is what `score_pool` gave for these weights, which spares most passes through the network.
    """
    settings, device, flat = pool.settings, programmer.device, support.ravel()
    indices = distinct(flat.clip(0))
    rows, lessons = indices.searchsorted(flat), pool.lessons(indices)
    present = tensor(1.0 * (flat >= 0), device)

    if settings.adapt.objective == "memory":
        with torch.set_grad_enabled(second_order):
            logits = (
                programmer(lessons)
                if scored is None
                else _looked_up(programmer, pool, indices, lessons, scored)
            )
        each = lessons.take(rows, only=("nodes", "codes", "paths", "steps"))
        forest, logits_at = shifted(each, logits.index_select(0, tensor(lessons.rows(rows, MOVES), device)))
        present = present * tensor(each.sizes[:, PATHS] > 0, device)

        def loss(shift: Shift, step: int) -> Tensor:
            return (present * memory_loss(forest, logits_at(shift))).sum()

    else:
        problems, samples = [pool.problem(index) for index in indices.tolist()], settings.train.samples
        env = ProgramVectorEnv(pool.linker.graph, [problems[row] for row in rows], len(rows) * samples)

        def loss(shift: Shift, step: int) -> Tensor:
            played = rollouts(programmer, env, range(samples), step, shift.detach())
            with torch.set_grad_enabled(second_order):
                logits = programmer(played)
            forest, logits_at = shifted(played, logits)
            return (present * reinforce_loss(forest, logits_at(shift))).sum()

    keys, chosen = programmer.keys(lessons), tensor(rows, device)
    return adapt(
        Keys(keys.rows[chosen], keys.values[chosen] * present[:, None]),
        len(support),
        loss,
        settings.adapt,
        second_order,
    )
