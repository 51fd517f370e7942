"""A trained run: ask it, score it, teach it."""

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
from metakbqa.data.audit import audit, report
from metakbqa.data.question import Question
from metakbqa.data.records import from_mapping
from metakbqa.data.splits import Data, Splits, need_answers
from metakbqa.display import json_line
from metakbqa.envs.graph import Graph
from metakbqa.envs.syntax import Syntax
from metakbqa.folder import CONFIG, RunFolder
from metakbqa.kb.atomic import atomic_file
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import Source, open_kb
from metakbqa.linking import learning
from metakbqa.linking.doubts import Doubts
from metakbqa.linking.linker import Linker
from metakbqa.model import weights
from metakbqa.progress import track
from metakbqa.retrieval.pool import Pool
from metakbqa.retrieval.vectors import WordVectors

PathLike = str | os.PathLike[str]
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
        self._open_pool()

    def _open_pool(self) -> None:
        self.pool = Pool(self._folder / "pool", self._linker, self._vectors, self.settings)
        self.answerer = Answerer(self.programmer, self.pool, self._pool_logits)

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
        self, questions: Sequence[Question], adapt: bool, link: bool, copies: bool
    ) -> Iterator[Answer]:
        for attempt in self.answerer.attempts(questions, adapt, link, copies):
            reason = self._doubts.reason(
                attempt.question.raw() if link else attempt.question, attempt.problem, attempt.end
            )
            if not reason and attempt.end and attempt.end.state.number is None and attempt.end.action:
                reason = "there are no values to average"
            yield Answer(
                attempt,
                None if reason else attempt.confidence(self._folder["calibration"]),
                reason,
                self.pool,
                self.syntax,
            )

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
    ) -> Report:
        """Scores the test split, else valid, of `data` or of the run's own. `errors` gets the misses."""
        if data is None:
            data = self._folder / "data" if (self._folder / "data").exists() else self._folder.locate("data")
            if data is None or not data.exists():
                raise InputError(
                    f"the questions of {self.path} are {f'gone from {data}' if data else 'not stored'}: "
                    "pass --data"
                )
        questions = need_answers(Splits(data).read("test", "valid"))
        audit(self._linker.index, [question.raw() for question in questions] if link else questions)
        ours, (rank, size) = questions[runtime.share()], runtime.place()
        rows = []
        with ExitStack() as stack:
            misses = (
                stack.enter_context(atomic_file(Path(f"{errors}{f'.{rank}' * (size > 1)}")))
                if errors
                else None
            )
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
        )

    def add(self, data: Data) -> int:
        """Adds answered questions to the pool, where they help at once. Counts those with a program."""
        questions = need_answers(Splits(data).read("train"))
        audit(self._linker.index, questions)
        unsolved = self.pool.add(questions)
        report(
            "teach nothing, since no program gives their answer",
            [q.where or repr(q.question) for q in unsolved],
            len(questions),
        )
        self._open_pool()
        return len(questions) - len(unsolved)

    def teach(self, question: str, answer: object) -> bool:
        """Adds one question with its right answer, and says whether a program gives that answer."""
        return bool(self.add([from_mapping({"question": question, "answer": answer}, "")]))


def load(run: PathLike, kb: Source = None, settings: Mapping[str, Any] | None = None) -> Run:
    """Opens a run. `kb` replaces the one that it was trained on; `settings` change how it answers."""
    folder = RunFolder(Path(run).expanduser())
    if not folder["finished"]:
        raise InputError(
            f"the training of {folder.path} has not finished: "
            f"continue it with `train --resume --out {folder.path}`"
        )
    return Run(folder, kb, settings)
