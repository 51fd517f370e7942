"""The three kinds of training step. Each draws a batch, and returns its summed loss and what to log."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from metakbqa.algorithms.meta import outer_loss, policy
from metakbqa.algorithms.reinforce import Sampling, declining_loss, memory_loss, reinforce_loss, rollouts
from metakbqa.answering.answerer import Answerer
from metakbqa.config import MetaLearning
from metakbqa.kb.arrays import Array
from metakbqa.model.decoder import Weights
from metakbqa.model.encoder import mixed_precision
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task
from metakbqa.retrieval.pool import Pool, shares_of
from metakbqa.retrieval.retriever import Retriever, profile
from metakbqa.system import runtime
from metakbqa.training.loop import Stage, Update
from metakbqa.training.optimisers import plain_descent
from metakbqa.training.views import Views


def meta_stage(meta: MetaLearning, update: Callable[[np.random.Generator], Update]) -> Stage:
    if meta.algorithm == "reptile":
        return Stage("meta", meta.steps, meta.tasks, meta.reptile_step, update, plain_descent)
    return Stage("meta", meta.steps, meta.tasks, meta.lr, update)


class Updates:
    """`views` are replaced after each round of search."""

    def __init__(self, answerer: Answerer, pool: Pool, views: Views) -> None:
        self._answerer, self._pool, self.views = answerer, pool, views
        self._programmer, self._graph, self._settings = answerer.programmer, answerer.graph, answerer.settings

    def stages(self, pretraining: Sequence[int]) -> list[Stage]:
        """With so many steps in each round of pre-training."""
        train, meta = self._settings.train, self._settings.meta
        return [
            *(Stage("pretrain", steps, train.batch, train.lr, self.pretrain) for steps in pretraining),
            Stage("reinforce", train.reinforce_steps, train.batch, train.reinforce_lr, self.reinforce),
            meta_stage(meta, self.meta),
        ]

    def _draw(self, size: int, random: np.random.Generator) -> tuple[Array, list[Task]]:
        views = self.views.draw(size, random)[runtime.share()]
        return self.views.origins[views], [self.views.tasks[at] for at in views]

    def _read(self, tasks: Sequence[Task]) -> tuple[Memory, Tensor]:
        """Also the summed loss of telling the unanswerable questions."""
        with mixed_precision(self._programmer.device):
            memory = self._programmer.read([task.features for task in tasks])
        return memory, declining_loss(memory, [task.suspects for task in tasks]).sum()

    def pretrain(self, random: np.random.Generator) -> Update:
        """Raises the likelihood of the programs that the search found."""
        memory, declining = self._read(tasks := self._draw(self._settings.train.batch, random)[1])
        with mixed_precision(self._programmer.device):
            losses, entropy = memory_loss(self._programmer.decoder(memory), tasks, shared=True)
        return Update(losses.sum() + declining, {"reward": (-losses).exp().mean(), "entropy": entropy})

    def _attempt(self, tasks: Sequence[Task], memory: Memory, weights: Weights, salt: int) -> Update:
        """Samples K programs a question under these weights, and learns from their rewards."""
        decoder, settings = policy(self._programmer, weights, tasks, memory), self._settings.train
        played = rollouts(decoder, tasks, Sampling(self._graph, settings.samples), salt)
        losses, entropy = reinforce_loss(decoder, played)
        if settings.memory_weight:
            losses = losses + settings.memory_weight * memory_loss(decoder, tasks, shared=True)[0]
        answerable = torch.tensor([task.suspects is None for task in tasks], device=losses.device)
        reward = (played.rewards.mean(1) * answerable).sum() / answerable.sum().clamp(min=1)
        return Update((losses * answerable).sum(), {"reward": reward, "entropy": entropy})

    def reinforce(self, random: np.random.Generator) -> Update:
        memory, declining = self._read(tasks := self._draw(self._settings.train.batch, random)[1])
        self._programmer.eval()  # the samples are to come from the policy that answers
        update = self._attempt(tasks, memory, {}, int(random.integers(1 << 62)))
        return update._replace(loss=update.loss + declining)

    @cached_property
    def _retriever(self) -> Retriever:
        """Over the questions that may support a training task."""
        pool, trained = self._pool, np.arange(len(self._pool.buffer))
        if self._settings.meta.support_from == "pool" or len(trained) == len(pool):
            return pool.retriever
        return Retriever(pool.profiles.take(trained), pool.vectors, self._settings.retriever)

    def meta(self, random: np.random.Generator) -> Update:
        """Each question is a task, and the retriever finds its support set."""
        settings, pool, answerer = self._settings.meta, self._pool, self._answerer
        (origins, tasks), salt = self._draw(settings.tasks, random), int(random.integers(1 << 62))
        profiles = [
            profile(self._graph.kb, pool.question(at), t.problem)
            for at, t in zip(origins, tasks, strict=True)
        ]
        indices, similarities = self._retriever.support(profiles, copies=False)
        shares, is_reptile = shares_of(similarities), settings.algorithm == "reptile"
        self._programmer.eval()  # it adapts as it will when it answers, without dropout
        answerer.forget()
        memory, declining = self._read(tasks)
        with torch.no_grad():
            before = self._attempt(tasks, memory, {}, salt).scalars
        scalars = {"reward_before_adaptation": before["reward"], "entropy": before["entropy"]}

        def attempt(weights: Weights) -> Tensor:
            update = self._attempt(tasks, memory, weights, salt)
            scalars["reward_after_adaptation"] = update.scalars["reward"]
            return update.loss + declining

        def adapted(second_order: bool) -> Weights:
            weights = answerer.adapted(answerer.supports(pool, indices, shares), second_order)
            if is_reptile:  # it goes on to the task itself
                attempt(weights)
                own = answerer.supports(pool, origins[:, None], np.ones((len(tasks), 1)))
                weights = answerer.adapted(own, start=weights)
            return weights

        return Update(outer_loss(self._programmer, settings.algorithm, adapted, attempt), scalars)
