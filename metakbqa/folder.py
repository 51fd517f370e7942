"""A run's folder: its stamp, its settings, and the way back to its KB and data."""

import json
import os
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import yaml
from filelock import FileLock, Timeout

from metakbqa.config import S, override, resolve
from metakbqa.kb.arrays import read_stamped
from metakbqa.kb.atomic import atomic_folder, write_atomically
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import open_kb
from metakbqa.kb.store import Store

KIND, VERSION = "run", 1
STAMP, CONFIG = "run.json", "config.yaml"


class RunFolder:
    """`facts` is the content of run.json. A run is finished once they say so."""

    def __init__(self, path: Path, kind: str = KIND) -> None:
        if not path.is_dir():
            raise InputError(f"{path}: no such run")
        self.path, self.facts = path, read_stamped(path / STAMP, kind, VERSION)

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def __getitem__(self, name: str) -> Any:
        if name not in self.facts:
            raise InputError(f"{self / STAMP} is damaged: it lacks {name!r}")
        return self.facts[name]

    @staticmethod
    def check_free(path: Path, overwrite: bool, *inputs: object) -> None:
        """Refuses an `--out` that holds anything but a run to overwrite, or holds one of the inputs."""
        if path.exists() and (path.is_file() or any(path.iterdir())):
            if not (path / STAMP).is_file():
                raise InputError(f"{path} exists and is not a run: choose another --out")
            if not overwrite:
                raise InputError(
                    f"{path} already holds a run: pass --resume or --overwrite, or choose another --out"
                )
            for needed in (places(source, path) for source in inputs):
                if needed and Path(needed[0]).is_relative_to(path.resolve()):
                    raise InputError(
                        f"{needed[0]} lies in {path}, which would be replaced: choose another --out"
                    )

    @staticmethod
    def create(
        path: Path,
        settings: msgspec.Struct,
        facts: dict[str, Any],
        kind: str = KIND,
        contents: Path | None = None,
    ) -> "RunFolder":
        """Takes the place of any run at `path` that no process is training."""
        if (path / ".lock").exists():
            lock(path).release()
        with atomic_folder(path) as scratch:
            if contents:
                shutil.copytree(contents, scratch, dirs_exist_ok=True)
            (scratch / CONFIG).write_text(yaml.safe_dump(msgspec.to_builtins(settings), sort_keys=False))
            (scratch / STAMP).write_text(
                json.dumps({"kind": kind, "version": VERSION, "finished": False, **facts})
            )
        return RunFolder(path, kind)

    def resumed(
        self, defaults: S, recipe: str | os.PathLike[str] | None, changes: Mapping[str, Any] | None
    ) -> S:
        """The run's settings, of which only the device may change."""
        stored = resolve(defaults, self / CONFIG, None)
        asked = resolve(stored, recipe, changes)
        if override(asked, {"device": "auto"}) != override(stored, {"device": "auto"}):
            raise InputError(f"--resume keeps the settings in {self / CONFIG}, and these differ from them")
        return asked

    def update(self, **facts: Any) -> None:
        self.facts |= facts
        write_atomically(self / STAMP, json.dumps(self.facts, indent=1).encode())

    def remove(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self / name, ignore_errors=True)
        for leftover in self.path.glob(".*.partial"):  # from a process that was killed while writing
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()

    def locate(self, name: str) -> Path | None:
        """Where the KB or data was: at the same path, or as far from the run as then."""
        places = [self.path.resolve() / place for place in self[name] or ()]
        return next((place for place in places if place.exists()), places[0] if places else None)

    def open_kb(self) -> Store:
        path = self.locate("kb")
        if path is None:  # the built-in one, whose ids later releases keep
            return open_kb()
        if not path.exists():
            raise InputError(f"the KB of {self.path} is gone from {path}: pass --kb to say where it is now")
        kb = open_kb(path)
        if kb.fingerprint != self["kb_fingerprint"]:
            raise InputError(
                f"{path} has changed since {self.path} was trained on it: pass --kb to use it as it is now"
            )
        return kb


def lock(path: Path) -> FileLock:
    held = FileLock(path / ".lock")
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is training {path}") from None
    return held


def new_path(out: str | os.PathLike[str] | None, resume: bool) -> Path:
    if resume and out is None:
        raise InputError("--resume needs --out: the run to continue")
    return Path(out or time.strftime("runs/%Y%m%d-%H%M%S")).expanduser()


def places(source: object, run: Path) -> list[str] | None:
    """The absolute and the relative path of a KB or of data, if it has a path."""
    path = source.path if isinstance(source, Store) else source
    if not isinstance(path, str | os.PathLike):
        return None
    absolute = Path(path).expanduser().resolve()
    return [str(absolute), os.path.relpath(absolute, run.resolve())]
