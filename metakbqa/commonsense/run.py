"""A trained method, opened from its folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from metakbqa.answering.folder import PathLike, RunFolder, answering_settings
from metakbqa.commonsense.chooser import Accuracy, Chooser
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.sources import Knowledge
from metakbqa.commonsense.learners import NAMES
from metakbqa.commonsense.learning.learner import Learner, learner_class
from metakbqa.commonsense.scored import Scored
from metakbqa.commonsense.settings import CommonsenseSettings
from metakbqa.kb.errors import InputError
from metakbqa.system.runtime import choose_device
from metakbqa.training import checkpoints

KIND = "commonsense run"
FREE = ("device", "ktl.retrieved", "ktl.contexts")  # the settings that may change after training


def knowledge_in(folder: Path, sources: int) -> Knowledge:
    return Knowledge([folder / "knowledge" / str(at) for at in range(sources)])


def new_learner(method: str, settings: CommonsenseSettings, knowledge: Knowledge, folder: Path) -> Learner:
    """Untrained, on the pretrained backbone that the folder keeps."""
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        learner = learner_class(method)(settings, knowledge, folder / "backbone")
    return learner.to(choose_device(settings.device)).eval()


def finished(path: PathLike) -> RunFolder:
    folder = RunFolder.finished(path, KIND)
    if folder["method"] not in NAMES:
        raise InputError(f"{path} was trained with the method {folder['method']!r}, which is not installed")
    return folder


class TrainedChooser(Chooser):
    """`report` is its accuracy on the valid split, if it had one."""

    batch = 64

    def __init__(self, folder: RunFolder, learner: Learner) -> None:
        self.path, self.method = folder.path, folder["method"]
        self.learner, self._facts = learner, folder.facts

    @property
    def report(self) -> Accuracy | None:
        report = self._facts.get("report")
        return Accuracy(**report | {"interval": tuple(report["interval"])}) if report else None

    @torch.no_grad()
    def score(self, items: Sequence[Item]) -> list[Scored]:
        return self.learner.score(items)


def load(path: PathLike, settings: Mapping[str, Any] | None = None) -> TrainedChooser:
    """Opens a finished run. It holds its backbone and its knowledge, and needs nothing else."""
    folder = finished(path)
    chosen = answering_settings(CommonsenseSettings(), folder, settings, FREE)
    learner = new_learner(folder["method"], chosen, knowledge_in(folder.path, folder["sources"]), folder.path)
    checkpoints.read(folder / "weights").copy_into(checkpoints.state_of(learner))
    return TrainedChooser(folder, learner)
