"""Finds the entities, types and relations that a program names by their ids or labels."""

import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.lexing import ParseError, Token, split
from metakbqa.envs.language.shapes import Entities, Path, Sort
from metakbqa.kb.errors import suggestion
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import ANY
from metakbqa.kb.text import default_label, in_words, search_key
from metakbqa.kb.vocabulary import Vocabulary


class Names:
    def __init__(self, graph: Graph, allows_unknown: bool = False) -> None:
        self._allows_unknown = allows_unknown
        self.kb, self._schema, self.index = graph.kb, graph.schema, LabelIndex(graph.kb)

    def type(self, token: Token) -> int:
        is_any = token.text == "*" and not token.quoted
        return ANY if is_any else self._only(token, self._schema_nodes(token, "type", self._types))

    def rather_its_name(self, token: Token, entity: int, relation: int) -> int:
        """An entity goes before a text of the same spelling, unless only the text has the relation."""
        kb = self.kb
        if kb.relations_of(entity).isdisjoint((relation, relation | 1)) and kb.id(entity) != token.text:
            for node in self.index.named(token.text):
                is_text = node < kb.literals or self.vocabulary.is_name(node)
                if is_text and relation | 1 in kb.relations_of(node):
                    return node
        return entity

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.kb)

    def _by_key(self, nodes: Iterable[int]) -> dict[str, list[int]]:
        table: dict[str, list[int]] = {}
        for node in nodes:
            names = [*self.kb.spellings(node), default_label(self.kb.id(node))]
            for key in {search_key(in_words(name)) for name in names}:
                table.setdefault(key, []).append(node)
        return table

    @cached_property
    def _types(self) -> dict[str, list[int]]:
        return self._by_key(self.kb.types)

    @cached_property
    def _relations(self) -> dict[str, list[int]]:
        return self._by_key(self.kb.relation_nodes)

    def _by_id(self, token: Token) -> int:
        text = (
            token.text[1:-1]
            if token.text[:1] == "<" and token.text[-1] == ">" and not token.quoted
            else token.text
        )
        node = self.kb.find(text)
        return node if node >= 0 else self.kb.find(unicodedata.normalize("NFC", text))

    def relation(self, token: Token, start: Sort) -> int:
        if not token.quoted and token.text[0] in "+-":
            token = token._replace(text=token.text[1:].strip(), sign=token.text[0])
        if token.sign == "=":
            raise token.error("a relation's sign is + or -")
        kb, back = self.kb, token.sign == "-"
        if (relation := kb.relation(self._by_id(token))) < 0:
            nodes = self._schema_nodes(token, "relation", self._relations)
            if len(start.relations):
                nodes = [node for node in nodes if start.relations[kb.relation(node) + back]] or nodes
            relation = kb.relation(self._only(token, nodes))
        return relation + back

    def path(self, token: Token, start: Sort) -> Path:
        if token.text == "*" and not token.quoted:
            return ()
        names, path = split(token, "/"), list[int]()
        if len(names) > 1 and not token.parts:
            with suppress(ParseError):
                relation = self.relation(token, start)
                if self._is_named_with("/", token, self.kb.relation_node(relation)):
                    return (relation,)
        for name in names:
            path.append(self.relation(name, self._schema.after(path[-1]) if path else start))
        return tuple(path)

    def _is_named_with(self, mark: str, token: Token, node: int) -> bool:
        """Names match whatever their punctuation, but `shop / size` is a path and not `shop.size`."""
        own = self.kb.id(node)
        return token.text.endswith((own, f"<{own}>")) or mark in "".join(self.kb.spellings(node))

    def _schema_nodes(self, token: Token, what: str, by_key: dict[str, list[int]]) -> list[int]:
        node = self._by_id(token)
        if what == "type" and node in self.kb.types:
            return [node]
        key = search_key(in_words(token.text))
        if key not in by_key:
            advice = suggestion(token.text, (self.kb.label(nodes[0]) for nodes in by_key.values()))
            raise token.error(
                f"unknown {what} {token.text!r}{advice if by_key else '; this KB has no types: write *'}"
            )
        return by_key[key]

    def entities(self, token: Token, sort: Sort | None = None) -> Entities:
        """One, or several with `|` between them."""
        names = split(token, "|")
        whole = [self._by_id(token), *self.index.named(token.text)] if names[1:] and not token.parts else []
        if len(names) == 1 or any(node >= 0 and self._is_named_with("|", token, node) for node in whole):
            return self.entity(token, sort)
        nodes = sorted({self.entity(name, sort) for name in names})
        return tuple(nodes) if len(nodes) > 1 else nodes[0]

    def entity(self, token: Token, sort: Sort | None = None) -> int:
        node = self._by_id(token)
        if node >= 0 and not self.vocabulary.is_name(node):
            return node
        nodes = self.index.named(token.text) or self._by_local_name(token.text)
        if not nodes and self._allows_unknown:
            return node
        if not nodes:
            key = search_key(token.text)[:200]
            near = [
                self.kb.label(self.index.probe(k)[0][0])
                for k, _ in self.index.near(key, 1 + len(key) // 3, 3)
            ]
            advice = f"; did you mean {' or '.join(map(repr, dict.fromkeys(near)))}?" if near else ""
            raise token.error(f"unknown entity {token.text!r}{advice}")
        things = [node for node in nodes if self.vocabulary.is_entity(node)] or nodes
        things = [node for node in things if node >= self.kb.literals] or things
        if sort and len(things) > 1:
            things = [node for node in things if sort.types & self.kb.types_of(node)] or things
        return self._only(token, [node for node in things if self.kb.relations_of(node)] or things)

    def _by_local_name(self, text: str) -> Sequence[int]:
        return self.index.named(in_words(text))

    def _only(self, token: Token, nodes: Sequence[int]) -> int:
        """The one node that is meant: a label goes before an alias, and the exact spelling before others."""
        kb, text = self.kb, unicodedata.normalize("NFC", token.text)
        nodes = [node for node in nodes if search_key(kb.label(node)) == search_key(text)] or nodes
        nodes = [node for node in nodes if kb.label(node) == text] or nodes
        if len(nodes) > 1:
            listed = ", ".join(self.describe(node) for node in nodes[:10]) + ", ..." * (len(nodes) > 10)
            raise token.error(f"{token.text!r} is ambiguous; use one of these ids: {listed}")
        return nodes[0]

    def describe(self, node: int) -> str:
        """The node's id, with its label and a type or two."""
        types = sorted(self.kb.label(type_) for type_ in self.kb.types_of(node))[:2]
        return f"{self.kb.id(node)} ({', '.join([self.kb.label(node), *types])})"
