"""What a program works on: a set, or a table from keys to sets."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import NOTHING


class ExecutionError(InputError):
    """A well-formed program asks for something that its state or the KB does not have."""


class Phase(Enum):
    """What a state holds, in the words of error messages."""

    START = "nothing"
    SET = "a set"
    TABLE = "a table"
    BOOLEANS = "booleans"
    NUMBER = "a number"


@dataclass(frozen=True, eq=False)
class Table:
    """Sorted keys, and the sorted pairs `key << 32 | member`. A key may have no pair."""

    keys: Array
    pairs: Array

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.pairs.searchsorted(self.keys.astype(np.int64) << 32), append=len(self.pairs))

    @cached_property
    def scaled_variance(self) -> int:
        """The counts' population variance times the squared number of keys: an exact integer."""
        return len(self.keys) * int(self.counts @ self.counts) - len(self.pairs) ** 2

    def row(self, key: int) -> int | None:
        at = int(self.keys.searchsorted(np.int32(key)))
        return at if at < len(self.keys) and self.keys[at] == key else None

    def count(self, key: int) -> int:
        row = self.row(key)
        return 0 if row is None else int(self.counts[row])

    def united(self, other: "Table") -> "Table":
        return Table(union(self.keys, other.keys), union(self.pairs, other.pairs))


class State(NamedTuple):
    """`members` is a sorted array of nodes."""

    phase: Phase = Phase.START
    members: Array = NOTHING
    table: Table = Table(NOTHING, np.empty(0, np.int64))
    booleans: tuple[bool, ...] = ()
    number: int | float | None = None
    refusal: str = ""  # why a policy's program has no result. The rest then only stands in for one.


def set_of(members: Array) -> State:
    return State(Phase.SET, members)


def union(left: Array, right: Array) -> Array:
    if not len(left) or not len(right):
        return left if len(left) else right
    return distinct(np.concatenate((left, right)))


def holds(members: Array, node: int) -> bool:
    at = members.searchsorted(np.int32(node))
    return bool(at < len(members) and members[at] == node)
