"""People's questions on graphs that the base model has never seen: python -m benchmarks.people DATA ROW...

DATA holds spider.zip and people.zip. The model gets the graph or the SQLite file alone. Each row prints a
JSON line for each graph, or for all of Spider's dev databases together.
"""

import argparse
import json
import shutil
import sqlite3
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from random import Random
from typing import Any

import metakbqa
from metakbqa import Report
from scripts.gold import spider

UNANSWERABLE = 0.2
Record = dict[str, Any]


def _figures(guessed: Sequence[Report], default: Sequence[Report]) -> dict[str, float]:
    total = Counter[str]()
    for report in default:
        total.update({name: count for name, count in report.record().items() if type(count) is int})
    answerable, given = total["right"] + total["wrong"] + total["declined"], total["right"] + total["wrong"]
    shares = {
        "right of those given": (total["right"], given + total["bluffed"]),
        "answered": (given, answerable),
        "right of the sure": (total["sure_and_right"], total["sure"]),
        "sure": (total["sure"], answerable + total["unanswerable"]),
        "declined of the unanswerable": (total["unanswerable"] - total["bluffed"], total["unanswerable"]),
        "accuracy with --guess": (sum(report.right for report in guessed), answerable * bool(guessed)),
    }
    found = {name: round(100 * part / whole, 1) for name, (part, whole) in shares.items() if whole}
    return {"questions": answerable + total["unanswerable"], **found}


def _scored(cases: Sequence[tuple[Path, Any]], guess: bool = True) -> dict[str, float]:
    runs = [(metakbqa.load(kb=kb), data) for kb, data in cases]
    guessed = [run.evaluate(data, guess=True) for run, data in runs if guess]
    return _figures(guessed, [run.evaluate(data) for run, data in runs])


def _dev(data: Path) -> dict[str, list[Record]]:
    found = defaultdict(list)
    for record in spider.records(data, "dev"):
        found[record["db"]].append(record | {"answer": record["rows"]})
    return found


def spider_dev(data: Path, scratch: Path) -> Iterator[Record]:
    yield _scored([(spider.database(data, db), records) for db, records in _dev(data).items()])


def _without_column(data: Path, record: Record, scratch: Path, random: Random) -> Path | None:
    """A copy of the database without one of the plain columns that the question's program needs."""
    example = spider.example(data, record)
    kb = example.graph.kb
    needed = {kb.id(kb.relation_node(r)) for action in example.program or () for r in action.relations}
    plain = [
        (table.name, column)
        for table in kb.tables
        for column in table.columns
        if f"{table.name}.{column}" in needed
        and column not in (*table.key, *(name for key in table.foreign_keys for name in key.columns))
    ]
    if not plain:
        return None
    table, column = (name.replace('"', '""') for name in random.choice(plain))
    copy = Path(shutil.copy(spider.database(data, record["db"]), scratch / f"{record['id']}.sqlite"))
    try:
        with closing(sqlite3.connect(copy)) as connection:
            connection.execute(f'ALTER TABLE "{table}" DROP COLUMN "{column}"')
    except sqlite3.OperationalError:  # an index or a constraint needs it
        return None
    return copy


def unanswerable(data: Path, scratch: Path) -> Iterator[Record]:
    """Two in three of the fifth lose a column, if they need one. The others go to another database."""
    by_db, random = _dev(data), Random(0)
    cases: dict[Path, list[Record]] = defaultdict(list)
    for db, records in by_db.items():
        for record in records:
            path: Path | None = spider.database(data, db)
            if random.random() < UNANSWERABLE:
                path = _without_column(data, record, scratch, random) if random.random() < 2 / 3 else None
                record = {"question": record["question"], "answer": None}
            cases[path or spider.database(data, random.choice(sorted(by_db.keys() - {db})))].append(record)
    yield _scored(list(cases.items()), guess=False)


def _graphs(data: Path, scratch: Path, prefix: str) -> Iterator[Record]:
    with zipfile.ZipFile(data / "people.zip") as archive:
        archive.extractall(scratch)
    for folder in sorted(scratch.glob(f"{prefix}*")):
        yield {"graph": folder.name, **_scored([(folder / "kb.ttl", folder / "test.jsonl")])}


def geoquery(data: Path, scratch: Path) -> Iterator[Record]:
    yield from _graphs(data, scratch, "geoquery")


def overnight(data: Path, scratch: Path) -> Iterator[Record]:
    yield from (domains := list(_graphs(data, scratch, "overnight")))
    means = {name: round(sum(d[name] for d in domains) / len(domains), 1) for name in list(domains[0])[2:]}
    yield {"graph": "the mean of the domains", **means}


ROWS = {"spider": spider_dev, "unanswerable": unanswerable, "geoquery": geoquery, "overnight": overnight}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("rows", nargs="*", help=", ".join(ROWS))
    arguments = parser.parse_args()
    for row in arguments.rows or ROWS:
        with tempfile.TemporaryDirectory() as folder:
            for figures in ROWS[row](arguments.data, Path(folder)):
                print(json.dumps({"row": row, **figures}), flush=True)
