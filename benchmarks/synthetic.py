"""Writes a synthetic KB and questions of CQA's official size, in its layout.

    python -m benchmarks.synthetic OUT [--scale 0.1] [--seed 0]

Names and wordings are made-up words. Degrees and type sizes are skewed as Wikidata's are. The data
measures speed and memory only: a score on it means nothing.
"""

import argparse
import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice, product
from operator import itemgetter
from pathlib import Path
from random import Random

import numpy as np

from metakbqa.data import cqa
from metakbqa.data.generation.sampling import Hop, NoLuck, Sampler
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import Action, Program
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.opening import import_kb
from metakbqa.kb.store import Store

ENTITIES, TRIPLES, QUESTIONS = 12_800_000, 21_200_000, 944_000
RELATIONS, TYPES, PARAPHRASES = 567, 3_000, 24
MAX_ANSWER, FOLDER, TABLES = 200, 1_000, 20
_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfghklmnprstvz", "aiou")]
_SHARES = dict(zip(cqa.CATEGORIES, (46, 9, 4, 10, 10, 12, 9), strict=True))
_SIGNS = {">": "more than", "<": "less than", ">=": "atleast", "<=": "atmost", "=": "exactly", "~": "around"}


def word(number: int) -> str:
    return "".join(_SYLLABLES[number // 60**place % 60] for place in range(3))


def _step(name: str, *args: object) -> Action:
    return Action(ACTIONS[name], args)


def _skewed(random: np.random.Generator, choices: int, count: int, power: float) -> Array:
    weights = np.arange(1, choices + 1) ** -power
    return random.choice(choices, count, p=weights / weights.sum())


def _write_object(path: Path, items: Iterable[tuple[str, object]]) -> None:
    stream = iter(items)
    with path.open("w") as file:
        file.write("{")
        for at, batch in enumerate(iter(lambda: dict(islice(stream, 100_000)), {})):
            file.write(", " * bool(at) + json.dumps(batch)[1:-1])
        file.write("}")


def _facts(codes: Array) -> Iterator[tuple[str, dict[str, list[str]]]]:
    rows = (
        row
        for part in np.array_split(codes, 50)
        for row in zip(
            (part >> 36).tolist(), (part >> 25 & 2047).tolist(), (part & (1 << 25) - 1).tolist(), strict=True
        )
    )
    for subject, edges in groupby(rows, itemgetter(0)):
        lists = {
            f"P{relation}": [f"Q{edge[2]}" for edge in group]
            for relation, group in groupby(edges, itemgetter(1))
        }
        yield (
            f"Q{subject}",
            lists | {f"P{RELATIONS + subject % 3}": []},
        )  # the real files have many empty lists


def write_kb(folder: Path, scale: float, seed: int) -> None:
    random, size = np.random.default_rng(seed), int(ENTITIES * scale)
    types = _skewed(random, TYPES, size, 1.25)  # the largest has a quarter of all entities
    types[:TYPES] = np.arange(TYPES)
    members = np.split(np.argsort(types, kind="stable"), np.cumsum(np.bincount(types))[:-1])
    parts = []
    for relation, count in enumerate(
        np.bincount(_skewed(random, RELATIONS, int(TRIPLES * scale * 1.085), 1.0))
    ):
        ends = (
            [[0, 1], [30 + relation]]
            if relation < 2
            else [_skewed(random, 400, 3, 0.7).tolist() for _ in range(2)]
        )
        subjects, objects = (np.concatenate([members[type_] for type_ in chosen]) for chosen in ends)
        objects = random.permutation(objects)[
            (len(objects) * random.random(count) ** (25 if relation < 2 else 4)).astype(int)
        ]
        parts.append(random.choice(subjects, count) << 36 | relation << 25 | objects)
    codes = distinct(np.concatenate(parts))
    middle = codes.searchsorted(size // 2 << 36)
    folder.mkdir(parents=True)
    _write_object(folder / "wikidata_short_1.json", _facts(codes[:middle]))
    _write_object(folder / "wikidata_short_2.json", _facts(codes[middle:]))
    names = (
        (f"Q{n}", f"{word(n * 7919 % 5003).title()} {word(n * 104729 % 215_981).title()}")
        for n in range(size)
    )
    kinds = ((f"Q{size + n}", f"{word(n * 31 + 7)}n") for n in range(TYPES))
    _write_object(folder / "items_wikidata_n.json", (item for group in (names, kinds) for item in group))
    _write_object(
        folder / "filtered_property_wikidata4.json",
        ((f"P{n}", f"{word(n * 53 + 11)}r") for n in range(RELATIONS)),
    )
    _write_object(
        folder / "par_child_dict.json",
        ((f"Q{size + n}", [f"Q{m}" for m in group.tolist()]) for n, group in enumerate(members)),
    )


class Questions:
    """Each signed relation has its own paraphrases, so the wordings number in the hundreds of thousands."""

    def __init__(self, kb: Store, seed: int) -> None:
        self.kb, self.random, self.graph = kb, Random(seed), Graph(kb)
        self.draw = Sampler(self.graph, self.random)
        self.all_tables = self.tables = [
            (self.draw.type_of(source), hop)
            for source, hop, _ in (self.draw.edge(r) for r in self.draw.links[40:] for _ in range(2))
        ]

    def _verb(self, hop: Hop) -> str:
        number = hop.relation * PARAPHRASES + self.random.randrange(PARAPHRASES)
        return f"{word(hop.relation * 17)}s {word(number % 997)}t {word(number % 61)}k"

    def _worded(self, category: str) -> tuple[str, Program]:
        label, count = self.kb.label, "Count" in category
        opening, ending = ("How many", (_step("Count"),)) if count else ("Which", ())
        if category.startswith(("Quantitative", "Comparative")):
            keys, hop = self.random.choice(self.tables)
            (members, groups), sign = self.graph.neighbourhoods(keys, *hop), self.random.choice(list(_SIGNS))
            key = self.draw.pick(members)
            at = members.searchsorted(np.int32(key))
            size = int(np.diff(groups.owners.searchsorted(np.array([at, at + 1], groups.owners.dtype)))[0])
            x, said = (key, label(key)) if category.startswith("Comp") else (float(size), str(size))
            text = f"{opening} {label(keys)}s {self._verb(hop)} {_SIGNS[sign]} {said} {label(hop.type)}s ?"
            return text, (_step("SelectAll", keys, *hop), _step("Compare", sign, x), *ending)
        source, hop, target = self.draw.edge()
        start, text = (
            _step("Select", source, *hop),
            f"{label(hop.type)}s {self._verb(hop)} {label(source)}",
        )
        if category == cqa.SIMPLE:
            return f"Which {text} ?", (start,)
        if category == cqa.VERIFICATION:
            checked = self.random.choice([target, self.draw.edge(hop.relation)[2]])
            return f"Is {label(checked)} among {text} ?", (start, _step("Bool", checked))
        link, name = self.random.choice([("or", "Union"), ("and", "Inter"), ("but not", "Diff")])
        peer = self.draw.peer(source, hop.relation)
        return f"Which {text} {link} {label(peer)} ?", (start, _step(name, peer, *hop))

    def row(self) -> dict[str, str]:
        category, kb = self.random.choices(list(_SHARES), list(_SHARES.values()))[0], self.kb
        while True:
            with suppress(NoLuck):
                text, program = self._worded(category)
                result = execute(self.graph, program)
                if 0 < len(result) <= MAX_ANSWER and (result.is_set or result.value):
                    break
        first, relation, type_ = program[0].args
        is_table, cells = program[0].definition is ACTIONS["SelectAll"], result.rows()[0]
        others = [action.args[is_table] for action in program[1:] if action.args]
        return {
            "state": category,
            "context_utterance": text,
            "context_entities": "|".join(kb.id(e) for e in [first, *others][is_table:] if isinstance(e, int)),
            "context_relations": kb.id(kb.relation_node(relation)),
            "context_types": "|".join(map(kb.id, [first, type_][not is_table :])),
            "context_ints": "|".join(f"{x:.0f}" for x in others if isinstance(x, float)),
            "response_entities": "|".join(map(kb.id, result.nodes.tolist())) if result.is_set else "",
            "response_ints": str(cells[0]) if result.is_number else "",
            "response_bools": "|".join("yes" if holds else "no" for holds in cells if result.is_booleans),
        }

    def write(self, folder: Path, count: int) -> None:
        for number, start in enumerate(range(0, count, FOLDER)):
            # A folder draws on few tables: building a new one for each question would take hours.
            self.tables = self.random.sample(self.all_tables, TABLES)
            rows = [self.row() for _ in range(min(FOLDER, count - start))]
            (folder / f"QA_{number}").mkdir(parents=True)
            for field in rows[0]:
                (folder / f"QA_{number}" / f"QA_{number}_{field}.txt").write_text(
                    "".join(row[field] + "\n" for row in rows)
                )


def write(out: Path, scale: float, seed: int) -> None:
    write_kb(out / "kb", scale, seed)
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        questions = Questions(import_kb(out / "kb", Path(scratch, "store")), seed)
        for split, count in (("valid", 1_000), ("test", 1_000), ("train", int(QUESTIONS * scale))):
            questions.write(out / "questions" / split, count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="of the official size")
    parser.add_argument("--seed", type=int, default=0)
    write(**vars(parser.parse_args()))
