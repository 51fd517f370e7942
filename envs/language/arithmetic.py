"""Sums up columns, calculates with them and compares them.

Short decimals are scaled to whole numbers, which floats hold exactly. Any others become `Decimal`s.
"""

import operator
from collections.abc import Callable
from decimal import Decimal, localcontext
from typing import Any

import numpy as np

from metakbqa.envs.language.computed import Computed, are_long, values_of
from metakbqa.envs.language.limits import paced
from metakbqa.envs.language.tables import Column
from metakbqa.envs.language.values import (
    AMOUNTS,
    EQUALITIES,
    OPERATORS,
    Values,
    kind_of,
    plain,
    ranked,
)
from metakbqa.kb.arrays import Array
from metakbqa.kb.store import Store
from metakbqa.kb.values import EXACT, YEAR, Kind

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_DIGITS = 1e15  # below this, a float tells which decimal it stands for
_exactly = np.frompyfunc(lambda number: None if number is None else plain(number), 1, 1)


def _scaled(values: Values | Computed) -> tuple[Array, float, float]:
    """The cells times a power of ten that makes them whole, that power, and the largest: else infinity."""
    numbers = values.numbers()
    known = numbers[~np.isnan(numbers)]
    largest = float(np.abs(known).max(initial=0))
    for scale in (10.0**places for places in range(10)):
        if largest * scale >= _DIGITS:
            break
        if all(((part * scale).round() / scale == part).all() for part in (known[:200], known)):
            return values.spread((numbers * scale).round(), np.nan), scale, largest * scale
    return values.spread(numbers, np.nan), 1.0, np.inf


def summed(values: Values | Computed, owners: Array | None, size: int, averaged: bool) -> Array:
    """The sum or the mean of each owner's cells. Without owners, they all belong to one."""
    whole, scale, largest = _scaled(values)
    present = ~np.isnan(whole)
    rows = slice(None) if present.all() else present
    whole, owners = whole[rows], None if owners is None else owners[rows]
    counts = np.ones(size, int)
    if averaged:
        counts = np.array([len(whole)]) if owners is None else np.bincount(owners, minlength=size)
    if largest * len(whole) < _DIGITS or (largest < _DIGITS and np.abs(whole).sum() < _DIGITS):
        sums = whole.sum(keepdims=True) if owners is None else np.bincount(owners, whole, size)
        return np.asarray(sums / np.where(counts, counts * scale, np.nan))
    exact = np.full(size, Decimal(0), object)
    with localcontext(EXACT):
        np.add.at(exact, np.zeros(len(whole), int) if owners is None else owners, values.exact()[rows])
        shares = [
            total / count if count else None for total, count in zip(exact, counts.tolist(), strict=True)
        ]
    return np.asarray(_exactly(np.array(shares, object)))


def calculated(kb: Store, left: Column, right: Column, sign: str) -> Array:
    """Cell by cell, where the right column may have one cell for all. Division by zero has no result."""
    sides = values_of(kb, left), values_of(kb, right)
    (a, a_scale, a_largest), (b, b_scale, b_largest) = map(_scaled, sides)
    if sign == "*" and a_largest * b_largest < _DIGITS:
        return np.asarray(a * b / (a_scale * b_scale))
    scale = max(a_scale, b_scale)
    if sign != "*" and a_largest * scale / a_scale + b_largest * scale / b_scale < _DIGITS:
        a, b = a * (scale / a_scale), b * (scale / b_scale)
        return np.asarray(a / np.where(b, b, np.nan) if sign == "/" else ARITHMETIC[sign](a, b) / scale)
    lefts, rights = np.broadcast_arrays(*(side.exact() for side in sides))
    with localcontext(EXACT):
        results = [
            None if x is None or y is None or (sign == "/" and not y) else ARITHMETIC[sign](x, y)
            for x, y in zip(paced(lefts.tolist()), rights, strict=True)
        ]
    return np.asarray(_exactly(np.array(results, object)))


def _amounts(side: Values | Computed) -> Array:
    if isinstance(side, Values) and side.kind == Kind.DATE:
        return side.part(YEAR)
    return side.spread(side.numbers(), np.nan)


def _keys(kb: Store, left: Column, right: Column, sign: str) -> list[Array]:
    """Floats that compare as the cells do, and NaN for a missing value."""
    kinds = [kind_of(kb, column) for column in (left, right) if column.present.any()]
    both = left._replace(cells=np.append(left.cells, right.cells))
    if len(kinds) < 2:
        keys = np.full(len(both.cells), np.nan)
    elif not both.holds_nodes or set(kinds) == AMOUNTS:
        sides = values_of(kb, left), values_of(kb, right)
        keys = np.concatenate(list(map(_amounts, sides)))
        if Kind.DATE not in kinds and are_long(keys):
            keys = ranked(np.concatenate([side.exact() for side in sides]))
    elif sign not in EQUALITIES or set(kinds) <= AMOUNTS:
        keys = Values(kb, both, kinds[0]).keys(ordered=sign not in EQUALITIES)
    elif Kind.ENTITY in kinds:
        keys = np.where(both.present, both.cells, np.nan)
    else:
        keys = Values(kb, both, Kind.STRING).text_ranks()
    return np.split(keys, [len(left.cells)])


def compared(kb: Store, left: Column, right: Column, sign: str) -> tuple[Array, Array]:
    """Masks of the cells that stand in a relation to each other, and of those that both have a value.

    A year, month or day counts as its start, and against a date a number is a year.
    """
    a, b = _keys(kb, left, right, sign)
    known = ~np.isnan(a) & ~np.isnan(b)
    return OPERATORS[sign](a, b) & known, known
