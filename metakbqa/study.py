"""From an answered question to the programs that it teaches."""

from collections.abc import Iterable
from typing import NamedTuple

from metakbqa import config
from metakbqa.data.question import Question
from metakbqa.envs.actions import Program
from metakbqa.envs.moves import Node, Tree
from metakbqa.envs.problem import Problem
from metakbqa.envs.rewards import Gold
from metakbqa.linking.learning import Example
from metakbqa.linking.linker import Hints, Linker
from metakbqa.model.lessons import Taught
from metakbqa.search import may_reach_answer, search


class Study(NamedTuple):
    tree: Tree
    ends: list[Node]  # of the rewarded programs, the best first

    @property
    def taught(self) -> Taught:
        return self.tree, [(end, 1.0) for end in self.ends]

    @property
    def programs(self) -> list[Program]:
        return [end.program for end in self.ends]


def explore(linker: Linker, question: Question, settings: config.Search) -> Study:
    """Searches among the annotated relations, or without them among all that are near the entities."""
    wide = question.relations is None
    tree = Tree(linker.graph, linker.pose(question, wide=wide), may_reach_answer if wide else None)
    if not wide:
        return Study(tree, search(tree, settings.width))
    found = search(tree, settings.wide_width, ranking=False)
    return Study(tree, found or search(tree, settings.width // 2))


def replay(linker: Linker, problem: Problem, programs: Iterable[Program]) -> Study:
    """Those of the programs that can be written for another view of their question."""
    tree = Tree(linker.graph, problem)
    return Study(tree, [end for program in programs if (end := tree.replay(program))])


def narrow(
    linker: Linker,
    question: Question,
    gold: Gold | None,
    programs: list[Program],
    hints: Hints,
    insist: bool = False,
) -> Study:
    """A wide search's programs among the linker's usual candidates, hinted if those miss the best one."""
    study = replay(linker, linker.pose(question, gold), programs)
    if programs and (insist or programs[0] not in study.programs):
        return replay(linker, linker.pose(question, gold, hints), programs)
    return study


def study(linker: Linker, question: Question, settings: config.Search, insist: bool = False) -> Study:
    found = explore(linker, question, settings)
    if question.relations is not None:
        return found
    hints = Example.solved(question, found.ends[0]).hints if found.ends else Hints()
    return narrow(linker, question, found.tree.problem.gold, found.programs, hints, insist)
