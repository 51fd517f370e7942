"""Writes that happen whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def _scratch_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")


def _sync_names(folder: Path) -> None:
    """Until its folder is on the disk, a power cut can undo a rename."""
    with suppress(OSError):  # some file systems cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once the block has succeeded."""
    if path.exists() and not path.is_file():  # a device or pipe must not be replaced
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    scratch = _scratch_beside(path)
    try:
        with scratch.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
        _sync_names(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with atomic_file(path) as file:
        file.write(data)


def replace_folder(new: Path, path: Path) -> None:
    """Moves `new` to `path`. What was there is deleted only once `new` has its place."""
    previous = _scratch_beside(path).with_suffix(".previous")
    try:
        if path.exists():
            path.rename(previous)
        new.rename(path)
        _sync_names(path.parent)
    finally:
        if previous.exists() and not path.exists():
            previous.rename(path)
        shutil.rmtree(previous, ignore_errors=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder that takes the place of `path` once the block has succeeded."""
    path = path.resolve()
    scratch = _scratch_beside(path)
    scratch.mkdir()
    try:
        yield scratch
        replace_folder(scratch, path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
