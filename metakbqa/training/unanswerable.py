"""Makes a question unanswerable, so that declining can be learned from questions that all have answers."""

from dataclasses import replace
from random import Random

from metakbqa.envs.language.definitions import Program, Role
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import nodes_of
from metakbqa.envs.problem import Problem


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
