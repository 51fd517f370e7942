"""Which rows a foreign key's values lead to."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, offsets_of, spans
from metakbqa.kb.kernels import places
from metakbqa.kb.relational.cells import Coded, plain_numbers, through
from metakbqa.kb.writer import Pairs


def translation(column: Coded, target: Coded) -> Array:
    """For each of the column's values, its code in the target, or -1.

    Without an equal, a value matches after a cast if the types differ, or else in another letter case.
    """
    found = places(pc.index_in(column.texts, target.texts)).copy()
    lost = np.flatnonzero(found < 0)
    if len(lost) and not (column.numeric[lost].all() and target.numeric.all()):
        loosened = plain_numbers if column.numeric.any() or target.numeric.any() else pc.utf8_lower
        found[lost] = places(pc.index_in(loosened(column.texts.take(lost)), loosened(target.texts)))
    return found


def _by_text(target: Coded) -> Array:
    """Its codes, where the number 1 and the text "1" have the one that `translation` gives."""
    return through(translation(target, target), target.codes) if target.is_mixed else target.codes


def combined(columns: Sequence[Array]) -> Array:
    """One code for each row's codes, or -1 where one of them is."""
    codes = columns[0]
    for column in columns[1:]:
        pairs = np.unique(codes.astype(np.int64) << 32 | column, return_inverse=True)[1]
        codes = np.where((codes < 0) | (column < 0), -1, pairs)
    return codes


def equal_codes(own: Array, other: Array) -> Pairs:
    """The pairs of a place in each array with the same code other than -1, in the order of the first."""
    filled = np.flatnonzero(other >= 0)
    counts = np.bincount(other[filled], minlength=own.max(initial=0) + 1)
    if counts.max() <= 1:
        place = np.full(len(counts), -1, np.int32)
        place[other[filled]] = filled
        found = through(place, own)
        rows = np.flatnonzero(found >= 0)
        return rows, found if len(rows) == len(found) else found[rows]
    rows, ordered = np.flatnonzero(own >= 0), filled[np.argsort(other[filled], kind="stable")]
    wanted = own[rows]
    return rows.repeat(counts[wanted]), ordered[spans(offsets_of(counts)[wanted], counts[wanted])]


def join(columns: Sequence[Coded], targets: Sequence[Coded]) -> Pairs:
    """The pairs of a row and a target row with equal values, in the order of the rows."""
    both = [
        np.concatenate([through(translation(column, target), column.codes), _by_text(target)])
        for column, target in zip(columns, targets, strict=True)
    ]
    own, other = np.split(combined(both), [len(columns[0].codes)])
    return equal_codes(own, other)
