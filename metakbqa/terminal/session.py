"""The REPL's meaning: lines in, lines out. An error leaves the state as it was."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from metakbqa.answering import display
from metakbqa.answering.interpreter import MAX_FOUND, Interpreter
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.actions.groups import COMPARISONS
from metakbqa.envs.language.definitions import Action, Program
from metakbqa.envs.language.executor import trace
from metakbqa.envs.language.lexing import Token
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.sparql import to_sparql
from metakbqa.envs.language.tables import Stack
from metakbqa.envs.summary import SHOWN, listed
from metakbqa.kb.errors import InputError, suggestion

if TYPE_CHECKING:
    from metakbqa.answering.run import Run

_CALL = re.compile(r"\s*(?:[A-Za-z]+\(|(\w+)\s*(?:\(|,|$))")


class _Moment(NamedTuple):
    """The session after an action, a question or a lesson."""

    steps: tuple[tuple[Action, Stack], ...] = ()
    question: str | None = None
    lesson: int | None = None  # the one that led here


class Session:
    def __init__(self, interpreter: Interpreter, run: Callable[[], "Run"]) -> None:
        self._interpreter, self._run = interpreter, run
        self._kb, self._syntax = interpreter.kb, interpreter.syntax
        self._history = [_Moment()]
        self.commands: dict[str, Callable[[str], Iterator[str]]] = {
            ":help": self._help,
            ":undo": self._undo,
            ":reset": self._reset,
            ":find": self._find,
            ":about": self._about,
            ":sparql": self._sparql,
            ":teach": self._teach,
        }

    @property
    def _program(self) -> Program:
        """The actions since the top of the stack was begun."""
        steps = self._history[-1].steps
        first = max(
            (
                at
                for at in range(len(steps))
                if len(steps[at][1]) == len(steps[-1][1]) > (len(steps[at - 1][1]) if at else 0)
            ),
            default=0,
        )
        return tuple(action for action, _ in steps[first:])

    def respond(self, line: str) -> list[str]:
        if line.lstrip().startswith(":"):
            name, _, rest = line.strip().partition(" ")
            if name not in self.commands:
                raise InputError(f"unknown command {name!r}{suggestion(name, self.commands)}")
            return list(self.commands[name](rest.strip()))
        if self._is_program(line):
            return list(self._execute(line))
        return self._ask(line.strip()) if line.strip() else []

    def _is_program(self, text: str) -> bool:
        call, names = _CALL.match(text), {name.lower() for name in (*ACTIONS, *COMPARISONS)}
        return bool(call and (call[1] is None or call[1].lower() in names))

    def _execute(self, line: str) -> Iterator[str]:
        """A line that starts a set goes on top of the stack."""
        steps, question, _ = self._history[-1]
        for action, stack in zip(*self._interpreter.steps(line, steps[-1][1] if steps else ()), strict=True):
            self._history.append(_Moment(steps := (*steps, (action, stack)), question))
            yield from self._shown()

    def _shown(self) -> list[str]:
        action = self._syntax.lines(self._program, labels=True)[-1]
        result = Result(self._kb, self._history[-1].steps[-1][1][-1])
        shown = display.lines(result, SHOWN)
        return (
            [f"{action} =>", *(f"  {line}" for line in shown)] if shown[1:] else [f"{action} => {shown[0]}"]
        )

    def _ask(self, question: str, lesson: int | None = None) -> list[str]:
        answer = self._run().ask(question)
        steps = zip(answer.actions, trace(self._interpreter.graph, answer.actions), strict=True)
        self._history.append(_Moment(tuple(steps), question, lesson))
        return repr(answer).split("\n")

    def _help(self, topic: str) -> Iterator[str]:
        """:help [ACTION]  lists the actions and commands"""
        for definition in ACTIONS.values():
            if definition.name.lower().startswith(topic.lower()):
                yield f"{definition.usage:<22}{definition.help}"
        if not topic:
            yield "Type a whole program, or an action at a time, or a question."
            yield "-r runs the relation r backwards, a / b is a path, and * is any type or the last column."
            for usage, _, text in (
                (command.__doc__ or "").partition("  ") for command in self.commands.values()
            ):
                yield f"{usage:<22}{text}"
            yield f"{':quit':<22}leaves, as does Ctrl-D"

    def _undo(self, _: str) -> Iterator[str]:
        """:undo  takes back the last action, question or lesson"""
        if len(self._history) == 1:
            raise InputError("there is nothing to undo")
        if (lesson := self._history.pop().lesson) is not None:
            self._run().remove(lesson)
            yield f"took lesson {lesson} back"
        yield from self._shown() if self._history[-1].steps else ["(no program)"]

    def _reset(self, _: str) -> Iterator[str]:
        """:reset  starts a new program"""
        self._history.append(_Moment(question=self._history[-1].question))
        yield "(no program)"

    def _find(self, text: str) -> Iterator[str]:
        """:find TEXT  lists the entities, types and relations with such a name"""
        if not text:
            raise InputError(":find needs some text")
        nodes = self._interpreter.find(text)
        for node in nodes[:SHOWN]:
            yield (
                self._syntax.describe(node)
                + " [relation]" * (self._kb.relation(node) >= 0)
                + " [type]" * (node in self._kb.types)
            )
        if not nodes or len(nodes) > SHOWN:
            yield f"... ({len(nodes):,}{'+' * (len(nodes) >= MAX_FOUND)} in all)" if nodes else "(none)"

    def _about(self, name: str) -> Iterator[str]:
        """:about ENTITY  shows its names, types and edges"""
        if not name:
            raise InputError(":about needs an entity")
        try:
            kb, node = self._kb, self._syntax.entity(Token(name.strip('"'), 0, 0))
        except InputError as error:
            raise InputError(str(error).partition(": ")[2]) from None
        yield self._syntax.describe(node)
        if aliases := kb.spellings(node)[1:]:
            yield f"  also: {', '.join(aliases[:SHOWN])}"
        if node in kb.types:
            yield f"  members: {listed(kb, kb.members(node))}"
        for relation in sorted(kb.relations_of(node)):
            name = "-" * (relation & 1) + kb.label(kb.relation_node(relation))
            yield f"  {name}: {listed(kb, kb.neighbours(node, relation))}"

    def _sparql(self, text: str) -> Iterator[str]:
        """:sparql [PROGRAM]  translates it, or the program so far"""
        if not text and not self._program:
            raise InputError("there is no program yet")
        yield to_sparql(
            self._interpreter.graph,
            self._interpreter.steps(" " * len(":sparql ") + text)[0] if text else self._program,
        )

    def _teach(self, text: str) -> Iterator[str]:
        """:teach [ANSWER]  corrects the last question: a|b, 3, yes, a program, or else the program so far"""
        from metakbqa.data.question import Question
        from metakbqa.data.records import answer_from_text

        question = self._history[-1].question
        if question is None:
            raise InputError(":teach follows a question")
        if not text and not self._program:
            raise InputError(":teach needs the right answer, such as `:teach Paris|Lyon`, or a program")
        if not text or (self._is_program(text) and "(" in text and not self._syntax.index.named(text)):
            taught = Question(question, program=text or self._syntax.format(self._program))
        else:
            taught = Question(question, answer_from_text(text))
        (outcome,) = self._run().learn([taught])
        if outcome.lesson is None:
            raise InputError(f"{outcome.refusal}, so it teaches nothing: see :find for the KB's names")
        yield f"taught {self._run().describe(outcome.lesson)}"
        yield from self._ask(question, outcome.lesson.id)
