"""The programmer's first half: relation-aware attention over a question's words and the KB's elements.

No weight belongs to a relation's id.

Shapes: B questions, L words, K elements, U values, P pointers, H hidden.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.envs.tokens import KEYWORDS
from metakbqa.kb.arrays import Array
from metakbqa.model.encoder import SIZE, Encoder
from metakbqa.model.features import ELEMENT_SIGNS, LINKS, PAIR_SIGNS, VALUE_SIGNS, WORD_SIGNS, Features

LAYERS, HEADS, REACH = 4, 6, 5  # the last: how far apart two words' distance is told
PAIR_SIZE, MASKED = 16, -1e4


def padded(arrays: Sequence[Array], device: torch.device, fill: int = 0, rounded: int = 0) -> Tensor:
    """Stacked, as float32 or int64.

    The first `rounded` axes are padded to multiples of 4, since a CPU compiles a kernel for each new shape.
    """
    shape = np.max([array.shape for array in arrays], 0)
    shape[:rounded] += -shape[:rounded] % 4
    out = np.full((len(arrays), *shape), fill, arrays[0].dtype)
    for row, array in zip(out, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    stacked = torch.from_numpy(out).to(device)
    return stacked.float() if stacked.is_floating_point() else stacked.long()


class Memory(NamedTuple):
    """What the decoder attends and points to."""

    words: Tensor  # [B, L, H]
    padding: Tensor  # [B, L]: 0, or MASKED past the end
    pointers: Tensor  # [B, P, H]
    matches: Tensor  # [B, P, L]: how much attending to a word speaks for a pointer
    mentions: Tensor  # [B, P, L]: how far a pointer accounts for a word
    tokens: Tensor  # [B, P]: each pointer's token, or KEYWORDS for padding
    unplaced: Tensor  # [B, L]: the logit that a word asks for something that the KB lacks

    def take(self, questions: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, questions) for part in self))

    def own(self, question: int) -> "Memory":
        """One question's, without padding."""
        words, pointers = (
            int((self.padding[question] == 0).sum()),
            int((self.tokens[question] != KEYWORDS).sum()),
        )
        sizes = (words,), (words,), (pointers,), (pointers, words), (pointers, words), (pointers,), (words,)
        return Memory(
            *(
                part[question][tuple(map(slice, size))][None].clone()
                for part, size in zip(self, sizes, strict=True)
            )
        )

    @staticmethod
    def join(parts: Sequence["Memory"]) -> "Memory":
        fields = []
        for tensors, fill in zip(
            zip(*parts, strict=True), (0, MASKED, 0, 0, 0, KEYWORDS, MASKED), strict=True
        ):
            shape = [max(sizes) for sizes in zip(*(tensor.shape[1:] for tensor in tensors), strict=True)]
            joined, first = tensors[0].new_full((sum(map(len, tensors)), *shape), fill), 0
            for tensor in tensors:
                joined[(slice(first, first := first + len(tensor)), *map(slice, tensor.shape[1:]))] = tensor
            fields.append(joined)
        return Memory(*fields)


