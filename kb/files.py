"""The files under a path, whether it is a file, a folder or a zip archive, gzipped or not."""

import gzip
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from metakbqa.kb.errors import InputError

MAX_ARCHIVE_DEPTH = 4


@dataclass(frozen=True)
class Entry:
    """One file. `parts` lead to it from the path that the user gave; `where` is for messages."""

    where: str
    parts: tuple[str, ...]
    _open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.parts[-1].lower().removesuffix(".gz")

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._open() as raw:
                zipped = self.parts[-1].lower().endswith(".gz")
                yield cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if zipped else raw
        except UnicodeDecodeError:
            raise InputError(f"{self.where} is not UTF-8 text: save it as UTF-8") from None
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{self.where} is damaged or truncated: {error}") from None

    def lines(self) -> Iterator[str]:
        """Each line with its ending, accents composed."""
        with self.open() as raw, io.TextIOWrapper(raw, encoding="utf-8-sig") as text:
            for line in text:
                yield unicodedata.normalize("NFC", line)

    def filled_lines(self) -> Iterator[tuple[str, str]]:
        """The place (file:line) and stripped text of each line that is not blank."""
        for number, line in enumerate(self.lines(), 1):
            if text := line.strip():
                yield f"{self.where}:{number}", text


def file_entry(path: Path) -> Entry:
    if not path.exists() or path.is_dir():
        raise InputError(f"{path}: no such file")
    return Entry(str(path), (path.name,), lambda: path.open("rb"))


def _hidden(parts: tuple[str, ...]) -> bool:
    return any(part == "__MACOSX" or part.startswith(".") for part in parts)


def files_under(path: Path) -> list[Path]:
    """The visible files at or under `path`, in order."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    found = sorted(path.rglob("*"))
    return [file for file in found if file.is_file() and not _hidden(file.relative_to(path).parts)]


def _unpack(source: Path | IO[bytes], where: str, parts: tuple[str, ...], depth: int) -> list[Entry]:
    if depth > MAX_ARCHIVE_DEPTH:
        raise InputError(f"{where}: archives are nested more than {MAX_ARCHIVE_DEPTH} deep")
    found = []
    try:
        archive = zipfile.ZipFile(source)
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            inner, place = PurePosixPath(member.filename).parts, f"{where}/{member.filename}"
            if member.is_dir() or _hidden(inner):
                continue
            if member.flag_bits & 1:
                raise InputError(f"{where} has a password: unpack it first")
            if member.filename.lower().endswith(".zip"):
                found += _unpack(io.BytesIO(archive.read(member)), place, parts + inner, depth + 1)
            else:
                found.append(Entry(place, parts + inner, partial(archive.open, member)))
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{where} is damaged or truncated: {error}") from None
    return found


def entries(path: Path) -> list[Entry]:
    """Every visible file at or under `path`, archives opened, in order."""
    found = []
    for file in files_under(path):
        parts = file.relative_to(path).parts
        if file.suffix.lower() == ".zip":
            found += _unpack(file, str(file), parts, 1)
        else:
            found.append(Entry(str(file), parts or (file.name,), file_entry(file)._open))
    return found
