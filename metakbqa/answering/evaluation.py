"""Scores answers, explains the misses, and calibrates the confidence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from math import exp
from typing import Any

import numpy as np
import torch

from metakbqa import runtime
from metakbqa.answering.answer import Answer
from metakbqa.answering.answerer import UNCALIBRATED, Answerer, Attempt
from metakbqa.data.question import Question, Wording
from metakbqa.display import printable
from metakbqa.envs.executor import value
from metakbqa.envs.rewards import gold_of, reward
from metakbqa.envs.syntax import Syntax
from metakbqa.kb.arrays import Array
from metakbqa.linking.classifiers import fit_logistic
from metakbqa.linking.linker import Linker

SURE = 0.9


@dataclass(frozen=True)
class Report:
    """F1 from 0 to 100. `sure` counts the answers with confidence 0.9 or more.

    `in_train` counts the questions that also occur among those that the run learned from.
    """

    macro_f1: float
    micro_f1: float
    categories: dict[str, float]
    questions: dict[str, int]
    declined: int = 0
    sure: int = 0
    sure_and_right: int = 0
    note: str = ""
    in_train: int = 0

    @staticmethod
    def of(questions: Sequence[Question], scores: Array, **more: Any) -> "Report":
        grouped = defaultdict(list)
        for question, score in zip(questions, scores.tolist(), strict=True):
            grouped[question.category or "All"].append(100 * score)
        means = {name: float(np.mean(grouped[name])) for name in sorted(grouped)}
        rounded = {name: round(mean, 2) for name, mean in means.items()}
        return Report(
            round(float(np.mean(list(means.values()))), 2),
            round(100 * float(scores.mean()), 2),
            rounded,
            {name: len(grouped[name]) for name in means},
            **more,
        )

    def record(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        rows = [
            (printable(name), f"{self.questions[name]:,}", f"{score:.1f}")
            for name, score in self.categories.items()
        ]
        totals = [
            ("Macro F1", "", f"{self.macro_f1:.1f}"),
            ("Micro F1", f"{sum(self.questions.values()):,}", f"{self.micro_f1:.1f}"),
        ]
        width = max(len(row[0]) for row in rows + totals)
        header, *lines = (
            f"{name:<{width}}  {count:>9}  {score:>5}"
            for name, count, score in [("Category", "Questions", "F1"), *rows, *totals]
        )
        rule = "-" * len(header)
        seen = f"{self.in_train:,} of these questions also occur in train" * bool(self.in_train)
        return "\n".join([header, rule, *lines[:-2], rule, *lines[-2:], self.note, seen]).rstrip()


def score(linker: Linker, attempt: Attempt) -> float:
    assert attempt.question.answer is not None
    return (
        reward(linker.kb, attempt.end.state, gold_of(linker.index, attempt.question.answer))
        if attempt.end
        else 0.0
    )


def gathered(rows: Iterable[Sequence[float]], count: int, width: int) -> Array:
    """[count, width], from the rows that each process has for its share of the questions."""
    table = torch.zeros(count, width, dtype=torch.float64)
    table[runtime.share()] = torch.tensor(np.array(list(rows), np.float64).reshape(-1, width))
    runtime.add_up([table])
    return table.numpy()


def repeated(questions: Sequence[Question], learned: Iterable[Wording]) -> list[Question]:
    """The questions that are also among the learned ones."""
    by_words: dict[str, list[int]] = defaultdict(list)
    for at, question in enumerate(questions):
        by_words[question.wording.words].append(at)
    found = {
        at for other in learned for at in by_words.get(other.words, ()) if questions[at].wording.may_be(other)
    }
    return [questions[at] for at in sorted(found)]


def miss(answer: Answer, f1: float, syntax: Syntax) -> dict[str, Any]:
    """A line of `evaluate --errors`."""
    question, kb = answer.attempt.question, syntax.kb
    programs = [
        {
            "program": syntax.format(node.program, labels=True),
            "probability": round(exp(log_prob), 4),
            "answer": value(kb, node.state),
        }
        for log_prob, node in answer.attempt.programs
    ]
    return {
        "id": question.id,
        "where": question.where,
        "category": question.category,
        "question": question.question,
        "f1": round(f1, 4),
        "gold": question.answer,
        "predicted": answer.answer,
        "reason": answer.reason,
        "confidence": answer.confidence,
        "program": programs[0]["program"] if programs else None,
        "runners_up": programs[1:],
        "linked": answer.linked,
        "support": answer.support,
    }


def calibrate(answerer: Answerer, valid: Sequence[Question]) -> dict[str, list[float]]:
    """For each way of answering, a logistic regression from an attempt's signs to its being right."""
    calibration = {}
    annotated = [question for question in valid if question.relations is not None]
    for link, adapt, limit in (
        (False, True, 3000),
        (False, False, 1000),
        (True, True, 1000),
        (True, False, 400),
    ):
        questions = (valid if link else annotated)[:limit]
        attempts = answerer.attempts(questions[runtime.share()], adapt, link, copies=False)
        rows = gathered(
            ([*attempt.signs, score(answerer.pool.linker, attempt)] for attempt in attempts),
            len(questions),
            len(UNCALIBRATED) + 1,
        )
        calibration[Attempt.mode_of(link, adapt)] = fit_logistic(
            rows[:, :-1], rows[:, -1] == 1, UNCALIBRATED
        ).tolist()
    return calibration
