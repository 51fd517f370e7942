"""Reads RDF with pyoxigraph, whose parsers open nothing that the input names."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import quote, unquote

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from metakbqa.kb.edges import Triple
from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import Entry
from metakbqa.kb.terms import PLAIN_ID, is_valid_iri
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
BASE = "http://metakbqa.invalid/"  # for relative IRIs, so that ids don't depend on where a source lies
_BY_LINE = (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS)
_RESUMING = (*_BY_LINE, RdfFormat.TURTLE, RdfFormat.TRIG)  # their parsers go on after an error
_XML = re.compile(rb"\s*<(?:[?!]|[\w:.-]+\s)")
_XML_DECLARATION = re.compile(rb"\A\s*<\?xml[^>]*\?>")
_SCHEMA_ORG = re.compile(r"https?://(?:www\.)?schema\.org(?:/|/docs/jsonldcontext\.json(?:ld)?)?")
_SCHEMA_ORG_CONTEXT = {
    "@vocab": "http://schema.org/",
    "schema": "http://schema.org/",
    "id": "@id",
    "type": "@type",
}


def _with_contexts_inline(file: IO[bytes], where: str) -> IO[bytes]:
    def inline(context: object) -> object:
        if isinstance(context, list):
            return list(map(inline, context))
        if isinstance(context, str) and not _SCHEMA_ORG.fullmatch(context):
            raise InputError(f"{where}: nothing is fetched, so paste the context {context!r} into the file")
        return _SCHEMA_ORG_CONTEXT if isinstance(context, str) else context

    def node(members: dict[str, Any]) -> dict[str, Any]:
        return members | {"@context": inline(members["@context"])} if "@context" in members else members

    try:
        return io.BytesIO(json.dumps(json.load(file, object_hook=node)).encode())
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}") from None


def _prepared(file: IO[bytes], entry: Entry) -> tuple[IO[bytes], RdfFormat]:
    format_ = FORMATS[entry.suffix]
    if format_ == RdfFormat.JSON_LD:
        return _with_contexts_inline(file, entry.where), format_
    if format_ == RdfFormat.RDF_XML:
        start, head = file.tell(), file.read(4096)
        declared = _XML_DECLARATION.match(head)  # its encoding no longer holds
        file.seek(start + (declared.end() if declared else 0))
        if entry.suffix != ".xml" and not _XML.match(head):  # editors save any syntax as .owl or .rdf
            return file, RdfFormat.TURTLE
    return file, format_


def _is_valid(term: Any) -> bool:
    if type(term) is Literal:
        tagged = term.language and re.fullmatch(r"[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*", term.language)
        return bool(tagged) if term.language else is_valid_iri(term.datatype.value)
    return type(term) is not NamedNode or is_valid_iri(term.value)


class RdfReader:
    """Reads one file after another, keeping their blank nodes apart, and counts what it skips."""

    def __init__(self, skip_invalid: bool) -> None:
        self._skip_invalid = skip_invalid
        self._blanks: dict[tuple[str, str], str] = {}
        self._invalid = 0
        self._cut_short: list[str] = []

    def skipped(self) -> str:
        told = f"skipped {self._invalid:,} invalid triple{'s' * (self._invalid != 1)}"
        if places := self._cut_short:
            told += f", and the rest of each statement with a syntax error, however long: {some(places)}"
        return told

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

    def read(self, entry: Entry, document: str = "") -> Iterator[Triple]:
        """`document` is the file's path among several, which makes its `<#me>` its own."""
        bad_lines: dict[str, None] = {}
        with entry.utf8() as opened:
            file, format_ = _prepared(opened, entry)
            # A strict parser drops the rest of a statement with one bad IRI, so we check those ourselves.
            lenient = self._skip_invalid and format_ not in _BY_LINE
            quads, name = parse(file, format_, base_iri=BASE + quote(document), lenient=lenient), self._id
            while True:
                try:
                    for quad in quads:
                        if lenient and not all(map(_is_valid, quad.triple)):
                            self._invalid += 1
                            continue
                        yield name(quad.subject, entry), name(quad.predicate, entry), name(quad.object, entry)
                    break
                except SyntaxError as error:
                    place = f"{entry.where}:{error.lineno}" if error.lineno else entry.where
                    if self._skip_invalid and format_ in _RESUMING:
                        bad_lines[place] = None
                        continue
                    reason = re.sub(r"^Parser error[^:]*: ", "", error.msg)
                    advice = " (`kb import --skip-invalid` skips and counts such triples)"
                    raise InputError(f"{place}: {reason}{advice * (format_ in _RESUMING)}") from None
        if format_ in _BY_LINE:
            self._invalid += len(bad_lines)
        else:
            self._cut_short += bad_lines
