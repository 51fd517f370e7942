"""Scores answers and explains the misses."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import compress
from math import exp
from typing import Any

import numpy as np
import torch

from metakbqa.answering.answer import Answer
from metakbqa.answering.answerer import Attempt
from metakbqa.answering.display import printable
from metakbqa.data.question import Question, Wording
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.rewards import reward
from metakbqa.kb.arrays import Array
from metakbqa.linking.linker import Linker
from metakbqa.system import runtime

GENERATED = "These questions were generated from the KB, so the scores say little about people's."
SURE = 0.9


@dataclass(frozen=True)
class Report:
    """F1 and `accuracy`, which is exact, go from 0 to 100, over the questions that have an answer.

    Those are `right`, `wrong` or `declined`. Of the `unanswerable` ones, `bluffed` got an answer.
    `sure` counts the answers with confidence 0.9 or more. `in_train` counts the questions that also occur
    among those that the run learned from.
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
    accuracy: float = 0.0
    right: int = 0
    wrong: int = 0
    unanswerable: int = 0
    bluffed: int = 0
    generated: bool = False

    @staticmethod
    def of(
        questions: Sequence[Question], scores: Array, declined: Array, sure: Array, **more: Any
    ) -> "Report":
        """The arrays have an entry for each question."""
        grouped, asked = defaultdict(list), np.array([not question.unanswerable for question in questions])
        for question, score in zip(compress(questions, asked), scores[asked].tolist(), strict=True):
            grouped[question.category or "All"].append(100 * score)
        means = {name: float(np.mean(grouped[name])) for name in sorted(grouped)}
        right, declined, total = scores == 1, declined > 0, max(1, int(asked.sum()))
        return Report(
            round(sum(means.values()) / max(1, len(means)), 2),
            round(100 * float(scores.sum()) / total, 2),
            {name: round(mean, 2) for name, mean in means.items()},
            {name: len(grouped[name]) for name in means},
            declined=int((declined & asked).sum()),
            sure=int(sure.sum()),
            sure_and_right=int(sure[right].sum()),
            accuracy=round(100 * int(right.sum()) / total, 2),
            right=int(right.sum()),
            wrong=int((asked & ~right & ~declined).sum()),
            unanswerable=int((~asked).sum()),
            bluffed=int((~asked & ~declined).sum()),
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
        notes = [
            f"{self.right:,} exactly right ({self.accuracy:.1f}%), "
            f"{self.wrong:,} wrong, {self.declined:,} declined",
            f"of {self.unanswerable:,} that have no answer, it declined {self.unanswerable - self.bluffed:,}"
            * bool(self.unanswerable),
            self.note,
            seen,
        ]
        table = [header, rule, *lines[:-2], rule, *lines[-2:]]
        return "\n".join(filter(None, [GENERATED * self.generated, *table, *notes]))


def score(linker: Linker, attempt: Attempt) -> float:
    """That of its best reading, whether or not it would be declined."""
    if attempt.result is None or attempt.question.unanswerable:
        return 0.0
    return reward(attempt.result, linker.gold(attempt.question))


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
    question = answer.attempt.question
    programs = [
        {
            "program": syntax.format(reading.program, labels=True),
            "probability": round(exp(reading.log_prob), 4),
            "answer": None if reading.result is None else reading.result.value,
        }
        for reading in answer.attempt.readings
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
