"""The stores' facts as one graph of concepts, whose edges can be walked either way."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from metakbqa.commonsense.knowledge.facts import Fact
from metakbqa.commonsense.knowledge.words import Phrase, content, lemmas, phrases
from metakbqa.kb.arrays import Array, distinct, offsets_of, spans
from metakbqa.kb.store import Store


class KnowledgeGraph:
    """`triples` is [facts, 3]: a head and a tail that index `labels`, with a relation between them.

    `names` has every spelling of each node that is more than its label, such as an IRI or a named id.
    """

    def __init__(
        self, labels: list[str], names: dict[int, list[str]], relations: list[str], triples: Array
    ) -> None:
        self.labels, self.names, self.relations, self.triples = labels, names, relations, triples

    @staticmethod
    def of(stores: Sequence[Store]) -> "KnowledgeGraph":
        nodes: dict[str, int] = {}
        relations: dict[str, int] = {}
        names: dict[int, list[str]] = {}
        parts = [np.empty((0, 3), np.int64)]
        for store in stores:
            ids = store.ids.texts(0, store.size)
            number = np.array([nodes.setdefault(node_id, len(nodes)) for node_id in ids])
            special = np.diff(store.arrays["node_name_offsets"]) > 0
            special |= [":" in node_id or at < store.literals for at, node_id in enumerate(ids)]
            names |= {int(number[at]): store.spellings(at) for at in np.flatnonzero(special).tolist()}
            edges = [(store.label(n), *store.edges(2 * at)) for at, n in enumerate(store.relation_nodes)]
            edges += [("type", store.members(type_), type_) for type_ in store.types]  # type: ignore[misc]
            for name, heads, tails in edges:
                relation = relations.setdefault(name, len(relations))
                parts.append(np.stack(np.broadcast_arrays(number[heads], relation, number[tails]), 1))
        labels = [names[at][0] if at in names else node_id for at, node_id in enumerate(nodes)]
        return KnowledgeGraph(labels, names, list(relations), np.concatenate(parts))

    def fact(self, row: int) -> Fact:
        head, relation, tail = self.triples[row].tolist()
        return Fact(self.labels[head], self.relations[relation], self.labels[tail])

    def shuffled(self, seed: int) -> "KnowledgeGraph":
        """A control: every node keeps its number of edges, and every fact gets another's tail."""
        triples = self.triples.copy()
        triples[:, 2] = np.random.default_rng(seed).permutation(triples[:, 2])
        return KnowledgeGraph(self.labels, self.names, self.relations, triples)

    @cached_property
    def concepts(self) -> "Concepts":
        return Concepts(self)


class Concepts:
    """Labels with the same lemmas are one concept, unless they name distinct entities.

    Edge `2 * i` leads from head to tail of the graph's fact `rows[i]`, and edge `2 * i + 1` back.
    A concept is numbered as its first node is.
    """

    def __init__(self, graph: KnowledgeGraph) -> None:
        self.graph, size = graph, len(graph.labels)
        keys = list(map(lemmas, graph.labels))
        first: dict[Phrase, int] = {}
        concept = np.array(
            [at if at in graph.names or not key else first.setdefault(key, at) for at, key in enumerate(keys)]
        )
        self._called = {key: [at] for key, at in first.items()}
        for at, names in graph.names.items():
            for key in set(map(lemmas, names)):
                self._called.setdefault(key, []).append(at)
        self.words = np.array([max(1, len(content(key))) for key in keys])

        heads, relations, tails = (
            concept[graph.triples[:, 0]],
            graph.triples[:, 1],
            concept[graph.triples[:, 2]],
        )
        order = np.lexsort((tails, relations, heads))
        fresh = np.diff(np.stack([heads, relations, tails])[:, order], prepend=-1).any(0)
        self.rows = rows = order[fresh & (heads != tails)[order]]
        self.source = np.stack([heads[rows], tails[rows]], 1).ravel()
        self.target = np.stack([tails[rows], heads[rows]], 1).ravel()
        self.relation = (2 * relations[rows, None] + [0, 1]).ravel()
        self.degree = np.bincount(self.source, minlength=size)
        self._offsets, self._by_source = offsets_of(self.degree), np.argsort(self.source, kind="stable")
        _, kind, counts = np.unique(
            self.source * 2 * len(graph.relations) + self.relation, return_inverse=True, return_counts=True
        )
        self.fan = counts[kind]  # edges with the same source and relation

    def edges_from(self, concepts: Array) -> Array:
        return np.asarray(self._by_source[spans(self._offsets[concepts], self.degree[concepts])])

    def mentions(self, words: Phrase) -> list[tuple[int, int, int]]:
        """Each concept that a run of these lemmas names, with the run's start and end."""
        return [
            (concept, start, end)
            for start, end in phrases(words)
            for concept in self._called.get(words[start:end], ())
        ]

    def ground(self, text: str) -> Array:
        return distinct(np.array([mention[0] for mention in self.mentions(lemmas(text))], np.int64))
