"""Translates a query into a program, in the forms of `scripts/base/forms.md`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.shapes import Path
from scripts.gold.sql_conditions import (
    along,
    compared,
    either,
    full_names,
    in_order_of_mention,
    is_one_clause,
    is_plain,
    negation,
    swapped_by_mention,
)
from scripts.gold.sql_joins import with_subqueries
from scripts.gold.sql_outputs import View, followed, outputs, ranking, shown, view_of
from scripts.gold.sql_paths import Database, Root, is_single, root_of
from scripts.gold.sql_polish import polished
from scripts.gold.sql_query import (
    Aggregate,
    Clause,
    Column,
    Compound,
    Condition,
    Counted,
    Query,
    Select,
    UntranslatableError,
    is_aggregated,
)
from scripts.gold.sql_roots import choose_root, is_separable, unreached
from scripts.gold.sql_steps import Context, Variant, step


@dataclass(frozen=True)
class Members:
    """A program for a set of entities, and the paths from them to a query's columns."""

    program: Program
    columns: tuple[Path, ...]

    @property
    def tests(self) -> Program | None:
        """What follows `All`, if it is only plain conditions."""
        return self.program[1:] if is_plain(self.program[1:]) else None


def _subquery(context: Context, path: Path, condition: Condition, query: Query) -> Program:
    sign = "!=" if condition.negated else condition.sign
    if isinstance(query, Counted) or (isinstance(query, Select) and is_aggregated(*query.outputs)):
        return _program(context, query) + step("Match", path, sign)
    inner = _members(context, query) if condition.sign == "=" and path else None
    is_same = inner is not None and inner.columns == (path[-1:],)
    if not inner or not is_same or context.db.identifies(path[-1:]) == context.tries(Variant.SETS):
        return _values(context, query) + step("Match", path, sign)
    tests = inner.tests and (negation(inner.tests) if condition.negated else inner.tests)
    if tests and (len(path) == 1 or is_single(path) or (is_one_clause(tests) and not condition.negated)):
        return along(path[:-1], tests)
    if len(path) == 1:
        return inner.program + step("Minus" if condition.negated else "And")
    return inner.program + step("Match", path[:-1], sign)


def _condition(view: View, condition: Condition) -> Program:
    before, path = view.operand(condition.term)
    match condition.operands:
        case (Select() | Compound() | Counted() as query,):
            return before + _subquery(view.context, path, condition, query)
        case (Column() as other,) if not before:
            return step(
                "FilterBy", path, "!=" if condition.negated else condition.sign, view.root.path(other)
            )
    return before + compared(view.context, path, condition)


def _clause(view: View, clause: Clause) -> Program:
    program = _condition(view, clause[0])
    for condition in clause[1:]:
        is_widened = not is_aggregated(condition.term) and (is_one_clause(program) or not is_plain(program))
        if not is_widened or (wider := either(program, _condition(view, condition))) is None:
            raise UntranslatableError("OR of conditions that are no plain filters")
        program = wider
    return program


def _extreme(view: View, select: Select, clause: Clause) -> tuple[int, Program] | None:
    """`= (SELECT max(..))` over all the rows or over the same ones, and whether it goes first or last."""
    match clause:
        case (
            Condition(
                Column() as own,
                "=",
                (Select(outputs=(Aggregate("min" | "max" as f, Column() as of),)) as inner,),
                False,
            ),
        ):
            root = choose_root(view.context, inner)
            if inner.group or root.table != view.root.table or root.path(of) != view.root.path(own):
                return None
            best = step("Highest" if f == "max" else "Lowest", root.path(of))
            others = replace(select, where=tuple(other for other in select.where if other != clause))
            if not (tests := _tests(view.context, root, inner)):
                return 0, best
            return (len(select.where), best) if tests == _tests(view.context, view.root, others) else None
    return None


def _tests(context: Context, root: Root, select: Select) -> Program:
    view, names = View(context, root), full_names(context, root, select.where)
    tests, extremes = [], []
    for clause in in_order_of_mention(context.question, select.where):
        if extreme := _extreme(view, select, clause):
            extremes.append(extreme)
        else:
            tests.append(names[clause] if clause in names else _clause(view, clause))
    tests += [
        step("FilterBy", root.path(a), "=", root.path(b)) for a, b in select.joins if not root.follows(a, b)
    ]
    for path in unreached(context, root, select):
        if context.tries(Variant.JOINED) or not is_single(path):
            tests.append(step("Has", path))
    for place, best in extremes:
        tests.insert(place and len(tests), best)
    return sum(tests, ())


