"""Breadth-first search for the programs that give a question's known answer."""

import math
from typing import NamedTuple

from metakbqa.envs import actions
from metakbqa.envs.moves import Node, Tree, worth
from metakbqa.envs.rewards import Gold, is_right
from metakbqa.envs.rules import MAX_HOPS, RANKING, skipped
from metakbqa.envs.state import Phase
from metakbqa.kb.arrays import among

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
    if move.tree.problem.linked:  # a guessed relation never pays for its step, nor a type for a detour
        claimed = 0 if move.relation.span & move.parent.used else 2 * move.relation.score - 1
        gain = (worth(move) - claimed) * (0.15 if move.definition is actions.follow else 1)
        again = move.entity is not None and bool(move.entity.span & move.parent.used)
        return gain - 1.2 * idle - 0.4 * again - 0.1 - 0.35 * (1 - move.relation.score)
    return worth(move) - 1.2 * idle - 0.2 * (move.used == move.parent.used)


def _unclaimed(node: Node, memo: dict[int, float]) -> float:
    """The most that further moves can add to a prefix's merit."""
    if node.used not in memo:
        p = node.tree.problem
        left = (
            c
            for group in (p.entities, () if p.linked else p.relations, p.types, p.constants)
            for c in group
            if not c.span & node.used
        )
        memo[node.used] = sum(max(0, 2 * candidate.score - 1) for candidate in left)
    return memo[node.used]


def _ends_well(node: Node, gold: Gold) -> bool:
    """Whether the prefix, as it is or counted, gives the answer."""
    state = node.state
    return (state.phase is Phase.SET and len(state.members) == gold.number) or is_right(
        node.tree.kb, state, gold
    )


def _is_dead_end(node: Node, gold: Gold, unclaimed: float) -> bool:
    """For a prefix that does not end well. With its annotations used up, it cannot go on."""
    state = node.state
    if state.phase is Phase.BOOLEANS and state.booleans != gold.booleans[: len(state.booleans)]:
        return True
    if state.phase is Phase.TABLE:
        return gold.phase is Phase.BOOLEANS
    if not node.tree.problem.linked:
        return not unclaimed and node.definition is not actions.follow
    # Among guessed relations, empty sets would fill every level.
    if gold.phase is not Phase.BOOLEANS and not len(state.members):
        return True
    if node.hops == MAX_HOPS and len(gold.nodes):  # from here a set only shrinks
        return bool(among(gold.nodes, state.members).sum() < gold.size)
    return False


def may_reach_answer(node: Node, signed: int) -> bool:
    """Whether a hop can help. From the last one on a set only shrinks, so that one must reach the answer."""
    gold, kb = node.tree.problem.gold, node.tree.kb
    assert gold is not None
    if node.hops < MAX_HOPS - 1 or not len(gold.nodes):
        return True
    namesakes = gold.nodes[gold.items == gold.items[0]].tolist()
    return any(among(kb.neighbours(target, signed ^ 1), node.state.members).any() for target in namesakes)


def _does_nothing(move: Node) -> bool:
    """Whether a guessed step leaves the set as it was. An annotated one may: the question says so."""
    assert move.parent is not None
    unchanged = move.state.phase is move.parent.state.phase is Phase.SET and len(move.state.members) == len(
        move.parent.state.members
    )
    return (
        unchanged
        and move.tree.problem.linked
        and move.definition is not actions.follow
        and not (move.entity and move.entity.score > 0.9 and move.entity.span & ~move.parent.used)
    )


def search(tree: Tree, width: int, ranking: bool = True) -> list[Node]:
    """The ends of the rewarded programs, those that use the question best first.

    All are kept that nothing but luck tells apart: the policy weighs them. Each level keeps its
    `width` most promising prefixes, so the search ends even where programs cannot be enumerated.
    Without `ranking`, no further hop follows a ranking or a comparison of counts.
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
                stops = (
                    not ranking
                    and (move.definition in RANKING or prefix.node.state.phase is Phase.TABLE)
                    and move.state.phase is Phase.SET
                )
                if (ends_well or not (stops or _is_dead_end(move, gold, unclaimed))) and not _does_nothing(
                    move
                ):
                    gain = merit(move)
                    leaps = skipped(prefix.node, move.entity) if move.entity and move.types else 0
                    following.append(
                        _Prefix(
                            prefix.promise + gain - 0.3 * leaps,
                            prefix.merit + gain,
                            unclaimed,
                            ends_well,
                            move,
                        )
                    )
                    best = max(best, prefix.merit + gain) if ends_well else best
        following.sort(key=lambda prefix: -prefix.promise)
        hopeful = [
            prefix
            for prefix in following
            if prefix.ends_well or prefix.promise >= following[0].promise - HOPELESS
        ]
        level = [prefix for at, prefix in enumerate(hopeful) if at < width or prefix.ends_well][: 2 * width]
    found.sort(key=lambda item: -item[0])
    return [move for total, move in found[:MAX_PROGRAMS] if total >= found[0][0] - MARGIN]
