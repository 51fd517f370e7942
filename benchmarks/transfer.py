"""What meta-training adds on unseen graphs: python -m benchmarks.transfer DATA WORK [--episodes N]

DATA holds spider.zip and people.zip, and WORK the base model's examples, which are built if they are missing.
Each variant goes on from the base model with the same episodes of its training graphs. It then adapts to a
sample of each unseen graph's answered train questions, and is scored on 150 others of that split.
It prints a JSON line for each variant and number of answers.
"""

import argparse
import copy
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from random import Random

import msgspec
import numpy as np
import torch

from metakbqa.algorithms.meta import adapt
from metakbqa.algorithms.reinforce import Sampling
from metakbqa.algorithms.search import search, widths_up_to
from metakbqa.answering import evaluation
from metakbqa.answering.answerer import Answerer
from metakbqa.answering.lesson_weights import TOGETHER, adapted_to, as_one_task
from metakbqa.config import Adapt, Settings
from metakbqa.data.question import Question
from metakbqa.envs.grammar import Grammar
from metakbqa.kb.arrays import Array
from metakbqa.model.programmer import Programmer, load_programmer
from metakbqa.model.tasks import Task, tasks_of, trajectories
from metakbqa.system.process import one_thread, rare_collections
from metakbqa.training.loop import Trainer
from scripts.base import episodes
from scripts.base.__main__ import sources
from scripts.gold import people

ANSWERS, SCORED, SEEDS = (5, 20, 100), 150, 3
DISGUISED = 0.25
SAMPLED = Adapt(weights="all", objective="reinforce", steps=4, batch=32, lr=1e-4)


@dataclass(frozen=True)
class Unseen:
    answerer: Answerer
    samples: list[list[Task]]  # one for each seed, with the programs that the base model's search found
    scored: list[Question]
    posed: list[Task]

    @staticmethod
    def of(data: Path, name: str, base: Programmer) -> "Unseen":
        examples = list(people.examples(data, name))
        questions = Random(1).sample([e.question for e in examples], SEEDS * max(ANSWERS) + SCORED)
        answerer = Answerer(base, graph := examples[0].graph, Settings())
        tasks = tasks_of(answerer.describer, answerer.linker.pose_all(questions[SCORED:]))
        posed = tasks_of(answerer.describer, answerer.linker.ground_all(questions[:SCORED]))
        found = search(base, graph, tasks, widths_up_to(32))
        tasks = [
            replace(task, buffer=trajectories(Grammar(graph, task.problem), own))
            for task, own in zip(tasks, found, strict=True)
        ]
        return Unseen(answerer, [tasks[seed::SEEDS] for seed in range(SEEDS)], questions[:SCORED], posed)

    def right(self, programmer: Programmer) -> list[bool]:
        attempts = self.answerer.with_programmer(programmer).solve(self.scored, self.posed)
        return [evaluation.score(self.answerer.linker, attempt) == 1 for attempt in attempts]

    @torch.no_grad()
    def after(
        self, programmer: Programmer, tasks: Sequence[Task], weights: str, reinforce: bool
    ) -> list[bool]:
        settings = msgspec.structs.replace(TOGETHER, weights=weights)
        learner = adapted_to(programmer, [task for task in tasks if task.buffer], settings)
        if reinforce:
            support = as_one_task(tasks, learner.device)
            adapted = adapt(learner, support, SAMPLED, Sampling(self.answerer.graph, 5))
            learner.load_state_dict({name: weight[0] for name, weight in adapted.items()}, strict=False)
        return self.right(learner)


def score(
    name: str, programmer: Programmer, graphs: Sequence[Unseen], weights: str = "all", reinforce: bool = False
) -> Array:
    """Prints the accuracy for each number of answers. Returns each question's at 20, over the samples."""
    found = {0: np.array([graph.right(programmer) for graph in graphs], float)}
    for count in ANSWERS:
        seeds = range(SEEDS if count == 20 else 1)
        right = [
            [g.after(programmer, g.samples[s][:count], weights, reinforce) for g in graphs] for s in seeds
        ]
        found[count] = np.mean(right, 0)
    print(
        json.dumps({"variant": name, **{n: round(100 * own.mean(), 1) for n, own in found.items()}}),
        flush=True,
    )
    return found[20].ravel()


def main(data: Path, work: Path, count: int) -> None:
    base = load_programmer()
    (work / "examples").mkdir(parents=True, exist_ok=True)
    examples = sources(data, work / "examples", None)
    training = episodes.by_graph(chain(examples["spider"], examples["worlds"]))
    graphs, scores = [Unseen.of(data, name, base) for name in people.names(data)], {}
    for algorithm in (None, "reptile", "fomaml", "maml"):
        programmer, name = copy.deepcopy(base), algorithm or "plain"
        Trainer(programmer, 0).run([episodes.stage(programmer, algorithm, training, DISGUISED, count)])
        scores[name] = score(name, programmer, graphs)
    scores["base"] = score("base", base, graphs)
    for weights in ("decoder", "output"):
        scores[weights] = score(f"base, adapting the {weights}", base, graphs, weights)
    scores["reinforce"] = score("base, then REINFORCE", base, graphs, reinforce=True)
    for name, own in scores.items():
        if name != (other := "plain" if name in ("plain", "reptile", "fomaml", "maml", "base") else "base"):
            gains = 100 * (own - scores[other])
            interval = 1.96 * gains.std(ddof=1) / len(gains) ** 0.5
            print(
                json.dumps(
                    {"at 20": f"{name} over {other}", "gain": round(gains.mean(), 1), "±": round(interval, 1)}
                )
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--episodes", dest="count", type=int, default=100)
    with rare_collections(), one_thread():
        main(**vars(parser.parse_args()))
