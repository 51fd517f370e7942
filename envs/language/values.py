"""A column's values: compared, ranked and summed exactly, or else refused with the cause.

Floats decide wherever they differ. Only values whose floats tie are read again, as decimals.
"""

import math
import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import numpy as np

from metakbqa.envs.language.amounts import QUANTITY, advice_on, is_amount
from metakbqa.envs.language.limits import paced
from metakbqa.envs.language.tables import NULL, Column, ExecutionError, Numbering, each_once
from metakbqa.kb.arrays import Array, among, distinct, run_starts
from metakbqa.kb.attributes import are_years
from metakbqa.kb.store import Store
from metakbqa.kb.text import LITERAL, fold
from metakbqa.kb.values import (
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
AMOUNTS = frozenset({Kind.NUMBER, Kind.DATE})
PATTERNS: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains,
    "starts": str.startswith,
    "ends": str.endswith,
}
Constant = float | str | Date
_KINDS = {Kind.ENTITY: "text", Kind.NUMBER: "a number", Kind.DATE: "a date", Kind.STRING: "text"}


class UnreadableError(ExecutionError):
    """The values can only be put in order by a guess."""


def number_text(number: float) -> str:
    return repr(number).removesuffix(".0")


def plain(number: Decimal) -> int | float:
    if math.isinf(float(number)):
        raise ExecutionError(f"the result {number:.3e} is too large")
    return int(number) if number == number.to_integral_value() else float(number)


def kind_of(kb: Store, column: Column) -> Kind:
    """That of the relation that led to the cells, or else of most of them."""
    if not column.holds_nodes:
        return Kind.NUMBER
    if column.via is not None:
        return kb.value_kind(column.via)
    return kb.value_table.relation_kind(each_once(column.cells))


def constant_for(kind: Kind, sign: str, x: float | str) -> Constant:
    """A program's constant as it is compared with a relation's values. Among dates, a number is a year."""
    if kind == Kind.STRING or sign in PATTERNS or (kind == Kind.ENTITY and sign in EQUALITIES):
        return x if isinstance(x, str) else number_text(x)
    if isinstance(x, float):
        return x
    read = read_date(x) if kind == Kind.DATE else None if sign in EQUALITIES else read_number(x)
    if read is None and sign not in EQUALITIES:
        raise ExecutionError(
            f"{x!r} is not {'a date such as 1999-12-31' if kind == Kind.DATE else 'a number'}"
        )
    return x if read is None else read


def ranked(cells: Sequence[Any] | Array) -> Array:
    """Each text's or decimal's place among the distinct ones, and NaN for None."""
    ranks = {cell: rank for rank, cell in enumerate(sorted(set(cells) - {None}))}
    return np.array([ranks.get(cell) for cell in cells], float)


def year_of(date: Date) -> int:
    return int(date.written) // YEAR


def _held(wanted: list[float], keys: Array) -> tuple[Array, Array]:
    return (found := np.isin(keys, wanted)), found.copy()


