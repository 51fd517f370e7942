"""Which arguments a policy may give each action, after a given prefix.

These limits bind policies and the search, never typed programs. A step is legal if the KB has such
an edge, or if its relation is a confident one that the schema allows, so an empty answer stays
within reach. No element has to be used: leaving one out is for the policy to weigh.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

from metakbqa.envs import actions
from metakbqa.envs.actions import ACTIONS, COMPARISONS, Arg, Definition
from metakbqa.envs.columns import OPERATORS
from metakbqa.envs.problem import CONFIDENT, Candidate
from metakbqa.envs.state import Phase, holds
from metakbqa.kb.store import ANY
from metakbqa.kb.values import Kind

if TYPE_CHECKING:
    from metakbqa.envs.moves import Node, Tree

MAX_HOPS = 3
PLAUSIBLE = 0.25  # the score from which a linked relation may be tried where it has no edge
_COMBINING = (actions.unite, actions.intersect, actions.subtract)
RANKING = (actions.highest, actions.lowest)
Picks = tuple[Any, ...]  # for each argument a candidate, or an operator


def _fresh(candidates: tuple[Candidate, ...], used: int) -> list[Candidate]:
    return [candidate for candidate in candidates if not candidate.span & used]


def one_each(candidates: tuple[Candidate, ...], used: int) -> list[Candidate]:
    """One candidate for each value: one listed twice plays its roles in order of mention."""
    if len(candidates) < 2:
        return list(candidates)
    chosen: dict[Any, Candidate] = {}
    for candidate in candidates:
        held = chosen.get(candidate.value)
        if held is None or (held.span & used and not candidate.span & used):
            chosen[candidate.value] = candidate
    return list(chosen.values())


def skipped(node: Node, entity: Candidate) -> int:
    """How many confident, unused mentions lie between the previous entity and this one."""
    after = node.entity.position if node.entity else -1
    before = entity.position if entity.position >= 0 else len(node.tree.problem.words)
    taken = node.used | entity.span
    return len(
        {
            e.position
            for e in node.tree.problem.entities
            if after < e.position < before and e.score >= CONFIDENT and not e.span & taken
        }
    )


def _follows(node: Node, entity: Candidate) -> bool:
    return node.entity is None or entity.position < 0 or entity.position > node.entity.position


Choices = Iterator[tuple[Picks, bool]]
Rule = Callable[["Tree", "Node", Definition], Choices]


def _any_arguments(tree: Tree, node: Node, definition: Definition) -> Choices:
    """The rule of an action that has none of its own: any candidates of the right kinds."""
    if not definition.args:
        yield (), False
        return
    directions = (False, True) if Arg.RELATION in definition.args else (False,)
    yield from product(product(*(_offers(node, definition, kind) for kind in definition.args)), directions)


def _offers(node: Node, definition: Definition, kind: Arg) -> Sequence[Any]:
    problem, used = node.tree.problem, node.used
    if kind is Arg.OPERATOR:
        return list(OPERATORS if Arg.VALUE in definition.args else COMPARISONS.values())
    if kind is Arg.ATTRIBUTE:
        return _attributes(node.tree, node)
    if kind is Arg.RELATION or kind is Arg.TYPE:
        return one_each(problem.relations if kind is Arg.RELATION else problem.types, used)
    constants = [
        c
        for c in _fresh(problem.constants, used)
        if kind is Arg.VALUE or (kind is Arg.COUNT and not isinstance(c.value, str))
    ]
    return constants + _fresh(problem.entities, used)


@lru_cache(1)  # several rules ask about the same node in a row
def _reach(tree: Tree, node: Node) -> tuple[frozenset[int], frozenset[int]]:
    """The relations that a sample of the set has, and the set's types."""
    members = node.state.members
    sample = members[:: len(members) // 256 + 1]
    types = frozenset(type_.value for type_ in node.types[-1:] if type_.value != ANY)
    if len(sample) == 1:
        return tree.kb.relations_of(int(sample[0])), types or tree.kb.types_of(int(sample[0]))
    return tree.kb.relations_from(sample), types or (
        tree.kb.types_of(int(sample[0])) if len(sample) else types
    )


def _attributes(tree: Tree, node: Node) -> list[Candidate]:
    linked = tree.problem.linked
    offered = [a for a in one_each(tree.attributes, node.used) if linked or not a.span & node.used]
    if not offered or node.definition in RANKING:
        return []
    has, types = _reach(tree, node)
    return [
        a
        for a in offered
        if a.value in has or (not len(node.state.members) and tree.may_start(has, types, a, a.value))
    ]


def _filter(tree: Tree, node: Node, definition: Definition) -> Choices:
    """Strings are only tested for equality, and with other strings."""
    for picks, inverse in _any_arguments(tree, node, definition):
        attribute, sign, operand = picks
        kind, x = tree.kb.value_kind(attribute.value), operand.value
        if isinstance(x, int):
            fits = attribute.value in tree.kb.relations_of(x) and kind != Kind.STRING
        else:
            fits = kind == Kind.DATE or (kind == Kind.STRING) == isinstance(x, str)
        if fits and (kind != Kind.STRING or sign == "="):
            yield picks, inverse


def _select(tree: Tree, node: Node, definition: Definition) -> Choices:
    if node.depth:
        return
    types = tree.type_choices(0, max(1, len(tree.problem.relations)))
    for entity, (relation, inverse, signed) in product(tree.problem.entities, tree.signed(0)):
        for type_ in types:
            if not type_.span & entity.span and tree.may_select(entity, relation, signed, type_):
                yield (entity, relation, type_), inverse


def _combine(tree: Tree, node: Node, definition: Definition) -> Choices:
    """Commutative steps take mention order, and a chain of three or more keeps one operator."""
    chained = node.definition is definition
    if not chained and node.definition not in (actions.select, actions.everything):
        return
    type_, entities = node.types[0], _fresh(tree.problem.entities, node.used)
    if not entities and len(tree.problem.relations) < 2 and len(tree.problem.types) < 3:
        return
    in_order = [e for e in entities if _follows(node, e) and skipped(node, e) <= 1]
    if node.entity is None or node.relation is None:  # after All, only taking away makes sense
        in_order, entities = [], entities[:4]
    elif chained:
        yield from (((e, node.relation, type_), node.inverse) for e in in_order if e.score >= PLAUSIBLE)
        return
    if definition is actions.subtract and (len(entities) <= 2 or node.entity is None):
        in_order = entities
    for relation, inverse, signed in tree.signed(node.used):
        same = node.relation is not None and relation.value == node.relation.value
        if same and inverse != node.inverse and relation.span & node.used:
            continue
        for entity in in_order:
            if tree.may_select(entity, relation, signed, type_) or (
                same and inverse == node.inverse and entity.given
            ):
                yield (entity, relation, type_), inverse
        if node.entity is None or relation.score < PLAUSIBLE:
            continue
        if not same and not entities and tree.may_select(node.entity, relation, signed, type_):
            yield (node.entity, relation, type_), inverse
        if same and inverse == node.inverse and definition is actions.unite and type_.value != ANY:
            for other in one_each(tuple(_fresh(tree.problem.types[:-1], node.used)), 0):
                if other.value != type_.value and (
                    other.given or tree.may_select(node.entity, relation, signed, other)
                ):
                    yield (node.entity, relation, other), inverse


def _first_table(tree: Tree) -> Choices:
    """A table has two roles for types, and leaves room for one entity, or two if one is noise."""
    kb, problem = tree.kb, tree.problem
    mentions = {
        (e.position, e.span if e.position < 0 else 0) for e in problem.entities if e.score >= CONFIDENT
    }
    if len(mentions) > 2 or (mentions and kb.types and len(problem.types) < (2 if problem.linked else 3)):
        return
    for keys in tree.type_choices(0, 2 if not problem.linked or len(problem.types) == 1 else 0):
        for relation, inverse, signed in tree.signed(0):
            if keys.value not in kb.source_types(signed) or kb.value_kind(signed) != Kind.ENTITY:
                continue
            if relation.score < PLAUSIBLE / 4 or (problem.linked and keys.span and keys.score < PLAUSIBLE):
                continue
            for counted in tree.type_choices(keys.span, 2):
                if counted.span & keys.span and not problem.linked:
                    continue
                if kb.leads_to(signed, counted.value) or (
                    counted.given and keys.given and tree.given_types > 2
                ):
                    yield (keys, relation, counted), inverse


def _select_all(tree: Tree, node: Node, definition: Definition) -> Choices:
    """A second table adds one more type of neighbours, or one of keys that is named beside the first."""
    kb, types = tree.kb, tree.problem.types
    if not node.depth:
        yield from _first_table(tree)
    elif node.depth == 1 and node.definition is definition and node.action and node.types[1].value != ANY:
        (keys, counted), signed = node.types, node.action.args[1]
        for other in one_each(tuple(_fresh(types[:-1], node.used)), 0):
            if other.score < PLAUSIBLE:
                continue
            if other.value != counted.value and (other.given or kb.leads_to(signed, other.value)):
                yield (keys, node.relation, other), node.inverse
            if (
                0 < other.position - keys.position <= 2
                and keys.position >= 0
                and other.value != keys.value
                and other.value in kb.source_types(signed)
            ):
                yield (other, node.relation, counted), node.inverse


def _check(tree: Tree, node: Node, definition: Definition) -> Choices:
    """Booleans come in order of mention. An entity without a mention may come anywhere."""
    if node.definition in _COMBINING or node.path()[0].definition is actions.select_all:
        return
    checked = [move.entity.position for move in node.path() if move.definition is definition and move.entity]
    for entity in _fresh(tree.problem.entities, node.used):
        if entity.position < 0 or entity.position > max(checked, default=-1):
            yield (entity,), False


def _everything(tree: Tree, node: Node, definition: Definition) -> Choices:
    if not node.depth:
        typed = [
            type_ for type_ in one_each(tree.problem.types[:-1], 0) if type_.position >= 0 or type_.given
        ]
        problem = tree.problem
        if problem.linked or tree.attributes or not problem.relations:
            yield from (((type_,), False) for type_ in typed or problem.types[-1:] * bool(tree.attributes))


def _follow(tree: Tree, node: Node, definition: Definition) -> Choices:
    if node.hops >= MAX_HOPS or (node.definition in _COMBINING[::2] and node.depth > 2):
        return
    if node.definition in _COMBINING and node.parent and node.entity is node.parent.entity:
        return
    if node.definition is actions.everything and node.types[0].value == ANY:
        return
    linked = tree.problem.linked
    if not linked and not _fresh(tree.problem.relations, node.used):
        return
    options = [option for option in tree.signed(node.used) if linked or not option[0].span & node.used]
    if node.relation in tree.attributes and node.types and not node.inverse and tree.kb.literals:
        return  # a value that was read leads nowhere
    has, types = _reach(tree, node)
    targets = tree.type_choices(node.used, len(tree.problem.relations))
    for relation, inverse, signed in options:
        if tree.may_start(has, types, relation, signed) and (
            tree.may_follow is None or tree.may_follow(node, signed)
        ):
            for type_ in targets:
                if tree.kb.leads_to(signed, type_.value) and (type_.value == ANY or type_.score >= PLAUSIBLE):
                    yield (relation, type_), inverse


def _drop(tree: Tree, node: Node, definition: Definition) -> Choices:
    """Drops an entity that no step has used, or the one that a path has come back to."""
    if node.definition is definition or node.definition in _COMBINING:
        return
    start = node.path()[0].entity if node.definition is actions.follow else None
    for entity in tree.problem.entities:
        if (entity is start or not entity.span & node.used) and holds(node.state.members, entity.value):
            yield (entity,), False


_RULES: dict[Definition, Rule] = {
    actions.select: _select,
    **dict.fromkeys(_COMBINING, _combine),
    actions.select_all: _select_all,
    actions.check: _check,
    actions.everything: _everything,
    actions.follow: _follow,
    actions.drop: _drop,
    actions.filter_values: _filter,
}


@cache
def rules_for(phase: Phase, has_values: bool) -> list[tuple[Definition, Rule]]:
    fitting = [
        d for d in ACTIONS.values() if phase in d.needs and (has_values or Arg.ATTRIBUTE not in d.args)
    ]
    return [(definition, _RULES.get(definition, _any_arguments)) for definition in fitting]
