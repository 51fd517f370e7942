"""The files under a path, whether it is a file, a folder or a zip archive, compressed or not."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from metakbqa.kb.errors import InputError

MAX_ARCHIVE_DEPTH = 4
DECODED_BYTES = 64 << 20  # a larger file is streamed, and must be UTF-8
SQLITE = (".sqlite", ".sqlite3", ".db")
CORRECTIONS = ("tables.yaml", "tables.yml")
_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
log = logging.getLogger("metakbqa")


@cache
def _note_encoding(where: str) -> None:
    log.info("%s is not UTF-8: reading it as Windows-1252", where)


def _decoded(data: bytes, where: str) -> str:
    from bs4.dammit import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = read.unicode_markup or "", read.original_encoding
    known = encoding in ("utf-8", "windows-1252", read.detector.sniffed_encoding)  # any other is a guess
    if data and (not known or read.contains_replacement_characters or "\0" in text[:4]):
        raise InputError(f"{where} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    if encoding == "windows-1252":
        _note_encoding(where)
    return text


@dataclass(frozen=True)
class Entry:
    """One file. `parts` lead to it from the path that the user gave; `where` is for messages."""

    where: str
    parts: tuple[str, ...]
    _open: Callable[[], IO[bytes]]
    path: Path | None = None  # if it lies on the disk as it is, in no archive and not compressed

    @property
    def name(self) -> str:
        """In lower case, and without the ending of its compression."""
        name = PurePosixPath(self.parts[-1].lower())
        return name.stem if name.suffix in _UNPACKERS else name.name

    @property
    def stem(self) -> str:
        """As it is spelled, and without any of those endings."""
        name = PurePosixPath(self.parts[-1])
        return PurePosixPath(name.stem).stem if name.suffix.lower() in _UNPACKERS else name.stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._open() as raw:
                unpack = _UNPACKERS.get(PurePosixPath(self.parts[-1].lower()).suffix)
                yield unpack(raw) if unpack else raw
        except UnicodeDecodeError:
            raise InputError(f"{self.where} is not UTF-8 text: save it as UTF-8") from None
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # from the system, not from gzip or bz2
                raise
            raise InputError(f"{self.where} is damaged or truncated: {error}") from None

    @contextmanager
    def utf8(self) -> Iterator[IO[bytes]]:
        """The file's text as UTF-8, without a byte-order mark."""
        with self.open() as raw:
            head = raw.read(DECODED_BYTES)
            if len(head) < DECODED_BYTES:
                yield io.BytesIO(_decoded(head, self.where).encode())
            else:
                raw.seek(len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8))
                del head
                yield raw

    def lines(self) -> Iterator[str]:
        """Each line with its ending, accents composed."""
        with self.utf8() as raw, io.TextIOWrapper(raw, encoding="utf-8") as text:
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
    plain = path.suffix.lower() not in _UNPACKERS
    return Entry(str(path), (path.name,), lambda: path.open("rb"), path if plain else None)


def write_ahead_log(database: Path) -> Path:
    """Where SQLite may keep a database's latest changes."""
    return Path(f"{database.resolve()}-wal")


def corrections_beside(source: Path) -> list[Path]:
    """`shop.tables.yaml`, if it lies beside `shop.sqlite`, `shop.csv.gz` or the folder `shop`."""
    source = source.absolute()
    stem = source.name if source.is_dir() else file_entry(source).stem
    return [path for name in CORRECTIONS if (path := source.parent / f"{stem}.{name}").is_file()]


def _hidden(parts: tuple[str, ...]) -> bool:
    return any(part == "__MACOSX" or part.startswith(".") for part in parts)


def is_taken(path: Path) -> bool:
    """Whether there is a file at the path, or a folder with anything in it."""
    return path.exists() and (path.is_file() or any(path.iterdir()))


def is_litter(path: Path) -> bool:
    """Whether a file manager left the file behind."""
    return path.name in (".DS_Store", "Thumbs.db", "desktop.ini")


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
            found.append(replace(file_entry(file), parts=parts or (file.name,)))
    return found
