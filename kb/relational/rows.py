"""Each row's id, and the stubs that stand for the rows that foreign keys name and tables lack."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array
from metakbqa.kb.kernels import joined
from metakbqa.kb.relational.cells import Coded, stacked
from metakbqa.kb.relational.frames import Frame, Reference
from metakbqa.kb.relational.joins import combined, join
from metakbqa.kb.writer import Pairs


@dataclass(frozen=True)
class TableRows:
    """A table's rows and then its stubs. `keys` end their ids, and `links` pair them with referenced rows."""

    keys: Any
    columns: dict[str, Coded]
    links: dict[Reference, Pairs]


def _keys(frame: Frame) -> Any:
    if frame.key:
        columns = [frame.columns[name] for name in frame.key]
        keys = joined([column.by_row() for column in columns], ",")
        if (len(columns) == 1 and not columns[0].is_mixed) or len(pc.unique(keys)) == frame.rows:
            return keys
    return pa.array(np.arange(1, frame.rows + 1)).cast(pa.large_string())


def _dangling(columns: list[Coded], linked: Array) -> list[Coded]:
    """The distinct values of the rows that are not linked."""
    codes = combined([column.codes for column in columns]).copy()
    codes[linked] = -1
    lost = np.flatnonzero(codes >= 0)
    rows, parts = lost[np.unique(codes[lost], return_index=True)[1]], []
    for column in columns:
        used, places = np.unique(column.codes[rows], return_inverse=True)
        parts.append(Coded(places.astype(np.int32), column.texts.take(used), column.datatypes[used]))
    return parts


def _with_stubs(rows: TableRows, values: Mapping[str, Coded]) -> TableRows:
    keys = joined([column.by_row() for column in values.values()], ",")
    whole = pa.concat_arrays([rows.keys, keys])
    if len(pc.unique(whole)) < len(whole):  # the table's ids come from other values, such as row numbers
        numbers = pa.array(np.arange(len(rows.keys), len(whole)) + 1).cast(pa.large_string())
        whole = pa.concat_arrays([rows.keys, joined([keys, numbers], "#")])
    columns = {
        name: stacked([column, values[name]])
        if name in values
        else replace(column, codes=np.pad(column.codes, (0, len(keys)), constant_values=-1))
        for name, column in rows.columns.items()
    }
    return TableRows(whole, columns, rows.links)


def linked_rows(frames: Mapping[str, Frame], notes: list[str]) -> dict[str, TableRows]:
    tables = {name: TableRows(_keys(frame), frame.columns, {}) for name, frame in frames.items()}
    pending = [(name, reference) for name, frame in frames.items() for reference in frame.references]
    for name, reference in pending:
        columns, target = [tables[name].columns[c] for c in reference.columns], tables[reference.table]
        pairs = join(columns, [target.columns[column] for column in reference.targets])
        tables[name].links[reference] = pairs
        lost = _dangling(columns, pairs[0])
        if count := len(lost[0].codes):
            example = ", ".join(repr(column.by_row()[0].as_py()) for column in lost)
            notes.append(
                f"{name}.{', '.join(reference.columns)}: {reference.table} lacks {example}"
                + f" and {count - 1:,} more" * (count > 1)
            )
            tables[reference.table] = _with_stubs(target, dict(zip(reference.targets, lost, strict=True)))
            # A stub's value may be a foreign key in turn.
            onward = [
                r for r in frames[reference.table].references if set(r.columns) <= set(reference.targets)
            ]
            pending += [(name, reference), *((reference.table, other) for other in onward)]
    return tables
