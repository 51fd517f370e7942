"""A column's cells as literals: each distinct value once, and a code for each row."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, offsets_of
from metakbqa.kb.edges import strings
from metakbqa.kb.values import Kind

SPELLED_BYTES = 32  # binary data up to this size may be a key, such as a UUID
_DAY = r"^[1-9]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"


class Datatype(IntEnum):
    """Named as in XML Schema, and in the order of those names."""

    boolean = 0
    date = 1
    dateTime = 2  # noqa: N815
    decimal = 3
    double = 4
    integer = 5
    string = 6


NUMERIC = (Datatype.decimal, Datatype.double, Datatype.integer)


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


def matches(texts: Any, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False))


def places(indices: Any) -> Array:
    """Arrow's indices, with -1 for null."""
    return np.asarray(indices.fill_null(-1).to_numpy())


def through(table: Array, codes: Array) -> Array:
    """`table[codes]`, where -1 stays -1."""
    return np.asarray(np.append(table, table.dtype.type(-1)).take(codes))


def joined(parts: Sequence[Any], separator: str = "") -> Any:
    """Arrays of text and single strings, joined row by row. Null where any is."""
    texts = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*texts, pa.scalar(separator, pa.large_string()))


def recoded(column: Coded, texts: Any, datatypes: Array) -> Coded:
    """The column with its values respelled. Those that became equal are one, and null ones are gone."""
    encoded = texts.dictionary_encode()
    codes = places(encoded.indices)
    if len(encoded.dictionary) == len(texts):
        return replace(column, texts=texts, datatypes=datatypes)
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
    if len(days := np.flatnonzero(matches(texts, _DAY))):
        dated = texts.take(days)
        datatypes[days[matches(dated, "^.{10}$")]] = Datatype.date
        datatypes[days[matches(dated, r"^.{10}T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?$")]] = (
            Datatype.dateTime
        )
    return datatypes


def _texts(values: Any) -> tuple[Any, Array]:
    texts = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    return pc.if_else(pc.equal(texts, ""), None, texts), text_datatypes(texts)


def _reals(values: Any) -> tuple[Any, Array]:
    """A whole one is an integer, so that 5.0 and 5 share a node."""
    numbers = values.to_numpy().astype(np.float64)
    whole = (np.abs(numbers) < 2.0**63) & (numbers == np.floor(numbers))
    integers = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.large_string())
    texts = pc.replace_substring(pc.if_else(whole, integers, values.cast(pa.large_string())), "inf", "INF")
    datatypes = np.where(matches(texts, r"[eI]|\.\d{19}"), Datatype.double, Datatype.decimal).astype(np.uint8)
    datatypes[whole] = Datatype.integer
    return pc.if_else(np.isnan(numbers), None, texts), datatypes


def _binary(data: bytes) -> str:
    if len(data) <= SPELLED_BYTES:
        return f"0x{data.hex()}"
    return f"{len(data)} bytes, SHA-256 {hashlib.sha256(data).hexdigest()[:16]}"


def from_arrow(cells: Any) -> Coded:
    encoded = cells.dictionary_encode()
    values, type_ = encoded.dictionary, cells.type
    if pa.types.is_integer(type_):
        datatypes = np.full(len(values), Datatype.integer, np.uint8)
        return Coded(places(encoded.indices), values.cast(pa.large_string()), datatypes, Kind.NUMBER)
    if pa.types.is_floating(type_):
        spelled = _reals(values)
    elif pa.types.is_binary(type_):
        spelled = _texts(strings([_binary(data) for data in values.to_pylist()]))
    else:
        spelled = _texts(values.drop_null())
    return recoded(Coded(places(encoded.indices), *spelled), *spelled)


def from_python(cells: Sequence[Any]) -> Coded:
    """The cells may be of several types, as in SQLite and in spreadsheets."""
    rows: dict[type, list[int]] = defaultdict(list)
    for row, cell in enumerate(cells):
        rows[type(cell)].append(row)
    parts = [from_arrow(pa.array([cells[row] for row in some])) for some in rows.values()]
    whole = stacked(parts or [from_arrow(strings([]))])
    return replace(whole, codes=whole.codes[np.argsort([row for some in rows.values() for row in some])])
