"""Teaching: from a question and its answer to a lesson that harms no other answer.

A wrong answer has programs too, which are right by luck. So a lesson holds for similar questions
only if its program accounts for the question, and if it turns none of its neighbours wrong.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from metakbqa.algorithms.search import search, widths_up_to
from metakbqa.answering import evaluation
from metakbqa.answering.answer import Answer
from metakbqa.answering.answerer import Answerer
from metakbqa.data.question import Question
from metakbqa.data.records import read_answer
from metakbqa.envs.language.definitions import Program, Role
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.lexing import quote
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.rewards import Gold, is_right
from metakbqa.kb.errors import InputError
from metakbqa.model.tasks import tasks_of
from metakbqa.retrieval.lessons import Lesson

if TYPE_CHECKING:
    from metakbqa.retrieval.pool import Pool

WIDEST = 256  # the beam for a lesson, where the run's own is narrower
NEIGHBOURS, FEWEST_NEIGHBOURS, ALL_NEIGHBOURS = 24, 4, 1_200  # for one lesson, each of many, and a file's
Answering = Callable[[Sequence[Question], "Pool", bool, bool], Iterator[Answer]]  # also `link` and `copies`


class Outcome(NamedTuple):
    """What became of a question: its lesson, or why it taught nothing."""

    question: Question
    lesson: Lesson | None
    refusal: str = ""


def with_answer(syntax: Syntax, graph: Graph, question: Question) -> tuple[Question, Program | None]:
    """The question with its program's answer if it has none, and that program if it gives the answer."""
    if question.program is None:
        return question, None
    try:
        result = execute(graph, program := syntax.parse(question.program))
    except InputError as error:
        if question.answer is None:
            raise InputError(f"{question.where}: " * bool(question.where) + str(error)) from None
        return question, None  # a data set's own programs may be in another language
    if question.answer is not None:
        return question, program if is_right(
            result, Gold(syntax.index, question.answer, question.ordered)
        ) else None
    if (answer := read_answer(result.value, "")) is None:
        raise InputError(f"{question.where}: " * bool(question.where) + "its program gives no answer")
    return msgspec.structs.replace(question, answer=answer, ordered=result.table.shape.ordered), program


def _relations(program: Program) -> list[int]:
    return [relation & ~1 for action in program for relation in action.relations]


def _says_nothing(result: Result) -> bool:
    """An empty set, a count of 0 and a "no" are what almost any program gives."""
    return not any(cell for row in result.rows(limit=2) for cell in row)


def _contradiction(graph: Graph, program: Program, prior: Answer) -> str | None:
    """How a program departs from what the question says, where `prior` was sure of its reading."""
    kb, ours, theirs = graph.kb, _relations(program), _relations(prior.actions)
    asked = {relation.value for relation in prior.attempt.problem.relations if relation.end}
    if dropped := asked.intersection(theirs).difference(ours):
        name = kb.label(kb.relation_node(min(dropped)))
        return f"its program does without {name!r}, which the question asks for"
    if not asked.issuperset(theirs):  # the run guessed at a relation, and the lesson may know better
        return None
    if added := set(ours).difference(theirs, asked):
        name = kb.label(kb.relation_node(min(added)))
        return f"its program needs {name!r}, which the question does not mention"
    mentions = [
        {v for a in p for v in a.arguments(Role.ENTITY, Role.COUNT, Role.VALUE)}
        for p in (program, prior.actions)
    ]
    if len(ours) > len(theirs) and set(ours) <= set(theirs) and mentions[0] <= mentions[1]:
        return "its program takes a further step, and nothing in the question asks for one"
    return None


