"""The commonsense methods against plain code: python -m benchmarks.commonsense_speed FILE... [--graph PATH]

Without --graph it times the language model on the files' last items. With it, it times grounding and
extraction for all their items, and MHGRN's layer at each number of hops.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import networkx
import numpy as np
import torch

from benchmarks.workbench import Figures, timed
from metakbqa.commonsense import Chooser, Item, read_items
from metakbqa.commonsense.knowledge.graph import Concepts
from metakbqa.commonsense.knowledge.paths import all_paths, paths_of
from metakbqa.commonsense.knowledge.sources import Knowledge, import_source
from metakbqa.commonsense.language_model import LanguageModel
from metakbqa.commonsense.learners.mhgrn import Factors, multi_hop
from metakbqa.commonsense.settings import Reasoning
from metakbqa.commonsense.statements import rewrite
from metakbqa.kb.arrays import Array


@torch.no_grad()
def one_pass_each(model: LanguageModel, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, int]]:
    found = []
    for prompt, continuation in pairs:
        tail = model.encode(continuation)
        tokens = torch.tensor([model.prompt_tokens(prompt, len(tail)) + tail], device=model.model.device)
        log_probs = model.model(tokens).logits[0, -len(tail) - 1 : -1].log_softmax(1)
        found.append((float(log_probs[range(len(tail)), tail].sum()), len(tail)))
    return found


def language_model(items: Sequence[Item]) -> Figures:
    models = Chooser().models
    model, voters = models.language_model, models.settings.voters
    pairs = [(rewrite(item).prompt, rewrite(item).completion(o)) for item in items for o in item.options]
    model.log_probs(pairs[:2])
    (ours, packed), (theirs, plain) = (
        timed(lambda: model.log_probs(pairs)),
        timed(lambda: one_pass_each(model, pairs)),
    )
    np.testing.assert_allclose(packed, plain, atol=2e-3)
    figures = {"options_per_second": len(pairs) / ours, "scoring_ratio": theirs / ours}

    def generate(prompt: str) -> object:
        tokens = torch.tensor([model.prompt_tokens(prompt, voters.max_tokens)], device=model.model.device)
        ends = [model.tokenizer.eos_token_id, *(model.encode(mark)[0] for mark in ".!?\n")]
        options = {"top_p": voters.top_p, "top_k": 0, "max_new_tokens": voters.max_tokens}
        return model.model.generate(tokens, do_sample=True, eos_token_id=ends, **options)

    prompts = [rewrite(item).prompt for item in items]
    ours = timed(lambda: model.sample(prompts[:6], voters, 0))[0] / (6 * voters.count)
    theirs = timed(lambda: list(map(generate, prompts[:6] * 4)))[0] / 24
    return figures | {"voters_per_second": 1 / ours, "sampling_ratio": theirs / ours}


def as_networkx(concepts: Concepts) -> Any:
    graph = networkx.MultiDiGraph()
    graph.add_nodes_from(range(len(concepts.degree)))
    edges = concepts.source.tolist(), concepts.target.tolist(), range(len(concepts.source))
    graph.add_edges_from(zip(*edges, strict=True))
    return graph


def networkx_paths(graph: Any, starts: Array, ends: Array, hops: int, hub: int) -> list[tuple[int, ...]]:
    return [
        tuple(edge for _, _, edge in path)
        for start in starts.tolist()
        if (others := set(ends.tolist()) - {start})
        for path in networkx.all_simple_edge_paths(graph, start, others, hops)
        if all(graph.out_degree(node) <= hub for node, _, _ in path[1:])
    ]


def extraction(items: Sequence[Item], source: Path) -> Figures:
    settings = Reasoning()
    with tempfile.TemporaryDirectory() as folder:
        reading = timed(lambda: import_source(source, Path(folder)))[0]
        indexing, concepts = timed(lambda: Knowledge([Path(folder)]).graph.concepts)
    extracting = timed(lambda: [paths_of(concepts, item, settings) for item in items])[0]
    graph, limits, some = as_networkx(concepts), (settings.hops, settings.hub), items[:: len(items) // 50 + 1]
    ends = [(concepts.ground(item.text), concepts.ground(" | ".join(item.options))) for item in some]
    plain, expected = timed(lambda: [networkx_paths(graph, *pair, *limits) for pair in ends])
    for pair, paths in zip(ends, expected, strict=True):
        assert sorted(paths) == sorted(tuple(p[p >= 0].tolist()) for p in all_paths(concepts, *pair, *limits))
    return {
        "items": len(items),
        "seconds_to_read_and_index": reading + indexing,
        "seconds_to_ground_and_extract": extracting,
        "networkx_ratio": plain / len(some) / (extracting / len(items)),
    }


@torch.no_grad()
def hops() -> Figures:
    """On a random graph where each hop multiplies the paths by four."""
    size, count, kinds, figures = 4_000, 16_000, 70, {}
    edges, relations, nodes = (
        torch.randint(size, (2, count)),
        torch.randint(kinds, (count,)),
        torch.randn(size, 48),
    )
    for k in (1, 2, 3, 4, 6, 8):
        shapes = (size,), (k, count), (kinds, kinds), (size,), (k, kinds, 48)
        given = nodes, edges, relations, Factors(*map(torch.rand, shapes))
        figures[f"ms_at_{k}_hops"] = 1000 * min(timed(partial(multi_hop, *given))[0] for _ in range(5))
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--graph", type=Path)
    arguments = parser.parse_args()
    read = [item for file in arguments.files for item in read_items(file)]
    measured = extraction(read, arguments.graph) | hops() if arguments.graph else language_model(read[-24:])
    print(json.dumps({name: round(figure, 1) for name, figure in measured.items()}))
