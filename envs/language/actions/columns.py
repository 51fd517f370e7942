"""Actions that add columns to a table, sort its rows, and cut them."""

import numpy as np

from metakbqa.envs.language.computed import values_of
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
from metakbqa.envs.language.limits import TooLargeError
from metakbqa.envs.language.results import in_order
from metakbqa.envs.language.shapes import NUMBERS, Mark, Path, Schema, Shape
from metakbqa.envs.language.sparql_rows import NONE, UNBOUND, Block, Cell, Query, Rows, select
from metakbqa.envs.language.sparql_values import ordering, read, sort_key
from metakbqa.envs.language.tables import NULL, Column, ExecutionError, Table
from metakbqa.envs.language.values import Values
from metakbqa.kb.arrays import among, distinct, run_starts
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
            if not run_starts(rows).all():
                counts = np.bincount(rows, minlength=len(nodes))
                table = table.take(np.arange(len(nodes)).repeat(copies := np.maximum(counts, 1)))
                rows = np.flatnonzero((counts > 0).repeat(copies))
            if len(cells := targets) < len(table.members):
                cells = np.full(len(table.members), NULL, np.int32)
                cells[rows] = targets
            table = table.but(reached={**table.reached, path[:length]: cells})
    return table


def _shown(graph: Graph, table: Table, path: Path, name: str = "") -> Table:
    if path:
        table = _joined(graph, table, path)
        column = Column(name or graph.name(path), table.reached[path], path[-1])
    else:
        column = table.but(columns=()).subject
    return table.but(columns=(*table.columns, column._replace(asked=True)))


def _show_query(query: Query, top: Rows, *paths: Path) -> Rows:
    block, reached, columns = Block(query), dict(top.reached), list(top.columns)
    for path in paths:
        end = top.member if path else top.identity[0]
        for length, relation in enumerate(path, 1):
            if path[:length] not in reached:
                block.add(f"OPTIONAL {{ {query.edge(end, relation, target := query.variable())} }}")
                reached[path[:length]] = block.bind(f"COALESCE({target}, {NONE})")
            end = reached[path[:length]]
        columns.append(end)
    return top.where(block, reached=reached, columns=tuple(columns))


@action(
    "Show",
    (PATH_OR_ITSELF,),
    ROWS,
    lambda schema, top, path: top.but(
        columns=(*top.columns, schema.after(path[-1]) if path else top.members)
    ),
    "show their [{0:s}] | show their [name]",
    sparql=_show_query,
)
def show(graph: Graph, top: Table, path: Path) -> Table:
    """Adds the column p, and `*` adds the members. Several values make several rows, and columns that start
    along the same relations stay together."""
    return _shown(graph, top, path)


def described(schema: Schema, top: Shape) -> list[Path]:
    """A table's own columns, with each foreign key as it was written. In a graph, every relation."""
    kb = schema.kb
    tables = [table for table in kb.tables if kb.find(table.name) in top.members.types]
    if len(tables) != 1:
        return [(), *((2 * at,) for at in np.flatnonzero(top.members.relations[::2]).tolist())]
    keys = (key for key in tables[0].foreign_keys if len(key.targets) == 1)
    onward = {key.relation: [f"{key.table}.{key.targets[0]}"] for key in keys}
    names = (f"{tables[0].name}.{column}" for column in tables[0].columns)
    return [tuple(kb.relation(kb.find(step)) for step in (name, *onward.get(name, ()))) for name in names]


@action(
    "Describe",
    (),
    SET,
    lambda schema, top: top.but(columns=tuple(schema.end(top, path) for path in described(schema, top))),
    "show all that is known of them",
    sparql=lambda query, top: _show_query(query, top, *described(query.graph.schema, top.table.shape)),
)
def describe(graph: Graph, top: Table) -> Table:
    """Adds all the columns of the members' table, or one for each relation that their type has."""
    for path in described(graph.schema, top.shape):
        top = _shown(graph, top, path, graph.name(path[:1]) if path else "")
        if len(top.members) > MAX_DESCRIBED:
            raise TooLargeError(f"describing these takes more than {MAX_DESCRIBED:,} rows: use Show")
    return top


