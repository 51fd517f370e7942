"""The top of the stack as an answer: named columns, and rows in their order."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from metakbqa.envs.language.limits import spend
from metakbqa.envs.language.shapes import TRUTHS, Mark
from metakbqa.envs.language.tables import NULL, Column, Table
from metakbqa.envs.language.values import plain
from metakbqa.kb.arrays import Array
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import Store
from metakbqa.kb.text import LITERAL, in_words
from metakbqa.kb.values import XSD, decimal, read_number, value_of

if TYPE_CHECKING:
    from pandas import DataFrame

Cell = str | int | float | bool | None
Value = list[str] | list[bool] | list[list[Cell]] | int | float | None


def in_order(kb: Store, table: Table, count: int | None = None) -> Array:
    """The first rows by their sort keys. Ties go to the shorter id, so `Order/9` precedes `Order/10`."""
    rows, keys, offsets = np.arange(len(table.members)), table.order[0], kb.arrays["id_offsets"]
    if count and count < len(keys) and not np.isnan(last := np.partition(keys, count - 1)[count - 1]):
        rows = np.flatnonzero(keys <= last)
    members = table.members[rows]
    lengths = np.where(members < kb.literals, 0, offsets[members + 1] - offsets[members])
    return np.asarray(rows[np.lexsort((lengths, *(key[rows] for key in reversed(table.order))))[:count]])


def shows_sizes(table: Table) -> bool:
    """Groups that were only just made are shown with their sizes."""
    return table.shape.mark in (Mark.COUNTED, Mark.GROUPED)


def is_lone_set(table: Table) -> bool:
    """A lone column of nodes is a set, which has each of them once."""
    if table.columns:
        return len(table.columns) == 1 and table.subject.asked and table.subject.holds_nodes
    return len(table.keys) < 2 and table.subject.holds_nodes and not shows_sizes(table)


def _computed(cell: float | None) -> Cell:
    """A whole number is shown as one, unless it is so large that it may have been rounded."""
    if not isinstance(cell, float):
        return cell
    return None if math.isnan(cell) else int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell


def shown(kb: Store, node: int) -> Cell:
    """A node's label, or its number unless that is held as text or has a spelling of its own, like 007."""
    if node == NULL:
        return None
    whole, label = kb.ids.text(node), kb.label(node)
    if not whole.startswith(LITERAL):
        number = read_number(label) if label == whole else None
        return label if number is None or str(plain(decimal(number))) != label else plain(decimal(number))
    if whole.startswith(f"{LITERAL}{XSD}boolean{LITERAL}"):
        return label.lower() in ("true", "1")
    is_text = whole.startswith((f"{LITERAL}@", f"{LITERAL}{XSD}string{LITERAL}"))
    value = None if is_text else value_of(whole)
    if not isinstance(value, float):
        return label
    return plain(decimal(value)) if math.isfinite(value) else str(value)


@dataclass(frozen=True, eq=False)
class Result:
    kb: Store
    table: Table

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """The totals if there are any; else the columns, after the members unless a column was asked for."""
        table = self.table
        if table.totals:
            return table.totals
        columns = table.columns
        if shows_sizes(table):
            columns = (Column("count", table.counts.astype(float)),)
        if not any(column.asked for column in columns):
            columns = (*(table.keys or (table.but(columns=()).subject,)), *columns)
        rows = in_order(self.kb, table) if table.order else None
        if is_lone_set(table) and (table.columns or table.reached):
            cells = columns[0].cells if rows is None else columns[0].cells[rows]
            nodes, first = np.unique(cells, return_index=True)
            nodes = nodes if rows is None else cells[np.sort(first)]
            # In a graph a missing edge is no value. In a table, the empty cell is one.
            return (columns[0]._replace(cells=nodes if self.kb.tables else nodes[nodes != NULL]),)
        return columns if rows is None else tuple(column.take(rows) for column in columns)

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def part(self, rows: slice) -> "Result":
        """Some of the rows, which spares looking up the labels of the others. Totals stay whole."""
        if self.table.totals:
            return self
        part = Result(self.kb, self.table)
        vars(part)["columns"] = tuple(column._replace(cells=column.cells[rows]) for column in self.columns)
        return part

    @property
    def names(self) -> list[str]:
        kb, sort = self.kb, self.table.shape.members
        types = [t for t in sorted(sort.types) if kb.has_type(self.table.nodes[:100], t).all()]
        own = min(types, key=lambda t: len(kb.members(t)), default=None)
        own = kb.relation_node(sort.via) if own is None and sort.via is not None else own
        return [
            column.name or ("answer" if own is None else in_words(kb.label(own))) for column in self.columns
        ]

    @property
    def is_set(self) -> bool:
        return len(self.columns) == 1 and self.columns[0].holds_nodes and not self.is_number

    @property
    def is_booleans(self) -> bool:
        return bool(totals := self.table.shape.totals) and all(sort is TRUTHS for sort in totals)

    @property
    def is_number(self) -> bool:
        """Also true of the missing average of nothing."""
        return len(self.table.totals) == 1 and not isinstance(self.rows()[0][0], str | bool)

    @property
    def nodes(self) -> Array:
        """Those of a set."""
        cells = self.columns[0].cells
        return cells.compress(cells != NULL)

    def _cells(self, column: Column, ids: bool, limit: int | None) -> list[Cell]:
        kb, cells = self.kb, column.cells[:limit].tolist()
        spend(len(cells))
        if not column.holds_nodes:
            return list(map(_computed, cells))
        known = {node: shown(kb, node) for node in set(cells)}
        if ids:
            known |= {node: kb.id(node) for node, cell in known.items() if isinstance(cell, str)}
        return [known[node] for node in cells]

    def rows(self, ids: bool = False, limit: int | None = None) -> list[list[Cell]]:
        """Labels, numbers, booleans and nulls; with `ids`, those in place of the labels."""
        return list(
            map(list, zip(*(self._cells(column, ids, limit) for column in self.columns), strict=True))
        )

    def frame(self) -> "DataFrame":
        """The rows under their headings."""
        try:
            from pandas import DataFrame
        except ImportError:
            raise InputError("a DataFrame needs pandas: pip install pandas") from None
        return DataFrame(self.rows(), columns=self.names)

    @property
    def labels(self) -> list[str] | None:
        """Those of a set, in the order of `value`."""
        return list(map(self.kb.label, self.nodes.tolist())) if self.is_set else None

    @property
    def value(self) -> Value:
        """A set's ids, a number, booleans, or rows with ids."""
        if self.is_set:
            return list(map(self.kb.id, self.nodes.tolist()))
        rows = self.rows(ids=True)
        return cast(Value, rows[0] if self.is_booleans else rows[0][0] if self.is_number else rows)
