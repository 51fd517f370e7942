"""What the programmer is told about a problem. Nothing here belongs to one graph, or reads an answer.

Shapes: L words, the first of which stands for the whole question; K elements (relations, then types);
U values (entities, then constants).
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from metakbqa.envs.language.shapes import nodes_of
from metakbqa.envs.problem import Candidate, Problem
from metakbqa.envs.tokens import CONSTANTS, ENTITIES, RELATIONS, TYPES
from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.store import ANY, MEMO
from metakbqa.kb.text import WORD, fold, search_key
from metakbqa.kb.values import YEAR, Kind, read_date
from metakbqa.linking.linker import Linker
from metakbqa.model.encoder import SIZE, Encoder

WORD_SIGNS, ELEMENT_SIGNS, VALUE_SIGNS, PAIR_SIGNS, LINKS = 8, 21, 22, 11, 8
SAMPLED = 2_000  # of a relation's edges


class Features(NamedTuple):
    states: Array  # [L, 2 * SIZE]
    words: Array  # [L, WORD_SIGNS]
    elements: Array  # [K, ELEMENT_SIGNS]
    values: Array  # [U, VALUE_SIGNS]
    spans: Array  # [U, 2]
    pairs: Array  # [L, K, PAIR_SIGNS]: how a word matches an element
    links: Array  # [K, K]: a bit for each way in which two elements meet in the schema
    roles: Array  # [U, K, 2]: the value is a target or a member of the element; it is a source
    counts: Array  # of entities, relations, types and constants
    labels: tuple[str, ...]  # [K + U]

    @property
    def matched(self) -> Array:
        """[L]: each word's cosine with the nearest label, and 1 more if it is in a label or a name."""
        pairs = self.pairs.astype(np.float32)
        return np.asarray(pairs[..., 4].max(1) + np.maximum(pairs[..., 0].max(1), self.words[:, 5]))

    @property
    def tokens(self) -> Array:
        """Its pointers' tokens: the signed relations, the types, and the values."""
        entities, relations, types, constants = self.counts.tolist()
        firsts = (RELATIONS, 2 * relations), (TYPES, types), (ENTITIES, entities), (CONSTANTS, constants)
        return np.concatenate([np.arange(first, first + count) for first, count in firsts])


