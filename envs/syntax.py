"""Programs as text: the parser and the printer."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from metakbqa.envs.actions import ACTIONS, COMPARISONS, Action, Arg, Definition, Program, compare
from metakbqa.kb.errors import InputError, suggestion
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import ANY, Store
from metakbqa.kb.text import default_label, in_words, search_key
from metakbqa.kb.values import Kind, read_date, read_number
from metakbqa.kb.vocabulary import Vocabulary

MAX_CHARACTERS, MAX_ACTIONS = 100_000, 1_000
_SPELLINGS = {name.lower(): name for name in [*ACTIONS, *COMPARISONS]} | {
    "interp": "Inter",
    "intersection": "Inter",
}
_SIGNS = {"==": "=", "≥": ">=", "≤": "<=", "≈": "~"} | {sign: sign for sign in COMPARISONS.values()}
_GAP = re.compile(r"[\s,;]*")
_HEAD = re.compile(r"([^\W\d]\w*)\s*(\(\s*)?")
_QUOTED = re.compile(r"""([+-]?)\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|“([^”]*)”)\s*(?=[,)])""", re.S)
_BARE = re.compile(r'[^,()"]*')
_PLAIN = re.compile(r"""[^\s,()"'“+<*-](?:[^,()"]*[^\s,()"])?""")
_SHORT_NAMES = {sign: name for name, sign in COMPARISONS.items()}


class ParseError(InputError):
    """The text is no program. `start` and `end` are the columns of the token at fault."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(f"column {start + 1}: {message}")
        self.start, self.end = start, max(end, start + 1)


class Token(NamedTuple):
    text: str
    start: int
    end: int
    quoted: bool = False
    sign: str = ""  # the + or - before an opening quote

    def error(self, message: str) -> ParseError:
        return ParseError(message, self.start, self.end)


def _argument(text: str, at: int) -> Token:
    while text[at : at + 1].isspace():
        at += 1
    if match := _QUOTED.match(text, at):
        try:
            content = json.loads(match[2], strict=False) if match[2] else match[3] or match[4] or ""
        except ValueError:
            raise ParseError("a backslash in quotes is written \\\\", at, match.end()) from None
        return Token(content, at, match.end(), True, match[1])
    end = _match(_BARE, text, at).end()
    token = Token(text[at:end].strip(), at, end)
    if end == len(text):
        raise token.error(f"a closing bracket is missing after {token.text[-40:]!r}")
    if text[end] in '("':
        raise ParseError(
            f"unexpected {text[end]!r}: close the action before it, or quote the whole name", end, end
        )
    if not token.text:
        raise token.error("an argument is missing")
    return token


def _match(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str]:
    match = pattern.match(text, at)
    assert match is not None, "the pattern also matches nothing"
    return match


def _calls(text: str) -> Iterator[tuple[Token, list[Token]]]:
    """Each action's name and arguments."""
    at = 0
    while (at := _match(_GAP, text, at).end()) < len(text):
        head = _HEAD.match(text, at)
        if head is None:
            raise ParseError(f"expected an action, found {text[at : at + 20]!r}", at, at)
        args, at = list[Token](), head.end()
        if head[2] and text[at : at + 1] == ")":
            at += 1
        elif head[2]:
            while not args or text[at - 1] == ",":
                args.append(_argument(text, at))
                at = args[-1].end + 1
        yield Token(head[1], *head.span(1)), args


