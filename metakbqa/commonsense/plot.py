"""Draws a choice's subgraphs: a band for each option, from the question's concepts to the option's."""

import os
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path as File
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from metakbqa.answering.display import printable
from metakbqa.commonsense.scored import Path
from metakbqa.kb.atomic import atomic_file
from metakbqa.kb.errors import InputError

DRAWN = 4  # of an option's paths
FORMATS = ("png", "svg", "pdf")
CHOSEN, OTHER = "#1a7f37", "#57606a"
_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False}


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=3)


def _node(axes: Axes, x: float, y: float, label: str, colour: str, fill: str = "white") -> None:
    box = {"boxstyle": "round", "facecolor": fill, "edgecolor": colour}
    axes.text(x, y, _wrapped(label, 20), size=9, bbox=box, **_TEXT)


def _band(axes: Axes, paths: Sequence[Path], colour: str) -> None:
    """Each path has a row of its own, and bends to the ends that it shares with others."""
    starts: dict[str, int] = {}
    ends: dict[str, int] = {}
    for row, path in enumerate(paths):
        first = starts.setdefault(path.steps[0].ends[0], row)
        last = ends.setdefault(path.steps[-1].ends[1], row)
        width = 0.6 + 5 * path.weight
        axes.plot([0, 0.13, 0.87, 1], [first, row, row, last], color=colour, linewidth=width, alpha=0.6)
        stops = [0.1 + 0.8 * at / len(path.steps) for at in range(len(path.steps) + 1)]
        for step, (left, right) in zip(path.steps, pairwise(stops), strict=True):
            relation = f"← {step.relation}" if step.backwards else f"{step.relation} →"
            axes.text((left + right) / 2, row - 0.27, printable(relation), size=8, color=colour, **_TEXT)
        for step, x in zip(path.steps[:-1], stops[1:], strict=False):
            _node(axes, x, row, step.ends[1], colour)
        axes.text(0.85, row - 0.27, f"{path.weight:.2f}", size=8, color=colour, **_TEXT)
    for x, nodes, fill in ((0, starts, "#ddf4ff"), (1, ends, "#fff8c5")):
        for label, row in nodes.items():
            _node(axes, x, row, label, colour, fill)
    if not paths:
        axes.text(0.5, 0, "no path", color=colour, **_TEXT)
    axes.set(xlim=(-0.1, 1.1), ylim=(max(1, len(paths)) - 0.4, -0.7))
    axes.set_axis_off()


def draw(
    file: str | os.PathLike[str], title: str, options: Sequence[tuple[str, Sequence[Path]]], chosen: int
) -> None:
    """Each option is its heading and its paths, best first."""
    file = File(file).expanduser()
    if (suffix := file.suffix.lower()[1:]) not in FORMATS:
        raise InputError(f"{file}: a plot's name ends in .png, .svg or .pdf")
    rows = [max(1, len(paths[:DRAWN])) for _, paths in options]
    figure = Figure((10, 0.8 + 0.45 * (sum(rows) + len(rows))), layout="constrained")
    figure.suptitle(_wrapped(title, 100), parse_math=False)
    bands = figure.subplots(len(options), height_ratios=rows)
    for at, (axes, (heading, paths)) in enumerate(zip(bands, options, strict=True)):
        colour = CHOSEN if at == chosen else OTHER
        axes.set_title(_wrapped(heading, 100), loc="left", color=colour, weight="bold", parse_math=False)
        _band(axes, paths[:DRAWN], colour)
    with atomic_file(file) as out:
        figure.savefig(out, format=suffix, dpi=110)
