"""The look-ups that actions are made of, remembered within a bound on memory."""

from collections.abc import Hashable
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from metakbqa.envs.language.limits import TooLargeError, spend
from metakbqa.envs.language.shapes import Entities, Path, Schema, backwards, nodes_of
from metakbqa.envs.language.tables import NULL, Groups, each_once, union
from metakbqa.kb.arrays import Array, among, distinct, offsets_of, run_starts, spans
from metakbqa.kb.attributes import datatypes
from metakbqa.kb.store import ANY, Store
from metakbqa.kb.text import LITERAL, in_words

CACHE_BYTES = 256 << 20  # for each of selections, groups and indexes
MAX_ROWS = 30_000_000  # that one step may lead to
_ENTRY_BYTES = 400
V = TypeVar("V")


class _Memo(dict[Hashable, V]):
    """Starts afresh when full, which keeps a hit as cheap as a dict's."""

    held = 0

    def keep(self, key: Hashable, value: V, size: int) -> V:
        self.held += size + _ENTRY_BYTES
        if self.held > CACHE_BYTES:
            self.clear()
            self.held = size
        self[key] = value
        return value


def array_of(entities: Entities) -> Array:
    return np.array(sorted({node for node in nodes_of(entities) if node >= 0}), np.int32)


def grouped(keys: Array, pairs: Array) -> Groups:
    """From sorted keys, and the pairs `key << 32 | item`."""
    return Groups(keys.searchsorted((pairs >> 32).astype(np.int32)), pairs.astype(np.int32), len(keys))


