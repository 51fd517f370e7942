"""The methods. Each gives every option of a batch of items a score, and the highest wins."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from metakbqa.commonsense.items import Item
from metakbqa.commonsense.models import Models
from metakbqa.commonsense.scored import Scored
from metakbqa.commonsense.statements import Statement, rewrite
from metakbqa.kb.arrays import Array

NEAREST = 3  # voters shown for an option
WEIGHTS = {"cosine": 2.1, "pro-a": 0.1, "lift": 0.08}  # of `combined`; fitted on labelled items


Method = Callable[[Models, Sequence[Item]], list[Scored]]


def _plain(scores: Array) -> Scored:
    return Scored(scores, [[] for _ in scores])


def _likelihoods(
    models: Models, items: Sequence[Item], pair: Callable[[Statement, str], tuple[str, str]]
) -> list[Array]:
    """For each item, [2, options]: the log probability of each pair's second text, and its tokens."""
    pairs = [pair(statement, o) for item in items for statement in [rewrite(item)] for o in item.options]
    found = iter(models.language_model.log_probs(pairs))
    return [np.array(list(islice(found, len(item.options)))).T for item in items]


def pro_a(models: Models, items: Sequence[Item]) -> list[Scored]:
    """The option's log probability a token, after the statement."""
    found = _likelihoods(models, items, lambda s, option: (s.prompt, s.completion(option)))
    return [_plain(total / tokens) for total, tokens in found]


def pro_q(models: Models, items: Sequence[Item]) -> list[Scored]:
    """The statement's log probability a token, after the option."""
    return [_plain(total / tokens) for total, tokens in _likelihoods(models, items, Statement.turned)]


def mi_qa(models: Models, items: Sequence[Item]) -> list[Scored]:
    """How much likelier the statement makes the option than nothing does."""
    alone = _likelihoods(models, items, lambda s, option: ("", s.completion(option)))
    pairs = zip(pro_a(models, items), alone, strict=True)
    return [_plain(after.scores - total / tokens) for after, (total, tokens) in pairs]


def cosine(models: Models, items: Sequence[Item]) -> list[Scored]:
    """The cosine between the option, and the context with its question."""
    groups = models.embed([[item.text, *item.options] for item in items])
    return [_plain(vectors[1:] @ vectors[0]) for vectors in groups]


def voters_of(models: Models, items: Sequence[Item]) -> list[list[str]]:
    """Sampled continuations of two words or more; shorter ones only if there are no others."""
    settings = models.settings
    sampled = models.language_model.sample(
        [rewrite(item).prompt for item in items], settings.voters, settings.seed
    )
    return [[text for text in texts if len(text.split()) >= 2] or texts for texts in sampled]


def vote(voters: Sequence[str], voter_vectors: Array, option_vectors: Array, temperature: float) -> Scored:
    """An option scores the mean over the voters of exp(cosine / temperature)."""
    cosines = option_vectors @ voter_vectors.T
    nearest = [
        list(dict.fromkeys(f"{voters[at]} ({row[at]:.2f})" for at in np.argsort(-row)))[:NEAREST]
        for row in cosines
    ]
    return Scored(np.exp(cosines / temperature).mean(1), nearest)


def seqa(models: Models, items: Sequence[Item]) -> list[Scored]:
    """Niu et al. (2021): the language model's own answers vote for the options that mean the same."""
    voters = voters_of(models, items)
    vectors = zip(voters, models.embed(voters), models.embed([item.options for item in items]), strict=True)
    return [vote(*parts, models.settings.voters.temperature) for parts in vectors]


def combined(models: Models, items: Sequence[Item]) -> list[Scored]:
    """A weighted sum of cheap scores, as a probability over the options.

    The lift is how much likelier the whole statement makes the option than the statement's cue does.
    """
    after = _likelihoods(models, items, lambda s, option: (s.prompt, s.completion(option)))
    cued = _likelihoods(models, items, lambda s, option: (s.cue, s.completion(option)))
    results = []
    for near, (total, tokens), (before, _) in zip(cosine(models, items), after, cued, strict=True):
        table = np.stack([near.scores, total / tokens, total - before], 1)
        odds = np.exp((logits := table @ list(WEIGHTS.values())) - logits.max())
        evidence = [[", ".join(f"{n} {x:.2f}" for n, x in zip(WEIGHTS, row, strict=True))] for row in table]
        results.append(Scored(odds / odds.sum(), evidence))
    return results


METHODS: dict[str, Method] = {
    "combined": combined,
    "seqa": seqa,
    "pro-a": pro_a,
    "pro-q": pro_q,
    "mi-qa": mi_qa,
    "cosine": cosine,
}
