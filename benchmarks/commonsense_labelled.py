"""Accuracy with labels: python -m benchmarks.commonsense_labelled DATA WORK [SET...] [--methods M...]

DATA holds `questions/` and `knowledge/`. Each run and its results are kept in WORK, so that a second call
only adds what is missing. A graph method takes over the stage of the `text` run with its seed.
The few-shot methods start from the run at WORK/krl.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from benchmarks.commonsense import paired
from benchmarks.workbench import timed
from metakbqa.commonsense import Item, TrainedChooser, read_items, train
from metakbqa.commonsense.learning.reasoning import GraphLearner

FEW = {"data.train_share": 0.08}
# Each row's method, knowledge, settings, the run that it starts from, and the row that it is compared with.
ROWS: dict[str, tuple[str, list[str], dict[str, Any], str, str]] = {
    "text": ("text", [], {}, "", "text"),
    "ams": ("ams", ["conceptnet", "sentences"], {}, "", "text"),
    "k-adapter": ("k-adapter", ["conceptnet", "sentences"], {}, "", "text"),
    "kagnet": ("kagnet", ["conceptnet"], {}, "text", "text"),
    "hetero": ("hetero", ["conceptnet", "sentences"], {}, "text", "text"),
    "mhgrn": ("mhgrn", ["conceptnet"], {}, "text", "text"),
    "mhgrn-shuffled": ("mhgrn", ["conceptnet"], {"graph.shuffled": True}, "text", "text"),
    "hetero-shuffled": ("hetero", ["conceptnet", "sentences"], {"graph.shuffled": True}, "text", "text"),
    "few-shot": ("text", [], FEW, "", "few-shot"),
    "few-shot-krl": ("text", [], FEW, "krl", "few-shot"),
}


def splits(name: str, questions: Path) -> tuple[list[Item], list[Item] | None, list[Item]]:
    """Train, valid and the reported items. CommonsenseQA's in-house test is the rest of its train file."""
    folder = questions / name
    if name == "obqa":
        return read_items(folder / "train_complete.jsonl"), None, read_items(folder / "dev_complete.jsonl")
    inside, items = (
        set((folder / "inhouse_split_qids.txt").read_text().split()),
        folder / "train_rand_split.jsonl",
    )
    own, rest = (
        [item for item in read_items(items) if (item.id in inside) == side] for side in (True, False)
    )
    return own, read_items(folder / "dev_rand_split.jsonl"), rest


@torch.no_grad()
def removals(run: TrainedChooser, items: Sequence[Item]) -> dict[str, float]:
    """How far the chosen option's probability falls without its best path, and without a random one."""
    learner, random, falls = run.learner, Random(0), []
    assert isinstance(learner, GraphLearner)
    for item in items:
        paths = learner.paths([item])
        (scored,) = learner.score([item])
        if len(own := paths[chosen := int(scored.scores.argmax())]) > 1:
            shown = [learner.steps(edges) for edges in own.tolist()].index(scored.paths[chosen][0].steps)
            without = [
                [*paths[:chosen], np.delete(own, at, 0), *paths[chosen + 1 :]]
                for at in (shown, random.randrange(len(own)))
            ]
            after = learner.score([item, item], without[0] + without[1])
            falls.append([scored.scores[chosen] - other.scores[chosen] for other in after])
    shown_fall, random_fall = np.mean(falls, 0).tolist()
    return {"without_the_shown_path": round(shown_fall, 4), "without_a_random_path": round(random_fall, 4)}


def result(data: Path, work: Path, name: str, row: str, seed: int) -> dict[str, Any]:
    method, knowledge, settings, start, _ = ROWS[row]
    out = work / f"{name}-{row}-{seed}"
    if not (file := out.with_suffix(".json")).exists():
        earlier = result(data, work, name, start, seed)["seconds"] if start == "text" else 0
        own, valid, test = splits(name, data / "questions")
        sources = [data / "knowledge" / part for part in knowledge]
        first = work / (f"{name}-text-{seed}" if start == "text" else start) if start else None
        changes = settings | {"seed": seed}
        seconds, run = timed(
            lambda: train(method, sources, own, out, valid=valid, start=first, settings=changes, resume=True)
        )
        found = {
            "right": [choice.choice == choice.item.label for choice in run.predict(test)],
            "valid": run.report and run.report.accuracy,
            "seconds": earlier + seconds,
        }
        explains = isinstance(run.learner, GraphLearner) and not seed and not settings
        file.write_text(json.dumps(found | (removals(run, test[:200]) if explains else {})))
    return dict(json.loads(file.read_text()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", nargs="*", default=["commonsenseqa", "obqa"])
    parser.add_argument("--methods", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    arguments = parser.parse_args()
    for name in arguments.sets:
        for row in arguments.methods:
            ours, theirs = (
                [result(arguments.data, arguments.work, name, which, seed) for seed in arguments.seeds]
                for which in (row, ROWS[row][4])
            )
            right, baseline = (np.array([one.pop("right") for one in side]) for side in (ours, theirs))
            figures = {
                "accuracy": round(100 * right.mean(), 1),
                "seeds": (100 * right.mean(1)).round(1).tolist(),
                "gain": paired(right.mean(0), baseline.mean(0)),
                "valid": round(float(np.mean([one.pop("valid") for one in ours])), 1),
                "minutes": [round(one.pop("seconds") / 60, 1) for one in ours],
            }
            print(
                json.dumps({"set": name, "method": row, **figures, **ours[0]}, ensure_ascii=False), flush=True
            )
