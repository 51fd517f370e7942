"""What the programmer is told about a question and about each legal move.

Nothing here reads an answer, and nothing depends on the weights or on the store's numbering, so the
descriptions can be stored with a run and stay true when its KB is updated.
"""

import math
from functools import lru_cache

from metakbqa.envs import actions
from metakbqa.envs.actions import ACTIONS, COMPARISONS, Arg
from metakbqa.envs.moves import Node, Tree
from metakbqa.envs.problem import CONFIDENT, Candidate, Problem
from metakbqa.envs.rules import skipped
from metakbqa.envs.state import Phase
from metakbqa.kb.store import ANY, MEMO, Store
from metakbqa.kb.text import in_words, search_key
from metakbqa.linking.english import code, stem
from metakbqa.linking.schema import content_words

# A move's codes: where it points, what its relation is called, and its symbols.
POINTERS, LABEL, RELATION, SYMBOLS = slice(0, 4), slice(4, 7), 7, slice(8, 16)
CODES = 16
# Symbols are the discrete facts that adaptation reweighs. Each kind has a range of its own.
SYMBOL_RANGES = {
    "action": 24,
    "comparison": 7,
    "action after action": 67,
    "direction": 6,
    "relation": 61,
    "entity": 25,
    "types": 64,
    "relation at hop": 98,
}
SYMBOL_COUNT = sum(SYMBOL_RANGES.values())
_BASES = [sum(list(SYMBOL_RANGES.values())[:at]) for at in range(len(SYMBOL_RANGES))]
# A move's evidence: facts about its arguments, then facts about its result.
# Each has the weight from which training starts: use the question's elements, in order, to some effect.
FACT_PRIORS = {
    "entity score": 0.0,
    "log entity score": 3.0,
    "entity has no mention": 0.0,
    "entity used before": 0.0,
    "mentions skipped": -0.5,
    "a constant": 0.0,
    "entity has the program's type": 1.0,
    "relation score": 0.0,
    "log relation score": 3.0,
    "relation's label in the question": 0.0,
    "relation used before": 0.0,
    **{
        f"{which} type {fact}": weight
        for which in ("first", "second")
        for fact, weight in {"doubt": -3.0, "is *": 2.0, "has a mention": 0.0, "used before": 0.0}.items()
    },
    "other entities have the type": 0.5,
    "entities left": -1.0,
    "mentioned entities left": -1.0,
    "relations left": -2.0,
    "confident types left": -2.0,
    "types left": 0.0,
    "constants left": -2.0,
    "linked": 0.0,
    "hops": 0.0,
    "untyped KB": 0.0,
    "same relation again": 0.0,
    "ends with elements left": -1.0,
}
OUTCOME_PRIORS = {
    "selects nothing": -0.2,
    "tells nothing": -0.2,
    "changes nothing": 0.0,
    "log size": 0.0,
    "one member": 0.0,
    "other entities have the relation": 0.1,
    "other entity is a key": 0.2,
    "true, or share of keys counted": 0.0,
}
FACTS, OUTCOMES = len(FACT_PRIORS), len(OUTCOME_PRIORS)
_ACTIONS = {definition: at for at, definition in enumerate([None, *ACTIONS.values()])}
_SIGNS = {sign: at for at, sign in enumerate(COMPARISONS.values(), 1)}
_ROLES = {actions.select: 0, actions.unite: 1, actions.intersect: 1, actions.subtract: 1, actions.check: 2}


def describe_words(problem: Problem) -> list[tuple[int, int, int]]:
    """After a start mark, each word's stem, in percent how surely it names a relation, and the word."""
    marks = {r.position: round(100 * r.score) for r in sorted(problem.relations, key=lambda r: r.score)}
    return [
        (code(stem(word)), marks.get(at - 1, 0) * bool(at), code(word))
        for at, word in enumerate(("^", *problem.words))
    ]


@lru_cache(MEMO)
def _relation_codes(kb: Store, node: int, name: str) -> tuple[int, ...]:
    words = content_words(search_key(in_words(kb.label(node))).split())
    return (*[*(code(stem(word)) for word in words), 0, 0, 0][:3], code(name))


def _unused(candidates: tuple[Candidate, ...], used: int) -> float:
    """How many confident mentions are left, saturating at 3."""
    left = {c.span: c.score for c in reversed(candidates) if c.score >= 0.3 and not c.span & used}
    return min(3.0, sum(left.values()))


def _leftovers(tree: Tree, used: int) -> tuple[float, ...]:
    if used not in tree.memo:
        p = tree.problem
        placed = tuple(e for e in p.entities if e.position >= 0)
        given = tuple(t for t in p.types if t.score > 0.5)
        tree.memo[used] = tuple(
            _unused(group, used) for group in (p.entities, placed, p.relations, given, p.types, p.constants)
        )
    return tuple(tree.memo[used])


def _rank(candidates: tuple[Candidate, ...], pick: Candidate) -> int:
    """The mention's place among the confident ones, up to 3; 4 without a mention, and 5 for `*`."""
    if pick.position < 0:
        return 4 if pick.span else 5
    return min(
        3, len({c.position for c in candidates if 0 <= c.position < pick.position and c.score > CONFIDENT})
    )


