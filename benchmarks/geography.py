"""Scores everyday geography questions: python -m benchmarks.geography [RUN] [--split valid]

Without a run, the base model answers. The questions are model-written. Each has the program that gives its
right answer, or `-` if the built-in KB has none, in which case it must be declined.
"""

import argparse
from collections import Counter
from pathlib import Path

import metakbqa
from metakbqa.envs.language.results import Cell, Result


def _rows(result: Result | None) -> set[tuple[Cell, ...]] | None:
    return None if result is None else set(map(tuple, result.rows(ids=True)))


def main(path: Path | None, split: str) -> None:
    run = metakbqa.load(path)
    interpreter, counts = metakbqa.Interpreter(run.kb), Counter[str]()
    lines = (Path(__file__).parent / "questions" / f"geography-{split}.tsv").read_text().splitlines()[1:]
    for question, program in (line.split("\t") for line in lines):
        answer = run.ask(question)
        if _rows(answer.result) == _rows(None if program == "-" else interpreter.result(program)):
            counts["right"] += 1
        else:
            counts["declined" if answer.reason else "wrong"] += 1
            print(f"{question}\n    {answer.reason or ' '.join(action for action, _ in answer.steps)}")
    print(
        f"{counts['right']} of {len(lines)} answered right, or rightly declined; "
        f"{counts['wrong']} wrong, and {counts['declined']} wrongly declined"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, metavar="RUN")
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    main(**vars(parser.parse_args()))
