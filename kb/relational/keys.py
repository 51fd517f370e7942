"""Checks the keys that tables declare, and infers from names and values those that they don't."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from metakbqa.kb.arrays import distinct
from metakbqa.kb.relational.frames import Frame, Reference
from metakbqa.kb.relational.joins import combined, translation
from metakbqa.kb.relational.naming import abbreviates, stem, words

_KEY_WORDS = ("id", "code", "key", "no", "num", "number")


def identifies(frame: Frame, key: Sequence[str]) -> bool:
    """Whether every row has these columns' values, and no two have the same."""
    columns = [frame.columns[name] for name in key]
    if any(column.filled < frame.rows for column in columns):
        return False
    if any(column.is_unique for column in columns):
        return True
    return len(distinct(combined([column.codes for column in columns]))) == frame.rows


def _is_own_id(frame: Frame, name: str) -> bool:
    prefixes = [stem(name).removesuffix(word) for word in _KEY_WORDS if stem(name).endswith(word)]
    return any(not prefix or abbreviates(prefix, stem(frame.name)) for prefix in prefixes)


def with_key(frame: Frame, notes: list[str]) -> Frame:
    if frame.key is None:
        key = [name for name in frame.columns if _is_own_id(frame, name) and identifies(frame, [name])][:1]
        return replace(frame, key=tuple(key), key_inferred=bool(key))
    if frame.key and not identifies(frame, frame.key):
        notes.append(
            f"{frame.name}: rows are numbered, since the key {', '.join(frame.key)} has gaps or repeats"
        )
        return replace(frame, key=())
    return frame


def with_references(frame: Frame, frames: Mapping[str, Frame]) -> Frame:
    declared = {name for reference in frame.references for name in reference.columns}
    found = []
    for name, column in frame.columns.items():
        for other in frames.values() if name not in declared and column.filled else ():
            if other is frame or not other.key or len(other.key) > 1:
                continue
            key, table = stem(other.key[0]), stem(other.name)
            own = _is_own_id(other, other.key[0]) and key not in _KEY_WORDS and len(words(name)) > 1
            named = (stem(name) == table + key or (own and stem(name) == key)) and not _is_own_id(frame, name)
            if named and np.mean(translation(column, other.columns[other.key[0]]) >= 0) >= 0.9:
                found.append(Reference((name,), other.name, other.key, inferred=True))
                break
    return replace(frame, references=(*frame.references, *found))
