"""Runs the stages of training, with checkpoints from which a run resumes to the same weights."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from metakbqa import runtime
from metakbqa.config import Settings
from metakbqa.kb.arrays import Array
from metakbqa.model.programmer import Programmer
from metakbqa.progress import track
from metakbqa.training import checkpoints
from metakbqa.training.material import Material
from metakbqa.training.updates import Update, Updates

CHECKPOINT_SECONDS = 30
MAX_GRADIENT_NORM = 2.0


class Stage(NamedTuple):
    name: str
    steps: int
    batch: int
    lr: float  # at its first step; it falls to a twentieth
    update: Callable[[Array, int], Update]


Observer = Callable[[Stage, int, Update, bool], None]  # also the step, and whether it ends the stage


def stages(updates: Updates, settings: Settings) -> list[Stage]:
    train, meta = settings.train, settings.meta
    steps = min(
        max(round(train.epochs * len(updates.material.problems) / train.batch), train.min_steps),
        train.max_steps,
    )
    return [
        Stage("pretrain", steps, train.batch, train.lr, updates.pretrain),
        Stage("reinforce", train.reinforce_steps, train.batch, train.reinforce_lr, updates.reinforce),
        Stage("meta", meta.steps, meta.tasks, meta.lr, updates.meta),
    ]


class Trainer:
    """A step depends on the weights, the optimiser and its own number, and on nothing else."""

    def __init__(self, programmer: Programmer, material: Material, seed: int) -> None:
        self.programmer, self.seed, self.step = programmer, seed, 0
        self._parameters = dict(programmer.named_parameters())
        self._optimiser = checkpoints.new_optimiser([self._parameters.values()], weight_decay=0.05)
        # Small categories are drawn more often than their share, as the macro score weighs them.
        categories = [material.questions[origin].category for origin in material.origins]
        sizes = Counter(categories)
        self._odds = np.cumsum([sizes[category] ** -0.5 for category in categories])

    def _state(self) -> dict[str, torch.Tensor]:
        state = {name: parameter.data for name, parameter in self._parameters.items()}
        return state | checkpoints.moments(self._parameters, self._optimiser)

    def save(self, path: Path) -> None:
        checkpoints.save(path, self._state(), self.step)

    def restore(self, path: Path) -> None:
        """Goes on from the first process's checkpoint, if it has one."""
        if path.exists():
            self.step = checkpoints.restore(path, self._state())
        shared = [step := torch.tensor(self.step), *self._state().values()]
        for value in shared if runtime.place()[0] else ():
            value.zero_()
        runtime.add_up(shared)
        self.step = int(step)

    def take_step(self, stage: Stage, lr: float) -> Update:
        random = np.random.default_rng([self.seed, self.step])
        tasks = self._odds.searchsorted(random.random(stage.batch) * self._odds[-1])[runtime.share()]
        self._optimiser.zero_grad(set_to_none=False)
        update = stage.update(tasks, int(random.integers(1 << 62)))
        (update.loss / stage.batch).backward()
        output = self.programmer.output
        if update.output_change is not None:
            runtime.add_up([update.output_change])
            output.data += update.output_change / stage.batch
            output.grad = torch.zeros_like(output)
        runtime.add_up(
            grad for parameter in self._parameters.values() if (grad := parameter.grad) is not None
        )
        torch.nn.utils.clip_grad_norm_(self._parameters.values(), MAX_GRADIENT_NORM, foreach=True)
        self._optimiser.param_groups[0]["lr"] = lr
        self._optimiser.step()
        update.scalars["loss"] = update.loss / len(tasks)
        self.step += 1
        return update

    def run(
        self, plan: Sequence[Stage], checkpoint: Path | None = None, observe: Observer | None = None
    ) -> None:
        first, saved = 0, time.monotonic()
        for stage in plan:
            left = range(max(0, self.step - first), stage.steps)
            for at in track(left, stage.name, len(left), not runtime.place()[0]):
                update = self.take_step(
                    stage, stage.lr * (0.525 + 0.475 * math.cos(math.pi * at / stage.steps))
                )
                if observe:
                    observe(stage, self.step, update, at == stage.steps - 1)
                if checkpoint and time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self.save(checkpoint)
                    saved = time.monotonic()
            first += stage.steps
