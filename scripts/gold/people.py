"""The share of people's gold queries that the language can say, and the causes for the rest."""

import argparse
import json
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from metakbqa.data.question import Question
from metakbqa.data.records import from_mapping
from metakbqa.envs.grammar import is_legal
from metakbqa.envs.language.definitions import Program, Role, operand_count, shapes_after
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.results import Result
from metakbqa.envs.language.shapes import Shape
from metakbqa.envs.language.syntax import ParseError, Syntax
from metakbqa.envs.rewards import Gold, is_right
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import open_kb
from metakbqa.kb.values import Kind
from scripts.gold.geoquery import GeoQuery
from scripts.gold.overnight import Overnight

RIGHT, QUIRK = "right", "quirk: "
# Overnight's worlds draw these edges with replacement, and a graph holds an edge once.
_REPEATED = ("attendee", "author", "cites")
# Read by hand: the answer is the Prolog's, and the FunQL asks something else.
_MISCOPIED = ("geo-train-156", "geo-train-209", "geo-train-412", "geo-train-427")


class PeopleExample(NamedTuple):
    graph: Graph
    question: Question
    gold: Gold
    program: Program | None
    verdict: str


def names(data: Path) -> list[str]:
    with zipfile.ZipFile(data / "people.zip") as archive:
        return sorted({member.partition("/")[0] for member in archive.namelist()})


def translate(syntax: Syntax, name: str, query: str) -> Program:
    translator = (GeoQuery if name == "geoquery" else Overnight)(syntax.kb)
    return syntax.parse(translator.translate(query))


def _is_ill_typed(graph: Graph, program: Program) -> bool:
    """Whether a path cannot start from its set, or leads to values that are matched with entities."""
    stack = tuple[Shape, ...]()
    for action in program:
        operands = stack[len(stack) - operand_count(action.definition, stack) :]
        for path in filter(None, action.arguments(Role.PATH)):
            ends = {graph.schema.after(path[-1]).kind, *(other.subject.kind for other in operands[1:])}
            if not operands[0].members.relations[path[0]] or (Kind.ENTITY in ends and len(ends) > 1):
                return True
        stack = shapes_after(graph.schema, stack, action)
    return False


def _why_wrong(program: Program, result: Result, gold: Gold) -> str:
    kb, value = result.kb, result.value
    if isinstance(value, float) and float(f"{value:.6g}") == gold.answer:
        return "agrees to six digits, but not within the reward's tolerance"
    counted = [r for action in program if "count" in action.arguments(Role.WORD) for r in action.relations]
    if any(kb.label(kb.relation_node(relation)) in _REPEATED for relation in counted):
        return f"{QUIRK}counts repeated edges"
    return "another answer"


def _judged(graph: Graph, syntax: Syntax, name: str, query: str, gold: Gold) -> tuple[Program | None, str]:
    try:
        program = translate(syntax, name, query)
    except ParseError as error:
        is_unknown = "unknown entity" in str(error)
        return None, f"{QUIRK}names an entity that the graph lacks" if is_unknown else "does not parse"
    except InputError as error:
        return None, str(error)
    try:
        result = execute(graph, program)
    except InputError:
        return program, "does not run"
    if not is_right(result, gold):
        return program, _why_wrong(program, result, gold)
    if is_legal(graph, program):
        return program, RIGHT
    return program, f"{QUIRK}ill-typed, so always empty" if _is_ill_typed(graph, program) else "illegal"


def examples(data: Path, name: str) -> Iterator[PeopleExample]:
    """The train questions of one folder of people.zip."""
    with zipfile.ZipFile(data / "people.zip") as archive, tempfile.TemporaryDirectory() as folder:
        graph = Graph(open_kb(archive.extract(f"{name}/kb.ttl", folder)))
        records, golds = (
            list(map(json.loads, archive.read(f"{name}/{file}.jsonl").splitlines()))
            for file in ("train", "queries")
        )
    syntax, queries = Syntax(graph), {line["id"]: line.get("funql", line["query"]) for line in golds}
    judged: dict[object, tuple[Program | None, str]] = {}  # most questions are paraphrases
    for record in records:
        question, query = from_mapping(record, record["id"]), queries[record["id"]]
        assert question.answer is not None
        gold = Gold(syntax.index, question.answer)
        if (key := (query, question.answer)) not in judged:
            judged[key] = _judged(graph, syntax, name, query, gold)
        program, verdict = judged[key]
        if verdict != RIGHT and question.id in _MISCOPIED:
            verdict = f"{QUIRK}its FunQL differs from its Prolog"
        yield PeopleExample(graph, question, gold, program, verdict)


def _report(name: str, verdicts: Counter[str]) -> None:
    right, total = verdicts[RIGHT], verdicts.total()
    quirks = sum(count for cause, count in verdicts.items() if cause.startswith(QUIRK))
    print(
        f"{name}: {right:,} of {total:,}, {right / total:.1%}; quirks apart, {right / (total - quirks):.1%}"
    )
    for cause, count in sorted(verdicts.most_common(), key=lambda item: item[0].startswith(QUIRK)):
        if cause != RIGHT:
            print(f"  {count:5,}  {cause}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds people.zip")
    parser.add_argument("--show", metavar="CAUSE", help="list the questions whose verdict contains this")
    args = parser.parse_args()
    overnight = Counter[str]()
    for name in names(args.data):
        found = list(examples(args.data, name))
        syntax = Syntax(found[0].graph)
        for _, question, _, program, verdict in found:
            if args.show and args.show in verdict:
                print(question.id, question.question, syntax.format(program or (), labels=True), sep="\t")
        _report(name, verdicts := Counter(example.verdict for example in found))
        overnight.update(verdicts if name.startswith("overnight") else ())
    _report("overnight", overnight)


if __name__ == "__main__":
    main()
