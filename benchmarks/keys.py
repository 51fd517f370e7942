"""How well foreign keys are inferred: python -m benchmarks.keys DATA [--errors train|dev]

Imports each database of DATA/spider.zip, checks its row counts, dumps its tables to CSV files, and
compares the foreign keys that are inferred from those with the ones that the database declares.
Any other counts as false, though most are on columns that declare no key, rather than `declared_otherwise`.
"""

import argparse
import csv
import json
import sqlite3
import tempfile
import zipfile
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from metakbqa import import_kb
from metakbqa.kb.store import Store


def dump(database: Path, folder: Path) -> dict[str, int]:
    """Writes a CSV file for each table, and returns their numbers of rows."""
    folder.mkdir()
    counts = {}
    with closing(sqlite3.connect(database)) as connection:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        for (name,) in connection.execute(query).fetchall():
            cursor = connection.execute(f'SELECT * FROM "{name}"')
            rows = cursor.fetchall()
            counts[name] = len(rows)
            with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([[column[0] for column in cursor.description], *rows])
    return counts


def row_counts(kb: Store) -> dict[str, int]:
    return {table.name: len(kb.members(kb.find(table.name))) for table in kb.tables}


def foreign_keys(kb: Store, inferred: bool) -> dict[str, set[str]]:
    """Each key in words, and its columns."""
    return {
        f"{key.relation} -> {key.table}.{', '.join(key.targets)}": {f"{table.name}.{c}" for c in key.columns}
        for table in kb.tables
        for key in table.foreign_keys
        if key.inferred == inferred
    }


def compare(database: bytes) -> tuple[Counter[str], list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        path, folder = Path(scratch, "database.sqlite"), Path(scratch, "dump")
        path.write_bytes(database)
        counts = dump(path, folder)
        original, dumped = import_kb(path, Path(scratch, "a")), import_kb(folder, Path(scratch, "b"))
        declared, inferred = foreign_keys(original, False), foreign_keys(dumped, True)
        missed, false = sorted(declared.keys() - inferred), sorted(inferred.keys() - declared)
        keyed = set[str]().union(*declared.values())
        tally = Counter(
            databases=1,
            with_their_row_counts=int(row_counts(original) == counts),
            dumps_with_their_row_counts=int(row_counts(dumped) == counts),
            added_to_databases=len(foreign_keys(original, True)),
            declared=len(declared),
            inferred=len(inferred),
            right=len(inferred) - len(false),
            declared_otherwise=sum(bool(inferred[key] & keyed) for key in false),
        )
    return tally, [f"missed {key}" for key in missed] + [f"false  {key}" for key in false]


def main(
    data: Path, errors: str | None = None, splits: Sequence[str] = ("train", "dev")
) -> dict[str, Counter[str]]:
    totals = {split: Counter[str]() for split in (*splits, "all")}
    with zipfile.ZipFile(data / "spider.zip") as archive:
        for split in splits:
            for name in sorted(
                {json.loads(line)["db"] for line in archive.read(f"{split}.jsonl").splitlines()}
            ):
                tally, wrong = compare(archive.read(f"databases/{name}.sqlite"))
                totals[split].update(tally)
                totals["all"].update(tally)
                for line in wrong if split == errors else ():
                    print(f"{name}: {line}")
    return totals


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", choices=["train", "dev"], help="list the missed and the false keys")
    for split, total in main(**vars(parser.parse_args())).items():
        found, false = total["right"] / total["declared"], 1 - total["right"] / total["inferred"]
        print(json.dumps({"split": split, **total, "found": round(found, 3), "false": round(false, 3)}))
