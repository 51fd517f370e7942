"""A question as a policy sees it: its words, and the KB elements and constants that it may point to."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from metakbqa.envs.language.definitions import Program, Role
from metakbqa.envs.rewards import Gold
from metakbqa.kb.text import fold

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

    @property
    def is_annotated(self) -> bool:
        return any(relation.given for relation in self.relations)

    @property
    def names(self) -> list[Candidate]:
        """The entities that are surely named: annotated, or spelled as no ordinary word is."""
        capitals = any(word[0].isupper() for word in self.words[1:])
        return [
            c
            for c in self.entities
            if c.end
            and (
                c.given
                or (
                    c.fidelity > 0.7
                    and (not capitals or any(w[0].isupper() for w in self.words[max(1, c.start) : c.end]))
                )
            )
        ]

    def masked(self) -> tuple[list[str], list[int]]:
        """The folded words with a mark for each name, number and type; and where each word went."""
        numbers = [c for c in self.constants if isinstance(c.value, float)]
        marks, taken = {}, set[int]()
        for mark, group in (
            ("<e>", self.names),
            ("<n>", numbers),
            ("<t>", [t for t in self.types if t.fidelity == 1]),
        ):
            for c in sorted(group, key=lambda c: (-c.fidelity, c.start - c.end)):
                if c.end and taken.isdisjoint(range(c.start, c.end)):
                    marks[c.start] = mark
                    taken.update(range(c.start, c.end))
        words, places = [], []
        for at, word in enumerate(self.words):
            if at in marks or (at not in taken and word[0].isalnum()):
                words.append(marks.get(at) or fold(word))
            places.append(max(0, len(words) - 1))
        return words, places

    def unused(self, program: Program) -> int:
        """How many of the annotations a program does without."""
        values = Counter(
            v for a in program for v in a.arguments(Role.ENTITY, Role.COUNT, Role.NUMBER, Role.VALUE)
        )
        relations = Counter(r & ~1 if r >= 0 else r for action in program for r in action.relations)
        types = Counter(type_ for action in program for type_ in action.arguments(Role.TYPE))
        groups = (self.entities + self.constants, values), (self.relations, relations), (self.types, types)
        return sum((Counter(c.value for c in group if c.given) - used).total() for group, used in groups)
