"""The pipeline that the graph methods share. A method only says how a subgraph becomes a score.

The backbone is first fine-tuned exactly as `text` is. The reasoner then learns what that misses: its scores
are added to those that the text model gave each question before it had learned that one.
"""

import math
from collections.abc import Sequence
from copy import deepcopy
from functools import cache, cached_property
from itertools import islice
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import log_softmax
from torch import Tensor, nn

from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.graph import Concepts
from metakbqa.commonsense.knowledge.paths import extract, paths_of
from metakbqa.commonsense.learners import text
from metakbqa.commonsense.learning.backbone import Vectors
from metakbqa.commonsense.learning.learner import Objective, batch_of, by_item
from metakbqa.commonsense.learning.subgraphs import Embedder, Subgraphs, collate, concept_texts
from metakbqa.commonsense.scored import Path, Scored, Step
from metakbqa.commonsense.settings import Reasoning
from metakbqa.kb.arrays import Array, distinct

BATCH = 64


class Reasoned(NamedTuple):
    scores: Tensor  # [options]
    weights: Tensor  # [paths]
    sentences: Sequence[Sequence[str]] = ()  # for each option, best first


def perceptron(inputs: int, hidden: int, outputs: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))


def readout(hidden: int) -> nn.Sequential:
    """From [options, 2 * hidden] to a score, which is at first the same for all."""
    layers = perceptron(2 * hidden, hidden).append(nn.Flatten(0))
    nn.init.zeros_(layers.get_parameter("2.weight"))
    return layers


class Reasoner(nn.Module):
    """`forward` takes `Subgraphs`, and returns what it `Reasoned`."""

    def __init__(self, width: int, relations: int, settings: Reasoning) -> None:
        super().__init__()
        self.embed = Embedder(width, relations, settings)
        self.trust = nn.Parameter(torch.ones(()))  # in the text model, while the reasoner learns
        self.strength = nn.Parameter(torch.zeros(()))

    def scaled(self, support: Tensor) -> Tensor:
        """A score from the log of an option's total attention.

        It starts small. Noise there would teach attention to shut every path, never to open again.
        """
        return (5 * self.strength - 2).exp() * support


class GraphLearner(text.TextLearner):
    needs = "graph"
    reasoner_class: ClassVar[type[Reasoner]]
    balance: Tensor  # the weights of the text's and the graph's score

    def build(self, pretrained: Any) -> None:
        super().build(pretrained)
        # A list hides the pretrained copy from the optimiser and from the saved weights.
        self._frozen = [deepcopy(self.backbone)]
        graph = self.knowledge.graph
        self._graph = graph.shuffled(0) if self.settings.graph.shuffled else graph
        self.reasoner = self.reasoner_class(self.backbone.width, len(graph.relations), self.settings.graph)
        self.register_buffer("balance", torch.ones(2))
        self._extracted: dict[Item, list[Array]] = {}

    @cached_property
    def vectors(self) -> Vectors:
        return Vectors(self._frozen[0].to(self.backbone.model.device))

    @property
    def concepts(self) -> Concepts:
        return self._graph.concepts

    def paths(self, items: Sequence[Item]) -> list[Array]:
        """For each option of each item."""
        found = (
            self._extracted.get(item) or paths_of(self.concepts, item, self.settings.graph) for item in items
        )
        return [paths for options in found for paths in options]

    def prepare(self, items: Sequence[Item]) -> None:
        """Extracts and encodes, through the cache, all that training reads again and again."""
        fingerprint = digest(
            [store.fingerprint for store in self.knowledge.stores], self.settings.graph.shuffled
        )
        self._extracted = dict(
            zip(items, extract(self.concepts, fingerprint, items, self.settings.graph), strict=True)
        )
        edges = np.concatenate(self.paths(items))
        edges = edges[edges >= 0]
        names = concept_texts(
            self.concepts, distinct(self.concepts.source[np.concatenate([edges, edges ^ 1])])
        )
        self.vectors.prepare([*names, *(text for item in items for text in (item.text, *item.options))])

    def reason(self, items: Sequence[Item], batch: Subgraphs) -> Reasoned:
        return self.reasoner(batch)  # type: ignore[no-any-return]

    def reasoned(self, items: Sequence[Item], paths: Sequence[Array]) -> Reasoned:
        return self.reason(items, collate(self.concepts, self.vectors, items, paths))

    def _graph_logits(self, items: Sequence[Item]) -> Tensor:
        return by_item(self.reasoned(items, self.paths(items)).scores, items)

    def objectives(self, train: Sequence[Item], valid: Sequence[Item]) -> list[Objective]:
        settings, seed, first = self.settings.graph, self.settings.seed, self.fine_tuning(train)
        prepare, batch = cache(lambda: self.prepare([*train, *valid])), min(BATCH, len(train))

        def loss(step: int, random: Generator) -> Tensor:
            prepare()
            chosen = batch_of(len(train), batch, step, seed)
            logits = self._graph_logits(items := [train[at] for at in chosen])
            first_look = self.matcher.first_look[chosen, : logits.shape[1]]
            return self.error(logits + self.reasoner.trust * first_look.where(first_look > -1e3, 0), items)

        def logits(items: Sequence[Item]) -> Tensor:
            return self.logits(items) + self._graph_logits(items)

        key = digest(self.__module__, first.key, settings, self.knowledge.fingerprint)
        steps = math.ceil(settings.epochs * len(train) / batch)
        return [first, Objective("graph", key, steps, batch, {self.reasoner: settings.lr}, loss, logits)]

    def settle(self, valid: Sequence[Item]) -> None:
        """Fits the balance on the valid split, since the text model ends surer than it began."""
        both = np.full((len(valid), max((len(item.options) for item in valid), default=1), 2), -1e4)
        for start in range(0, len(valid), BATCH):
            items = valid[start : start + BATCH]
            part = torch.stack([self.logits(items), self._graph_logits(items)], 2).cpu().numpy()
            both[start : start + len(items), : part.shape[1]] = part
        labels = np.array([item.label for item in valid], int)

        def error(weights: Array) -> float:
            fit = log_softmax(both @ weights, 1)[np.arange(len(valid)), labels].sum()
            return float(5 * ((weights - 1) ** 2).sum() - fit)  # the prior holds when valid is small

        self.balance.copy_(self.tensor(minimize(error, np.ones(2), bounds=[(0.05, None)] * 2).x))

    def steps(self, edges: list[int]) -> tuple[Step, ...]:
        concepts = self.concepts
        return tuple(Step(*concepts.graph.fact(concepts.rows[e >> 1]), bool(e & 1)) for e in edges if e >= 0)

    def score(self, items: Sequence[Item], paths: Sequence[Array] | None = None) -> list[Scored]:
        """Probabilities. `paths` take the place of the extracted ones."""
        paths = paths or self.paths(items)
        reasoned = self.reasoned(items, paths)
        logits = self.balance[0] * self.logits(items) + self.balance[1] * by_item(reasoned.scores, items)
        weights = iter(reasoned.weights.tolist())
        ranked = iter(
            sorted(
                (Path(self.steps(edges), next(weights)) for edges in own.tolist()),
                key=lambda path: -path.weight,
            )
            for own in paths
        )
        sentences, results = iter(reasoned.sentences), []
        for item, row in zip(items, logits.softmax(1).double().cpu().numpy(), strict=True):
            size = len(item.options)
            found = list(islice(ranked, size)), list(islice(sentences, size))
            results.append(Scored(row[:size], [[] for _ in range(size)], *found))
        return results