class Values:
    """The values of a column of nodes. The work is done once for each distinct node."""

    def __init__(self, kb: Store, column: Column, kind: Kind | None = None) -> None:
        self._kb, self._column, self.kind = kb, column, kind_of(kb, column) if kind is None else kind
        self._numbering = Numbering(column.cells)
        self._has_null = bool(len(column.cells) and self._numbering.distinct[0] == NULL)
        self.nodes = self._numbering.distinct[self._has_null :]
        self._kinds, self._floats = kb.values(self.nodes)
        if self.kind == Kind.DATE:
            years = are_years(self._kinds, self._floats)
            self._kinds[years], self._floats[years] = Kind.DATE, self._floats[years] * YEAR + MONTH + ONE_DAY
        self._valued = self._kinds == self.kind

    @property
    def _name(self) -> str:
        kb, via = self._kb, self._column.via
        return (self._column.name or "the members") if via is None else kb.label(kb.relation_node(via))

    def spread(self, each: Array, null: object) -> Array:
        """From one entry for each node to one for each cell."""
        return self._numbering.spread(np.append(np.array(null, each.dtype), each) if self._has_null else each)

    @cached_property
    def _texts(self) -> list[str]:
        """An entity's text is its label."""
        return list(
            map(self._kb.label if self.kind == Kind.ENTITY else self._kb.id, paced(self.nodes.tolist()))
        )

    def _refuse_misspelled(self, text: str) -> None:
        if advice := advice_on(text):
            raise UnreadableError(f"the {self._name!r} value {text!r} is ambiguous: write {advice}")

    def _check_text(self, by_label: bool) -> None:
        """Text is ranked letter by letter, which is wrong for text that stands for amounts."""
        kb, nodes = self._kb, self.nodes
        sample = nodes[:: len(nodes) // 200 + 1].tolist()
        amounts = [node for node in sample if is_amount(kb.id(node))]
        if 2 * len(amounts) >= len(sample) > 1 or (amounts and self.kind == Kind.ENTITY and not by_label):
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
                if ordered or kind in (Kind.NUMBER, Kind.DATE) or QUANTITY.fullmatch(text):
                    raise UnreadableError(
                        f"the values of {self._name!r} are mixed: {kb.label(node)!r} is {_KINDS[kind]}, "
                        f"where most are {self.kind.name.lower()}s"
                    )
        self.check_units(self.nodes[:0])

    def check_units(self, others: Array) -> None:
        units = self._kb.units(np.append(self.nodes[self._valued], others))
        if self.kind == Kind.NUMBER and len(units) > 1:
            found = [f"{self._kb.id(node)} {unit or 'without a unit'}" for unit, node in units.items()]
            raise UnreadableError(f"the values of {self._name!r} mix units: {found[0]}, and {found[1]}")

    def _exact(self, node: int, as_written: bool = False) -> Decimal:
        value = value_of(self._kb.ids.text(node))
        if isinstance(value, Date):
            return value.written if as_written else value.instant
        assert value is not None
        return decimal(value) * YEAR + MONTH + ONE_DAY if self.kind == Kind.DATE else decimal(value)

    def _text_ranks(self) -> Array:
        """Literals of one datatype are numbered in the order of their texts already."""
        ends = [self._kb.ids.text(node).split(LITERAL)[:2] for node in (*self.nodes[:1], *self.nodes[-1:])]
        is_sorted = len(ends) == 2 and ends[0] == ends[1] and self.nodes[-1] < self._kb.literals
        return np.arange(len(self.nodes), dtype=float) if is_sorted else ranked(self._texts)

    def text_ranks(self) -> Array:
        return self.spread(self._text_ranks(), np.nan)

    def _node_keys(self, by_label: bool, ordered: bool = True) -> Array:
        self._check(ordered, by_label)
        if self.kind in (Kind.ENTITY, Kind.STRING):
            return self._text_ranks()
        keys = np.where(self._valued, self._floats, np.nan)
        if (fresh := run_starts(rising := np.sort(keys))).all():
            return keys
        tied = among(keys, distinct(rising[~fresh]))
        exact = np.array([self._exact(node) for node in paced(self.nodes[tied].tolist())], object)
        ranks = np.where(self._valued, 0.0, np.nan)
        ranks[tied] = np.unique(exact, return_inverse=True)[1]
        firsts = np.full(len(keys), np.inf)  # equal values share a key, and it stays below the next float's
        np.minimum.at(firsts, places := rising.searchsorted(keys), np.nan_to_num(ranks))
        return np.asarray(places + ranks - firsts[places])

    def keys(self, by_label: bool = False, ordered: bool = True) -> Array:
        """Floats that sort as the cells do, and NaN for a missing value. Entities sort only `by_label`."""
        return self.spread(self._node_keys(by_label, ordered), np.nan)

    def extremes(self, highest: bool, owners: Array | None = None, size: int = 1) -> Array:
        """For each owner of cells, or for all, the first node with the highest or lowest value, or NULL."""
        keys, nodes, pick = self._node_keys(by_label=False), self.nodes, np.fmax if highest else np.fmin
        if owners is None:
            return np.append(nodes[keys == pick.reduce(keys, initial=np.nan)][:1], NULL)[:1].astype(np.int32)
        order = np.argsort(-keys if highest else keys, kind="stable")[: (~np.isnan(keys)).sum()]
        ranks, best = np.full(len(nodes), len(order), np.int32), np.full(size, len(order), np.int32)
        ranks[order] = np.arange(len(order))
        np.minimum.at(best, owners, self.spread(ranks, len(order)))
        return np.append(nodes[order], NULL).astype(np.int32)[best]

    def _constant(self, node: int) -> Constant:
        value = None if self.kind == Kind.STRING else value_of(self._kb.ids.text(node))
        return self._kb.id(node) if value is None else value

    def amounts(self) -> list[float | Date]:
        self._check(ordered=False)
        return [
            x
            for node in paced(self.nodes[self._valued].tolist())
            if not isinstance(x := self._constant(node), str)
        ]

    def texts(self) -> set[str]:
        if self.kind == Kind.NUMBER:
            return {number_text(x) for x in self.amounts() if isinstance(x, float)}
        return set(map(self._kb.id, paced(self.nodes.tolist())))

    def bound(self, highest: bool) -> Constant | None:
        return None if (node := int(self.extremes(highest)[0])) == NULL else self._constant(node)

    def _aligned(self, x: float | Date) -> tuple[tuple[bool, int], Decimal]:
        """How x is compared: whether with dates as written, in which unit if any, and as which number."""
        if self.kind != Kind.DATE:
            return (False, 0), Decimal(year_of(x)) if isinstance(x, Date) else decimal(x)
        if not isinstance(x, Date):
            return (True, YEAR), decimal(x)
        return (not x.zoned, x.precision), Decimal(
            int(x.written) // x.precision
        ) if x.precision else x.instant

    def _compared(
        self,
        form: tuple[bool, int],
        roughly: Callable[[Array], tuple[Array, Array]],
        exactly: Callable[[Decimal], bool],
    ) -> Array:
        """A mask of the nodes. `roughly` says which floats pass, and which tie and are tested `exactly`."""
        as_written, unit = form
        keys = self._written() if as_written else self._floats
        kept, tied = roughly(keys // unit if unit else keys)
        if not unit:
            tied &= self._valued
            kept[tied] = [exactly(self._exact(node, as_written)) for node in self.nodes[tied].tolist()]
        return np.asarray(kept & self._valued)

    def _near(self, bound: Decimal) -> float:
        return float(bound.to_integral_value("ROUND_FLOOR") if self.kind == Kind.DATE else bound)

    def among(self, others: list[float | Date], equal: bool) -> Array:
        """A mask of the cells with a value that equals one of the other numbers or dates, or none of them."""
        self._check(ordered=False)
        kept, forms = np.zeros(len(self.nodes), bool), dict[tuple[bool, int], set[Decimal]]()
        for form, bound in map(self._aligned, others):
            forms.setdefault(form, set()).add(bound)
        for form, bounds in forms.items():
            near = [float(bound) if form[1] else self._near(bound) for bound in bounds]
            kept |= self._compared(form, partial(_held, near), bounds.__contains__)
        return self.spread(kept if equal else self._valued & ~kept, False)

    def among_texts(self, texts: set[str], equal: bool) -> Array:
        return self.spread(np.array([(text in texts) == equal for text in self._texts], bool), False)

    def _written(self) -> Array:
        kinds, written = self._kb.values(self.nodes, as_written=True)
        return np.where(kinds == Kind.DATE, written, self._floats)

    def matching(self, sign: str, x: Constant) -> Array:
        """A mask of the cells that stand in that relation to x. A year, month or day means all of it."""
        if isinstance(x, str) and sign in PATTERNS:
            holds, part = PATTERNS[sign], fold(x)
            return self.spread(
                np.array([holds(fold(text), part) for text in paced(self._texts)], bool), False
            )
        if sign not in EQUALITIES or not isinstance(x, str):
            self._check(ordered=sign not in EQUALITIES)
        if isinstance(x, str):
            return self.spread(np.array([OPERATORS[sign](text, x) for text in self._texts], bool), False)
        compare, (form, bound) = OPERATORS[sign], self._aligned(x)
        near = float(bound) if form[1] else self._near(bound)
        kept = self._compared(
            form, lambda keys: (compare(keys, near), keys == near), lambda v: compare(v, bound)
        )
        return self.spread(kept, False)

    def numbers(self) -> Array:
        """Each node's number, or NaN."""
        self._check(ordered=True)
        if self.kind != Kind.NUMBER and len(self.nodes):
            raise ExecutionError("only numbers can be summed, averaged or calculated with")
        if np.isinf(self._floats[self._valued]).any():
            raise UnreadableError(f"a value of {self._name!r} is infinite, so they have no sum")
        return np.where(self._valued, self._floats, np.nan)

    def exact(self) -> Array:
        """Each cell's `Decimal`, or None."""
        pairs = zip(paced(self.nodes.tolist()), self._valued.tolist(), strict=True)
        return self.spread(
            np.array([self._exact(n) if valued else None for n, valued in pairs], object), None
        )

    def part(self, unit: int) -> Array:
        """Each date's year or month, as it is written. A bare year has no month."""
        self._check(ordered=True)
        written = np.where(self._valued, self._written(), np.nan)
        if unit == YEAR:
            return self.spread(written // YEAR, np.nan)
        for at in np.flatnonzero(written % YEAR == MONTH + ONE_DAY).tolist():
            if not isinstance(date := self._constant(self.nodes[at]), Date) or date.precision == YEAR:
                written[at] = np.nan
        return self.spread(written % YEAR // MONTH, np.nan)
