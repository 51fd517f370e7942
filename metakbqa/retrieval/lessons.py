"""What users taught a run, in one file of text that outlives the weights."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from metakbqa.data.question import Question
from metakbqa.data.records import from_mapping
from metakbqa.kb.arrays import ArrayFolder, Strings, read_stamped
from metakbqa.kb.atomic import write_atomically
from metakbqa.kb.errors import InputError

KIND, VERSION = "list of lessons", 1
FILE = "lessons.json"


class Lesson(msgspec.Struct, frozen=True):
    """A taught question. It holds for that question, and without a `limit` also for similar ones."""

    id: int
    record: dict[str, Any]  # the question, as a line of JSON Lines has it
    programs: list[str]  # with ids, the best first
    limit: str | None = None  # why it holds for its own question only

    @property
    def question(self) -> Question:
        return from_mapping(self.record, f"lesson {self.id}")


class _Stored(msgspec.Struct):
    lessons: list[Lesson]
    last_id: int  # ids are never used again


def _from_pool_parts(run: Path) -> _Stored:
    """Version 1 of a run kept each `pool add` as a further part of its pool, without the programs."""
    lessons: list[Lesson] = []
    for path in sorted(run.glob("pool/[0-9]*"))[1:]:
        part = ArrayFolder(path, "pool", 1)
        for line in reversed(list(Strings(part["question_offsets"], part["questions"]))):
            lessons.append(Lesson(len(lessons) + 1, msgspec.json.decode(line), []))
    return _Stored(lessons, len(lessons))


def _read(run: Path) -> _Stored:
    if not (run / FILE).exists():
        return _from_pool_parts(run)
    try:
        return msgspec.convert(read_stamped(run / FILE, KIND, VERSION), _Stored)
    except msgspec.ValidationError as error:
        raise InputError(f"{run / FILE} is damaged: {error}") from None


def read_lessons(run: Path) -> list[Lesson]:
    """The oldest first."""
    return _read(run).lessons


class LessonFile:
    """A run's lessons, while no other process can change them."""

    def __init__(self, run: Path) -> None:
        self._run, stored = run, _read(run)
        self.lessons, self.last_id = stored.lessons, stored.last_id

    def write(self, lessons: Sequence[Lesson]) -> None:
        self.lessons, self.last_id = list(lessons), max([self.last_id, *(lesson.id for lesson in lessons)])
        stored = {"kind": KIND, "version": VERSION, "last_id": self.last_id, "lessons": self.lessons}
        write_atomically(self._run / FILE, msgspec.json.encode(stored))


@contextmanager
def locked_lessons(run: Path) -> Iterator[LessonFile]:
    with FileLock(run / "pool" / ".lock"):
        yield LessonFile(run)
