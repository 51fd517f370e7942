"""The pretrained sentence encoder, which reads questions and the KB's labels. It is never trained."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.kb.arrays import Array
from metakbqa.kb.errors import InputError

NAME, SIZE = "sentence-transformers/all-MiniLM-L6-v2", 384
FILES = ("config.json", "tokenizer.json", "model.safetensors")
MAX_VECTORS = 50_000  # kept in memory
BATCH_PIECES = 2_048
_PARTS = {
    "self_attn.out_proj": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "linear1": "intermediate.dense",
    "linear2": "output.dense",
    "norm2": "output.LayerNorm",
}


def has_fast_halves(device: torch.device) -> bool:
    """Whether bfloat16 multiplies faster than float32, which it then does several times."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    return bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_halves(device))


def _folder(place: str | None) -> Path:
    if place is None:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            paths = [
                found
                if isinstance(found := try_to_load_from_cache(NAME, name), str)
                else hf_hub_download(NAME, name)
                for name in FILES
            ]
        except Exception as error:  # the hub's client raises those of its HTTP library too
            raise InputError(
                f"the encoder {NAME} (90 MB) could not be fetched from the Hugging Face Hub "
                f"({type(error).__name__}): go online once, or put its {', '.join(FILES)} in a folder and "
                "name that in METAKBQA_ENCODER"
            ) from None
        return Path(paths[0]).parent
    folder = Path(place).expanduser()
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise InputError(f"METAKBQA_ENCODER={place} has no {missing[0]}: it needs the files of {NAME}")
    return folder


class Encoder:
    """BERT's layers are torch's own, so the encoder starts without the seconds that `transformers` takes."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        config, stored = json.loads((folder / FILES[0]).read_bytes()), load_file(folder / FILES[2])
        if (config.get("model_type"), config.get("hidden_size")) != ("bert", SIZE):
            raise InputError(f"{folder} holds another model than {NAME}")
        self._tokenizer = Tokenizer.from_file(str(folder / FILES[1]))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(config["max_position_embeddings"])
        self.device, self._dtype = device, torch.bfloat16 if has_fast_halves(device) else torch.float32
        self._embeddings = {
            k.split(".", 1)[1]: v.to(device) for k, v in stored.items() if k.startswith("embeddings.")
        }
        self._layers = []
        for at in range(config["num_hidden_layers"]):
            weights, own = {}, f"encoder.layer.{at}"
            for kind in ("weight", "bias"):
                projections = [
                    stored[f"{own}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")
                ]
                weights[f"self_attn.in_proj_{kind}"] = torch.cat(projections)
                weights |= {
                    f"{ours}.{kind}": stored[f"{own}.{theirs}.{kind}"] for ours, theirs in _PARTS.items()
                }
            sizes = SIZE, config["num_attention_heads"], config["intermediate_size"]
            layer = nn.TransformerEncoderLayer(
                *sizes, 0, "gelu", config["layer_norm_eps"], True, device="meta"
            )
            layer.load_state_dict(weights, assign=True)
            self._layers.append(layer.to(device, self._dtype).eval())
        self._vectors: dict[str, Array] = {}
        self._lock = threading.Lock()

    def _batches(self, encodings: Sequence[Encoding]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        """Texts of one length together, so that none is padded: their places, middle and last states."""
        by_length: dict[int, list[int]] = {}
        for at, encoding in enumerate(encodings):
            by_length.setdefault(len(encoding), []).append(at)
        table = self._embeddings
        for length, places in by_length.items():
            for first in range(0, len(places), size := BATCH_PIECES // length):
                own = places[first : first + size]
                # BLAS rounds otherwise below four rows, and a resumed run would see other vectors.
                rows = own * (2 if len(own) * length < 4 else 1)
                ids = torch.tensor([encodings[at].ids for at in rows], device=self.device)
                states = table["word_embeddings.weight"][ids] + table["position_embeddings.weight"][:length]
                states = states + table["token_type_embeddings.weight"][0]
                norm = table["LayerNorm.weight"], table["LayerNorm.bias"]
                layers = [F.layer_norm(states, (SIZE,), *norm, 1e-12).to(self._dtype)]
                with torch.no_grad(), torch.autocast(self.device.type, enabled=False):
                    for layer in self._layers:
                        layers.append(layer(layers[-1]))
                middle, last = (layers[at][: len(own)].float().cpu() for at in (len(layers) // 2, -1))
                yield own, middle, last

    def states(self, questions: Sequence[Sequence[str]]) -> list[Array]:
        """For each question's words: [1 + words, 2 * SIZE], from the middle and the last layer.

        The first row is the whole question's.
        """
        encodings = [self._tokenizer.encode(list(words), is_pretokenized=True) for words in questions]
        found: list[Array] = [np.empty(0)] * len(questions)
        for places, middle, last in self._batches(encodings):
            for at, pieces in zip(places, torch.cat([middle, last], 2).numpy(), strict=True):
                rows = np.array([-1 if word is None else word + 1 for word in encodings[at].word_ids])
                pooling = (np.arange(len(questions[at]) + 1)[:, None] == rows).astype(np.float32)
                pooling[0] = 1
                found[at] = (pooling / pooling.sum(1, keepdims=True).clip(1) @ pieces).astype(np.float16)
        return found

    def vectors(self, texts: Sequence[str]) -> Array:
        """[texts, SIZE]: unit vectors of short texts, which it remembers. The empty text has zeros."""
        with self._lock:
            if len(self._vectors) > MAX_VECTORS:
                self._vectors = {}
            known = self._vectors
            if fresh := [text for text in dict.fromkeys(texts) if text not in known]:
                encodings = [self._tokenizer.encode(text.encode(errors="replace").decode()) for text in fresh]
                for places, _, last in self._batches(encodings):
                    known.update(
                        zip([fresh[at] for at in places], F.normalize(last.mean(1)).numpy(), strict=True)
                    )
                known[""] = np.zeros(SIZE, np.float32)
            return np.array([known[text] for text in texts], np.float32).reshape(-1, SIZE)


@cache
def _shared(place: str | None, device: torch.device) -> Encoder:
    folder = _folder(place)
    try:
        return Encoder(folder, device)
    except (InputError, RuntimeError):
        raise
    except Exception as error:  # the tokenizer raises no narrower one
        raise InputError(f"{folder} has a damaged file ({str(error)[:80]}): fetch {NAME} again") from None


def own_copy() -> str | None:
    """The folder that stands in for the Hugging Face Hub's copy of the model."""
    place = os.environ.get("METAKBQA_ENCODER")
    return str(_folder(place)) if place else None


def load_encoder(device: torch.device | None = None) -> Encoder:
    """From the folder in `METAKBQA_ENCODER`, or else from the Hugging Face Hub. A process has one."""
    return _shared(os.environ.get("METAKBQA_ENCODER") or None, device or torch.device("cpu"))
