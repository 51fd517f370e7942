"""`train`: from a KB and questions to a finished run folder."""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from metakbqa import config as configuration
from metakbqa.answering.folder import PathLike, RunFolder, lock, new_path, places, signature_of
from metakbqa.answering.run import Run, load
from metakbqa.config import Settings
from metakbqa.data.generator import generate, write_splits
from metakbqa.data.question import Question, write_questions
from metakbqa.data.splits import Data, Splits, cut_valid, even_order, need_answers
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import file_entry
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.opening import BUILT_IN, Source, open_kb
from metakbqa.linking.audit import audit, report
from metakbqa.retrieval.lessons import locked_lessons
from metakbqa.system import runtime
from metakbqa.system.process import one_thread, rare_collections
from metakbqa.training.fitting import AUDITED, Chosen, fit
from metakbqa.training.starting import has_home

log = logging.getLogger("metakbqa")


class Kept(NamedTuple):
    """What an earlier run held itself, and its successor is to hold too."""

    data: Path | None
    generated: bool
    kb: bool


def _answered(splits: Splits, split: str) -> list[Question]:
    questions = need_answers(splits.read(split), or_null=True)
    null = [question.where or repr(question.question) for question in questions if question.unanswerable]
    report("have the answer null, which has no program to learn, and are left out", null, len(questions))
    return need_answers([question for question in questions if not question.unanswerable] or questions)


def choose(splits: Splits, settings: Settings) -> Chosen:
    train = _answered(splits, "train")
    train, valid = (
        (train, _answered(splits, "valid")) if "valid" in splits else cut_valid(train, settings.seed)
    )
    size = settings.data.train_size or max(1, round(settings.data.train_share * len(train)))
    order = even_order(train, settings.seed)
    rest = order[size : max(size, settings.data.pool_size or len(train))]
    trained, others = [train[at] for at in order[:size]], [train[at] for at in sorted(rest)]
    return Chosen(trained, others, [valid[at] for at in even_order(valid, 0)], "valid" not in splits)


def _fingerprint(questions: Chosen) -> str:
    digest = hashlib.sha256(str(len(questions.others)).encode())
    for question in (*questions.trained, *questions.others[:AUDITED]):
        digest.update(question.line())
    return digest.hexdigest()[:32]


def _take_place(folder: RunFolder, kb: Source, device: str) -> Run:
    """Puts a finished run where it belongs, with the lessons of the one that it replaces."""
    if folder.replaces and (folder.home / "pool").exists():
        with locked_lessons(folder.home) as earlier:
            Run(folder, kb, {"device": device}).inherit(earlier)
            folder.move_home()
        if earlier.lessons:
            log.info("kept the earlier run's %s lessons", f"{len(earlier.lessons):,}")
    folder.move_home()
    return Run(folder, kb, {"device": device})


class Plan(NamedTuple):
    """What a call to `train` is to do. The first process decides, since only it needs the run's folder."""

    settings: Settings
    kb: str | None = None  # where a resumed run found them
    data: str | None = None
    finished: bool = False


def _plan(folder: RunFolder | None, config: PathLike | None, changes: Mapping[str, Any] | None) -> Plan:
    if folder:
        kb, data = (str(place) if place else None for place in map(folder.locate, ("kb", "data")))
        plan = Plan(folder.resumed(Settings(), config, changes), kb, data, folder["finished"])
    else:
        plan = Plan(configuration.resolve(Settings(), config, changes))
    return msgspec.convert(runtime.from_first(msgspec.to_builtins(plan)), Plan)


