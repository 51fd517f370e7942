"""A store's values: which nodes are numbers or dates, and what kind of value each relation leads to."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from metakbqa.kb.arrays import Array, Strings, among
from metakbqa.kb.text import LITERAL, lexical_form
from metakbqa.kb.values import Date, Kind, is_missing, value_of

BATCH = 200_000


def datatypes(ids: Strings) -> tuple[list[str], list[int]]:
    """Literals sort by datatype or language: each of those, and where each one starts and the last ends."""
    tags, bounds = [], [0]
    while bounds[-1] < len(ids) and (first := ids.text(bounds[-1])).startswith(LITERAL):
        tags.append(first.split(LITERAL, 2)[1])
        bounds.append(bisect_left(ids, f"{LITERAL}{tags[-1]}\x02".encode()))
    return tags, bounds


def _candidates(ids: Strings) -> Iterator[tuple[int, str]]:
    """The nodes whose text starts as a value's does, in order."""
    for prefix in (*(f"{LITERAL}{tag}{LITERAL}" for tag in datatypes(ids)[0]), ""):
        for texts in (("\t", ":"), ("INF", "ING")):
            first, last = (bisect_left(ids, (prefix + text).encode()) for text in texts)
            for start, end in pairwise([*range(first, last, BATCH), last]):
                yield from enumerate(ids.texts(start, end), start)


def value_arrays(ids: Strings) -> dict[str, Array]:
    """`values` are floats that never sort against the exact values, but may tie where those differ."""

    def rows() -> Iterator[tuple[int, int, float, float]]:
        for node, node_id in _candidates(ids):
            if isinstance(value := value_of(node_id), Date):
                yield node, Kind.DATE, math.floor(value.instant), math.floor(value.written)
            elif value is not None:
                yield node, Kind.NUMBER, value, value

    nodes, kinds, values, written = np.fromiter(rows(), (np.float64, 4)).T
    arrays = {"value_nodes": nodes.astype(np.int32), "value_kinds": kinds.astype(np.uint8), "values": values}
    return arrays | ({"written_values": written} if (written != values).any() else {})


def look_up(arrays: Mapping[str, Array], literals: int, nodes: Array, column: str) -> tuple[Array, Array]:
    """Each node's `Kind`, and its entry in a column of `value_arrays` if it is a number or date."""
    found = among(nodes, arrays["value_nodes"])
    rows = arrays["value_nodes"].searchsorted(nodes[found])
    kinds, values = (nodes < literals) * Kind.STRING.value, np.full(len(nodes), np.nan)
    kinds[found], values[found] = arrays["value_kinds"][rows], arrays.get(column, arrays["values"])[rows]
    return kinds, values


def are_years(kinds: Array, values: Array) -> Array:
    """A mask of the numbers that stand for years when they are among dates."""
    return np.asarray(
        (kinds == Kind.NUMBER) & (values >= 1000) & (values <= 9999) & (values == values.round())
    )


def relation_kind(ids: Strings, arrays: Mapping[str, Array], literals: int, targets: Array) -> Kind:
    """The commonest kind among a relation's objects, leaving out the marks for a missing value."""
    kinds, values = look_up(arrays, literals, targets, "values")
    counts = np.bincount(kinds, minlength=len(Kind))
    if counts[Kind.DATE] and are_years(kinds, values).sum() == counts[Kind.NUMBER]:
        counts[Kind.NUMBER], counts[Kind.DATE] = 0, counts[Kind.NUMBER] + counts[Kind.DATE]
    if counts[Kind.NUMBER] or counts[Kind.DATE]:
        others, uses = np.unique(targets[np.isnan(values)], return_counts=True)
        for at in np.argsort(-uses, kind="stable")[:50].tolist():
            if is_missing(lexical_form(ids.text(others[at]))):
                counts[Kind.STRING if others[at] < literals else Kind.ENTITY] -= uses[at]
    return Kind(int(counts.argmax()))