class Syntax:
    """Reads and writes programs over one KB. Arguments are ids or labels."""

    def __init__(self, kb: Store) -> None:
        self.kb = kb
        self.index = LabelIndex(kb)

    def parse(self, text: str) -> Program:
        return tuple(action for action, _ in self.parse_located(text))

    def parse_located(self, text: str) -> list[tuple[Action, Token]]:
        """Each action, with the token of its name."""
        if len(text) > MAX_CHARACTERS:
            raise ParseError(f"a program has at most {MAX_CHARACTERS:,} characters", MAX_CHARACTERS, 0)
        calls = list(_calls(text))
        if not calls:
            raise ParseError("the program is empty", 0, 0)
        if len(calls) > MAX_ACTIONS:
            raise calls[MAX_ACTIONS][0].error(f"a program has at most {MAX_ACTIONS:,} actions")
        return [(self._action(name, args), name) for name, args in calls]

    def _action(self, head: Token, tokens: list[Token]) -> Action:
        name = _SPELLINGS.get(head.text.lower())
        if name is None:
            raise head.error(f"unknown action {head.text!r}{suggestion(head.text, _SPELLINGS.values())}")
        definition = ACTIONS.get(name, compare)
        args: list[Any] = [COMPARISONS[name]] if name in COMPARISONS else []
        kinds = definition.args[len(args) :]
        if len(tokens) != len(kinds):
            usage = f"{name}({', '.join(kind.value for kind in kinds)})"
            raise head.error(
                f"{usage} takes {len(kinds)} argument{'s' * (len(kinds) != 1)}, not {len(tokens)}"
            )
        for kind, token in zip(kinds, tokens, strict=True):
            args.append(self._argument(kind, token, args))
        if kinds[:2] == (Arg.ENTITY, Arg.RELATION):
            args[0] = self._rather_its_name(tokens[0], *args[:2])
        if Arg.RELATION in kinds:
            at = kinds.index(Arg.RELATION)
            if not self._relation(tokens[at])[1] and self._reads_backwards(args[at], args[at + 1]):
                args[at] ^= 1
        return Action(definition, tuple(args))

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

    def _argument(self, kind: Arg, token: Token, before: list[Any]) -> Any:
        if kind in (Arg.RELATION, Arg.ATTRIBUTE):
            return self._relation(token)[0]
        if token.sign:
            raise token.error("only a relation takes a sign")
        if kind is Arg.OPERATOR:
            if token.text not in _SIGNS:
                raise token.error(f"unknown comparison {token.text!r}: use {' '.join(COMPARISONS.values())}")
            return _SIGNS[token.text]
        if kind is Arg.TYPE:
            return (
                ANY
                if token.text == "*" and not token.quoted
                else self._schema_node(token, "type", self._types)
            )
        if kind is Arg.VALUE:
            return self._value(token, before[0])
        number = None if kind is Arg.ENTITY or token.quoted else read_number(token.text)
        return self.entity(token) if number is None else number

    def _value(self, token: Token, relation: int) -> int | float | str:
        """`<id>` is an entity. So is a name, among numbers and dates, unless it is one of the values."""
        kb, text, held = self.kb, token.text, self.kb.value_kind(relation)
        if not token.quoted and text[0] == "<" and (owner := kb.find(text[1:-1])) >= 0:
            return owner
        number = read_number(text)
        if held != Kind.STRING and number is not None and not token.quoted:
            return number
        if held == Kind.STRING or (held == Kind.DATE and number is None and read_date(text)):
            return text
        namesakes = [kb.find(text), *self.index.named(text)]
        if not any(relation in kb.relations_of(node) for node in namesakes) and (
            number is not None
            or any(relation ^ 1 in kb.relations_of(n) and kb.id(n) == text for n in namesakes)
        ):
            return text
        return self.entity(token)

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

    def _relation(self, token: Token) -> tuple[int, str]:
        """The signed relation, and the sign that was written."""
        if not token.quoted and token.text[0] in "+-":
            token = token._replace(text=token.text[1:].strip(), sign=token.text[0])
        relation = self.kb.relation(self._by_id(token))
        if relation < 0:
            relation = self.kb.relation(self._schema_node(token, "relation", self._relations))
        return relation + (token.sign == "-"), token.sign

    def _schema_node(self, token: Token, what: str, by_key: dict[str, list[int]]) -> int:
        node = self._by_id(token)
        if what == "type" and node in self.kb.types:
            return node
        key = search_key(in_words(token.text))
        if key not in by_key:
            advice = suggestion(token.text, (self.kb.label(nodes[0]) for nodes in by_key.values()))
            raise token.error(
                f"unknown {what} {token.text!r}{advice if by_key else '; this KB has no types: write *'}"
            )
        return self._only(token, by_key[key])

    def entity(self, token: Token) -> int:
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
        return " ".join(self._format(definition, args, labels) for definition, args in program)

    def _format(self, definition: Definition, args: tuple[Any, ...], labels: bool) -> str:
        texts = []
        for at, (kind, arg) in enumerate(zip(definition.args, args, strict=True)):
            if kind is Arg.OPERATOR:
                texts.append(arg)
            elif isinstance(arg, float):
                texts.append(repr(arg).removesuffix(".0"))
            elif isinstance(arg, str):
                texts.append(json.dumps(arg, ensure_ascii=False))
            elif kind in (Arg.RELATION, Arg.ATTRIBUTE) and arg >= 0:
                misread = kind is Arg.RELATION and self._reads_backwards(arg, args[at + 1])
                texts.append(("-" if arg & 1 else "+" * misread) + self._name(kind, arg & ~1, labels))
            elif kind is Arg.VALUE and (
                self.kb.value_kind(args[0]) == Kind.STRING or args[0] not in self.kb.relations_of(arg)
            ):
                texts.append(f"<{self.kb.id(arg)}>")
            else:
                texts.append(self._name(kind, arg, labels))
        name = _SHORT_NAMES[texts.pop(0)] if definition is compare else definition.name
        return f"{name}({', '.join(texts)})"

    def _name(self, kind: Arg, arg: int, labels: bool) -> str:
        if arg == ANY:
            return "*"
        node = self.kb.relation_node(arg) if kind in (Arg.RELATION, Arg.ATTRIBUTE) else arg
        text = self.kb.id(node)
        if labels and node >= 0:
            try:
                label = Token(self.kb.label(node), 0, 0, quoted=True)
                meant = self._argument(Arg.ENTITY if kind is Arg.VALUE else kind, label, [])
                text = label.text if meant == arg else text
            except ParseError:
                pass
        return quote(text, kind in (Arg.COUNT, Arg.VALUE))


def quote(name: str, unlike_number: bool = False) -> str:
    """The name as an argument, in quotes if it needs them."""
    plain = (
        _PLAIN.fullmatch(name)
        and name.isprintable()
        and not (unlike_number and read_number(name) is not None)
    )
    return name if plain else json.dumps(name, ensure_ascii=False)
