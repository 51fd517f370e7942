"""Chooses among a question's readings, and says how likely that one is to be right. Both are learned."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from metakbqa.data.english import FUNCTION_WORDS
from metakbqa.envs.language.definitions import Action, Program, Role
from metakbqa.envs.language.executor import trace
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.shapes import Mark, nodes_of
from metakbqa.envs.language.tables import ExecutionError
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array
from metakbqa.kb.store import Store
from metakbqa.kb.values import Kind
from metakbqa.model.decoding import Hypothesis

READING_SIGNS = (
    "log-probability",
    "empty",
    "idle conditions",
    "words left",
    "names left",
    "numbers left",
    "actions",
    "annotations left",
    "entities without the relation",
)
ANSWER_SIGNS = ("log-odds", "unplaced", "surely unplaced", *READING_SIGNS, "bias")


class Reading(NamedTuple):
    """A program that the programmer proposed, with its result or the reason that it has none."""

    log_prob: float
    program: Program
    result: Result | None
    error: ExecutionError | None
    signs: Array  # READING_SIGNS
    left: Array  # [words]: how far it leaves each one unexplained


def _lacks_edge(kb: Store, action: Action) -> bool:
    """Whether the action has an entity at the end of a relation that the entity has no edge of."""
    named = [v for v in action.arguments(Role.ENTITY, Role.VALUE) if isinstance(v, int | tuple)]
    if not named or not action.relations:
        return False
    relation = action.relations[-1]
    relation ^= bool(action.arguments(Role.VALUE)) and kb.value_kind(relation) == Kind.ENTITY
    return not any(relation in kb.relations_of(node) for node in nodes_of(named[0])[:100])


def read(graph: Graph, problem: Problem, hypothesis: Hypothesis) -> Reading:
    left = (1 - hypothesis.explained[1 : len(problem.words) + 1]).clip(0)
    left = left * [word[0].isalnum() and word.lower() not in FUNCTION_WORDS for word in problem.words]
    try:
        stacks = trace(graph, hypothesis.program)
        result = Result(graph.kb, stacks[-1][-1])
        is_empty = not result.is_booleans and not (len(result) and len(result.table.members))
    except ExecutionError as error:
        return Reading(
            hypothesis.log_prob, hypothesis.program, None, error, np.zeros(len(READING_SIGNS)), left
        )
    idle = sum(
        len(top.members) == len(top.before[1]) > 1
        for *_, top in stacks
        if top.before and top.shape.mark is Mark.NARROWED
    )
    numbers = [c for c in problem.constants if c.end and isinstance(c.value, float)]
    names, numbers_left = (
        min(2, sum({c[1:3]: float(left[c.start : c.end].mean()) for c in group}.values()))
        for group in (problem.names, numbers)
    )
    signs = [
        hypothesis.log_prob,
        is_empty,
        min(idle, 1),
        min(left.sum(), 6) / 2,
        names,
        numbers_left,
        len(stacks) / 4,
        min(3, problem.unused(hypothesis.program)),
        min(2, sum(_lacks_edge(graph.kb, action) for action in hypothesis.program)),
    ]
    return Reading(hypothesis.log_prob, hypothesis.program, result, None, np.array(signs), left)


def _outcome(result: Result) -> object:
    return tuple(c.cells.tobytes() if c.cells.dtype != object else tuple(c.cells) for c in result.columns)


def certainty(signs: Array) -> float:
    """The programmer's own probability that its answer is right and that every word is placed."""
    return math.exp(-float(np.logaddexp(0, -signs[0]) + signs[1]))


class Calibration(Struct, frozen=True):
    """Weights on the signs. Until they are fitted, they follow the programmer's own probabilities."""

    ranking: tuple[float, ...] = (1, *[0] * (len(READING_SIGNS) - 1))
    confidence: tuple[float, ...] = (1, -1, *[0] * (len(ANSWER_SIGNS) - 2))

    def choose(self, readings: Sequence[Reading], unplaced: Array) -> tuple[list[Reading], Array]:
        """The readings, the chosen one first, and its ANSWER_SIGNS. Equal results pool their votes."""
        sound = [reading for reading in readings if reading.result is not None]
        if not sound:
            return list(readings), np.zeros(len(ANSWER_SIGNS))
        scores = np.array([reading.signs for reading in sound]) @ self.ranking
        votes = np.exp(scores - scores.max())
        outcomes = [_outcome(reading.result) for reading in sound if reading.result is not None]
        pooled = [
            sum(v for v, other in zip(votes, outcomes, strict=True) if other == own) for own in outcomes
        ]
        best = max(range(len(sound)), key=lambda at: (round(pooled[at], 3), round(votes[at], 3)))
        share = pooled[best] / votes.sum() * sum(math.exp(reading.log_prob) for reading in sound)
        share, doubt = min(max(share, 1e-3), 1 - 1e-3), float(np.logaddexp.reduce([-6, *unplaced]))
        own = [math.log(share / (1 - share)), min(6, np.logaddexp(0, doubt)), min(doubt, 0) / 3]
        ordered = [sound[best], *(reading for reading in readings if reading is not sound[best])]
        return ordered, np.array([*own, *sound[best].signs, 1])

    def chance(self, signs: Array) -> float:
        return 1 / (1 + math.exp(-float(np.clip(signs @ self.confidence, -30, 30))))
