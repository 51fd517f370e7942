"""Meta-training across graphs. An episode is one graph: a few of its questions support, and others test."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from metakbqa.algorithms.meta import adapt, outer_loss, policy
from metakbqa.algorithms.reinforce import memory_loss
from metakbqa.answering.lesson_weights import as_one_task
from metakbqa.config import Adapt, MetaLearning
from metakbqa.envs.problem import Problem
from metakbqa.model.decoder import Weights
from metakbqa.model.encoder import mixed_precision
from metakbqa.model.features import Features
from metakbqa.model.programmer import Programmer
from metakbqa.model.tasks import Task
from metakbqa.training.loop import Stage, Update
from metakbqa.training.updates import meta_stage
from scripts.base.corpus import Example

SUPPORT, QUERIES = 12, 16
INNER = Adapt(weights="all", steps=6, lr=4e-4)  # half as long as a user's lessons take
LR = 2e-4
LEXICAL = 9  # the first so many of a pair's signs compare a word with a label
_UNPLAYED = Problem("", (), (), (), (), ())  # the programs are known, so nothing is executed
Graphs = Sequence[Sequence[Task]]


def by_graph(examples: Iterable[Example]) -> list[list[Task]]:
    """The answerable ones. A graph is known by its types' labels."""
    found = defaultdict(list)
    for features, program, _ in examples:
        if program:
            types = frozenset(features.labels[features.counts[1] : len(features.elements)])
            found[types].append(Task(_UNPLAYED, features, (program,)))
    return [tasks for tasks in found.values() if len(tasks) >= SUPPORT + QUERIES]


def _relabelled(features: Features, labels: dict[str, str]) -> Features:
    pairs, count = features.pairs.copy(), len(features.elements)
    hidden = [at for at, label in enumerate(features.labels[:count]) if label in labels]
    pairs[:, hidden, :LEXICAL] = np.median(pairs[:, :, :LEXICAL], 1, keepdims=True)
    own = (labels.get(label, label) for label in features.labels[:count])
    return features._replace(pairs=pairs, labels=(*own, *features.labels[count:]))


def draw(graphs: Graphs, disguised: float, random: np.random.Generator) -> list[Task]:
    """The support, and then the queries. The weights know their training graphs by heart, so a share of the
    labels can be `disguised` as another graph's, which match no word."""
    own, other = (graphs[at] for at in random.choice(len(graphs), 2, replace=False))
    tasks = [own[at] for at in random.choice(len(own), SUPPORT + QUERIES, replace=False)]
    ours, theirs = (f.labels[: len(f.elements) - 1] for f in (own[0].features, other[0].features))
    labels = {label: str(random.choice(theirs)) for label in ours if random.random() < disguised}
    return [replace(task, features=_relabelled(task.features, labels)) for task in tasks] if labels else tasks


def update(
    programmer: Programmer,
    algorithm: str | None,
    graphs: Graphs,
    disguised: float,
    random: np.random.Generator,
) -> Update:
    """Without an algorithm, it is plain training on the same questions."""
    tasks = draw(graphs, disguised, random)

    def attempt(weights: Weights, first: int = SUPPORT) -> torch.Tensor:
        return memory_loss(policy(programmer, weights, tasks[first:], None), tasks[first:])[0].mean()

    def adapted(second_order: bool) -> Weights:
        support = as_one_task(tasks if algorithm == "reptile" else tasks[:SUPPORT], programmer.device)
        return adapt(programmer, support, INNER, second_order=second_order)

    with mixed_precision(programmer.device):
        return Update(
            outer_loss(programmer, algorithm, adapted, attempt) if algorithm else attempt({}, 0), {}
        )


def stage(
    programmer: Programmer, algorithm: str | None, graphs: Graphs, disguised: float, steps: int
) -> Stage:
    settings = MetaLearning(algorithm or "fomaml", steps, 1, LR)  # type: ignore[arg-type]
    return meta_stage(settings, partial(update, programmer, algorithm, graphs, disguised))