def _rows(context: Context, root: Root, select: Select) -> tuple[Program, View]:
    """All but the output."""
    view = view_of(context, root, select)
    start = step("All", context.db.kb.find(root.table)) + _tests(context, root, select)
    having = sum((_clause(view, clause) for clause in select.having), ())
    return start + view.grouping + having + ranking(view, select), view


def _shared(left: Program, right: Program) -> int:
    """How many actions both start with, in whole clauses. They are said once."""
    count = next((at for at in range(len(right)) if left[at : at + 1] != right[at : at + 1]), 0)
    following = (*left[count : count + 1], right[count])
    return 0 if any(action.definition.name == "OrFilter" for action in following) else count


def _combined(query: Compound, left: Members, right: Members) -> Program:
    if left.tests is not None and right.tests:
        shared = _shared(left.tests, right.tests)
        own, tests = left.tests[shared:], right.tests[shared:]
        if query.action == "And":
            return left.program + tests
        if query.action == "Minus" and (opposite := negation(tests)):
            return left.program + opposite
        if (
            query.action == "Or"
            and is_one_clause(own)
            and is_one_clause(tests)
            and (wider := either(own, tests))
        ):
            return left.program[: 1 + shared] + wider
    if query.action == "And" and left.tests == ():
        return right.program
    return left.program + right.program + step(query.action)


def _sides(context: Context, query: Compound) -> tuple[Query, Query]:
    left, right = query.left, query.right
    if query.action != "Minus" and isinstance(left, Select) and isinstance(right, Select):
        return (right, left) if swapped_by_mention(context.question, left, right) else (left, right)
    return left, right


def _members(context: Context, query: Query) -> Members | None:
    """The entities whose columns a query selects, if they are all of one row."""
    if isinstance(query, Compound):
        left, right = (_members(context, side) for side in _sides(context, query))
        if not left or not right or left.columns != right.columns:
            return None
        is_exact = query.action == "Or" or len(left.columns) > 1 or not left.columns[0]
        if not is_exact and context.db.identifies(left.columns[0][-1:]) == context.tries(Variant.SETS):
            return None
        return Members(_combined(query, left, right), left.columns)
    if isinstance(query, Counted) or not all(isinstance(term, Column) for term in query.outputs):
        return None
    columns = [term for term in query.outputs if isinstance(term, Column)]
    for column in columns if not query.group and not query.order else ():
        root = root_of(context.db, query, column)
        if all(map(is_single, paths := tuple(map(root.path, columns)))) and is_separable(
            context, root, query
        ):
            members = Members(_rows(context, root, query)[0], paths)
            if members.tests is not None or not any(root.routes.values()):
                return members
    program, view = _rows(context, choose_root(context, query), query)
    paths = tuple(view.path(column) or () for column in columns)
    via = min((path[:-1] for path in paths), key=len)
    if not all(paths) or any(path[: len(via)] != via for path in paths):
        return None
    return Members(program + followed(via), tuple(path[len(via) :] for path in paths))


def _values(context: Context, query: Query) -> Program:
    """The set of a query's one column."""
    if isinstance(query, Compound):
        if members := _members(context, query):
            return members.program + followed(members.columns[0])
        left, right = _sides(context, query)
        return _values(context, left) + _values(context, right) + step(query.action)
    if isinstance(query, Counted) or len(query.outputs) > 1 or is_aggregated(*query.outputs):
        raise UntranslatableError("a compound of aggregates or of several tables' columns")
    program, view = _rows(context, choose_root(context, query), query)
    before, path = view.operand(query.outputs[0])
    return program + before + followed(path)


def _program(context: Context, query: Query) -> Program:
    if isinstance(query, Select):
        program, view = _rows(context, choose_root(context, query), query)
        return program + outputs(view, query)
    if isinstance(query, Counted):
        if isinstance(inner := query.query, Select):
            return _rows(context, choose_root(context, inner), inner)[0] + step("Count")
        members = _members(context, inner)
        return (members.program if members else _values(context, inner)) + step("Count")
    if members := _members(context, query):
        return members.program + (
            shown(context, members.columns) if all(members.columns) else step("Describe")
        )
    return _values(context, query)


def candidates(db: Database, question: str, query: Query, cut: bool = False) -> Iterator[Program]:
    """The canonical form, then its variants. With `cut`, LIMIT 1 is `Sort Top(1)`."""
    seen, errors, query = set[Program](), [], with_subqueries(db, query)
    variants = [variant for variant in Variant if variant is not Variant.CUT]
    for chosen in (chosen for size in range(3) for chosen in combinations(variants, size)):
        try:
            context = Context(db, question, frozenset(chosen + (Variant.CUT,) * cut))
            program = polished(db, _program(context, query))
        except UntranslatableError as error:
            errors.append(error)
            continue
        if program not in seen:
            seen.add(program)
            yield program
    if not seen:
        raise errors[0]
