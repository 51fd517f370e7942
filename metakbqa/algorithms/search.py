"""Search from answers: the policy proposes programs, and the environment's reward keeps some."""

from collections.abc import Sequence

import torch

from metakbqa.envs.grammar import Grammar
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.problem import Problem
from metakbqa.envs.rewards import program_reward
from metakbqa.model.decoding import Hypothesis, beam_search
from metakbqa.model.programmer import Programmer
from metakbqa.model.tasks import Task

MAX_PROGRAMS, MARGIN = 3, 4.0  # kept for a question, and how far below the best their log-probability may lie
BEAMS = 512  # hypotheses that are decoded together


def rewarded(graph: Graph, problem: Problem, beam: Sequence[Hypothesis]) -> list[Hypothesis]:
    """Many programs are right by luck. Those stay that use the most annotations, and that the policy prefers."""
    assert problem.gold is not None
    found: list[Hypothesis] = []
    for hypothesis in sorted(beam, key=lambda h: (problem.unused(h.program), -h.log_prob)):
        if found and (
            len(found) == MAX_PROGRAMS
            or problem.unused(hypothesis.program) > problem.unused(found[0].program)
        ):
            break
        is_rival = not found or hypothesis.log_prob > found[0].log_prob - MARGIN
        is_new = all(hypothesis.program != other.program for other in found)
        if is_rival and is_new and program_reward(graph, hypothesis.program, problem.gold) == 1:
            found.append(hypothesis)
    return found


@torch.no_grad()
def search(
    programmer: Programmer, graph: Graph, tasks: Sequence[Task], widths: Sequence[int]
) -> list[list[Hypothesis]]:
    """Each task's rewarded programs, the best first. A wider beam is tried only where the narrower ones found
    none, or none that uses the annotated entities and relations."""
    found: list[list[Hypothesis]] = [[] for _ in tasks]
    pending = list(range(len(tasks)))
    for width in widths:
        size = max(1, min(64, BEAMS // width))
        for batch in (pending[first : first + size] for first in range(0, len(pending), size)):
            decoder = programmer.decoder(programmer.read([tasks[at].features for at in batch]))
            grammars = [Grammar(graph, tasks[at].problem) for at in batch]
            for at, beam in zip(batch, beam_search(decoder, grammars, width, 0.1 / width**4), strict=True):
                found[at] = rewarded(graph, tasks[at].problem, [*found[at], *beam])
        # An annotated type is often implied, so that the right program does without it.
        pending = [
            at
            for at in pending
            if not found[at]
            or tasks[at].problem.unused(found[at][0].program)
            > (width >= 16) * sum(t.given for t in tasks[at].problem.types)
        ]
    return found


def widths_up_to(widest: int, narrowest: int = 4) -> list[int]:
    return [*(width for width in (narrowest, 16, 128) if width < widest), widest]
