"""Actions that keep the rows that meet a condition."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from metakbqa.envs.language.definitions import (
    AMOUNTS,
    KINDS,
    PATH,
    PATH_OR_ITSELF,
    ROWS,
    SIGN,
    SIGNS,
    TO_VALUE,
    VALUE,
    VALUES,
    Arg,
    Role,
    action,
    has_rows,
    is_comparable,
    narrowed,
    needs,
)
from metakbqa.envs.language.graph import Graph, array_of
from metakbqa.envs.language.shapes import Entities, Mark, Path
from metakbqa.envs.language.tables import NULL, Column, ExecutionError, Table
from metakbqa.envs.language.values import (
    EQUALITIES,
    OPERATORS,
    PATTERNS,
    Computed,
    Values,
    constant_for,
    values_of,
)
from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.values import Kind

Operand = Entities | float | str
Test = Callable[[Column], Array]  # a mask of the cells that pass
CONDITION = (PATH_OR_ITSELF, Arg("op", Role.WORD, SIGNS | dict.fromkeys(PATTERNS, KINDS)), VALUE)
MAX_COMPARED = 1_000  # values that are compared one by one, where their nodes cannot tell


def reaching(graph: Graph, top: Table, path: Path, test: Test) -> Array:
    """A mask of the rows from which the path leads to a cell that passes. It never lists the routes."""
    if not path:
        return test(top.subject)
    steps, nodes = [], top.members
    for relation in path:
        nodes = distinct(nodes) if steps else nodes
        rows, targets = graph.step(nodes, relation)
        steps.append((nodes, rows, nodes := targets))
    passed, kept = test(Column("", nodes, path[-1])), None
    for nodes, rows, targets in reversed(steps):
        mask = np.zeros(len(nodes), bool)
        mask[rows[passed if kept is None else graph.holds(targets, kept)]] = True
        kept = nodes[mask]
    return mask


def kept(top: Table, path: Path, mask: Array) -> Table:
    return top.using(path).take(mask).but(before=(top, mask))


def _among(graph: Graph, top: Table, path: Path, sign: str, nodes: Array) -> Array:
    if sign == "=" and path and len(nodes) < len(top.members):  # the few lead back faster
        return graph.holds(top.members, graph.back(nodes, path))

    def test(column: Column) -> Array:
        if not column.holds_nodes:
            raise ExecutionError("computed numbers are compared with numbers only")
        return np.asarray((graph.holds(column.cells, nodes) == (sign == "=")) & (column.cells != NULL))

    return reaching(graph, top, path, test)


def _against(values: Values | Computed, sign: str, others: Values | Computed, highest: bool) -> Array:
    """Compares with the highest or the lowest of other values."""
    if (bound := others.bound(highest)) is None:
        return np.zeros(len(values.keys()), bool)
    if isinstance(values, Values) and isinstance(others, Values):
        values.check_units(np.array([others.extreme(highest)], np.int32))
    if values.kind != others.kind and {values.kind, others.kind} != AMOUNTS:
        raise ExecutionError(
            f"{values.kind.name.lower()}s cannot be compared with {others.kind.name.lower()}s"
        )
    return values.matching(sign, bound)


def meeting(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Array:
    kb, kind = graph.kb, graph.schema.end(top.shape, path).kind
    if isinstance(x, float | str):
        constant = constant_for(kind, sign, x)
        if isinstance(constant, str) and sign in EQUALITIES:
            return _among(graph, top, path, sign, graph.spelled(constant))
        return reaching(graph, top, path, lambda column: values_of(kb, column).matching(sign, constant))
    if sign in PATTERNS:
        raise ExecutionError(f"{sign} takes a text in quotes")
    if kind == Kind.ENTITY and sign in EQUALITIES:
        return _among(graph, top, path, sign, array_of(x))
    if path:  # the entity stands for its own value, by as much of the path as it has
        ends = (graph.follow(array_of(x), path[start:]) for start in range(len(path)))
        own = Column("", next((end for end in ends if len(end)), array_of(())), path[-1])
    else:
        own = top.subject.take(graph.holds(top.members, array_of(x)))
    return reaching(
        graph, top, path, lambda column: _against(values_of(kb, column), sign, values_of(kb, own), True)
    )


@action("Filter", CONDITION, ROWS, narrowed, "keep those whose {0} {1} {2}")
def filter_values(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Table:
    """Keeps the members with a p that stands in op to x: a number, date, year, text or entity. Among values,
    an entity means its highest value. op is >, <, >=, <=, =, !=, contains, starts or ends."""
    return kept(top, path, meeting(graph, top, path, sign, x))


@action(
    "OrFilter",
    CONDITION,
    needs("the result of a condition", lambda top: top.mark is Mark.NARROWED),
    narrowed,
    "or whose {0} {1} {2}",
)
def or_filter(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Table:
    """Widens the condition just before it: also keeps what that Filter would have kept."""
    assert top.before is not None
    earlier, mask = top.before
    return kept(earlier, path, mask | meeting(graph, earlier, path, sign, x))


@action("Without", CONDITION, ROWS, narrowed, "leave out those whose {0} {1} {2}")
def without(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Table:
    """Drops the members that Filter would keep. Those without any p stay."""
    return kept(top, path, ~meeting(graph, top, path, sign, x))


@action(
    "Between",
    (replace(TO_VALUE, ends=AMOUNTS), VALUE, replace(VALUE, symbol="y")),
    ROWS,
    narrowed,
    "keep those whose {0} is from {1} to {2}",
)
def between(graph: Graph, top: Table, path: Path, low: Operand, high: Operand) -> Table:
    """Keeps the members with a p from x to y, both included."""
    if not isinstance(low, float | str) or not isinstance(high, float | str):
        return kept(top, path, meeting(graph, top, path, ">=", low) & meeting(graph, top, path, "<=", high))

    def test(column: Column) -> Array:
        values = values_of(graph.kb, column)
        above = values.matching(">=", constant_for(values.kind, ">=", low))
        return np.asarray(above & values.matching("<=", constant_for(values.kind, "<=", high)))

    return kept(top, path, reaching(graph, top, path, test))


def _having(graph: Graph, top: Table, path: Path) -> Array:
    def is_there(column: Column) -> Array:
        return np.asarray(column.cells != NULL if column.holds_nodes else ~np.isnan(Computed(column).keys()))

    return reaching(graph, top, path, is_there)


@action("Has", (PATH,), ROWS, narrowed, "keep those that have any {0:s}")
def has(graph: Graph, top: Table, path: Path) -> Table:
    """Keeps the members from which p leads anywhere."""
    return kept(top, path, _having(graph, top, path))


@action("Lacks", (PATH,), ROWS, narrowed, "keep those that have no {0:s}")
def lacks(graph: Graph, top: Table, path: Path) -> Table:
    """Keeps the members from which p leads nowhere."""
    return kept(top, path, ~_having(graph, top, path))


def _extreme(graph: Graph, top: Table, path: Path, best: Callable[[Array], float]) -> Table:
    def test(column: Column) -> Array:
        keys = values_of(graph.kb, column).keys()
        return np.asarray(keys == (best(keys) if len(keys) else np.nan))

    return kept(top, path, reaching(graph, top, path, test))


@action("Highest", (TO_VALUE,), ROWS, narrowed, "keep those with the highest {0}")
def highest(graph: Graph, top: Table, path: Path) -> Table:
    """Keeps all members tied for the highest or latest p."""
    return _extreme(graph, top, path, np.fmax.reduce)


@action("Lowest", (TO_VALUE,), ROWS, narrowed, "keep those with the lowest {0}")
def lowest(graph: Graph, top: Table, path: Path) -> Table:
    """Keeps all members tied for the lowest or earliest p."""
    return _extreme(graph, top, path, np.fmin.reduce)


@action(
    "Match",
    (replace(PATH_OR_ITSELF, like=lambda operands, subject: operands[1].subject), SIGN),
    needs("a set, and above it a set, column or number", has_rows, is_comparable),
    lambda schema, top, other, path, sign: narrowed(schema, top, path),
    "of the former, keep those whose {0} {1} the latter",
)
def match(graph: Graph, top: Table, other: Table, path: Path, sign: str) -> Table:
    """Pops a result, and keeps the members below it with a p that stands in op to one of its values.
    With != it is a p that equals none of them."""
    kb, kind = graph.kb, graph.schema.end(top.shape, path).kind
    others = values_of(kb, other.subject)
    if sign in EQUALITIES and isinstance(others, Values) and kind == Kind.ENTITY:
        return kept(top, path, _among(graph, top, path, sign, others.nodes))

    def test(column: Column) -> Array:
        values = values_of(kb, column)
        if sign not in EQUALITIES:
            return _against(values, sign, others, highest=sign.startswith("<"))
        if isinstance(values, Values) and isinstance(others, Values) and len(others.nodes) > MAX_COMPARED:
            return np.asarray(
                (graph.holds(column.cells, others.nodes) == (sign == "=")) & (column.cells != NULL)
            )
        constants = [
            constant_for(kind, sign, x) if isinstance(x, float | str) else x for x in others.constants()
        ]
        there = column.cells != NULL if column.holds_nodes else ~np.isnan(values.keys())
        masks = (values.matching(sign, x) for x in constants)
        return np.asarray(
            reduce(np.logical_or if sign == "=" else np.logical_and, masks, there & (sign != "="))
        )

    return kept(top, path, reaching(graph, top, path, test))


@action(
    "FilterBy",
    (PATH, SIGN, replace(PATH, symbol="q", like=lambda operands, subject: subject)),
    ROWS,
    narrowed,
    "keep those whose {0} {1} their {2}",
)
def filter_by(graph: Graph, top: Table, path: Path, sign: str, other: Path) -> Table:
    """Keeps the members with a p that stands in op to a q of their own."""
    if not path or not other:
        raise ExecutionError("FilterBy compares two paths, and * is none")
    rows, lefts = graph.walk(top.members, path)
    pairs, rights = graph.walk(top.members[rows], other)
    cells = np.concatenate([lefts[pairs], rights])
    kind = graph.kb.value_kind(path[-1])
    if kind in VALUES or sign not in EQUALITIES:
        cells = Values(graph.kb, Column("", cells, path[-1])).keys()
    lefts, rights = cells.reshape(2, -1)
    mask = np.zeros(len(top.members), bool)
    mask[rows[pairs[OPERATORS[sign](lefts, rights) & ~np.isnan(lefts + rights)]]] = True
    return kept(top, path, mask)
