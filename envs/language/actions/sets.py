"""Actions that start a set, move it along relations, or combine two."""

from collections.abc import Callable
from dataclasses import replace

from metakbqa.envs.language.definitions import (
    ENTITY,
    NO_OPERAND,
    PATH_OR_ITSELF,
    RELATION,
    ROWS,
    SET,
    TWO_SETS,
    TYPE,
    action,
    unchanged,
)
from metakbqa.envs.language.graph import Graph, array_of
from metakbqa.envs.language.shapes import Entities, Path, Schema, Shape
from metakbqa.envs.language.sparql_rows import Block, Query, Rows, is_there, select, set_of
from metakbqa.envs.language.tables import ExecutionError, Table, each_once, union
from metakbqa.kb.store import ANY

STEP = (ENTITY, RELATION, TYPE)


def _selected(query: Query, entities: Entities, relation: int, type_: int) -> Rows:
    return set_of(x := query.variable(), query.step(x, entities, relation, type_))


def _renamed(rows: Rows, member: str) -> str:
    return select([f"({rows.member} AS {member})"], rows.nodes)


def _either(query: Query, first: Rows, second: Rows) -> Rows:
    return set_of(first.member, f"{first.nodes} UNION {_renamed(second, first.member)}")


def _both(query: Query, first: Rows, second: Rows) -> Rows:
    return first.where(_renamed(second, first.member))


def _minus(query: Query, first: Rows, second: Rows) -> Rows:
    return first.where(f"MINUS {_renamed(second, first.member)}")


def _with_selected(combine: Callable[[Query, Rows, Rows], Rows]) -> Callable[..., Rows]:
    return lambda query, top, *step: combine(query, top, _selected(query, *step))


@action(
    "All",
    (TYPE,),
    NO_OPERAND,
    lambda schema, t: Shape(schema.of_type(t)),
    "take all {0:s}",
    sparql=lambda query, t: set_of(x := query.variable(), query.everything(x, t)),
)
def everything(graph: Graph, type_: int) -> Table:
    """Pushes all entities of type t."""
    return Table(graph.kb.members(type_))


@action(
    "Find",
    (ENTITY,),
    NO_OPERAND,
    lambda schema, e: Shape(schema.of_entities(e)),
    "take {0}",
    sparql=lambda query, e: set_of(x := query.variable(), query.listed(x, e)),
)
def find(graph: Graph, entities: Entities) -> Table:
    """Pushes the set that holds just e."""
    return Table(array_of(entities))


@action(
    "Select",
    STEP,
    NO_OPERAND,
    lambda schema, e, r, t: Shape(schema.reached(r, t)),
    "take the {2:s} linked to {0} by {1}",
    sparql=_selected,
)
def select_set(graph: Graph, entities: Entities, relation: int, type_: int) -> Table:
    """Pushes the entities of type t reached from e by r."""
    return Table(graph.select(entities, relation, type_))


@action(
    "Union",
    STEP,
    SET,
    lambda schema, top, e, r, t: Shape(top.members | schema.reached(r, t)),
    "add the {2:s} linked to {0} by {1}",
    sparql=_with_selected(_either),
)
def unite(graph: Graph, top: Table, entities: Entities, relation: int, type_: int) -> Table:
    """Adds what that Select gives."""
    return Table(union(top.nodes, graph.select(entities, relation, type_)))


@action("Inter", STEP, SET, unchanged, "keep those linked to {0} by {1}", sparql=_with_selected(_both))
def intersect(graph: Graph, top: Table, entities: Entities, relation: int, type_: int) -> Table:
    """Keeps only what that Select gives."""
    return top.take(graph.holds(top.members, graph.select(entities, relation, type_)))


@action("Diff", STEP, SET, unchanged, "leave out those linked to {0} by {1}", sparql=_with_selected(_minus))
def subtract(graph: Graph, top: Table, entities: Entities, relation: int, type_: int) -> Table:
    """Removes what that Select gives."""
    return top.take(~graph.holds(top.members, graph.select(entities, relation, type_)))


def _followed(schema: Schema, top: Shape, path: Path, type_: int) -> Shape:
    return Shape(schema.end(top, path) if type_ == ANY else schema.of_type(type_))


def _follow_query(query: Query, top: Rows, path: Path, type_: int) -> Rows:
    block = Block(query, top.nodes if path else f"{top.pattern} FILTER({is_there(top.subject.name)})")
    end = block.end(top, path).name
    block.add(query.typed(end, type_))
    return set_of(end, block)


@action(
    "Follow",
    (replace(PATH_OR_ITSELF, moves=True), TYPE),
    ROWS,
    _followed,
    "go to their {0:s} ({1:s} only) | go to their {0:s} | keep the {1:s} | take each once",
    sparql=_follow_query,
)
def follow(graph: Graph, top: Table, path: Path, type_: int) -> Table:
    """The set becomes whatever of type t is reached by p from any member. With `*` it is the members
    themselves that are of type t."""
    if path:
        return Table(graph.typed(graph.follow(top.nodes, path), type_))
    if not top.subject.holds_nodes:
        raise ExecutionError("computed numbers make no set")
    return Table(graph.typed(each_once(top.subject.cells), type_))


@action(
    "Except",
    (ENTITY,),
    ROWS,
    unchanged,
    "leave out {0}",
    sparql=lambda query, top, e: top.where(f"FILTER(!{query.is_one_of(top.member, e)})"),
)
def drop(graph: Graph, top: Table, entities: Entities) -> Table:
    """Drops e."""
    return top.take(~graph.holds(top.members, array_of(entities)))


@action("And", (), TWO_SETS, unchanged, "keep those that are in both lists", sparql=_both)
def both(graph: Graph, first: Table, second: Table) -> Table:
    """The members of the lower set that the top one has too."""
    return first.take(graph.holds(first.members, second.nodes))


@action(
    "Or",
    (),
    TWO_SETS,
    lambda schema, a, b: Shape(a.members | b.members),
    "put the two lists together",
    sparql=_either,
)
def either(graph: Graph, first: Table, second: Table) -> Table:
    """The members of either set."""
    return Table(union(first.nodes, second.nodes))


@action("Minus", (), TWO_SETS, unchanged, "leave the latter out of the former", sparql=_minus)
def minus(graph: Graph, first: Table, second: Table) -> Table:
    """The members of the lower set that the top one lacks."""
    return first.take(~graph.holds(first.members, second.nodes))
