"""Fits a programmer: rounds of search and pre-training, then REINFORCE and meta-training."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
import numpy as np

from metakbqa.answering import evaluation
from metakbqa.answering.answerer import Answerer
from metakbqa.answering.calibration import Judged, fit_calibration
from metakbqa.answering.folder import WEIGHTS, RunFolder
from metakbqa.config import Settings
from metakbqa.data.question import Question
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.problem import Problem
from metakbqa.envs.rewards import is_right
from metakbqa.kb.atomic import write_atomically
from metakbqa.kb.errors import InputError
from metakbqa.kb.store import Store
from metakbqa.linking.audit import audit, report
from metakbqa.model.programmer import Programmer, load_programmer, new_programmer
from metakbqa.model.tasks import tasks_of
from metakbqa.retrieval.pool import BUFFER, GIVEN, Pool, profiles_of, read_buffer, write_pool
from metakbqa.retrieval.retriever import Profiles
from metakbqa.retrieval.vectors import WordVectors, read_vectors, train_vectors
from metakbqa.system import runtime
from metakbqa.system.progress import track
from metakbqa.training.loop import Stage, Trainer, Update
from metakbqa.training.monitor import Monitor
from metakbqa.training.unanswerable import without_something
from metakbqa.training.updates import Updates
from metakbqa.training.views import CHUNK, Buffer, Questions

log = logging.getLogger("metakbqa")
WATCHED, CALIBRATED = 105, 600  # valid questions behind the curves, and behind the confidence
AUDITED = 100_000
MIN_SOLVED = 0.1  # below this share, the questions are taken to be about another KB
PRIOR_STRENGTH = 2.0  # how firmly a run's confidence holds to the base model's
PRIOR_QUESTIONS = 100  # and how many valid questions that counts for


class Chosen(NamedTuple):
    trained: list[Question]
    others: list[Question]  # retrievable, but never trained on
    valid: list[Question]  # evenly mixed
    is_cut: bool  # the valid split was cut from train


def _pool(folder: RunFolder, answerer: Answerer, questions: Sequence[Question]) -> Pool:
    """Builds the pool and the word vectors, unless an interrupted attempt already has."""
    linker, settings = answerer.linker, answerer.settings
    if not (folder / "pool" / GIVEN).exists():
        chunks = [questions[first : first + CHUNK] for first in range(0, len(questions), CHUNK)]
        profiles = Profiles.of(
            p for chunk in track(chunks, "pool", len(chunks)) for p in profiles_of(linker, chunk)
        )
        source = settings.retriever.vectors
        vectors = (
            read_vectors(Path(source), set(profiles.vocabulary))
            if source
            else train_vectors(profiles.wordings(), settings.seed)
        )
        vectors.save(folder / "vectors")
        write_pool(folder / "pool", questions, profiles)
    return Pool(folder / "pool", linker, WordVectors.load(folder / "vectors"), settings)


def _validate(answerer: Answerer, pool: Pool, valid: list[Question], monitor: Monitor, step: int) -> None:
    answerer.forget()
    for support in (None, pool):
        attempts = list(answerer.attempts(valid[runtime.share()], support))
        scores = evaluation.gathered(([evaluation.score(pool.linker, a)] for a in attempts), len(valid), 1)[
            :, 0
        ]
        scored = evaluation.Report.of(valid, scores, scores * 0, scores * 0)
        monitor.scalars(step, {f"valid/macro_f1{'_without_adaptation' * (not support)}": scored.macro_f1})
    monitor.scalars(
        step, {f"valid_f1_by_category/{name.replace('/', ' ')}": f1 for name, f1 in scored.categories.items()}
    )
    syntax, lines = Syntax(answerer.graph), []
    for attempt in attempts[:14]:
        program = (
            syntax.format(attempt.readings[0].program, labels=True) if attempt.readings else "(no program)"
        )
        lines += [
            attempt.question.question,
            f"  F1 {evaluation.score(pool.linker, attempt):.2f}  {program}",
            "",
        ]
    monitor.text(step, "sample_programs", lines)
    monitor.restart_clock()


def _calibrate(answerer: Answerer, pool: Pool, valid: Sequence[Question]) -> None:
    """On the valid questions, as given and from their text, and on some made unanswerable."""
    questions = [view for q in valid[:CALIBRATED] for view in dict.fromkeys([q, q.raw()])][:CALIBRATED]
    judged, lacking = list[Judged](), list[Problem]()
    for attempt in answerer.attempts(questions, pool):
        gold, random = pool.linker.gold(attempt.question), Random(attempt.question.question)
        judged.append(
            Judged(attempt, [r.result is not None and is_right(r.result, gold) for r in attempt.readings])
        )
        if any(judged[-1].right[:1]) and attempt.question.relations is None and random.random() < 0.2:
            lacking += filter(
                None,
                [without_something(answerer.graph, attempt.problem, attempt.readings[0].program, random)],
            )
    if lacking:
        judged += map(
            Judged.lacking,
            answerer.solve([Question(p.text) for p in lacking], tasks_of(answerer.describer, lacking), pool),
        )
    fitted = fit_calibration(judged, answerer.calibration, PRIOR_STRENGTH, PRIOR_QUESTIONS)
    answerer.programmer.notes["calibration"] = msgspec.to_builtins(fitted)


def _searched(
    path: Path, questions: Questions, pool: Pool, policy: Programmer, earlier: Buffer, round_: int
) -> Buffer:
    """A round's buffer is kept, so that a resumed run does not search again."""
    if not path.exists():
        syntax, buffer = Syntax(pool.linker.graph), questions.search(policy, earlier, round_)
        if (count := sum(map(bool, buffer))) <= MIN_SOLVED * len(buffer):
            first = questions.questions[list(map(bool, buffer)).index(False)]
            raise InputError(
                f"a program answers only {count} of {len(buffer)} questions "
                f"(not {first.where or first.question}): are they about another KB?"
            )
        write_atomically(path, msgspec.json.encode([list(map(syntax.format, own)) for own in buffer]))
    pool.buffer = read_buffer(path)
    return [pool.parsed(own, just_found=True) for own in pool.buffer]


