"""A column's cells as literals: each distinct value once, and a code for each row."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, time
from enum import IntEnum
from itertools import chain, islice
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, offsets_of
from metakbqa.kb.edges import strings
from metakbqa.kb.kernels import buffers, flat, mask_of, matches, places
from metakbqa.kb.plain_values import PLAIN_CLOCK, PLAIN_DAY
from metakbqa.kb.values import Kind

BATCH_ROWS = 2_000  # their Python objects stay in the CPU's cache
SPELLED_BYTES = 32  # binary data up to this size may be a key, such as a UUID
_LEAP_DAY = r"^[1-9]\d(0[48]|[2468][048]|[13579][26])-02-29|^2000-02-29"
_TEXT = pa.large_string()
_NATIVE = (pa.int64(), pa.float64(), pa.string(), pa.null())


class Datatype(IntEnum):
    """Named as in XML Schema, and in the order of those names."""

    date = 0
    dateTime = 1  # noqa: N815
    decimal = 2
    double = 3
    integer = 4
    string = 5


@dataclass(frozen=True)
class Coded:
    """`codes` has each row's place in `texts` and `datatypes`, or -1. `kind` is what the source declares."""

    codes: Array
    texts: Any
    datatypes: Array
    kind: Kind = Kind.STRING

    def by_row(self) -> Any:
        return self.texts.take(pa.array(self.codes, mask=self.codes < 0))

    @property
    def filled(self) -> int:
        return int(np.count_nonzero(self.codes >= 0))

    @property
    def is_unique(self) -> bool:
        """Whether no value repeats. Some rows may have none."""
        return len(self.texts) == self.filled

    @property
    def is_mixed(self) -> bool:
        """Whether it has both numbers and text, so that two of its values may be spelled alike."""
        return bool(self.numeric.any() and not self.numeric.all())

    @property
    def numeric(self) -> Array:
        """A mask of the values that are numbers."""
        return np.asarray(
            (self.datatypes >= Datatype.decimal.value) & (self.datatypes <= Datatype.integer.value)
        )


def through(table: Array, codes: Array) -> Array:
    """`table[codes]`, where -1 stays -1."""
    return np.asarray(np.append(table, table.dtype.type(-1)).take(codes))


def recoded(column: Coded, texts: Any, datatypes: Array) -> Coded:
    """The column with its values respelled. Those that became equal are one, and null ones are gone."""
    encoded = texts.dictionary_encode()
    if len(encoded.dictionary) == len(texts):
        return replace(column, texts=texts, datatypes=datatypes)
    codes = places(encoded.indices)
    kept = np.flatnonzero(codes >= 0)
    pairs = codes[kept].astype(np.int64) * len(Datatype) + datatypes[kept]
    _, first, merged = np.unique(pairs, return_index=True, return_inverse=True)
    moved = np.full(len(texts), -1, np.int32)
    moved[kept] = merged
    return Coded(through(moved, column.codes), texts.take(kept[first]), datatypes[kept[first]], column.kind)


def stacked(parts: Sequence[Coded]) -> Coded:
    """One column below the other."""
    starts = offsets_of([len(part.texts) for part in parts]).tolist()
    codes = [np.where(p.codes < 0, -1, p.codes + start) for p, start in zip(parts, starts, strict=False)]
    texts = pa.concat_arrays([part.texts for part in parts])
    datatypes = np.concatenate([part.datatypes for part in parts])
    return recoded(Coded(np.concatenate(codes), texts, datatypes, parts[0].kind), texts, datatypes)


def text_datatypes(texts: Any) -> Array:
    """Text is a date only if XML Schema spells it so. The store reads any other by its look."""
    datatypes = np.full(len(texts), Datatype.string, np.uint8)
    if len(days := np.flatnonzero(matches(texts, f"{PLAIN_DAY}|{_LEAP_DAY}"))):
        dated, clock = texts.take(days), rf"T{PLAIN_CLOCK}(\.\d+)?(Z|[+-]\d\d:\d\d)?"
        datatypes[days[matches(dated, "^.{10}$")]] = Datatype.date
        datatypes[days[matches(dated, f"^.{{10}}{clock}$")]] = Datatype.dateTime
    return datatypes


def plain_numbers(texts: Any) -> Any:
    """Without the signs and zeros that change nothing: 007, +7 and 7.0 are 7. Other text stays."""
    plain = pc.replace_substring_regex(texts, r"^(?:\+|(-))?(\.\d+)$", r"\10\2")
    plain = pc.replace_substring_regex(plain, r"^(?:\+|(-))?0*(\d+(\.\d*)?)$", r"\1\2")
    return pc.replace_substring_regex(plain, r"^(-?\d+)(?:(\.\d*[1-9])0*|\.0*)$", r"\1\2")


def number_datatypes(texts: Any) -> Array:
    """SPARQL engines keep 18 decimal places, so a number with more is a double."""
    datatypes = np.full(len(texts), Datatype.integer, np.uint8)
    datatypes[mask_of(pc.match_substring(texts, "."))] = Datatype.decimal
    datatypes[matches(texts, r"[eEI]|\.\d{19}")] = Datatype.double
    return datatypes


def _integers(cells: Any) -> Coded:
    """Keys are mostly close together, and then a table of their range is ten times as fast as hashing."""
    low, high = (end.as_py() for end in pc.min_max(cells).values())
    if low is not None and high - low < 4 * len(cells) and high < 1 << 62:
        steps = places(pc.subtract(cells.cast(pa.int64()), low))
        seen = np.zeros(high - low + 2, bool)
        seen[steps] = True
        codes = through(seen[:-1].cumsum(dtype=np.int32) - 1, steps)
        values = pa.array(np.flatnonzero(seen[:-1]) + low)
    else:
        codes, values = _encoded(cells)
    return Coded(codes, values.cast(_TEXT), np.full(len(values), Datatype.integer, np.uint8), Kind.NUMBER)


