"""MHGRN (Feng et al. 2020): one layer passes messages along all paths of up to K hops.

A path's attention is a product of factors: of its start, its edges, each pair of relations in a row, and
its end. So the sum over all paths takes K passes over the pairs of edges, however many paths there are.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from metakbqa.commonsense.learning.reasoning import GraphLearner, Reasoned, Reasoner, perceptron
from metakbqa.commonsense.learning.subgraphs import Embedded, Subgraphs
from metakbqa.commonsense.settings import Reasoning

BOUND = 6  # of a factor's logarithm


class Factors(NamedTuple):
    starts: Tensor  # [nodes], 0 outside the question
    edges: Tensor  # [hops, edges]
    turns: Tensor  # [relations, relations]
    ends: Tensor  # [nodes], 0 outside the option


def continuations(edges: Tensor) -> tuple[Tensor, Tensor]:
    """Every edge with every edge that leaves its target, except straight back."""
    sources, order = edges[0].sort(stable=True)
    low, high = (torch.searchsorted(sources, edges[1].contiguous(), side=side) for side in ("left", "right"))
    before = torch.repeat_interleave(high - low)
    after = order[torch.arange(len(before), device=edges.device) + (high - (high - low).cumsum(0))[before]]
    onward = edges[0, before] != edges[1, after]
    return before[onward], after[onward]


def multi_hop(
    nodes: Tensor, edges: Tensor, relations: Tensor, factors: Factors, transforms: Tensor
) -> Tensor:
    """[nodes, 1 + hidden]: over the paths to each node, the sum of attention, and of attention times message.

    A message is the start's vector, through a diagonal matrix of `transforms` [hops, relations, hidden]
    for each edge.
    """
    before, after = continuations(edges)
    turns = factors.turns[relations[before], relations[after]][:, None]
    sent = torch.cat([nodes.new_ones(len(nodes), 1), nodes], 1) * factors.starts[:, None]
    transforms = torch.cat([transforms.new_ones(*transforms.shape[:2], 1), transforms], 2)
    carried, arrived = sent[edges[0]], sent.new_zeros(len(relations), sent.shape[1])
    for hop, transform in enumerate(transforms):
        if hop:
            carried = torch.zeros_like(carried).index_add(0, after, carried[before] * turns)
        carried = carried * transform[relations] * factors.edges[hop, :, None]
        arrived = arrived + carried
    return torch.zeros_like(sent).index_add(0, edges[1], arrived) * factors.ends[:, None]


def attention(batch: Subgraphs, factors: Factors) -> Tensor:
    """Of each extracted path."""
    paths, walked = batch.paths.T, batch.paths.T >= 0
    relations = batch.edge_relation[paths]
    along = factors.edges.gather(1, paths.clamp(min=0)).where(walked, 1).prod(0)
    turns = factors.turns[relations[:-1], relations[1:]].where(walked[1:], 1).prod(0)
    return factors.starts[batch.path_ends[0]] * along * turns * factors.ends[batch.path_ends[1]]


class Mhgrn(Reasoner):
    def __init__(self, width: int, relations: int, settings: Reasoning) -> None:
        super().__init__(width, relations, settings)
        hidden, hops = settings.hidden, settings.hops
        self.node_factors = perceptron(2 * hidden, hidden, 2)
        self.edge_factors = perceptron(4 * hidden, hidden, hops)
        self.turns = nn.Parameter(torch.zeros(2 * relations, 2 * relations))
        self.transforms = nn.Parameter(1 + 0.3 * torch.randn(hops, 2 * relations, hidden))

    def factors(self, batch: Subgraphs, embedded: Embedded) -> Factors:
        def bounded(logits: Tensor) -> Tensor:
            return (BOUND * torch.tanh(logits / BOUND)).exp()

        statements, nodes = embedded.statements[batch.node_option], embedded.nodes
        starts, ends = bounded(self.node_factors(torch.cat([nodes, nodes * statements], 1))).T
        asked = embedded.edges * statements[batch.edges[0]]
        edges = self.edge_factors(torch.cat([embedded.edges, asked, *nodes[batch.edges]], 1))
        # It starts out doubting long paths, of which there are many.
        return Factors(
            starts * batch.is_start, bounded(edges.T), bounded(self.turns - 2), ends * batch.is_end
        )

    def forward(self, batch: Subgraphs) -> Reasoned:
        embedded = self.embed(batch)
        factors = self.factors(batch, embedded)
        sums = multi_hop(embedded.nodes, batch.edges, batch.edge_relation, factors, self.transforms)
        sums = sums.new_zeros(len(batch.options), sums.shape[1]).index_add(0, batch.node_option, sums)
        total = 1 + sums[:, 0]  # "no path" has attention 1, so that weak paths count for little
        message = sums[:, 1:] / total[:, None]
        scores = self.verdict(total.log(), torch.cat([message, message * embedded.statements], 1))
        return Reasoned(scores, attention(batch, factors) / total[batch.path_option])


class Method(GraphLearner):
    reasoner_class = Mhgrn
