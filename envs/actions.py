"""The actions. One definition gives an action's meaning, SPARQL, help, syntax and legal moves."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from metakbqa.envs.columns import OPERATORS, constant_for
from metakbqa.envs.graph import Graph
from metakbqa.envs.sparql import Query
from metakbqa.envs.state import ExecutionError, Phase, State, holds, set_of, union
from metakbqa.kb.arrays import Array, among, run_starts
from metakbqa.kb.values import EXACT


class Arg(Enum):
    """What an argument is. Nodes and signed relations are ints; constants are floats or strings."""

    ENTITY = "e"
    RELATION = "r"
    TYPE = "t"
    OPERATOR = "op"
    COUNT = "n"  # a number, or an entity that stands for its count
    ATTRIBUTE = "a"  # a relation that leads to values
    VALUE = "x"  # a constant, or an entity that stands for its value


COMPARISONS = dict(
    zip(["GreaterThan", "LessThan", "AtLeast", "AtMost", "EqualTo", "Around"], [*OPERATORS, "~"], strict=True)
)


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    args: tuple[Arg, ...]
    needs: tuple[Phase, ...]
    run: Callable[..., State]
    translate: Callable[..., None]
    help: str

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(arg.value for arg in self.args)})"

    def __repr__(self) -> str:
        return self.name


class Action(NamedTuple):
    definition: Definition
    args: tuple[Any, ...] = ()


Program = tuple[Action, ...]
ACTIONS: dict[str, Definition] = {}
E, R, T = Arg.ENTITY, Arg.RELATION, Arg.TYPE
OPEN = (Phase.START, Phase.SET, Phase.TABLE)
SET, TABLE = (Phase.SET,), (Phase.TABLE,)


def action(
    name: str, args: tuple[Arg, ...], needs: tuple[Phase, ...], sparql: Callable[..., None]
) -> Callable[[Callable[..., State]], Definition]:
    """Registers `run(graph, state, *args) -> state`, whose docstring is the action's help."""

    def register(run: Callable[..., State]) -> Definition:
        ACTIONS[name] = Definition(name, args, needs, run, sparql, " ".join((run.__doc__ or "").split()))
        return ACTIONS[name]

    return register


@action("Select", (E, R, T), OPEN, lambda q, *step: q.become(q.step(*step)))
def select(graph: Graph, state: State, entity: int, relation: int, type_: int) -> State:
    """The set becomes the entities of type t reached from e by r."""
    return set_of(graph.select(entity, relation, type_))


@action("Union", (E, R, T), SET, lambda q, *step: q.combine("{{ {} }} UNION {{ {} }}", q.step(*step)))
def unite(graph: Graph, state: State, entity: int, relation: int, type_: int) -> State:
    """Adds what that Select gives."""
    return set_of(union(state.members, graph.select(entity, relation, type_)))


@action("Inter", (E, R, T), SET, lambda q, *step: q.combine("{{ {} }} {{ {} }}", q.step(*step)))
def intersect(graph: Graph, state: State, entity: int, relation: int, type_: int) -> State:
    """Keeps only what that Select gives."""
    few, many = sorted((state.members, graph.select(entity, relation, type_)), key=len)
    return set_of(few[among(few, many)])


@action("Diff", (E, R, T), SET, lambda q, *step: q.combine("{{ {{ {} }} MINUS {{ {} }} }}", q.step(*step)))
def subtract(graph: Graph, state: State, entity: int, relation: int, type_: int) -> State:
    """Removes what that Select gives."""
    return set_of(state.members[~among(state.members, graph.select(entity, relation, type_))])


@action("SelectAll", (T, R, T), OPEN, lambda q, *table: q.tables.append(table))
def select_all(graph: Graph, state: State, key_type: int, relation: int, type_: int) -> State:
    """A table: each entity of the first type with any r edge maps to its r neighbours of the second.
    Repeating it unites the sets key by key."""
    table = graph.table(key_type, relation, type_)
    return State(Phase.TABLE, table=state.table.united(table) if state.phase is Phase.TABLE else table)


@action("ArgMin", (), TABLE, lambda q: q.choose_keys(lambda key, n: {"x": f"MIN({n})"}, "{n} = {x}"))
def arg_min(graph: Graph, state: State) -> State:
    """The set becomes all keys tied for the lowest count."""
    counts = state.table.counts
    return set_of(state.table.keys[counts == counts.min(initial=graph.kb.size)])


@action("ArgMax", (), TABLE, lambda q: q.choose_keys(lambda key, n: {"x": f"MAX({n})"}, "{n} = {x}"))
def arg_max(graph: Graph, state: State) -> State:
    """The set becomes all keys tied for the highest count."""
    counts = state.table.counts
    return set_of(state.table.keys[counts == counts.max(initial=0)])


