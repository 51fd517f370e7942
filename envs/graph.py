"""The look-ups that actions are made of, remembered within a bound on memory."""

import re
from typing import TypeVar

import numpy as np

from metakbqa.envs.state import ExecutionError, Table
from metakbqa.kb.arrays import Array, distinct, run_starts
from metakbqa.kb.store import ANY, Store
from metakbqa.kb.values import Kind

CACHE_BYTES = 256 << 20  # for each of selections, tables and values
_ENTRY_BYTES = 400
_GROUPED_DIGITS = re.compile(r"[+-]?[$€£]?\d+(?:[., '\u00a0\u202f]\d+)+")
_LOCAL_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}")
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
    """A store with a memory of its selections, tables and values."""

    def __init__(self, kb: Store) -> None:
        self.kb = kb
        self._selections: _Memo[Array] = _Memo()
        self._tables: _Memo[Table] = _Memo()
        self._values: _Memo[tuple[Array, Array, Array]] = _Memo()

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
        table = Table(
            sources[run_starts(sources)], sources[counted].astype(np.int64) << 32 | targets[counted]
        )
        return self._tables.keep(key, table, 3 * table.keys.nbytes + table.pairs.nbytes)

    def values(self, nodes: Array, relation: int) -> tuple[Array, Array]:
        """The nodes' values under a relation, and the node that owns each.

        Only values of the relation's own kind count, so an `NA` among numbers is passed over.
        """
        read = self._values.get(key := (id(nodes), relation, 0))  # a policy tries many actions on one set
        if read is None:  # the entry holds on to the set, so that its id is not reused
            read = self._values.keep(
                key, (*self._read_values(nodes, relation), nodes), 64 * len(nodes) + 20_000
            )
        return read[:2]

    def _read_values(self, nodes: Array, relation: int) -> tuple[Array, Array]:
        kb, kind = self.kb, self.kb.value_kind(relation)
        owners, targets = kb.edges_from(nodes, relation)
        kinds, values = kb.values(targets)
        fitting = kinds == kind.value
        if kind != Kind.STRING:
            unread = (kinds != Kind.NUMBER.value) & (kinds != Kind.DATE.value)
            for text in map(kb.id, targets[unread][:100].tolist()):
                if _LOCAL_DATE.fullmatch(text):
                    raise ExecutionError(f"the value {text!r} is ambiguous: write dates like 1999-12-31")
                if _GROUPED_DIGITS.fullmatch(text):
                    raise ExecutionError(f"the value {text!r} is ambiguous: write numbers like 1234.5")
        if kind == Kind.ENTITY:
            raise ExecutionError(f"{kb.label(kb.relation_node(relation))!r} leads to entities, not to values")
        if kind == Kind.STRING:
            values = np.array([kb.id(node) for node in targets.tolist()], dtype=object)
        return owners[fitting], values[fitting]
