"""Tables as a graph, after the W3C Direct Mapping: a type for a table, and a relation for a column."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, offsets_of, spans
from metakbqa.kb.builder import Builder
from metakbqa.kb.catalog import ForeignKey, TableInfo
from metakbqa.kb.edges import Edges, chunked, strings
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.relational.cells import Coded, Datatype, joined, stacked
from metakbqa.kb.relational.cleaning import respelled
from metakbqa.kb.relational.frames import Frame, Reference, unused
from metakbqa.kb.relational.joins import combined, join
from metakbqa.kb.relational.keys import with_key, with_references
from metakbqa.kb.relational.naming import label_columns, label_of, reference_label
from metakbqa.kb.text import LITERAL
from metakbqa.kb.values import XSD, Kind


def _info(frame: Frame) -> TableInfo:
    order = list(frame.columns)
    keys, taken = [], set(order)
    for reference in sorted(frame.references, key=lambda reference: order.index(reference.columns[0])):
        columns = reference.columns
        taken.add(name := columns[0] if len(columns) == 1 else unused("_and_".join(columns), taken))
        keys.append(
            ForeignKey(
                f"{frame.name}.{name}", columns, reference.table, reference.targets, reference.inferred
            )
        )
    rest = tuple(name for name in order if not any(name in key.columns for key in keys))
    is_surrogate = rest == frame.key and len(rest) == 1 and not frame.label
    direct = None
    if len({key.relation for key in keys}) == len(keys) == 2 and (not rest or is_surrogate):
        direct = f"{frame.name}.{unused('_to_'.join(key.columns[0] for key in keys), taken)}"
    label, key = frame.label or (), frame.key or ()
    return TableInfo(
        frame.name, frame.rows, key, label, tuple(order), tuple(keys), direct, frame.key_inferred
    )


def _padded(column: Coded, rows: int) -> Coded:
    return replace(column, codes=np.pad(column.codes, (0, rows - len(column.codes)), constant_values=-1))


def _pairs(frames: Mapping[str, Frame], name: str, key: ForeignKey) -> tuple[Array, Array]:
    own, other = frames[name].columns, frames[key.table].columns
    return join([own[column] for column in key.columns], [other[column] for column in key.targets])


def _add_stubs(frames: dict[str, Frame], name: str, key: ForeignKey) -> Any:
    """Gives the referenced table a further row for each value that it lacks, and returns those values."""
    columns = [frames[name].columns[column] for column in key.columns]
    codes = combined([column.codes for column in columns]).copy()
    codes[_pairs(frames, name, key)[0]] = -1
    lost = np.flatnonzero(codes >= 0)
    rows = lost[np.unique(codes[lost], return_index=True)[1]]
    if not len(rows):
        return strings([])
    target, parts = frames[key.table], {}
    for column, to in zip(columns, key.targets, strict=True):
        used, places = np.unique(column.codes[rows], return_inverse=True)
        parts[to] = Coded(places.astype(np.int32), column.texts.take(used), column.datatypes[used])
    size = target.rows + len(rows)
    grown = {
        to: stacked([column, parts[to]]) if to in parts else _padded(column, size)
        for to, column in target.columns.items()
    }
    frames[key.table] = replace(target, rows=size, columns=grown)
    return joined([part.by_row() for part in parts.values()], ",")


def _row_keys(frame: Frame) -> Any:
    if frame.key:
        keys = joined([frame.columns[name].by_row() for name in frame.key], ",")
        if len(pc.unique(keys)) == frame.rows:
            return keys
    return pa.array(np.arange(1, frame.rows + 1)).cast(pa.large_string())


def _with_stubs(frames: dict[str, Frame], tables: Sequence[TableInfo], notes: list[str]) -> dict[str, Any]:
    """Each table's row ids, those of its stubs last. A stub's own value may dangle in turn."""
    keys = {name: _row_keys(frame) for name, frame in frames.items()}
    pending = [(table.name, key) for table in tables for key in table.foreign_keys]
    links = list(pending)
    for name, key in pending:
        if len(values := _add_stubs(frames, name, key)):
            notes.append(f"{key.relation}: {len(values):,} values are missing from {key.table}")
            while pc.any(taken := pc.is_in(values, keys[key.table])).as_py():
                values = pc.if_else(taken, joined([values, "?"]), values)
            keys[key.table] = pa.concat_arrays([keys[key.table], values])
            pending += [link for link in links if link[0] == key.table]
    return {name: joined([name, values], "/") for name, values in keys.items()}


def _composed(first: tuple[Array, Array], second: tuple[Array, Array]) -> tuple[Array, Array]:
    counts = np.bincount(second[0], minlength=first[0].max(initial=0) + 1)
    return first[1].repeat(counts[first[0]]), second[1][spans(offsets_of(counts)[first[0]], counts[first[0]])]


def write_tables(read: Sequence[Frame], out: Path, options: ImportOptions, notes: list[str]) -> None:
    frames = {}
    for frame in read:
        keys = {name for reference in frame.references for name in reference.columns}
        keys |= {
            name for other in read for r in other.references if r.table == frame.name for name in r.targets
        }
        frames[frame.name] = with_key(respelled(frame, keys, options, notes), notes)
    frames = {name: with_references(frame, frames) for name, frame in frames.items()}
    frames = {name: replace(frame, label=label_columns(frame)) for name, frame in frames.items()}
    tables = [_info(frame) for frame in frames.values()]
    ids = _with_stubs(frames, tables, notes)
    builder = Builder(options.language)
    builder.tables = tables
    prefixes = strings([f"{LITERAL}{XSD}{datatype.name}{LITERAL}" for datatype in Datatype])

    def add(relation: str, label: str, ends: tuple[str, str | Kind], subjects: Any, objects: Any) -> None:
        builder.add_relation(relation, Edges(chunked([subjects]), chunked([objects])))
        builder.declared.append((relation, *ends))
        builder.add_names([relation], [label])

    for table in tables:
        name, own, columns = table.name, ids[table.name], frames[table.name].columns
        builder.add_types(own[: table.rows], [name] * table.rows)
        builder.add_names([name], [label_of(name)])
        pairs = [_pairs(frames, name, key) for key in table.foreign_keys]
        for key, (rows, others) in zip(table.foreign_keys, pairs, strict=True):
            label = reference_label(Reference(key.columns, key.table))
            add(key.relation, label, (name, key.table), own.take(rows), ids[key.table].take(others))
        if table.direct:
            first, second = (key.table for key in table.foreign_keys)
            rows, others = _composed(*pairs)
            add(
                table.direct, label_of(name), (first, second), ids[first].take(rows), ids[second].take(others)
            )
        for title, column in columns.items():
            if not any(key.columns == (title,) for key in table.foreign_keys):
                rows = np.flatnonzero(column.codes >= 0)
                literals = joined([prefixes.take(column.datatypes), column.texts]).take(column.codes[rows])
                add(f"{name}.{title}", label_of(title), (name, column.kind), own.take(rows), literals)
        if table.label:
            labels = joined([columns[title].by_row().fill_null("") for title in table.label], " ")
            named = pc.not_equal(labels := pc.utf8_trim_whitespace(labels), "")
            builder.add_names(own.filter(named), labels.filter(named))
    builder.write(out, notes)
