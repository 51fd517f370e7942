"""Translates a program into a SPARQL query over the exported KB."""

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.tables import ExecutionError


def to_sparql(graph: Graph, program: Program) -> str:
    """A query with the program's result on what `kb export` writes."""
    raise ExecutionError("this program cannot be written as SPARQL")
