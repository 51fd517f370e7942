"""`train`: from a KB and questions to a finished run folder."""

import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from metakbqa import config as configuration
from metakbqa import runtime
from metakbqa.answering import evaluation
from metakbqa.answering.answerer import Answerer
from metakbqa.answering.run import PathLike, Run, load
from metakbqa.config import Settings
from metakbqa.data.audit import audit, report
from metakbqa.data.generator import generate, write_splits
from metakbqa.data.question import Question, write_questions
from metakbqa.data.splits import Data, Splits, cut_valid, even_order, need_answers
from metakbqa.envs.graph import Graph
from metakbqa.envs.syntax import Syntax
from metakbqa.folder import RunFolder, lock, new_path, places, signature_of
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import file_entry
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.opening import BUILT_IN, Source, open_kb
from metakbqa.kb.store import Store
from metakbqa.linking import learning
from metakbqa.linking.linker import Linker
from metakbqa.model import weights
from metakbqa.process import one_thread, rare_collections
from metakbqa.retrieval.lessons import locked_lessons
from metakbqa.retrieval.pool import PREPARED, Pool, write_pool
from metakbqa.retrieval.retriever import Retriever
from metakbqa.retrieval.vectors import WordVectors, read_vectors, train_vectors
from metakbqa.support import score_pool
from metakbqa.training import material_files
from metakbqa.training.loop import Stage, Trainer, stages
from metakbqa.training.material import Material, prepare, prepare_pool
from metakbqa.training.monitor import Monitor
from metakbqa.training.updates import Update, Updates

log = logging.getLogger("metakbqa")
WATCHED = 280  # valid questions behind the curves
VALIDATIONS = 4  # in the longest stage; every stage also ends with one
EARLY = (10, 30, 80, 200)  # more steps that validate, where the curves are steep
AUDITED = 100_000


class Questions(NamedTuple):
    trained: list[Question]
    others: list[Question]  # retrievable, but never trained on
    valid: list[Question]  # evenly mixed
    is_cut: bool  # the valid split was cut from train


def choose(splits: Splits, settings: Settings) -> Questions:
    train = need_answers(splits.read("train"))
    train, valid = (
        (train, need_answers(splits.read("valid"))) if "valid" in splits else cut_valid(train, settings.seed)
    )
    size = settings.data.train_size or max(1, round(settings.data.train_share * len(train)))
    order = even_order(train, settings.seed)
    rest = order[size : max(size, settings.data.pool_size or len(train))]
    trained, others = [train[at] for at in order[:size]], [train[at] for at in sorted(rest)]
    return Questions(trained, others, [valid[at] for at in even_order(valid, 0)], "valid" not in splits)


def _fingerprint(questions: Questions) -> str:
    digest = hashlib.sha256(str(len(questions.others)).encode())
    for question in (*questions.trained, *questions.others[:AUDITED]):
        digest.update(question.line())
    return digest.hexdigest()[:32]


def open_pool(folder: RunFolder, material: Material, others: list[Question], settings: Settings) -> Pool:
    """Builds the pool and the word vectors, unless an interrupted attempt already has."""
    if not (folder / "pool" / PREPARED).exists():
        profiles, lessons = prepare_pool(material, others, settings)
        source = settings.retriever.vectors
        vectors = (
            read_vectors(Path(source), set(profiles.vocabulary))
            if source
            else train_vectors(profiles.wordings(), settings.seed)
        )
        vectors.save(folder / "vectors")
        write_pool(folder / "pool", [*material.questions, *others], profiles, lessons)
    return Pool(folder / "pool", material.linker, WordVectors.load(folder / "vectors"), settings)


