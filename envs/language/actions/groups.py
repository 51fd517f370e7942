"""Actions that give each member a group of items, and that count or sum up each group."""

import math
from dataclasses import replace

import numpy as np

from metakbqa.envs.language.arithmetic import summed
from metakbqa.envs.language.definitions import (
    KINDS,
    PATH,
    PATH_OR_ITSELF,
    RELATION,
    ROWS,
    TWO_SETS,
    TYPE,
    VALUES,
    Arg,
    Needs,
    Role,
    action,
    needs,
    unchanged,
)
from metakbqa.envs.language.graph import Graph, array_of, grouped
from metakbqa.envs.language.shapes import NUMBERS, Entities, Mark, Path, Schema, Shape
from metakbqa.envs.language.sparql_groups import (
    collect_query,
    compare_query,
    extreme_query,
    group_query,
    per_query,
    select_all_query,
)
from metakbqa.envs.language.tables import NULL, Column, ExecutionError, Groups, Table, renumber, union
from metakbqa.envs.language.values import OPERATORS, Values
from metakbqa.kb.arrays import Array, distinct, run_starts
from metakbqa.kb.values import Kind

COMPARISONS = {
    "GreaterThan": ">",
    "LessThan": "<",
    "AtLeast": ">=",
    "AtMost": "<=",
    "EqualTo": "=",
    "Around": "~",
}
GROUPS = needs("a table of groups", lambda top: top.items and not top.totals)
_NUMERIC = frozenset({Kind.NUMBER})
AGGREGATES = {"count": KINDS, "sum": _NUMERIC, "average": _NUMERIC, "min": VALUES, "max": VALUES}


def _keyed(keys: Array, groups: Groups) -> Table:
    return Table(keys, groups=groups, group=np.arange(len(keys)))


def _pairs(table: Table) -> Array:
    assert table.groups is not None
    return np.asarray(table.members[table.groups.owners].astype(np.int64) << 32 | table.groups.items)


def _counted(schema: Schema, *given: Shape | int) -> Shape:
    *earlier, key_type, relation, type_ = given
    assert isinstance(key_type, int) and isinstance(relation, int) and isinstance(type_, int)
    keys = schema.reached(relation ^ 1 if relation >= 0 else relation, key_type)
    keys = next((keys | shape.members for shape in earlier if isinstance(shape, Shape)), keys)
    return Shape(keys, schema.reached(relation, type_), mark=Mark.COUNTED)


@action(
    "SelectAll",
    (replace(TYPE, symbol="t1"), RELATION, replace(TYPE, symbol="t2")),
    Needs("nothing", lambda stack: int(bool(stack) and stack[-1].mark is Mark.COUNTED)),
    _counted,
    "for each {0}, gather the {2:s} linked to it by {1}",
    sparql=select_all_query,
)
def select_all(graph: Graph, *given: Table | int) -> Table:
    """Pushes each entity of type t1 that has any r edge, with the group of its r neighbours of type t2.
    Repeating it unites the groups member by member."""
    table = _keyed(*graph.neighbourhoods(*(arg for arg in given if isinstance(arg, int))))
    if not isinstance(earlier := given[0], Table):
        return table
    keys = union(earlier.members, table.members)
    return _keyed(keys, grouped(keys, union(_pairs(earlier), _pairs(table))))


def _grouped(schema: Schema, top: Shape, path: Path) -> Shape:
    if top.mark is Mark.GROUPED and path:
        return top
    return Shape(schema.end(top, path), top.members, mark=Mark.GROUPED)


def _distinct_pairs(rows: Array, ends: Array) -> tuple[Array, Array]:
    if len(rows) < 2 or (rows[1:] > rows[:-1]).all():
        return rows, ends
    pairs = distinct(rows.astype(np.int64) << 32 | ends)
    return pairs >> 32, pairs.astype(np.int32)


@action(
    "Group",
    (replace(PATH_OR_ITSELF, moves=True, from_items=lambda top: top.mark is Mark.GROUPED),),
    ROWS,
    _grouped,
    "group them by {0}",
    sparql=group_query,
)
def group(graph: Graph, top: Table, path: Path) -> Table:
    """The set becomes each distinct p, with the group of the members that have it. A second Group right after
    it splits those groups further."""
    earlier = top.groups if top.shape.mark is Mark.GROUPED and path else None
    if path:
        items = earlier.items if earlier else top.nodes
        rows, cells = _distinct_pairs(*graph.walk(items, path))
        values, owners = renumber(cells)
        key, items = Column(graph.name(path), values, path[-1]), items[rows]
    else:
        key = top.subject
        rows = np.flatnonzero(key.present)
        values, owners = renumber(key.cells[rows])
        if top.reached:  # a member or a group has several rows, and is one item
            identity = top.group if top.keys else top.members
            _, first = np.unique(identity[rows].astype(np.int64) << 32 | owners, return_index=True)
            rows, owners = rows[first], owners[first]
        key, items = key._replace(cells=values, asked=False), top.members[rows]
    keys: tuple[Column, ...] = (key,)
    if earlier:
        pairs, owners = renumber(earlier.owners[rows].astype(np.int64) * len(values) + owners)
        first, second = np.divmod(pairs, max(1, len(values)))
        keys = (*(column.take(first) for column in top.keys), key.take(second))
    size = len(keys[0].cells)
    members = keys[0].cells if keys[0].holds_nodes else np.full(size, NULL, np.int32)
    return _keyed(members, Groups(owners, items, size)).but(keys=keys)


