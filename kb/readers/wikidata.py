"""Streams the JSON files of CQA's Wikidata into a builder."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import ijson
import pyarrow as pa

from metakbqa.kb.builder import Builder
from metakbqa.kb.edges import BATCH
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry

_FACTS = "wikidata_short_"
_LABELS = ("items_wikidata_n.json", "filtered_property_wikidata4.json")
_TYPES, _TYPE_NAMES = "par_child_dict.json", "child_par_dict_name_2_corr.json"
_NEEDED = (f"{_FACTS}1.json", f"{_FACTS}2.json", *_LABELS, _TYPES)


def is_wikidata(found: list[Entry]) -> bool:
    return any(entry.name in _NEEDED for entry in found)


def _items(entry: Entry) -> Iterator[tuple[str, Any]]:
    with entry.utf8() as file:
        try:
            yield from ijson.kvitems(file, "")
        except ijson.JSONError as error:
            raise InputError(f"{entry.where} is not valid JSON: {str(error).splitlines()[0]}") from None


def _read_facts(entry: Entry, builder: Builder) -> None:
    subjects: list[str] = []
    relations: list[str] = []
    objects: list[str] = []
    tallies: list[tuple[str, str, str | None]] = []

    def flush() -> None:
        builder.add_facts(subjects, relations, objects)
        if tallies:
            builder.add_tallies(*zip(*tallies, strict=True))
        for column in (subjects, relations, objects, tallies):
            column.clear()

    for subject, edges in _items(entry):
        for relation, targets in edges.items():
            relations += [relation] * len(targets)
            objects += list.copy(targets)  # a TypeError if it is a string
            if not targets:
                tallies.append((subject, relation, None))
            elif len(targets) > 1 and len(once := set(targets)) < len(targets):
                tallies += ((subject, relation, t) for t in (Counter(targets) - Counter(once)).elements())
        subjects += [subject] * (len(objects) - len(subjects))
        if len(objects) + len(tallies) >= BATCH:
            flush()
    flush()


def _read_labels(entry: Entry, builder: Builder, renamed: dict[str, str]) -> None:
    items = _items(entry)
    while batch := dict(islice(items, BATCH)):
        replaced = {node: batch.pop(node) for node in renamed.keys() & batch.keys()}
        aliases = {node: text for node, text in replaced.items() if text and text != renamed[node]}
        labels = batch if all(batch.values()) else {node: text for node, text in batch.items() if text}
        builder.add_names(list(labels), list(labels.values()))
        builder.add_names(list(aliases), list(aliases.values()), role="alias")


def read_wikidata(source: Path, found: list[Entry], builder: Builder) -> None:
    by_name = {entry.name: entry for entry in found}
    if lacking := [name for name in _NEEDED if name not in by_name]:
        raise InputError(f"{source} looks like CQA's Wikidata, but lacks {', '.join(lacking)}")
    renamed = dict(_items(by_name[_TYPE_NAMES])) if _TYPE_NAMES in by_name else {}
    for name, entry in by_name.items():
        try:
            if name.startswith(_FACTS):
                _read_facts(entry, builder)
            elif name in _LABELS:
                _read_labels(entry, builder, renamed)
            elif name == _TYPE_NAMES:
                builder.add_names(list(renamed), list(renamed.values()))
            elif name == _TYPES:
                for type_, members in _items(entry):
                    builder.add_types(list.copy(members), [type_] * len(members))
        except (AttributeError, TypeError, pa.ArrowException):
            raise InputError(f"{entry.where} does not have the shape of CQA's {name}") from None
