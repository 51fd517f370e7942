"""Bounds on a program's memory and time.

Memory is counted in cells, before they are made. That count is the same on every machine, so it is always
on. The clock is not, so only a caller that asks for it gets a time limit.
"""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from metakbqa.kb.errors import InputError
from metakbqa.kb.store import Store

BASE_CELLS, CELLS_A_TRIPLE = 1_000_000, 16
_STRIDE = 20_000  # items that a loop in Python handles between two looks at the clock
T = TypeVar("T")


class ExecutionError(InputError):
    """A well-formed program asks for something that its stack or the KB does not have."""


class TooLargeError(ExecutionError):
    """A program would take too much memory."""


class OutOfTimeError(Exception):
    """Not an `ExecutionError`: passing over a slow program would make an answer depend on the load."""


@dataclass
class _Allowance:
    seconds: float
    used: float = 0.0


_allowance: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)
_running: ContextVar["Budget | None"] = ContextVar("running", default=None)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """The programs in the block may run so long in all. Time between them does not count."""
    token = _allowance.set(_Allowance(seconds))
    try:
        yield
    finally:
        _allowance.reset(token)


def max_cells(kb: Store) -> int:
    """It grows with the KB, so that a program may read all of a large one several times."""
    return BASE_CELLS + CELLS_A_TRIPLE * max(kb.triples, kb.size)


class Budget:
    """What one program may use, as a context around its actions."""

    def __init__(self, kb: Store) -> None:
        self._kb, self._cells, self._allowance = kb, max_cells(kb), _allowance.get()

    def __enter__(self) -> None:
        self._token, self._began = _running.set(self), time.monotonic() if self._allowance else math.nan

    def __exit__(self, *_: object) -> None:
        _running.reset(self._token)
        if self._allowance:
            self._allowance.used += time.monotonic() - self._began

    def spend(self, cells: int) -> None:
        if cells > self._cells:
            raise TooLargeError(
                f"the program needs more than {max_cells(self._kb):,} cells, the limit on this KB: "
                "narrow its rows earlier, or follow fewer relations that have many values"
            )
        self._cells -= cells
        if (allowed := self._allowance) and allowed.used + time.monotonic() - self._began > allowed.seconds:
            raise OutOfTimeError(f"the program ran for more than {allowed.seconds:g} seconds, the limit")


def spend(cells: int) -> None:
    """Charges the running program, if there is one, for cells that it is about to make."""
    if budget := _running.get():
        budget.spend(cells)


def paced(items: Sequence[T]) -> Iterable[T]:
    """For a loop in Python over a column, which could otherwise run far past the time limit."""
    return items if len(items) <= _STRIDE else _in_strides(items)


def _in_strides(items: Sequence[T]) -> Iterator[T]:
    for first in range(0, len(items), _STRIDE):
        spend(0)
        yield from items[first : first + _STRIDE]
