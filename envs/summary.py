"""A result in one line, with labels."""

from metakbqa.envs.language.results import Cell, Result
from metakbqa.kb.arrays import Array
from metakbqa.kb.store import Store

SHOWN = 12  # of a long result's rows


def cell_text(cell: Cell) -> str:
    return "" if cell is None else ("no", "yes")[cell] if isinstance(cell, bool) else str(cell)


def _cut(shown: list[str], total: int) -> str:
    return ", ".join(shown) + f", ... ({total:,} in all)" * (total > len(shown)) if total else "(none)"


def listed(kb: Store, nodes: Array, limit: int | None = SHOWN) -> str:
    return _cut(list(map(kb.label, nodes[:limit].tolist())), len(nodes))


def summary(result: Result, limit: int | None = SHOWN) -> str:
    if result.is_set:
        return listed(result.kb, result.nodes, limit)
    if result.table.totals:
        return ", ".join(cell_text(cell) or "(none)" for cell in result.rows()[0])
    rows = [list(map(cell_text, row)) for row in result.rows(limit=limit)]
    return _cut([f"{row[0]}: {' | '.join(row[1:])}" if row[1:] else row[0] for row in rows], len(result))
