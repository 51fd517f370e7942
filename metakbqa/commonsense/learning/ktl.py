"""Knowledge Triplet Learning (Banerjee and Baral 2020): produce each part of a triple from the other two."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from torch import Tensor, nn

from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.corpus import Corpus, statements
from metakbqa.commonsense.knowledge.triples import Triple, TripleSampler, curriculum, triples_by_kind
from metakbqa.commonsense.learning.learner import Learner, Objective
from metakbqa.commonsense.scored import Scored
from metakbqa.kb.arrays import Array
from metakbqa.kb.errors import InputError

RUN = 8  # triples that are drawn together


class TripleLearner(Learner):
    reads_labels = False
    siblings: ClassVar[int] = 0  # in a run of triples, those that share the first one's context

    def distances(self, triples: Sequence[Triple]) -> Tensor:
        """[triples, 3]: how far h, r and t each are from what the other two produce."""
        raise NotImplementedError

    def loss(self, triples: Sequence[Triple]) -> Tensor:
        raise NotImplementedError

    def rates(self) -> dict[nn.Module, float]:
        raise NotImplementedError

    def objectives(self, train: Sequence[Item], valid: Sequence[Item]) -> list[Objective]:
        """The questions, if there are any, only choose the curriculum."""
        settings, seed = self.settings.pretrain, self.settings.seed

        @cache
        def sampler() -> TripleSampler:
            found = triples_by_kind(self.knowledge, np.random.default_rng(seed))
            if not found:
                raise InputError(
                    "the knowledge gives no triples: sentences must share words, and stories have three"
                )
            if train and not (found := curriculum(found, train)):
                raise InputError("no triple shares its words with the questions: leave out --data")
            return TripleSampler(found)

        def loss(step: int, random: Generator) -> Tensor:
            runs = (sampler().run(RUN, self.siblings, random) for _ in range(0, settings.batch, RUN))
            return self.loss([triple for run in runs for triple in run][: settings.batch])

        key = digest(self.__module__, self.settings, self.knowledge.fingerprint, [i.content for i in train])
        return [
            Objective(
                "ktl", key, math.ceil(settings.examples / settings.batch), settings.batch, self.rates(), loss
            )
        ]

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus([*self.knowledge.prose, *statements(self.knowledge.graph)])

    def _retrieved(self, item: Item) -> list[list[str]]:
        if item.context or not (count := self.settings.ktl.retrieved):
            return [[] for _ in item.options]
        return [[match[0] for match in matches] for matches in self._corpus.search(item, count)]

    def _judged(self, table: Array, sentences: list[str]) -> tuple[float, list[str]]:
        """An option's score and evidence, from [contexts, 3] distances."""
        order = np.argsort(table.prod(1), kind="stable")
        counted = table[order[:1] if self.settings.ktl.contexts == "best" else order]
        shown = "distances: context {:.3f}, question {:.3f}, option {:.3f}".format(*counted.mean(0))
        return -float(counted.prod(1).mean()), [shown, *(sentences[at] for at in order if sentences)]

    def score(self, items: Sequence[Item]) -> list[Scored]:
        """Minus the product of the three distances."""
        retrieved = list(map(self._retrieved, items))
        groups = [
            [Triple(context, item.question, option) for context in found or [item.context or item.question]]
            for item, sentences in zip(items, retrieved, strict=True)
            for option, found in zip(item.options, sentences, strict=True)
        ]
        flat = self.distances([triple for group in groups for triple in group]).double().cpu().numpy()
        tables, results = iter(np.split(flat, np.cumsum(list(map(len, groups)))[:-1])), []
        for sentences in retrieved:
            scores, evidence = zip(*(self._judged(next(tables), found) for found in sentences), strict=True)
            results.append(Scored(np.array(scores), list(evidence)))
        return results
