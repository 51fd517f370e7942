"""Turns a learner's objectives into stages of the training loop, and watches them on the valid split."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import torch

from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.learning.learner import Learner, Logits, Objective
from metakbqa.training.loop import Stage, Trainer, Update
from metakbqa.training.monitor import Monitor
from metakbqa.training.optimisers import adamw_for

WATCHED, VALIDATIONS = 256, 4  # valid questions behind the curve, and its points in a stage


@torch.no_grad()
def _validate(learner: Learner, scorer: Logits, valid: Sequence[Item]) -> Mapping[str, float]:
    logits, labels = scorer(valid), learner.tensor([item.label for item in valid])
    return {
        "valid/accuracy": 100 * float((logits.argmax(1) == labels).float().mean()),
        "valid/loss": float(torch.nn.functional.cross_entropy(logits, labels)),
    }


def _stage(objective: Objective, trainer: Trainer, first: int) -> Stage:
    """Its rate is 1, since the objective has one for each module."""

    def update(_: np.random.Generator) -> Update:
        """It draws by its own name and step, to learn the same whichever stages come before it."""
        at = trainer.step - first
        torch.manual_seed(seed := int(digest(trainer.seed, objective.name, at)[:15], 16))
        return Update(objective.batch * objective.loss(at, np.random.default_rng(seed)), {})

    name, steps, batch = objective.name, objective.steps, objective.batch
    return Stage(name, steps, batch, 1.0, update, lambda _: adamw_for(objective.rates))


def learn(learner: Learner, objectives: Sequence[Objective], valid: Sequence[Item], folder: Path) -> None:
    trainer, first = Trainer(learner, learner.settings.seed), 0
    stages: dict[Stage, tuple[int, Logits | None]] = {}
    for objective in objectives:
        stages[_stage(objective, trainer, first)] = first, objective.logits
        first += objective.steps
    trainer.restore(folder / "checkpoint", list(stages))

    def observe(stage: Stage, step: int, update: Update, last: bool) -> None:
        first, logits = stages[stage]
        monitor.step(stage.name, step, stage.batch, update.scalars, last)
        if valid and logits and (step - first) * VALIDATIONS % stage.steps < VALIDATIONS:
            monitor.scalars(step, _validate(learner, logits, valid[:WATCHED]))
            monitor.restart_clock()

    with closing(Monitor(folder / "tensorboard", trainer.step)) as monitor:
        trainer.run(list(stages), folder / "checkpoint", observe)
    learner.zero_grad()  # frees them
