"""Nodes as RDF terms, spelled so that N-Triples and SPARQL both read them as data."""

import json
import re
from functools import lru_cache
from urllib.parse import quote

from metakbqa.kb.text import LITERAL
from metakbqa.kb.values import XSD

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SUBCLASS = f"{RDFS}subClassOf"
PLAIN_ID = "urn:metakbqa:id:"  # wraps an id that is no IRI, blank nodes included
VALUE = "urn:metakbqa:value"  # gives the number or date that such an id spells
# Describe a repeated edge, or without an object an empty list of them, which CQA's tables count.
TALLY = tuple(f"urn:metakbqa:tally:{part}" for part in ("subject", "relation", "object"))
_CHARACTER = r"(?:[\w.~:/@!$&'()*+,;=?-]|%[0-9a-fA-F]{2})"
_SAFE_IRI = re.compile(
    rf"(?:https?://[\w.-]+(?::[0-9]+)?(?=[/#?]|$)|urn:|tag:|mailto:){_CHARACTER}*(?:#{_CHARACTER}*)?",
    re.ASCII,
)


def quoted(text: str) -> str:
    # Some SPARQL parsers expand \u escapes before they see that the backslash is itself escaped.
    return re.sub(r"(?<=\\\\)[uU]", lambda u: f"\\U{ord(u[0]):08X}", json.dumps(text, ensure_ascii=False))


@lru_cache(1 << 16)
def is_valid_iri(text: str) -> bool:
    import pyoxigraph

    try:
        pyoxigraph.NamedNode(text)
    except ValueError:
        return False
    return True


def _is_iri(node_id: str) -> bool:
    if node_id.startswith(PLAIN_ID) or ":" not in node_id:
        return False
    return bool(_SAFE_IRI.fullmatch(node_id)) or is_valid_iri(node_id)


def term(node_id: str) -> str:
    if node_id.startswith(LITERAL):
        _, tag, text = node_id.split(LITERAL, 2)
        if tag == f"{XSD}string":
            return quoted(text)
        return quoted(text) + (tag if tag.startswith("@") else f"^^<{tag}>")
    return f"<{node_id}>" if _is_iri(node_id) else f"<{PLAIN_ID}{quote(node_id, safe='')}>"
