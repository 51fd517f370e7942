"""Reads triples from delimited text, and refuses three columns that look like something else."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from metakbqa.kb.edges import Triple
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry
from metakbqa.kb.tables import DelimitedFile
from metakbqa.kb.text import LITERAL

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
_VALUE = re.compile(r"[-+$€£]?\d[\d.,:/ -]*")


def open_triples(entry: Entry) -> DelimitedFile:
    return DelimitedFile(entry, COLUMNS, needed=list(COLUMNS), bare=list(COLUMNS), other_names=_OTHER_NAMES)


def _shape(cell: str) -> str:
    if _VALUE.fullmatch(cell):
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
            "columns subject, relation and object"
        )
    yield from chain(first, rest)
