"""Actions that keep the rows that meet a condition."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from metakbqa.envs.language import conditions, sparql_conditions
from metakbqa.envs.language.arithmetic import compared
from metakbqa.envs.language.conditions import Operand
from metakbqa.envs.language.definitions import (
    KINDS,
    PATH,
    PATH_OR_ITSELF,
    ROWS,
    SIGN,
    SIGNS,
    TO_VALUE,
    VALUE,
    Arg,
    Role,
    action,
    has_rows,
    is_comparable,
    narrowed,
    needs,
)
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import Mark, Path
from metakbqa.envs.language.sparql_rows import Block, Cell, Condition, Query, Rows
from metakbqa.envs.language.tables import Column, ExecutionError, Table
from metakbqa.envs.language.values import AMOUNTS, PATTERNS

CONDITION = (PATH_OR_ITSELF, Arg("op", Role.WORD, SIGNS | dict.fromkeys(PATTERNS, KINDS)), VALUE)


def _keeping(condition: Callable[..., Condition], *more: object) -> Callable[..., Rows]:
    return lambda query, top, path, *args: top.kept(path, condition(query, top, path, *args, *more))


def _dropping(condition: Callable[..., Condition]) -> Callable[..., Rows]:
    return _keeping(lambda *args: sparql_conditions.negated(condition(*args)))


@action(
    "Filter",
    CONDITION,
    ROWS,
    narrowed,
    "keep those whose {0} {1} {2}",
    sparql=_keeping(sparql_conditions.meeting),
)
def filter_values(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Table:
    """Keeps the members with a p that stands in op to x: a number, date, year, text or entity. Among values,
    an entity means its highest value. op is >, <, >=, <=, =, !=, contains, starts or ends."""
    return top.kept(path, conditions.meeting(graph, top, path, sign, x))


def _or_query(query: Query, top: Rows, path: Path, sign: str, x: Operand) -> Rows:
    assert top.before is not None
    earlier, first = top.before
    second = sparql_conditions.meeting(query, earlier, path, sign, x)
    return earlier.kept(path, Condition(f"{first.test} || {second.test}", f"{first.joins} {second.joins}"))


@action(
    "OrFilter",
    CONDITION,
    needs("the result of a condition", lambda top: top.mark is Mark.NARROWED),
    narrowed,
    "or whose {0} {1} {2}",
    sparql=_or_query,
)
def or_filter(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Table:
    """Widens the condition just before it: also keeps what that Filter would have kept."""
    assert top.before is not None
    earlier, mask = top.before
    return earlier.kept(path, mask | conditions.meeting(graph, earlier, path, sign, x))


@action(
    "Without",
    CONDITION,
    ROWS,
    narrowed,
    "leave out those whose {0} {1} {2}",
    sparql=_dropping(sparql_conditions.meeting),
)
def without(graph: Graph, top: Table, path: Path, sign: str, x: Operand) -> Table:
    """Drops the members that Filter would keep. Those without any p stay."""
    return top.kept(path, ~conditions.meeting(graph, top, path, sign, x))


@action(
    "Between",
    (replace(TO_VALUE, ends=AMOUNTS), VALUE, replace(VALUE, symbol="y")),
    ROWS,
    narrowed,
    "keep those whose {0} is between {1} and {2}",
    sparql=_keeping(sparql_conditions.within),
)
def between(graph: Graph, top: Table, path: Path, low: Operand, high: Operand) -> Table:
    """Keeps the members with a p from x to y, both included."""
    return top.kept(path, conditions.within(graph, top, path, low, high))


@action(
    "Has",
    (PATH,),
    ROWS,
    narrowed,
    "keep those that have any {0:s}",
    sparql=_keeping(sparql_conditions.having),
)
def has(graph: Graph, top: Table, path: Path) -> Table:
    """Keeps the members from which p leads anywhere."""
    return top.kept(path, conditions.having(graph, top, path))


@action(
    "Lacks",
    (PATH,),
    ROWS,
    narrowed,
    "keep those that have no {0:s}",
    sparql=_dropping(sparql_conditions.having),
)
def lacks(graph: Graph, top: Table, path: Path) -> Table:
    """Keeps the members from which p leads nowhere."""
    return top.kept(path, ~conditions.having(graph, top, path))


@action(
    "Highest",
    (TO_VALUE,),
    ROWS,
    narrowed,
    "keep those with the highest {0}",
    sparql=_keeping(sparql_conditions.leading, True),
)
def highest(graph: Graph, top: Table, path: Path) -> Table:
    """Keeps all members tied for the highest or latest p."""
    return top.kept(path, conditions.leading(graph, top, path, highest=True))


@action(
    "Lowest",
    (TO_VALUE,),
    ROWS,
    narrowed,
    "keep those with the lowest {0}",
    sparql=_keeping(sparql_conditions.leading, False),
)
def lowest(graph: Graph, top: Table, path: Path) -> Table:
    """Keeps all members tied for the lowest or earliest p."""
    return top.kept(path, conditions.leading(graph, top, path, highest=False))


@action(
    "Match",
    (replace(PATH_OR_ITSELF, like=lambda operands, subject: operands[1].subject), SIGN),
    needs("a set, and above it a set, column or number", has_rows, is_comparable),
    lambda schema, top, other, path, sign: narrowed(schema, top, path),
    "of the former, keep those whose {0} {1} the latter",
    sparql=lambda query, top, other, p, op: top.kept(p, sparql_conditions.matching(query, top, other, p, op)),
)
def match(graph: Graph, top: Table, other: Table, path: Path, sign: str) -> Table:
    """Pops a result, and keeps the members below it with a p that stands in op to one of its values.
    With != it is a p that equals none of them."""
    return top.kept(path, conditions.matching(graph, top, other, path, sign))


def _by_query(query: Query, top: Rows, path: Path, sign: str, other: Path) -> Condition:
    def test(block: Block, left: Cell) -> str:
        return sparql_conditions.compared(block, left, block.end(top, other), sign)

    return sparql_conditions.reaching(query, top, path, test)


@action(
    "FilterBy",
    (PATH, SIGN, replace(PATH, symbol="q", like=lambda operands, subject: subject)),
    ROWS,
    narrowed,
    "keep those whose {0} {1} their {2}",
    sparql=_keeping(_by_query),
)
def filter_by(graph: Graph, top: Table, path: Path, sign: str, other: Path) -> Table:
    """Keeps the members with a p that stands in op to a q of their own."""
    if not path or not other:
        raise ExecutionError("FilterBy compares two paths, and * is none")
    rows, lefts = graph.walk(top.members, path)
    pairs, rights = graph.walk(top.members[rows], other)
    passed, _ = compared(graph.kb, Column("", lefts[pairs], path[-1]), Column("", rights, other[-1]), sign)
    mask = np.zeros(len(top.members), bool)
    mask[rows[pairs[passed]]] = True
    return top.kept(path, mask)
