"""Reads tables whose columns have types: Parquet files, DataFrames and Arrow tables."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry
from metakbqa.kb.kernels import buffers
from metakbqa.kb.relational.cells import Coded, collected, from_arrow, native
from metakbqa.kb.relational.frames import Frame, column_names


def _frame(
    name: str, where: str, header: Sequence[object], columns: Sequence[Coded], notes: list[str]
) -> Frame:
    if not columns:
        raise InputError(f"{where} has no columns")
    named = dict(zip(column_names(header, name, notes), columns, strict=True))
    return Frame(name, where, len(columns[0].codes), named)


def _arrow_frame(name: str, where: str, table: Any, notes: list[str]) -> Frame:
    return _frame(name, where, table.column_names, [from_arrow(column) for column in table.columns], notes)


def read_parquet(entry: Entry, notes: list[str]) -> list[Frame]:
    from pyarrow.parquet import ParquetFile

    try:
        with entry.open() as file:
            table = ParquetFile(file).read(use_threads=False)
    except pa.ArrowException as error:
        raise InputError(f"{entry.where} cannot be read as Parquet: {error}") from None
    return [_arrow_frame(entry.stem, entry.where, table, notes)]


def _from_series(series: Any) -> Coded:
    if series.dtype.kind in "biufM" or series.dtype == "string":
        return from_arrow(pa.array(series, from_pandas=True))
    # Arrow would give mixed objects one type: True beside 1.5 would become 1.0.
    cells = zip(series.tolist(), series.isna().tolist(), strict=True)
    return collected(([None if missing else native(cell)] for cell, missing in cells), 1)[0]


def read_dataframes(tables: Mapping[str, Any], notes: list[str]) -> Iterator[Frame]:
    """An index is a column too, if it has a name or holds more than row numbers."""
    for name, table in tables.items():
        where = f"the table {name!r}"
        if hasattr(table, "iloc") and hasattr(table, "columns"):
            if any(table.index.names) or (table.index.dtype.kind not in "iu" and len(table)):
                table = table.reset_index(allow_duplicates=True)
            header = [
                " ".join(map(str, title)) if isinstance(title, tuple) else title for title in table.columns
            ]
            yield _frame(
                str(name), where, header, [_from_series(series) for _, series in table.items()], notes
            )
        elif hasattr(table, "__arrow_c_stream__") and hasattr(table, "schema"):
            yield _arrow_frame(str(name), where, pa.table(table), notes)
        else:
            raise InputError(f"{where} is a {type(table).__name__}, where a DataFrame should be")


def digest(frames: Sequence[Frame]) -> str:
    """Changes when their names or cells do."""
    hashed = hashlib.sha256()
    for frame in frames:
        for name, column in frame.columns.items():
            hashed.update(repr((frame.name, name, frame.rows, len(column.texts), column.kind)).encode())
            for array in (column.codes, column.datatypes, *buffers(column.texts)):
                hashed.update(array.data)
    return hashed.hexdigest()[:32]
