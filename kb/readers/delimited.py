"""Reads triples from delimited text, and tells them from an ordinary table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, islice

from metakbqa.kb.edges import Triple
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry
from metakbqa.kb.readers.layout import has_names, header_place, recurring, separator_of
from metakbqa.kb.tables import VALUE_CELL, DelimitedFile, rows
from metakbqa.kb.text import LITERAL, in_words

COLUMNS = {
    "subject": ("subject", "head", "source"),
    "relation": ("relation", "predicate", "property"),
    "object": ("object", "tail", "target"),
}
# These count only where all three of a header's columns are named.
_OTHER_NAMES = {
    "subject": ("s", "h", "subj", "from", "src", "start", "entity", "entity1", "node1"),
    "relation": ("p", "r", "pred", "rel", "relationship", "type", "edge", "label", "attribute"),
    "object": ("o", "t", "obj", "to", "dst", "end", "value", "entity2", "node2"),
}
JUDGED_ROWS = 2_000
_TRIPLE_WORDS = {"subject", "relation", "predicate", "object"}
_COLUMN_WORDS = {"id", "name", "title", "date", "code"}


class Content(Enum):
    TRIPLES = auto()
    TABLE = auto()
    EITHER = auto()  # a table among tables, and else triples, or a message that names the doubt


def open_triples(entry: Entry) -> DelimitedFile:
    return DelimitedFile(entry, COLUMNS, needed=list(COLUMNS), bare=list(COLUMNS), other_names=_OTHER_NAMES)


def _shape(cell: str) -> str:
    if VALUE_CELL.fullmatch(cell):
        return "value"
    # Predicates are written in lower case, or as one token that is no plain word: IsA, P31, ex:knows.
    return (
        "predicate"
        if cell[0].islower() or not (" " in cell or re.fullmatch(r"\D[^\dA-Z:_/]*", cell))
        else "name"
    )


def _share(cells: Sequence[str], shape: str) -> float:
    return sum(_shape(cell) == shape for cell in cells) / len(cells)


def _doubt(rows: list[Triple]) -> str | None:
    """Why rows without a header may not be subject, relation and object."""
    columns = subjects, relations, _ = tuple(zip(*rows, strict=True))
    uses = Counter(chain(*rows))
    if len(rows) > 1 and all(uses[cell] == 1 for cell in rows[0]):
        unlike = any(_shape(one) != _shape(other) for one, other in zip(*rows[:2], strict=True))
        if len(rows) > 2 or unlike:
            return f"its first row looks like the header of a table ({', '.join(rows[0])})"
    if _share(relations, "value") > 0.5:
        return f"its second column holds values such as {relations[-1]!r}, where relations should be"
    for place, column in (("first", columns[0]), ("third", columns[2])):
        lead, fewer = (
            _share(column, "predicate") - _share(relations, "predicate"),
            len({*relations}) / len({*column}),
        )
        if (lead > 0.5 and fewer >= 1) or (lead > -0.1 and fewer >= 3 and _share(column, "value") < 0.5):
            return f"its {place} column looks like the relations ({column[0]!r}), and the second does not"
    if len({*subjects}) == len(rows) > 2 and len({*relations}) > 1 and _share(relations, "name") > 0.5:
        return "it has one row for each subject, and names in the second column, as a table does"
    return None


def _tells_header(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether a first row of three cells is rather a header than a triple that happens to be unique."""
    relations = [cells[1] for cells in body]
    if (
        _COLUMN_WORDS & {word for cell in header[::2] for word in in_words(cell).split()}
        and header[0] != header[2]
    ):
        return True
    return (
        _share(relations, "predicate") <= 0.5
        or _shape(header[1]) != "predicate"
        or any(_share([cells[at] for cells in body], _shape(header[at])) < 0.1 for at in (0, 2))
    )


def reading_of(entry: Entry) -> Content:
    separator, sample = separator_of(entry)
    first, *below = sample[header_place(sample) :] or [(0, list[str]())]
    header = first[1]
    if len(sample) == 1 and len(header) == 3:  # a lone triple, or a table without rows
        return Content.TABLE if header[0].lower() in _COLUMN_WORDS else Content.EITHER
    with suppress(InputError):
        file = open_triples(entry)
        if file.header_line:
            return Content.TRIPLES
        split = [cells for _, cells in islice(rows(entry, file.separator), JUDGED_ROWS)]
        whole = [(cells[0], cells[1], cells[2]) for cells in split if len(cells) == 3 and all(cells)]
        fits = len(header) <= 3 if file.separator == separator else len(split[0]) == 3
        if whole and fits and 2 * len(whole) >= len(split):
            doubt = _doubt(whole)
            if not has_names(header, below) or recurring(header, below):
                return Content.EITHER if doubt else Content.TRIPLES
            is_headed = list(whole[0]) == header and whole[1:] and _tells_header(whole[0], whole[1:])
            if not (is_headed and (doubt or len(whole) < len(split))):
                return Content.EITHER
    # Such a header was most likely meant for triples, and their reader says what it lacks.
    is_near = len(header) <= 3 and len(_TRIPLE_WORDS & {cell.casefold() for cell in header}) > 1
    return Content.EITHER if is_near or (not below and len(header) < 2) else Content.TABLE


def read_triples(table: DelimitedFile) -> Iterator[Triple]:
    where = table.entry.where

    def triples() -> Iterator[Triple]:
        for line, row in table:
            if any(cell.startswith(LITERAL) for cell in row.values()):
                raise InputError(f"{where}:{line}: a cell starts with a control character")
            yield row["subject"], row["relation"], row["object"]

    rest = triples()
    first = list(islice(rest, JUDGED_ROWS))
    if first and not table.header_line and (doubt := _doubt(first)):
        raise InputError(
            f"{where} may not hold triples: {doubt}. If it does, put a header above it that names its "
            "columns subject, relation and object; "
            "if it is a table with a header, use `kb import --as-tables`"
        )
    yield from chain(first, rest)
