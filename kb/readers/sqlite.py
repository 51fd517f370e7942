"""Reads the tables of an SQLite database, which it never writes to."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from metakbqa.kb.errors import InputError
from metakbqa.kb.relational.cells import from_python
from metakbqa.kb.relational.frames import Frame, Reference
from metakbqa.kb.values import Kind

SUFFIXES = (".sqlite", ".sqlite3", ".db")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _kind(declared: str) -> Kind:
    if re.search("date|timestamp", declared, re.IGNORECASE):
        return Kind.DATE
    return Kind.NUMBER if re.search("int|real|floa|doub|num|dec", declared, re.IGNORECASE) else Kind.STRING


def _frame(database: sqlite3.Connection, name: str) -> Frame:
    listed = database.execute("SELECT name, type, pk FROM pragma_table_xinfo(?)", [name]).fetchall()
    rows = database.execute(f"SELECT * FROM {_quoted(name)}").fetchall()
    columns = {
        column: replace(from_python([row[at] for row in rows]), kind=_kind(declared))
        for at, (column, declared, _) in enumerate(listed)
    }
    key = tuple(column for column, _, place in sorted(listed, key=lambda row: row[2]) if place)
    return Frame(name, len(rows), columns, key or None)


def _spelled(names: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    """Those of the names that are known, as they were declared: SQL ignores their letter case."""
    by_folded = {name.lower(): name for name in known}
    return tuple(by_folded[name.lower()] for name in names if name.lower() in by_folded)


def _references(
    database: sqlite3.Connection, name: str, frames: dict[str, Frame], notes: list[str]
) -> Iterator[Reference]:
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for _, parts in groupby(database.execute(query, [name]), lambda part: part[0]):
        _, tables, columns, named = zip(*parts, strict=True)
        table, targets = "".join(_spelled(tables[:1], frames)), tuple[str, ...]()
        if table:
            targets = _spelled(named, frames[table].columns) if all(named) else frames[table].key or ()
        if len(targets) != len(columns):
            notes.append(
                f"{name}.{columns[0]} stays a value: what it refers to in {tables[0]} does not exist"
            )
        elif (table, targets) != (name, columns):
            yield Reference(columns, table, targets)


def read_sqlite(path: Path, notes: list[str]) -> list[Frame]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
            frames = {name: _frame(database, name) for (name,) in database.execute(query).fetchall()}
            return [
                replace(frame, references=tuple(dict.fromkeys(_references(database, name, frames, notes))))
                for name, frame in frames.items()
            ]
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read as an SQLite database: {error}") from None
