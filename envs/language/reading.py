"""A program in plain English, for people who do not read programs.

A definition's `reading` has wordings with ` | ` between them. The first that names no `*` is used, or else
the last. `{0}` is an argument, and `{0:s}` its plural.
Square brackets mark what a new column is called afterwards.
"""

import re
from typing import Any

from metakbqa.envs.language.definitions import Action, Program, Role, operand_count, shapes_after
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import Path, Shape, nodes_of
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
    "sum": "total",
    "min": "lowest",
    "max": "highest",
}
_WORDS_FOR = {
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
    Kind.STRING: (_ALPHABET := {"ascending": "from A to Z", "descending": "from Z to A"}),
    Kind.ENTITY: _ALPHABET,
}
_FIELD, _NEW_COLUMN = re.compile(r"\{(\d)(:s)?\}"), re.compile(r"\[(.*)\]", re.S)


def _plural(noun: str) -> str:
    if noun.endswith("s") and not noun.endswith(("ss", "us")):
        return noun
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"


def _noun(kb: Store, node: int) -> str:
    return "thing" if node == ANY else in_words(kb.label(node))


def _relation(kb: Store, relation: int, plural: bool) -> str:
    """Backwards it is named after what it leads to: a customer's orders, or a city's country (by capital)."""
    label = _noun(kb, kb.relation_node(relation))
    if relation < 0 or not relation & 1:
        return label
    types = sorted(kb.source_types(relation ^ 1) - {ANY}, key=lambda type_: -len(kb.members(type_)))
    noun = _noun(kb, types[0] if len(types) == 1 else ANY)
    is_plain = any(_plural(_noun(kb, type_)) == _plural(label) for type_ in kb.source_types(relation))
    return (_plural(noun) if plural else noun) + ("" if is_plain else f" (by “{label}”)")


def _path(kb: Store, path: Path, plural: bool) -> str:
    names = [_relation(kb, relation, plural and at == len(path)) for at, relation in enumerate(path, 1)]
    return " ".join([*(name + ("'" if name.endswith("s") else "'s") for name in names[:-1]), names[-1]])


def _argument(kb: Store, role: Role, value: Any, plural: bool, kind: Kind | None) -> str:
    if role is Role.WORD:
        return str(
            (_WORDS | _WORDS_FOR.get(kind or Kind.ENTITY, {}) if kind is not None else _WORDS).get(
                value, value
            )
        )
    if role is Role.TYPE:
        return _plural(_noun(kb, value)) if plural else _noun(kb, value)
    if role is Role.RELATION:
        return f"“{_noun(kb, kb.relation_node(value))}”"
    if role is Role.PATH:
        return _path(kb, value, plural)
    if isinstance(value, float):
        return (
            f"{int(value):,}"
            if value.is_integer() and 1e4 <= abs(value) < 1e15
            else repr(value).removesuffix(".0")
        )
    if isinstance(value, str):
        return value if kind == Kind.DATE else f"“{value}”"
    names = " or ".join(dict.fromkeys(map(kb.label, nodes_of(value))))
    return f"that of {names}" if role is Role.COUNT or (role is Role.VALUE and kind != Kind.ENTITY) else names


def _clause(graph: Graph, action: Action, top: Shape | None, column: str) -> tuple[str, str]:
    """An action's words, and what it calls a new column. `column` is what `*` stands for."""
    roles, args = [arg.role for arg in action.definition.args], action.args
    stars = [x == () or (role is Role.TYPE and x == ANY) for role, x in zip(roles, args, strict=True)]
    *special, general = action.definition.reading.split(" | ")
    wording = next((w for w in special if not any(stars[int(at)] for at, _ in _FIELD.findall(w))), general)
    kind = graph.schema.end(top, args[0]).kind if top and roles[:1] == [Role.PATH] else None

    def filled(text: str) -> str:
        def field(match: re.Match[str]) -> str:
            at = int(match[1])
            return (
                column if args[at] == () else _argument(graph.kb, roles[at], args[at], bool(match[2]), kind)
            )

        return _FIELD.sub(field, text)

    named = _NEW_COLUMN.search(wording)
    return filled(_NEW_COLUMN.sub(r"\1", wording)), filled(named[1]) if named else "value"


def reading(graph: Graph, program: Program) -> str:
    """A sentence for each table that the program starts, and for each time that it combines two."""
    stack, columns, sentences = tuple[Shape, ...](), list[list[str]](), list[list[str]]()
    for action in program:
        count = operand_count(action.definition, stack)
        top, names = (stack[-count], columns[-count]) if count else (None, [])
        clause, name = _clause(graph, action, top, names[-1] if names else "value")
        stack = shapes_after(graph.schema, stack, action)
        width = len(stack[-1].columns)
        columns[len(stack) - 1 :] = [[*names, name][:width]]
        if count != 1:
            sentences.append([])
        sentences[-1].append(clause)
    texts = [
        ", ".join(c[:-1]) + (", and " if len(c) > 2 else " and ") * (len(c) > 1) + c[-1] for c in sentences
    ]
    return " ".join(text[0].upper() + text[1:].replace(" and or ", " or ") + "." for text in texts)
