"""KagNet (Lin et al. 2019): a GCN over the subgraph, an LSTM over each path, and attention at two levels."""

import torch
from torch import nn
from torch.nn import functional as F
from torch_geometric.nn import GCNConv
from torch_geometric.utils import softmax, to_undirected

from metakbqa.commonsense.learning.pooling import attend
from metakbqa.commonsense.learning.reasoning import GraphLearner, Reasoned, Reasoner, perceptron, readout
from metakbqa.commonsense.learning.subgraphs import Subgraphs
from metakbqa.commonsense.settings import Reasoning


class KagNet(Reasoner):
    def __init__(self, width: int, relations: int, settings: Reasoning) -> None:
        super().__init__(width, relations, settings)
        hidden = settings.hidden
        self.out = readout(hidden)
        self.convolution = GCNConv(hidden, hidden)
        self.lstm = nn.LSTM(3 * hidden, hidden)
        self.pair = perceptron(3 * hidden, hidden, hidden)
        self.path_attention, self.pair_attention = (
            perceptron(3 * hidden, hidden),
            perceptron(3 * hidden, hidden),
        )

    def forward(self, batch: Subgraphs) -> Reasoned:
        statements, nodes, edges = self.embed(batch)
        if not len(batch.paths):
            pooled = statements.new_zeros(len(statements), 2 * statements.shape[1])
            return Reasoned(self.out(pooled), statements.new_zeros(0))
        nodes = nodes + F.gelu(self.convolution(nodes, to_undirected(batch.edges)))
        states, _ = self.lstm(torch.cat([edges, *nodes[batch.edges]], 1)[batch.paths.T])
        paths = states[(batch.paths >= 0).sum(1) - 1, range(len(batch.paths))]

        keys, path_pair = (batch.path_ends[0] * len(nodes) + batch.path_ends[1]).unique(return_inverse=True)
        starts, ends = keys // len(nodes), keys % len(nodes)
        owners = batch.node_option[starts]
        pairs = self.pair(torch.cat([statements[owners], nodes[starts], nodes[ends]], 1))
        asked = torch.cat([paths, pairs[path_pair], paths * statements[batch.path_option]], 1)
        within = softmax(self.path_attention(asked)[:, 0], path_pair, num_nodes=len(pairs))
        related = torch.zeros_like(pairs).index_add(0, path_pair, paths * within[:, None])
        logits = self.pair_attention(torch.cat([related, pairs, related * statements[owners]], 1))[:, 0]
        between, pooled, support = attend(logits - 1, torch.cat([related, pairs], 1), owners, len(statements))
        return Reasoned(self.scaled(support) + self.out(pooled), within * between[path_pair])


class KagNetLearner(GraphLearner):
    reasoner_class = KagNet
