"""Prepares what training learns from: the programs, the linker, and several views of each question."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np

from metakbqa.config import Settings
from metakbqa.data.question import Question
from metakbqa.envs.actions import Program
from metakbqa.envs.problem import MAX_ENTITIES, MAX_RELATIONS, Problem
from metakbqa.kb.arrays import Array
from metakbqa.kb.errors import InputError
from metakbqa.linking import learning
from metakbqa.linking.learning import FOLDS, Example
from metakbqa.linking.linker import Knowledge, Linker
from metakbqa.model.lessons import PATHS, Lessons
from metakbqa.progress import track
from metakbqa.retrieval.retriever import Profile, Profiles, profile
from metakbqa.search import merit
from metakbqa.study import Study, explore, narrow, replay, study

log = logging.getLogger("metakbqa")
MIN_SOLVED = 0.3  # below this share, the questions are taken to be about another KB


class Solved(NamedTuple):
    question: Question
    problem: Problem
    programs: list[Program]
    example: Example | None


@dataclass(frozen=True, eq=False)
class Material:
    """Views of the training questions. The first view of each, as it was given, comes first."""

    problems: list[Problem]
    lessons: Lessons
    origins: Array  # the training question behind each view
    questions: list[Question]
    linker: Linker

    @property
    def unsolved(self) -> list[Question]:
        return [
            self.questions[at] for at in np.flatnonzero(self.lessons.sizes[: len(self.questions), PATHS] == 0)
        ]


def lessons_of(studies: Iterable[Study]) -> Lessons:
    """In batches, since a tree is far larger than its lesson."""
    taught, parts = (found.taught for found in studies), []
    while len(part := Lessons.of(islice(taught, 256))):
        parts.append(part)
    return Lessons.join(parts)


def _solve(linker: Linker, question: Question, settings: Settings) -> Solved:
    found = explore(linker, question, settings.search)
    problem = found.tree.problem
    example = Example.solved(question, found.ends[0]) if found.ends else None
    if None not in (question.entities, question.relations, question.types):
        example = Example.annotated(question, problem)
    return Solved(question, problem, found.programs, example)


def _fit_linker(linker: Linker, solved: Sequence[Solved]) -> tuple[Linker, list[Linker]]:
    """The fitted linker, and for each question one that has not seen it."""
    known = [at for at, item in enumerate(solved) if item.example]
    # The kinds of question take turns, so that a small set of raw ones is weighed in full.
    turns = {kind: iter(range(len(solved))) for kind in (False, True)}
    known.sort(key=lambda at: next(turns[solved[at].problem.linked]))
    knowledge, folds = learning.fit(linker, [example for at in known if (example := solved[at].example)])
    strangers = [linker.knowing(knowledge)] * len(solved)
    for turn, at in enumerate(known):
        strangers[at] = folds[turn % FOLDS]
    return linker.knowing(knowledge), strangers


def _reconsider(stranger: Linker, item: Solved) -> Solved:
    """Of a raw question's programs, puts first the one that the other questions make likeliest."""
    if not item.problem.linked or len(item.programs) < 2:
        return item
    ends = replay(stranger, stranger.pose(item.question, item.problem.gold, wide=True), item.programs).ends
    ends.sort(key=lambda end: -sum(map(merit, end.path())))
    return (
        item._replace(programs=[end.program for end in ends], example=Example.solved(item.question, ends[0]))
        if ends
        else item
    )


def corrupt(question: Question, other: Question, random: np.random.Generator) -> Question:
    """The question with a type missing, or with one more entity, relation or type from another."""
    field = ("types", "types", "entities", "relations", "types")[choice := random.integers(5)]
    listed, spare = sorted(getattr(question, field) or ()), getattr(other, field)
    if choice < 2 and listed:
        del listed[random.integers(len(listed))]
    elif spare and len(listed) < min(MAX_ENTITIES, MAX_RELATIONS) - 1:
        listed.append(min(spare))
    return msgspec.structs.replace(question, **{field: tuple(listed)})


def prepare(linker: Linker, questions: list[Question], settings: Settings) -> Material:
    annotated = [q for q in questions if q.entities is not None and q.relations is not None]
    if len(annotated) < len(
        questions
    ):  # knowing which words are no names spares the search many false starts
        examples = [Example.annotated(q, linker.ground(q)) for q in annotated[:10_000]]
        linker = linker.knowing(Knowledge(learning.count_words(examples)))
    solved = [_solve(linker, q, settings) for q in track(questions, "search", len(questions))]
    if (count := sum(bool(item.programs) for item in solved)) <= MIN_SOLVED * len(solved):
        first = next(item.question for item in solved if not item.programs)
        raise InputError(
            f"a program answers only {count} of {len(solved)} questions "
            f"(not {first.where or first.question}): are they about another KB?"
        )

    log.info("fitting the linker")
    fitted, strangers = _fit_linker(linker, solved)
    if any(item.problem.linked for item in solved):
        solved = list(map(_reconsider, strangers, solved))
        fitted, strangers = _fit_linker(linker, solved)

    problems, origins, random = [], [], np.random.default_rng(settings.seed)
    noisy = [
        at
        for at, item in enumerate(solved)
        if item.programs and not item.problem.linked and random.random() < settings.train.noisy_share
    ]
    raw = [at for at, item in enumerate(solved) if item.programs][: settings.train.linked]

    def view(kind: str, at: int) -> Study:
        question, problem, programs, example = solved[at]
        if kind == "given":
            if problem.linked:
                return (
                    narrow(strangers[at], question, problem.gold, programs, example.hints)
                    if example
                    else replay(fitted, fitted.pose(question), [])
                )
            return replay(linker, problem, programs)
        if kind == "noisy":
            question = corrupt(question, questions[random.integers(len(questions))], random)
            return explore(fitted, question, settings.search)
        return replay(linker, strangers[at].pose(learning.retyped(question), problem.gold), programs)

    def views() -> Iterator[Study]:
        plan = [
            (kind, at)
            for kind, chosen in (("given", range(len(solved))), ("noisy", noisy), ("raw", raw))
            for at in chosen
        ]
        for kind, at in track(plan, "lessons", len(plan)):
            found = view(kind, at)
            if kind == "given" or found.ends:
                problems.append(found.tree.problem)
                origins.append(at)
                yield found

    lessons = lessons_of(views())
    return Material(problems, lessons, np.array(origins), questions, fitted)


def prepare_pool(
    material: Material, others: Sequence[Question], settings: Settings
) -> tuple[Profiles, Lessons]:
    """The pool's profiles and first lessons: the training questions, then the others."""
    linker, count = material.linker, len(material.questions)
    ahead = others[: max(0, settings.data.prepared - count)]
    profiles = [
        profile(linker.kb, *pair) for pair in zip(material.questions, material.problems, strict=False)
    ]

    def studies() -> Iterator[Study]:
        for question in track(ahead, "search the pool", len(ahead)):
            found = study(linker, question, settings.search)
            profiles.append(profile(linker.kb, question, found.tree.problem))
            yield found

    def all_profiles() -> Iterator[Profile]:
        yield from profiles
        for question in track(others[len(ahead) :], "index the pool", len(others) - len(ahead)):
            yield profile(linker.kb, question, linker.ground(question))

    lessons = Lessons.join([material.lessons.take(np.arange(count)), lessons_of(studies())])
    return Profiles.of(all_profiles()), lessons
