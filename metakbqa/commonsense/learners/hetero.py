"""Heterogeneous graph reasoning (Lv et al. 2020): evidence from the graph's paths, and from sentences.

Each piece of evidence, a fact or a sentence, is a node. A reader takes an option's pieces in topological
order, then a GCN and attention combine them. The reader is a GRU over the pieces' vectors: the paper passes
their text through the backbone, which takes twenty times as long.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.nn import GCNConv
from torch_geometric.utils import to_dense_batch, to_undirected

from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.corpus import Corpus, statements, terms
from metakbqa.commonsense.learning.pooling import attend
from metakbqa.commonsense.learning.reasoning import GraphLearner, Reasoned, Reasoner, perceptron, readout
from metakbqa.commonsense.learning.subgraphs import Subgraphs
from metakbqa.commonsense.settings import Reasoning
from metakbqa.kb.arrays import Array

OVERLAPS, COSINES = 7, 4  # a sentence's features


class Evidence(NamedTuple):
    """An option's sentences, from the question's side to the option's. Links lead that way too."""

    sentences: list[str]
    overlaps: Array  # [sentences, OVERLAPS]
    links: Array  # [links, 2], between sentences that share a word


def arrange(item: Item, option: str, matches: list[tuple[str, float, float]]) -> Evidence:
    asked = set(terms(item.text))
    own, rows = set(terms(option)) - asked, []
    for sentence, for_question, for_option in matches:
        words = set(terms(sentence))
        question, answer = len(words & asked) / max(1, len(asked)), len(words & own) / max(1, len(own))
        explained = len(words & (asked | own)) / len(words)
        scores = for_question / 10, for_option / 10, np.sqrt(for_question * for_option) / 5
        rows.append(
            (answer - question, sentence, words, [question, answer, question * answer, explained, *scores])
        )
    rows.sort(key=lambda row: row[:2])
    links = [(a, b) for a, b in combinations(range(len(rows)), 2) if rows[a][2] & rows[b][2]]
    overlaps = np.array([row[3] for row in rows], np.float32).reshape(-1, OVERLAPS)
    return Evidence([row[1] for row in rows], overlaps, np.array(links, np.int64).reshape(-1, 2))


class Sentences(NamedTuple):
    vectors: Tensor  # [sentences, width]
    overlaps: Tensor
    options: Tensor  # [sentences]
    links: Tensor  # [2, links]


class Hetero(Reasoner):
    def __init__(self, width: int, relations: int, settings: Reasoning) -> None:
        super().__init__(width, relations, settings)
        hidden = settings.hidden
        self.out = readout(hidden)
        self.fact = perceptron(4 * hidden, hidden, hidden)
        self.sentence = perceptron(OVERLAPS + COSINES, hidden, hidden)
        self.reader, self.convolution = nn.GRU(hidden, hidden, batch_first=True), GCNConv(hidden, hidden)
        self.attention = perceptron(2 * hidden, hidden)

    def _sentences(self, batch: Subgraphs, found: Sentences) -> Tensor:
        questions, options = batch.questions[found.options], batch.options[found.options]
        sides = questions, options, F.normalize(questions + options)
        cosines = [(found.vectors * side).sum(1) for side in sides]
        features = torch.stack([*cosines, cosines[0] * cosines[1]], 1)
        return self.sentence(torch.cat([2 * found.overlaps - 1, 5 * features - 2], 1))  # type: ignore[no-any-return]

    def forward(self, batch: Subgraphs, found: Sentences) -> tuple[Reasoned, Tensor]:
        """Also each sentence's weight."""
        asked, nodes, edges = self.embed(batch)
        size, facts, fact_option = len(asked), len(edges), batch.node_option[batch.edges[0]]
        pieces = self.fact(torch.cat([edges, edges * asked[fact_option], *nodes[batch.edges]], 1))
        pieces = torch.cat([pieces, self._sentences(batch, found)])
        groups = torch.cat([2 * fact_option, 2 * found.options + 1])  # an option's two graphs
        walked, hops = batch.paths >= 0, batch.paths.shape[1]
        if len(pieces):
            depths = groups.new_zeros(len(pieces)).scatter_reduce(
                0, batch.paths[walked], walked.nonzero()[:, 1], "amax"
            )
            order = (groups * hops + depths).argsort(stable=True)
            rows, filled = to_dense_batch(pieces[order], groups[order], batch_size=2 * size)
            pieces = pieces.index_add(0, order, self.reader(rows)[0][filled])
            steps = torch.stack([batch.paths[:, :-1], batch.paths[:, 1:]])[:, walked[:, 1:]]
            links = to_undirected(torch.cat([steps, found.links + facts], 1), num_nodes=len(pieces))
            pieces = pieces + F.gelu(self.convolution(pieces, links))
        logits = self.attention(torch.cat([pieces, pieces * asked[groups // 2]], 1))[:, 0]
        weights, pooled, support = attend(logits - 1, pieces, groups, 2 * size)
        scores = self.scaled(support.view(size, 2).sum(1)) + self.out(pooled.view(size, -1))
        along = weights[batch.paths].where(walked, 1).amin(1)  # a path is as strong as its weakest fact
        return Reasoned(scores, along), weights[facts:]


class HeteroLearner(GraphLearner):
    reasoner_class = Hetero

    def build(self, pretrained: Any) -> None:
        super().build(pretrained)
        self._retrieved: dict[Item, list[Evidence]] = {}

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self.knowledge.prose or statements(self.concepts.graph))

    def _evidence(self, item: Item) -> list[Evidence]:
        found = zip(item.options, self._corpus.search(item, self.settings.graph.sentences), strict=True)
        return [arrange(item, option, matches) for option, matches in found]

    def prepare(self, items: Sequence[Item]) -> None:
        super().prepare(items)
        self._retrieved = {item: self._evidence(item) for item in items}
        self.vectors.prepare(s for found in self._retrieved.values() for own in found for s in own.sentences)

    def reason(self, items: Sequence[Item], batch: Subgraphs) -> Reasoned:
        found = [own for item in items for own in self._retrieved.get(item) or self._evidence(item)]
        sizes = np.array([len(own.sentences) for own in found])
        links = [own.links + first for own, first in zip(found, sizes.cumsum() - sizes, strict=True)]
        sentences = Sentences(
            self.vectors([sentence for own in found for sentence in own.sentences]),
            self.tensor(np.concatenate([own.overlaps for own in found])),
            self.tensor(np.arange(len(found)).repeat(sizes)),
            self.tensor(np.concatenate(links).T),
        )
        reasoned, weights = self.reasoner(batch, sentences)
        stream = iter(weights.tolist())
        ranked = [
            sorted(zip(islice(stream, len(own.sentences)), own.sentences, strict=True), reverse=True)
            for own in found
        ]
        return Reasoned(reasoned.scores, reasoned.weights, [[text for _, text in own] for own in ranked])
