"""The REPL's terminal: history and completion, or a plain pipe."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from platformdirs import user_state_path
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory

from metakbqa.answering.display import printable
from metakbqa.answering.interpreter import Interpreter
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.actions.groups import COMPARISONS
from metakbqa.envs.language.definitions import ENTITY, Role
from metakbqa.envs.language.lexing import ParseError, quote
from metakbqa.envs.language.syntax import Syntax
from metakbqa.kb.errors import InputError
from metakbqa.kb.text import search_key
from metakbqa.terminal.session import Session

if TYPE_CHECKING:
    from metakbqa.answering.run import Run

COMPLETIONS = 20
_OPEN_CALL = re.compile(r"(\w+)\(([^()]*)$")


class Completions(Completer):
    """Commands, actions, and for each argument the labels of its kind."""

    def __init__(self, syntax: Syntax, commands: Iterable[str]) -> None:
        self._kb, self._index, self._commands = syntax.kb, syntax.index, [*commands, ":quit"]
        self._relations = sorted({self._kb.label(node) for node in self._kb.relation_nodes})
        self._types = sorted({self._kb.label(node) for node in self._kb.types})

    def _entities(self, typed: str) -> Iterator[str]:
        key = search_key(typed) + " " * typed.endswith(" ")
        return (
            self._kb.label(node) for _, node in islice(self._index.starting(key), COMPLETIONS) if key.strip()
        )

    def _offers(self, text: str) -> tuple[str, Iterable[str]]:
        """What has been typed of the thing being completed, and what may replace it."""
        if text.startswith((":about ", ":find ", ":teach ")):
            typed = re.split(r"\|", text.partition(" ")[2])[-1]
            return typed, self._entities(typed)
        call = _OPEN_CALL.search(text[-500:])
        if call is None:
            typed = re.split(r"[\s,)]", text)[-1]
            if text.removesuffix(typed).rstrip(", ")[-1:] not in ("", ")"):  # within a question
                return typed, self._entities(typed) if typed[:1].isupper() else ()
            names = [*self._commands, *(f"{name}(" for name in (*ACTIONS, *COMPARISONS))]
            return typed, (name for name in names if typed and name.lower().startswith(typed.lower()))
        *before, typed = (part.lstrip() for part in re.sub('"[^"]*"', "_", call[2]).split(","))
        args = next((d.args for d in ACTIONS.values() if d.name.lower() == call[1].lower()), (ENTITY,))
        if len(before) >= len(args):
            return typed, ()
        if (role := args[len(before)].role) is Role.WORD:
            return typed, (word for word in args[len(before)].words if word.startswith(typed.lower()))
        if role in (Role.RELATION, Role.PATH, Role.TYPE):
            typed, labels = (
                typed.rpartition("/ ")[2].lstrip("+-"),
                self._types if role is Role.TYPE else self._relations,
            )
            return typed, (
                quote(label) for label in labels if label.lower().startswith(typed.lstrip('"').lower())
            )
        return typed, map(quote, self._entities(typed))

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed, offers = self._offers(document.text_before_cursor)
        for offer in islice(dict.fromkeys(offers), COMPLETIONS):
            yield Completion(printable(offer), -len(typed))


def _typed_lines(interpreter: Interpreter, session: Session) -> Iterator[str]:
    history = None
    with suppress(OSError):  # without a home to write to, it lasts for the session
        (path := user_state_path("metakbqa", ensure_exists=True) / "history").touch()
        history = FileHistory(path)
    prompt: PromptSession[str] = PromptSession(
        "> ", history=history, completer=Completions(interpreter.syntax, session.commands)
    )
    print("Ask a question, or type a program. :help lists the actions and commands. Ctrl-D leaves.")
    while True:
        try:
            yield prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def start(interpreter: Interpreter, run: Callable[[], "Run"], warm: bool) -> int:
    """Reads until the end of input. From a pipe, any error also makes the exit status 1."""
    session, interactive, failed = Session(interpreter, run), sys.stdin.isatty(), False
    if warm and interactive:
        run().ask("warm up")
    piped = (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in sys.stdin.buffer)
    for line in _typed_lines(interpreter, session) if interactive else piped:
        if line.strip() in (":quit", ":q", ":exit"):
            break
        try:
            for output in session.respond(line):
                print(printable(output), flush=True)
        except (InputError, OSError) as error:
            failed = True
            if isinstance(error, ParseError) and len(line) < 500:
                marks = "^" * max(1, len(printable(line[error.start : error.end])))
                print(
                    f"  {printable(line)}\n  {' ' * len(printable(line[: error.start]))}{marks}",
                    file=sys.stderr,
                )
            print(f"error: {printable(str(error))}", file=sys.stderr)
        except KeyboardInterrupt:
            if not interactive:
                raise
    return int(failed and not interactive)
