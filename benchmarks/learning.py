"""Learning unseen graphs from answers: python -m benchmarks.learning DATA OUT ROW... [--graphs NAME...]

DATA holds people.zip. A number trains on a sample of so many train questions, and `all` on all of them.
`lessons` teaches the base model 20 random ones without training, and `suggested` the 20 that it asks
for among 600. Each gets raw text and answers alone, with the default settings, and is scored on the test
split with `--guess`. It prints a JSON line for each graph and seed. OUT keeps the runs, and reuses them.
"""

import argparse
import json
import time
import zipfile
from pathlib import Path
from random import Random

import metakbqa
from benchmarks import luck
from metakbqa import Question, Run
from metakbqa.algorithms.search import search, widths_up_to
from metakbqa.data.splits import Splits
from metakbqa.model.tasks import tasks_of
from scripts.gold import people

LESSONS, OFFERED, DIAGNOSED = 20, 600, 200


def sample(folder: Path, size: int | None, seed: int) -> list[Question]:
    questions = Splits(folder / "train.jsonl").read()
    return Random(seed).sample(questions, min(size or len(questions), len(questions)))


def _searches(run: Run, data: Path, name: str) -> dict[str, float]:
    """What the first search found for some of the training questions, and what the last one did."""
    pool, base = run.pool, metakbqa.load(kb=run.kb).answerer
    assert pool
    queries = {e.question.id: e.program for e in people.examples(data, name) if e.verdict == people.RIGHT}
    questions = list(map(pool.question, range(len(pool.buffer))))[:DIAGNOSED]
    tasks = tasks_of(base.describer, base.linker.pose_all(questions))
    rounds = {
        "first": search(base.programmer, run.graph, tasks, widths_up_to(run.settings.search.width)),
        "last": list(map(pool.parsed, pool.buffer[:DIAGNOSED])),
    }
    return {
        f"{round_} search: {what}": round(share, 1)
        for round_, found in rounds.items()
        for what, share in luck.shares(run.graph, found, [queries.get(q.id) for q in questions]).items()
    }


def _learned(folder: Path, row: str, seed: int, out: Path) -> Run:
    if row not in ("lessons", "suggested"):
        questions = sample(folder, None if row == "all" else int(row), seed)
        return metakbqa.train(folder / "kb.ttl", questions, out, settings={"seed": seed}, resume=True)
    run = metakbqa.load(out) if out.exists() else metakbqa.start(folder / "kb.ttl", out)
    if not run.lessons:
        offered = sample(folder, OFFERED, seed)
        asked = offered[:LESSONS] if row == "lessons" else [s.question for s in run.suggest(offered, LESSONS)]
        answered = {question.id: question for question in offered}
        run.learn([answered[question.id] for question in asked])
    return run


def main(data: Path, out: Path, rows: list[str], graphs: list[str], seeds: list[int]) -> None:
    with zipfile.ZipFile(data / "people.zip") as archive:
        archive.extractall(out / "data")
    names = [name for name in people.names(data) if any(part in name for part in graphs)]
    for row, seed, name in ((row, seed, name) for row in rows for seed in seeds for name in names):
        start, folder = time.perf_counter(), out / "data" / name
        run = _learned(folder, row, seed, out / f"{name}-{row}-{seed}")
        figures: dict[str, float] = {"seconds": round(time.perf_counter() - start)}
        report = run.evaluate(folder / "test.jsonl", guess=True)
        figures["accuracy"] = round(100 * report.right / len(Splits(folder).read("test")), 1)
        if row == "all":
            figures |= _searches(run, data, name)
        if row == "all" or not seed:
            report = run.evaluate(folder / "test.jsonl")
            figures |= {"right": report.right, "wrong": report.wrong, "declined": report.declined}
        print(json.dumps({"row": row, "graph": name, "seed": seed, **figures}), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("rows", nargs="+", help="a number, all, lessons or suggested")
    parser.add_argument("--graphs", nargs="+", default=[""], help="parts of their names (default: all)")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    main(**vars(parser.parse_args()))
