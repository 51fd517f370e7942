"""Fits the choice among readings and the confidence, on graphs that the weights have never seen."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from metakbqa.answering.answerer import Answerer
from metakbqa.answering.calibration import Judged, chosen, fit_calibration
from metakbqa.answering.confidence import Calibration, Reading
from metakbqa.config import Settings
from metakbqa.data.question import Question
from metakbqa.data.records import read_answer
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.rewards import Gold, is_right
from metakbqa.kb.labels import LabelIndex
from metakbqa.model.programmer import Programmer
from metakbqa.model.tasks import tasks_of
from metakbqa.training.unanswerable import without_something
from scripts.base import corpus, world

SPOILED, STRANGERS = (
    0.16,
    0.05,
)  # of the questions are also asked with something taken away, or of another graph
Case = tuple[str, Gold | None, Program | None]


def held_out(data: Path) -> Iterator[tuple[str, Graph, list[Case]]]:
    for graph, own in corpus.databases(data, held_out=True).values():
        yield "spider", graph, [(example.question, example.gold, example.program) for example in own]
    for name in filter(corpus.is_held_out, world.names()):
        index, cases = LabelIndex((graph := world.graph_of(name)).kb), list[Case]()
        for text, program in world.questions_of(name, graph):
            answer = read_answer(execute(graph, program).value, "") if program else None
            cases.append((text, None if answer is None else Gold(index, answer), program))
        yield "worlds", graph, cases


def _is_right(reading: Reading, gold: Gold | None, program: Program | None) -> bool:
    """An empty answer is right by luck so often that it counts only from the question's own program."""
    if reading.result is None or gold is None or not is_right(reading.result, gold):
        return False
    return reading.program == program or len(reading.result.table.members) > 0


def judge(programmer: Programmer, data: Path) -> Iterator[tuple[str, Judged]]:
    graphs, random = list(held_out(data)), Random(0)
    for source, graph, cases in graphs:
        answerer = Answerer(programmer, graph, Settings())
        attempts = list(answerer.attempts([Question(text) for text, _, _ in cases]))
        for attempt, (_, gold, program) in zip(attempts, cases, strict=True):
            yield (
                source,
                Judged(attempt, [_is_right(r, gold, program) for r in attempt.readings], gold is not None),
            )
        others = [text for _, other, theirs in graphs if other is not graph for text, _, _ in theirs]
        problems = [
            answerer.linker.ground(Question(t))
            for t in random.sample(others, int(STRANGERS * len(cases)) + 1)
        ]
        for attempt, (_, _, program) in zip(attempts, cases, strict=True):
            if program and random.random() < SPOILED:
                problems += filter(None, [without_something(graph, attempt.problem, program, random)])
        for attempt in answerer.solve(
            [Question(problem.text) for problem in problems], tasks_of(answerer.describer, problems)
        ):
            yield source, Judged.lacking(attempt)


def calibrate(judged: Sequence[tuple[str, Judged]]) -> Calibration:
    return fit_calibration([each for _, each in judged], Calibration(), 0.5)


def figures(
    judged: Sequence[tuple[str, Judged]], calibration: Calibration, threshold: float
) -> Iterator[dict[str, object]]:
    for source in dict.fromkeys(source for source, _ in judged):
        signs, right = chosen(own := [j for name, j in judged if name == source], calibration)
        chances, answerable = (
            np.array(list(map(calibration.chance, signs))),
            np.array([j.answerable for j in own]),
        )
        shares = {
            "right with --guess": right[answerable],
            "right of those given": right[chances >= threshold],
            "answered of the answerable": (chances >= threshold)[answerable],
            "right of the sure": right[chances >= 0.9],
        }
        yield {"held out": source, "questions": len(own)} | {
            k: round(100 * v.mean(), 1) for k, v in shares.items()
        }
