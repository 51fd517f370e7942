"""What each `metakbqa commonsense` command does."""

import shlex
from argparse import Namespace

from metakbqa import commonsense
from metakbqa.answering.display import json_line
from metakbqa.commonsense.items import label_file
from metakbqa.config import assignments, flatten, read_recipe
from metakbqa.system.outputs import check_output, holds_records
from metakbqa.terminal.commands import show, write_records


def _chooser(arguments: Namespace) -> commonsense.Chooser:
    changes = assignments(arguments.set)
    if arguments.run:
        recipe = flatten(read_recipe(arguments.config)) if arguments.config else {}
        return commonsense.load(arguments.run, recipe | changes)
    return commonsense.Chooser((arguments.method or "combined").lower(), changes, arguments.config)


def train(arguments: Namespace) -> None:
    run = commonsense.train(
        arguments.method and arguments.method.lower(),
        arguments.knowledge,
        arguments.data,
        arguments.out,
        start=arguments.start,
        config=arguments.config,
        settings=assignments(arguments.set),
        resume=arguments.resume,
        overwrite=arguments.overwrite,
    )
    if run.report:
        show(f"valid: {run.report}")
    show(f"next: metakbqa commonsense evaluate --run {shlex.quote(str(run.path))} --data FILE")


def evaluate(arguments: Namespace) -> None:
    accuracy = _chooser(arguments).evaluate(arguments.data, progress=True)
    show(json_line(accuracy.record()) if arguments.json else accuracy)


def predict(arguments: Namespace) -> None:
    earlier = holds_records(arguments.out, {"id", "choice", "scores"})
    inputs = [arguments.data, label_file(arguments.data), arguments.run, arguments.config]
    check_output(arguments.out, inputs, arguments.overwrite or earlier, earlier)
    choices = _chooser(arguments).predict(arguments.data, progress=True)
    write_records(arguments.out, (choice.record() for choice in choices))


def ask(arguments: Namespace) -> None:
    if arguments.plot:
        check_output(arguments.plot, [arguments.config], arguments.overwrite)
    choice = _chooser(arguments).ask(arguments.question, arguments.option, arguments.context)
    show(json_line(choice.record() | {"evidence": choice.evidence}) if arguments.json else choice)
    if arguments.plot:
        choice.plot(arguments.plot, arguments.overwrite)