@action("Compare", (Arg.OPERATOR, Arg.COUNT), TABLE, Query.compare_counts)
def compare(graph: Graph, state: State, sign: str, x: int | float) -> State:
    """The set becomes the keys whose count stands in op to n: a number, or an entity's count.
    op is >, <, >=, <=, = or ~ (nearer than the counts' standard deviation)."""
    table = state.table
    number = x if isinstance(x, float) else table.count(x)
    if sign != "~":
        return set_of(table.keys[OPERATORS[sign](table.counts, number)])
    size, variance = len(table.keys), table.scaled_variance
    if not variance:
        return set_of(table.keys[:0])
    gaps = np.abs(table.counts - number)
    if number % 1:
        return set_of(table.keys[gaps * size < math.sqrt(variance)])
    return set_of(table.keys[gaps <= math.isqrt(variance - 1) // size])


@action("Bool", (E,), (Phase.SET, Phase.BOOLEANS), lambda q, entity: q.checks.append(entity))
def check(graph: Graph, state: State, entity: int) -> State:
    """Appends to the answer whether e is in the set."""
    return State(Phase.BOOLEANS, state.members, booleans=(*state.booleans, holds(state.members, entity)))


@action("Count", (), SET, Query.size)
def count(graph: Graph, state: State) -> State:
    """The size of the set. Ends the program."""
    return State(Phase.NUMBER, state.members, number=len(state.members))


@action("All", (T,), OPEN, Query.everything)
def everything(graph: Graph, state: State, type_: int) -> State:
    """The set becomes all entities of type t."""
    return set_of(graph.kb.members(type_))


@action("Follow", (R, T), SET, Query.follow)
def follow(graph: Graph, state: State, relation: int, type_: int) -> State:
    """The set becomes whatever of type t is reached by r from any of its members."""
    return set_of(graph.follow(state.members, relation, type_))


@action("Except", (E,), SET, lambda q, entity: q.keep(lambda x: f"FILTER(!sameTerm({x}, {q.node(entity)}))"))
def drop(graph: Graph, state: State, entity: int) -> State:
    """Drops e from the set."""
    return set_of(state.members[state.members != entity])


def _owners(owners: Array) -> State:
    return set_of(owners[run_starts(owners)])


@action("Filter", (Arg.ATTRIBUTE, Arg.OPERATOR, Arg.VALUE), SET, Query.filter)
def filter_values(graph: Graph, state: State, relation: int, sign: str, x: int | float | str) -> State:
    """Keeps the members with a value of a that stands in op to x: a number, date, year or string,
    or an entity's (highest) value. op is >, <, >=, <= or =."""
    if sign not in OPERATORS:
        raise ExecutionError(f"Filter compares with {', '.join(OPERATORS)}, not with {sign}")
    column = graph.column(state.members, relation)
    if not isinstance(x, int):
        return _owners(column.matching(sign, constant_for(column.kind, sign, x)))
    bound = column.value_of(x)
    return _owners(state.members[:0] if bound is None else column.matching(sign, bound))


@action("Highest", (Arg.ATTRIBUTE,), SET, lambda q, relation: q.rank(relation, "MAX"))
def highest(graph: Graph, state: State, relation: int) -> State:
    """Keeps all members tied for the highest or latest value of a."""
    return _owners(graph.column(state.members, relation).extreme(highest=True)[0])


@action("Lowest", (Arg.ATTRIBUTE,), SET, lambda q, relation: q.rank(relation, "MIN"))
def lowest(graph: Graph, state: State, relation: int) -> State:
    """Keeps all members tied for the lowest or earliest value of a."""
    return _owners(graph.column(state.members, relation).extreme(highest=False)[0])


def _total(state: State, number: Decimal) -> State:
    whole = number == number.to_integral_value()
    return State(Phase.NUMBER, state.members, number=int(number) if whole else float(number))


@action("Sum", (Arg.ATTRIBUTE,), SET, lambda q, relation: q.aggregate(relation, "SUM({})"))
def total(graph: Graph, state: State, relation: int) -> State:
    """The sum of the members' values of a. Ends the program."""
    return _total(state, graph.column(state.members, relation).total()[0])


@action("Average", (Arg.ATTRIBUTE,), SET, lambda q, relation: q.aggregate(relation, "SUM({0}) / COUNT({0})"))
def average(graph: Graph, state: State, relation: int) -> State:
    """The mean of the members' values of a, or no answer if they have none. Ends the program."""
    summed, size = graph.column(state.members, relation).total()
    return _total(state, EXACT.divide(summed, size)) if size else State(Phase.NUMBER, state.members)
