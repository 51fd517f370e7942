"""Folders of flat arrays that open by memory mapping, and the ragged layouts kept in them."""

import hashlib
import json
import mmap
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metakbqa.kb.atomic import atomic_folder
from metakbqa.kb.errors import InputError

Array = NDArray[Any]
MANIFEST = "manifest.json"
VERIFY_BYTES = 64 << 20  # larger folders open on their sizes alone, to stay instant


def read_stamped(path: Path, kind: str, version: int) -> dict[str, Any]:
    """The JSON object at `path`, which must be stamped with this kind and a version we know."""
    try:
        stamped = json.loads(path.read_bytes())
        found, newer = stamped["kind"], stamped["version"] > version
    except FileNotFoundError:
        raise InputError(f"{path.parent} is not a {kind}: it has no {path.name}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged") from None
    if found != kind:
        raise InputError(f"{path.parent} is a {found}, not a {kind}")
    if newer:
        raise InputError(
            f"{path.parent} has format version {stamped['version']}, and this release reads up to "
            f"{version}: upgrade metakbqa"
        )
    return dict(stamped)


def _digest(manifest: dict[str, Any]) -> str:
    content = json.dumps([manifest.get("arrays"), manifest.get("meta")], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:32]


def own_files(folder: Path, kind: str | None = None) -> set[str]:
    """The names of the files that `write_arrays` put in the folder: none, unless its manifest proves it."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["digest"] == _digest(manifest) and kind in (None, manifest["kind"]):
            return {MANIFEST, *(f"{name}.bin" for name in manifest["arrays"])}
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return set()


class ArrayWriter:
    """Writes each array as it is handed over, so that the caller can free it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.meta: dict[str, Any] = {}
        self.listing: dict[str, Any] = {}
        self.notes: list[str] = []  # for people, and no part of the digest

    def add(self, **arrays: Array) -> None:
        """A name that was added before is extended."""
        for name, array in arrays.items():
            raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            with (self.folder / f"{name}.bin").open("ab") as file:
                file.write(raw)
            shape, checksum = list(array.shape), 0
            if name in self.listing:
                dtype, before, checksum = self.listing[name]
                assert dtype == array.dtype.str
                shape[0] += before[0]
            self.listing[name] = [array.dtype.str, shape, zlib.crc32(raw, checksum)]


@contextmanager
def write_arrays(path: Path, kind: str, version: int) -> Iterator[ArrayWriter]:
    with atomic_folder(path) as folder:
        writer = ArrayWriter(folder)
        yield writer
        for name in writer.listing:
            with (folder / f"{name}.bin").open("ab") as file:
                os.fsync(file.fileno())
        manifest = {"kind": kind, "version": version, "arrays": writer.listing, "meta": writer.meta}
        (folder / MANIFEST).write_text(
            json.dumps(manifest | {"digest": _digest(manifest), "notes": writer.notes})
        )


class ArrayFolder:
    """A folder from `write_arrays`. Nothing in it is executed, and every array is read-only."""

    def __init__(self, path: Path, kind: str, version: int) -> None:
        manifest = read_stamped(path / MANIFEST, kind, version)
        if manifest.get("digest") != _digest(manifest):
            raise InputError(f"{path / MANIFEST} is damaged")
        self.path = path
        self.version: int = manifest["version"]
        self.notes: list[str] = manifest.get("notes", [])
        self.digest: str = manifest["digest"]
        self.meta: dict[str, Any] = manifest["meta"]
        self._listing = manifest["arrays"]
        self.arrays = {name: self._map(name) for name in self._listing}
        self.nbytes = sum(array.nbytes for array in self.arrays.values())
        if self.nbytes <= VERIFY_BYTES:
            self.verify()

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def _map(self, name: str) -> Array:
        dtype, shape, _ = self._listing[name]
        path = self.path / f"{name}.bin"
        size = np.dtype(dtype).itemsize * int(np.prod(shape))
        if not path.is_file() or path.stat().st_size != size:
            raise InputError(f"{path} is missing or truncated: {size} bytes were written")
        if size == 0:
            return np.empty(shape, dtype)
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(mapped, dtype).reshape(shape)

    def verify(self) -> None:
        for name, array in self.arrays.items():
            if zlib.crc32(array.reshape(-1).view(np.uint8).data) != self._listing[name][2]:
                raise InputError(f"{self.path / name}.bin is damaged: its checksum is wrong")


class Strings:
    """A sequence of byte strings: one blob, and the offset at which each starts."""

    def __init__(self, offsets: Array, blob: Array) -> None:
        self._offsets, self._blob = offsets.data, blob.data
        self.buffers = offsets, blob

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> bytes:
        return self._blob[self._offsets[index] : self._offsets[index + 1]].tobytes()

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))

    def text(self, index: int) -> str:
        return self[index].decode()

    def texts(self, first: int, last: int) -> list[str]:
        """Those from `first` to before `last`, several times faster than one by one."""
        offsets = self._offsets[first : last + 1].tolist()
        base, blob = offsets[0], self._blob[offsets[0] : offsets[-1]].tobytes()
        return [blob[start - base : end - base].decode() for start, end in pairwise(offsets)]


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    """Where each row of a ragged array starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.cumsum(offsets, out=offsets)


def spans(starts: Array, lengths: Array) -> Array:
    """The indices of every range(start, start + length), one range after another."""
    ends = lengths.cumsum()
    return np.asarray(np.arange(ends[-1] if len(ends) else 0) + (starts - (ends - lengths)).repeat(lengths))


def run_starts(ordered: Array) -> Array:
    """A mask of the items of a sorted array that differ from the one before."""
    first = np.empty(len(ordered), bool)
    first[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def distinct(values: Array) -> Array:
    """As `np.unique`, which is several times slower at every size that we meet."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def among(values: Array, ordered: Array) -> Array:
    """A mask of the values that a sorted array of the same type holds."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)
