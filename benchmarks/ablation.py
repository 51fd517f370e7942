"""What each part of the method adds: python -m benchmarks.ablation DATA OUT [--plot FILE]

Every variant takes 400 steps of 32 questions, with seed 0, and is scored on the valid split of
DATA/wikidata-cqa. Those of one size share the pool and the buffer of the run OUT/SIZE-0, which is trained
first if it is missing. It prints a JSON line a variant, and --plot draws those runs' learning curve.
"""

import argparse
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from benchmarks.accuracy import Bench
from benchmarks.baselines import Baselines
from metakbqa import Question, Report, config
from metakbqa.answering import evaluation
from metakbqa.answering.answerer import Answerer
from metakbqa.config import Settings
from metakbqa.kb.arrays import Array
from metakbqa.model.programmer import Programmer, load_programmer, new_programmer
from metakbqa.retrieval.pool import Pool
from metakbqa.system.process import one_thread, rare_collections
from metakbqa.training.loop import Stage, Trainer
from metakbqa.training.updates import Updates, meta_stage
from metakbqa.training.views import Questions

CURVE = (7, 21, 70, 210, 490)
Changes = Mapping[str, Any]
Plan = Callable[[Answerer, Pool], list[Stage]]


def _questions(pool: Pool) -> list[Question]:
    return list(map(pool.question, range(len(pool.buffer))))


def usual(pretrain: int, reinforce: int = 0, meta: int = 0, pretrained: int | None = None) -> Plan:
    """So many steps of each stage. With `pretrained`, the first sees only so many of the questions."""

    def plan(answerer: Answerer, pool: Pool) -> list[Stage]:
        questions, buffer = Questions(answerer, _questions(pool)), list(map(pool.parsed, pool.buffer))
        first, later = (Updates(answerer, pool, questions.views(buffer[:n])) for n in (pretrained, None))
        train, outer = answerer.settings.train, answerer.settings.meta
        return [
            Stage("pretrain", pretrain, train.batch, train.lr, first.pretrain),
            Stage("reinforce", reinforce, train.batch, train.reinforce_lr, later.reinforce),
            meta_stage(msgspec.structs.replace(outer, steps=meta), later.meta),
        ]

    return plan


def nsm(imitate: int, reinforce: int) -> Plan:
    def plan(answerer: Answerer, pool: Pool) -> list[Stage]:
        updates, train = Baselines(answerer, _questions(pool)), answerer.settings.train
        return [
            Stage("imitate", imitate, train.batch, train.lr, updates.nsm_imitate),
            Stage("reinforce", reinforce, train.batch, train.reinforce_lr, updates.nsm_reinforce),
        ]

    return plan


def cipitr(steps: int) -> Plan:
    def plan(answerer: Answerer, pool: Pool) -> list[Stage]:
        train = answerer.settings.train
        return [
            Stage("reinforce", steps, train.batch, train.lr, Baselines(answerer, _questions(pool)).cipitr)
        ]

    return plan


@dataclass(frozen=True)
class Laboratory:
    pool: Pool
    valid: list[Question]
    steps: int

    def _setting(self, programmer: Programmer, settings: Settings) -> tuple[Answerer, Pool]:
        answerer = Answerer(programmer, self.pool.linker.graph, settings)
        return answerer, Pool(
            self.pool.folder, answerer.linker, self.pool.vectors, settings, self.pool.buffer
        )

    def train(self, plan: Plan, changes: Changes | None = None, from_base: bool = True) -> Answerer:
        settings = config.override(self.pool.settings, {"meta.tasks": 32, **(changes or {})})
        programmer = load_programmer(settings=settings.model)
        if not from_base or settings.model.hidden != programmer.settings.hidden:
            programmer = new_programmer(settings.model, 0)
        answerer, pool = self._setting(programmer, settings)
        Trainer(programmer, 0).run(plan(answerer, pool))
        return answerer

    def score(self, name: str, trained: Answerer, adapt: bool, changes: Changes | None = None) -> Array:
        """Prints the macro F1, and returns each question's."""
        answerer, pool = self._setting(trained.programmer, config.override(trained.settings, changes or {}))
        attempts = answerer.attempts(self.valid, pool if adapt else None)
        scores = np.array([evaluation.score(answerer.linker, attempt) for attempt in attempts])
        self.note(name, adapted=adapt, macro_f1=self.macro(scores), misses=int((scores < 1).sum()))
        return scores

    def macro(self, scores: Array) -> float:
        return Report.of(self.valid, scores, 0 * scores, 0 * scores).macro_f1

    def note(self, name: str, **figures: object) -> None:
        print(json.dumps({"trained": len(self.pool.buffer), "variant": name, **figures}), flush=True)

    def compare(self, name: str, scores: Array, baseline: Array) -> None:
        """The gain in macro F1 with its paired 95% interval, and the misses that both have."""
        categories = np.unique([str(question.category) for question in self.valid], return_inverse=True)[1]
        gains = [100 * (scores - baseline)[categories == at] for at in range(categories.max() + 1)]
        error = np.sqrt(sum(gain.var(ddof=1) / len(gain) for gain in gains)) / len(gains)
        self.note(
            name,
            gain=round(self.macro(scores) - self.macro(baseline), 2),
            interval=round(1.96 * float(error), 2),
            shared_misses=int(((scores < 1) & (baseline < 1)).sum()),
        )


