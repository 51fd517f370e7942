"""Settles what tables mean: their values, then their keys, foreign keys and labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from metakbqa.kb.options import ImportOptions
from metakbqa.kb.relational import corrections
from metakbqa.kb.relational.cleaning import respelled, with_one_spelling
from metakbqa.kb.relational.frames import Frame, with_distinct_names
from metakbqa.kb.relational.keys import with_key
from metakbqa.kb.relational.naming import label_columns
from metakbqa.kb.relational.references import with_references


def _keys(frame: Frame, frames: Mapping[str, Frame]) -> set[str]:
    """The columns whose values identify rows, here or in another table."""
    references = [r for other in frames.values() for r in other.references if r.table == frame.name]
    return frame.linked.union(*(reference.targets for reference in references))


def settled(
    read: Sequence[Frame], corrected: corrections.Corrections, options: ImportOptions, notes: list[str]
) -> dict[str, Frame]:
    """What the corrections say comes first, then what the source declares, then what is inferred."""
    options = replace(
        options, decimal=options.decimal or corrected.decimal, dates=options.dates or corrected.dates
    )
    where = corrected.where
    frames = {frame.name: frame for frame in with_distinct_names(read, notes)}
    corrections.check_tables(corrected.tables, frames, where)
    for name, correction in corrected.tables.items():
        frames[name] = corrections.with_columns(frames[name], correction, where)
    frames = {name: respelled(frame, _keys(frame, frames), options, notes) for name, frame in frames.items()}
    frames = {name: with_key(frame, frames, notes) for name, frame in frames.items()}
    for name, correction in corrected.tables.items():
        frames[name] = corrections.with_foreign_keys(frames[name], correction, frames, where)
    frames = with_references(frames)
    for name, frame in frames.items():
        frame = replace(frame, label=label_columns(frame) if frame.label is None else frame.label)
        if frame.separator and not options.keep_case:
            frame = with_one_spelling(frame, {*_keys(frame, frames), *(frame.key or ())}, notes)
        frames[name] = frame
    return frames
