"""Numbers the nodes of tables in the order of their ids.

The ids of one datatype or one table share a prefix that no other id has, so each such block is sorted
apart, by what follows the prefix.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from metakbqa.kb.arrays import Array
from metakbqa.kb.edges import strings
from metakbqa.kb.kernels import joined, text_order
from metakbqa.kb.relational.cells import Coded, Datatype
from metakbqa.kb.values import literal_id


@dataclass(frozen=True)
class NodeNumbering:
    """Each array gives nodes: of a column's distinct values, or of a table's rows."""

    ids: Any
    literals: int
    values: dict[str, Array]
    rows: dict[str, Array]
    schema: dict[str, int]  # the types and relations
    words: list[tuple[Any, Array]]  # the literals that are no numbers: texts, and their nodes

    @property
    def size(self) -> int:
        return len(self.ids)


def _block(texts: Any, first: int) -> tuple[Any, Array]:
    """The distinct texts in order, and each text's node."""
    order, fresh = text_order(texts)
    nodes = np.empty(len(texts), np.int32)
    nodes[order] = fresh.cumsum(dtype=np.int32) + (first - 1)
    return texts.take(order[fresh]), nodes


def number(columns: Mapping[str, Coded], keys: Mapping[str, Any], schema: Iterable[str]) -> NodeNumbering:
    """`columns` are those that hold values, and `keys` end the ids of each table's rows."""
    ids, words, size = [], [], 0
    values = {name: np.empty(len(column.texts), np.int32) for name, column in columns.items()}
    for datatype in Datatype:
        masks = {name: column.datatypes == datatype.value for name, column in columns.items()}
        parts = [columns[name].texts.filter(mask) for name, mask in masks.items()]
        texts, nodes = _block(pa.concat_arrays([strings([]), *parts]), size)
        for (name, mask), part in zip(masks.items(), parts, strict=True):
            values[name][mask], nodes = nodes[: len(part)], nodes[len(part) :]
        ids.append(joined([literal_id(datatype.name, ""), texts]))
        if datatype in (Datatype.string, Datatype.date, Datatype.dateTime):
            words.append((texts, np.arange(size, size + len(texts), dtype=np.int32)))
        size += len(texts)
    literals, rows, named = size, {}, {}
    tables = {f"{name}/": name for name in keys}
    for prefix in sorted([*schema, *tables]):
        if prefix in tables:
            texts, rows[tables[prefix]] = _block(keys[tables[prefix]], size)
            ids.append(joined([prefix, texts]))
        else:
            named[prefix] = size
            ids.append(strings([prefix]))
        size += len(ids[-1])
    return NodeNumbering(pa.concat_arrays(ids), literals, values, rows, named, words)
