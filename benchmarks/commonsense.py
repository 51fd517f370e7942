"""Accuracy without labels: python -m benchmarks.commonsense QUESTIONS [SET...] [--methods M...]

QUESTIONS is the folder that holds the files of `SETS`. A larger set is scored on a fixed sample of 500.
With --wordnet, a folder of WordNet's database files, it also counts how often a choice changes when
the options' words are swapped for synonyms.
"""

import argparse
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from benchmarks.workbench import timed
from metakbqa.commonsense import Accuracy, Chooser, Item, load, read_items
from metakbqa.commonsense.chooser import best
from metakbqa.commonsense.methods import METHODS
from metakbqa.data.english import FUNCTION_WORDS
from metakbqa.kb.arrays import Array

SAMPLE = 500
SETS = {
    "copa": "copa/copa-dev.xml",
    "socialiqa": "socialiqa/dev.jsonl",
    "commonsenseqa": "commonsenseqa/dev_rand_split.jsonl",
    "obqa": "obqa/dev_complete.jsonl",
    "qasc": "qasc/dev.jsonl",
    "arc-easy": "arc/ARC-Easy-Test.jsonl",
    "arc-challenge": "arc/ARC-Challenge-Test.jsonl",
    "piqa": "piqa/valid.jsonl",
    "cosmosqa": "cosmosqa/valid.csv",
}


def shuffled(path: Path) -> list[Item]:
    """The first `SAMPLE` are reported, and settings may be chosen on the rest."""
    items = read_items(path)
    return Random(0).sample(items, len(items))


# Common words that the swap for synonyms leaves alone.
KEPT = FUNCTION_WORDS | frozenset(
    "i me my we us our you your he him his she her they them their there here one ones any some all "
    "both each every other others another also too not no nor but if so then than when where why "
    "how whose whom whether t d ll m re ve can could would will should shall may might must am "
    "being get gets got give go goes going know like need want say see show tell list name names "
    "named call called find found look think wonder wondering happen happens please thanks thank hi "
    "hey hello ok okay sure curious just really actually exactly roughly about approximately around "
    "currently now today nowadays still usually mainly mostly officially directly altogether "
    "overall total together combined many much more most less least same different kind sort true "
    "right correct main world earth anyone anything something somewhere out up into within inside "
    "across among between over under near only even serve serves act acts consider considered count "
    "counts apart except through throughout along via onto upon amongst".split()
)


@cache
def synonyms(wordnet: Path) -> dict[str, list[str]]:
    """Each word's one-word synonyms in its first sense, in the part of speech where it is most attested."""
    best: dict[str, tuple[int, list[str]]] = {}
    for part in ("noun", "verb", "adj", "adv"):
        data, index = (
            [line.split() for line in (wordnet / f"{kind}.{part}").read_text().splitlines() if line[0] != " "]
            for kind in ("data", "index")
        )
        words = {row[0]: row[4 : 4 + 2 * int(row[3], 16) : 2] for row in data}
        for row in index:
            attested, first = row[-int(row[2]) - 1 :][:2]
            others = [word for word in words[first] if word.isalpha() and word.islower() and word != row[0]]
            best[row[0]] = max(best.get(row[0], (-1, [])), (int(attested), others), key=lambda pair: pair[0])
    return {word: others for word, (_, others) in best.items() if others and word not in KEPT}


def doubled(item: Item, table: dict[str, list[str]]) -> Item:
    """The options, then their rewordings. No score depends on the other options, so one pass serves both."""

    def swap(word: re.Match[str]) -> str:
        return table.get(word[0], [word[0]])[0]

    return replace(item, options=(*item.options, *(re.sub(r"\b[a-z]{3,}\b", swap, o) for o in item.options)))


def paired(ours: Array, baseline: Array) -> str:
    """The gain in points with its 95% interval, from each item's share of right answers."""
    gains = 100 * (np.asarray(ours, float) - baseline)
    return f"{gains.mean():+.1f} ± {1.96 * gains.std(ddof=1) / len(gains) ** 0.5:.1f}"


def measure(chooser: Chooser, items: Sequence[Item], wordnet: Path | None) -> tuple[dict[str, object], Array]:
    """The figures, and which items were right."""
    posed = [doubled(item, synonyms(wordnet)) for item in items] if wordnet else items
    seconds, found = timed(lambda: list(chooser.predict(posed)))
    choices, changed = [], 0
    for item, both in zip(items, found, strict=True):
        size = len(item.options)
        choices.append(best(item.options, both.scores))
        changed += best(both.item.options[-size:], both.scores[-size:]) != choices[-1]
    figures = Accuracy.of(items, choices).record() | {"seconds": round(seconds)}
    return figures | ({"changed": changed} if wordnet else {}), np.array(choices) == [i.label for i in items]


def remembering() -> Chooser:
    """Its methods share what the models have computed, so only the first to need a score spends the time."""
    chooser = Chooser()
    model: Any = chooser.models.language_model
    models: Any = chooser.models
    log_probs, embed = cache(model.log_probs), cache(models.embed)
    model.log_probs = lambda pairs: log_probs(tuple(pairs))
    models.embed = lambda groups: embed(tuple(map(tuple, groups)))
    return chooser


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("sets", nargs="*", default=list(SETS), help=", ".join(SETS))
    parser.add_argument("--methods", nargs="+", default=list(METHODS), help="names, or the folders of runs")
    parser.add_argument("--sample", type=int, default=SAMPLE)
    parser.add_argument("--wordnet", type=Path)
    arguments = parser.parse_args()
    choosers: dict[str, Chooser] = {name: load(name) for name in arguments.methods if name not in METHODS}
    if named := [name for name in arguments.methods if name in METHODS]:
        choosers |= dict.fromkeys(named, remembering())
    for name in arguments.sets:
        items, rights = shuffled(arguments.questions / SETS[name])[: arguments.sample], []
        for method in arguments.methods:
            choosers[method].method = method
            measured, right = measure(choosers[method], items, arguments.wordnet)
            rights.append(right)
            gain = {"over_the_first": paired(right, rights[0])}
            print(
                json.dumps({"set": name, "method": method, **measured, **gain}, ensure_ascii=False),
                flush=True,
            )
