"""Probabilities over a batch of lessons, whose nodes have any number of moves."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from metakbqa.kb.arrays import Array
from metakbqa.model.lessons import MOVES, NODES, PATHS, STEPS, Lessons


def tensor(array: Array, device: torch.device) -> Tensor:
    """A copy on the device: indices as int64, measurements as floats."""
    return torch.tensor(
        array, dtype=torch.get_default_dtype() if array.dtype.kind == "f" else torch.int64, device=device
    )


def group_sum(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add(0, groups, values)


def group_log_sum_exp(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """An empty group gives 0."""
    peak = values.new_zeros(count).scatter_reduce(0, groups, values.detach(), "amax", include_self=False)
    total = group_sum((values - peak.index_select(0, groups)).exp(), groups, count)
    return peak + (total + (total == 0)).log()


def group_log_softmax(values: Tensor, groups: Tensor, count: int) -> Tensor:
    return values - group_log_sum_exp(values, groups, count).index_select(0, groups)


@dataclass(frozen=True, eq=False)
class Forest:
    """The shape of a batch of lessons. `a_b` gives, for each a, its b."""

    lessons: int
    nodes: int
    move_node: Tensor
    step_move: Tensor
    step_path: Tensor
    path_lesson: Tensor
    rewards: Tensor  # [paths]

    @staticmethod
    def of(lessons: Lessons, device: torch.device) -> "Forest":
        nodes, paths = lessons.tables["nodes"], lessons.tables["paths"]
        arrays = (
            np.repeat(np.arange(len(nodes)), nodes[:, 2]),
            lessons.tables["steps"][:, 0] + lessons.starts[lessons.owners(STEPS), MOVES],
            np.repeat(np.arange(len(paths)), paths[:, 1].astype(np.int64)),
            lessons.owners(PATHS),
            paths[:, 0],
        )
        return Forest(
            len(lessons), int(lessons.sizes[:, NODES].sum()), *(tensor(array, device) for array in arrays)
        )

    def move_log_probs(self, logits: Tensor) -> Tensor:
        return group_log_softmax(logits, self.move_node, self.nodes)

    def path_log_probs(self, logits: Tensor) -> Tensor:
        """[moves] -> [paths]: the log-probability of each whole program."""
        steps = self.move_log_probs(logits).index_select(0, self.step_move)
        return group_sum(steps, self.step_path, len(self.rewards))

    def per_lesson(self, path_values: Tensor) -> Tensor:
        return group_sum(path_values, self.path_lesson, self.lessons)

    def entropy(self, logits: Tensor) -> Tensor:
        """The mean over nodes, in nats."""
        log_probs = self.move_log_probs(logits)
        return -(log_probs.exp() * log_probs).sum() / max(1, self.nodes)
