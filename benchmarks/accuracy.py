"""The accuracy rows of docs/results.md: python -m benchmarks.accuracy DATA OUT ROW... [--seed N]

DATA holds wikidata-cqa/, csqa/, simplequestions/ and metaqa.zip. Each row trains with the default
settings but for the sizes, keeps its run under OUT, and prints a JSON line for each score. No question is
declined, as with `--guess`.
"""

import argparse
import json
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import msgspec

import metakbqa
from metakbqa import Question, Run
from metakbqa.data.question import write_questions
from metakbqa.data.splits import Data, Splits, even_order

REPORTED = 600  # valid questions that a run calibrates and reports on


@dataclass
class Bench:
    data: Path
    out: Path
    row: str
    seed: int
    split: str

    @property
    def cqa(self) -> Path:
        return self.data / "wikidata-cqa"

    def read(self, split: str) -> list[Question]:
        return Splits(self.cqa).read(split)

    @property
    def valid(self) -> list[Question]:
        questions = self.read("valid")
        return [questions[at] for at in even_order(questions, 0)[:REPORTED]]

    def folder(self, **splits: list[Question]) -> Path:
        for name, questions in splits.items():
            write_questions(self.out / f"{self.row}-data" / f"{name}.jsonl", questions)
        return self.out / f"{self.row}-data"

    def train(self, data: Path, kb: Path | None = None, recipe: str | None = None, **sizes: int) -> Run:
        """A finished run is reused."""
        start, settings = time.perf_counter(), {"seed": self.seed, "data": sizes}
        run = metakbqa.train(
            kb or self.cqa / "kb.zip",
            data,
            self.out / f"{self.row}-{self.seed}",
            recipe,
            settings,
            resume=True,
        )
        print(
            json.dumps(
                {"row": self.row, "seed": self.seed, "training_seconds": round(time.perf_counter() - start)}
            ),
            flush=True,
        )
        return run

    def score(self, run: Run, what: str, data: Data | None = None, **options: Any) -> None:
        questions, start = self.read(self.split) if data is None else data, time.perf_counter()
        report = run.evaluate(questions, guess=True, **options)
        figures = {"score": what, "seconds": round(time.perf_counter() - start), **report.record()}
        print(json.dumps({"row": self.row, "seed": self.seed, **figures}), flush=True)


def sized(recipe: str | None = None, **sizes: int) -> Callable[[Bench], None]:
    def row(bench: Bench) -> None:
        data = bench.folder(train=bench.read("train"), valid=bench.valid)
        run = bench.train(data, None, recipe, **sizes)
        bench.score(run, "adapted")
        bench.score(run, "not adapted", adapt=False)
        if not sizes and not recipe:
            bench.score(run, "linked", link=True)

    return row


def unseen_relations(bench: Bench) -> None:
    """A fifth of the relations are kept out of training, the pool and calibration."""
    train, scored = bench.read("train"), bench.read(bench.split)
    relations = sorted({relation for question in train for relation in question.relations or ()})
    unseen = set(Random(bench.seed).sample(relations, len(relations) // 5))

    def having(questions: list[Question], wanted: bool) -> list[Question]:
        return [question for question in questions if unseen.isdisjoint(question.relations or ()) != wanted]

    run = bench.train(
        bench.folder(train=having(train, False), valid=having(bench.valid, False)), train_size=490
    )
    bench.score(run, "questions with unseen relations", having(scored, True))
    if (usual := bench.out / f"490-{bench.seed}").exists():
        bench.score(metakbqa.load(usual), "the same questions, relations seen", having(scored, True))


def with_noise(questions: list[Question], random: Random) -> list[Question]:
    """A tenth gain an entity, relation or type of another question, and another tenth lose a type."""
    noisy = []
    for question in questions:
        chance, field = random.random(), random.choice(["entities", "relations", "types"])
        if chance < 0.1:
            donor = next(
                other
                for other in iter(lambda: random.choice(questions), None)
                if other and getattr(other, field)
            )
            question = msgspec.structs.replace(
                question, **{field: (*getattr(question, field), random.choice(getattr(donor, field)))}
            )
        elif chance < 0.2 and question.types:
            question = msgspec.structs.replace(
                question, types=tuple(random.sample(question.types, len(question.types) - 1))
            )
        noisy.append(question)
    return noisy


def noisy(bench: Bench) -> None:
    random = Random(bench.seed)
    train, valid, scored = (
        with_noise(bench.read(split), random) for split in ("train", "valid", bench.split)
    )
    bench.score(
        bench.train(bench.folder(train=train, valid=valid), train_size=490), "noise in every split", scored
    )
    if (usual := bench.out / f"490-{bench.seed}").exists():
        bench.score(metakbqa.load(usual), "noise when answering only", scored)


def csqa(bench: Bench) -> None:
    """Its valid split is the one scored, so calibration gets a cut of train."""
    folder = bench.data / "csqa"
    bench.score(bench.train(folder / "train.jsonl", folder / "kb.zip"), "valid", folder / "valid.jsonl")


def simple_questions(bench: Bench) -> None:
    folder = bench.data / "simplequestions"
    run = bench.train(
        bench.folder(train=bench.read("train") + Splits(folder).read("train"), valid=bench.read("valid"))
    )
    bench.score(run, "SimpleQuestions valid", folder / "valid.jsonl")
    bench.score(run, "linked", link=True)


def metaqa(bench: Bench) -> None:
    """500 questions of each kind train, and 200 calibrate. With `--split valid`, those are also scored."""
    splits: dict[str, list[Question]] = {"train": [], "valid": [], "test": []}
    with zipfile.ZipFile(bench.data / "metaqa.zip") as archive:
        for kind in ("1-hop", "3-hop"):
            questions = Splits(archive.extract(f"{kind}/vanilla/qa_dev.txt", bench.out / "metaqa")).read()
            Random(bench.seed).shuffle(questions)
            splits = {
                "train": splits["train"] + questions[:500],
                "valid": splits["valid"] + questions[500:700],
                "test": splits["test"] + questions[700:],
            }
    run = bench.train(bench.folder(train=splits["train"], valid=splits["valid"]), bench.data / "metaqa.zip")
    bench.score(run, bench.split, splits[bench.split])


ROWS: dict[str, Callable[[Bench], None]] = {
    "490": sized(train_size=490),
    "70": sized(train_size=70),
    "490-only": sized(train_size=490, pool_size=490),
    "all": sized(),
    "paper": sized("paper"),
    "unseen": unseen_relations,
    "noisy": noisy,
    "csqa": csqa,
    "simplequestions": simple_questions,
    "metaqa": metaqa,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("rows", nargs="+", choices=ROWS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    arguments = parser.parse_args()
    for name in arguments.rows:
        ROWS[name](Bench(arguments.data, arguments.out, name, arguments.seed, arguments.split))
