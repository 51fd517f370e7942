"""What a competent user would write without the clever paths. Tests and benchmarks compare with it."""

import copy

import numpy as np
import torch
from torch import Tensor

from metakbqa import config
from metakbqa.algorithms.meta import FAINT, FULL_STEP, LEARNED, Support
from metakbqa.algorithms.reinforce import Sampling, declining_loss, memory_loss, reinforce_loss, rollouts
from metakbqa.answering.answerer import Answerer
from metakbqa.kb.arrays import Array
from metakbqa.model.programmer import Programmer
from metakbqa.model.tasks import Task
from metakbqa.retrieval.pool import Pool, shares_of
from metakbqa.retrieval.retriever import (
    ELEMENTS,
    TYPE_BONUS,
    Profile,
    Profiles,
    Retriever,
    count_similarity,
    profile,
)
from metakbqa.retrieval.vectors import WordVectors
from metakbqa.training.views import Views


@torch.enable_grad()
def adapt(programmer: Programmer, support: Support, task: int, settings: config.Adapt) -> Programmer:
    """One task's programmer: a copy, trained on a support question at a time."""
    learner, effort = copy.deepcopy(programmer), int(support.effort[task])
    weights, shares = list(learner.adaptable(settings.weights).values()), support.shares[task].tolist()
    tasks = support.tasks[task * len(shares) :][: len(shares)]
    for step in range(settings.steps * effort):
        size = min(settings.batch or len(shares), len(shares))
        loss = torch.zeros((), device=programmer.device)
        for at in ((step * size + place) % len(shares) for place in range(size)):
            if support.memory is None or settings.weights == "all":
                memory = learner.read([tasks[at].features])
            else:
                memory = support.memory.own(task * len(shares) + at)
            loss = loss + shares[at] * memory_loss(learner.decoder(memory), [tasks[at]])[0][0]
        if loss <= LEARNED / effort:
            continue
        gradients = torch.autograd.grad(loss, weights, materialize_grads=True)
        whole = float(torch.nn.utils.get_total_norm(gradients))
        for weight, gradient in zip(weights, gradients, strict=True):
            length = settings.lr * min(1, whole * effort / FULL_STEP) * weight.numel() ** 0.5
            weight.data -= length * gradient / max(float(gradient.norm()), FAINT * whole)
    return learner


def _attempt_loss(answerer: Answerer, task: Task, support: Support, salt: int) -> Tensor:
    programmer, settings = answerer.programmer, answerer.settings
    memory, sampling = programmer.read([task.features]), Sampling(answerer.graph, settings.train.samples)
    learner = adapt(programmer, support, 0, settings.adapt)
    moved = {
        name: weight + (learner.get_parameter(name) - weight).detach()
        for name, weight in programmer.adaptable(settings.adapt.weights).items()
    }
    decoder = programmer.decoder(memory, moved)
    rollouts(programmer.decoder(memory), [task], sampling, salt)  # both sides log this reward
    loss, _ = reinforce_loss(decoder, rollouts(decoder, [task], sampling, salt))
    loss = loss + settings.train.memory_weight * memory_loss(decoder, [task], shared=True)[0]
    return (loss * (task.suspects is None) + declining_loss(memory, [task.suspects])).sum()


def meta_loss(answerer: Answerer, pool: Pool, views: Views, random: np.random.Generator) -> Tensor:
    """The loss of a first-order meta-step, a task at a time. It draws the batch that training draws."""
    drawn, salt = views.draw(answerer.settings.meta.tasks, random), int(random.integers(1 << 62))
    trained = pool.profiles.take(np.arange(len(pool.buffer)))
    retriever, losses = Retriever(trained, pool.vectors, answerer.settings.retriever), []
    for at in drawn:
        task = views.tasks[at]
        query = profile(answerer.graph.kb, pool.question(views.origins[at]), task.problem)
        indices, similarities = retriever.support([query], copies=False)
        answerer.forget()
        support = answerer.supports(pool, indices, shares_of(similarities))
        losses.append(_attempt_loss(answerer, task, support, salt))
    return torch.stack(losses).sum()


class BruteForce:
    """Scores every pool question for a query, in array operations."""

    def __init__(self, profiles: Profiles, vectors: WordVectors, settings: config.Retrieval) -> None:
        from scipy.sparse import csr_matrix

        self.rows, self.vectors, self.settings = profiles.rows, vectors, settings
        self.matrix = vectors(profiles.vocabulary)
        shape = len(profiles.word_offsets) - 1, len(self.matrix)
        self.words = csr_matrix(
            (np.ones(len(profiles.words), np.float32), profiles.words, profiles.word_offsets), shape
        )[self.rows[:, 0]]

    def _word_similarity(self, query: Profile) -> Array:
        ours = self.vectors(query.wording.split())
        cosines = self.matrix @ ours.T
        paired = np.where(cosines >= min(self.settings.threshold, 0.9999), cosines, 0)
        best = np.maximum.reduceat(paired[self.words.indices], self.words.indptr[:-1])
        unpaired = paired.max(1) == 0
        our_rest, their_rest = (
            (best == 0).astype(np.float32) @ ours,
            self.words @ (self.matrix * unpaired[:, None]),
        )
        norms = np.sqrt(
            np.einsum("ij,ij->i", our_rest, our_rest) * np.einsum("ij,ij->i", their_rest, their_rest)
        )
        cosine = np.einsum("ij,ij->i", our_rest, their_rest) / np.maximum(norms, 1e-20)
        common, difference = best.sum(1), np.maximum((best == 0).sum(1), self.words @ unpaired) * (1 - cosine)
        return np.asarray(common / np.maximum(common + difference, 1e-20))

    def _overlap(self, ours: tuple[int, ...], theirs: Array) -> Array:
        codes = [code for code in ours if code]
        shared = np.isin(theirs, codes).sum(1)
        return np.asarray(shared / np.maximum((theirs != 0).sum(1) + len(codes) - shared, 1))

    def scores(self, query: Profile) -> Array:
        """The query's copies score -1."""
        settings, rows = self.settings, self.rows
        scores = np.ones(len(rows)) if settings.by == "elements" else self._word_similarity(query)
        if settings.by != "words":
            overlap = self._overlap(query.elements[:ELEMENTS], rows[:, 4:7]) + TYPE_BONUS * self._overlap(
                query.elements[ELEMENTS:], rows[:, 7:10]
            )
            scores = (
                scores * count_similarity(np.array(query.counts), rows[:, 1:4])
                + settings.overlap_bonus * overlap
            )
        return np.where(rows[:, 10] == query.identity, -1, scores)
