"""Questions from a user's own files: JSON Lines, CSV, and MetaQA's tab-separated lines."""

import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec

from metakbqa.data.question import Question
from metakbqa.envs.rewards import Known, Rows
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry
from metakbqa.kb.tables import SAMPLE_ROWS, DelimitedFile, rows
from metakbqa.kb.values import DAY, read_number

log = logging.getLogger("metakbqa")
_FIELDS = (
    "question",
    "answer",
    "id",
    "entities",
    "relations",
    "types",
    "numbers",
    "category",
    "program",
    "ordered",
)
_COLUMNS = {name: (name,) for name in _FIELDS} | {
    "question": ("question", "questions"),
    "answer": ("answer", "answers"),
}
_BOOLEANS = {"yes": True, "true": True, "no": False, "false": False}
_TOPIC = re.compile(r"\[(.+)\]")
_ANSWER_ATTACHED = re.compile(r"(\?|\[.+\][^,;]*)[,;]\S")


def items(cell: str) -> tuple[str, ...]:
    """The parts of a `|` list. Ids repeat across questions, so they are interned."""
    return tuple([sys.intern(item) for part in cell.split("|") if (item := part.strip())])


def booleans(words: tuple[str, ...]) -> tuple[bool, ...] | None:
    if words and all(word.lower() in _BOOLEANS for word in words):
        return tuple(_BOOLEANS[word.lower()] for word in words)
    return None


def constant(item: object, where: str) -> float | str:
    if isinstance(item, str) and re.fullmatch(DAY, item):
        return item
    number = read_number(str(item))
    if number is None:
        raise InputError(f"{where}: {item!r} is neither a number nor a date")
    return number


def decode_json(text: str | bytes, where: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"{where}: not valid JSON ({error})") from None


def _texts(value: object, name: str, where: str) -> tuple[str, ...]:
    listed = value if isinstance(value, list | tuple) else [value]
    if not all(type(item) in (str, int, float) for item in listed):
        raise InputError(f"{where}: {name} must be a list of ids or labels")
    return tuple([sys.intern(str(item).strip()) for item in listed])


def _rows(rows: Sequence[Sequence[Any]], where: str) -> Rows:
    if len({len(row) for row in rows}) > 1 or not rows[0]:
        raise InputError(f"{where}: the answer's rows must all have the same number of cells, and some")
    if not all(cell is None or isinstance(cell, str | int | float) for row in rows for cell in row):
        raise InputError(f"{where}: a cell of the answer is a text, a number, a boolean or null")
    return tuple(map(tuple, rows))


def read_answer(value: object, where: str) -> Known | None:
    if value is None or (isinstance(value, int | float) and not isinstance(value, bool)):
        return value
    listed: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
    if listed and all(isinstance(item, bool) for item in listed):
        return tuple(map(bool, listed))
    if listed and all(isinstance(item, list | tuple) for item in listed):
        return _rows(listed, where)
    return _texts(listed, "the answer, unless it is a number, booleans or rows,", where)


def from_mapping(record: object, where: str) -> Question:
    if not isinstance(record, Mapping):
        raise InputError(f"{where}: expected an object with a question")
    given = {str(key).strip().lower(): value for key, value in record.items() if value is not None}
    if not isinstance(given.get("question"), str):
        raise InputError(f'{where}: "question" is missing, or is not text')
    if not isinstance(given.get("id", ""), str | int):
        raise InputError(f'{where}: "id" must be text or a whole number')
    if not isinstance(given.get("ordered", False), bool):
        raise InputError(f'{where}: "ordered" must be true or false')
    answer = read_answer(given.get("answer", given.get("answers", given.get("rows"))), where)
    is_null = any(str(key).strip().lower() == "answer" for key in record) and "program" not in given
    lists = {name: _texts(given[name], name, where) for name in _FIELDS[3:7] if name in given}
    return Question(
        given["question"].strip(),
        answer,
        given.get("id"),
        lists.get("entities"),
        lists.get("relations"),
        lists.get("types"),
        tuple(constant(item, where) for item in lists["numbers"]) if "numbers" in lists else None,
        str(given["category"]).strip() if "category" in given else None,
        where,
        # In a line of `evaluate --errors`, the program is the one that missed.
        str(given["program"]) if "program" in given and "runners_up" not in given else None,
        given.get("ordered", False),
        answer is None and (is_null or given.get("unanswerable") is True),
    )


def read_json_lines(entry: Entry) -> Iterator[Question]:
    for where, line in entry.filled_lines():
        yield from_mapping(decode_json(line, where), where)


def answer_from_text(cell: str) -> Known | None:
    """A cell's answer: `|` separates, `[]` is the empty set, and an empty cell is no answer.

    A lone number stays text, which matches both a count and an entity with that name. Rows are JSON.
    """
    if re.match(r"\[\s*\[", cell):
        return read_answer(decode_json(cell, "the answer"), "the answer")
    return () if cell == "[]" else None if cell == "null" else booleans(items(cell)) or items(cell) or None


def read_csv(entry: Entry) -> Iterator[Question]:
    for line, row in DelimitedFile(entry, _COLUMNS, needed=["question"], bare=["question", "answer"]):
        record: dict[str, Any] = {name: cell or None for name, cell in row.items()}
        record |= {name: items(row[name]) for name in _FIELDS[3:7] if name in row}
        if not any(record.get(name) for name in _FIELDS[3:7]):  # a row that nobody annotated
            record |= dict.fromkeys(_FIELDS[3:7])
        cell = row.get("answer", "")
        record["answer"] = answer_from_text(cell)
        if record["answer"] is None and cell != "null":
            del record["answer"]
        record["ordered"] = booleans((row.get("ordered") or "no",)) == (True,)
        yield from_mapping(record, f"{entry.where}:{line}")


def read_text(entry: Entry) -> Iterator[Question]:
    """A question a line; MetaQA puts its topic entity in brackets, and its answers after a tab."""
    category = next((part for part in entry.where.split("/") if re.fullmatch(r"\d-hop", part)), None)
    top = list(islice(entry.filled_lines(), SAMPLE_ROWS))
    joined = [where for where, line in top if "\t" not in line and _ANSWER_ATTACHED.search(line)]
    if 2 * len(joined) > len(top):
        raise InputError(f"{joined[0]}: put a tab between a question and its answers, or name the file .csv")
    may_be_title = 2 * sum("\t" in line for _, line in top) >= len(top)
    for line, cells in rows(entry, "\t"):
        where = f"{entry.where}:{line}"
        if may_be_title := may_be_title and len(cells) == 1 and not re.search(r"[?\[]", cells[0]):
            log.info("%s is taken for a title, since it has no answer", where)
            continue
        if len(cells) > 2:
            raise InputError(f"{where}: expected a question and its answers, with one tab between them")
        if _TOPIC.search(cells[-1]) and not _TOPIC.search(cells[0]) and cells[0][-1:] != "?":
            raise InputError(f"{where}: the question comes first, and its answers after the tab")
        text, *answers = cells
        if text.lower() == "question":
            continue
        topic = _TOPIC.search(text)
        answer = (items(answers[0]) if topic else answer_from_text(answers[0])) if answers else None
        entities = (topic[1],) if topic else None
        yield Question(
            _TOPIC.sub(r"\1", text).strip(), answer, entities=entities, category=category, where=where
        )
