"""KTL's span masked language model: in `[CLS] h [SEP] r [SEP] t [SEP]`, predict a whole masked part."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.commonsense.knowledge.triples import Triple
from metakbqa.commonsense.learning.ktl import TripleLearner


class SmlmLearner(TripleLearner):
    architecture = "AutoModelForMaskedLM"
    defaults: ClassVar[dict[str, Any]] = {
        "backbone": "distilbert/distilbert-base-uncased",
        "pretrain": {"examples": 8_000, "batch": 24, "lr": 1e-4},
    }

    def build(self, pretrained: Any) -> None:
        self.predictor = pretrained

    def rates(self) -> dict[nn.Module, float]:
        return {self.predictor: self.settings.pretrain.lr}

    def _losses(self, triples: Sequence[Triple], masked: Sequence[int]) -> Tensor:
        """The cross-entropy a token of each triple's masked part."""
        backbone, blank = self.backbone, self.backbone.tokenizer.mask_token_id
        tokens = backbone.tokens(text for triple in triples for text in triple)
        wanted = [tokens[triple[part]] for triple, part in zip(triples, masked, strict=True)]
        rows = [
            backbone.joined(
                [blank] * len(tokens[text]) if at == part else tokens[text] for at, text in enumerate(triple)
            )
            for triple, part in zip(triples, masked, strict=True)
        ]
        totals = self.tensor(torch.zeros(len(rows)))
        self.predictor.eval()
        for batch, ids, mask in backbone.padded(rows):
            # Scoring the vocabulary at the masked places only saves a third of the time.
            only_masked = self.predictor.get_output_embeddings().register_forward_pre_hook(
                lambda _, inputs, places=ids == blank: inputs[0][places]
            )
            with only_masked:
                logits = self.predictor(input_ids=ids, attention_mask=mask).logits
            owners = self.tensor([at for at in batch for _ in wanted[at]], torch.long)
            targets = self.tensor([token for at in batch for token in wanted[at]], torch.long)
            totals = totals.index_add(0, owners, F.cross_entropy(logits, targets, reduction="none"))
        return totals / self.tensor(list(map(len, wanted)))

    def distances(self, triples: Sequence[Triple]) -> Tensor:
        return self._losses([triple for triple in triples for _ in triple], [0, 1, 2] * len(triples)).view(
            -1, 3
        )

    def loss(self, triples: Sequence[Triple]) -> Tensor:
        return self._losses(triples, torch.randint(3, (len(triples),)).tolist()).mean()
