"""Fits the choice among readings, and the confidence, to questions whose answers are known."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

from metakbqa.answering.answerer import Attempt
from metakbqa.answering.confidence import ANSWER_SIGNS, READING_SIGNS, Calibration
from metakbqa.kb.arrays import Array


class Judged(NamedTuple):
    attempt: Attempt
    right: list[bool]  # for each reading
    answerable: bool = True

    @staticmethod
    def lacking(attempt: Attempt) -> "Judged":
        return Judged(attempt, [False] * len(attempt.readings), False)


def chosen(judged: Sequence[Judged], calibration: Calibration) -> tuple[Array, Array]:
    """Each question's signs, and whether the chosen reading is right."""
    signs, right = [], []
    for attempt, verdicts, _ in judged:
        ordered, own = calibration.choose(attempt.readings, attempt.unplaced)
        signs.append(own)
        right.append(any(v and r is ordered[0] for r, v in zip(attempt.readings, verdicts, strict=True)))
    return np.array(signs), np.array(right)


def fit_calibration(
    judged: Sequence[Judged], prior: Calibration, strength: float, worth: int = 0
) -> Calibration:
    """Both are log-linear, and are drawn towards the prior's weights, so that few questions do no harm.

    The prior's confidence also counts as so many questions, or a few unlucky ones would decline everything.
    """
    beams = []
    for attempt, verdicts, _ in judged:
        sound = [
            (r.signs, v) for r, v in zip(attempt.readings, verdicts, strict=True) if r.result is not None
        ]
        if len({verdict for _, verdict in sound}) == 2:
            beams.append(tuple(map(np.array, zip(*sound, strict=True))))

    def ranking_loss(weights: Array) -> tuple[float, Array]:
        value, gradient = 0.0, np.zeros_like(weights)
        for signs, right in beams:
            for sign, rows in ((1, signs), (-1, signs[right])):
                value += sign * logsumexp(rows @ weights)
                gradient += sign * softmax(rows @ weights) @ rows
        return value, gradient

    ranking = _fitted(ranking_loss, READING_SIGNS, prior.ranking, strength)
    signs, right = chosen(judged, Calibration(ranking))
    right = (len(right) * right + worth * expit(signs @ prior.confidence)) / (len(right) + worth)

    def confidence_loss(weights: Array) -> tuple[float, Array]:
        logits = signs @ weights
        return float(np.sum(np.logaddexp(0, logits) - right * logits)), signs.T @ (expit(logits) - right)

    return Calibration(ranking, _fitted(confidence_loss, ANSWER_SIGNS, prior.confidence, strength))


def _fitted(
    loss: Callable[[Array], tuple[float, Array]],
    names: Sequence[str],
    prior: Sequence[float],
    strength: float,
) -> tuple[float, ...]:
    def held(weights: Array) -> tuple[float, Array]:
        (value, gradient), moved = loss(weights), weights - prior
        return value + strength * float(moved @ moved) / 2, gradient + strength * moved

    # What a program leaves out never speaks for it, whatever a few rare cases suggest.
    bounds = [(None, 0 if name.endswith(" left") else None) for name in names]
    return tuple(minimize(held, np.array(prior, float), jac=True, bounds=bounds).x.round(4).tolist())
