"""Loads pretrained models by hub name or from a folder: from safetensors only, and none of their code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from metakbqa.kb.errors import InputError


@contextmanager
def _loading(name: str) -> Iterator[None]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the model {name!r}: {str(error).splitlines()[0]}") from None


def load_pretrained(name: str, architecture: str) -> tuple[Any, Any]:
    """The model, as this class of transformers builds it, and its tokenizer."""
    import transformers

    with _loading(name):
        model = getattr(transformers, architecture).from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype="float32"
        )
        return model, transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_sentence_encoder(name: str, device: str) -> Any:
    """With the pooling that the model's own files ask for."""
    from sentence_transformers import SentenceTransformer

    with _loading(name):
        return SentenceTransformer(name, device=device, model_kwargs={"use_safetensors": True})
