"""SPARQL that reads, compares and ranks values as `values.py` does."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from metakbqa.envs.language.sparql_rows import (
    NEVER,
    NONE,
    UNBOUND,
    Block,
    Cell,
    Query,
    Rows,
    aggregate,
    select,
)
from metakbqa.envs.language.sparql_texts import identifier, label, looks_like, node_order, replaced
from metakbqa.envs.language.tables import NULL, Column
from metakbqa.envs.language.values import Constant, kind_of
from metakbqa.kb.attributes import datatypes
from metakbqa.kb.store import Store
from metakbqa.kb.terms import VALUE, quoted
from metakbqa.kb.values import DATE, NUMBER, ONE_DAY, XSD, YEAR, Date, Kind, decimal

DECIMAL, DOUBLE, DATE_TIME = (f"<{XSD}{name}>" for name in ("decimal", "double", "dateTime"))


class Value(NamedTuple):
    """Variables for a cell's value, or the terms of a constant. `key` is unbound where there is none."""

    kind: Kind
    key: str  # a number, a text or an instant
    written: str = ""  # a date without its zone
    day: str = ""  # that as the number YYYYMMDD
    unit: str = ""  # how many of those it spans: 10000, 100, 1, or 0 for a time of day
    zoned: str = ""


def number(value: float) -> str:
    exact = decimal(value)
    fits = not exact or (exact.adjusted() < 20 and int(exact.as_tuple().exponent) >= -18)
    return f"({exact:f})" if fits else f"({value:.17e})"


