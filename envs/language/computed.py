"""Columns of computed numbers, with the same methods as the `Values` of nodes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from metakbqa.envs.language.limits import paced
from metakbqa.envs.language.tables import Column, ExecutionError
from metakbqa.envs.language.values import OPERATORS, Constant, Values, number_text, ranked, year_of
from metakbqa.kb.arrays import Array
from metakbqa.kb.store import Store
from metakbqa.kb.values import Date, Kind, Precise, decimal


def are_long(numbers: Array) -> bool:
    """Whether some are too large for floats to tell whole numbers apart."""
    return bool((np.abs(numbers) >= 2**53).any())


class Computed:
    """Floats, and whole numbers that are too long for those."""

    kind = Kind.NUMBER

    def __init__(self, column: Column) -> None:
        self._cells, self._numbers = column.cells, np.asarray(column.cells, float)
        self._valued = ~np.isnan(self._numbers)

    def spread(self, each: Array, null: object) -> Array:
        return each

    def keys(self, by_label: bool = False) -> Array:
        return ranked(self.exact()) if are_long(self._numbers) else self._numbers

    def numbers(self) -> Array:
        return self._numbers

    def exact(self) -> Array:
        pairs = zip(paced(self._cells.tolist()), self._valued.tolist(), strict=True)
        return np.array([decimal(cell + 0) if valued else None for cell, valued in pairs], object)

    def amounts(self) -> list[float | Date]:
        cells = np.unique(self._cells[self._valued]).tolist()
        return [cell if isinstance(cell, float) else Precise(str(int(cell))) for cell in cells]

    def texts(self) -> set[str]:
        return {number_text(x) for x in self.amounts() if isinstance(x, float)}

    def bound(self, highest: bool) -> Constant | None:
        return next(iter(self.amounts()[:: -1 if highest else 1]), None)

    def _tested(self, test: Callable[..., Array], others: list[float | Date]) -> Array:
        numbers = [year_of(x) if isinstance(x, Date) else x for x in others]
        if are_long(self._numbers):
            kept = test(np.where(self._valued, self.exact(), 0), np.array(list(map(decimal, numbers))))
        else:
            kept = test(self._numbers, np.array(numbers, float))
        return np.asarray(kept & self._valued)

    def among(self, others: list[float | Date], equal: bool) -> Array:
        return self._tested(partial(np.isin, invert=not equal), others)

    def matching(self, sign: str, x: Constant) -> Array:
        if isinstance(x, str):
            raise ExecutionError("computed numbers are compared with numbers only")
        return self._tested(OPERATORS[sign], [x])


def values_of(kb: Store, column: Column) -> Values | Computed:
    return Values(kb, column) if column.holds_nodes else Computed(column)
