"""Words questions over any KB from its own labels, and answers them with the executor."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from metakbqa.data import cqa
from metakbqa.data.generation.clauses import Worded
from metakbqa.data.generation.cqa_shapes import Shapes
from metakbqa.data.generation.figures import Figures
from metakbqa.data.generation.forms import Legality, taught
from metakbqa.data.generation.groups import Groupings
from metakbqa.data.generation.phrasing import Phrasing
from metakbqa.data.generation.requests import Requests
from metakbqa.data.generation.sampling import NoLuck, Sampler, need
from metakbqa.data.question import Ids, Question, write_questions
from metakbqa.data.records import read_answer
from metakbqa.envs.language.definitions import Program, Role
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.kb.atomic import atomic_folder
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import Source, open_kb
from metakbqa.kb.store import ANY, Store

MULTI_HOP, CONDITIONS, VALUES, GROUPS = "Multi-hop", "Conditions", "Values", "Groups"
MAX_ANSWER = 1_000  # rows
_LONG_ANSWER = 50  # rows. The longer an answer is past this, the likelier it is drawn again.
_EMPTY = 0.15  # the share of empty answers that are kept
_MAX_WORDS = 36
_TRIES, _PATIENCE = 40, 4  # for one question; failures in a row after which a kind is given up
_OPENINGS = ("do you know", "can you tell me", "I wonder", "I'd like to know", "tell me", "quick question:")
_POLITE = ("please", "can you", "could you", "could you please")
_ORDER = re.compile("(?:list|show|give|find|tell|return|get|count) ")


class _Kind(NamedTuple):
    category: str
    share: float
    make: Callable[[], Worded]


def _kinds(ask: Requests) -> list[_Kind]:
    shapes, figures, groups = Shapes(ask), Figures(ask), Groupings(ask)
    return [
        _Kind(cqa.SIMPLE, 12, shapes.simple),
        _Kind(cqa.LOGICAL, 6, shapes.logical),
        _Kind(cqa.LOGICAL, 0.7, shapes.two_types),
        _Kind(cqa.VERIFICATION, 5, shapes.verification),
        _Kind(cqa.QUANTITATIVE, 4, shapes.quantitative),
        _Kind(cqa.COMPARATIVE, 3, shapes.comparative),
        _Kind(cqa.QUANTITATIVE_COUNT, 3, partial(shapes.simple, count=True)),
        _Kind(cqa.QUANTITATIVE_COUNT, 2, partial(shapes.logical, count=True)),
        _Kind(cqa.QUANTITATIVE_COUNT, 0.7, partial(shapes.two_types, count=True)),
        _Kind(cqa.QUANTITATIVE_COUNT, 1.6, partial(shapes.quantitative, count=True)),
        _Kind(cqa.COMPARATIVE_COUNT, 2, partial(shapes.comparative, count=True)),
        _Kind(CONDITIONS, 15, ask.members),
        _Kind(CONDITIONS, 5, ask.count),
        _Kind(CONDITIONS, 3, ask.whether),
        _Kind(MULTI_HOP, 4.5, ask.chained),
        _Kind(MULTI_HOP, 3, ask.reached),
        _Kind(VALUES, 8, ask.columns),
        _Kind(VALUES, 5, ask.value),
        _Kind(VALUES, 4.5, figures.totals),
        _Kind(VALUES, 1.7, figures.different),
        _Kind(VALUES, 2, ask.ordered),
        _Kind(VALUES, 1.5, figures.of_two),
        _Kind(VALUES, 0.3, ask.description),
        _Kind(GROUPS, 2.7, groups.per_value),
        _Kind(GROUPS, 2.3, groups.best_value),
        _Kind(GROUPS, 1.5, groups.per_member),
    ]


def _annotations(kb: Store, program: Program) -> tuple[Ids, Ids, Ids, tuple[float, ...]]:
    """Each element once, and a type once for each role. They are sorted, so the order tells nothing."""
    entities, relations, types, numbers = set[int](), set[int](), set[tuple[str, int]](), list[float]()
    for action in program:
        relations.update(map(kb.relation_node, action.relations))
        for arg, value in zip(action.definition.args, action.args, strict=True):
            if arg.role is Role.TYPE:
                types.add((arg.symbol, value))
            elif isinstance(value, float):
                numbers.append(value)
            elif isinstance(value, int) and arg.role is not Role.RELATION:
                entities.add(value)
    return (
        tuple(sorted(map(kb.id, entities))),
        tuple(sorted(map(kb.id, relations))),
        tuple(sorted(kb.id(type_) for _, type_ in types if type_ != ANY)),
        tuple(sorted(numbers)),
    )


def _polished(text: str, draw: Sampler) -> str:
    """In one of the registers that people type in."""
    text = re.sub(r"\ba (?=[aeio]|u[^nst])(?!one|eu)", "an ", re.sub(r" +(?=[ ?,]|\.?$)", "", text.strip()))
    if text.startswith(("which", "how many")) and draw.chance(0.05) and not re.search(" d(o|oes|id) ", text):
        text = f"{draw.one(_OPENINGS)} {text}"
    elif _ORDER.match(text) and draw.chance(0.1):
        text = f"{draw.one(_POLITE)} {text}"
    if draw.chance(0.3):
        return text.removesuffix("?").removesuffix(".").lower()
    return text[0].upper() + text[1:] if draw.chance(0.85) else text


def _attempt(
    draw: Sampler, is_legal: Legality, kind: _Kind, found: dict[str, tuple[Question, Program]]
) -> None:
    """Adds one question, or raises."""
    graph, (text, program) = draw.graph, kind.make()
    text = _polished(text, draw)
    key = text.lower().rstrip("?.")
    need(key not in found and text.count(" ") < _MAX_WORDS)
    program = taught(draw, program)
    result = execute(graph, program)
    size = len(result)
    need(size <= MAX_ANSWER and draw.chance(_LONG_ANSWER / size if size else _EMPTY))
    need(
        not result.is_set or all(n < graph.kb.literals or draw.is_thing(n) for n in result.nodes[:5].tolist())
    )
    answer = read_answer(result.value, "")
    need(answer is not None and (answer != 0 or draw.chance(_EMPTY)) and is_legal(program))
    ordered = result.table.shape.ordered and size > 1 and not result.table.totals
    annotations = _annotations(graph.kb, program)
    question = Question(text, answer, f"generated-{len(found)}", *annotations, kind.category, ordered=ordered)
    found[key] = question, program


def worded(graph: Graph, count: int, seed: int) -> list[tuple[Question, Program]]:
    """Up to `count` different questions with their programs: fewer if the KB is too small for so many."""
    draw, is_legal = Sampler(graph, random := Random(seed)), Legality(graph)
    kinds, failures = _kinds(Requests(Phrasing(draw))), Counter[_Kind]()
    found: dict[str, tuple[Question, Program]] = {}
    while kinds and len(found) < count:
        (kind,) = random.choices(kinds, [kind.share for kind in kinds])
        failures[kind] += 1
        for _ in range(_TRIES):
            with suppress(NoLuck, InputError):  # such as values that cannot be put in order
                _attempt(draw, is_legal, kind, found)
                failures[kind] = 0
                break
        if failures[kind] >= _PATIENCE:
            kinds.remove(kind)
    return list(found.values())


def generate(source: Source = None, count: int = 9_600, seed: int = 0) -> list[Question]:
    """The questions of `worded`, over a KB that is opened for them."""
    questions = [question for question, _ in worded(Graph(open_kb(source)), count, seed)]
    if not questions:
        raise InputError("the KB has no facts that a question could be worded from")
    return questions


def write_splits(questions: list[Question], out: Path) -> dict[str, int]:
    """A twelfth each is valid and test. Returns the splits' sizes."""
    cut = len(questions) // 12
    splits = {"train": questions[2 * cut :], "valid": questions[:cut], "test": questions[cut : 2 * cut]}
    with atomic_folder(out) as folder:
        for name, split in splits.items():
            if split:
                write_questions(folder / f"{name}.jsonl", split)
    return {name: len(split) for name, split in splits.items()}
