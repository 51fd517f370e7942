"""A run's folder: its stamp, its settings, the way back to its KB and data, and its replacement."""

import json
import logging
import os
import re
import shlex
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import yaml
from filelock import FileLock, Timeout

from metakbqa.config import S, flatten, override, resolve
from metakbqa.kb.arrays import own_files, read_stamped
from metakbqa.kb.atomic import atomic_folder, replace_folder, write_atomically
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import is_litter, is_taken
from metakbqa.kb.opening import is_store, open_kb, signature
from metakbqa.kb.store import Store

PathLike = str | os.PathLike[str]
KIND, VERSION = "run", 2
STAMP, CONFIG, WEIGHTS = "run.json", "config.yaml", "programmer.safetensors"
TAUGHT = "taught.safetensors"
# What we write into a run: first the folders of arrays, whose manifests list their files, then the rest.
_ARRAY_FOLDERS = frozenset(
    "weights linker vectors pool material checkpoint kb knowledge questions start".split()
)
_OURS = re.compile(
    r"run\.json|config\.yaml|lessons\.json|(programmer|taught|weights|checkpoint|start)\.safetensors"
    r"|buffer(-\d+)?\.json|(pool/)?\.lock|data/(train|valid|test)\.jsonl"
    r"|tensorboard/events\.out\.tfevents\.[^/]*|backbone/[^/]*\.(json|safetensors|txt|model|jinja)"
    r"|(.*/)?\.[^/]*\.[0-9a-f]{8}\.(partial|previous)(/.*)?"
)
log = logging.getLogger("metakbqa")


def _understudy(path: Path) -> Path:
    """Where the run that is to replace the one at `path` trains."""
    return path.resolve().with_name(f".{path.resolve().name}.next")


