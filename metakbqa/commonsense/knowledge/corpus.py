"""Retrieves the sentences that bear on a question and one of its options, by BM25 over lemmas."""

from collections.abc import Iterable

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.facts import ATOMIC
from metakbqa.commonsense.knowledge.graph import KnowledgeGraph
from metakbqa.commonsense.knowledge.sources import MAX_CHARACTERS
from metakbqa.commonsense.knowledge.words import content, lemmas
from metakbqa.kb.arrays import Array, distinct, spans

K1, B = 1.2, 0.75


def terms(text: str) -> list[str]:
    return content(lemmas(text))


def statements(graph: KnowledgeGraph) -> list[str]:
    """The facts in words, less those about events, which hold for one occasion only."""
    facts = map(graph.fact, range(len(graph.triples)))
    worded = (fact.statement() for fact in facts if fact.relation not in ATOMIC)
    return [text for text in worded if len(text) <= MAX_CHARACTERS]


class Corpus:
    def __init__(self, sentences: Iterable[str]) -> None:
        self.sentences = list(dict.fromkeys(sentences))
        vectoriser = CountVectorizer(analyzer=terms, dtype=np.float64)
        counts = vectoriser.fit_transform([*self.sentences, "word"])[:-1].tocsc()  # never an empty vocabulary
        self._columns: dict[str, int] = vectoriser.vocabulary_
        self._starts, self._rows, self._holding = counts.indptr, counts.indices, np.diff(counts.indptr)
        lengths = np.bincount(self._rows, counts.data, len(self.sentences))
        damping = K1 * (1 - B + B * lengths[self._rows] * len(lengths) / max(1, lengths.sum()))
        rarity = np.log1p((len(lengths) - self._holding + 0.5) / (self._holding + 0.5))
        self._weights = rarity.repeat(self._holding) * counts.data * (K1 + 1) / (counts.data + damping)

    def _matches(self, words: Iterable[str]) -> tuple[Array, Array]:
        """The sentences that hold any of the words, and their scores."""
        columns = np.array(sorted(self._columns[word] for word in words if word in self._columns), np.int64)
        places = spans(self._starts[columns], self._holding[columns])
        rows, inverse = np.unique(self._rows[places], return_inverse=True)
        return rows, np.bincount(inverse, self._weights[places], len(rows))

    def search(self, item: Item, count: int) -> list[list[tuple[str, float, float]]]:
        """Each option's best sentences, with their scores for the question and for the option.

        A sentence that matches only one of the two counts half.
        """
        asked = set(terms(item.text))
        rows, scores = self._matches(asked)
        for_question = np.zeros(len(self.sentences))
        for_question[rows] = scores
        fallback, found = rows[np.argsort(-scores, kind="stable")[:count]], []
        for option in item.options:
            rows, scores = self._matches(set(terms(option)) - asked)
            candidates = distinct(np.concatenate([rows, fallback]))
            question, own = for_question[candidates], np.zeros(len(candidates))
            own[candidates.searchsorted(rows)] = scores
            best = np.argsort(-(question + own) * np.where(question * own > 0, 1, 0.5), kind="stable")[:count]
            found.append([(self.sentences[candidates[at]], question[at], own[at]) for at in best])
        return found
