"""The pool: the answered questions that training prepared, and before them the lessons that generalise."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from metakbqa.config import Settings
from metakbqa.data.question import Question, Wording
from metakbqa.data.records import from_mapping
from metakbqa.envs.actions import Program
from metakbqa.envs.problem import Problem
from metakbqa.envs.syntax import Syntax
from metakbqa.kb.arrays import Array, ArrayFolder, Strings, offsets_of, write_arrays
from metakbqa.kb.errors import InputError
from metakbqa.linking.linker import Hints, Linker
from metakbqa.model.lessons import Lessons
from metakbqa.retrieval.lessons import Hint, Lesson
from metakbqa.retrieval.retriever import Profiles, Retriever
from metakbqa.retrieval.vectors import WordVectors
from metakbqa.study import Study, replay, study

KIND, VERSION = "pool", 1
PREPARED = "000000"
MAX_SEARCHED = 200_000  # lessons searched on demand that are kept in memory


def write_pool(folder: Path, questions: Sequence[Question], profiles: Profiles, lessons: Lessons) -> None:
    """`lessons` are those of the first questions."""
    blob, lengths = bytearray(), []
    for question in questions:
        blob += (line := question.line())
        lengths.append(len(line))
    with write_arrays(folder / PREPARED, KIND, VERSION) as out:
        out.meta["vocabulary"] = profiles.vocabulary
        out.add(question_offsets=offsets_of(lengths), questions=np.frombuffer(blob, np.uint8))
        out.add(wording_offsets=profiles.word_offsets, wordings=profiles.words, profiles=profiles.rows)
        out.add(**lessons.arrays())


class Pool:
    """Later lessons come first, so that a correction wins ties with what it corrects."""

    def __init__(
        self,
        folder: Path,
        linker: Linker,
        vectors: WordVectors,
        settings: Settings,
        taught: Sequence[Lesson] = (),
    ) -> None:
        self.folder, self.vectors, self.settings, self.taught = folder, vectors, settings, list(taught)
        self._stored = ArrayFolder(folder / PREPARED, KIND, VERSION)
        self._questions = Strings(self._stored["question_offsets"], self._stored["questions"])
        self.prepared = Lessons.from_arrays(self._stored.arrays)  # the lessons that training made
        self._syntax, self._searched = Syntax(linker.kb), dict[int, Lessons]()
        self._by_words: dict[str, list[Lesson]] = defaultdict(list)
        self.general: list[Lesson] = []
        for lesson in reversed(taught):
            if self.lesson_for(question := lesson.question) is None:  # else a later one corrects it
                self._by_words[question.wording.words].append(lesson)
                self.general += [lesson] * (lesson.limit is None)
        self.added = len(self.general)
        self.linker = linker.taught_with(
            [(frozenset(lesson.hint.grams), self._hints(lesson.hint)) for lesson in self.general]
        )

    def with_lessons(self, taught: Sequence[Lesson]) -> "Pool":
        return Pool(self.folder, self.linker, self.vectors, self.settings, taught)

    def __len__(self) -> int:
        return self.added + len(self._questions)

    def _hints(self, hint: Hint) -> Hints:
        kb = self._syntax.kb
        return Hints(
            frozenset(r for name in hint.relations if (r := kb.relation(kb.find(name))) >= 0),
            frozenset(kb.types.keys() & map(kb.find, hint.types)),
        )

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.join(
            [Profiles.of(lesson.profile for lesson in self.general), Profiles.stored(self._stored)]
        )

    @cached_property
    def retriever(self) -> Retriever:
        return Retriever(self.profiles, self.vectors, self.settings.retriever)

    def question(self, index: int) -> Question:
        if index < self.added:
            return self.general[index].question
        return from_mapping(msgspec.json.decode(self._questions[index - self.added]), "")

    def wordings(self) -> Iterator[Wording]:
        yield from (lesson.question.wording for lesson in self.general)
        yield from map(msgspec.json.Decoder(Wording).decode, self._questions)

    def problem(self, index: int) -> Problem:
        hints = self._hints(self.general[index].hint) if index < self.added else None
        return self.linker.pose(self.question(index), hints=hints)

    def lesson_for(self, question: Question) -> Lesson | None:
        """The latest lesson on this very question."""
        wording = question.wording
        lessons = self._by_words.get(wording.words, ()) if self._by_words else ()
        return next((lesson for lesson in lessons if lesson.question.wording.may_be(wording)), None)

    def programs_of(self, lesson: Lesson) -> list[Program]:
        """Those that the KB can still run."""
        if not lesson.programs and lesson.limit is None:  # from a version 1 run
            return study(self.linker, lesson.question, self.settings.search, insist=True).programs
        programs = []
        for text in lesson.programs:
            with suppress(InputError):
                programs.append(self._syntax.parse(text))
        return programs

    def _study(self, index: int) -> Study:
        if index < self.added:
            return replay(self.linker, self.problem(index), self.programs_of(self.general[index]))
        return study(self.linker, self.question(index), self.settings.search)

    def _search(self, index: int) -> Lessons:
        if (found := self._searched.get(index)) is None:
            if len(self._searched) >= MAX_SEARCHED:
                self._searched.clear()
            found = self._searched[index] = Lessons.of([self._study(index).taught])
        return found

    def lessons(self, indices: Array) -> Lessons:
        """Those of these questions, which are in ascending order."""
        first, last = indices.searchsorted([self.added, self.added + len(self.prepared)])
        return Lessons.join(
            [
                *map(self._search, indices[:first].tolist()),
                self.prepared.take(indices[first:last] - self.added),
                *map(self._search, indices[last:].tolist()),
            ]
        )
