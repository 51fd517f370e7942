"""Draws entities, hops and attributes from a KB of any size."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from random import Random
from typing import NamedTuple, TypeVar

from metakbqa.envs.language.graph import Graph
from metakbqa.kb.arrays import Array
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import ANY, MEMO
from metakbqa.kb.values import Kind
from metakbqa.kb.vocabulary import Vocabulary

T = TypeVar("T")
LARGE = 50_000  # members or edges: a program that scans more takes milliseconds
_SAMPLED = 200
_LETTER = re.compile(r"[^\W\d]")
_MAX_NAME = 60  # characters


class NoLuck(Exception):  # noqa: N818 (not an error: the generator just draws again)
    """This draw leads to no question."""


def need(condition: object) -> None:
    if not condition:
        raise NoLuck


class Hop(NamedTuple):
    """The things of a type that a signed relation leads to."""

    relation: int
    type: int


def _spread(nodes: Array) -> Array:
    return nodes[:: len(nodes) // _SAMPLED + 1]


class Sampler:
    def __init__(self, graph: Graph, random: Random) -> None:
        self.graph, self.kb, self.random = graph, graph.kb, random
        kb, self._index = graph.kb, LabelIndex(graph.kb)
        self._vocabulary = vocabulary = Vocabulary(kb)
        unworded = vocabulary.axioms | vocabulary.names
        forward = [
            r for r in range(0, 2 * len(kb.relation_nodes), 2) if r not in unworded and len(kb.edges(r)[0])
        ]
        self.attributes = [r for r in forward if kb.value_kind(r) != Kind.ENTITY]
        self.links = [r + back for r in forward if kb.value_kind(r) == Kind.ENTITY for back in (0, 1)]
        self._relations = self.attributes + self.links
        self._attributes, self._links = frozenset(self.attributes), frozenset(self.links)
        self._is_labelled = any(
            kb.names(node) for r in forward[:50] if self._is_thing(node := int(kb.edges(r)[0][-1]))
        )
        self.is_symmetric, self.is_single = cache(self._is_symmetric), cache(self._is_single)
        self.is_only_link, self.covers = cache(self._is_only_link), cache(self._covers)
        self.is_thing, self.is_named = lru_cache(MEMO)(self._is_thing), lru_cache(MEMO)(self._is_named)
        self.types_of, self.links_of = lru_cache(MEMO)(self._types_of), lru_cache(MEMO)(self._links_of)
        self.attributes_of = lru_cache(MEMO)(self._attributes_of)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def any(self, *choices: T) -> T:
        return self.one(choices)

    def one(self, choices: Sequence[T]) -> T:
        need(choices)
        return choices[int(self.random.random() * len(choices))]

    def pick(self, nodes: Array) -> int:
        need(len(nodes))
        return int(nodes[int(self.random.random() * len(nodes))])

    def afford(self, size: int) -> None:
        """Lets through a share of the draws that must scan so many rows, the smaller the more there are."""
        need(size <= LARGE or self.chance(LARGE / size / 10))

    def _is_thing(self, node: int) -> bool:
        return node >= self.kb.literals and not self._vocabulary.is_schema(node)

    def _is_named(self, node: int) -> bool:
        """Whether a question can call the node by a name that nothing else of its type has."""
        kb = self.kb
        label, names = kb.label(node), kb.names(node)
        if (
            not self.is_thing(node)
            or len(label) > _MAX_NAME
            or not label.isprintable()
            or not _LETTER.search(label)
        ):
            return False
        if not names or names[0].alias:  # its id must do, and among labelled things one with digits is a key
            is_key = re.search(r"[\d#/]" if self._is_labelled else "#", label)
            return not (kb.tables or is_key or kb.id(node).startswith("_:"))
        types = kb.types_of(node)
        return not any(
            other != node
            and other >= kb.literals
            and kb.types_of(other) == types
            and kb.label(other) == label
            for other in self._index.named(label)[:20]
            if not self._vocabulary.is_name(other)
        )

    def _types_of(self, node: int) -> list[int]:
        return sorted(self.kb.types_of(node) - self._vocabulary.meta_types) or [ANY]

    def _links_of(self, node: int) -> list[int]:
        return sorted(self.kb.relations_of(node) & self._links)

    def _attributes_of(self, node: int) -> list[int]:
        return sorted(self.kb.relations_of(node) & self._attributes)

    def type_of(self, node: int) -> int:
        return self.one(self.types_of(node))

    def _is_symmetric(self, relation: int) -> bool:
        sources, targets = (_spread(ends).tolist() for ends in self.kb.edges(relation))
        mirrored = sum(a in self.kb.neighbours(b, relation) for a, b in zip(sources, targets, strict=True))
        return bool(mirrored > 0.9 * len(sources))

    def _is_single(self, relation: int) -> bool:
        """Whether most sources have just one target."""
        sources = self.kb.edges(relation)[0][:2000]
        return bool((sources[1:] == sources[:-1]).sum() <= 0.15 * len(sources))

    def _covers(self, relation: int, type_: int) -> bool:
        """Whether the relation leads to this type alone, so that naming the type adds no condition."""
        return bool(self.kb.has_type(_spread(self.kb.edges(relation)[1]), type_).all())

    def _is_only_link(self, source_type: int, hop: Hop) -> bool:
        """Whether this is the relation with by far the most edges between the two types."""
        kb, sizes = self.kb, dict[int, float]()
        if ANY in (source_type, hop.type) or source_type == hop.type:
            return False
        for relation in self.links:
            if source_type in kb.source_types(relation) and kb.leads_to(relation, hop.type):
                sources, targets = kb.edges(relation)
                between = kb.has_type(_spread(sources), source_type) & kb.has_type(_spread(targets), hop.type)
                sizes[relation] = between.mean() * len(sources)
        return bool(6 * sizes.get(hop.relation, 0) > 5 * sum(sizes.values()))

    def source(self, relation: int) -> int:
        node = self.pick(self.kb.edges(relation)[0])
        need(self.is_thing(node))
        return node

    def thing(self) -> int:
        """An entity of a type that has many relations, more likely than of one that has many members."""
        return self.source(self.one(self._relations))

    def step(self, node: int, relation: int) -> tuple[Hop, int]:
        target = self.pick(self.kb.neighbours(node, relation))
        need(self.is_thing(target))
        return Hop(relation, self.type_of(target)), target

    def onward(self, node: int) -> tuple[Hop, int]:
        """A hop from the node, and one of its targets."""
        return self.step(node, self.one(self.links_of(node)))

    def edge(self, relation: int | None = None) -> tuple[int, Hop, int]:
        """A source, a hop and one of its targets."""
        relation = self.one(self.links) if relation is None else relation
        source = self.source(relation)
        return source, *self.step(source, relation)

    def peer(self, node: int, relation: int) -> int:
        """Another of the node's type that has the relation."""
        peer = self.source(relation)
        need(peer != node and not set(self.types_of(peer)).isdisjoint(self.types_of(node)))
        return peer
