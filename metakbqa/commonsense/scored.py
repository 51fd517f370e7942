"""What a method says of an item's options."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from metakbqa.kb.arrays import Array


class Step(NamedTuple):
    """A fact of the graph. A path may walk it backwards, from tail to head."""

    head: str
    relation: str
    tail: str
    backwards: bool

    @property
    def ends(self) -> tuple[str, str]:
        return (self.tail, self.head) if self.backwards else (self.head, self.tail)


class Path(NamedTuple):
    """From a concept of the question to one of an option."""

    steps: tuple[Step, ...]
    weight: float

    def __str__(self) -> str:
        text = reached = self.steps[0].ends[0]
        for step in self.steps:
            start, end = step.ends
            text += f" = {start}" * (start != reached)  # another form of the same concept
            text += f" <-{step.relation}- {end}" if step.backwards else f" -{step.relation}-> {end}"
            reached = end
        return text

    def record(self) -> dict[str, Any]:
        return {"path": str(self), "weight": self.weight, "triples": [list(s[:3]) for s in self.steps]}


class Scored(NamedTuple):
    """Each field is parallel to the options. Paths and sentences come best first."""

    scores: Array
    evidence: list[list[str]]
    paths: Sequence[Sequence[Path]] = ()
    sentences: Sequence[Sequence[str]] = ()