class Describer:
    def __init__(self, linker: Linker, encoder: Encoder) -> None:
        self.linker, self.encoder, self._kb, self._schema = linker, encoder, linker.kb, linker.graph.schema
        self._relation = lru_cache(MEMO)(self._relation_signs)
        self._type = lru_cache(MEMO)(self._type_signs)
        tables = self._kb.tables
        self._keys = {f"{table.name}.{column}" for table in tables for column in table.key}
        self._labels = {f"{table.name}.{column}" for table in tables for column in table.label}
        self._direct = {table.direct for table in tables} | {table.name for table in tables if table.direct}

    def _relation_signs(self, relation: int) -> tuple[list[float], float, float]:
        """Also the lowest and the highest of its numbers or years."""
        kb, name = self._kb, self._kb.id(self._kb.relation_node(relation))
        kind, (sources, targets) = kb.value_kind(relation), (ends[:SAMPLED] for ends in kb.edges(relation))
        backs = kb.edges(relation ^ 1 if relation >= 0 else relation)[0][:SAMPLED]
        numbers = kb.values(targets)[1] if kind in (Kind.NUMBER, Kind.DATE) else np.empty(0)
        numbers = numbers[np.isfinite(numbers)]
        numbers = np.where(np.abs(numbers) > YEAR, numbers // YEAR, numbers) if kind == Kind.DATE else numbers
        low, high = (numbers.min(), numbers.max()) if len(numbers) else (math.inf, -math.inf)
        signs = [
            *(kind == each for each in Kind),
            name in self._keys,
            name in self._labels or relation in self.linker.elements.vocabulary.names,
            name in self._direct,
            len(distinct(sources)) == len(sources),
            len(distinct(backs)) == len(backs),
            kind == Kind.ENTITY and len(sources) > 0 and np.array_equal(sources, backs),
            0 < len(distinct(targets)) <= 3 < len(targets),
            1000 <= low <= high <= 2100,
            0 <= low <= high <= 24,
        ]
        return [*signs, 0, 0, 0, 0, 0], low, high

    def _type_signs(self, type_: int) -> list[float]:
        kb = self._kb
        if type_ == ANY:
            return [*[0] * 13, 1, 1, not kb.types, 0, 0]
        members = kb.members(type_)
        wider = (
            any(len(kb.members(t)) > len(members) for t in kb.types_of(int(members[0])))
            if len(members)
            else 0
        )
        unnamed = not any(kb.names(node) for node in members[:: len(members) // 20 + 1].tolist())
        return [*[0] * 6, kb.id(type_) in self._direct, *[0] * 6, 1, 0, 0, wider, unnamed]

    def _links(self, relations: Sequence[int], types: Sequence[int]) -> Array:
        """Four bits say how the row's two ends meet the column's, and four the same the other way round."""
        schema, forward = self._schema, np.array(relations, np.intp).clip(0)
        known = np.array(relations, np.intp) >= 0
        links = np.zeros((len(relations) + len(types),) * 2, np.uint8)
        sorts = [schema.of_type(type_) for type_ in types]
        for end in (0, 1):
            ends = [*(schema.after(r + end if r >= 0 else r) for r in relations), *sorts]
            starts = np.array([sort.relations[np.append(forward, forward + 1)] for sort in ends], np.uint8)
            starts = starts.reshape(len(ends), 2, len(relations)) * known
            links[:, : len(relations)] |= (starts[:, 0] + 2 * starts[:, 1]).astype(np.uint8) << 2 * end
            meets = np.array([[type_ in sort.types for type_ in types] for sort in ends], np.uint8)
            links[:, len(relations) :] |= meets << 2 * end
        links[-1] = 0  # `*` meets everything
        return np.asarray(links | links.T << 4)

    def _roles(self, problem: Problem, relations: Sequence[int], types: Sequence[int]) -> Array:
        kb, ranges = self._kb, np.array([self._relation(r)[1:] for r in relations]).reshape(-1, 2)
        roles = np.zeros(
            (len(problem.entities) + len(problem.constants), len(relations) + len(types), 2), np.float32
        )
        places = {r + back: (at, 1 - back) for at, r in enumerate(relations) if r >= 0 for back in (0, 1)}
        for row, c in zip(roles, (*problem.entities, *problem.constants), strict=True):
            nodes: Sequence[int] = ()
            if isinstance(c.value, int | tuple):
                nodes = nodes_of(c.value)[:5]
                own = frozenset[int]().union(*map(kb.types_of, nodes))
                row[len(relations) :, 0] = [type_ in own for type_ in types]
            elif c.end and (isinstance(c.value, float) or read_date(c.value)):
                number = c.value if isinstance(c.value, float) else float(c.value[:4].strip("-") or 0)
                row[: len(relations), 0] = 0.5 * ((ranges[:, 0] <= number) & (number <= ranges[:, 1]))
                nodes = self.linker.graph.spelled(str(c.value).removesuffix(".0")).tolist()
            for node in nodes:
                for signed in kb.relations_of(node) & places.keys():
                    row[places[signed]] = 1
        return roles

    def _value_signs(
        self, c: Candidate, problem: Problem, quoted: Sequence[bool], named: Array
    ) -> list[float]:
        kb, written = self._kb, problem.words[c.start : c.end]
        is_node, is_number = isinstance(c.value, int | tuple), isinstance(c.value, float)
        nodes = nodes_of(c.value) if is_node else ()
        label = kb.label(nodes[0]) if is_node else str(c.value).removesuffix(".0")
        others = [o for o in problem.entities if o.fidelity == 1 and o.start < c.end and c.start < o.end]
        degree = self.linker.finder.degree(nodes[0]) if is_node else 0
        rivals = [self.linker.finder.degree(nodes_of(o.value)[0]) for o in others if o[1:3] == c[1:3]]
        return [
            is_node and not 0 <= nodes[0] < kb.literals,
            is_node and 0 <= nodes[0] < kb.literals,
            is_number,
            isinstance(c.value, str) and label[:4].isdigit() and read_date(label) is not None,
            c.fidelity == 1,
            c.fidelity,
            c.given,
            not c.end,
            math.log1p(len(written)),
            WORD.findall(label) == [word for word in written if word[0].isalnum()],
            search_key(label) == search_key(" ".join(written)),
            any(o.end - o.start > c.end - c.start for o in others),
            bool(rivals) and not is_node,
            len(nodes) > 1,
            degree / max(degree, *rivals or [1 + degree]) if degree and not kb.tables else 0,
            bool(written) and all(quoted[c.start : c.end]),
            bool(written) and c.start > 0 and quoted[c.start] and not quoted[c.start - 1],
            bool(written) and bool(named[c.start : c.end].all()),
            is_number and c.value == 0,
            is_number and c.value == 1,
            is_number and 1000 <= c.value <= 2100,
            is_number and c.value % 1 > 0,
        ]

    def _describe(self, problem: Problem, states: Array) -> Features:
        kb, elements, words = self._kb, self.linker.elements, problem.words
        relations, types = [c.value for c in problem.relations], [c.value for c in problem.types]
        nodes, values = [*map(kb.relation_node, relations), *types], (*problem.entities, *problem.constants)
        labels = [elements.names(node)[0] for node in nodes]
        spans = np.array([(c.start + 1, c.end + 1) if c.end else (0, 1) for c in values], np.int16).reshape(
            -1, 2
        )
        places = np.arange(len(words) + 1)
        within = (spans[:, :1] <= places) & (places < spans[:, 1:]) & (places > 0)
        fidelity = np.array([c.fidelity for c in values], np.float32)[:, None] * within

        matches, roles = elements.matches(words, nodes), self._roles(problem, relations, types)
        pairs = np.zeros((len(places), len(nodes), PAIR_SIGNS), np.float32)
        pairs[1:, :, :6] = np.stack([*matches, *elements.cosines(words, nodes)], 2)
        last = states[:, SIZE:].astype(np.float32)
        pairs[..., 6] = (
            last @ self.encoder.vectors(labels).T / np.linalg.norm(last, axis=1, keepdims=True).clip(1e-3)
        )
        pairs[..., 7] = pairs[..., 4] - pairs[..., 4].max(1, keepdims=True)
        pairs[..., 8] = pairs[..., 4] - pairs[..., 4].max(0)
        for row in np.flatnonzero(roles.any((1, 2))).tolist():
            span = pairs[slice(*spans[row]), :, 9:]
            np.maximum(span, roles[row] * fidelity[row, slice(*spans[row]), None, None], out=span)

        marks = np.array([word in '"“”' or (word in "'‘’" and words.count(word) > 1) for word in words], bool)
        quoted = ((marks.cumsum() % 2 == 1) & ~marks).tolist()
        count, amounts = len(problem.entities), [not isinstance(c.value, str) for c in problem.constants]
        word_signs = np.zeros((len(places), WORD_SIGNS), np.float32)
        word_signs[1:, :3] = np.reshape(
            [(at and w[0].isupper(), w.isupper(), w[0].isdigit()) for at, w in enumerate(words)], (-1, 3)
        )
        word_signs[1:, 3], word_signs[0, 4] = quoted, 1
        word_signs[:, 5], word_signs[:, 6] = (
            fidelity[:count].max(0, initial=0),
            within[count:][amounts].any(0),
        )
        word_signs[:, 7] = within[[c.given for c in values]].any(0)

        annotated = any(c.given for c in (*problem.relations, *problem.types))
        own = [*(self._relation(r)[0] for r in relations), *map(self._type, types)]
        element_signs = [
            [*signs, c.given, annotated, bool(kb.tables)]
            for signs, c in zip(own, (*problem.relations, *problem.types), strict=True)
        ]
        named = np.asarray(matches.word.any(1))
        guessed = [fold(kb.label(nodes_of(c.value)[0]))[:40] * (c.fidelity <= 0.1) for c in problem.entities]
        return Features(
            states,
            word_signs.astype(np.float16),
            np.array(element_signs, np.float16),
            np.array([self._value_signs(c, problem, quoted, named) for c in values], np.float16).reshape(
                -1, VALUE_SIGNS
            ),
            spans,
            pairs.astype(np.float16),
            self._links(relations, types),
            roles.astype(np.float16),
            np.array([count, len(relations), len(types), len(problem.constants)], np.int16),
            (*labels, *guessed, *[""] * len(problem.constants)),
        )

    def __call__(self, problems: Sequence[Problem]) -> list[Features]:
        self.encoder.vectors([fold(word) for problem in problems for word in problem.words])  # all at once
        return list(
            map(self._describe, problems, self.encoder.states([problem.words for problem in problems]))
        )
