"""Scores a run on everyday geography questions: python -m benchmarks.geography RUN [valid|test]

The questions are model-written. Each has the program that gives its right answer, or `-` if the
built-in KB has none, in which case it must be declined.
"""

import sys
from pathlib import Path

import metakbqa


def main(path: str, split: str = "test") -> None:
    run = metakbqa.load(path)
    interpreter = metakbqa.Interpreter(run.kb)
    lines = (Path(__file__).parent / "questions" / f"geography-{split}.tsv").read_text().splitlines()[1:]
    right = 0
    for question, program in (line.split("\t") for line in lines):
        answer = run.ask(question)
        if answer.answer == (None if program == "-" else interpreter.run(program)):
            right += 1
        else:
            print(f"{question}\n    {answer.reason or ' '.join(action for action, _ in answer.steps)}")
    print(f"{right} of {len(lines)} answered right, or rightly declined")


if __name__ == "__main__":
    main(*sys.argv[1:])
