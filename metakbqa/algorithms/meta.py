"""Meta-learning: the programmer adapts to a task's support set, attempts the task, and learns from that.

`adapt` is the inner loop, in training, answering and teaching alike. `outer_loss` is the outer step.

Shapes: T tasks, N support questions each.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from metakbqa.algorithms.reinforce import Sampling, memory_loss, reinforce_loss, rollouts
from metakbqa.config import Adapt
from metakbqa.model.decoder import Decoder, Weights
from metakbqa.model.programmer import Programmer, has_reader
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task

LEARNED = 0.05  # the loss below which a support set has nothing more to teach
FULL_STEP = 3.0  # the gradient's norm from which a step has its whole length
FAINT = 0.01  # a weight with a smaller share of that norm takes a shorter step


class Support(NamedTuple):
    """Each task's N questions, one task after another."""

    tasks: Sequence[Task]
    shares: Tensor  # [T, N]: how much each counts. 0 is padding.
    effort: Tensor  # [T]: each task may take so many times the steps, to learn so many times as closely
    memory: Memory | None = None  # as the stored reader reads them, if that is known

    def batch(self, step: int, size: int | None) -> "Support":
        """The next so many of each task's questions, round and round."""
        count, length = self.shares.shape
        if size is None or size >= length:
            return self
        columns = torch.arange(step * size, (step + 1) * size, device=self.shares.device) % length
        rows = (torch.arange(count, device=columns.device)[:, None] * length + columns).flatten()
        tasks, memory = [self.tasks[at] for at in rows.tolist()], self.memory and self.memory.take(rows)
        return Support(tasks, self.shares[:, columns], self.effort, memory)


def policy(programmer: Programmer, weights: Weights, tasks: Sequence[Task], memory: Memory | None) -> Decoder:
    """The programmer on these questions, with some weights replaced by each task's own."""
    if memory is None or has_reader(weights):
        memory = programmer.read([task.features for task in tasks], weights)
    return programmer.decoder(memory, weights)


def adapt(
    programmer: Programmer,
    support: Support,
    settings: Adapt,
    sampling: Sampling | None = None,
    second_order: bool = False,
    start: Weights | None = None,
) -> Weights:
    """The inner loop: each task's own weights [T, ...], after a few gradient steps on its support set.

    The result is differentiable in the programmer, and with `second_order` so are the steps themselves.
    `sampling` makes the objective REINFORCE, and else it is the likelihood of each buffer. `start` goes on
    from an earlier result.
    """
    stored, effort = programmer.adaptable(settings.weights), support.effort
    fast = start or {name: weight.expand(len(effort), *weight.shape) for name, weight in stored.items()}
    for step in range(settings.steps * int(effort.max())):
        batch, going = support.batch(step, settings.batch), step < settings.steps * effort
        with torch.enable_grad():
            inner = fast if second_order else {name: w.detach().requires_grad_() for name, w in fast.items()}
            decoder = policy(programmer, inner, batch.tasks, batch.memory)
            if sampling:
                played = rollouts(decoder, batch.tasks, sampling, step)
                if not played.advantages.any():
                    continue
                losses = (reinforce_loss(decoder, played)[0].view_as(batch.shares) * batch.shares).sum(1)
            else:
                losses = (memory_loss(decoder, batch.tasks)[0].view_as(batch.shares) * batch.shares).sum(1)
                going = going & (losses * effort > LEARNED)
            loss = (losses * going).sum()
        if going.any():
            gradients = decoder.gradients(loss, inner, second_order)
            fast = _descend(fast, gradients, settings.lr, effort)
        elif batch is support:
            break
    return fast


def _descend(weights: Weights, gradients: Weights, rate: float, effort: Tensor) -> dict[str, Tensor]:
    """One inner step. As under Adam, each weight moves by about the rate, but no moments are kept."""
    norms = torch.stack([torch.linalg.vector_norm(gradients[name].flatten(1), dim=1) for name in weights])
    whole, moved = torch.linalg.vector_norm(norms, dim=0).clamp(min=1e-9), {}
    lengths = rate * (whole * effort / FULL_STEP).clamp(max=1) / norms.maximum(FAINT * whole)
    for (name, weight), length in zip(weights.items(), lengths, strict=True):
        scale = -length.view(-1, *[1] * (weight.dim() - 1)) * weight[0].numel() ** 0.5
        moved[name] = torch.addcmul(weight, scale, gradients[name])
    return moved


def outer_loss(
    programmer: Programmer,
    algorithm: str,
    adapted: Callable[[bool], Weights],
    attempt: Callable[[Weights], Tensor],
) -> Tensor:
    """What the outer step descends, summed over the tasks. `adapted(second_order)` runs the inner loop.

    MAML descends the loss of the adapted weights' `attempt`, through the inner steps. First-order MAML takes
    those steps as constants. Reptile's gradient is the stored weights less the adapted ones, so that plain
    descent at a rate of 0.1 moves them a tenth of the way; its inner loop also learns the tasks themselves.
    """
    if algorithm != "reptile":
        return attempt(adapted(algorithm == "maml"))
    with torch.no_grad():
        targets = adapted(False)
    gaps = [(programmer.get_parameter(name) - target).square().sum() for name, target in targets.items()]
    return torch.stack(gaps).sum() / 2