def _part_query(query: Query, top: Rows, unit: str) -> Rows:
    date = read(block := Block(query), top.subject)
    own = (
        f"YEAR({date.written})"
        if unit == "year"
        else f"IF({date.unit} = 10000, {UNBOUND}, MONTH({date.written}))"
    )
    column = block.bind(f"COALESCE({own}, {NONE})" if date.written else NONE)
    return top.where(block, columns=(*top.columns[:-1], column))


@action(
    "Part",
    (Arg("unit", Role.WORD, dict.fromkeys(_PARTS, frozenset({Kind.DATE}))),),
    needs("a column of dates", lambda top: top.columns and not top.totals and top.subject.kind == Kind.DATE),
    lambda schema, top, unit: top.but(columns=(*top.columns[:-1], NUMBERS)),
    "keep just the [{0}] of the {last}",
    sparql=_part_query,
)
def part(graph: Graph, top: Table, unit: str) -> Table:
    """The last column's dates become their year or month."""
    cells = Values(graph.kb, top.subject).part(_PARTS[unit])
    return top.but(columns=(*top.columns[:-1], Column(unit, cells, asked=top.subject.asked)))


def _known(top: Table, path: Path) -> int:
    """How much of a path the rows have gone along already."""
    return max((at for at in range(len(path) + 1) if path[:at] in top.reached), default=0)


def _sort_query(query: Query, top: Rows, path: Path, way: str) -> Rows:
    block, known, down = Block(query), _known(top.table, path), way == "descending"
    start = top.reached[path[:known]] if known else top.member
    if known < len(path):
        key = sort_key(routes := Block(query), routes.walk(start, path[known:]))
        key = block.each([start], f"{'MAX' if down else 'MIN'}({key})", f"{routes} FILTER(BOUND({key}))")
    else:
        cell = Cell(start, Column("", top.table.reached[path], path[-1])) if path else top.subject
        key = block.bind(f"COALESCE({sort_key(block, cell)}, {NONE})")
    order = (*top.order * (top.table.shape.mark is Mark.SORTED), (key, down))
    return top.where(block, columns=top.using(path), order=order)


@action(
    "Sort",
    (PATH_OR_ITSELF, Arg("way", Role.WORD, dict.fromkeys(("ascending", "descending"), KINDS))),
    ROWS,
    lambda schema, top, path, way: top.using(path).but(Mark.SORTED, ordered=True),
    "sort them by {0} ({1})",
    sparql=_sort_query,
)
def sort(graph: Graph, top: Table, path: Path, way: str) -> Table:
    """Orders the rows by p, ascending or descending: entities by their labels, and those without a p last.
    A second Sort right after it breaks ties."""
    known = _known(top, path)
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
    return min(int(number), 1 << 31)


def _top_query(query: Query, top: Rows, number: float) -> Rows:
    ties, order = ordering(query, top)
    return top.where(ties, f"{order} LIMIT {_place(number)}")


@action("Top", (NUMBER,), SORTED, unchanged, "keep the first {0}", sparql=_top_query)
def first_rows(graph: Graph, top: Table, number: float) -> Table:
    """Keeps the first n rows. Ties go to the shorter id, then to the earlier one."""
    return top.take(np.sort(in_order(graph.kb, top, _place(number))))


def _nth_query(query: Query, top: Rows, number: float) -> Rows:
    key, down = top.order[0]
    place = f"ORDER BY {'DESC' if down else 'ASC'}({key}) OFFSET {_place(number) - 1} LIMIT 1"
    return top.where(select([key], f"{top.pattern} FILTER(isLiteral({key}))", place))


@action("Nth", (NUMBER,), SORTED, unchanged, "keep those in place {0}", sparql=_nth_query)
def nth(graph: Graph, top: Table, number: float) -> Table:
    """Keeps all rows tied for the nth different value that they were first sorted by."""
    keys = top.order[0]
    return top.take(among(keys, distinct(keys)[_place(number) - 1 :][:1]))
