"""The conditions that rows can meet, each as a mask of the rows."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from metakbqa.envs.language.computed import Computed, values_of
from metakbqa.envs.language.graph import Graph, array_of
from metakbqa.envs.language.shapes import Entities, Path
from metakbqa.envs.language.tables import Column, ExecutionError, Table, each_once
from metakbqa.envs.language.values import (
    AMOUNTS,
    EQUALITIES,
    PATTERNS,
    Values,
    constant_for,
    kind_of,
)
from metakbqa.kb.arrays import Array, among
from metakbqa.kb.values import Kind

Operand = Entities | float | str
Test = Callable[[Column], Array]  # a mask of the cells that pass
MANY = 1000  # rows


def reaching(graph: Graph, top: Table, path: Path, test: Test) -> Array:
    """The rows from which the path leads to a cell that passes. It never lists the routes."""
    if not path:
        return test(top.subject)
    steps, nodes = list[tuple[Array, Array, Array]](), top.members
    for relation in path:
        nodes = each_once(nodes) if steps else nodes
        rows, targets = graph.step(nodes, relation)
        steps.append((nodes, rows, nodes := targets))
    passed = test(Column("", nodes, path[-1]))
    while True:
        nodes, rows, _ = steps.pop()
        mask = np.zeros(len(nodes), bool)
        mask[rows.compress(passed)] = True
        if not steps:
            return mask
        passed = graph.holds(steps[-1][2], nodes.compress(mask))


def having(graph: Graph, top: Table, path: Path) -> Array:
    return reaching(graph, top, path, lambda column: column.present)


def compared_kind(graph: Graph, top: Table, path: Path, sign: str) -> Kind:
    """What a path ends in. Members whose ids spell numbers have an order, but are equal as entities."""
    if path or sign in EQUALITIES:
        return graph.schema.end(top.shape, path).kind
    return kind_of(graph.kb, top.subject)


def own_path(graph: Graph, entities: Entities, path: Path) -> Path:
    """An entity stands for its own value, by as much of the path's end as it has."""
    ends = (path[start:] for start in range(len(path)))
    return next((end for end in ends if len(graph.follow(array_of(entities), end))), path[-1:])


def _among(graph: Graph, sign: str, nodes: Array) -> Test:
    def test(column: Column) -> Array:
        if not column.holds_nodes:
            raise ExecutionError("computed numbers are compared with numbers only")
        held = graph.holds(column.cells, nodes)
        return held if sign == "=" else np.asarray(~held & column.present)

    return test


def _among_rows(graph: Graph, top: Table, path: Path, sign: str, nodes: Array) -> Array:
    are_few = sign == "=" and path and len(nodes) < len(top.members)
    if are_few and (len(top.members) < MANY or graph.are_rare(nodes, path[-1])):  # they lead back faster
        return graph.holds(top.members, graph.back(nodes, path))
    return reaching(graph, top, path, _among(graph, sign, nodes))


def _valued_rows(graph: Graph, top: Table, path: Path, test: Test) -> Array:
    """For many rows, each of the relation's numbers or dates is tested once, as in a database's index."""
    is_large = path and len(top.members) >= MANY and graph.kb.value_kind(path[-1]) in AMOUNTS
    if is_large and len(values := graph.targets(path[-1])) < 10 * len(top.members):
        with suppress(ExecutionError):  # perhaps for a value that no member has
            return _among_rows(graph, top, path, "=", values.compress(test(Column("", values, path[-1]))))
    return reaching(graph, top, path, test)


def _against(graph: Graph, sign: str, other: Column, highest: bool) -> Test:
    """Compares with the highest or the lowest of other values."""

    def test(column: Column) -> Array:
        values, others = values_of(graph.kb, column), values_of(graph.kb, other)
        if (bound := others.bound(highest)) is None or not len(column.cells):
            return np.zeros(len(column.cells), bool)
        if values.kind != others.kind and {values.kind, others.kind} != AMOUNTS:
            names = (f"{side.kind.name.lower()}s".replace("ys", "ies") for side in (values, others))
            raise ExecutionError(" cannot be compared with ".join(names))
        if isinstance(values, Values) and isinstance(others, Values):
            values.check_units(others.extremes(highest))
        return values.matching(sign, bound)

    return test


def _named(graph: Graph, kind: Kind, sign: str, x: Operand) -> Array | None:
    """The nodes that x stands for, if it is a node that must be equal and not a value."""
    if sign not in EQUALITIES:
        return None
    if not isinstance(x, float | str):
        return array_of(x) if kind == Kind.ENTITY else None
    return graph.spelled(text) if isinstance(text := constant_for(kind, sign, x), str) else None


def _passing(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Test:
    if isinstance(x, float | str):
        constant = constant_for(compared_kind(graph, top, path, sign), sign, x)
        return lambda column: values_of(graph.kb, column).matching(sign, constant)
    if sign in PATTERNS:
        raise ExecutionError(f"{sign} takes a text in quotes")
    if path:
        own = Column("", graph.follow(array_of(x), own_path(graph, x, path)), path[-1])
    else:
        own = top.subject.take(graph.holds(top.members, array_of(x)))
    return _against(graph, sign, own, highest=True)


def meeting(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Array:
    if (nodes := _named(graph, compared_kind(graph, top, path, sign), sign, x)) is not None:
        return _among_rows(graph, top, path, sign, nodes)
    return _valued_rows(graph, top, path, _passing(graph, top, path, sign, x))


def within(graph: Graph, top: Table, path: Path, low: Operand, high: Operand) -> Array:
    above, below = _passing(graph, top, path, ">=", low), _passing(graph, top, path, "<=", high)
    return _valued_rows(graph, top, path, lambda column: np.asarray(above(column) & below(column)))


def leading(graph: Graph, top: Table, path: Path, highest: bool) -> Array:
    """The rows that tie for the highest or the lowest value."""

    def test(column: Column) -> Array:
        keys = values_of(graph.kb, column).keys()
        return np.asarray(keys == (np.fmax if highest else np.fmin).reduce(keys, initial=np.nan))

    return reaching(graph, top, path, test)


def matching(graph: Graph, top: Table, other: Table, path: Path, sign: str) -> Array:
    """The rows with a value that stands in a relation to one of another table's."""
    if sign not in EQUALITIES:
        return _valued_rows(
            graph, top, path, _against(graph, sign, other.subject, highest=sign.startswith("<"))
        )
    theirs, kind = other.subject, compared_kind(graph, top, path, sign)
    if kind == Kind.ENTITY:
        if not theirs.holds_nodes:
            raise ExecutionError("entities cannot be compared with computed numbers")
        return _among_rows(graph, top, path, sign, each_once(theirs.cells))
    others = values_of(graph.kb, theirs)

    def test(column: Column) -> Array:
        values = values_of(graph.kb, column)
        if isinstance(values, Values) and isinstance(others, Values) and kind == others.kind == Kind.NUMBER:
            both = Values(graph.kb, column._replace(cells=np.append(values.nodes, others.nodes)), kind)
            ours, wanted = np.split(both.keys(ordered=False), [len(values.nodes)])
            return values.spread((among(ours, np.sort(wanted)) == (sign == "=")) & ~np.isnan(ours), False)
        if {kind, others.kind} <= AMOUNTS:
            return values.among(others.amounts(), sign == "=")
        if isinstance(values, Computed):
            if theirs.present.any():
                raise ExecutionError("computed numbers are compared with numbers only")
            return np.asarray(column.present & (sign != "="))
        return values.among_texts(others.texts(), sign == "=")

    return reaching(graph, top, path, test)
