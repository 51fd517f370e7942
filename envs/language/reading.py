"""A program in plain English, for people who do not read programs.

A definition's `reading` has wordings with ` | ` between them. The first that names no `*` is used, or else
the last. `{0}` is an argument, and `{0:s}` its plural. `{last}` and `{before}` are the last two columns or
totals, and square brackets mark what a new one is called from then on.
"""

import re
from collections.abc import Sequence
from typing import Any

from metakbqa.envs.language.definitions import Action, Program, Role, operand_count, shapes_after
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import Path, Shape, Sort, nodes_of
from metakbqa.envs.language.values import number_text
from metakbqa.kb.store import ANY, Store
from metakbqa.kb.text import in_words
from metakbqa.kb.values import Kind

_WORDS = {
    ">": "is more than",
    "<": "is less than",
    ">=": "is at least",
    "<=": "is at most",
    "=": "is",
    "!=": "is not",
    "~": "is about",
    "starts": "starts with",
    "ends": "ends with",
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "divided by",
    "ascending": "lowest first",
    "descending": "highest first",
    "count": "number of",
    "sum": "total",
    "min": "lowest",
    "max": "highest",
}
_ALPHABET = {"ascending": "from A to Z", "descending": "from Z to A"}
_WORDS_FOR: dict[Kind | None, dict[str, str]] = {
    Kind.DATE: {
        ">": "is after",
        "<": "is before",
        ">=": "is not before",
        "<=": "is not after",
        "ascending": "earliest first",
        "descending": "latest first",
        "min": "earliest",
        "max": "latest",
    },
    Kind.STRING: _ALPHABET,
    Kind.ENTITY: _ALPHABET,
}
_FIELD, _NEW_COLUMN = re.compile(r"\{(\d|last|before)(:s)?\}"), re.compile(r"\[(.*)\]", re.S)


def _plural(noun: str) -> str:
    if noun.endswith("s") and not noun.endswith(("ss", "us")):
        return noun
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"


def _noun(kb: Store, node: int) -> str:
    return "thing" if node == ANY else in_words(kb.label(node))


def _things(kb: Store, sort: Sort) -> str:
    if sort.kind != Kind.ENTITY:
        return "value"
    return _plural(_noun(kb, min(sort.types) if len(sort.types) == 1 else ANY))


def _relation(kb: Store, relation: int, plural: bool) -> str:
    """Backwards it is named after what it leads to: a customer's orders, or a city's country (by capital)."""
    label = _noun(kb, kb.relation_node(relation))
    if relation < 0 or not relation & 1:
        return label
    types = kb.source_types(relation ^ 1) - {ANY}
    noun = _noun(kb, min(types) if len(types) == 1 else ANY)
    is_plain = any(_plural(_noun(kb, type_)) == _plural(label) for type_ in kb.source_types(relation))
    return (_plural(noun) if plural else noun) + ("" if is_plain else f" (by “{label}”)")


def _path(kb: Store, path: Path, plural: bool) -> str:
    names = [_relation(kb, relation, plural and at == len(path)) for at, relation in enumerate(path, 1)]
    return " ".join([*(name + ("'" if name.endswith("s") else "'s") for name in names[:-1]), names[-1]])


def _argument(kb: Store, role: Role, value: Any, plural: bool, kind: Kind | None) -> str:
    if role is Role.WORD:
        return str((_WORDS | _WORDS_FOR.get(kind, {})).get(value, value))
    if role is Role.TYPE:
        return _plural(_noun(kb, value)) if plural else _noun(kb, value)
    if role is Role.RELATION:
        return f"“{_noun(kb, kb.relation_node(value))}”"
    if role is Role.PATH:
        return _path(kb, value, plural)
    if isinstance(value, float):
        return f"{int(value):,}" if value.is_integer() and 1e4 <= abs(value) < 1e15 else number_text(value)
    if isinstance(value, str):
        return value if kind == Kind.DATE else f"“{value}”"
    names = " or ".join(dict.fromkeys(map(kb.label, nodes_of(value))))
    return f"that of {names}" if role is Role.COUNT or (role is Role.VALUE and kind != Kind.ENTITY) else names


def _clause(graph: Graph, action: Action, top: Shape | None, columns: Sequence[str]) -> tuple[str, str]:
    """An action's words, and what it calls a new column or total."""
    roles, args = [arg.role for arg in action.definition.args], action.args
    stars = {str(at) for at, x in enumerate(args) if x == () or (roles[at] is Role.TYPE and x == ANY)}
    *special, general = action.definition.reading.split(" | ")
    wording = next((w for w in special if stars.isdisjoint(at for at, _ in _FIELD.findall(w))), general)
    kind = graph.schema.end(top, args[0]).kind if top and roles[:1] == [Role.PATH] else None
    own = "name" if top and top.members.kind == Kind.ENTITY else "value"
    before, last = [own, own, *columns][-2:]
    if top and roles[:1] == [Role.PATH] and action.definition.args[0].from_items(top):
        last = _things(graph.kb, action.definition.args[0].start(top))

    if "{before}" in wording and _WORDS.get(args[0], "").startswith("is"):
        wording = wording.replace("[", "whether [")

    def field(match: re.Match[str]) -> str:
        if not match[1].isdigit() or args[at := int(match[1])] == ():
            return before if match[1] == "before" else last
        return _argument(graph.kb, roles[at], args[at], bool(match[2]), kind)

    named = _NEW_COLUMN.search(wording)
    return _FIELD.sub(field, _NEW_COLUMN.sub(r"\1", wording)), _FIELD.sub(field, named[1]) if named else own


def _sentence(clauses: Sequence[str], is_first: bool) -> str:
    *early, last = clauses
    text = ", ".join(early) + ("", " and ", ", and ")[min(len(early), 2)] + last
    text = f"then {text}" if text.startswith("take") and not is_first else text
    return f"{text[0].upper()}{text[1:]}."


def reading(graph: Graph, program: Program) -> str:
    """A sentence for each table that the program starts, and for each time that it combines two."""
    stack, columns, sentences = tuple[Shape, ...](), list[list[str]](), list[list[str]]()
    for action in program:
        kept = len(stack) - operand_count(action.definition, stack)
        top, names = stack[kept] if stack[kept:] else None, columns[kept:]
        used = names[:1] if action.arguments(Role.PATH) else names
        clause, name = _clause(graph, action, top, [name for table in used for name in table])
        if len(names) != 1:
            sentences.append([clause])
        elif clause.startswith("or "):
            sentences[-1][-1] += f" {clause}"
        else:
            sentences[-1].append(clause)
        stack = shapes_after(graph.schema, stack, action)
        width, is_new = len(stack[-1].columns + stack[-1].totals), "[" in action.definition.reading
        earlier = (names[0] if names else [])[: max(0, width - is_new)]
        columns[kept:] = [earlier + [name] * (width - len(earlier))]
    return " ".join(_sentence(clauses, not at) for at, clauses in enumerate(sentences))
