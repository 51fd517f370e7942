"""What each command does. Each imports what it needs itself, so that none waits for another's libraries."""

import json
import logging
import os
import shlex
from argparse import Namespace
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from metakbqa.answering import display
from metakbqa.answering.display import json_line, printable
from metakbqa.answering.interpreter import Interpreter
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.sparql import to_sparql
from metakbqa.kb.atomic import atomic_file
from metakbqa.kb.catalog import described
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import file_entry, is_taken
from metakbqa.kb.opening import BUILT_IN, import_kb, open_kb
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.store import Store
from metakbqa.system.outputs import check_output, holds_records

if TYPE_CHECKING:
    from metakbqa.answering.run import Run

log = logging.getLogger("metakbqa")


def show(text: object) -> None:
    """Under torchrun, the first process speaks for all."""
    if os.environ.get("RANK", "0") == "0":
        print(text)


def _load(arguments: Namespace) -> "Run":
    from metakbqa.answering.run import load
    from metakbqa.config import assignments

    return load(arguments.run, arguments.kb, assignments(getattr(arguments, "set", [])))


def write_records(path: Path, records: Iterable[object]) -> None:
    with atomic_file(path) as file:
        file.writelines(json_line(record).encode() + b"\n" for record in records)


def train(arguments: Namespace) -> None:
    from metakbqa.config import assignments

    changes = assignments(arguments.set)
    from metakbqa.training.pipeline import train as train_run

    run = train_run(
        arguments.kb,
        arguments.data,
        arguments.out,
        arguments.config,
        changes,
        arguments.resume,
        arguments.overwrite,
    )
    show(run.report or "too few questions to set any aside for a report")
    path = shlex.quote(str(run.path))
    log.info("saved. Next: `metakbqa repl --run %s`, or `tensorboard --logdir %s`", path, path)


def upgrade(arguments: Namespace) -> None:
    from metakbqa.training.upgrade import upgrade as upgrade_run

    upgraded = upgrade_run(arguments.run, arguments.kb)
    show(upgraded.report or "too few questions to set any aside for a report")
    log.info("%s is up to date, with %s lessons", upgraded.path, f"{len(upgraded.lessons):,}")


def evaluate(arguments: Namespace) -> None:
    report = _load(arguments).evaluate(
        arguments.data,
        not arguments.no_adapt,
        arguments.link,
        arguments.errors,
        True,
        arguments.overwrite,
        arguments.guess,
    )
    show(json_line(report.record()) if arguments.json else report)


def predict(arguments: Namespace) -> None:
    loaded, earlier = _load(arguments), holds_records(arguments.out, {"id", "answer", "program"})
    check_output(arguments.out, [*loaded.inputs, arguments.data], arguments.overwrite or earlier, earlier)
    answers = loaded.predict(arguments.data, not arguments.no_adapt, arguments.link, True, arguments.guess)
    write_records(arguments.out, (answer.record() for answer in answers))


def ask(arguments: Namespace) -> int:
    """As CSV, a declined question leaves no rows to tell it by, so it exits with 1."""
    from metakbqa.data.question import Question

    Question(arguments.question)  # refuses one past the limits before anything is loaded
    answer = _load(arguments).ask(arguments.question, guess=arguments.guess)
    if arguments.json or arguments.format == "json":
        show(json_line(answer.record(explain=True)))
    elif arguments.format == "text":
        show(answer)
    elif answer.result is None:
        log.error("no answer: %s", answer.reason)
        return 1
    else:
        show(display.as_csv(answer.result).removesuffix("\n"))
    return 0


def _program_output(interpreter: Interpreter, text: str, number: int, form: str) -> str:
    program, stacks = interpreter.steps(text)
    result = Result(interpreter.kb, stacks[-1][-1])
    if form == "sparql":
        return printable(to_sparql(interpreter.graph, program))
    if form == "json":
        return json_line({"id": number, **display.program_fields(result, interpreter.syntax.format(program))})
    return display.as_csv(result).removesuffix("\n") if form == "csv" else "\n".join(display.lines(result))


def run(arguments: Namespace) -> int:
    """A bad line is reported, and the others still run: results stay in line with their programs."""
    lines = list(file_entry(arguments.file).filled_lines()) if arguments.file else [("", arguments.program)]
    interpreter, status = Interpreter(arguments.kb), 0
    form = "sparql" if arguments.sparql else "json" if arguments.json else arguments.format
    for at, (where, text) in enumerate(lines):
        try:
            show(_program_output(interpreter, text, at, form))
        except InputError as error:
            if not where:
                raise
            log.error("%s: %s", where, error)
            record = {"id": at, **display.fields(None), "program": text, "reason": str(error)}
            show(json_line(record) if form == "json" else "(error)")
            status = 1
    return status


def repl(arguments: Namespace) -> int:
    """Without a run, the base model is loaded when the first question comes."""
    from metakbqa.terminal.repl import start

    if not arguments.run:
        return start(Interpreter(arguments.kb), cache(lambda: _load(arguments)), warm=False)
    loaded = _load(arguments)
    return start(Interpreter(loaded.kb), lambda: loaded, warm=True)


