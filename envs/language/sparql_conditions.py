"""The SPARQL of each condition in `conditions.py`."""

from collections.abc import Callable

from metakbqa.envs.language.conditions import Operand, compared_kind, own_path
from metakbqa.envs.language.shapes import Path
from metakbqa.envs.language.sparql_rows import UNBOUND, Block, Cell, Condition, Query, Rows, is_there, select
from metakbqa.envs.language.sparql_texts import has_part, identifier
from metakbqa.envs.language.sparql_values import comparison, constant, first, read
from metakbqa.envs.language.values import AMOUNTS, EQUALITIES, PATTERNS, constant_for, kind_of
from metakbqa.kb.terms import quoted
from metakbqa.kb.values import Kind

Test = Callable[[Block, Cell], str]  # adds what it needs to the block, and gives an expression


def reaching(query: Query, top: Rows, path: Path, test: Test, joins: object = "") -> Condition:
    """The rows from which the path leads to a cell that passes."""
    block = Block(query)
    passes = test(block, block.end(top, path))
    if path:
        return Condition(f"EXISTS {{ {block} FILTER({passes}) }}", str(joins))
    return Condition(f"COALESCE({passes}, false)", f"{joins} {block}".strip())


def negated(condition: Condition) -> Condition:
    return condition._replace(test=f"!({condition.test})")


def having(query: Query, top: Rows, path: Path) -> Condition:
    return reaching(query, top, path, lambda block, cell: is_there(cell.name))


def _equal(sign: str, same: Test) -> Test:
    return lambda block, cell: f"{is_there(cell.name)} && {'!' * (sign != '=')}({same(block, cell)})"


def _passing(joins: Block, top: Rows, path: Path, sign: str, x: Operand) -> Test:
    """The test of standing in a relation to x. What stands for an entity's value goes into `joins`."""
    query, kind = joins.query, compared_kind(joins.query.graph, top.table, path, sign)
    if isinstance(x, float | str):
        fixed = constant_for(kind, sign, x)
        if isinstance(fixed, str) and sign in PATTERNS:
            return lambda block, cell: has_part(block, cell, sign, fixed)
        if isinstance(fixed, str) and sign in EQUALITIES:
            return _equal(sign, lambda block, cell: f"{identifier(block, cell)} = {quoted(fixed)}")
        return lambda block, cell: comparison(read(block, cell), sign, constant(fixed))
    if kind == Kind.ENTITY and sign in EQUALITIES:
        return _equal(sign, lambda block, cell: query.is_one_of(cell.name, x))
    if path:
        own = Block(query, query.listed(start := query.variable(), x))
        end = own.walk(start, own_path(query.graph, x, path))
    else:
        own, end = Block(query, top.pattern, f"FILTER({query.is_one_of(top.member, x)})"), top.subject
    pattern, bound = first(own, end, highest=True)
    joins.add(pattern)
    return lambda block, cell: comparison(read(block, cell), sign, bound)


def meeting(query: Query, top: Rows, path: Path, sign: str, x: Operand) -> Condition:
    joins = Block(query)
    return reaching(query, top, path, _passing(joins, top, path, sign, x), joins)


def within(query: Query, top: Rows, path: Path, low: Operand, high: Operand) -> Condition:
    joins = Block(query)
    above, below = _passing(joins, top, path, ">=", low), _passing(joins, top, path, "<=", high)
    return reaching(query, top, path, lambda *at: f"({above(*at)}) && ({below(*at)})", joins)


def leading(query: Query, top: Rows, path: Path, highest: bool) -> Condition:
    """The rows that tie for the highest or the lowest value."""
    everyone = Block(query, top.pattern)
    joins, best = first(everyone, everyone.end(top, path), highest)
    return reaching(query, top, path, lambda block, cell: f"{read(block, cell).key} = {best.key}", joins)


def _shared(block: Block, ours: str, others: Block, theirs: str) -> str:
    """Joins a variable that is bound where two variables have the same term."""
    hit = block.query.variable()
    renamed = select([f"({theirs} AS {ours})", f"(true AS {hit})"], f"{others} FILTER(BOUND({theirs}))")
    block.add(f"OPTIONAL {renamed}")
    return hit


def matching(query: Query, top: Rows, other: Rows, path: Path, sign: str) -> Condition:
    """The rows with a value that stands in a relation to one of another table's."""
    others = Block(query, other.totalled if other.totals else other.pattern)
    if sign not in EQUALITIES:
        joins, bound = first(others, other.subject, highest=sign.startswith("<"))
        return reaching(
            query, top, path, lambda block, cell: comparison(read(block, cell), sign, bound), joins
        )
    block, kind = Block(query), compared_kind(query.graph, top.table, path, sign)
    cell, their_kind = block.end(top, path), kind_of(query.kb, other.subject.column)
    there = is_there(cell.name)
    if kind == Kind.ENTITY:
        hit = _shared(block, cell.name, others, other.subject.name)
    elif {kind, their_kind} <= AMOUNTS:
        value, theirs = read(block, cell), read(others, other.subject)
        hit, there = others.bind("true"), f"BOUND({value.key})"
        block.add(f"OPTIONAL {{ {{ {others} }} FILTER({comparison(value, '=', theirs)}) }}")
    else:
        is_number = their_kind == Kind.NUMBER
        text = (
            others.bind(f"STR({read(others, other.subject).key})")
            if is_number
            else identifier(others, other.subject)
        )
        hit = _shared(block, identifier(block, cell), others, text)
    return Condition(
        f"COALESCE({there} && {'!' * (sign != '=')}BOUND({hit}), false)",
        f"OPTIONAL {{ {block} }}" if path else str(block),
    )


def compared(block: Block, left: Cell, right: Cell, sign: str) -> str:
    """As `arithmetic.compared`: an expression that fails where either cell has no value."""
    kinds = {kind_of(block.kb, cell.column) for cell in (left, right)}
    if sign in EQUALITIES and not kinds <= AMOUNTS:
        if Kind.ENTITY not in kinds:
            return f"{identifier(block, left)} {sign} {identifier(block, right)}"
        same = f"{'!' * (sign != '=')}sameTerm({left.name}, {right.name})"
        return f"IF({is_there(left.name)} && {is_there(right.name)}, {same}, {UNBOUND})"
    values = read(block, left), read(block, right)
    return (
        f"{values[0].key} {sign} {values[1].key}"
        if len(kinds) == 1
        else comparison(values[0], sign, values[1])
    )
