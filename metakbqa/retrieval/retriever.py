"""The unsupervised retriever: which answered questions are most like this one.

    score = sim_a * sim_s + bonus * (overlap of relations + overlap of types / 100)

`sim_a` compares the numbers of entities, relations and types, and `sim_s` is a soft Jaccard index
over the masked words. docs/training.md has both formulas.
"""

import hashlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metakbqa import config
from metakbqa.data.english import code
from metakbqa.data.question import Question
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array, ArrayFolder, offsets_of, run_starts, spans
from metakbqa.kb.store import Store
from metakbqa.retrieval import noise
from metakbqa.retrieval.kernel import nearest
from metakbqa.retrieval.vectors import WordVectors

ELEMENTS = 3  # relations, and types, that count towards the overlap
TYPE_BONUS = 0.01  # of the relations' bonus


class Profile(NamedTuple):
    """All that the retriever knows of a question."""

    wording: str
    counts: tuple[int, int, int]
    elements: tuple[int, ...]  # codes of relations, then of types, each padded to `ELEMENTS`
    identity: int


def profile(kb: Store, question: Question, problem: Problem) -> Profile:
    words = problem.masked()[0]
    relations = [kb.id(kb.relation_node(r.value)) for r in problem.relations if r.given or r.fidelity == 1]
    types = [kb.id(t.value) for t in problem.types[:-1] if t.given or t.fidelity == 1]
    entities = words.count("<e>") or min(1, sum(entity.given for entity in problem.entities))
    elements = [[*sorted(set(map(code, names))), *[0] * ELEMENTS][:ELEMENTS] for names in (relations, types)]
    identity = (
        int.from_bytes(hashlib.blake2b(question.identity.encode(errors="replace"), digest_size=7).digest())
        + 1
    )
    return Profile(
        " ".join(words),
        (entities, len(relations), len(types)),
        (*elements[0], *elements[1]),
        identity,
    )


@dataclass(frozen=True, eq=False)
class Profiles:
    """Many profiles as arrays. Each distinct wording is held once."""

    vocabulary: list[str]
    word_offsets: Array
    words: Array
    rows: Array  # [questions, 11]: wording, counts, elements, identity

    @staticmethod
    def of(profiles: Iterable[Profile]) -> "Profiles":
        wordings: dict[str, int] = {}
        rows = np.fromiter(
            (
                (wordings.setdefault(p.wording, len(wordings)), *p.counts, *p.elements, p.identity)
                for p in profiles
            ),
            (np.int64, 11),
        )
        vocabulary: dict[str, int] = {}
        words = [
            [vocabulary.setdefault(word, len(vocabulary)) for word in wording.split()] for wording in wordings
        ]
        flat = np.array([word for wording in words for word in wording], np.int32)
        return Profiles(list(vocabulary), offsets_of([len(wording) for wording in words]), flat, rows)

    @staticmethod
    def stored(arrays: ArrayFolder) -> "Profiles":
        return Profiles(
            arrays.meta["vocabulary"], arrays["wording_offsets"], arrays["wordings"], arrays["profiles"]
        )

    def wordings(self) -> list[list[str]]:
        return [
            [self.vocabulary[word] for word in wording]
            for wording in np.split(self.words, self.word_offsets[1:-1])
        ]

    def take(self, questions: Array) -> "Profiles":
        return Profiles(self.vocabulary, self.word_offsets, self.words, self.rows[questions])

    @staticmethod
    def join(parts: Sequence["Profiles"]) -> "Profiles":
        vocabulary: list[str] = []
        lengths, words, rows = list[Array](), [], []
        for part in parts:
            rows.append(part.rows.copy())
            rows[-1][:, 0] += sum(map(len, lengths))
            lengths.append(np.diff(part.word_offsets))
            words.append(part.words + np.int32(len(vocabulary)))
            vocabulary += part.vocabulary
        return Profiles(
            vocabulary, offsets_of(np.concatenate(lengths)), np.concatenate(words), np.concatenate(rows)
        )


def count_similarity(ours: Array, theirs: Array) -> Array:
    """sim_a: [3] and [n, 3] -> [n]."""
    return np.asarray((1 - np.abs(ours - theirs) / np.maximum(np.maximum(ours, theirs), 1)).prod(1))


class Retriever:
    """Exact, but it scores each wording once, and skips those that their counts rule out."""

    def __init__(self, profiles: Profiles, vectors: WordVectors, settings: config.Retrieval) -> None:
        self._settings, self._vectors, self._size = settings, vectors, len(profiles.rows)
        self._matrix = vectors(profiles.vocabulary)
        rows = profiles.rows
        buckets = rows[:, 1] << 16 | rows[:, 2] << 8 | rows[:, 3]
        members = np.argsort(buckets << 32 | rows[:, 0], kind="stable")
        rows, buckets = rows[members], buckets[members]
        group_starts = np.flatnonzero(run_starts(buckets) | run_starts(rows[:, 0]))
        bucket_starts = np.flatnonzero(run_starts(buckets[group_starts]))
        self._counts = rows[group_starts[bucket_starts], 1:4]
        wordings = rows[group_starts, 0]
        lengths = np.diff(profiles.word_offsets)[wordings]
        self._index = (
            np.append(bucket_starts, len(group_starts)),
            offsets_of(lengths),
            profiles.words[spans(profiles.word_offsets[wordings], lengths)],
            np.append(group_starts, len(rows)),
            members,
            rows[:, 4:10].astype(np.int32).reshape(-1, 2, ELEMENTS),
            rows[:, 10].copy(),
        )

    def support(self, queries: Sequence[Profile], copies: bool) -> tuple[Array, Array]:
        """[queries, N] pool indices and their scores. A pool with too few pads with -1."""
        settings = self._settings
        found = np.full((len(queries), settings.neighbours), -1)
        scores = np.full(found.shape, -1.0)
        if settings.by == "random":
            draws = noise.uniform(np.array([query.identity for query in queries]), settings.neighbours)
            drawn = (draws * self._size).astype(np.int64)
            own = self._index[6][drawn] == np.array([[query.identity] for query in queries])
            return np.where(own, -1, self._index[4][drawn]), scores + 2
        bonus = float(settings.overlap_bonus) * (settings.by != "words")

        def search(at: int) -> None:
            query = queries[at]
            vectors = self._vectors(query.wording.split())
            buckets = (
                np.ones(len(self._counts))
                if settings.by == "words"
                else count_similarity(np.array(query.counts), self._counts)
            )
            nearest(
                vectors,
                self._matrix @ vectors.T,
                np.array(query.elements, np.int32).reshape(2, ELEMENTS),
                0 if copies else query.identity,
                buckets,
                self._index,
                self._matrix,
                min(float(settings.threshold), 0.9999),
                settings.by != "elements",
                (bonus, bonus * TYPE_BONUS),
                found[at],
                scores[at],
            )

        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as threads:  # the kernel releases the GIL
            list(threads.map(search, range(len(queries))))
        return found, scores
