"""The pretrained models, each loaded when a method first needs it, from safetensors only."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from metakbqa.commonsense.language_model import LanguageModel
from metakbqa.commonsense.settings import CommonsenseSettings
from metakbqa.kb.arrays import Array
from metakbqa.kb.errors import InputError
from metakbqa.system.runtime import choose_device


@contextmanager
def loading(name: str) -> Iterator[None]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the model {name!r}: {str(error).splitlines()[0]}") from None


class Models:
    def __init__(self, settings: CommonsenseSettings) -> None:
        self.settings, self._device = settings, choose_device(settings.device)

    @cached_property
    def language_model(self) -> LanguageModel:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        with loading(name := self.settings.language_model):
            model: Any = AutoModelForCausalLM.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype="float32"
            )
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        return LanguageModel(model.to(self._device), tokenizer)

    @cached_property
    def _encoder(self) -> Any:
        from sentence_transformers import SentenceTransformer

        with loading(name := self.settings.encoder):
            return SentenceTransformer(name, device=str(self._device), model_kwargs={"use_safetensors": True})

    def embed(self, groups: Sequence[Sequence[str]]) -> list[Array]:
        """A unit vector for each text of each group. A text that recurs is encoded once."""
        rows = {text: at for at, text in enumerate(sorted({text for group in groups for text in group}))}
        vectors = np.asarray(self._encoder.encode(list(rows), normalize_embeddings=True), np.float64)
        return [vectors[[rows[text] for text in group]] for group in groups]
