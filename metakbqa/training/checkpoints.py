"""Weights and an optimiser's moments, saved and restored by name."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import torch
from torch import Tensor
from torch.optim import AdamW, Optimizer

from metakbqa.kb.arrays import ArrayFolder, write_arrays
from metakbqa.kb.errors import InputError

KIND, VERSION = "checkpoint", 1


def new_optimiser(groups: Iterable[Iterable[Tensor]], weight_decay: float) -> AdamW:
    """Its gradients and moments exist from the start, so that a checkpoint can be copied into them."""
    optimiser = AdamW([{"params": list(group)} for group in groups], weight_decay=weight_decay, fused=True)
    for group in optimiser.param_groups:
        for parameter in group["params"]:
            parameter.grad = torch.zeros_like(parameter)
            optimiser.state[parameter] = {
                "exp_avg": torch.zeros_like(parameter),
                "exp_avg_sq": torch.zeros_like(parameter),
                "step": parameter.new_zeros((), dtype=torch.float32),
            }
    return optimiser


def moments(parameters: Mapping[str, Tensor], optimiser: Optimizer) -> dict[str, Tensor]:
    return {
        f"{name}.{part}": value
        for name, parameter in parameters.items()
        for part, value in optimiser.state.get(parameter, {}).items()
    }


def save(path: Path, state: Mapping[str, Tensor], step: int) -> None:
    with write_arrays(path, KIND, VERSION) as out:
        out.meta["step"] = step
        out.add(**{name: value.cpu().numpy() for name, value in state.items()})


def restore(path: Path, state: Mapping[str, Tensor]) -> int:
    """Copies the stored values into these tensors, and returns the step."""
    stored = ArrayFolder(path, KIND, VERSION)
    stored.verify()
    for name, value in state.items():
        if name not in stored.arrays or stored[name].shape != value.shape:
            raise InputError(f"{path} does not fit the run's settings: see its {name}")
        value.copy_(torch.tensor(stored[name]))
    return int(stored.meta["step"])
