"""A store's values: which nodes are numbers or dates, and what kind of value each relation leads to."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise

import numpy as np

from metakbqa.kb.arrays import Array, Strings, among
from metakbqa.kb.text import LITERAL, lexical_form
from metakbqa.kb.values import Date, Kind, is_missing, value_of

BATCH = 200_000
VECTORISED = 1000  # fewer ids are read sooner than Arrow is set up
DENSE_SHARE = 1000  # for more than one node in so many, an array with every node soon beats searching


def datatypes(ids: Strings) -> tuple[list[str], list[int]]:
    """Literals sort by datatype or language: each of those, and where each one starts and the last ends."""
    tags, bounds = [], [0]
    while bounds[-1] < len(ids) and (first := ids.text(bounds[-1])).startswith(LITERAL):
        tags.append(first.split(LITERAL, 2)[1])
        bounds.append(bisect_left(ids, f"{LITERAL}{tags[-1]}\x02".encode()))
    return tags, bounds


def _candidates(ids: Strings) -> Iterator[tuple[str, int, int]]:
    """Batches of the nodes whose text starts as a value's does, in order, each with its ids' prefix."""
    for prefix in (*(f"{LITERAL}{tag}{LITERAL}" for tag in datatypes(ids)[0]), ""):
        for texts in (("\t", ":"), ("INF", "ING")):
            first, last = (bisect_left(ids, (prefix + text).encode()) for text in texts)
            yield from ((prefix, *bounds) for bounds in pairwise([*range(first, last, BATCH), last]))


def _read(ids: Strings, prefix: str, first: int, last: int) -> tuple[Array, Array, Array]:
    """Each node's `Kind` if it is a number or date, its value, and its value as written."""
    kinds, values, rest = np.zeros(last - first, np.uint8), np.zeros(last - first), np.arange(last - first)
    if last - first >= VECTORISED:
        from metakbqa.kb.plain_values import read_plain

        kinds, values, rest = read_plain(ids, prefix, first, last)
    written = values.copy()
    for at in rest.tolist():
        if isinstance(value := value_of(ids.text(first + at)), Date):
            kinds[at], values[at], written[at] = (
                Kind.DATE,
                math.floor(value.instant),
                math.floor(value.written),
            )
        elif value is not None:
            kinds[at], values[at], written[at] = Kind.NUMBER, value, value
    return kinds, values, written


def value_arrays(ids: Strings) -> dict[str, Array]:
    """`values` are floats that never sort against the exact values, but may tie where those differ."""
    parts = [(np.empty(0, np.int32), np.empty(0, np.uint8), np.empty(0), np.empty(0))]
    for prefix, first, last in _candidates(ids):
        kinds, values, written = _read(ids, prefix, first, last)
        found = np.flatnonzero(kinds)
        parts.append(((first + found).astype(np.int32), kinds[found], values[found], written[found]))
    nodes, kinds, values, written = map(np.concatenate, zip(*parts, strict=True))
    arrays = {"value_nodes": nodes, "value_kinds": kinds, "values": values}
    return arrays | ({"written_values": written} if (written != values).any() else {})


def are_years(kinds: Array, values: Array) -> Array:
    """A mask of the numbers that stand for years when they are among dates."""
    return np.asarray(
        (kinds == Kind.NUMBER) & (values >= 1000) & (values <= 9999) & (values == values.round())
    )


class ValueTable:
    """Looks nodes up in the arrays of `value_arrays`."""

    def __init__(self, ids: Strings, arrays: Mapping[str, Array], literals: int) -> None:
        self._ids, self._arrays, self._literals = ids, arrays, literals
        self._dense = cache(self._by_node)

    def _unvalued(self, name: str, nodes: Array) -> Array:
        if name == "value_kinds":
            return np.asarray((nodes < self._literals) * np.uint8(Kind.STRING))
        return np.full(len(nodes), np.nan)

    def _by_node(self, name: str) -> Array:
        """An array's entry for every node. Two more at its end serve the negative ones."""
        nodes = np.arange(len(self._ids) + 2, dtype=np.int32)
        nodes[-2:] = -1
        dense = self._unvalued(name, nodes)
        dense[self._arrays["value_nodes"]] = self._arrays[name]
        return dense

    def _look_up(self, name: str, nodes: Array) -> Array:
        if len(nodes) * DENSE_SHARE > len(self._ids):
            return np.asarray(self._dense(name).take(nodes))
        valued, entries = self._arrays["value_nodes"], self._unvalued(name, nodes)
        found = among(nodes := nodes.astype(valued.dtype, copy=False), valued)
        entries[found] = self._arrays[name][valued.searchsorted(nodes[found])]
        return entries

    def kinds(self, nodes: Array) -> Array:
        return self._look_up("value_kinds", nodes)

    def values(self, nodes: Array, as_written: bool = False) -> Array:
        """NaN for a node that is no number or date."""
        return self._look_up(
            "written_values" if as_written and "written_values" in self._arrays else "values", nodes
        )

    def relation_kind(self, targets: Array) -> Kind:
        """The commonest kind among a relation's objects, leaving out the marks for a missing value."""
        kinds = self.kinds(targets)
        counts = np.array([np.count_nonzero(kinds == kind.value) for kind in Kind])
        if (
            counts[Kind.DATE]
            and counts[Kind.NUMBER]
            and are_years(kinds, self.values(targets)).sum() == counts[Kind.NUMBER]
        ):
            counts[Kind.NUMBER], counts[Kind.DATE] = 0, counts[Kind.NUMBER] + counts[Kind.DATE]
        if 0 < counts[Kind.NUMBER] + counts[Kind.DATE] < len(targets):
            others, uses = np.unique(
                targets[(kinds != Kind.NUMBER) & (kinds != Kind.DATE)], return_counts=True
            )
            for at in np.argsort(-uses, kind="stable")[:50].tolist():
                if is_missing(lexical_form(self._ids.text(others[at]))):
                    counts[Kind.STRING if others[at] < self._literals else Kind.ENTITY] -= uses[at]
        return Kind(int(counts.argmax()))
