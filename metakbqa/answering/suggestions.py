"""Which questions to answer next: those that it is unsure of, and that are like many other such ones."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from metakbqa.answering.answer import Answer
from metakbqa.data.question import Question
from metakbqa.kb.arrays import Array
from metakbqa.model.encoder import Encoder

MAX_CONSIDERED = 3_000  # of a longer file, a fixed sample


class Suggestion(NamedTuple):
    question: Question
    confidence: float  # of the best guess
    reading: str | None  # that guess in plain English


def sampled(questions: Sequence[Question]) -> list[Question]:
    return [
        questions[at]
        for at in sorted(Random(0).sample(range(len(questions)), min(len(questions), MAX_CONSIDERED)))
    ]


def covering(vectors: Array, doubts: Array, known: Array, count: int) -> list[int]:
    """Greedily, the question that comes nearest to the most doubt that no earlier one is as near to.

    `vectors` is [questions, size], and `known` has those of the questions that are already taught.
    """
    centred = np.concatenate([vectors, known]) - vectors.mean(0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-6)
    nearness = (centred @ centred[: len(vectors)].T).clip(0)
    covered, chosen = nearness[len(vectors) :].max(0, initial=0), list[int]()
    for _ in range(min(count, len(vectors))):
        gains = (nearness[: len(vectors)] - covered).clip(0) @ doubts * doubts
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, nearness[chosen[-1]])
    return chosen


def suggestions(
    answers: Iterable[Answer], known: Sequence[Question], encoder: Encoder, count: int
) -> list[Suggestion]:
    found = [Suggestion(a.attempt.question, a.confidence or 0, a.reading) for a in answers]
    if not found:
        return []
    vectors, taught = (
        encoder.vectors([q.question for q in own]) for own in ([s.question for s in found], known)
    )
    doubts = np.array([1 - suggestion.confidence for suggestion in found], np.float32)
    return [found[at] for at in covering(vectors, doubts, taught, count)]
