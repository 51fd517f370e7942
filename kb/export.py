"""Writes a store as RDF that imports to the same store."""

import gzip
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from metakbqa.kb.atomic import atomic_file
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import MEMO, Store
from metakbqa.kb.terms import RDF, RDFS, SKOS, VALUE, quoted, term
from metakbqa.kb.values import XSD, Kind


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
    for node, kind in zip(kb.arrays["value_nodes"].tolist(), kb.arrays["value_kinds"], strict=True):
        if node >= kb.literals:
            text = kb.id(node)
            datatype = "double" if kind == Kind.NUMBER else "dateTime" if "T" in text else "date"
            yield f"{spelled(node)} <{VALUE}> {quoted(text)}^^<{XSD}{datatype}> .\n"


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
