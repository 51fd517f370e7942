"""The triples that bear out a program's answer."""

import numpy as np

from metakbqa.envs import actions
from metakbqa.envs.actions import Arg, Program
from metakbqa.envs.executor import trace
from metakbqa.envs.graph import Graph
from metakbqa.envs.state import State
from metakbqa.kb.arrays import among, distinct

Triple = tuple[int, int, int]  # subject, the relation's node, object


def supporting_triples(graph: Graph, program: Program, limit: int = 100) -> list[Triple]:
    """Walks back from the answer, and keeps at most `limit` edges of each step that lead to it."""
    kb, states = graph.kb, [State(), *trace(graph, program)]
    checked = [args[0] for definition, args in program if definition is actions.check]
    wanted = np.array(sorted(checked), np.int32) if checked else states[-1].members
    steps = []
    for (definition, args), before in zip(reversed(program), reversed(states[:-1]), strict=True):
        kinds = definition.args
        rivals = [
            arg
            for kind, arg in zip(kinds, args, strict=True)
            if kind in (Arg.COUNT, Arg.VALUE) and isinstance(arg, int)
        ]
        relation = next(
            (arg for kind, arg in zip(kinds, args, strict=True) if kind in (Arg.RELATION, Arg.ATTRIBUTE)),
            None,
        )
        widened = distinct(np.append(wanted, np.array(rivals, np.int32)))
        if relation is None:
            wanted = widened
            continue
        if Arg.ATTRIBUTE in kinds or definition is actions.select_all:
            sources, targets = kb.edges_from(widened, relation)
            kept = kb.has_type(targets, args[2]) if definition is actions.select_all else slice(None)
        else:
            origins = np.array(args[:1], np.int32) if kinds[0] is Arg.ENTITY else before.members
            sources, targets = kb.edges_from(origins, relation)
            kept = among(targets, wanted)
            wanted = wanted if kinds[0] is Arg.ENTITY else distinct(sources[kept])
        ends = (sources[kept][:limit].tolist(), targets[kept][:limit].tolist())[:: -1 if relation & 1 else 1]
        steps.append(
            [(subject, kb.relation_node(relation), target) for subject, target in zip(*ends, strict=True)]
        )
    return list(dict.fromkeys(triple for step in reversed(steps) for triple in step))
