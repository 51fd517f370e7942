"""The backbone alone, fine-tuned on labelled questions: the baseline, and the start of the other methods."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.learning.learner import Learner, Objective, batch_of, by_item
from metakbqa.commonsense.scored import Scored

SCALE = 20  # of a cosine, as sentence encoders are trained


def sides(items: Sequence[Item]) -> list[list[str]]:
    """The question of each option, and then each option."""
    questions = [[item.text] for item in items for _ in item.options]
    return questions + [[option] for item in items for option in item.options]


class Matcher(nn.Module):
    """Scores an option's vector against its question's. Untrained, that is their cosine."""

    first_look: Tensor  # in training: each question's logits from before it was learned

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(3 * width, 256), nn.Linear(256, 1, bias=False)
        self.dropout = nn.Dropout(0.1)
        nn.init.zeros_(self.out.weight)

    def forward(self, question: Tensor | None, option: Tensor) -> Tensor:
        """Without a question, the option's vector is that of both."""
        o = F.normalize(option)
        q, root = torch.zeros_like(o) if question is None else F.normalize(question), math.sqrt(o.shape[1])
        mixed = self.dropout(torch.cat([o, q, q * o * root], 1) * root)
        return SCALE * (q * o).sum(1) + self.out(F.gelu(self.hidden(mixed)))[:, 0]  # type: ignore[no-any-return]


class TextLearner(Learner):
    needs: ClassVar[Literal["nothing", "knowledge", "graph"]] = "nothing"

    def build(self, pretrained: Any) -> None:
        self.matcher = Matcher(self.backbone.width)

    def encode(self, texts: Sequence[Sequence[str]]) -> Tensor:
        return self.backbone.forward(texts)

    def logits(self, items: Sequence[Item]) -> Tensor:
        if self.settings.train.joint:
            pairs = [(item.text, option) for item in items for option in item.options]
            return by_item(self.matcher(None, self.encode(pairs)), items)
        return by_item(self.matcher(*self.encode(sides(items)).chunk(2)), items)

    def error(self, logits: Tensor, items: Sequence[Item]) -> Tensor:
        return F.cross_entropy(logits, self.tensor([item.label for item in items]))

    def rates(self) -> dict[nn.Module, float]:
        return {self.backbone: self.settings.train.lr, self.matcher: self.settings.train.head_lr}

    def fine_tuning(self, train: Sequence[Item], after: Sequence[Objective] = ()) -> Objective:
        settings, seed = self.settings.train, self.settings.seed
        first_look = self.tensor(torch.zeros(len(train), max(len(item.options) for item in train)))
        self.matcher.register_buffer("first_look", first_look)
        batch = min(settings.batch, len(train))

        def loss(step: int, random: Generator) -> Tensor:
            chosen = batch_of(len(train), batch, step, seed)
            logits = self.logits(items := [train[at] for at in chosen])
            new = max(0, len(train) - step * batch)
            first_look[chosen[:new], : logits.shape[1]] = logits.detach()[:new]
            return self.error(logits, items)

        key = digest(seed, settings, [item.content for item in train], [earlier.key for earlier in after])
        steps = math.ceil(settings.epochs * len(train) / batch)
        return Objective("text", key, steps, batch, self.rates(), loss, self.logits)

    def objectives(self, train: Sequence[Item], valid: Sequence[Item]) -> list[Objective]:
        return [self.fine_tuning(train)]

    def score(self, items: Sequence[Item]) -> list[Scored]:
        rows = zip(items, self.logits(items).softmax(1).double().cpu().numpy(), strict=True)
        return [Scored(row[: len(item.options)], [[] for _ in item.options]) for item, row in rows]
