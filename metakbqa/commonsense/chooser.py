"""A method with its models: ask it, and score it."""

import os
import pathlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from metakbqa import config as configuration
from metakbqa.answering.display import printable
from metakbqa.commonsense.items import Data, Item, need_labels, read_items
from metakbqa.commonsense.learners import NAMES
from metakbqa.commonsense.methods import METHODS
from metakbqa.commonsense.models import Models
from metakbqa.commonsense.scored import Path, Scored
from metakbqa.commonsense.settings import CommonsenseSettings
from metakbqa.kb.errors import InputError, suggestion
from metakbqa.system.outputs import check_output
from metakbqa.system.progress import track

SHOWN = 3  # of an option's paths and sentences


def best(options: Sequence[str], scores: Sequence[float]) -> int:
    """A tie goes by the options' text, so that their order decides nothing."""
    return min(range(len(options)), key=lambda at: (-scores[at], options[at]))


@dataclass(frozen=True, repr=False)
class Choice:
    """`choice` indexes the item's options, and the lists are parallel to them.

    Only the graph methods have `paths`, and only `hetero` has `sentences`. Both come best first.
    """

    item: Item
    scores: list[float]
    evidence: list[list[str]]
    paths: Sequence[Sequence[Path]] = ()
    sentences: Sequence[Sequence[str]] = ()

    @property
    def choice(self) -> int:
        return best(self.item.options, self.scores)

    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"id": self.item.id, "choice": self.choice, "scores": self.scores}
        if self.paths:
            record["paths"] = [[path.record() for path in paths[:SHOWN]] for paths in self.paths]
        if self.sentences:
            record["sentences"] = [sentences[:SHOWN] for sentences in self.sentences]
        return record

    def plot(self, file: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Draws the options' subgraphs, as PNG, SVG or PDF."""
        from metakbqa.commonsense.plot import draw

        if not self.paths:
            raise InputError("only a run of a graph method, such as mhgrn, has a subgraph to draw")
        check_output(pathlib.Path(file).expanduser(), (), overwrite)
        headings = [
            f"{score:.2f}  {text}" for score, text in zip(self.scores, self.item.options, strict=True)
        ]
        draw(file, self.item.text, list(zip(headings, self.paths, strict=True)), self.choice)

    def __repr__(self) -> str:
        lines = []
        for at, option in enumerate(self.item.options):
            lines.append(f"{'*' if at == self.choice else ' '} {self.scores[at]:9.3f}  {option}")
            paths = [f"{path} ({path.weight:.2f})" for path in self.paths[at][:SHOWN]] if self.paths else []
            sentences = self.sentences[at][:SHOWN] if self.sentences else []
            lines += [" " * 15 + line for line in (*self.evidence[at], *paths, *sentences)]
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

    batch = 24

    def __init__(
        self,
        method: str = "combined",
        settings: Mapping[str, Any] | None = None,
        config: str | os.PathLike[str] | None = None,
    ) -> None:
        if method in NAMES:
            raise InputError(f"{method} must be trained: `commonsense train --method {method}`, then --run")
        if method not in METHODS:
            raise InputError(f"unknown method {method!r}{suggestion(method, [*METHODS, *NAMES])}")
        self.method, self.models = (
            method,
            Models(configuration.resolve(CommonsenseSettings(), config, settings)),
        )

    def score(self, items: Sequence[Item]) -> list[Scored]:
        return METHODS[self.method](self.models, items)

    def _choices(self, items: Sequence[Item]) -> Iterator[Choice]:
        for start in range(0, len(items), self.batch):
            batch = items[start : start + self.batch]
            scored = self.score([replace(item, label=None) for item in batch])
            for item, own in zip(batch, scored, strict=True):
                yield Choice(item, own.scores.tolist(), own.evidence, own.paths, own.sentences)

    def ask(self, question: str, options: Sequence[str], context: str = "") -> Choice:
        return next(self._choices([Item(question, tuple(option.strip() for option in options), context)]))

    def predict(self, data: Data, progress: bool = False) -> Iterator[Choice]:
        """A choice for each item, in order. Labels are not needed."""
        items = read_items(data)
        return track(self._choices(items), self.method, len(items), progress)

    def evaluate(self, data: Data, progress: bool = False) -> Accuracy:
        items = need_labels(read_items(data))
        return Accuracy.of(items, [choice.choice for choice in self.predict(items, progress)])
