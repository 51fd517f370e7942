"""Small model-written worlds: a schema that is filled with random facts, and questions with their programs.

`python -m scripts.base.world NAME...` checks them.
"""

import sys
import tempfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

import yaml

from metakbqa.envs.grammar import is_legal
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import open_kb
from metakbqa.kb.terms import RDF, RDFS, SUBCLASS, quoted, term
from metakbqa.kb.values import XSD

FOLDER = Path(__file__).parent / "worlds"
UNANSWERABLE = "-"
_TYPING = (f"<{RDF}type>", f"<{SUBCLASS}>")


def _value(relation: dict[str, Any], random: Random) -> str:
    if "text" in relation:
        return quoted(random.choice(relation["text"]))
    if "date" in relation:
        first, last = map(date.fromisoformat, relation["date"])
        return f'"{first + timedelta(random.randint(0, (last - first).days))}"^^<{XSD}date>'
    if "year" in relation:
        return f'"{random.randint(*map(int, relation["year"]))}"^^<{XSD}gYear>'
    if "." in "".join(bounds := relation["number"]):
        return f'"{random.uniform(*map(float, bounds)):.1f}"^^<{XSD}decimal>'
    return f'"{random.randint(*map(int, bounds))}"^^<{XSD}integer>'


def _triples(spec: dict[str, Any], variant: int) -> Iterator[tuple[str, str, str]]:
    """Ids are the schema's own names, and labels are those or, in later variants, their other wordings."""
    random, members, label = Random(variant), dict[str, list[str]](), f"<{RDFS}label>"
    for name, entry in (*spec["types"].items(), *spec["relations"].items()):
        yield term(name), label, quoted(random.choice([name, *entry.get("also", [])]) if variant else name)
    for name, entry in spec["types"].items():
        if parent := entry.get("of"):
            members[name] = [member for member in members[parent] if random.random() < 0.4]
            yield term(name), f"<{SUBCLASS}>", term(parent)
        else:
            names = entry.get("names", [])
            members[name] = [term(f"{name}#{at}") for at in range(len(names) + int(entry.get("unnamed", 0)))]
            yield from (
                (member, label, quoted(text)) for member, text in zip(members[name], names, strict=False)
            )
        yield from ((member, f"<{RDF}type>", term(name)) for member in members[name] or members[parent][:1])
    for name, entry in spec["relations"].items():
        sources, targets = (
            [entry[end]] if isinstance(entry.get(end), str) else entry.get(end, []) for end in ("from", "to")
        )
        for at, source in enumerate(member for type_ in sources for member in members[type_]):
            most = int(entry.get("most", 1))
            for _ in range(random.randint(not at or (most == 1 and "optional" not in entry), most)):
                target = random.choice(members[random.choice(targets)]) if targets else _value(entry, random)
                yield source, term(name), target
                if "symmetric" in entry:
                    yield target, term(name), source


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def graph_of(name: str, variant: int = 0, typed: bool = True) -> Graph:
    spec = yaml.load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)  # all is text
    triples = [triple for triple in _triples(spec, variant) if typed or triple[1] not in _TYPING]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.nt")
        path.write_text("".join(f"{' '.join(triple)} .\n" for triple in triples), encoding="utf-8")
        return Graph(open_kb(path))


def lines_of(name: str) -> Iterator[tuple[str, str]]:
    """Each question and its program. A line is a program, and then its wordings, with ` :: ` between them."""
    for line in filter(None, (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()):
        program, *wordings = line.split(" :: ")
        yield from ((wording.strip(), program.strip()) for wording in wordings)


def questions_of(name: str, graph: Graph) -> list[tuple[str, Program | None]]:
    """On any variant of the world. An unanswerable question has no program."""
    first, syntax = Syntax(graph_of(name)), Syntax(graph)
    return [
        (question, None if text == UNANSWERABLE else syntax.parse(first.format(first.parse(text))))
        for question, text in lines_of(name)
    ]


def problems(name: str) -> Iterator[str]:
    syntax = Syntax(graph := graph_of(name))
    for text in dict.fromkeys(text for _, text in lines_of(name) if text != UNANSWERABLE):
        try:
            execute(graph, program := syntax.parse(text))
            if not is_legal(graph, program):
                yield f"{text}: the masks do not allow it"
        except InputError as error:
            yield f"{text}: {error}"


if __name__ == "__main__":
    for world in sys.argv[1:] or names():
        print(f"{world}: {len(list(lines_of(world)))} questions", *problems(world), sep="\n  ")
