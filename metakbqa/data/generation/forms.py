"""Puts a drawn program in the form that is taught, and checks that a policy may write it."""

from collections.abc import Hashable
from typing import Any

from metakbqa.data.generation.conditions import act
from metakbqa.data.generation.sampling import Sampler
from metakbqa.envs.grammar import Grammar, including
from metakbqa.envs.language.definitions import Action, Arg, Program, Role
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.values import EQUALITIES, PATTERNS
from metakbqa.envs.problem import Problem
from metakbqa.kb.store import ANY
from metakbqa.kb.values import read_date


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
    """A hop that names no type joins the next hop or a last column. Without a type, a name comes first."""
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


class Legality:
    """`is_legal`, asked once for all programs that the masks cannot tell apart."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._known = graph, dict[Hashable, bool]()

    def _seen_as(self, arg: Arg, value: Any) -> Any:
        if arg.role is Role.ENTITY:  # what may follow it depends on its types, and on its own relations
            return self._graph.schema.of_entities(value).relations.tobytes()
        if arg.role is Role.WORD:
            return arg.words[value], value in EQUALITIES, value in PATTERNS
        if arg.role in (Role.VALUE, Role.COUNT, Role.NUMBER):
            return type(value), isinstance(value, str) and read_date(value) is None
        return value

    def __call__(self, program: Program) -> bool:
        key = tuple(
            (step.args, step.needs.count, step.shape, *map(self._seen_as, step.args, args))
            for step, args in program
        )
        if key not in self._known:
            problem = including(Problem("", (), (), (), (), ()), program)
            self._known[key] = Grammar(self._graph, problem).spell(program) is not None
        return self._known[key]
