"""Runs programs."""

from metakbqa.envs.language.definitions import Action, Program, operand_count
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.tables import Stack


def apply(graph: Graph, stack: Stack, action: Action) -> Stack:
    definition, args = action
    shapes = [table.shape for table in stack[-2:]]
    kept = len(stack) - (count := operand_count(definition, shapes))
    shape = definition.shape(graph.schema, *shapes[len(shapes) - count :], *args)
    return (*stack[:kept], definition.run(graph, *stack[kept:], *args)._replace(shape=shape))


def trace(graph: Graph, program: Program) -> list[Stack]:
    """The stack after each action."""
    stacks: list[Stack] = [()]
    for action in program:
        stacks.append(apply(graph, stacks[-1], action))
    return stacks[1:]


def execute(graph: Graph, program: Program) -> Result:
    return Result(graph.kb, trace(graph, program)[-1][-1])
