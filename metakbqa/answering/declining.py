"""Decides from an attempt's confidence whether to answer, and words the reason if not."""

import numpy as np

from metakbqa.answering.answerer import Attempt
from metakbqa.answering.confidence import Reading
from metakbqa.answering.display import NO_VALUES
from metakbqa.data.english import FUNCTION_WORDS
from metakbqa.envs.language.limits import TooLargeError
from metakbqa.envs.language.values import UnreadableError
from metakbqa.linking.sentence import Sentence

MAX_NAMED = 3
_GRAVE = UnreadableError, TooLargeError  # the reading may be right, though it cannot be run


def unplaced(attempt: Attempt) -> list[str]:
    """The words that the KB seems to lack, or else that the best reading leaves unexplained."""
    sentence, doubts = Sentence(attempt.problem.text), attempt.unplaced
    words = [
        at for at, word in zip(sentence.places, sentence.words, strict=True) if word not in FUNCTION_WORDS
    ]
    floor = max(-1.5, doubts[words].max(initial=-9) - 2)
    left = attempt.readings[0].left if attempt.readings else np.ones(len(doubts))
    words = sorted((at for at in words if doubts[at] > floor), key=lambda at: -doubts[at]) or [
        at for at in words if left[at] > 0.8
    ]
    named = {at for c in attempt.problem.entities if c.fidelity > 0.7 for at in range(c.start, c.end)}
    runs = {at: run for run in sentence.capitalised() for at in range(*run) if named.isdisjoint(range(*run))}
    return [
        sentence.source(*span) for span in sorted({runs.get(at, (at, at + 1)) for at in words[:MAX_NAMED]})
    ]


def _likeliest(attempt: Attempt) -> Reading:
    return max(attempt.readings, key=lambda reading: reading.log_prob)


def reason(attempt: Attempt, is_confident: bool, guess: bool) -> str | None:
    """Why there is no answer, if there is none."""
    if not attempt.readings:
        return "it found no program for this question"
    if attempt.result is None or (isinstance(_likeliest(attempt).error, _GRAVE) and not guess):
        return str(_likeliest(attempt).error)  # the next best reading would be a bluff
    if not is_confident and not guess:
        words = unplaced(attempt)
        sentence = Sentence(attempt.problem.text)
        known = {sentence.source(c.start, c.end) for c in attempt.problem.entities if c.fidelity == 1}
        if names := [
            w
            for w in words
            if w not in known and w in (sentence.source(*run) for run in sentence.capitalised())
        ]:
            return f"the KB has no entity named {names[0]!r}"
        return (
            f"it could not place {', '.join(map(repr, words))}" if words else "it is not sure what is meant"
        )
    if attempt.result.is_number and attempt.result.value is None:
        return NO_VALUES
    return None
