"""The programmer: an attention LSTM that scores whole moves, whose arguments point into the question.

Shapes: B questions of up to L words, n nodes, m moves, H the hidden size.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.config import Model
from metakbqa.kb.arrays import Array, among
from metakbqa.model import noise
from metakbqa.model.features import (
    FACT_PRIORS,
    FACTS,
    LABEL,
    OUTCOME_PRIORS,
    OUTCOMES,
    POINTERS,
    RELATION,
    SYMBOL_COUNT,
    SYMBOL_RANGES,
    SYMBOLS,
)
from metakbqa.model.forest import tensor
from metakbqa.model.lessons import MOVES, NODES, Lessons

KEY_SIZE = 4096  # the output layer's rows: hashed words and word pairs
_UNKNOWN = 1  # embedding 0 is padding
_DIRECTIONS = sum(list(SYMBOL_RANGES.values())[:3])


class Encoded(NamedTuple):
    words: Tensor  # [B, L, H]
    padding: Tensor  # [B, L]: 0, or -inf past the end
    pointed: Tensor  # [B * L * 4, H / 2]: what a word means to each of a move's four pointers
    start: Tensor  # [B, 2H]: the decoder's first hidden and cell state
    keys: "Keys"
    wording: Tensor  # [B, symbols]: the stored output layer applied to the keys
    seeds: Array | None  # of the dropout noise, in training


class Keys(NamedTuple):
    """Each question's wording as a sparse unit vector: the input of the layer that adapts."""

    rows: Tensor  # [B, G]
    values: Tensor  # [B, G]


class Moves(NamedTuple):
    vectors: Tensor  # [m, H / 2]
    priors: Tensor  # [m]: the part of the logit that does not depend on the decoder


