"""The pool: the lessons that generalise, and after them the answered questions that training was given."""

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
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array, ArrayFolder, Strings, offsets_of, write_arrays
from metakbqa.kb.errors import InputError
from metakbqa.linking.linker import Linker
from metakbqa.retrieval.lessons import Lesson
from metakbqa.retrieval.retriever import Profile, Profiles, Retriever, profile
from metakbqa.retrieval.vectors import WordVectors

KIND, VERSION = "pool", 2
GIVEN, BUFFER = "000000", "buffer.json"
NEAR = 0.5  # the share from which a retrieved question is taken to ask the same thing


def write_pool(folder: Path, questions: Sequence[Question], profiles: Profiles) -> None:
    blob, lengths = bytearray(), []
    for question in questions:
        blob += (line := question.line())
        lengths.append(len(line))
    with write_arrays(folder / GIVEN, KIND, VERSION) as out:
        out.meta["vocabulary"] = profiles.vocabulary
        out.add(question_offsets=offsets_of(lengths), questions=np.frombuffer(blob, np.uint8))
        out.add(wording_offsets=profiles.word_offsets, wordings=profiles.words, profiles=profiles.rows)


def profiles_of(linker: Linker, questions: Sequence[Question]) -> list[Profile]:
    return [profile(linker.kb, *pair) for pair in zip(questions, linker.ground_all(questions), strict=True)]


def stored_questions(folder: Path) -> Strings:
    """Their lines of JSON, in a pool of any version."""
    stored = ArrayFolder(folder / GIVEN, KIND, VERSION)
    return Strings(stored["question_offsets"], stored["questions"])


class Pool:
    """Later lessons come first, so that a correction wins ties with what it corrects.

    `buffer` has the programs that training found for its own questions, which are the first of those given.
    """

    def __init__(
        self,
        folder: Path,
        linker: Linker,
        vectors: WordVectors,
        settings: Settings,
        buffer: Sequence[Sequence[str]] = (),
        taught: Sequence[Lesson] = (),
    ) -> None:
        self.folder, self.linker, self.vectors, self.settings = folder, linker, vectors, settings
        self.buffer, self.taught = buffer, list(taught)
        self._questions, self._syntax = stored_questions(folder), Syntax(linker.graph)
        self._by_words: dict[str, list[Lesson]] = defaultdict(list)
        self.general: list[Lesson] = []
        for lesson in reversed(taught):
            if self.lesson_for(question := lesson.question) is None:  # else a later one corrects it
                self._by_words[question.wording.words].append(lesson)
                self.general += [lesson] * (lesson.limit is None)
        self.added = len(self.general)

    def with_lessons(self, taught: Sequence[Lesson]) -> "Pool":
        return Pool(self.folder, self.linker, self.vectors, self.settings, self.buffer, taught)

    def __len__(self) -> int:
        return self.added + len(self._questions)

    def __bool__(self) -> bool:
        """An empty one is still a pool, and may have lessons that hold for their own question."""
        return True

    @cached_property
    def profiles(self) -> Profiles:
        own = Profiles.of(profiles_of(self.linker, [lesson.question for lesson in self.general]))
        return Profiles.join([own, Profiles.stored(ArrayFolder(self.folder / GIVEN, KIND, VERSION))])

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

    def lesson_for(self, question: Question) -> Lesson | None:
        """The latest lesson on this very question."""
        wording = question.wording
        lessons = self._by_words.get(wording.words, ()) if self._by_words else ()
        return next((lesson for lesson in lessons if lesson.question.wording.may_be(wording)), None)

    @cached_property
    def _lenient(self) -> Syntax:
        return Syntax(self.linker.graph, allows_unknown=True)

    def parsed(self, texts: Sequence[str], just_found: bool = False) -> list[Program]:
        """Those programs that the KB still has the names for.

        One that was `just_found` lacks a name only if its question is annotated with an unknown entity.
        """
        programs = []
        for text in texts:
            for syntax in (self._syntax, self._lenient) if just_found else (self._syntax,):
                with suppress(InputError):
                    programs.append(syntax.parse(text))
                    break
        return programs

    def texts(self, index: int) -> Sequence[str] | None:
        """A question's programs, unless it has never been searched."""
        if index < self.added:
            return self.general[index].programs
        return self.buffer[index - self.added] if index - self.added < len(self.buffer) else None

    def support(
        self, questions: Sequence[Question], problems: Sequence[Problem], copies: bool
    ) -> tuple[Array, Array]:
        """[T, N] each: the retrieved questions, and how much each counts."""
        profiles = [profile(self.linker.kb, *pair) for pair in zip(questions, problems, strict=True)]
        indices, similarities = self.retriever.support(profiles, copies)
        shares = shares_of(similarities)
        # A lesson has so much to teach that even a small share of it would move the weights.
        return indices, shares * ((indices >= self.added) | (shares > NEAR))

    def is_taught(self, indices: Array, shares: Array) -> Array:
        """[T]: whether a lesson is near."""
        return np.asarray(((indices < self.added) & (indices >= 0) & (shares > NEAR)).any(1))

    def nearest(self, questions: Sequence[Question], size: int) -> Array:
        """[questions, size], whatever the run's own retriever goes by."""
        settings = msgspec.structs.replace(self.settings.retriever, neighbours=size, by="both")
        profiles = profiles_of(self.linker, questions)
        return Retriever(self.profiles, self.vectors, settings).support(profiles, copies=False)[0]


def read_buffer(path: Path) -> list[list[str]]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[list[str]])
    except (msgspec.DecodeError, FileNotFoundError):
        raise InputError(f"{path} is missing or damaged") from None


def open_pool(run: Path, linker: Linker, settings: Settings) -> Pool:
    return Pool(run / "pool", linker, WordVectors.load(run / "vectors"), settings, read_buffer(run / BUFFER))


def shares_of(similarities: Array) -> Array:
    """The nearest question counts in full, unless even that is far."""
    near = similarities.clip(0, None) ** 4
    return np.asarray(near / near.max(1, keepdims=True).clip(0.5**4))
