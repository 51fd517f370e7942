"""How names are compared, and what a node is called when nothing names it."""

import re
import unicodedata
from urllib.parse import unquote

# A literal's id is LITERAL + (datatype IRI, or "@" + language) + LITERAL + lexical form.
LITERAL = "\x01"
IRI = re.compile(r"(?:[a-zA-Z][\w+.-]*://|urn:|tag:|mailto:)[^\s<>\"{}|^`\\]*")
WORD = re.compile(r"[^\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    """`text` without letter case or accents."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_STROKED)
    return unicodedata.normalize("NFC", plain)


def search_key(name: str) -> str:
    """The form under which the label index holds a name: its folded words."""
    return " ".join(WORD.findall(fold(name))) or name.strip()


def lexical_form(node_id: str) -> str:
    """A literal's text. Any other id is returned as it is."""
    return node_id.split(LITERAL, 2)[2] if node_id.startswith(LITERAL) else node_id


def default_label(node_id: str) -> str:
    """A literal's text, an IRI's last part in words, or else the id itself."""
    if not IRI.fullmatch(node_id):
        return lexical_form(node_id)
    last = re.split(r"[/#:]", node_id.rstrip("/#"))[-1]
    return _CAMEL_HUMP.sub(" ", unquote(last)).replace("_", " ") or node_id


def in_words(label: str) -> str:
    """A relation's or type's label as a sentence would have it: `directed_by` is "directed by"."""
    return _CAMEL_HUMP.sub(" ", label).replace("_", " ").lower()
