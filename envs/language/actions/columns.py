"""Actions that add columns to a table, sort its rows, and cut them."""

import numpy as np

from metakbqa.envs.language.definitions import (
    KINDS,
    NUMBER,
    PATH_OR_ITSELF,
    ROWS,
    SET,
    Arg,
    Role,
    action,
    needs,
    unchanged,
)
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import in_order
from metakbqa.envs.language.shapes import NUMBERS, Mark, Path, Schema, Shape
from metakbqa.envs.language.tables import NULL, Column, ExecutionError, Table
from metakbqa.envs.language.values import Values, values_of
from metakbqa.kb.arrays import Array, run_starts
from metakbqa.kb.values import MONTH, YEAR, Kind

SORTED = needs("sorted rows", lambda top: top.ordered and not top.totals)
MAX_DESCRIBED = 5_000_000  # rows, which multiply where several relations have many values
_PARTS = {"year": YEAR, "month": MONTH}


def _joined(graph: Graph, table: Table, path: Path) -> Table:
    """A row for each way along the path, and one with a null where there is none."""
    for length in range(1, len(path) + 1):
        if path[:length] not in table.reached:
            nodes = table.reached[path[: length - 1]] if length > 1 else table.members
            rows, targets = graph.step(nodes, path[length - 1])
            counts = np.bincount(rows, minlength=len(nodes))
            if counts.max(initial=0) > 1:
                table = table.take(np.arange(len(nodes)).repeat(np.maximum(counts, 1)))
            cells = np.full(len(table.members), NULL, np.int32)
            cells[(counts > 0).repeat(np.maximum(counts, 1))] = targets
            table = table.but(reached={**table.reached, path[:length]: cells})
    return table


def _shown(graph: Graph, table: Table, path: Path, name: str = "") -> Table:
    if path:
        table = _joined(graph, table, path)
        columns = [Column(name or graph.name(path), table.reached[path], path[-1])]
    else:
        columns = list(table.keys or [table.but(columns=()).subject])
    return table.but(columns=(*table.columns, *(column._replace(asked=True) for column in columns[:1])))


@action(
    "Show",
    (PATH_OR_ITSELF,),
    ROWS,
    lambda schema, top, path: top.but(
        columns=(*top.columns, schema.after(path[-1]) if path else top.members)
    ),
    "show their [{0:s}] | show them",
)
def show(graph: Graph, top: Table, path: Path) -> Table:
    """Adds the column p, and `*` adds the members. Several values make several rows, and columns that start
    along the same relations stay together."""
    return _shown(graph, top, path)


def described(schema: Schema, top: Shape) -> list[Path]:
    """A table's own columns, with each foreign key as it was written. In a graph, every relation."""
    kb = schema.kb
    for table in kb.tables:
        if kb.find(table.name) in top.members.types:
            onward = {
                key.relation: f"{key.table}.{key.targets[0]}"
                for key in table.foreign_keys
                if len(key.targets) == 1
            }
            paths = []
            for name in (f"{table.name}.{column}" for column in table.columns):
                names = [name, *[onward.get(name, "")] * (name in onward)]
                paths.append(tuple(kb.relation(kb.find(name)) for name in names))
            return paths
    return [(), *((2 * at,) for at in np.flatnonzero(top.members.relations[::2]).tolist())]


@action(
    "Describe",
    (),
    SET,
    lambda schema, top: top.but(columns=tuple(schema.end(top, path) for path in described(schema, top))),
    "show all about them",
)
def describe(graph: Graph, top: Table) -> Table:
    """Adds all the columns of the members' table, or one for each relation that their type has."""
    for path in described(graph.schema, top.shape):
        top = _shown(graph, top, path, graph.name(path[:1]) if path else "")
        if len(top.members) > MAX_DESCRIBED:
            raise ExecutionError(f"describing these takes more than {MAX_DESCRIBED:,} rows: use Show")
    return top


@action(
    "Part",
    (Arg("unit", Role.WORD, dict.fromkeys(_PARTS, frozenset({Kind.DATE}))),),
    needs("a column of dates", lambda top: top.columns and not top.totals and top.subject.kind == Kind.DATE),
    lambda schema, top, unit: top.but(columns=(*top.columns[:-1], NUMBERS)),
    "keep just its [{0}]",
)
def part(graph: Graph, top: Table, unit: str) -> Table:
    """The last column's dates become their year or month."""
    cells = Values(graph.kb, top.subject).part(_PARTS[unit])
    return top.but(columns=(*top.columns[:-1], Column(unit, cells, asked=top.subject.asked)))


@action(
    "Sort",
    (PATH_OR_ITSELF, Arg("way", Role.WORD, dict.fromkeys(("ascending", "descending"), KINDS))),
    ROWS,
    lambda schema, top, path, way: top.using(path).but(Mark.SORTED, ordered=True),
    "sort them by {0} ({1})",
)
def sort(graph: Graph, top: Table, path: Path, way: str) -> Table:
    """Orders the rows by p, ascending or descending: entities by their labels, and those without a p last.
    A second Sort right after it breaks ties."""
    known = max((at for at in range(len(path) + 1) if path[:at] in top.reached), default=0)
    rows, cells = graph.walk(top.reached[path[:known]] if known else top.members, path[known:])
    keys = values_of(graph.kb, Column("", cells, path[-1]) if path else top.subject).keys(by_label=True)
    keys = -keys if way == "descending" else keys
    if len(rows) != len(top.members) or not run_starts(rows).all():
        np.fmin.at(first := np.full(len(top.members), np.nan), rows, keys)
        keys = first
    return top.using(path).but(order=(*top.order * (top.shape.mark is Mark.SORTED), keys))


def _place(number: float) -> int:
    if number < 1 or number % 1:
        raise ExecutionError(f"rows are counted from 1, in whole numbers: {number:g} is none")
    return int(number)


@action("Top", (NUMBER,), SORTED, unchanged, "keep the first {0}")
def first_rows(graph: Graph, top: Table, number: float) -> Table:
    """Keeps the first n rows. Ties go to the shorter id, then to the earlier one."""
    return top.take(np.sort(in_order(graph.kb, top, _place(number))))


@action("Nth", (NUMBER,), SORTED, unchanged, "keep those in place {0}")
def nth(graph: Graph, top: Table, number: float) -> Table:
    """Keeps all rows tied for the nth different value that they were first sorted by."""
    keys: Array = top.order[0]
    return top.take(np.isin(keys, np.unique(keys[~np.isnan(keys)])[_place(number) - 1 :][:1]))
