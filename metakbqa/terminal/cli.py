"""The command line's grammar and its handling of errors. It imports next to nothing, to answer at once."""

import argparse
import io
import logging
import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from metakbqa import __version__
from metakbqa.kb.errors import InputError
from metakbqa.system.process import rare_collections

_OPTIONS: dict[str, dict[str, Any]] = {
    "--kb": {
        "type": Path,
        "metavar": "PATH",
        "help": "a store, or any source that `kb import` reads "
        "(default: the run's, else the built-in geography)",
    },
    "--data": {
        "type": Path,
        "metavar": "PATH",
        "help": "questions: a file, or a folder or archive with train, valid or dev, and test entries",
    },
    "--set": {
        "action": "append",
        "default": [],
        "metavar": "KEY=VALUE",
        "help": "change a setting, such as device=cpu",
    },
    "--no-adapt": {"action": "store_true", "help": "answer with the stored weights alone"},
    "--link": {"action": "store_true", "help": "ignore the annotations, and link from the text"},
    "--guess": {"action": "store_true", "help": "answer with the best program even where it would decline"},
    "--format": {
        "choices": ["text", "csv", "json"],
        "default": "text",
        "help": "of the answer (default: text)",
    },
    "--json": {"action": "store_true", "help": "print JSON"},
    "--overwrite": {"action": "store_true", "help": "replace what is at the output's path"},
    "run": {"type": Path, "metavar": "RUN", "help": "a run's folder"},
}
_OPTIONAL_RUN: dict[str, Any] = _OPTIONS["run"] | {"help": "a run's folder (default: the base model)"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see `{self.prog} --help`)\n")


def command(
    group: Any, name: str, summary: str, *options: str, needs: Sequence[str] = ()
) -> argparse.ArgumentParser:
    """A subcommand, run by the function of `commands` that has its name."""
    parser: argparse.ArgumentParser = group.add_parser(name, help=summary, description=summary)
    parser.set_defaults(handler="_".join(parser.prog.split()[1:]))
    for option in options:
        parser.add_argument(option, **_OPTIONS[option])
    for option in needs:
        parser.add_argument(option, required=True, **_OPTIONS[option])
    return parser


def _add_run_options(train: argparse.ArgumentParser, recipes: str) -> None:
    train.add_argument("--config", metavar="FILE", help=f"a YAML recipe, or {recipes}")
    train.add_argument("--out", type=Path, metavar="RUN", help="the run's folder (default: runs/DATE-TIME)")
    train.add_argument("--resume", action="store_true", help="continue the interrupted run at --out")
    train.add_argument("--overwrite", **_OPTIONS["--overwrite"])


def _add_kb_commands(commands: Any) -> None:
    kb = commands.add_parser("kb", help="import, export or describe a KB").add_subparsers(
        required=True, metavar="COMMAND"
    )
    sub = command(
        kb, "import", "turn RDF, triples, CQA's Wikidata, SQLite or other tables into a store", "--overwrite"
    )
    sub.add_argument("sources", nargs="+", type=Path, metavar="SOURCE", help="files, folders or zip archives")
    sub.add_argument("--out", required=True, type=Path, metavar="DIR", help="the store's folder")
    for role, usual in {
        "type": "rdf:type",
        "label": "rdfs:label",
        "alias": "skos:altLabel",
        "subclass": "rdfs:subClassOf",
    }.items():
        sub.add_argument(
            f"--{role}-predicate",
            action="append",
            default=[],
            metavar="ID",
            help=f"in place of {usual}: an IRI or its last part; may be repeated",
        )
    sub.add_argument("--language", default="en", help="the language whose labels are shown (default: en)")
    sub.add_argument("--skip-invalid", action="store_true", help="skip and count the invalid triples of RDF")
    sub.add_argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="of numbers such as 12.400: . or ,"
    )
    sub.add_argument("--dates", choices=["dmy", "mdy"], help="the order in dates such as 01/02/2024")
    sub.add_argument(
        "--keep-case", action="store_true", help="keep cells apart that differ only in letter case"
    )
    sub.add_argument(
        "--as-tables", action="store_true", help="read CSV as tables, even if it looks like triples"
    )
    sub.add_argument(
        "--corrections", type=Path, metavar="FILE", help="YAML that corrects tables' keys and labels"
    )
    export = command(kb, "export", "write a KB as RDF that imports to the same store", "--kb", "--overwrite")
    export.add_argument(
        "--out", required=True, type=Path, metavar="FILE", help="ends in .nt or .ttl, and optionally .gz"
    )
    for sub in (
        export,
        command(kb, "info", "check a KB, and print its size, relations and types", "--kb", "--json"),
    ):
        sub.add_argument("store", nargs="?", type=Path, metavar="PATH", help="the same as --kb")


