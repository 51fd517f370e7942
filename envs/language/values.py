"""A column's values: compared, ranked and summed exactly, or else refused with the cause.

Floats decide wherever they differ. Only values whose floats tie are read again, as decimals.
"""

import operator
import re
from collections.abc import Callable
from decimal import Decimal, localcontext
from functools import cached_property
from typing import Any

import numpy as np

from metakbqa.envs.language.tables import NULL, Column, ExecutionError, renumber
from metakbqa.kb.arrays import Array, among, distinct, run_starts
from metakbqa.kb.attributes import are_years
from metakbqa.kb.store import Store
from metakbqa.kb.text import LITERAL, fold
from metakbqa.kb.values import (
    EXACT,
    MONTH,
    ONE_DAY,
    XSD,
    YEAR,
    Date,
    Kind,
    decimal,
    is_missing,
    read_date,
    read_number,
    value_of,
)

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
}
EQUALITIES = ("=", "!=")
PATTERNS: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains,
    "starts": str.startswith,
    "ends": str.endswith,
}
Constant = float | str | Date
_KINDS = {Kind.ENTITY: "text", Kind.NUMBER: "a number", Kind.DATE: "a date", Kind.STRING: "text"}
_MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_MISSPELLED = {
    "dates like 1999-12-31": re.compile(
        r"(?:\d{1,4}([-/.])\d\d?\1\d{1,4}"
        rf"|(?:\d\d?\D{{1,3}})?{_MONTH_NAME}[-, /]+\d[\d, a-z]*)(?:[T, ].*)?",
        re.IGNORECASE,
    ),
    "numbers like 1234.5": re.compile(r"[-+(]?[$€£¥₹]? ?\d+(?:[., '\xa0\u202f]\d+)* ?[$€£¥₹%)]?"),
}
_QUANTITY = re.compile(r"[-+<>~]? ?\d[\d.,]* ?[^\W\d]{1,12}[23]?|-?P[\d.YMWDTHS]+|\d:\d\d(?::\d\d)?")


class UnreadableError(ExecutionError):
    """The values can only be put in order by a guess."""


def constant_for(kind: Kind, sign: str, x: float | str) -> Constant:
    """A program's constant as it is compared with a relation's values. Among dates, a number is a year."""
    if kind == Kind.STRING or sign in PATTERNS or (kind == Kind.ENTITY and sign in EQUALITIES):
        return x if isinstance(x, str) else repr(x).removesuffix(".0")
    if isinstance(x, float):
        return x
    read = read_date(x) if kind == Kind.DATE else None if sign in EQUALITIES else read_number(x)
    if read is None and sign not in EQUALITIES:
        raise ExecutionError(
            f"{x!r} is not {'a date such as 1999-12-31' if kind == Kind.DATE else 'a number'}"
        )
    return x if read is None else read


