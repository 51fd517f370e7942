"""The base model's training questions: Spider's train split, the model-written worlds, and generated ones.

A share of each is also made unanswerable, by taking away something that it needs or by asking another graph.
"""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from metakbqa.data.generator import worded
from metakbqa.data.question import Question, with_wrong_annotation
from metakbqa.envs.grammar import Grammar, including
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.problem import Problem
from metakbqa.envs.tokens import CONSTANTS, ENTITIES
from metakbqa.kb.arrays import Array
from metakbqa.linking.linker import Linker
from metakbqa.model.encoder import load_encoder
from metakbqa.model.features import Describer, Features
from metakbqa.model.programmer import Trajectory
from metakbqa.training.unanswerable import suspects, without_something
from scripts.base import world
from scripts.gold import spider
from scripts.gold.sql_verdicts import UNEXPLAINED

HELD_OUT = 9  # one graph in so many is never trained on
UNANSWERABLE, ANNOTATED, NOISY = 0.22, 0.3, 0.3
Written = tuple[Question, Program | None]  # without a program, it cannot be answered


class Example(NamedTuple):
    features: Features
    program: Trajectory | None
    suspects: Array  # without a program: a mask of the words that may be why


def is_held_out(name: str) -> bool:
    return zlib.crc32(name.encode()) % HELD_OUT == 0


def describer_of(graph: Graph) -> Describer:
    return Describer(Linker(graph, load_encoder().vectors), load_encoder())


def _trajectory(graph: Graph, problem: Problem, program: Program) -> tuple[Problem, Trajectory] | None:
    """A value that linking missed is added, and since nothing tells of it, its step teaches nothing."""
    if (spelled := (grammar := Grammar(graph, problem)).spell(program)) is None:
        grammar = Grammar(graph, problem := including(problem, program))
        if (spelled := grammar.spell(program)) is None:
            return None
    trajectory = Trajectory.of(grammar, spelled)
    values = (*enumerate(problem.entities, ENTITIES), *enumerate(problem.constants, CONSTANTS))
    added = [token for token, candidate in values if not candidate.fidelity]
    tiers: Array = trajectory.tiers
    for step, token in enumerate(spelled):
        if token in added:
            tiers[step] = np.arange(tiers.shape[1]) == token
    return problem, trajectory


def examples(
    graph: Graph, written: Sequence[Written], strangers: Sequence[str], random: Random
) -> list[Example]:
    describer, posed = describer_of(graph), list[tuple[Problem, Trajectory | None]]()
    for question, program in written:
        problem = describer.linker.ground(question)
        if program is None:
            posed.append((problem, None))
        elif found := _trajectory(graph, problem, program):
            posed.append(found)
            if question.relations is None and random.random() < (UNANSWERABLE if strangers else 0.05):
                posed += [(p, None) for p in [without_something(graph, problem, program, random)] if p]
    posed += [(describer.linker.ground(Question(text)), None) for text in strangers]
    made: list[Example] = []
    for at, (features, (problem, target)) in enumerate(
        zip(describer([p for p, _ in posed]), posed, strict=True)
    ):
        whole = made[-1].features if at and posed[at - 1][0].words is problem.words else None
        made.append(Example(features, target, np.zeros(0, bool) if target else suspects(features, whole)))
    return made


def databases(data: Path, held_out: bool) -> dict[str, tuple[Graph, list[spider.SpiderExample]]]:
    """Those of Spider's train split that are trained on, or the others."""
    found: dict[str, tuple[Graph, list[spider.SpiderExample]]] = {}
    for example in spider.examples(data, "train", lambda db: is_held_out(db) == held_out):
        found.setdefault(example.db, (example.graph, []))[1].append(example)
    return found


def from_spider(data: Path, held_out: bool = False) -> Iterator[Example]:
    found, random = databases(data, held_out), Random(0)
    for db, (graph, own) in found.items():
        others = [e.question for other, (_, theirs) in found.items() if other[:4] != db[:4] for e in theirs]
        written: list[Written] = [
            (Question(e.question), e.program) for e in own if e.program and e.verdict != UNEXPLAINED
        ]
        yield from examples(graph, written, random.sample(others, 1 + len(own) // 20), random)


def from_world(name: str, variant: int) -> list[Example]:
    graph, random = world.graph_of(name, variant), Random(f"{name} {variant}")
    others = random.choice([other for other in world.names() if other != name and not is_held_out(other)])
    written: list[Written] = [
        (Question(text.lower().rstrip("?.") if variant and random.random() < 0.3 else text), program)
        for text, program in world.questions_of(name, graph)
    ]
    return examples(graph, written, random.sample([text for text, _ in world.lines_of(others)], 5), random)


def generated(graph: Graph, count: int, seed: int) -> list[Example]:
    random, found = Random(seed), worded(graph, count, seed)

    def view(question: Question) -> Question:
        if random.random() > ANNOTATED or graph.kb.tables:
            return question.raw()
        return (
            with_wrong_annotation(question, random.choice(found)[0], random)
            if random.random() < NOISY
            else question
        )

    return examples(graph, [(view(question), program) for question, program in found], (), random)
