"""The paths from a question's concepts to an option's: the subgraph that the graph methods reason over."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from metakbqa.commonsense.cache import cached, digest
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.graph import Concepts
from metakbqa.commonsense.knowledge.words import content, lemmas
from metakbqa.commonsense.settings import Reasoning
from metakbqa.kb.arrays import Array, spans

VERSION = 1  # of what is cached


def all_paths(concepts: Concepts, starts: Array, ends: Array, hops: int, hub: int) -> Array:
    """[paths, hops] edges, padded with -1: every path from a start to an end that repeats no concept.

    None passes through a hub. They grow backwards from the ends, and meet the starts' edges.
    """
    first = concepts.edges_from(starts)
    first = first[np.argsort(concepts.target[first], kind="stable")]
    reached, found = concepts.target[first], []
    tails, visited = np.empty((len(ends), 0), np.int64), ends[:, None]
    for length in range(1, hops + 1):
        front = visited[:, 0]
        low = reached.searchsorted(front)
        counts = reached.searchsorted(front, "right") - low
        rows, edges = np.arange(len(front)).repeat(counts), first[spans(low, counts)]
        simple = (concepts.source[edges, None] != visited[rows]).all(1)
        padding = np.full((len(rows), hops - length), -1)
        found.append(np.column_stack([edges, tails[rows], padding])[simple])
        if length < hops:
            rows, back = np.arange(len(front)).repeat(concepts.degree[front]), concepts.edges_from(front)
            before = concepts.target[back]
            kept = (concepts.degree[before] <= hub) & (before[:, None] != visited[rows]).all(1)
            tails = np.column_stack([back ^ 1, tails[rows]])[kept]
            visited = np.column_stack([before, visited[rows]])[kept]
    return np.concatenate(found)


def last_edges(paths: Array) -> Array:
    return np.asarray(paths[np.arange(len(paths)), (paths >= 0).sum(1) - 1])


def option_words(option: str) -> int:
    return max(1, len(content(lemmas(option))))


def paths_of(concepts: Concepts, item: Item, settings: Reasoning) -> list[Array]:
    """Each option's most relevant paths: short, through specific concepts, and to much of the option."""
    ends = [concepts.ground(option) for option in item.options]
    paths = all_paths(
        concepts, concepts.ground(item.text), np.unique(np.concatenate(ends)), settings.hops, settings.hub
    )
    start, end = concepts.source[paths[:, 0]], concepts.target[last_edges(paths)]
    cost = ((3 + np.log(concepts.degree[concepts.source[paths]])) * (paths >= 0)).sum(1)
    cost -= 2 * np.log(concepts.words[start]) + 4 * np.log(concepts.words[end])
    order = np.lexsort((*paths.T, cost))
    return [paths[order[np.isin(end[order], own)][: settings.paths]] for own in ends]


def extract(
    concepts: Concepts, fingerprint: str, items: Sequence[Item], settings: Reasoning
) -> list[list[Array]]:
    """`paths_of` each item, from the cache if they were extracted before."""

    def compute() -> dict[str, Array]:
        found = [paths for item in items for paths in paths_of(concepts, item, settings)]
        return {"paths": np.concatenate(found), "counts": np.array(list(map(len, found)))}

    texts = [(item.text, item.options) for item in items]
    arrays = cached(
        "paths", digest(VERSION, fingerprint, texts, settings.hops, settings.hub, settings.paths), compute
    )
    stream = iter(np.split(arrays["paths"], arrays["counts"].cumsum()[:-1]))
    return [list(islice(stream, len(item.options))) for item in items]
