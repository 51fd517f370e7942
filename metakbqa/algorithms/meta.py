"""Meta-learning. Each question is a task: the decoder adapts to its support set, and then attempts it.

Shapes: T tasks, N support questions each.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from metakbqa.algorithms.reinforce import memory_loss, reinforce_loss, rollouts
from metakbqa.config import Settings
from metakbqa.envs.language.graph import Graph
from metakbqa.model.decoder import Decoder, Weights
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task

LEARNED = 0.05  # the loss below which a support set has nothing more to teach
FULL_STEP = 3.0  # the gradient's norm from which a step has its whole length


class Support(NamedTuple):
    """Each task's N questions, one task after another."""

    tasks: Sequence[Task]
    memory: Memory
    shares: Tensor  # [T, N]: how much each counts. 0 is padding.
    effort: Tensor  # [T]: each task may take so many times `adapt.steps`, to learn so many times as closely


def adapt(
    weights: Weights, support: Support, graph: Graph, settings: Settings, second_order: bool = False
) -> Weights:
    """The inner loop: each task's own weights [T, ...], after a few gradient steps on its support set.

    The result is differentiable in `weights`, and with `second_order` so are the steps themselves.
    """
    count = len(support.shares)
    fast = {name: weight.expand(count, *weight.shape) for name, weight in weights.items()}
    for step in range(settings.adapt.steps * int(support.effort.max())):
        with torch.enable_grad():
            inner = fast if second_order else {name: w.detach().requires_grad_() for name, w in fast.items()}
            decoder = Decoder(inner, support.memory)
            if settings.adapt.objective == "memory":
                losses, _ = memory_loss(decoder, support.tasks)
            else:
                played = rollouts(decoder, graph, support.tasks, settings.train.samples, step)
                losses, _ = reinforce_loss(decoder, played)
            losses = (losses.view_as(support.shares) * support.shares).sum(1)
            going = step < settings.adapt.steps * support.effort
            if settings.adapt.objective == "memory":  # REINFORCE's loss says nothing of what is left to learn
                going = going & (losses * support.effort > LEARNED)
            if not going.any():
                break
            loss = (losses * going).sum()
            gradients = torch.autograd.grad(loss, list(inner.values()), create_graph=second_order)
        norms = torch.stack([torch.linalg.vector_norm(g, dim=(1, 2)) for g in gradients]).norm(dim=0)
        rates = -settings.adapt.lr / norms.clamp(min=FULL_STEP / support.effort)[:, None, None]
        fast = {name: torch.addcmul(fast[name], rates, g) for name, g in zip(fast, gradients, strict=True)}
    return fast


def reptile_changes(weights: Weights, adapted: Weights, step: float) -> list[tuple[Tensor, Tensor]]:
    """Reptile's outer step: each weight moves part of the way to where the tasks took it, summed over them.

    MAML's outer step is an ordinary gradient step on the adapted decoder's loss, through `adapt`.
    """
    return [(weight, step * (adapted[name] - weight).detach().sum(0)) for name, weight in weights.items()]
