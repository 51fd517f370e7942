"""Answers, typed programs and lessons as the API returns them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from metakbqa.answering import display
from metakbqa.answering.interpreter import Interpreter
from metakbqa.data.records import answer_from_text, from_mapping
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.evidence import supporting_triples
from metakbqa.envs.language.limits import Budget, ExecutionError, time_limit
from metakbqa.envs.language.reading import reading
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.sparql import to_sparql
from metakbqa.envs.summary import summary
from metakbqa.kb.errors import InputError
from metakbqa.web import limits
from metakbqa.web.browsing import Record, entity_ids, things
from metakbqa.web.messages import AskRequest, BatchRequest, LessonRequest, ProgramRequest, RowWindow
from metakbqa.web.service import Edition

if TYPE_CHECKING:
    from metakbqa.answering.answer import Answer
    from metakbqa.retrieval.lessons import Lesson

STEP_CHARACTERS = 2_000
REPLAYS = 4  # the work's parts run a program again


def _most_rows(result: Result, answers: int = 1) -> int:
    return max(1, limits.MAX_CELLS // answers // len(result.columns))


def _check_rows(result: Result, most: int, advice: str) -> None:
    if len(result) > most:
        raise InputError(f"the answer has {len(result):,} rows, and the limit is {most:,}: {advice}")


def _part(result: Result | None, window: RowWindow, answers: int = 1) -> slice | None:
    """Rows are left out only on request, so that no client takes a part for the whole."""
    if result is None:
        return None
    most = min(limits.MAX_ROWS, _most_rows(result, answers))
    if window.limit is None and not window.offset:
        _check_rows(result, most, "ask for a part with `limit` and `offset`")
        return None
    return slice(window.offset, window.offset + min(window.limit or most, most))


def _other_readings(interpreter: Interpreter, answer: "Answer") -> list[Record]:
    """One for each answer but the given one."""
    found: dict[object, Record] = {}
    for other in answer.attempt.readings:
        if other.result is not None:
            record = {
                "program": interpreter.syntax.format(other.program, labels=True),
                "reading": reading(interpreter.graph, other.program),
                "answer": summary(other.result),
            }
            found.setdefault(record["answer"], record)
    if answer.result is not None:
        found.pop(summary(answer.result), None)
    return list(found.values())


def _work(interpreter: Interpreter, program: Program, result: Result | None, part: slice | None) -> Record:
    kb, work = interpreter.kb, dict[str, Any](sparql=None, ids=[], triples=[], readings=[])
    work["program"] = interpreter.syntax.format(program, labels=True) or None
    if result is None:
        return work
    columns = (result.part(part) if part else result).columns
    ids = [entity_ids(kb, c.cells) if c.holds_nodes else [None] * len(c.cells) for c in columns]
    work["ids"] = list(zip(*ids, strict=True))
    with time_limit(REPLAYS * limits.SECONDS):
        with suppress(ExecutionError):  # it nests too deeply for SPARQL
            work["sparql"] = to_sparql(interpreter.graph, program)
        with suppress(ExecutionError), Budget(kb):
            triples = supporting_triples(interpreter.graph, program)
            nodes = things(kb, np.array(triples, np.int32).reshape(-1))
            work["triples"] = [nodes[at : at + 3] for at in range(0, len(nodes), 3)]
    return work


def asked(interpreter: Interpreter, answer: "Answer", request: AskRequest) -> Record:
    record = answer.record(explain=True, part=(part := _part(answer.result, request))) | {"id": None}
    if request.work:
        best = answer.attempt.readings[0].program if answer.attempt.readings else ()
        others = {"readings": _other_readings(interpreter, answer)}
        record["work"] = _work(interpreter, best, answer.result, part) | others
    return record


def predicted(answer: "Answer", number: int, request: BatchRequest) -> Record:
    return answer.record(part=_part(answer.result, request, len(request.questions))) | {"id": number}


def executed(interpreter: Interpreter, request: ProgramRequest) -> Record:
    with time_limit(limits.SECONDS):
        program, stacks = interpreter.steps(request.program)
    part = _part(result := Result(interpreter.kb, stacks[-1][-1]), request)
    with time_limit(limits.SECONDS), Budget(interpreter.kb):  # a thousand steps may each show a wide table
        steps = display.steps(interpreter.syntax, program, stacks)
    del stacks  # before the work runs the program again
    record = display.program_fields(result, interpreter.syntax.format(program), part)
    record["reading"] = reading(interpreter.graph, program)
    record["steps"] = [{"action": action, "result": shown[:STEP_CHARACTERS]} for action, shown in steps]
    return record | ({"work": _work(interpreter, program, result, part)} if request.work else {})


def _result(interpreter: Interpreter, program: str) -> Result:
    with time_limit(limits.SECONDS):
        return interpreter.result(program)


def as_csv(interpreter: Interpreter, program: str) -> str:
    result = _result(interpreter, program)
    _check_rows(result, _most_rows(result), "`metakbqa run --format csv` writes any number")
    return display.as_csv(result)


def lessons(edition: Edition, chosen: Sequence["Lesson"]) -> list[Record]:
    records, syntax = [], edition.interpreter.syntax
    for lesson in chosen:
        record = {"id": lesson.id, "question": lesson.record["question"], "program": None, "reading": None}
        record["note"] = "the KB no longer has what its program names"
        for text in lesson.programs:
            with suppress(InputError):
                shown = syntax.format(program := syntax.parse(text), labels=True)
                note = edition.run.describe(lesson).partition(f"{shown}; ")[2] or None
                record |= {
                    "program": shown,
                    "reading": reading(edition.interpreter.graph, program),
                    "note": note,
                }
                break
        records.append(record)
    return records


def check_lesson(interpreter: Interpreter, request: LessonRequest) -> None:
    """What needs no model. A lesson stores its program's answer, so that must not be huge."""
    if request.program is not None:
        _check_rows(_result(interpreter, request.program), limits.MAX_ROWS, "a lesson cannot keep so many")


def taught(edition: Edition, request: LessonRequest) -> Record:
    """Returns once the lesson is on the disk."""
    answer = answer_from_text(request.answer.strip()) if isinstance(request.answer, str) else request.answer
    if (answer is None) == (request.program is None):
        raise InputError("a lesson has either an `answer` or a `program`")
    fields = {"question": request.question, "answer": answer, "program": request.program}
    with time_limit(limits.LESSON_SECONDS):
        (outcome,) = edition.run.learn([from_mapping(fields, "the lesson")])
    if outcome.lesson is None:
        raise InputError(f"{outcome.refusal}, so it teaches nothing")
    return lessons(edition, [outcome.lesson])[0]
