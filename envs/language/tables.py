"""What a program works on: a stack of tables. A set is a table without columns, and a number is a total."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from metakbqa.envs.language.limits import ExecutionError as ExecutionError
from metakbqa.envs.language.limits import spend
from metakbqa.envs.language.shapes import NO_MEMBERS, Path, Shape
from metakbqa.kb.arrays import Array, distinct, run_starts
from metakbqa.kb.store import NOTHING

NULL = -1  # among nodes. Among computed numbers it is NaN.


class Column(NamedTuple):
    """Cells are nodes if they are int32. Computed ones are floats, or objects: exact numbers and booleans."""

    name: str
    cells: Array
    via: int | None = None  # the signed relation whose targets the nodes are
    asked: bool = False  # it was asked for by itself, so the rows need no keys beside it

    @property
    def holds_nodes(self) -> bool:
        return self.cells.dtype == np.int32

    @property
    def present(self) -> Array:
        """A mask of the cells that are not empty."""
        return np.asarray(self.cells != NULL if self.holds_nodes else ~np.isnan(self.cells.astype(float)))

    def take(self, rows: Array) -> "Column":
        return self._replace(cells=self.cells[rows])


def total(name: str, value: object) -> Column:
    return Column(name, np.array([value], object))


@dataclass(frozen=True, eq=False)
class Groups:
    """Item i is in group `owners[i]`. A group may be empty."""

    owners: Array
    items: Array
    size: int

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.owners, minlength=self.size)


class Table(NamedTuple):
    """Rows in the order of their `members`, which repeat where a column or a second key tells rows apart.

    Sorting only records its keys, so that taking the top few of millions of rows sorts just those.
    """

    members: Array = NOTHING
    keys: tuple[Column, ...] = ()  # what the rows were grouped by
    groups: Groups | None = None
    group: Array = NOTHING  # each row's
    columns: tuple[Column, ...] = ()
    totals: tuple[Column, ...] = ()  # of one cell each
    order: tuple[Array, ...] = ()  # ascending sort keys, NaN last
    reached: Mapping[Path, Array] = MappingProxyType({})  # where each row went, which columns share
    before: "tuple[Table, Array] | None" = None  # what the last condition narrowed, and its mask
    shape: Shape = Shape(NO_MEMBERS)  # the executor sets it

    def but(self, before: "tuple[Table, Array] | None" = None, **changes: Any) -> "Table":
        return self._replace(before=before, **changes)

    def take(self, rows: Array) -> "Table":
        if rows.dtype == bool and len(rows) > 1000:  # which takes each array several times faster
            rows = np.flatnonzero(rows)
        spend(len(rows) * (len(self.keys) + len(self.columns) + len(self.order) + len(self.reached)))
        return self.but(
            members=self.members[rows],
            keys=tuple(key.take(rows) for key in self.keys),
            group=self.group[rows] if self.groups else NOTHING,
            columns=tuple(column.take(rows) for column in self.columns),
            order=tuple(key[rows] for key in self.order),
            reached={path: nodes[rows] for path, nodes in self.reached.items()},
        )

    def kept(self, path: Path, mask: Array) -> "Table":
        """The rows that meet a condition on a path."""
        return self.using(path).take(mask).but(before=(self, mask))

    def with_total(self, column: Column) -> "Table":
        return self.but(totals=(*self.totals, column))

    def using(self, path: Path) -> "Table":
        """`*` uses up the last column."""
        return self if path or not self.columns else self.but(columns=self.columns[:-1])

    @property
    def nodes(self) -> Array:
        """The members, each once. Rows that were grouped by computed numbers have none."""
        if not self.reached and len(self.keys) < 2 and all(key.holds_nodes for key in self.keys):
            return self.members
        return self.members.compress(run_starts(self.members) & (self.members != NULL))

    @property
    def counts(self) -> Array:
        """The size of each row's group."""
        assert self.groups is not None
        return np.asarray(self.groups.counts[self.group])

    @property
    def subject(self) -> Column:
        """What `*` stands for: the last total or column, or else the members."""
        own = self.keys[:1] or (Column("", self.members, self.shape.members.via),)
        return (self.totals or self.columns or own)[-1]


Stack = tuple[Table, ...]


def union(left: Array, right: Array) -> Array:
    if not len(left) or not len(right):
        return left if len(left) else right
    return distinct(np.concatenate((left, right)))


class Numbering:
    """The `distinct` values of an array. Where they lie close together, a table replaces sorting them."""

    def __init__(self, values: Array) -> None:
        self._values, self._offsets = values, None
        if values.dtype.kind == "i" and len(values) > 1000:
            low = int(values.min())
            if (size := int(values.max()) - low + 1) < 16 * len(values):
                present, offsets = np.zeros(size, bool), np.subtract(values, low, dtype=np.intp)
                present[offsets] = True
                self._offsets, self._slots = offsets, np.flatnonzero(present)
                self.distinct: Array = (self._slots + low).astype(values.dtype)
                return
        self.distinct = distinct(values)

    @cached_property
    def _places(self) -> Array:
        if len(self.distinct) > 100_000:  # so many scattered searches would miss the CPU's cache
            return np.unique(self._values, return_inverse=True)[1]
        return self.distinct.searchsorted(self._values)

    def spread(self, each: Array) -> Array:
        """From an entry for each distinct value to one for each value."""
        if self._offsets is None:
            return each.take(self._places)
        table = np.empty(self._slots[-1] + 1, each.dtype)
        table[self._slots] = each
        return table.take(self._offsets)


def renumber(values: Array) -> tuple[Array, Array]:
    """The distinct values, and each value's place among them."""
    found = Numbering(values)
    return found.distinct, found.spread(np.arange(len(found.distinct)))


def each_once(nodes: Array) -> Array:
    """Sorted, and without NULL."""
    found = Numbering(nodes).distinct
    return found[1:] if len(found) and found[0] == NULL else found
