"""Multiple-choice items, from the published sets' files and from a user's own."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any, TypeAlias
from xml.etree import ElementTree

from metakbqa.data.records import decode_json, items
from metakbqa.data.splits import split_named
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry, file_entry
from metakbqa.kb.tables import DelimitedFile

MAX_OPTIONS, MAX_CHARACTERS = 26, 4_000
_JSON, _TABLES = (".jsonl", ".ndjson", ".json"), (".csv", ".tsv", ".xml")
_ASKS_FOR = {"cause": "What was the cause?", "effect": "What happened as a result?"}
# Options in fields of their own: the fields, and the number that a label gives the first of them.
_FAMILIES = [
    ([f"answer{letter}" for letter in ascii_lowercase], 1),  # SocialIQA
    (["sol1", "sol2"], 0),  # PIQA
    *(([f"{name}{at}" for at in range(MAX_OPTIONS)], 0) for name in ("answer", "option")),  # CosmosQA
    *(([f"{name}{at + 1}" for at in range(MAX_OPTIONS)], 1) for name in ("answer", "option")),
]
_FIELDS = ["id", "context", "question", "options", "answer", "label", *(n for f, _ in _FAMILIES for n in f)]


@dataclass(frozen=True)
class Item:
    """`label` is the index of the right option, if it is known."""

    question: str
    options: tuple[str, ...]
    context: str = ""
    label: int | None = None
    id: str | int | None = None
    where: str = ""  # file and line, for messages

    def __post_init__(self) -> None:
        place = f"{self.where}: " if self.where else ""
        if not self.question.strip():
            raise InputError(f"{place}the question is empty")
        if not 2 <= len(self.options) <= MAX_OPTIONS:
            raise InputError(f"{place}a question has 2 to {MAX_OPTIONS} options, not {len(self.options)}")
        if not all(option.strip() for option in self.options):
            raise InputError(f"{place}an option is empty")
        if len(self.context) + len(self.question) + max(map(len, self.options)) > MAX_CHARACTERS:
            raise InputError(f"{place}context, question and option exceed {MAX_CHARACTERS:,} characters")

    @property
    def text(self) -> str:
        """The context with the question."""
        return f"{self.context} {self.question}".strip()

    @property
    def content(self) -> tuple[object, ...]:
        return self.context, self.question, self.options, self.label


Data: TypeAlias = str | os.PathLike[str] | Iterable[Item | Mapping[str, Any]]


def _text(value: object, name: str, where: str) -> str:
    if type(value) not in (str, int, float):
        raise InputError(f'{where}: "{name}" is missing, or is not text')
    return " ".join(str(value).split())


def _options(given: Mapping[str, Any], where: str) -> tuple[list[str], list[str]]:
    """The options, and what a label calls each."""
    listed, first = given.get("options", given.get("choices")), 0
    for fields, base in _FAMILIES:
        if listed is None and fields[0] in given:
            last = max(at for at, name in enumerate(fields) if name in given)
            listed, first = [given.get(name) for name in fields[: last + 1]], base
    if not isinstance(listed, list | tuple):
        raise InputError(f'{where}: "options" is missing, or is not a list')
    choices = [
        option if isinstance(option, Mapping) else {"text": option, "label": first + at}
        for at, option in enumerate(listed)
    ]
    texts = [_text(choice.get("text"), "an option", where) for choice in choices]
    return texts, [str(choice.get("label")).lower() for choice in choices]


def _from_mapping(record: object, where: str, label: str | None = None) -> Item:
    """Only the context, the question and its options are read: never a set's gold facts or concept."""
    if not isinstance(record, Mapping):
        raise InputError(f"{where}: expected an object with a question and options")
    given = {str(key).strip().lower(): value for key, value in record.items() if value not in (None, "")}
    if isinstance(nested := given.get("question"), Mapping):
        given |= {"question": nested.get("stem"), "choices": nested.get("choices")}
    options, names = _options(given, where)
    item = Item(
        _text(given.get("question", given.get("goal")), "question", where),
        tuple(options),
        _text(given.get("context", ""), "context", where),
        id=given["id"] if type(given.get("id")) in (str, int) else None,
        where=where,
    )
    if (key := given.get("answerkey", given.get("label", label))) is not None:
        key, spellings = str(key).removesuffix(".0"), [names, list(ascii_lowercase[: len(options)])]
    elif (key := given.get("answer")) is not None:
        spellings = [[option.lower() for option in options], list(ascii_lowercase[: len(options)])]
    else:
        return item
    key = _text(key, "label", where).lower()
    for spelled in spellings:
        if key in spelled:
            return replace(item, label=spelled.index(key))
    raise InputError(f"{where}: the answer {key!r} is none of {', '.join(spellings[0])}")


