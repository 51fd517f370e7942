"""Turns batches of string triples into the arrays of a store.

Strings wait in Arrow columns, at a few bytes each, where Python objects would take ten times that.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import (
    Array,
    ArrayWriter,
    among,
    distinct,
    offsets_of,
    run_starts,
    spans,
    write_arrays,
)
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import KIND, VERSION
from metakbqa.kb.terms import SUBCLASS
from metakbqa.kb.text import LITERAL, default_label, search_key
from metakbqa.kb.values import DAY, NUMBER, Kind, value_of

BATCH = 200_000

_ID_COLUMNS = ("subject", "object", "instance", "type", "named")

# Arrow's own allocator keeps what it frees, where numpy cannot reuse it.
pa.set_memory_pool(pa.system_memory_pool())


def _pack(high: Array, low: Array) -> Array:
    """Pairs of nodes as single integers that sort as the pairs do."""
    packed = high.astype(np.int64)
    packed <<= 32
    packed |= low
    return packed


def _unpack(packed: Array) -> tuple[Array, Array]:
    return (packed >> 32).astype(np.int32), packed.astype(np.int32)


def _row_offsets(rows: Array, count: int) -> Array:
    return offsets_of(np.bincount(rows, minlength=count))


def _write_strings(out: ArrayWriter, name: str, strings: Any) -> None:
    flat = strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings
    _, offsets, blob = flat.buffers()
    ends: Array = np.frombuffer(offsets, np.int64, len(flat) + 1) if len(flat) else np.zeros(1, np.int64)
    data = np.frombuffer(blob or b"", np.uint8, ends[-1])
    out.add(**{f"{name}_offsets": ends, f"{name}s": data})


def _strings(texts: Sequence[str]) -> Any:
    return pa.array(texts, pa.large_string())


def _chunked(chunks: list[Any]) -> Any:
    return pa.chunked_array(chunks, pa.large_string())


class Builder:
    """Collects facts, types and names in any order, then writes a store that does not depend on it."""

    def __init__(self, language: str = "en") -> None:
        self._language = language.lower()
        self._ids: dict[str, list[Any]] = {column: [] for column in _ID_COLUMNS}
        self._relations: dict[str, int] = {}
        self._fact_relations: list[Array] = []
        self._names: list[Any] = []
        self._tags: dict[tuple[str, bool], int] = {}
        self._name_tags: list[Array] = []

    def add_facts(self, subjects: Sequence[str], relations: Sequence[str], objects: Sequence[str]) -> None:
        encoded = _strings(relations).dictionary_encode()
        known = self._relations
        codes = [known.setdefault(name, len(known)) for name in encoded.dictionary.to_pylist()]
        self._fact_relations.append(np.array(codes, np.int32)[encoded.indices.to_numpy()])
        self._ids["subject"].append(_strings(subjects))
        self._ids["object"].append(_strings(objects))

    def add_types(self, instances: Sequence[str], types: Sequence[str]) -> None:
        self._ids["instance"].append(_strings(instances))
        self._ids["type"].append(_strings(types))

    def add_names(
        self, nodes: Sequence[str], texts: Sequence[str], language: str = "", alias: bool = False
    ) -> None:
        tag = self._tags.setdefault((language.lower(), alias), len(self._tags))
        self._ids["named"].append(_strings(nodes))
        self._names.append(_strings(texts))
        self._name_tags.append(np.full(len(nodes), tag, np.int32))

    def write(self, path: Path) -> None:
        if not self._relations:
            raise InputError("the KB has no facts: found no triple other than types and labels")
        with write_arrays(path, KIND, VERSION) as out:
            ids, nodes = self._number()
            size = len(ids)
            _write_strings(out, "id", ids)
            kinds = _write_values(out, ids)
            relations = np.sort(nodes["relation"])
            order = relations.searchsorted(nodes["relation"]).astype(np.int32)
            facts = order[np.concatenate(self._fact_relations)], nodes.pop("subject"), nodes.pop("object")
            self._fact_relations.clear()
            is_subclass = facts[0] == (
                order[self._relations[SUBCLASS]] if SUBCLASS in self._relations else -1
            )
            typing = _inherit(
                nodes.pop("instance"), nodes.pop("type"), facts[1][is_subclass], facts[2][is_subclass]
            )
            instances, types = _write_types(out, typing, size)
            del typing
            linked = _write_edges(out, facts, len(relations), kinds, (instances, types))
            linked[instances] = True
            del facts, instances, types
            out.add(relations=relations)
            out.meta["entities"] = int(linked[out.meta["literals"] :].sum())
            self._write_names(out, ids, nodes["named"])

    def _number(self) -> tuple[Any, dict[str, Array]]:
        """All ids in order, and each column as positions in that order."""
        columns = self._ids | {"relation": [_strings(list(self._relations))]}
        lengths = [sum(map(len, chunks)) for chunks in columns.values()]
        encoded = _chunked([chunk for chunks in columns.values() for chunk in chunks]).dictionary_encode()
        for chunks in columns.values():
            chunks.clear()
        ids = encoded.chunks[-1].dictionary
        order = pc.sort_indices(ids).to_numpy()
        rank = np.empty(len(ids), np.int32)
        rank[order] = np.arange(len(ids), dtype=np.int32)
        numbered = np.concatenate([rank[chunk.indices.to_numpy()] for chunk in encoded.chunks])
        parts = np.split(numbered, np.cumsum(lengths)[:-1])
        return ids.take(order), {name: part.copy() for name, part in zip(columns, parts, strict=True)}

    def _preference(self, tag: tuple[str, bool]) -> tuple[bool, bool, bool, bool, str]:
        language, alias = tag
        wanted = self._language
        return alias, language != wanted, language.split("-")[0] != wanted, language != "", language

    def _write_names(self, out: ArrayWriter, ids: Any, named: Array) -> None:
        preferred = sorted(self._tags, key=self._preference)
        languages = sorted({language for language, _ in preferred})
        ranks = np.array([preferred.index(tag) for tag in self._tags], np.int32)
        codes = np.array([2 * languages.index(tag) + alias for tag, alias in preferred], np.uint16)
        table = pa.table(
            {
                "node": named,
                "rank": ranks[np.concatenate([named[:0], *self._name_tags])],
                "text": _chunked(self._names),
            }
        )
        self._names.clear()
        table = table.sort_by([(column, "ascending") for column in table.column_names])
        named, rank, texts = table["node"].to_numpy(), table["rank"].to_numpy(), table["text"]
        fresh = run_starts(named) | run_starts(rank)
        if not fresh.all():
            fresh[1:] |= pc.not_equal(texts[1:], texts[:-1]).to_numpy()
            named, rank, texts = named[fresh], rank[fresh], texts.filter(fresh)
        del table
        _write_strings(out, "name", texts)
        out.add(node_name_offsets=_row_offsets(named, len(ids)), name_tags=codes[rank])
        out.meta["languages"] = languages

        keys = [
            _strings([search_key(text) for text in texts[at : at + BATCH].to_pylist()])
            for at in range(0, len(texts), BATCH)
        ]
        del texts
        unlabelled = np.ones(len(ids), bool)
        unlabelled[named[codes[rank] & 1 == 0]] = False
        rest = np.flatnonzero(unlabelled).astype(np.int32)
        for at in range(0, len(rest), BATCH):
            batch = ids.take(rest[at : at + BATCH]).to_pylist()
            keys.append(_strings([search_key(default_label(node_id)[:200]) for node_id in batch]))
        index = pa.table({"key": _chunked(keys).combine_chunks(), "node": np.concatenate([named, rest])})
        keys.clear()
        index = index.sort_by("key")
        _write_strings(out, "key", index["key"])
        out.add(key_nodes=index["node"].to_numpy())


def _write_values(out: ArrayWriter, ids: Any) -> Array:
    """Writes the numbers and dates, and returns every node's kind."""
    literals = int(pc.sum(pc.starts_with(ids, LITERAL)).as_py())
    pattern = f"^(?:{LITERAL}[^@].*{LITERAL}.*|{NUMBER}|{DAY})$"
    maybe = np.flatnonzero(pc.match_substring_regex(ids, pattern).to_numpy(zero_copy_only=False))
    read = np.array([value_of(node_id) for node_id in ids.take(maybe).to_pylist()]).reshape(-1, 2)
    valued = ~np.isnan(read[:, 1])
    kinds = np.zeros(len(ids), np.uint8)
    kinds[:literals] = Kind.STRING
    kinds[maybe] = read[:, 0]
    out.add(
        value_nodes=maybe[valued].astype(np.int32), value_kinds=kinds[maybe[valued]], values=read[valued, 1]
    )
    out.meta["literals"] = literals
    return kinds


