"""Chooses among a query's programs by running them, and says why the answer differs where it does."""

from contextlib import suppress
from pathlib import Path

from metakbqa.envs.grammar import is_legal
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.tables import ExecutionError
from metakbqa.envs.language.values import UnreadableError
from metakbqa.envs.rewards import Gold, is_right
from metakbqa.kb.labels import LabelIndex
from scripts.gold.sql import candidates
from scripts.gold.sql_paths import Database
from scripts.gold.sql_query import UntranslatableError, read_query
from scripts.gold.sql_quirks import Witness

RIGHT, UNEXPLAINED = "right", "another answer, unexplained"


class Judge:
    """For one SQLite file and its graph."""

    def __init__(self, graph: Graph, file: Path) -> None:
        self.graph, self.index, self._db = graph, LabelIndex(graph.kb), Database(graph)
        self._witness = Witness(file, self.index)

    def _run(self, program: Program) -> Result:
        try:
            result = execute(self.graph, program)
        except UnreadableError:
            raise UntranslatableError("the executor refuses mixed or ambiguous values") from None
        except ExecutionError:
            raise UntranslatableError("the executor refuses an operation on such values") from None
        if not is_legal(self.graph, program):
            raise UntranslatableError("illegal under the masks")
        return result

    def _attempts(self, question: str, sql: str, gold: Gold, cut: bool) -> tuple[dict[Program, Result], bool]:
        """The first form that is right, or else all that are legal and run; and which it is."""
        results, errors = {}, []
        for program in candidates(self._db, question, read_query(sql, self.graph.kb.tables), cut):
            try:
                result = self._run(program)
            except UntranslatableError as error:
                errors.append(error)
                continue
            if is_right(result, gold):
                return {program: result}, True
            results[program] = result
        if not results:
            raise errors[0]
        return results, False

    def translate(self, question: str, sql: str, gold: Gold) -> tuple[Program | None, str]:
        """The first form that gives the gold answer, or else the first that differs only by a quirk."""
        try:
            results, is_found = self._attempts(question, sql, gold, cut=False)
        except UntranslatableError as error:
            return None, str(error)
        if is_found:
            return next(iter(results)), RIGHT
        for program, result in results.items():
            if quirk := self._witness.quirk(sql, result, gold.ordered):
                return program, quirk
        return next(iter(results)), UNEXPLAINED

    def is_right_when_cut(self, question: str, sql: str, gold: Gold) -> bool:
        """With `Sort Top(1)` in place of `Highest` and `Lowest`, which keep ties."""
        with suppress(UntranslatableError):
            return self._attempts(question, sql, gold, cut=True)[1]
        return False
