"""Turns batches of string triples into the arrays of a store.

Strings wait in Arrow columns, at a few bytes each, where Python objects would take ten times that.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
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
    run_starts,
    spans,
    write_arrays,
)
from metakbqa.kb.attributes import ValueTable
from metakbqa.kb.edges import BATCH, Edges, chunked, strings
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import KIND, VERSION
from metakbqa.kb.terms import SUBCLASS
from metakbqa.kb.text import LITERAL, default_label
from metakbqa.kb.writer import (
    INDEXED_CHARACTERS,
    Pairs,
    both_ways,
    pack,
    row_offsets,
    sorted_pairs,
    unpack,
    write_edges,
    write_ids,
    write_index,
    write_names,
    write_schema,
    write_types,
)

_ROLES = ("label", "alias", "name")
_ID_COLUMNS = ("subject", "object", "instance", "type", "named", "tally subject", "tally object")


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
            out.notes = list(notes)
            values = write_ids(out, ids, int(pc.sum(pc.starts_with(ids, LITERAL)).as_py()))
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
            type_offsets = write_types(out, typing, distinct(typing[1]), size)
            linked = _write_relations(out, facts, relations, (type_offsets, typing[1]), values)
            linked[typing[0]] = True
            del facts, typing, type_offsets, values
            out.meta["entities"] = int(linked[out.meta["literals"] :].sum())
            self._write_names(out, ids, nodes["named"])

    def _number(self) -> tuple[Any, dict[str, Array]]:
        """All ids in order, and each column as positions in that order."""
        columns = self._ids | {"relation": [strings(list(self._relations))]}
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
        rows = np.lexsort((pack(subjects, targets + 1), relations))
        if len(rows := rows[relations[rows] >= 0]):  # a relation without any edge is not in the store
            out.add(tally_offsets=row_offsets(relations[rows], len(order)))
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
        write_names(out, named, texts, codes[rank], languages, len(ids))
        unlabelled = np.ones(len(ids), bool)
        unlabelled[named[codes[rank] & 1 == 0]] = False
        unlabelled[by_fact] = True  # `:ada foaf:name "Lady Lovelace"` is still found as Ada
        rest = np.flatnonzero(unlabelled).astype(np.int32)
        defaults = (
            strings(
                [
                    default_label(node_id)[:INDEXED_CHARACTERS]
                    for node_id in ids.take(rest[at : at + BATCH]).to_pylist()
                ]
            )
            for at in range(0, len(rest), BATCH)
        )
        write_index(out, chain([texts], defaults), np.concatenate([named, rest]))


def _without_echoes(names: Any, is_alias: Array) -> Any:
    labels, aliases = names.filter(~is_alias), names.filter(is_alias)
    aliases = aliases.join(labels.select(["node", "text"]), ["node", "text"], join_type="left anti")
    return pa.concat_tables([labels, aliases.select(names.column_names)])


def _inherit(instances: Array, types: Array, children: Array, parents: Array) -> Pairs:
    """The distinct (instance, type) pairs, with those that subclass links imply. Cycles are fine."""
    children, parents = unpack(distinct(pack(children, parents)))
    known = fresh = distinct(pack(instances, types))
    while len(fresh) and len(children):
        instances, types = unpack(fresh)
        first = children.searchsorted(types)
        counts = children.searchsorted(types, "right") - first
        fresh = distinct(pack(np.repeat(instances, counts), parents[spans(first, counts)]))
        fresh = fresh[~among(fresh, known)]
        known = np.sort(np.concatenate([known, fresh]))
    return unpack(known)


def _write_relations(
    out: ArrayWriter, facts: tuple[Array, Array, Array], nodes: Array, typing: Pairs, values: ValueTable
) -> Array:
    """Writes both directions and the schema, and returns a mask of the nodes that have an edge.

    `typing` has where each node's types start, and those types.
    """
    (relations, subjects, objects), (offsets, types) = facts, typing
    source_types, kinds = [], []

    def signed() -> Iterator[Pairs]:
        order = np.argsort(relations, kind="stable")
        for rows in np.split(order, row_offsets(relations, len(nodes))[1:-1]):
            forward = sorted_pairs(subjects[rows], objects[rows])
            kinds.append(values.relation_kind(forward[1]))
            for sources, targets in both_ways([forward]):
                starters = sources[run_starts(sources)]
                first = offsets[starters]
                source_types.append(distinct(types[spans(first, offsets[starters + 1] - first)]))
                yield sources, targets

    linked = write_edges(out, signed(), len(offsets) - 1)
    write_schema(out, nodes, kinds, source_types)
    return linked
