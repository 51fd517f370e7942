"""Queries on the synthetic shop database: python -m benchmarks.speed_queries WORK [--rows N ...]

Joins, groups and top-k, against SQLite with an index on every key and against DuckDB, each on one thread.
Times are CPU seconds, from the text of a query to its rows. The first run of ours also builds its indexes.
"""

import argparse
import json
import math
import sqlite3
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from benchmarks.speed_tables import ROWS, shop
from benchmarks.workbench import Figures, command
from metakbqa.answering.interpreter import Interpreter

Rows = Sequence[Sequence[Any]]
_CUSTOMERS = "JOIN customers c ON c.id = o.customer_id"
_PRODUCTS = "JOIN products p ON p.id = o.product_id"
QUERIES = {
    "join, sum": (
        "All(orders) Filter(customer / country, =, Peru) Sum(amount)",
        f"SELECT SUM(amount) FROM orders o {_CUSTOMERS} WHERE country = 'Peru'",
    ),
    "two joins, count": (
        "All(orders) Filter(customer / age, >, 60) Filter(product / price, <, 100) Count",
        f"SELECT COUNT(*) FROM orders o {_CUSTOMERS} {_PRODUCTS} WHERE age > 60 AND price < 100",
    ),
    "semi-join": (
        "All(customers) Filter(-customer / amount, >, 4400) Count",
        "SELECT COUNT(*) FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE amount > 4400)",
    ),
    "join by value": (
        "All(orders) All(products) Filter(category, =, toys) Show(price) Match(amount, =) Count",
        "SELECT COUNT(*) FROM orders WHERE amount IN (SELECT price FROM products WHERE category = 'toys')",
    ),
    "anti-join": (
        "All(customers) Lacks(-customer) Count",
        "SELECT COUNT(*) FROM customers c WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customer_id = c.id)",
    ),
    "group": (
        "All(orders) Group(status) Per(*, count) Per(amount, average)",
        "SELECT status, COUNT(*), AVG(amount) FROM orders GROUP BY status",
    ),
    "group by year": (
        "All(orders) Show(date) Part(year) Group(*) Per(amount, sum)",
        "SELECT CAST(SUBSTR(date, 1, 4) AS INTEGER), SUM(amount) FROM orders GROUP BY 1",
    ),
    "join, group": (
        "All(orders) Group(product / category) Per(amount, sum)",
        f"SELECT category, SUM(amount) FROM orders o {_PRODUCTS} GROUP BY category",
    ),
    "two joins, two keys": (
        "All(orders) Group(customer / country) Group(product / category) Per(quantity, sum)",
        f"SELECT country, category, SUM(quantity) FROM orders o {_CUSTOMERS} {_PRODUCTS} GROUP BY 1, 2",
    ),
    "top-k": (
        "All(orders) Sort(amount, descending) Top(10) Show(id) Show(amount)",
        "SELECT id, amount FROM orders ORDER BY amount DESC, id LIMIT 10",
    ),
    "top-k by text": (
        "All(customers) Sort(name, ascending) Top(10) Show(id) Show(name)",
        "SELECT id, name FROM customers ORDER BY name, id LIMIT 10",
    ),
    "top-k by count": (
        "All(products) Per(-product, count) Sort(*, descending) Top(10) Show(name)",
        f"SELECT name FROM orders o {_PRODUCTS} GROUP BY p.id, name ORDER BY COUNT(*) DESC, p.id LIMIT 10",
    ),
    "top-k by sum": (
        "All(customers) Per(-customer / amount, sum) Sort(*, descending) Top(10) Show(name)",
        f"SELECT name FROM orders o {_CUSTOMERS} GROUP BY c.id, name ORDER BY SUM(amount) DESC LIMIT 10",
    ),
}


def _cpu(work: Callable[[], Rows], tries: int = 1) -> tuple[float, Rows]:
    times = []
    for _ in range(tries):
        start, rows = time.process_time(), work()
        times.append(time.process_time() - start)
    return max(min(times), 1e-6), rows  # the clock may not tick for a small query


def _peak_mb(work: Callable[[], Rows]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def agree(ours: Rows, theirs: Rows, ordered: bool) -> bool:
    """Our sums are exact, and theirs are sums of floats."""
    ours, theirs = (rows if ordered else sorted(map(tuple, rows)) for rows in (ours, theirs))
    return len(ours) == len(theirs) > 0 and all(
        a == b or (isinstance(b, float) and math.isclose(a, b, rel_tol=1e-9))
        for pair in zip(ours, theirs, strict=True)
        for a, b in zip(*pair, strict=True)
    )


def _in_duckdb(database: sqlite3.Connection) -> Any:
    import duckdb  # which the tests of these queries do without

    duck = duckdb.connect(config={"threads": 1})
    for name in ("customers", "products", "orders"):
        cursor, parts = database.execute(f"SELECT * FROM {name}"), []
        while rows := cursor.fetchmany(200_000):
            parts.append(
                pa.table(list(zip(*rows, strict=True)), [column[0] for column in cursor.description])
            )
        duck.from_arrow(pa.concat_tables(parts)).create(name)
    return duck


def _our_rows(interpreter: Interpreter, program: str) -> Rows:
    return interpreter.result(program).rows()


def _their_rows(database: Any, sql: str) -> Rows:
    return list(database.execute(sql).fetchall())


def queries(work: Path, rows: int = ROWS, tries: int = 3) -> Iterator[tuple[str, Figures]]:
    path, store = shop(work, rows), work / f"shop-{rows}"
    if not store.exists():
        command("kb", "import", path, "--out", store)
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.executescript("PRAGMA mmap_size = 2000000000; PRAGMA temp_store = MEMORY")
        duck = _in_duckdb(database)
        for name, (program, sql) in QUERIES.items():
            run = partial(_our_rows, Interpreter(store), program)
            (first, _), (seconds, ours) = _cpu(run), _cpu(run, tries)
            figures = {"first": first, "ours": seconds, "ours_mb": _peak_mb(run)}
            for rival, engine in {"sqlite": database, "duckdb": duck}.items():
                figures[rival], theirs = _cpu(partial(_their_rows, engine, sql), tries)
                assert agree(ours, theirs, "ORDER BY" in sql), (name, rival, ours[:3], theirs[:3])
            yield name, figures | {"sqlite_over_ours": figures["sqlite"] / seconds}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[ROWS // 10, ROWS])
    parser.add_argument("--tries", type=int, default=3, help="of which the fastest counts")
    arguments = parser.parse_args()
    for size in arguments.rows:
        for query, measured in queries(arguments.work, size, arguments.tries):
            rounded = {name: float(f"{figure:.3g}") for name, figure in measured.items()}
            print(json.dumps({"query": query, "rows": size} | rounded), flush=True)
