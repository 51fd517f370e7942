"""Search from answers: the policy proposes programs, and the environment's reward keeps some."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import torch

from metakbqa.envs.grammar import Grammar
from metakbqa.envs.language.definitions import Action, Program, Role
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.problem import Problem
from metakbqa.envs.rewards import program_reward
from metakbqa.model.decoding import Hypothesis, beam_search
from metakbqa.model.programmer import Programmer
from metakbqa.model.reader import Memory
from metakbqa.model.tasks import Task

MAX_PROGRAMS, MARGIN = 4, 4.0  # kept for a question, and how far below the best a log-probability may lie
TURNED, MAX_TURNS = 4, 3  # the likeliest programs that are also tried turned round, and at how many places
BEAMS = 512  # hypotheses that are decoded together


def turned(grammar: Grammar, program: Program) -> Iterator[Program]:
    """The program with relations between things of one type run the other way.

    Their direction is often right by luck, and wrong unnoticed. With every rewarded direction in its buffer,
    a question teaches one only where its answer shows it.
    """
    after, places = grammar.graph.schema.after, []
    for at, (definition, args) in enumerate(program):
        for place, (arg, value) in enumerate(zip(definition.args, args, strict=True)):
            steps: tuple[int, ...] = {Role.RELATION: (value,), Role.PATH: value}.get(arg.role, ())
            if len(steps) == 1 and steps[0] >= 0 and after(steps[0]).relations[steps[0]]:
                places.append((at, place, steps[0] ^ 1 if arg.role is Role.RELATION else (steps[0] ^ 1,)))
    choices = (
        product((False, True), repeat=len(places)) if len(places) <= MAX_TURNS else [[True] * len(places)]
    )
    for choice in filter(any, choices):
        values = [list(action.args) for action in program]
        for (at, place, other), is_turned in zip(places, choice, strict=True):
            values[at][place] = other if is_turned else values[at][place]
        variant = tuple(Action(a.definition, tuple(args)) for a, args in zip(program, values, strict=True))
        if grammar.spell(variant):
            yield variant


def _doubt(problem: Problem, program: Program) -> tuple[int, int]:
    """Many programs are right by luck. Those that use the most annotations are the least suspect; and for
    a yes or a no, which every second program gets right, the shortest of them."""
    is_toss = problem.is_annotated and problem.gold and problem.gold.booleans
    return problem.unused(program), len(program) if is_toss else 0


def rewarded(grammar: Grammar, beam: Sequence[Hypothesis]) -> list[Program]:
    """Of the least suspect ones, the likeliest."""
    problem, found, tried, floor = grammar.problem, list[Program](), set[Program](), 0.0
    assert problem.gold is not None
    for at, (log_prob, program, *_) in enumerate(sorted(beam, key=lambda h: _doubt(problem, h.program))):
        if found and (
            len(found) >= MAX_PROGRAMS
            or log_prob < floor
            or _doubt(problem, program) > _doubt(problem, found[0])
        ):
            break
        floor = floor if found else log_prob - MARGIN
        for candidate in (program, *(turned(grammar, program) if at < TURNED else ())):
            if candidate not in tried and program_reward(grammar.graph, candidate, problem.gold) == 1:
                found.append(candidate)
            tried.add(candidate)
    return found[:MAX_PROGRAMS]


@torch.no_grad()
def search(
    programmer: Programmer,
    graph: Graph,
    tasks: Sequence[Task],
    widths: Sequence[int],
    memory: Memory | None = None,
) -> list[list[Program]]:
    """Each task's rewarded programs, the best first.

    A wider beam is tried only where the narrower ones found none, or only suspect ones.
    `memory` is of the tasks, if they have been read.
    """
    if not tasks:
        return []
    memory, found = (
        memory or programmer.read([task.features for task in tasks]),
        [list[Program]() for _ in tasks],
    )
    grammars, pending = [Grammar(graph, task.problem) for task in tasks], list(range(len(tasks)))

    def doubt(at: int, programs: list[Program]) -> tuple[float, int]:
        return _doubt(tasks[at].problem, programs[0]) if programs else (math.inf, 0)

    for width in widths:
        size = max(1, min(64, BEAMS // width))
        for batch in (pending[first : first + size] for first in range(0, len(pending), size)):
            decoder = programmer.decoder(memory.take(torch.tensor(batch, device=programmer.device)))
            beams = beam_search(decoder, [grammars[at] for at in batch], width, 0.1 / width**4)
            for at, beam in zip(batch, beams, strict=True):
                found[at] = min(found[at], rewarded(grammars[at], beam), key=lambda own: doubt(at, own))
        # An annotated type is often implied, so that the right program does without it.
        spare = [(width >= 16) * sum(type_.given for type_ in task.problem.types) for task in tasks]
        pending = [at for at in pending if doubt(at, found[at]) > (spare[at], math.inf if width >= 16 else 0)]
    return found


def widths_up_to(widest: int, narrowest: int = 4) -> list[int]:
    return [*(width for width in (narrowest, 16, 128) if width < widest), widest]