def _foreign_files(run: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(run):
        top = Path(folder).relative_to(run).parts[:1]
        listed = own_files(Path(folder)) if _ARRAY_FOLDERS.intersection(top) else set()
        for path in (Path(folder, name) for name in (*names, *folders) if name not in listed):
            name = path.relative_to(run).as_posix()
            if (path.is_symlink() or not path.is_dir()) and not _OURS.fullmatch(name) and not is_litter(path):
                yield name


def _check_stamp(path: Path, kind: str) -> None:
    try:
        read_stamped(path / STAMP, kind, VERSION)
    except (InputError, OSError):
        raise InputError(f"{path} exists and is not a {kind} of this release: choose another --out") from None


def _check_replaceable(path: Path, kind: str) -> None:
    _check_stamp(path, kind)
    if foreign := next(_foreign_files(path), None):
        raise InputError(f"{path} also holds {foreign}, which replacing the run would delete: move it away")
    if (path / ".lock").exists():
        lock(path).release()


class RunFolder:
    """`facts` is the content of run.json. A run is finished once they say so.

    `home` is where the run belongs. While it trains to replace another, `path` is beside that.
    """

    def __init__(self, path: Path, kind: str = KIND, home: Path | None = None) -> None:
        if not path.is_dir():
            raise InputError(f"{path}: no such run")
        self.path, self.home, self.facts = path, home or path, read_stamped(path / STAMP, kind, VERSION)

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def __getitem__(self, name: str) -> Any:
        if name not in self.facts:
            raise InputError(f"{self / STAMP} is damaged: it lacks {name!r}")
        return self.facts[name]

    @staticmethod
    def check_free(path: Path, overwrite: bool, *inputs: object, kind: str = KIND) -> None:
        """Refuses an `--out` that holds anything but a run to overwrite, or holds one of the inputs."""
        if is_taken(path):
            _check_stamp(path, kind)
            if not overwrite:
                raise InputError(
                    f"{path} already holds a run: pass --resume or --overwrite, or choose another --out"
                )
            for needed in (places(source, path) for source in inputs):
                if needed and Path(needed[0]).is_relative_to(path.resolve()):
                    raise InputError(
                        f"{needed[0]} lies in {path}, which would be replaced: choose another --out"
                    )
            _check_replaceable(path, kind)

    @staticmethod
    def create(
        path: Path,
        settings: msgspec.Struct,
        facts: dict[str, Any],
        kind: str = KIND,
        contents: Path | None = None,
    ) -> "RunFolder":
        """A run that is at `path` stays there, whole, until this one calls `move_home`."""
        if (beside := _understudy(path)).exists():  # from a replacement that was given up
            _check_replaceable(beside, kind)
            shutil.rmtree(beside)
        place = beside if is_taken(path) else path
        with atomic_folder(place) as scratch:
            if contents:
                shutil.copytree(contents, scratch, dirs_exist_ok=True)
            (scratch / CONFIG).write_text(yaml.safe_dump(msgspec.to_builtins(settings), sort_keys=False))
            (scratch / STAMP).write_text(
                json.dumps({"kind": kind, "version": VERSION, "finished": False, **facts})
            )
        return RunFolder(place, kind, path)

    @staticmethod
    def resumable(path: Path, kind: str = KIND) -> "RunFolder | None":
        """The run that was last started with this `--out`."""
        place = next((place for place in (_understudy(path), path) if (place / CONFIG).exists()), None)
        return RunFolder(place, kind, path) if place else None

    @staticmethod
    def finished(path: PathLike, kind: str = KIND) -> "RunFolder":
        """A run that is ready to answer."""
        folder = RunFolder(Path(path).expanduser(), kind)
        folder.check_current()
        if not folder["finished"]:
            command = f"{kind.removesuffix(KIND)}train --resume --out {shlex.quote(str(folder.path))}"
            raise InputError(f"the training of {folder.path} has not finished: continue it with `{command}`")
        return folder

    def check_current(self) -> None:
        """A commonsense run of an earlier format is read as it is."""
        if self["kind"] == KIND and self["version"] < VERSION:
            raise InputError(
                f"{self.home} was trained by an earlier release, whose network is gone: "
                f"`metakbqa upgrade {shlex.quote(str(self.home))}` carries its questions and lessons over"
            )

    @property
    def replaces(self) -> bool:
        return self.path != self.home and is_taken(self.home)

    def move_home(self) -> None:
        if self.replaces:
            try:
                _check_replaceable(self.home, self["kind"])
            except InputError as error:
                raise InputError(f"{error}. The new run is finished, and --resume puts it in place") from None
        if self.path != self.home:
            replace_folder(self.path, self.home.resolve())
            self.path = self.home

    def resumed(self, defaults: S, recipe: PathLike | None, changes: Mapping[str, Any] | None) -> S:
        """The run's settings, of which only the device may change."""
        stored = resolve(defaults, self / CONFIG, None)
        asked = resolve(stored, recipe, changes)
        if override(asked, {"device": "auto"}) != override(stored, {"device": "auto"}):
            raise InputError(f"--resume keeps the settings in {self / CONFIG}, and these differ from them")
        return asked

    def update(self, **facts: Any) -> None:
        self.facts |= facts
        write_atomically(self / STAMP, json.dumps(self.facts, indent=1).encode())

    def finish(self, scratch: Iterable[str], **facts: Any) -> None:
        """Marks the run as finished, and then deletes its checkpoint and what else only training needed."""
        self.update(**facts, finished=True)
        for path in (self / name for name in ("checkpoint.safetensors", "checkpoint", *scratch)):
            path.unlink() if path.is_file() else shutil.rmtree(path, ignore_errors=True)
        for leftover in self.path.glob(".*.partial"):  # from a process that was killed while writing
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()

    def locate(self, name: str) -> Path | None:
        """The KB or data: as far from the run as then, so that a copy reads its own, or else where it was."""
        places = [Path(os.path.normpath(self.path.resolve() / place)) for place in self[name] or ()]
        return next((place for place in reversed(places) if place.exists()), places[0] if places else None)

    def has_kb(self, kb: Store, source: object) -> bool:
        """Whether this is the run's KB, though a later release may have read more from its source."""
        if kb.fingerprint == self["kb_fingerprint"]:
            return True
        if "kb_signature" in self.facts:
            return self["kb_signature"] == signature_of(source) is not None
        if unknown := signature_of(source) is not None:  # version 1 recorded nothing else to tell by
            log.info(
                "%s now imports differently than when %s was trained: using it as it is", source, self.home
            )
        return unknown

    def open_kb(self) -> Store:
        path = self.locate("kb")
        if path is None:  # the built-in one, whose ids later releases keep
            return open_kb()
        if not path.exists():
            raise InputError(f"the KB of {self.home} is gone from {path}: pass --kb to say where it is now")
        if not self.has_kb(kb := open_kb(path), path):
            raise InputError(
                f"{path} has changed since {self.home} was trained on it: pass --kb to use it as it is now"
            )
        return kb


def answering_settings(
    defaults: S, folder: RunFolder | None, changes: Mapping[str, Any] | None, adjustable: tuple[str, ...]
) -> S:
    """A run's settings, on this machine's device. Changes must start as one of the `adjustable` does."""
    known = flatten(msgspec.to_builtins(defaults))
    for key in flatten(changes or {}):
        if key in known and not key.startswith(adjustable):
            free = ", ".join(name + "*" * name.endswith(".") for name in adjustable)
            raise InputError(f"setting {key!r} is fixed when a run is trained: only {free} may change")
    return resolve(defaults, folder / CONFIG if folder else None, {"device": "auto", **(changes or {})})


def signature_of(source: object) -> str | None:
    """That of a KB's source files. A store has only its fingerprint."""
    if not isinstance(source, str | os.PathLike) or is_store(path := Path(source).expanduser()):
        return None
    return signature(path)


def lock(path: Path) -> FileLock:
    held = FileLock(path / ".lock")
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is training {path}") from None
    return held


def new_path(out: PathLike | None, resume: bool) -> Path:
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
