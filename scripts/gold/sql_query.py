"""Reads SQL into a few plain records, with every name resolved against the imported tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import sqlglot
from sqlglot import exp

from metakbqa.kb.catalog import TableInfo

_SIGNS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.Like: "like",
}
_FUNCTIONS: dict[type, str] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "average",
    exp.Min: "min",
    exp.Max: "max",
}
_ARITHMETIC: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_COMPOUNDS: dict[type, str] = {exp.Intersect: "And", exp.Union: "Or", exp.Except: "Minus"}


class UntranslatableError(Exception):
    """The message is a short cause, the same for all queries that share it."""


@dataclass(frozen=True)
class Column:
    """`*` is all the columns of the alias."""

    alias: str
    table: str
    name: str


@dataclass(frozen=True)
class Aggregate:
    function: str
    of: "Term | None" = None
    distinct: bool = False


@dataclass(frozen=True)
class Arithmetic:
    sign: str
    left: "Term"
    right: "Term"


Term = Column | Aggregate | Arithmetic


@dataclass(frozen=True)
class Condition:
    """`sign` is a comparison, "like", "between" or "null". IN is `=`, and `!=` is a negated `=`."""

    term: Term
    sign: str
    operands: "tuple[str | Term | Query, ...]" = ()
    negated: bool = False


Clause = tuple[Condition, ...]  # any of them must hold


@dataclass(frozen=True)
class Select:
    tables: tuple[tuple[str, str], ...]  # each alias and its table
    outputs: tuple[Term, ...]
    joins: tuple[tuple[Column, Column], ...] = ()
    where: tuple[Clause, ...] = ()
    group: tuple[Column, ...] = ()
    having: tuple[Clause, ...] = ()
    order: tuple[tuple[Term, bool], ...] = ()  # with whether it descends
    limit: int | None = None


@dataclass(frozen=True)
class Compound:
    action: str
    left: "Query"
    right: "Query"


@dataclass(frozen=True)
class Counted:
    """How many rows a query has."""

    query: "Query"


Query = Select | Compound | Counted


def parts(term: object) -> Iterator[Term]:
    """A term, and all the terms inside it."""
    if isinstance(term, Term):
        yield term
    if isinstance(term, Aggregate):
        yield from parts(term.of)
    if isinstance(term, Arithmetic):
        yield from (*parts(term.left), *parts(term.right))


def columns_in(*terms: object) -> list[Column]:
    return [part for term in terms for part in parts(term) if isinstance(part, Column)]


def is_aggregated(*terms: object) -> bool:
    return any(isinstance(part, Aggregate) for term in terms for part in parts(term))


def clause_columns(clause: Clause) -> list[Column]:
    return columns_in(*(term for condition in clause for term in (condition.term, *condition.operands)))


@dataclass(frozen=True)
class _Scope:
    catalog: Sequence[TableInfo]
    tables: Sequence[tuple[str, TableInfo]]

    def column(self, node: exp.Column) -> Column | None:
        for alias, table in self.tables:
            for name in (*table.columns, "*"):
                if name.lower() == node.name.lower() and node.table.lower() in ("", alias):
                    return Column(alias, table.name, name)
        return None

    def term(self, node: exp.Expr) -> Term:
        node = node.unnest().unalias()
        if isinstance(node, exp.Star) and len(self.tables) == 1:
            return Column(self.tables[0][0], self.tables[0][1].name, "*")
        if isinstance(node, exp.Column) and (column := self.column(node)):
            return column
        if function := _FUNCTIONS.get(type(node)):
            inner = node.this
            if distinct := isinstance(inner, exp.Distinct):
                inner = inner.expressions[0]
            return Aggregate(function, None if inner is None or inner.is_star else self.term(inner), distinct)
        if sign := _ARITHMETIC.get(type(node)):
            return Arithmetic(sign, self.term(node.this), self.term(node.expression))
        raise UntranslatableError("* of a join" if node.is_star else "an unknown expression")

    def operand(self, node: exp.Expr) -> str | Term | Query:
        if isinstance(node, exp.Subquery):
            return _query(node, self.catalog)
        if isinstance(node, exp.Neg | exp.Boolean):
            return node.sql() if isinstance(node, exp.Neg) else str(int(node.this))
        # SQLite reads a name in double quotes as a text, unless there is such a column.
        is_text = isinstance(node, exp.Column) and node.this.quoted and not self.column(node)
        return str(node.name) if is_text or isinstance(node, exp.Literal) else self.term(node)

    def clauses(self, node: exp.Expr | None, negated: bool = False) -> list[Clause]:
        """In conjunctive normal form."""
        if node is None or isinstance(node := node.unnest(), exp.Boolean):
            return []
        if isinstance(node, exp.Not):
            return self.clauses(node.this, not negated)
        if isinstance(node, exp.And | exp.Or):
            left, right = self.clauses(node.this, negated), self.clauses(node.expression, negated)
            if isinstance(node, exp.And) != negated:
                return left + right
            return [tuple(dict.fromkeys(a + b)) for a, b in product(left, right)]
        negated ^= bool(node.args.get("negate")) ^ isinstance(node, exp.NEQ)
        if isinstance(node, exp.In):
            found = map(self.operand, node.expressions or [node.args["query"]])
            each = tuple(Condition(self.term(node.this), "=", (operand,), negated) for operand in found)
            return [(condition,) for condition in each] if negated else [each]
        if isinstance(node, exp.Between):
            sign, operands = "between", [node.args["low"], node.args["high"]]
        elif isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            sign, operands = "null", []
        elif type(node) in _SIGNS:
            sign, operands = _SIGNS[type(node)].lstrip("!"), [node.expression]
        else:
            raise UntranslatableError("an unknown condition")
        return [(Condition(self.term(node.this), sign, tuple(map(self.operand, operands)), negated),)]


def _join(clause: Clause) -> tuple[Column, Column] | None:
    first = clause[0]
    if len(clause) == 1 and first.sign == "=" and not first.negated:
        left, right = first.term, first.operands[0]
        if isinstance(left, Column) and isinstance(right, Column) and left.alias != right.alias:
            return left, right
    return None


def _select(node: exp.Select, catalog: Sequence[TableInfo]) -> Query:
    joins = node.args.get("joins") or []
    sources = [node.args["from_"].this, *(join.this for join in joins)]
    is_count = [output.sql().lower() for output in node.expressions] == ["count(*)"]
    if is_count and not joins and isinstance(sources[0], exp.Subquery) and not node.args.get("where"):
        return Counted(_query(sources[0], catalog))
    known = {table.name.lower(): table for table in catalog}
    if any(not isinstance(source, exp.Table) or source.name.lower() not in known for source in sources):
        raise UntranslatableError("a subquery in FROM")
    if any(join.side for join in joins):
        raise UntranslatableError("an outer join")
    scope = _Scope(catalog, [(s.alias_or_name.lower(), known[s.name.lower()]) for s in sources])

    def part(name: str) -> exp.Expr | None:
        return found.this if (found := node.args.get(name)) else None

    def listed(name: str) -> list[exp.Expr]:
        return found.expressions if (found := node.args.get(name)) else []

    tests = (*(join.args.get("on") for join in joins), part("where"))
    clauses = [clause for test in tests for clause in scope.clauses(test)]
    # A column that equals itself restricts nothing.
    clauses = [c for c in clauses if c != (Condition(c[0].term, "=", (c[0].term,)),)]
    having = scope.clauses(part("having"))
    plain = [clause for clause in having if not is_aggregated(*(condition.term for condition in clause))]
    select = Select(
        tuple((alias, table.name) for alias, table in scope.tables),
        tuple(map(scope.term, node.expressions)),
        tuple(filter(None, map(_join, clauses))),
        tuple(clause for clause in clauses + plain if not _join(clause)),
        tuple(columns_in(*map(scope.term, listed("group")))),
        tuple(clause for clause in having if clause not in plain),
        tuple((scope.term(key.this), bool(key.args.get("desc"))) for key in listed("order")),
        int(limit.expression.name) if (limit := node.args.get("limit")) else None,
    )
    if is_aggregated(*select.outputs) and not select.group:  # there is one row, so nothing to rank
        return replace(select, order=(), limit=None)
    if not select.having and not is_aggregated(*select.outputs, *(term for term, _ in select.order)):
        return replace(select, group=())  # it only says DISTINCT
    return select


def _query(node: exp.Expr, catalog: Sequence[TableInfo]) -> Query:
    node = node.unnest()
    if isinstance(node, exp.Select):
        return _select(node, catalog)
    if type(node) not in _COMPOUNDS or node.args.get("order") or node.args.get("limit"):
        raise UntranslatableError("a ranked compound")
    return Compound(_COMPOUNDS[type(node)], _query(node.this, catalog), _query(node.expression, catalog))


def read_query(sql: str, catalog: Sequence[TableInfo]) -> Query:
    try:
        return _query(sqlglot.parse_one(sql, read="sqlite"), catalog)
    except sqlglot.errors.SqlglotError:
        raise UntranslatableError("unreadable SQL") from None
