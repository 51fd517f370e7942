"""Finds the splits under `--data`, and reads each file with the reader for its format."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from metakbqa.data import cqa, records
from metakbqa.data.question import Question
from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import Entry, entries

Data: TypeAlias = str | os.PathLike[str] | Iterable[Question | Mapping[str, Any] | str]
log = logging.getLogger("metakbqa")
_SPLITS = {
    "train": re.compile(r"^train|\btrain(ing|set)?\b"),
    "valid": re.compile(r"^valid|\b(val|valid|validation|dev|development|devset)\b"),
    "test": re.compile(r"^test|\btest(s|ing|set)?\b"),
}
_READERS = {
    ".jsonl": records.read_json_lines,
    ".ndjson": records.read_json_lines,
    ".csv": records.read_csv,
    ".tsv": records.read_csv,
    ".txt": records.read_text,
}
NOTES = re.compile(r"(readme|licen[cs]e|notice|credits)\b")  # files that come with a data set
_NOT_QUESTIONS = re.compile(rf"kb\b|{NOTES.pattern}")


def _natural(entry: Entry) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(12), part) for part in entry.parts]


@lru_cache(1 << 16)
def _splits_in(name: str) -> list[str]:
    words = " ".join(re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    return [split for split, pattern in _SPLITS.items() if pattern.search(words)]


def split_named(name: str) -> str | None:
    """The split whose name is a word of a file's or folder's name, as in `qa_dev.txt`, or starts it."""
    named = _splits_in(name)
    if len(named) > 1:
        raise InputError(f"{name!r} could be the {named[0]} or the {named[1]} split: rename it")
    return named[0] if named else None


def _by_split(found: list[Entry]) -> dict[str, list[Entry]]:
    """The outermost entries that name a split are read. Within them, the innermost such name decides."""
    for depth in range(max((len(entry.parts) for entry in found), default=0)):
        files: dict[str, list[Entry]] = {}
        others: dict[str, None] = {}
        for entry in found:
            if depth < len(entry.parts) and _splits_in(entry.parts[depth]):
                files.setdefault(next(filter(None, map(split_named, reversed(entry.parts)))), []).append(
                    entry
                )
            else:
                others["/".join(entry.parts[: depth + 1])] = None
        if files:
            if others:
                log.info("in no split, and not read: %s", some(list(others)))
            return files
    return {"whole": found}


class Splits:
    """The train, valid and test entries of a folder or archive. Without any, everything is `whole`."""

    def __init__(self, data: Data) -> None:
        self._files: dict[str, list[Entry]] = {}
        self._dialogs = 0
        if not isinstance(data, str | os.PathLike):
            self.name = "the data"
            self._given = [_question(item, f"question {at}") for at, item in enumerate(data, 1)]
            return
        path = Path(data).expanduser()
        self.name, self._given = str(path), []
        found = sorted(entries(path), key=_natural)
        if path.is_dir() or path.suffix.lower() == ".zip":
            found = [
                entry
                for entry in found
                if entry.suffix in (*_READERS, ".json") and not _NOT_QUESTIONS.match(entry.name)
            ]
            self._files = _by_split(found)
        else:
            self._files = {"whole": found}

    def __contains__(self, split: str) -> bool:
        return split in self._files

    def read(self, *splits: str) -> list[Question]:
        """The first of these splits that there is, or else the whole."""
        split = next((split for split in (*splits, "whole") if split in self._files), None)
        if split is None and self._files:
            raise InputError(
                f"{self.name} has no {' or '.join(splits)} split, only {' and '.join(self._files)}"
            )
        self._dialogs, self._skipped = 0, Counter[str]()
        questions = list(self._questions(self._files[split])) if split else self._given
        if not questions:
            raise InputError(f"{self.name}: found no questions")
        if self._dialogs:
            official = f" (the official train split has {cqa.OFFICIAL_TRAIN})" * (split == "train")
            log.info(
                "rebuilt %s CQA questions from %s CSQA dialogs%s",
                f"{len(questions):,}",
                f"{self._dialogs:,}",
                official,
            )
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self._skipped.most_common())
            log.info("skipped %s turns%s", f"{self._skipped.total():,}", reasons and f": {reasons}")
        return questions

    def _questions(self, files: list[Entry]) -> Iterator[Question]:
        folders: dict[tuple[str, ...], dict[str, Entry]] = {}
        for entry in files:
            if field := cqa.FIELD_FILE.fullmatch(entry.name):
                folders.setdefault((*entry.parts[:-1], field[1]), {})[field[2]] = entry
            elif entry.suffix == ".json":
                yield from self._json(entry)
            elif entry.suffix in _READERS:
                yield from _READERS[entry.suffix](entry)
            else:
                raise InputError(
                    f"{entry.where}: questions are read from {', '.join(_READERS)} and .json files"
                )
        for fields in folders.values():
            yield from cqa.read_aligned(fields)

    def _json(self, entry: Entry) -> Iterator[Question]:
        """A CSQA dialog, a list of questions, or JSON Lines under this suffix."""
        text = "".join(entry.lines())
        if not text.lstrip().startswith("["):
            yield from records.read_json_lines(entry)
            return
        listed = records.decode_json(text, entry.where)
        if not (listed and isinstance(listed[0], dict) and "utterance" in listed[0]):
            yield from (
                records.from_mapping(item, f"{entry.where}: item {at}") for at, item in enumerate(listed, 1)
            )
            return
        self._dialogs += 1
        try:
            yield from cqa.read_dialog(listed, entry, self._skipped)
        except (AttributeError, TypeError):
            raise InputError(f"{entry.where} does not have the shape of a CSQA dialog") from None


def _question(item: Question | Mapping[str, Any] | str, where: str) -> Question:
    if isinstance(item, Question):
        return item
    return records.from_mapping({"question": item} if isinstance(item, str) else item, where)


def need_answers(questions: list[Question], or_null: bool = False) -> list[Question]:
    """With `or_null`, a question may also be one that should be declined."""
    for question in questions:
        if question.answer is None and not (or_null and question.unanswerable):
            raise InputError(f"{question.where or repr(question.question)}: the answer is missing")
    return questions


def even_order(questions: list[Question], seed: int) -> list[int]:
    """A shuffle whose every prefix is spread as evenly over the categories as their sizes allow."""
    seen: dict[str | None, int] = {}
    turns = []
    for at in np.random.default_rng(seed).permutation(len(questions)).tolist():
        seen[questions[at].category] = turn = seen.get(questions[at].category, 0) + 1
        turns.append((turn, at))
    return [at for _, at in sorted(turns, key=lambda turn: turn[0])]


def cut_valid(questions: list[Question], seed: int) -> tuple[list[Question], list[Question]]:
    """Sets aside a tenth, at most 3,000, with the categories in proportion where they are large enough."""
    from sklearn.model_selection import train_test_split

    size = min(len(questions) // 10, 3_000)
    if not size:
        return questions, []
    categories = [str(question.category) for question in questions]
    counts = np.unique(categories, return_counts=True)[1]
    strata = categories if counts.min() > 1 and len(counts) <= size else None
    kept, cut = train_test_split(range(len(questions)), test_size=size, random_state=seed, stratify=strata)
    return [questions[at] for at in sorted(kept)], [questions[at] for at in sorted(cut)]
