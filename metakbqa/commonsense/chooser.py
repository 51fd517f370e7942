"""A method with its models: ask it, and score it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from kb.errors import InputError, suggestion
from metakbqa import config as configuration
from metakbqa.commonsense.items import Data, Item, read_items
from metakbqa.commonsense.methods import METHODS
from metakbqa.commonsense.models import Models
from metakbqa.commonsense.settings import Settings
from metakbqa.display import printable
from metakbqa.progress import track

BATCH = 24


def best(options: Sequence[str], scores: Sequence[float]) -> int:
    """A tie goes by the options' text, so that their order decides nothing."""
    return min(range(len(options)), key=lambda at: (-scores[at], options[at]))


@dataclass(frozen=True, repr=False)
class Choice:
    """`choice` indexes the item's options, and `scores` and `evidence` are parallel to them."""

    item: Item
    scores: list[float]
    evidence: list[list[str]]

    @property
    def choice(self) -> int:
        return best(self.item.options, self.scores)

    def record(self) -> dict[str, Any]:
        return {"id": self.item.id, "choice": self.choice, "scores": self.scores}

    def __repr__(self) -> str:
        lines = []
        for at, option in enumerate(self.item.options):
            lines.append(f"{'*' if at == self.choice else ' '} {self.scores[at]:9.3f}  {option}")
            lines += [" " * 15 + line for line in self.evidence[at]]
        return "\n".join(map(printable, lines))


@dataclass(frozen=True, repr=False)
class Accuracy:
    """In percent, with Wilson's 95% interval."""

    accuracy: float
    interval: tuple[float, float]
    chance: float
    items: int

    @staticmethod
    def of(items: Sequence[Item], choices: Sequence[int]) -> "Accuracy":
        from scipy.stats import binomtest

        right = sum(item.label == choice for item, choice in zip(items, choices, strict=True))
        low, high = binomtest(right, len(items)).proportion_ci(method="wilson")
        shares = right / len(items), low, high, sum(1 / len(item.options) for item in items) / len(items)
        accuracy, low, high, chance = (round(100 * float(share), 1) for share in shares)
        return Accuracy(accuracy, (low, high), chance, len(items))

    def record(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"accuracy {self.accuracy} (95%: {low} to {high}; chance {self.chance}) on {self.items:,} items"
        )


class Chooser:
    """`config` is a recipe, and `settings` override it, as in `{"voters.count": 100}`."""

    def __init__(
        self,
        method: str = "combined",
        settings: Mapping[str, Any] | None = None,
        config: str | os.PathLike[str] | None = None,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"unknown method {method!r}{suggestion(method, METHODS)}")
        self.method, self.models = method, Models(configuration.resolve(Settings(), config, settings))

    def _choices(self, items: Sequence[Item]) -> Iterator[Choice]:
        for start in range(0, len(items), BATCH):
            batch = items[start : start + BATCH]
            scored = METHODS[self.method](self.models, [replace(item, label=None) for item in batch])
            for item, (scores, evidence) in zip(batch, scored, strict=True):
                yield Choice(item, scores.tolist(), evidence)

    def ask(self, question: str, options: Sequence[str], context: str = "") -> Choice:
        return next(self._choices([Item(question, tuple(option.strip() for option in options), context)]))

    def predict(self, data: Data, progress: bool = False) -> Iterator[Choice]:
        """A choice for each item, in order. Labels are not needed."""
        items = read_items(data)
        return track(self._choices(items), self.method, len(items), progress)

    def evaluate(self, data: Data, progress: bool = False) -> Accuracy:
        if not (items := read_items(data)):
            raise InputError("there are no items to score")
        for item in items:
            if item.label is None:
                raise InputError(f"{item.where or repr(item.question)}: the right answer is missing")
        return Accuracy.of(items, [choice.choice for choice in self.predict(items, progress)])
