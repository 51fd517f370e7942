"""The language's static types: all that is known of a program's stack without running it."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.store import ANY, MEMO, Store
from metakbqa.kb.values import Kind

Path = tuple[int, ...]  # signed relations. The empty one is written `*`.
Entities = int | tuple[int, ...]
SAMPLED = 20_000  # of a relation's targets, which tell what may follow it where they have no type
_NONE: Array = np.zeros(0, bool)


def nodes_of(entities: Entities) -> tuple[int, ...]:
    return entities if isinstance(entities, tuple) else (entities,)


def backwards(path: Path) -> Path:
    return tuple(relation ^ 1 if relation >= 0 else relation for relation in reversed(path))


@dataclass(frozen=True, eq=False)
class Sort:
    """What the members of a set, or the cells of a column, may be."""

    kind: Kind
    relations: Array  # a mask of the signed relations that may start from them. Empty for computed cells.
    types: frozenset[int] = frozenset()
    via: int | None = None  # the signed relation that led to them

    @property
    def holds_nodes(self) -> bool:
        return self.relations is not _NONE

    def __or__(self, other: "Sort") -> "Sort":
        if other is self:
            return self
        return Sort(self.kind, self.relations | other.relations, self.types | other.types, self.via)


NUMBERS, TRUTHS = Sort(Kind.NUMBER, _NONE), Sort(Kind.ENTITY, _NONE)
NO_MEMBERS = Sort(Kind.ENTITY, _NONE)  # of a number that stands alone


class Mark(Enum):
    """What the last action did, where the next one may continue it."""

    NONE = auto()
    NARROWED = auto()
    COUNTED = auto()
    GROUPED = auto()
    SORTED = auto()

    __hash__ = object.__hash__  # shapes are keys in the masks' inner loop, and Enum's own is in Python


class Shape(NamedTuple):
    """The type of one table on the stack."""

    members: Sort
    items: Sort | None = None  # what each member's group holds
    columns: tuple[Sort, ...] = ()
    totals: tuple[Sort, ...] = ()
    ordered: bool = False
    mark: Mark = Mark.NONE

    @property
    def is_set(self) -> bool:
        return not (self.columns or self.totals) and self.members.holds_nodes

    @property
    def subject(self) -> Sort:
        """What `*` stands for: the last total or column, or else the members."""
        return (self.totals or self.columns or (self.members,))[-1]

    def but(self, mark: Mark = Mark.NONE, **changes: object) -> "Shape":
        return self._replace(mark=mark, **changes)  # type: ignore[arg-type]

    def using(self, path: Path) -> "Shape":
        """`*` uses up the last column."""
        return self.but() if path else self.but(columns=self.columns[:-1])

    def __str__(self) -> str:
        if self.totals:
            return "booleans" if self.totals[-1] is TRUTHS else "a number"
        return "a set" if self.is_set else "a table"


class Schema:
    """Which relations may follow which types and relations, anywhere in a KB."""

    def __init__(self, kb: Store) -> None:
        self.kb, self._size = kb, 2 * len(kb.relation_nodes)
        self.of_type = lru_cache(MEMO)(self._of_type)
        self.of_entities = lru_cache(1 << 12)(self._of_entities)
        self.after = lru_cache(MEMO)(self._after)

    @cached_property
    def _owners(self) -> Array:
        return np.repeat(np.arange(self._size), np.diff(self.kb.arrays["source_types_offsets"]))

    def _sort(self, types: frozenset[int], relations: frozenset[int], kind: Kind, via: int | None) -> Sort:
        mask = np.zeros(self._size, bool)
        mask[list(relations)] = True
        for type_ in types:
            mask |= self.of_type(type_).relations
        return Sort(kind, mask, types, via)

    def _of_type(self, type_: int) -> Sort:
        if type_ == ANY:
            starts = [self.kb.value_kind(relation ^ 1) == Kind.ENTITY for relation in range(self._size)]
            return Sort(Kind.ENTITY, np.array(starts, bool), frozenset(self.kb.types))
        mask = np.zeros(self._size, bool)
        mask[self._owners[self.kb.arrays["source_types"] == type_]] = True
        members = self.kb.members(type_)
        shared = members[:: len(members) // 500 + 1].tolist() if len(self.kb.types) > 1 else []
        return Sort(Kind.ENTITY, mask, frozenset([type_]).union(*map(self.kb.types_of, shared)))

    def _of_entities(self, entities: Entities) -> Sort:
        kb, nodes = self.kb, nodes_of(entities)[:100]
        types = frozenset[int]().union(*map(kb.types_of, nodes))
        return self._sort(types, frozenset[int]().union(*map(kb.relations_of, nodes)), Kind.ENTITY, None)

    def _after(self, relation: int) -> Sort:
        kb = self.kb
        if relation < 0:
            return self._sort(frozenset(), frozenset(), Kind.ENTITY, relation)
        if (kind := kb.value_kind(relation)) != Kind.ENTITY:
            return self._sort(frozenset(), frozenset([relation ^ 1]), kind, relation)
        targets = kb.edges(relation)[1]
        seen = kb.relations_from(distinct(targets[:: len(targets) // SAMPLED + 1]))
        return self._sort(kb.source_types(relation ^ 1) - {ANY}, seen, kind, relation)

    def reached(self, relation: int, type_: int) -> Sort:
        return self.after(relation) if type_ == ANY else self.of_type(type_)

    def end(self, shape: Shape, path: Path) -> Sort:
        return self.after(path[-1]) if path else shape.subject
