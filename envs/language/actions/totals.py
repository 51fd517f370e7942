"""Actions that add a number or a yes or no to the answer, and that calculate with numbers."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from metakbqa.envs.language import sparql_conditions, sparql_values
from metakbqa.envs.language.arithmetic import ARITHMETIC, calculated, compared, summed
from metakbqa.envs.language.computed import values_of
from metakbqa.envs.language.definitions import (
    ENTITY,
    KINDS,
    NO_OPERAND,
    NUMBER,
    TO_NUMBER,
    TO_VALUE,
    VALUES,
    Arg,
    Needs,
    Role,
    action,
    needs,
    with_total,
)
from metakbqa.envs.language.graph import Graph, array_of
from metakbqa.envs.language.shapes import NO_MEMBERS, NUMBERS, TRUTHS, Entities, Path, Schema, Shape
from metakbqa.envs.language.sparql_rows import NONE, Block, Cell, Query, Rows, aggregate, select
from metakbqa.envs.language.sparql_values import DOUBLE
from metakbqa.envs.language.tables import Column, Table, total
from metakbqa.envs.language.values import OPERATORS, Values, plain
from metakbqa.kb.arrays import run_starts
from metakbqa.kb.values import Kind, decimal

MEMBERS = needs("a set", lambda top: top.members is not NO_MEMBERS)


def _counting(query: Query, top: Rows, tally: str) -> Rows:
    name = query.variable()
    return top.with_total(name, aggregate({name: tally}, select([top.member, *top.identity], top.pattern)))


@action(
    "Count",
    (),
    MEMBERS,
    with_total(),
    "[count] them",
    sparql=lambda query, top: _counting(query, top, "COUNT(*)"),
)
def count(graph: Graph, top: Table) -> Table:
    """Adds to the answer how many members there are."""
    return top.with_total(total("count", int(run_starts(top.group).sum()) if top.keys else len(top.nodes)))


def _by_member(top: Table, path: Path) -> bool:
    """Whether each member counts once. With `*` for a column, each row does."""
    return bool(path) or (not top.columns and top.shape.members.holds_nodes)


def _summed_up(graph: Graph, top: Table, path: Path, function: str) -> Table:
    column = Column(graph.name(path), top.members, path[-1]) if path else top.but(totals=()).subject
    if _by_member(top, path):
        column = column._replace(cells=graph.walk(top.nodes, path)[1])
    values, name = values_of(graph.kb, column), f"{function} {column.name}".strip()
    if function in ("sum", "average"):
        return top.with_total(Column(name, summed(values, None, 1, function == "average")))
    if isinstance(values, Values):
        return top.with_total(Column(name, values.extremes(function == "max"), column.via))
    known = column.cells[column.present].tolist()
    return top.with_total(total(name, (max if function == "max" else min)(known, default=None)))


def _summing(function: str) -> Callable[..., Rows]:
    def translate(query: Query, top: Rows, path: Path) -> Rows:
        cells, block = Block(query, top.nodes if _by_member(top.table, path) else top.pattern), Block(query)
        cell = cells.end(top.but(totals=(), table=top.table.but(totals=())), path)
        name = sparql_values.summary(cells, cell, function, block)
        return top.with_total(name, f"{{ {block} }}")

    return translate


@action("Sum", (TO_NUMBER,), MEMBERS, with_total(), "add up their [{0}]", sparql=_summing("sum"))
def add_up(graph: Graph, top: Table, path: Path) -> Table:
    """Adds to the answer the sum of the members' p."""
    return _summed_up(graph, top, path, "sum")


@action(
    "Average", (TO_NUMBER,), MEMBERS, with_total(), "work out their [average {0}]", sparql=_summing("average")
)
def average(graph: Graph, top: Table, path: Path) -> Table:
    """Adds to the answer the mean of the members' p, or no value if they have none."""
    return _summed_up(graph, top, path, "average")


def _with_extreme(schema: Schema, top: Shape, path: Path) -> Shape:
    return top.but(totals=(*top.totals, schema.end(top.but(totals=()), path)))


@action("Min", (TO_VALUE,), MEMBERS, _with_extreme, "find their [lowest {0}]", sparql=_summing("min"))
def minimum(graph: Graph, top: Table, path: Path) -> Table:
    """Adds to the answer the lowest or earliest of the members' p."""
    return _summed_up(graph, top, path, "min")


@action("Max", (TO_VALUE,), MEMBERS, _with_extreme, "find their [highest {0}]", sparql=_summing("max"))
def maximum(graph: Graph, top: Table, path: Path) -> Table:
    """Adds to the answer the highest or latest of the members' p."""
    return _summed_up(graph, top, path, "max")


