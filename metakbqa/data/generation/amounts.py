"""Words attributes and their values: nouns, graded adjectives, round numbers and dates."""

import calendar
import math
import re
from functools import cache
from typing import NamedTuple

from metakbqa.data.english import number_word
from metakbqa.data.generation import lexicon
from metakbqa.data.generation.names import COMPLEMENT, NOUN, is_plural
from metakbqa.data.generation.phrasing import Phrasing
from metakbqa.data.generation.sampling import NoLuck, need
from metakbqa.kb.values import Kind, is_missing, read_number

BOUNDS = {
    ">": ("more than", "more than", "over", "over", "above", "greater than"),
    "<": ("less than", "less than", "under", "below"),
    ">=": ("at least", "at least", "no less than"),
    "<=": ("at most", "no more than", "up to"),
    "=": ("exactly",),
    "~": ("about", "around", "approximately", "roughly"),
}
ORDINALS = {
    2: ("second", "second", "2nd"),
    3: ("third", "third", "3rd"),
    4: ("fourth", "4th"),
    5: ("fifth", "5th"),
}
AMOUNT, TIME, CODE, TEXT = "amount", "time", "code", "text"
_CODES = frozenset("id code zip zipcode postcode phone ssn no number key isbn fax name".split())
_DAY = re.compile(r"([12]\d{3})(?:-(0[1-9]|1[0-2])-([0-3]\d))?")
_MAX_TEXT = 40  # characters


class Attribute(NamedTuple):
    """An attribute, with the words that one question uses for it."""

    relation: int
    sort: str
    noun: str
    verb: str = ""  # of a time: "was launched", "start"
    measure: lexicon.Measure | None = None

    @property
    def counts(self) -> str:
        """What it is a number of, if its name says so: "points", "number of floors"."""
        counted = re.sub(r"^(?:number|num|no|count)(?: of)? | count$", "", self.noun)
        return counted if self.sort == AMOUNT and is_plural(counted) and counted.count(" ") < 2 else ""