class Graph:
    """A store with its schema, and a memory of its selections, groups and indexes."""

    def __init__(self, kb: Store) -> None:
        self.kb, self.schema = kb, Schema(kb)
        self._selections: _Memo[Array] = _Memo()
        self._groups: _Memo[tuple[Array, Groups]] = _Memo()
        self._indexes: _Memo[tuple[Array, bool]] = _Memo()
        self.spelled = lru_cache(1 << 14)(self._spelled)

    def _heading(self, relation: int) -> str:
        """Backwards, a relation is named after the other type that it leads to: a customer's orders."""
        kb = self.kb
        types = (
            kb.source_types(relation ^ 1) - kb.source_types(relation) if relation > 0 and relation & 1 else ()
        )
        is_sole = len(types) == 1 and len(kb.source_types(relation ^ 1)) == 2  # beside `*`
        return in_words(kb.label(min(types) if is_sole else kb.relation_node(relation)))

    def name(self, path: Path) -> str:
        """A path as a column's heading."""
        labels = list(map(self._heading, path[-2:]))
        if path[-1] < 0:  # a table's column that is empty throughout is no relation
            return labels[0].rpartition(".")[2]
        return labels[-1] if labels[-1].startswith(labels[0]) else " ".join(labels)

    def holds(self, nodes: Array, wanted: Array) -> Array:
        """A mask of the nodes that are among the sorted `wanted`."""
        if len(nodes) < self.kb.size // 64 + 500:
            return among(nodes, wanted)
        mask = np.zeros(self.kb.size + 1, bool)  # the last is for NULL
        mask[wanted] = True
        return mask.take(nodes)

    @cached_property
    def _prefixes(self) -> list[str]:
        return [*(f"{LITERAL}{tag}{LITERAL}" for tag in datatypes(self.kb.ids)[0]), ""]

    def _spelled(self, text: str) -> Array:
        """The nodes whose id is this text, in any datatype or language."""
        return array_of(tuple(self.kb.find(prefix + text) for prefix in self._prefixes))

    def typed(self, nodes: Array, type_: int) -> Array:
        return nodes if type_ == ANY or not len(nodes) else nodes[self.kb.has_type(nodes, type_)]

    def select(self, entities: Entities, relation: int, type_: int) -> Array:
        found = self._selections.get(key := (entities, relation, type_))
        if found is not None:
            return found
        if len(nodes := array_of(entities)) == 1:
            found = self.kb.neighbours(int(nodes[0]), relation)
        else:  # not by `step`, since what a program spends must not depend on what is remembered
            found = each_once(self.kb.edges_from(nodes, relation)[1])
        found = self.typed(found, type_)
        return self._selections.keep(key, found, found.nbytes)

    def follow(self, nodes: Array, path: Path) -> Array:
        for relation in path:
            if len(nodes) == 1:
                nodes = self.kb.neighbours(int(nodes[0]), relation)
            else:
                nodes = each_once(self.step(nodes, relation)[1])
        return nodes

    def _index(self, relation: int) -> tuple[Array, bool]:
        """For each node from before the first source to after the last: its one target, if that is true of
        the relation, and else where its edges start."""
        if (found := self._indexes.get(relation)) is None:
            sources, targets = self.kb.edges(relation)
            places, size = sources - (sources[0] - 1), sources[-1] - sources[0] + 3
            if single := bool(run_starts(sources).all()):
                index = np.full(size, NULL, np.int32)
                index[places] = targets
            else:
                index = offsets_of(np.bincount(places, minlength=size))
            found = self._indexes.keep(relation, (index, single), index.nbytes)
        return found

    def step(self, nodes: Array, relation: int) -> tuple[Array, Array]:
        """Each edge from nodes in any order: the place of its source among them, and its target."""
        spend(len(nodes))
        sources, targets = self.kb.edges(relation)
        if len(sources) and len(nodes) > 200 + (sources[-1] - sources[0]) // 200:
            index, single = self._index(relation)
            places = nodes - (sources[0] - 1)
            if single:
                reached = index.take(places, mode="clip")
                if reached.min() != NULL:
                    return np.arange(len(nodes), dtype=np.int32), reached
                return (rows := np.flatnonzero(reached != NULL)), reached[rows]
            first, last = index.take(places, mode="clip"), index.take(places + 1, mode="clip")
        else:
            first, last = sources.searchsorted(nodes), sources.searchsorted(nodes, "right")
        if (size := int((counts := last - first).sum())) > MAX_ROWS:
            raise TooLargeError(f"a step leads to more than {MAX_ROWS:,} rows")
        spend(size)
        starts = np.arange(len(nodes), dtype=np.int32).repeat(counts)
        if len(starts) > 1000 and (first[1:] == last[:-1]).all():  # a whole type's edges lie together
            return starts, targets[first[0] : last[-1]]
        return starts, targets.take(spans(first, counts))

    def targets(self, relation: int) -> Array:
        """All that a forward relation leads to, each once."""
        if (found := self._selections.get(relation)) is None:
            found = (ends := self.kb.edges(relation ^ 1)[0]).compress(run_starts(ends))
            self._selections.keep(relation, found, found.nbytes)
        return found

    def are_rare(self, nodes: Array, relation: int) -> bool:
        """Whether a sample says that under a fifth of a relation's edges lead to the sorted nodes."""
        targets = self.kb.edges(relation)[1]
        return 5 * int(among(sample := targets[:: len(targets) // 100 + 1], nodes).sum()) < len(sample)

    def walk(self, nodes: Array, path: Path) -> tuple[Array, Array]:
        """Each route along the path: the place of its start among the nodes, ascending, and its end."""
        if not path:
            return np.arange(len(nodes)), nodes
        starts, nodes = self.step(nodes, path[0])
        for relation in path[1:]:
            rows, nodes = self.step(nodes, relation)
            starts = starts.take(rows)
        return starts, nodes

    def back(self, nodes: Array, path: Path) -> Array:
        """Whatever reaches one of the nodes by the path."""
        return self.follow(nodes, backwards(path))

    def neighbourhoods(self, key_type: int, relation: int, type_: int) -> tuple[Array, Groups]:
        """The entities of one type that have an edge, and the neighbours of each that are of another."""
        if (found := self._groups.get(key := (key_type, relation, type_))) is not None:
            return found
        sources, targets = self.kb.edges(relation)
        keyed = self.kb.has_type(sources, key_type)
        sources, targets = sources[keyed], targets[keyed]
        counted = self.kb.has_type(targets, type_)
        keys, pairs = sources[run_starts(sources)], sources[counted].astype(np.int64) << 32 | targets[counted]
        sources, targets, rows = self.kb.tallies(relation)
        if len(rows):  # a copy of an edge counts as an item of its own, numbered past the nodes
            keyed = self.kb.has_type(sources, key_type)
            counted = keyed & (targets >= 0) & self.kb.has_type(targets.clip(0), type_)
            copies = sources[counted].astype(np.int64) << 32 | self.kb.size + rows[counted]
            keys, pairs = union(keys, distinct(sources[keyed])), union(pairs, np.sort(copies))
        return self._groups.keep(key, (keys, grouped(keys, pairs)), 3 * keys.nbytes + 2 * pairs.nbytes)
