"""A programmer on a KB, be it the base model or a trained run: ask it, score it, teach it."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from metakbqa import config
from metakbqa.answering import declining, evaluation
from metakbqa.answering.answer import Answer
from metakbqa.answering.answerer import Answerer
from metakbqa.answering.display import NO_VALUES, json_line
from metakbqa.answering.evaluation import Report
from metakbqa.answering.folder import WEIGHTS, PathLike, RunFolder, answering_settings
from metakbqa.answering.lesson_weights import taught
from metakbqa.answering.suggestions import Suggestion, sampled, suggestions
from metakbqa.answering.teaching import Outcome, Teacher, with_answer
from metakbqa.data.question import Question
from metakbqa.data.records import from_mapping
from metakbqa.data.splits import Data, Splits, need_answers
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.kb.atomic import atomic_file
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import BUILT_IN, Source, open_kb
from metakbqa.linking.audit import audit, report
from metakbqa.model.programmer import BASE, load_programmer
from metakbqa.retrieval.lessons import Lesson, LessonFile, locked_lessons, read_lessons
from metakbqa.system import runtime
from metakbqa.system.outputs import check_output, holds_records
from metakbqa.system.process import one_thread, rare_collections
from metakbqa.system.progress import track

if TYPE_CHECKING:
    from metakbqa.retrieval.pool import Pool

log = logging.getLogger("metakbqa")
_ADJUSTABLE = ("device", "adapt.", "retriever.", "decode.", "search.")


class Run:
    """What `metakbqa.train` returns and `metakbqa.load` opens. The base model has no folder, and no pool."""

    def __init__(
        self, folder: RunFolder | None, kb: Source = None, settings: Mapping[str, Any] | None = None
    ) -> None:
        self._folder, self.path = folder, folder.path if folder else None
        self.settings = answering_settings(config.Settings(), folder, settings, _ADJUSTABLE)
        self.kb = folder.open_kb() if folder and kb is None else open_kb(kb)
        self.graph = Graph(self.kb)
        self.syntax = Syntax(self.graph)
        self.programmer = load_programmer(folder / WEIGHTS if folder else BASE)
        self.programmer.to(runtime.choose_device(self.settings.device))
        self.answerer = Answerer(self.programmer, self.graph, self.settings)
        self._linker, self.inputs = self.answerer.linker, [self.path, self.kb.path, kb or BUILT_IN, BASE]
        self.pool: Pool | None = None
        if folder:
            from metakbqa.retrieval.pool import open_pool  # the retriever's compiler is slow to import

            self.pool = open_pool(folder.path, self._linker, self.settings).with_lessons(
                read_lessons(folder.path)
            )
            self.inputs += [folder.locate("kb"), folder.locate("data")]

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r}: {self._note})" if self.path else f"Run({self._note})"

    @property
    def _note(self) -> str:
        if self._folder is None or self.pool is None:
            return "the base model, without examples from this KB"
        generated = "; generated questions" if self._folder["generated"] else ""
        return f"{self._folder['trained']:,} trained, {len(self.pool):,} retrievable{generated}"

    @property
    def report(self) -> Report | None:
        """The scores at the end of training, if there was a split to report on."""
        return Report(**self._folder["report"]) if self._folder and self._folder["report"] else None

    @cached_property
    def _after_lessons(self) -> Answerer | None:
        return taught(self.answerer, self._taught)

    def _answers(
        self,
        questions: Sequence[Question],
        pool: "Pool | None",
        link: bool,
        copies: bool,
        guess: bool = False,
    ) -> Iterator[Answer]:
        calibration, after_lessons = self.answerer.calibration, self._after_lessons if pool else None
        for attempt in self.answerer.attempts(questions, pool, link, copies, after_lessons):
            confidence = calibration.chance(attempt.signs) if attempt.lesson is None else 1.0
            is_annotated = attempt.question.relations is not None and not link  # so it has a program
            reason = declining.reason(
                attempt, is_annotated or confidence >= self.settings.decode.confidence, guess
            )
            yield Answer(attempt, None if reason else confidence, reason, pool, self.graph, self.syntax)

    def ask(self, question: str, adapt: bool = True, guess: bool = False) -> Answer:
        """With `guess`, it answers with its best program even where it would decline."""
        return next(
            self._answers([Question(question.strip())], self.pool if adapt else None, False, True, guess)
        )

    def predict(
        self, data: Data, adapt: bool = True, link: bool = False, progress: bool = False, guess: bool = False
    ) -> Iterator[Answer]:
        """An answer for each question, in order. A folder of splits gives its test split, else valid."""
        questions = Splits(data).read("test", "valid")
        questions = [
            q if q.id is not None else msgspec.structs.replace(q, id=at) for at, q in enumerate(questions)
        ]
        if not link:
            audit(self._linker.index, questions, answers=False)
        answers = self._answers(questions, self.pool if adapt else None, link, True, guess)
        return track(answers, "predict", len(questions), progress)

    def _own_data(self) -> Path:
        if self._folder is None:
            raise InputError("the base model has no questions of its own: pass --data")
        data = self._folder / "data" if (self._folder / "data").exists() else self._folder.locate("data")
        if data is None or not data.exists():
            raise InputError(
                f"the questions of {self.path} are {f'gone from {data}' if data else 'not stored'}: "
                "pass --data"
            )
        return data

    def evaluate(
        self,
        data: Data | None = None,
        adapt: bool = True,
        link: bool = False,
        errors: PathLike | None = None,
        progress: bool = False,
        overwrite: bool = False,
        guess: bool = False,
    ) -> Report:
        """Scores the test split, else valid, of `data` or of the run's own. `errors` gets the misses."""
        generated = data is None and self._folder is not None and self._folder["generated"]
        data = self._own_data() if data is None else data
        rank, size = runtime.place()
        misses_at = Path(f"{errors}{f'.{rank}' * (size > 1)}").expanduser() if errors else None
        if misses_at:
            earlier = holds_records(misses_at, {"question", "gold", "predicted", "runners_up"})
            check_output(misses_at, [*self.inputs, data], overwrite, earlier)
        questions = [with_answer(self.syntax, self.graph, q)[0] for q in Splits(data).read("test", "valid")]
        need_answers(questions, or_null=True)
        seen = evaluation.repeated(questions, self.pool.wordings()) if self.pool else []
        report("also occur in train", [q.where or repr(q.question) for q in seen], len(questions))
        audit(self._linker.index, [question.raw() for question in questions] if link else questions)
        ours, rows = questions[runtime.share()], []
        with ExitStack() as stack:
            misses = stack.enter_context(atomic_file(misses_at)) if misses_at else None
            answers = self._answers(ours, self.pool if adapt else None, link, False, guess)
            for answer in track(answers, "evaluate", len(ours), progress and not rank):
                # The average of nothing has no answer, which may be the right one.
                is_null = answer.attempt.result is not None and answer.reason == NO_VALUES
                f1 = 0.0 if answer.reason and not is_null else evaluation.score(self._linker, answer.attempt)
                rows.append((f1, bool(answer.reason) and f1 < 1, (answer.confidence or 0) >= evaluation.SURE))
                if misses and f1 < 1 and not (answer.reason and answer.attempt.question.unanswerable):
                    misses.write(json_line(evaluation.miss(answer, f1, self.syntax)).encode() + b"\n")
        generated = generated or all(str(question.id).startswith("generated-") for question in questions)
        columns = evaluation.gathered(rows, len(questions), 3).T
        return Report.of(questions, *columns, note=self._note, in_train=len(seen), generated=generated)

    def suggest(self, data: Data, count: int = 20, progress: bool = False) -> list[Suggestion]:
        """Of these questions, those whose answers would teach the most, the best first. No answer is read."""
        if count < 1:
            raise InputError("the count of suggestions must be at least 1")
        distinct = {q.wording.words: q.unanswered() for q in reversed(Splits(data).read("train"))}
        fresh = [q for q in reversed(distinct.values()) if not (self.pool and self.pool.lesson_for(q))]
        considered = sampled(fresh)
        answers = track(
            self._answers(considered, self.pool, False, True, True), "suggest", len(considered), progress
        )
        known = [lesson.question for lesson in self.lessons]
        return suggestions(answers, known, self.programmer.encoder, count)

    @property
    def lessons(self) -> list[Lesson]:
        """What the run was taught, the oldest first."""
        return self.pool.taught if self.pool else []

    @property
    def _taught(self) -> "Pool":
        if self.pool is None:
            raise InputError("lessons are kept in a run: `metakbqa.start(kb, out)` or `pool add` makes one")
        return self.pool

    def describe(self, lesson: Lesson) -> str:
        """A lesson's id and program, and how far it holds."""
        program = next(
            (self.syntax.format(p, labels=True) for p in self._taught.parsed(lesson.programs)), "no program"
        )
        latest = self._taught.lesson_for(lesson.question)
        if latest and latest.id != lesson.id:
            return f"lesson {lesson.id}, {program}; lesson {latest.id} overrules it"
        return f"lesson {lesson.id}, {program}" + f"; for this question only: {lesson.limit}" * bool(
            lesson.limit
        )

    def _teach(
        self, earlier: Sequence[Lesson], questions: Sequence[Question], ids: Sequence[int]
    ) -> list[Outcome]:
        with rare_collections(), one_thread():
            return Teacher(
                self._after_lessons or self.answerer, self._taught.with_lessons(earlier), self._answers
            ).teach(questions, ids)

    def _store(self, file: LessonFile, lessons: Sequence[Lesson]) -> None:
        file.write(lessons)
        self.pool = self._taught.with_lessons(lessons)
        self._after_lessons = taught(self.answerer, self.pool, store=True)

    def learn(self, data: Data) -> list[Outcome]:
        """Teaches questions with their answers or programs, and says what became of each."""
        questions = Splits(data).read("train")
        need_answers([question for question in questions if question.program is None])
        audit(self._linker.index, questions, quiet=True)
        with locked_lessons(self._taught.folder.parent) as file:
            ids = range(file.last_id + 1, file.last_id + 1 + len(questions))
            outcomes = self._teach(file.lessons, questions, ids)
            if lessons := [outcome.lesson for outcome in outcomes if outcome.lesson]:
                self._store(file, [*file.lessons, *lessons])
        return outcomes

    def add(self, data: Data) -> int:
        """As `learn`, but it counts the lessons, and logs each question that taught nothing."""
        outcomes = self.learn(data)
        for question, _, refusal in outcomes:
            if refusal:
                log.warning("%s teaches nothing: %s", question.where or repr(question.question), refusal)
        return sum(outcome.lesson is not None for outcome in outcomes)

    def teach(self, question: str, answer: object = None, program: str | None = None) -> Lesson | None:
        """Teaches one question by its answer or its program. Returns the lesson, unless it taught nothing."""
        taught = self.add([from_mapping({"question": question, "answer": answer, "program": program}, "")])
        return self.lessons[-1] if taught else None

    def remove(self, *ids: int) -> None:
        """Takes lessons back."""
        with locked_lessons(self._taught.folder.parent) as file:
            if unknown := set(ids).difference(lesson.id for lesson in file.lessons):
                raise InputError(f"{self.path} has no lesson {min(unknown)}: `pool list` shows the ids")
            self._store(file, [lesson for lesson in file.lessons if lesson.id not in ids])

    def inherit(self, earlier: LessonFile) -> None:
        """Learns another run's lessons. One that no longer has a program is kept, but does nothing."""
        outcomes = self._teach(
            [], [lesson.question for lesson in earlier.lessons], [lesson.id for lesson in earlier.lessons]
        )
        lessons = [
            outcome.lesson or msgspec.structs.replace(old, programs=[], limit=outcome.refusal)
            for old, outcome in zip(earlier.lessons, outcomes, strict=True)
        ]
        with locked_lessons(self._taught.folder.parent) as file:
            file.last_id = earlier.last_id
            self._store(file, lessons)


def load(run: PathLike | None = None, kb: Source = None, settings: Mapping[str, Any] | None = None) -> Run:
    """Opens a run, or without one the base model. `kb` replaces the one that a run was trained on, and
    `settings` change how it answers."""
    return Run(None if run is None else RunFolder.finished(run), kb, settings)
