"""Checks that wikidata-cqa's true programs, unchanged, give their answers and are legal under the masks."""

import argparse
import json
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from metakbqa.data.question import Question
from metakbqa.data.splits import Splits
from metakbqa.envs.grammar import Grammar
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.problem import Candidate, Problem
from metakbqa.envs.rewards import Gold, is_right
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import open_kb
from metakbqa.kb.store import ANY, Store

SPLITS = ("train", "valid", "test")
CHECKS = ("parse", "give the gold answer", "are legal, annotated", "are legal, as if linked")


def true_programs(folder: Path, split: str) -> Iterator[tuple[Question, str]]:
    questions = {question.id: question for question in Splits(folder / f"{split}.zip").read(split)}
    with zipfile.ZipFile(folder / "programs.zip") as archive:
        for record in map(json.loads, archive.read(f"{split}.jsonl").splitlines()):
            yield questions[f"{record['folder']}#{record['line']}"], record["program"]


def annotated_problem(kb: Store, question: Question, given: bool) -> Problem:
    """Nothing comes from the program, so an argument that the annotations lack makes it illegal."""

    def candidates(values: Iterable[object]) -> tuple[Candidate, ...]:
        return tuple(Candidate(value, given=given) for value in dict.fromkeys(values))

    return Problem(
        question.question,
        (),
        candidates(map(kb.find, question.entities or ())),
        candidates(kb.relation(kb.find(name)) for name in question.relations or ()),
        (*candidates(map(kb.find, question.types or ())), Candidate(ANY)),
        candidates(question.numbers or ()),
    )


def failures(graph: Graph, syntax: Syntax, question: Question, text: str) -> list[str]:
    """The `CHECKS` that a program does not pass."""
    assert question.answer is not None
    try:
        program = syntax.parse(text)
    except InputError:
        return list(CHECKS)
    try:
        right = is_right(execute(graph, program), Gold(syntax.index, question.answer))
    except InputError:
        right = False
    problems = (annotated_problem(graph.kb, question, given) for given in (True, False))
    legal = (Grammar(graph, problem).spell(program) is not None for problem in problems)
    return [name for name, passed in zip(CHECKS[1:], (right, *legal), strict=True) if not passed]


def check(data: Path, splits: Iterable[str] = SPLITS, every: int = 1) -> Iterator[tuple[str, list[str]]]:
    """Each sampled program, with its failures."""
    folder = data / "wikidata-cqa"
    graph = Graph(open_kb(folder / "kb.zip"))
    syntax = Syntax(graph)
    for split in splits:
        for question, text in list(true_programs(folder, split))[::every]:
            yield text, failures(graph, syntax, question, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds wikidata-cqa")
    parser.add_argument("--splits", nargs="+", choices=SPLITS, default=SPLITS)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="check every Nth program")
    parser.add_argument("--show", action="store_true", help="list the programs that fail")
    args = parser.parse_args()
    total, failed = 0, Counter[str]()
    for text, missed in check(args.data, args.splits, args.every):
        total += 1
        failed.update(missed)
        if missed and args.show:
            print(text, missed)
    for name in CHECKS:
        print(f"{total - failed[name]:,} of {total:,} {name}")


if __name__ == "__main__":
    main()
