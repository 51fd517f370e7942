"""The retriever's inner loop, compiled. `Retriever` documents the score and lays out the arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from metakbqa.kb.arrays import Array


def _compiled(**options: bool) -> Callable[[Callable[..., Any]], Any]:
    def compile_(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # there is no folder that numba can keep its cache in
            return njit(nogil=True, **options)(function)

    return compile_


@_compiled(fastmath=True)
def _word_similarity(
    query: Array,
    cosines: Array,
    near: Array,
    words: Array,
    vectors: Array,
    threshold: float,
    best: Array,
    rests: Array,
) -> float:
    """`cosines` is [vocabulary, query words]; `near` marks its rows that reach the threshold."""
    best[:] = -1
    left = right = 0
    rests[:] = 0
    for word in words:
        if near[word]:
            for at in range(len(best)):
                best[at] = max(best[at], cosines[word, at])
        else:
            right += 1
            for axis in range(rests.shape[1]):
                rests[1, axis] += vectors[word, axis]
    common = 0.0
    for at in range(len(best)):
        if best[at] >= threshold:
            common += min(1.0, round(best[at] * 1e4) / 1e4)
        else:
            left += 1
            for axis in range(rests.shape[1]):
                rests[0, axis] += query[at, axis]
    if not common:
        return 0.0
    dot = ours = theirs = np.float32(0)
    for axis in range(rests.shape[1]):
        dot += rests[0, axis] * rests[1, axis]
        ours += rests[0, axis] * rests[0, axis]
        theirs += rests[1, axis] * rests[1, axis]
    cosine = dot / np.sqrt(ours * theirs) if ours * theirs > 0 else 0.0
    return float(common / (common + max(left, right) * (1 - cosine)))


@_compiled()
def _overlap(ours: Array, theirs: Array) -> float:
    """The Jaccard index of two short lists of distinct codes, padded with 0."""
    shared = total = 0
    for at in range(len(ours)):
        total += (ours[at] != 0) + (theirs[at] != 0)
        for other in theirs:
            shared += ours[at] == other != 0
    return shared / (total - shared) if total else 0.0


@_compiled()
def nearest(
    query: Array,
    cosines: Array,
    elements: Array,
    identity: int,
    bucket_scores: Array,
    index: Any,
    vectors: Array,
    threshold: float,
    by_words: bool,
    bonuses: tuple[float, float],
    found: Array,
    scores: Array,
) -> None:
    """Fills `found` and `scores`, best first, with ties going to the earlier question."""
    bucket_groups, group_words, words, group_members, members, member_elements, identities = index
    near = np.zeros(len(cosines), np.bool_)
    for word in range(len(cosines)):
        for cosine in cosines[word]:
            near[word] |= cosine >= threshold
    best, rests = np.empty(len(query), np.float32), np.empty((2, vectors.shape[1]), np.float32)
    slack = bonuses[0] + bonuses[1] + 1e-5
    for bucket in np.argsort(-bucket_scores):
        if bucket_scores[bucket] + slack < scores[-1]:
            break
        for group in range(bucket_groups[bucket], bucket_groups[bucket + 1]):
            base = bucket_scores[bucket]
            if by_words and base:
                base *= _word_similarity(
                    query,
                    cosines,
                    near,
                    words[group_words[group] : group_words[group + 1]],
                    vectors,
                    threshold,
                    best,
                    rests,
                )
            if base + slack < scores[-1]:
                continue
            for at in range(group_members[group], group_members[group + 1]):
                score = base + bonuses[0] * _overlap(elements[0], member_elements[at, 0])
                if score + bonuses[1] + 1e-5 < scores[-1] or identities[at] == identity:
                    continue
                score = (
                    round((score + bonuses[1] * _overlap(elements[1], member_elements[at, 1])) * 1e5) / 1e5
                )
                place = len(found)
                while place and (
                    score > scores[place - 1]
                    or (score == scores[place - 1] and members[at] < found[place - 1])
                ):
                    place -= 1
                    if place + 1 < len(found):
                        found[place + 1], scores[place + 1] = found[place], scores[place]
                if place < len(found):
                    found[place], scores[place] = members[at], score
