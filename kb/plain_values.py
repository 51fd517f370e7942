"""Reads plainly spelled numbers and dates with Arrow, to the same values as `value_of` gives."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb.arrays import Array, Strings
from metakbqa.kb.kernels import matches
from metakbqa.kb.text import LITERAL
from metakbqa.kb.values import DATE_TYPES, ONE_DAY, XSD, Kind

# The days that every year has, so that no calendar is needed.
PLAIN_DAY = r"^[1-9]\d{3}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
PLAIN_CLOCK = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d"
_PLAIN_NUMBER = r"^-?\d{1,20}(\.\d+)?$"
_POSSIBLE = r"^[-+.:\d\seEINFTZUC]+$"


def read_plain(ids: Strings, prefix: str, first: int, last: int) -> tuple[Array, Array, Array]:
    """For ids with one prefix: the `Kind` and value of the plain ones, and which others may be values."""
    everything = pa.Array.from_buffers(pa.large_binary(), len(ids), [None, *map(pa.py_buffer, ids.buffers)])
    texts = pc.binary_slice(everything[first:last], len(prefix.encode()), 1 << 30).view(pa.large_string())
    name = prefix.strip(LITERAL).removeprefix(XSD)
    kinds, values = np.zeros(len(texts), np.uint8), np.zeros(len(texts))
    if name not in DATE_TYPES:
        plain = matches(texts, _PLAIN_NUMBER)
        kinds[plain], values[plain] = Kind.NUMBER, texts.filter(plain).cast(pa.float64()).to_numpy()
    if name in (*DATE_TYPES, "string", ""):
        plain = matches(texts, rf"{PLAIN_DAY}([T ]{PLAIN_CLOCK}(\.\d+)?(Z|\+00(:00)?)?)?$")
        dates = pc.utf8_slice_codeunits(texts.filter(plain), 0, len("2000-01-01 00:00:00"))
        for mark in "-:T ":
            dates = pc.replace_substring(dates, mark, "")
        digits = dates.cast(pa.float64()).to_numpy()
        kinds[plain], values[plain] = Kind.DATE, np.where(digits < 10**8, digits * ONE_DAY, digits)
    rest = np.flatnonzero(kinds == 0)
    return kinds, values, rest[matches(texts.take(rest), _POSSIBLE)]
