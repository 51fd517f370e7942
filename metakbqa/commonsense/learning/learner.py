"""What every trained method is: a module with objectives to learn in turn, which scores items."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from metakbqa.commonsense import learners
from metakbqa.commonsense.items import Item
from metakbqa.commonsense.knowledge.sources import Knowledge
from metakbqa.commonsense.learning.backbone import Backbone, load_backbone
from metakbqa.commonsense.scored import Scored
from metakbqa.commonsense.settings import CommonsenseSettings

Logits = Callable[[Sequence[Item]], Tensor]  # [items, options]


class Objective(NamedTuple):
    """What a stage learns. It changes the modules of `rates` only. Two with the same `key` learn the same."""

    name: str
    key: str
    steps: int
    batch: int
    rates: dict[nn.Module, float]
    loss: Callable[[int, Generator], Tensor]  # the batch's mean, at the stage's step with this number
    logits: Logits | None = None  # for the validation curve


class Learner(nn.Module):
    defaults: ClassVar[dict[str, Any]] = {}  # settings that the method changes
    architecture: ClassVar[str] = "AutoModel"
    needs: ClassVar[Literal["nothing", "knowledge", "graph"]] = "knowledge"
    reads_labels: ClassVar[bool] = True

    def __init__(self, settings: CommonsenseSettings, knowledge: Knowledge, pretrained: Path) -> None:
        super().__init__()
        self.settings, self.knowledge = settings, knowledge
        model, tokenizer = load_backbone(str(pretrained), self.architecture)
        self.backbone = Backbone(model.base_model, tokenizer)
        self.build(model)

    def build(self, pretrained: Any) -> None:
        """Adds the method's own modules, given the whole pretrained model."""
        raise NotImplementedError

    def objectives(self, train: Sequence[Item], valid: Sequence[Item]) -> list[Objective]:
        raise NotImplementedError

    def settle(self, valid: Sequence[Item]) -> None:
        """What is left to fit once the stages are done."""

    def score(self, items: Sequence[Item]) -> list[Scored]:
        raise NotImplementedError

    def tensor(self, values: Any, dtype: torch.dtype | None = None) -> Tensor:
        return torch.as_tensor(values, dtype=dtype, device=self.backbone.model.device)


def by_item(flat: Tensor, items: Sequence[Item]) -> Tensor:
    """A value an option, as [items, options]. An option that an item lacks never wins."""
    return pad_sequence(list(flat.split([len(item.options) for item in items])), True, -1e4)


def batch_of(size: int, batch: int, step: int, seed: int) -> list[int]:
    """The step's part of a stream that holds 0 to `size` once in each epoch."""
    epochs, places = np.divmod(np.arange(step * batch, (step + 1) * batch), size)
    orders = {epoch: np.random.default_rng([seed, epoch]).permutation(size) for epoch in set(epochs.tolist())}
    return [int(orders[epoch][at]) for epoch, at in zip(epochs.tolist(), places, strict=True)]


def learner_class(method: str) -> type[Learner]:
    """The last one that the method's file defines, whatever its name."""
    module = import_module(f"{learners.__name__}.{method.replace('-', '_')}")
    own = [c for c in vars(module).values() if isinstance(c, type) and c.__module__ == module.__name__]
    return [c for c in own if issubclass(c, Learner)][-1]
