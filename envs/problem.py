"""A question as a policy sees it: masked words, and the KB elements that it may point to."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from metakbqa.envs.rewards import Gold

MAX_WORDS = 200
MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES, MAX_CONSTANTS = 24, 12, 12, 4
CONFIDENT = 0.5
ENTITY_WORD, TYPE_WORD, NUMBER_WORD = "<e>", "<t>", "<n>"


class Candidate(NamedTuple):
    """Something that an argument can point to."""

    value: Any  # a node, a forward signed relation or a constant
    span: int  # bits of the words that mention it, or a bit of its own: overlapping ones are rivals
    position: int = -1  # the masked word at which it is mentioned, if it is
    score: float = 1.0
    given: bool = True  # annotated, not linked
    affinity: float = 0.0  # how much of a relation's label is in the question
    mention: str = ""


@dataclass(frozen=True, eq=False)
class Problem:
    """Candidates come in order of mention, then by id: never in the order of the annotations."""

    text: str
    words: tuple[str, ...]
    entities: tuple[Candidate, ...]
    relations: tuple[Candidate, ...]
    types: tuple[Candidate, ...]  # the last is `*`
    constants: tuple[Candidate, ...]
    linked: bool  # the relations are guesses, so the grammar is wider
    taught: frozenset[int] = frozenset()  # the n-grams of the lesson whose hints apply
    gold: Gold | None = field(default=None, repr=False)  # read by rewards alone
