"""Weights and an optimiser's moments, saved and restored by name.

A checkpoint called PATH is the file PATH.safetensors. Runs of format 1 have a folder of arrays at PATH.
"""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from metakbqa.kb.arrays import ArrayFolder
from metakbqa.kb.atomic import write_atomically
from metakbqa.kb.errors import InputError

VERSION = 2


class Checkpoint(NamedTuple):
    path: Path
    step: int
    tensors: dict[str, Tensor]

    def copy_into(self, state: Mapping[str, Tensor]) -> None:
        for name, value in state.items():
            if name not in self.tensors or self.tensors[name].shape != value.shape:
                raise InputError(f"{self.path} does not fit the run's settings: see its {name}")
            value.copy_(self.tensors[name])


def state_of(model: nn.Module, parts: Sequence[nn.Module] = ()) -> dict[str, Tensor]:
    """The weights and buffers of these parts, or of all, by their names in the model. Tied ones come once."""
    wanted = {id(value) for part in parts or [model] for value in part.state_dict(keep_vars=True).values()}
    named = [*model.named_parameters(), *model.named_buffers()]
    return {name: value.data for name, value in named if id(value) in wanted}


def _file(path: Path) -> Path:
    return path.with_name(f"{path.name}.safetensors")


def _checksum(tensors: Mapping[str, Tensor]) -> str:
    """safetensors checks only sizes."""
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).view(torch.uint8).numpy().data, checksum)
    return str(checksum)


def exists(path: Path) -> bool:
    return _file(path).exists() or path.is_dir()


def save(path: Path, state: Mapping[str, Tensor], step: int = 0) -> None:
    tensors = {name: value.cpu().contiguous() for name, value in state.items()}
    notes = {"version": str(VERSION), "step": str(step), "checksum": _checksum(tensors)}
    write_atomically(_file(path), safetensors.torch.save(tensors, notes))


def _read_format_1(path: Path) -> Checkpoint:
    stored = ArrayFolder(path, "checkpoint", 1)
    stored.verify()
    return Checkpoint(path, stored.meta["step"], {name: torch.tensor(a) for name, a in stored.arrays.items()})


def read(path: Path) -> Checkpoint:
    if not (file := _file(path)).exists() and path.is_dir():
        return _read_format_1(path)
    try:
        with safe_open(file, "pt") as stored:
            notes, names = stored.metadata(), stored.keys()
            tensors = {name: stored.get_tensor(name) for name in names}
        if int(notes["version"]) > VERSION:
            raise InputError(f"{file} is from a later release: upgrade metakbqa")
        if notes["checksum"] != _checksum(tensors):
            raise InputError(f"{file} is damaged: its checksum is wrong")
        return Checkpoint(file, int(notes["step"]), tensors)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is missing or damaged ({str(error)[:80]})") from None
