"""Draws entities, hops and attributes from a KB of any size, for the generator."""

from functools import cache
from random import Random

from metakbqa.data.phrasing import Hop
from metakbqa.envs.graph import Graph
from metakbqa.kb.arrays import Array
from metakbqa.kb.store import ANY
from metakbqa.kb.values import Kind
from metakbqa.kb.vocabulary import Vocabulary


class NoLuck(Exception):  # noqa: N818 (not an error: the generator just draws again)
    """This draw leads to no question."""


class Sampler:
    def __init__(self, graph: Graph, random: Random) -> None:
        self.graph, self.kb, self.random = graph, graph.kb, random
        self._vocabulary = vocabulary = Vocabulary(self.kb)
        unworded = vocabulary.axioms | vocabulary.names
        forward = [r for r in range(0, 2 * len(self.kb.relation_nodes), 2) if r not in unworded]
        self.types = [type_ for type_ in self.kb.types if type_ not in vocabulary.meta_types]
        self.attributes = [r for r in forward if self.kb.value_kind(r) != Kind.ENTITY]
        self.links = [r + back for r in forward if r not in self.attributes for back in (0, 1)]
        self.symmetric = cache(self._symmetric)
        self.is_only_link = cache(self._is_only_link)

    def pick(self, choices: Array | list[int]) -> int:
        if not len(choices):
            raise NoLuck
        return int(choices[self.random.randrange(len(choices))])

    def type_of(self, node: int) -> int:
        return self.pick(sorted(self.kb.types_of(node) - self._vocabulary.meta_types) or [ANY])

    def _symmetric(self, relation: int) -> bool:
        sources, targets = (ends[:: len(ends) // 50 + 1].tolist() for ends in self.kb.edges(relation))
        return sum(
            source in self.kb.neighbours(target, relation)
            for source, target in zip(sources, targets, strict=True)
        ) > 0.9 * len(sources)

    def _is_only_link(self, source_type: int, hop: Hop) -> bool:
        """Whether this is the relation with by far the most edges between the two types."""
        kb = self.kb
        if ANY in (source_type, hop.type) or source_type == hop.type:
            return False
        sizes = {
            r: len(self.graph.table(source_type, r, hop.type).pairs)
            for r in self.links
            if source_type in kb.source_types(r) and kb.leads_to(r, hop.type)
        }
        return 3 * sizes.get(hop.relation, 0) > 2 * sum(sizes.values())

    def edge(self, relation: int | None = None) -> tuple[int, Hop, int]:
        """A source, a hop and one of its targets."""
        relation = self.pick(self.links) if relation is None else relation
        sources, targets = self.kb.edges(relation)
        at = self.random.randrange(len(sources))
        if self._vocabulary.is_schema(int(sources[at])):
            raise NoLuck
        return int(sources[at]), Hop(relation, self.type_of(int(targets[at]))), int(targets[at])

    def onward(self, node: int) -> tuple[Hop, int]:
        """A hop from the node, and one of its targets."""
        relation = self.pick(sorted(self.kb.relations_of(node).intersection(self.links)))
        target = self.pick(self.kb.neighbours(node, relation))
        return Hop(relation, self.type_of(target)), target

    def peer(self, node: int, hop: Hop, target: int) -> int:
        """Another source for the hop: often one that shares the target, at times any of the same type."""
        chance, type_ = self.random.random(), self.type_of(node)
        if chance < 0.1 and type_ != ANY:
            peer = self.pick(self.kb.members(type_))
        else:
            peer = self.pick(
                self.kb.neighbours(target, hop.relation ^ 1)
                if chance < 0.6
                else self.kb.edges(hop.relation)[0]
            )
        if peer == node:
            raise NoLuck
        return peer

    def attribute_of(self, node: int) -> int:
        return self.pick([a for a in self.attributes if a in self.kb.relations_of(node)])

    def is_single(self, relation: int) -> bool:
        """Whether most sources have just one target."""
        sources = self.kb.edges(relation)[0][:2000]
        return bool((sources[1:] == sources[:-1]).sum() <= 0.15 * len(sources))
