"""Writes the arrays of a store, from nodes that are already numbered in the order of their ids."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, ArrayWriter, Strings, offsets_of, run_starts
from metakbqa.kb.attributes import ValueTable, value_arrays
from metakbqa.kb.edges import BATCH, chunked, strings
from metakbqa.kb.kernels import buffers, flat, mask_of, text_order
from metakbqa.kb.text import search_key

INDEXED_CHARACTERS = 200  # of a text that is no name
_KEY_BYTES = np.array(
    [ord(bytes([b]).lower() if bytes([b]).isalnum() else b" ") for b in range(256)], np.uint8
)
Pairs = tuple[Array, Array]

# Arrow's own allocator keeps what it frees, where numpy cannot reuse it.
pa.set_memory_pool(pa.system_memory_pool())


def pack(high: Array, low: Array) -> Array:
    """Pairs of nodes as single integers that sort as the pairs do."""
    packed = np.empty((len(high), 2), "<i4")
    packed[:, 0], packed[:, 1] = low, high
    return packed.view("<i8").reshape(-1)


def unpack(packed: Array) -> Pairs:
    halves = packed.astype("<i8", copy=False).view("<i4")
    return halves[1::2].copy(), halves[::2].copy()


def _increases(nodes: Array) -> bool:
    return bool((nodes[1:] > nodes[:-1]).all())


def sorted_pairs(first: Array, second: Array) -> Pairs:
    """The distinct pairs, in order. A table's column comes that way."""
    if _increases(first):
        return first, second
    packed = pack(first, second)
    packed.sort()
    fresh = run_starts(packed)
    return unpack(packed if fresh.all() else packed[fresh])


def both_ways(relations: Iterable[Pairs]) -> Iterator[Pairs]:
    """Each relation's sorted edges, and then those of its reverse."""
    for sources, targets in relations:
        yield sources, targets
        yield sorted_pairs(targets, sources)


def row_offsets(rows: Array, count: int) -> Array:
    return offsets_of(np.bincount(rows, minlength=count))


def write_strings(out: ArrayWriter, name: str, texts: Any) -> Strings:
    offsets, blob = buffers(flat(texts))
    out.add(**{f"{name}_offsets": offsets, f"{name}s": blob})
    return Strings(offsets, blob)


def write_ids(out: ArrayWriter, ids: Any, literals: int) -> ValueTable:
    """Also writes the numbers and dates that the ids spell."""
    texts = write_strings(out, "id", ids)
    out.meta["literals"] = literals
    out.add(**(values := value_arrays(texts)))
    return ValueTable(texts, values, literals)


def write_types(out: ArrayWriter, typing: Pairs, types: Array, size: int) -> Array:
    """`typing` has the sorted pairs of an instance and its type. Returns where each node's pairs start."""
    by_type, members = sorted_pairs(*typing[::-1])
    out.add(node_types_offsets=(offsets := row_offsets(typing[0], size)), node_types=typing[1])
    out.add(
        types=types, members_offsets=np.append(by_type.searchsorted(types), len(members)), members=members
    )
    return offsets


def _index(nodes: Array) -> Array | slice:
    """Increasing nodes as a slice if they have no gap, as a table's rows have none."""
    whole = len(nodes) and nodes[-1] - nodes[0] == len(nodes) - 1
    return slice(nodes[0], nodes[-1] + 1) if whole else nodes


def write_edges(out: ArrayWriter, signed: Iterable[Pairs], size: int) -> Array:
    """Takes each signed relation's sorted edges. Returns a mask of the nodes that have an edge."""
    lengths, starters, degrees = [], [], np.zeros(size, np.int32)
    for sources, targets in signed:
        out.add(sources=sources, targets=targets)
        lengths.append(len(sources))
        fresh = run_starts(sources)
        starters.append(nodes := _index(sources if fresh.all() else sources[fresh]))
        degrees[nodes] += 1
    offsets = offsets_of(degrees)
    out.add(edge_offsets=offsets_of(lengths), node_relations_offsets=offsets)
    relations = np.empty(offsets[-1], np.int32)
    for relation, nodes in enumerate(starters):
        relations[offsets[nodes]] = relation
        offsets[nodes] += 1
    out.add(node_relations=relations)
    return degrees > 0


def write_schema(
    out: ArrayWriter, relations: Array, kinds: Sequence[int], source_types: Sequence[Array]
) -> None:
    """`source_types` has the types that each signed relation leads from."""
    out.add(relations=relations, relation_kinds=np.array(kinds, np.uint8))
    out.add(
        source_types_offsets=offsets_of(list(map(len, source_types))),
        source_types=np.concatenate(source_types),
    )


def write_names(
    out: ArrayWriter, named: Array, texts: Any, tags: Array, languages: list[str], size: int
) -> None:
    """In the order of their nodes. A tag is twice the language's index, plus 1 for an alias."""
    write_strings(out, "name", texts)
    out.add(node_name_offsets=row_offsets(named, size), name_tags=tags)
    out.meta["languages"] = languages


def _search_keys(names: Any) -> Any:
    """`search_key` of each. In ASCII, that is a matter of replacing bytes."""
    offsets, blob = buffers(names)
    spaced = pa.LargeStringArray.from_buffers(
        len(names), pa.py_buffer(offsets), pa.py_buffer(_KEY_BYTES[blob])
    )
    keys = pc.replace_substring_regex(pc.ascii_trim(spaced, " "), "  +", " ")
    odd = ~mask_of(pc.string_is_ascii(names)) | mask_of(pc.equal(keys, ""))
    return pc.replace_with_mask(
        keys, odd, strings([search_key(name) for name in names.filter(odd).to_pylist()])
    )


def write_index(out: ArrayWriter, names: Iterable[Any], nodes: Array) -> None:
    """The label index, from arrays of names and the node of each."""
    batches = (part[at : at + BATCH] for part in names for at in range(0, len(part), BATCH))
    keys = flat(chunked([_search_keys(flat(batch)) for batch in batches]))
    order = text_order(keys)[0]
    write_strings(out, "key", keys.take(order))
    out.add(key_nodes=nodes[order])
