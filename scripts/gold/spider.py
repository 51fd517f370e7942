"""Spider's questions with programs. `python -m scripts.gold.spider DATA` says how many are right."""

import argparse
import json
import os
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.rewards import Gold
from metakbqa.kb.opening import cache_folder, open_kb
from scripts.gold.sql_verdicts import RIGHT, Judge

SPLITS = ("train", "dev")


class SpiderExample(NamedTuple):
    """`verdict` is "right", or else a short cause. There is a program wherever a faithful one is legal."""

    db: str
    graph: Graph
    question: str
    gold: Gold
    program: Program | None
    verdict: str


@cache
def _judge(data: Path, db: str) -> Judge:
    with zipfile.ZipFile(data / "spider.zip") as archive:
        member = archive.getinfo(f"databases/{db}.sqlite")
        path = cache_folder() / "spider" / f"{db}-{member.CRC:08x}.sqlite"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}")  # another process may be unpacking it too
            partial.write_bytes(archive.read(member))
            partial.replace(path)
    return Judge(Graph(open_kb(path)), path)


def records(data: Path, split: str) -> list[dict[str, Any]]:
    with zipfile.ZipFile(data / "spider.zip") as archive:
        return [json.loads(line) for line in archive.read(f"{split}.jsonl").splitlines()]


def example(data: Path, record: dict[str, Any]) -> SpiderExample:
    judge, question = _judge(data, record["db"]), record["question"]
    gold = Gold(judge.index, tuple(map(tuple, record["rows"])), record["ordered"])
    return SpiderExample(
        record["db"], judge.graph, question, gold, *judge.translate(question, record["sql"], gold)
    )


def examples(data: Path, split: str) -> Iterator[SpiderExample]:
    return (example(data, record) for record in records(data, split))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds spider.zip")
    args = parser.parse_args()
    for split in SPLITS:
        print(Counter(e.verdict for e in examples(args.data, split)).most_common())


if __name__ == "__main__":
    main()
