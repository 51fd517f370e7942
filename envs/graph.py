"""The look-ups that actions are made of, remembered within a bound on memory."""

from typing import TypeVar

import numpy as np

from metakbqa.envs.columns import Column
from metakbqa.envs.state import Table, union
from metakbqa.kb.arrays import Array, distinct, run_starts
from metakbqa.kb.store import ANY, Store

CACHE_BYTES = 256 << 20  # for each of selections, tables and columns
_ENTRY_BYTES = 400
V = TypeVar("V")


class _Memo(dict[tuple[int, int, int], V]):
    """Starts afresh when full, which keeps a hit as cheap as a dict's."""

    held = 0

    def keep(self, key: tuple[int, int, int], value: V, size: int) -> V:
        self.held += size + _ENTRY_BYTES
        if self.held > CACHE_BYTES:
            self.clear()
            self.held = size
        self[key] = value
        return value


class Graph:
    """A store with a memory of its selections, tables and columns."""

    def __init__(self, kb: Store) -> None:
        self.kb = kb
        self._selections: _Memo[Array] = _Memo()
        self._tables: _Memo[Table] = _Memo()
        self._columns: _Memo[Column] = _Memo()

    def _typed(self, nodes: Array, type_: int) -> Array:
        return nodes if type_ == ANY or not len(nodes) else nodes[self.kb.has_type(nodes, type_)]

    def select(self, entity: int, relation: int, type_: int) -> Array:
        found = self._selections.get(key := (entity, relation, type_))
        if found is not None:
            return found
        found = self._typed(self.kb.neighbours(entity, relation), type_)
        return self._selections.keep(key, found, found.nbytes)

    def follow(self, nodes: Array, relation: int, type_: int) -> Array:
        if len(nodes) == 1:
            return self.select(int(nodes[0]), relation, type_)
        return self._typed(distinct(self.kb.edges_from(nodes, relation)[1]), type_)

    def table(self, key_type: int, relation: int, type_: int) -> Table:
        table = self._tables.get(key := (key_type, relation, type_))
        if table is not None:
            return table
        sources, targets = self.kb.edges(relation)
        keyed = self.kb.has_type(sources, key_type)
        sources, targets = sources[keyed], targets[keyed]
        counted = self.kb.has_type(targets, type_)
        keys, pairs = sources[run_starts(sources)], sources[counted].astype(np.int64) << 32 | targets[counted]
        sources, targets, rows = self.kb.tallies(relation)
        if len(rows):  # a copy of an edge counts as a member of its own, numbered past the nodes
            keyed = self.kb.has_type(sources, key_type)
            counted = keyed & (targets >= 0) & self.kb.has_type(targets.clip(0), type_)
            copies = sources[counted].astype(np.int64) << 32 | self.kb.size + rows[counted]
            keys, pairs = union(keys, distinct(sources[keyed])), union(pairs, np.sort(copies))
        return self._tables.keep(key, Table(keys, pairs), 3 * keys.nbytes + pairs.nbytes)

    def column(self, nodes: Array, relation: int) -> Column:
        """A policy tries many actions on one set. The column holds on to it, so that its id is not reused."""
        found = self._columns.get(key := (id(nodes), relation, 0))
        if found is not None:
            return found
        found = Column(self.kb, nodes, relation)
        return self._columns.keep(key, found, nodes.nbytes + 64 * len(found.owners) + 20_000)
