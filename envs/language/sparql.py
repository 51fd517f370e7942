"""Translates a program into a SPARQL query over the exported KB."""

from metakbqa.envs.language.definitions import Program, operand_count
from metakbqa.envs.language.executor import trace
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import is_lone_set, shows_sizes
from metakbqa.envs.language.sparql_rows import UNBOUND, Block, Query, Rows, is_there, select
from metakbqa.envs.language.sparql_values import ordering
from metakbqa.envs.language.tables import ExecutionError

MAX_NESTING = 200  # each action wraps the pattern before it
MAX_CHARACTERS = 2_000_000  # ranking names its set twice, so each further ranking doubles the query


def _answer(query: Query, rows: Rows) -> str:
    """The columns of `Result.columns`, in which an empty cell is unbound."""
    table, block, order, is_set = rows.table, Block(query, rows.totalled), "", False
    if not (names := list(rows.totals)):
        ties, order = ordering(query, rows) if rows.order else ("", "")
        block = Block(query, rows.pattern, str(ties))
        names = [block.sizes(rows)] if shows_sizes(table) else list(rows.columns)
        names = names if any(column.asked for column in table.columns) else [*rows.identity, *names]
        if (is_set := is_lone_set(table)) and table.columns and not query.kb.tables:
            block.add(f"FILTER({is_there(names[0])})")
    columns = [
        f"({f'IF({is_there(name)}, {name}, {UNBOUND})' if table.totals or table.columns else name} "
        f"AS ?answer{at if len(names) > 1 else ''})"
        for at, name in enumerate(names, 1)
    ]
    return select(columns, block, order, is_set)[2:-2]


def to_sparql(graph: Graph, program: Program) -> str:
    """A query with the program's columns, rows and order on what `kb export` writes.

    The program is run first. That gives the same errors, and tells how each column's values are spelled.
    """
    if len(program) > MAX_NESTING:
        raise ExecutionError(f"a program of more than {MAX_NESTING} actions nests too deeply for SPARQL")
    query, stack = Query(graph), list[Rows]()
    for (definition, args), tables in zip(program, trace(graph, program), strict=True):
        kept = len(stack) - operand_count(definition, [rows.table.shape for rows in stack])
        rows = definition.sparql(query, *stack[kept:], *args)
        if len(rows.pattern) + len(rows.totalled) > MAX_CHARACTERS:
            raise ExecutionError(
                "this program ranks or groups too many times in a row to be written as SPARQL"
            )
        stack[kept:] = [rows.but(before=rows.before, table=tables[-1])]
    return _answer(query, stack[-1])
