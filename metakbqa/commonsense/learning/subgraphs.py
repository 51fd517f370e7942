"""A batch of options' subgraphs as tensors, and the vectors that every reasoner starts from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.facts import Fact
from metakbqa.commonsense.knowledge.graph import Concepts
from metakbqa.commonsense.knowledge.paths import last_edges, option_words
from metakbqa.commonsense.knowledge.sources import MAX_CHARACTERS
from metakbqa.commonsense.learning.backbone import Vectors
from metakbqa.commonsense.settings import Reasoning
from metakbqa.kb.arrays import Array

NODE_FEATURES, EDGE_FEATURES = 8, 4


class Subgraphs(NamedTuple):
    """Each option has nodes and edges of its own: those of its paths, directed from question to option."""

    questions: Tensor  # [options, width] unit vectors, as are the next three
    options: Tensor
    concepts: Tensor  # [distinct concepts, width]
    relations: Tensor  # [relations, width]
    node_option: Tensor  # [nodes], ascending
    node_concept: Tensor
    node_features: Tensor  # [nodes, NODE_FEATURES]
    is_start: Tensor  # a concept of the question
    is_end: Tensor  # a concept of the option
    edges: Tensor  # [2, edges] nodes, ordered by option
    edge_relation: Tensor  # twice the relation, and 1 more if walked backwards
    edge_features: Tensor  # [edges, EDGE_FEATURES]
    paths: Tensor  # [paths, hops] edges, padded with -1
    path_ends: Tensor  # [2, paths] nodes

    @property
    def path_option(self) -> Tensor:
        return self.node_option[self.path_ends[0]]


def concept_texts(concepts: Concepts, chosen: Array) -> list[str]:
    return [concepts.graph.labels[concept][:MAX_CHARACTERS] for concept in chosen.tolist()]


def collate(concepts: Concepts, vectors: Vectors, items: Sequence[Item], found: Sequence[Array]) -> Subgraphs:
    """`found` has the paths of each option of each item."""
    questions = vectors([item.text for item in items for _ in item.options])
    options = vectors(texts := [option for item in items for option in item.options])
    relations = vectors([Fact("something", name, "").posed()[1] for name in concepts.graph.relations])
    paths, size = np.concatenate(found), len(concepts.degree)
    owners = np.arange(len(found)).repeat(list(map(len, found)))

    local = np.full_like(paths, -1)
    keys, local[paths >= 0] = np.unique(
        (owners[:, None] * len(concepts.source) + paths)[paths >= 0], return_inverse=True
    )
    edge_option, edge = np.divmod(keys, max(1, len(concepts.source)))
    keys, edges = np.unique(
        edge_option * size + np.stack([concepts.source[edge], concepts.target[edge]]), return_inverse=True
    )
    node_option, concept = np.divmod(keys, size)
    distinct, node_concept = np.unique(concept, return_inverse=True)
    path_ends = np.stack([edges[0, local[:, 0]], edges[1, last_edges(local)]])
    is_start, is_end = (np.bincount(ends, minlength=len(concept)) > 0 for ends in path_ends)
    words = concepts.words[concept]
    covered = is_end * np.minimum(1, words / np.array(list(map(option_words, texts)))[node_option])

    def tensor(array: Array) -> Tensor:
        return torch.as_tensor(array, device=questions.device)

    named = vectors(concept_texts(concepts, distinct))
    nodes, relation = named[node_concept], concepts.relation[edge]
    counted = [
        is_start,
        is_end,
        covered,
        covered == 1,
        np.log(words),
        np.log(concepts.degree[concept]) / 2 - 2,
    ]
    cosines = [(nodes * side[node_option]).sum(1) for side in (questions, options)]
    fans = np.log(concepts.fan[np.stack([edge, edge ^ 1], 1)]) / 2 - 1
    fits = [(nodes[edges[0]] * nodes[edges[1]]).sum(1), (questions @ relations.T)[edge_option, relation >> 1]]
    return Subgraphs(
        questions,
        options,
        named,
        relations,
        tensor(node_option),
        tensor(node_concept),
        torch.cat([tensor(np.stack(counted, 1)).float(), 5 * torch.stack(cosines, 1) - 1], 1),
        tensor(is_start),
        tensor(is_end),
        tensor(edges),
        tensor(relation),
        torch.cat([tensor(fans).float(), 5 * torch.stack(fits, 1) - 1], 1),
        tensor(local),
        tensor(path_ends),
    )


class Embedded(NamedTuple):
    statements: Tensor  # [options, hidden], of the question with the option
    nodes: Tensor  # [nodes, hidden]
    edges: Tensor  # [edges, hidden]


class Embedder(nn.Module):
    def __init__(self, width: int, relations: int, settings: Reasoning) -> None:
        super().__init__()
        hidden, self.root = settings.hidden, width**0.5
        self.dropout = nn.Dropout(settings.dropout)
        self.statement = nn.Linear(2 * width, hidden)
        self.concept, self.node = nn.Linear(width, hidden), nn.Linear(NODE_FEATURES, hidden)
        self.relation, self.edge = nn.Linear(width, 2 * hidden), nn.Linear(EDGE_FEATURES, hidden)
        self.own = nn.Parameter(torch.randn(2 * relations, hidden) * 0.3)

    def forward(self, batch: Subgraphs) -> Embedded:
        statements = self.statement(self.dropout(torch.cat([batch.questions, batch.options], 1)))
        nodes = self.concept(self.dropout(batch.concepts))[batch.node_concept]
        relations = self.own + self.relation(batch.relations).view(self.own.shape)
        edges = relations[batch.edge_relation] + self.edge(batch.edge_features)
        return Embedded(torch.tanh(statements), F.gelu(nodes + self.node(batch.node_features)), edges)
