"""Triples grouped by predicate, as Arrow columns of ids: what readers hand over."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

BATCH = 200_000
Triple = tuple[str, str, str]


def strings(texts: Sequence[str]) -> Any:
    return pa.array(texts, pa.large_string())


def chunked(chunks: Iterable[Any]) -> Any:
    return pa.chunked_array(chunks, pa.large_string())


class Edges(NamedTuple):
    subjects: Any
    objects: Any

    @staticmethod
    def of(subjects: Sequence[str], objects: Sequence[str]) -> "Edges":
        return Edges(chunked([strings(subjects)]), chunked([strings(objects)]))

    @staticmethod
    def joined(parts: Iterable["Edges"]) -> "Edges":
        ends = zip(*parts, strict=True)
        return Edges(*(chunked([chunk for column in end for chunk in column.chunks]) for end in ends))

    def pairs(self) -> Iterable[tuple[str, str]]:
        for at in range(0, len(self.subjects), BATCH):
            yield from zip(*(end[at : at + BATCH].to_pylist() for end in self), strict=True)


def subjects_of(graph: Mapping[str, Edges]) -> Any:
    return chunked([chunk for edges in graph.values() for chunk in edges.subjects.chunks])


def replace(column: Any, changed: Mapping[str, str]) -> Any:
    rows = pc.index_in(column, strings(list(changed)))
    return pc.coalesce(pc.take(strings(list(changed.values())), rows), column)


def merged(groups: Iterable[tuple[str, Edges]]) -> dict[str, Edges]:
    parts: dict[str, list[Edges]] = defaultdict(list)
    for predicate, edges in groups:
        parts[predicate].append(edges)
    return {predicate: Edges.joined(listed) for predicate, listed in parts.items()}


def grouped(triples: Iterable[Triple]) -> dict[str, Edges]:
    stream, batches = iter(triples), list[tuple[str, Edges]]()
    while True:
        by_predicate: dict[str, list[str]] = defaultdict(list)
        for subject, predicate, target in islice(stream, BATCH):
            by_predicate[predicate] += subject, target
        if not by_predicate:
            return merged(batches)
        batches += [(name, Edges.of(ends[::2], ends[1::2])) for name, ends in by_predicate.items()]
