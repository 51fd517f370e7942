"""Delimited text as people save it: any common separator, a header in any order or none."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry

SEPARATORS = "\t,;|"
SAMPLE_ROWS = 200
Row = tuple[int, list[str]]
Columns = Mapping[str, Sequence[str]]  # a column, and what a header may call it

csv.field_size_limit(1 << 26)  # an answer cell can list a million entities


def rows(entry: Entry, separator: str) -> Iterator[Row]:
    """The line number and stripped cells of each row that has any, less its empty last cells."""
    mark = re.escape(separator)
    # csv keeps what follows a closing quote, but strict mode, which finds unclosed ones, does not.
    padded = re.compile(rf'((?:^|{mark}) *"(?:[^"]|"")*") +(?={mark}|$)')
    lines = (padded.sub(r"\1", line) if '" ' in line else line for line in entry.lines())
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            cells = [cell.replace("\xa0", " ").strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(
                f"{entry.where}:{reader.line_num}: a quoted cell is malformed ({error}); "
                "quote the whole cell, and double the quotes inside it"
            ) from None
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield reader.line_num, cells


def _sample(entry: Entry, separator: str) -> list[Row]:
    first: list[Row] = []
    with suppress(InputError):  # most likely the wrong separator; with the right one, it is raised again
        first.extend(islice(rows(entry, separator), SAMPLE_ROWS))
    return first


def _positions(cells: list[str], columns: Columns) -> dict[str, int]:
    names = [cell.casefold() for cell in cells]
    return {
        column: at
        for column, spellings in columns.items()
        for at, name in enumerate(names)
        if name in spellings
    }


def _layout(entry: Entry, columns: Columns, needed: Sequence[str], bare: Sequence[str]) -> tuple[str, Row]:
    """The separator and the header, which is `bare` on line 0 if the file has none."""
    samples = {separator: _sample(entry, separator) for separator in SEPARATORS}
    headers = [
        (separator, row)
        for separator, sample in samples.items()
        for row in sample[:20]
        if set(needed) <= _positions(row[1], columns).keys()
    ]
    if headers:
        return max(headers, key=lambda header: len(_positions(header[1][1], columns)))
    for line, cells in (sample[0] for sample in samples.values() if sample):
        if len(named := _positions(cells, columns)) > 1:
            lacking = next(column for column in needed if column not in named)
            raise InputError(f"{entry.where}:{line}: the header has no column named {lacking}")
    fits = {mark: sum(len(row[1]) == len(bare) for row in sample) for mark, sample in samples.items()}
    best = [mark for mark, fit in fits.items() if fit == max(fits.values())]
    if not fits[best[0]]:
        next(rows(entry, ","), None)  # a wrong encoding or quote is the better explanation
        raise InputError(
            f"{entry.where}: found neither a header with {', '.join(needed)} "
            f"nor rows of {len(bare)} cells ({', '.join(bare)})"
        )
    if len(best) > 1 and best[0] != "\t":  # text holds commas and bars, but hardly ever tabs
        raise InputError(
            f"{entry.where}: the separator could be {best[0]!r} or {best[1]!r}: add a header row"
        )
    return best[0], (0, list(bare))


def read_table(
    entry: Entry, columns: Columns, needed: Sequence[str], bare: Sequence[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and cells by column. Without a header, the columns are `bare`."""
    separator, (header_line, header) = _layout(entry, columns, needed, bare)
    positions = _positions(header, columns)
    for line, cells in rows(entry, separator):
        if line <= header_line or (header_line and cells == header):
            continue
        if len(cells) > len(header):
            raise InputError(
                f"{entry.where}:{line}: {len(cells)} cells where {len(header)} were expected; "
                f"quote a cell that holds {separator!r}"
            )
        row = {column: cells[at] if at < len(cells) else "" for column, at in positions.items()}
        for column in needed:
            if not row[column]:
                advice = "; if this is a title, add a header row below it" * (line <= 3 and not header_line)
                raise InputError(f"{entry.where}:{line}: the {column} is missing{advice}")
        yield line, row
