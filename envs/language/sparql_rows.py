"""The pieces that actions assemble into a SPARQL query over the exported KB.

Each action wraps the pattern before it in a subquery. That hides its inner variables, so the same text may
appear twice. Every column is bound, to `NONE` where it is empty, since an unbound one would join anything.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import Entities, Path, nodes_of
from metakbqa.envs.language.tables import Column, Table
from metakbqa.kb.store import ANY
from metakbqa.kb.terms import RDF, RDFS, SKOS, SUBCLASS, TALLY, VALUE, term

NONE, UNBOUND = "<urn:metakbqa:none>", "?unbound"
NEVER = "1 = 0"  # given `false`, some engines drop the count of nothing along with its pattern


class Cell(NamedTuple):
    """A variable, with a column that has what it may be bound to. That decides how it is read."""

    name: str
    column: Column


class Condition(NamedTuple):
    """An expression that is true or false of each row, after patterns that lose none of them."""

    test: str
    joins: str = ""


class Items(NamedTuple):
    """Binds the keys of each group, and each `item` in it. `identity` tells the items of a group apart."""

    pattern: str
    item: str
    identity: tuple[str, ...]


def select(columns: Iterable[str], pattern: object, modifiers: str = "", distinct: bool = True) -> str:
    head = f"SELECT {'DISTINCT ' * distinct}{' '.join(dict.fromkeys(columns))}"
    return f"{{ {head} WHERE {{ {pattern} }} {modifiers + ' ' * bool(modifiers)}}}"


def aggregate(totals: Mapping[str, str], pattern: object, by: Iterable[str] = ()) -> str:
    """Binds variables to aggregates: of each group, or without groups in a single row."""
    keys, columns = list(dict.fromkeys(by)), [f"({total} AS {name})" for name, total in totals.items()]
    return select([*keys, *columns], pattern, f"GROUP BY {' '.join(keys)}" * bool(keys), distinct=False)


def is_there(name: str) -> str:
    return f"!sameTerm({name}, {NONE})"


@dataclass(frozen=True)
class Rows:
    """A `Table`'s translation, with a variable for each of its arrays."""

    pattern: str = ""
    member: str = ""
    keys: tuple[str, ...] = ()
    groups: Items | None = None
    columns: tuple[str, ...] = ()
    totals: tuple[str, ...] = ()
    totalled: str = ""  # binds the totals, in one row
    order: tuple[tuple[str, bool], ...] = ()  # each sort key, and whether it descends
    reached: Mapping[Path, str] = field(default_factory=dict)
    before: "tuple[Rows, Condition] | None" = None
    table: Table = field(default_factory=Table)  # the translator sets it

    @property
    def variables(self) -> list[str]:
        sorting = (name for name, _ in self.order)
        return [self.member, *self.keys, *self.reached.values(), *self.columns, *sorting]

    @property
    def identity(self) -> tuple[str, ...]:
        """What tells groups or members apart."""
        return self.keys or (self.member,)

    @property
    def items(self) -> Items:
        assert self.groups is not None
        return self.groups

    @property
    def subject(self) -> Cell:
        return Cell((self.totals or self.columns or self.identity[:1])[-1], self.table.subject)

    @property
    def nodes(self) -> str:
        """Binds the member alone, to each of them once."""
        if set(self.variables) == {self.member}:
            return self.pattern
        return select([self.member], f"{self.pattern} FILTER({is_there(self.member)})")

    def but(self, before: "tuple[Rows, Condition] | None" = None, **changes: Any) -> "Rows":
        return replace(self, before=before, **changes)

    def where(self, clauses: object, modifiers: str = "", **changes: Any) -> "Rows":
        rows = self.but(**changes)
        return rows.but(pattern=select(rows.variables, f"{self.pattern} {clauses}".strip(), modifiers))

    def using(self, path: Path) -> tuple[str, ...]:
        """The columns that are left: `*` uses up the last."""
        return self.columns if path else self.columns[:-1]

    def kept(self, path: Path, condition: Condition) -> "Rows":
        rows = self.where(f"{condition.joins} FILTER({condition.test})".strip(), columns=self.using(path))
        return rows.but(before=(self, condition))

    def with_total(self, name: str, pattern: str) -> "Rows":
        return self.but(totals=(*self.totals, name), totalled=f"{self.totalled} {pattern}".strip())


def set_of(member: str, pattern: object) -> Rows:
    return Rows(select([member], pattern), member)


