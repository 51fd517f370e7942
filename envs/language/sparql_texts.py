"""SPARQL that works out a node's id and label from what the export has, as the store does."""

import re
from collections.abc import Iterable
from graphlib import TopologicalSorter
from urllib.parse import quote, unquote

import numpy as np

from metakbqa.envs.language.sparql_rows import UNBOUND, Block, Cell, is_there
from metakbqa.envs.language.values import kind_of
from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.store import Store
from metakbqa.kb.terms import PLAIN_ID, RDFS, quoted
from metakbqa.kb.text import LITERAL, fold
from metakbqa.kb.values import Kind

_IRI = r"""^([a-zA-Z][a-zA-Z0-9_+.-]*://|urn:|tag:|mailto:)[^\s<>"{}|^`\\]*$"""
_FUNCTIONS = {"contains": "CONTAINS", "starts": "STRSTARTS", "ends": "STRENDS"}


def _regex(pattern: str) -> str:
    return quoted(pattern.replace("(?:", "("))  # XPath's older expressions lack groups that do not capture


def replaced(text: str, pattern: str, by: str = "") -> str:
    return f"REPLACE({text}, {_regex(pattern)}, {quoted(by)})"


def looks_like(text: str, pattern: str) -> str:
    return f"REGEX({text}, {_regex(f'^({pattern})$')})"


def _spelling(kb: Store, nodes: Array, table: str = "id") -> str:
    """The ids or names of the nodes and of those between them, in one text."""
    if not len(nodes):
        return ""
    bounds = [nodes.min(), nodes.max() + 1]
    first, last = kb.arrays[f"{table}_offsets"][
        kb.arrays["node_name_offsets"][bounds] if table == "name" else bounds
    ]
    return kb.arrays[f"{table}s"][first:last].tobytes().decode()


def _entities(kb: Store, cell: Cell) -> Array:
    cells = cell.column.cells
    return np.asarray(cells[(cells >= kb.literals) & (cells < kb.size)])


def _substituted(block: Block, text: str, pairs: Iterable[tuple[str, str]]) -> str:
    for old, new in pairs:
        text = block.bind(f'REPLACE({text}, {quoted(old)}, {quoted(new)}, "q")')
    return text


def _decoded(block: Block, text: str, escapes: set[str]) -> str:
    """SPARQL cannot undo percent escapes, so each one that occurs is replaced, that of `%` last."""
    ordered = sorted(escapes, key=lambda escape: (escape == "%25", escape))
    return _substituted(block, text, zip(ordered, map(unquote, ordered), strict=True))


def identifier(block: Block, cell: Cell) -> str:
    """A variable for the node's id, which for a literal is its text."""
    name, spelling = cell.name, _spelling(block.kb, _entities(block.kb, cell))
    if not spelling:
        return block.bind(f"IF(isLiteral({name}), STR({name}), {UNBOUND})")
    escapes = {escape for letter in set(spelling) if (escape := quote(letter, safe="")) != letter}
    plain = _decoded(block, f'STRAFTER(STR({name}), "{PLAIN_ID}")', escapes)
    is_plain = f'isIRI({name}) && STRSTARTS(STR({name}), "{PLAIN_ID}")'
    return block.bind(f"IF({is_plain}, {plain}, IF({is_there(name)}, STR({name}), {UNBOUND}))")


def _preferred(kb: Store) -> list[str]:
    """The languages of labels, the best first, if any node has several. A node's names come in that order."""
    tags, follows = kb.arrays["name_tags"].astype(np.int64), np.ones(len(kb.arrays["name_tags"]) + 1, bool)
    follows[kb.arrays["node_name_offsets"]] = False
    later = np.flatnonzero(follows[:-1] & (tags & 1 == 0))
    order = TopologicalSorter[int]()
    for pair in distinct(tags[later] << 32 | tags[later - 1]).tolist():
        worse, better = divmod(pair, 1 << 32)
        order.add(worse, *{better} - {worse})
    return [kb.arrays.meta["languages"][tag >> 1] for tag in order.static_order()]


def _default_label(block: Block, cell: Cell) -> str:
    text, spelling = identifier(block, cell), _spelling(block.kb, _entities(block.kb, cell))
    if not re.search("://|urn:|tag:|mailto:", spelling):
        return text
    sequences = "%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f])+"  # each is one character in UTF-8
    last = block.bind(replaced(replaced(text, "[/#]+$"), "^.*[/#:]"))
    last = _decoded(block, last, set(re.findall(sequences, spelling, re.IGNORECASE)))
    words = replaced(replaced(last, "([a-z])([A-Z])", "$1 $2"), "_", " ")
    return block.bind(f"IF(isIRI({cell.name}) && REGEX({text}, {quoted(_IRI)}), {words}, {text})")


def label(block: Block, cell: Cell) -> str:
    default, best, other = _default_label(block, cell), block.query.variable(), block.query.variable()
    if not len(block.kb.arrays["name_tags"]):
        return default
    pattern = f"{cell.name} <{RDFS}label> {best} ."
    if languages := _preferred(block.kb):
        listed = quoted(f"|{'|'.join(languages).lower()}|")
        a, b = (f'STRLEN(STRBEFORE({listed}, CONCAT("|", LCASE(LANG({x})), "|")))' for x in (other, best))
        better = f"{a} < {b} || ({a} = {b} && STR({other}) < STR({best}))"
        pattern += f" FILTER NOT EXISTS {{ {cell.name} <{RDFS}label> {other} FILTER({better}) }}"
    block.add(f"OPTIONAL {{ {pattern} }}")
    return block.bind(f"COALESCE(STR({best}), {default})")


def has_part(block: Block, cell: Cell, pattern: str, part: str) -> str:
    """Whether a text contains, starts or ends with another, whatever their letter case and accents."""
    kb, part, cells = block.kb, fold(part), cell.column.cells
    text = (label if kind_of(kb, cell.column) == Kind.ENTITY else identifier)(block, cell)
    spelling = unquote(_spelling(kb, cells[cells >= 0])) + _spelling(kb, _entities(kb, cell), "name")
    folded = {letter: fold(letter) for letter in sorted(set(spelling)) if not letter.isascii()}
    pairs = ((old, new) for old, new in folded.items() if old != new and (not new or set(new) & set(part)))
    text = _substituted(block, text, pairs)
    return f"{_FUNCTIONS[pattern]}(LCASE({text}), {quoted(part)})"


def node_order(block: Block, cell: Cell) -> tuple[str, str]:
    """The bytes in an id, none for a literal, and a text that sorts as the store numbers its nodes."""
    name, text = cell.name, identifier(block, cell)
    tag = f'IF(LANG({name}) = "", STR(DATATYPE({name})), CONCAT("@", LANG({name})))'
    size = f"STRLEN({replaced(f'ENCODE_FOR_URI({text})', '%..', '.')})"
    whole = f"CONCAT({quoted(LITERAL)}, {tag}, {quoted(LITERAL)}, {text})"
    if (cell.column.cells >= block.kb.literals).all():
        return size, text
    return f"IF(isLiteral({name}), 0, {size})", f"IF(isLiteral({name}), {whole}, {text})"