def _encoded(cells: Any) -> tuple[Array, Any]:
    encoded = cells.dictionary_encode()
    return places(encoded.indices), encoded.dictionary


def spelled_reals(values: Any) -> Any:
    """A whole one is an integer, so that 5.0 and 5 share a node. NaN is null."""
    numbers = values.to_numpy().astype(np.float64)
    whole = (np.abs(numbers) < 2.0**63) & (numbers == np.floor(numbers))
    integers = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(_TEXT)
    texts = pc.replace_substring(pc.if_else(whole, integers, values.cast(_TEXT)), "inf", "INF")
    return pc.if_else(np.isnan(numbers), None, texts)


def _reals(cells: Any) -> Coded:
    codes, values = _encoded(cells)
    datatypes = number_datatypes(texts := spelled_reals(values))
    return recoded(Coded(codes, texts, datatypes, Kind.NUMBER), texts, datatypes)


def _texts(cells: Any) -> Coded:
    codes, values = _encoded(cells.cast(_TEXT))
    texts = pc.utf8_trim_whitespace(pc.ascii_rtrim(values, "\0"))
    if buffers(texts)[1].max(initial=0) >= 0xCC:  # the first byte of a combining accent
        texts = strings([normalize("NFC", text) for text in texts.to_pylist()])
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    column = Coded(codes, texts, text_datatypes(texts))
    return column if texts.equals(values) else recoded(column, texts, column.datatypes)


def _moments(cells: Any) -> Any:
    """Timestamps as XML Schema spells them, or as days if all are at midnight."""
    texts = pc.replace_substring_regex(cells.cast(_TEXT), r" ([\d:]+)(?:(\.\d*[1-9])0*|\.0+)?", r"T\1\2")
    if pc.all(pc.ends_with(texts, "T00:00:00")).as_py():
        return pc.utf8_slice_codeunits(texts, 0, -len("T00:00:00"))
    return pc.replace_substring_regex(texts, r"([+-]\d\d)(\d\d)$", r"\1:\2")


def native(cell: Any) -> Any:
    """Any cell of a database, a spreadsheet or a DataFrame as a number or as text."""
    if cell is None or type(cell) in (float, str) or (type(cell) is int and abs(cell) < 1 << 63):
        return cell
    if isinstance(cell, np.number | np.bool_):
        return native(cell.item())
    if isinstance(cell, bytes):
        if len(cell) <= SPELLED_BYTES:
            return f"0x{cell.hex()}"
        return f"{len(cell)} bytes, SHA-256 {hashlib.sha256(cell).hexdigest()[:16]}"
    if isinstance(cell, bool | list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def from_arrow(cells: Any) -> Coded:
    type_, types = cells.type, pa.types
    if types.is_dictionary(type_):
        return from_arrow(cells.cast(type_.value_type))
    if types.is_integer(type_):
        return _integers(flat(cells))
    if types.is_floating(type_):
        return _reals(flat(cells).cast(pa.float32()) if types.is_float16(type_) else flat(cells))
    if types.is_decimal(type_):
        column = _texts(plain_numbers(flat(cells).cast(_TEXT)))
        return replace(column, datatypes=number_datatypes(column.texts), kind=Kind.NUMBER)
    if types.is_timestamp(type_) or types.is_date(type_):
        return replace(_texts(_moments(flat(cells))), kind=Kind.DATE)
    if type_ in (pa.string(), _TEXT, pa.string_view(), pa.null(), pa.bool_()):
        return _texts(flat(cells.cast(_TEXT)))
    return _texts(pa.array([native(cell) for cell in cells.to_pylist()], _TEXT))


class _Collector:
    """Gathers a column from batches of Python's numbers, text and bytes, which it may mix."""

    def __init__(self) -> None:
        self._rows = 0
        self._parts: dict[Any, list[tuple[Sequence[int], Any]]] = defaultdict(list)

    def add(self, cells: Sequence[Any]) -> None:
        first, self._rows = self._rows, self._rows + len(cells)
        with suppress(pa.ArrowException, OverflowError):
            if (array := pa.array(cells)).type in _NATIVE:
                self._parts[array.type].append((range(first, self._rows), array))
                return
        by_type: dict[type, dict[int, Any]] = defaultdict(dict)
        for row, cell in enumerate(map(native, cells), first):
            by_type[type(cell)][row] = cell
        for by_row in by_type.values():
            array = pa.array(list(by_row.values()))
            self._parts[array.type].append((list(by_row), array))

    def column(self) -> Coded:
        """Frees the batches."""
        groups = list(self._parts.values())
        self._parts.clear()
        parts = [from_arrow(pa.chunked_array([array for _, array in group])) for group in groups]
        if len(parts) == 1:
            return parts[0]
        whole = stacked(parts or [from_arrow(strings([]))])
        rows = np.fromiter(chain.from_iterable(rows for group in groups for rows, _ in group), np.int64)
        return replace(whole, codes=whole.codes[rows.argsort(kind="stable")])


def collected(rows: Iterable[Sequence[Any]], width: int) -> list[Coded]:
    """The columns of rows that all have `width` cells."""
    collectors, rest = [_Collector() for _ in range(width)], iter(rows)
    while cells := list(chain.from_iterable(islice(rest, BATCH_ROWS))):
        for at, collector in enumerate(collectors):
            collector.add(cells[at::width])
    return [collector.column() for collector in collectors]
