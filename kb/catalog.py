"""What a store remembers of the tables that it was imported from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class ForeignKey:
    """The `columns` of one table hold values of the `targets` of `table`. `relation` leads to its rows."""

    relation: str
    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...]
    inferred: bool


@dataclass(frozen=True)
class TableInfo:
    """`name` is the type's id, and a column's relation is `name.column`. Without a key, rows are numbered.

    `direct` is the relation that a table of two foreign keys also is, from the first's row to the second's.
    """

    name: str
    rows: int
    key: tuple[str, ...]
    label: tuple[str, ...]
    columns: tuple[str, ...]
    foreign_keys: tuple[ForeignKey, ...]
    direct: str | None
    key_inferred: bool


def _tuples(record: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in record.items()}


def table_info(record: Mapping[str, Any]) -> TableInfo:
    """From its form in a manifest."""
    fields = _tuples(record)
    fields["foreign_keys"] = tuple(ForeignKey(**_tuples(key)) for key in record["foreign_keys"])
    return TableInfo(**fields)


def described(table: TableInfo) -> list[str]:
    """A line for the table, and one for each relation between rows."""
    key = f"key {', '.join(table.key)}{' (inferred)' * table.key_inferred}" if table.key else "no key"
    label = f"label {', '.join(table.label)}" if table.label else "no label"
    lines = [f"{table.name}: {table.rows:,} row{'s' * (table.rows != 1)}; {key}; {label}"]
    for foreign in table.foreign_keys:
        target = f"{foreign.table}.{', '.join(foreign.targets)}"
        lines.append(f"  {', '.join(foreign.columns)} -> {target}{' (inferred)' * foreign.inferred}")
    return lines + [f"  also the relation {table.direct}"] * bool(table.direct)
