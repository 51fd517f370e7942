"""Reads tables as people lay them out, in text and in spreadsheets: perhaps a title, then a header."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import Entry
from metakbqa.kb.relational.cells import collected, native
from metakbqa.kb.relational.frames import Frame, column_names
from metakbqa.kb.tables import SAMPLE_ROWS, TITLE_ROWS, VALUE_CELL, rows, samples

Headers = Mapping[str, int]  # the line of a table's header where the user gave it, or 0 for none
Line = tuple[int, list[Any]]  # a row's number, and its cells less the empty last ones


def _filled(cells: Sequence[Any]) -> int:
    return sum(cell not in ("", None) for cell in cells)


def header_place(sample: Sequence[Line]) -> int:
    """How many rows of title there are above the header."""
    for at, (line, cells) in enumerate(sample[: min(TITLE_ROWS, len(sample) - 1)]):
        below = sorted(_filled(row) for _, row in sample[at + 1 :])
        width, filled = below[len(below) * 3 // 4], _filled(cells)
        is_short = len(cells) < sorted(len(row) for _, row in sample[at + 1 :])[len(below) * 3 // 4]
        is_apart = sample[at + 1][0] > line + 1
        if not (filled == 1 and width > 2) and not (is_short and (2 * filled <= width or is_apart)):
            return at
    return max(len(sample) - 1, 0) if len(sample) <= TITLE_ROWS else 0


def _is_period(cell: object) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d(\.0|-.*)?", str(cell)))


def has_names(cells: Sequence[Any], below: Sequence[Line] = ()) -> bool:
    """Whether no cell is a value, other than a year or date above values of another kind."""
    return all(
        _is_period(cell)
        and not (below and all(_is_period(row[at]) for _, row in below if len(row) > at and row[at]))
        for at, cell in enumerate(cells)
        if VALUE_CELL.fullmatch(str(cell))
    )


def recurring(cells: Sequence[Any], below: Sequence[Line]) -> int:
    """How many of the cells occur again in their columns, as a header's do not."""
    body = [row for _, row in below if row != cells]
    return sum(any(row[at : at + 1] == [cell] for row in body) for at, cell in enumerate(cells) if cell)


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
    best = max(found, key=lambda separator: fit(found[separator]))
    return (best, found[best]) if fit(found[best])[-1] else (",", found[","])


def _split(sample: list[Line], given: int | None) -> tuple[list[Line], list[Any], list[Line]]:
    """The title, the header if there is one, and the rows below. `given` is the header's line, or 0."""
    if given is not None:
        header = next((cells for line, cells in sample if line == given), [])
        return [row for row in sample if row[0] < given], header, [row for row in sample if row[0] > given]
    start = header_place(sample)
    header, body = sample[start][1], sample[start + 1 :]
    if has_names(header, body) and recurring(header, body) <= max(1, _filled(header) // 3):
        return sample[:start], header, body
    return sample[:start], [], sample[start:]


def _frame(
    name: str, where: str, lines: Iterable[Line], separator: str | None, headers: Headers, notes: list[str]
) -> Frame:
    """A sheet has no `separator`. It may hold mere notes, and its cells cannot be in the wrong column."""
    rest = iter(lines)
    title, header, body = _split(list(islice(rest, SAMPLE_ROWS)), headers.get(name))
    body += () if separator else rest
    if title:
        shown = [repr(" ".join(str(cell) for cell in cells if cell)) for _, cells in title]
        notes.append(f"{name}: left out above the header: {some(shown, 2)}")
    if not header and headers.get(name):
        raise InputError(f"{where}:{headers[name]}: this line is empty, and cannot be the header")
    if not header and separator and name not in headers:
        raise InputError(
            f"{where}:{body[0][0]}: this row looks like values, not like the names of columns: add a header, "
            "or say in the corrections which line is the `header`"
        )
    # Cells past the header are an unnamed column if most rows have them, and else a separator in a cell.
    usual = Counter(len(cells) for _, cells in body).most_common(1)
    width = max([len(header), *([n for n, _ in usual] if separator else [len(cells) for _, cells in body])])

    def padded() -> Iterator[list[Any]]:
        for line, cells in chain(body, rest):
            if len(cells) > width:
                raise InputError(
                    f"{where}:{line}: {len(cells)} cells where {width} were expected; "
                    f"quote a cell that holds {separator!r}, or name every column"
                )
            if cells != header:  # as in files that were pasted together
                yield cells + [None] * (width - len(cells))

    titles = [re.sub(r"(?<=^\d{4})\.0$", "", str(cell or "")) for cell in header] + [""] * (
        width - len(header)
    )
    kept = [
        (t, column)
        for t, column in zip(titles, collected(padded(), width), strict=True)
        if t or column.filled
    ]
    names = column_names([title for title, _ in kept], name, notes)
    columns = {title: column for title, (_, column) in zip(names, kept, strict=True)}
    return Frame(name, where, len(kept[0][1].codes), columns, separator=separator or ",")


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
