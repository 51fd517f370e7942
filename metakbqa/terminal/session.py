"""The REPL's meaning: lines in, lines out. An error leaves the state as it was."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from metakbqa.display import SHOWN, summary
from metakbqa.envs.actions import ACTIONS, COMPARISONS, Action, Program
from metakbqa.envs.executor import to_sparql
from metakbqa.envs.state import Phase, State, set_of
from metakbqa.envs.syntax import Token
from metakbqa.kb.errors import InputError, suggestion
from metakbqa.kb.text import search_key
from metakbqa.programs import Interpreter

if TYPE_CHECKING:
    from metakbqa.answering.run import Run

_CALL = re.compile(r"\s*(?:[A-Za-z]+\(|(\w+)\s*(?:\(|,|$))")


class _Moment(NamedTuple):
    """The session after an action, a question or a lesson."""

    steps: tuple[tuple[Action, State], ...] = ()
    question: str | None = None
    lesson: int | None = None  # the one that led here


class Session:
    def __init__(self, interpreter: Interpreter, run: "Run | None" = None) -> None:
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
        return tuple(action for action, _ in self._history[-1].steps)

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
        return bool(call and (call[1] is None or call[1].lower() in names or self._run is None))

    def _execute(self, line: str) -> Iterator[str]:
        """An action that can start a program does, but for one more table."""
        (steps, question, _), first = self._history[-1], self._syntax.parse(line)[0].definition
        if Phase.START in first.needs and not (
            steps and steps[-1][1].phase is Phase.TABLE and first.name == "SelectAll"
        ):
            steps = ()
        for action, state in zip(
            *self._interpreter.steps(line, steps[-1][1] if steps else None), strict=True
        ):
            self._history.append(_Moment(steps := (*steps, (action, state)), question))
            yield self._shown(action, state)

    def _shown(self, action: Action, state: State) -> str:
        return f"{self._syntax.format([action], labels=True)} => {summary(self._kb, state)}"

    def _ask(self, question: str, lesson: int | None = None) -> list[str]:
        if self._run is None:
            raise InputError(
                "that is no program, and questions need a run: start with `repl --run RUN`, or see :help"
            )
        answer = self._run.ask(question)
        path = answer.attempt.end.path() if answer.attempt.end and not answer.reason else []
        self._history.append(_Moment(tuple((m.action, m.state) for m in path if m.action), question, lesson))
        return repr(answer).split("\n")

    def _help(self, topic: str) -> Iterator[str]:
        """:help [ACTION]  lists the actions and commands"""
        for definition in ACTIONS.values():
            if definition.name.lower().startswith(topic.lower()):
                yield f"{definition.usage:<20}{definition.help}"
        if not topic:
            yield "Type a whole program, or an action at a time; with a run, also a question."
            yield "-r runs the relation r backwards, and * is any type."
            for usage, _, text in (
                (command.__doc__ or "").partition("  ") for command in self.commands.values()
            ):
                yield f"{usage:<20}{text}"
            yield f"{':quit':<20}leaves, as does Ctrl-D"

    def _undo(self, _: str) -> Iterator[str]:
        """:undo  takes back the last action, question or lesson"""
        if len(self._history) == 1:
            raise InputError("there is nothing to undo")
        if (lesson := self._history.pop().lesson) is not None and self._run:
            self._run.remove(lesson)
            yield f"took lesson {lesson} back"
        steps = self._history[-1].steps
        yield self._shown(*steps[-1]) if steps else "(no program)"

    def _reset(self, _: str) -> Iterator[str]:
        """:reset  starts a new program"""
        self._history.append(_Moment(question=self._history[-1].question))
        yield "(no program)"

    def _find(self, text: str) -> Iterator[str]:
        """:find TEXT  lists the entities, types and relations with such a name"""
        if not text:
            raise InputError(":find needs some text")
        index, key = self._syntax.index, search_key(text)[:200]
        nodes = [node for _, node in islice(index.starting(key), 1000)]
        keys = index.ending(key) or (
            [] if nodes else [near for near, _ in index.near(key, 1 + len(key) // 4)]
        )
        nodes = list(dict.fromkeys([*nodes, *(node for key in keys[:1000] for node in index.probe(key)[0])]))
        for node in nodes[:SHOWN]:
            yield (
                self._syntax.describe(node)
                + " [relation]" * (self._kb.relation(node) >= 0)
                + " [type]" * (node in self._kb.types)
            )
        if not nodes or len(nodes) > SHOWN:
            yield f"... ({len(nodes):,}{'+' * (len(nodes) >= 1000)} in all)" if nodes else "(none)"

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
            yield f"  members: {summary(kb, set_of(kb.members(node)))}"
        for relation in sorted(kb.relations_of(node)):
            name = "-" * (relation & 1) + kb.label(kb.relation_node(relation))
            yield f"  {name}: {summary(kb, set_of(kb.neighbours(node, relation)))}"

    def _sparql(self, text: str) -> Iterator[str]:
        """:sparql [PROGRAM]  translates it, or the program so far"""
        if not text and not self._program:
            raise InputError("there is no program yet")
        yield to_sparql(
            self._kb, self._interpreter.steps(" " * len(":sparql ") + text)[0] if text else self._program
        )

    def _teach(self, text: str) -> Iterator[str]:
        """:teach [ANSWER]  corrects the last question: a|b, 3, yes, a program, or else the program so far"""
        from metakbqa.data.question import Question
        from metakbqa.data.records import answer_from_text

        question = self._history[-1].question
        if self._run is None or question is None:
            raise InputError(":teach follows a question")
        if not text and not self._program:
            raise InputError(":teach needs the right answer, such as `:teach Paris|Lyon`, or a program")
        if not text or (self._is_program(text) and "(" in text and not self._syntax.index.named(text)):
            taught = Question(question, program=text or self._syntax.format(self._program))
        else:
            taught = Question(question, answer_from_text(text))
        (outcome,) = self._run.learn([taught])
        if outcome.lesson is None:
            raise InputError(f"{outcome.refusal}, so it teaches nothing: see :find for the KB's names")
        yield f"taught {self._run.describe(outcome.lesson)}"
        yield from self._ask(question, outcome.lesson.id)
