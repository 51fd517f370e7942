"""The entities and values that a sentence may name: exactly, despite a typo, by a part, or by meaning."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from metakbqa.data.english import FUNCTION_WORDS, lemma
from metakbqa.envs.language.shapes import Entities
from metakbqa.envs.problem import MAX_ENTITIES, Candidate
from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.labels import PHRASES, LabelIndex
from metakbqa.kb.store import MEMO
from metakbqa.kb.text import search_key
from metakbqa.kb.values import Kind
from metakbqa.linking.elements import Elements
from metakbqa.linking.sentence import Sentence

MAX_NAMESAKES, MAX_SORTS = 1_000, 5  # nodes with one name, and the candidates that they make
SMALL = 20_000  # nodes. In a larger KB, only what is capitalised or long is tried as a typo.
FEW, MAX_EMBEDDED = 60, 600  # values of one relation or type that are compared by meaning, and of all
MAX_GUESSES, NEAREST = 6, 0.5
FLAGS = 3  # a relation with so few values may be asked about by its name alone


class EntityFinder:
    def __init__(self, index: LabelIndex, elements: Elements) -> None:
        self._index, self._elements, self._kb = index, elements, index.kb
        self.degree = lru_cache(MEMO)(self._degree)
        self._named = lru_cache(PHRASES)(self._sorts_named)
        self._guesses = lru_cache(PHRASES)(self._guesses_for)

    def _degree(self, node: int) -> int:
        return sum(len(self._kb.neighbours(node, relation)) for relation in self._kb.relations_of(node))

    def _sorts_named(self, key: str) -> tuple[Entities, ...]:
        """Namesakes of one type are one candidate, and so are equal texts. In a graph, the best known of
        several is also one by itself."""
        kb, by_type = self._kb, defaultdict(list)
        for node in self._index.probe(key)[0][:MAX_NAMESAKES]:
            is_number = node < kb.literals and key.replace(" ", "").isdigit() and " " not in key
            if not is_number and self._elements.vocabulary.is_entity(node):
                types = kb.types_of(node)
                by_type[
                    node < kb.literals, max(types, key=lambda t: len(kb.members(t)), default=None)
                ].append(node)
        found: list[Entities] = []
        for (is_text, _), nodes in sorted(
            by_type.items(), key=lambda pair: -max(map(self.degree, pair[1][:30]))
        ):
            found += [tuple(sorted(nodes))] * (len(nodes) > 1)
            found += [max(nodes[:30], key=self.degree)] * (len(nodes) == 1 or not (is_text or kb.tables))
        return tuple(found[:MAX_SORTS])

    def exact(self, sentence: Sentence) -> Iterator[Candidate]:
        for first in range(len(sentence.words)):
            for last in range(first + 1, len(sentence.words) + 1):
                key = " ".join(sentence.words[first:last])
                yield from (Candidate(value, *sentence.span(first, last)) for value in self._named(key))
                if not self._index.probe(key)[1]:
                    break

    def _guesses_for(self, key: str, misspelled: bool) -> list[tuple[str, float]]:
        """The keys that `key` may be a misspelling, an inflection, or the start or end of."""
        edits = ((len(key) >= 4) + (len(key) >= 9)) * misspelled
        near = self._index.near(key, edits, 2) if edits else []
        *head, last = key.split()
        guesses = [
            (" ".join([*head, form]), 0.9) for form in (lemma(last), last.removesuffix("s"), f"{last}s")
        ]
        guesses += [(key.replace(" ", ""), 0.9), *((found, 0.9 - 0.1 * distance) for found, distance in near)]
        if len(key) >= 3 or (key.isdigit() and self._kb.size < SMALL):  # as in "rooms 12 and 14"
            longer = [found for found, _ in islice(self._index.starting(key + " "), 50 * (len(key) >= 3))]
            wholes = [
                whole
                for whole in dict.fromkeys([*self._index.ending(key)[:50], *longer])
                if self._named(whole)
            ]
            wholes.sort(key=lambda whole: -self.degree(int(np.ravel(self._named(whole)[0])[0])))
            guesses += [
                (whole, 0.65 if len(wholes) == 1 else 0.5 / (1 + at)) for at, whole in enumerate(wholes[:2])
            ]
        return [(guess, fidelity) for guess, fidelity in guesses if guess != key and self._named(guess)]

    def _inexact(self, sentence: Sentence, exact: Sequence[Candidate]) -> Iterator[Candidate]:
        """Tried only around a word that no longer name and no relation or type accounts for."""
        words, is_small = sentence.words, self._kb.size < SMALL
        taken = {at for c in exact if is_small or c.end - c.start > 1 for at in range(c.start, c.end)}
        named = {c.start for c in exact}
        capitals = {at for start, end in sentence.capitalised() for at in range(start, end)}
        strange = [
            at
            for at, (word, place) in enumerate(zip(words, sentence.places, strict=True))
            if place not in taken
            and word not in FUNCTION_WORDS
            and (place in capitals or not self._elements.knows(word))
            and (is_small or (place not in named and (place in capitals or not capitals)))
        ]
        spans = {
            (first, last)
            for at in strange[: 12 if is_small else 3]
            for first in range(max(0, at - 2), at + 1)
            for last in range(at + 1, min(len(words), first + 3) + 1)
        }
        for first, last in sorted(spans):
            if FUNCTION_WORDS.isdisjoint((words[first], words[last - 1])):
                start, end = sentence.span(first, last)
                misspelled = is_small or not capitals or {start, end - 1} <= capitals
                for key, fidelity in self._guesses(" ".join(words[first:last]), misspelled):
                    yield from (Candidate(value, start, end, fidelity) for value in self._named(key))

    def _few(self, nodes: Array) -> list[int]:
        few = distinct(nodes[:: len(nodes) // 5_000 + 1])
        return list(few.tolist()) if len(few) <= FEW else []

    @cached_property
    def _categories(self) -> dict[int, list[int]]:
        """The texts or entities of each relation that has few."""
        kb = self._kb
        listed = [r for r in self._elements.relations if kb.value_kind(r) in (Kind.STRING, Kind.ENTITY)]
        return {
            r: few
            for r in listed
            if r not in self._elements.vocabulary.names and (few := self._few(kb.edges(r)[1]))
        }

    @cached_property
    def _embedded(self) -> tuple[list[int], list[str], Array]:
        """Those of the relations with the fewest, with their names and vectors."""
        assert self._elements.embed is not None
        kb, groups = self._kb, sorted(self._categories.values(), key=len)
        nodes = (n for few in groups for n in few if n < kb.literals or not kb.tables or kb.names(n))
        keys = {node: search_key(kb.label(node)) for node in islice(dict.fromkeys(nodes), MAX_EMBEDDED)}
        keys = {node: key for node, key in keys.items() if len(key) < 40 and not key[:1].isdigit()}
        return list(keys), list(keys.values()), self._elements.embed(list(keys.values()))

    def _by_meaning(self, sentence: Sentence, exact: Sequence[Candidate]) -> list[Candidate]:
        """As "French" is France, and "female" or "United Kingdom" a value that is its initials."""
        nodes, keys, vectors = self._embedded
        assert self._elements.embed is not None
        taken = {at for c in exact if c.end - c.start > 1 for at in range(c.start, c.end)}
        free = [
            at
            for at, word in enumerate(sentence.words)
            if word not in FUNCTION_WORDS and sentence.places[at] not in taken
        ]
        spans = [(at, at + 1) for at in free] + [(at, at + 2) for at in free if at + 1 in free]
        spans = [
            (a, b) for a, b in spans if b - a == 1 or not all(map(self._elements.knows, sentence.words[a:b]))
        ]
        if not nodes or not spans:
            return []
        words = self._elements.embed(sentence.words)
        phrases = np.array([words[first:last].sum(0) for first, last in spans])
        cosines = vectors @ phrases.T / np.linalg.norm(phrases, axis=1).clip(1e-6)
        initials = np.array(["".join(word[0] for word in sentence.words[a:b]) for a, b in spans])
        for row, key in enumerate(keys):
            if len(key) <= 2:
                cosines[row] = np.maximum(cosines[row], (initials == key) * (NEAREST + cosines[row] / 4))
        best, columns = cosines.max(1), cosines.argmax(1)
        return [
            Candidate(nodes[row], *sentence.span(*spans[columns[row]]), round(0.6 * float(best[row]), 3))
            for row in np.argsort(-best, kind="stable")[: 2 * MAX_GUESSES].tolist()
            if best[row] >= NEAREST
        ]

    def _flags(self, sentence: Sentence) -> list[Candidate]:
        """The values of a relation such as `is_open`, where a word of it occurs."""
        kb, lemmas = self._kb, set(map(lemma, sentence.words)) - FUNCTION_WORDS
        return [
            Candidate(node, fidelity=0.1)
            for relation, few in self._categories.items()
            if len(few) <= FLAGS and few[-1] < kb.literals
            if not lemmas.isdisjoint(map(lemma, self._elements.names(kb.relation_node(relation))[0].split()))
            for node in few
        ]

    def find(self, sentence: Sentence) -> list[Candidate]:
        """Where there are too many, the longer and the more faithful mentions stay."""
        found = list(self.exact(sentence))
        guessed = self._by_meaning(sentence, found) if self._elements.embed else []
        inexact = sorted(self._inexact(sentence, found), key=lambda c: (-c.fidelity, c.start - c.end))
        known = {node for c in found for node in np.ravel(c.value).tolist()}
        for group in (inexact, guessed, self._flags(sentence)):
            room = MAX_GUESSES + 2
            for candidate in group:
                if room and known.isdisjoint(nodes := np.ravel(candidate.value).tolist()):
                    known.update(nodes)
                    found.append(candidate)
                    room -= 1

        def rank(c: Candidate) -> tuple[bool, bool, float, int]:
            inside = any(
                o.start <= c.start and c.end <= o.end and o[1:3] != c[1:3] and o.fidelity == 1 for o in found
            )
            return (
                inside,
                FUNCTION_WORDS.issuperset(sentence.tokens[c.start : c.end]),
                -c.fidelity,
                c.start - c.end,
            )

        return sorted(found, key=rank)[:MAX_ENTITIES] if len(found) > MAX_ENTITIES else found
