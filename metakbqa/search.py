"""Breadth-first search for the programs that give a question's known answer."""

import math
from typing import NamedTuple

from envs import actions
from envs.moves import Node, Tree, skipped, worth
from envs.rewards import Gold, is_right
from envs.state import Phase

MARGIN = 0.75  # how far below the best a rewarded program's merit may lie, and still be kept
HOPELESS = 2.6  # and a prefix's, which may yet catch up
MAX_PROGRAMS = 16


class _Prefix(NamedTuple):
    promise: float  # its merit, less for taking mentions out of order
    merit: float
    unclaimed: float
    ends_well: bool
    node: Node


def merit(move: Node) -> float:
    """Using the question's elements counts for a move; selecting nothing counts against it."""
    if move.action is None or move.relation is None:
        return worth(move) - 0.05 * (move.definition is actions.drop)
    args = move.action.args
    if move.entity and move.types:
        idle = not len(move.tree.graph.select(*args))
    elif move.definition is actions.select_all:
        idle = not len(move.tree.graph.table(*args).pairs)
    else:  # a sum over one member is a plain reading of its value
        idle = len(move.state.members) <= (move.state.phase is Phase.NUMBER)
    assert move.parent is not None
    return worth(move) - 1.2 * idle - 0.2 * (move.used == move.parent.used)


def _unclaimed(node: Node, memo: dict[int, float]) -> float:
    """The most that further moves can add to a prefix's merit."""
    if node.used not in memo:
        p = node.tree.problem
        left = (c for group in (p.entities, p.relations, p.types, p.constants) for c in group if not c.span & node.used)
        memo[node.used] = sum(max(0, 2 * candidate.score - 1) for candidate in left)
    return memo[node.used]


def _ends_well(node: Node, gold: Gold) -> bool:
    """Whether the prefix, as it is or counted, gives the answer."""
    state = node.state
    return (state.phase is Phase.SET and len(state.members) == gold.number) or is_right(node.tree.kb, state, gold)


def _is_dead_end(node: Node, gold: Gold, unclaimed: float) -> bool:
    """For a prefix that does not end well. With its annotations used up, it cannot go on."""
    state = node.state
    if state.phase is Phase.BOOLEANS and state.booleans != gold.booleans[: len(state.booleans)]:
        return True
    if state.phase is Phase.TABLE:
        return gold.phase is Phase.BOOLEANS
    return not unclaimed and not node.tree.problem.linked and node.definition is not actions.follow


def search(tree: Tree, width: int) -> list[Node]:
    """The ends of the rewarded programs, those that use the question best first.

    All are kept that nothing but luck tells apart: the policy weighs them. Each level keeps its
    `width` most promising prefixes, so the search ends even where programs cannot be enumerated.
    """
    gold = tree.problem.gold
    assert gold is not None
    found: list[tuple[float, Node]] = []
    level, best, memo = [_Prefix(0, 0, 0, False, tree.root)], -math.inf, dict[int, float]()
    while level:
        following = []
        for prefix in level:
            if prefix.merit + prefix.unclaimed < best - MARGIN:
                continue
            for move in prefix.node.moves:
                if move.final:
                    if is_right(tree.kb, move.state, gold):
                        found.append((prefix.merit + merit(move), move))
                    continue
                ends_well, unclaimed = _ends_well(move, gold), _unclaimed(move, memo)
                if ends_well or not _is_dead_end(move, gold, unclaimed):
                    gain = merit(move)
                    leaps = skipped(prefix.node, move.entity) if move.entity and move.types else 0
                    following.append(_Prefix(prefix.promise + gain - 0.3 * leaps, prefix.merit + gain, unclaimed, ends_well, move))
                    best = max(best, prefix.merit + gain) if ends_well else best
        following.sort(key=lambda prefix: -prefix.promise)
        hopeful = [prefix for prefix in following if prefix.ends_well or prefix.promise >= following[0].promise - HOPELESS]
        level = [prefix for at, prefix in enumerate(hopeful) if at < width or prefix.ends_well][: 2 * width]
    found.sort(key=lambda item: -item[0])
    return [move for total, move in found[:MAX_PROGRAMS] if total >= found[0][0] - MARGIN]
