"""Scores and samples continuations, with one pass over each prompt.

Prompts and their continuations are packed into one sequence. The attention mask lets a token see its
prompt and its own branch only, so nothing is padded and no cache is copied.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor

from metakbqa.commonsense.settings import Voters
from metakbqa.kb.errors import InputError

PACKED_TOKENS = 256  # attention costs the square of this
PACKED_VOTERS = 96
TRUNK = -1  # the branch of a prompt's own tokens
_END = re.compile(r"[.!?\n]")


class Pack:
    """The tokens so far, each with its prompt, its branch and its position in its own text."""

    def __init__(self, model: Any, remember: bool) -> None:
        self._model, self._remember, self._cache = model, remember, None
        self._rows: list[tuple[int, int, int, int]] = []
        self._seen = 0

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, tokens: Sequence[int], prompt: int, branch: int, position: int) -> list[int]:
        """Returns the tokens' places in the next `run`."""
        first = len(self._rows) - self._seen
        self._rows += [(token, prompt, branch, position + at) for at, token in enumerate(tokens)]
        return list(range(first, first + len(tokens)))

    def run(self, places: Sequence[int]) -> Tensor:
        """[places, vocabulary] logits, from one pass over the tokens added since the last."""
        model, new = self._model, slice(self._seen, None)
        tokens, prompts, branches, positions = torch.tensor(self._rows, device=model.device).T
        visible = (
            (prompts[new, None] == prompts)
            & ((branches[new, None] == branches) | (branches == TRUNK))
            & (positions[new, None] >= positions)
        )
        output = model(
            input_ids=tokens[None, new],
            position_ids=positions[None, new],
            attention_mask=torch.where(visible, 0, torch.finfo(model.dtype).min).to(model.dtype)[None, None],
            cache=self._cache,
            use_cache=self._remember,
            logits_to_keep=torch.tensor(places, device=model.device),
        )
        self._cache, self._seen = output.past_key_values, len(self._rows)
        return output.logits[0].float()  # type: ignore[no-any-return]


def nucleus(probabilities: Tensor, top_p: float, randoms: Sequence[np.random.Generator]) -> list[int]:
    """A top-p token for each row. Drawing again when one falls outside is far cheaper than sorting."""
    chosen, waiting = [0] * len(randoms), list(range(len(randoms)))
    while waiting:
        rows = probabilities if len(waiting) == len(randoms) else probabilities[waiting]
        totals = rows.cumsum(1)
        draws = rows.new_tensor([[randoms[at].random()] for at in waiting]) * totals[:, -1:]
        tokens = torch.searchsorted(totals, draws)
        likelier = rows.where(rows > rows.gather(1, tokens), 0).sum(1).tolist()
        for at, token in zip(waiting, tokens[:, 0].tolist(), strict=True):
            chosen[at] = token
        waiting = [at for at, mass in zip(waiting, likelier, strict=True) if mass >= top_p]
    return chosen


@dataclass
class _Voter:
    prompt: int
    branch: int
    random: np.random.Generator
    tokens: list[int] = field(default_factory=list)


class LanguageModel:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model.eval(), tokenizer

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    def prompt_tokens(self, prompt: str, room: int) -> list[int]:
        """With the start mark, so that an empty prompt gives a text's own probability."""
        start = self.tokenizer.bos_token_id
        tokens = [self.tokenizer.eos_token_id if start is None else start, *self.encode(prompt)]
        if len(tokens) + room > (limit := self.model.config.max_position_embeddings):
            raise InputError(f"{prompt[:40]!r}... and its option exceed the model's {limit:,} tokens")
        return tokens

    @torch.no_grad()
    def log_probs(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, int]]:
        """For each prompt and continuation, the latter's log probability and its number of tokens."""
        branches: dict[str, dict[str, list[int]]] = {}
        for prompt, continuation in sorted(pairs):
            branches.setdefault(prompt, {})[continuation] = self.encode(continuation)
        found: dict[tuple[str, str], tuple[float, int]] = {}
        for pack, places, wanted in self._packs(branches):
            logits = pack.run(places)
            targets = torch.tensor([token for tokens in wanted.values() for token in tokens])
            scores = -torch.nn.functional.cross_entropy(logits, targets.to(logits.device), reduction="none")
            stream = iter(scores.tolist())
            found |= {pair: (sum(islice(stream, len(t))), len(t)) for pair, t in wanted.items()}
        return [found[pair] for pair in pairs]

    def _packs(
        self, branches: dict[str, dict[str, list[int]]]
    ) -> Iterator[tuple[Pack, list[int], dict[tuple[str, str], list[int]]]]:
        """Each pack, the places whose logits predict its continuations, and those continuations."""
        places: list[int] = []
        wanted: dict[tuple[str, str], list[int]] = {}
        pack = Pack(self.model, remember=False)
        for number, (prompt, continuations) in enumerate(branches.items()):
            trunk, last = self.prompt_tokens(prompt, max(map(len, continuations.values()))), None
            for branch, (continuation, tokens) in enumerate(continuations.items()):
                if len(pack) >= PACKED_TOKENS and (last is None or len(pack) >= 4 * len(trunk)):
                    yield pack, places, wanted
                    pack, places, wanted, last = Pack(self.model, remember=False), [], {}, None
                last = pack.add(trunk, number, TRUNK, 0)[-1] if last is None else last
                places += [last, *pack.add(tokens[:-1], number, branch, len(trunk))]
                wanted[prompt, continuation] = tokens
        if wanted:
            yield pack, places, wanted

    def sample(self, prompts: Sequence[str], settings: Voters, seed: int) -> list[list[str]]:
        """Each prompt's continuations, cut at the end of a sentence. They depend on it and the seed alone."""
        found: list[list[str]] = [[] for _ in prompts]
        voters = [
            _Voter(at, branch, np.random.default_rng([seed, zlib.crc32(prompt.encode()), branch]))
            for at, prompt in enumerate(prompts)
            for branch in range(settings.count)
        ]
        for start in range(0, len(voters), PACKED_VOTERS):
            self._grow(prompts, voters[start : start + PACKED_VOTERS], settings)
        for voter in voters:
            text = self.tokenizer.decode(voter.tokens, skip_special_tokens=True)
            found[voter.prompt].append(_END.split(text, maxsplit=1)[0].strip())
        return found

    @torch.no_grad()
    def _grow(self, prompts: Sequence[str], alive: list[_Voter], settings: Voters) -> None:
        """A token a voter a step. A finished voter leaves the batch."""
        pack = Pack(self.model, remember=True)
        trunks = {v.prompt: self.prompt_tokens(prompts[v.prompt], settings.max_tokens) for v in alive}
        ends = [pack.add(trunk, at, TRUNK, 0)[-1] for at, trunk in trunks.items()]
        logits = pack.run(ends)[[list(trunks).index(voter.prompt) for voter in alive]]
        for step in range(settings.max_tokens):
            tokens = nucleus(logits.softmax(1), settings.top_p, [voter.random for voter in alive])
            for voter, token in zip(alive, tokens, strict=True):
                voter.tokens.append(token)
            alive = [voter for voter in alive if not self._is_end(voter.tokens[-1])]
            if not alive or step + 1 == settings.max_tokens:
                return
            places = [
                pack.add(v.tokens[-1:], v.prompt, v.branch, len(trunks[v.prompt]) + step)[0] for v in alive
            ]
            logits = pack.run(places)

    def _is_end(self, token: int) -> bool:
        return token == self.tokenizer.eos_token_id or bool(_END.search(self.tokenizer.decode([token])))
