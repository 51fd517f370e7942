"""`commonsense train`: from a method, knowledge and questions to a finished run folder."""

import logging
import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import msgspec
import torch

from metakbqa import config as configuration
from metakbqa.answering.folder import CONFIG, VERSION, PathLike, RunFolder, lock, new_path
from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.items import Data, Item, need_labels, read_items, split_files
from metakbqa.commonsense.knowledge.sources import Knowledge, import_source
from metakbqa.commonsense.learners import NAMES
from metakbqa.commonsense.learning.backbone import Backbone, load_backbone
from metakbqa.commonsense.learning.fitting import learn
from metakbqa.commonsense.learning.learner import Learner, learner_class
from metakbqa.commonsense.methods import METHODS
from metakbqa.commonsense.run import KIND, TrainedChooser, finished, knowledge_in, load, new_learner
from metakbqa.commonsense.settings import CommonsenseSettings
from metakbqa.kb.arrays import ArrayFolder, write_arrays
from metakbqa.kb.errors import InputError, suggestion
from metakbqa.system.runtime import choose_device
from metakbqa.training import checkpoints
from metakbqa.training.checkpoints import state_of
from metakbqa.training.monitor import Monitor

MAX_VALID = 1_000
log = logging.getLogger("metakbqa")


class ItemSplits(NamedTuple):
    train: list[Item]
    valid: list[Item]

    @property
    def fingerprint(self) -> str:
        return digest([[item.content for item in split] for split in self])


