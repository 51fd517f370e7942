"""Runs the programs that users type."""

from itertools import islice
from typing import TYPE_CHECKING

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import apply
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.limits import Budget
from metakbqa.envs.language.results import Result, Value
from metakbqa.envs.language.sparql import to_sparql
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.language.tables import ExecutionError, Stack
from metakbqa.kb.opening import Source, open_kb
from metakbqa.kb.text import search_key

if TYPE_CHECKING:
    from pandas import DataFrame  # type: ignore[import-untyped, unused-ignore]

MAX_FOUND = 1_000


class Interpreter:
    """The action language over one KB."""

    def __init__(self, kb: Source = None) -> None:
        self.kb = open_kb(kb)
        self.graph = Graph(self.kb)
        self.syntax = Syntax(self.graph)

    def steps(self, text: str, stack: Stack = ()) -> tuple[Program, list[Stack]]:
        """The program and the stack after each action. Any error points at its token."""
        located, stacks = self.syntax.parse_located(text, tuple(table.shape for table in stack)), [stack]
        with Budget(self.kb):
            for action, token in located:
                try:
                    stacks.append(apply(self.graph, stacks[-1], action))
                except ExecutionError as error:
                    raise token.error(str(error)) from None
        return tuple(action for action, _ in located), stacks[1:]

    def result(self, text: str) -> Result:
        """The answer, with its columns and rows."""
        return Result(self.kb, self.steps(text)[1][-1][-1])

    def run(self, text: str) -> Value:
        """A list of ids, a number, a list of booleans or a list of rows; None for the average of nothing."""
        return self.result(text).value

    def frame(self, text: str) -> "DataFrame":
        """The answer as a pandas DataFrame."""
        return self.result(text).frame()

    def find(self, text: str) -> list[int]:
        """The nodes with a name that starts or ends with the text, or else with one near it."""
        index, key = self.syntax.index, search_key(text)[:200]
        nodes = [node for _, node in islice(index.starting(key), MAX_FOUND)]
        keys = index.ending(key) or (
            [] if nodes else [near for near, _ in index.near(key, 1 + len(key) // 4)]
        )
        return list(
            dict.fromkeys([*nodes, *(node for key in keys[:MAX_FOUND] for node in index.probe(key)[0])])
        )

    def sparql(self, text: str) -> str:
        """A query with the same result on what `metakbqa kb export` writes."""
        return to_sparql(self.graph, self.steps(text)[0])
