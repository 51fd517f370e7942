"""What each `metakbqa commonsense` command does."""

from argparse import Namespace

from metakbqa.commonsense.chooser import Chooser
from metakbqa.config import assignments
from metakbqa.display import json_line
from metakbqa.terminal.commands import show, spare, write_records


def _chooser(arguments: Namespace) -> Chooser:
    return Chooser(arguments.method.lower(), assignments(arguments.set), arguments.config)


def evaluate(arguments: Namespace) -> None:
    accuracy = _chooser(arguments).evaluate(arguments.data, progress=True)
    show(json_line(accuracy.record()) if arguments.json else accuracy)


def predict(arguments: Namespace) -> None:
    spare(arguments.out, arguments.data)
    choices = _chooser(arguments).predict(arguments.data, progress=True)
    write_records(arguments.out, (choice.record() for choice in choices))


def ask(arguments: Namespace) -> None:
    choice = _chooser(arguments).ask(arguments.question, arguments.option, arguments.context)
    show(json_line(choice.record() | {"evidence": choice.evidence}) if arguments.json else choice)
