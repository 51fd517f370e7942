"""The three kinds of training step. Each returns the summed loss of its tasks, and what to log."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from metakbqa.envs.environment import ProgramVectorEnv
from metakbqa.kb.arrays import Array
from metakbqa.model.adaptation import Shift
from metakbqa.model.decoding import rollouts
from metakbqa.model.forest import Forest
from metakbqa.model.losses import memory_loss, reinforce_loss
from metakbqa.model.programmer import Programmer
from metakbqa.retrieval.pool import Pool
from metakbqa.retrieval.retriever import Retriever
from metakbqa.support import adapt_to, shifted
from metakbqa.training.material import Material


@dataclass
class Update:
    loss: Tensor
    scalars: dict[str, Tensor] = field(default_factory=dict)
    output_change: Tensor | None = None  # Reptile sets this instead of the output layer's gradient


@dataclass(frozen=True, eq=False)
class Updates:
    """`tasks` are views of the material, and `step` seeds the dropout and the sampling."""

    programmer: Programmer
    material: Material
    pool: Pool
    retriever: Retriever  # over the questions that may support a training task

    def pretrain(self, tasks: Array, step: int) -> Update:
        """Raises the likelihood of the programs that the search found."""
        lessons = self.material.lessons.take(tasks)
        forest, logits = Forest.of(lessons, self.programmer.device), self.programmer(lessons, step)
        losses = memory_loss(forest, logits)
        return Update(
            losses.sum(),
            {
                "reward": forest.per_lesson(forest.path_log_probs(logits).exp()).mean(),
                "entropy": forest.entropy(logits),
            },
        )

    def environment(self, tasks: Array) -> ProgramVectorEnv:
        problems = [self.material.problems[task] for task in tasks]
        return ProgramVectorEnv(
            self.material.linker.graph, problems, len(tasks) * self.pool.settings.train.samples
        )

    def reinforce(
        self, tasks: Array, step: int, shift: Shift | None = None, env: ProgramVectorEnv | None = None
    ) -> Update:
        """Samples K programs a question, under any fast weights, and learns from their rewards."""
        programmer, settings = self.programmer, self.pool.settings.train
        played = rollouts(
            programmer,
            env or self.environment(tasks),
            range(settings.samples),
            step,
            shift.detach() if shift else None,
        )
        forest, logits_at = shifted(played, programmer(played))
        loss = reinforce_loss(forest, logits := logits_at(shift)).sum()
        if settings.memory_weight:
            lessons = self.material.lessons.take(tasks)
            memory, remembered_at = shifted(lessons, programmer(lessons, step))
            loss = loss + settings.memory_weight * memory_loss(memory, remembered_at(shift)).sum()
        return Update(loss, {"reward": forest.rewards.mean(), "entropy": forest.entropy(logits)})

    def meta(self, tasks: Array, step: int) -> Update:
        """Adapts to each task's support set, attempts the task, and learns from that attempt.

        Second-order MAML differentiates through the adaptation; first-order MAML treats it as a
        constant. Reptile also moves the layer that adapts towards the adapted weights.
        """
        programmer, pool, settings = self.programmer, self.pool, self.pool.settings
        origins = self.material.origins[tasks]
        support, _ = self.retriever.support([pool.profiles[origin] for origin in origins], copies=False)
        fast = adapt_to(programmer, pool, support, second_order=settings.meta.algorithm == "maml")
        env = self.environment(tasks)
        update = self.reinforce(
            tasks, step, fast.shift(programmer.keys(self.material.lessons.take(tasks))), env
        )
        if settings.meta.algorithm == "reptile":
            with_itself = adapt_to(programmer, pool, np.column_stack([support, origins]))
            update.output_change = settings.meta.reptile_step * with_itself.total_change()
        before = rollouts(programmer, env, range(settings.train.samples), step).tables["paths"][:, 0]
        update.scalars["reward_before_adaptation"] = torch.tensor(before.mean())
        update.scalars["reward_after_adaptation"] = update.scalars.pop("reward")
        return update
