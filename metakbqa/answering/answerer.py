"""Answering: link, retrieve, adapt, decode, execute, and discard the adapted weights."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import torch

from metakbqa.algorithms.meta import LEARNED, Support, adapt
from metakbqa.answering.confidence import Calibration, Reading, certainty, read
from metakbqa.config import Settings
from metakbqa.data.english import lemma
from metakbqa.data.question import Question
from metakbqa.envs.grammar import Grammar
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.tables import ExecutionError
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array
from metakbqa.linking.linker import Linker
from metakbqa.model.decoding import Hypothesis, beam_search
from metakbqa.model.encoder import mixed_precision
from metakbqa.model.features import Describer
from metakbqa.model.programmer import Programmer
from metakbqa.model.reader import Memory
from metakbqa.system.process import one_thread, rare_collections

if TYPE_CHECKING:
    from metakbqa.retrieval.pool import Pool
    from metakbqa.retrieval.support import Supports

BATCH, TASKS = 128, 8  # questions that are read together, and that adapt together
SLACK = 0.01  # a program this much less likely than the best is not executed
_NONE: Array = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Attempt:
    """What the programmer made of a question."""

    question: Question
    problem: Problem
    readings: list[Reading]  # the chosen one first
    signs: Array  # what its confidence comes from
    unplaced: Array  # [words]: the logit that each asks for something that the KB lacks
    support: Array  # pool indices
    lesson: int | None = None  # the id of the lesson on this very question that answered it

    @property
    def result(self) -> Result | None:
        return self.readings[0].result if self.readings else None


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

        self._supports = self._supports or Supports(self.programmer, self.describer)
        return self._supports

    def forget(self) -> None:
        """After the weights have changed."""
        self._supports = None

    def attempts(
        self,
        questions: Sequence[Question],
        pool: "Pool | None" = None,
        link: bool = False,
        copies: bool = False,
    ) -> Iterator[Attempt]:
        """In order. With `copies`, a question may be supported by itself, and answered by its own lesson."""
        for start in range(0, len(questions), BATCH):
            with torch.no_grad(), rare_collections(), one_thread():
                batch = questions[start : start + BATCH]
                problems = self.linker.ground_all([(q.raw() if link else q).unanswered() for q in batch])
                attempts = self.solve(batch, problems, pool, copies)
            yield from (
                (self._as_taught(a, pool) for a in attempts) if pool and copies and pool.taught else attempts
            )

    def _beams(
        self, problems: Sequence[Problem], memory: Memory, rows: Array, support: Support | None = None
    ) -> dict[int, list[Hypothesis]]:
        """For some of the problems, under the stored weights or under those that their support makes."""
        programmer, weights = self.programmer, None
        if support:
            with mixed_precision(programmer.device):
                weights = adapt(dict(programmer.weights), support, self.graph, self.settings)
        decoder = programmer.decoder(memory.take(torch.tensor(rows, device=programmer.device)), weights)
        grammars = [Grammar(self.graph, problems[at]) for at in rows]
        return dict(
            zip(rows.tolist(), beam_search(decoder, grammars, self.settings.decode.beam, SLACK), strict=True)
        )

    @torch.no_grad()
    def solve(
        self,
        questions: Sequence[Question],
        problems: Sequence[Problem],
        pool: "Pool | None" = None,
        copies: bool = False,
    ) -> list[Attempt]:
        memory, count = self.programmer.read(self.describer(problems)), len(problems)
        doubts, calibration = memory.unplaced.cpu().numpy(), self.calibration
        indices, shares = (
            pool.support(questions, problems, copies) if pool else (np.zeros((count, 0), int),) * 2
        )

        def attempt(at: int, beam: Sequence[Hypothesis], known: Container[str] = ()) -> Attempt:
            problem = problems[at]
            is_known = [lemma(word.lower()) in known for word in problem.words]
            unplaced = np.where(is_known, -9, doubts[at, 1 : len(problem.words) + 1])
            likely = [h for h in beam if h.log_prob > beam[0].log_prob + np.log(SLACK)]
            readings, signs = calibration.choose([read(self.graph, problem, h) for h in likely], unplaced)
            return Attempt(questions[at], problem, readings, signs, unplaced, indices[at])

        beams = self._beams(problems, memory, np.arange(count))
        attempts = [attempt(at, beams[at]) for at in range(count)]
        if not pool:
            return attempts
        # Adapting costs ten times as much as answering, and seldom changes what is already sure.
        is_unsure = np.array([certainty(a.signs) < self.settings.adapt.below for a in attempts])
        if len(rows := np.flatnonzero(is_unsure | pool.is_taught(indices, shares))):
            surprises, known = self.supports.survey(pool, indices[rows], shares[rows])
            adapting = rows[surprises > LEARNED]
            for some in (adapting[first : first + TASKS] for first in range(0, len(adapting), TASKS)):
                beams |= self._beams(problems, memory, some, self.supports(pool, indices[some], shares[some]))
            for at, words in zip(rows.tolist(), known, strict=True):
                attempts[at] = attempt(at, beams[at], words)
        return attempts

    def _as_taught(self, attempt: Attempt, pool: "Pool") -> Attempt:
        if lesson := pool.lesson_for(attempt.question):
            for program in pool.parsed(lesson.programs):
                with suppress(ExecutionError):  # the KB has changed since
                    reading = Reading(0.0, program, execute(self.graph, program), None, _NONE, _NONE)
                    return replace(attempt, readings=[reading], lesson=lesson.id)
        return attempt
