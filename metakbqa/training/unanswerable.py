"""Makes a question unanswerable, so that declining can be learned from questions that all have answers."""

from dataclasses import replace
from random import Random

import numpy as np

from metakbqa.envs.language.definitions import Program, Role
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import nodes_of
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array
from metakbqa.model.features import Features


def without_something(graph: Graph, problem: Problem, program: Program, random: Random) -> Problem | None:
    """The problem as it would be if the graph lacked where one of the program's paths ends, or an entity."""
    kb = graph.kb
    ends = [path[-1] & ~1 for action in program for path in action.arguments(Role.PATH) if path]
    named = [
        v
        for action in program
        for v in action.arguments(Role.ENTITY, Role.VALUE)
        if isinstance(v, int | tuple)
    ]
    if named and (not ends or random.random() < 0.25):
        lacking = random.choice(named)
        spans = {c[1:3] for c in problem.entities if c.value == lacking}
        kept = [
            c for c in problem.entities if not any(c.start < end and start < c.end for start, end in spans)
        ]
        return replace(problem, entities=tuple(kept)) if spans and not kb.tables else None
    if not ends:
        return None
    label = kb.label(kb.relation_node(random.choice(ends)))
    gone = {c.value for c in problem.relations if kb.label(kb.relation_node(c.value)) == label}
    entities = [c for c in problem.entities if {r & ~1 for r in kb.relations_of(nodes_of(c.value)[0])} - gone]
    relations = [c for c in problem.relations if c.value not in gone]
    return replace(problem, entities=tuple(entities), relations=tuple(relations))


def suspects(lacking: Features, whole: Features | None = None) -> Array:
    """A mask of the words that may make a question unanswerable: those that lost the most of their match
    when something was taken from the `whole`, or else all that carry meaning and match nothing."""
    if whole is not None and (lost := whole.matched - lacking.matched).max() > 0.03:
        return np.asarray(lost >= lost.max() / 2)
    places, spans = np.arange(len(lacking.words)), lacking.spans[lacking.counts[0] :]
    spelled = ((spans[:, :1] <= places) & (places < spans[:, 1:])).any(0) & (places > 0)
    return next(
        mask for mask in (spelled & (lacking.matched < 1), spelled, places > 0, places == 0) if mask.any()
    )
