"""Which rows a foreign key's values lead to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, offsets_of, spans
from metakbqa.kb.relational.cells import NUMERIC, Coded, places, through


def _as_numbers(texts: Any) -> Any:
    """As a cast spells them: 007 and 7.0 are 7."""
    plain = pc.replace_substring_regex(texts, r"^\+?(-?)0*(\d+(\.\d*)?)$", r"\1\2")
    return pc.replace_substring_regex(plain, r"^(-?\d+)(?:(\.\d*[1-9])0*|\.0*)$", r"\1\2")


def translation(column: Coded, target: Coded) -> Array:
    """For each of the column's values, its code in the target, or -1."""
    found = places(pc.index_in(column.texts, target.texts)).copy()
    lost = np.flatnonzero(found < 0)
    if len(lost) and np.isin(column.datatypes, NUMERIC).all() != np.isin(target.datatypes, NUMERIC).all():
        found[lost] = places(pc.index_in(_as_numbers(column.texts.take(lost)), _as_numbers(target.texts)))
    return found


def combined(columns: Sequence[Array]) -> Array:
    """One code for each row's codes, or -1 where one of them is."""
    codes = columns[0]
    for column in columns[1:]:
        pairs = np.unique(codes.astype(np.int64) << 32 | column, return_inverse=True)[1]
        codes = np.where((codes < 0) | (column < 0), -1, pairs)
    return codes


def join(columns: Sequence[Coded], targets: Sequence[Coded]) -> tuple[Array, Array]:
    """The pairs of a row and a target row with equal values, in the order of the rows."""
    both = [
        np.concatenate([through(translation(column, target), column.codes), target.codes])
        for column, target in zip(columns, targets, strict=True)
    ]
    own, other = np.split(combined(both), [len(columns[0].codes)])
    rows, filled = np.flatnonzero(own >= 0), np.flatnonzero(other >= 0)
    ordered = filled[np.argsort(other[filled], kind="stable")]
    counts = np.bincount(other[filled], minlength=own.max(initial=0) + 1)
    wanted = own[rows]
    return rows.repeat(counts[wanted]), ordered[spans(offsets_of(counts)[wanted], counts[wanted])]
