"""Puts a drawn program in the form that is taught, and checks that a policy may write it."""

from typing import Any

from metakbqa.data.generation.conditions import act
from metakbqa.data.generation.sampling import Sampler
from metakbqa.envs.grammar import Grammar, Prefix, Tiers, including
from metakbqa.envs.language.definitions import Action, Program, Role
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.problem import Problem
from metakbqa.kb.store import ANY


def _forward(draw: Sampler, action: Action) -> Action:
    """Both directions of a symmetric relation are worded, but only the forward one is written."""
    turned = {r: r ^ 1 for r in action.relations if r & 1 and draw.is_symmetric(r)}
    if not turned:
        return action
    args = list(action.args)
    for at, arg in enumerate(action.definition.args):
        if arg.role is Role.RELATION:
            args[at] = turned.get(args[at], args[at])
        elif arg.role is Role.PATH:
            args[at] = tuple(turned.get(r, r) for r in args[at])
    return Action(action.definition, tuple(args))


def taught(draw: Sampler, program: Program) -> Program:
    """Hops that name no type join the next hop, or a last column, as one path. Without a type, a name starts."""
    steps: list[Action] = []
    if len(program) == 2 and program[0] == act("All", ANY) and program[1].definition.name == "Filter":
        path, sign, x = program[1].args
        if sign == "=" and isinstance(x, int):
            program = act("Find", x), act("Show", tuple(r ^ 1 for r in reversed(path)))
    for at, action in enumerate(program, 1):
        name = action.definition.name
        is_hop = name == "Follow" or (name == "Show" and at == len(program))
        if is_hop and action.args[0] and steps[-1].definition.name == "Follow" and steps[-1].args[1] == ANY:
            steps.append(act(name, steps.pop().args[0] + action.args[0], *action.args[1:]))
        else:
            steps.append(action)
    return tuple(_forward(draw, action) for action in steps)


class _Speller(Grammar):
    """Does not look ahead for the dead ends of every action, which is most of the masks' work.

    Spelling a known program meets its own dead ends anyway.
    """

    def options(self, prefix: Prefix, *more: Any) -> Tiers:
        is_look_ahead = prefix.definition is not None and not prefix.length
        return (1, 0, 0, 0) if is_look_ahead else super().options(prefix, *more)


def can_be_written(graph: Graph, program: Program) -> bool:
    """The same as `is_legal`, and faster."""
    return _Speller(graph, including(Problem("", (), (), (), (), ()), program)).spell(program) is not None
