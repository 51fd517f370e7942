"""A question as a policy sees it: its words, and the KB elements and constants that it may point to."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from metakbqa.envs.rewards import Gold

MAX_WORDS = 200
MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES, MAX_CONSTANTS = 32, 64, 24, 48


class Candidate(NamedTuple):
    """Something that an argument can point to, with the words `start:end` that mention it, if any do."""

    value: Any  # a node or a tuple of namesakes, a forward signed relation, a number or a text
    start: int = 0
    end: int = 0
    fidelity: float = 1.0  # lower for a typo, a part of a name or a guess
    given: bool = False  # annotated, not linked


@dataclass(frozen=True, eq=False)
class Problem:
    """Candidates come in order of mention, then by id: never in the order of the annotations."""

    text: str
    words: tuple[str, ...]  # as they are written, with each punctuation mark
    entities: tuple[Candidate, ...]  # also the values of the KB that the question names
    relations: tuple[Candidate, ...]
    types: tuple[Candidate, ...]  # the last is `*`
    constants: tuple[Candidate, ...]
    gold: Gold | None = field(default=None, repr=False)  # read by rewards alone
