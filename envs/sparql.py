"""The pieces that actions assemble into a SPARQL query over the exported KB.

A set is a function from a variable to a pattern that binds it. Every call makes up fresh inner
variables, so a set can appear twice in one query.
"""

from collections.abc import Callable
from itertools import count

from metakbqa.envs.state import ExecutionError
from metakbqa.kb.store import ANY, Store
from metakbqa.kb.terms import RDF, RDFS, SKOS, SUBCLASS, VALUE, quoted, term
from metakbqa.kb.values import DATE_TYPES, XSD, Kind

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
            described = f"<{RDF}type>, <{RDFS}label>, <{SKOS}altLabel>, <{VALUE}>"
            test = f"FILTER(!isLiteral({x}) && {p} NOT IN ({described}))"
            return f"{{ {{ {x} {p} {y} }} UNION {{ {y} {p} {x} }} {test} }}"

        self.become(linked if type_ == ANY else lambda x: self.typed(x, type_))

    def follow(self, relation: int, type_: int) -> None:
        before = self.members

        def reached(x: str) -> str:
            y = self.variable()
            return f"{self.once(before, y)} {self.edge(y, relation, x)}{self.typed(x, type_)}"

        self.become(reached)

    def _counts(self, tables: list[tuple[int, int, int]], key: str, n: str) -> str:
        y = self.variable()
        parts = []
        for key_type, relation, type_ in tables:
            target = self.variable()
            counted = f"BIND({target} AS {y})"
            if type_ != ANY:
                counted = f"OPTIONAL {{{self.typed(target, type_)} {counted} }}"
            parts.append(f"{{ {self.edge(key, relation, target)}{self.typed(key, key_type)} {counted} }}")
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

    def value(self, owner: str, relation: int, value: str) -> str:
        """Binds `value` to each of the owner's values, dates as the numbers YYYYMMDDhhmmss."""
        target, wrapped = self.variable(), self.variable()
        raw = f"COALESCE({wrapped}, {target})"
        dated = f"DATATYPE({raw}) IN ({', '.join(f'<{XSD}{name}>' for name in DATE_TYPES)})"
        kind = self.kb.value_kind(relation)
        if kind == Kind.NUMBER:
            test, read = f"isNumeric({raw})", f"<{XSD}double>({raw})"
        elif kind == Kind.DATE:
            year = f'<{XSD}double>(REPLACE(STR({raw}), "^([+-]?[0-9]+).*", "$1"))'
            zoneless = f'REPLACE(STR({raw}), "(Z|[+-][0-9][0-9]:[0-9][0-9])$", "")'
            digits = f'REPLACE({zoneless}, "^[+-]?[0-9]+|[.].*|[^0-9]", "")'
            padded = f'SUBSTR(CONCAT({digits}, SUBSTR("0101000000", STRLEN({digits}) + 1)), 1, 10)'
            test, read = dated, f"({year} * 1e10) + <{XSD}double>({padded})"
        else:
            test, read = f"isLiteral({target}) && !isNumeric({target}) && !({dated})", f"STR({target})"
        return (
            f"{self.edge(owner, relation, target)} OPTIONAL {{ {target} <{VALUE}> {wrapped} }} "
            f"FILTER({test}) BIND({read} AS {value})"
        )

    def _over_values(self, members: Pattern, relation: int, function: str, result: str) -> str:
        x, value = self.variable(), self.variable()
        rows = f"{self.once(members, x)} {self.value(x, relation, value)}"
        return f"SELECT ({function.format(value)} AS {result}) WHERE {{ {rows} }}"

    def keep_by_value(self, relation: int, condition: str, bound: tuple[str, Pattern] | None = None) -> None:
        """The members with a `{value}` that meets a condition on an aggregate `{bound}` over a set."""
        before = self.members

        def kept(x: str) -> str:
            value, result = self.variable(), self.variable()
            total = f"{{ {self._over_values(bound[1], relation, bound[0], result)} }}" if bound else ""
            test = condition.replace("{value}", value, 1)
            test = test.replace("{bound}", result, 1) if bound else test
            return (
                f"{{ {total} {{ {self.once(before, x)} {self.value(x, relation, value)} }} FILTER({test}) }}"
            )

        self.become(kept)

    def filter(self, relation: int, operator: str, x: int | float | str, left: str = "{value}") -> None:
        if isinstance(x, float | str):
            self.keep_by_value(
                relation, f"{left} {operator} {quoted(x) if isinstance(x, str) else f'({x:.17e})'}"
            )
        else:
            owner = self.node(x)
            self.keep_by_value(
                relation, f"{left} {operator} {{bound}}", ("MAX({})", lambda y: f"VALUES {y} {{ {owner} }}")
            )

    def rank(self, relation: int, function: str) -> None:
        self.keep_by_value(relation, "{value} = {bound}", (function + "({})", self.members))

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