class Query:
    """Makes up variables, and spells the KB's nodes and edges."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.kb, self._numbers = graph, graph.kb, count(1)
        self._is_a = f"a/<{SUBCLASS}>*" if self.kb.relation(self.kb.find(SUBCLASS)) >= 0 else "a"

    def variable(self) -> str:
        return f"?v{next(self._numbers)}"

    def node(self, node: int) -> str:
        return term(self.kb.ids.text(node)) if node >= 0 else "<urn:metakbqa:unknown>"

    def edge(self, source: str, relation: int, target: str) -> str:
        if relation >= 0 and relation & 1:
            source, target = target, source
        return f"{source} {self.node(self.kb.relation_node(relation))} {target} ."

    def typed(self, x: str, type_: int) -> str:
        return "" if type_ == ANY else f"{x} {self._is_a} {self.node(type_)} ."

    def everything(self, x: str, type_: int) -> str:
        if type_ != ANY:
            return self.typed(x, type_)
        p, y = self.variable(), self.variable()
        others = ", ".join(
            f"<{iri}>" for iri in (f"{RDF}type", f"{RDFS}label", f"{SKOS}altLabel", VALUE, *TALLY)
        )
        return f"{{ {x} {p} {y} }} UNION {{ {y} {p} {x} }} FILTER(!isLiteral({x}) && {p} NOT IN ({others}))"

    def listed(self, x: str, entities: Entities) -> str:
        known = [self.node(node) for node in nodes_of(entities) if node >= 0]
        return f"VALUES {x} {{ {' '.join(known)} }}" if known else self.edge(x, -1, x)

    def is_one_of(self, x: str, entities: Entities) -> str:
        return f"({' || '.join(f'sameTerm({x}, {self.node(node)})' for node in nodes_of(entities))})"

    def step(self, x: str, entities: Entities, relation: int, type_: int) -> str:
        """Binds `x` to what is of a type, and reached from the entities."""
        edges = [self.edge(self.node(node), relation, x) for node in nodes_of(entities)]
        reached = edges[0] if len(edges) == 1 else " UNION ".join(f"{{ {edge} }}" for edge in edges)
        return f"{reached} {self.typed(x, type_)}".strip()

    def neighbourhoods(
        self, key: str, item: str, key_type: int, relation: int, type_: int
    ) -> tuple[str, str]:
        """The patterns of `Graph.neighbourhoods`: one for its keys, and one for those with their items."""
        keyed, tally, target = self.typed(key, key_type), self.variable(), self.variable()
        keys = f"{self.edge(key, relation, target)} {keyed}"
        items = f"{self.edge(key, relation, item)} {keyed} {self.typed(item, type_)}"
        if not len(self.kb.tallies(relation)[0]):
            return keys, items
        own, other = (TALLY[0], TALLY[2])[:: -1 if relation & 1 else 1]
        copy = f"{tally} <{own}> {key} ; <{TALLY[1]}> {self.node(self.kb.relation_node(relation))} . {keyed}"
        counted = f"{copy} {tally} <{other}> {target} . {self.typed(target, type_)} BIND({tally} AS {item})"
        return f"{{ {keys} }} UNION {{ {copy} }}", f"{{ {items} }} UNION {{ {counted} }}"


class Block:
    """A pattern that is being written."""

    def __init__(self, query: Query, *clauses: str) -> None:
        self.query, self.kb, self._clauses = query, query.kb, list(clauses)

    def __str__(self) -> str:
        return " ".join(filter(None, self._clauses))

    def add(self, clause: str) -> None:
        self._clauses.append(clause)

    def bind(self, expression: str) -> str:
        """A new variable, which stays unbound where the expression fails."""
        self.add(f"BIND({expression} AS {(name := self.query.variable())})")
        return name

    def walk(self, start: str, path: Path) -> Cell:
        """Has a solution for each route along the path."""
        for relation in path:
            self.add(self.query.edge(start, relation, start := self.query.variable()))
        via = path[-1] if path else None
        return Cell(start, Column("", self.kb.edges(-1 if via is None else via)[1], via))

    def end(self, rows: Rows, path: Path) -> Cell:
        """Where a path leads from the member, or what `*` stands for."""
        return self.walk(rows.member, path) if path else rows.subject

    def each(self, keys: Iterable[str], total: str, pattern: object, otherwise: str = NONE) -> str:
        """Joins an aggregate of a pattern that shares the keys."""
        name = self.query.variable()
        self.add(f"OPTIONAL {aggregate({name: total}, pattern, keys)}")
        return self.bind(f"COALESCE({name}, {otherwise})")

    def sizes(self, rows: Rows) -> str:
        """Joins the size of each row's group."""
        return self.each(rows.identity, "COUNT(*)", rows.items.pattern, "0")