def new_updates(material: Material, pool: Pool) -> Updates:
    """A fresh programmer, with all that its training steps need."""
    settings, trained = pool.settings, np.arange(len(material.questions))
    sample = np.arange(min(len(pool), max(len(trained), settings.data.prepared)))
    programmer = weights.new_programmer(
        material.lessons, pool.lessons(sample[:: len(sample) // 50_000 + 1]), settings
    )
    own = settings.meta.support_from == "train" and len(trained) < len(pool)
    retriever = (
        Retriever(pool.profiles.take(trained), pool.vectors, settings.retriever) if own else pool.retriever
    )
    return Updates(programmer.to(runtime.choose_device(settings.device)), material, pool, retriever)


def _validate(updates: Updates, valid: list[Question], monitor: Monitor, step: int) -> None:
    answerer, linker = Answerer(updates.programmer, updates.pool), updates.pool.linker
    for adapt in (False, True):
        attempts = list(answerer.attempts(valid[runtime.share()], adapt, link=False, copies=False))
        scores = evaluation.gathered(
            ([evaluation.score(linker, attempt)] for attempt in attempts), len(valid), 1
        )[:, 0]
        scored = evaluation.Report.of(valid, scores)
        monitor.scalars(step, {f"valid/macro_f1{'_without_adaptation' * (not adapt)}": scored.macro_f1})
    monitor.scalars(
        step, {f"valid_f1_by_category/{name.replace('/', ' ')}": f1 for name, f1 in scored.categories.items()}
    )
    syntax, lines = Syntax(linker.kb), []
    for attempt in attempts[:14]:
        program = syntax.format(attempt.end.program, labels=True) if attempt.end else "(no program)"
        lines += [attempt.question.question, f"  F1 {evaluation.score(linker, attempt):.2f}  {program}", ""]
    monitor.text(step, "sample_programs", lines)
    monitor.restart_clock()


def _fit(folder: RunFolder, kb: Store, questions: Questions, settings: Settings, stack: ExitStack) -> Monitor:
    linker = Linker(Graph(kb))
    audit(linker.index, [*questions.trained, *questions.others[:AUDITED]])
    if (folder / "material").exists():
        fitted = linker.knowing(learning.load(folder / "linker"))
        material = material_files.load(folder / "material", fitted, questions.trained)
    else:
        material = prepare(linker, questions.trained, settings)
        learning.save(material.linker.knowledge, folder / "linker")
        material_files.save(material, folder / "material")
    report(
        "have no program that gives their answer",
        [repr(q.question) if folder["generated"] or not q.where else q.where for q in material.unsolved],
        len(questions.trained),
    )
    updates = new_updates(material, open_pool(folder, material, questions.others, settings))
    trainer, plan = Trainer(updates.programmer, material, settings.seed), stages(updates, settings)
    trainer.restore(folder / "checkpoint")
    monitor = stack.enter_context(closing(Monitor(folder / "tensorboard", trainer.step)))
    interval = max(100, max(stage.steps for stage in plan) // VALIDATIONS)

    def observe(stage: Stage, step: int, update: Update, last: bool) -> None:
        monitor.step(stage.name, step, stage.batch, update.scalars, last)
        if questions.valid and (last or step % interval == 0 or step in EARLY):
            _validate(updates, questions.valid[:WATCHED], monitor, step)

    trainer.run(plan, folder / "checkpoint", observe)
    scored = score_pool(updates.programmer, updates.pool)
    weights.save(updates.programmer, scored, folder / "weights")
    log.info("calibrating the confidence")
    calibration = evaluation.calibrate(Answerer(updates.programmer, updates.pool, scored), questions.valid)
    folder.update(trained=len(questions.trained), unsolved=len(material.unsolved), calibration=calibration)
    return monitor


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
    path = new_path(out, resume)
    with ExitStack() as stack:
        stack.enter_context(rare_collections())
        stack.enter_context(one_thread())
        is_first = not runtime.place()[0]
        folder = RunFolder.resumable(path) if resume and is_first else None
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
            RunFolder.check_free(path, overwrite, kb, data, chosen.retriever.vectors)

        generated = generate(store, chosen.data.generated, chosen.seed) if data is None else []
        splits = Splits(data if data is not None else _written(generated, stack))
        questions = choose(splits, chosen)
        facts = {"data_fingerprint": _fingerprint(questions), "generated": data is None}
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
            located = {"kb": places(kb, path), "kb_signature": signature_of(kb), "data": places(data, path)}
            folder = RunFolder.create(path, chosen, facts | located)
        stack.callback(lock(folder.path).release)
        if kb is not None and not isinstance(
            kb, str | os.PathLike | Store
        ):  # a graph in memory has no other home
            shutil.copytree(store.path, folder / "kb", dirs_exist_ok=True)
            folder.update(kb=["kb"])
        if generated:
            write_splits(generated, folder / "data")
        elif questions.is_cut and questions.valid and "test" not in splits:
            write_questions(folder / "data" / "valid.jsonl", questions.valid)

        monitor = _fit(folder, store, questions, chosen, stack)
        reported = "test" in splits or bool(questions.valid)
        scored = None if (folder / "data").exists() else data  # the run keeps a split that it cut
        del questions, splits, generated
        run = Run(folder, store, {"device": chosen.device})
        result = run.evaluate(scored, progress=True) if reported else None
        monitor.finish(
            chosen, {"result/macro_f1": result.macro_f1, "result/micro_f1": result.micro_f1} if result else {}
        )
        folder.update(report=result.record() if result else None, finished=True)
        folder.remove("checkpoint", "material")
        return _take_place(folder, store, chosen.device) if folder.path != folder.home else run


def _written(questions: list[Question], stack: ExitStack) -> Path:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()), "generated")
    write_splits(questions, folder)
    return folder
