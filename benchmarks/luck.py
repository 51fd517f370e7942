"""Whether a program gives a question's answer by luck. It reads gold queries, for diagnosis only."""

from collections.abc import Sequence
from random import Random
from typing import Any

from metakbqa.envs.language.definitions import Action, Program, Role
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import Store

TRIES = 8
_NAMED = (Role.ENTITY, Role.VALUE, Role.COUNT, Role.NUMBER)


def _another(kb: Store, value: Any, random: Random) -> Any:
    if isinstance(value, float):
        return max(0.0, value + random.choice([-2, -1, 1, 2]))
    if isinstance(value, int) and value >= kb.literals and (types := sorted(kb.types_of(value))):
        return random.choice(max(map(kb.members, types), key=len).tolist())
    return value


def _answer(graph: Graph, program: Program, others: dict[Any, Any]) -> object:
    changed = tuple(
        Action(
            d,
            tuple(others.get(v, v) if arg.role in _NAMED else v for arg, v in zip(d.args, args, strict=True)),
        )
        for d, args in program
    )
    try:
        return set(map(tuple, execute(graph, changed).rows()))
    except InputError:
        return None


def is_lucky(graph: Graph, program: Program, gold: Program) -> bool:
    """Whether it parts from the gold query once the question's entities and numbers are changed."""
    named, random = dict.fromkeys(v for action in gold for v in action.arguments(*_NAMED)), Random(0)
    tries = ({value: _another(graph.kb, value, random) for value in named} for _ in range(TRIES))
    return program != gold and any(_answer(graph, program, o) != _answer(graph, gold, o) for o in tries)


def shares(
    graph: Graph, found: Sequence[Sequence[Program]], golds: Sequence[Program | None]
) -> dict[str, float]:
    """In percent: the questions without a program; and of the others, those whose best one is lucky."""
    lucky = [is_lucky(graph, own[0], gold) for own, gold in zip(found, golds, strict=True) if own and gold]
    return {"none": 100 * sum(not own for own in found) / len(found), "lucky": 100 * sum(lucky) / len(lucky)}
