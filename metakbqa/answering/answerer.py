"""Answering: link, retrieve, adapt, decode, execute, and discard the adapted weights."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import torch

from metakbqa.data.question import Question
from metakbqa.envs.moves import Node, Tree
from metakbqa.envs.problem import Candidate, Problem
from metakbqa.envs.state import ExecutionError, Phase, State
from metakbqa.kb.arrays import Array
from metakbqa.linking.classifiers import sigmoid
from metakbqa.model.decoding import Hypothesis, bare, beam_search
from metakbqa.model.programmer import Programmer
from metakbqa.process import one_thread, rare_collections
from metakbqa.retrieval.pool import Pool
from metakbqa.retrieval.retriever import profile
from metakbqa.support import adapt_to

BATCH = 128
UNCALIBRATED = np.array([0.7, 0.0, 0.0, 0.0, 0.0])


@dataclass(frozen=True, eq=False)
class Attempt:
    """What the programmer made of a question."""

    question: Question
    problem: Problem
    programs: list[Hypothesis]  # the chosen one first
    probability: float  # of all the programs that give the chosen answer
    support: Array  # pool indices
    similarities: Array
    lesson: int | None = None  # the id of the lesson on this very question that answered it

    @property
    def end(self) -> Node | None:
        return self.programs[0].node if self.programs else None

    @staticmethod
    def mode_of(linked: bool, adapted: bool) -> str:
        return ("linked" if linked else "annotated") + ", adapted" * adapted

    @property
    def signs(self) -> Array:
        """What the confidence is calibrated from."""
        p = min(max(self.probability, 1e-4), 1 - 1e-4)
        picks = [
            pick.score
            for move in (self.end.path() if self.end else ())
            for pick in move.picks
            if isinstance(pick, Candidate) and pick.span
        ]
        empty = self.end is None or (
            self.end.state.phase is not Phase.BOOLEANS and not len(self.end.state.members)
        )
        return np.array(
            [math.log(p / (1 - p)), self.similarities.max(initial=0), min(picks, default=1), empty, 1]
        )

    def confidence(self, calibration: Mapping[str, Sequence[float]]) -> float:
        return float(
            sigmoid(
                self.signs @ np.array(calibration[self.mode_of(self.problem.linked, len(self.support) > 0)])
            )
        )


def _outcome(state: State) -> object:
    return state.refusal or (
        state.members.tobytes() if state.phase is Phase.SET else (state.booleans, state.number)
    )


def _vote(programs: list[Hypothesis]) -> tuple[list[Hypothesis], float]:
    """Programs that give the same answer pool their probability."""
    outcomes = [_outcome(hypothesis.node.state) for hypothesis in programs]
    mass: dict[object, float] = {}
    for outcome, hypothesis in zip(outcomes, programs, strict=True):
        mass[outcome] = mass.get(outcome, 0) + math.exp(hypothesis.log_prob)
    if not programs:
        return [], 0.0
    best = max(range(len(programs)), key=lambda at: round(mass[outcomes[at]], 4))
    return [programs[best], *programs[:best], *programs[best + 1 :]], mass[outcomes[best]]


class Answerer:
    def __init__(self, programmer: Programmer, pool: Pool, scored: Array | None = None) -> None:
        self.programmer, self.pool, self._scored = programmer, pool, scored

    def attempts(
        self, questions: Sequence[Question], adapt: bool, link: bool, copies: bool
    ) -> Iterator[Attempt]:
        """In order. With `copies`, a question may be supported by itself, and answered by its own lesson."""
        for start in range(0, len(questions), BATCH):
            with torch.no_grad(), rare_collections(), one_thread():
                batch = self._batch(questions[start : start + BATCH], adapt, link, copies)
            yield from batch

    def _batch(self, questions: Sequence[Question], adapt: bool, link: bool, copies: bool) -> list[Attempt]:
        programmer, pool, linker = self.programmer, self.pool, self.pool.linker
        problems = [
            linker.ground((question.raw() if link else question).unanswered()) for question in questions
        ]
        trees = [Tree(linker.graph, problem) for problem in problems]
        support, similarities, shift = np.zeros((len(trees), 0), np.int64), np.zeros((len(trees), 0)), None
        if adapt:
            profiles = [profile(linker.kb, *pair) for pair in zip(questions, problems, strict=True)]
            support, similarities = pool.retriever.support(profiles, copies)
            shift = adapt_to(programmer, pool, support, scored=self._scored).shift(
                programmer.keys(bare(trees))
            )
        beams = beam_search(programmer, trees, pool.settings.decode.beam, shift)
        attempts = [
            Attempt(questions[at], problems[at], *_vote(beam), support[at], similarities[at])
            for at, beam in enumerate(beams)
        ]
        return list(map(self._as_taught, attempts, trees)) if copies and adapt and pool.taught else attempts

    def _as_taught(self, attempt: Attempt, tree: Tree) -> Attempt:
        if lesson := self.pool.lesson_for(attempt.question):
            for program in self.pool.programs_of(lesson):
                with suppress(ExecutionError):  # the KB has changed since
                    end = tree.replay(program) or tree.force(program)
                    return replace(
                        attempt, programs=[Hypothesis(0.0, end)], probability=1.0, lesson=lesson.id
                    )
        return attempt
