"""All that follows a query's conditions: groups, ranks and columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.shapes import Path
from metakbqa.kb.relational.naming import terms
from metakbqa.kb.store import ANY
from scripts.gold.sql_paths import Root
from scripts.gold.sql_query import (
    Aggregate,
    Arithmetic,
    Column,
    Select,
    Term,
    UntranslatableError,
    columns_in,
    is_aggregated,
)
from scripts.gold.sql_steps import Context, Variant, step

ONLY_BARE = "only bare columns of groups are selected"


@dataclass(frozen=True)
class View:
    """A program's members: the root's rows, what `via` leads to from them, or the values of `keys`."""

    context: Context
    root: Root
    via: Path = ()
    keys: tuple[Path, ...] = ()

    @property
    def grouping(self) -> Program:
        return sum((step("Group", path) for path in self.keys or (self.via,) if path), ())

    def path(self, column: Column) -> Path | None:
        """From the members, unless a group has many values of it."""
        path = self.root.path(column)
        if self.keys:
            return () if path in self.keys else None
        return path[len(self.via) :] if path[: len(self.via)] == self.via else None

    def counted(self, column: Column) -> Path:
        """What count(DISTINCT) counts: the entities, where the column is their key."""
        path = self.root.path(column)
        table, name = self.context.db.columns[path[-1]]
        is_key = table.key == (name,) or len(self.context.db.chain(column.table, column.name)) > 1
        return path[:-1] if is_key else path

    def column(self, term: Term) -> Program:
        """Adds a column."""
        if isinstance(term, Arithmetic):
            return self.column(term.left) + self.column(term.right) + step("Calculate", term.sign)
        if isinstance(term, Column):
            if (path := self.path(term)) is None:
                raise UntranslatableError("a bare column in arithmetic")
            return step("Show", path)
        if not self.grouping or not isinstance(term.of, Column | None):
            raise UntranslatableError("an aggregate of something computed, or without groups")
        if term.of is None or (term.function == "count" and not term.distinct):
            return step("Per", (), "count")
        path = self.counted(term.of) if term.function == "count" else self.root.path(term.of)
        return step("Per", path, term.function)

    def operand(self, term: Term) -> tuple[Program, Path]:
        """The path to a term, after the actions that compute it."""
        if not isinstance(term, Column):
            return self.column(term), ()
        if (path := self.path(term)) is None:
            raise UntranslatableError("groups ranked by a bare column")
        return (), path

    def total(self, term: Term) -> Program:
        if isinstance(term, Arithmetic):
            return self.total(term.left) + self.total(term.right) + step("Calculate", term.sign)
        if isinstance(term, Column):
            return ()  # SQLite takes it from any one row
        if term.function == "count":
            path = self.counted(term.of) if term.distinct and isinstance(term.of, Column) else ()
            return followed(path) + step("Count")
        assert term.of is not None
        before, path = self.operand(term.of)
        if term.distinct and term.function in ("sum", "average"):
            before, path = before + step("Follow", path, ANY), ()
        return before + step(term.function.title(), path)


def followed(path: Path) -> Program:
    return step("Follow", path, ANY) if path else ()


def view_of(context: Context, root: Root, select: Select) -> View:
    if not select.group:
        return View(context, root)
    keys = tuple(dict.fromkeys(map(root.path, select.group)))
    terms = (*select.outputs, *(term for term, _ in select.order))
    bare = [path for term in terms if isinstance(term, Column) and (path := root.path(term)) not in keys]
    via = min((key[:-1] for key in keys), key=len)
    own = root.routes[select.group[0].alias]
    is_key = context.db.tables[select.group[0].table].key == tuple(key.name for key in select.group)
    if is_key and own and via[: len(own)] == own and any(path[: len(via)] != via for path in bare):
        return View(context, root, own)  # its key is a foreign key too, which leads past the bare columns
    if via and all(key[: len(via)] == via for key in keys):
        is_entity = context.db.identifies(key[-1] for key in keys if key[:-1] == via)
        is_unique = any(map(context.db.is_unique, select.group))
        is_entity |= is_unique and bool(bare) and all(path[: len(via)] == via for path in bare)
        if (is_entity or is_unique) and is_entity != context.tries(Variant.KEYS):
            return View(context, root, via)
    return View(context, root, keys=keys)


def ranking(view: View, select: Select) -> Program:
    if select.limit is not None and not select.order:
        raise UntranslatableError("LIMIT without an order")
    operands = [(*view.operand(term), descends) for term, descends in select.order]
    if select.limit == 1 and not view.context.tries(Variant.CUT):
        return sum((before + step("Highest" if down else "Lowest", p) for before, p, down in operands), ())
    sorts = (before + step("Sort", p, "descending" if down else "ascending") for before, p, down in operands)
    return sum(sorts, ()) + (step("Top", float(select.limit)) if select.limit is not None else ())


def shown(context: Context, paths: Sequence[Path]) -> Program:
    """Nothing for a lone label that the question does not ask for: the members are shown by it anyway."""
    if len(paths) == 1 == len(paths[0]) and not context.tries(Variant.NAMED):
        table, name = context.db.columns[paths[0][0]]
        asked = "|".join({*terms("name title"), *map(re.escape, terms(name)[-1:])})
        if table.label == (name,) and not re.search(asked, " ".join(terms(context.question))):
            return ()
    return sum((step("Show", path) for path in paths), ())


def _totals(view: View, outputs: Sequence[Term]) -> Program:
    aggregates = [term for term in outputs if not isinstance(term, Column)]
    match aggregates:
        case [Aggregate("min" | "max" as function, Column() as of)] if len(outputs) > 1:
            # SQLite takes the other columns from the row that has the extreme.
            best = step("Highest" if function == "max" else "Lowest", view.root.path(of))
            return best + shown(view.context, list(map(view.root.path, columns_in(*outputs))))
    totals = list(map(view.total, aggregates))
    if len(totals) > 1 and any(total[0].definition.name in ("Follow", "Show") for total in totals):
        raise UntranslatableError("count(DISTINCT) beside another aggregate")
    return sum(totals, ())


def outputs(view: View, select: Select) -> Program:
    terms = select.outputs
    if not select.group and is_aggregated(*terms):
        return _totals(view, terms)
    if stars := [term for term in terms if isinstance(term, Column) and term.name == "*"]:
        if len(terms) > 1 or (path := view.path(stars[0])) is None:
            raise UntranslatableError("* beside other columns")
        return followed(path) + step("Describe")
    if any(isinstance(term, Column) and view.path(term) is None for term in terms):
        functions = [term.function for term in terms if isinstance(term, Aggregate)]
        if functions in (["min"], ["max"]):
            raise UntranslatableError("the row that has each group's extreme")
        if all(isinstance(term, Column) and view.path(term) is None for term in terms):
            raise UntranslatableError(ONLY_BARE)
    # Groups of values show their keys by themselves, and a bare column has no one value to show.
    terms = tuple(term for term in terms if not isinstance(term, Column) or view.path(term))
    if all(isinstance(term, Column) for term in terms):
        return shown(view.context, [view.operand(term)[1] for term in terms])
    return sum(map(view.column, terms), ())
