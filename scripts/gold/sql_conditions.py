"""Conditions on constants as actions, and how conditions are ordered, negated and moved along a path."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np

from metakbqa.envs.language.definitions import Action, Program
from metakbqa.envs.language.graph import array_of
from metakbqa.envs.language.shapes import Entities, Path
from metakbqa.kb.text import fold
from metakbqa.kb.values import Kind, read_number
from scripts.gold.sql_paths import Database, Root, cancelled, is_single
from scripts.gold.sql_query import Clause, Column, Condition, Select, UntranslatableError
from scripts.gold.sql_steps import Context, Variant, step

_OPPOSITES = {"Filter": "Without", "Without": "Filter", "Has": "Lacks", "Lacks": "Has"}
_PLAIN = {*_OPPOSITES, "OrFilter", "Between"}
_PATTERNS = {(True, True): "contains", (False, True): "starts", (True, False): "ends", (False, False): "="}


def _constant(db: Database, path: Path, text: str) -> float | str:
    """Without a path, it is compared with a computed number."""
    kind = db.kb.value_kind(path[-1]) if path else Kind.NUMBER
    if kind != Kind.STRING and (number := read_number(text.strip())) is not None:
        return float(number)
    spellings = (
        [db.kb.id(node) for node in db.spellings(path[-1]).get(fold(text.strip()), ())] if path else []
    )
    return text if text in spellings or not spellings else spellings[0]


def _entity(context: Context, values: dict[int, str]) -> Entities | None:
    """The rows with these values, if the columns are just their label."""
    db = context.db
    table = db.columns[next(iter(values))][0]
    if context.tries(Variant.TEXT) or {db.columns[relation][1] for relation in values} != set(table.label):
        return None
    each = [
        db.graph.back(array_of(tuple(db.spellings(relation).get(fold(text.strip()), ()))), (relation,))
        for relation, text in values.items()
    ]
    nodes = tuple(reduce(np.intersect1d, each).tolist())
    return nodes[0] if len(nodes) == 1 else nodes or None


def compared(context: Context, path: Path, condition: Condition) -> Program:
    """A condition whose operands are constants."""
    db, sign, negated = context.db, condition.sign, condition.negated
    texts = [operand for operand in condition.operands if isinstance(operand, str)]
    is_null = sign == "=" and texts == ["null"] and bool(path) and "null" not in db.spellings(path[-1])
    if sign == "null" or is_null:
        return step("Has" if negated else "Lacks", path)
    if len(texts) < len(condition.operands) or (sign == "between" and negated):
        raise UntranslatableError("an unknown condition")
    if sign == "between":
        return step("Between", path, *(_constant(db, path, text) for text in texts))
    text = texts[0]
    if sign == "like":
        sign, text = _PATTERNS[text.startswith("%"), text.endswith("%")], text.strip("%")
        if "%" in text or not text:
            raise UntranslatableError("a pattern with a gap")
        if path and db.kb.value_kind(path[-1]) == Kind.DATE and not re.fullmatch(r"[\d-]+", text):
            raise UntranslatableError("a pattern for dates that the import respells")
        if sign != "=":
            return step("Without" if negated else "Filter", path, sign, text)
    value: Entities | float | str = _constant(db, path, text)
    if sign == "=" and path and (entity := _entity(context, {path[-1]: text})) is not None:
        path, value = path[:-1], entity
    if negated and sign == "=" and (context.tries(Variant.UNEQUAL) or not is_single(path)):
        return step("Filter", path, "!=", value)
    return step("Without" if negated else "Filter", path, sign, value)


def full_names(context: Context, root: Root, clauses: Sequence[Clause]) -> dict[Clause, Program]:
    """Where a first and a last name are one entity: the filter for one clause, and nothing for the other."""
    rows: dict[Path, dict[int, tuple[Clause, str]]] = {}
    for clause in clauses:
        match clause:
            case (Condition(Column() as column, "=", (str() as text,), False),):
                path = root.path(column)
                table, name = context.db.columns[path[-1]]
                if name in table.label[: 2 * (len(table.label) > 1)]:
                    rows.setdefault(path[:-1], {})[path[-1]] = clause, text
    found: dict[Clause, Program] = {}
    for path, named in rows.items():
        if (
            entity := _entity(context, {relation: text for relation, (_, text) in named.items()})
        ) is not None:
            first, last = (clause for clause, _ in named.values())
            found |= {first: step("Filter", path, "=", entity), last: ()}
    return found


def _mention(question: str, clause: Clause) -> int | None:
    places = []
    for operand in (operand for condition in clause for operand in condition.operands):
        if isinstance(operand, str) and (text := fold(operand).strip("% ")):
            found = re.search(rf"(?<!\w){re.escape(text)}(?!\d)" + r"\b" * (len(text) < 3), fold(question))
            places.append(found.start() if found else None)
        elif isinstance(operand, Select):
            places += [_mention(question, inner) for inner in operand.where]
    return min((place for place in places if place is not None), default=None)


def in_order_of_mention(question: str, clauses: Sequence[Clause]) -> list[Clause]:
    """Clauses, and the conditions of each. Those whose values the question lacks keep their places."""

    def ordered(items: Sequence[Clause]) -> list[Clause]:
        places = {
            at: place for at, item in enumerate(items) if (place := _mention(question, item)) is not None
        }
        moved = dict(zip(places, sorted(places, key=places.__getitem__), strict=True))
        return [items[moved.get(at, at)] for at in range(len(items))]

    if len(clauses) == 1 == len(clauses[0]):
        return list(clauses)
    return ordered([sum(ordered([(condition,) for condition in clause]), ()) for clause in clauses])


def swapped_by_mention(question: str, left: Select, right: Select) -> bool:
    first, second = (
        _mention(question, sum((c for c in a.where if c not in b.where), ()))
        for a, b in ((left, right), (right, left))
    )
    return first is not None and second is not None and second < first


def is_plain(tests: Program) -> bool:
    """Whether each row passes or fails them by itself."""
    return all(action.definition.name in _PLAIN for action in tests)


def is_one_clause(tests: Program) -> bool:
    return (
        bool(tests) and is_plain(tests) and all(action.definition.name == "OrFilter" for action in tests[1:])
    )


def _renamed(action: Action, name: str) -> Program:
    return step(name, *action.args)


def negation(tests: Program) -> Program | None:
    if not is_one_clause(tests) or tests[0].definition.name not in _OPPOSITES:
        return None
    return sum((_renamed(test, _OPPOSITES.get(test.definition.name, "Without")) for test in tests), ())


def either(left: Program, right: Program) -> Program | None:
    """Each must be one clause."""
    for first, second in ((left, right), (right, left)):
        if is_one_clause(second) and second[0].definition.name == "Filter":
            return first + _renamed(second[0], "OrFilter") + second[1:]
    return None


def along(path: Path, tests: Program) -> Program:
    """The same tests, for what a path leads to."""
    return tuple(test._replace(args=(cancelled(path + test.args[0]), *test.args[1:])) for test in tests)
