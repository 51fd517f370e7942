"""Programs as text: the parser and the printer."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.actions.groups import COMPARISONS, compare
from metakbqa.envs.language.definitions import Action, Arg, Program, Role, operand_count, shapes_after
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.lexing import ParseError, Token, argument_at, calls_in, quote
from metakbqa.envs.language.names import Names
from metakbqa.envs.language.shapes import Entities, Path, Shape, Sort, nodes_of
from metakbqa.envs.language.tables import ExecutionError
from metakbqa.envs.language.values import PATTERNS, number_text
from metakbqa.kb.errors import suggestion
from metakbqa.kb.store import ANY
from metakbqa.kb.values import Kind, read_date, read_number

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
    With `allows_unknown`, an entity that the KB lacks is read as one without edges.
    """

    def __init__(self, graph: Graph, allows_unknown: bool = False) -> None:
        self.kb, self._schema = graph.kb, graph.schema
        self._names = names = Names(graph, allows_unknown)
        self.index, self.entity, self.describe = names.index, names.entity, names.describe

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
            values[0] = self._names.rather_its_name(tokens[0], *values[:2])
        if roles[-1:] == [Role.TYPE] and len(roles) > 1 and len(steps := self._steps(values[-2])) == 1:
            is_signed = tokens[-2].sign or (not tokens[-2].quoted and tokens[-2].text[0] in "+-")
            if not is_signed and self._reads_backwards(steps[0], values[-1]):
                values[-2] = (steps[0] ^ 1,) if roles[-2] is Role.PATH else steps[0] ^ 1
        return Action(definition, tuple(values))

    @staticmethod
    def _steps(relations: int | Path) -> Path:
        return relations if isinstance(relations, tuple) else (relations,)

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
            return self._names.relation(token, self._start(arg, before, top))
        if arg.role is Role.PATH:
            return self._names.path(token, self._start(arg, before, top))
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
            return self._names.type(token)
        if arg.role is Role.VALUE:
            if before.args[-1] in PATTERNS:
                return token.text
            return self._value(token, self._schema.end(top[0], before.args[0]))
        number = None if arg.role is Role.ENTITY or token.quoted else read_number(token.text)
        if number is None and arg.role is Role.NUMBER:
            raise token.error(f"{token.text!r} is not a number")
        return self._names.entities(token) if number is None else number

    def _value(self, token: Token, sort: Sort) -> Entities | float | str:
        """`<id>` is an entity. So is a name, among numbers and dates, unless it is one of the values."""
        kb, text, held, relation = self.kb, token.text, sort.kind, sort.via
        if token.parts or (not token.quoted and text[0] == "<" and kb.find(text[1:].split(">")[0]) >= 0):
            return self._names.entities(token)
        number = read_number(text)
        if held == Kind.ENTITY:
            try:
                return self._names.entities(token, sort)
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
        return self._names.entities(token)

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
                    read = self._names.rather_its_name(token, read, action.args[1])
                if read == value and not isinstance(read, float):  # the number 3 is not the node 3
                    return text
        return spellings[-1]
