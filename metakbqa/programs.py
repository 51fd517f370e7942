"""Runs the programs that users type."""

from metakbqa.envs.actions import Program
from metakbqa.envs.executor import Value, apply, to_sparql, value
from metakbqa.envs.graph import Graph
from metakbqa.envs.state import ExecutionError, State
from metakbqa.envs.syntax import Syntax
from metakbqa.kb.opening import Source, open_kb


class Interpreter:
    """The action language over one KB."""

    def __init__(self, kb: Source = None) -> None:
        self.kb = open_kb(kb)
        self.graph, self.syntax = Graph(self.kb), Syntax(self.kb)

    def steps(self, text: str, state: State | None = None) -> tuple[Program, list[State]]:
        """The program and the state after each action. Any error points at its token."""
        located, states = self.syntax.parse_located(text), [state or State()]
        for action, token in located:
            try:
                states.append(apply(self.graph, states[-1], action))
            except ExecutionError as error:
                raise token.error(str(error)) from None
        return tuple(action for action, _ in located), states[1:]

    def run(self, text: str) -> Value:
        """A list of ids, a number or a list of booleans; None for the average of nothing."""
        return value(self.kb, self.steps(text)[1][-1])

    def sparql(self, text: str) -> str:
        """A query with the same result on what `metakbqa kb export` writes."""
        return to_sparql(self.kb, self.steps(text)[0])
