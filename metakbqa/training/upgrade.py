"""`upgrade`: trains a run of format 1 anew, from its own settings, questions and lessons."""

import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

from metakbqa import config
from metakbqa.answering.folder import CONFIG, VERSION, PathLike, RunFolder
from metakbqa.answering.run import Run, load
from metakbqa.kb.errors import some
from metakbqa.kb.opening import Source
from metakbqa.retrieval.pool import stored_questions
from metakbqa.training.pipeline import Kept, train_run

log = logging.getLogger("metakbqa")
# Version 1's defaults. What a user changed of the first is carried over. The second tuned the old network.
_CARRIED = {
    "seed": 0,
    "data.train_size": None,
    "data.train_share": 1.0,
    "data.pool_size": None,
    "data.generated": 9_600,
    "train.batch": 32,
    "train.samples": 5,
    "train.memory_weight": 1.0,
    "train.noisy_share": 0.3,
    "train.linked": 24_000,
    "train.epochs": 4.0,
    "train.min_steps": 600,
    "train.max_steps": 20_000,
    "train.reinforce_steps": 100,
    "meta.algorithm": "fomaml",
    "meta.steps": 60,
    "meta.tasks": 32,
    "meta.reptile_step": 0.1,
    "meta.support_from": "train",
    "adapt.objective": "memory",
    "retriever.neighbours": 32,
    "retriever.by": "both",
    "retriever.threshold": 0.95,
    "retriever.overlap_bonus": 0.1,
    "retriever.vectors": None,
    "decode.beam": 5,
}
_DROPPED = {
    "data.prepared": 100_000,
    "search.width": 64,
    "search.wide_width": 96,
    "model.hidden": 128,
    "model.dropout": 0.2,
    "model.word_dropout": 0.1,
    "model.outcome_dropout": 0.5,
    "model.outcome_bound": 3.0,
    "train.lr": 3e-3,
    "train.reinforce_lr": 3e-4,
    "meta.lr": 3e-4,
    "adapt.steps": 8,
    "adapt.lr": 4.0,
    "adapt.trust": 0.7,
    "adapt.ridge": 2.0,
}


def _settings(folder: RunFolder) -> dict[str, Any]:
    stored = config.flatten(config.read_recipe(folder / CONFIG))
    carried, dropped = (
        {key: stored[key] for key, default in defaults.items() if stored.get(key, default) != default}
        for defaults in (_CARRIED, _DROPPED)
    )
    if not Path(carried.get("retriever.vectors", ".")).exists():
        dropped["retriever.vectors"] = carried.pop("retriever.vectors")
    if dropped:
        log.info("these settings do not carry over: %s", some([f"{k}={v}" for k, v in dropped.items()], 20))
    return carried


def upgrade(run: PathLike, kb: Source = None) -> Run:
    """The old run stays as it is until the new one is finished. An interrupted upgrade goes on."""
    folder = RunFolder(path := Path(run).expanduser())
    if folder["version"] == VERSION:
        return load(path, kb)
    store, place = folder.open_kb() if kb is None else kb, folder.locate("kb")
    is_inside = place is not None and place.resolve().is_relative_to(path.resolve())
    data, begun = folder.locate("data"), RunFolder.resumable(path)
    with tempfile.TemporaryDirectory() as scratch:
        kept = None
        if data is None or not data.exists():  # the run has its own copy of all that it learned from
            kept = Kept(data := Path(scratch, "data"), folder["generated"], is_inside and kb is None)
            shutil.copytree(folder / "data", data) if (folder / "data").exists() else data.mkdir()
            if not (data / "train.jsonl").exists():
                (data / "train.jsonl").write_bytes(b"".join(stored_questions(folder / "pool")))
        elif is_inside and kb is None:
            kept = Kept(None, folder["generated"], True)
        source = store if kb is not None or is_inside else place
        resume = begun is not None and begun.path != path
        return train_run(source, data, path, None, _settings(folder), resume, True, kept)
