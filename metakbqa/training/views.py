"""What training learns from: each question's buffer of rewarded programs, and several views of it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from metakbqa.algorithms.search import search, widths_up_to
from metakbqa.answering.answerer import Answerer
from metakbqa.data.question import Question, with_wrong_annotation
from metakbqa.envs.grammar import Grammar
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array
from metakbqa.model.programmer import Programmer
from metakbqa.model.tasks import Task, tasks_of, trajectories
from metakbqa.system.progress import track
from metakbqa.training.unanswerable import suspects, without_something

FIRST_SEARCHED = 250  # questions. Each round takes three times as many, as a better policy searches faster.
SEARCHED_AGAIN = 4_000  # in each round, beside those without a program
UNANSWERABLE = 0.2  # of the raw questions are also learned with something taken away
CHUNK = 256
Buffer = list[list[Program]]  # for each question, the best first


@dataclass(frozen=True, eq=False)
class Views:
    tasks: list[Task]
    origins: Array  # the training question behind each
    odds: Array  # cumulative

    def draw(self, size: int, random: np.random.Generator) -> Array:
        return np.asarray(self.odds.searchsorted(random.random(size) * self.odds[-1]))


class Questions:
    """The training questions. The features of each view of one are worked out once."""

    def __init__(self, answerer: Answerer, questions: Sequence[Question]) -> None:
        self.questions, self._answerer, self._settings = questions, answerer, answerer.settings
        self._linker, self._graph = answerer.linker, answerer.graph
        self._tasks: dict[Hashable, Task] = {}

    def _described(self, problems: dict[Hashable, Problem]) -> None:
        self._tasks.update(
            zip(problems, tasks_of(self._answerer.describer, list(problems.values())), strict=True)
        )

    def _posed(self, wanted: dict[Hashable, Question]) -> list[Task]:
        fresh = {key: question for key, question in wanted.items() if key not in self._tasks}
        self._described(dict(zip(fresh, self._linker.pose_all(list(fresh.values())), strict=True)))
        return [self._tasks[key] for key in wanted]

    def search(self, policy: Programmer, buffer: Buffer, round_: int) -> Buffer:
        """What the policy finds now replaces what it found earlier. The last round takes every question."""
        last = round_ == self._settings.search.rounds - 1
        buffer = buffer + [[]] * ((len(self.questions) if last else FIRST_SEARCHED * 3**round_) - len(buffer))
        buffer, widths = buffer[: len(self.questions)], widths_up_to(self._settings.search.width)
        wanted = [at for at, programs in enumerate(buffer) if at < SEARCHED_AGAIN or not programs]
        chunks = [wanted[first : first + CHUNK] for first in range(0, len(wanted), CHUNK)]
        for chunk in track(chunks, f"search {round_ + 1}", len(chunks)):
            tasks = self._posed({("given", at): self.questions[at] for at in chunk})
            for at, found in zip(chunk, search(policy, self._graph, tasks, widths), strict=True):
                buffer[at] = found or buffer[at]
        return buffer

    def _wordings(self, at: int) -> dict[Hashable, Question]:
        """The question as it is given; and if that has annotations, without them and with a wrong one."""
        question, train, random = (
            self.questions[at],
            self._settings.train,
            Random(f"{self._settings.seed} {at}"),
        )
        views: dict[Hashable, Question] = {("given", at): question}
        if question.relations is not None and at < train.linked:
            views["raw", at] = question.raw()
        if question.relations is not None and random.random() < train.noisy_share:
            views["noisy", at] = with_wrong_annotation(question, random.choice(self.questions), random)
        return views

    def _lacking(self, solved: Sequence[tuple[int, Task]], buffer: Buffer) -> list[tuple[int, Task]]:
        problems: dict[Hashable, Problem] = {}
        origins: dict[Hashable, tuple[int, Task]] = {}
        for at, task in solved:
            random = Random(f"{self._settings.seed} {at} lacking")
            if (
                not task.problem.is_annotated
                and random.random() < UNANSWERABLE
                and (problem := without_something(self._graph, task.problem, buffer[at][0], random))
            ):
                problems[key := ("lacking", at, buffer[at][0])], origins[key] = problem, (at, task)
        self._described({key: problem for key, problem in problems.items() if key not in self._tasks})
        return [
            (at, replace(self._tasks[key], suspects=suspects(self._tasks[key].features, whole.features)))
            for key, (at, whole) in origins.items()
        ]

    def views(self, buffer: Buffer) -> Views:
        solved, found = [at for at, programs in enumerate(buffer) if programs], list[tuple[int, Task]]()
        chunks = [solved[first : first + CHUNK] for first in range(0, len(solved), CHUNK)]
        for chunk in track(chunks, "views", len(chunks)):
            wordings = [(at, self._wordings(at)) for at in chunk]
            tasks = self._posed({key: question for _, own in wordings for key, question in own.items()})
            taught = [
                (at, replace(task, buffer=own))
                for at, task in zip((at for at, own in wordings for _ in own), tasks, strict=True)
                if (own := trajectories(Grammar(self._graph, task.problem), buffer[at]))
            ]
            found += taught + self._lacking(taught, buffer)
        # Small categories are drawn more often than their share, as the macro score weighs them.
        sizes = Counter(categories := [self.questions[at].category for at, _ in found])
        odds = np.cumsum([sizes[category] ** -0.5 for category in categories])
        return Views([task for _, task in found], np.array([at for at, _ in found]), odds)
