"""Columns and joins as paths in the graph of a database."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import Path
from metakbqa.kb.catalog import TableInfo
from metakbqa.kb.text import fold
from scripts.gold.sql_query import Column, Select, UntranslatableError, clause_columns

CROSSED = "a join lacks its condition"


def backwards(path: Path) -> Path:
    return tuple(relation ^ 1 for relation in reversed(path))


def is_single(path: Path) -> bool:
    """Whether it leads to at most one row: only foreign keys that are followed backwards fan out."""
    return not any(relation & 1 for relation in path)


def cancelled(path: Path) -> Path:
    """Without any step to a referring row that leads straight back."""
    steps: list[int] = []
    for relation in path:
        if steps and steps[-1] & 1 and steps[-1] ^ 1 == relation:
            steps.pop()
        else:
            steps.append(relation)
    return tuple(steps)


class Database:
    """A graph, with what its relations were as tables."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.kb = graph, graph.kb
        self.tables = {table.name: table for table in graph.kb.tables}
        self.spellings = cache(self._spellings)
        self.columns: dict[int, tuple[TableInfo, str]] = {}
        self._direct: dict[int, tuple[int, int]] = {}  # from the step into a link table: out, and across
        for table in self.tables.values():
            self.columns |= {self.relation(f"{table.name}.{name}"): (table, name) for name in table.columns}
            if table.direct:
                first, second = (self.relation(key.relation) for key in table.foreign_keys)
                direct = self.relation(table.direct)
                self._direct |= {first ^ 1: (second, direct), second ^ 1: (first, direct ^ 1)}

    def relation(self, name: str) -> int:
        if (relation := self.kb.relation(self.kb.find(name))) < 0:
            raise UntranslatableError("a column that the graph lacks")
        return int(relation)

    def chain(self, table: str, column: str, composite: bool = False) -> list[tuple[Path, str, str]]:
        """A column, and each column that it refers to in turn, with the path to that one's row.

        The columns of a composite foreign key keep their own values, so only joins follow those.
        """
        found: list[tuple[Path, str, str]] = [((), table, column)]
        for path, name, own in found:
            keys = self.tables[name].foreign_keys
            keys = tuple(key for key in keys if own in key.columns and (composite or len(key.columns) == 1))
            for key in keys if composite else keys[:1]:
                if (step := self.relation(key.relation)) not in path:
                    found.append(((*path, step), key.table, key.targets[key.columns.index(own)]))
        return found

    def is_unique(self, column: Column) -> bool:
        table = self.tables[column.table]
        nodes = self.graph.walk(
            self.kb.members(self.kb.find(table.name)), self.to_value(table.name, column.name)
        )[1]
        return len(set(nodes.tolist())) == len(nodes)

    def to_value(self, table: str, column: str) -> Path:
        path, table, column = self.chain(table, column)[-1]
        return (*path, self.relation(f"{table}.{column}"))

    def link(self, left: Column, right: Column) -> Path | None:
        """From one's rows to the other's where the two are equal, if foreign keys say so."""
        paths = [
            own + backwards(other)
            for own, *end in self.chain(left.table, left.name, composite=True)
            for other, *same in self.chain(right.table, right.name, composite=True)
            if end == same
        ]
        return min(paths, key=len, default=None) or None

    def shortened(self, path: Path) -> Path:
        """With direct relations across link tables. A path that ends in one goes on to its other side."""
        steps, at = [], 0
        while at < len(path):
            onward, direct = self._direct.get(path[at], (None, 0))
            crosses = onward is not None and path[at + 1 : at + 2] in ((onward,), ())
            steps.append(direct if crosses else path[at])
            at += 1 + crosses
        return tuple(steps)

    def _spellings(self, relation: int) -> dict[str, list[int]]:
        """A column's values, by their text without case or padding."""
        found: dict[str, list[int]] = {}
        for node in sorted(set(self.kb.edges(relation)[1].tolist())):
            found.setdefault(fold(self.kb.id(node).strip()), []).append(node)
        return found

    def identifies(self, relations: Iterable[int]) -> bool:
        """Whether columns of one table stand for its rows: its key, its label, or what others refer to."""
        found = [self.columns[relation] for relation in relations]
        table, names = found[0][0], {name for _, name in found}
        referred = [k.targets for t in self.tables.values() for k in t.foreign_keys if k.table == table.name]
        return any(columns and names.issuperset(columns) for columns in (table.key, table.label, *referred))


@dataclass(frozen=True)
class Root:
    """The table that a query starts from, and the way from it to each of the query's aliases."""

    db: Database
    table: str
    routes: Mapping[str, Path]

    def path(self, column: Column) -> Path:
        route = self.routes[column.alias]
        return cancelled(route if column.name == "*" else route + self.db.to_value(column.table, column.name))

    def follows(self, left: Column, right: Column) -> bool:
        """Whether the routes make two joined columns equal. A join that closes a circle is a condition."""
        near, far, link = self.routes[left.alias], self.routes[right.alias], self.db.link(left, right)
        return link is not None and (
            cancelled(near + link) == far or cancelled(far + backwards(link)) == near
        )

    @property
    def is_finest(self) -> bool:
        """Whether each of its rows is at most one row of the join."""
        return all(map(is_single, self.routes.values()))


def _links(db: Database, select: Select) -> dict[tuple[str, str], Path]:
    links: dict[tuple[str, str], Path] = {}
    for left, right in select.joins:
        if path := db.link(left, right):
            links.setdefault((left.alias, right.alias), path)
            links.setdefault((right.alias, left.alias), backwards(path))
    return links


def routes_from(db: Database, select: Select, alias: str) -> dict[str, Path]:
    """To each alias that foreign keys lead to."""
    links, routes, pending = _links(db, select), {alias: Path()}, [alias]
    for near in pending:
        for (start, far), path in links.items():
            if start == near and far not in routes:
                routes[far] = cancelled(routes[near] + path)
                pending.append(far)
    return routes


def root_at(db: Database, select: Select, alias: str) -> Root:
    routes = routes_from(db, select, alias)
    if len(routes) < len(select.tables):
        ties = [{column.alias for column in clause_columns(clause)} for clause in select.where]
        if len(select.joins) + 1 >= len(select.tables):
            raise UntranslatableError("a join that is no foreign key")
        raise UntranslatableError(
            "a join on OR or an inequality" if any(len(t) > 1 for t in ties) else CROSSED
        )
    return Root(db, dict(select.tables)[alias], routes)


def root_of(db: Database, select: Select, column: Column) -> Root:
    """At the table that holds a column's values, which for a foreign key need not be in the query."""
    root = root_at(db, select, column.alias)
    path, table, _ = db.chain(column.table, column.name)[-1]
    return Root(
        db, table, {alias: cancelled(backwards(path) + route) for alias, route in root.routes.items()}
    )
