"""The SPARQL of the actions that make groups and sum them up."""

from metakbqa.envs.language.shapes import NUMBERS, Entities, Mark, Path
from metakbqa.envs.language.sparql_rows import (
    NONE,
    Block,
    Cell,
    Items,
    Query,
    Rows,
    aggregate,
    is_there,
    select,
)
from metakbqa.envs.language.sparql_values import number, read, summary
from metakbqa.envs.language.tables import Column


def select_all_query(query: Query, *given: Rows | int) -> Rows:
    earlier = given[0] if isinstance(given[0], Rows) else None
    key, item = (earlier.member, earlier.items.item) if earlier else (query.variable(), query.variable())
    keys, items = query.neighbourhoods(key, item, *(arg for arg in given if isinstance(arg, int)))
    if earlier:
        keys, items = f"{earlier.pattern} UNION {{ {keys} }}", f"{earlier.items.pattern} UNION {{ {items} }}"
    return Rows(select([key], keys), key, groups=Items(select([key, item], items), item, (item,)))


def group_query(query: Query, top: Rows, path: Path) -> Rows:
    keys: tuple[str, ...]
    if not path:
        block, (key, column) = Block(query, top.pattern), top.subject
        block.add(f"FILTER({is_there(key)})")
        is_number = not column.holds_nodes and top.table.shape.subject is NUMBERS
        keys = (read(block, top.subject).key if is_number else block.bind(key),)  # 1 and 1.0 are one key
        groups = Items("", top.member, (*top.identity, top.member))
        member = keys[0] if column.holds_nodes else block.bind(NONE)
    elif top.table.shape.mark is Mark.GROUPED:
        block, groups, member = Block(query, top.pattern, top.items.pattern), top.items, top.member
        keys = (*top.identity, block.walk(groups.item, path).name)
    else:
        block, groups = Block(query, top.nodes), Items("", top.member, (top.member,))
        keys = (member := block.walk(top.member, path).name,)
    groups = groups._replace(pattern=select([*keys, *groups.identity], block))
    return Rows(select([member, *keys], block), member, keys, groups)


def collect_query(query: Query, top: Rows, other: Rows, path: Path) -> Rows:
    block = Block(query, top.nodes)
    item = block.bind(block.walk(top.member, path).name)
    found = f"{{ {block} }} {select([f'({other.member} AS {item})'], other.nodes)}"
    return Rows(top.nodes, top.member, groups=Items(select([top.member, item], found), item, (item,)))


def per_query(query: Query, top: Rows, path: Path, function: str) -> Rows:
    block, table = Block(query), top.table
    routes = Block(query, top.groups.pattern if top.groups else "")
    keys = top.identity if top.groups else (top.member,)
    if path:
        cell = routes.walk(top.groups.item if top.groups else top.member, path)
    else:
        assert table.groups is not None and table.shape.items is not None
        nodes = table.groups.items
        cell = Cell(top.items.item, Column("", nodes[nodes < query.kb.size], table.shape.items.via))
    if function != "count":
        column = summary(routes, cell, function, block, keys)
    else:
        column = block.each(keys, f"COUNT(DISTINCT {cell.name})", routes, "0") if path else block.sizes(top)
    return top.where(block, columns=(*top.columns, column))


def _over_sizes(query: Query, top: Rows, test: str, **totals: str) -> Rows:
    """The rows whose group's size `{n}` passes a test on aggregates over the sizes of all groups."""
    block, everyone = Block(query), Block(query, select([top.member, *top.identity], top.pattern))
    own, each = block.sizes(top), everyone.sizes(top)
    names = {name: query.variable() for name in totals}
    if totals:
        block.add(
            aggregate({names[name]: total.replace("{n}", each) for name, total in totals.items()}, everyone)
        )
    return top.where(f"{block} FILTER({test.format(n=own, **names)})")


def extreme_query(query: Query, top: Rows, function: str) -> Rows:
    return _over_sizes(query, top, "{n} = {x}", x=f"{function}({{n}})")


def compare_query(query: Query, top: Rows, sign: str, x: Entities | float) -> Rows:
    other = number(x) if isinstance(x, float) else "{x}"
    totals = {} if isinstance(x, float) else {"x": f"MAX(IF({query.is_one_of(top.member, x)}, {{n}}, 0))"}
    if sign != "~":
        return _over_sizes(query, top, f"{{n}} {sign} {other}", **totals)
    gap = f"ABS(({{n}} - {other}) * {{size}})"
    around = f"IF({{n}} = {other}, 0, {gap} * {gap}) < ({{size}} * {{squares}}) - ({{sum}} * {{sum}})"
    return _over_sizes(
        query, top, around, size="COUNT(*)", sum="SUM({n})", squares="SUM({n} * {n})", **totals
    )
