"""Delimited text as people save it: any common separator, a header in any order or none."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise

from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry

SEPARATORS = "\t,;|"
SAMPLE_ROWS, TITLE_ROWS = 200, 20
VALUE_CELL = re.compile(r"[-+$€£]?\d[\d.,:/ -]*")
Row = tuple[int, list[str]]
Columns = Mapping[str, Sequence[str]]  # a column, and what a header may call it

csv.field_size_limit(1 << 26)  # an answer cell can list a million entities


def _requoted(lines: Iterable[str], separator: str) -> Iterator[str]:
    """The lines as strict CSV: no padding after a quoted cell, and `"Weird Al" Yankovic` quoted whole."""
    mark, inside = re.escape(separator), False
    quoted = r'"(?:[^"]|"")*+'
    cell = re.compile(
        rf'(?:^|(?<={mark}))[ \xa0]*(?:({quoted}")[ \xa0]*(?={mark}|$)|(?:(?=({quoted}\Z))|)("[^{mark}\n]*))'
    )
    for line, following in pairwise(chain(lines, [""])):
        if inside or '"' not in line:
            inside ^= line.count('"') % 2 == 1
            yield line
            continue
        # Tabs and bars are mostly written without any quoting, and then every line has as many.
        unquoted = separator in "\t|" and (
            not following.strip() or line.count(separator) == following.count(separator)
        )
        parts, at = list[str](), 0
        for match in cell.finditer(line):
            whole, continued, text = match.groups()
            if not whole and (not unquoted if continued else text.count('"') % 2 and separator in ",;"):
                inside = bool(continued)
                break
            parts += line[at : match.start()], whole or '"' + text.replace('"', '""') + '"'
            at = match.end()
        yield "".join(parts) + line[at:]


def _rows(lines: Iterable[str], separator: str, where: str) -> Iterator[Row]:
    reader = csv.reader(_requoted(lines, separator), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            cells = [cell.replace("\xa0", " ").strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(
                f"{where}:{reader.line_num}: a quoted cell is malformed ({error}); "
                "quote the whole cell, and double the quotes inside it"
            ) from None
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield reader.line_num, cells


def rows(entry: Entry, separator: str) -> Iterator[Row]:
    """The line number and stripped cells of each row that has any, less its empty last cells."""
    return _rows(entry.lines(), separator, entry.where)


def samples(entry: Entry) -> dict[str, list[Row]]:
    """The first rows, as each separator splits them."""
    lines, found = list(islice(entry.lines(), 10 * SAMPLE_ROWS)), dict[str, list[Row]]()
    for separator in SEPARATORS:
        with suppress(InputError):  # most likely the wrong separator; with the right one, it is raised again
            found.setdefault(separator, []).extend(islice(_rows(lines, separator, ""), SAMPLE_ROWS))
    return found


def _positions(cells: list[str], columns: Columns) -> dict[str, int]:
    """Each column's place. Of two cells that could name it, the earlier spelling wins."""
    names = [cell.casefold() for cell in cells]
    return {
        column: names.index(name)
        for column, spellings in columns.items()
        for name in reversed(spellings)
        if name in names
    }


def has_header(entry: Entry, columns: Columns) -> bool:
    """Whether the first row with several cells names the columns, and is no row of triples."""
    for sample in samples(entry).values():
        cells = next((cells for _, cells in sample[:TITLE_ROWS] if len(cells) > 1), [])
        recurs = len(cells) == 3 and any(row[1:2] == cells[1:2] for _, row in sample if row is not cells)
        if len(_positions(cells, columns)) == len(columns) and not recurs:
            return True
    return False


class DelimitedFile:
    """Iterates over each row's line number and cells by column. Without a header, the columns are `bare`.

    `other_names` may also name columns, in a header that has nothing else.
    """

    def __init__(
        self,
        entry: Entry,
        columns: Columns,
        needed: Sequence[str],
        bare: Sequence[str],
        other_names: Columns | None = None,
    ) -> None:
        self.entry, self._needed, split = entry, needed, samples(entry)
        wider = {
            name: (*spellings, *(other_names or {}).get(name, ())) for name, spellings in columns.items()
        }
        headers = [
            (separator, line, cells, positions)
            for separator, sample in split.items()
            for at, (line, cells) in enumerate(sample[:TITLE_ROWS])
            for is_first in [len(cells) == len(bare) and all(len(row) != len(bare) for _, row in sample[:at])]
            if set(needed) <= (positions := _positions(cells, wider if is_first else columns)).keys()
        ]
        self.separator, self.header_line, self._header, self._positions = (
            max(headers, key=lambda header: len(header[3]))
            if headers
            else (self._separator(split, columns, bare), 0, list(bare), _positions(list(bare), columns))
        )
        self.unread = [
            name for at, name in enumerate(self._header) if name and at not in self._positions.values()
        ]

    def _separator(self, split: Mapping[str, list[Row]], columns: Columns, bare: Sequence[str]) -> str:
        where = self.entry.where
        for line, cells in (sample[0] for sample in split.values() if sample):
            if len(named := _positions(cells, columns)) >= min(2, len(cells)):
                lacking = next(column for column in self._needed if column not in named)
                raise InputError(f"{where}:{line}: the header has no column named {lacking}")
        fits = {mark: sum(len(row[1]) == len(bare) for row in sample) for mark, sample in split.items()}
        best = [mark for mark, fit in fits.items() if fit == max(fits.values())]
        if not fits[best[0]]:
            next(rows(self.entry, ","), None)  # a wrong quote is the better explanation
            raise InputError(
                f"{where}: found neither a header with {', '.join(self._needed)} "
                f"nor rows of {len(bare)} cells ({', '.join(bare)})"
            )
        best = [m for m in best if not any(cell[:1] == '"' for _, row in split[m] for cell in row)] or best
        if len(best) > 1 and best[0] != "\t":  # text holds commas and bars, but hardly ever tabs
            raise InputError(f"{where}: the separator could be {best[0]!r} or {best[1]!r}: add a header row")
        return best[0]

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        where, header, header_line = self.entry.where, self._header, self.header_line
        for line, cells in rows(self.entry, self.separator):
            if line <= header_line or (header_line and cells == header):
                continue
            if len(cells) > len(header):
                raise InputError(
                    f"{where}:{line}: {len(cells)} cells where {len(header)} were expected; "
                    f"quote a cell that holds {self.separator!r}"
                )
            row = {column: cells[at] if at < len(cells) else "" for column, at in self._positions.items()}
            for column in self._needed:
                if not row[column]:
                    advice = "; if this is a title, add a header row below it" * (
                        line <= 3 and not header_line
                    )
                    raise InputError(f"{where}:{line}: the {column} is missing{advice}")
            yield line, row
