"""Looking around a graph: its names, its schema and its entities."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from metakbqa.answering.interpreter import MAX_FOUND, Interpreter
from metakbqa.data.english import FUNCTION_WORDS
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import Action, Program
from metakbqa.kb.arrays import Array
from metakbqa.kb.store import ANY, Store
from metakbqa.kb.text import WORD, search_key
from metakbqa.kb.values import Kind

NAMES, COMPLETIONS, NEIGHBOURS = 20, 8, 24  # returned
NAME_WORDS = 6  # that may have been typed of a name
Record = dict[str, Any]


def entity_ids(kb: Store, nodes: Array) -> list[str | None]:
    """None for a value or an empty cell."""
    is_entity = nodes >= kb.literals
    is_entity[is_entity] = kb.values(nodes[is_entity])[0] == Kind.ENTITY
    return [kb.id(node) if keep else None for node, keep in zip(nodes.tolist(), is_entity, strict=True)]


def things(kb: Store, nodes: Array) -> list[Record]:
    ids = entity_ids(kb, nodes)
    return [{"id": id_, "label": kb.label(node)} for id_, node in zip(ids, nodes.tolist(), strict=True)]


def _described(kb: Store, nodes: Sequence[int], most: int) -> list[Record]:
    """A text is left out beside the entity that it names."""
    found = []
    for node, thing in zip(nodes, things(kb, np.array(nodes, np.int32)), strict=True):
        kind = "type" if node in kb.types else "relation" if kb.relation(node) >= 0 else "entity"
        types = sorted(map(kb.label, kb.types_of(node)))[:2]
        found.append(thing | {"kind": kind if thing["id"] else "value", "types": types})
    named = {thing["label"] for thing in found if thing["id"]}
    return [thing for thing in found if thing["id"] or thing["label"] not in named][:most]


def names(interpreter: Interpreter, text: str) -> Record:
    return {"names": _described(interpreter.kb, interpreter.find(text), NAMES)}


def completions(interpreter: Interpreter, text: str) -> Record:
    """The names that begin with the text's last words, as many of those as any name does."""
    kb, index = interpreter.kb, interpreter.syntax.index
    starts = [word.start() for word in WORD.finditer(text)] if re.search(r"[\w ]\Z", text) else []
    for typed in (text[start:] for start in starts[-NAME_WORDS:]):
        key = search_key(typed)
        if len(key) > 1 and not FUNCTION_WORDS.issuperset(key.split()):
            found = islice(index.starting(key + " " * typed.endswith(" ")), MAX_FOUND // 10)
            # The shortest names are the likeliest. An alias would put in a label that was not typed.
            nodes = sorted(dict.fromkeys(n for _, n in found), key=lambda node: len(kb.label(node)))
            if nodes := [node for node in nodes if search_key(kb.label(node)).startswith(key)]:
                return {"typed": typed, "names": _described(kb, nodes, COMPLETIONS)}
    return {"typed": "", "names": []}


def schema(interpreter: Interpreter) -> Record:
    kb = interpreter.kb
    sizes = {type_: len(kb.members(type_)) for type_ in kb.types}
    ids = {type_: kb.id(type_) for type_ in sorted(sizes, key=lambda type_: -sizes[type_])}

    def starts(relation: int) -> list[str]:
        return [ids[t] for t in sorted(kb.source_types(relation) - {ANY}, key=lambda t: (-sizes[t], t))]

    return {
        "types": [{"id": id_, "label": kb.label(t), "members": sizes[t]} for t, id_ in ids.items()],
        "relations": [
            {
                "id": kb.id(node),
                "label": kb.label(node),
                "triples": len(kb.edges(2 * at)[0]),
                "kind": kb.value_kind(2 * at).name.lower(),
                "subjects": starts(2 * at),
                "objects": starts(2 * at + 1),
            }
            for at, node in enumerate(kb.relation_nodes)
        ],
        "actions": [{"usage": action.usage, "help": action.help} for action in ACTIONS.values()],
    }


def entity(interpreter: Interpreter, node: int) -> Record:
    kb = interpreter.kb

    def listed(nodes: Array, program: Program) -> Record:
        text = interpreter.syntax.format(program)
        return {"total": len(nodes), "first": things(kb, nodes[:NEIGHBOURS]), "program": text}

    edges = [
        listed(kb.neighbours(node, relation), (Action(ACTIONS["Select"], (node, relation, ANY)),))
        | {"relation": kb.label(kb.relation_node(relation)), "incoming": bool(relation & 1)}
        for relation in sorted(kb.relations_of(node), key=lambda relation: (relation & 1, relation))
    ]
    return {
        "id": kb.id(node),
        "label": kb.label(node),
        "aliases": kb.spellings(node)[1 : NEIGHBOURS + 1],
        "types": things(kb, np.array(sorted(kb.types_of(node)), np.int32)),
        "members": listed(kb.members(node), (Action(ACTIONS["All"], (node,)),)) if node in kb.types else None,
        "edges": edges,
    }