def _inherit(instances: Array, types: Array, children: Array, parents: Array) -> Array:
    """The distinct (instance, type) pairs, with those that subclass links imply. Cycles are fine."""
    children, parents = _unpack(distinct(_pack(children, parents)))
    known = fresh = distinct(_pack(instances, types))
    while len(fresh) and len(children):
        instances, types = _unpack(fresh)
        first = children.searchsorted(types)
        counts = children.searchsorted(types, "right") - first
        fresh = distinct(_pack(np.repeat(instances, counts), parents[spans(first, counts)]))
        fresh = fresh[~among(fresh, known)]
        known = np.sort(np.concatenate([known, fresh]))
    return known


def _write_types(out: ArrayWriter, typing: Array, size: int) -> tuple[Array, Array]:
    instances, types = _unpack(typing)
    by_type, members = _unpack(np.sort(_pack(types, instances)))
    starts = np.flatnonzero(run_starts(by_type))
    out.add(node_types_offsets=_row_offsets(instances, size), node_types=types)
    out.add(types=by_type[starts], members_offsets=np.append(starts, len(members)), members=members)
    return instances, types


def _write_edges(
    out: ArrayWriter, facts: tuple[Array, Array, Array], count: int, kinds: Array, typing: tuple[Array, Array]
) -> Array:
    """Writes both directions and the schema, and returns a mask of the nodes that have an edge."""
    relations, subjects, objects = facts
    order, bounds = np.argsort(relations, kind="stable"), _row_offsets(relations, count)
    type_offsets = _row_offsets(typing[0], len(kinds))
    sources: list[Array] = []
    targets, starters, source_types, relation_kinds = [], [], [], []
    for relation in range(count):
        rows = order[bounds[relation] : bounds[relation + 1]]
        for ends in ((subjects[rows], objects[rows]), (objects[rows], subjects[rows])):
            source, target = _unpack(distinct(_pack(*ends)))
            nodes = source[run_starts(source)]
            first = type_offsets[nodes]
            source_types.append(distinct(typing[1][spans(first, type_offsets[nodes + 1] - first)]))
            starters.append(_pack(nodes, np.array([len(sources)])))
            sources.append(source)
            targets.append(target)
        relation_kinds.append(np.bincount(kinds[targets[-2]]).argmax())
    del order
    out.add(edge_offsets=offsets_of([len(part) for part in sources]), sources=np.concatenate(sources))
    out.add(targets=np.concatenate(targets), relation_kinds=np.array(relation_kinds, np.uint8))
    del sources, targets
    out.add(
        source_types_offsets=offsets_of([len(part) for part in source_types]),
        source_types=np.concatenate(source_types),
    )
    pairs = np.concatenate(starters)
    del starters
    pairs.sort()
    nodes, signed = _unpack(pairs)
    del pairs
    offsets = _row_offsets(nodes, len(kinds))
    out.add(node_relations_offsets=offsets, node_relations=signed)
    return np.diff(offsets) > 0
