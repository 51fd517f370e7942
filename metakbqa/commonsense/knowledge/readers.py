"""Tells what a file of knowledge holds, and reads it: triples, sentences or stories."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from metakbqa.commonsense.knowledge.facts import ATOMIC, CONCEPTNET, spelled
from metakbqa.commonsense.knowledge.words import sentences_of
from metakbqa.data.records import decode_json
from metakbqa.kb.edges import Triple
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry
from metakbqa.kb.readers import delimited
from metakbqa.kb.readers.delimited import COLUMNS
from metakbqa.kb.tables import SAMPLE_ROWS, DelimitedFile, rows

Parser = Callable[[list[str]], list[Triple] | None]  # of a row's cells; None if they do not fit
_SEPARATOR = r'"?[ \xa0]*([\t,;|])'
_HEADINGS = {"rel", "start", "end", "event", *chain(*COLUMNS.values())}
_SENTENCE_COLUMNS = ("sentence", "text", "generic sentence")
_STORY_FIELDS = ("sentence_texts", "sentences", "sections", "text", "story")
_THREE_CELLS = (
    r"^[^\t]+\t[^\t]+\t|^[^|]+\|[^|]+\|[^|]+$|^[^,;]+([,;]) ?[^ ,;]+(?: [^ ,;]+){0,2}\1[^,;]*[^,;.!?]$"
)


def _conceptnet_5(cells: list[str]) -> list[Triple] | None:
    """Also the full dump, whose rows start with their own id. Other languages than English are left out."""
    parts = [cell.split("/") for cell in cells[cells[0].startswith("/a/") :][:3]]
    if [part[1].lower() for part in parts if len(part) > 2][:2] != ["r", "c"] or len(parts) < 3:
        return None
    relation, *ends = parts
    if not all(len(end) > 3 and end[2].lower() == "en" for end in ends):
        return []
    return [(ends[0][3].replace("_", " "), relation[-1], ends[1][3].replace("_", " "))]


def _plain_ids(row: Triple) -> list[Triple]:
    parsed = _conceptnet_5([row[1], row[0], row[2]])
    return [row] if parsed is None else parsed


def _conceptnet_100k(cells: list[str]) -> list[Triple] | None:
    """A fourth cell is a confidence, and 0 marks a triple that was made false on purpose."""
    if len(cells) not in (3, 4) or not all(cells):
        return None
    return [] if cells[3:] == ["0"] else [(cells[1], cells[0], cells[2])]


def _atomic(cells: list[str]) -> list[Triple] | None:
    """An empty tail says as little as "none" does."""
    return [(cells[0], cells[1], tail) for tail in cells[2:]] if len(cells) in (2, 3) else None


def _atomic_2020(cells: list[str]) -> list[Triple] | None:
    head, mark, relation = cells[0].partition(" @@ ")
    if not mark or len(cells) < 2:
        return None
    return [(head, relation, tail.strip()) for tail in "|".join(cells[1:]).split("|") if tail.strip()]


_LAYOUTS: list[tuple[str, Parser, str]] = [
    (r"/r/[\w/]*\w", _conceptnet_5, "/r/RELATION, /c/en/HEAD and /c/en/TAIL"),
    (r" @@ \w+", _atomic_2020, "HEAD @@ RELATION, then the tails"),
    (rf'[\t,;|][ "]*(?:{"|".join(ATOMIC)})', _atomic, "an event, a relation and a tail"),
    (rf'^"?(?:{"|".join(CONCEPTNET)})', _conceptnet_100k, "a relation, a head and a tail"),
]


def _parsed(entry: Entry, separator: str, parse: Parser, expected: str) -> Iterator[Triple]:
    started = False
    for line, cells in rows(entry, separator):
        if not started and (len(cells) == 1 or len(_HEADINGS & {cell.lower() for cell in cells}) > 2):
            continue  # a title or a header
        if (triples := parse(cells)) is None:
            raise InputError(f"{entry.where}:{line}: expected {expected}")
        started = True
        yield from triples


def _atomic_table(entry: Entry) -> Iterator[Triple]:
    """ATOMIC's own CSV: an event a row, and a JSON list of tails for each relation."""
    columns = {name: (name.lower(),) for name in ("event", *ATOMIC)}
    for line, row in DelimitedFile(entry, columns, needed=["event"], bare=["event"]):
        event, where = row.pop("event"), f"{entry.where}:{line}"
        for relation, cell in row.items():
            yield from ((event, relation, tail) for tail in _texts(decode_json(cell or "[]", where), where))


def _texts(value: object, where: str) -> list[str]:
    listed: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in listed):
        raise InputError(f"{where}: expected text, or a list of texts")
    return [text for text in listed if text.strip()]


def _table(entry: Entry) -> Iterator[Triple]:
    return delimited.read_triples(delimited.open_triples(entry))


def _triples(entry: Entry) -> Iterator[Triple] | None:
    lines = [line[:1000] for _, line in islice(entry.filled_lines(), SAMPLE_ROWS)]
    top = [{cell.strip('" \xa0').lower() for cell in re.split("[\t,;|]", line)} for line in lines[:3]]

    def has_header(*columns: Sequence[str]) -> bool:
        return any(all(cells.intersection(names) for names in columns) for cells in top)

    def most(pattern: str) -> re.Match[str] | None:
        found = [match for line in lines if (match := re.search(pattern, line, re.IGNORECASE))]
        return found[0] if found and 2 * len(found) >= len(lines) else None

    if has_header(["event"], ["xintent"]):
        return _atomic_table(entry)
    if has_header(*COLUMNS.values()):
        return (triple for row in _table(entry) for triple in _plain_ids(row))
    for pattern, parse, expected in _LAYOUTS:
        if match := most(pattern + _SEPARATOR):
            return _parsed(entry, match[1], parse, expected)
    if entry.suffix == ".txt":
        return _table(entry) if most(_THREE_CELLS) else None
    return None if has_header(_SENTENCE_COLUMNS) and most(r"\w \w+ \w") else _table(entry)


def read_triples(entry: Entry) -> Iterator[Triple] | None:
    """The triples of a delimited file, or None if it holds sentences. ATOMIC's "none" is no fact."""
    if (triples := _triples(entry)) is None:
        return None
    named = ((head, spelled(relation), tail) for head, relation, tail in triples)
    return (triple for triple in named if not (triple[1] in ATOMIC and triple[2].lower() == "none"))


def read_sentences(entry: Entry) -> Iterator[str]:
    """A line, or a table's cell, holds one sentence or several."""
    if entry.suffix == ".txt":
        texts = (line for _, line in entry.filled_lines())
    else:
        table = DelimitedFile(entry, {"sentence": _SENTENCE_COLUMNS}, needed=["sentence"], bare=["sentence"])
        texts = (row["sentence"] for _, row in table)
    return (sentence for text in texts for sentence in sentences_of(text))


def read_stories(entry: Entry) -> Iterator[list[str]]:
    for where, line in entry.filled_lines():
        record = decode_json(line, where)
        given = {key.strip().lower(): v for key, v in record.items()} if isinstance(record, Mapping) else {}
        if (field := next((name for name in _STORY_FIELDS if name in given), None)) is None:
            raise InputError(f'{where}: a story is an object with "text", or with a list of "sentences"')
        yield [sentence for text in _texts(given[field], where) for sentence in sentences_of(text)]