def fit(folder: RunFolder, kb: Store, chosen: Chosen, settings: Settings, stack: ExitStack) -> Monitor:
    device, train = runtime.choose_device(settings.device), settings.train
    base = load_programmer(settings=settings.model).to(device)
    is_base = settings.model.hidden == base.settings.hidden
    programmer = base if is_base else new_programmer(settings.model, settings.seed).to(device)
    answerer = Answerer(programmer, Graph(kb), settings)
    audit(answerer.linker.index, [*chosen.trained, *chosen.others[:AUDITED]])
    pool, questions = (
        _pool(folder, answerer, [*chosen.trained, *chosen.others]),
        Questions(answerer, chosen.trained),
    )
    steps = min(
        max(round(train.epochs * len(chosen.trained) / train.batch), train.min_steps), train.max_steps
    )
    ends = steps * np.linspace(0, 1, settings.search.rounds + 1) ** 1.5  # the later rounds are the longer
    updates, trainer = Updates(answerer, pool, questions.views([])), Trainer(programmer, settings.seed)
    plan = updates.stages(np.diff(ends.round()).astype(int).tolist())
    trainer.restore(folder / "checkpoint", plan)
    monitor = stack.enter_context(closing(Monitor(folder / "tensorboard", trainer.step)))

    def observe(stage: Stage, step: int, update: Update, last: bool) -> None:
        monitor.step(stage.name, step, stage.batch, update.scalars, last)
        if chosen.valid and last:
            _validate(answerer, pool, chosen.valid[:WATCHED], monitor, step)

    buffer = Buffer()
    for round_ in range(settings.search.rounds):
        policy = programmer if round_ else base  # random weights would find next to nothing
        buffer = _searched(folder / f"buffer-{round_}.json", questions, pool, policy, buffer, round_)
        updates.views = questions.views(buffer)
        trainer.run(plan[: round_ + 1], folder / "checkpoint", observe)
    unsolved = [q for q, programs in zip(chosen.trained, buffer, strict=True) if not programs]
    places = [repr(q.question) if folder["generated"] or not q.where else q.where for q in unsolved]
    report("have no program that gives their answer", places, len(chosen.trained))
    trainer.run(plan, folder / "checkpoint", observe)

    answerer.forget()
    if chosen.valid and not folder["generated"]:  # generated questions would make it too sure of people's
        log.info("calibrating the confidence")
        _calibrate(answerer, pool, chosen.valid)
    programmer.save(folder / WEIGHTS)
    write_atomically(folder / BUFFER, msgspec.json.encode(pool.buffer))
    folder.update(trained=len(chosen.trained), unsolved=len(unsolved))
    return monitor
