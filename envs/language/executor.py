"""Runs programs."""

from metakbqa.envs.language.definitions import Action, Program, operand_count
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.limits import Budget, spend
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.tables import Stack


def apply(graph: Graph, stack: Stack, action: Action) -> Stack:
    definition, args = action
    shapes = [table.shape for table in stack[-2:]]
    kept = len(stack) - (count := operand_count(definition, shapes))
    shape = definition.shape(graph.schema, *shapes[len(shapes) - count :], *args)
    table = definition.run(graph, *stack[kept:], *args)
    spend(len(table.members))  # for its new column, which is no longer than what was paid for already
    return (*stack[:kept], table._replace(shape=shape))


def trace(graph: Graph, program: Program) -> list[Stack]:
    """The stack after each action."""
    stacks: list[Stack] = [()]
    with Budget(graph.kb):
        for action in program:
            stacks.append(apply(graph, stacks[-1], action))
    return stacks[1:]


def execute(graph: Graph, program: Program) -> Result:
    return Result(graph.kb, trace(graph, program)[-1][-1])
