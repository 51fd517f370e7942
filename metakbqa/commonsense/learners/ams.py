"""AMS (Ye et al. 2019): pre-train on questions made by aligning, masking and selecting, then fine-tune."""

from collections.abc import Sequence

from metakbqa.commonsense.items import Item
from metakbqa.commonsense.learners import text
from metakbqa.commonsense.learning.learner import Objective
from metakbqa.commonsense.learning.pretraining import pretraining


class AmsLearner(text.TextLearner):
    needs = "graph"

    def objectives(self, train: Sequence[Item], valid: Sequence[Item]) -> list[Objective]:
        rates = self.rates() | {self.backbone: self.settings.pretrain.lr}
        first = pretraining(self, "ams", self.knowledge, self.logits, rates)
        return [first, self.fine_tuning(train, after=[first])]
