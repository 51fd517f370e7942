"""Turns retrieved questions into support sets: one path for training and for answering."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import torch

from metakbqa.algorithms.meta import Support
from metakbqa.algorithms.search import search, widths_up_to
from metakbqa.envs.grammar import Grammar, including
from metakbqa.kb.arrays import Array
from metakbqa.model.features import Describer
from metakbqa.model.programmer import Programmer, Trajectory
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task, tasks_of, trajectories
from metakbqa.retrieval.pool import Pool

MAX_KEPT = 12_000  # questions, of some 60 kB each
WIDEST = 16  # the beam for a question that is searched while a user waits


class Supports:
    """Remembers what it has read and searched, and so lasts as long as the programmer's weights do."""

    def __init__(self, programmer: Programmer, describer: Describer) -> None:
        self._programmer, self._describer = programmer, describer
        self._kept: dict[Hashable, tuple[Task, Memory]] = {}

    def _prepare(self, pool: Pool, indices: Sequence[int]) -> list[tuple[Task, Memory]]:
        linker, graph = pool.linker, pool.linker.graph
        known = [None if (texts := pool.texts(at)) is None else pool.parsed(texts)[:1] for at in indices]
        problems = [linker.pose(pool.question(at)) for at in indices]
        problems = [
            including(problem, own[0]) if own and not Grammar(graph, problem).spell(own[0]) else problem
            for problem, own in zip(problems, known, strict=True)
        ]
        tasks = tasks_of(self._describer, problems)
        memory = self._programmer.read([task.features for task in tasks])
        fresh = [at for at, own in enumerate(known) if own is None]
        widths = widths_up_to(min(WIDEST, pool.settings.search.width), 1)
        found = dict(
            zip(fresh, search(self._programmer, graph, [tasks[at] for at in fresh], widths), strict=True)
        )
        prepared = []
        for at, (task, own) in enumerate(zip(tasks, known, strict=True)):
            grammar = Grammar(graph, task.problem)
            buffer = trajectories(grammar, own or ()) + tuple(
                Trajectory.of(grammar, h.tokens) for h in found.get(at, [])[:1]
            )
            features = task.features._replace(states=np.empty(0), pairs=np.empty(0), roles=np.empty(0))
            prepared.append((replace(task, buffer=buffer, features=features), memory.own(at)))
        return prepared

    @torch.no_grad()
    def __call__(self, pool: Pool, indices: Array, shares: Array) -> Support:
        """`indices` is [T, N], of which -1 teaches nothing."""
        shares = shares * (indices >= 0)
        indices = np.where(shares > 0, indices, indices[:, :1]).clip(0)
        keys = {
            at: (pool.general[at].id, *pool.general[at].programs) if at < pool.added else at - pool.added
            for at in indices.ravel().tolist()
        }
        kept = self._kept = self._kept if len(self._kept) < MAX_KEPT else {}
        if missing := [at for at, key in keys.items() if key not in kept]:
            kept.update(zip(map(keys.get, missing), self._prepare(pool, missing), strict=True))
        tasks, memories = zip(*(kept[keys[at]] for at in indices.ravel().tolist()), strict=True)
        return Support(
            tasks,
            Memory.join(memories),
            torch.tensor(shares, dtype=torch.float32, device=self._programmer.device),
        )