def constant(x: Constant) -> Value:
    if not isinstance(x, Date):
        return Value(Kind.STRING, quoted(x)) if isinstance(x, str) else Value(Kind.NUMBER, number(x))
    seconds = int(x.instant.to_integral_value("ROUND_FLOOR"))
    year, rest, fraction = seconds // YEAR, f"{seconds % YEAR:010}", f"{x.instant - seconds:f}"[1:]
    day = f"{'-' * (year < 0)}{abs(year):04}-{rest[:2]}-{rest[2:4]}"
    key = f'"{day}T{rest[4:6]}:{rest[6:8]}:{rest[8:]}{fraction}Z"^^{DATE_TIME}'
    return Value(
        Kind.DATE, key, key, f"({seconds // ONE_DAY})", str(x.precision // ONE_DAY), str(x.zoned).lower()
    )


def _has_zones(kb: Store) -> bool:
    return "written_values" in kb.valued


def _date(block: Block, raw: str) -> Value:
    text = block.bind(replaced(f"STR({raw})", "^[ \t\r\n]*[+]|^[ \t\r\n]+|([.]0+)?[ \t\r\n]+$|[.]0+$"))
    day = replaced(text, "^(-?[0-9]+(-[0-9][0-9]){0,2})([^:0-9].*)?$", "$1")
    day = block.bind(f"IF({looks_like(text, DATE)}, {day}, {UNBOUND})")
    clock = block.bind(replaced(text, "^[-0-9]+[T ]([0-9:.]+).*$|^.+$", "$1"))
    parts = block.bind(f"STRLEN({replaced(day, '^-?[0-9]+')})")
    local = f'{day}, SUBSTR("-01-01", {parts} + 1), "T", {clock}, SUBSTR("00:00:00", STRLEN({clock}) + 1)'
    key = written = block.bind(f'{DATE_TIME}(CONCAT({local}, "Z"))')
    zoned = "false"
    if _has_zones(block.kb):
        zone = block.bind(
            replaced(text, "^[-0-9]+[T ][0-9:.]+ ?([+-][0-9][0-9]):?([0-9][0-9])?$|^.+$", "$1:$2")
        )
        key = block.bind(
            f'{DATE_TIME}(CONCAT({local}, IF({zone} = ":", "Z", SUBSTR(CONCAT({zone}, "00"), 1, 6))))'
        )
        zoned = block.bind(f"!STRENDS({text}, {clock})")
    digits = block.bind(f"(YEAR({written}) * 10000) + (MONTH({written}) * 100) + DAY({written})")
    unit = block.bind(f'IF({clock} != "", 0, IF({parts} = 0, 10000, IF({parts} = 3, 100, 1)))')
    return Value(Kind.DATE, key, written, digits, unit, zoned)


def _are_typed_numbers(kb: Store, column: Column) -> bool:
    """Whether the engine already takes each of the nodes for the number that it is."""
    (tags, bounds), nodes = datatypes(kb.ids), column.cells[column.cells != NULL]
    exact = np.array([False, *(tag in (f"{XSD}integer", f"{XSD}decimal") for tag in tags), False])
    return bool(
        exact[np.searchsorted(bounds, nodes, "right")].all() and (kb.values(nodes)[0] == Kind.NUMBER).all()
    )


def read(block: Block, cell: Cell) -> Value:
    """Reads a cell, and loses no row."""
    kb, name, kind = block.kb, cell.name, kind_of(block.kb, cell.column)
    if kind == Kind.ENTITY:
        return Value(kind, block.bind(UNBOUND))
    if kind == Kind.STRING:
        return Value(kind, identifier(block, cell))
    if not cell.column.holds_nodes or (kind == Kind.NUMBER and _are_typed_numbers(kb, cell.column)):
        return Value(kind, block.bind(f"COALESCE({DECIMAL}({name}), {DOUBLE}({name}))"))
    if (cell.column.cells >= kb.literals).any():
        block.add(f"OPTIONAL {{ {name} <{VALUE}> {(wrapped := block.query.variable())} }}")
        name = f"COALESCE({wrapped}, {name})"
    if kind == Kind.DATE:
        return _date(block, name)
    text = block.bind(replaced(f"STR({name})", "^[ \t\r\n]+|[ \t\r\n]+$"))
    cast = f"COALESCE({DECIMAL}({text}), {DOUBLE}({text}))"
    return Value(kind, block.bind(f"IF({looks_like(text, NUMBER + '|[+-]?INF')}, {cast}, {UNBOUND})"))


def _either(test: str, yes: str, no: str) -> str:
    known = {"true": yes, "false": no, "0 > 0": no} | dict.fromkeys(("1 > 0", "100 > 0", "10000 > 0"), yes)
    return known.get(test, f"IF({test}, {yes}, {no})")


def comparison(value: Value, sign: str, x: Value) -> str:
    """A year, month or day means all of it, and against a date a number is a year."""
    if Kind.ENTITY in (value.kind, x.kind):
        return NEVER
    if value.kind == x.kind == Kind.DATE:
        days = f"FLOOR({value.day} / {x.unit}) {sign} FLOOR({x.day} / {x.unit})"
        return _either(f"{x.unit} > 0", days, f"{_either(x.zoned, value.key, value.written)} {sign} {x.key}")
    left, right = (f"YEAR({side.written})" if side.kind == Kind.DATE else side.key for side in (value, x))
    return f"{left} {sign} {right}"


def _seconds(block: Block, key: str, written: str) -> str:
    """An instant as a number, since the same one in two zones is two terms. The year starts in March."""
    year = block.bind(f"YEAR({written}) - IF(MONTH({written}) < 3, 1, 0)")
    month = f"(MONTH({written}) + IF(MONTH({written}) < 3, 9, -3))"
    leaps = f"(FLOOR({year} / 4) - FLOOR({year} / 100)) + FLOOR({year} / 400)"
    days = block.bind(f"({year} * 365) + ({leaps}) + FLOOR((({month} * 153) + 2) / 5) + DAY({written})")
    zone = block.bind(f'IF(TZ({key}) = "Z", "+00:00", TZ({key}))')
    hours, minutes = (
        f"<{XSD}integer>(CONCAT(SUBSTR({zone}, 1, 1), SUBSTR({zone}, {at}, 2)))" for at in (2, 5)
    )
    whole = (
        f"(<{XSD}integer>({days}) * 1440) + ((HOURS({key}) - {hours}) * 60) + (MINUTES({key}) - {minutes})"
    )
    return block.bind(f"(({whole}) * 60) + SECONDS({key})")


def sort_key(block: Block, cell: Cell) -> str:
    """A variable that is the same term for cells that tie. Entities sort by their labels."""
    if kind_of(block.kb, cell.column) == Kind.ENTITY:
        return label(block, cell)
    value = read(block, cell)
    return _seconds(block, value.key, value.written) if value.written not in ("", value.key) else value.key


def first(block: Block, cell: Cell, highest: bool, *more: str) -> tuple[str, Value]:
    """A pattern with one row: it binds the highest or lowest value of a cell, and `more` beside it."""
    value = read(block, cell)
    ties = node_order(block, cell)[1] if cell.column.holds_nodes else ""
    names = [*more, *(part for part in map(str, value[1:]) if part.startswith("?"))]
    order = f"ORDER BY {'DESC' if highest else 'ASC'}({value.key}) {ties and f'({ties}) '}LIMIT 1"
    return f"OPTIONAL {select(names, f'{block} FILTER(BOUND({value.key}))', order, False)}", value


def summary(block: Block, cell: Cell, function: str, rows: Block, by: Iterable[str] = ()) -> str:
    """Joins to `rows` the sum, average, min or max of a block's cells: of all, or of those with some keys."""
    query, keys = block.query, list(by)
    if function in ("min", "max") and not keys:
        rows.add(first(block, cell, function == "max", node := block.bind(cell.name))[0])
        return rows.bind(f"COALESCE({node}, {NONE})")
    key = sort_key(block, cell) if function in ("min", "max") else read(block, cell).key
    valued = f"{block} FILTER(BOUND({key}))"
    if function == "sum":
        return rows.each(keys, f"SUM({key})", valued, "0")
    if function == "average":
        return rows.each(keys, f"SUM({key}) / COUNT({key})", valued)
    best = aggregate({(bound := query.variable()): f"{function.upper()}({key})"}, valued, keys)
    return rows.each(keys, f"MIN({cell.name})", f"{best} {{ {valued} }} FILTER({key} = {bound})")


def ordering(query: Query, rows: Rows) -> tuple[Block, str]:
    """The clauses that follow the rows' pattern, and the `ORDER BY` of `results.in_order`."""
    block, table = Block(query), rows.table
    keys = [f"sameTerm({key}, {NONE}) {'DESC' if down else 'ASC'}({key})" for key, down in rows.order]
    cells = [
        *map(Cell, rows.identity, table.keys or [Column("", table.members)]),
        *(Cell(name, Column("", table.reached[path])) for path, name in rows.reached.items()),
    ]
    for at, cell in enumerate(cells):
        ties = node_order(block, cell)[bool(at) :] if cell.column.holds_nodes else (cell.name,)
        keys += [f"({key})" for key in ties]
    return block, f"ORDER BY {' '.join(keys)}"
