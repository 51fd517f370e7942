"""Where the work runs: the device, and under `torchrun` the other processes."""

import json
import os
from collections.abc import Iterable
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from metakbqa.kb.errors import InputError


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda, but this PyTorch finds no CUDA device")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")) % torch.cuda.device_count())


def place() -> tuple[int, int]:
    """This process's rank, and how many there are. The first call joins them."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        return 0, 1
    if not dist.is_initialized():
        dist.init_process_group("gloo")  # gradients are small, and gloo also carries CUDA tensors
    return dist.get_rank(), dist.get_world_size()


def share() -> slice:
    """This process's part of any list of tasks."""
    rank, size = place()
    return slice(rank, None, size)


def add_up(tensors: Iterable[Tensor]) -> None:
    """Replaces each tensor by its sum over the processes."""
    if place()[1] > 1:
        for work in [dist.all_reduce(tensor, async_op=True) for tensor in tensors]:
            work.wait()


def from_first(value: Any) -> Any:
    """The first process's value, which JSON can hold. torch's own way to send objects would unpickle them."""
    if place()[1] == 1:
        return value
    encoded = json.dumps(value).encode()
    size = torch.tensor(len(encoded))
    dist.broadcast(size, 0)
    data = torch.frombuffer(bytearray(encoded.ljust(int(size))[: int(size)]), dtype=torch.uint8)
    dist.broadcast(data, 0)
    return json.loads(data.numpy().tobytes())
