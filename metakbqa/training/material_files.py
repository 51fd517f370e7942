"""Keeps the material of an unfinished run, so that resuming it does not search again."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from metakbqa.data.question import Question
from metakbqa.envs.problem import Candidate, Problem
from metakbqa.envs.rewards import gold_of
from metakbqa.kb.arrays import ArrayFolder, Strings, offsets_of, write_arrays
from metakbqa.kb.store import Unknown
from metakbqa.kb.values import Precise
from metakbqa.linking.linker import Linker
from metakbqa.model.lessons import Lessons
from metakbqa.training.material import Material

KIND, VERSION = "training material", 1


def _plain(candidate: Candidate) -> list[Any]:
    value, *rest = candidate
    if isinstance(value, Unknown | Precise):
        return [["unknown", value.name] if isinstance(value, Unknown) else ["precise", repr(value)], *rest]
    return [value, *rest]


def _candidate(value: Any, *rest: Any) -> Candidate:
    if isinstance(value, list):
        value = Unknown(value[1]) if value[0] == "unknown" else Precise(value[1])
    return Candidate(value, *rest)


def save(material: Material, path: Path) -> None:
    lines = []
    for p in material.problems:
        groups = [list(map(_plain, group)) for group in (p.entities, p.relations, p.types, p.constants)]
        lines.append(json.dumps([p.text, p.words, groups, p.linked]).encode())
    with write_arrays(path, KIND, VERSION) as out:
        out.add(
            problem_offsets=offsets_of(list(map(len, lines))),
            problems=np.frombuffer(b"".join(lines), np.uint8),
        )
        out.add(origins=material.origins, **material.lessons.arrays())


def load(path: Path, linker: Linker, questions: list[Question]) -> Material:
    stored = ArrayFolder(path, KIND, VERSION)
    stored.verify()
    golds = [None if q.answer is None else gold_of(linker.index, q.answer) for q in questions]
    problems = []
    for line, origin in zip(
        Strings(stored["problem_offsets"], stored["problems"]), stored["origins"].tolist(), strict=True
    ):
        text, words, groups, linked = json.loads(line)
        entities, relations, types, constants = (tuple(_candidate(*c) for c in group) for group in groups)
        problems.append(
            Problem(text, tuple(words), entities, relations, types, constants, linked, gold=golds[origin])
        )
    return Material(problems, Lessons.from_arrays(stored.arrays), stored["origins"], questions, linker)
