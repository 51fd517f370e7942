"""A question with its optional answer and annotations: one line of the JSON Lines format."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from random import Random

import msgspec

from metakbqa.envs.problem import MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES, MAX_WORDS
from metakbqa.envs.rewards import Known
from metakbqa.kb.atomic import atomic_file
from metakbqa.kb.errors import InputError
from metakbqa.kb.text import WORD, fold

MAX_CHARACTERS = 2_000
Ids = tuple[str, ...]
MAX_NUMBERS = 4  # annotated ones
_TOKEN = re.compile(r"-?[0-9]+(?:[.,][0-9]+)*|[^\W_]+|[<>=≤≥+#%]")
_LIMITS = {
    "entities": MAX_ENTITIES,
    "relations": MAX_RELATIONS,
    "types": MAX_TYPES - 1,
    "numbers": MAX_NUMBERS,
}


class Wording(msgspec.Struct, frozen=True, gc=False):
    """As much of a question as tells whether another is the same one."""

    question: str
    entities: Ids | None = None

    @property
    def words(self) -> str:
        """Without letter case, accents and punctuation, but with the signs that change a number's meaning."""
        return " ".join(_TOKEN.findall(fold(self.question)))

    def may_be(self, other: "Wording") -> bool:
        """For one with the same words: annotations can say that they name other entities."""
        return self.entities is None or other.entities is None or {*self.entities} == {*other.entities}


class Question(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """An annotation that is None is unknown and gets linked; an empty one is known to be empty."""

    question: str
    answer: Known | None = None
    id: str | int | None = None
    entities: Ids | None = None
    relations: Ids | None = None
    types: Ids | None = None
    numbers: tuple[float | str, ...] | None = None
    category: str | None = None
    where: str = ""  # file and line, for messages
    program: str | None = None  # a lesson may give this in place of the answer
    ordered: bool = False  # the answer's order counts
    unanswerable: bool = False  # its answer is null: it should be declined

    def __post_init__(self) -> None:
        place = f"{self.where}: " if self.where else ""
        if len(self.question) > MAX_CHARACTERS or (
            len(self.question) > 2 * MAX_WORDS and len(WORD.findall(self.question)) > MAX_WORDS
        ):
            raise InputError(
                f"{place}a question has at most {MAX_WORDS} words and {MAX_CHARACTERS:,} characters"
            )
        if not self.question.strip():
            raise InputError(f"{place}the question is empty")
        if isinstance(self.answer, float) and not math.isfinite(self.answer):
            raise InputError(f"{place}the answer is not a finite number")
        for name, limit in _LIMITS.items():
            if len(getattr(self, name) or ()) > limit:
                raise InputError(f"{place}a question has at most {limit} annotated {name}")

    def raw(self) -> "Question":
        """The question without its annotations."""
        return msgspec.structs.replace(self, entities=None, relations=None, types=None, numbers=None)

    def unanswered(self) -> "Question":
        return msgspec.structs.replace(
            self, answer=None, category=None, program=None, ordered=False, unanswerable=False
        )

    @property
    def identity(self) -> str:
        """What a copy of this question shares with it: the words and the entities."""
        return " ".join([*WORD.findall(fold(self.question)), "|", *sorted(self.entities or ())])

    @property
    def wording(self) -> Wording:
        return Wording(self.question, self.entities)

    def line(self) -> bytes:
        return msgspec.json.encode(msgspec.structs.replace(self, where=""), enc_hook=repr) + b"\n"


def with_wrong_annotation(question: Question, other: Question, random: Random) -> Question:
    """The question with a type missing, or with one more entity, relation or type from another."""
    field = ("types", "types", "entities", "relations", "types")[choice := random.randrange(5)]
    listed, spare = sorted(getattr(question, field) or ()), getattr(other, field)
    if choice < 2 and listed:
        del listed[random.randrange(len(listed))]
    elif spare and len(listed) < _LIMITS[field]:
        listed.append(min(spare))
    return msgspec.structs.replace(question, **{field: tuple(listed)})


def write_questions(path: Path, questions: Iterable[Question]) -> None:
    with atomic_file(path) as file:
        file.writelines(question.line() for question in questions)
