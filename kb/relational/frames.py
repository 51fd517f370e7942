"""A table as a reader hands it over."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from metakbqa.kb.relational.cells import Coded


@dataclass(frozen=True)
class Reference:
    """A foreign key. Without `targets`, it refers to the table's key."""

    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...] = ()
    inferred: bool = False


@dataclass(frozen=True)
class Frame:
    """A `key` or `label` of None is yet to be inferred."""

    name: str
    rows: int
    columns: dict[str, Coded]
    key: tuple[str, ...] | None = None
    references: tuple[Reference, ...] = ()
    label: tuple[str, ...] | None = None
    key_inferred: bool = False


def unused(name: str, taken: Collection[str]) -> str:
    """The name, numbered if it is taken."""
    return name if name not in taken else next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)
