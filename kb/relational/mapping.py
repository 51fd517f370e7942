"""Tables as a graph, after the W3C Direct Mapping: a type for a table, and a relation for a column."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, ArrayWriter, distinct, write_arrays
from metakbqa.kb.attributes import ValueTable
from metakbqa.kb.catalog import ForeignKey, TableInfo
from metakbqa.kb.edges import strings
from metakbqa.kb.kernels import joined, mask_of
from metakbqa.kb.relational.cells import Coded, through
from metakbqa.kb.relational.frames import Frame, unused
from metakbqa.kb.relational.joins import equal_codes
from metakbqa.kb.relational.naming import label_of, reference_label
from metakbqa.kb.relational.numbering import NodeNumbering, number
from metakbqa.kb.relational.rows import TableRows, linked_rows
from metakbqa.kb.store import KIND, VERSION
from metakbqa.kb.values import Kind
from metakbqa.kb.writer import (
    INDEXED_CHARACTERS,
    Pairs,
    both_ways,
    sorted_pairs,
    write_edges,
    write_ids,
    write_index,
    write_names,
    write_schema,
    write_types,
)


@dataclass(frozen=True)
class _Link:
    """A relation between rows. A column with several foreign keys has one for each."""

    label: str
    source: str
    target: str
    rows: Pairs


def _describe(frame: Frame, rows: TableRows) -> tuple[TableInfo, list[tuple[str, _Link]]]:
    order, name = list(frame.columns), frame.name
    keys, links, taken = [], [], set(order)
    for reference in sorted(frame.references, key=lambda reference: order.index(reference.columns[0])):
        columns, table = reference.columns, reference.table
        taken.add(title := columns[0] if len(columns) == 1 else unused("_and_".join(columns), taken))
        keys.append(ForeignKey(f"{name}.{title}", columns, table, reference.targets, reference.inferred))
        links.append(
            (keys[-1].relation, _Link(reference_label(reference), name, table, rows.links[reference]))
        )
    rest, direct = tuple(column for column in order if column not in frame.linked), None
    has_surrogate = len(rest) == 1 and rest == frame.key and not frame.label
    if len(keys) == 2 and not {*keys[0].columns} & {*keys[1].columns} and (not rest or has_surrogate):
        direct = f"{name}.{unused('_to_'.join(key.columns[0] for key in keys), taken)}"
        first, second = (link for _, link in links)
        own, other = equal_codes(first.rows[0], second.rows[0])
        pairs = first.rows[1][own], second.rows[1][other]
        links.append((direct, _Link(label_of(name), first.target, second.target, pairs)))
    label, key = frame.label or (), frame.key or ()
    return TableInfo(
        name, frame.rows, key, label, tuple(order), tuple(keys), direct, frame.key_inferred
    ), links


def _row_labels(table: TableInfo, rows: TableRows) -> tuple[Any, Array]:
    """The labels, and a mask of the rows that have one."""
    parts = [rows.columns[name].by_row().fill_null("") for name in table.label]
    labels = pc.utf8_trim_whitespace(joined(parts, " "))
    named = mask_of(pc.not_equal(labels, ""))
    return labels.filter(named), named


def _write_names(
    out: ArrayWriter,
    nodes: NodeNumbering,
    schema: Mapping[str, str],
    tables: Sequence[tuple[TableInfo, TableRows]],
) -> None:
    """Unnamed rows and numbers, of which there may be millions, stay out of the label index."""
    parts = [(strings(list(schema.values())), np.array([nodes.schema[name] for name in schema], np.int32))]
    for table, rows in tables:
        if table.label:
            labels, has_label = _row_labels(table, rows)
            parts.append((labels, nodes.rows[table.name][has_label]))
    named = np.concatenate([some for _, some in parts])
    order = named.argsort()
    texts = pa.concat_arrays([labels for labels, _ in parts]).take(order)
    write_names(out, named[order], texts, np.zeros(len(named), np.uint16), [""], nodes.size)
    parts += [(pc.utf8_slice_codeunits(words, 0, INDEXED_CHARACTERS), some) for words, some in nodes.words]
    write_index(out, [words for words, _ in parts], np.concatenate([some for _, some in parts]))


def _write_relations(
    out: ArrayWriter,
    nodes: NodeNumbering,
    columns: Mapping[str, tuple[str, Coded]],
    links: Mapping[str, list[_Link]],
    values: ValueTable,
) -> None:
    """`columns` has the table and the cells of each relation that leads to values."""
    names = sorted([*columns, *links])
    kinds, ends = [], list[list[str]]()
    # Taken in the order of their nodes, a column's cells are sorted edges.
    orders = {table: _inverse(rows) for table, rows in nodes.rows.items()}

    def edges(name: str) -> Pairs:
        if name in links:
            kinds.append(Kind.ENTITY)
            ends.extend(([link.source for link in links[name]], [link.target for link in links[name]]))
            subjects = [nodes.rows[link.source].take(link.rows[0]) for link in links[name]]
            objects = [nodes.rows[link.target].take(link.rows[1]) for link in links[name]]
            return sorted_pairs(np.concatenate(subjects), np.concatenate(objects))
        table, column = columns[name]
        order, rows = orders[table]
        targets = through(nodes.values[name], column.codes.take(order))
        if not (filled := targets >= 0).all():
            rows, targets = rows[filled], targets[filled]
        kinds.append(values.relation_kind(targets) if len(rows) else column.kind)
        ends.extend(([table], []))
        return rows, targets

    write_edges(out, both_ways(map(edges, names)), nodes.size)
    types = [distinct(np.array([nodes.schema[table] for table in end], np.int32)) for end in ends]
    write_schema(out, np.array([nodes.schema[name] for name in names], np.int32), kinds, types)


def _inverse(rows: Array) -> Pairs:
    """For a table's nodes, which have no gap: each one's row, and those nodes in order."""
    first, order = rows.min(initial=np.iinfo(np.int32).max), np.empty(len(rows), np.intp)
    order[rows - first] = np.arange(len(rows))
    return order, np.arange(len(rows), dtype=np.int32) + first


def write_tables(frames: Mapping[str, Frame], path: Path, notes: list[str]) -> None:
    rows = linked_rows(frames, notes)
    tables, links, columns = [], defaultdict[str, list[_Link]](list), {}
    labels = {name: label_of(name) for name in frames}
    for name, frame in frames.items():
        table, own = _describe(frame, rows[name])
        tables.append(table)
        for relation, link in own:
            links[relation].append(link)
            labels.setdefault(relation, link.label)
        for title, column in rows[name].columns.items():
            if (relation := f"{name}.{title}") not in links:
                columns[relation], labels[relation] = (name, column), label_of(title)
    cells = {relation: column for relation, (_, column) in columns.items()}
    nodes = number(cells, {name: table.keys for name, table in rows.items()}, labels)
    with write_arrays(path, KIND, VERSION) as out:
        out.notes = list(notes)
        out.meta |= {"tables": list(map(asdict, tables)), "entities": sum(map(len, nodes.rows.values()))}
        _write_relations(out, nodes, columns, links, write_ids(out, nodes.ids, nodes.literals))
        types = np.array([nodes.schema[table.name] for table in tables], np.int32)
        instances = np.concatenate([nodes.rows[table.name][: table.rows] for table in tables])
        typing = sorted_pairs(instances, types.repeat([table.rows for table in tables]))
        write_types(out, typing, np.sort(types), nodes.size)
        _write_names(out, nodes, labels, [(table, rows[table.name]) for table in tables])
