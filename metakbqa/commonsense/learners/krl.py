"""KTL's knowledge representation learning: encode two parts, combine them, and compare with the third."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.commonsense.knowledge.triples import Triple
from metakbqa.commonsense.learning.ktl import TripleLearner

SCALE = 20  # of a similarity in the noise-contrastive losses


class Producer(nn.Module):
    """Produces one part. Untrained, it adds the two known vectors and leaves the third as it is."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.zeros(2))
        self.hidden, self.out = nn.Linear(3 * width, width), nn.Linear(width, width, bias=False)
        self.projection = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.projection.weight)

    def forward(self, first: Tensor, second: Tensor, third: Tensor) -> tuple[Tensor, Tensor]:
        root, shares = first.shape[1] ** 0.5, self.shares.softmax(0)
        mixed = self.out(F.gelu(self.hidden(torch.cat([first, second, first * second * root], 1) * root)))
        produced = shares[0] * first + shares[1] * second + mixed / root
        return produced, third + self.projection(third)


class KrlLearner(TripleLearner):
    siblings = 6  # or it learns no more than that an answer is on its context's topic
    defaults: ClassVar[dict[str, Any]] = {"pretrain": {"examples": 48_000, "batch": 64, "lr": 1e-4}}

    def build(self, pretrained: Any) -> None:
        self.producers = nn.ModuleList(Producer(self.backbone.width) for _ in Triple._fields)

    def rates(self) -> dict[nn.Module, float]:
        return {self.backbone: self.settings.pretrain.lr, self.producers: self.settings.train.head_lr}

    def _pairs(self, triples: Sequence[Triple]) -> list[tuple[Tensor, Tensor]]:
        """For h, r and t: the produced vectors and the true ones."""
        parts = F.normalize(
            self.backbone([[text] for part in zip(*triples, strict=True) for text in part])
        ).chunk(3)
        pairs = [own(*parts[:at], *parts[at + 1 :], parts[at]) for at, own in enumerate(self.producers)]
        if self.settings.ktl.loss == "nce-cosine":
            return [(F.normalize(produced), F.normalize(true)) for produced, true in pairs]
        return pairs

    def distances(self, triples: Sequence[Triple]) -> Tensor:
        apart = torch.stack([(produced - true).norm(dim=1) for produced, true in self._pairs(triples)], 1)
        return apart.square() / 2 if self.settings.ktl.loss == "nce-cosine" else apart  # 1 - cosine

    def loss(self, triples: Sequence[Triple]) -> Tensor:
        losses, own = [], self.tensor(range(len(triples)))
        numbers = self.tensor([list(map(texts.index, texts)) for texts in zip(*triples, strict=True)])
        same = numbers[:, :, None] == numbers[:, None]  # [parts, triples, triples]
        for part, (produced, true) in enumerate(self._pairs(triples)):
            if self.settings.ktl.loss == "l2":  # a target that could move would collapse to a point
                losses.append((produced - true.detach()).square().sum(1).mean())
                continue
            # Less half the squared distance, but for a constant of each row. The batch is the noise.
            logits = SCALE * (produced @ true.T - true.square().sum(1) / 2)
            also_right = (same[part] | (same[part - 1] & same[part - 2])) & (own[:, None] != own)
            losses.append(F.cross_entropy(logits.masked_fill(also_right, -torch.inf), own))
        return torch.stack(losses).mean()
