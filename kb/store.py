"""The triple store: integer nodes and sorted arrays, memory-mapped.

Entities, types, relations and literals are all nodes, numbered in the order of their ids. A *signed
relation* is `2 * index` from subject to object, and `2 * index + 1` the other way. Edges are sorted
by signed relation, source and target, so a look-up is a binary search and a whole relation is a slice.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from metakbqa.kb import attributes
from metakbqa.kb.arrays import Array, ArrayFolder, Strings, among, distinct, spans
from metakbqa.kb.catalog import TableInfo, table_info
from metakbqa.kb.text import default_label, lexical_form
from metakbqa.kb.values import XSD, Kind

KIND, VERSION = "KB store", 2
ANY = -2  # the type `*`
NOTHING: Array = np.empty(0, np.int32)
MEMO = 1 << 18  # entries kept by each memo of strings or of small sets
SEARCHED = 500  # fewer nodes than this are looked up among a type's members
_SEVERAL = -3  # types, or none


class Unknown(int):
    """An id that the KB lacks. It has no edges, and remembers its spelling."""

    name: str

    def __new__(cls, name: str) -> "Unknown":
        unknown = super().__new__(cls, -1)
        unknown.name = name
        return unknown


class Name(NamedTuple):
    text: str
    language: str
    alias: bool


class Store:
    """An imported KB. Opening it reads next to nothing, and processes share its pages."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.arrays = arrays = ArrayFolder(path, KIND, VERSION)
        self.fingerprint = arrays.digest
        self.ids = Strings(arrays["id_offsets"], arrays["ids"])
        self.size = len(self.ids)
        self.literals: int = arrays.meta["literals"]  # the nodes below this number
        self.relation_nodes: list[int] = arrays["relations"].tolist()
        self._names = Strings(arrays["name_offsets"], arrays["names"])
        self._edge_offsets: list[int] = arrays["edge_offsets"].tolist()
        self._sources, self._targets = arrays["sources"], arrays["targets"]
        self.triples = len(self._sources) // 2
        self._source_view = self._sources.data  # for one key, bisect on a view beats numpy
        self.find = lru_cache(MEMO)(self._find)
        self.names = lru_cache(MEMO)(self._names_of)
        self.relations_of = lru_cache(MEMO)(self._relations_of)
        self.types_of = lru_cache(MEMO)(self._types_of)
        self.members = lru_cache(MEMO)(self._members)
        self.source_types = lru_cache(MEMO)(self._source_types)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def __deepcopy__(self, memo: object) -> "Store":
        return self  # immutable, and gymnasium copies an environment's arguments

    @cached_property
    def tables(self) -> tuple[TableInfo, ...]:
        """The tables that were imported. A graph has none."""
        return tuple(map(table_info, self.arrays.meta.get("tables", ())))

    def _row(self, table: str, index: int) -> Array:
        offsets = self.arrays[f"{table}_offsets"]
        return self.arrays[table][offsets[index] : offsets[index + 1]] if index >= 0 else NOTHING

    def _find(self, node_id: str) -> int:
        """The node with this id, or an `Unknown`."""
        wanted = node_id.encode(errors="replace")
        at = bisect_left(self.ids, wanted)
        return at if at < self.size and self.ids[at] == wanted else Unknown(node_id)

    def id(self, node: int) -> str:
        """What users see as the node's id: for a literal, its text."""
        if isinstance(node, Unknown):
            return node.name
        return "*" if node == ANY else lexical_form(self.ids.text(node))

    def _names_of(self, node: int) -> tuple[Name, ...]:
        """The node's labels, the preferred one first, then its aliases."""
        if node < 0:
            return ()
        first, last = self.arrays["node_name_offsets"][node : node + 2].tolist()
        languages, tags = self.arrays.meta["languages"], self.arrays["name_tags"][first:last].tolist()
        return tuple(
            Name(self._names.text(first + at), languages[tag >> 1], bool(tag & 1))
            for at, tag in enumerate(tags)
        )

    def label(self, node: int) -> str:
        names = self.names(node)
        if names and not names[0].alias:
            return names[0].text
        return default_label(self.ids.text(node)) if node >= 0 else self.id(node)

    def spellings(self, node: int) -> list[str]:
        """The label, then every other name."""
        return list(dict.fromkeys([self.label(node), *(name.text for name in self.names(node))]))

    @cached_property
    def _relation_indices(self) -> dict[int, int]:
        return {node: index for index, node in enumerate(self.relation_nodes)}

    def relation(self, node: int) -> int:
        """The forward signed relation that a node names, or an `Unknown`."""
        index = self._relation_indices.get(node)
        return Unknown(self.id(node)) if index is None else 2 * index

    def relation_node(self, relation: int) -> int:
        return self.relation_nodes[relation >> 1] if relation >= 0 else relation

    @cached_property
    def valued(self) -> Mapping[str, Array]:
        """The arrays of numbers and dates. Version 1 misread some, so they are read anew from its ids."""
        return self.arrays.arrays if self.arrays.version > 1 else attributes.value_arrays(self.ids)

    @cached_property
    def value_table(self) -> attributes.ValueTable:
        return attributes.ValueTable(self.ids, self.valued, self.literals)

    @cached_property
    def _relation_kinds(self) -> list[Kind]:
        if self.arrays.version > 1 or not len(self.valued["values"]):
            return [Kind(kind) for kind in self.arrays["relation_kinds"].tolist()]
        return [
            self.value_table.relation_kind(self.edges(2 * index)[1])
            for index in range(len(self.relation_nodes))
        ]

    def value_kind(self, relation: int) -> Kind:
        forward = relation >= 0 and not relation & 1
        return self._relation_kinds[relation >> 1] if forward else Kind.ENTITY

    def _bounds(self, relation: int) -> tuple[int, int]:
        offsets = self._edge_offsets
        return (offsets[relation], offsets[relation + 1]) if relation >= 0 else (0, 0)

    def edges(self, relation: int) -> tuple[Array, Array]:
        """The sources and targets of all of a relation's edges."""
        first, last = self._bounds(relation)
        return self._sources[first:last], self._targets[first:last]

    def tallies(self, relation: int) -> tuple[Array, Array, Array]:
        """The source, target and number of each further copy of an edge. A target of -1 is an empty list."""
        if relation < 0 or "tally_offsets" not in self.arrays.arrays:
            return NOTHING, NOTHING, NOTHING
        rows = np.arange(*self.arrays["tally_offsets"][relation >> 1 : (relation >> 1) + 2])
        sources, targets = self.arrays["tally_sources"][rows], self.arrays["tally_targets"][rows]
        real = targets >= 0
        return (targets[real], sources[real], rows[real]) if relation & 1 else (sources, targets, rows)

    def neighbours(self, node: int, relation: int) -> Array:
        first, last = self._bounds(relation)
        first = bisect_left(self._source_view, node, first, last)
        return self._targets[first : bisect_right(self._source_view, node, first, last)]

    def edges_from(self, nodes: Array, relation: int) -> tuple[Array, Array]:
        """The sources and targets of the relation's edges that start at the nodes."""
        sources, targets = self.edges(relation)
        if len(nodes) * 40 > len(sources) + self.size // 16:  # one scan beats so many searches
            wanted = np.zeros(self.size, bool)
            wanted[nodes[nodes >= 0]] = True
            rows = np.flatnonzero(wanted.take(sources))
            return sources.take(rows), targets.take(rows)
        first = sources.searchsorted(nodes)
        rows = spans(first, sources.searchsorted(nodes, "right") - first)
        return sources[rows], targets[rows]

    def _relations_of(self, node: int) -> frozenset[int]:
        """The signed relations with an edge from the node."""
        return frozenset(self._row("node_relations", node).tolist())

    def relations_from(self, nodes: Array) -> frozenset[int]:
        offsets = self.arrays["node_relations_offsets"]
        rows = spans(offsets[nodes], offsets[nodes + 1] - offsets[nodes])
        return frozenset(distinct(self.arrays["node_relations"][rows]).tolist())

    @cached_property
    def types(self) -> dict[int, int]:
        """Each type's node, and its row in the table of members."""
        return {node: row for row, node in enumerate(self.arrays["types"].tolist())}

    def _types_of(self, node: int) -> frozenset[int]:
        return frozenset(self._row("node_types", node).tolist())

    def _members(self, type_: int) -> Array:
        """The entities of a type. Those of `*` are the subjects and objects, less the literals."""
        if type_ == ANY:
            linked = np.flatnonzero(np.diff(self.arrays["node_relations_offsets"]))
            return linked[linked >= self.literals].astype(np.int32)
        return self._row("members", self.types.get(type_, -1))

    def has_type(self, nodes: Array, type_: int) -> Array:
        """A mask of the nodes that are of the type."""
        if type_ == ANY:
            return np.ones(len(nodes), bool)
        if len(nodes) < SEARCHED:
            return among(nodes, self.members(type_))
        sole = self._sole_types.take(nodes)
        mask, mixed = sole == type_, np.flatnonzero(sole == _SEVERAL)
        mask[mixed] = among(nodes[mixed], self.members(type_))
        return np.asarray(mask)

    @cached_property
    def _sole_types(self) -> Array:
        """Each node's type if it has just one, since scattered searches would miss the CPU's cache."""
        offsets = self.arrays["node_types_offsets"]
        sole, typed = np.full(self.size, _SEVERAL, np.int32), np.diff(offsets) == 1
        sole[typed] = self.arrays["node_types"][offsets[:-1][typed]]
        return sole

    def _source_types(self, relation: int) -> frozenset[int]:
        """The types that the relation leads from, anywhere in the KB, and `*`."""
        return frozenset([ANY, *self._row("source_types", relation).tolist()])

    def leads_to(self, relation: int, type_: int) -> bool:
        return type_ in self.source_types(relation ^ 1)

    def values(self, nodes: Array, as_written: bool = False) -> tuple[Array, Array]:
        """Each node's `Kind`, and its value if that is a number or date: in UTC, or else as written."""
        return self.value_table.kinds(nodes), self.value_table.values(nodes, as_written)

    @cached_property
    def _units(self) -> tuple[Array, Array]:
        tags, bounds = attributes.datatypes(self.ids)
        units = ["" if tag.startswith((XSD, "@")) else default_label(tag) for tag in tags]
        return np.array([*units, ""], object), np.array(bounds[1:], np.int32)

    def units(self, nodes: Array) -> dict[str, int]:
        """Each unit that the nodes have, with one of them. A unit is a datatype outside XML Schema, or ""."""
        names, bounds = self._units
        if not any(names):
            return dict.fromkeys([""], int(nodes[0])) if len(nodes) else {}
        tags, first = np.unique(bounds.searchsorted(nodes, "right"), return_index=True)
        return dict(zip(names[tags].tolist(), nodes[first].tolist(), strict=True))

    def summary(self) -> dict[str, int]:
        return {
            "triples": self.triples,
            "entities": self.arrays.meta["entities"],
            "relations": len(self.relation_nodes),
            "types": len(self.types),
            "literals": self.literals,
            "names": len(self._names),
            "bytes": self.arrays.nbytes,
        }
