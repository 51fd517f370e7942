"""Turns a question into a `Problem`: annotations are placed, and whatever is missing gets candidates.

Linking commits to nothing and weighs nothing. The programmer chooses among the candidates.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice, zip_longest

import numpy as np

from metakbqa.data.question import Question
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import nodes_of
from metakbqa.envs.problem import MAX_CONSTANTS, MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES, Candidate, Problem
from metakbqa.envs.rewards import Gold
from metakbqa.kb.arrays import Array
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import ANY
from metakbqa.kb.values import Kind
from metakbqa.linking import annotations, constants
from metakbqa.linking.elements import Elements, Embed, telling
from metakbqa.linking.entities import EntityFinder
from metakbqa.linking.sentence import Sentence

GRAPH_RELATIONS, GRAPH_TYPES = 40, 16  # offered in a large graph. Tables need more, for their joins.
SAMPLE = 24  # nodes that tell the type of many
UNSAID = (Candidate(0.0), Candidate(1.0))  # as in "closed" for a flag, or "several" for a count


def _in_turns(limit: int, *rankings: Iterable[int]) -> list[int]:
    turns = (item for turn in zip_longest(*rankings) for item in turn if item is not None)
    return list(dict.fromkeys(turns))[:limit]


def _in_order(candidates: Iterable[Candidate]) -> tuple[Candidate, ...]:
    def place(c: Candidate) -> tuple[bool, int, int, float, str]:
        return not c.end, c.start, -c.end, -c.fidelity, str(getattr(c.value, "name", c.value)).zfill(10)

    return tuple(sorted(candidates, key=place))


class Linker:
    """With `embed`, names are also compared by meaning."""

    def __init__(self, graph: Graph, embed: Embed | None = None) -> None:
        self.graph, self.kb, self.index = graph, graph.kb, LabelIndex(graph.kb)
        self.elements, self._constants = Elements(graph, embed), constants.Constants(graph.kb)
        self.finder = EntityFinder(self.index, self.elements)
        self._usual_types = cache(lambda relation: self._commonest(self.kb.edges(relation)[1]))
        self._room = (MAX_RELATIONS, MAX_TYPES - 1) if graph.kb.tables else (GRAPH_RELATIONS, GRAPH_TYPES)

    @property
    def _all_fit(self) -> bool:
        return len(self.elements.relations) <= self._room[0] and len(self.elements.types) <= self._room[1]

    def _entities(self, sentence: Sentence, question: Question) -> list[Candidate]:
        if question.entities is None:
            return self.finder.find(sentence)
        nodes = [annotations.resolve(self.index, name) for name in question.entities]
        found = self.finder.exact(sentence) if self.kb.literals else ()
        values = [c for c in found if nodes_of(c.value)[0] < self.kb.literals and c.value not in nodes]
        return [*annotations.place_entities(self.kb, sentence, nodes), *values][:MAX_ENTITIES]

    def _nearest(self, sentence: Sentence, entities: Sequence[Candidate]) -> tuple[list[int], list[int]]:
        """All relations and types, or of too many the nearest to the words and to the entities, in turns."""
        kb, schema, (most, most_types) = self.kb, self.graph.schema, self._room
        relations, types = self.elements.relations, self.elements.types
        if self._all_fit:
            return relations, types
        scores = self.elements.nearness(sentence.words)
        near = dict(zip(types, scores[len(relations) :].tolist(), strict=True))
        types = sorted(types, key=lambda type_: -near[type_])
        likeliest = sorted(entities, key=lambda c: (-c.fidelity, c.start - c.end))[:6]
        nodes = [node for c in likeliest for node in nodes_of(c.value)[:3]]
        if kb.tables:  # a column is also meant by its table's name
            scores[: len(relations)] += [
                max((near[t] for t in kb.source_types(r) - {ANY}), default=0) / 2 for r in relations
            ]
        relations = [relations[at] for at in np.argsort(-scores[: len(relations)], kind="stable").tolist()]
        owned = {signed & ~1 for node in nodes for signed in kb.relations_of(node)}
        starts = np.logical_or.reduce([schema.of_type(type_).relations for type_ in types[:3] or [ANY]])
        links = [
            r
            for r in relations
            if kb.value_kind(r) == Kind.ENTITY and (kb.tables or starts[r] or starts[r + 1])
        ]
        relations = _in_turns(most, relations, [r for r in relations if r in owned], links)
        own = [type_ for node in nodes for type_ in sorted(kb.types_of(node)) if type_ in near]
        ends = set(
            chain.from_iterable(kb.source_types(r + back) for r in relations[: most // 4] for back in (0, 1))
        )
        ending = [type_ for type_ in types if type_ in ends]
        if kb.tables:
            return relations, _in_turns(most_types, types, own, ending)
        # A question often leaves its answer's type unsaid.
        signed = [r + back for r in relations for back in (0, 1)]
        neighbours = (kb.neighbours(n, r) for r in signed if r & ~1 in owned for n in nodes)
        first = islice(filter(len, neighbours), most_types)
        reached = [t for found in first for t in self._commonest(found) if t in near]
        usual = [t for r in signed[:most_types] for t in self._usual_types(r) if t in near]
        return relations, _in_turns(most_types, types, reached, usual, _in_turns(most_types, own, ending))

    def _commonest(self, nodes: Array) -> list[int]:
        """The type that most of a sample of them have, if any has one."""
        sample = nodes[:: len(nodes) // SAMPLE + 1].tolist()
        counts = Counter(type_ for node in sample for type_ in sorted(self.kb.types_of(node)))
        return [type_ for type_, _ in counts.most_common(1)]

    def _placed(
        self, sentence: Sentence, values: Sequence[int], nodes: Sequence[int], given: int
    ) -> list[Candidate]:
        """Each at its best match, and if listed again at its next. The first so many are annotated."""
        matches, placed = self.elements.matches(sentence.tokens, nodes), list[Candidate]()
        for at, value in enumerate(values):
            after = max((c.end for c in placed if c.value == value), default=0) if at < given else 0
            whole, share = (
                [0] * after + part[after:, at].tolist() for part in (matches.whole, matches.share)
            )
            if 1 in whole:
                start = whole.index(1)
                placed.append(Candidate(value, start, [*whole, 0].index(0, start), 1.0, at < given))
            elif best := max(share, default=0):
                placed.append(
                    Candidate(value, share.index(best), share.index(best) + 1, 0.9 * best, at < given)
                )
            else:
                placed.append(Candidate(value, fidelity=0.1, given=at < given))
        return placed

    def ground_all(self, questions: Sequence[Question]) -> list[Problem]:
        """The encoder remembers its vectors, and is several times faster on many texts at once."""
        sentences = [Sentence(question.question) for question in questions]
        raw = [
            s.words for s, question in zip(sentences, questions, strict=True) if question.relations is None
        ]
        if self.elements.embed and len(raw) > 1:
            self.elements.embed([t for words in raw for t in (words if self._all_fit else telling(words))])
        return list(map(self._ground, questions, sentences))

    def ground(self, question: Question) -> Problem:
        return self.ground_all([question])[0]

    def _ground(self, question: Question, sentence: Sentence) -> Problem:
        kb, entities = self.kb, self._entities(sentence, question)
        relations, types = (
            self._nearest(sentence, entities) if None in (question.relations, question.types) else ([], [])
        )
        if question.relations is not None:
            relations = list(
                dict.fromkeys(annotations.resolve_relation(self.index, r) for r in question.relations)
            )
        given = 0
        if (
            question.types is not None
        ):  # those that only the text names follow, since an annotation may be missing
            known = (annotations.resolve_type(self.index, name) for name in question.types)
            given = len(types := [type_ for type_ in known if type_ is not None])  # once for each role
            named = [type_ for type_ in self.elements.types_named(sentence.words) if type_ not in types]
            types = [*types, *named][: MAX_TYPES - 1]
        amounts = self._constants.amounts(sentence)
        if question.numbers is None:
            amounts += UNSAID
        else:
            dates = [c for c in amounts if isinstance(c.value, str) and c.value not in question.numbers]
            amounts = [*annotations.place_constants(question.numbers, amounts), *dates]
        has_texts = question.relations is None or any(kb.value_kind(r) != Kind.ENTITY for r in relations)
        texts = constants.texts(sentence) if has_texts else []
        nodes, annotated = (
            list(map(kb.relation_node, relations)),
            len(relations) * (question.relations is not None),
        )
        amounts = amounts[: MAX_CONSTANTS // 2]
        return Problem(
            sentence.text,
            tuple(sentence.tokens),
            _in_order(entities),
            _in_order(self._placed(sentence, relations, nodes, annotated)),
            (*_in_order(self._placed(sentence, types, types, given)), Candidate(ANY)),
            (
                *_in_order(amounts),
                *_in_order([c for c in texts if c not in amounts][: MAX_CONSTANTS - len(amounts)]),
            ),
        )

    def gold(self, question: Question) -> Gold:
        assert question.answer is not None
        return Gold(self.index, question.answer, question.ordered)

    def pose(self, question: Question) -> Problem:
        """The question's problem, with its answer for the reward."""
        return self.pose_all([question])[0]

    def pose_all(self, questions: Sequence[Question]) -> list[Problem]:
        grounded = zip(self.ground_all(questions), questions, strict=True)
        return [replace(problem, gold=self.gold(question)) for problem, question in grounded]
