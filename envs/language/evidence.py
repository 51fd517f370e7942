"""The triples that bear out a program's answer, found from the roles of its arguments."""

from collections.abc import Iterator, Sequence

import numpy as np

from metakbqa.envs.language.definitions import Action, Program, Role, operand_count
from metakbqa.envs.language.executor import trace
from metakbqa.envs.language.graph import Graph, array_of
from metakbqa.envs.language.results import in_order
from metakbqa.envs.language.shapes import Path, backwards
from metakbqa.envs.language.tables import NULL, Table, union
from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.store import ANY, NOTHING

Triple = tuple[int, int, int]  # subject, the relation's node, object


class _Walk:
    """Goes from the answer back to the first action, with the nodes that each table is *wanted* for."""

    def __init__(self, graph: Graph, limit: int) -> None:
        self.graph, self.limit = graph, limit
        self.triples: list[Triple] = []

    def routes(self, starts: Array, path: Path, ends: Array | None = None) -> Array:
        """Notes routes from the starts, to the sorted `ends` if those are given, and says where they end."""
        graph, allowed = self.graph, [ends]
        for relation in reversed(path[1:]):
            allowed.insert(0, None if allowed[0] is None else graph.back(allowed[0], (relation,)))
        for relation, onward in zip(path, allowed, strict=False):
            sources, targets = graph.kb.edges_from(starts, relation)
            if onward is not None:
                kept = graph.holds(targets, onward)
                sources, targets = sources[kept], targets[kept]
            if len(sources) > self.limit:  # each source's first edge goes before any source's second
                turns = np.arange(len(sources)) - sources.searchsorted(sources)
                early = np.flatnonzero(turns < self.limit)
                kept = np.sort(early[turns[early].argsort(kind="stable")[: self.limit]])
                sources, targets = sources[kept], targets[kept]
            subjects, objects = (targets, sources) if relation & 1 else (sources, targets)
            node = graph.kb.relation_node(relation)
            self.triples += [(s, node, o) for s, o in zip(subjects.tolist(), objects.tolist(), strict=True)]
            starts = distinct(targets)
        return starts

    def items(self, table: Table, wanted: Array) -> Array:
        """Some of what the groups of the wanted members hold."""
        assert table.groups is not None
        chosen = np.zeros(table.groups.size, bool)
        chosen[table.group[self.graph.holds(table.members, wanted) | (table.members == NULL)]] = True
        items = table.groups.items[chosen[table.groups.owners]][: self.limit]
        return distinct(items[items < self.graph.kb.size])

    def _named(self, action: Action, *roles: Role) -> Array:
        named = (x for x in action.arguments(*roles) if not isinstance(x, float))
        nodes = [self.graph.spelled(x) if isinstance(x, str) else array_of(x) for x in named]
        return distinct(np.concatenate([NOTHING, *nodes]))

    def _paths(self, action: Action, top: Table, after: Table) -> Iterator[tuple[Path, bool, bool]]:
        """Each path, whether it starts from the items of groups, and whether the members move along it."""
        for arg, path in zip(action.definition.args, action.args, strict=True):
            if arg.role is Role.PATH:
                yield path, arg.from_items(top.shape), arg.moves
        if not action.definition.args:
            yield from ((path, False, False) for path in after.reached if path not in top.reached)

    def _totalled(self, top: Table, after: Table, named: Array, paths: Sequence[Path]) -> Array:
        """The members that a new total rests on."""
        if len(named):
            return named
        total, members = after.totals[-1], top.nodes
        if total.holds_nodes and paths:
            members = members[self.graph.holds(members, self.graph.back(total.cells, paths[0]))]
        return members[: self.limit]

    def step(self, action: Action, operands: Sequence[Table], after: Table, wanted: Array) -> list[Array]:
        """Notes an action's triples, and says what each of its operands is wanted for."""
        graph, named = self.graph, self._named(action, Role.ENTITY)
        for relation in action.arguments(Role.RELATION):
            if action.arguments(Role.ENTITY):
                self.routes(named, (relation,), wanted)
            else:
                type_ = action.arguments(Role.TYPE)[-1]
                self.routes(wanted, (relation,), None if type_ == ANY else graph.kb.members(type_))
        if not operands:
            return []
        top, others = operands[0], operands[1:]
        paths, own, reached = list(self._paths(action, top, after)), wanted, None
        if len(after.totals) > len(top.totals):
            own = self._totalled(top, after, named, [path for path, *_ in paths])
            wanted = union(wanted, own)
        rivals = self._named(action, Role.COUNT, Role.VALUE)
        for path, from_items, moves in paths:
            if moves and after.groups:
                self.routes(items := self.items(after, own), path)
                wanted = wanted if from_items else items
            elif moves:
                noted = len(self.triples)
                wanted = self.routes(own, backwards(path), top.nodes)
                self.triples[noted:] = self.triples[noted:][:: -1 if len(path) > 1 else 1]
            else:
                starts = self.items(top, own) if from_items else own
                ends = others[0].subject.cells if others else rivals
                ends = distinct(ends[ends != NULL]) if ends.dtype == np.int32 else NOTHING
                noted, reached = len(self.triples), self.routes(starts, path, ends)
                if len(self.triples) == noted:  # they were compared with those, and are not among them
                    self.routes(union(starts, rivals) if len(starts) else starts, path)
        if action.arguments(Role.COUNT):
            wanted = union(wanted, rivals)
        return [wanted, *(self._other(other, wanted if reached is None else reached) for other in others)]

    def _other(self, table: Table, nodes: Array) -> Array:
        """A second operand is wanted for the nodes that it shares, or if it holds values for its members."""
        if table.totals:
            return NOTHING
        shared = nodes[self.graph.holds(nodes, table.nodes)]
        return shared if len(shared) else table.nodes[: self.limit]


def supporting_triples(graph: Graph, program: Program, limit: int = 100) -> list[Triple]:
    """Walks back from the answer, and keeps at most `limit` edges of each hop that lead to it."""
    stacks, walk, steps = [(), *trace(graph, program)], _Walk(graph, limit), []
    answer = stacks[-1][-1]
    first = answer.members[in_order(graph.kb, answer, limit)] if answer.order else answer.nodes[:limit]
    wanted = [NOTHING] * (len(stacks[-1]) - 1) + [NOTHING if answer.totals else distinct(first)]
    for action, before, after in reversed(list(zip(program, stacks, stacks[1:], strict=False))):
        count = operand_count(action.definition, [table.shape for table in before])
        walk.triples = []
        wanted += walk.step(action, before[len(before) - count :], after[-1], wanted.pop())
        steps.append(walk.triples)
    return list(dict.fromkeys(triple for step in reversed(steps) for triple in step))
