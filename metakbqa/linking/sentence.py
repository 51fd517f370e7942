"""A question's words, the mentions found among them, and their masking into a `Problem`."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from metakbqa.envs.problem import CONFIDENT, ENTITY_WORD, NUMBER_WORD, TYPE_WORD, Candidate, Problem
from metakbqa.kb.store import ANY
from metakbqa.kb.text import WORD, fold
from metakbqa.linking import english

_STAR = Candidate(ANY, 0, score=0.0, given=False)


class Mention(NamedTuple):
    """A candidate, with the words `start:end` that name it. Without a mention, both are 0."""

    value: Any
    start: int = 0
    end: int = 0
    score: float = 1.0
    given: bool = True
    affinity: float = 0.0

    @property
    def span(self) -> int:
        return (1 << self.end) - (1 << self.start)


def covered(mentions: Sequence[Mention]) -> int:
    """The bits of the words in confident mentions."""
    bits = 0
    for mention in mentions:
        if mention.score >= CONFIDENT:
            bits |= mention.span
    return bits


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text)
        found = list(WORD.finditer(self.text))
        self._starts, self._ends = [match.start() for match in found], [match.end() for match in found]
        self.written = [match[0] for match in found]
        self.words = [fold(word) for word in self.written]
        self.nouns = [english.numberless(word) for word in self.words]

    def respell(self, at: int, word: str) -> None:
        self.words[at], self.nouns[at] = word, english.numberless(word)

    def source(self, start: int, end: int) -> str:
        return self.text[self._starts[start] : self._ends[end - 1]] if end > start else ""

    def occurrences(self, phrase: list[str], nouns: bool = False) -> Iterator[tuple[int, int]]:
        words = self.nouns if nouns else self.words
        if phrase and phrase[0] in words:
            for start, word in enumerate(words):
                if word == phrase[0] and words[start : start + len(phrase)] == phrase:
                    yield start, start + len(phrase)

    @cached_property
    def constants(self) -> list[Mention]:
        """Numbers, dates and quoted strings."""
        quoted = [(*match.span(1), match[1]) for match in re.finditer(r'["“]([^"”]+)["”]', self.text)]
        return [
            Mention(value, bisect_right(self._ends, first), bisect_left(self._starts, last), given=False)
            for first, last, value in [*english.constants(self.text), *quoted]
        ]

    def capitalised(self, taken: int) -> list[tuple[int, int]]:
        """The runs of capitalised words, after the first word, that no mention has taken."""
        runs: list[tuple[int, int]] = []
        for at, word in enumerate(self.written):
            if at and word[0].isupper() and word != "I" and not taken >> at & 1:
                joins = runs and runs[-1][1] == at and "," not in self.source(at - 1, at + 1)
                runs.append((runs.pop()[0] if joins else at, at + 1))
        return runs


def mask(sentence: Sentence, groups: Sequence[tuple[str, Sequence[Mention]]]) -> tuple[list[str], list[int]]:
    """The words with confident mentions replaced, earlier groups first, and where each word went."""
    masks, taken = {}, 0
    for word, mentions in groups:
        for mention in sorted(mentions, key=lambda m: (-m.score, m.start - m.end)):
            if mention.score >= CONFIDENT and mention.span and not mention.span & taken:
                masks[mention.start], taken = word, taken | mention.span
    words, positions = [], []
    for at, word in enumerate(sentence.words):
        if at in masks or not taken >> at & 1:
            words.append(masks.get(at, word))
        positions.append(len(words) - 1)
    return words, positions


class Links(NamedTuple):
    """All that was found in a sentence. `names` and `nouns` are masked without being candidates."""

    entities: list[Mention]
    relations: list[Mention]
    types: list[Mention]
    constants: list[Mention]
    names: list[Mention]
    nouns: list[Mention]


def assemble(sentence: Sentence, links: Links, linked: bool, taught: frozenset[int]) -> Problem:
    words, positions = mask(
        sentence,
        [
            (ENTITY_WORD, links.entities),
            (NUMBER_WORD, links.constants),
            (TYPE_WORD, links.nouns),
            (ENTITY_WORD, links.names),
        ],
    )
    spare_bits = count(len(sentence.words))

    def candidates(mentions: list[Mention], rivals: bool = True) -> tuple[Candidate, ...]:
        ordered = sorted(
            mentions,
            key=lambda m: (
                not m.span,
                m.start,
                -m.score,
                str(m.value).zfill(10),
                getattr(m.value, "name", ""),
            ),
        )
        return tuple(
            Candidate(
                m.value,
                m.span if m.span and rivals else 1 << next(spare_bits),
                positions[m.start] if m.span else -1,
                m.score,
                m.given,
                m.affinity,
                sentence.source(m.start, m.end),
            )
            for m in ordered
        )

    entities, relations = candidates(links.entities), candidates(links.relations, rivals=False)
    return Problem(
        sentence.text,
        tuple(words),
        entities,
        relations,
        (*candidates(links.types), _STAR),
        candidates(links.constants),
        linked,
        taught,
    )
