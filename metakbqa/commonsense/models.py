"""The pretrained models, each loaded when a method first needs it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from metakbqa.commonsense.language_model import LanguageModel
from metakbqa.commonsense.pretrained import load_pretrained, load_sentence_encoder
from metakbqa.commonsense.settings import CommonsenseSettings
from metakbqa.kb.arrays import Array
from metakbqa.system.runtime import choose_device


class Models:
    def __init__(self, settings: CommonsenseSettings) -> None:
        self.settings, self._device = settings, choose_device(settings.device)

    @cached_property
    def language_model(self) -> LanguageModel:
        model, tokenizer = load_pretrained(self.settings.language_model, "AutoModelForCausalLM")
        return LanguageModel(model.to(self._device), tokenizer)

    @cached_property
    def _encoder(self) -> Any:
        return load_sentence_encoder(self.settings.encoder, str(self._device))

    def embed(self, groups: Sequence[Sequence[str]]) -> list[Array]:
        """A unit vector for each text of each group. A text that recurs is encoded once."""
        rows = {text: at for at, text in enumerate(sorted({text for group in groups for text in group}))}
        vectors = np.asarray(self._encoder.encode(list(rows), normalize_embeddings=True), np.float64)
        return [vectors[[rows[text] for text in group]] for group in groups]
