"""Beam search: the likeliest programs under the masks. Nothing is executed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from metakbqa.envs.grammar import Grammar, Prefix, tier_array
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.tokens import tokens
from metakbqa.kb.arrays import Array
from metakbqa.model.decoder import Decoder, DecoderState, situation
from metakbqa.model.reader import MASKED


class Hypothesis(NamedTuple):
    log_prob: float
    program: Program
    tokens: tuple[int, ...]
    explained: Array  # [L]: how far its pointers and its attention account for each word


def next_log_probs(
    decoder: Decoder,
    state: DecoderState,
    previous: torch.Tensor,
    grammars: Sequence[Grammar],
    prefixes: Sequence[Sequence[Prefix | None]],
) -> tuple[torch.Tensor, DecoderState]:
    """[B, n, V] after reading the columns `previous` [B, n]. A missing prefix has no legal token."""
    live = [(b, at, prefix) for b, own in enumerate(prefixes) for at, prefix in enumerate(own) if prefix]
    rows, places = [b for b, _, _ in live], [at for _, at, _ in live]
    tiers, situations = (
        np.zeros((*previous.shape, 1, len(tokens())), np.uint8),
        np.zeros((*previous.shape, 1), np.int64),
    )
    tiers[rows, places, 0] = tier_array([grammars[b].legal(prefix) for b, _, prefix in live])
    situations[rows, places, 0] = [situation(prefix) for _, _, prefix in live]
    inputs = (torch.from_numpy(part).to(previous.device) for part in (situations, tiers))
    log_probs, state = decoder(state, previous[..., None], *inputs)
    return log_probs[:, :, 0], state


@torch.no_grad()
def beam_search(
    decoder: Decoder, grammars: Sequence[Grammar], width: int, slack: float = 1e-3
) -> list[list[Hypothesis]]:
    """Each question's finished programs, the likeliest first. None is below `slack` times the best."""
    device, count = decoder.tokens.device, len(grammars)
    finished: list[list[Hypothesis]] = [[] for _ in grammars]
    live: list[list[tuple[float, Prefix, tuple[int, ...]]]] = [[(0.0, Prefix(), ())] for _ in grammars]
    state, previous = decoder.start(1), torch.zeros(count, 1, dtype=torch.long, device=device)
    questions = list(range(count))
    while questions:
        prefixes = [[prefix for _, prefix, _ in live[b]] for b in questions]
        log_probs, state = next_log_probs(
            decoder, state, previous, [grammars[b] for b in questions], prefixes
        )
        so_far = np.full(previous.shape, MASKED, np.float32)
        for row, b in zip(so_far, questions, strict=True):
            row[: len(live[b])] = [total for total, _, _ in live[b]]
        totals = (log_probs + torch.from_numpy(so_far).to(device)[..., None]).flatten(1)
        best, places = totals.topk(min(width, totals.shape[1]))
        parents, columns = places // log_probs.shape[2], places % log_probs.shape[2]
        explained = (state.covered + state.attended / 2).cpu().numpy()
        going = []
        tops = zip(best.tolist(), parents.tolist(), decoder.tokens.gather(1, columns).tolist(), strict=True)
        for row, (b, top) in enumerate(zip(questions, tops, strict=True)):
            done, earlier, kept = finished[b], live[b], list[int]()
            floor = max(top[0][0], *(h.log_prob for h in done[:1]), MASKED / 2) + math.log(slack)
            floor, live[b] = max(floor, *(h.log_prob for h in done[width - 1 : width]), MASKED / 2), []
            for at, (total, parent, token) in enumerate(zip(*top, strict=True)):
                if total < floor:
                    break
                prefix, spelled = grammars[b].advance(earlier[parent][1], token), (*earlier[parent][2], token)
                if not prefix.stopped:
                    live[b].append((total, prefix, spelled))
                    kept.append(at)
                elif prefix.program:
                    done.append(Hypothesis(total, prefix.program, spelled, explained[row, parent].copy()))
            done.sort(key=lambda hypothesis: -hypothesis.log_prob)
            going.append(kept)
        most = max(map(len, going))
        chosen = torch.tensor(
            [kept + [0] * (most - len(kept)) for kept in going], dtype=torch.long, device=device
        )
        state, previous = state.take(parents.gather(1, chosen)), columns.gather(1, chosen)
        if (
            len(rows := [row for row, kept in enumerate(going) if kept]) <= len(going) // 2
        ):  # most are finished
            questions, index = (
                [questions[row] for row in rows],
                torch.tensor(rows, dtype=torch.long, device=device),
            )
            if rows:
                decoder, previous = decoder.take(index), previous[index]
                state = DecoderState(*(part[index] for part in state))
    return finished
