"""Spider's questions with programs. `python -m scripts.gold.spider DATA` says how many are right."""

import argparse
import json
import os
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.rewards import Gold
from metakbqa.kb.opening import cache_folder, open_kb
from scripts.gold.sql_outputs import ONLY_BARE
from scripts.gold.sql_paths import CROSSED
from scripts.gold.sql_quirks import QUIRKS
from scripts.gold.sql_verdicts import RIGHT, Judge

SPLITS = ("train", "dev")
GOLD_QUIRKS = QUIRKS | {CROSSED, ONLY_BARE}


class SpiderExample(NamedTuple):
    """`verdict` is "right", or else a short cause. There is a program wherever a faithful one is legal."""

    db: str
    graph: Graph
    question: str
    gold: Gold
    program: Program | None
    verdict: str


def database(data: Path, db: str) -> Path:
    with zipfile.ZipFile(data / "spider.zip") as archive:
        member = archive.getinfo(f"databases/{db}.sqlite")
        path = cache_folder() / "spider" / f"{db}-{member.CRC:08x}.sqlite"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}")  # another process may be unpacking it too
            partial.write_bytes(archive.read(member))
            partial.replace(path)
    return path


@cache
def _judge(data: Path, db: str) -> Judge:
    return Judge(Graph(open_kb(path := database(data, db))), path)


def records(data: Path, split: str) -> list[dict[str, Any]]:
    with zipfile.ZipFile(data / "spider.zip") as archive:
        return [json.loads(line) for line in archive.read(f"{split}.jsonl").splitlines()]


def example(data: Path, record: dict[str, Any]) -> SpiderExample:
    judge, question = _judge(data, record["db"]), record["question"]
    gold = Gold(judge.index, tuple(map(tuple, record["rows"])), record["ordered"])
    return SpiderExample(
        record["db"], judge.graph, question, gold, *judge.translate(question, record["sql"], gold)
    )


def examples(data: Path, split: str, wanted: Callable[[str], bool] = bool) -> Iterator[SpiderExample]:
    """Of the databases that are wanted."""
    return (example(data, record) for record in records(data, split) if wanted(record["db"]))


def _report(data: Path, split: str, shown: str | None) -> None:
    verdicts, cut, programs = Counter[str](), 0, 0
    for record in records(data, split):
        db, graph, question, gold, program, verdict = example(data, record)
        verdicts[verdict] += 1
        programs += program is not None
        if verdict != RIGHT and program:
            cut += _judge(data, db).is_right_when_cut(question, record["sql"], gold)
        if shown and shown in verdict:
            text = Syntax(graph).format(program, labels=True) if program else "no program"
            print(f"{record['id']} ({db}): {verdict}", question, record["sql"], text, sep="\n    ")

    def line(name: str, count: int) -> None:
        print(f"{count:7,} {count / verdicts.total():6.1%}  {name}")

    print(f"{split}: {verdicts.total():,} questions")
    line("have a program", programs)
    line(RIGHT, verdicts[RIGHT])
    line(f"right, with the {cut} that need Sort Top(1) for LIMIT 1", verdicts[RIGHT] + cut)
    for title, is_quirk in (("quirks of the gold", True), ("other causes", False)):
        causes = [(c, n) for c, n in verdicts.most_common() if c != RIGHT and (c in GOLD_QUIRKS) == is_quirk]
        line(title, sum(count for _, count in causes))
        for cause, count in causes:
            line(f"  {cause}", count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds spider.zip")
    parser.add_argument("--show", metavar="CAUSE", help="print the questions whose verdict contains this")
    args = parser.parse_args()
    if not (args.data / "spider.zip").is_file():
        parser.error(f"{args.data} holds no spider.zip")
    for split in SPLITS:
        _report(args.data, split, args.show)


if __name__ == "__main__":
    main()
