"""Runs a learner's stages, with checkpoints from which a run resumes to the same weights."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.learning.learner import Learner, Stage, state_of
from metakbqa.system.progress import track
from metakbqa.training import checkpoints
from metakbqa.training.monitor import Monitor

CHECKPOINT_SECONDS = 120  # a backbone with its moments takes a second or more to write
WARMUP, WEIGHT_DECAY, MAX_GRADIENT_NORM = 0.06, 0.01, 1.0
WATCHED, VALIDATIONS = 256, 4  # valid questions behind the curve, and its points in a stage


@torch.no_grad()
def _validate(learner: Learner, stage: Stage, valid: Sequence[Item]) -> Mapping[str, float]:
    assert stage.logits
    learner.eval()
    logits, labels = stage.logits(valid), learner.tensor([item.label for item in valid])
    return {
        "valid/accuracy": 100 * float((logits.argmax(1) == labels).float().mean()),
        "valid/loss": float(torch.nn.functional.cross_entropy(logits, labels)),
    }


def take_step(learner: Learner, stage: Stage, optimiser: torch.optim.AdamW, at: int) -> Tensor:
    """It depends on the weights, the optimiser, the stage's name and `at`, and on nothing else."""
    seed = int(digest(learner.settings.seed, stage.name, at)[:15], 16)
    torch.manual_seed(seed)
    learner.train()
    optimiser.zero_grad(set_to_none=False)
    loss = stage.loss(at, np.random.default_rng(seed))
    loss.backward()
    share = min((at + 1) / (WARMUP * stage.steps), (1 - at / stage.steps) / (1 - WARMUP), 1)
    for group, rate in zip(optimiser.param_groups, stage.rates.values(), strict=True):
        group["lr"] = rate * share
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM, foreach=True)
    optimiser.step()
    return loss


def run_stages(learner: Learner, stages: Sequence[Stage], valid: Sequence[Item], folder: Path) -> None:
    checkpoint, state = folder / "checkpoint", state_of(learner)
    done = checkpoints.restore(checkpoint, state) if checkpoint.exists() else 0
    first, saved = 0, time.monotonic()
    with closing(Monitor(folder / "tensorboard", done)) as monitor:
        for stage in stages:
            groups = [[p for p in module.parameters() if p.requires_grad] for module in stage.rates]
            optimiser = checkpoints.new_optimiser(groups, WEIGHT_DECAY)
            moments = checkpoints.moments(dict(learner.named_parameters()), optimiser)
            if first < done <= first + stage.steps:
                checkpoints.restore(checkpoint, moments)
            left = range(max(0, done - first), stage.steps)
            for at in track(left, stage.name, len(left)):
                step, loss = first + at + 1, take_step(learner, stage, optimiser, at)
                monitor.step(stage.name, step, stage.batch, {"loss": loss}, at + 1 == stage.steps)
                if valid and stage.logits and (at + 1) * VALIDATIONS % stage.steps < VALIDATIONS:
                    monitor.scalars(step, _validate(learner, stage, valid[:WATCHED]))
                    monitor.restart_clock()
                if time.monotonic() - saved > CHECKPOINT_SECONDS:
                    checkpoints.save(checkpoint, state | moments, step)
                    saved = time.monotonic()
            optimiser.zero_grad()
            first += stage.steps
    learner.eval()
