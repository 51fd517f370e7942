"""Turns retrieved questions into support sets: one path for training and for answering."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from metakbqa.algorithms.meta import Support
from metakbqa.algorithms.search import search, widths_up_to
from metakbqa.data.english import lemma
from metakbqa.envs.grammar import Grammar, including
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array
from metakbqa.model.features import Describer
from metakbqa.model.programmer import Programmer, log_likelihoods
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task, tasks_of, trajectories
from metakbqa.retrieval.pool import NEAR, Pool

MAX_KEPT = 12_000  # questions, of some 60 kB each
LESSON_EFFORT = 8  # a lesson is a correction, so it may take that many times the steps
CHUNK = 128  # are read and searched together
WIDEST = 32  # the beam for a question that is searched while a user waits


def taught_tasks(
    describer: Describer, problems: Sequence[Problem], programs: Sequence[Sequence[Program]]
) -> list[Task]:
    """Each with these programs as its buffer, and with the candidates that the first of them needs."""
    graph = describer.linker.graph
    problems = [
        including(problem, own[0]) if own and not Grammar(graph, problem).spell(own[0]) else problem
        for problem, own in zip(problems, programs, strict=True)
    ]
    return [
        replace(task, buffer=trajectories(Grammar(graph, task.problem), own))
        for task, own in zip(tasks_of(describer, problems), programs, strict=True)
    ]


class _Read(NamedTuple):
    task: Task
    memory: Memory
    loss: float  # under the stored weights


class Supports:
    """Remembers what it has read and searched, and so lasts as long as the programmer's weights do.

    Unless the reader is to adapt, a question's memory stands in for its features.
    """

    def __init__(self, programmer: Programmer, describer: Describer, rereads: bool) -> None:
        self._programmer, self._describer, self._rereads = programmer, describer, rereads
        self._kept: dict[Hashable, _Read] = {}

    def _prepare(self, pool: Pool, indices: Sequence[int]) -> list[_Read]:
        graph, texts = pool.linker.graph, list(map(pool.texts, indices))
        problems = pool.linker.pose_all(list(map(pool.question, indices)))
        tasks = taught_tasks(self._describer, problems, [pool.parsed(own or ()) for own in texts])
        memory = self._programmer.read([task.features for task in tasks])
        if pool.settings.adapt.objective == "memory" and (
            fresh := [a for a, t in enumerate(texts) if t is None]
        ):
            widths = widths_up_to(min(WIDEST, pool.settings.search.width), 1)
            part = memory.take(torch.tensor(fresh, device=self._programmer.device))
            found = search(self._programmer, graph, [tasks[at] for at in fresh], widths, part)
            for at, own in zip(fresh, found, strict=True):
                tasks[at] = replace(tasks[at], buffer=trajectories(Grammar(graph, problems[at]), own))
        likelihoods = log_likelihoods(self._programmer.decoder(memory), [task.buffer for task in tasks])[0]
        gone, found_read = np.empty(0), []
        for at, (task, own) in enumerate(zip(tasks, likelihoods, strict=True)):
            # Nearly all of a buffer's gradient is its likeliest program's, and more would pad the batch.
            kept = tuple(task.buffer[best] for best in own[: len(task.buffer)].argsort()[-1:].tolist())
            features = task.features._replace(states=gone, pairs=gone, roles=gone)
            task = Task(task.problem, task.features if self._rereads else features, kept)
            found_read.append(_Read(task, memory.own(at), -float(own.logsumexp(0)) if kept else 0.0))
        return found_read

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
        return Support(tasks, weights, effort, Memory.join(memories))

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
