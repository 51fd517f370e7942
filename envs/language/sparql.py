"""The pieces that actions assemble into a SPARQL query over the exported KB.

A set is a function from a variable to a pattern that binds it. Every call makes up fresh inner
variables, so a set can appear twice in one query.
"""

from collections.abc import Callable
from itertools import count

from metakbqa.envs import sparql_values
from metakbqa.envs.columns import Column, constant_for
from metakbqa.envs.state import ExecutionError
from metakbqa.kb.store import ANY, NOTHING, Store
from metakbqa.kb.terms import RDF, RDFS, SKOS, SUBCLASS, TALLY, VALUE, quoted, term
from metakbqa.kb.values import Date, Kind

Pattern = Callable[[str], str]
MAX_NESTING = 200  # each action wraps the pattern before it
MAX_VARIABLES = 20_000  # ranking names its set twice, so each further ranking doubles the query


class Query:
    """A program's translation so far."""

    def __init__(self, kb: Store) -> None:
        self.kb = kb
        self.members: Pattern = lambda x: ""
        self.tables: list[tuple[int, int, int]] = []
        self.checks: list[int] = []
        self.total: str | None = None
        self._numbers = count(1)
        self._is_a = f"a/<{SUBCLASS}>*" if kb.relation(kb.find(SUBCLASS)) >= 0 else "a"

    def variable(self) -> str:
        number = next(self._numbers)
        if number > MAX_VARIABLES:
            raise ExecutionError("this program ranks too many times in a row to be written as SPARQL")
        return f"?v{number}"

    def node(self, node: int) -> str:
        return term(self.kb.ids.text(node) if node >= 0 else self.kb.id(node))

    def edge(self, source: str, relation: int, target: str) -> str:
        if relation >= 0 and relation & 1:
            source, target = target, source
        return f"{source} {self.node(self.kb.relation_node(relation))} {target} ."

    def typed(self, x: str, type_: int) -> str:
        return "" if type_ == ANY else f" {x} {self._is_a} {self.node(type_)} ."

    def step(self, entity: int, relation: int, type_: int) -> Pattern:
        return lambda x: self.edge(self.node(entity), relation, x) + self.typed(x, type_)

    def become(self, members: Pattern) -> None:
        self.members, self.tables = members, []

    def combine(self, template: str, other: Pattern) -> None:
        before = self.members
        self.become(lambda x: template.format(before(x), other(x)))

    def keep(self, condition: Pattern) -> None:
        self.combine("{{ {} {} }}", condition)

    def once(self, members: Pattern, x: str) -> str:
        return f"{{ SELECT DISTINCT {x} WHERE {{ {members(x)} }} }}"

    def everything(self, type_: int) -> None:
        def linked(x: str) -> str:
            p, y = self.variable(), self.variable()
            others = [f"{RDF}type", f"{RDFS}label", f"{SKOS}altLabel", VALUE, *TALLY]
            described = ", ".join(f"<{predicate}>" for predicate in others)
            test = f"FILTER(!isLiteral({x}) && {p} NOT IN ({described}))"
            return f"{{ {{ {x} {p} {y} }} UNION {{ {y} {p} {x} }} {test} }}"

        self.become(linked if type_ == ANY else lambda x: self.typed(x, type_))

    def follow(self, relation: int, type_: int) -> None:
        before = self.members

        def reached(x: str) -> str:
            y = self.variable()
            return f"{self.once(before, y)} {self.edge(y, relation, x)}{self.typed(x, type_)}"

        self.become(reached)

    def _tallies(self, key: str, key_type: int, relation: int, type_: int, y: str) -> str:
        """Binds `y` to each further copy of one of the key's edges, and leaves it open for an empty list."""
        own, other = (TALLY[0], TALLY[2])[:: -1 if relation & 1 else 1]
        tally, target, predicate = (
            self.variable(),
            self.variable(),
            self.node(self.kb.relation_node(relation)),
        )
        keyed = f"{tally} <{own}> {key} ; <{TALLY[1]}> {predicate} .{self.typed(key, key_type)}"
        counted = f"{tally} <{other}> {target} .{self.typed(target, type_)} BIND({tally} AS {y})"
        return f"{{ {keyed} OPTIONAL {{ {counted} }} }}"

    def _counts(self, tables: list[tuple[int, int, int]], key: str, n: str) -> str:
        y = self.variable()
        parts = []
        for key_type, relation, type_ in tables:
            target = self.variable()
            counted = f"BIND({target} AS {y})"
            if type_ != ANY:
                counted = f"OPTIONAL {{{self.typed(target, type_)} {counted} }}"
            parts.append(f"{{ {self.edge(key, relation, target)}{self.typed(key, key_type)} {counted} }}")
            if len(self.kb.tallies(relation)[0]):
                parts.append(self._tallies(key, key_type, relation, type_, y))
        # A placeholder stands in for an uncounted neighbour: engines differ on counting unbound variables.
        size = f"COUNT(DISTINCT COALESCE({y}, <{VALUE}>)) - MAX(IF(BOUND({y}), 0, 1))"
        grouped = f"{{ SELECT {key} ({size} AS {n}) WHERE {{ {' UNION '.join(parts)} }} GROUP BY {key} }}"
        return f"{{ {grouped} FILTER(BOUND({key})) }}"  # rdflib makes one empty group out of no rows

    def choose_keys(self, aggregates: Callable[[str, str], dict[str, str]], condition: str) -> None:
        """The keys whose count `{n}` meets a condition on aggregates over all keys and counts."""
        tables = self.tables

        def chosen(x: str) -> str:
            n, key, m = self.variable(), self.variable(), self.variable()
            wanted = aggregates(key, m)
            names = {name: self.variable() for name in wanted}
            columns = " ".join(f"({wanted[name]} AS {names[name]})" for name in wanted)
            totals = f"{{ SELECT {columns} WHERE {{ {self._counts(tables, key, m)} }} }}" if wanted else ""
            return f"{{ {totals} {self._counts(tables, x, n)} FILTER({condition.format(n=n, **names)}) }}"

        self.become(chosen)

    def compare_counts(self, operator: str, x: int | float) -> None:
        def aggregates(key: str, m: str) -> dict[str, str]:
            wanted = (
                {"size": f"COUNT({m})", "sum": f"SUM({m})", "squares": f"SUM({m} * {m})"}
                if operator == "~"
                else {}
            )
            if not isinstance(x, float):
                wanted["x"] = f"SUM(IF(sameTerm({key}, {self.node(x)}), {m}, 0))"
            return wanted

        other = (
            f"({x:g})"
            if isinstance(x, float) and x.is_integer() and abs(x) < 1e6
            else f"({x!r})"
            if isinstance(x, float)
            else "{x}"
        )
        gap = f"(({{n}} - {other}) * {{size}})"
        around = f"{gap} * {gap} < ({{size}} * {{squares}}) - ({{sum}} * {{sum}})"
        self.choose_keys(aggregates, around if operator == "~" else f"{{n}} {operator} {other}")

    def value(self, owner: str, relation: int, value: str, as_written: bool = False) -> str:
        """Binds `value` to each of the owner's values."""
        target, wrapped = self.variable(), self.variable()
        read = sparql_values.read(
            self.kb.value_kind(relation), f"COALESCE({wrapped}, {target})", value, self.variable, as_written
        )
        return f"{self.edge(owner, relation, target)} OPTIONAL {{ {target} <{VALUE}> {wrapped} }} {read}"

    def _over_values(self, members: Pattern, relation: int, function: str, result: str) -> str:
        x, value = self.variable(), self.variable()
        rows = f"{self.once(members, x)} {self.value(x, relation, value)}"
        return f"SELECT ({function.format(value)} AS {result}) WHERE {{ {rows} }}"

    def _keep_by_aggregate(self, relation: int, sign: str, function: str, among: Pattern) -> None:
        """The members with a value that stands in `sign` to an aggregate of a set's values."""
        before = self.members

        def kept(x: str) -> str:
            value, bound = self.variable(), self.variable()
            total = self._over_values(among, relation, function + "({})", bound)
            rows = f"{self.once(before, x)} {self.value(x, relation, value)}"
            return f"{{ {{ {total} }} {{ {rows} }} FILTER({value} {sign} {bound}) }}"

        self.become(kept)

    def filter(self, relation: int, sign: str, x: int | float | str) -> None:
        kind, before = self.kb.value_kind(relation), self.members
        if isinstance(x, int) and kind != Kind.DATE:
            self._keep_by_aggregate(relation, sign, "MAX", lambda y: f"VALUES {y} {{ {self.node(x)} }}")
            return
        # Whether an entity's date is a whole day, and has a zone, decides the form of the comparison.
        bound = (
            Column(self.kb, NOTHING, relation).value_of(x)
            if isinstance(x, int)
            else constant_for(kind, sign, x)
        )

        def kept(member: str) -> str:
            value = self.variable()
            if isinstance(bound, str) and sign == "=":
                rows = self.edge(member, relation, value)
                test = f"IF(isLiteral({value}), STR({value}) = {quoted(bound)}, {value} = {term(bound)})"
            else:
                rows = self.value(member, relation, value, not (isinstance(bound, Date) and bound.zoned))
                test = "1 = 0" if bound is None else sparql_values.comparison(kind, value, sign, bound)
            return f"{{ {{ {self.once(before, member)} {rows} }} FILTER({test}) }}"

        self.become(kept)

    def rank(self, relation: int, function: str) -> None:
        self._keep_by_aggregate(relation, "=", function, self.members)

    def aggregate(self, relation: int, function: str) -> None:
        self.total = self._over_values(self.members, relation, function, "?answer")

    def size(self) -> None:
        self.total = f"SELECT (COUNT(DISTINCT ?x) AS ?answer) WHERE {{ {self.members('?x')} }}"

    def text(self) -> str:
        if self.total:
            return self.total
        if self.checks:
            columns = [
                f"(SUM(IF(sameTerm(?x, {self.node(node)}), 1, 0)) > 0 AS ?answer{at})"
                for at, node in enumerate(self.checks, 1)
            ]
            return f"SELECT {' '.join(columns)} WHERE {{ {self.members('?x')} }}"
        if self.tables:
            return f"SELECT ?key ?count WHERE {{ {self._counts(self.tables, '?key', '?count')} }}"
        return f"SELECT DISTINCT ?answer WHERE {{ {self.members('?answer')} }}"
