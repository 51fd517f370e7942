"""Chooses among a query's programs by running them, and says why the answer differs where it does."""

from pathlib import Path

from metakbqa.envs.grammar import is_legal
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.tables import ExecutionError
from metakbqa.envs.rewards import Gold, is_right
from metakbqa.kb.labels import LabelIndex
from scripts.gold.sql import candidates
from scripts.gold.sql_paths import Database
from scripts.gold.sql_query import UntranslatableError, read_query

RIGHT = "right"


class Judge:
    """For one SQLite file and its graph."""

    def __init__(self, graph: Graph, file: Path) -> None:
        self.graph, self.index, self._db = graph, LabelIndex(graph.kb), Database(graph)

    def translate(self, question: str, sql: str, gold: Gold) -> tuple[Program | None, str]:
        """The first form that gives the gold answer, or else the first that is legal and runs."""
        first, causes = None, []
        try:
            for program in candidates(self._db, question, read_query(sql, self.graph.kb.tables)):
                try:
                    result = execute(self.graph, program)
                except ExecutionError as error:
                    causes.append(f"refused: {type(error).__name__}")
                    continue
                if not is_legal(self.graph, program):
                    causes.append("illegal under the masks")
                elif is_right(result, gold):
                    return program, RIGHT
                else:
                    first = first or program
        except UntranslatableError as error:
            return None, str(error)
        return first, "another answer" if first else causes[0]
