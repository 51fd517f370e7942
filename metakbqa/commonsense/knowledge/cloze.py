"""Multiple-choice questions made from knowledge, to pre-train on."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.random import Generator

from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.graph import Concepts
from metakbqa.commonsense.knowledge.sources import MAX_CHARACTERS, Knowledge
from metakbqa.commonsense.knowledge.triples import TripleSampler, triples_by_kind
from metakbqa.commonsense.knowledge.words import lemma_spans, lemmas
from metakbqa.kb.errors import InputError

DISTRACTORS = 4
GAP = "what"


def aligned(concepts: Concepts, sentences: Sequence[str], random: Generator) -> Iterator[Item]:
    """Align a fact with a sentence that holds both its concepts, mask one, and select distractors.

    They have the same relation to the other concept. The first option is the right one.
    """
    labels = concepts.graph.labels
    for at in random.permutation(len(sentences)):
        sentence = sentences[at]
        places = {concept: (start, end) for concept, start, end in concepts.mentions(lemmas(sentence))}
        mentioned = np.array(list(places), np.int64)
        edges = concepts.edges_from(mentioned)
        inside = np.isin(concepts.target[edges], mentioned)
        for edge in random.permutation(edges[inside]):
            kept, masked = concepts.source[edge], concepts.target[edge]
            (start, end), other = places[masked], places[kept]
            rivals = edges[~inside & (concepts.source[edges] == kept)]
            rivals = concepts.target[rivals[concepts.relation[rivals] == concepts.relation[edge]]]
            if len(rivals) >= DISTRACTORS and (end <= other[0] or other[1] <= start):
                spans = lemma_spans(sentence)
                options = [
                    labels[c][:MAX_CHARACTERS] for c in (masked, *random.choice(rivals, DISTRACTORS, False))
                ]
                yield Item(
                    sentence[: spans[start][0]] + GAP + sentence[spans[end - 1][1] :], tuple(options), label=0
                )
                break


def posed(knowledge: Knowledge, count: int, random: Generator) -> Iterator[Item]:
    """From KTL's triples, with the answers of other triples of the same kind as distractors."""
    sampler = TripleSampler(kinds := triples_by_kind(knowledge, random))
    for _ in range(count if kinds else 0):
        triples = sampler.run(DISTRACTORS + 1, 0, random)
        context, question = triples[0][:2]
        options = tuple(dict.fromkeys(triple.t for triple in triples))
        if len(options) > 1:
            yield Item(question, options, "" if context in question else context, label=0)


def questions(knowledge: Knowledge, count: int, random: Generator) -> list[Item]:
    """Aligned questions, and posed ones where the sentences give too few."""
    found: list[Item] = []
    if knowledge.stores and (prose := knowledge.prose):
        found += islice(aligned(knowledge.graph.concepts, prose, random), count)
    if len(found) < count:
        found += posed(knowledge, count - len(found), random)
    if not found:
        raise InputError("the knowledge is too small to make questions from")
    return found
