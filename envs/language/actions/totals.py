"""Actions that add a number or a yes or no to the answer, and that calculate with numbers."""

import operator
from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from typing import Any

import numpy as np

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
from metakbqa.envs.language.shapes import NUMBERS, TRUTHS, Entities, Path, Schema, Shape
from metakbqa.envs.language.tables import NULL, Column, Table, total
from metakbqa.envs.language.values import OPERATORS, Values, plain, sums, values_of
from metakbqa.kb.arrays import distinct
from metakbqa.kb.values import EXACT, Kind, decimal

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


def _has_members(top: Shape) -> bool:
    return top.members is not TRUTHS  # as a lone number has it


MEMBERS = needs("a set", _has_members)


def _with(top: Table, column: Column) -> Table:
    return top.but(totals=(*top.totals, column))


@action("Count", (), MEMBERS, with_total(), "count them")
def count(graph: Graph, top: Table) -> Table:
    """Adds to the answer how many members there are."""
    return _with(top, total("count", len(distinct(top.group) if top.keys else top.nodes)))


def _summed(graph: Graph, top: Table, path: Path) -> Column:
    if not path:
        return top.but(totals=()).subject
    return Column(graph.name(path), graph.walk(top.nodes, path)[1], path[-1])


def _total(graph: Graph, column: Column) -> tuple[Decimal, int]:
    found, scale, counts = sums(values_of(graph.kb, column), np.zeros(len(column.cells), np.intp), 1)
    return EXACT.divide(found.tolist()[0], scale), int(counts[0])


@action("Sum", (TO_NUMBER,), MEMBERS, with_total(), "add up their {0}")
def summed(graph: Graph, top: Table, path: Path) -> Table:
    """Adds to the answer the sum of the members' p."""
    column = _summed(graph, top, path)
    return _with(top, total(f"sum {column.name}".strip(), plain(_total(graph, column)[0])))


@action("Average", (TO_NUMBER,), MEMBERS, with_total(), "average their {0}")
def average(graph: Graph, top: Table, path: Path) -> Table:
    """Adds to the answer the mean of the members' p, or no value if they have none."""
    column = _summed(graph, top, path)
    whole, size = _total(graph, column)
    return _with(
        top, total(f"average {column.name}".strip(), plain(EXACT.divide(whole, size)) if size else None)
    )


def _with_extreme(schema: Schema, top: Shape, path: Path) -> Shape:
    return top.but(totals=(*top.totals, schema.end(top.but(totals=()), path)))


def _extreme(graph: Graph, top: Table, path: Path, name: str) -> Table:
    column = _summed(graph, top, path)
    values, heading = values_of(graph.kb, column), f"{name} {column.name}".strip()
    if isinstance(values, Values):
        node = values.extreme(name == "max")
        return _with(top, Column(heading, np.array([NULL if node is None else node], np.int32), column.via))
    bound = values.bound(name == "max")
    return _with(top, total(heading, plain(decimal(bound)) if isinstance(bound, float) else None))


@action("Min", (TO_VALUE,), MEMBERS, _with_extreme, "find their lowest {0}")
def minimum(graph: Graph, top: Table, path: Path) -> Table:
    """Adds to the answer the lowest or earliest of the members' p."""
    return _extreme(graph, top, path, "min")


@action("Max", (TO_VALUE,), MEMBERS, _with_extreme, "find their highest {0}")
def maximum(graph: Graph, top: Table, path: Path) -> Table:
    """Adds to the answer the highest or latest of the members' p."""
    return _extreme(graph, top, path, "max")


@action("Bool", (ENTITY,), MEMBERS, with_total(TRUTHS), "say whether {0} is among them")
def check(graph: Graph, top: Table, entities: Entities) -> Table:
    """Adds to the answer whether e is in the set."""
    nodes = array_of(entities)
    name = graph.kb.label(int(nodes[0])) if len(nodes) else "found"
    return _with(top, total(name, bool(graph.holds(nodes, top.nodes).any())))


@action("Any", (), MEMBERS, with_total(TRUTHS), "say whether there are any")
def anything(graph: Graph, top: Table) -> Table:
    """Adds to the answer whether the set has a member."""
    return _with(top, total("any", len(top.members) > 0))


@action("Number", (NUMBER,), NO_OPERAND, lambda schema, n: Shape(TRUTHS, totals=(NUMBERS,)), "take {0}")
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


def _compared(graph: Graph, left: Column, right: Column, sign: str) -> list[bool | None]:
    if left.holds_nodes and right.holds_nodes:
        keys = Values(graph.kb, left._replace(cells=np.append(left.cells, right.cells))).keys()
        sides = np.split(keys, [len(left.cells)])
    else:
        sides = [values_of(graph.kb, column).numbers() for column in (left, right)]
    return list(np.where(np.isnan(sides[0]) | np.isnan(sides[1]), None, OPERATORS[sign](*sides)).tolist())  # type: ignore[call-overload]


def _computed(graph: Graph, left: Column, right: Column, sign: str) -> list[int | float | None]:
    values = [values_of(graph.kb, column) for column in (left, right)]
    for side in values:
        side.numbers()  # refuses anything else
    pairs = zip(*np.broadcast_arrays(*(side.exact() for side in values)), strict=True)
    with localcontext(EXACT):
        return [
            None if a is None or b is None or (sign == "/" and not b) else plain(ARITHMETIC[sign](a, b))
            for a, b in pairs
        ]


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
    "work out the [result]: the first {0} the second",
)
def calculate(graph: Graph, top: Table, *rest: Any) -> Table:
    """Replaces the last two numbers or columns, or a column and the number above it, by their +, -, * or /,
    or by whether they stand in >, <, >=, <=, = or != to each other."""
    *others, sign = rest
    *kept, left, right = (*(top.totals or top.columns), *(other.subject for other in others))
    cells = (_computed if sign in ARITHMETIC else _compared)(graph, left, right, sign)
    result = Column(f"{left.name} {sign} {right.name}", np.array(cells, object), asked=left.asked)
    return top.but(**{"totals" if top.totals else "columns": (*kept, result)})
