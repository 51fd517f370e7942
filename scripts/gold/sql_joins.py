"""A join on columns that are no foreign key has no path. Where it only restricts rows, it is an IN."""

from dataclasses import replace

from scripts.gold.sql_paths import Database, routes_from
from scripts.gold.sql_query import (
    Aggregate,
    Clause,
    Column,
    Compound,
    Condition,
    Counted,
    Query,
    Select,
    Term,
    clause_columns,
    columns_in,
)


def _within(select: Select, aliases: set[str]) -> Select:
    def is_inside(clause: Clause) -> bool:
        return all(column.alias in aliases for column in clause_columns(clause))

    return replace(
        select,
        tables=tuple(pair for pair in select.tables if pair[0] in aliases),
        joins=tuple(pair for pair in select.joins if {column.alias for column in pair} <= aliases),
        where=tuple(filter(is_inside, select.where)),
    )


def _split(db: Database, select: Select, near: Column, far: Column) -> Select | None:
    """Without the tables on the far side, if nothing but conditions uses them."""
    aliases = set(routes_from(db, select, far.alias))
    outer, inner = _within(select, set(dict(select.tables)) - aliases), _within(select, aliases)
    if near.alias in aliases or len(outer.where) + len(inner.where) != len(select.where):
        return None
    if len(outer.joins) + len(inner.joins) + 1 != len(select.joins):
        return None

    def moved(term: Term) -> Term:
        return near if term == far else term

    outer = replace(
        outer, outputs=tuple(map(moved, outer.outputs)), group=tuple(columns_in(*map(moved, outer.group)))
    )
    terms = (*outer.outputs, *outer.group, *(term for term, _ in outer.order))
    terms += tuple(condition.term for clause in outer.having for condition in clause)
    if any(column.alias in aliases for column in columns_in(*terms)):
        return None
    # A row that has several partners would be counted once for each.
    counts = any(isinstance(term, Aggregate) and not term.distinct for term in terms)
    if counts and not db.is_unique(far):
        return None
    subquery = Select(inner.tables, (far,), inner.joins, inner.where)
    return replace(outer, where=(*outer.where, (Condition(near, "=", (subquery,)),)))


def _select(db: Database, select: Select) -> Select:
    for left, right in select.joins:
        if not db.link(left, right) and (
            split := _split(db, select, left, right) or _split(db, select, right, left)
        ):
            return _select(db, split)

    def nested(condition: Condition) -> Condition:
        operands = (with_subqueries(db, x) if isinstance(x, Query) else x for x in condition.operands)
        return replace(condition, operands=tuple(operands))

    return replace(select, where=tuple(tuple(map(nested, clause)) for clause in select.where))


def with_subqueries(db: Database, query: Query) -> Query:
    if isinstance(query, Compound):
        return Compound(query.action, with_subqueries(db, query.left), with_subqueries(db, query.right))
    return Counted(with_subqueries(db, query.query)) if isinstance(query, Counted) else _select(db, query)
