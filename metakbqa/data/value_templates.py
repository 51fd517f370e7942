"""Generated questions that read, rank, filter and add up values."""

import numpy as np

from metakbqa.data import lexicon
from metakbqa.data.phrasing import Hop, Name
from metakbqa.data.sampling import NoLuck
from metakbqa.data.templates import BOUNDS, COUNT, Templates, Worded
from metakbqa.envs import actions
from metakbqa.envs.actions import Action, Program
from metakbqa.kb.store import ANY
from metakbqa.kb.text import in_words
from metakbqa.kb.values import YEAR, Kind
from metakbqa.linking.english import number_word

_LARGER, _SMALLER = ("larger", "higher", "bigger", "greater"), ("smaller", "lower")


def _without_preposition(name: Name) -> str:
    return name.text.rsplit(" ", 1)[0] if name.form == "complement" else name.text


class ValueTemplates(Templates):
    def _measure(self, node: int, attribute: int) -> lexicon.Measure | None:
        """Adjectives that mean this attribute for this node."""
        words = {
            a: in_words(self.kb.label(self.kb.relation_node(a))).split()
            for a in self.draw.attributes
            if a in self.kb.relations_of(node)
        }
        owned = [
            m
            for m in lexicon.MEASURES
            if next((a for noun in m.nouns for a in words if noun in words[a]), None) == attribute
        ]
        owned += [lexicon.RECENCY] * self._is_time(attribute)
        return self.random.choice(owned) if owned else None

    def _is_time(self, attribute: int) -> bool:
        return (
            self.kb.value_kind(attribute) == Kind.DATE
            or "year" in in_words(self.kb.label(self.kb.relation_node(attribute))).split()
        )

    def _attribute_words(self, attribute: int) -> tuple[str, str | None]:
        """The attribute as a noun, and what it counts, if that is known."""
        noun = self.say.name(attribute, "noun") or self.say.some_name(attribute)
        units = lexicon.UNITS.get(in_words(self.kb.label(self.kb.relation_node(attribute))))
        return noun.text, self.any(*units) if units else None

    def read_value(self) -> Worded:
        node = self.draw.edge(attribute := self.draw.pick(self.draw.attributes))[0]
        x, steps = self.say.entity(node), [Action(actions.select, (node, attribute, ANY))]
        if self._chance(0.25):
            back, source = self.draw.onward(node)
            hop = Hop(back.relation ^ 1, self.draw.type_of(node))
            if not self.draw.is_single(hop.relation):
                raise NoLuck
            x, type_ = self._phrase(source, hop, self.say.entity(source), False)
            steps = [
                self._step(actions.select, source, hop.relation, type_),
                Action(actions.follow, (attribute, ANY)),
            ]
        (noun, unit), measure = self._attribute_words(attribute), self._measure(node, attribute)
        choices = [self.say.request(self.say.phrase(Hop(attribute, ANY), x, False)[0], False)] * 3 + [
            f"what {noun} {self.any(f'is {x}', f'does {x} have')}?"
        ]
        if unit:
            tails = (
                (f"live in {x}", f"live in {x}", f"are there in {x}", f"does {x} have")
                if noun == "population"
                else (f"is {x}", f"does {x} cover")
            )
            choices += [f"how many {unit} {self.any(*tails)}?"] * 2 + [
                f"what is the {noun} of {x} in {unit}?"
            ] * (noun != "population")
        if self._is_time(attribute):
            name = self.say.some_name(attribute)
            choices += [
                f"{self.any('when', 'what year', 'in which year')} was {x} {_without_preposition(name)}?"
            ] * 3
        elif measure:
            choices += [f"how {measure.more[self.random.randrange(len(measure.more))][0]} is {x}?"] * 2
        return self.any(*choices), tuple(steps)

    def _valued_group(self, many: bool, adjective: str = "") -> tuple[str, Program, int, int]:
        phrase, steps, member = self._group(many, adjective)
        attribute = self.draw.attribute_of(member)
        if self.kb.value_kind(attribute) == Kind.STRING:
            raise NoLuck
        return phrase, steps, member, attribute

    def _subject(self, phrase: str, count: bool = False) -> str:
        """ "the cities of Peru" as "which cities of Peru"."""
        opening = "how many" if count else self.any("which", "which", "what")
        return (
            f"{opening} {phrase[4:]}"
            if phrase.startswith("the ") and self._chance(0.9)
            else f"{opening} of {phrase}"
        )

    def rank(self) -> Worded:
        high, before = self._chance(0.65), self._chance(0.55)
        phrase, steps, member, attribute = self._valued_group(
            not before and self._chance(0.25), "\0" * before
        )
        (noun, unit), measure = self._attribute_words(attribute), self._measure(member, attribute)
        plain = ("highest", "largest", "biggest", "greatest") if high else ("lowest", "smallest")
        extreme = self.any(*((("latest",) if high else ("earliest",)) if self._is_time(attribute) else plain))
        adjective = self.random.choice(measure.more if high else measure.less)[2] if measure else None
        if before:
            spelled = adjective is None or self._chance(0.25)
            text = self.say.request(
                phrase.replace("\0", extreme if spelled else str(adjective))
                + f" {self.any('by', 'in terms of')} {noun}" * spelled,
                False,
            )
        else:
            counted = [f"has the {'most' if high else self.any('fewest', 'least')} {unit}"] * bool(unit)
            predicate = self.any(
                *[f"has the {extreme} {noun}"] * 2, *counted, *[f"is the {adjective}"] * bool(adjective)
            )
            text = (
                f"{self._subject(phrase)} {predicate}?"
                if self._chance(0.8)
                else self.say.request(f"{phrase} with the {extreme} {noun}", False)
            )
        steps = (*steps, Action(actions.highest if high else actions.lowest, (attribute,)))
        if before and not spelled and self._chance(0.15):
            onward, _ = self.draw.onward(member)
            text, type_ = self._ask(member, onward, phrase.replace("\0", str(adjective)))
            steps = (*steps, self._step(actions.follow, onward.relation, type_))
        return text, steps

    def _number(self, value: float) -> tuple[str, float]:
        """A round number near the value, and one way to write it."""
        rounded = float(f"{value:.{self.random.randint(1, 2)}g}")
        if rounded % 1:
            return str(rounded), rounded
        scaled = [
            self.any(digits := f"{rounded / size:g}", digits if rounded % size else number_word(int(digits)))
            + f" {word}"
            for word, size in (("million", 1e6), ("billion", 1e9))
            if size <= rounded < 1000 * size
        ]
        return self.any(f"{rounded:.0f}", f"{rounded:,.0f}", *scaled * 3), rounded

    def threshold(self) -> Worded:
        phrase, steps, member, attribute = self._valued_group(True)
        (noun, unit), measure, count = (
            self._attribute_words(attribute),
            self._measure(member, attribute),
            self._chance(0.3),
        )
        values = self.draw.graph.column(np.array([member], np.int32), attribute).ordered[2]
        if not len(values) or not np.isfinite(values[0]):
            raise NoLuck
        sign: str = self.any(">", ">", "<")
        operand: float | int = member
        if self._chance(0.35):
            x, more = self.say.entity(member), sign == ">"
            choices = [f"have a {self.any(*(_LARGER if more else _SMALLER))} {noun} than {x}"]
            choices += [f"have {'more' if more else 'fewer'} {unit} than {x}"] * bool(unit)
            choices += (
                [f"are {self.random.choice(measure.more if more else measure.less)[1]} than {x}"] * 2
                if measure
                else []
            )
        elif self._is_time(attribute):
            sign, operand = (
                self.any(">", "<", "="),
                float(values[0] // YEAR if self.kb.value_kind(attribute) == Kind.DATE else values[0]),
            )
            when, name = (
                f"{ {'>': 'after', '<': 'before', '=': 'in'}[sign] } {operand:.0f}",
                self.say.some_name(attribute),
            )
            choices = [
                f"have a {noun} {when}",
                f"were {_without_preposition(name)} {when}",
            ]
        else:
            sign = self.any(">", ">", ">", "<", "<", ">=", "<=")
            written, operand = self._number(float(values[0]))
            bound = f"{self.any(*BOUNDS[sign])} {written}"
            choices = [f"have a {noun} {self.any('of ', '')}{bound}", *[f"have {bound} {unit}"] * bool(unit)]
        predicate = self.any(*choices)
        listed = not count and predicate.startswith("have") and self._chance(0.25)
        text = (
            self.say.request(f"{phrase} with{predicate[4:]}", True)
            if listed
            else f"{self._subject(phrase, count)} {predicate}?"
        )
        return text, (*steps, Action(actions.filter_values, (attribute, sign, operand)), *[COUNT] * count)

    def aggregate(self) -> Worded:
        phrase, steps, _, attribute = self._valued_group(self._chance(0.85))
        if self._is_time(attribute):
            raise NoLuck
        summed, (noun, unit) = self._chance(0.5), self._attribute_words(attribute)
        word = self.any("total", "combined", "overall") if summed else self.any("average", "average", "mean")
        text = self.say.request(
            f"the {word} {noun} of {self.any(phrase, phrase.removeprefix('the '), 'all ' + phrase)}", False
        )
        if unit and self._chance(0.2):
            ending = self.any("in total", "altogether", "combined") if summed else "on average"
            text = f"how many {unit} {self.any(f'do {phrase} have', f'are in {phrase}')} {ending}?"
        return text, (*steps, Action(actions.total if summed else actions.average, (attribute,)))
