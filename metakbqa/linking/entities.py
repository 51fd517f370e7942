"""Finds the entities that a sentence may name, and describes each find for a classifier."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from metakbqa.kb.arrays import Array
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import MEMO
from metakbqa.kb.text import WORD, search_key
from metakbqa.linking.english import FUNCTION_WORDS
from metakbqa.linking.schema import Schema
from metakbqa.linking.sentence import Mention, Sentence

MAX_NAMESAKES = 30
WordCounts = Mapping[str, tuple[int, int]]  # how often training met a word outside and inside a name
_PRIOR = {
    "words": 1.0,
    "most name-like word": 3.0,
    "least name-like word": 0.5,
    "function words only": -5.0,
    "same letter case": 0.5,
    "capitalised": 2.0,
    "lower case among capitals": -2.0,
    "lower-case label": -1.0,
    "inside a longer name": -4.0,
    "overlaps a name as long": -1.0,
    "names a type": -3.0,
    "names a relation": -2.0,
    "a number": -2.0,
    "by an alias": -0.5,
    "share of its namesakes' edges": 1.0,
    "edges": 0.0,
    "other finds": 0.0,
    "bias": -3.0,
}
PRIOR = np.array(list(_PRIOR.values()))


class Find(NamedTuple):
    start: int
    end: int
    key: str
    nodes: tuple[int, ...]
    fidelity: float = 1.0  # lower for a typo or part of a name

    @property
    def span(self) -> int:
        return (1 << self.end) - (1 << self.start)


class EntityFinder:
    def __init__(self, index: LabelIndex, schema: Schema) -> None:
        self._index, self._schema, self._kb = index, schema, index.kb
        self.degree = lru_cache(MEMO)(self._degree)
        self._entities = lru_cache(MEMO)(self._entities_named)
        self._guesses = lru_cache(MEMO)(self._guesses_for)

    def _degree(self, node: int) -> int:
        return sum(len(self._kb.neighbours(node, relation)) for relation in self._kb.relations_of(node))

    def _entities_named(self, key: str) -> tuple[int, ...]:
        nodes = filter(self._schema.vocabulary.is_entity, self._index.probe(key)[0][:1000])
        return tuple(sorted(nodes, key=lambda node: -self.degree(node))[:MAX_NAMESAKES])

    def _exact(self, sentence: Sentence) -> Iterator[Find]:
        for start in range(len(sentence.words)):
            for end in range(start + 1, len(sentence.words) + 1):
                key = " ".join(sentence.words[start:end])
                if nodes := self._entities(key):
                    yield Find(start, end, key, nodes)
                if not self._index.probe(key)[1]:
                    break

    def _guesses_for(self, key: str) -> list[tuple[str, float]]:
        """The keys that `key` may be a misspelling, an inflection, or the start or end of."""
        edits = (len(key) >= 5) + (len(key) >= 11)
        guesses = (
            [(near, 0.9 - 0.1 * distance) for near, distance in self._index.near(key, edits, 3)]
            if edits
            else []
        )
        guesses.append((key.removesuffix("s"), 0.8))
        if len(key) >= 4:
            longer = [
                found for (found, _), _ in zip(self._index.starting(key + " "), range(50), strict=False)
            ]
            wholes = [
                whole
                for whole in dict.fromkeys([*self._index.ending(key)[:50], *longer])
                if self._entities(whole)
            ]
            wholes.sort(key=lambda whole: -self.degree(self._entities(whole)[0]))
            guesses += [
                (whole, 0.65 if len(wholes) == 1 else 0.55 / (1 + at)) for at, whole in enumerate(wholes[:2])
            ]
        return [(guess, fidelity) for guess, fidelity in guesses if self._entities(guess)]

    def _inexact(self, sentence: Sentence, exact: list[Find], counts: WordCounts) -> Iterator[Find]:
        """Tried only around a word that neither a name nor the training questions account for."""
        taken, words = 0, sentence.words
        for find in exact:
            taken |= find.span
        ordinary = [
            word in FUNCTION_WORDS
            or counts.get(word, (0, 0))[0] > counts.get(word, (0, 0))[1]
            or self._schema.knows(word)
            for word in words
        ]
        strange = [
            at for at, word in enumerate(words) if not (taken >> at & 1 or ordinary[at] or word.isdigit())
        ]
        places = {
            (start, end)
            for at in strange[:4]
            for start in range(max(0, at - 3), at + 1)
            for end in range(at + 1, min(len(words), start + 4) + 1)
        }
        for start, end in sorted(places):
            if words[start] not in FUNCTION_WORDS and words[end - 1] not in FUNCTION_WORDS:
                for key, fidelity in self._guesses(" ".join(words[start:end])):
                    if all(find.key != key for find in exact):
                        yield Find(start, end, key, self._entities(key), fidelity)

    def find(self, sentence: Sentence, counts: WordCounts, guess: bool = True) -> tuple[list[Mention], Array]:
        """The mentions, each scored by its fidelity so far, and their features in the order of `PRIOR`."""
        finds = list(self._exact(sentence))
        finds += self._inexact(sentence, finds, counts) if guess else []
        nouns = self._schema.nouns(sentence, 0)
        capitals = any(word[0].isupper() for word in sentence.written[1:]) and not sentence.text.isupper()
        likeness = [
            (named + 0.5) / (plain + named + 0.5)
            for plain, named in (counts.get(word, (0, 0)) for word in sentence.words)
        ]
        mentions, rows = [], []
        for find in finds:
            start, end, span = find.start, find.end, find.span
            words, written = sentence.words[start:end], sentence.written[start:end]
            capitalised = capitals and any(word[0].isupper() for word in written[not start :])
            rivals = [
                other.span
                for other in finds
                if other.span != span and other.span & span and other.fidelity > 0.65
            ]
            edges = sum(map(self.degree, find.nodes)) + 1
            for node in find.nodes:
                label = self._kb.label(node)
                mentions.append(Mention(node, start, end, find.fidelity, given=False))
                rows.append(
                    (
                        math.log(end - start),
                        max(likeness[start:end]),
                        min(likeness[start:end]),
                        FUNCTION_WORDS.issuperset(words),
                        any(WORD.findall(name) == written for name in self._kb.spellings(node)),
                        capitalised,
                        capitals and not capitalised,
                        label.islower(),
                        any(rival & span == span for rival in rivals),
                        any(rival.bit_count() >= end - start and rival & span != span for rival in rivals),
                        any(noun.span & span == span for noun in nouns),
                        all(map(self._schema.knows, words)),
                        find.key.isdigit(),
                        search_key(label) != find.key,
                        self.degree(node) / edges,
                        math.log1p(self.degree(node)) / 5,
                        math.log(len(finds)),
                        1,
                    )
                )
        return mentions, np.array(rows, np.float32).reshape(-1, len(PRIOR))