class Programmer(nn.Module):
    vocabulary: Tensor  # sorted codes of the words and relations met in training
    frequency: Tensor  # how many training questions have each
    rarity: Tensor  # [KEY_SIZE]: inverse frequency in the pool

    def __init__(self, settings: Model, words: int) -> None:
        super().__init__()
        self.settings, hidden, half = settings, settings.hidden, settings.hidden // 2
        self.register_buffer("vocabulary", torch.zeros(words, dtype=torch.int32))
        self.register_buffer("frequency", torch.ones(words))
        self.register_buffer("rarity", torch.ones(KEY_SIZE))
        self.embeddings = nn.Parameter(torch.randn(words + 2, half) * 0.5)
        self.embeddings.data[0] = 0
        self.label_mark = nn.Parameter(torch.randn(half) * 0.5)
        self.forwards, self.backwards = (nn.LSTM(half, half, batch_first=True) for _ in range(2))
        self.to_start, self.to_pointed = nn.Linear(hidden, 2 * hidden), nn.Linear(hidden, 4 * half)
        self.symbols = nn.Parameter(torch.randn(SYMBOL_COUNT, 2 * half) * 0.1)
        self.from_relation = nn.Linear(half, 2 * half, bias=False)
        self.from_facts, self.fact_prior = nn.Linear(FACTS, half), nn.Linear(FACTS, 1)
        self.outcome_weights = nn.Parameter(torch.zeros(1 + SYMBOL_RANGES["action"], OUTCOMES))
        self.outcome_weights.data[0] = torch.tensor(list(OUTCOME_PRIORS.values()))
        self.fact_prior.weight.data[0] = torch.tensor(list(FACT_PRIORS.values())) / 3
        self.decoder = nn.LSTMCell(half, hidden)
        self.attention, self.to_query = nn.Linear(hidden, hidden, bias=False), nn.Linear(2 * hidden, 2 * half)
        self.to_logit = nn.Linear(half, 1)
        self.output = nn.Parameter(torch.zeros(KEY_SIZE, SYMBOL_COUNT))  # the weights that adapt
        self._lookup: tuple[Array, Array] | None = None

    @property
    def device(self) -> torch.device:
        return self.output.device

    def _embed(self, codes: Array, chance: Array | None) -> Tensor:
        """In training, rare words are often hidden, which teaches the unknown word's embedding."""
        if self._lookup is None:
            self._lookup = self.vocabulary.cpu().numpy(), self.frequency.cpu().numpy()
        vocabulary, frequency = self._lookup
        rows = vocabulary.searchsorted(codes).clip(max=len(vocabulary) - 1)
        known = among(codes.ravel(), vocabulary).reshape(codes.shape)
        if chance is not None and self.settings.word_dropout:
            known &= chance >= self.settings.word_dropout * (1 + 8 / (1 + frequency[rows])) * np.minimum(
                1, 30 / frequency[rows] + 0.3
            )
        return F.embedding(
            tensor(np.where(known, rows + 2, _UNKNOWN * (codes != 0)), self.device),
            self.embeddings,
            padding_idx=0,
        )

    def _dropout(self, values: Tensor, seeds: Array | None, salt: int) -> Tensor:
        """[B, L, size], with one mask for all words of a question."""
        if seeds is None:
            return values
        keep = 1 - self.settings.dropout
        return (
            values
            * tensor((noise.uniform(noise.derive(seeds, salt), values.shape[-1]) < keep) / keep, self.device)[
                :, None
            ]
        )

    def keys(self, lessons: Lessons) -> Keys:
        rows, signs = key_entries(lessons)
        indices = tensor(rows, self.device)
        return Keys(indices, F.normalize(self.rarity[indices] * tensor(signs, self.device), dim=1))

    def encode(self, lessons: Lessons, step: int | None = None) -> Encoded:
        """With a `step`, dropout is on, seeded by it and by each question."""
        seeds = None if step is None else noise.derive(lessons.seeds, step)
        codes, marks, _ = lessons.padded_words().transpose(2, 0, 1)
        count, length = codes.shape
        inputs = self._embed(codes, None if seeds is None else noise.uniform(seeds, length))
        inputs = self._dropout(
            inputs + tensor(marks / 100, self.device)[..., None] * self.label_mark, seeds, 1
        )
        # Reversing each question within its own length keeps padding out of both directions.
        lengths, places = (codes != 0).sum(1, keepdims=True), np.arange(length)
        mirror = tensor(
            (
                np.where(places < lengths, lengths - 1 - places, places) + length * np.arange(count)[:, None]
            ).ravel(),
            self.device,
        )

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        words = torch.cat(
            [self.forwards(inputs)[0], mirrored(self.backwards(mirrored(inputs))[0].contiguous())], 2
        )
        words = self._dropout(words, seeds, 2)
        padding = tensor(np.where(codes != 0, 0, -np.inf), self.device)
        start = self.to_start((words + padding[..., None]).amax(1)).tanh()
        keys = self.keys(lessons)
        wording = F.embedding_bag(
            keys.rows, self.output, per_sample_weights=keys.values.to(words.dtype), mode="sum"
        )
        return Encoded(
            words, padding, self.to_pointed(words).view(count * length * 4, -1), start, keys, wording, seeds
        )

    def embed_moves(self, encoded: Encoded, question: Array, codes: Array, evidence: Array) -> Moves:
        """`question` says which of the B questions each move belongs to."""
        device, seeds = self.device, encoded.seeds
        pointers = (codes[:, POINTERS] + encoded.words.shape[1] * question[:, None]) * 4 + np.arange(4)
        present = tensor((codes[:, POINTERS] > 0).astype(np.float32), device).to(encoded.words.dtype)
        vectors = F.embedding_bag(
            tensor(pointers, device), encoded.pointed, per_sample_weights=present, mode="sum"
        )
        symbols = tensor(codes[:, SYMBOLS], device)
        # The product lets the words beside a pointer choose the action: "more than <n>".
        meaning, gate = F.embedding_bag(symbols[:, _UNHASHED], self.symbols, mode="sum").chunk(2, 1)
        agreement, vectors = (vectors * gate).sum(1), vectors + meaning

        names = codes[:, LABEL.start : RELATION + 1]
        chance = None if seeds is None else noise.uniform(noise.derive(seeds[question], names[:, -1]), 4)
        shares = tensor((names != 0) / np.maximum(1, (names != 0).sum(1, keepdims=True)), device)
        relation = self.from_relation((self._embed(names, chance) * shares[..., None]).sum(1)).unflatten(
            1, (2, -1)
        )
        backwards = tensor(((codes[:, SYMBOLS.start + 3] - _DIRECTIONS) % 3 == 2).astype(np.float32), device)
        vectors = vectors + relation[:, 0] + relation[:, 1] * (backwards[:, None] - 0.5)

        facts, outcomes = tensor(evidence, device).to(vectors.dtype).split([FACTS, OUTCOMES], 1)
        # What a move's result looks like is bounded evidence, so clear wording outweighs an empty set.
        weights = (
            (3 * (self.outcome_weights[0] + self.outcome_weights[1:])).tanh().index_select(0, symbols[:, 0])
        )
        outcome = self.settings.outcome_bound * (weights * outcomes).sum(1)
        if seeds is not None:
            outcome = outcome * tensor(
                1.0
                * (noise.uniform(noise.derive(seeds, 3), 1)[question, 0] >= self.settings.outcome_dropout),
                device,
            )
        wording = read_output(encoded.wording, output_cells(question, codes, device))
        return Moves(
            vectors + self.from_facts(facts), 3 * self.fact_prior(facts)[:, 0] + outcome + agreement + wording
        )

    def advance(self, states: Tensor, moves: Tensor) -> Tensor:
        """The decoder's states [n, 2H] after reading the vectors of the moves just made."""
        return torch.cat(self.decoder(moves, states.chunk(2, 1)), 1)

    def score(
        self, encoded: Encoded, question: Tensor, states: Tensor, moves: Moves, move_node: Tensor
    ) -> Tensor:
        """[m] logits. Each node attends to its question, and its query is matched with its moves."""
        hidden, words = states.chunk(2, 1)[0], encoded.words.index_select(0, question)
        attention = ((words * self.attention(hidden)[:, None]).sum(2) + encoded.padding[question]).softmax(1)
        query = self.to_query(torch.cat([hidden, (attention[..., None] * words).sum(1)], 1))
        shift, match = query.index_select(0, move_node).chunk(2, 1)
        logits: Tensor = self.to_logit((moves.vectors + shift).relu())[:, 0]
        return logits.add((moves.vectors * match).sum(1), alpha=0.25) + moves.priors

    def forward(self, lessons: Lessons, step: int | None = None) -> Tensor:
        """The logits of all moves in the lessons, under the stored weights."""
        device, encoded = self.device, self.encode(lessons, step)
        moves = self.embed_moves(
            encoded, lessons.owners(MOVES), lessons.tables["codes"], lessons.tables["evidence"]
        )
        depth, via, width = lessons.tables["nodes"].T
        question, move_node = lessons.owners(NODES), np.repeat(np.arange(len(depth)), width)
        via = via + lessons.starts[question, MOVES]
        place, levels = np.zeros(len(depth), np.int64), [encoded.start]  # a node's row in its level
        place[depth == 0] = question[depth == 0]
        for level in range(1, depth.max(initial=0) + 1):
            nodes = np.flatnonzero(depth == level)
            parents = levels[-1].index_select(0, tensor(place[move_node[via[nodes]]], device))
            levels.append(self.advance(parents, moves.vectors.index_select(0, tensor(via[nodes], device))))
            place[nodes] = np.arange(len(nodes))
        place += np.cumsum([0, *map(len, levels)])[depth]
        states = torch.cat(levels).index_select(0, tensor(place, device))
        return self.score(encoded, tensor(question, device), states, moves, tensor(move_node, device))


