"""Turns retrieved questions into support sets: one path for training and for answering."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from metakbqa.algorithms.meta import Support
from metakbqa.algorithms.reinforce import memory_loss
from metakbqa.algorithms.search import search, widths_up_to
from metakbqa.data.english import lemma
from metakbqa.envs.grammar import Grammar, including
from metakbqa.kb.arrays import Array
from metakbqa.model.features import Describer
from metakbqa.model.programmer import Programmer
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task, tasks_of, trajectories
from metakbqa.retrieval.pool import NEAR, Pool

MAX_KEPT = 12_000  # questions, of some 60 kB each
LESSON_EFFORT = 8  # a lesson is a correction, so it may take that many times the steps
CHUNK = 128  # are read and searched together
WIDEST = 32  # the beam for a question that is searched while a user waits


class _Read(NamedTuple):
    task: Task
    memory: Memory
    loss: float  # under the stored weights


class Supports:
    """Remembers what it has read and searched, and so lasts as long as the programmer's weights do."""

    def __init__(self, programmer: Programmer, describer: Describer) -> None:
        self._programmer, self._describer = programmer, describer
        self._kept: dict[Hashable, _Read] = {}

    def _prepare(self, pool: Pool, indices: Sequence[int]) -> list[_Read]:
        linker, graph = pool.linker, pool.linker.graph
        known = [None if (texts := pool.texts(at)) is None else pool.parsed(texts) for at in indices]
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
        programs = [own if own is not None else found[at] for at, own in enumerate(known)]
        gone = np.empty(0)  # the memory stands in for them
        tasks = [
            Task(
                task.problem,
                task.features._replace(states=gone, pairs=gone, roles=gone),
                trajectories(Grammar(graph, task.problem), own),
            )
            for task, own in zip(tasks, programs, strict=True)
        ]
        losses = memory_loss(self._programmer.decoder(memory), tasks)[0].tolist()
        return [_Read(task, memory.own(at), losses[at]) for at, task in enumerate(tasks)]

    @torch.no_grad()
    def _read(self, pool: Pool, indices: Array) -> list[_Read]:
        flat = np.where(indices >= 0, indices, indices[:, :1]).clip(0).ravel().tolist()
        keys = {
            at: (pool.general[at].id, *pool.general[at].programs) if at < pool.added else at - pool.added
            for at in flat
        }
        kept = self._kept = self._kept if len(self._kept) < MAX_KEPT else {}
        missing = [at for at, key in keys.items() if key not in kept]
        for chunk in (missing[first : first + CHUNK] for first in range(0, len(missing), CHUNK)):
            kept.update(zip(map(keys.get, chunk), self._prepare(pool, chunk), strict=True))
        return [kept[keys[at]] for at in flat]

    def __call__(self, pool: Pool, indices: Array, shares: Array) -> Support:
        """`indices` is [T, N], of which -1 teaches nothing."""
        tasks, memories, _ = zip(*self._read(pool, indices), strict=True)
        weights = torch.tensor(shares * (indices >= 0), dtype=torch.float32, device=self._programmer.device)
        effort = torch.tensor(
            np.where(pool.is_taught(indices, shares), LESSON_EFFORT, 1), device=weights.device
        )
        return Support(tasks, Memory.join(memories), weights, effort)

    def survey(self, pool: Pool, indices: Array, shares: Array) -> tuple[Array, list[set[str]]]:
        """For each task: how much its support has to teach, and the words that it shows to be answerable."""
        found, shares, size = self._read(pool, indices), shares * (indices >= 0), indices.shape[1]
        known = [
            {lemma(word.lower()) for word in read.task.problem.words}
            if read.task.buffer and share > NEAR
            else set()
            for read, share in zip(found, shares.ravel().tolist(), strict=True)
        ]
        words = [set[str]().union(*known[first : first + size]) for first in range(0, len(known), size)]
        return (np.reshape([read.loss for read in found], shares.shape) * shares).sum(1), words