def label_file(path: Path) -> Path:
    return path.with_name(path.name.split(".")[0] + "-labels.lst")


def _read_json_lines(entry: Entry, path: Path) -> Iterator[Item]:
    """SocialIQA and PIQA keep the labels of NAME.jsonl in NAME-labels.lst."""
    lines = list(entry.filled_lines())
    labels: list[str | None] = [None] * len(lines)
    if (beside := label_file(path)).is_file():
        labels = [label for _, label in file_entry(beside).filled_lines()]
        if len(labels) != len(lines):
            raise InputError(f"{beside} has {len(labels):,} labels for the {len(lines):,} items of {path}")
    for (where, line), label in zip(lines, labels, strict=True):
        yield _from_mapping(decode_json(line, where), where, label)


def _read_table(entry: Entry) -> Iterator[Item]:
    columns = {name: (name,) for name in _FIELDS}
    for line, row in DelimitedFile(
        entry, columns, needed=["question"], bare=["question", "options", "answer"]
    ):
        listed = {"options": items(row["options"])} if "options" in row else {}
        yield _from_mapping({**row, **listed}, f"{entry.where}:{line}")


def _read_copa(entry: Entry) -> Iterator[Item]:
    try:
        corpus = ElementTree.fromstring("".join(entry.lines()).lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{entry.where} is not valid XML: {error}") from None
    for at, item in enumerate(corpus.iter("item"), 1):
        record = {
            "id": item.get("id"),
            "context": item.findtext("p"),
            "question": _ASKS_FOR.get(item.get("asks-for", "")),
            "option1": item.findtext("a1"),
            "option2": item.findtext("a2"),
            "label": item.get("most-plausible-alternative"),
        }
        yield _from_mapping(record, f"{entry.where}: item {at}")


def read_items(data: Data) -> list[Item]:
    """From a file, or from items or dictionaries. An item without an id gets its position."""
    if isinstance(data, str | os.PathLike):
        entry = file_entry(path := Path(data).expanduser())
        if entry.suffix in _JSON:
            found = list(_read_json_lines(entry, path))
        elif entry.suffix in _TABLES:
            found = list(_read_copa(entry) if entry.suffix == ".xml" else _read_table(entry))
        else:
            raise InputError(f"{path}: items are read from .jsonl, .csv, .tsv and COPA's .xml files")
        if not found:
            raise InputError(f"{path}: found no questions")
    else:
        found = [
            item if isinstance(item, Item) else _from_mapping(item, f"item {at}")
            for at, item in enumerate(data, 1)
        ]
    return [replace(item, id=at) if item.id is None else item for at, item in enumerate(found)]


def need_labels(items: Sequence[Item]) -> list[Item]:
    if not items:
        raise InputError("there are no items")
    for item in items:
        if item.label is None:
            raise InputError(f"{item.where or repr(item.question)}: the right answer is missing")
    return list(items)


def split_files(data: Data) -> tuple[Data, Path | None]:
    """A folder's train* file, and its valid* or dev* file if it has one. Other data is all train."""
    if not isinstance(data, str | os.PathLike) or not (folder := Path(data).expanduser()).is_dir():
        return data, None
    files = [f for f in sorted(folder.iterdir()) if f.is_file() and file_entry(f).suffix in _JSON + _TABLES]
    train, valid = ([f for f in files if split_named(f.name) == name] for name in ("train", "valid"))
    if len(train) != 1 or len(valid) > 1:
        raise InputError(
            f"{folder} must hold one train file, and at most one valid or dev file: or name a file"
        )
    return train[0], valid[0] if valid else None