def train(
    kb: Source = None,
    data: Data | None = None,
    out: PathLike | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> Run:
    """Trains on questions and their answers, scores the result, and returns the run saved at `out`.

    Without `kb` it is the built-in geography; without `data`, questions are generated from the KB.
    `config` is a recipe, and `settings` override it, as in `{"data.train_size": 490}`.
    """
    return train_run(kb, data, new_path(out, resume), config, settings, resume, overwrite)


def train_run(
    kb: Source,
    data: Data | None,
    path: Path,
    config: PathLike | None,
    settings: Mapping[str, Any] | None,
    resume: bool,
    overwrite: bool,
    kept: Kept | None = None,
) -> Run:
    kept = kept or Kept(None, data is None, False)
    with ExitStack() as stack:
        stack.enter_context(rare_collections())
        stack.enter_context(one_thread())
        is_first = not runtime.place()[0]
        folder = RunFolder.resumable(path) if resume and is_first else None
        if folder:
            folder.check_current()
        plan = _plan(folder, config, settings)
        chosen = plan.settings
        runtime.choose_device(chosen.device)
        if chosen.meta.tasks < runtime.place()[1] or chosen.train.batch < runtime.place()[1]:
            raise InputError("train.batch and meta.tasks must be at least the number of processes")
        if plan.finished:
            return _take_place(folder, kb, chosen.device) if folder else load(path, kb)
        if chosen.retriever.vectors:
            file_entry(Path(chosen.retriever.vectors))
        store = folder.open_kb() if folder and kb is None else open_kb(plan.kb if kb is None else kb)
        source, data = plan.kb if kb is None else kb, plan.data if data is None else data
        if folder and data is None and not folder["generated"]:
            raise InputError(f"{path} was started on questions from memory: pass them again")
        if not is_first:  # the first process keeps the run; the others need no shared disk
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "run")
        elif not folder:
            RunFolder.check_free(path, overwrite, None if kept.kb else kb, data, chosen.retriever.vectors)

        generated = generate(store, chosen.data.generated, chosen.seed) if data is None else []
        splits = Splits(data if data is not None else _written(generated, stack))
        questions = choose(splits, chosen)
        facts = {
            "data_fingerprint": _fingerprint(questions),
            "generated": kept.generated and (data is None or bool(kept.data)),
        }
        if folder and not (
            folder.has_kb(store, BUILT_IN if source is None else source)
            and facts.items() <= folder.facts.items()
        ):
            raise InputError(
                f"the KB or the questions have changed since {path} was started: train a new run"
            )
        facts["kb_fingerprint"] = store.fingerprint
        if runtime.from_first(facts) != facts:
            raise InputError("this process has another KB or other questions than the first one")
        if not folder:
            audit(LabelIndex(store), questions.trained[:200], quiet=True)
            located = {
                "kb": places(kb, path),
                "kb_signature": signature_of(kb),
                "data": None if kept.data else places(data, path),
            }
            folder = RunFolder.create(path, chosen, facts | located)
        stack.callback(lock(folder.path).release)
        if kept.kb or not has_home(kb):
            shutil.copytree(store.path, folder / "kb", dirs_exist_ok=True)
            folder.update(kb=["kb"])
        if generated:
            write_splits(generated, folder / "data")
        if kept.data:
            shutil.copytree(kept.data, folder / "data", dirs_exist_ok=True)
        if not generated and questions.is_cut and questions.valid and "test" not in splits:
            write_questions(folder / "data" / "valid.jsonl", questions.valid)

        monitor = fit(folder, store, questions, chosen, stack)
        reported = "test" in splits or bool(questions.valid)
        scored = None if (folder / "data").exists() else data  # the run keeps a split that it cut
        del questions, splits, generated
        run = Run(folder, store, {"device": chosen.device})
        result = run.evaluate(scored, progress=True) if reported else None
        monitor.finish(
            chosen, {"result/macro_f1": result.macro_f1, "result/micro_f1": result.micro_f1} if result else {}
        )
        buffers = [file.name for file in folder.path.glob("buffer-*.json")]
        folder.finish(buffers, report=result.record() if result else None)
        return _take_place(folder, store, chosen.device) if folder.path != folder.home else run


def _written(questions: list[Question], stack: ExitStack) -> Path:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "generated")
    write_splits(questions, folder)
    return folder
