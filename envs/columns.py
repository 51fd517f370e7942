"""A set's values under one relation: compared, ranked and summed exactly, or else refused with the cause.

Floats decide wherever they differ. Only values whose floats tie are read again, as decimals.
"""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property, reduce
from typing import Any

import numpy as np

from metakbqa.envs.state import ExecutionError
from metakbqa.kb.arrays import Array, distinct
from metakbqa.kb.attributes import are_years
from metakbqa.kb.store import Store
from metakbqa.kb.text import LITERAL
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
    if kind == Kind.STRING:
        return x if isinstance(x, str) else repr(x).removesuffix(".0")
    if isinstance(x, float):
        return x
    read = read_date(x) if kind == Kind.DATE else None if sign == "=" else read_number(x)
    if read is None and sign != "=":
        raise ExecutionError(
            f"{x!r} is not {'a date such as 1999-12-31' if kind == Kind.DATE else 'a number'}"
        )
    return x if read is None else read


class Column:
    """Each value that some nodes have under a relation. `owners` is sorted, and parallel to `targets`."""

    def __init__(self, kb: Store, nodes: Array, relation: int) -> None:
        self._kb, self.kind, self._name = kb, kb.value_kind(relation), kb.label(kb.relation_node(relation))
        self.nodes, self._relation = nodes, relation
        self.owners, self.targets = kb.edges_from(nodes, relation)
        self._kinds, self._floats = kb.values(self.targets)
        if self.kind == Kind.DATE:
            years = are_years(self._kinds, self._floats)
            self._kinds[years], self._floats[years] = Kind.DATE, self._floats[years] * YEAR + MONTH + ONE_DAY
        self._valued = self._kinds == self.kind

    @cached_property
    def _texts(self) -> Array:
        return np.array([self._kb.id(node) for node in self.targets.tolist()], object)

    def _refuse_misspelled(self, text: str) -> None:
        for advice, pattern in _MISSPELLED.items():
            if pattern.fullmatch(text) and value_of(text) is None:
                raise UnreadableError(f"the {self._name!r} value {text!r} is ambiguous: write {advice}")

    def _check_text(self) -> None:
        """Text is ranked letter by letter, which is wrong for text that stands for amounts."""
        kb, nodes = self._kb, distinct(self.targets)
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
            raise ExecutionError(f"{self._name!r} leads to entities, not to values")
        for node in distinct(self.targets[~self._valued]).tolist():
            if not kb.ids.text(node).startswith((f"{LITERAL}@", f"{LITERAL}{XSD}string")):
                raise UnreadableError(
                    f"the values of {self._name!r} are mixed: {kb.label(node)!r} is not text"
                )

    def _check(self, ordered: bool) -> None:
        """Nothing is passed over but a missing value, or under `=` a text that cannot be equal."""
        kb, odd = self._kb, ~self._valued
        if self.kind in (Kind.ENTITY, Kind.STRING):
            self._check_text()
            return
        nodes, first = np.unique(self.targets[odd], return_index=True) if odd.any() else (odd[:0], odd[:0])
        for node, kind in zip(nodes.tolist(), self._kinds[odd][first].tolist(), strict=True):
            if not is_missing(text := kb.id(node)):
                self._refuse_misspelled(text)
                if ordered or kind in (Kind.NUMBER, Kind.DATE) or _QUANTITY.fullmatch(text):
                    raise UnreadableError(
                        f"the values of {self._name!r} are mixed: {kb.label(node)!r} is {_KINDS[kind]}, "
                        f"where most are {self.kind.name.lower()}s"
                    )
        self._check_units(self.targets[self._valued])

    def _check_units(self, numbers: Array) -> None:
        if self.kind == Kind.NUMBER and len(units := self._kb.units(numbers)) > 1:
            found = [f"{self._kb.id(node)} {unit or 'without a unit'}" for unit, node in units.items()]
            raise UnreadableError(f"the values of {self._name!r} mix units: {found[0]}, and {found[1]}")

    @cached_property
    def ordered(self) -> tuple[Array, Array, Array]:
        """The owners, targets and sort keys of the values, once it is sure that they can be put in order."""
        self._check(ordered=True)
        if self.kind == Kind.STRING:
            return self.owners, self.targets, self._texts
        return self.owners[self._valued], self.targets[self._valued], self._floats[self._valued]

    def _exact(self, node: int, as_written: bool = False) -> Decimal:
        value = value_of(self._kb.ids.text(node))
        if isinstance(value, Date):
            return value.written if as_written else value.instant
        assert value is not None
        return decimal(value) * YEAR + MONTH + ONE_DAY if self.kind == Kind.DATE else decimal(value)

    def extreme(self, highest: bool) -> tuple[Array, Array]:
        """The owners and targets of the values that tie for the highest or the lowest."""
        owners, targets, keys = self.ordered
        if len(owners):
            tied = keys == (keys.max() if highest else keys.min())
            owners, targets = owners[tied], targets[tied]
        if self.kind != Kind.STRING and len(nodes := distinct(targets)) > 1:
            exact = np.array([self._exact(node) for node in nodes.tolist()], object)
            tied = (exact == (exact.max() if highest else exact.min()))[nodes.searchsorted(targets)]
            owners, targets = owners[tied], targets[tied]
        return owners, targets

    def value_of(self, node: int) -> Constant | None:
        """Another node's highest value, as a constant to compare these with."""
        kb = self._kb
        targets = Column(kb, np.array([node], np.int32), self._relation).extreme(highest=True)[1][:1]
        if not len(targets):
            return None
        self._check_units(np.append(self.targets[self._valued], targets))
        return kb.id(targets[0]) if self.kind == Kind.STRING else value_of(kb.ids.text(targets[0]))

    def matching(self, sign: str, x: Constant) -> Array:
        """The owners of the values that stand in that relation to x. A year, month or day means all of it."""
        compare = OPERATORS[sign]
        if sign != "=":
            self.ordered  # noqa: B018 (raises if they have no order)
        elif not isinstance(x, str) or self.kind == Kind.ENTITY:
            self._check(ordered=False)
        if isinstance(x, str):
            return np.asarray(self.owners[compare(self._texts, x).astype(bool)])
        owners, targets, keys = (column[self._valued] for column in (self.owners, self.targets, self._floats))
        as_written = self.kind == Kind.DATE and not (isinstance(x, Date) and x.zoned)
        if as_written:
            kinds, written = self._kb.values(targets, as_written=True)
            keys = np.where(kinds == Kind.DATE, written, keys)
            if not isinstance(x, Date):
                return np.asarray(owners[compare(keys // YEAR, x)])
            if x.precision:
                return np.asarray(owners[compare(keys // x.precision, int(x.written) // x.precision)])
        bound = x.instant if isinstance(x, Date) else decimal(x)
        near = float(bound.to_integral_value("ROUND_FLOOR") if isinstance(x, Date) else bound)
        kept, tied = compare(keys, near), keys == near
        nodes = distinct(targets[tied])
        exact = np.array([compare(self._exact(node, as_written), bound) for node in nodes.tolist()], bool)
        kept[tied] = exact[nodes.searchsorted(targets[tied])]
        return np.asarray(owners[kept])

    def total(self) -> tuple[Decimal, int]:
        """The sum of the numbers, and how many there are."""
        _, targets, numbers = self.ordered
        if self.kind != Kind.NUMBER:
            raise ExecutionError("only numbers can be summed or averaged")
        if not np.isfinite(numbers).all():
            raise UnreadableError(f"a value of {self._name!r} is infinite, so they have no sum")
        for places in range(10):  # with at most 15 digits, a float tells which decimal it stands for
            scaled = (numbers * 10**places).round()
            if np.abs(scaled).max(initial=0) * max(1, len(scaled) / 9000) >= 1e15:
                break
            if (scaled / 10**places == numbers).all():
                return Decimal(int(scaled.astype(np.int64).sum())).scaleb(-places), len(numbers)
        return reduce(EXACT.add, map(self._exact, targets.tolist()), Decimal(0)), len(numbers)
