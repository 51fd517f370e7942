"""A KB's relations and types by their names, and how near each of them is to each word of a question."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from metakbqa.data.english import FUNCTION_WORDS, lemma
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.arrays import Array, offsets_of
from metakbqa.kb.store import ANY
from metakbqa.kb.text import default_label, fold, in_words, search_key
from metakbqa.kb.vocabulary import Vocabulary

Embed = Callable[[Sequence[str]], Array]  # texts -> unit vectors
MAX_NAMES = 4  # of one element


class Matches(NamedTuple):
    """[words, elements] each."""

    word: Array  # the word is in one of the element's names
    whole: Array  # it is within the whole name, as it stands
    share: Array  # of that name's words, how many the question has
    part: Array  # the word starts or ends as one of the name's does, or the other way round


def telling(words: Sequence[str]) -> list[str]:
    """The words that have a meaning of their own, and then all of those as one text."""
    own = [word for word in words if word not in FUNCTION_WORDS]
    return [*own, " ".join(own)] if own else []


class Elements:
    """Element i is the forward relation `relations[i]`, or after those a type."""

    def __init__(self, graph: Graph, embed: Embed | None) -> None:
        self.kb, self.embed, self.vocabulary = graph.kb, embed, Vocabulary(graph.kb)
        kb, hidden = self.kb, self.vocabulary.axioms
        self.relations = [r for r in range(0, 2 * len(kb.relation_nodes), 2) if r not in hidden]
        self.types = [type_ for type_ in kb.types if type_ not in self.vocabulary.meta_types]
        self.names = lru_cache(1 << 16)(self._names)
        self._fragments = lru_cache(1 << 18)(_is_fragment)

    def _names(self, node: int) -> tuple[str, ...]:
        if node == ANY:
            return ("thing",)
        names = self.kb.spellings(node) if node >= 0 else [default_label(self.kb.id(node))]
        return tuple(dict.fromkeys(search_key(in_words(name))[:100] for name in names[:MAX_NAMES]))

    @cached_property
    def nodes(self) -> list[int]:
        return [*map(self.kb.relation_node, self.relations), *self.types]

    @cached_property
    def _by_lemma(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, node in enumerate(self.nodes):
            for word in {lemma(word) for name in self.names(node) for word in name.split()} - FUNCTION_WORDS:
                found[word].append(at)
        return found

    def knows(self, word: str) -> bool:
        return lemma(word) in self._by_lemma

    def types_named(self, words: Sequence[str]) -> list[int]:
        text, first = f" {' '.join(map(lemma, words))} ", len(self.relations)
        found = sorted({at for word in text.split() for at in self._by_lemma.get(word, ()) if at >= first})
        return [
            self.nodes[at]
            for at in found
            if any(f" {' '.join(map(lemma, name.split()))} " in text for name in self.names(self.nodes[at]))
        ]

    @cached_property
    def _vectors(self) -> Array:
        assert self.embed is not None
        return self.embed([self.names(node)[0] for node in self.nodes])

    def nearness(self, words: Sequence[str]) -> Array:
        """[elements]: the share of its first name's words that occur, plus its nearest word's cosine."""
        scores, texts = np.zeros(len(self.nodes)), telling(words)
        for word in set(map(lemma, texts[:-1])):
            for at in self._by_lemma.get(word, ()):
                scores[at] += 1 / len(self.names(self.nodes[at])[0].split() or [""])
        if self.embed and texts:
            scores += (self._vectors @ self.embed(texts).T).max(1)
        return scores

    def matches(self, tokens: Sequence[str], nodes: Sequence[int]) -> Matches:
        lemmas = [lemma(fold(token)) for token in tokens]
        places: dict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(lemmas):
            places[word].append(at)
        found = Matches(*np.zeros((4, len(tokens), len(nodes)), np.float32))
        long = [(word, ats) for word, ats in places.items() if len(word) > 2 and word not in FUNCTION_WORDS]
        partial: dict[str, list[int]] = {}
        for column, node in enumerate(nodes):
            for name in self.names(node):
                phrase = [lemma(word) for word in name.split()]
                content = [word for word in phrase if word not in FUNCTION_WORDS] or phrase
                if present := [word for word in content if word in places]:
                    rows = [at for word in present for at in places[word]]
                    found.word[rows, column] = 1
                    found.share[rows, column] = np.maximum(
                        found.share[rows, column], len(present) / len(content)
                    )
                    for at in places.get(phrase[0], ()):
                        if lemmas[at : at + len(phrase)] == phrase:
                            found.whole[at : at + len(phrase), column] = 1
                for own in content:
                    if own not in partial:
                        partial[own] = [at for word, ats in long if self._fragments(own, word) for at in ats]
                    if partial[own]:
                        found.part[partial[own], column] = 1
        return found

    def cosines(self, tokens: Sequence[str], nodes: Sequence[int]) -> tuple[Array, Array]:
        """[words, elements]: with the nearest of an element's names, and with the nearest word in them."""
        assert self.embed is not None
        words, found = self.embed([fold(token) for token in tokens]), []
        splits: tuple[Callable[[str], list[str]], ...] = (
            lambda name: [name],
            lambda name: [w for w in name.split() if w not in FUNCTION_WORDS] or [name],
        )
        for split in splits:
            texts = [[text for name in self.names(node) for text in split(name)] for node in nodes]
            cosines = words @ self.embed([text for own in texts for text in own]).T
            found.append(np.maximum.reduceat(cosines, offsets_of(list(map(len, texts)))[:-1], axis=1))
        return found[0], found[1]


def _is_fragment(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return one != other and len(short) > 2 and (long.startswith(short[:5]) or long.endswith(short))