class _Layer(nn.Module):
    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        inner = hidden // HEADS * HEADS
        self.first, self.second, self.dropout = nn.LayerNorm(hidden), nn.LayerNorm(hidden), dropout
        self.heads, self.out = nn.Linear(hidden, 3 * inner), nn.Linear(inner, hidden)
        self.wide, self.narrow = nn.Linear(hidden, 2 * hidden), nn.Linear(2 * hidden, hidden)

    def forward(self, nodes: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.heads(self.first(nodes)).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = (part.flatten(0, 1) for part in (query, key, value))
        attention = torch.baddbmm(bias.flatten(0, 1), query, key.mT, alpha=query.shape[2] ** -0.5).softmax(2)
        mixed = (attention @ value).unflatten(0, (-1, HEADS))
        nodes = nodes + dropped(self.out(mixed.transpose(1, 2).flatten(2)), self.dropout * self.training)
        return nodes + dropped(
            self.narrow(self.wide(self.second(nodes)).relu()), self.dropout * self.training
        )


def dropped(values: Tensor, rate: float) -> Tensor:
    """Dropout with one mask along the axis before the last, which is far cheaper to draw on a CPU."""
    if not rate:
        return values
    return values * F.dropout(values.new_ones(*values.shape[:-2], 1, values.shape[-1]), rate)


def _two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Reader(nn.Module):
    def __init__(self, hidden: int, dropout: float, word_dropout: float) -> None:
        super().__init__()
        self.dropout, self.word_dropout = dropout, word_dropout
        self.from_states, self.from_labels = nn.Linear(2 * SIZE, hidden), nn.Linear(SIZE, hidden)
        self.from_words = _two_layers(WORD_SIGNS + 2 * PAIR_SIZE, hidden, hidden)
        self.from_elements = _two_layers(ELEMENT_SIGNS + 2 * PAIR_SIZE, hidden, hidden)
        self.from_pairs = _two_layers(PAIR_SIGNS + 1, 2 * PAIR_SIZE, PAIR_SIZE)
        self.pair_bias = nn.Linear(PAIR_SIZE, 2 * HEADS + 2)
        self.link_bias = _two_layers(LINKS + 3, 2 * PAIR_SIZE, HEADS)
        self.distance_bias = nn.Parameter(torch.randn(2 * REACH + 1, HEADS) / 3)
        self.layers = nn.ModuleList(_Layer(hidden, dropout / 2) for _ in range(LAYERS))
        self.last = nn.LayerNorm(hidden)
        self.to_match, self.to_signed = nn.Linear(hidden, hidden), nn.Linear(2 * hidden, 2 * hidden)
        self.to_value = _two_layers(4 * hidden + VALUE_SIGNS, hidden, hidden)
        self.to_unplaced = _two_layers(hidden, hidden // 2, 1)

    def _biases(self, pairs: Tensor, links: Tensor, is_type: Tensor, padding: Tensor) -> Tensor:
        """[B, HEADS, L + K, L + K], which all layers share."""
        count, length, size, _ = pairs.shape
        codes = torch.arange(1 << LINKS + 3, device=links.device)
        table = self.link_bias((codes[:, None] >> codes[: LINKS + 3] & 1).float()) * 3
        kinds = (
            is_type[:, :, None]
            + 2 * is_type[:, None]
            + 4 * torch.eye(size, dtype=torch.long, device=links.device)
        )
        places = torch.arange(length, device=links.device)
        near = 3 * self.distance_bias[(places[:, None] - places).clamp(-REACH, REACH) + REACH].to(pairs.dtype)
        looking, looked_at = pairs.chunk(2, 3)
        rows = (
            torch.cat([near.expand(count, -1, -1, -1), looking], 2),
            torch.cat([looked_at.transpose(1, 2), F.embedding(links + (kinds << LINKS), table)], 2),
        )
        return torch.cat(rows, 1).permute(0, 3, 1, 2).contiguous() + padding[:, None, None].to(pairs.dtype)

    def forward(self, batch: Sequence[Features], encoder: Encoder) -> Memory:
        device, rate = self.last.weight.device, self.dropout * self.training
        states, words, elements, values, spans, pairs, links, roles = (
            padded(part, device, 0, axes)
            for part, axes in zip(zip(*batch, strict=True), (1, 1, 1, 1, 1, 2, 2, 2), strict=False)
        )
        sizes = torch.tensor([(len(f.words), len(f.elements), f.counts[1]) for f in batch], device=device)
        is_word, is_element = (
            torch.arange(n, device=device) < sizes[:, [at]] for at, n in enumerate(pairs.shape[1:3])
        )
        is_type = (torch.arange(pairs.shape[2], device=device) >= sizes[:, 2:]).long()
        labels, guessed = (
            self.from_labels(dropped(padded(vectors, device, 0, 1), rate) * SIZE**0.5 / 2)
            for vectors in zip(
                *(np.split(encoder.vectors(f.labels), [len(f.elements)]) for f in batch), strict=True
            )
        )
        if self.training:  # what a word or label says is at times hidden, so that matches and context count
            states = states * (torch.rand_like(states[..., :1]) >= self.word_dropout)
            labels = labels * (torch.rand_like(labels[..., :1]) >= 4 * self.word_dropout)

        pairs = self.from_pairs(
            torch.cat([3 * pairs, is_type[:, None, :, None].expand_as(pairs[..., :1])], 3)
        )
        pairs = pairs * (is_word[:, :, None] & is_element[:, None])[..., None]
        strong = pairs.relu()
        by_word = [(strong * (is_type == kind)[:, None, :, None]).amax(2) for kind in (0, 1)]
        by_element = [strong.amax(1), strong.sum(1) / sizes[:, :1, None]]
        nodes = torch.cat(
            [
                self.from_states(dropped(states, rate) * 2)
                + self.from_words(torch.cat([words, *by_word], 2)),
                labels + self.from_elements(torch.cat([elements, *by_element], 2)),
            ],
            1,
        )
        scores, padding = 3 * self.pair_bias(pairs), MASKED * ~torch.cat([is_word, is_element], 1)
        biases = self._biases(scores[..., 2:], links, is_type, padding)
        for layer in self.layers:
            nodes = layer(nodes, biases)
        words, elements = self.last(nodes).float().split([is_word.shape[1], is_element.shape[1]], 1)
        padding = padding[:, : is_word.shape[1]]

        # An element's mention is where its words are, or the first word if it has none.
        matches = self.to_match(elements) @ words.mT * words.shape[2] ** -0.5
        mentions = (matches + scores[..., 0].mT + padding[:, None]).softmax(2)
        signed = self.to_signed(torch.cat([elements, mentions @ words], 2)).unflatten(2, (2, -1))
        signed = (signed + elements[:, :, None]).flatten(1, 2)
        matches = (matches / 2 + scores[..., 1].mT).repeat_interleave(2, 1)
        mentions = mentions / mentions.amax(2, keepdim=True)

        places = torch.arange(words.shape[1], device=device)
        within = ((spans[..., :1] <= places) & (places < spans[..., 1:])).float()
        parts = [F.normalize(within, 1, 2) @ words + guessed, (places == spans[..., :1]).float() @ words]
        parts += [F.normalize(roles[..., side], 1, 2) @ elements for side in (0, 1)]
        values = self.to_value(torch.cat([*parts, 3 * values], 2)) + parts[0]

        first = signed.shape[1]
        order = [
            np.concatenate([np.arange(2 * r), 2 * np.arange(r, r + t), first + np.arange(e + c)])
            for e, r, t, c in (f.counts.tolist() for f in batch)
        ]
        rows, picks = torch.arange(len(batch), device=device)[:, None], padded(order, device, 0, 1)
        wholes = (signed, values), (matches, 4 * within), (mentions.repeat_interleave(2, 1), within)
        pointers, matches, mentions = (torch.cat([a.float(), b.float()], 1)[rows, picks] for a, b in wholes)
        tokens = padded([f.tokens for f in batch], device, KEYWORDS, 1)
        unplaced = self.to_unplaced(words)[..., 0].float() + padding - 4
        return Memory(words, padding, pointers, matches, mentions, tokens, unplaced)
