"""The programmer's second half: an attention LSTM that writes a program's tokens.

It is a function of its weights, each of which may have a first axis of T tasks, so that every task of a batch
can have adapted weights of its own. A task's questions lie next to each other.

Shapes: B questions, n programs each, S steps, L words, P pointers, V = keywords + P, H hidden.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from metakbqa.envs.grammar import MAX_DEPTH, TIERS, Prefix
from metakbqa.envs.tokens import KEYWORDS, STOP
from metakbqa.kb.values import Kind
from metakbqa.model.reader import MASKED, Memory, dropped

Weights = Mapping[str, Tensor]
OWN = "weights."  # how the programmer's names for these weights start
SITUATIONS = 2 * (MAX_DEPTH + 1) * (len(Kind) + 1)


def situation(prefix: Prefix) -> int:
    """The stack's depth, the kind of the top's last column, and whether an action is being spelled."""
    top = prefix.stack[-1] if prefix.stack else None
    kind = top.subject.kind + 1 if top and (top.columns or top.totals) else 0
    return int(2 * (len(prefix.stack) * (len(Kind) + 1) + kind) + (prefix.definition is not None))


def new_weights(hidden: int, keywords: int) -> nn.ParameterDict:
    """Each linear map has a last column for its bias."""
    shapes = {
        "start": (2 * hidden, hidden),
        "input": (4 * hidden, hidden),
        "recurrent": (4 * hidden, 2 * hidden),
        "attention": (2 * hidden + 2, hidden),
        "left": (hidden // 4 + 1, hidden),
        "output": (hidden, 3 * hidden + hidden // 4),
        "pointing": (hidden + TIERS + 4, hidden),
        "naming": (keywords, hidden),
    }
    weights = {
        name: torch.randn(rows, size + 1) * (3 * size) ** -0.5 for name, (rows, size) in shapes.items()
    }
    weights["input"][hidden : 2 * hidden, -1] = 1  # the forget gate starts open
    weights |= {"keywords": torch.randn(keywords, hidden), "situations": torch.randn(SITUATIONS, hidden) / 3}
    return nn.ParameterDict(weights)


class _Linear:
    """With a task axis, it keeps its inputs and outputs, from which a task's gradient is one product."""

    def __init__(self, weight: Tensor, dtype: torch.dtype) -> None:
        self._is_kept, self.calls = weight.dim() == 3 and weight.requires_grad, list[tuple[Tensor, Tensor]]()
        if weight.dim() == 3 and not weight.stride(0):  # the tasks' weights have not parted yet
            weight = weight[0]
        self._matrix, self._bias = weight[..., :-1].to(dtype).mT, weight[..., None, :, -1].to(dtype)

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(*self._matrix.shape[:-2], -1, inputs.shape[-1]).to(self._matrix.dtype)
        product = (torch.addmm if rows.dim() == 2 else torch.baddbmm)(self._bias, rows, self._matrix)
        if self._is_kept and product.requires_grad:
            self.calls.append((rows, product))
        return product.view(*inputs.shape[:-1], -1).float()

    def gradient(self, errors: Sequence[Tensor], tasks: int) -> Tensor:
        """[T, outputs, inputs + 1], from the gradient at each call's output."""
        inputs, outputs = (
            torch.cat([part.reshape(tasks, -1, part.shape[-1]) for part in parts], 1)
            for parts in ([rows for rows, _ in self.calls], errors)
        )
        return (outputs.mT @ F.pad(inputs, (0, 1), value=1)).float()


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    if table.dim() == 2:
        return F.embedding(indices, table)
    tasks = torch.arange(len(table), device=table.device)[:, None]
    return table[tasks, indices.reshape(len(table), -1)].view(*indices.shape, -1)


