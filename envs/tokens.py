"""The vocabulary in which a policy spells a program: each action's name, then a token for each argument.

A path is spelled from its end, as English has it: the name, of the customer, of the order.
"""

from functools import cache

from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.problem import MAX_CONSTANTS, MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES

STOP, ENTITIES = 0, 1  # then the first pointer of each kind
RELATIONS = ENTITIES + MAX_ENTITIES
TYPES = RELATIONS + 2 * MAX_RELATIONS
CONSTANTS = TYPES + MAX_TYPES
ITSELF = KEYWORDS = CONSTANTS + MAX_CONSTANTS  # the path `*`, and after it the actions and their words


@cache
def _tokens(actions: tuple[str, ...]) -> dict[str, int]:
    names = [
        "Stop",
        *(f"e{slot}" for slot in range(MAX_ENTITIES)),
        *(f"{sign}r{slot}" for slot in range(MAX_RELATIONS) for sign in ("", "-")),
        *(f"t{slot}" for slot in range(MAX_TYPES)),
        *(f"n{slot}" for slot in range(MAX_CONSTANTS)),
        "itself",
        *actions,
        *(word for name in actions for arg in ACTIONS[name].args for word in arg.words),
    ]
    return {name: token for token, name in enumerate(dict.fromkeys(names))}


def tokens() -> dict[str, int]:
    """Each token by its name, in order."""
    return _tokens(tuple(ACTIONS))
