"""What TensorBoard shows. docs/training.md explains each chart."""

import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import torch
from torch.utils.tensorboard.writer import SummaryWriter

from metakbqa.answering.display import printable
from metakbqa.config import flatten

WINDOW = 20  # steps averaged into each point of a curve


def as_code(lines: Sequence[str]) -> str:
    """TensorBoard renders text as Markdown, which leaves an indented block alone."""
    return "\n".join(f"    {printable(line)}" for line in lines)


class Monitor:
    def __init__(self, folder: Path, step: int) -> None:
        self._writer = SummaryWriter(str(folder), purge_step=step + 1 if step else None)
        self._pending: dict[str, list[torch.Tensor]] = defaultdict(list)
        self.restart_clock()

    def restart_clock(self) -> None:
        self._since, self._questions = time.monotonic(), 0

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        for name, value in values.items():
            self._writer.add_scalar(re.sub(r"[^\w/.-]+", "_", name).strip("_"), value, step)

    def step(
        self, stage: str, step: int, questions: int, values: Mapping[str, torch.Tensor], last: bool
    ) -> None:
        self._questions += questions
        for name, value in values.items():
            self._pending[f"{stage}/{name}"].append(value.detach())
        if last or step % WINDOW == 0:
            means = {name: float(torch.stack(values).mean()) for name, values in self._pending.items()}
            self.scalars(
                step,
                means | {f"{stage}/questions_per_second": self._questions / (time.monotonic() - self._since)},
            )
            self._pending.clear()
            self.restart_clock()

    def text(self, step: int, name: str, lines: Sequence[str]) -> None:
        self._writer.add_text(name, as_code(lines), step)

    def finish(self, settings: msgspec.Struct, results: Mapping[str, float]) -> None:
        flat: dict[str, Any] = flatten(msgspec.to_builtins(settings))
        values = {key: "null" if value is None else value for key, value in flat.items()}
        self._writer.add_hparams(values, dict(results), run_name=".")
        self.close()

    def close(self) -> None:
        self._writer.close()