def _questions(
    method: str, data: Data | None, valid: Data | None, settings: CommonsenseSettings
) -> ItemSplits:
    """The valid split is cut alike for every seed, and the share of train is drawn by the seed."""
    reads_labels = learner_class(method).reads_labels
    if data is None:
        if reads_labels:
            raise InputError(f"{method} learns from labelled questions: pass --data")
        return ItemSplits([], [])
    data, beside = split_files(data)
    train = read_items(data)
    if not reads_labels:
        log.info("%s reads no labels, only the words; `--method text --from RUN` fine-tunes its run", method)
        return ItemSplits([replace(item, label=None) for item in train], [])
    size = max(1, round(settings.data.train_share * len(need_labels(train))))
    if (valid := beside if valid is None else valid) is not None:
        cut = need_labels(read_items(valid))
    else:
        train = Random(0).sample(train, len(train))
        cut = [train.pop() for _ in range(min(len(train) // 10, MAX_VALID))]
    return ItemSplits(Random(settings.seed).sample(train, size) if size < len(train) else train, cut)


def _import_knowledge(paths: Sequence[PathLike], folder: Path) -> Knowledge:
    for at, path in enumerate(paths):
        import_source(Path(path).expanduser(), folder / "knowledge" / str(at))
    return knowledge_in(folder, len(paths))


def _create(
    path: Path,
    method: str,
    knowledge: Sequence[PathLike],
    questions: ItemSplits,
    settings: CommonsenseSettings,
    start: RunFolder | None,
) -> RunFolder:
    """Every input is read and checked first, and the run keeps them all, so that it resumes alone."""
    kind = learner_class(method)
    if kind.needs == "nothing" and knowledge:
        log.info("%s does not use the knowledge", method)
        knowledge = []
    elif kind.needs != "nothing" and not knowledge:
        raise InputError(f"{method} learns from knowledge: pass --knowledge")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        imported = _import_knowledge(knowledge, scratch)
        if kind.needs == "graph" and not imported.stores:
            raise InputError(f"{method} needs a graph, and the knowledge holds only text")
        torch.manual_seed(settings.seed)  # for any weights that the pretrained model lacks
        model, tokenizer = load_backbone(
            str(start / "backbone") if start else settings.backbone, kind.architecture
        )
        if labelled := [item for split in questions for item in split if item.label is not None]:
            Backbone(model.base_model, tokenizer).rows(
                [(item.text, max(item.options, key=len)) for item in labelled]
            )
        model.save_pretrained(scratch / "backbone")
        tokenizer.save_pretrained(scratch / "backbone")
        with write_arrays(scratch / "questions", "list of questions", 1) as out:
            out.meta["splits"] = msgspec.to_builtins(questions)
        if start:
            checkpoints.save(scratch / "start", checkpoints.read(start / "weights").tensors)
        facts = {
            "method": method,
            "sources": len(knowledge),
            "knowledge_fingerprint": imported.fingerprint,
            "data_fingerprint": questions.fingerprint,
            "inherited": start["stages"] if start else None,
        }
        return RunFolder.create(path, settings, facts, KIND, scratch)


def _fit(folder: RunFolder, learner: Learner, questions: ItemSplits) -> TrainedChooser:
    """A stage that the earlier run has learned is taken from that."""
    start = None if folder["inherited"] is None else checkpoints.read(folder / "start")
    if start:
        start.copy_into(state_of(learner, [learner.backbone]))
    objectives, left = learner.objectives(*questions), []
    for objective in objectives:
        if start and objective.key in folder["inherited"]:
            log.info("the stage %s is taken from the earlier run", objective.name)
            start.copy_into(state_of(learner, list(objective.rates)))
        else:
            left.append(objective)
    del start
    folder.update(version=VERSION)  # an earlier release may have begun it, and cannot read what follows
    learn(learner, left, questions.valid, folder.path)
    with torch.no_grad():
        learner.settle(questions.valid)
    checkpoints.save(folder / "weights", state_of(learner))
    run = TrainedChooser(folder, learner)
    report = run.evaluate(questions.valid) if questions.valid else None
    with closing(Monitor(folder / "tensorboard", 0)) as monitor:
        monitor.finish(learner.settings, {"result/valid_accuracy": report.accuracy} if report else {})
    scratch, stages = ("start.safetensors", "start", "questions"), [objective.key for objective in objectives]
    folder.finish(scratch, stages=stages, report=report and report.record())
    return run


def _check_unchanged(
    folder: RunFolder,
    method: str | None,
    knowledge: Sequence[PathLike],
    questions: ItemSplits | None,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        given = {
            "method": method,
            "data_fingerprint": questions and questions.fingerprint,
            "knowledge_fingerprint": folder["sources"]
            and knowledge
            and _import_knowledge(knowledge, Path(scratch)).fingerprint,
        }
    for name, fact in given.items():
        if fact and fact != folder[name]:
            raise InputError(f"{folder.path} was started with other {name.split('_')[0]}: train a new run")


def train(
    method: str | None = None,
    knowledge: PathLike | Sequence[PathLike] = (),
    data: Data | None = None,
    out: PathLike | None = None,
    *,
    valid: Data | None = None,
    start: PathLike | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> TrainedChooser:
    """Trains a method, and returns the run saved at `out`.

    `start` is a finished run: training goes on from its backbone, and takes over every stage that it shares.
    `config` is a recipe, and `settings` override it, as in `{"train.epochs": 3}`.
    """
    path = new_path(out, resume)
    knowledge = [knowledge] if isinstance(knowledge, str | os.PathLike) else list(knowledge)
    with torch.random.fork_rng([]):
        if folder := RunFolder.resumable(path, KIND) if resume else None:
            chosen = folder.resumed(CommonsenseSettings(), config, settings)
            again = None if data is None else _questions(folder["method"], data, valid, chosen)
            _check_unchanged(folder, method, knowledge, again)
            if folder["finished"]:
                folder.move_home()
                return load(path, {"device": chosen.device})
        else:
            if method in METHODS:
                raise InputError(f"{method} needs no training: pass it to ask, predict or evaluate")
            if method is None or method not in NAMES:
                raise InputError(f"--method is one of {', '.join(NAMES)}{suggestion(method or '', NAMES)}")
            earlier = finished(start) if start else None
            defaults = configuration.override(CommonsenseSettings(), learner_class(method).defaults)
            if earlier:
                backbone = configuration.resolve(CommonsenseSettings(), earlier / CONFIG, None).backbone
                defaults = configuration.override(defaults, {"backbone": backbone})
            chosen = configuration.resolve(defaults, config, settings)
            if earlier and chosen.backbone != defaults.backbone:
                raise InputError(f"{start} has the backbone {defaults.backbone!r}, which --from keeps")
            choose_device(chosen.device)
            RunFolder.check_free(path, overwrite, data, valid, start, chosen.backbone, *knowledge, kind=KIND)
            folder = _create(
                path, method, knowledge, _questions(method, data, valid, chosen), chosen, earlier
            )
        held = lock(folder.path)
        try:
            splits = ArrayFolder(folder / "questions", "list of questions", 1).meta["splits"]
            learner = new_learner(
                folder["method"], chosen, knowledge_in(folder.path, folder["sources"]), folder.path
            )
            run = _fit(folder, learner, msgspec.convert(splits, ItemSplits))
            if folder.path == folder.home:
                return run
            folder.move_home()
            return load(path, {"device": chosen.device})
        finally:
            held.release()
