"""What a competent user would write without the clever paths. Tests and benchmarks compare with it."""

import numpy as np
import torch
from torch import Tensor

from metakbqa import config
from metakbqa.algorithms.meta import FULL_STEP, LEARNED, Support
from metakbqa.algorithms.reinforce import declining_loss, memory_loss, reinforce_loss, rollouts
from metakbqa.answering.answerer import Answerer
from metakbqa.kb.arrays import Array
from metakbqa.model.decoder import Decoder, Weights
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
def adapt(weights: Weights, support: Support, task: int, settings: config.Adapt) -> Weights:
    """One task's weights: clipped SGD on a copy of the decoder's, a support question at a time."""
    copies = {name: weight.detach().clone().requires_grad_() for name, weight in weights.items()}
    effort = int(support.effort[task])
    optimiser = torch.optim.SGD(copies.values(), settings.lr * effort / FULL_STEP)
    shares = support.shares[task].tolist()
    for _ in range(settings.steps * effort):
        loss = torch.cat(
            [
                share * memory_loss(Decoder(copies, support.memory.own(at)), [support.tasks[at]])[0]
                for at, share in enumerate(shares, task * len(shares))
            ]
        ).sum()
        if loss <= LEARNED / effort:
            break
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(copies.values(), FULL_STEP / effort)
        optimiser.step()
    return {name: copy.detach() for name, copy in copies.items()}


def _attempt_loss(answerer: Answerer, task: Task, support: Support, salt: int) -> Tensor:
    programmer, graph, train = answerer.programmer, answerer.graph, answerer.settings.train
    memory, weights = programmer.read([task.features]), dict(programmer.weights)
    adapted = adapt(weights, support, 0, answerer.settings.adapt)
    decoder = Decoder({name: w + (adapted[name] - w).detach() for name, w in weights.items()}, memory)
    rollouts(Decoder(weights, memory), graph, [task], train.samples, salt)  # both sides log this reward
    loss, _ = reinforce_loss(decoder, rollouts(decoder, graph, [task], train.samples, salt))
    loss = loss + train.memory_weight * memory_loss(decoder, [task])[0]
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
