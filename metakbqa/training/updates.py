"""The three kinds of training step. Each draws a batch, and returns its summed loss and what to log."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from metakbqa.algorithms.meta import Support, adapt, reptile_changes
from metakbqa.algorithms.reinforce import declining_loss, memory_loss, reinforce_loss, rollouts
from metakbqa.answering.answerer import Answerer
from metakbqa.kb.arrays import Array
from metakbqa.model.decoder import Decoder, Weights
from metakbqa.model.encoder import mixed_precision
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task
from metakbqa.retrieval.pool import Pool, shares_of
from metakbqa.retrieval.retriever import Retriever, profile
from metakbqa.system import runtime
from metakbqa.training.loop import Update
from metakbqa.training.views import Views


class Updates:
    def __init__(self, answerer: Answerer, pool: Pool, views: Views) -> None:
        self._answerer, self._pool, self._views = answerer, pool, views
        self._programmer, self._graph, self._settings = answerer.programmer, answerer.graph, answerer.settings

    def _draw(self, size: int, random: np.random.Generator) -> tuple[Array, list[Task]]:
        views = self._views.draw(size, random)[runtime.share()]
        return self._views.origins[views], [self._views.tasks[at] for at in views]

    def _read(self, tasks: Sequence[Task]) -> tuple[Memory, Tensor]:
        """Also the summed loss of telling the unanswerable questions."""
        with mixed_precision(self._programmer.device):
            memory = self._programmer.read([task.features for task in tasks])
        return memory, declining_loss(memory, [task.suspects for task in tasks]).sum()

    def pretrain(self, random: np.random.Generator) -> Update:
        """Raises the likelihood of the programs that the search found."""
        memory, declining = self._read(tasks := self._draw(self._settings.train.batch, random)[1])
        with mixed_precision(self._programmer.device):
            losses, entropy = memory_loss(self._programmer.decoder(memory), tasks)
        return Update(losses.sum() + declining, {"reward": (-losses).exp().mean(), "entropy": entropy})

    def _attempt(self, tasks: Sequence[Task], memory: Memory, weights: Weights, salt: int) -> Update:
        """Samples K programs a question under these weights, and learns from their rewards."""
        decoder, settings = Decoder(weights, memory), self._settings.train
        played = rollouts(decoder, self._graph, tasks, settings.samples, salt)
        losses, entropy = reinforce_loss(decoder, played)
        if settings.memory_weight:
            losses = losses + settings.memory_weight * memory_loss(decoder, tasks)[0]
        answerable = torch.tensor([task.suspects is None for task in tasks], device=losses.device)
        reward = (played.rewards.mean(1) * answerable).sum() / answerable.sum().clamp(min=1)
        return Update((losses * answerable).sum(), {"reward": reward, "entropy": entropy})

    def reinforce(self, random: np.random.Generator) -> Update:
        memory, declining = self._read(tasks := self._draw(self._settings.train.batch, random)[1])
        update = self._attempt(tasks, memory, dict(self._programmer.weights), int(random.integers(1 << 62)))
        return update._replace(loss=update.loss + declining)

    @cached_property
    def _retriever(self) -> Retriever:
        """Over the questions that may support a training task."""
        pool, trained = self._pool, np.arange(len(self._pool.buffer))
        if self._settings.meta.support_from == "pool" or len(trained) == len(pool):
            return pool.retriever
        return Retriever(pool.profiles.take(trained), pool.vectors, self._settings.retriever)

    def _support(self, indices: Array, shares: Array) -> Support:
        """Under the weights as they are now, without dropout."""
        self._answerer.forget()
        self._programmer.eval()
        try:
            return self._answerer.supports(self._pool, indices, shares)
        finally:
            self._programmer.train()

    def meta(self, random: np.random.Generator) -> Update:
        """Adapts to each task's support set, attempts the task, and learns from that attempt.

        Second-order MAML differentiates through the adaptation, and first-order MAML treats its steps as
        constants. Reptile instead moves the decoder towards weights that also adapted to the task itself.
        """
        settings, pool, weights = self._settings, self._pool, dict(self._programmer.weights)
        (origins, tasks), salt = self._draw(settings.meta.tasks, random), int(random.integers(1 << 62))
        profiles = [
            profile(self._graph.kb, pool.question(at), t.problem)
            for at, t in zip(origins, tasks, strict=True)
        ]
        indices, similarities = self._retriever.support(profiles, copies=False)
        support = self._support(indices, shares := shares_of(similarities))
        adapted = adapt(
            weights, support, self._graph, settings, second_order=settings.meta.algorithm == "maml"
        )

        memory, declining = self._read(tasks)
        loss, scalars, changes = self._attempt(tasks, memory, adapted, salt)
        if settings.meta.algorithm == "reptile":
            whole = self._support(
                np.column_stack([indices, origins]), np.column_stack([shares, np.ones(len(tasks))])
            )
            changes = reptile_changes(
                weights, adapt(weights, whole, self._graph, settings), settings.meta.reptile_step
            )
        with torch.no_grad():
            scalars["reward_before_adaptation"] = self._attempt(tasks, memory, weights, salt).scalars[
                "reward"
            ]
        scalars["reward_after_adaptation"] = scalars.pop("reward")
        return Update(loss + declining, scalars, changes)
