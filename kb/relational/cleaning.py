"""Reads the numbers, dates and gaps that tables hold as text, and joins spellings of one word."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metakbqa.kb import edges
from metakbqa.kb.errors import some
from metakbqa.kb.kernels import mask_of, matches
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.readers.letter_case import commonest_spellings
from metakbqa.kb.readers.spellings import refuse_thousands, respellings
from metakbqa.kb.relational.cells import (
    Coded,
    number_datatypes,
    plain_numbers,
    recoded,
    spelled_reals,
    text_datatypes,
)
from metakbqa.kb.relational.frames import Frame
from metakbqa.kb.values import DAY, MISSING

# A leading zero or plus makes a code or a telephone number, and so does a letter in `12E4`.
_NUMBER = r"^-?(0|[1-9]\d*|(0|[1-9]\d*)?\.\d+|\d(\.\d+)?[eE][-+]\d{1,3}|\d\.\d+[eE]\d{1,3})$"
_NULLS = ("NULL", "\\N")  # as databases export it. In a column of words, NA may be Namibia.


def _replaced(column: Coded, changed: dict[str, str]) -> Coded:
    texts = edges.replace(column.texts, changed)
    return recoded(column, texts, np.where(column.numeric, column.datatypes, text_datatypes(texts)))


def _typed(column: Coded, where: str, notes: list[str]) -> Coded:
    """Numbers if all its cells are, less the marks for no value."""
    texts, datatypes = column.texts, column.datatypes
    gaps = mask_of(pc.is_in(pc.utf8_lower(texts), edges.strings(sorted(MISSING))))
    numbers = matches(texts, _NUMBER) | column.numeric
    if numbers.any() and (numbers | gaps).all():
        powers = numbers & matches(texts, "[eE]")
        spelled = spelled_reals(texts.filter(powers).cast(pa.float64()))
        datatypes = number_datatypes(texts := pc.replace_with_mask(plain_numbers(texts), powers, spelled))
    elif gaps.all() or not (matches(texts, f"^(?:{DAY})$") | gaps).all():
        gaps = mask_of(pc.is_in(texts, edges.strings(_NULLS)))
        words = texts.filter(~(numbers | gaps | matches(texts, r"^\+?\d+$")))
        if 0 < len(words) < numbers.sum():
            notes.append(f"{where} has text among its numbers, such as {words[0].as_py()!r}")
    if gaps.any():
        notes.append(
            f"{where}: read {some(list(map(repr, column.texts.filter(gaps).to_pylist())))} as no value"
        )
    return recoded(column, pc.if_else(gaps, None, texts), datatypes)


def respelled(frame: Frame, keys: Collection[str], options: ImportOptions, notes: list[str]) -> Frame:
    """Keys keep their spelling, which other tables repeat."""
    columns, free = dict(frame.columns), [name for name in frame.columns if name not in frame.verbatim]
    texts = {name: columns[name].texts.filter(~columns[name].numeric) for name in free if name not in keys}
    found = respellings(texts, options)
    if frame.separator:
        refuse_thousands(found.open_numbers, frame.where, frame.separator)
    for name, changed in found.changes:
        columns[name] = _replaced(columns[name], changed)
        notes.append(f"{frame.name}.{name}: read {some([f'{a!r} as {b}' for a, b in changed.items()], 1)}")
    for name in free if frame.separator else ():
        columns[name] = _typed(columns[name], f"{frame.name}.{name}", notes)
    for unsettled, doubt, flag in (
        (found.open_numbers, "the comma may mark decimals or thousands", "--decimal"),
        (found.open_dates, "the day or the month may come first", "--dates"),
    ):
        for name, cells in unsettled.items():
            if cell := next((cell for cell in cells if flag == "--dates" or "," in cell), None):
                notes.append(
                    f"{frame.name}.{name} stays text: in {cell!r} {doubt}; `kb import {flag}` says which"
                )
    return replace(frame, columns=columns)


def with_one_spelling(frame: Frame, keys: Collection[str], notes: list[str]) -> Frame:
    """`Peru` and `peru` in one column become one value, but not in keys and labels, which tell rows apart."""
    columns = dict(frame.columns)
    for name, column in frame.columns.items():
        if name not in {*keys, *(frame.label or ()), *frame.verbatim} and not column.numeric.all():
            uses = np.bincount(column.codes + 1)[1:]
            if changed := commonest_spellings(column.texts, uses):
                columns[name] = _replaced(column, changed)
                notes.append(
                    f"{frame.name}.{name}: read {some([f'{a!r} as {b!r}' for a, b in changed.items()], 3)}"
                )
    return replace(frame, columns=columns)
