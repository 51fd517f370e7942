"""Builds the base model: python -m scripts.base DATA WORK [--steps N] [--out FILE]

DATA holds spider.zip. WORK keeps the examples and a checkpoint, from which an interrupted build goes on.
"""

import argparse
import json
from collections import defaultdict
from functools import partial
from pathlib import Path

import msgspec
import torch

from metakbqa.config import Model, Settings
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.opening import open_kb
from metakbqa.model.programmer import BASE, new_programmer
from metakbqa.system import runtime
from metakbqa.system.process import rare_collections
from metakbqa.system.progress import track
from metakbqa.training.loop import Stage, Trainer, Update
from metakbqa.training.monitor import Monitor
from scripts.base import calibration, corpus, learning, world
from scripts.base.corpus import Example
from scripts.base.shards import shard

STEPS, BATCH, LR = 11_000, 48, 2e-3
VARIANTS = 2  # of each world, with other facts and labels


def _written(name: str) -> list[Example]:
    return [example for variant in range(VARIANTS) for example in corpus.from_world(name, variant)]


def _on_world(name: str, seed: int) -> list[Example]:
    typed, untyped = world.graph_of(name, VARIANTS + 1), world.graph_of(name, VARIANTS + 2, typed=False)
    return corpus.generated(typed, 130, seed) + corpus.generated(untyped, 25, seed)


def _on_others(data: Path) -> list[Example]:
    graphs = [graph for graph, _ in corpus.databases(data, held_out=False).values()]
    found = [example for seed, graph in enumerate(graphs) for example in corpus.generated(graph, 25, seed)]
    return found + corpus.generated(Graph(open_kb()), 1_000, 0)


def sources(data: Path, work: Path, worlds: int | None) -> dict[str, list[Example]]:
    found: dict[str, list[Example]] = defaultdict(list)
    found["spider"] = shard(work / "spider", partial(corpus.from_spider, data))
    found["generated"] = shard(work / "generated-others", partial(_on_others, data))
    names = [(seed, name) for seed, name in enumerate(world.names()) if not corpus.is_held_out(name)][:worlds]
    for seed, name in track(names, "worlds", len(names)):
        found["worlds"] += shard(work / f"worlds-{name}", partial(_written, name))
        found["generated"] += shard(work / f"generated-{name}", partial(_on_world, name, seed))
    return found


def main(data: Path, work: Path, steps: int, worlds: int | None, out: Path) -> None:
    (work / "examples").mkdir(parents=True, exist_ok=True)
    examples, programmer = sources(data, work / "examples", worlds), new_programmer(Model(), 0)
    programmer.to(runtime.choose_device("auto"))
    programmer.encoder.vectors(
        [label for own in examples.values() for e in own for label in e.features.labels]
    )
    trainer, checkpoint = Trainer(programmer, 0), work / f"checkpoint-{steps}"
    trainer.restore(checkpoint)
    monitor = Monitor(work / f"tensorboard-{steps}", trainer.step)

    def observe(stage: Stage, step: int, update: Update, last: bool) -> None:
        monitor.step(stage.name, step, stage.batch, update.scalars, last)

    stage = Stage(
        "base", steps, BATCH, LR, lambda r: learning.update(programmer, learning.draw(examples, BATCH, r))
    )
    trainer.run([stage], checkpoint, observe)
    trainer.save(checkpoint)
    monitor.close()
    programmer.half().float()  # as it will be stored
    fitted = calibration.calibrate(judged := list(calibration.judge(programmer, data)))
    for figures in calibration.figures(judged, fitted, Settings().decode.confidence):
        print(json.dumps(figures))
    programmer.notes = {"calibration": msgspec.to_builtins(fitted), "steps": steps}
    programmer.save(out, torch.float16)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--worlds", type=int, help="train on only so many of them")
    parser.add_argument("--out", type=Path, default=BASE, help="(default: the package's own weights)")
    with rare_collections():
        main(**vars(parser.parse_args()))
