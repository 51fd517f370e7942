"""Answering: link, retrieve, adapt, decode, execute, and discard the adapted weights."""

import copy
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import torch

from metakbqa.algorithms.meta import LEARNED, Support, adapt, policy
from metakbqa.algorithms.reinforce import Sampling
from metakbqa.answering.confidence import Calibration, Reading, certainty, read
from metakbqa.config import Adapt, Settings
from metakbqa.data.english import lemma
from metakbqa.data.question import Question
from metakbqa.envs.grammar import Grammar
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import Result
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array
from metakbqa.linking.linker import Linker
from metakbqa.model.decoder import Weights
from metakbqa.model.decoding import beam_search
from metakbqa.model.encoder import mixed_precision
from metakbqa.model.features import Describer
from metakbqa.model.programmer import Programmer
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task, tasks_of
from metakbqa.system.process import one_thread, rare_collections

if TYPE_CHECKING:
    from metakbqa.retrieval.pool import Pool
    from metakbqa.retrieval.support import Supports

BATCH, TASKS = 128, 8  # questions that are read together, and that adapt together
SLACK = 0.01  # a program this much less likely than the best is not executed
BY_HEART = 20  # the effort with which a question learns its own lesson


@dataclass(frozen=True, eq=False)
class Attempt:
    """What the programmer made of a question."""

    question: Question
    problem: Problem
    readings: list[Reading]  # the chosen one first
    signs: Array  # what its confidence comes from
    unplaced: Array  # [words]: the logit that each asks for something that the KB lacks
    support: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # pool indices
    lesson: int | None = None  # the id of the lesson on this very question, whose program it wrote

    @property
    def result(self) -> Result | None:
        return self.readings[0].result if self.readings else None

    def writes(self, program: Program) -> bool:
        return self.result is not None and self.readings[0].program == program


