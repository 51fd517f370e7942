"""Teaching: from a question and its answer to a lesson that harms no other answer.

A wrong answer has programs too, which are right by luck. So a lesson holds for similar questions
only if its program accounts for the question, and if it turns none of its neighbours wrong.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from metakbqa.answering import evaluation
from metakbqa.answering.answer import Answer
from metakbqa.data.question import Question
from metakbqa.data.records import read_answer
from metakbqa.envs.actions import Arg, Program
from metakbqa.envs.executor import execute, value
from metakbqa.envs.moves import Node
from metakbqa.envs.problem import CONFIDENT
from metakbqa.envs.rewards import gold_of, is_right
from metakbqa.envs.state import Phase
from metakbqa.envs.syntax import Syntax
from metakbqa.kb.errors import InputError
from metakbqa.linking.doubts import Doubts
from metakbqa.linking.learning import Example
from metakbqa.linking.linker import Hints
from metakbqa.retrieval.lessons import Hint, Lesson
from metakbqa.retrieval.pool import Pool
from metakbqa.retrieval.retriever import Retriever, profile
from metakbqa.study import Study, narrow, study

NEIGHBOURS, FEWEST_NEIGHBOURS, ALL_NEIGHBOURS = 48, 6, 2_400  # for one lesson, each of many, and a file's
Answering = Callable[[Pool, Sequence[Question], bool], Iterator[Answer]]  # and whether from the raw text


class Outcome(NamedTuple):
    """What became of a question: its lesson, or why it taught nothing."""

    question: Question
    lesson: Lesson | None
    refusal: str = ""


def _arguments(program: Program, *kinds: Arg) -> set[int]:
    return {
        arg
        for definition, args in program
        for kind, arg in zip(definition.args, args, strict=True)
        if kind in kinds
    }


def _relations(program: Program) -> set[int]:
    return {relation & ~1 for relation in _arguments(program, Arg.RELATION, Arg.ATTRIBUTE)}


def _says_nothing(end: Node) -> bool:
    """An empty set, a count of 0 and a "no" are what almost any program gives."""
    state = end.state
    return not any(state.booleans) if state.phase is Phase.BOOLEANS else not len(state.members)


def _contradiction(end: Node, prior: Node) -> str | None:
    """How a program departs from what the question says, where `prior` read every word of it."""
    kb, ours, theirs = end.tree.kb, _relations(end.program), _relations(prior.program)
    asked = {relation.value for relation in prior.tree.problem.relations if relation.score >= CONFIDENT}
    if dropped := (asked & theirs) - ours:
        name = kb.label(kb.relation_node(min(dropped)))
        return f"its program does without {name!r}, which the question asks for"
    if added := ours - theirs - asked:
        name = kb.label(kb.relation_node(min(added)))
        return f"its program needs {name!r}, which the question does not mention"
    programs = end.program, prior.program
    mentions = [_arguments(program, Arg.ENTITY, Arg.COUNT, Arg.VALUE) for program in programs]
    steps = [sum(bool(_relations((action,))) for action in program) for program in programs]
    if steps[0] > steps[1] and ours <= theirs and mentions[0] <= mentions[1]:
        return "its program takes a further step, and nothing in the question asks for one"
    return None


class Teacher:
    def __init__(self, pool: Pool, answering: Answering, doubts: Doubts) -> None:
        self._pool, self._answering, self._doubts = pool, answering, doubts
        self._linker, self._syntax = pool.linker, Syntax(pool.linker.kb)

    def _is_right(self, answer: Answer) -> bool:
        return not answer.reason and evaluation.score(self._linker, answer.attempt) == 1

    def _typed(self, question: Question) -> tuple[Question, Program | None]:
        """The question with an answer, and its own program if that gives the answer."""
        if question.program is None:
            return question, None
        kb = self._linker.kb
        try:
            program = self._syntax.parse(question.program)
            state = execute(self._linker.graph, program)
        except InputError:
            if question.answer is None:
                raise
            return question, None  # a data set's own programs may be in another language
        if question.answer is not None:
            fits = is_right(kb, state, gold_of(self._linker.index, question.answer))
            return question, program if fits else None
        if (answer := read_answer(value(kb, state), "")) is None:
            raise InputError("its program gives no answer")
        return msgspec.structs.replace(question, answer=answer), program

    def _study(self, question: Question, program: Program | None) -> Study:
        if program is None:
            return study(self._linker, question, self._pool.settings.search, insist=True)
        types = frozenset(self._linker.kb.types.keys() & _arguments(program, Arg.TYPE))
        hints = Hints(frozenset(_relations(program)), types)
        return narrow(self._linker, question, None, [program], hints, insist=True)

    def _limit(self, end: Node, prior: Answer, typed: bool) -> str | None:
        """Why a lesson that corrects `prior` cannot be trusted beyond its own question."""
        if prior.attempt.question.relations is not None:  # annotations leave no room for luck
            return None
        if not typed and _says_nothing(end):
            return "too many programs give this answer to tell which one is meant"
        read = prior.attempt.end if (prior.confidence or 0) >= CONFIDENT else None
        if read is None or self._doubts.unknown_words(prior.attempt.question, read):
            return None
        return _contradiction(end, read)

    def _draft(self, number: int, question: Question, typed: Program | None, prior: Answer) -> Lesson:
        linker, kb, read = self._linker, self._linker.kb, prior.attempt.end
        known = read is not None and self._is_right(prior) and typed in (None, read.program)
        found = self._study(question, read.program if read and known else typed)
        if not found.ends and not typed and not known:
            missing = gold.missing if (gold := found.tree.problem.gold) and gold.number is None else ()
            raise InputError(f"the KB has no {missing[0]!r}" if missing else "no program gives that answer")
        if found.ends:
            end, programs = found.ends[0], found.programs
            limit = None if known else self._limit(end, prior, bool(typed))
        else:
            programs = [typed or (read.program if read else ())]
            end, limit = found.tree.force(programs[0]), "its program is beyond those that can be learned"
        example = Example.solved(question, end)
        needs_hint = not known or bool(prior.attempt.problem.taught)
        hint = Hint(
            example.wording(linker, as_linked=True).tolist() if needs_hint else [],
            sorted(kb.id(kb.relation_node(relation)) for relation in example.hints.relations),
            sorted(map(kb.id, example.hints.types)),
        )
        record, texts = msgspec.json.decode(question.line()), list(map(self._syntax.format, programs))
        return Lesson(number, record, texts, profile(kb, question, found.tree.problem), hint, limit)

    def _neighbours(self, drafts: Sequence[Lesson], pool: Pool) -> dict[Question, list[Lesson]]:
        """The prepared questions nearest to the drafts, but for those that have a lesson themselves."""
        size = min(NEIGHBOURS, max(FEWEST_NEIGHBOURS, ALL_NEIGHBOURS // len(drafts)))
        bare, near = pool.with_lessons([]), dict[Question, list[Lesson]]()
        settings = msgspec.structs.replace(pool.settings.retriever, neighbours=size, by="both")
        found, _ = Retriever(bare.profiles, bare.vectors, settings).support(
            [d.profile for d in drafts], copies=False
        )
        for draft, indices in zip(drafts, found.tolist(), strict=True):
            for question in (bare.question(index) for index in indices if index >= 0):
                if pool.lesson_for(question) is None:
                    near.setdefault(question, []).append(draft)
        return near

    def _harmed(self, trial: Pool, questions: Sequence[Question]) -> list[Answer]:
        """The wrong answers that the trial gives where they were right, from raw text or from annotations."""
        harmed = []
        for link in (True, False):
            viewed = [question for question in questions if link or question != question.raw()]
            wrong = [answer for answer in self._answering(trial, viewed, link) if not self._is_right(answer)]
            before = self._answering(self._pool, [answer.attempt.question for answer in wrong], link)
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
                hinting = [
                    d for d in trial.general if d.hint.grams and set(d.hint.grams) == attempt.problem.taught
                ]
                supporting = [trial.general[at] for at in attempt.support.tolist() if 0 <= at < trial.added]
                suspects = [
                    d
                    for d in (*hinting, *supporting, *near[attempt.question])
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
                answered[number] = self._typed(question)
            except InputError as error:
                outcomes[number] = Outcome(question, None, str(error))
        priors = self._answering(self._pool, [question for question, _ in answered.values()], False)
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
