"""A trained run: ask it, score it, teach it."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from metakbqa import config, runtime
from metakbqa.answering import evaluation
from metakbqa.answering.answer import Answer
from metakbqa.answering.answerer import Answerer
from metakbqa.answering.evaluation import Report
from metakbqa.answering.teaching import Outcome, Teacher
from metakbqa.data.audit import audit, report
from metakbqa.data.question import Question
from metakbqa.data.records import from_mapping
from metakbqa.data.splits import Data, Splits, need_answers
from metakbqa.display import json_line
from metakbqa.envs.graph import Graph
from metakbqa.envs.syntax import Syntax
from metakbqa.folder import CONFIG, VERSION, RunFolder
from metakbqa.kb.atomic import atomic_file
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import BUILT_IN, Source, open_kb
from metakbqa.linking import learning
from metakbqa.linking.doubts import Doubts
from metakbqa.linking.linker import Linker
from metakbqa.model import weights
from metakbqa.outputs import check_output, holds_records
from metakbqa.process import rare_collections
from metakbqa.progress import track
from metakbqa.retrieval.lessons import Lesson, LessonFile, locked_lessons, read_lessons
from metakbqa.retrieval.pool import Pool
from metakbqa.retrieval.vectors import WordVectors

PathLike = str | os.PathLike[str]
log = logging.getLogger("metakbqa")
_ADJUSTABLE = ("device", "adapt.", "retriever.", "decode.", "search.")


class Run:
    """What `metakbqa.train` returns and `metakbqa.load` opens."""

    def __init__(
        self, folder: RunFolder, kb: Source = None, settings: Mapping[str, Any] | None = None
    ) -> None:
        for key in config.flatten(settings or {}):
            if key in config.flatten(msgspec.to_builtins(config.Settings())) and not key.startswith(
                _ADJUSTABLE
            ):
                raise InputError(f"setting {key!r} is fixed when a run is trained")
        self._folder, self.path = folder, folder.path
        self.settings = config.resolve(
            config.Settings(), folder / CONFIG, {"device": "auto", **(settings or {})}
        )
        self.kb = folder.open_kb() if kb is None else open_kb(kb)
        self.syntax = Syntax(self.kb)
        self._linker = Linker(Graph(self.kb), learning.load(folder / "linker"))
        self._doubts = Doubts(self._linker, strict=folder["generated"])
        self.programmer, self._pool_logits = weights.load(folder / "weights", self.settings)
        self.programmer.to(runtime.choose_device(self.settings.device))
        self._vectors = WordVectors.load(folder / "vectors")
        self._use(Pool(folder / "pool", self._linker, self._vectors, self.settings, read_lessons(self.path)))
        self.inputs = [self.path, self.kb.path, kb, folder.locate("kb") or BUILT_IN, folder.locate("data")]

    def _use(self, pool: Pool) -> None:
        self.pool, self.answerer = pool, Answerer(self.programmer, pool, self._pool_logits)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r}: {self._note})"

    @property
    def _note(self) -> str:
        generated = "; generated questions" if self._folder["generated"] else ""
        return f"{self._folder['trained']:,} trained, {len(self.pool):,} retrievable{generated}"

    @property
    def report(self) -> Report | None:
        """The scores at the end of training, if there was a split to report on."""
        return Report(**self._folder["report"]) if self._folder["report"] else None

    def _answers(
        self, questions: Sequence[Question], adapt: bool, link: bool, copies: bool, pool: Pool | None = None
    ) -> Iterator[Answer]:
        answerer = self.answerer if pool is None else Answerer(self.programmer, pool, self._pool_logits)
        for attempt in answerer.attempts(questions, adapt, link, copies):
            reason, confidence = None, 1.0
            if attempt.lesson is None:
                question, confidence = attempt.question, attempt.confidence(self._folder["calibration"])
                reason = self._doubts.reason(
                    question.raw() if link else question, attempt.problem, attempt.end
                )
            if attempt.end and attempt.end.state.refusal:
                reason = attempt.end.state.refusal
            if not reason and attempt.end and attempt.end.state.number is None and attempt.end.action:
                reason = "there are no values to average"
            yield Answer(attempt, None if reason else confidence, reason, answerer.pool, self.syntax)

    def ask(self, question: str, adapt: bool = True) -> Answer:
        return next(self._answers([Question(question.strip())], adapt, link=False, copies=True))

    def predict(
        self, data: Data, adapt: bool = True, link: bool = False, progress: bool = False
    ) -> Iterator[Answer]:
        """An answer for each question, in order. A folder of splits gives its test split, else valid."""
        questions = Splits(data).read("test", "valid")
        questions = [
            q if q.id is not None else msgspec.structs.replace(q, id=at) for at, q in enumerate(questions)
        ]
        if not link:
            audit(self._linker.index, questions, answers=False)
        return track(self._answers(questions, adapt, link, copies=True), "predict", len(questions), progress)

    def evaluate(
        self,
        data: Data | None = None,
        adapt: bool = True,
        link: bool = False,
        errors: PathLike | None = None,
        progress: bool = False,
        overwrite: bool = False,
    ) -> Report:
        """Scores the test split, else valid, of `data` or of the run's own. `errors` gets the misses."""
        if data is None:
            data = self._folder / "data" if (self._folder / "data").exists() else self._folder.locate("data")
            if data is None or not data.exists():
                raise InputError(
                    f"the questions of {self.path} are {f'gone from {data}' if data else 'not stored'}: "
                    "pass --data"
                )
        rank, size = runtime.place()
        misses_at = Path(f"{errors}{f'.{rank}' * (size > 1)}").expanduser() if errors else None
        if misses_at:
            earlier = holds_records(misses_at, {"question", "gold", "predicted", "runners_up"})
            check_output(misses_at, [*self.inputs, data], overwrite, earlier)
        questions = need_answers(Splits(data).read("test", "valid"))
        seen = evaluation.repeated(questions, self.pool.wordings())
        report("also occur in train", [q.where or repr(q.question) for q in seen], len(questions))
        audit(self._linker.index, [question.raw() for question in questions] if link else questions)
        ours, rows = questions[runtime.share()], []
        with ExitStack() as stack:
            misses = stack.enter_context(atomic_file(misses_at)) if misses_at else None
            for answer in track(
                self._answers(ours, adapt, link, copies=False), "evaluate", len(ours), progress and not rank
            ):
                f1 = 0.0 if answer.reason else evaluation.score(self._linker, answer.attempt)
                rows.append((f1, bool(answer.reason), (answer.confidence or 0) >= evaluation.SURE))
                if misses and f1 < 1:
                    misses.write(json_line(evaluation.miss(answer, f1, self.syntax)).encode() + b"\n")
        scores, declined, sure = evaluation.gathered(rows, len(questions), 3).T
        return Report.of(
            questions,
            scores,
            declined=int(declined.sum()),
            sure=int(sure.sum()),
            sure_and_right=int(sure[scores == 1].sum()),
            note=self._note,
            in_train=len(seen),
        )

    @property
    def lessons(self) -> list[Lesson]:
        """What the run was taught, the oldest first."""
        return self.pool.taught

    def describe(self, lesson: Lesson) -> str:
        """A lesson's id and program, and how far it holds."""
        program = next(
            (self.syntax.format(p, labels=True) for p in self.pool.programs_of(lesson)), "no program"
        )
        latest = self.pool.lesson_for(lesson.question)
        if latest and latest.id != lesson.id:
            return f"lesson {lesson.id}, {program}; lesson {latest.id} overrules it"
        return f"lesson {lesson.id}, {program}" + f"; for this question only: {lesson.limit}" * bool(
            lesson.limit
        )

    def _teach(
        self, earlier: Sequence[Lesson], questions: Sequence[Question], ids: Sequence[int]
    ) -> list[Outcome]:
        def answering(pool: Pool, asked: Sequence[Question], link: bool) -> Iterator[Answer]:
            return self._answers(asked, True, link, False, pool)

        with rare_collections():
            return Teacher(self.pool.with_lessons(earlier), answering, self._doubts).teach(questions, ids)

    def _store(self, file: LessonFile, lessons: Sequence[Lesson]) -> None:
        file.write(lessons)
        if self._folder["version"] < VERSION:  # the file now has what the pool's further parts had
            self._folder.update(version=VERSION)
            self._folder.remove(*(f"pool/{part.name}" for part in sorted(self.path.glob("pool/[0-9]*"))[1:]))
        self._use(self.pool.with_lessons(lessons))

    def learn(self, data: Data) -> list[Outcome]:
        """Teaches questions with their answers or programs, and says what became of each."""
        questions = Splits(data).read("train")
        need_answers([question for question in questions if question.program is None])
        audit(self._linker.index, questions, quiet=True)
        with locked_lessons(self.path) as file:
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
        with locked_lessons(self.path) as file:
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
        with locked_lessons(self.path) as file:
            file.last_id = earlier.last_id
            self._store(file, lessons)


def load(run: PathLike, kb: Source = None, settings: Mapping[str, Any] | None = None) -> Run:
    """Opens a run. `kb` replaces the one that it was trained on; `settings` change how it answers."""
    folder = RunFolder(Path(run).expanduser())
    if not folder["finished"]:
        raise InputError(
            f"the training of {folder.path} has not finished: "
            f"continue it with `train --resume --out {folder.path}`"
        )
    return Run(folder, kb, settings)
