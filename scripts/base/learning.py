"""The base model's training step: the likelihood of programs, and which questions cannot be answered."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from metakbqa.algorithms.reinforce import declining_loss
from metakbqa.model.encoder import mixed_precision
from metakbqa.model.programmer import READ_TOGETHER, Programmer, log_likelihoods
from metakbqa.system import runtime
from metakbqa.training.loop import Update
from scripts.base.corpus import Example

SHARES = {"spider": 0.42, "worlds": 0.36, "generated": 0.22}
BUCKETS = (
    6  # so many batches are drawn and sorted by size, and a few runs of them taken, which spares most padding
)


def draw(sources: Mapping[str, Sequence[Example]], size: int, random: np.random.Generator) -> list[Example]:
    weights = np.array([SHARES[name] for name in sources])
    counts = random.multinomial(size * BUCKETS, weights / weights.sum())
    drawn = [
        own[at]
        for own, count in zip(sources.values(), counts, strict=True)
        for at in random.integers(len(own), size=count)
    ]
    drawn.sort(key=lambda e: len(e.features.words) + len(e.features.elements))
    parts = random.choice(len(drawn) // READ_TOGETHER, size // READ_TOGETHER, replace=False)[runtime.share()]
    return [e for part in parts for e in drawn[READ_TOGETHER * part :][:READ_TOGETHER]]


def update(programmer: Programmer, batch: Sequence[Example]) -> Update:
    device = programmer.device
    lengths = {at: len(example.program.tokens) for at, example in enumerate(batch) if example.program}
    answerable = sorted(lengths, key=lengths.__getitem__)
    with mixed_precision(device):
        memory = programmer.read([example.features for example in batch])
        losses = [
            -log_likelihoods(
                programmer.decoder(memory.take(torch.tensor(part, device=device))),
                [[program for program in [batch[at].program] if program] for at in part],
            )[0][:, 0]
            for part in (
                answerable[: len(answerable) * 3 // 4],
                answerable[len(answerable) * 3 // 4 :],
            )  # a few are long
            if part
        ]
    programs = torch.cat(losses) if losses else torch.zeros(1, device=device)
    declining = declining_loss(
        memory, [None if example.program else example.suspects for example in batch]
    ).sum()
    scalars = {
        "programs": programs.mean(),
        "likely": (programs < 0.7).float().mean(),
        "declining": declining / len(batch),
    }
    return Update(programs.sum() + declining, scalars)