class Teacher:
    def __init__(self, answerer: Answerer, pool: "Pool", answering: Answering) -> None:
        self._answerer, self._pool, self._answering = answerer, pool, answering
        self._linker, self._graph, self._syntax = pool.linker, answerer.graph, Syntax(answerer.graph)

    def _is_right(self, answer: Answer) -> bool:
        return not answer.reason and evaluation.score(self._linker, answer.attempt) == 1

    def _programs(self, question: Question, typed: Program | None, prior: Answer) -> list[Program]:
        if typed or evaluation.score(self._linker, prior.attempt) == 1:
            return [typed or prior.attempt.readings[0].program]
        tasks = tasks_of(self._answerer.describer, [self._linker.pose(question)])
        widths = widths_up_to(max(WIDEST, self._pool.settings.search.width))
        if missing := self._linker.gold(question).missing:
            raise InputError(f"the KB has no {missing[0]!r}")
        return search(self._answerer.programmer, self._graph, tasks, widths)[0]

    def _stated(self, question: Question, refusal: str) -> Program:
        """A program that only names the answer."""
        gold, answer = self._linker.gold(question), question.answer
        texts = (
            [f"Number({answer})"]
            if isinstance(answer, int | float)
            else [f"Number({name})" for name in (gold.names or [])[:1]]
        )
        for text in (
            f"Find({'|'.join(quote(self._graph.kb.id(node)) for node in gold.nodes.tolist())})",
            *texts,
        ):
            with suppress(InputError):
                if is_right(execute(self._graph, program := self._syntax.parse(text)), gold):
                    return program
        raise InputError(refusal)

    def _limit(self, program: Program, prior: Answer, typed: bool) -> str | None:
        """Why a lesson cannot be trusted beyond its own question."""
        if program == prior.actions:
            return None
        if prior.attempt.question.relations is not None:  # annotations leave no room for luck
            return None
        was_open = prior.reason and any(reading.program == program for reading in prior.attempt.readings)
        if not typed and not was_open and _says_nothing(execute(self._graph, program)):
            return "too many programs give this answer to tell which one is meant"
        return None if prior.reason else _contradiction(self._graph, program, prior)

    def _is_learned(self, lesson: Lesson) -> bool:
        """Whether adapting to it makes the programmer write its program."""
        alone = self._pool.with_lessons([msgspec.structs.replace(lesson, limit="on trial")])
        return next(self._answering([lesson.question], alone, False, True)).attempt.lesson is not None

    def _draft(self, number: int, question: Question, typed: Program | None, prior: Answer) -> Lesson:
        def lesson(programs: Sequence[Program], limit: str | None) -> Lesson:
            texts = list(map(self._syntax.format, programs))
            return Lesson(number, msgspec.json.decode(question.line()), texts, limit)

        cause = "it found no program that works that answer out"
        if programs := self._programs(question, typed, prior):
            draft = lesson(programs, self._limit(programs[0], prior, bool(typed)))
            if prior.attempt.writes(programs[0]) or self._is_learned(draft):
                return draft
            cause = "its program is beyond those that can be learned"
        if not self._is_learned(draft := lesson([self._stated(question, cause)], cause)):
            raise InputError(cause)
        return draft

    def _neighbours(self, drafts: Sequence[Lesson], pool: "Pool") -> dict[Question, list[Lesson]]:
        """The given questions nearest to the drafts, but for those that have a lesson themselves."""
        size = min(NEIGHBOURS, max(FEWEST_NEIGHBOURS, ALL_NEIGHBOURS // len(drafts)))
        bare, near = pool.with_lessons([]), dict[Question, list[Lesson]]()
        found = bare.nearest([draft.question for draft in drafts], size)
        for draft, indices in zip(drafts, found.tolist(), strict=True):
            for question in (bare.question(index) for index in indices if index >= 0):
                if pool.lesson_for(question) is None and question.answer is not None:
                    near.setdefault(question, []).append(draft)
        return near

    def _reached(self, trial: "Pool", questions: Sequence[Question], link: bool) -> list[Question]:
        """Those that retrieve a lesson. Even one too faint to teach takes another question's place."""
        if not questions:
            return []
        views = [(question.raw() if link else question).unanswered() for question in questions]
        indices, _ = trial.support(questions, self._linker.ground_all(views), False)
        return list(compress(questions, map(any, (indices >= 0) & (indices < trial.added))))

    def _harmed(self, trial: "Pool", questions: Sequence[Question]) -> list[Answer]:
        """The wrong answers that the trial gives where they were right, from raw text or from annotations."""
        harmed = []
        for link in (True, False):
            viewed = self._reached(trial, [q for q in questions if link or q != q.raw()], link)
            wrong = [
                answer for answer in self._answering(viewed, trial, link, False) if not self._is_right(answer)
            ]
            before = self._answering([answer.attempt.question for answer in wrong], self._pool, link, False)
            harmed += [
                answer for answer, earlier in zip(wrong, before, strict=True) if self._is_right(earlier)
            ]
        return harmed

    def _tried(self, drafts: Sequence[Lesson]) -> dict[int, Lesson]:
        """Limits the draft that is nearest to each harmed neighbour, until none is harmed."""
        lessons = {draft.id: draft for draft in drafts}
        trial = self._pool.with_lessons([*self._pool.taught, *drafts])
        general = [draft for draft in trial.general if draft.id in lessons]
        near = self._neighbours(general, trial) if general else {}
        watched = list(near)
        while harmed := self._harmed(trial, watched):
            for answer in harmed:
                attempt = answer.attempt
                supporting = [trial.general[at] for at in attempt.support.tolist() if 0 <= at < trial.added]
                suspects = [
                    d
                    for d in (*supporting, *near[attempt.question])
                    if d.id in lessons and d in trial.general
                ]
                for suspect in suspects[:1]:
                    limit = f"it would turn right answers wrong, as for {attempt.question.question!r}"
                    lessons[suspect.id] = msgspec.structs.replace(
                        suspect, limit=lessons[suspect.id].limit or limit
                    )
            previous, trial = trial, self._pool.with_lessons([*self._pool.taught, *lessons.values()])
            watched = [answer.attempt.question for answer in harmed if trial.added < previous.added]
        return lessons

    def teach(self, questions: Sequence[Question], ids: Sequence[int]) -> list[Outcome]:
        """An outcome for each question, in order. Nothing is stored."""
        outcomes, answered = {}, {}
        for number, question in zip(ids, questions, strict=True):
            try:
                answered[number] = with_answer(self._syntax, self._graph, question)
            except InputError as error:
                outcomes[number] = Outcome(question, None, str(error).removeprefix(f"{question.where}: "))
        priors = self._answering([question for question, _ in answered.values()], self._pool, False, False)
        drafts = []
        for (number, (question, typed)), prior in zip(answered.items(), priors, strict=True):
            try:
                drafts.append(self._draft(number, question, typed, prior))
            except InputError as error:
                outcomes[number] = Outcome(question, None, str(error))
        outcomes |= {
            number: Outcome(answered[number][0], lesson) for number, lesson in self._tried(drafts).items()
        }
        return [outcomes[number] for number in ids]