def methods(lab: Laboratory) -> None:
    steps, eighth = lab.steps, lab.steps // 8
    whole = usual(steps - 2 * eighth, eighth, eighth)
    base = lab.train(usual(0))
    for adapt in (False, True):
        lab.score("the base model", base, adapt)
    lab.score("pre-training only", lab.train(usual(steps)), False)
    plain = lab.train(usual(steps - 2 * eighth, 2 * eighth))
    lab.score("REINFORCE", plain, False)
    baseline = lab.score("REINFORCE", plain, True)
    for algorithm in ("reptile", "maml", "fomaml"):
        trained = lab.train(whole, {"meta.algorithm": algorithm})
        lab.compare(f"{algorithm} over REINFORCE", lab.score(algorithm, trained, True), baseline)
    for by in ("random", "elements", "words"):
        lab.score(f"support by {by}", trained, True, {"retriever.by": by})
    for neighbours in (1, 3, 5, 10):
        lab.score(f"N = {neighbours}", trained, True, {"retriever.neighbours": neighbours})
    lab.score("from random weights", lab.train(whole, from_base=False), True)
    lab.score("paper.yaml", lab.train(whole, config.read_recipe("paper")), True)
    lab.score("NSM", lab.train(nsm(steps - 2 * eighth, 2 * eighth)), False)
    lab.score("CIPITR", lab.train(cipitr(steps)), False)


def fresh_tasks(lab: Laboratory) -> None:
    """Half of the tasks are new to the pre-trained weights, so adaptation has something to mend."""
    quarter, half = lab.steps // 4, len(lab.pool.buffer) // 2
    plain, meta = (
        lab.train(usual(lab.steps - quarter, *later, pretrained=half))
        for later in ((quarter, 0), (0, quarter))
    )
    baseline = lab.score("REINFORCE, fresh tasks", plain, True)
    lab.compare("fomaml over REINFORCE, fresh tasks", lab.score("fomaml, fresh tasks", meta, True), baseline)


def laboratory(data: Path, out: Path, size: int, steps: int) -> tuple[Laboratory, Answerer]:
    """Also the run's own programmer."""
    bench = Bench(data, out, str(size), 0, "valid")
    run = bench.train(bench.cqa, train_size=size)
    assert run.pool
    return Laboratory(run.pool, bench.read("valid"), steps), run.answerer


def curve(data: Path, out: Path, path: Path) -> None:
    from matplotlib.figure import Figure

    points = []
    for size in CURVE:
        lab, trained = laboratory(data, out, size, 0)
        points.append([lab.macro(lab.score("curve", trained, adapt)) for adapt in (True, False)])
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.semilogx(CURVE, points, "o-", label=[f"adapted ({len(lab.pool):,} retrievable)", "not adapted"])
    axes.set_xticks(CURVE, map(str, CURVE))
    axes.set(xlabel="Questions that the stored weights learn from", ylabel="Macro F1 on valid")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[490, 70], help="training questions")
    parser.add_argument("--steps", type=int, default=400, help="of each variant")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    with rare_collections(), one_thread():
        for count in arguments.sizes:
            for experiment in (methods, fresh_tasks):
                experiment(laboratory(arguments.data, arguments.out, count, arguments.steps)[0])
        if arguments.plot:
            curve(arguments.data, arguments.out, arguments.plot)
