"""Programs as text: the parser and the printer."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.actions.groups import COMPARISONS, compare
from metakbqa.envs.language.definitions import Action, Arg, Program, Role, operand_count, shapes_after
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import Entities, Path, Shape, Sort, nodes_of
from metakbqa.envs.language.tables import ExecutionError
from metakbqa.envs.language.values import PATTERNS
from metakbqa.kb.errors import InputError, suggestion
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import ANY
from metakbqa.kb.text import default_label, in_words, search_key
from metakbqa.kb.values import Kind, read_date, read_number
from metakbqa.kb.vocabulary import Vocabulary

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
_GAP = re.compile(r"[\s,;]*")
_HEAD = re.compile(r"([^\W\d]\w*)\s*(\(\s*)?")
_QUOTED = re.compile(r"""([+-]?)\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|“([^”]*)”)\s*(?=[,)/|])""", re.S)
_BARE = re.compile(r'[^,()"]*')
_BEFORE_QUOTE = re.compile(r'[^,()"]*(?=[/|]\s*[+-]?")')
_PLAIN = re.compile(r"""(?!.*(?:\||\s/|/\s))[^\s,()"'“+<*-](?:[^,()"]*[^\s,()"])?""")
_PARTED = {"/": (re.compile(r"\s+/\s+"), re.compile("/")), "|": (re.compile(r"\|"),)}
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
    parts: "tuple[Token, ...]" = ()  # of a path or a list in which a name is quoted

    def error(self, message: str) -> ParseError:
        return ParseError(message, self.start, self.end)


def _part(text: str, at: int) -> Token:
    while text[at : at + 1].isspace():
        at += 1
    if match := _QUOTED.match(text, at):
        try:
            content = json.loads(match[2], strict=False) if match[2] else match[3] or match[4] or ""
        except ValueError:
            raise ParseError("a backslash in quotes is written \\\\", at, match.end()) from None
        return Token(content, at, match.end(), True, match[1])
    end = (_BEFORE_QUOTE.match(text, at) or _match(_BARE, text, at)).end()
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


def _argument(text: str, at: int) -> Token:
    parts = [_part(text, at)]
    while text[parts[-1].end] in "/|":
        parts.append(_part(text, parts[-1].end + 1))
    return (
        parts[0]
        if len(parts) == 1
        else Token(text[at : parts[-1].end], at, parts[-1].end, parts=tuple(parts))
    )


def _split(token: Token, mark: str) -> list[Token]:
    """The names in a path or a list."""
    if token.parts:
        return [name for part in token.parts for name in _split(part, mark)]
    names = next((names for pattern in _PARTED[mark] if len(names := pattern.split(token.text)) > 1), [])
    if token.quoted or not all(map(str.strip, names or [""])):
        return [token]
    return [token._replace(text=name.strip()) for name in names]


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
        calls = list(_calls(text))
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
        names, path = _split(token, "/"), list[int]()
        if len(names) > 1 and not token.parts:
            with suppress(ParseError):  # an IRI, or a label with a slash
                return (self._relation(token, start),)
        for name in names:
            path.append(self._relation(name, self._schema.after(path[-1]) if path else start))
        return tuple(path)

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
        names = _split(token, "|")
        if len(names) == 1 or (not token.parts and (self._by_id(token) >= 0 or self.index.named(token.text))):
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
        if isinstance(value, float | str):
            return (
                json.dumps(value, ensure_ascii=False)
                if isinstance(value, str)
                else repr(value).removesuffix(".0")
            )
        if value == () or (arg.role is Role.TYPE and value == ANY):
            return "*"
        names = [kb.label, kb.id] if labels else [kb.id]
        if arg.role in (Role.RELATION, Role.PATH):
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
                if self._argument(arg, _argument(f"{text})", 0), before, top) == value:
                    return text
        return spellings[-1]


def quote(name: str, unlike_number: bool = False) -> str:
    """The name as an argument, in quotes if it needs them."""
    plain = (
        _PLAIN.fullmatch(name)
        and name.isprintable()
        and not (unlike_number and read_number(name) is not None)
    )
    return name if plain else json.dumps(name, ensure_ascii=False)
