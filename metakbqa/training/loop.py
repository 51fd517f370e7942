"""Runs the stages of training, with checkpoints from which a run resumes to the same weights."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Muon

from metakbqa.system import runtime
from metakbqa.system.progress import track
from metakbqa.training import checkpoints

CHECKPOINT_SECONDS = 30
MAX_GRADIENT_NORM = 1.0
MATRIX = 32  # rows and columns, from which a weight is one
WARM_UP = 0.04  # of a stage


class Update(NamedTuple):
    """What this process makes of its share of a batch."""

    loss: Tensor  # summed over its questions
    scalars: dict[str, Tensor]
    changes: Sequence[tuple[Tensor, Tensor]] = ()  # Reptile moves these weights by these sums itself


class Stage(NamedTuple):
    name: str
    steps: int
    batch: int
    lr: float  # after the warm-up; it falls to a fiftieth
    update: Callable[[np.random.Generator], Update]  # it draws its batch, alike in every process


Observer = Callable[[Stage, int, Update, bool], None]  # also the step, and whether it ends the stage


class Trainer:
    """A step depends on the weights, the optimiser and its own number, and on nothing else."""

    def __init__(self, model: nn.Module, seed: int) -> None:
        self.model, self.seed, self.step = model, seed, 0
        self._parameters = dict(model.named_parameters())
        matrices = {
            name: p for name, p in self._parameters.items() if p.dim() == 2 and min(p.shape) >= MATRIX
        }
        others = [p for name, p in self._parameters.items() if name not in matrices]
        self._adam = checkpoints.new_optimiser([others], weight_decay=0.0)
        self._adam.param_groups[0]["betas"] = 0.9, 0.98
        # Muon learns the weight matrices in about half of Adam's steps.
        self._muon = Muon(
            [{"params": list(matrices.values())}],
            weight_decay=0.1,
            ns_steps=4,
            adjust_lr_fn="match_rms_adamw",
        )
        for matrix in matrices.values():
            matrix.grad = torch.zeros_like(matrix)
            self._muon.state[matrix]["momentum_buffer"] = torch.zeros_like(matrix)

    def _state(self) -> dict[str, torch.Tensor]:
        state = {name: parameter.data for name, parameter in self._parameters.items()}
        return (
            state
            | checkpoints.moments(self._parameters, self._adam)
            | checkpoints.moments(self._parameters, self._muon)
        )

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
        random, parameters = np.random.default_rng([self.seed, self.step]), list(self._parameters.values())
        self.model.zero_grad(set_to_none=False)
        with torch.random.fork_rng([parameters[0].device] * parameters[0].is_cuda):
            torch.manual_seed(int(random.integers(1 << 62)) + runtime.place()[0])
            self.model.train()
            try:
                update = stage.update(random)
            finally:
                self.model.eval()
        (update.loss / stage.batch).backward()
        runtime.add_up(change for _, change in update.changes)
        for weight, change in update.changes:
            weight.data += change / stage.batch
            weight.grad = torch.zeros_like(weight)
        runtime.add_up(parameter.grad for parameter in parameters if parameter.grad is not None)
        torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM, foreach=True)
        for optimiser in (self._adam, self._muon):
            optimiser.param_groups[0]["lr"] = lr
            optimiser.step()
        update.scalars["loss"] = update.loss.detach() * runtime.place()[1] / stage.batch
        self.step += 1
        return update

    def run(
        self, plan: Sequence[Stage], checkpoint: Path | None = None, observe: Observer | None = None
    ) -> None:
        first, saved = 0, time.monotonic()
        for stage in plan:
            left = range(min(max(0, self.step - first), stage.steps), stage.steps)
            for at in track(left, stage.name, len(left), not runtime.place()[0]):
                share = min(1, (at + 1) / (WARM_UP * stage.steps), 1.02 - at / stage.steps)
                update = self.take_step(stage, stage.lr * share)
                if observe:
                    observe(stage, self.step, update, at == stage.steps - 1)
                if checkpoint and time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self.save(checkpoint)
                    saved = time.monotonic()
            first += stage.steps
