"""Trains MRL-CQA: the same as `metakbqa train`."""

import sys

from metakbqa.terminal.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
