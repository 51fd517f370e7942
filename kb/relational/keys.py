"""Checks the keys that tables declare, and infers from names and values those that they don't."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from metakbqa.kb.arrays import distinct
from metakbqa.kb.relational.frames import Frame
from metakbqa.kb.relational.joins import combined
from metakbqa.kb.relational.naming import affinity, is_id, subject, terms


def identifies(frame: Frame, key: Sequence[str]) -> bool:
    """Whether every row has these columns' values, and no two have the same."""
    columns = [frame.columns[name] for name in key]
    if any(column.filled < frame.rows for column in columns):
        return False
    if len(columns) == 1 or any(column.is_unique for column in columns):
        return any(column.is_unique for column in columns)
    return len(distinct(combined([column.codes for column in columns]))) == frame.rows


def _claim(frame: Frame, name: str) -> tuple[float, bool, int]:
    """How surely the column is the table's own id, rather than a copy of another table's."""
    is_first = name == next(iter(frame.columns))
    fit = affinity(subject(name), frame.name) if subject(name) else 1 if terms(name) == ("id",) else 0.9
    return fit + 0.15 * is_first, is_first, frame.rows


def _own_id(frame: Frame, frames: Mapping[str, Frame]) -> str | None:
    """A unique column such as `id` or `customer_no`, unless another table has a better claim to it."""
    ids = []
    for name in frame.columns:
        if is_id(name) and name not in frame.linked and _claim(frame, name)[0] and identifies(frame, [name]):
            rivals = [
                (_claim(other, twin), other is frame)
                for other in frames.values()
                for twin in other.columns
                if subject(name) and terms(twin) == terms(name) and identifies(other, [twin])
            ]
            if max(rivals, key=lambda rival: rival[0], default=(0, True))[1]:
                ids.append(name)
    return max(ids, key=lambda name: _claim(frame, name), default=None)


def with_key(frame: Frame, frames: Mapping[str, Frame], notes: list[str]) -> Frame:
    if frame.key is None:
        own = _own_id(frame, frames)
        return replace(frame, key=(own,) if own else (), key_inferred=bool(own))
    if frame.key and not identifies(frame, frame.key):
        notes.append(
            f"{frame.name}: rows are numbered, since the key {', '.join(frame.key)} has gaps or repeats"
        )
        return replace(frame, key=())
    return frame
