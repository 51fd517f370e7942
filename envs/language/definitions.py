"""How an action is defined. One definition gives its syntax, type, meaning, masks, SPARQL and help."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from metakbqa.envs.language.shapes import NUMBERS, TRUTHS, Mark, Schema, Shape, Sort
from metakbqa.envs.language.sparql_rows import Rows
from metakbqa.envs.language.tables import ExecutionError, Table
from metakbqa.kb.values import Kind

KINDS = frozenset(Kind)
VALUES = KINDS - {Kind.ENTITY}


class Role(Enum):
    """What an argument is. Nodes and signed relations are ints, and several nodes are a tuple."""

    ENTITY = auto()
    RELATION = auto()  # from the argument before it
    PATH = auto()  # a tuple of signed relations, from the first operand
    TYPE = auto()
    WORD = auto()
    NUMBER = auto()  # a float
    COUNT = auto()  # a float, or an entity that stands for its count
    VALUE = auto()  # a float, a string or entities, to compare with where the path before it ends


@dataclass(frozen=True, eq=False)
class Arg:
    """`words`, `ends` and `itself` bind policies. A typed program may use any word and any path."""

    symbol: str
    role: Role
    words: Mapping[str, frozenset[Kind]] = field(default_factory=dict)  # and the values that each applies to
    ends: frozenset[Kind] = KINDS  # the values that a path may lead to
    itself: Callable[[Shape], object] = lambda shape: False  # whether the path may be `*`
    moves: bool = False  # the members become what the path leads to
    from_items: Callable[[Shape], bool] = lambda top: False  # the path starts from what the groups hold
    like: Callable[[Sequence[Shape], Sort | None], Sort | None] = lambda operands, subject: None
    """What a path's end must be comparable with, given the operands and the end of an earlier path."""

    def start(self, top: Shape) -> Sort:
        """What a path starts from."""
        return top.items if top.items and self.from_items(top) else top.members


ENTITY, RELATION, TYPE = Arg("e", Role.ENTITY), Arg("r", Role.RELATION), Arg("t", Role.TYPE)
PATH, PATH_OR_ITSELF = Arg("p", Role.PATH), Arg("p", Role.PATH, itself=bool)
TO_VALUE = Arg("p", Role.PATH, ends=VALUES, itself=bool)
TO_NUMBER = Arg("p", Role.PATH, ends=frozenset({Kind.NUMBER}), itself=bool)
NUMBER, VALUE = Arg("n", Role.NUMBER), Arg("x", Role.VALUE)
SIGNS = dict.fromkeys((">", "<", ">=", "<="), VALUES) | dict.fromkeys(("=", "!="), KINDS)
SIGN = Arg("op", Role.WORD, SIGNS)


@dataclass(frozen=True)
class Needs:
    """What an action works on. `count` says how many tables it takes off a stack, or None if it cannot."""

    text: str
    count: Callable[[Sequence[Shape]], int | None]


def needs(text: str, *tests: Callable[[Shape], object]) -> Needs:
    """One test for each operand, the top of the stack last."""

    def count(stack: Sequence[Shape]) -> int | None:
        fits = len(stack) >= len(tests) and all(test(stack[at]) for at, test in enumerate(tests, -len(tests)))
        return len(tests) if fits else None

    return Needs(text, count)


def has_rows(shape: Shape) -> bool:
    return not shape.totals


def is_set(shape: Shape) -> bool:
    return shape.is_set


def is_comparable(shape: Shape) -> bool:
    return shape.subject is not TRUTHS


NO_OPERAND = needs("nothing")
SET, ROWS = needs("a set", is_set), needs("a set", has_rows)
TWO_SETS = needs("two sets", is_set, is_set)


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    args: tuple[Arg, ...]
    needs: Needs
    shape: Callable[..., Shape]  # of the schema, the operands' shapes and the arguments
    run: Callable[..., Table]  # of the graph, the operands and the arguments
    sparql: Callable[..., Rows]  # of the query, the operands' translations and the arguments
    reading: str  # in plain English, in the form that `reading.py` describes
    help: str

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(arg.symbol for arg in self.args)})"

    def __repr__(self) -> str:
        return self.name


class Action(NamedTuple):
    definition: Definition
    args: tuple[Any, ...] = ()

    def arguments(self, *roles: Role) -> list[Any]:
        return [
            value for arg, value in zip(self.definition.args, self.args, strict=True) if arg.role in roles
        ]

    @property
    def relations(self) -> list[int]:
        """The signed relations in its arguments."""
        return [*self.arguments(Role.RELATION), *(r for path in self.arguments(Role.PATH) for r in path)]


Program = tuple[Action, ...]
ACTIONS: dict[str, Definition] = {}


def action(
    name: str,
    args: tuple[Arg, ...],
    on: Needs,
    shape: Callable[..., Shape],
    reading: str,
    *,
    sparql: Callable[..., Rows],
) -> Callable[[Callable[..., Table]], Definition]:
    """Registers `run(graph, *operands, *args)`, whose docstring is the action's help."""

    def register(run: Callable[..., Table]) -> Definition:
        text = " ".join((run.__doc__ or "").split())
        ACTIONS[name] = Definition(name, args, on, shape, run, sparql, reading, text)
        return ACTIONS[name]

    return register


def operand_count(definition: Definition, stack: Sequence[Shape]) -> int:
    if (count := definition.needs.count(stack)) is None:
        found = " on ".join(map(str, stack[:-3:-1])) or "nothing"
        raise ExecutionError(f"{definition.name} works on {definition.needs.text}, and here there is {found}")
    return count


def shapes_after(schema: Schema, stack: tuple[Shape, ...], step: Action) -> tuple[Shape, ...]:
    """The type of the stack after one more action."""
    kept = len(stack) - operand_count(step.definition, stack)
    return (*stack[:kept], step.definition.shape(schema, *stack[kept:], *step.args))


def unchanged(schema: Schema, top: Shape, *_: object) -> Shape:
    return top.but()


def narrowed(schema: Schema, top: Shape, path: tuple[int, ...], *_: object) -> Shape:
    """A condition that has used up its column cannot be widened."""
    return top.but(Mark.NARROWED) if path or not top.columns else top.using(path)


def with_total(sort: Sort = NUMBERS) -> Callable[..., Shape]:
    return lambda schema, top, *_: top.but(totals=(*top.totals, sort))
