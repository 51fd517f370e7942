"""CQA's line-aligned files, and the CSQA dialogs that they were cut from."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

from metakbqa.data.question import Question
from metakbqa.data.records import booleans, constant, items
from metakbqa.envs.rewards import Known
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry

FIELD_FILE = re.compile(r"(qa_\d+)_(\w+)\.txt")
OFFICIAL_TRAIN = "944K"
SIMPLE, LOGICAL, VERIFICATION, QUANTITATIVE, COMPARATIVE, QUANTITATIVE_COUNT, COMPARATIVE_COUNT = (
    CATEGORIES
) = (
    "Simple Question (Direct)",
    "Logical Reasoning (All)",
    "Verification (Boolean) (All)",
    "Quantitative Reasoning (All)",
    "Comparative Reasoning (All)",
    "Quantitative Reasoning (Count) (All)",
    "Comparative Reasoning (Count) (All)",
)
_ANNOTATIONS = ("context_entities", "context_relations", "context_types")
_RESPONSES = ("response_entities", "response_ints", "response_bools")


def _checks(words: tuple[str, ...], entities: int, where: str) -> tuple[bool, ...] | None:
    """One boolean for several checked entities means that all have that value."""
    values = booleans(words)
    if words and values is None:
        raise InputError(f"{where}: {'|'.join(words)!r} is not a list of yes and no")
    return values * max(1, entities - 1) if values and len(values) == 1 else values


def _sum(numbers: tuple[str, ...], where: str) -> int | None:
    if not all(number.isdecimal() for number in numbers):
        raise InputError(f"{where}: {'|'.join(numbers)!r} is not a list of counts")
    return sum(map(int, numbers)) if numbers else None


def _aligned(files: Mapping[str, Entry]) -> dict[str, list[str]]:
    """Each field's lines. Blank lines past the last question are padding, and none may be missing."""
    if "context_utterance" not in files:
        raise InputError(f"{next(iter(files.values())).where}: its context_utterance file is missing")
    wanted = ("context_utterance", "state", "context_ints", *_ANNOTATIONS, *_RESPONSES)
    fields = {name: [line.strip() for line in files[name].lines()] for name in wanted if name in files}
    count = max((at for at, line in enumerate(fields["context_utterance"], 1) if line), default=0)
    for name, lines in fields.items():
        if (
            len(lines) == count - 1
            and not "".join(files[name].lines()).rpartition("\n")[2]
            and name.endswith(("ints", "bools"))
        ):
            lines.append("")  # an empty last list, saved without a final line break
        if len(lines) < count or any(lines[count:]):
            raise InputError(
                f"{files[name].where}:{min(len(lines), count) + 1}: this file has {len(lines)} lines, "
                f"but {files['context_utterance'].parts[-1]} has {count}"
            )
    return {name: lines[:count] for name, lines in fields.items()}


def read_aligned(files: Mapping[str, Entry]) -> Iterator[Question]:
    """The questions of one `QA_<n>` folder, from its files by field."""
    fields = _aligned(files)
    source = files["context_utterance"]
    folder = source.parts[-1].rsplit("_", 2)[0]
    for at, cells in enumerate(zip(*fields.values(), strict=True)):
        if not any(cells):
            continue
        row, where = dict(zip(fields, cells, strict=True)), f"{source.where}:{at + 1}"
        entities, relations, types, numbers = (
            items(row[name]) if name in row else None for name in (*_ANNOTATIONS, "context_ints")
        )
        category = sys.intern(row.get("state", ""))
        kind = category.lower() or (
            "count" if row.get("response_ints") else "verification" * bool(row.get("response_bools"))
        )
        field = _RESPONSES[2 if "verification" in kind else 1 if "count" in kind else 0]
        answer: Known | None = None
        if field in row:
            answer, place = items(row[field]), f"{files[field].where}:{at + 1}"
            if field != "response_entities":
                answer = (
                    _sum(answer, place)
                    if field == "response_ints"
                    else _checks(answer, len(entities or ()), place)
                )
        constants = None if numbers is None else tuple(constant(number, where) for number in numbers)
        yield Question(
            row["context_utterance"],
            answer,
            f"{folder}#{at}",
            entities,
            relations,
            types,
            constants,
            category or None,
            where,
        )


def _why_not(turn: Mapping[str, Any]) -> str | None:
    """Simple questions have their descriptions swapped, so their type alone is trusted."""
    category, description = turn.get("question-type"), turn.get("description", "").lower()
    if category not in CATEGORIES:
        return "of other categories"
    if category != SIMPLE and re.search("indirect|incomplete", description):
        return "that need their context"
    if category != SIMPLE and not description:
        return "without a description"
    return None if turn.get("utterance", "").strip() else "without a question"


def read_dialog(turns: list[dict[str, Any]], entry: Entry, skipped: Counter[str]) -> Iterator[Question]:
    """The turns that need no context. `active_set` gives the answer away, and is never read."""
    for at, (turn, reply) in enumerate(zip_longest(turns[::2], turns[1::2], fillvalue=dict[str, Any]())):
        if reason := _why_not(turn):
            skipped[reason] += 1
            continue
        category, said, where = (
            turn["question-type"],
            reply.get("utterance", ""),
            f"{entry.where}: turn {at + 1}",
        )
        entities, relations, types = (
            tuple(map(sys.intern, turn[name])) if name in turn else None
            for name in ("entities_in_utterance", "relations", "type_list")
        )
        answer: Known | None = (
            tuple(map(sys.intern, reply["all_entities"])) if reply.get("all_entities") is not None else None
        )
        if category == VERIFICATION:
            answer = _checks(tuple(re.findall(r"\b(?:YES|NO)\b", said)), len(entities or ()), where)
        elif category in (QUANTITATIVE_COUNT, COMPARATIVE_COUNT):
            answer = _sum(tuple(re.findall(r"(?:^| and )(\d+)\b", said)), where)
        if answer is None:
            skipped["without an answer"] += 1
            continue
        name = re.sub(r"(?i)\.json", "", "#".join([*entry.parts[-3:], str(at)]))
        yield Question(
            turn.get("utterance", ""),
            answer,
            name,
            entities,
            relations,
            types,
            None,
            sys.intern(category),
            where,
        )
