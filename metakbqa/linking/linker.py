"""Turns a question into a `Problem`: annotations are placed, and whatever is missing is linked.

Linking commits to nothing. It scores entities, then relations given those, then types given both,
and hands the best few of each to the programmer.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from metakbqa.data.question import Question
from metakbqa.envs.graph import Graph
from metakbqa.envs.problem import (
    CONFIDENT,
    ENTITY_WORD,
    MAX_CONSTANTS,
    MAX_ENTITIES,
    MAX_RELATIONS,
    MAX_TYPES,
    NUMBER_WORD,
    Problem,
)
from metakbqa.envs.rewards import Gold, gold_of
from metakbqa.kb.arrays import Array
from metakbqa.kb.labels import LabelIndex
from metakbqa.linking import annotations, entities
from metakbqa.linking.classifiers import Lexicon, grams, sigmoid
from metakbqa.linking.english import code, stem
from metakbqa.linking.schema import Schema
from metakbqa.linking.sentence import Links, Mention, Sentence, assemble, covered, mask

RELATIONS, WIDE_RELATIONS, NAMESAKES, UNNAMED_TYPES = 6, 48, 4, 2
FLOOR = 0.02  # candidates below this score are dropped, but for the best few
SAME_WORDING = 0.7  # the overlap of n-grams from which a taught question's hints apply
_WORDING = {
    "seen in training": 0.0,
    "n-gram margin": 0.0,
    "behind the best that fits": 0.0,
    "the best that fits": 0.0,
}
_RELATION_PRIOR = _WORDING | {
    "share of its label": 1.5,
    "all of its label": 0.5,
    "share of an unseen label": 0.0,
    "share of its label, outside type names": 0.0,
    "behind the best label that fits": 0.0,
    "an entity has it": 0.5,
    "an entity's type has it": 0.0,
    "joins an entity to a named type": 0.0,
    "a named type has it": 0.2,
    "joins two named types": 0.0,
    "a neighbour has it": 0.2,
    "few relations fit": 0.0,
    "bias": -1.2,
}
_TYPE_PRIOR = _WORDING | {
    "named": 6.0,
    "reached from an entity": 0.0,
    "share of what is reached": 0.0,
    "a relation has it": 0.0,
    "in a relation's label": 0.0,
    "types named": 0.0,
    "bias": -5.0,
}


@dataclass(frozen=True, eq=False)
class Knowledge:
    """What the linker has learned. It refers to the KB by id, so it outlives a change of KB."""

    words: entities.WordCounts = field(default_factory=dict)
    relations: Lexicon = field(default_factory=lambda: Lexicon.fit([], []))
    types: Lexicon = field(default_factory=lambda: Lexicon.fit([], []))
    entity_weights: Array = field(default_factory=lambda: entities.PRIOR)
    relation_weights: Array = field(default_factory=lambda: np.array(list(_RELATION_PRIOR.values())))
    type_weights: Array = field(default_factory=lambda: np.array(list(_TYPE_PRIOR.values())))


class Hints(NamedTuple):
    """Relations and types known to serve this wording, as from a question that a user taught."""

    relations: frozenset[int] = frozenset()
    types: frozenset[int] = frozenset()


NO_HINTS = Hints()
_UNTAUGHT = frozenset[int](), NO_HINTS


class Linker:
    def __init__(self, graph: Graph, knowledge: Knowledge | None = None) -> None:
        self.graph, self.kb = graph, graph.kb
        self.index, self.schema = LabelIndex(graph.kb), Schema(graph.kb)
        self.finder = entities.EntityFinder(self.index, self.schema)
        self.knowledge = knowledge or Knowledge()
        self.taught: list[tuple[frozenset[int], Hints]] = []  # wordings that users taught, newest first
        self.type_nodes = list(self.kb.types)
        self._columns: dict[Lexicon, tuple[Array, Array]] = {}

    def knowing(self, knowledge: Knowledge) -> "Linker":
        """A linker with other knowledge, which shares this one's indexes."""
        other = copy.copy(self)
        other.knowledge = knowledge
        return other

    def taught_with(self, taught: list[tuple[frozenset[int], Hints]]) -> "Linker":
        other = copy.copy(self)
        other.taught = taught
        return other

    def _taught_hints(self, wording: Array, words: Sequence[str]) -> tuple[frozenset[int], Hints]:
        """The nearest taught wording, if it is near and has all the words that name relations or types."""
        ours, telling = set(wording.tolist()), {code(stem(word)) for word in words if self.schema.knows(word)}
        fitting = (
            (len(ours & lesson[0]) / len(ours | lesson[0]), lesson)
            for lesson in self.taught
            if telling <= lesson[0]
        )
        overlap, lesson = max(fitting, key=lambda pair: pair[0], default=(0, _UNTAUGHT))
        return lesson if overlap >= SAME_WORDING else _UNTAUGHT

    def ground(self, question: Question, hints: Hints | None = None, wide: bool = False) -> Problem:
        """With `wide`, every relation near the entities is a candidate: the search's last resort."""
        sentence = self.read(question)
        found, names = self.entities(sentence, question)
        taken = covered(found)
        nouns, labelled = self.schema.nouns(sentence, taken), self.schema.relations(sentence, taken)
        constants = self.constants(sentence, question, found)
        linked = question.relations is None
        wording = (
            self.wording(sentence, found, constants) if linked or question.types is None else np.zeros(0)
        )
        taught, nearest = _UNTAUGHT
        if hints is None and linked and self.taught:
            named = taken | covered(constants)
            taught, nearest = self._taught_hints(
                wording, [word for at, word in enumerate(sentence.words) if not named >> at & 1]
            )
        hints = nearest if hints is None else hints
        if question.relations is not None:
            given = [annotations.resolve_relation(self.index, name) for name in question.relations]
            relations = [labelled.get(r, Mention(r)) for r in given]
        else:
            features = self.relation_features(wording, found, nouns, labelled)
            relations = self.best_relations(features, found, labelled, hints, wide)
        if question.entities is None:
            found = self._settle(found, relations)
        if question.types is not None:
            known = [annotations.resolve_type(self.index, name) for name in question.types]
            types = annotations.place_types([type_ for type_ in known if type_ is not None], nouns)
        else:
            types = self._best_types(self.type_features(wording, found, nouns, relations), nouns, hints)
        return assemble(sentence, Links(found, relations, types, constants, names, nouns), linked, taught)

    def pose(
        self, question: Question, gold: Gold | None = None, hints: Hints | None = None, wide: bool = False
    ) -> Problem:
        """The question's problem, with its answer for the reward."""
        assert question.answer is not None
        return replace(self.ground(question, hints, wide), gold=gold or gold_of(self.index, question.answer))

    def read(self, question: Question) -> Sentence:
        """The sentence, with typos mended in the names of relations and types that must be linked."""
        sentence = Sentence(question.question)
        for at, word in enumerate(
            sentence.words if question.relations is None and self.knowledge.words else ()
        ):
            if (
                len(word) >= 6
                and sentence.written[at].islower()
                and word not in self.knowledge.words
                and not any(self.index.probe(word))
            ):
                sentence.respell(at, self.schema.respell(word))
        return sentence

    def entities(self, sentence: Sentence, question: Question) -> tuple[list[Mention], list[Mention]]:
        if question.entities is not None:
            nodes = [annotations.resolve(self.index, name) for name in question.entities]
            return annotations.place_entities(self.kb, sentence, nodes, self.schema.nouns(sentence, 0))
        return self.score_entities(*self.finder.find(sentence, self.knowledge.words)), []

    def score_entities(self, mentions: list[Mention], features: Array) -> list[Mention]:
        scores = sigmoid(features @ self.knowledge.entity_weights).tolist()
        scored = [
            m._replace(score=round(m.score * score, 4)) for m, score in zip(mentions, scores, strict=True)
        ]
        # Namesakes split the classifier's belief, but it is their sum that says the words are a name.
        totals: dict[int, float] = {}
        best: dict[int, float] = {}
        for m in scored:
            totals[m.span], best[m.span] = (
                totals.get(m.span, 0) + m.score,
                max(best.get(m.span, 1e-4), m.score),
            )
        scored = [
            m._replace(score=m.score * max(best[m.span], min(0.9, totals[m.span])) / best[m.span])
            for m in scored
        ]
        scored.sort(key=lambda m: -m.score)
        return [m for at, m in enumerate(scored) if m.score >= FLOOR or (not at and m.score >= FLOOR / 10)]

    def constants(self, sentence: Sentence, question: Question, found: list[Mention]) -> list[Mention]:
        if question.numbers is not None:
            free = [m for m in sentence.constants if not m.span & covered(found)] if question.numbers else []
            return annotations.place_constants(question.numbers, free)
        doubt = [
            (
                m,
                max(
                    (
                        e.score
                        for e in found
                        if (e.span & m.span and e.span != m.span) or (e.span == m.span and e.given)
                    ),
                    default=0.0,
                ),
            )
            for m in sentence.constants
        ]
        return [m._replace(score=1 - score) for m, score in doubt if score < 0.9][:MAX_CONSTANTS]

    def wording(self, sentence: Sentence, found: list[Mention], constants: list[Mention]) -> Array:
        """The n-grams around the entities, and the entities' types."""
        words, _ = mask(sentence, [(ENTITY_WORD, found), (NUMBER_WORD, constants)])
        best = max((m.score for m in found), default=0)
        types = {
            type_
            for m in found
            if m.score >= max(CONFIDENT, best - 0.05)
            for type_ in self.kb.types_of(m.value)
        }
        return grams(words, [f"type {self.kb.id(type_)}" for type_ in sorted(types)[:8]])

    def _wording_features(
        self, lexicon: Lexicon, nodes: Sequence[int], wording: Array, fits: Array, forget: Array | None = None
    ) -> list[Array]:
        if lexicon not in self._columns:
            rows = {code(self.kb.id(node)): row for row, node in enumerate(nodes)}
            pairs = [
                (rows[name], column) for column, name in enumerate(lexicon.classes.tolist()) if name in rows
            ]
            self._columns[lexicon] = tuple(np.array(pairs, np.int64).reshape(-1, 2).T)  # type: ignore[assignment]
        rows_known, columns = self._columns[lexicon]
        seen, margin = np.zeros(len(nodes)), np.full(len(nodes), -1.0)
        seen[rows_known], margin[rows_known] = 1, lexicon.logits(wording)[columns].clip(-1.5, 1.5)
        if forget is not None:
            seen[forget], margin[forget] = 0, -1
        behind = margin - margin[fits].max(initial=-1)
        return [seen, margin + 1, behind.clip(-2, 0), (behind == 0) * fits * seen]

    @cached_property
    def _ends(self) -> dict[int, Array]:
        """For each type, a mask of the signed relations that start from it."""
        ends = {type_: np.zeros(2 * len(self.kb.relation_nodes), bool) for type_ in self.type_nodes}
        for signed in range(2 * len(self.kb.relation_nodes)):
            for type_ in self.kb.source_types(signed) & ends.keys():
                ends[type_][signed] = True
        return ends

    def _neighbourhood(self, node: int) -> frozenset[int]:
        kb = self.kb
        near = [kb.neighbours(node, relation)[:3] for relation in sorted(kb.relations_of(node))]
        return kb.relations_from(np.concatenate(near)) if near else frozenset()

    def relation_features(
        self,
        wording: Array,
        found: list[Mention],
        nouns: list[Mention],
        labelled: dict[int, Mention],
        forget: Array | None = None,
    ) -> Array:
        """[relations, features]. Training has it `forget` some, to learn how to treat unseen ones."""
        kb, size = self.kb, len(self.kb.relation_nodes)
        has, could, near = np.zeros((3, 2 * size))
        for m in sorted(found, key=lambda m: m.score):
            has[list(kb.relations_of(m.value))] = m.score
            for type_ in kb.types_of(m.value):
                could[self._ends[type_]] = m.score
        for m in sorted(found, key=lambda m: -m.score)[:1]:
            near[list(self._neighbourhood(m.value))] = m.score
        ends = sum((self._ends[noun.value].astype(int) for noun in nouns), np.zeros(2 * size, int)).reshape(
            -1, 2
        )
        has_pairs = has.reshape(-1, 2)
        affinity, apart = np.zeros((2, size))
        named = covered(nouns)
        for relation, m in labelled.items():
            affinity[relation >> 1], apart[relation >> 1] = m.affinity, m.affinity * (not m.span & named)
        two_types = (ends.min(1) > 0) & (len(nouns) > 1)
        fits = (has_pairs.max(1) > 0) | two_types
        fits = fits if fits.any() else ~fits
        learned = self._wording_features(self.knowledge.relations, kb.relation_nodes, wording, fits, forget)
        columns = [
            *learned,
            affinity,
            affinity > 0.99,
            affinity * (1 - learned[0]),
            apart,
            (affinity - affinity[fits].max()).clip(-1, 0),
            has_pairs.max(1),
            could.reshape(-1, 2).max(1),
            (has_pairs * (ends[:, ::-1] > 0)).max(1),
            ends.max(1) > 0,
            two_types,
            near.reshape(-1, 2).max(1),
            fits / np.sqrt(fits.sum()),
            np.ones(size),
        ]
        return np.array(columns, np.float32).T

    def best_relations(
        self,
        features: Array,
        found: list[Mention],
        labelled: dict[int, Mention],
        hints: Hints = NO_HINTS,
        wide: bool = False,
    ) -> list[Mention]:
        scores = sigmoid(features @ self.knowledge.relation_weights)
        if hints.relations:
            scores = np.minimum(scores, 0.2)
            scores[[relation >> 1 for relation in hints.relations]] = 1
        axioms = self.schema.vocabulary.axioms
        ranked = [index for index in np.argsort(-scores, kind="stable").tolist() if 2 * index not in axioms]
        if wide:
            owned = {signed >> 1 for m in found for signed in self.kb.relations_of(m.value)}
            ranked = [
                *ranked[:MAX_RELATIONS],
                *(index for index in ranked[MAX_RELATIONS:] if index in owned),
            ][:WIDE_RELATIONS]
            scores = np.maximum(scores, 0.2)
        else:
            ranked = [
                index for at, index in enumerate(ranked[:RELATIONS]) if at < 2 or scores[index] >= FLOOR
            ]
        return [
            labelled.get(2 * index, Mention(2 * index))._replace(
                score=round(float(scores[index]), 4), given=False
            )
            for index in ranked
        ]

    def _settle(self, found: list[Mention], relations: list[Mention]) -> list[Mention]:
        """Of the entities that share a mention, keeps those with the likeliest relations."""

        def fit(m: Mention) -> float:
            has = self.kb.relations_of(m.value)
            return m.score + max(
                (r.score for r in relations if r.value in has or r.value + 1 in has), default=0
            )

        ranks: dict[int, int] = {}
        kept = []
        for m in sorted(found, key=fit, reverse=True):
            ranks[m.span] = rank = ranks.get(m.span, -1) + 1
            if rank < NAMESAKES:
                kept.append((rank - 2 * m.score, m))
        return [m for _, m in sorted(kept, key=lambda pair: pair[0])[:MAX_ENTITIES]]

    def type_features(
        self, wording: Array, found: list[Mention], nouns: list[Mention], relations: list[Mention]
    ) -> Array:
        kb, rows = self.kb, self.kb.types
        named, reached, share, possible, in_label = np.zeros((5, len(rows)))
        named[[rows[noun.value] for noun in nouns]] = 1
        for relation in sorted((r for r in relations if r.value >= 0), key=lambda r: r.score)[-3:]:
            in_label[[rows[noun.value] for noun in nouns if noun.span & relation.span]] = relation.score
            for signed in (relation.value, relation.value + 1):
                possible[[rows[type_] for type_ in kb.source_types(signed) if type_ in rows]] = relation.score
                for m in found[:4]:
                    near = kb.neighbours(m.value, signed) if signed in kb.relations_of(m.value) else ()
                    sample = [
                        rows[type_]
                        for node in list(near[:: len(near) // 16 + 1])
                        for type_ in kb.types_of(int(node))
                    ]
                    if sample:
                        counts = np.bincount(sample, minlength=len(rows)) * (relation.score * m.score)
                        reached, share = (
                            np.maximum(reached, counts.clip(0, relation.score * m.score)),
                            np.maximum(share, counts / len(sample)),
                        )
        learned = self._wording_features(self.knowledge.types, self.type_nodes, wording, reached > 0.1)
        return np.array(
            [
                *learned,
                named,
                reached,
                share,
                possible,
                in_label,
                (1 - named) * min(len(nouns), 3),
                np.ones(len(rows)),
            ],
            np.float32,
        ).T

    def _best_types(self, features: Array, nouns: list[Mention], hints: Hints) -> list[Mention]:
        scores = dict(
            zip(
                self.type_nodes,
                sigmoid(features @ self.knowledge.type_weights).round(4).tolist(),
                strict=True,
            )
        )
        scores |= dict.fromkeys(hints.types, 1.0)
        types = [noun._replace(score=scores[noun.value]) for noun in nouns]
        unnamed = sorted(
            (t for t, score in scores.items() if score >= 5 * FLOOR and all(t != m.value for m in nouns)),
            key=scores.__getitem__,
            reverse=True,
        )
        return [*types, *(Mention(t, score=scores[t], given=False) for t in unnamed[:UNNAMED_TYPES])][
            : MAX_TYPES - 1
        ]
