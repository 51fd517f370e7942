"""MHGRN (Feng et al. 2020): one layer passes messages along all paths of up to K hops.

A path's attention is a product of factors: of its start, its edges, each pair of relations in a row, and
its end. So the sum over all paths takes K passes over the pairs of edges, however many paths there are.
Every term of the sum is positive, so a path's weight is exactly its share of the option's support.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from metakbqa.commonsense.learning.reasoning import GraphLearner, Reasoned, Reasoner, perceptron
from metakbqa.commonsense.learning.subgraphs import Subgraphs
from metakbqa.commonsense.settings import Reasoning

BOUND = 6  # of a factor's logarithm


class Factors(NamedTuple):
    starts: Tensor  # [nodes], 0 outside the question
    edges: Tensor  # [hops, edges]
    turns: Tensor  # [relations, relations]
    ends: Tensor  # [nodes], 0 outside the option
    transforms: Tensor  # [hops, relations, hidden]: the diagonal of a message's matrix for an edge


def continuations(edges: Tensor) -> tuple[Tensor, Tensor]:
    """Every edge with every edge that leaves its target, except straight back."""
    sources, order = edges[0].sort(stable=True)
    low, high = (torch.searchsorted(sources, edges[1].contiguous(), side=side) for side in ("left", "right"))
    before = torch.repeat_interleave(high - low)
    after = order[torch.arange(len(before), device=edges.device) + (high - (high - low).cumsum(0))[before]]
    onward = edges[0, before] != edges[1, after]
    return before[onward], after[onward]


def multi_hop(messages: Tensor, edges: Tensor, relations: Tensor, factors: Factors) -> Tensor:
    """[nodes, hidden]: over the paths to each node, the sum of the start's message times every factor."""
    before, after = continuations(edges)
    turns = factors.turns[relations[before], relations[after]][:, None]
    carried = (messages * factors.starts[:, None])[edges[0]]
    arrived = torch.zeros_like(carried)
    for hop, transform in enumerate(factors.transforms):
        if hop:
            carried = torch.zeros_like(carried).index_add(0, after, carried[before] * turns)
        carried = carried * transform[relations] * factors.edges[hop, :, None]
        arrived = arrived + carried
    return torch.zeros_like(messages).index_add(0, edges[1], arrived) * factors.ends[:, None]


def along_paths(messages: Tensor, batch: Subgraphs, factors: Factors) -> Tensor:
    """[paths, hidden]: each extracted path's term of that sum."""
    (starts, ends), paths, walked = batch.path_ends, batch.paths.T, batch.paths.T >= 0
    relations, hops = batch.edge_relation[paths], torch.arange(len(paths), device=paths.device)[:, None]
    steps = factors.transforms[hops, relations] * factors.edges[hops, paths, None]
    turns = factors.turns[relations[:-1], relations[1:]].where(walked[1:], 1).prod(0)
    attention = factors.starts[starts] * turns * factors.ends[ends]
    return messages[starts] * steps.where(walked[..., None], 1).prod(0) * attention[:, None]


def positive(logits: Tensor) -> Tensor:
    return (BOUND * torch.tanh(logits / BOUND)).exp()


class Mhgrn(Reasoner):
    def __init__(self, width: int, relations: int, settings: Reasoning) -> None:
        super().__init__(width, relations, settings)
        hidden, hops = settings.hidden, settings.hops
        self.node_factors = perceptron(2 * hidden, hidden, 2)
        self.edge_factors = perceptron(4 * hidden, hidden, hops)
        self.turns = nn.Parameter(torch.zeros(2 * relations, 2 * relations))
        self.transforms = nn.Parameter(0.3 * torch.randn(hops, 2 * relations, hidden))
        self.message, self.reader = nn.Linear(hidden, hidden), nn.Linear(2 * hidden, hidden)

    def forward(self, batch: Subgraphs) -> Reasoned:
        statements, nodes, edges = self.embed(batch)
        asked = statements[batch.node_option]
        starts, ends = positive(self.node_factors(torch.cat([nodes, nodes * asked], 1))).T
        steps = self.edge_factors(torch.cat([edges, edges * asked[batch.edges[0]], *nodes[batch.edges]], 1))
        factors = Factors(
            starts * batch.is_start,
            positive(steps.T),
            positive(self.turns - 2),  # it starts out doubting long paths, of which there are many
            ends * batch.is_end,
            positive(self.transforms),
        )
        messages, readers = (
            positive(self.message(nodes)),
            self.reader(torch.cat([nodes, asked], 1)).softmax(1),
        )
        arrived = (multi_hop(messages, batch.edges, batch.edge_relation, factors) * readers).sum(1)
        totals = arrived.new_ones(len(statements)).index_add(0, batch.node_option, arrived)  # 1 is "no path"
        with torch.no_grad():
            terms = (along_paths(messages, batch, factors) * readers[batch.path_ends[1]]).sum(1)
        return Reasoned(self.scaled(totals.log()), terms / totals[batch.path_option])


class MhgrnLearner(GraphLearner):
    reasoner_class = Mhgrn