def _add_commonsense_commands(commands: Any) -> None:
    group = commands.add_parser(
        "commonsense", help="answer multiple-choice questions, with labelled data or without"
    ).add_subparsers(required=True, metavar="COMMAND")
    train = command(group, "train", "learn from knowledge, labelled questions or both", "--set")
    train.add_argument(
        "--method", help="without labels: krl or smlm; with: text, ams, k-adapter, kagnet, hetero or mhgrn"
    )
    train.add_argument(
        "--knowledge",
        action="extend",
        nargs="+",
        default=[],
        type=Path,
        metavar="PATH",
        help="a file or folder of graphs, sentences or stories; may be repeated",
    )
    train.add_argument(
        "--data",
        type=Path,
        metavar="PATH",
        help="the train split, or a folder with a train and a valid or dev file",
    )
    train.add_argument(
        "--from", dest="start", type=Path, metavar="RUN", help="go on from this run's backbone and stages"
    )
    _add_run_options(train, "`ktl`, `ams`, `k-adapter`, `kagnet`, `hetero` or `mhgrn`")
    evaluate = command(group, "evaluate", "score a method or a run", "--json", "--set")
    predict = command(group, "predict", "choose an option for each item of a file", "--set", "--overwrite")
    ask = command(
        group, "ask", "score one question's options, and show the evidence", "--json", "--set", "--overwrite"
    )
    for sub in (evaluate, predict, ask):
        either = sub.add_mutually_exclusive_group()
        either.add_argument("--method", help="combined (the default), seqa, pro-a, pro-q, mi-qa or cosine")
        either.add_argument("--run", **_OPTIONS["run"])
        sub.add_argument("--config", metavar="FILE", help="a YAML recipe, or `seqa`")
    for sub in (evaluate, predict):
        sub.add_argument("--data", required=True, type=Path, metavar="FILE", help="JSON Lines, CSV or COPA")
    predict.add_argument("--out", required=True, type=Path, metavar="FILE", help="gets a JSON line an item")
    ask.add_argument("question", metavar="QUESTION")
    ask.add_argument("--option", required=True, action="extend", nargs="+", metavar="TEXT")
    ask.add_argument("--context", default="", metavar="TEXT")
    ask.add_argument("--plot", type=Path, metavar="FILE", help="draw the subgraph, as .png, .svg or .pdf")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="metakbqa", description="Few-shot question answering over knowledge bases.")
    parser.add_argument("--version", action="version", version=f"metakbqa {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    sub = command(
        commands,
        "train",
        "learn from questions and answers, or from a KB alone",
        "--kb",
        "--data",
        "--set",
    )
    _add_run_options(sub, "`paper` or `cqa`")
    sub = command(
        commands,
        "evaluate",
        "score a run, or the base model",
        "--guess",
        "--data",
        "--kb",
        "--no-adapt",
        "--link",
        "--json",
        "--set",
        "--overwrite",
    )
    sub.add_argument("run", nargs="?", **_OPTIONAL_RUN)
    sub.add_argument("--errors", type=Path, metavar="FILE", help="write each miss as a line of JSON")
    sub = command(
        commands,
        "predict",
        "answer a file of questions",
        "--guess",
        "--kb",
        "--no-adapt",
        "--link",
        "--set",
        "--overwrite",
        needs=["--data"],
    )
    sub.add_argument("run", nargs="?", **_OPTIONAL_RUN)
    sub.add_argument(
        "--out", required=True, type=Path, metavar="FILE", help="gets a line of JSON for each question"
    )
    sub = command(
        commands,
        "ask",
        "answer one question, and show the work",
        "--kb",
        "--guess",
        "--format",
        "--json",
        "--set",
    )
    sub.add_argument("--run", **_OPTIONAL_RUN)
    sub.add_argument("question", metavar="QUESTION")

    sub = command(commands, "run", "execute typed programs", "--kb", "--format", "--json")
    either = sub.add_mutually_exclusive_group(required=True)
    either.add_argument("program", nargs="?", metavar="PROGRAM")
    either.add_argument("--file", type=Path, help="one program a line")
    sub.add_argument(
        "--sparql", action="store_true", help="print the SPARQL translation instead of the result"
    )
    command(commands, "repl", "type questions and programs", "--kb").add_argument("--run", **_OPTIONAL_RUN)
    sub = command(commands, "serve", "answer on a web page and through a JSON API", "--kb")
    sub.add_argument(
        "--run", type=Path, help="a run's folder, which keeps the lessons (default: one for each KB)"
    )
    sub.add_argument(
        "--host", default="127.0.0.1", help="any but loopback needs METAKBQA_TOKEN (default: 127.0.0.1)"
    )
    sub.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
    sub.add_argument("--read-only", action="store_true", help="turn teaching off, and write no run")
    command(commands, "upgrade", "carry a run of an earlier release over to this one", "run", "--kb")

    _add_kb_commands(commands)
    _add_commonsense_commands(commands)
    pool = commands.add_parser("pool", help="teach a run without retraining").add_subparsers(
        required=True, metavar="COMMAND"
    )
    summary = "add answered questions to a run's pool; with --kb, a new RUN starts from the base model"
    command(pool, "add", summary, "run", "--kb", needs=["--data"])
    command(pool, "list", "list a run's lessons", "run", "--kb", "--json")
    command(pool, "remove", "take lessons back", "run", "--kb").add_argument(
        "ids", nargs="+", type=int, metavar="ID", help="as `pool list` shows them"
    )
    summary = "list the questions whose answers would teach the most"
    sub = command(commands, "suggest", summary, "--kb", "--json", "--set", needs=["--data"])
    sub.add_argument("run", nargs="?", **_OPTIONAL_RUN)
    sub.add_argument("--count", type=int, default=20, help="(default: 20)")
    sub = command(commands, "generate", "word questions from a KB's labels, with their answers", "--kb")
    sub.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="gets train, valid and test splits"
    )
    sub.add_argument("--count", type=int, default=9_600, help="questions in all (default: 9600)")
    sub.add_argument("--seed", type=int, default=0)
    sub = command(commands, "download", "fetch the official CQA knowledge base and the CSQA dialogs (1.5 GB)")
    sub.add_argument("dataset", choices=["cqa"])
    sub.add_argument("--out", required=True, type=Path, metavar="DIR")
    sub.add_argument("--host", metavar="URL", help="a mirror of zenodo.org")
    return parser


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from metakbqa.answering.display import printable

        prefix = f"{record.levelname.lower()}: " * (record.levelno >= logging.WARNING)
        print(prefix + printable(record.getMessage()), file=sys.stderr)


def _handler(name: str) -> Callable[[argparse.Namespace], int | None]:
    """The optional extra is imported for its own commands alone."""
    extra = name.startswith("commonsense_")
    module = import_module("metakbqa.terminal.commonsense" if extra else "metakbqa.terminal.commands")
    return getattr(module, name.removeprefix("commonsense_"))  # type: ignore[no-any-return]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the locale's encoding may lack a label's letters
    log = logging.getLogger("metakbqa")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    try:
        with rare_collections():
            status = _handler(arguments.handler)(arguments)
        sys.stdout.flush()
        return int(status or 0)
    except BrokenPipeError:  # the reader has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except InputError as error:
        log.error("%s", re.sub(r"(?s)(.{700}).{20,}(.{200})", r"\1 ... \2", str(error), count=1))
    except OSError as error:
        log.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error)
    except KeyboardInterrupt:
        advice = f": `{arguments.handler.replace('_', ' ')} --resume --out RUN` continues"
        log.error("interrupted%s", advice * arguments.handler.endswith("train"))
        return 130
    return 1