class Amounts:
    def __init__(self, say: Phrasing) -> None:
        self.say, self.draw, self.kb, self.any = say, say.draw, say.kb, say.any
        self.sort, self._measures = cache(self._sort), cache(self._owned)

    def _words(self, relation: int) -> list[str]:
        return self.say.names(relation)[0].text.split()

    def _sort(self, relation: int) -> str:
        kind, words = self.kb.value_kind(relation), self._words(relation)
        if kind != Kind.NUMBER:
            return TIME if kind == Kind.DATE else TEXT
        if words[-1] in _CODES or (words[-1].endswith("id") and words[-1] not in ("paid", "bid", "grid")):
            return CODE
        values = self.kb.values(self.kb.edges(relation)[1][:50])[1]
        if ((values == 0) | (values == 1)).all():  # a flag
            return CODE
        is_year = "year" in words or self.say.names(relation)[0].form == COMPLEMENT or values.min() > 1700
        return TIME if is_year and ((values > 999) & (values < 2100) & (values % 1 == 0)).all() else AMOUNT

    def _owned(self, relation: int, siblings: tuple[int, ...]) -> list[lexicon.Measure]:
        """The adjectives that mean this attribute, and none of the others beside it."""
        if self.sort(relation) == TIME:
            if not {"birth", "born", "dob", "birthday"}.isdisjoint(self._words(relation)):
                return [lexicon.AGE]
            return [lexicon.RECENCY] * (sum(self.sort(r) == TIME for r in siblings) == 1)
        amounts = [r for r in siblings if self.sort(r) == AMOUNT]
        return [
            measure
            for measure in lexicon.MEASURES
            if next(filter(None, ([r for r in amounts if n in self._words(r)] for n in measure.nouns)), [])
            == [relation]
        ]

    def attribute(self, node: int, *sorts: str) -> Attribute:
        """One that the node has, of one of the sorts if any are given."""
        own = self.draw.attributes_of(node)
        relation = self.draw.one([r for r in own if not sorts or self.sort(r) in sorts])
        sort, (form, text), noun = self.sort(relation), self.say.name(relation), self.say.noun(relation)
        head, verb = text.split()[0], ""
        if sort == TIME and form != NOUN:
            verb = (
                head
                if form != COMPLEMENT or head in ("died", "joined", "started", "ended")
                else f"was {head}"
            )
            unit = "date" if self.has_days(relation) else "year"
            noun = noun or (f"{unit} {head}" if form == COMPLEMENT else f"{head} {unit}")
        measures = self._measures(relation, tuple(own))
        return Attribute(relation, sort, noun or text, verb, self.draw.one(measures) if measures else None)

    def has_days(self, relation: int) -> bool:
        return (
            self.kb.value_kind(relation) == Kind.DATE
            and len(self.kb.id(int(self.kb.edges(relation)[1][0]))) > 7
        )

    def graded(self, attribute: Attribute, high: bool, degree: int) -> str:
        """Its adjective, comparative or superlative, or nothing if it has none."""
        measure = attribute.measure
        return self.draw.one(measure.more if high else measure.less)[degree] if measure else ""

    def extreme(self, attribute: Attribute, high: bool) -> str:
        """ "highest tonnage", "most points"."""
        if attribute.sort == TIME:
            word = self.any("latest", "most recent") if high else "earliest"
        elif attribute.counts and self.draw.chance(0.6):
            return f"{'most' if high else self.any('fewest', 'least')} {attribute.counts}"
        elif high:
            word = self.any("highest", "highest", "largest", "biggest", "greatest", "maximum")
        else:
            word = self.any("lowest", "lowest", "smallest", "minimum")
        return f"{word} {attribute.noun}"

    def text(self, node: int, relation: int) -> str:
        """One of the node's values, as the KB spells it."""
        text = self.kb.id(self.draw.pick(self.kb.neighbours(node, relation)))
        need(len(text) <= _MAX_TEXT and text.isprintable() and text == text.strip() and not is_missing(text))
        return text

    def small(self, number: int) -> str:
        return self.any(str(number), number_word(number))

    def number(self, node: int, relation: int, exact: bool) -> tuple[str, float]:
        """The node's value or a round number near it, and one way to write that."""
        value = read_number(self.text(node, relation))
        if value is None or not math.isfinite(value) or abs(value) > 1e14 or 0 < abs(value) < 1e-3:
            raise NoLuck
        value = float(value) if exact else float(f"{value:.{self.any(1, 2, 2)}g}")
        if value % 1:
            return str(value), value
        if exact:
            return f"{value:.0f}", value
        scales = (("k", 1e3, 1e4), (" million", 1e6, 1e6), (" billion", 1e9, 1e9))
        scaled = [f"{value / size:g}{word}" for word, size, least in scales if least <= value < 1000 * size]
        words = [number_word(int(value))] * (0 < value < 11)
        return self.any(
            f"{value:.0f}", f"{value:.0f}", f"{value:,.0f}", *words, *scaled * (1 + 2 * (value >= 1e6))
        ), value

    def time(self, node: int, relation: int, unit: str) -> tuple[str, float | str]:
        """The year, month or day of the node's value, as people write it. A year is a number."""
        match = _DAY.match(self.text(node, relation))
        if match is None or (unit != "year" and not match[2]):
            raise NoLuck
        if unit == "year":
            return match[1], float(match[1])
        year, day, month = match[1], int(match[3]), calendar.month_name[int(match[2])]
        month = self.any(month, month, month, month[:3])
        if unit == "month":
            return f"{month} {year}", match[0][:7]
        nth = f"{day}{'th' if 3 < day < 21 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
        written = (
            f"{month} {day}, {year}",
            f"{month} {nth}, {year}",
            f"{month} {day} {year}",
            f"{day} {month} {year}",
        )
        return self.any(*written, f"the {nth} of {month} {year}", match[0], match[0]), match[0]
