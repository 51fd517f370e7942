"""Draws a choice's subgraph: the question's concepts on the left, and the options on the right."""

import os
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from kb.atomic import atomic_file
from kb.errors import InputError
from metakbqa.display import printable

if TYPE_CHECKING:
    from metakbqa.commonsense.chooser import Choice

DRAWN = 4  # of an option's paths
FORMATS = ("png", "svg", "pdf")
CHOSEN, OTHER = "#1a7f37", "#6e7781"
Node = tuple[int, str, int]  # its column, its label, and the option that it belongs to or -1


def _edges(choice: "Choice") -> tuple[dict[tuple[Node, Node], dict[str, float]], list[Node]]:
    """The weight of each relation between two nodes, and the options' own nodes."""
    last = max([len(path.steps) for paths in choice.paths for path in paths[:DRAWN]], default=1)
    edges: dict[tuple[Node, Node], dict[str, float]] = {}
    options = []
    for at, paths in enumerate(choice.paths):
        options.append((last + 1, f"{choice.item.options[at]} ({choice.scores[at]:.2f})", at))
        for path in paths[:DRAWN]:
            node = (0, path.steps[0].ends[0], -1)
            for hop, step in enumerate(path.steps, 1):
                reached = (last if hop == len(path.steps) else hop, step.ends[1], at)
                relation = f"← {step.relation}" if step.backwards else f"{step.relation} →"
                weights = edges.setdefault((node, reached), {})
                weights[relation], node = weights.get(relation, 0) + path.weight, reached
            edges[node, options[-1]] = {}
    return edges, options


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=3)


def draw(choice: "Choice", file: str | os.PathLike[str]) -> None:
    file = Path(file).expanduser()
    if (suffix := file.suffix.lower()[1:]) not in FORMATS:
        raise InputError(f"{file}: a plot's name ends in .png, .svg or .pdf")
    if not choice.paths:
        raise InputError("only a run of a graph method, such as mhgrn, has a subgraph to draw")
    edges, options = _edges(choice)
    nodes = list(dict.fromkeys([*options, *(node for edge in edges for node in edge)]))
    places: dict[Node, tuple[float, float]] = {}
    for column in {node[0] for node in nodes}:
        held = [node for node in nodes if node[0] == column]
        for node in held:  # each option has a band of the height, and the question has all of it
            band = [other for other in held if other[2] == node[2]]
            inside = (band.index(node) + 0.5) / len(band)
            places[node] = column, -(inside * len(options) if node[2] < 0 else node[2] + inside)

    figure = Figure((3.2 * (options[0][0] + 1), 1 + 1.7 * len(options)), layout="constrained")
    axes = figure.subplots()
    style: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False}
    for (start, end), weights in edges.items():
        (x0, y0), (x1, y1) = places[start], places[end]
        colour = CHOSEN if end[2] == choice.choice else OTHER
        width = 0.6 + 5 * min(1, sum(weights.values()))
        axes.plot([x0, x1], [y0, y1], "-" if weights else ":", color=colour, linewidth=width, alpha=0.55)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.85}
        share = 1 - 0.4 / (x1 - x0)  # near the end, where the lines have spread
        label = "\n".join(map(printable, weights))
        axes.text(
            x0 + share * (x1 - x0), y0 + share * (y1 - y0), label, size=7, color=colour, bbox=box, **style
        )
    for node, (x, y) in places.items():
        colour = CHOSEN if node[2] == choice.choice else OTHER
        box = {"boxstyle": "round", "facecolor": "#ddf4ff" if node[2] < 0 else "white", "edgecolor": colour}
        weight = "bold" if node in options else "normal"
        axes.text(x, y, _wrapped(node[1], 24), size=9, weight=weight, bbox=box, **style)
    axes.set(xlim=(-0.4, options[0][0] + 0.4), ylim=(-len(options), 0))
    axes.set_title(_wrapped(choice.item.text, 100), parse_math=False)
    axes.set_axis_off()
    with atomic_file(file) as out:
        figure.savefig(out, format=suffix, dpi=110)
