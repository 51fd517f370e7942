"""Reads RDF with pyoxigraph, whose parsers open nothing that the input names."""

import codecs
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry
from metakbqa.kb.readers.delimited import Triple
from metakbqa.kb.terms import PLAIN_ID
from metakbqa.kb.text import LITERAL

FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".n3": RdfFormat.TURTLE,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}
BASE = "http://metakbqa.invalid/"  # for relative IRIs, so that ids don't depend on where a file lies


class RdfReader:
    """Reads one file after another, keeping their blank nodes apart, and counts what it skips."""

    def __init__(self, skip_invalid: bool) -> None:
        self._skip_invalid = skip_invalid
        self._blanks: dict[tuple[str, str], str] = {}
        self.skipped = 0

    def _id(self, node: Any, entry: Entry) -> str:
        if type(node) is NamedNode:
            iri = node.value
            return unquote(iri[len(PLAIN_ID) :]) if iri.startswith(PLAIN_ID) else iri
        if type(node) is Literal:
            tag = "@" + node.language if node.language else node.datatype.value
            return f"{LITERAL}{tag}{LITERAL}{node.value}"
        if type(node) is BlankNode:  # the parser names anonymous ones at random
            return self._blanks.setdefault((entry.where, node.value), f"_:b{len(self._blanks)}")
        raise InputError(f"{entry.where}: triples as terms (RDF-star) are not supported: {node}")

    def read(self, entry: Entry) -> Iterator[Triple]:
        format_ = FORMATS[entry.suffix]
        by_line = format_ in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS, RdfFormat.TURTLE, RdfFormat.TRIG)
        bad_lines = set()
        with entry.open() as file:
            if file.read(3) != codecs.BOM_UTF8:
                file.seek(0)
            quads, name = parse(file, format_, base_iri=BASE), self._id
            while True:
                try:
                    for quad in quads:
                        yield name(quad.subject, entry), name(quad.predicate, entry), name(quad.object, entry)
                    break
                except SyntaxError as error:
                    if self._skip_invalid and by_line:
                        bad_lines.add(error.lineno)
                        continue
                    place = f"{entry.where}:{error.lineno}" if error.lineno else entry.where
                    reason = re.sub(r"^Parser error[^:]*: ", "", error.msg)
                    advice = " (`kb import --skip-invalid` skips and counts such lines)" if by_line else ""
                    raise InputError(f"{place}: {reason}{advice}") from None
        self.skipped += len(bad_lines)
