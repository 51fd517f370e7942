"""How well a result matches a known answer: F1 for sets, 1 or 0 for the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metakbqa.envs.state import Phase, State
from metakbqa.kb.arrays import Array, among, distinct
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import NOTHING, Store
from metakbqa.kb.values import decimal, read_number, value_of

Known = Sequence[str] | Sequence[bool] | int | float
TOLERANCE = 1e-6  # relative, for sums and averages; whole numbers must be equal


@dataclass(frozen=True, eq=False)
class Gold:
    """A known answer. A label that several entities share is matched by any of them."""

    phase: Phase
    nodes: Array  # sorted
    items: Array  # for each node, which of the answer's items it is
    size: int = 0
    missing: tuple[str, ...] = ()
    booleans: tuple[bool, ...] = ()
    number: float | None = None


def gold_of(index: LabelIndex, answer: Known) -> Gold:
    if isinstance(answer, int | float):
        return Gold(Phase.NUMBER, NOTHING, NOTHING, number=answer)
    if answer and isinstance(answer[0], bool):
        return Gold(Phase.BOOLEANS, NOTHING, NOTHING, booleans=tuple(map(bool, answer)))
    kb, names = index.kb, list(dict.fromkeys(map(str, answer)))
    item_of: dict[int, int] = {}
    missing = []
    for item, name in enumerate(names):
        if (node := kb.find(name)) >= 0:
            item_of[node] = item
        elif nodes := index.named(name):
            item_of |= dict.fromkeys([n for n in nodes if kb.label(n) == name] or nodes, item)
        else:
            missing.append(name)
    ordered = sorted(item_of)
    items = np.array([item_of[node] for node in ordered], np.int32)
    number = read_number(names[0]) if len(names) == 1 else None
    return Gold(Phase.SET, np.array(ordered, np.int32), items, len(names), tuple(missing), number=number)


def _same_number(found: float | None, wanted: float | None) -> bool:
    if found is None or wanted is None:
        return False
    return math.isclose(found, wanted, rel_tol=TOLERANCE) if found % 1 else decimal(found) == decimal(wanted)


def reward(kb: Store, state: State, gold: Gold) -> float:
    """A number equals a set that holds just that number, as when a value is read from the KB."""
    if state.refusal:
        return 0.0
    if state.phase is Phase.BOOLEANS:
        return float(state.booleans == gold.booleans)
    if state.phase is Phase.NUMBER:
        return float(_same_number(state.number, gold.number))
    members = state.members
    if state.phase is not Phase.SET or gold.phase is Phase.BOOLEANS:
        return 0.0
    if gold.phase is Phase.NUMBER:
        if len(members) != 1:
            return 0.0
        number = value_of(kb.ids.text(members[0]))
        return float(isinstance(number, float) and _same_number(number, gold.number))
    if not len(members) or not gold.size:
        return float(len(members) == gold.size)
    found = gold.items[among(gold.nodes, members)]
    if not len(found):
        return 0.0
    precision, recall = len(found) / len(members), len(distinct(found)) / gold.size
    return 2 * precision * recall / (precision + recall)


def is_right(kb: Store, state: State, gold: Gold) -> bool:
    """Whether the reward is 1. Most wrong sets are told by their size alone."""
    if state.phase is gold.phase is Phase.SET and not gold.size <= len(state.members) <= len(gold.nodes):
        return False
    return reward(kb, state, gold) == 1
