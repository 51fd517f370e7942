"""Speed on a synthetic shop database: python -m benchmarks.speed_tables WORK [--rows N]"""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.workbench import Figures
from metakbqa.kb.store import Store

ROWS = 5_000_000
SCHEMA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, age INTEGER);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price REAL);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, product_id INTEGER REFERENCES products,
    quantity INTEGER, amount REAL, date DATE, status TEXT
);
"""
INDEXES = """
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX orders_by_product ON orders (product_id);
"""
COUNTRIES = (
    "Brazil Canada Chile Egypt France Germany India Italy Japan Kenya Mexico Norway Peru Spain".split()
)
CATEGORIES = "books clothes food furniture games garden music phones shoes sports tools toys".split()
STATUSES = "cancelled delivered paid returned shipped".split()
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"]


def write_shop(path: Path, rows: int = ROWS, seed: int = 0) -> Path:
    """Of the rows, 9% are customers, 1% products and 90% orders. Every key has an index."""
    random = np.random.default_rng(seed)
    customers, products = max(rows * 9 // 100, 1), max(rows // 100, 1)
    orders = rows - customers - products

    def drawn(choices: list[str], size: int) -> list[str]:
        return list(np.array(choices, object)[random.integers(len(choices), size=size)])

    def names(size: int) -> list[str]:
        parts = zip(*(drawn(SYLLABLES, size) for _ in range(5)), strict=True)
        return [f"{a}{b} {c}{d}{e}".title() for a, b, c, d, e in parts]

    prices, quantities = random.integers(100, 50_000, products), random.integers(1, 10, orders)
    bought = (products * random.random(orders) ** 2).astype(int)  # a few products sell most
    days = np.arange("2015-01-01", "2025-01-01", dtype="datetime64[D]").astype(str).tolist()
    tables = {
        "customers": [
            names(customers),
            drawn(COUNTRIES, customers),
            random.integers(18, 90, customers).tolist(),
        ],
        "products": [names(products), drawn(CATEGORIES, products), (prices / 100).tolist()],
        "orders": [
            random.integers(1, customers + 1, orders).tolist(),
            (bought + 1).tolist(),
            quantities.tolist(),
            (prices[bought] * quantities / 100).tolist(),
            drawn(days, orders),
            drawn(STATUSES, orders),
        ],
    }
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(SCHEMA)
        for name, columns in tables.items():
            insert = f"INSERT INTO {name} VALUES (NULL{', ?' * len(columns)})"
            database.executemany(insert, zip(*columns, strict=True))
        database.executescript(INDEXES)
    return path


def shop(work: Path, rows: int = ROWS) -> Path:
    """The database in `work`, written on first use."""
    path = work / f"shop-{rows}.sqlite"
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        # In a process of its own, since a child's peak memory starts at that of its parent.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_shop, path.with_suffix(".partial"), rows).result().rename(path)
    return path


def _cost(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and peak GB of a Python process. Unlike the clock's, they hold on a busy machine."""
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def table_import(work: Path, rows: int = ROWS) -> Figures:
    """`kb import` against Python's sqlite3, which fetches all the rows, or scans them and keeps none."""
    path, out = shop(work, rows), work / f"shop-{rows}"
    names = ["customers", "products", "orders"]
    opening = (
        f"import collections, os, sqlite3; db = sqlite3.connect({str(path)!r}); "
        f"tables = [db.execute('SELECT * FROM ' + name) for name in {names}]"
    )
    fetch = _cost("-c", f"{opening}; rows = [table.fetchall() for table in tables]; os._exit(0)")
    scan = _cost("-c", f"{opening}; [collections.deque(table, 0) for table in tables]")
    seconds, peak_gb = _cost("-m", "metakbqa", "kb", "import", path, "--out", out, "--overwrite")
    kb = Store(out)
    assert sum(len(kb.members(type_)) for type_ in kb.types) == rows
    return {
        "rows": rows,
        "triples": kb.summary()["triples"],
        "store_gb": kb.summary()["bytes"] / 1e9,
        "cpu_seconds": seconds,
        "peak_gb": peak_gb,
        "fetch_cpu_seconds": fetch[0],
        "fetch_peak_gb": fetch[1],
        "ours_over_fetch": seconds / fetch[0],
        "scan_cpu_seconds": scan[0],
        "ours_over_scan": seconds / scan[0],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", type=int, default=ROWS)
    figures = table_import(**vars(parser.parse_args()))
    print(json.dumps({name: float(f"{figure:.4g}") for name, figure in figures.items()}))
