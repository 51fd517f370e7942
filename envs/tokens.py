"""The fixed vocabulary in which an agent spells its moves: an action, then a pointer an argument."""

from metakbqa.envs.actions import ACTIONS, COMPARISONS, Arg
from metakbqa.envs.moves import MAX_STEPS, Node
from metakbqa.envs.problem import MAX_CONSTANTS, MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES

NAMES = [
    "Stop",
    *ACTIONS,
    *COMPARISONS.values(),
    *(f"e{slot}" for slot in range(MAX_ENTITIES)),
    *(f"{sign}r{slot}" for slot in range(MAX_RELATIONS) for sign in ("", "-")),
    *(f"t{slot}" for slot in range(MAX_TYPES)),
    *(f"n{slot}" for slot in range(MAX_CONSTANTS)),
]
TOKENS = {name: token for token, name in enumerate(NAMES)}
FIRST_POINTER = TOKENS["e0"]
MAX_TOKENS = MAX_STEPS * (1 + max(len(definition.args) for definition in ACTIONS.values()))


def spell(move: Node) -> tuple[int, ...]:
    if move.action is None:
        return (TOKENS["Stop"],)
    problem, definition = move.tree.problem, move.action.definition
    names = [definition.name]
    for kind, pick in zip(definition.args, move.picks, strict=True):
        if kind is Arg.OPERATOR:
            names.append(pick)
        elif kind is Arg.TYPE:
            names.append(f"t{problem.types.index(pick)}")
        elif kind in (Arg.RELATION, Arg.ATTRIBUTE):
            names.append(f"{'-' * move.inverse}r{problem.relations.index(pick)}")
        elif isinstance(pick.value, int):
            names.append(f"e{problem.entities.index(pick)}")
        else:
            names.append(f"n{problem.constants.index(pick)}")
    return tuple(TOKENS[name] for name in names)
