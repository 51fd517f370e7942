"""Turns batches of string triples into the arrays of a store.

Strings wait in Arrow columns, at a few bytes each, where Python objects would take ten times that.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import (
    Array,
    ArrayWriter,
    Strings,
    among,
    distinct,
    offsets_of,
    run_starts,
    spans,
    write_arrays,
)
from metakbqa.kb.attributes import relation_kind, value_arrays
from metakbqa.kb.catalog import TableInfo
from metakbqa.kb.edges import BATCH, Edges, chunked, strings
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import KIND, VERSION
from metakbqa.kb.terms import SUBCLASS
from metakbqa.kb.text import LITERAL, default_label, search_key
from metakbqa.kb.values import Kind

_ROLES = ("label", "alias", "name")
_ID_COLUMNS = ("subject", "object", "instance", "type", "named", "tally subject", "tally object")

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


def _write_strings(out: ArrayWriter, name: str, texts: Any) -> Strings:
    flat = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    _, offsets, blob = flat.buffers()
    ends: Array = np.frombuffer(offsets, np.int64, len(flat) + 1) if len(flat) else np.zeros(1, np.int64)
    data = np.frombuffer(blob or b"", np.uint8, ends[-1])
    out.add(**{f"{name}_offsets": ends, f"{name}s": data})
    return Strings(ends, data)


def _codes(names: Sequence[str], known: dict[str, int]) -> Array:
    encoded = strings(names).dictionary_encode()
    codes = [known.setdefault(name, len(known)) for name in encoded.dictionary.to_pylist()]
    return np.asarray(np.array(codes, np.int32)[encoded.indices.to_numpy()])


class Builder:
    """Collects facts, types and names in any order, then writes a store that does not depend on it."""

    def __init__(self, language: str = "en") -> None:
        self._language = language.lower()
        self._ids: dict[str, list[Any]] = {column: [] for column in _ID_COLUMNS}
        self._relations: dict[str, int] = {}
        self._fact_relations: list[Array] = []
        self._tallied: dict[str, int] = {}
        self._tally_codes: list[Array] = []  # twice the relation's, plus 1 if there is an object
        self.tables: list[TableInfo] = []
        self.declared: list[tuple[str, str, str | Kind]] = []  # a relation, and the types at its two ends
        self._names: list[Any] = []
        self._tags: dict[tuple[str, str], int] = {}
        self._name_tags: list[Array] = []

    def _extend(self, column: str, ids: Any) -> None:
        self._ids[column] += ids.chunks if isinstance(ids, pa.ChunkedArray) else [strings(ids)]

    def add_facts(self, subjects: Sequence[str], relations: Sequence[str], objects: Sequence[str]) -> None:
        self._fact_relations.append(_codes(relations, self._relations))
        self._extend("subject", subjects)
        self._extend("object", objects)

    def add_relation(self, relation: str, edges: Edges) -> None:
        self._fact_relations.append(_codes([relation], self._relations).repeat(len(edges.subjects)))
        self._extend("subject", edges.subjects)
        self._extend("object", edges.objects)

    def add_tallies(
        self, subjects: Sequence[str], relations: Sequence[str], objects: Sequence[str | None]
    ) -> None:
        """Each is one more copy of an edge, or without an object a key that has no edge."""
        targets = pa.array(objects, pa.large_string())
        self._tally_codes.append(
            2 * _codes(relations, self._tallied) + targets.is_valid().to_numpy(zero_copy_only=False)
        )
        self._extend("tally subject", subjects)
        self._extend("tally object", targets.drop_null())

    def add_types(self, instances: Sequence[str], types: Sequence[str]) -> None:
        self._extend("instance", instances)
        self._extend("type", types)

    def add_names(
        self, nodes: Sequence[str], texts: Sequence[str], language: str = "", role: str = "label"
    ) -> None:
        """The role is "label", "alias" or "name": a label for a node without one, and else an alias."""
        tag = self._tags.setdefault((language.lower(), role), len(self._tags))
        self._extend("named", nodes)
        self._names.append(strings(texts))
        self._name_tags.append(np.full(len(nodes), tag, np.int32))

    def write(self, path: Path, notes: Sequence[str] = ()) -> None:
        if not self._relations:
            raise InputError("the KB has no facts: found no triple other than types and labels")
        with write_arrays(path, KIND, VERSION) as out:
            ids, nodes = self._number()
            size = len(ids)
            out.notes, out.meta["literals"] = list(notes), int(pc.sum(pc.starts_with(ids, LITERAL)).as_py())
            texts = _write_strings(out, "id", ids)
            out.add(**(values := value_arrays(texts)))
            kind_of = partial(relation_kind, texts, values, out.meta["literals"])
            relations = np.sort(nodes["relation"])
            order = relations.searchsorted(nodes["relation"]).astype(np.int32)
            facts = order[np.concatenate(self._fact_relations)], nodes.pop("subject"), nodes.pop("object")
            self._fact_relations.clear()
            self._write_tallies(out, order, nodes.pop("tally subject"), nodes.pop("tally object"))
            is_subclass = facts[0] == (
                order[self._relations[SUBCLASS]] if SUBCLASS in self._relations else -1
            )
            typing = _inherit(
                nodes.pop("instance"), nodes.pop("type"), facts[1][is_subclass], facts[2][is_subclass]
            )
            tables = dict(zip((table.name for table in self.tables), nodes["table"].tolist(), strict=True))
            instances, types = _write_types(out, typing, size, nodes["table"])
            ends: dict[int, list[int]] = {}
            kinds: dict[int, Kind] = {}
            for name, source, target in self.declared:
                index = int(order[self._relations[name]])
                ends.setdefault(2 * index, []).append(tables[source])
                if isinstance(target, Kind):
                    kinds[index] = target
                else:
                    ends.setdefault(2 * index + 1, []).append(tables[target])
            if self.tables:
                out.meta["tables"] = [asdict(table) for table in self.tables]
            del typing
            linked = _write_edges(out, facts, len(relations), size, (instances, types), kind_of, ends, kinds)
            linked[instances] = True
            del facts, instances, types
            out.add(relations=relations)
            out.meta["entities"] = int(linked[out.meta["literals"] :].sum())
            self._write_names(out, ids, nodes["named"])

    def _number(self) -> tuple[Any, dict[str, Array]]:
        """All ids in order, and each column as positions in that order."""
        columns = self._ids | {"relation": [strings(list(self._relations))]}
        columns["table"] = [strings([table.name for table in self.tables])]
        lengths = [sum(map(len, chunks)) for chunks in columns.values()]
        encoded = chunked([chunk for chunks in columns.values() for chunk in chunks]).dictionary_encode()
        for chunks in columns.values():
            chunks.clear()
        ids = encoded.chunks[-1].dictionary
        order = pc.sort_indices(ids).to_numpy()
        rank = np.empty(len(ids), np.int32)
        rank[order] = np.arange(len(ids), dtype=np.int32)
        numbered = np.concatenate([rank[chunk.indices.to_numpy()] for chunk in encoded.chunks])
        parts = np.split(numbered, np.cumsum(lengths)[:-1])
        return ids.take(order), {name: part.copy() for name, part in zip(columns, parts, strict=True)}

    def _write_tallies(self, out: ArrayWriter, order: Array, subjects: Array, objects: Array) -> None:
        codes = np.concatenate([subjects[:0], *self._tally_codes])
        self._tally_codes.clear()
        indices = [order[self._relations[name]] if name in self._relations else -1 for name in self._tallied]
        relations, targets = np.array(indices, np.int32)[codes >> 1], np.full(len(codes), -1, np.int32)
        targets[codes & 1 == 1] = objects
        rows = np.lexsort((_pack(subjects, targets + 1), relations))
        if len(rows := rows[relations[rows] >= 0]):  # a relation without any edge is not in the store
            out.add(tally_offsets=_row_offsets(relations[rows], len(order)))
            out.add(tally_sources=subjects[rows], tally_targets=targets[rows])

    def _preference(self, tag: tuple[str, bool]) -> tuple[bool, bool, bool, bool, str]:
        language, alias = tag
        wanted, neutral = self._language, language in ("", "mul")  # Wikidata's tag for every language
        return alias, language != wanted, language.split("-")[0] != wanted, not neutral, language

    def _final_tags(
        self, named: Array, tags: Array, roles: Array, size: int
    ) -> tuple[list[tuple[str, bool]], Array]:
        """The pairs of a language and being an alias, the preferred first, and each name's rank there."""
        labelled = np.zeros(size, bool)
        is_label, is_alias, is_name = (roles == at for at in range(len(_ROLES)))
        labelled[named[is_label]] = True
        codes = 2 * tags + (is_alias | (is_name & labelled[named]))
        pairs = [(language, alias) for language, _ in self._tags for alias in (False, True)]
        used = {pairs[code] for code in distinct(codes).tolist()}
        preferred = sorted(
            used | {(language, role == "alias") for language, role in self._tags}, key=self._preference
        )
        return preferred, np.array([preferred.index(p) if p in used else 0 for p in pairs], np.int32)[codes]

    def _write_names(self, out: ArrayWriter, ids: Any, named: Array) -> None:
        tags = np.concatenate([named[:0], *self._name_tags])
        roles = np.array([_ROLES.index(role) for _, role in self._tags], np.int8)[tags]
        preferred, ranks = self._final_tags(named, tags, roles, len(ids))
        by_fact = named[roles == _ROLES.index("name")]
        languages = sorted({language for language, _ in preferred})
        codes = np.array([2 * languages.index(tag) + alias for tag, alias in preferred], np.uint16)
        table = pa.table({"node": named, "rank": ranks, "text": chunked(self._names)})
        if len(by_fact):  # such a name often repeats the label
            table = _without_echoes(table, codes[ranks] & 1 == 1)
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
            strings([search_key(text) for text in texts[at : at + BATCH].to_pylist()])
            for at in range(0, len(texts), BATCH)
        ]
        del texts
        unlabelled = np.ones(len(ids), bool)
        unlabelled[named[codes[rank] & 1 == 0]] = False
        unlabelled[by_fact] = True  # `:ada foaf:name "Lady Lovelace"` is still found as Ada
        rest = np.flatnonzero(unlabelled).astype(np.int32)
        for at in range(0, len(rest), BATCH):
            batch = ids.take(rest[at : at + BATCH]).to_pylist()
            keys.append(strings([search_key(default_label(node_id)[:200]) for node_id in batch]))
        index = pa.table({"key": chunked(keys).combine_chunks(), "node": np.concatenate([named, rest])})
        keys.clear()
        index = index.sort_by("key")
        _write_strings(out, "key", index["key"])
        out.add(key_nodes=index["node"].to_numpy())


