"""K-Adapter (Wang et al. 2020): a frozen backbone, and an adapter for each source of knowledge.

Each adapter learns alone, and is frozen after that. One more adapter learns the labelled questions.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.learners import text
from metakbqa.commonsense.learning.backbone import mean
from metakbqa.commonsense.learning.learner import Objective, by_item
from metakbqa.commonsense.learning.pretraining import pretraining

TAPS = 3  # the backbone's first, middle and last layer


class Adapter(nn.Module):
    """Small transformer layers beside the backbone. They add to its vector, at first nothing."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.downs = nn.ModuleList(nn.Linear(width, hidden) for _ in range(TAPS))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(hidden, 4, 2 * hidden, dropout=0, batch_first=True)
            for _ in range(TAPS)
        )
        self.up = nn.Linear(hidden, width, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: Sequence[Tensor], mask: Tensor) -> Tensor:
        own: Any = 0
        for down, layer, at in zip(self.downs, self.layers, (1, len(states) // 2, -1), strict=True):
            own = layer(own + down(states[at]), src_key_padding_mask=~mask)
        return F.normalize(mean(states[-1], mask) + self.up(mean(own, mask)))


class KAdapterLearner(text.TextLearner):
    needs = "knowledge"

    def build(self, pretrained: Any) -> None:
        width, hidden = self.backbone.width, self.settings.adapter.hidden
        self.backbone.requires_grad_(False)
        self._sources = dict(sorted({s.fingerprint[:8]: s for s in self.knowledge.sources}.items()))
        self.task, self.adapters = Adapter(width, hidden), nn.ModuleDict()
        self.matcher = text.Matcher(width * (1 + len(self._sources)))
        for name in self._sources:
            torch.manual_seed(int(digest(self.settings.seed, name)[:8], 16))  # whichever others there are
            self.adapters[name] = Adapter(width, hidden)

    def _read(self, learning: nn.Module, fixed: Sequence[nn.Module], ids: Tensor, mask: Tensor) -> Tensor:
        with torch.no_grad():
            states = self.backbone.model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
            others = [adapter(states, mask) for adapter in fixed]
        return torch.cat([learning(states, mask), *others], 1)

    def encode(self, texts: Sequence[Sequence[str]]) -> Tensor:
        return self.backbone.forward(texts, partial(self._read, self.task, list(self.adapters.values())))

    def _cosines(self, adapter: nn.Module, items: Sequence[Item]) -> Tensor:
        vectors = self.backbone.forward(text.sides(items), partial(self._read, adapter, []))
        return by_item(text.SCALE * torch.mul(*vectors.chunk(2)).sum(1), items)

    def rates(self) -> dict[nn.Module, float]:
        return dict.fromkeys([self.task, self.matcher], self.settings.train.head_lr)

    def objectives(self, train: Sequence[Item], valid: Sequence[Item]) -> list[Objective]:
        rate = self.settings.train.head_lr
        apart = [
            pretraining(
                self, f"adapter-{name}", self._sources[name], partial(self._cosines, own), {own: rate}
            )
            for name, own in self.adapters.items()
        ]
        return [*apart, self.fine_tuning(train, after=apart)]
