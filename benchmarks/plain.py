"""What a competent user would write without the clever paths. Tests and benchmarks compare with it."""

import numpy as np
import torch
from torch import Tensor

from metakbqa import config
from metakbqa.envs.environment import ProgramVectorEnv
from metakbqa.kb.arrays import Array
from metakbqa.model.adaptation import Shift
from metakbqa.model.decoding import rollouts
from metakbqa.model.features import SYMBOLS
from metakbqa.model.forest import Forest, tensor
from metakbqa.model.lessons import PATHS, Lessons
from metakbqa.model.losses import memory_loss
from metakbqa.model.programmer import KEY_SIZE, Programmer
from metakbqa.retrieval.pool import Pool
from metakbqa.retrieval.retriever import ELEMENTS, TYPE_BONUS, Profile, Profiles, count_similarity
from metakbqa.retrieval.vectors import WordVectors
from metakbqa.support import shifted
from metakbqa.training.updates import Updates


def key(programmer: Programmer, lesson: Lessons) -> Tensor:
    rows, values = programmer.keys(lesson)
    return values.new_zeros(KEY_SIZE).index_add(0, rows[0], values[0])


def adapted_logits(programmer: Programmer, lesson: Lessons, change: Tensor, trust: float) -> Tensor:
    """One question's logits, with the matrix `change` added to the output layer."""
    symbols = tensor(lesson.tables["codes"][:, SYMBOLS], programmer.device)
    return trust * programmer(lesson) + (key(programmer, lesson) @ change)[symbols].sum(1)  # type: ignore[no-any-return]


def adapt(programmer: Programmer, pool: Pool, support: Array) -> Tensor:
    """One task's change to the output layer, a support question at a time.

    The frozen network runs once a question, not once a step.
    """
    settings, device = pool.settings.adapt, programmer.device
    lessons = [
        lesson
        for index in support[support >= 0]
        if (lesson := pool.lessons(np.array([index]))).sizes[0, PATHS]
    ]
    change = torch.zeros_like(programmer.output)
    if not lessons:
        return change
    with torch.no_grad():
        stored = [settings.trust * programmer(lesson) for lesson in lessons]
    shapes = [
        (Forest.of(lesson, device), tensor(lesson.tables["codes"][:, SYMBOLS], device)) for lesson in lessons
    ]
    keys = torch.stack([key(programmer, lesson) for lesson in lessons])
    directions = (
        keys
        if settings.ridge is None
        else torch.linalg.solve(keys @ keys.T + settings.ridge * torch.eye(len(keys), device=device), keys)
    )
    for _ in range(settings.steps):
        gradients = []
        for logits, (forest, symbols), weights in zip(stored, shapes, keys @ change, strict=True):
            with torch.enable_grad():
                weights = weights.clone().requires_grad_()
                gradients += torch.autograd.grad(
                    memory_loss(forest, logits + weights[symbols].sum(1)).sum(), weights
                )
        change -= settings.lr * directions.T @ torch.stack(gradients)
    return change


def meta_loss(updates: Updates, task: int, step: int) -> Tensor:
    """One task's first-order loss, with each of its K programs sampled and scored on its own."""
    programmer, pool, material = updates.programmer, updates.pool, updates.material
    trust, samples = pool.settings.adapt.trust, pool.settings.train.samples
    support = updates.retriever.support([pool.profiles[material.origins[task]]], copies=False)[0][0]
    lesson = material.lessons.take(np.array([task]))
    shift = Shift((key(programmer, lesson) @ adapt(programmer, pool, support))[None], trust)
    env = ProgramVectorEnv(material.linker.graph, [material.problems[task]], 1)
    log_probs, rewards = [], []
    for sample in range(samples):
        played = rollouts(programmer, env, [sample], step, shift)
        forest, logits_at = shifted(played, programmer(played))
        log_probs.append(forest.path_log_probs(logits_at(shift)))
        rewards.append(forest.rewards)
        rollouts(programmer, env, [sample], step)  # the reward before adaptation, which both sides log
    advantages = torch.cat(rewards) - torch.cat(rewards).mean()
    memory, logits_at = shifted(lesson, programmer(lesson, step))
    return (
        pool.settings.train.memory_weight * memory_loss(memory, logits_at(shift)).sum()
        - (advantages * torch.cat(log_probs)).mean()
    )


class BruteForce:
    """Scores every pool question for a query, in array operations."""

    def __init__(self, profiles: Profiles, vectors: WordVectors, settings: config.Retriever) -> None:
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