class DecoderState(NamedTuple):
    """[B, n, ...] each."""

    hidden: Tensor
    cell: Tensor
    context: Tensor
    covered: Tensor  # [L]: how far the pointers so far account for each word
    attended: Tensor  # [L]
    used: Tensor  # [P]

    def take(self, programs: Tensor) -> "DecoderState":
        rows = torch.arange(len(programs), device=programs.device)[:, None]
        return DecoderState(*(part[rows, programs] for part in self))


class Decoder:
    """A *column* is a token's place among a question's logits: `Stop`, the other keywords, its pointers."""

    def __init__(self, weights: Weights, memory: Memory, dropout: float = 0.0) -> None:
        kind = memory.words.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        self._weights, self.memory, self._dropout = weights, memory, dropout
        self._maps = {k: _Linear(w, dtype) for k, w in weights.items() if k not in ("keywords", "situations")}
        self.keywords = weights["keywords"].shape[-2]
        own = torch.arange(KEYWORDS - 1, KEYWORDS - 1 + self.keywords, device=memory.tokens.device)
        own[0] = STOP
        self.tokens = torch.cat([own.expand(len(memory.tokens), -1), memory.tokens], 1)  # [B, V]
        self._real = torch.cat(
            [torch.ones_like(self.tokens[:, : self.keywords]), memory.tokens != KEYWORDS], 1
        )
        left = self._maps["left"](memory.words)
        self._weighty, self._left = (left[..., 0] + memory.padding).sigmoid(), left[..., 1:]

    def take(self, questions: Tensor) -> "Decoder":
        """For some of the questions, each of which is a task."""
        weights = {name: w[questions] if w.dim() > 2 else w for name, w in self._weights.items()}
        return Decoder(weights, self.memory.take(questions), self._dropout)

    def gradients(self, loss: Tensor, weights: Weights, second_order: bool) -> dict[str, Tensor]:
        """Of weights with a task axis, by the programmer's names for them.

        Autograd would add up a whole matrix for each task at each of the LSTM's steps.
        """
        maps = {name: self._maps[own] for name in weights if (own := name.removeprefix(OWN)) in self._maps}
        others = [name for name in weights if name not in maps]
        wanted = [*(weights[name] for name in others), *(out for m in maps.values() for _, out in m.calls)]
        found = iter(torch.autograd.grad(loss, wanted, create_graph=second_order, materialize_grads=True))
        with torch.set_grad_enabled(second_order):
            return {name: next(found) for name in others} | {
                name: linear.gradient([next(found) for _ in linear.calls], len(weights[name]))
                for name, linear in maps.items()
            }

    def columns(self, tokens: Tensor) -> Tensor:
        """[B, ...] tokens -> their columns."""
        table = self.tokens.new_zeros(len(tokens), KEYWORDS + self.keywords)
        places = torch.arange(self.tokens.shape[1], device=tokens.device).expand_as(self.tokens)
        table.scatter_(1, torch.where(self._real > 0, self.tokens, KEYWORDS + self.keywords - 1), places)
        return table.gather(1, tokens.flatten(1)).view_as(tokens)

    def start(self, programs: int) -> DecoderState:
        words, pointers = self.memory.words, self.memory.pointers
        hidden, cell = self._maps["start"](words[:, :1]).tanh().expand(-1, programs, -1).chunk(2, 2)
        zeros = (
            words.new_zeros(len(words), programs, size) for size in (*words.shape[1:2] * 2, pointers.shape[1])
        )
        return DecoderState(hidden, cell, torch.zeros_like(hidden), *zeros)

    def __call__(
        self, state: DecoderState, previous: Tensor, situations: Tensor, tiers: Tensor
    ) -> tuple[Tensor, DecoderState]:
        """Reads the columns `previous` [B, n, S], and gives the log-probabilities [B, n, S, V] after each.

        `tiers` is [B, n, S, tokens], as the grammar gives them. The first step reads `Stop`.
        """
        memory, maps, (count, programs, steps) = self.memory, self._maps, previous.shape
        pointed = (
            previous[..., None] == torch.arange(self.keywords, self.tokens.shape[1], device=previous.device)
        ).float()
        inputs = (
            _rows(self._weights["keywords"], previous.clamp(max=self.keywords - 1))
            * (previous < self.keywords)[..., None]
        )
        inputs = inputs + (pointed.flatten(1, 2) @ memory.pointers).view_as(inputs)
        inputs = maps["input"](
            dropped(inputs + _rows(self._weights["situations"], situations), self._dropout)
        )
        used = state.used[:, :, None] + pointed.cumsum(2)
        newly = (pointed.flatten(1, 2) @ memory.mentions).view(count, programs, steps, -1)
        covered = state.covered[:, :, None] + newly.float().cumsum(2)
        accounted = covered.clamp(max=1)

        hidden, cell, context, _, attended, _ = state
        outputs, focus, words = [], [], memory.words.mT * memory.words.shape[2] ** -0.5
        with torch.autocast(previous.device.type, enabled=False):  # these products are too small to gain
            for gates, done in zip(inputs.unbind(2), accounted.unbind(2), strict=True):
                gates = gates + maps["recurrent"](torch.cat([hidden, context], 2))
                write, keep, show = gates[..., : -cell.shape[2]].sigmoid().chunk(3, 2)
                cell = keep * cell + write * gates[..., -cell.shape[2] :].tanh()
                hidden = show * cell.tanh()
                query = maps["attention"](hidden).view(count, programs * 2, -1)  # two heads
                scores = (query[..., 1:] @ words + memory.padding[:, None]).unflatten(1, (programs, 2))
                attention = (
                    scores + 3 * query[..., :1].unflatten(1, (programs, 2)) * done[:, :, None]
                ).softmax(3)
                contexts = (attention.flatten(1, 2) @ memory.words).view(count, programs, -1)
                context = contexts.view(count, programs, 2, -1).mean(2)
                outputs.append(torch.cat([hidden, contexts], 2))
                focus.append(attention)
        attention = torch.stack(focus, 2)
        state = DecoderState(
            hidden, cell, context, covered[:, :, -1], attended + attention.sum((2, 3)), used[:, :, -1]
        )

        accounted = accounted.flatten(1, 2)
        left = (self._weighty[:, None] * (1 - accounted)) @ self._left  # the words that are still to explain
        output = torch.cat([torch.stack(outputs, 2).flatten(1, 2), left.float()], 2)
        output = dropped(maps["output"](dropped(output, self._dropout)).tanh(), self._dropout)
        query, weights = maps["pointing"](output).split([output.shape[2], TIERS + 4], 2)
        tiers = tiers.flatten(1, 2).gather(2, self.tokens[:, None].expand(-1, programs * steps, -1)).long()
        tiers = tiers * self._real[:, None]
        repeats = (accounted @ F.normalize(memory.mentions, 1, 2).mT).float()
        pointing = (
            (query @ memory.pointers.mT).float() * (2 * output.shape[2] ** -0.5)
            + (attention[..., 0, :].flatten(1, 2) @ memory.matches.mT).float() * (1 + weights[..., -1:])
            + 3 * weights.gather(2, tiers[..., self.keywords :])
            + 3 * (weights[..., -2:-1] * repeats + weights[..., -3:-2] * used.flatten(1, 2).clamp(max=1))
        )
        logits = torch.cat([2 * maps["naming"](output), pointing], 2).masked_fill(tiers == 0, MASKED)
        return logits.log_softmax(2).view(count, programs, steps, -1), state


def rekeyed(weights: Weights, known: Sequence[str], wanted: Sequence[str]) -> dict[str, Tensor]:
    """The weights for another list of keywords. A new one starts as the mean of the others."""
    rows = [known.index(name) if name in known else len(known) for name in wanted]
    tables = {name: weights[name] for name in ("keywords", "naming")}
    return {
        **weights,
        **{name: torch.cat([table, table.mean(0)[None]])[rows] for name, table in tables.items()},
    }
