"""Evidence that a gold answer has a quirk: once that is repaired, SQLite gives the program's answer."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import combinations, groupby
from pathlib import Path
from typing import Any

import sqlglot
from sqlglot import exp

from metakbqa.envs.language.results import Cell, Result
from metakbqa.envs.rewards import Gold, Rows, is_right
from metakbqa.kb.edges import strings
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.readers.spellings import respellings
from metakbqa.kb.values import is_missing

TIED_LIMIT, TIED_ORDER = "a tie at LIMIT", "a tie in ORDER BY"
NUMBERS, PADDED, CASE = "numbers compared as text", "padded strings", "a value in another case"
BLANK = "a missing value held as text"
NULL_GROUP = "Group has no group for NULL"
RESPELLED = "the import respells the gold's dates or numbers"


def _nulls_last(select: exp.Select) -> None:
    for key in select.args["order"].expressions if select.args.get("order") else ():
        key.set("nulls_first", False)


def _keys(select: exp.Select) -> list[exp.Expr]:
    return list(select.args["group"].expressions) if select.args.get("group") else []


def _with_keys(select: exp.Select) -> None:
    if select.parent is None and all(output.find(exp.AggFunc) for output in select.expressions):
        select.set("expressions", [*(key.copy() for key in _keys(select)), *select.expressions])


def _without_bare(select: exp.Select) -> None:
    aggregates = [output for output in select.expressions if output.find(exp.AggFunc)]
    if aggregates or _keys(select):
        names = {key.name.lower() for key in _keys(select)}
        if any(isinstance(o, exp.Column) and o.name.lower() not in names for o in select.expressions):
            select.set("expressions", [*(key.copy() for key in _keys(select)), *aggregates])


def _without_null_keys(select: exp.Select) -> None:
    for key in _keys(select):
        select.where(key.is_(exp.null()).not_(), copy=False)


def _sum_of_nothing(select: exp.Select) -> None:
    for total in list(select.find_all(exp.Sum)):
        total.replace(exp.Anonymous(this="total", expressions=[total.this]))


def _tied_subquery(select: exp.Select) -> None:
    """`= (... LIMIT 1)` becomes IN all that tie for the first place."""
    order, test = select.args.get("order"), select.parent and select.parent.parent
    if order and select.args.get("limit") and isinstance(test, exp.EQ | exp.In):
        select.set("limit", None)
        ranks = f"SELECT {select.expressions[0].sql('sqlite')} AS v, rank() OVER ({order.sql('sqlite')}) AS r"
        select.set("expressions", sqlglot.parse_one(ranks, read="sqlite").expressions)
        test.replace(test.this.isin(query=exp.select("v").from_(select.subquery()).where("r = 1")))


def _whole_days(select: exp.Select) -> None:
    for test in select.find_all(exp.GT, exp.LTE, exp.EQ):
        if isinstance(test.this, exp.Column) and re.fullmatch(r"\d{4}-\d\d-\d\d", test.expression.name):
            test.set("this", exp.Anonymous(this="date", expressions=[test.this]))


def _null_texts(select: exp.Select) -> None:
    for test in list(select.find_all(exp.EQ, exp.NEQ)):
        if test.expression.name == "null":
            is_null = test.this.is_(exp.null())
            test.replace(is_null if isinstance(test, exp.EQ) else is_null.not_())


_REWRITES: dict[str, Callable[[exp.Select], None]] = {
    "the grouped key is not selected": _with_keys,
    "a bare column beside an aggregate": _without_bare,
    "NULL sorts first": _nulls_last,
    NULL_GROUP: _without_null_keys,
    "the sum of nothing is NULL": _sum_of_nothing,
    "a tie at LIMIT in a subquery": _tied_subquery,
    "a time compared with a day as text": _whole_days,
    "NULL written as a text": _null_texts,
}
_REPAIRS = (*_REWRITES, NUMBERS, PADDED, CASE, BLANK, RESPELLED)
QUIRKS = frozenset({TIED_LIMIT, TIED_ORDER, *_REPAIRS}) - {
    RESPELLED,
    NULL_GROUP,
}  # these two are our own doing


def _cleaned(cell: Any, repairs: frozenset[str]) -> Any:
    if not isinstance(cell, str):
        return cell
    return None if BLANK in repairs and is_missing(cell) else cell.strip() if PADDED in repairs else cell


def _respelled(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """With dates and numbers as the import reads them."""
    columns = {str(at): column for at, column in enumerate(zip(*rows, strict=True))}
    texts = {at: strings(sorted({c for c in column if isinstance(c, str)})) for at, column in columns.items()}
    changes = dict(respellings(texts, ImportOptions())[0])
    return [tuple(changes.get(str(at), {}).get(cell, cell) for at, cell in enumerate(row)) for row in rows]


class Witness:
    """Runs repaired queries on repaired copies of one SQLite file."""

    def __init__(self, file: Path, index: LabelIndex) -> None:
        self._file, self._index = file, index
        self._copy = cache(self._copied)

    def _copied(self, repairs: frozenset[str]) -> sqlite3.Connection:
        copy = sqlite3.connect(":memory:")
        with closing(sqlite3.connect(f"{self._file.resolve().as_uri()}?mode=ro", uri=True)) as source:
            source.text_factory = lambda text: text.decode(errors="replace")
            names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            for (table,) in source.execute(names).fetchall():
                columns = [
                    f'"{name}" {"NUMERIC" if NUMBERS in repairs else type_}'
                    + " COLLATE NOCASE" * (CASE in repairs)
                    for _, name, type_, *_ in source.execute(f'PRAGMA table_info("{table}")')
                ]
                rows = source.execute(f'SELECT * FROM "{table}"').fetchall()
                rows = _respelled(rows) if RESPELLED in repairs else rows
                copy.execute(f'CREATE TABLE "{table}" ({", ".join(columns)})')
                copy.executemany(
                    f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(columns))})',
                    ([_cleaned(cell, repairs) for cell in row] for row in rows),
                )
        return copy

    def _likeness(self, row: Sequence[Cell]) -> frozenset[object]:
        """Equal for rows that differ only in spelling, or in the order of their columns."""
        rounded = tuple(
            float(f"{cell:.6g}") if isinstance(cell, float) and cell % 1 else cell for cell in row
        )
        return frozenset(Gold(self._index, (rounded,)).rows[0])

    def _answers(
        self, query: exp.Expr, copy: sqlite3.Connection, result: Result
    ) -> Iterator[tuple[str, Rows]]:
        """The query's rows, and the others that it could as well give where its order has ties."""
        yield "", tuple(copy.execute(query.sql("sqlite")))
        if not isinstance(query, exp.Select) or not query.args.get("order"):
            return
        width = len(keys := [key.this for key in query.args["order"].expressions])
        limit = int(query.args["limit"].expression.name) if query.args.get("limit") else None
        whole = query.select(*keys)
        whole.set("limit", None)
        places = {self._likeness(row): at for at, row in reversed(list(enumerate(result.rows())))}
        ties = [
            sorted(
                (row[:-width] for row in rows), key=lambda row: places.get(self._likeness(row), len(places))
            )
            for _, rows in groupby(copy.execute(whole.sql("sqlite")), key=lambda row: row[-width:])
        ]
        if all(len(rows) == 1 for rows in ties):
            return
        if limit == 1 and len(ties[0]) > 1:
            yield TIED_LIMIT, tuple(ties[0])
        ranked = [(at, row) for at, rows in enumerate(ties) for row in rows]
        is_cut = limit is not None and limit < len(ranked) and ranked[limit - 1][0] == ranked[limit][0]
        yield TIED_LIMIT if is_cut else TIED_ORDER, tuple(row for _, row in ranked[:limit])

    def _repaired(self, sql: str) -> Iterable[tuple[tuple[str, ...], exp.Expr]]:
        """Each choice of up to two repairs that change anything."""
        original = sqlglot.parse_one(sql, read="sqlite")

        def rewritten(repairs: Sequence[str]) -> exp.Expr:
            query = original.copy()
            for rewrite in filter(None, map(_REWRITES.get, repairs)):
                for select in list(query.find_all(exp.Select)):
                    rewrite(select)
            return query

        useful = [name for name in _REPAIRS if name not in _REWRITES or rewritten([name]) != original]
        return ((chosen, rewritten(chosen)) for size in range(3) for chosen in combinations(useful, size))

    def quirk(self, sql: str, result: Result, ordered: bool) -> str | None:
        """The first of the fewest repairs after which the result is right."""
        for repairs, query in self._repaired(sql):
            with suppress(sqlite3.Error):
                for tie, rows in self._answers(
                    query, self._copy(frozenset(repairs).difference(_REWRITES)), result
                ):
                    if is_right(result, Gold(self._index, rows, ordered)):
                        return repairs[0] if repairs else tie or None
        return None
