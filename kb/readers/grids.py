"""Reads the tables of delimited text and of spreadsheets."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import Entry
from metakbqa.kb.readers.layout import (
    Line,
    filled,
    has_names,
    has_units,
    header_place,
    recurring,
    separator_of,
    without_footer,
)
from metakbqa.kb.relational.cells import collected, native
from metakbqa.kb.relational.frames import Frame, column_names
from metakbqa.kb.tables import SAMPLE_ROWS, rows

Headers = Mapping[str, int]  # the line of a table's header where the user gave it, or 0 for none


def _split(sample: list[Line], given: int | None) -> tuple[list[Line], list[Any], list[Line]]:
    """The rows above the body, the header if there is one, and the body. `given` is the header's line."""
    if given is not None:
        header = next((cells for line, cells in sample if line == given), [])
        return [row for row in sample if row[0] < given], header, [row for row in sample if row[0] > given]
    start = header_place(sample)
    above, header, body = sample[:start], sample[start][1], sample[start + 1 :]
    if not has_names(header, body) or recurring(header, body) > max(1, len(filled(header)) // 3):
        return above, [], sample[start:]
    return (above + body[:1], header, body[1:]) if has_units(body) else (above, header, body)


def _padded(lines: Iterable[Line], width: int, where: str, separator: str | None) -> Iterator[list[Any]]:
    for line, cells in lines:
        if len(cells) > width:
            raise InputError(
                f"{where}:{line}: {len(cells)} cells where {width} were expected; "
                f"quote a cell that holds {separator!r}, or name every column"
            )
        yield cells + [None] * (width - len(cells))


def _frame(
    name: str, where: str, lines: Iterable[Line], separator: str | None, headers: Headers, notes: list[str]
) -> Frame:
    """A sheet has no `separator`. It may hold mere notes, and its cells cannot be in the wrong column."""
    rest, footer, repeats = iter(lines), list[Line](), list[Line]()
    above, header, body = _split(list(islice(rest, SAMPLE_ROWS)), headers.get(name))
    body += () if separator else rest
    if not header and headers.get(name):
        raise InputError(f"{where}:{headers[name]}: this line is empty, and cannot be the header")
    if not header and separator and name not in headers:
        raise InputError(
            f"{where}:{body[0][0]}: this row looks like values, not like the names of columns: add a header, "
            "or say in the corrections which line is the `header`"
        )
    # Cells past the header are an unnamed column if most rows have them, and else a separator in a cell.
    lengths = Counter(len(cells) for _, cells in body)
    width = max([len(header), *(dict(lengths.most_common(1)) if separator else lengths)])

    def data() -> Iterator[Line]:
        for row in without_footer(chain(body, rest), footer):
            if row[1] == header and len(header) > 1:  # as in files that were pasted together
                repeats.append(row)
            else:
                yield row

    cells = collected(
        _padded(chain(body, rest) if name in headers else data(), width, where, separator), width
    )
    if others := sorted(above + repeats + footer, key=lambda row: row[0]):
        shown = [f"line {line} ({' '.join(map(str, filled(row)))[:40]!r})" for line, row in others]
        notes.append(f"{name}: not read as rows: {some(shown)}")
    titles = [re.sub(r"(?<=^\d{4})\.0$", "", str(cell or "")) for cell in header]
    kept = [(title or "", column) for title, column in zip_longest(titles, cells) if title or column.filled]
    names = column_names([title for title, _ in kept], name, notes)
    columns = {title: column for title, (_, column) in zip(names, kept, strict=True)}
    return Frame(name, where, len(cells[0].codes), columns, separator=separator or ",")


def read_delimited(entry: Entry, headers: Headers, notes: list[str]) -> list[Frame]:
    separator, sample = separator_of(entry)
    if not sample:
        next(rows(entry, separator), None)  # a wrong quote is the better explanation
        notes.append(f"{entry.parts[-1]} is empty")
        return []
    return [_frame(entry.stem, entry.where, rows(entry, separator), separator, headers, notes)]


def _sheet_lines(sheet: list[list[Any]], merged: Iterable[Sequence[tuple[int, int]]]) -> Iterator[Line]:
    for (top, left), (bottom, right) in merged:
        for row in sheet[top : bottom + 1] if left == right else ():  # one value for several rows
            row[left : left + 1] = sheet[top][left : left + 1]
    for line, row in enumerate(sheet, 1):
        cells = [
            native(cell.replace("\xa0", " ").strip() or None if isinstance(cell, str) else cell)
            for cell in row
        ]
        while cells and cells[-1] is None:
            cells.pop()
        if cells:
            yield line, cells


def read_workbook(entry: Entry, headers: Headers, notes: list[str]) -> list[Frame]:
    """Each sheet is a table. A lone `Sheet1` takes the file's name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    tells_merges = entry.suffix != ".ods"
    try:
        with entry.open() as file:
            book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        sheets = {}
        for name in (sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet):
            sheet = book.get_sheet_by_name(name, load_merged_cells=tells_merges)
            merged = (sheet.merged_cell_ranges or []) if tells_merges else []
            sheets[name] = list(_sheet_lines(sheet.to_python(skip_empty_area=False), merged))
    except CalamineError as error:
        raise InputError(f"{entry.where} cannot be read as a spreadsheet: {error}") from None
    if empty := [name for name, lines in sheets.items() if not lines]:
        notes.append(f"{entry.parts[-1]}: empty sheets: {some(empty)}")
    frames = []
    for title, lines in sheets.items():
        if lines:
            is_default = len(sheets) - len(empty) == 1 and re.fullmatch(r"Sheet|[^\W\d_]+ ?1", title)
            frames.append(
                _frame(
                    entry.stem if is_default else title, f"{entry.where}:{title}", lines, None, headers, notes
                )
            )
    return frames
