"""Opens whatever a user calls a KB: a store, a source (imported once, into the cache) or a graph."""

import atexit
import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from platformdirs import user_cache_path

from metakbqa.kb.arrays import own_files
from metakbqa.kb.catalog import described
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import SQLITE, corrections_beside, files_under, is_litter, is_taken, write_ahead_log
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.store import KIND, VERSION, Store

if TYPE_CHECKING:
    from rdflib import Graph

Source: TypeAlias = "str | os.PathLike[str] | Store | Graph | Mapping[str, Any] | None"
Build = Callable[[Path], None]  # writes a store there
BUILT_IN = Path(__file__).parent / "data" / "geography.ttl.gz"
HASH_BYTES = 64 << 20  # a larger file is recognised by its size and times instead of its content
READERS = 4  # raise it when a reader is mended, so that the cache imports its sources again
log = logging.getLogger("metakbqa")


def is_store(path: Path) -> bool:
    """Also true of a damaged one, and false for a folder of sources with a manifest of its own."""
    return bool(own_files(path)) or (path / "edge_offsets.bin").is_file()


def _locked_build(build: Build, out: Path, replace: bool) -> bool:
    """Builds unless another process has meanwhile, and says whether it did."""
    from filelock import FileLock

    locks = cache_folder() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    with FileLock(locks / hashlib.sha256(os.fsencode(out.resolve())).hexdigest()[:32]):
        if is_store(out) and not replace:
            return False
        build(out)
    for note in Store(out).arrays.notes:
        log.info("%s", note)
    return True


def _from_files(sources: Sequence[Path], options: ImportOptions) -> Build:
    def build(out: Path) -> None:
        from metakbqa.kb.importer import build_store

        log.info("importing %s", ", ".join(map(str, sources)))
        build_store(sources, out, options)

    return build


def _from_dataframes(tables: Mapping[str, Any], options: ImportOptions) -> tuple[Build, str]:
    """Also returns their signature."""
    from metakbqa.kb.importer import build_from_frames
    from metakbqa.kb.readers.columnar import digest, read_dataframes

    if not tables:
        raise InputError("the dictionary holds no table")
    notes: list[str] = []
    frames = list(read_dataframes(tables, notes))
    return partial(build_from_frames, frames, notes, options=options), digest(frames)


def import_kb(
    sources: Sequence[str | os.PathLike[str]] | str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    options: ImportOptions | None = None,
    overwrite: bool = False,
) -> Store:
    """Imports files, or a dictionary of DataFrames, into one store at `out`.

    Only a store is ever replaced, and only if asked.
    """
    out, options = Path(out), options or ImportOptions()
    if is_taken(out):
        if not (own := own_files(out, KIND)):
            raise InputError(f"{out} exists and is not a KB store, or is a damaged one: choose another --out")
        if foreign := [path.name for path in out.iterdir() if path.name not in own and not is_litter(path)]:
            raise InputError(f"{out} also holds {foreign[0]}, which replacing the store would delete")
    if isinstance(sources, Mapping):
        build = _from_dataframes(sources, options)[0]
    else:
        listed = [sources] if isinstance(sources, str | os.PathLike) else sources
        build = _from_files([Path(source) for source in listed], options)
    if not _locked_build(build, out, overwrite):
        raise InputError(f"{out} already holds a store: pass --overwrite to replace it")
    return Store(out)


@cache
def _private_folder(instead_of: Path) -> Path:
    log.info("cannot write to %s: using a temporary folder; METAKBQA_CACHE can name another", instead_of)
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="metakbqa-"), ignore_errors=True)
    return Path(folder)


def cache_folder() -> Path:
    folder = Path(os.environ.get("METAKBQA_CACHE") or user_cache_path("metakbqa"))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if folder.is_dir() and os.access(folder, os.W_OK) else _private_folder(folder)


def source_files(source: Path) -> list[tuple[str, Path]]:
    """The files that a source's content depends on, each with a name that stays when the source moves."""
    files = [file for file in files_under(source) if not file.name.endswith(("-shm", "-wal"))]
    named = [(repr(file.relative_to(source)), file) for file in files]
    logs = [
        wal for file in files if file.suffix.lower() in SQLITE and (wal := write_ahead_log(file)).exists()
    ]
    return named + [(file.name, file) for file in (*logs, *corrections_beside(source)) if file.stat().st_size]


def signature(source: Path) -> str:
    """Changes when the source does, whichever release reads it."""
    digest = hashlib.sha256(str(source.suffixes).encode())
    for name, file in source_files(source):
        stat = file.stat()
        digest.update(f"{name} {stat.st_size}".encode())
        if stat.st_size <= HASH_BYTES:
            digest.update(file.read_bytes())
        else:
            digest.update(f"{stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}".encode())
    return digest.hexdigest()[:32]


def _cached(build: Build, signed: str) -> Store:
    path = cache_folder() / "stores" / f"{VERSION}.{READERS}-{signed}"
    try:
        return Store(path)
    except InputError:  # not there yet, or damaged: the source can make it again
        if _locked_build(build, path, replace=is_store(path) and _is_damaged(path)):
            for line in (line for table in Store(path).tables for line in described(table)):
                log.info("%s", line)
        return Store(path)


def _cached_file(source: Path) -> Store:
    name = hashlib.sha256(os.fsencode(source.name)).hexdigest()[:8]  # a lone file's name is its table's
    return _cached(_from_files([source], ImportOptions()), f"{signature(source)}-{name}")


def _is_damaged(path: Path) -> bool:
    try:
        Store(path)
    except InputError:
        return True
    return False


def open_kb(source: Source = None) -> Store:
    """The store for a store's folder, any source that `import_kb` reads, or an `rdflib.Graph`.

    Without a source, it is the built-in geography.
    """
    if isinstance(source, Store):
        return source
    if source is None or isinstance(source, str | os.PathLike):
        path = BUILT_IN if source is None else Path(source).expanduser()
        return Store(path) if is_store(path) else _cached_file(path)
    if isinstance(source, Mapping):
        return _cached(*_from_dataframes(source, ImportOptions()))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.nt")
        path.write_bytes(b"\n".join(sorted(source.serialize(format="nt", encoding="utf-8").split(b"\n"))))
        return _cached_file(path)
