"""How well a result matches a known answer: the F1 of a set or of rows, and 1 or 0 for the rest."""

import math
import re
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, product

import numpy as np

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import Cell, Result, shown
from metakbqa.envs.language.tables import NULL, Column, ExecutionError
from metakbqa.kb.arrays import Array, among, distinct
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import Store
from metakbqa.kb.text import fold
from metakbqa.kb.values import Date, decimal, read_date, read_number

Rows = tuple[tuple[Cell, ...], ...]
Known = tuple[str, ...] | tuple[bool, ...] | Rows | int | float
TOLERANCE = 5e-6  # relative: fractions agree to six digits; whole numbers must be equal
MISORDERED = 0.5  # the right rows in the wrong order
_DATED = re.compile(r"^.{0,20}\b\d{4}\b.{0,30}$")
_WORDS = {"true": 1, "false": 0, "": None}


@lru_cache(1 << 16)
def _date(text: str) -> Date | None:
    """In any spelling that an import reads."""
    from metakbqa.kb.readers.spellings import as_date  # it brings Arrow, which is slow to import

    return read_date(text) or read_date(as_date(text) or "")


def _key(cell: Cell) -> Hashable:
    """What a cell is compared by. A number is the same whether or not it is held as text,
    and a date in any spelling."""
    if isinstance(cell, str):
        number = read_number(text := cell.strip())
        if number is None and _DATED.search(text) and (day := _date(text)):
            return day
        return _WORDS.get(fold(text), fold(text)) if number is None else decimal(number)
    return (None if math.isnan(cell) else decimal(cell)) if isinstance(cell, float) else cell


@dataclass(frozen=True, eq=False)
class Gold:
    """A known answer. A label that several entities share is matched by any of them."""

    index: LabelIndex
    answer: Known
    ordered: bool = False

    @property
    def booleans(self) -> tuple[bool, ...]:
        items = self.answer if isinstance(self.answer, tuple) else ()
        return tuple(item for item in items[:1000] if isinstance(item, bool))

    @cached_property
    def names(self) -> list[str] | None:
        """The items of a plain list."""
        if not isinstance(self.answer, tuple) or (self.answer and not isinstance(self.answer[0], str)):
            return None
        return list(dict.fromkeys(map(str, self.answer)))

    @cached_property
    def _items(self) -> tuple[Array, Array, tuple[str, ...]]:
        """The sorted nodes that a plain list names, which item each one is, and the items that name none."""
        kb, item_of, missing = self.index.kb, dict[int, int](), []
        for item, name in enumerate(self.names or ()):
            if (node := kb.find(name)) >= 0:
                item_of[node] = item
            elif nodes := self.index.named(name):
                item_of |= dict.fromkeys([n for n in nodes if kb.label(n) == name] or nodes, item)
            elif read_number(name) is None:
                missing.append(name)
        ordered = sorted(item_of)
        return np.array(ordered, np.int32), np.array([item_of[n] for n in ordered], np.int32), tuple(missing)

    @property
    def nodes(self) -> Array:
        return self._items[0]

    @property
    def missing(self) -> tuple[str, ...]:
        return self._items[2]

    @cached_property
    def rows(self) -> list[tuple[Hashable, ...]]:
        """Each once, in order."""
        items = self.answer if isinstance(self.answer, tuple) else (self.answer,)
        rows = (item if isinstance(item, tuple) else (item,) for item in items)
        return list(dict.fromkeys(tuple(map(_key, row)) for row in rows))

    @cached_property
    def _cells(self) -> tuple[set[Hashable], list[float]]:
        cells = {cell for row in self.rows for cell in row}
        return cells, sorted(float(cell) for cell in cells if hasattr(cell, "real"))  # type: ignore[arg-type]

    def _nearest(self, cell: Cell) -> Hashable:
        key, numbers = _key(cell), self._cells[1]
        if key not in self._cells[0] and hasattr(key, "real"):
            at = bisect_left(numbers, number := float(key))  # type: ignore[arg-type]
            for near in numbers[max(0, at - 1) : at + 1]:
                if (number % 1 or near % 1) and math.isclose(number, near, rel_tol=TOLERANCE):
                    return decimal(near)
        return key

    def keys(self, kb: Store, column: Column, cells: Sequence[Cell]) -> list[Hashable]:
        """The answer's spelling of each cell, where it has one."""
        if not column.holds_nodes:
            return list(map(self._nearest, cells))
        known: dict[int, Hashable] = {NULL: None}
        for node in set(nodes := column.cells.tolist()) - {NULL}:
            spellings = map(self._nearest, [shown(kb, node), kb.id(node), *kb.spellings(node)])
            known[node] = next((key for key in spellings if key in self._cells[0]), _key(kb.id(node)))
        return [known[node] for node in nodes]

    def set_f1(self, members: Array) -> float:
        assert self.names is not None
        if not len(members) or not self.names:
            return float(len(members) == len(self.names))
        found = self._items[1][among(self.nodes, np.sort(members))]
        return _f1(len(found) / len(members), len(distinct(found)) / len(self.names))


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if recall else 0.0


def _rows_f1(result: Result, gold: Gold) -> float:
    """Under the order of the columns that fits best."""
    wanted, width = gold.rows, len(result.columns)
    if not wanted or not len(result):
        return float(len(wanted) == len(result))
    if len(wanted[0]) != width:
        return 0.0
    if any(c.holds_nodes and len(distinct(c.cells)) > 20 * len(wanted) + 1_000 for c in result.columns):
        return 0.0  # next to nothing, and slow to work out
    columns = [gold.keys(result.kb, column, column.cells.tolist()) for column in result.columns]
    choices = []
    for theirs in map(set, zip(*wanted, strict=True)):
        overlaps = [len(theirs & ours) / len(theirs | ours) for ours in map(set, columns)]
        choices.append([at for at, overlap in enumerate(overlaps) if overlap == max(overlaps)])
    best = 0.0
    for order in islice((o for o in islice(product(*choices), 20_000) if len(set(o)) == width), 24):
        rows = list(dict.fromkeys(zip(*(columns[at] for at in order), strict=True)))
        shared = len(set(rows).intersection(wanted))
        f1 = _f1(shared / len(rows), shared / len(wanted))
        best = max(best, MISORDERED if gold.ordered and f1 == 1 and rows != wanted else f1)
    return best


def reward(result: Result, gold: Gold) -> float:
    if gold.booleans or result.is_booleans:
        return float(result.is_booleans and tuple(result.rows()[0]) == gold.booleans)
    kb = result.kb
    if gold.names is not None and result.is_set and not gold.ordered:
        nodes = result.nodes
        if not len(nodes) or (nodes.min() >= kb.literals and kb.values(nodes[:1])[0][0] == 0):
            return gold.set_f1(nodes)
    if gold.names == [] and result.is_number and result.value is None:
        return 1.0
    return _rows_f1(result, gold)


def is_right(result: Result, gold: Gold) -> bool:
    return reward(result, gold) == 1


def program_reward(graph: Graph, program: Program, gold: Gold) -> float:
    """A program that cannot run earns nothing."""
    try:
        return reward(execute(graph, program), gold) if program else 0.0
    except ExecutionError:
        return 0.0
