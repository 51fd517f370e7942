"""The programmer: a reader and a decoder, the likelihood of given programs, and its file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.func import functional_call

from metakbqa.config import Model
from metakbqa.envs.grammar import Grammar, tier_array
from metakbqa.envs.tokens import KEYWORDS, STOP, tokens
from metakbqa.kb.arrays import Array
from metakbqa.kb.atomic import write_atomically
from metakbqa.kb.errors import InputError
from metakbqa.model.decoder import OWN, Decoder, Weights, new_weights, rekeyed, situation
from metakbqa.model.encoder import Encoder, load_encoder
from metakbqa.model.features import Features
from metakbqa.model.reader import MASKED, Memory, Reader, padded

VERSION = 1
READ_TOGETHER = 16
READER = "reader."
OUTPUT = tuple(OWN + name for name in ("output", "pointing", "naming"))
BASE = Path(__file__).parent / "base" / "weights.safetensors"


class Trajectory(NamedTuple):
    """A program as the decoder meets it: its S tokens, and before each the situation and the legal tokens."""

    tokens: Array  # [S]
    situations: Array  # [S]
    tiers: Array  # [S, tokens]

    @staticmethod
    def of(grammar: Grammar, spelled: Sequence[int]) -> "Trajectory":
        prefixes = grammar.prefixes(spelled[:-1])
        situations = np.array(list(map(situation, prefixes)), np.int16)
        return Trajectory(
            np.array(spelled, np.int16), situations, tier_array(list(map(grammar.legal, prefixes)))
        )


def keywords() -> list[str]:
    names = list(tokens())
    return [names[STOP], *names[KEYWORDS:]]


def has_reader(weights: Weights) -> bool:
    return any(name.startswith(READER) for name in weights)


class Programmer(nn.Module):
    def __init__(self, settings: Model) -> None:
        super().__init__()
        self.settings = settings
        self.reader = Reader(settings.hidden, settings.dropout, settings.word_dropout)
        self.weights = new_weights(settings.hidden, len(keywords()))  # the decoder's
        self.notes: dict[str, Any] = {}  # stored with the weights

    @property
    def device(self) -> torch.device:
        return torch.device(self.weights["start"].device)

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.device)

    def adaptable(self, which: str) -> dict[str, Tensor]:
        """By `adapt.weights`. Frozen ones stay frozen."""
        starts = {"output": OUTPUT, "decoder": (OWN,), "all": (OWN, READER)}[which]
        return {name: w for name, w in self.named_parameters() if name.startswith(starts) and w.requires_grad}

    def read(self, batch: Sequence[Features], adapted: Weights | None = None) -> Memory:
        """A few of like size at a time, which spares padding and stays in the CPU's cache.

        `adapted` has a first axis of tasks, whose questions lie next to each other.
        """
        if adapted and has_reader(adapted):
            own = {k.removeprefix(READER): w.unbind() for k, w in adapted.items() if k.startswith(READER)}
            tasks = [dict(zip(own, values, strict=True)) for values in zip(*own.values(), strict=True)]
            size = len(batch) // len(tasks)
            return Memory.join(
                [
                    functional_call(self.reader, weights, (batch[at * size :][:size], self.encoder))
                    for at, weights in enumerate(tasks)
                ]
            )
        order = np.argsort([len(f.words) + len(f.elements) for f in batch], kind="stable")
        size = READ_TOGETHER if self.device.type == "cpu" else len(batch)
        parts = [[batch[at] for at in order[first : first + size]] for first in range(0, len(batch), size)]
        memory = Memory.join([self.reader(part, self.encoder) for part in parts])
        return memory.take(torch.tensor(order.argsort(), device=self.device))

    def decoder(self, memory: Memory, adapted: Weights | None = None) -> Decoder:
        weights = {name: (adapted or {}).get(OWN + name, weight) for name, weight in self.weights.items()}
        return Decoder(weights, memory, self.settings.dropout * self.training)

    def save(self, path: Path, dtype: torch.dtype = torch.float32) -> None:
        notes = {**self.notes, "version": VERSION, "hidden": self.settings.hidden, "keywords": keywords()}
        state = {name: value.to("cpu", dtype).contiguous() for name, value in self.state_dict().items()}
        write_atomically(path, save(state, {"metakbqa": json.dumps(notes)}))


def new_programmer(settings: Model, seed: int) -> Programmer:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return Programmer(settings).eval()


def load_programmer(path: Path = BASE, settings: Model | None = None) -> Programmer:
    """`settings` give its dropout."""
    try:
        with safe_open(path, "pt") as file:
            notes = json.loads(file.metadata()["metakbqa"])
            state = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118 (no mapping)
        if notes["version"] > VERSION:
            raise InputError(f"{path} is from a later release: upgrade metakbqa")
        own = {name.removeprefix(OWN): state[name] for name in state if name.startswith(OWN)}
        state |= {OWN + name: value for name, value in rekeyed(own, notes["keywords"], keywords()).items()}
        settings = settings or Model()
        programmer = new_programmer(Model(notes["hidden"], settings.dropout, settings.word_dropout), 0)
        programmer.load_state_dict(state)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is missing or damaged ({str(error)[:80]})") from None
    programmer.notes = notes
    return programmer


def log_likelihoods(decoder: Decoder, programs: Sequence[Sequence[Trajectory]]) -> tuple[Tensor, Tensor]:
    """[B, n] for up to n programs a question, MASKED where there is none; and the mean entropy of a step."""
    device, most = decoder.tokens.device, max(1, *map(len, programs))
    nothing = Trajectory(
        np.full(1, -1, np.int16), np.zeros(1, np.int16), np.zeros((1, len(tokens())), np.uint8)
    )
    flat = [own[at] if at < len(own) else nothing for own in programs for at in range(most)]
    spelled, situations = (
        padded([getattr(t, name) for t in flat], device, fill, 1).unflatten(0, (-1, most))
        for name, fill in (("tokens", -1), ("situations", 0))
    )
    tiers = np.zeros((len(flat), spelled.shape[2], len(tokens())), np.uint8)
    for row, trajectory in zip(tiers, flat, strict=True):
        row[: len(trajectory.tiers)] = trajectory.tiers
    columns, real = decoder.columns(spelled.clamp(min=0)), spelled >= 0
    previous = torch.cat([torch.zeros_like(columns[..., :1]), columns[..., :-1]], 2)
    log_probs, _ = decoder(
        decoder.start(most), previous, situations, torch.from_numpy(tiers).to(device).unflatten(0, (-1, most))
    )
    totals = (log_probs.gather(3, columns[..., None])[..., 0] * real).sum(2)
    with torch.no_grad():
        entropy = -((log_probs.exp() * log_probs).sum(3) * real).sum() / real.sum().clamp(min=1)
    return totals.masked_fill(~real[..., 0], MASKED), entropy
