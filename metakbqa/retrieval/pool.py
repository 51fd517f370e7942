"""The pool: answered questions with their profiles and lessons, in parts that are never rewritten."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock

from metakbqa.config import Settings
from metakbqa.data.question import Question
from metakbqa.data.records import from_mapping
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array, ArrayFolder, Strings, offsets_of, write_arrays
from metakbqa.kb.errors import InputError
from metakbqa.linking.learning import Example
from metakbqa.linking.linker import Hints, Linker
from metakbqa.model.lessons import Lessons
from metakbqa.retrieval.retriever import Profile, Profiles, Retriever, profile
from metakbqa.retrieval.vectors import WordVectors
from metakbqa.study import Study, study

KIND, VERSION = "pool", 1
MAX_SEARCHED = 200_000  # lessons searched on demand that are kept in memory


def write_part(
    folder: Path,
    questions: Sequence[Question],
    profiles: Profiles,
    lessons: Lessons,
    hints: Iterable[Any] = (),
) -> None:
    """Adds a part under the next free number. `lessons` are those of the first questions."""
    blob, lengths = bytearray(), []
    for question in questions:
        blob += (line := question.line())
        lengths.append(len(line))
    folder.mkdir(exist_ok=True)
    with (
        FileLock(folder / ".lock"),
        write_arrays(folder / f"{len(_parts(folder)):06d}", KIND, VERSION) as out,
    ):
        out.meta |= {"vocabulary": profiles.vocabulary, "hints": list(hints)}
        out.add(question_offsets=offsets_of(lengths), questions=np.frombuffer(blob, np.uint8))
        out.add(wording_offsets=profiles.word_offsets, wordings=profiles.words, profiles=profiles.rows)
        out.add(**lessons.arrays())


def _parts(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("[0-9]*"))
    if [path.name for path in paths] != [f"{at:06d}" for at in range(len(paths))]:
        raise InputError(f"{folder} is damaged: one of its numbered parts is missing")
    return paths


class Pool:
    """Later parts come first, so that a correction wins ties with what it corrects."""

    def __init__(self, folder: Path, linker: Linker, vectors: WordVectors, settings: Settings) -> None:
        self.folder, self.linker, self.vectors, self.settings = folder, linker, vectors, settings
        parts = [ArrayFolder(path, KIND, VERSION) for path in reversed(_parts(folder) or [folder / "000000"])]
        self._parts = parts
        self._questions = [Strings(part["question_offsets"], part["questions"]) for part in parts]
        self._lessons = [Lessons.from_arrays(part.arrays) for part in parts]
        self._starts = offsets_of([len(questions) for questions in self._questions])
        self.prepared = self._lessons[-1]  # the lessons that training made
        self.added = int(self._starts[-2])  # how many questions came later
        self._searched: dict[int, Lessons] = {}
        kb = linker.kb
        linker.taught = [
            (
                set(grams),
                Hints(
                    frozenset(r for name in relations if (r := kb.relation(kb.find(name))) >= 0),
                    frozenset(kb.types.keys() & map(kb.find, types)),
                ),
            )
            for part in parts
            for grams, relations, types in part.meta["hints"]
        ]

    def __len__(self) -> int:
        return int(self._starts[-1])

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles.join(
            [
                Profiles(part.meta["vocabulary"], part["wording_offsets"], part["wordings"], part["profiles"])
                for part in self._parts
            ]
        )

    @cached_property
    def retriever(self) -> Retriever:
        return Retriever(self.profiles, self.vectors, self.settings.retriever)

    def question(self, index: int) -> Question:
        part = int(self._starts.searchsorted(index, "right")) - 1
        return from_mapping(msgspec.json.decode(self._questions[part][index - self._starts[part]]), "")

    def problem(self, index: int) -> Problem:
        return self.linker.pose(self.question(index))

    def _search(self, index: int) -> Lessons:
        if index not in self._searched:
            if len(self._searched) >= MAX_SEARCHED:
                self._searched.clear()
            self._searched[index] = Lessons.of(
                [study(self.linker, self.question(index), self.settings.search).taught]
            )
        return self._searched[index]

    def lessons(self, indices: Array) -> Lessons:
        """Those of these questions, which are in ascending order."""
        bounds, pieces = indices.searchsorted(self._starts), []
        for at, prepared in enumerate(self._lessons):
            local = indices[bounds[at] : bounds[at + 1]] - self._starts[at]
            pieces.append(prepared.take(local[local < len(prepared)]))
            pieces += [
                self._search(index) for index in (local[local >= len(prepared)] + self._starts[at]).tolist()
            ]
        return Lessons.join(pieces)

    def add(self, questions: Sequence[Question]) -> list[Question]:
        """Stores the questions as a new part, and returns those that no program answers."""
        kb, linker = self.linker.kb, self.linker
        profiles: list[Profile] = []
        lessons, hints, unsolved = [], [], []
        for question in reversed(questions):
            found: Study = study(linker, question, self.settings.search, insist=True)
            profiles.append(profile(kb, question, found.tree.problem))
            lessons.append(Lessons.of([found.taught]))
            if not found.ends:
                unsolved.append(question)
                continue
            example = Example.solved(question, found.ends[0])
            relations = sorted(kb.id(kb.relation_node(relation)) for relation in example.hints.relations)
            hints.append(
                [example.wording(linker).tolist(), relations, sorted(map(kb.id, example.hints.types))]
            )
        write_part(self.folder, questions[::-1], Profiles.of(profiles), Lessons.join(lessons), hints)
        return unsolved[::-1]
