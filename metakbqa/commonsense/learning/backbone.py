"""Any BERT-like encoder, to be tuned. It reads texts in batches of like length.

The core's `Encoder` cannot serve here: it is one frozen model, in half precision and without `transformers`.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.commonsense.cache import cached, digest, everything_on
from metakbqa.commonsense.pretrained import load_pretrained
from metakbqa.kb.arrays import Array
from metakbqa.kb.errors import InputError
from metakbqa.model import encoder
from metakbqa.system.progress import track

BATCH_TOKENS = 2048
PADDING = 64  # tokens that cost about as much as one more pass does
Pooling = Callable[[Tensor, Tensor], Tensor]  # [texts, tokens] ids and their mask, to [texts, ...]


def load_backbone(name: str, architecture: str) -> tuple[Any, Any]:
    """The whole pretrained model and its tokenizer. The core's own model is found where the core finds it."""
    model, tokenizer = load_pretrained((name == encoder.NAME and encoder.own_copy()) or name, architecture)
    if None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.mask_token_id):
        raise InputError(f"the backbone must be an encoder such as BERT or RoBERTa, and {name!r} is not")
    return model, tokenizer


def mean(states: Tensor, mask: Tensor) -> Tensor:
    """[texts, tokens, width] to [texts, width]."""
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def _batches(rows: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    batch: list[int] = []
    wasted = 0
    for at in sorted(range(len(rows)), key=lambda at: -len(rows[at])):
        longest = len(rows[batch[0] if batch else at])
        wasted += longest - len(rows[at])
        if batch and (wasted > PADDING or longest * len(batch) >= BATCH_TOKENS):
            yield batch
            batch, wasted = [], 0
        batch.append(at)
    yield batch


class Backbone(nn.Module):
    """Word embeddings stay as they are, and dropout stays off: each would cost much time on a CPU."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self.tokenizer = model.eval(), tokenizer
        self.width: int = model.config.hidden_size
        self._window = model.config.max_position_embeddings - 2  # RoBERTa reserves two
        model.get_input_embeddings().requires_grad_(False)
        model.pooler = None  # unused, and a masked language model has none

    def train(self, mode: bool = True) -> Self:
        return self

    def fingerprint(self) -> str:
        return digest([zlib.crc32(value.cpu().numpy().tobytes()) for value in self.state_dict().values()])

    def tokens(self, texts: Iterable[str]) -> dict[str, list[int]]:
        listed = list(dict.fromkeys(texts))
        encoded = self.tokenizer(listed, add_special_tokens=False, split_special_tokens=True)
        unknown = [self.tokenizer.unk_token_id]  # for a text of nothing but invisible characters
        return {text: ids or unknown for text, ids in zip(listed, encoded["input_ids"], strict=True)}

    def joined(self, parts: Iterable[list[int]]) -> list[int]:
        """`[CLS] a [SEP] b [SEP]`."""
        row = [self.tokenizer.cls_token_id]
        for part in parts:
            row += *part, self.tokenizer.sep_token_id
        if len(row) > self._window:
            opening = self.tokenizer.decode(row[1:10])
            raise InputError(f"{opening!r}... exceeds the backbone's {self._window:,} tokens")
        return row

    def rows(self, texts: Sequence[Sequence[str]]) -> list[list[int]]:
        tokens = self.tokens(part for parts in texts for part in parts)
        return [self.joined(tokens[part] for part in parts) for parts in texts]

    def padded(self, rows: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        """Batches: which rows each holds, their ids and their mask."""
        for batch in _batches(rows):
            lengths = np.array([len(rows[at]) for at in batch])
            mask = np.arange(lengths[0]) < lengths[:, None]
            ids = np.full(mask.shape, self.tokenizer.pad_token_id or 0)
            ids[mask] = [token for at in batch for token in rows[at]]
            yield batch, *(torch.as_tensor(part, device=self.model.device) for part in (ids, mask))  # type: ignore[misc]

    def pooled(self, ids: Tensor, mask: Tensor) -> Tensor:
        return mean(self.model(input_ids=ids, attention_mask=mask).last_hidden_state, mask)

    def forward(self, texts: Sequence[Sequence[str]], read: Pooling | None = None) -> Tensor:
        """A vector for each text, given as its parts. One that recurs is read once."""
        unique = sorted(set(map(tuple, texts)))
        order, vectors = [], []
        for batch, ids, mask in self.padded(self.rows(unique)):
            order += batch
            vectors.append((read or self.pooled)(ids, mask))
        places = {unique[at]: place for place, at in enumerate(order)}
        return torch.cat(vectors)[[places[tuple(parts)] for parts in texts]]


class Vectors:
    """Unit vectors from a backbone that never changes, so that each text is encoded once."""

    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone
        self._known: dict[str, Array] = {}

    @torch.no_grad()
    def _encode(self, texts: Sequence[str]) -> Array:
        return F.normalize(self._backbone([[text] for text in texts])).cpu().numpy()

    def __call__(self, texts: Sequence[str]) -> Tensor:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        fresh = dict(zip(new, self._encode(new), strict=True)) if new else {}
        vectors = np.array(
            [fresh[text] if text in fresh else self._known[text] for text in texts], np.float32
        )
        if len(self._known) < 200_000:  # a process that answers for months stays bounded
            self._known |= fresh
        return torch.as_tensor(vectors.reshape(-1, self._backbone.width), device=self._backbone.model.device)

    def prepare(self, texts: Iterable[str]) -> None:
        """Encodes them in advance, through the cache, which holds a text's hash and never the text."""
        shelf = f"vectors/{self._backbone.fingerprint()}"
        wanted = {
            hashlib.sha256(text.encode()).digest()[:16]: text for text in set(texts) - self._known.keys()
        }

        def take(entry: dict[str, Array]) -> None:
            for key, vector in zip(entry["keys"].tolist(), entry["vectors"], strict=True):
                if key in wanted:
                    self._known[wanted.pop(key)] = vector

        def compute() -> dict[str, Array]:
            keys = sorted(wanted, key=lambda key: (len(wanted[key]), key))
            starts = range(0, len(keys), 1024)
            parts = [
                self._encode([wanted[key] for key in keys[at : at + 1024]])
                for at in track(starts, "vectors", len(starts))
            ]
            return {"keys": np.array(keys, "V16"), "vectors": np.concatenate(parts)}

        for entry in everything_on(shelf):
            take(entry)
        if wanted:
            take(cached(shelf, digest(sorted(wanted)), compute))
