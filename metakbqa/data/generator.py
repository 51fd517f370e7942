"""Words questions over any KB from its own labels, and answers them with the executor."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

from metakbqa.data import cqa
from metakbqa.data.phrasing import Phrasing
from metakbqa.data.question import Question, write_questions
from metakbqa.data.records import read_answer
from metakbqa.data.sampling import NoLuck, Sampler
from metakbqa.data.templates import Worded
from metakbqa.data.value_templates import ValueTemplates
from metakbqa.envs import actions
from metakbqa.envs.actions import Arg, Program
from metakbqa.envs.executor import execute, value
from metakbqa.envs.graph import Graph
from metakbqa.envs.state import Phase
from metakbqa.kb.atomic import atomic_folder
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import Source, open_kb
from metakbqa.kb.store import ANY, Store

MULTI_HOP, VALUES = "Multi-hop", "Values"
MAX_ANSWER = 3_000  # entities
_TRIES = 30
_OPENINGS = (
    "do you know",
    "can you tell me",
    "I wonder",
    "I'd like to know",
    "please tell me",
    "hey,",
    "quick question:",
)
_CLOSINGS = (" please", " exactly", " these days", " right now", " again", " officially")


def _kinds(make: ValueTemplates) -> list[tuple[str, float, Callable[[], Worded]]]:
    """Each kind's category and share."""
    return [
        (cqa.SIMPLE, 24, make.simple),
        (cqa.SIMPLE, 1, make.everything),
        (cqa.LOGICAL, 11, make.logical),
        (cqa.VERIFICATION, 8, make.verification),
        (cqa.QUANTITATIVE, 6, make.quantitative),
        (cqa.COMPARATIVE, 3, make.comparative),
        (cqa.QUANTITATIVE_COUNT, 5, partial(make.simple, count=True)),
        (cqa.QUANTITATIVE_COUNT, 3, partial(make.logical, count=True)),
        (cqa.QUANTITATIVE_COUNT, 2, partial(make.quantitative, count=True)),
        (cqa.COMPARATIVE_COUNT, 2, partial(make.comparative, count=True)),
        (MULTI_HOP, 13, make.multi_hop),
        (MULTI_HOP, 1.5, make.within),
        (VALUES, 7, make.read_value),
        (VALUES, 8, make.rank),
        (VALUES, 6, make.threshold),
        (VALUES, 2, make.aggregate),
    ]


def _annotations(
    kb: Store, program: Program
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...], tuple[float, ...]]:
    """Each element once for each role that it plays, sorted, so that the order tells nothing."""
    entities, relations, types, numbers = set(), [], [], []
    for definition, args in program:
        continues = definition in (actions.unite, actions.intersect, actions.subtract)
        for kind, arg in zip(definition.args, args, strict=True):
            if kind in (Arg.RELATION, Arg.ATTRIBUTE):
                name = kb.id(kb.relation_node(arg))
                relations += [name] * (not continues or name not in relations)
            elif kind is Arg.TYPE:
                types += [kb.id(arg)] * (arg != ANY and not continues)
            elif isinstance(arg, float):
                numbers.append(float(arg))
            elif isinstance(arg, int):
                entities.add(kb.id(arg))
    return tuple(sorted(entities)), tuple(sorted(relations)), tuple(sorted(types)), tuple(numbers)


def _polished(text: str, random: Random) -> str:
    if random.random() < 0.06 and text.startswith(("wh", "how")):
        text = f"{random.choice(_OPENINGS)} {text}"
    elif random.random() < 0.04:
        text = text[:-1] + random.choice(_CLOSINGS) + text[-1]
    text = re.sub(r"\ba (?=[aeio])", "an ", re.sub(r" +(?=[ ?.]|$)", "", text))
    return text[0].upper() + text[1:]


def generate(source: Source = None, count: int = 9_600, seed: int = 0) -> list[Question]:
    """Up to `count` different questions: fewer if the KB is too small for so many."""
    kb = open_kb(source)
    random, graph = Random(seed), Graph(kb)
    kinds = _kinds(ValueTemplates(Sampler(graph, random), Phrasing(kb, random)))
    shares = [share for _, share, _ in kinds]
    questions: dict[str, Question] = {}
    for _ in range(2 * count):
        category, _, make = random.choices(kinds, shares)[0]
        for _ in range(_TRIES if len(questions) < count else 0):
            with suppress(NoLuck, InputError):  # such as a label too long for a question
                text, program = make()
                text, state = _polished(text, random), execute(graph, program)
                if state.phase is Phase.SET and len(state.members) > MAX_ANSWER:
                    continue
                if (answer := read_answer(value(kb, state), "")) is not None and text not in questions:
                    questions[text] = Question(
                        text, answer, f"generated-{len(questions)}", *_annotations(kb, program), category
                    )
                    break
    if not questions:
        raise InputError("the KB has no facts that a question could be worded from")
    return list(questions.values())


def write_splits(questions: list[Question], out: Path) -> dict[str, int]:
    """A twelfth each is valid and test. Returns the splits' sizes."""
    cut = len(questions) // 12
    splits = {"train": questions[2 * cut :], "valid": questions[:cut], "test": questions[cut : 2 * cut]}
    with atomic_folder(out) as folder:
        for name, split in splits.items():
            if split:
                write_questions(folder / f"{name}.jsonl", split)
    return {name: len(split) for name, split in splits.items()}
