"""Decides whether a command may write to a file."""

import json
import os
from collections.abc import Iterable, Set
from pathlib import Path

from metakbqa.kb.errors import InputError


def holds_records(path: Path, keys: Set[str]) -> bool:
    """Whether each of the file's lines is a JSON object with these keys, and no question to answer."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            found = (json.loads(line).keys() for line in file)
            return all(keys <= names and "question" not in names - keys for names in found)
    except (OSError, ValueError, AttributeError, RecursionError):
        return False


def check_output(path: Path, inputs: Iterable[object], overwrite: bool, ours: bool = False) -> None:
    """An input is never replaced, and another file only with `overwrite`.

    `ours` says that the file is this command's earlier output, so it is no input even in an input's folder.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file")
    if not path.is_file():  # a device or a pipe loses nothing
        return
    for given in inputs:
        if isinstance(given, str | os.PathLike) and (source := Path(given).expanduser()).exists():
            holders = [] if ours else [*path.resolve().parents, *path.absolute().parents]
            if any(place.samefile(source) for place in (path, *holders)):
                role = "also the" if source.is_file() else "part of an"
                raise InputError(f"{path} is {role} input: write to another file")
    if not overwrite and path.stat().st_size:
        raise InputError(f"{path} exists: pass --overwrite to replace it, or write to another file")
