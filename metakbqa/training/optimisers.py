"""How gradients move the weights: the optimisers, and the schedules of their rates."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.optim import SGD, AdamW

from metakbqa.model.encoder import mixed_precision

MAX_GRADIENT_NORM = 1.0
MATRIX = 32  # rows and columns, from which a weight is one


class Optimiser(NamedTuple):
    """Its gradients and moments exist from the start, so that a checkpoint can be copied into them."""

    parameters: Sequence[Tensor]
    parts: Sequence[torch.optim.Optimizer]  # a group's rate is the stage's times the group's `scale`
    schedule: Callable[[int, int], float]  # the share of the stage's rate, at this step of so many

    def moments(self, model: nn.Module) -> dict[str, Tensor]:
        return {
            f"{name}.{kind}": value
            for part in self.parts
            for name, parameter in model.named_parameters()
            for kind, value in part.state.get(parameter, {}).items()
        }

    def step(self, lr: float) -> None:
        nn.utils.clip_grad_norm_(self.parameters, MAX_GRADIENT_NORM, foreach=True)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = lr * group["scale"]
            part.step()


def _adamw(groups: Iterable[tuple[Sequence[Tensor], float]], **options: Any) -> AdamW:
    adamw = AdamW([{"params": own, "scale": scale} for own, scale in groups], fused=True, **options)
    for group in adamw.param_groups:
        for parameter in group["params"]:
            parameter.grad = torch.zeros_like(parameter)
            adamw.state[parameter] = {
                "exp_avg": torch.zeros_like(parameter),
                "exp_avg_sq": torch.zeros_like(parameter),
                "step": parameter.new_zeros((), dtype=torch.float32),
            }
    return adamw


class Muon(torch.optim.Optimizer):
    """Momentum, made nearly orthogonal and as large as Adam's step (Jordan 2024; Liu et al. 2025).

    torch's own always multiplies in bfloat16, which most CPUs emulate at a small part of their speed.
    """

    MOMENTUM, DECAY, ITERATIONS = 0.95, 0.1, 4

    def __init__(self, matrices: Sequence[Tensor]) -> None:
        super().__init__(matrices, {"scale": 1})
        for matrix in matrices:
            matrix.grad = torch.zeros_like(matrix)
            self.state[matrix]["momentum_buffer"] = torch.zeros_like(matrix)

    def _orthogonal(self, update: Tensor) -> Tensor:
        """Newton-Schulz iterations."""
        if len(update) > update.shape[1]:
            return self._orthogonal(update.T).T
        update = update / update.norm().clamp(min=1e-7)
        with mixed_precision(update.device):
            for _ in range(self.ITERATIONS):
                gram = update @ update.T
                update = update.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445)
        return update

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        [group] = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix]["momentum_buffer"].lerp_(matrix.grad, 1 - self.MOMENTUM)
            update = self._orthogonal(matrix.grad.lerp(momentum, self.MOMENTUM))
            matrix.mul_(1 - group["lr"] * self.DECAY)
            matrix.sub_(update, alpha=0.2 * group["lr"] * max(matrix.shape) ** 0.5)


def _to_a_fiftieth(at: int, steps: int) -> float:
    return min(1, (at + 1) / (0.04 * steps), 1.02 - at / steps)


def muon_and_adamw(model: nn.Module) -> Optimiser:
    """For the programmer. Muon learns its weight matrices in about half of Adam's steps."""
    matrices, others = list[Tensor](), list[Tensor]()
    for parameter in (parameters := [p for p in model.parameters() if p.requires_grad]):
        (matrices if parameter.dim() == 2 and min(parameter.shape) >= MATRIX else others).append(parameter)
    adamw = _adamw([(others, 1)], weight_decay=0.0, betas=(0.9, 0.98))
    return Optimiser(parameters, (adamw, Muon(matrices)), _to_a_fiftieth)


def plain_descent(model: nn.Module) -> Optimiser:
    """For Reptile, whose rate is the share of the way to the adapted weights."""
    for parameter in (parameters := [p for p in model.parameters() if p.requires_grad]):
        parameter.grad = torch.zeros_like(parameter)
    return Optimiser(parameters, [SGD([{"params": parameters, "scale": 1}])], lambda at, steps: 1)


def _to_zero(at: int, steps: int) -> float:
    warm_up = 0.06
    return min(1, (at + 1) / (warm_up * steps), (1 - at / steps) / (1 - warm_up))


def adamw_for(scales: Mapping[nn.Module, float]) -> Optimiser:
    """For fine-tuning, as BERT-like models are. It changes only these modules, each at a rate of its own."""
    groups = [([p for p in module.parameters() if p.requires_grad], s) for module, s in scales.items()]
    return Optimiser([p for own, _ in groups for p in own], [_adamw(groups, weight_decay=0.01)], _to_zero)