@action(
    "Collect",
    (replace(PATH, like=lambda operands, subject: operands[1].members),),
    TWO_SETS,
    lambda schema, top, other, path: Shape(top.members, other.members),
    "for each of the former, gather those of the latter that are its {0:s}",
    sparql=collect_query,
)
def collect(graph: Graph, top: Table, other: Table, path: Path) -> Table:
    """Pops a set, and gives each member below it the group of those that it reaches by p, be it empty."""
    rows, ends = _distinct_pairs(*graph.walk(top.nodes, path))
    found = graph.holds(ends, other.nodes)
    return _keyed(top.nodes, Groups(rows[found], ends[found], len(top.nodes)))


def _aggregated(graph: Graph, owners: Array, column: Column, size: int, function: str) -> Column:
    name = f"{function} {column.name}".strip()
    if function == "count":
        owners = _distinct_pairs(owners, column.cells)[0]
        return Column(name, np.bincount(owners, minlength=size).astype(float))
    values = Values(graph.kb, column)
    if function in ("sum", "average"):
        return Column(name, summed(values, owners, size, function == "average"))
    return Column(name, values.extremes(function == "max", owners, size), column.via)


def _per(schema: Schema, top: Shape, path: Path, function: str) -> Shape:
    extreme = schema.after(path[-1]) if path else top.items or top.members
    return top.but(columns=(*top.columns, extreme if function in ("min", "max") else NUMBERS))


@action(
    "Per",
    (
        replace(PATH_OR_ITSELF, from_items=lambda top: bool(top.items), itself=lambda top: top.items),
        Arg("f", Role.WORD, AGGREGATES),
    ),
    ROWS,
    _per,
    "work out the [{1} {0:s}] for each",
    sparql=per_query,
)
def per(graph: Graph, top: Table, path: Path, function: str) -> Table:
    """Adds a column: for each member the count, sum, average, min or max of what p leads to from its group,
    or without groups from itself. `*` is the group's items. A member without any counts 0."""
    if top.groups is None and not path:
        raise ExecutionError("Per(*, ...) needs groups: name a path, or use Group first")
    if top.groups and not path and function == "count":
        return top.but(columns=(*top.columns, Column("count", top.counts.astype(float))))
    rows, cells = graph.walk(top.groups.items if top.groups else top.members, path)
    owners, size = (top.groups.owners[rows], top.groups.size) if top.groups else (rows, len(top.members))
    if path:
        column = Column(graph.name(path), cells, path[-1])
    elif top.shape.items and top.shape.items.holds_nodes:  # the copies of an edge have no value
        column = Column("", np.where(cells < graph.kb.size, cells, NULL), top.shape.items.via)
    else:
        raise ExecutionError("groups of computed numbers can only be counted")
    column = _aggregated(graph, owners, column, size, function)
    return top.but(columns=(*top.columns, column.take(top.group) if top.groups else column))


@action(
    "ArgMin",
    (),
    GROUPS,
    unchanged,
    "keep those with the fewest",
    sparql=lambda query, top: extreme_query(query, top, "MIN"),
)
def arg_min(graph: Graph, top: Table) -> Table:
    """Keeps all members tied for the smallest group."""
    return top.take(top.counts == top.counts.min(initial=np.iinfo(np.int32).max))


@action(
    "ArgMax",
    (),
    GROUPS,
    unchanged,
    "keep those with the most",
    sparql=lambda query, top: extreme_query(query, top, "MAX"),
)
def arg_max(graph: Graph, top: Table) -> Table:
    """Keeps all members tied for the largest group."""
    return top.take(top.counts == top.counts.max(initial=0))


@action(
    "Compare",
    (Arg("op", Role.WORD, dict.fromkeys(COMPARISONS.values(), KINDS)), Arg("n", Role.COUNT)),
    GROUPS,
    unchanged,
    "keep those whose count {0} {1}",
    sparql=compare_query,
)
def compare(graph: Graph, top: Table, sign: str, x: Entities | float) -> Table:
    """Keeps the members whose group's size stands in op to n: a number, or an entity's group's size.
    op is >, <, >=, <=, = or ~ (nearer than the sizes' standard deviation)."""
    counts = top.counts
    number = x if isinstance(x, float) else counts[graph.holds(top.members, array_of(x))].max(initial=0)
    if sign != "~":
        return top.take(OPERATORS[sign](counts, number))
    gaps, counts = np.abs(counts - number), counts[run_starts(top.group)]
    size = len(counts)
    variance = (
        size * int(counts @ counts) - int(counts.sum()) ** 2
    )  # times the squared size: an exact integer
    if number % 1 or not variance:
        return top.take(gaps * size < math.sqrt(variance))
    return top.take(gaps <= math.isqrt(variance - 1) // size)
