"""Breadth-first search for the programs that give a question's known answer."""

from envs import actions
from envs.moves import Node, Tree, skipped, worth
from envs.rewards import Gold, is_right
from envs.state import Phase

MARGIN = 0.75  # how far below the best a rewarded program's merit may lie, and still be kept
HOPELESS = 2.6  # and a prefix's, which may yet catch up
MAX_PROGRAMS = 16


def merit(move: Node) -> float:
    """Using the question's elements counts for a move; selecting nothing counts against it."""
    if move.action is None or move.relation is None:
        return worth(move) - 0.05 * (move.definition is actions.drop)
    args = move.action.args
    if move.entity and move.types:
        idle = not len(move.tree.graph.select(*args))
    elif move.definition is actions.select_all:
        idle = not len(move.tree.graph.table(*args).pairs)
    else:
        idle = not len(move.state.members)
    assert move.parent is not None
    return worth(move) - 1.2 * idle - 0.2 * (move.used == move.parent.used)


def _may_reach(move: Node, gold: Gold) -> bool:
    state = move.state
    return state.phase is not Phase.BOOLEANS or state.booleans == gold.booleans[: len(state.booleans)]


def search(tree: Tree, width: int) -> list[Node]:
    """The ends of the rewarded programs, those that use the question best first.

    All are kept that nothing but luck tells apart: the policy weighs them. Each level keeps its
    `width` most promising prefixes, so the search ends even where programs cannot be enumerated.
    """
    gold = tree.problem.gold
    assert gold is not None
    found: list[tuple[float, Node]] = []
    level = [(0.0, 0.0, tree.root)]
    while level:
        following = []
        for promise, total, node in level:
            for move in node.moves:
                if move.final:
                    if is_right(tree.kb, move.state, gold):
                        found.append((total + merit(move), move))
                elif _may_reach(move, gold):
                    gain = merit(move)
                    leaps = skipped(node, move.entity) if move.entity and move.types else 0
                    ends_well = is_right(tree.kb, move.state, gold)
                    following.append((promise + gain - 0.3 * leaps, total + gain, move, ends_well))
        following.sort(key=lambda item: -item[0])
        hopeful = [item for item in following if item[0] >= following[0][0] - HOPELESS]
        level = [item[:3] for at, item in enumerate(hopeful) if at < width or item[3]][: 2 * width]
    found.sort(key=lambda item: -item[0])
    return [move for total, move in found[:MAX_PROGRAMS] if total >= found[0][0] - MARGIN]
