"""Where a table is among the rows that people put around it: titles, units, totals and footnotes."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from metakbqa.kb.files import Entry
from metakbqa.kb.tables import TITLE_ROWS, VALUE_CELL, samples

FOOTER_ROWS = 10
Line = tuple[int, list[Any]]  # a row's number, and its cells less the empty last ones
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum):?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"```|(?:source|note)s?:|\(\d+ rows?\)", re.IGNORECASE)


def filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if cell not in ("", None)]


def _is_value(cell: object) -> bool:
    return bool(VALUE_CELL.fullmatch(str(cell)))


def _column(rows: Sequence[Line], at: int) -> list[Any]:
    return filled([cells[at] for _, cells in rows if len(cells) > at])


def _holds_values(rows: Sequence[Line], at: int) -> bool:
    return len(cells := _column(rows, at)) > 1 and all(map(_is_value, cells))


def has_names(cells: Sequence[Any], below: Sequence[Line] = ()) -> bool:
    """Whether no cell is a value, other than a year or date above values of another kind."""

    def is_period(cell: object) -> bool:
        return bool(re.fullmatch(r"(19|20)\d\d(\.0|-.*)?", str(cell)))

    return all(
        is_period(cell) and not (below and all(map(is_period, _column(below, at))))
        for at, cell in enumerate(cells)
        if _is_value(cell)
    )


def recurring(cells: Sequence[Any], below: Sequence[Line]) -> int:
    """How many of the cells occur again in their columns, as a header's do not."""
    body = [row for row in below if row[1] != cells]
    columns = ({str(cell).casefold() for cell in _column(body, at)} for at in range(len(cells)))
    return sum(str(cell).casefold() in column for cell, column in zip(cells, columns, strict=True) if cell)


def _is_title(row: Line, below: Sequence[Line]) -> bool:
    (line, cells), (next_line, following) = row, below[0]
    usual = len(below) * 3 // 4
    count, width = len(filled(cells)), sorted(len(filled(other)) for _, other in below)[usual]
    is_short = len(cells) < sorted(len(other) for _, other in below)[usual]
    if is_short and (2 * count <= width or next_line > line + 1):
        return True
    groups_columns = (
        count < len(filled(following))
        and not any(map(_is_value, following))
        and any(_holds_values(below[1:], at) for at, cell in enumerate(following) if cell)
    )
    return groups_columns or (count == 1 and width > 2)


def header_place(sample: Sequence[Line]) -> int:
    """How many rows of title there are above the header."""
    places = range(min(TITLE_ROWS, len(sample)))
    return next(
        (at for at in places if not sample[at + 1 :] or not _is_title(sample[at], sample[at + 1 :])), 0
    )


def separator_of(entry: Entry) -> tuple[str, list[Line]]:
    """The separator that splits the header and most rows alike, and the first rows as it splits them."""

    def fit(sample: Sequence[Line]) -> tuple[bool, float, int, int]:
        start = header_place(sample)
        header, *body = [cells for _, cells in sample[start:]] or [[]]
        if len(header) < 2:
            return False, -1, 0, 0
        fitting = sum(1 < len(cells) <= len(header) for cells in body) / len(body) if body else 1
        return has_names(header), fitting, -start, len(header)

    found = samples(entry)
    fits = {separator: fit(sample) for separator, sample in found.items()}
    best = max(fits, key=fits.__getitem__)
    return (best, found[best]) if fits[best][-1] else (",", found[","])


def has_units(body: Sequence[Line]) -> bool:
    """Whether the first row has nothing but words above columns of values."""
    places = [at for at, cell in enumerate(body[0][1]) if cell not in ("", None)] if body else []
    return bool(places) and all(
        not _is_value(body[0][1][at]) and _holds_values(body[1:], at) for at in places
    )


def without_footer(rows: Iterable[Line], footer: list[Line]) -> Iterator[Line]:
    """Moves the footnotes and the row of totals at the end to `footer`."""
    rest = iter(rows)
    last = deque(islice(rest, FOOTER_ROWS))
    for row in rest:
        yield last.popleft()
        last.append(row)
    kept = list(last)
    lone = next((at for at in range(len(kept), 0, -1) if len(filled(kept[at - 1][1])) > 1), len(kept))
    is_spaced = len(kept) > 2 and kept[1][0] > kept[0][0] + 1  # an empty line then sets nothing apart
    for at in range(lone, len(kept)):
        line, cells = kept[at]
        is_apart = line > kept[at - 1][0] + 1 and not is_spaced and " " in str(cells[-1])
        if is_apart or _FOOTNOTE.match(str(cells[-1])):
            kept, footer[:] = kept[:at], kept[at:]
            break
    if len(kept) > 2:
        first, *others = filled(kept[-1][1])
        if others and _TOTAL.fullmatch(str(first)) and all(map(_is_value, others)):
            footer.insert(0, kept.pop())
    yield from kept
