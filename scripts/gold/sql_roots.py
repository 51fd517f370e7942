"""Which table of a join a program starts from."""

from collections.abc import Sequence

from metakbqa.envs.language.shapes import Path
from scripts.gold.sql_conditions import full_names
from scripts.gold.sql_paths import Root, is_single, root_at
from scripts.gold.sql_query import Select, UntranslatableError, clause_columns, columns_in, is_aggregated
from scripts.gold.sql_steps import Context, Variant


def _tested(context: Context, root: Root, select: Select) -> list[list[Path]]:
    """The paths of each clause."""
    names = full_names(context, root, select.where)
    return [list(map(root.path, clause_columns(c))) for c in select.where if names.get(c) != ()]


def _branch(path: Path) -> Path:
    """The path as far as its first step that fans out."""
    return next((path[: at + 1] for at, relation in enumerate(path) if relation & 1), ())


def is_separable(context: Context, root: Root, select: Select, others: Sequence[Path] = ()) -> bool:
    """Whether no two clauses, nor one of them and `others`, must hold on the same one of many rows."""
    uses = [*_tested(context, root, select), others]
    branches = [branch for paths in uses for branch in set(map(_branch, paths)) if branch]
    return len(branches) == len(set(branches))


def unreached(context: Context, root: Root, select: Select) -> list[Path]:
    """The ends of the join that no condition leads through."""
    routes = [route for route in dict.fromkeys(root.routes.values()) if route]
    tested = [path for paths in _tested(context, root, select) for path in paths]
    keys = list(map(root.path, select.group))
    return [
        route
        for route in routes
        if not any(other != route and other[: len(route)] == route for other in (*routes, *tested, *keys))
    ]


def choose_root(context: Context, select: Select) -> Root:
    roots = [root_at(context.db, select, alias) for alias, _ in select.tables]
    if len(roots) == 1:
        return roots[0]
    terms = (*select.outputs, *(term for term, _ in select.order), *select.group)
    columns = columns_in(*terms, *(condition.term for clause in select.having for condition in clause))
    counts = bool(select.group) or is_aggregated(*terms)
    tested = [column for clause in select.where for column in clause_columns(clause)]
    finest = next((root for root in roots if root.is_finest), None)
    is_needed = finest is not None and (counts or any(len(finest.path(c)) <= 1 for c in columns + tested))

    def rank(root: Root) -> tuple[int, ...]:
        paths = list(map(root.path, columns))
        fans_out = not all(map(is_single, paths))
        is_restricted = all(map(is_single, unreached(context, root, select)))
        if counts:  # the counted rows are those that others are looked up from
            return root is not finest, fans_out, sum(r & 1 for route in root.routes.values() for r in route)
        return root is not finest and is_needed, fans_out, not is_restricted, sum(map(len, paths))

    usable = [root for root in roots if is_separable(context, root, select, list(map(root.path, columns)))]
    if not usable:
        raise UntranslatableError("conditions on the same row, in two directions")
    usable.sort(key=rank)
    return usable[context.tries(Variant.ROOT) and len(usable) > 1]
