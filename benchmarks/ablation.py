"""What each part of the method adds: python -m benchmarks.ablation DATA OUT [--plot FILE]

Every variant takes 400 steps of 32 questions, with seed 0, and is scored on the valid split of
DATA/wikidata-cqa. All share the pool of the run OUT/490-0, which is trained first if it is missing.
It prints a JSON line a variant, and --plot draws the learning curve.
"""

import argparse
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy import Bench
from benchmarks.baselines import Nsm, cipitr
from metakbqa import Question, Report, config
from metakbqa.answering import evaluation
from metakbqa.answering.answerer import Answerer
from metakbqa.kb.arrays import Array
from metakbqa.linking.linker import Linker
from metakbqa.process import rare_collections
from metakbqa.retrieval.pool import Pool
from metakbqa.training.loop import Stage, Trainer, stages
from metakbqa.training.material import prepare
from metakbqa.training.pipeline import new_updates
from metakbqa.training.updates import Updates

STEPS = 400
CURVE = (7, 21, 70, 210, 490)
Changes = Mapping[str, Any]
Plan = Callable[[Updates], list[Stage]]


def budget(reinforce: int, meta: int) -> dict[str, Any]:
    """Pre-training takes the steps that are left."""
    pretrain = STEPS - reinforce - meta
    train = {"min_steps": pretrain, "max_steps": pretrain, "reinforce_steps": reinforce}
    return {"train": train, "meta.steps": meta}


def usual_plan(updates: Updates) -> list[Stage]:
    return stages(updates, updates.pool.settings)


def nsm_plan(updates: Updates) -> list[Stage]:
    nsm, (first, second, _) = Nsm(updates), usual_plan(updates)
    return [first._replace(update=nsm.imitate), second._replace(update=nsm.reinforce)]


def cipitr_plan(updates: Updates) -> list[Stage]:
    return [usual_plan(updates)[0]._replace(update=partial(cipitr, updates))]


@dataclass(frozen=True)
class Laboratory:
    pool: Pool
    valid: list[Question]
    size: int

    def _pool(self, base: Pool, changes: Changes) -> Pool:
        return Pool(base.folder, base.linker, base.vectors, config.override(base.settings, changes))

    def train(self, changes: Changes, plan: Plan = usual_plan, pretrained: int | None = None) -> Updates:
        """With `pretrained`, the first stage sees only so many of the questions."""
        pool = self._pool(self.pool, changes)
        questions = [pool.question(at) for at in range(self.size)]
        material = prepare(Linker(pool.linker.graph), questions, pool.settings)
        updates = new_updates(material, pool)
        if pretrained:
            part = prepare(Linker(pool.linker.graph), questions[:pretrained], pool.settings)
            Trainer(updates.programmer, part, 0).run(plan(replace(updates, material=part))[:1])
        Trainer(updates.programmer, material, 0).run(plan(updates)[bool(pretrained) :])
        return updates

    def score(self, name: str, trained: Updates, adapt: bool, changes: Changes | None = None) -> Array:
        """Prints the macro F1, and returns each question's."""
        answerer = Answerer(trained.programmer, self._pool(trained.pool, changes or {}))
        attempts = answerer.attempts(self.valid, adapt, link=False, copies=False)
        scores = np.array([evaluation.score(self.pool.linker, attempt) for attempt in attempts])
        self.note(name, adapted=adapt, macro_f1=self.macro(scores), misses=int((scores < 1).sum()))
        return scores

    def macro(self, scores: Array) -> float:
        return Report.of(self.valid, scores).macro_f1

    def note(self, name: str, **figures: object) -> None:
        print(json.dumps({"trained": self.size, "variant": name, **figures}), flush=True)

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
    pretrained = lab.train(budget(0, 0))
    lab.score("pre-training only", pretrained, False)
    plain = lab.train(budget(100, 0))
    lab.score("REINFORCE", plain, False)
    baseline = lab.score("REINFORCE", plain, True)
    for algorithm in ("reptile", "maml", "fomaml"):
        trained = lab.train(budget(50, 50) | {"meta.algorithm": algorithm})
        lab.compare(f"{algorithm} over REINFORCE", lab.score(algorithm, trained, True), baseline)
    for by in ("random", "elements", "words"):
        lab.score(f"support by {by}", trained, True, {"retriever.by": by})
    for neighbours in (1, 3, 5, 10):
        lab.score(f"N = {neighbours}", trained, True, {"retriever.neighbours": neighbours})
    paper = config.flatten(config.read_recipe("paper")) | config.flatten(budget(50, 50))
    lab.score("paper.yaml", lab.train(paper), True)
    lab.score("NSM", lab.train(budget(100, 0) | {"train.memory_weight": 0}, nsm_plan), False)
    lab.score("CIPITR", lab.train(budget(0, 0), cipitr_plan), False)


def fresh_tasks(lab: Laboratory) -> None:
    """Half of the tasks are new to the pre-trained weights, so adaptation has something to mend."""
    plain, meta = (lab.train(budget(*steps), pretrained=lab.size // 2) for steps in ((100, 0), (0, 100)))
    baseline = lab.score("REINFORCE, fresh tasks", plain, True)
    lab.compare("fomaml over REINFORCE, fresh tasks", lab.score("fomaml, fresh tasks", meta, True), baseline)


def curve(lab: Laboratory, path: Path) -> None:
    from matplotlib.figure import Figure

    points = []
    for size in CURVE:
        smaller = replace(lab, size=size)
        trained = smaller.train(budget(50, 50))
        points.append([lab.macro(smaller.score("curve", trained, adapt)) for adapt in (True, False)])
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
    parser.add_argument("--sizes", type=int, nargs="*", default=[490, 70], help="training questions, to 490")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.out, "490", 0, "valid")
    with rare_collections():
        full = Laboratory(bench.train(bench.cqa, train_size=490).pool, bench.read("valid"), 490)
        for count in arguments.sizes:
            for experiment in (methods, fresh_tasks):
                experiment(replace(full, size=min(count, 490)))
        if arguments.plot:
            curve(full, arguments.plot)
