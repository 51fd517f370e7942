"""A question, ready for the programmer: its problem, its features, and the programs that answer it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from metakbqa.envs.grammar import Grammar
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array
from metakbqa.model.features import Describer, Features
from metakbqa.model.programmer import Trajectory


@dataclass(frozen=True, eq=False)
class Task:
    problem: Problem
    features: Features
    buffer: tuple[Trajectory, ...] = ()  # its rewarded programs
    suspects: Array | None = None  # of an unanswerable question: the words that may be why


def tasks_of(describer: Describer, problems: Sequence[Problem]) -> list[Task]:
    return list(map(Task, problems, describer(problems)))


def trajectories(grammar: Grammar, programs: Iterable[Program]) -> tuple[Trajectory, ...]:
    """Of those programs that a policy may write for the grammar's problem."""
    return tuple(
        Trajectory.of(grammar, spelled) for program in programs if (spelled := grammar.spell(program))
    )
