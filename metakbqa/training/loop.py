"""Runs the stages of training, with checkpoints from which a run resumes to the same weights."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from metakbqa.system import runtime
from metakbqa.system.progress import track
from metakbqa.training import checkpoints
from metakbqa.training.optimisers import Optimiser, muon_and_adamw

CHECKPOINT_SECONDS = 30  # between two; and as many for each second, if one takes longer than that to write


class Update(NamedTuple):
    """What this process makes of its share of a batch."""

    loss: Tensor  # summed over its questions
    scalars: dict[str, Tensor]


class Stage(NamedTuple):
    """Stages in a row with the same `optimiser` share its moments."""

    name: str
    steps: int
    batch: int
    lr: float  # at the peak of the optimiser's schedule
    update: Callable[[np.random.Generator], Update]  # it draws its batch, alike in every process
    optimiser: Callable[[nn.Module], Optimiser] = muon_and_adamw


Observer = Callable[[Stage, int, Update, bool], None]  # also the step, and whether it ends the stage


class Trainer:
    """A step depends on the weights, the optimiser and its own number, and on nothing else."""

    def __init__(self, model: nn.Module, seed: int) -> None:
        self.model, self.seed, self.step = model, seed, 0
        self._build: Callable[[nn.Module], Optimiser] = muon_and_adamw

    @cached_property
    def _optimiser(self) -> Optimiser:
        self.model.zero_grad()  # frees those of the optimiser before
        return self._build(self.model)

    def _enter(self, stage: Stage) -> Optimiser:
        if stage.optimiser is not self._build:
            self._build = stage.optimiser
            vars(self).pop("_optimiser", None)
        return self._optimiser

    def _state(self) -> dict[str, Tensor]:
        return checkpoints.state_of(self.model) | self._optimiser.moments(self.model)

    def save(self, path: Path) -> None:
        checkpoints.save(path, self._state(), self.step)

    def restore(self, path: Path, plan: Sequence[Stage] = ()) -> None:
        """Goes on from the first process's checkpoint, if it has one.

        If stages bring optimisers of their own, the `plan` tells whose moments the checkpoint holds.
        """
        stored = checkpoints.read(path) if checkpoints.exists(path) else None
        self.step = runtime.from_first(stored.step if stored else self.step)
        for stage, end in zip(plan, accumulate(stage.steps for stage in plan), strict=True):
            if self.step <= end:
                self._enter(stage)
                break
        state = self._state()
        if stored:
            stored.copy_into(state)
        for value in state.values() if runtime.place()[0] else ():
            value.zero_()
        runtime.add_up(state.values())

    def take_step(self, stage: Stage, lr: float) -> Update:
        random, optimiser = np.random.default_rng([self.seed, self.step]), self._enter(stage)
        parameters = optimiser.parameters
        self.model.zero_grad(set_to_none=False)
        with torch.random.fork_rng([parameters[0].device] * parameters[0].is_cuda):
            torch.manual_seed(int(random.integers(1 << 62)) + runtime.place()[0])
            self.model.train()
            try:
                update = stage.update(random)
            finally:
                self.model.eval()
        (update.loss / stage.batch).backward()
        runtime.add_up(parameter.grad for parameter in parameters if parameter.grad is not None)
        optimiser.step(lr)
        update.scalars["loss"] = update.loss.detach() * runtime.place()[1] / stage.batch
        self.step += 1
        return update

    def run(
        self, plan: Sequence[Stage], checkpoint: Path | None = None, observe: Observer | None = None
    ) -> None:
        first, due = 0, time.monotonic() + CHECKPOINT_SECONDS
        for stage in plan:
            left = range(min(max(0, self.step - first), stage.steps), stage.steps)
            for at in track(left, stage.name, len(left), not runtime.place()[0]):
                update = self.take_step(stage, stage.lr * self._enter(stage).schedule(at, stage.steps))
                if observe:
                    observe(stage, self.step, update, at == stage.steps - 1)
                if checkpoint and (began := time.monotonic()) >= due:
                    self.save(checkpoint)
                    due = time.monotonic() + CHECKPOINT_SECONDS * max(1, time.monotonic() - began)
            first += stage.steps
