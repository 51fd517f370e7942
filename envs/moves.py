"""The moves that a policy may make, as a tree of program prefixes that grows on demand."""

from collections.abc import Callable, Iterator
from typing import Any

from metakbqa.envs import actions
from metakbqa.envs.actions import Action, Arg, Definition, Program
from metakbqa.envs.columns import UnreadableError
from metakbqa.envs.graph import Graph
from metakbqa.envs.problem import Candidate, Problem
from metakbqa.envs.rules import PLAUSIBLE, Picks, one_each, rules_for
from metakbqa.envs.state import ExecutionError, Phase, State
from metakbqa.kb.store import ANY
from metakbqa.kb.values import Kind

MAX_STEPS = 14
_ENDINGS = (Phase.SET, Phase.BOOLEANS)
Proposal = tuple[Definition, Picks, bool]  # and whether the relation runs backwards


class Node:
    """A program prefix: the root, or the move that extends `parent`. A move without an action stops."""

    __slots__ = (
        "_moves",
        "action",
        "depth",
        "entity",
        "features",
        "hops",
        "inverse",
        "parent",
        "picks",
        "relation",
        "state",
        "tree",
        "types",
        "used",
    )

    def __init__(self, tree: "Tree", parent: "Node | None" = None, proposal: Proposal | None = None) -> None:
        self.tree, self.parent = tree, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.used: int = parent.used if parent else 0  # the spans of the candidates pointed to
        self.hops: int = parent.hops if parent else 0
        self.state: State = parent.state if parent else State()
        self.action: Action | None = None
        self.picks: Picks = ()
        self.inverse = False
        self.entity: Candidate | None = None
        self.relation: Candidate | None = None
        self.types: tuple[Candidate, ...] = ()
        self.features: Any = None  # a policy's memo of how it describes this node's moves
        self._moves: list[Node] | None = None
        if proposal:
            self._play(*proposal)

    def _play(self, definition: Definition, picks: Picks, inverse: bool) -> None:
        args = []
        for kind, pick in zip(definition.args, picks, strict=True):
            if kind is Arg.OPERATOR:
                args.append(pick)
                continue
            self.used |= pick.span
            if kind is Arg.TYPE:
                self.types += (pick,)
            elif kind is Arg.RELATION or kind is Arg.ATTRIBUTE:
                self.relation = pick
            else:
                self.entity = pick
            args.append(pick.value + 1 if inverse and kind is Arg.RELATION else pick.value)
        self.action, self.picks, self.inverse = Action(definition, tuple(args)), picks, inverse
        self.hops += definition is actions.follow or not self.hops
        graph, before = self.tree.graph, self.state
        try:
            self.state = definition.run(graph, before, *args)
        except UnreadableError as error:
            # The move stays legal. Without it, a policy that wants it would bluff with the next best.
            stand_in = definition.run(graph, before._replace(members=before.members[:0]), *args)
            self.state = stand_in._replace(members=before.members[:1], refusal=str(error))
        if before.refusal:
            self.state = self.state._replace(refusal=before.refusal)

    @property
    def definition(self) -> Definition | None:
        return self.action.definition if self.action else None

    @property
    def final(self) -> bool:
        return self.state.phase is Phase.NUMBER or (self.action is None and self.depth > 0)

    @property
    def moves(self) -> list["Node"]:
        if self._moves is None:
            self._moves = [] if self.final else self.tree.expand(self)
        return self._moves

    def path(self) -> list["Node"]:
        """The moves from the root to here."""
        return [*self.parent.path(), self] if self.parent else []

    @property
    def program(self) -> Program:
        return tuple(node.action for node in self.path() if node.action)


class Tree:
    """All programs that a policy may write for one problem."""

    def __init__(
        self, graph: Graph, problem: Problem, may_follow: Callable[[Node, int], bool] | None = None
    ) -> None:
        """With `may_follow`, a search spares itself the hops along a signed relation that cannot help it."""
        self.graph, self.kb, self.problem, self.may_follow = graph, graph.kb, problem, may_follow
        self.memo: dict[int, Any] = {}  # for a policy, by `Node.used`
        self.given_types = sum(type_.given for type_ in problem.types)
        self.attributes = tuple(r for r in problem.relations if self.kb.value_kind(r.value) != Kind.ENTITY)
        self.strict = True
        self.root = Node(self)

    def expand(self, node: Node) -> list[Node]:
        moves = [Node(self, node)] if node.state.phase in _ENDINGS else []
        if node.depth >= MAX_STEPS - 1 and moves:
            return moves
        for definition, rule in rules_for(node.state.phase, bool(self.attributes)):
            for picks, inverse in rule(self, node, definition):
                try:
                    moves.append(Node(self, node, (definition, picks, inverse)))
                except ExecutionError:  # such as the sum of dates
                    continue
        if not moves and self.strict and not node.depth:  # the KB rules everything out: the answer is empty
            self.strict = False
            return self.expand(node)
        return moves

    def replay(self, program: Program) -> Node | None:
        """The final node of a program, if a policy may write it."""
        node: Node | None = self.root
        for action in (*program, None):
            if node is None or node.final:
                break
            node = max((move for move in node.moves if move.action == action), key=worth, default=None)
        return node

    def force(self, program: Program) -> Node:
        """The final node of any program that runs, whether or not a policy may write it."""
        node = self.root
        for definition, args in program:
            signed = next(
                (arg for kind, arg in zip(definition.args, args, strict=True) if kind is Arg.RELATION), 0
            )
            picks = tuple(
                arg if kind is Arg.OPERATOR else Candidate(arg & ~1 if kind is Arg.RELATION else arg, 0)
                for kind, arg in zip(definition.args, args, strict=True)
            )
            node = Node(self, node, (definition, picks, bool(signed & 1)))
        return node if node.final else Node(self, node)

    def type_choices(self, used: int, roles: int) -> list[Candidate]:
        """`*` is on offer unless the annotations have a type for each of so many roles."""
        types = self.problem.types
        return one_each(types if self.given_types < roles else types[:-1], used)

    def signed(self, used: int) -> Iterator[tuple[Candidate, bool, int]]:
        for relation in one_each(self.problem.relations, used):
            yield relation, False, relation.value
            if relation.value >= 0:
                yield relation, True, relation.value + 1

    def may_start(self, has: frozenset[int], types: frozenset[int], relation: Candidate, signed: int) -> bool:
        """Whether a relation may be tried from something with these relations and types."""
        if signed in has or not self.strict:
            return True
        if relation.score < PLAUSIBLE:
            return False
        if types:
            return not types.isdisjoint(self.kb.source_types(signed))
        return signed ^ 1 not in has

    def may_select(self, entity: Candidate, relation: Candidate, signed: int, type_: Candidate) -> bool:
        kb = self.kb
        if self.strict and not kb.leads_to(signed, type_.value):
            return False
        if min(entity.score, type_.score if type_.value != ANY else 1) < PLAUSIBLE:
            return (
                signed in kb.relations_of(entity.value)
                and len(self.graph.select(entity.value, signed, type_.value)) > 0
            )
        return self.may_start(kb.relations_of(entity.value), kb.types_of(entity.value), relation, signed)


def worth(node: Node) -> float:
    """How much a move adds to the use of the question's elements: up to 1 for each new one."""
    assert node.parent is not None
    used, gain = node.parent.used, 0.0
    for pick in node.picks:
        if isinstance(pick, Candidate) and pick.span and not pick.span & used:
            used, gain = used | pick.span, gain + 2 * pick.score - 1
    return gain