@action(
    "Bool",
    (ENTITY,),
    MEMBERS,
    with_total(TRUTHS),
    "say whether {0} is among them",
    sparql=lambda query, top, e: _counting(
        query, top, f"SUM(IF({query.is_one_of(top.member, e)}, 1, 0)) > 0"
    ),
)
def check(graph: Graph, top: Table, entities: Entities) -> Table:
    """Adds to the answer whether e is in the set."""
    nodes = array_of(entities)
    name = graph.kb.label(int(nodes[0])) if len(nodes) else "found"
    return top.with_total(total(name, bool(graph.holds(nodes, top.nodes).any())))


@action(
    "Any",
    (),
    MEMBERS,
    with_total(TRUTHS),
    "say whether there are any",
    sparql=lambda query, top: _counting(query, top, "COUNT(*) > 0"),
)
def anything(graph: Graph, top: Table) -> Table:
    """Adds to the answer whether the set has a member."""
    return top.with_total(total("any", len(top.members) > 0))


def _number_query(query: Query, value: float) -> Rows:
    name = (block := Block(query)).bind(sparql_values.number(value))
    return Rows().with_total(name, f"{{ {block} }}")


@action(
    "Number",
    (NUMBER,),
    NO_OPERAND,
    lambda schema, n: Shape(NO_MEMBERS, totals=(NUMBERS,)),
    "take the number [{0}]",
    sparql=_number_query,
)
def number(graph: Graph, value: float) -> Table:
    """Pushes the number n."""
    return Table(totals=(total("number", plain(decimal(value))),))


def _operands(stack: Sequence[Shape]) -> int | None:
    """The top's last two totals or columns, or else its one total and the last total or column below it."""
    if not stack:
        return None
    own = stack[-1].totals or stack[-1].columns
    below = (stack[-2].totals or stack[-2].columns)[-1:] if len(stack) > 1 and stack[-1].totals else ()
    sorts = (*below, *own)[-2:]
    if len(sorts) < 2 or sorts[0].kind != sorts[1].kind or sorts[0].kind not in VALUES:
        return None
    return 1 if len(own) > 1 else 2


def _calculated(schema: Schema, top: Shape, *rest: Shape | str) -> Shape:
    result, used = NUMBERS if rest[-1] in ARITHMETIC else TRUTHS, 3 - len(rest)
    if top.totals:
        return top.but(totals=(*top.totals[:-used], result))
    return top.but(columns=(*top.columns[:-used], result))


def _calculate_query(query: Query, top: Rows, *rest: Any) -> Rows:
    *others, sign = rest
    own = map(Cell, top.totals or top.columns, top.table.totals or top.table.columns)
    *kept, left, right = chain(own, (other.subject for other in others))
    block = Block(query, *(other.totalled for other in others))
    if sign in ARITHMETIC:
        a, b = (sparql_values.read(block, cell).key for cell in (left, right))
        outcome = f"COALESCE({a} {sign} {b}, {DOUBLE}({a}) {sign} {DOUBLE}({b}))"  # past an engine's decimals
        outcome = f"IF({b} = 0, {NONE}, {outcome})" if sign == "/" else outcome
    else:
        outcome = sparql_conditions.compared(block, left, right, sign)
    names = (*(cell.name for cell in kept), block.bind(f"COALESCE({outcome}, {NONE})"))
    return (
        top.but(totals=names, totalled=f"{top.totalled} {block}")
        if top.totals
        else top.where(block, columns=names)
    )


@action(
    "Calculate",
    (
        Arg(
            "op",
            Role.WORD,
            dict.fromkeys(ARITHMETIC, frozenset({Kind.NUMBER})) | dict.fromkeys(OPERATORS, KINDS),
        ),
    ),
    Needs("two numbers or two columns of one kind", _operands),
    _calculated,
    "work out [{before} {0} {last}]",
    sparql=_calculate_query,
)
def calculate(graph: Graph, top: Table, *rest: Any) -> Table:
    """Replaces the last two numbers or columns, or a column and the number above it, by their +, -, * or /,
    or by whether they stand in >, <, >=, <=, = or != to each other."""
    *others, sign = rest
    *kept, left, right = chain(top.totals or top.columns, (other.subject for other in others))
    if sign in ARITHMETIC:
        cells = calculated(graph.kb, left, right, sign)
    else:
        holds, known = compared(graph.kb, left, right, sign)
        (cells := holds.astype(object))[~known] = None
    result = Column(f"{left.name} {sign} {right.name}", cells, asked=left.asked)
    return top.but(totals=(*kept, result)) if top.totals else top.but(columns=(*kept, result))
