"""The triples that KTL learns from, each a context, a question and an answer in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.sources import MAX_CHARACTERS, Knowledge
from metakbqa.commonsense.knowledge.words import Phrase, chunks, lemmas, phrases

STORY_WINDOW = 5  # sentences further apart than this have little to do with each other


class Triple(NamedTuple):
    h: str
    r: str
    t: str


def common_concepts(sentences: Sequence[str], random: Generator) -> Iterator[Triple]:
    """The Common Concept Graph: for a sentence's chunks and their last words, another that has the same."""
    holders: dict[Phrase, list[str]] = defaultdict(list)
    for sentence in dict.fromkeys(sentences):
        for chunk in dict.fromkeys(part for whole in chunks(sentence) for part in (whole, whole[-1:])):
            holders[chunk].append(sentence)
    for chunk, held in holders.items():
        if len(held) > 1:
            for at, step in enumerate(random.integers(1, len(held), len(held)).tolist()):
                yield Triple(held[(at + step) % len(held)], held[at], " ".join(chunk))


def directed_stories(stories: Sequence[Sequence[str]], random: Generator) -> Iterator[Triple]:
    """The Directed Story Graph: each sentence, and two that soon follow it, in their order."""
    for story in stories:
        for at in range(len(story) - 2):
            later = story[at + 1 : at + STORY_WINDOW]
            yield Triple(story[at], *(later[i] for i in sorted(random.choice(len(later), 2, replace=False))))


def triples_by_kind(knowledge: Knowledge, random: Generator) -> list[list[Triple]]:
    """A list for each relation of the graph, one from the sentences, and one from the stories."""
    graph = knowledge.graph
    kinds: list[list[Triple]] = [[] for _ in graph.relations]
    for row, relation in enumerate(graph.triples[:, 1].tolist()):
        if len((fact := graph.fact(row)).head) + len(fact.tail) <= MAX_CHARACTERS:
            kinds[relation].append(Triple(*fact.posed(row)))
    kinds += (
        list(common_concepts(knowledge.sentences, random)),
        list(directed_stories(knowledge.stories, random)),
    )
    return [kind for kind in kinds if kind]


def curriculum(kinds: list[list[Triple]], targets: Sequence[Item]) -> list[list[Triple]]:
    """The triples whose context and answer each have a chunk that a target question or option also has."""
    texts = map(lemmas, {text for item in targets for text in (item.text, *item.options)})
    wanted = {words[start:end] for words in texts for start, end in phrases(words)}
    ends = {text for kind in kinds for triple in kind for text in (triple.h, triple.t)}
    shared = {text for text in ends if not wanted.isdisjoint(chunks(text))}
    kept = ([triple for triple in kind if triple.h in shared and triple.t in shared] for kind in kinds)
    return [kind for kind in kept if kind]


class TripleSampler:
    """Draws triples in runs, so that each has hard negatives beside it."""

    def __init__(self, kinds: Sequence[Sequence[Triple]]) -> None:
        self._kinds = kinds
        odds = np.array([len(kind) for kind in kinds]) ** 0.75  # small kinds get more than their share
        self._odds = odds / odds.sum()
        self._by_context: dict[str, list[Triple]] = defaultdict(list)
        for triple in chain.from_iterable(kinds):
            self._by_context[triple.h].append(triple)

    def run(self, size: int, siblings: int, random: Generator) -> list[Triple]:
        """A triple, up to `siblings` others with its context, and then others of its kind."""
        kind = self._kinds[random.choice(len(self._kinds), p=self._odds)]
        first, *rest = (kind[at] for at in random.integers(len(kind), size=size))
        family = self._by_context[first.h]
        drawn = random.choice(len(family), min(siblings, len(family)), replace=False)
        return [*dict.fromkeys([first, *(family[at] for at in drawn)]), *rest][:size]