def _type_facts(type_: Candidate | None, used: int) -> tuple[float, ...]:
    if type_ is None:
        return 0, 0, 0, 0
    return 1 - type_.score, type_.value == ANY, type_.position >= 0, bool(type_.span & used)


def _outcomes(move: Node, parent: Node, others: list[Candidate]) -> tuple[float, ...]:
    state, kb = move.state, move.tree.kb
    if move.action is None or state.phase is Phase.NUMBER:
        return (0,) * OUTCOMES
    args, size = move.action.args, len(state.members)
    if state.phase is Phase.BOOLEANS:
        return 0, 0, 0, 0, 0, 0, 0, state.booleans[-1]
    if state.phase is Phase.TABLE:
        table, own = state.table, move.tree.graph.table(*args)
        keyed = any(table.row(other.value) is not None for other in others)
        return (
            not len(own.pairs),
            not table.scaled_variance,
            0,
            math.log1p(len(table.pairs)) / 8,
            0,
            0,
            keyed,
            min(1, len(own.pairs) / (len(own.keys) or 1)),
        )
    selects = move.entity is not None and bool(move.types)
    empty = selects and not len(move.tree.graph.select(*args))
    shared = (
        sum(args[1] in kb.relations_of(other.value) for other in others) / len(others)
        if selects and others
        else 0
    )
    before = len(parent.state.table.keys if parent.state.phase is Phase.TABLE else parent.state.members)
    lacks = (
        move.entity is not None
        and parent.state.phase is Phase.TABLE
        and isinstance(move.entity.value, int)
        and parent.state.table.row(move.entity.value) is None
    )
    return empty or lacks, not size, size == before > 0, math.log1p(size) / 8, size == 1, shared, 0, 0


def _describe(move: Node, parent: Node) -> tuple[tuple[int, ...], tuple[float, ...]]:
    tree, definition, entity, relation = move.tree, move.definition, move.entity, move.relation
    kb, problem, used = tree.kb, tree.problem, parent.used
    first, second = (*move.types, None, None)[:2]
    action, sign = _ACTIONS[definition], 0
    if move.action and Arg.OPERATOR in move.action.definition.args:
        sign = _SIGNS[move.action.args[move.action.definition.args.index(Arg.OPERATOR)]]

    label: tuple[int, ...] = (0, 0, 0, 0)
    direction, signed, relation_facts = 0, 0, (0.0,) * 4
    if relation:
        node = kb.relation_node(relation.value)
        label = _relation_codes(kb, node, kb.id(node))
        direction = 1 + (move.inverse != (definition is actions.select_all))  # 2: the answer is the subject
        signed = 2 * label[3] + direction
        relation_facts = (
            relation.score,
            math.log(relation.score + 0.01) / 4,
            relation.affinity,
            bool(relation.span & used),
        )

    role, entity_facts = 24, (0.0,) * 7
    if entity:
        named = isinstance(entity.value, int)
        role = 6 * _ROLES.get(definition, 3) + (_rank(problem.entities, entity) if named else 5)  # type: ignore[arg-type]
        wanted = next((step.types[0].value for step in parent.path() if step.types), ANY)
        fits = named and wanted in kb.types_of(entity.value)
        entity_facts = (
            entity.score,
            math.log(entity.score + 0.01) / 4,
            entity.position < 0,
            bool(entity.span & used),
            min(2, skipped(parent, entity)) if named else 0,
            not named,
            fits,
        )

    others = [e for e in problem.entities if e.score >= CONFIDENT and not e.span & move.used]
    typed = (
        sum(first.value in kb.types_of(other.value) for other in others) / len(others)
        if first and others
        else 0
    )
    ranks = [
        6 if not type_ else 7 if type_.span and type_.score <= CONFIDENT else _rank(problem.types, type_)
        for type_ in (first, second)
    ]
    symbols = (
        action,
        sign,
        (19 * _ACTIONS[parent.definition] + action) % 67,
        direction + 3 * bool(parent.depth),
        signed % 61,
        role,
        8 * ranks[0] + ranks[1],
        (signed + 29 * move.hops * bool(signed)) % 97,
    )
    left = _leftovers(tree, move.used)
    pointers = [pick.position + 1 if pick else 0 for pick in (entity, relation, first, second)]
    facts = (
        *entity_facts,
        *relation_facts,
        *_type_facts(first, used),
        *_type_facts(second, used),
        typed,
        *left,
        problem.linked,
        move.hops / 2,
        not kb.types,
        bool(relation and parent.relation and relation.value == parent.relation.value),
        move.final * (left[1] + left[2] + left[3] + left[5]),
    )
    return (*pointers, *label, *map(int.__add__, _BASES, symbols)), (*facts, *_outcomes(move, parent, others))


def describe_moves(node: Node) -> tuple[list[tuple[int, ...]], list[tuple[float, ...]]]:
    """The codes and the evidence of each of a node's moves."""
    if node.features is None:
        described = [_describe(move, node) for move in node.moves]
        node.features = [codes for codes, _ in described], [evidence for _, evidence in described]
    return node.features  # type: ignore[no-any-return]
