"""Programs as text: the parser and the printer."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.actions.groups import COMPARISONS, compare
from metakbqa.envs.language.definitions import Action, Arg, Program, Role, operand_count, shapes_after
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.lexing import ParseError, Token, argument_at, calls_in, quote, split
from metakbqa.envs.language.shapes import Entities, Path, Shape, Sort, nodes_of
from metakbqa.envs.language.tables import ExecutionError
from metakbqa.envs.language.values import PATTERNS, number_text
from metakbqa.kb.errors import suggestion
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import ANY
from metakbqa.kb.text import default_label, in_words, search_key
from metakbqa.kb.values import Kind, read_date, read_number
from metakbqa.kb.vocabulary import Vocabulary

__all__ = ["ParseError", "Syntax", "Token", "quote"]
MAX_CHARACTERS, MAX_ACTIONS = 100_000, 1_000
_OTHER_NAMES = {"interp": "Inter", "intersection": "Inter"}
_OTHER_WORDS = {
    "==": "=",
    "≥": ">=",
    "≤": "<=",
    "≈": "~",
    "≠": "!=",
    "<>": "!=",
    "asc": "ascending",
    "desc": "descending",
    "avg": "average",
}
_SHORT_NAMES = {sign: name for name, sign in COMPARISONS.items()}


class Syntax:
    """Reads and writes programs over one KB. Arguments are ids or labels.

    The stack's type settles a label that several relations have, such as the `name` of each table.
    """

    def __init__(self, graph: Graph) -> None:
        self.kb, self._schema = graph.kb, graph.schema
        self.index = LabelIndex(self.kb)

    def parse(self, text: str) -> Program:
        return tuple(action for action, _ in self.parse_located(text))

    def parse_located(self, text: str, stack: tuple[Shape, ...] = ()) -> list[tuple[Action, Token]]:
        """Each action, with the token of its name."""
        if len(text) > MAX_CHARACTERS:
            raise ParseError(f"a program has at most {MAX_CHARACTERS:,} characters", MAX_CHARACTERS, 0)
        calls = list(calls_in(text))
        if not calls:
            raise ParseError("the program is empty", 0, 0)
        if len(calls) > MAX_ACTIONS:
            raise calls[MAX_ACTIONS][0].error(f"a program has at most {MAX_ACTIONS:,} actions")
        located = []
        for name, tokens in calls:
            try:
                located.append((action := self._action(name, tokens, stack), name))
            except ExecutionError as error:
                raise name.error(str(error)) from None
            stack = shapes_after(self._schema, stack, action)
        return located

    def _action(self, head: Token, tokens: list[Token], stack: tuple[Shape, ...]) -> Action:
        spellings = {name.lower(): name for name in [*ACTIONS, *COMPARISONS]} | _OTHER_NAMES
        name = spellings.get(head.text.lower())
        if name is None:
            raise head.error(f"unknown action {head.text!r}{suggestion(head.text, spellings.values())}")
        definition = ACTIONS.get(name, compare)
        values: list[Any] = [COMPARISONS[name]] if name in COMPARISONS else []
        args = definition.args[len(values) :]
        if len(tokens) != len(args):
            usage = f"{name}({', '.join(arg.symbol for arg in args)})"
            raise head.error(f"{usage} takes {len(args)} argument{'s' * (len(args) != 1)}, not {len(tokens)}")
        top = stack[len(stack) - operand_count(definition, stack) :][:1]
        for arg, token in zip(args, tokens, strict=True):
            values.append(self._argument(arg, token, Action(definition, tuple(values)), top))
        roles = [arg.role for arg in args]
        if roles[:2] == [Role.ENTITY, Role.RELATION] and isinstance(values[0], int):
            values[0] = self._rather_its_name(tokens[0], *values[:2])
        if roles[-1:] == [Role.TYPE] and len(roles) > 1 and len(steps := self._steps(values[-2])) == 1:
            is_signed = tokens[-2].sign or (not tokens[-2].quoted and tokens[-2].text[0] in "+-")
            if not is_signed and self._reads_backwards(steps[0], values[-1]):
                values[-2] = (steps[0] ^ 1,) if roles[-2] is Role.PATH else steps[0] ^ 1
        return Action(definition, tuple(values))

    @staticmethod
    def _steps(relations: int | Path) -> Path:
        return relations if isinstance(relations, tuple) else (relations,)

    def _rather_its_name(self, token: Token, entity: int, relation: int) -> int:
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

    def _reads_backwards(self, relation: int, type_: int) -> bool:
        return not self.kb.leads_to(relation, type_) and self.kb.leads_to(relation ^ 1, type_)

    def _start(self, arg: Arg, before: Action, top: Sequence[Shape]) -> Sort:
        """What a relation or a path starts from."""
        if arg.role is Role.PATH:
            return arg.start(top[0])
        is_type = before.definition.args[len(before.args) - 1].role is Role.TYPE
        return (self._schema.of_type if is_type else self._schema.of_entities)(before.args[-1])

    def _argument(self, arg: Arg, token: Token, before: Action, top: Sequence[Shape]) -> Any:
        """`before` has the arguments so far, and `top` the first operand, if there is one."""
        if arg.role is Role.RELATION:
            return self._relation(token, self._start(arg, before, top))
        if arg.role is Role.PATH:
            return self._path(token, self._start(arg, before, top))
        if token.sign == "=" and arg.role is Role.VALUE:
            return token.text
        if token.sign:
            raise token.error("only a relation takes a sign")
        if arg.role is Role.WORD:
            if (word := _OTHER_WORDS.get(token.text.lower(), token.text.lower())) not in arg.words:
                what = "comparison" if arg.symbol == "op" else "word"
                raise token.error(f"unknown {what} {token.text!r}: use {' '.join(arg.words)}")
            return word
        if arg.role is Role.TYPE:
            is_any = token.text == "*" and not token.quoted
            return ANY if is_any else self._only(token, self._schema_nodes(token, "type", self._types))
        if arg.role is Role.VALUE:
            if before.args[-1] in PATTERNS:
                return token.text
            return self._value(token, self._schema.end(top[0], before.args[0]))
        number = None if arg.role is Role.ENTITY or token.quoted else read_number(token.text)
        if number is None and arg.role is Role.NUMBER:
            raise token.error(f"{token.text!r} is not a number")
        return self.entities(token) if number is None else number

    def _value(self, token: Token, sort: Sort) -> Entities | float | str:
        """`<id>` is an entity. So is a name, among numbers and dates, unless it is one of the values."""
        kb, text, held, relation = self.kb, token.text, sort.kind, sort.via
        if token.parts or (not token.quoted and text[0] == "<" and kb.find(text[1:].split(">")[0]) >= 0):
            return self.entities(token)
        number = read_number(text)
        if held == Kind.ENTITY:
            try:
                return self.entities(token, sort)
            except ParseError:
                if token.quoted and not self.index.named(text):
                    return text
                if number is None:
                    raise
        if held != Kind.STRING and number is not None and not token.quoted:
            return number
        if held == Kind.STRING or (held == Kind.DATE and number is None and read_date(text)):
            return text
        namesakes = [kb.find(text), *self.index.named(text)]
        is_value = relation is not None and any(
            relation ^ 1 in kb.relations_of(n) and kb.id(n) == text for n in namesakes
        )
        is_unknown = token.quoted and max(namesakes) < 0
        if not any(relation in kb.relations_of(node) for node in namesakes) and (
            number is not None or is_value or is_unknown
        ):
            return text
        return self.entities(token)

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

    def _relation(self, token: Token, start: Sort) -> int:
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

    def _path(self, token: Token, start: Sort) -> Path:
        if token.text == "*" and not token.quoted:
            return ()
        names, path = split(token, "/"), list[int]()
        if len(names) > 1 and not token.parts:
            with suppress(ParseError):
                if self._is_named_with(
                    "/", token, self.kb.relation_node(relation := self._relation(token, start))
                ):
                    return (relation,)
        for name in names:
            path.append(self._relation(name, self._schema.after(path[-1]) if path else start))
        return tuple(path)

    def _is_named_with(self, mark: str, token: Token, node: int) -> bool:
        """Names match whatever their punctuation, but `shop / size` is a path and not `shop.size`."""
        return token.text.endswith((own := self.kb.id(node), f"<{own}>")) or mark in "".join(
            self.kb.spellings(node)
        )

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
        if len(names := split(token, "|")) == 1 or (
            not token.parts
            and any(
                self._is_named_with("|", token, n)
                for n in (self._by_id(token), *self.index.named(token.text))
                if n >= 0
            )
        ):
            return self.entity(token, sort)
        nodes = sorted({self.entity(name, sort) for name in names})
        return tuple(nodes) if len(nodes) > 1 else nodes[0]

    def entity(self, token: Token, sort: Sort | None = None) -> int:
        node = self._by_id(token)
        if node >= 0 and not self.vocabulary.is_name(node):
            return node
        nodes = self.index.named(token.text) or self._by_local_name(token.text)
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

    def format(self, program: Iterable[Action], labels: bool = False) -> str:
        """Text that parses back to the program. With `labels`, they stand for ids wherever that holds."""
        return " ".join(self.lines(program, labels))

    def lines(self, program: Iterable[Action], labels: bool = False) -> list[str]:
        lines, stack = [], tuple[Shape, ...]()
        for action in program:
            definition, values = action
            top = stack[len(stack) - operand_count(definition, stack) :][:1]
            texts = [self._text(action, at, top, labels) for at in range(len(values))]
            name = _SHORT_NAMES[texts.pop(0)] if definition is compare else definition.name
            lines.append(f"{name}({', '.join(texts)})")
            stack = shapes_after(self._schema, stack, action)
        return lines

    def _text(self, action: Action, at: int, top: Sequence[Shape], labels: bool) -> str:
        """The first of several spellings that reads back as the argument."""
        kb, arg, value = self.kb, action.definition.args[at], action.args[at]
        if arg.role is Role.WORD:
            return str(value)
        if isinstance(value, float):
            return number_text(value)
        if value == () or (arg.role is Role.TYPE and value == ANY):
            return "*"
        names = [kb.label, kb.id] if labels else [kb.id]
        if isinstance(value, str):
            spellings = [sign + json.dumps(value, ensure_ascii=False) for sign in ("", "=")]
        elif arg.role in (Role.RELATION, Role.PATH):
            steps, types = self._steps(value), action.args[at + 1 :][: len(action.arguments(Role.TYPE))]
            misread = len(steps) == 1 and bool(types) and self._reads_backwards(steps[0], types[0])
            signs = ["-" if step & 1 and step >= 0 else "+" * misread for step in steps]
            spellings = [
                " / ".join(
                    sign + quote(name(kb.relation_node(r))) for sign, r in zip(signs, steps, strict=True)
                )
                for name in names
            ]
        else:
            numeric = arg.role in (Role.COUNT, Role.VALUE)
            spellings = ["|".join(quote(name(node), numeric) for node in nodes_of(value)) for name in names]
            spellings += ["|".join(f"<{kb.id(node)}>" for node in nodes_of(value))] * (arg.role is Role.VALUE)
        before = Action(action.definition, action.args[:at])
        for text in spellings[:-1]:
            with suppress(ParseError):
                read = self._argument(arg, token := argument_at(f"{text})", 0), before, top)
                if arg.role is Role.ENTITY and isinstance(read, int) and action.arguments(Role.RELATION):
                    read = self._rather_its_name(token, read, action.args[1])
                if read == value and not isinstance(read, float):  # the number 3 is not the node 3
                    return text
        return spellings[-1]