def _without_echoes(names: Any, is_alias: Array) -> Any:
    labels, aliases = names.filter(~is_alias), names.filter(is_alias)
    aliases = aliases.join(labels.select(["node", "text"]), ["node", "text"], join_type="left anti")
    return pa.concat_tables([labels, aliases.select(names.column_names)])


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


def _write_types(out: ArrayWriter, typing: Array, size: int, declared: Array) -> tuple[Array, Array]:
    instances, types = _unpack(typing)
    by_type, members = _unpack(np.sort(_pack(types, instances)))
    listed = distinct(np.concatenate([by_type[run_starts(by_type)], declared]))
    starts = by_type.searchsorted(listed)
    out.add(node_types_offsets=_row_offsets(instances, size), node_types=types)
    out.add(types=listed, members_offsets=np.append(starts, len(members)), members=members)
    return instances, types


def _write_edges(
    out: ArrayWriter,
    facts: tuple[Array, Array, Array],
    count: int,
    size: int,
    typing: tuple[Array, Array],
    kind_of: Callable[[Array], Kind],
    declared_types: dict[int, list[int]],
    declared_kinds: dict[int, Kind],
) -> Array:
    """Writes both directions and the schema, and returns a mask of the nodes that have an edge."""
    relations, subjects, objects = facts
    order, bounds = np.argsort(relations, kind="stable"), _row_offsets(relations, count)
    type_offsets = _row_offsets(typing[0], size)
    sources: list[Array] = []
    targets, starters, source_types, relation_kinds = [], [], [], []
    for relation in range(count):
        rows = order[bounds[relation] : bounds[relation + 1]]
        for ends in ((subjects[rows], objects[rows]), (objects[rows], subjects[rows])):
            source, target = _unpack(distinct(_pack(*ends)))
            nodes = source[run_starts(source)]
            first = type_offsets[nodes]
            found = typing[1][spans(first, type_offsets[nodes + 1] - first)]
            source_types.append(
                distinct(np.append(found, np.array(declared_types.get(len(sources), []), np.int32)))
            )
            starters.append(_pack(nodes, np.array([len(sources)])))
            sources.append(source)
            targets.append(target)
        relation_kinds.append(
            kind_of(targets[-2]) if len(rows) else declared_kinds.get(relation, Kind.ENTITY)
        )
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
    offsets = _row_offsets(nodes, size)
    out.add(node_relations_offsets=offsets, node_relations=signed)
    return np.diff(offsets) > 0
