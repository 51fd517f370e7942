"""Operations on Arrow arrays of text that Arrow lacks, or does too slowly for millions of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, run_starts

_FIRST_BYTES = np.array([(1 << 64) - (1 << 64 - 8 * count) for count in range(9)], np.uint64)


def flat(column: Any) -> Any:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def buffers(texts: Any) -> tuple[Array, Array]:
    """The offsets and the bytes of an array of large strings."""
    if not len(texts):
        return np.zeros(1, np.int64), np.empty(0, np.uint8)
    _, offsets, blob = texts.buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return ends - ends[0] if ends[0] else ends, np.frombuffer(blob or b"", np.uint8)[ends[0] : ends[-1]]


def mask_of(booleans: Any) -> Array:
    return np.asarray(booleans.fill_null(False).to_numpy(zero_copy_only=False))


def matches(texts: Any, pattern: str) -> Array:
    return mask_of(pc.match_substring_regex(texts, pattern))


def places(indices: Any) -> Array:
    """Arrow's indices, with -1 for null."""
    return np.asarray(indices.fill_null(-1).to_numpy())


def joined(parts: Sequence[Any], separator: str = "") -> Any:
    """Arrays of text and single strings, joined row by row. Null where any is."""
    texts = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*texts, pa.scalar(separator, pa.large_string()))


def text_order(texts: Any) -> tuple[Array, Array]:
    """The stable order of the texts, and in that order a mask of those that differ from the one before.

    Their first eight bytes sort as integers, so that only ties are compared as text.
    """
    offsets, blob = buffers(texts)
    padded = np.concatenate([blob, np.zeros(8, np.uint8)])
    heads = np.ndarray(len(blob) + 1, ">u8", padded, strides=(1,))[offsets[:-1]].astype(np.uint64)
    heads &= _FIRST_BYTES.take(np.diff(offsets), mode="clip")
    order = heads.argsort()
    fresh = run_starts(heads.take(order))
    tied = np.flatnonzero(~(fresh & np.append(fresh[1:], True)))
    if len(tied):
        rows = np.sort(order[tied])
        order[tied] = rows = rows[pc.sort_indices(texts.take(rows)).to_numpy()]
        ordered = texts.take(rows)
        fresh[tied[1:]] = mask_of(pc.not_equal(ordered[1:], ordered[:-1]))
    return order, fresh
