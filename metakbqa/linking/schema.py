"""Finds the KB's types and relations in a sentence by their names alone."""

from collections import defaultdict
from functools import cached_property, lru_cache

from metakbqa.kb.store import MEMO, Store
from metakbqa.kb.text import default_label, in_words, search_key
from metakbqa.kb.vocabulary import Vocabulary
from metakbqa.linking.english import FUNCTION_WORDS, numberless, stem
from metakbqa.linking.sentence import Mention, Sentence


class Schema:
    def __init__(self, kb: Store) -> None:
        self.kb, self.vocabulary = kb, Vocabulary(kb)
        self.phrases = lru_cache(MEMO)(self._phrases)
        self.respell = lru_cache(MEMO)(self._respell)
        self._nouns: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
        for type_ in kb.types:
            for phrase in self.phrases(type_) * (type_ not in self.vocabulary.meta_types):
                nouns = [numberless(word) for word in phrase]
                if not FUNCTION_WORDS.issuperset(phrase) and (nouns, type_) not in self._nouns[nouns[0]]:
                    self._nouns[nouns[0]].append((nouns, type_))
        self._stems: dict[str, list[tuple[int, int, float]]] = defaultdict(list)
        for index, node in enumerate(kb.relation_nodes):
            for at, phrase in enumerate(self.phrases(node) * (2 * index not in self.vocabulary.axioms)):
                stems = {stem(word) for word in phrase if word not in FUNCTION_WORDS}
                for root in sorted(stems):
                    self._stems[root].append((2 * index, at, 1 / len(stems)))

    def _phrases(self, node: int) -> list[list[str]]:
        """The words of each of a type's or relation's names."""
        names = self.kb.spellings(node) if node >= 0 else [default_label(self.kb.id(node))]
        return [words for name in names if (words := search_key(in_words(name)).split())]

    def knows(self, word: str) -> bool:
        return stem(word) in self._stems or numberless(word) in self._nouns

    @cached_property
    def _long_words(self) -> list[str]:
        nodes = [*self.kb.relation_nodes, *self.kb.types]
        return sorted(
            {word for node in nodes for phrase in self.phrases(node) for word in phrase if len(word) >= 6}
        )

    def _respell(self, word: str) -> str:
        """The word of a type's or relation's name that this one is a typo of, or else itself."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        near = process.extractOne(word, self._long_words, scorer=OSA.distance, score_cutoff=1)
        return near[0] if near and not self.knows(word) else word

    def nouns(self, sentence: Sentence, taken: int) -> list[Mention]:
        """The mentions of types, singular or plural, that are part of no longer one."""
        found = [
            Mention(type_, start, start + len(nouns), 0.5, given=False)
            for start, noun in enumerate(sentence.nouns)
            for nouns, type_ in self._nouns.get(noun, ())
            if sentence.nouns[start : start + len(nouns)] == nouns
        ]
        found = [mention for mention in found if not mention.span & taken]
        return [m for m in found if not any(other.span != m.span == other.span & m.span for other in found)]

    def relations(self, sentence: Sentence, taken: int) -> dict[int, Mention]:
        """Each relation with a word in the sentence. Its affinity is the share of its best name there."""
        matches: dict[tuple[int, int], tuple[float, int]] = {}
        roots = {
            stem(word): at for at, word in reversed(list(enumerate(sentence.words))) if not taken >> at & 1
        }
        for root, at in roots.items():
            for relation, phrase, share in self._stems.get(root, ()):
                matches[relation, phrase] = matches.get((relation, phrase), (0.0, at))[0] + share, at
        best: dict[int, Mention] = {}
        for (relation, _), (share, at) in matches.items():
            if relation not in best or share > best[relation].affinity:
                best[relation] = Mention(relation, at, at + 1, affinity=round(share, 3))
        return best


def content_words(phrase: list[str]) -> list[str]:
    return [word for word in phrase if word not in FUNCTION_WORDS] or phrase