# The LSTM knows relations by their names, not by the few hashed symbols that they share.
_UNHASHED = [at for at, kind in enumerate(SYMBOL_RANGES) if not kind.startswith("relation")]


def output_cells(question: Array, codes: Array, device: torch.device) -> Tensor:
    """[kinds of symbol, m]: where each move's symbols are in a flattened [B, symbols] array."""
    return tensor(np.add(codes[:, SYMBOLS].T, question * SYMBOL_COUNT, order="C"), device)


def read_output(weights: Tensor, cells: Tensor) -> Tensor:
    """[B, symbols] -> [m]: each move sums its question's weights for its symbols."""
    return weights.flatten().index_select(0, cells.flatten()).view_as(cells).sum(0)


def key_entries(lessons: Lessons) -> tuple[Array, Array]:
    """[B, G] rows and signs of each question's words, word pairs and whole text. Padding has sign 0.

    The whole text lets one corrected question differ from others that share its wording.
    """
    words = lessons.padded_words()[..., 2]
    pairs = noise.derive(words[:, :-1], words[:, 1:])
    hashes = np.concatenate([noise.mix(lessons.seeds)[:, None], noise.mix(words), pairs], 1)
    present = np.concatenate([np.ones((len(words), 1)), words != 0, words[:, 1:] != 0], 1)
    return (hashes % KEY_SIZE).astype(np.int64), present * np.where(hashes >> np.uint64(63), 1.0, -1.0)