class Answerer:
    """A programmer on one graph. With a pool, it adapts to each question's support set."""

    def __init__(self, programmer: Programmer, graph: Graph, settings: Settings) -> None:
        self.programmer, self.graph, self.settings = programmer, graph, settings
        self.linker = Linker(graph, programmer.encoder.vectors)
        self.describer = Describer(self.linker, programmer.encoder)
        self._supports: Supports | None = None

    @property
    def calibration(self) -> Calibration:
        return msgspec.convert(self.programmer.notes.get("calibration", {}), Calibration)

    @property
    def supports(self) -> "Supports":
        from metakbqa.retrieval.support import Supports  # the retriever's compiler is slow to import

        self._supports = self._supports or Supports(
            self.programmer, self.describer, self.settings.adapt.weights == "all"
        )
        return self._supports

    def is_confident(self, attempt: Attempt) -> bool:
        return self.calibration.chance(attempt.signs) >= self.settings.decode.confidence

    def forget(self) -> None:
        """After the weights have changed."""
        self._supports = None

    def with_programmer(self, programmer: Programmer) -> "Answerer":
        other = copy.copy(self)
        other.programmer, other._supports = programmer, None
        return other

    def adapted(self, support: Support, second_order: bool = False, start: Weights | None = None) -> Weights:
        settings = self.settings
        sampling = (
            Sampling(self.graph, settings.train.samples) if settings.adapt.objective == "reinforce" else None
        )
        with mixed_precision(self.programmer.device):
            return adapt(self.programmer, support, settings.adapt, sampling, second_order, start)

    def attempts(
        self,
        questions: Sequence[Question],
        pool: "Pool | None" = None,
        link: bool = False,
        copies: bool = False,
        taught: "Answerer | None" = None,
    ) -> Iterator[Attempt]:
        """In order. With `copies`, a question may be supported by itself, and by its own lesson.

        `taught` has adapted to many lessons. It gets only the questions that would be declined, so that those
        lessons spoil no answer that they are not near.
        """
        for start in range(0, len(questions), BATCH):
            with torch.no_grad(), rare_collections(), one_thread():
                batch = questions[start : start + BATCH]
                problems = self.linker.ground_all([(q.raw() if link else q).unanswered() for q in batch])
                attempts = self.solve(batch, tasks := tasks_of(self.describer, problems), pool, copies)
                if taught and (rows := [at for at, a in enumerate(attempts) if not self.is_confident(a)]):
                    again = taught.solve([batch[at] for at in rows], [tasks[at] for at in rows], pool, copies)
                    for at, attempt in zip(rows, again, strict=True):
                        attempts[at] = attempt
                if pool and copies and pool.taught:
                    attempts = [self._with_own_lesson(attempt, pool) for attempt in attempts]
            yield from attempts

    def _decode(
        self, questions: Sequence[Question], tasks: Sequence[Task], memory: Memory | None, weights: Weights
    ) -> list[Attempt]:
        """Decodes a beam for each question, and executes its likely programs."""
        decoder, calibration = policy(self.programmer, weights, tasks, memory), self.calibration
        grammars = [Grammar(self.graph, task.problem) for task in tasks]
        beams, attempts = beam_search(decoder, grammars, self.settings.decode.beam, SLACK), []
        doubts = decoder.memory.unplaced.cpu().numpy()
        for question, task, beam, own in zip(questions, tasks, beams, doubts, strict=True):
            problem = task.problem
            likely = [h for h in beam if h.log_prob > beam[0].log_prob + np.log(SLACK)]
            unplaced = own[1 : len(problem.words) + 1]
            readings, signs = calibration.choose([read(self.graph, problem, h) for h in likely], unplaced)
            attempts.append(Attempt(question, problem, readings, signs, unplaced))
        return attempts

    @torch.no_grad()
    def solve(
        self,
        questions: Sequence[Question],
        tasks: Sequence[Task],
        pool: "Pool | None" = None,
        copies: bool = False,
    ) -> list[Attempt]:
        problems, settings = [task.problem for task in tasks], self.settings.adapt
        memory = self.programmer.read([task.features for task in tasks])
        attempts = self._decode(questions, tasks, memory, {})
        if pool is None or not len(pool):
            return attempts
        indices, shares = pool.support(questions, problems, copies)
        indices = np.where(shares > 0, indices, -1)
        # Adapting costs several times as much as answering, and seldom changes what is already sure.
        is_unsure = np.array([certainty(a.signs) < settings.below for a in attempts])
        rows = np.flatnonzero((is_unsure & shares.any(1)) | pool.is_taught(indices, shares))
        surprises, known = (
            self.supports.survey(pool, indices[rows], shares[rows]) if len(rows) else (rows, [])
        )
        adapting = rows if settings.objective == "reinforce" else rows[surprises > LEARNED]
        for some in (adapting[first : first + TASKS] for first in range(0, len(adapting), TASKS)):
            weights = self.adapted(self.supports(pool, indices[some], shares[some]))
            own = memory.take(torch.tensor(some, device=self.programmer.device))
            again = self._decode([questions[at] for at in some], [tasks[at] for at in some], own, weights)
            for at, attempt in zip(some, again, strict=True):
                attempts[at] = attempt
        for at, words in zip(rows, known, strict=True):
            attempts[at] = self._knowing(attempts[at], words)
        return [replace(attempt, support=own) for attempt, own in zip(attempts, indices, strict=True)]

    def _knowing(self, attempt: Attempt, words: Container[str]) -> Attempt:
        """A word that a near, answered question has is not one that the KB lacks."""
        is_known = [lemma(word.lower()) in words for word in attempt.problem.words]
        unplaced = np.where(is_known, -9, attempt.unplaced)
        readings, signs = self.calibration.choose(attempt.readings, unplaced)
        return replace(attempt, readings=readings, signs=signs, unplaced=unplaced)

    def _with_own_lesson(self, attempt: Attempt, pool: "Pool") -> Attempt:
        """A question that was taught adapts to that lesson alone, until the programmer writes its program."""
        from metakbqa.retrieval.support import taught_tasks

        lesson = pool.lesson_for(attempt.question)
        if lesson is None or not (programs := pool.parsed(lesson.programs)[:1]):
            return attempt
        if not attempt.writes(programs[0]):
            tasks = taught_tasks(self.describer, [attempt.problem], [programs])
            memory, one = (
                self.programmer.read([tasks[0].features]),
                torch.ones(1, device=self.programmer.device),
            )
            weights = adapt(
                self.programmer, Support(tasks, one[None], BY_HEART * one, memory), Adapt(lr=1e-3)
            )
            if not (learned := self._decode([attempt.question], tasks, memory, weights)[0]).writes(
                programs[0]
            ):
                return attempt  # the KB has changed since
            attempt = learned
        return replace(attempt, lesson=lesson.id)