class Values:
    """The values of a column of nodes. The work is done once for each distinct node."""

    def __init__(self, kb: Store, column: Column) -> None:
        self._kb, self._name = kb, column.name or "the members"
        self.nodes, self._places = renumber(column.cells)
        if len(self.nodes) and self.nodes[0] == NULL:
            self.nodes, self._places = self.nodes[1:], self._places - 1
        if column.via is None:
            self.kind = kb.value_table.relation_kind(self.nodes)
        else:
            self.kind, self._name = kb.value_kind(column.via), kb.label(kb.relation_node(column.via))
        self._kinds, self._floats = kb.values(self.nodes)
        if self.kind == Kind.DATE:
            years = are_years(self._kinds, self._floats)
            self._kinds[years], self._floats[years] = Kind.DATE, self._floats[years] * YEAR + MONTH + ONE_DAY
        self._valued = self._kinds == self.kind

    def _spread(self, each: Array, null: object) -> Array:
        """From one entry for each node to one for each cell."""
        return np.append(each, np.array(null, each.dtype)).take(self._places)

    @cached_property
    def _texts(self) -> list[str]:
        """An entity's text is its label."""
        return list(map(self._kb.label if self.kind == Kind.ENTITY else self._kb.id, self.nodes.tolist()))

    def _refuse_misspelled(self, text: str) -> None:
        for advice, pattern in _MISSPELLED.items():
            if pattern.fullmatch(text) and value_of(text) is None:
                raise UnreadableError(f"the {self._name!r} value {text!r} is ambiguous: write {advice}")

    def _check_text(self, by_label: bool) -> None:
        """Text is ranked letter by letter, which is wrong for text that stands for amounts."""
        kb, nodes = self._kb, self.nodes
        sample = nodes[:: len(nodes) // 200 + 1].tolist()
        amounts = [
            node
            for node in sample
            if value_of(text := kb.id(node)) is not None
            or any(pattern.fullmatch(text) for pattern in (_QUANTITY, *_MISSPELLED.values()))
        ]
        if 2 * len(amounts) >= len(sample) > 1 or (amounts and self.kind == Kind.ENTITY):
            for node in amounts:
                self._refuse_misspelled(kb.id(node))
            raise UnreadableError(
                f"the values of {self._name!r}, such as {kb.label(amounts[0])!r}, "
                "are not all plain numbers or dates"
            )
        if self.kind == Kind.ENTITY:
            if not by_label:
                raise ExecutionError(f"{self._name!r} leads to entities, not to values")
            return
        for node in nodes[~self._valued].tolist():
            if not kb.ids.text(node).startswith((f"{LITERAL}@", f"{LITERAL}{XSD}string")):
                raise UnreadableError(
                    f"the values of {self._name!r} are mixed: {kb.label(node)!r} is not text"
                )

    def _check(self, ordered: bool, by_label: bool = False) -> None:
        """Nothing is passed over but a missing value, or under `=` a text that cannot be equal."""
        kb, odd = self._kb, ~self._valued
        if not len(self.nodes):
            return
        if self.kind in (Kind.ENTITY, Kind.STRING):
            self._check_text(by_label)
            return
        for node, kind in zip(self.nodes[odd].tolist(), self._kinds[odd].tolist(), strict=True):
            if not is_missing(text := kb.id(node)):
                self._refuse_misspelled(text)
                if ordered or kind in (Kind.NUMBER, Kind.DATE) or _QUANTITY.fullmatch(text):
                    raise UnreadableError(
                        f"the values of {self._name!r} are mixed: {kb.label(node)!r} is {_KINDS[kind]}, "
                        f"where most are {self.kind.name.lower()}s"
                    )
        self.check_units(self.nodes[:0])

    def check_units(self, others: Array) -> None:
        numbers = np.append(self.nodes[self._valued], others)
        if self.kind == Kind.NUMBER and len(units := self._kb.units(numbers)) > 1:
            found = [f"{self._kb.id(node)} {unit or 'without a unit'}" for unit, node in units.items()]
            raise UnreadableError(f"the values of {self._name!r} mix units: {found[0]}, and {found[1]}")

    def _exact(self, node: int, as_written: bool = False) -> Decimal:
        value = value_of(self._kb.ids.text(node))
        if isinstance(value, Date):
            return value.written if as_written else value.instant
        assert value is not None
        return decimal(value) * YEAR + MONTH + ONE_DAY if self.kind == Kind.DATE else decimal(value)

    def _node_keys(self, by_label: bool) -> Array:
        self._check(ordered=True, by_label=by_label)
        if self.kind in (Kind.ENTITY, Kind.STRING):
            return np.unique(np.array(self._texts, object), return_inverse=True)[1].astype(float)
        keys = np.where(self._valued, self._floats, np.nan)
        if (fresh := run_starts(ordered := np.sort(keys))).all():
            return keys
        tied = among(keys, distinct(ordered[~fresh]))
        exact = np.array([self._exact(node) for node in self.nodes[tied].tolist()], object)
        ranks = np.where(self._valued, 0.0, np.nan)
        ranks[tied] = np.unique(exact, return_inverse=True)[1]
        firsts = np.full(len(keys), np.inf)  # equal values share a key, and it stays below the next float's
        np.minimum.at(firsts, places := ordered.searchsorted(keys), np.nan_to_num(ranks))
        return np.asarray(places + ranks - firsts[places])

    def keys(self, by_label: bool = False) -> Array:
        """Floats that sort as the cells do, and NaN for a missing value. Entities sort only `by_label`."""
        return self._spread(self._node_keys(by_label), np.nan)

    def extreme(self, highest: bool) -> int | None:
        """A node with the highest or the lowest value."""
        keys = self._node_keys(by_label=False)
        return None if np.isnan(keys).all() else int(self.nodes[np.nanargmax(keys if highest else -keys)])

    def constant(self, node: int) -> Constant:
        value = None if self.kind == Kind.STRING else value_of(self._kb.ids.text(node))
        return self._kb.id(node) if value is None else value

    def constants(self) -> list[Constant]:
        nodes = self.nodes if self.kind == Kind.STRING else self.nodes[self._valued]
        return list(map(self.constant, nodes.tolist()))

    def bound(self, highest: bool) -> Constant | None:
        return None if (node := self.extreme(highest)) is None else self.constant(node)

    def _compared(self, sign: str, x: float | Date) -> Array:
        compare, nodes, keys = OPERATORS[sign], self.nodes[self._valued], self._floats[self._valued]
        as_written = self.kind == Kind.DATE and not (isinstance(x, Date) and x.zoned)
        if as_written:
            keys = self._written()[self._valued]
            if not isinstance(x, Date):
                return np.asarray(compare(keys // YEAR, x))
            if x.precision:
                return np.asarray(compare(keys // x.precision, int(x.written) // x.precision))
        elif isinstance(x, Date) and self.kind == Kind.NUMBER:  # the numbers are years
            x = float(int(x.written) // YEAR)
        bound = x.instant if isinstance(x, Date) else decimal(x)
        near = float(bound.to_integral_value("ROUND_FLOOR") if isinstance(x, Date) else bound)
        kept, tied = compare(keys, near), keys == near
        kept[tied] = [compare(self._exact(node, as_written), bound) for node in nodes[tied].tolist()]
        return np.asarray(kept)

    def _written(self) -> Array:
        kinds, written = self._kb.values(self.nodes, as_written=True)
        return np.where(kinds == Kind.DATE, written, self._floats)

    def matching(self, sign: str, x: Constant) -> Array:
        """A mask of the cells that stand in that relation to x. A year, month or day means all of it."""
        if isinstance(x, str) and sign in PATTERNS:
            holds, part = PATTERNS[sign], fold(x)
            return self._spread(np.array([holds(fold(text), part) for text in self._texts], bool), False)
        if sign not in EQUALITIES or not isinstance(x, str):
            self._check(ordered=sign not in EQUALITIES)
        if isinstance(x, str):
            return self._spread(np.array([OPERATORS[sign](text, x) for text in self._texts], bool), False)
        kept = np.zeros(len(self.nodes), bool)
        kept[self._valued] = self._compared(sign, x)
        return self._spread(kept, False)

    def numbers(self) -> Array:
        """Each cell's number, or NaN."""
        self._check(ordered=True)
        if self.kind != Kind.NUMBER and len(self.nodes):
            raise ExecutionError("only numbers can be summed, averaged or calculated with")
        if np.isinf(self._floats[self._valued]).any():
            raise UnreadableError(f"a value of {self._name!r} is infinite, so they have no sum")
        return self._spread(np.where(self._valued, self._floats, np.nan), np.nan)

    def exact(self) -> Array:
        """Each cell's `Decimal`, or None."""
        pairs = zip(self.nodes.tolist(), self._valued.tolist(), strict=True)
        return self._spread(
            np.array([self._exact(n) if valued else None for n, valued in pairs], object), None
        )

    def part(self, unit: int) -> Array:
        """Each date's year or month, as it is written."""
        self._check(ordered=True)
        written = np.where(self._valued, self._written(), np.nan)
        return self._spread(written // YEAR if unit == YEAR else written % YEAR // MONTH, np.nan)


class Computed:
    """The same for a column of computed numbers."""

    kind = Kind.NUMBER

    def __init__(self, column: Column) -> None:
        self._cells = column.cells
        self._numbers = np.asarray(column.cells, float)

    def keys(self, by_label: bool = False) -> Array:
        return self._numbers

    def numbers(self) -> Array:
        return self._numbers

    def exact(self) -> Array:
        pairs = zip(self._cells.tolist(), np.isnan(self._numbers).tolist(), strict=True)
        return np.array([None if missing else decimal(cell + 0) for cell, missing in pairs], object)

    def constants(self) -> list[Constant]:
        return list(distinct(self._numbers[~np.isnan(self._numbers)]).tolist())

    def bound(self, highest: bool) -> Constant | None:
        return next(iter(self.constants()[:: -1 if highest else 1]), None)

    def matching(self, sign: str, x: Constant) -> Array:
        if not isinstance(x, float):
            raise ExecutionError("computed numbers are compared with numbers only")
        return np.asarray(OPERATORS[sign](self._numbers, x) & ~np.isnan(self._numbers))


def values_of(kb: Store, column: Column) -> Values | Computed:
    return Values(kb, column) if column.holds_nodes else Computed(column)


def sums(values: Values | Computed, owners: Array, size: int) -> tuple[Array, int, Array]:
    """Each owner's exact sum times a power of ten, that power, and how many numbers each owner has."""
    numbers = values.numbers()
    if not (present := ~np.isnan(numbers)).all():
        numbers, owners = numbers[present], owners[present]
    counts, largest = np.bincount(owners, minlength=size), np.abs(numbers).max(initial=0)
    for scale in (10**places for places in range(10)):  # with at most 15 digits, a float tells its decimal
        if largest * scale * max(1, len(numbers) / 9000) >= 1e15:
            break
        if all(((part * scale).round() / scale == part).all() for part in (numbers[:200], numbers)):
            np.add.at(found := np.zeros(size, np.int64), owners, (numbers * scale).round().astype(np.int64))
            return found, scale, counts
    exact = np.full(size, Decimal(0), object)
    with localcontext(EXACT):
        np.add.at(exact, owners, values.exact()[present])
    return exact, 1, counts


def plain(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)
