"""Reads the tables of an SQLite database, which it never writes to."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import Entry, write_ahead_log
from metakbqa.kb.relational.cells import Coded, collected
from metakbqa.kb.relational.frames import Frame, Reference
from metakbqa.kb.values import Kind

_MAGIC = b"SQLite format 3\0"
_SHADOWS = "config content data docsize idx node parent rowid segdir segments stat".split()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _kind(declared: str) -> Kind:
    if re.search("date|timestamp", declared, re.IGNORECASE):
        return Kind.DATE
    return Kind.NUMBER if re.search("int|real|floa|doub|num|dec", declared, re.IGNORECASE) else Kind.STRING


def _lenient(text: bytes) -> str:
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("windows-1252", "replace")


def _cells(database: sqlite3.Connection, name: str, width: int, notes: list[str]) -> list[Coded]:
    query = f"SELECT * FROM {_quoted(name)}"
    database.text_factory = str  # any other costs a call for each cell
    try:
        return collected(database.execute(query), width)
    except sqlite3.OperationalError as error:
        if "decode" not in str(error):
            raise
    notes.append(f"{name}: read the text that is not UTF-8 as Windows-1252")
    database.text_factory = _lenient
    return collected(database.execute(query), width)


def _frame(database: sqlite3.Connection, name: str, where: str, notes: list[str]) -> Frame:
    query = "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1"
    listed = database.execute(query, [name]).fetchall()
    cells = _cells(database, name, len(listed), notes)
    columns = {row[0]: replace(column, kind=_kind(row[1])) for row, column in zip(listed, cells, strict=True)}
    key = tuple(column for column, _, place in sorted(listed, key=lambda row: row[2]) if place)
    return Frame(name, where, len(cells[0].codes), columns, key or None)


def _frames(database: sqlite3.Connection, where: str, notes: list[str]) -> dict[str, Frame]:
    query = "SELECT name, type, rootpage FROM sqlite_master WHERE type IN ('table', 'view')"
    listed = database.execute(f"{query} AND name NOT GLOB 'sqlite_*'").fetchall()
    virtual = [name for name, type_, page in listed if type_ == "table" and not page]
    shadows = {f"{name}_{ending}" for name in virtual for ending in _SHADOWS}
    frames = {}
    for name, type_, _ in listed:
        if type_ == "table" and name not in shadows:
            try:
                frames[name] = _frame(database, name, where, notes)
            except sqlite3.OperationalError as error:
                if name not in virtual:
                    raise
                notes.append(f"{name}: this virtual table is left out: {error}")
    if others := [name for name, type_, _ in listed if type_ == "view" or name in shadows]:
        notes.append(f"views and the indexes of virtual tables are left out: {some(others)}")
    return frames


def _spelled(names: Iterable[str], known: Iterable[str]) -> tuple[str, ...]:
    """Those of the names that are known, as they were declared: SQL ignores their letter case."""
    by_folded = {name.encode().lower(): name for name in known}
    return tuple(by_folded[folded] for name in names if (folded := name.encode().lower()) in by_folded)


def _references(
    database: sqlite3.Connection, name: str, frames: dict[str, Frame], notes: list[str]
) -> Iterator[Reference]:
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    for _, parts in groupby(database.execute(query, [name]), lambda part: part[0]):
        _, tables, columns, named = zip(*parts, strict=True)
        table, targets = "".join(_spelled(tables[:1], frames)), tuple[str, ...]()
        if table:
            targets = _spelled(named, frames[table].columns) if all(named) else frames[table].key or ()
        if len(set(targets)) != len(columns):
            notes.append(f"{name}.{columns[0]}: its foreign key names no column of {tables[0]}")
        elif (table, targets) != (name, columns):
            yield Reference(columns, table, targets)


def _address(entry: Entry, stack: ExitStack) -> str:
    with entry.open() as file:
        header, path = file.read(20), entry.path
        if header and not header.startswith(_MAGIC):
            raise InputError(f"{entry.where} is not an SQLite database, or is an encrypted one")
        if path is None:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "unpacked")
            with path.open("wb") as copy:
                copy.write(header)
                shutil.copyfileobj(file, copy)
    # Even a reader leaves a log and its index beside a database in WAL mode, unless it is told not to.
    at_rest = header[19:] == b"\2" and not write_ahead_log(path).exists()
    return f"{path.resolve().as_uri()}?mode=ro" + "&immutable=1" * at_rest


def read_sqlite(entry: Entry, notes: list[str]) -> list[Frame]:
    try:
        with ExitStack() as stack:
            database = stack.enter_context(closing(sqlite3.connect(_address(entry, stack), uri=True)))
            database.execute("BEGIN")  # all tables as of one moment
            frames = _frames(database, entry.where, notes)
            return [
                replace(frame, references=tuple(dict.fromkeys(_references(database, name, frames, notes))))
                for name, frame in frames.items()
            ]
    except sqlite3.Error as error:
        raise InputError(f"{entry.where} cannot be read as an SQLite database: {error}") from None
