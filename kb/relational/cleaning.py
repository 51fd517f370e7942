"""Respells the numbers and dates that tables hold as text."""

from dataclasses import replace

import numpy as np

from metakbqa.kb import edges
from metakbqa.kb.errors import some
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.readers.spellings import respellings
from metakbqa.kb.relational.cells import Datatype, recoded, text_datatypes
from metakbqa.kb.relational.frames import Frame


def respelled(frame: Frame, keys: set[str], options: ImportOptions, notes: list[str]) -> Frame:
    """Keys keep their spelling, which other tables repeat."""
    texts = {
        name: column.texts.filter(column.datatypes == Datatype.string)
        for name, column in frame.columns.items()
        if name not in keys
    }
    changes, _ = respellings(texts, options)
    columns = dict(frame.columns)
    for name, changed in changes:
        column = columns[name]
        clean = edges.replace(column.texts, changed)
        datatypes = np.where(column.datatypes == Datatype.string, text_datatypes(clean), column.datatypes)
        columns[name] = recoded(column, clean, datatypes)
        notes.append(f"{frame.name}.{name}: read {some([f'{a!r} as {b}' for a, b in changed.items()], 1)}")
    return replace(frame, columns=columns)