def serve(arguments: Namespace) -> None:
    from metakbqa.web.server import serve as listen

    listen(arguments.run, arguments.kb, arguments.host, arguments.port, arguments.read_only)


def _describe(kb: Store) -> None:
    for name, count in kb.summary().items():
        show(f"{name:<10}{count:>16,}")
    for line in (line for table in kb.tables for line in described(table)):
        show(printable(line))


def kb_import(arguments: Namespace) -> None:
    predicates = (
        arguments.type_predicate,
        arguments.label_predicate,
        arguments.alias_predicate,
        arguments.subclass_predicate,
    )
    types, labels, aliases, subclasses = map(tuple, predicates)
    options = ImportOptions(
        types,
        labels,
        aliases,
        subclasses,
        arguments.language,
        arguments.skip_invalid,
        arguments.decimal,
        arguments.dates,
        arguments.keep_case,
        arguments.as_tables,
        arguments.corrections,
    )
    _describe(import_kb(arguments.sources, arguments.out, options, arguments.overwrite))


def kb_export(arguments: Namespace) -> None:
    from metakbqa.kb.export import export

    check_output(arguments.out, [arguments.store or arguments.kb or BUILT_IN], arguments.overwrite)
    export(open_kb(arguments.store or arguments.kb), arguments.out)


def kb_info(arguments: Namespace) -> None:
    kb = open_kb(arguments.store or arguments.kb)
    kb.arrays.verify()
    if arguments.json:
        facts = {"fingerprint": kb.fingerprint, "notes": kb.arrays.notes}
        show(json_line(kb.summary() | facts | {"tables": kb.arrays.meta.get("tables", [])}))
        return
    _describe(kb)
    relations = {node: len(kb.edges(2 * index)[0]) for index, node in enumerate(kb.relation_nodes)}
    for title, sizes in (
        ("relations", relations),
        ("types", {node: len(kb.members(node)) for node in kb.types}),
    ):
        largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:10]
        show(
            printable(
                f"largest {title}: "
                + (", ".join(f"{kb.label(node)} ({sizes[node]:,})" for node in largest) or "none")
            )
        )
    for note in kb.arrays.notes:
        show(printable(note))


def pool_add(arguments: Namespace) -> None:
    from metakbqa.training.starting import start

    if is_taken(arguments.run) or arguments.kb is None:
        loaded = _load(arguments)
    else:
        loaded = start(arguments.kb, arguments.run)
        log.info("started %s from the base model", loaded.path)
    outcomes = loaded.learn(arguments.data)
    for outcome in outcomes:
        place = outcome.question.where or repr(outcome.question.question)
        told = loaded.describe(outcome.lesson) if outcome.lesson else f"teaches nothing: {outcome.refusal}"
        show(printable(f"{place}: {told}"))
    lessons = [outcome.lesson for outcome in outcomes if outcome.lesson]
    show(
        f"of {len(outcomes):,} questions, {len(lessons):,} became lessons "
        f"({sum(lesson.limit is not None for lesson in lessons):,} for their own question only) and "
        f"{len(outcomes) - len(lessons):,} taught nothing; the run has {len(loaded.lessons):,} lessons"
    )


def pool_list(arguments: Namespace) -> None:
    loaded = _load(arguments)
    for lesson in loaded.lessons:
        if arguments.json:
            program = next(iter(lesson.programs), None)
            show(json_line(lesson.record | {"id": lesson.id, "program": program, "limit": lesson.limit}))
        else:
            show(printable(f"{lesson.question.question} => {loaded.describe(lesson)}"))
    if not loaded.lessons:
        log.info("%s has no lessons", loaded.path)


def pool_remove(arguments: Namespace) -> None:
    loaded = _load(arguments)
    loaded.remove(*arguments.ids)
    show(f"removed {len(set(arguments.ids)):,}; the run has {len(loaded.lessons):,} lessons")


def suggest(arguments: Namespace) -> None:
    """With --json, a line needs only its `answer` to be one for `pool add`."""
    found = _load(arguments).suggest(arguments.data, arguments.count, progress=True)
    for question, confidence, reading in found:
        if arguments.json:
            record = json.loads(question.line()) | {"confidence": round(confidence, 4), "reading": reading}
            show(json_line(record))
        else:
            show(printable(question.question))
    if not found:
        log.info("every question has its lesson")


def generate(arguments: Namespace) -> None:
    from metakbqa.data import generator

    out: Path = arguments.out
    if is_taken(out):
        raise InputError(f"{out} exists and is not empty: choose another --out")
    if arguments.count < 1:
        raise InputError("--count must be at least 1")
    sizes = generator.write_splits(generator.generate(arguments.kb, arguments.count, arguments.seed), out)
    show("generated " + ", ".join(f"{size:,} {name}" for name, size in sizes.items()) + " questions")


def download(arguments: Namespace) -> None:
    from metakbqa.data.download import HOST, download_cqa

    kb, data = download_cqa(arguments.out, arguments.host or HOST)
    show(shlex.join(["metakbqa", "train", "--config", "cqa", "--kb", str(kb), "--data", str(data)]))
