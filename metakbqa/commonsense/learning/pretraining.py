"""The objective of answering questions that are made of knowledge."""

import math
from functools import cache

import numpy as np
from numpy.random import Generator
from torch import Tensor, nn

from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge import cloze
from metakbqa.commonsense.knowledge.sources import Knowledge
from metakbqa.commonsense.learners import text
from metakbqa.commonsense.learning.learner import Logits, Objective, batch_of


def pretraining(
    learner: text.TextLearner, name: str, knowledge: Knowledge, logits: Logits, rates: dict[nn.Module, float]
) -> Objective:
    settings, seed = learner.settings.pretrain, learner.settings.seed

    @cache
    def questions() -> list[Item]:
        return cloze.questions(knowledge, settings.examples, np.random.default_rng(seed))

    def loss(step: int, random: Generator) -> Tensor:
        items = [questions()[at] for at in batch_of(len(questions()), settings.batch, step, seed)]
        return learner.error(logits(items), items)

    shapes = [list(parameter.shape) for module in rates for parameter in module.parameters()]
    key = digest(
        seed, settings, knowledge.fingerprint, learner.backbone.fingerprint(), shapes, [*rates.values()]
    )
    return Objective(name, key, math.ceil(settings.examples / settings.batch), settings.batch, rates, loss)
