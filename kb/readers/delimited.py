"""Sorts a stream of triples into facts, types and names; reads such streams from delimited text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from metakbqa.kb.builder import BATCH, Builder
from metakbqa.kb.errors import InputError, suggestion
from metakbqa.kb.files import Entry
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.tables import read_table
from metakbqa.kb.terms import RDF, RDFS, SKOS, SUBCLASS, VALUE
from metakbqa.kb.text import LITERAL, lexical_form

Triple = tuple[str, str, str]
COLUMNS = {
    "subject": ("subject", "head", "source"),
    "relation": ("relation", "predicate", "property"),
    "object": ("object", "tail", "target"),
}
_USUAL = {
    "type": (f"{RDF}type", "type", "rdf:type"),
    "label": (f"{RDFS}label", f"{SKOS}prefLabel", "rdfs:label"),
    "alias": (f"{SKOS}altLabel", "skos:altLabel"),
    "subclass": (SUBCLASS, "rdfs:subClassOf"),
}


def read_delimited(entry: Entry) -> Iterator[Triple]:
    names = list(COLUMNS)
    for line, row in read_table(entry, COLUMNS, needed=names, bare=names):
        if any(cell.startswith(LITERAL) for cell in row.values()):
            raise InputError(f"{entry.where}:{line}: a cell starts with a control character")
        yield row["subject"], row["relation"], row["object"]


class Sorter:
    """Hands each triple to the builder in the role that its predicate has."""

    def __init__(self, builder: Builder, options: ImportOptions) -> None:
        self._builder = builder
        self._chosen = {role: getattr(options, f"{role}_predicates") for role in _USUAL}
        self._roles: dict[str, str] = {VALUE: "derived"}
        self._matched: set[str] = set()

    def _role(self, predicate: str) -> str:
        last = re.split("[/#]", predicate)[-1]
        for role, chosen in self._chosen.items():
            if matched := {name for name in chosen if name in (predicate, last)}:
                self._matched |= matched
                return role
        for role, usual in _USUAL.items():
            if not self._chosen[role] and predicate.lower() in map(str.lower, usual):
                return role
        return "fact"

    def add(self, triples: Iterable[Triple]) -> None:
        stream = iter(triples)
        while True:
            by_predicate: dict[str, list[str]] = defaultdict(list)
            for subject, predicate, target in islice(stream, BATCH):
                by_predicate[predicate] += subject, target
            if not by_predicate:
                return
            for predicate, ends in by_predicate.items():
                self._add(predicate, ends[::2], ends[1::2])

    def _add(self, predicate: str, subjects: list[str], objects: list[str]) -> None:
        role = self._roles.get(predicate) or self._roles.setdefault(predicate, self._role(predicate))
        if role in ("fact", "subclass"):
            name = SUBCLASS if role == "subclass" else predicate
            self._builder.add_facts(subjects, [name] * len(subjects), objects)
        elif role == "type":
            self._builder.add_types(subjects, objects)
        elif role != "derived":
            by_language: dict[str, list[str]] = defaultdict(list)
            for node, name in zip(subjects, objects, strict=True):
                language = name[2 : name.index(LITERAL, 1)] if name.startswith(LITERAL + "@") else ""
                by_language[language] += node, lexical_form(name)
            for language, pairs in by_language.items():
                self._builder.add_names(pairs[::2], pairs[1::2], language, alias=role == "alias")

    def check(self) -> None:
        """Refuses a chosen predicate that no triple has, since the import would silently lack it."""
        for role, chosen in self._chosen.items():
            for name in set(chosen) - self._matched:
                raise InputError(
                    f"no triple has the {role} predicate {name!r}{suggestion(name, self._roles)}"
                )
