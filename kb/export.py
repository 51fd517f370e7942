"""Writes a store as RDF that imports to the same store."""

import gzip
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from metakbqa.kb.atomic import atomic_file
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import MEMO, Store
from metakbqa.kb.terms import RDF, RDFS, SKOS, TALLY, VALUE, quoted, term
from metakbqa.kb.values import XSD

_DATATYPES = {  # a value in any other form stays text, which the translations read too
    "decimal": r"[+-]?[\d.]+",
    "double": r"[+-]?[\d.]+[eE].*",
    "date": r"-?\d+-\d\d-\d\d",
    "dateTime": r"-?\d+-\d\d-\d\dT\d\d:\d\d:[\d.]+(Z|[+-]\d\d:\d\d)?",
}


def ntriples(kb: Store) -> Iterator[str]:
    """The store's lines of N-Triples, which are also Turtle. SPARQL translations query these."""
    spelled = lru_cache(MEMO)(lambda node: term(kb.ids.text(node)))
    for index, predicate in enumerate(kb.relation_nodes):
        sources, targets = kb.edges(2 * index)
        for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
            yield f"{spelled(source)} {spelled(predicate)} {spelled(target)} .\n"
    for type_ in kb.types:
        for member in kb.members(type_).tolist():
            yield f"{spelled(member)} <{RDF}type> {spelled(type_)} .\n"
    for node in range(kb.literals, kb.size):
        for text, language, alias in kb.names(node):
            naming = f"{SKOS}altLabel" if alias else f"{RDFS}label"
            yield f"{spelled(node)} <{naming}> {quoted(text)}{language and '@' + language} .\n"
    for node in kb.valued["value_nodes"].tolist():
        if node >= kb.literals:
            text = kb.id(node)
            typed = next((name for name, form in _DATATYPES.items() if re.fullmatch(form, text)), "string")
            yield f"{spelled(node)} <{VALUE}> {quoted(text)}^^<{XSD}{typed}> .\n"
    for index, predicate in enumerate(kb.relation_nodes):
        for source, target, row in zip(*kb.tallies(2 * index), strict=True):
            for part, node in zip(TALLY, (source, predicate, target), strict=True):
                if node >= 0:
                    yield f"<urn:metakbqa:tally:{row}> <{part}> {spelled(node)} .\n"


def export(kb: Store, path: Path) -> None:
    name = path.name.lower()
    if not name.removesuffix(".gz").endswith((".nt", ".ttl", ".nq")):
        raise InputError(f"{path}: an export's name ends in .nt, .ttl or .nq, and optionally .gz")
    lines = (line.encode() for line in ntriples(kb))
    with atomic_file(path) as file:
        if name.endswith(".gz"):
            with gzip.GzipFile(filename="", fileobj=file, mode="wb", compresslevel=6, mtime=0) as zipped:
                zipped.writelines(lines)
        else:
            file.writelines(lines)
