"""A table as a reader hands it over."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from metakbqa.kb.relational.cells import Coded


@dataclass(frozen=True)
class Reference:
    """A foreign key: the values of `columns` are those of the `targets` of `table`."""

    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...]
    inferred: bool = False


@dataclass(frozen=True)
class Frame:
    """A `key` or `label` of None is yet to be inferred."""

    name: str
    where: str
    rows: int
    columns: dict[str, Coded]
    key: tuple[str, ...] | None = None
    references: tuple[Reference, ...] = ()
    label: tuple[str, ...] | None = None
    key_inferred: bool = False
    separator: str | None = None  # of a file that people type in, whose text may stand for numbers
    verbatim: frozenset[str] = frozenset()  # the columns whose text stays as it is
    unlinked: frozenset[str] = frozenset()  # those that are known to be no foreign key

    @property
    def linked(self) -> set[str]:
        return {name for reference in self.references for name in reference.columns}


def unused(name: str, taken: Collection[str]) -> str:
    """The name, numbered if it is taken."""
    return name if name not in taken else next(f"{name}_{n}" for n in count(2) if f"{name}_{n}" not in taken)


def column_names(header: Iterable[object], where: str, notes: list[str]) -> list[str]:
    """A name for each column, also where the header repeats one or has none."""
    given = [" ".join(str(cell).split()) for cell in header]
    names: list[str] = []
    for at, name in enumerate(given):
        if not name or name in names:
            name = unused(name or f"column_{at + 1}", {*given, *names})
            notes.append(f"{where}: column {at + 1} has no name of its own, and is called {name}")
        names.append(name)
    return names


def with_distinct_names(frames: Sequence[Frame], notes: list[str]) -> list[Frame]:
    """No table may be named as another is, nor as another's columns and rows are: `a.b`, `a/b`."""
    given, names = [frame.name for frame in frames], list[str]()
    for name in given:
        plain = re.sub("^$|[\0-\x1f]", "_", name)  # the ids of literals start with such a character
        if name.startswith(tuple(other + mark for other in given for mark in "./")):
            plain = re.sub("[./]", "_", plain)
        names.append(name if plain == name and name not in names else unused(plain, {*given, *names}))
    renamed = []
    for frame, name in zip(frames, names, strict=True):
        if name != frame.name:
            notes.append(f"{frame.where}: the table {frame.name!r} is called {name}, to keep ids apart")
        own = {f.name: new for f, new in zip(frames, names, strict=True) if f.where == frame.where}
        references = tuple(replace(reference, table=own[reference.table]) for reference in frame.references)
        renamed.append(replace(frame, name=name, references=references))
    return renamed
