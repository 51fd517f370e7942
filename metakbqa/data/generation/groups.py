"""Requests for a figure for each value, member or year, and for the groups whose figure stands out."""

from metakbqa.data.generation.amounts import AMOUNT, BOUNDS, TEXT, TIME
from metakbqa.data.generation.clauses import Worded
from metakbqa.data.generation.conditions import act
from metakbqa.data.generation.figures import TOTALS
from metakbqa.data.generation.names import plural
from metakbqa.data.generation.phrasing import listed
from metakbqa.data.generation.requests import Requests
from metakbqa.data.generation.sampling import need
from metakbqa.data.generation.things import Things
from metakbqa.envs.language.definitions import Action, Program
from metakbqa.kb.store import ANY


class Groupings:
    def __init__(self, ask: Requests) -> None:
        self.ask, self.say, self.draw, self.phrases, self.amounts = (
            ask,
            ask.say,
            ask.draw,
            ask.phrases,
            ask.amounts,
        )
        self.any, self.chance = ask.any, ask.chance

    def _grouped(self) -> tuple[Things, str, Program]:
        """Things, the noun for what they are grouped by, and the program up to there."""
        things = self.phrases.described(self.draw.thing(), self.any(0, 0, 0, 1), plain=True)
        need(things.type != ANY)
        if self.chance(0.25):
            attribute = self.amounts.attribute(things.member, TIME)
            noun, path = attribute.noun, (attribute.relation,)
            if self.amounts.has_days(attribute.relation):
                unit = self.any("year", "year", "month")
                noun = unit if attribute.measure and self.chance(0.6) else f"{unit} of {noun}"
                return things, noun, (*things.steps, act("Show", path), act("Part", unit), act("Group", ()))
            return things, noun, (*things.steps, act("Group", path))
        noun, keys = self.ask.column(things.member)
        need(all(keys != step.args[0] for step in things.steps))
        is_shared = not self.draw.is_single(keys[-1] ^ 1) or len(keys) > 1
        need(is_shared and (self.amounts.sort(keys[-1]) == TEXT or self.chance(0.2)))
        return things, noun, (*things.steps, act("Group", keys))

    def _figure(self, node: int, way: tuple[int, ...] = (), size: int = 1) -> tuple[str, list[Action]]:
        """ "average tonnage", of a group's items or of what a path leads to."""
        attribute = self.amounts.attribute(node, AMOUNT)
        names = list(dict.fromkeys(self.any("Sum", "Average", "Average", *TOTALS) for _ in range(size)))
        words = f"{listed([self.any(*TOTALS[name]) for name in names])} {attribute.noun}"
        return words, [act("Per", (*way, attribute.relation), name.lower()) for name in names]

    def _each(self, figure: str, noun: str) -> str:
        if self.chance(0.2):
            return f"for each {noun}, {self.any('what is', 'show', 'find', 'give')} the {figure}"
        each = self.any("for each", "for each", "per", "by", "in each", "grouped by", "for every")
        return self.say.request(f"the {figure} {each} {noun}", False)

    def per_value(self) -> Worded:
        things, noun, steps = self._grouped()
        if self.chance(0.5):
            figure, pers = self._figure(things.member, size=self.any(1, 1, 1, 2))
            return self._each(f"{figure} of {things.bare}", noun), (*steps, *pers)
        bare, there = things.bare, self.any("are there for each", "are there in each", "per", "of each")
        text = self.any(
            *[self._each(f"number of {bare}", noun)] * 2,
            f"how many {bare} {there} {noun}?",
            self.any(f"how many {bare} does each {noun} have?", f"count {bare} by {noun}."),
            f"{self.any('show', 'list')} each {noun} and its number of {bare}.",
        )
        return text, (*steps, act("Per", (), "count"))

    def _outstanding(self, node: int, figure: str, per: Action) -> tuple[str, bool, Action]:
        """What a group has that stands out by a figure, and whether several may."""
        if per.args[1] != "sum" and self.chance(0.35):
            sign, (written, value) = (
                self.any(">", ">", "<", ">="),
                self.amounts.number(node, per.args[0][-1], False),
            )
            return (
                f"a {figure} of {self.any(*BOUNDS[sign][:3])} {written}",
                True,
                act("Filter", (), sign, value),
            )
        need(per.args[1] in ("sum", "average"))
        high = self.chance(0.7)
        word = self.any("highest", "largest", "greatest") if high else self.any("lowest", "smallest")
        return f"the {word} {figure}", False, act("Highest" if high else "Lowest", ())

    def _which(self, noun: str, had: str, many: bool) -> str:
        noun = plural(noun) if many else noun
        if self.chance(0.5):
            return self.say.request(f"the {noun} with {had}", many)
        return f"{self.any('which', 'what')} {noun} {'have' if many else 'has'} {had}?"

    def best_value(self) -> Worded:
        things, noun, steps = self._grouped()
        chance, count = self.draw.random.random(), act("Per", (), "count")
        if chance < 0.3:
            figure, (per,) = self._figure(things.member)
            had, many, last = self._outstanding(things.member, figure, per)
            return self._which(noun, f"{had} {self.any('of', 'among', 'for')} {things.bare}", many), (
                *steps,
                per,
                last,
            )
        if chance < 0.5:
            sign, size = self.any(">", ">=", ">=", "<"), self.any(2, 2, 3, 4, 5)
            had = f"{self.phrases.how_many(sign, size)} {things.bare}"
            text = self.any(self._which(noun, had, True), f"which {plural(noun)} are shared by {had}?")
            return text, (*steps, count, act("Filter", (), sign, float(size)))
        high = self.chance(0.8)
        common = f"{'most' if high else 'least'} {self.any('common', 'common', 'frequent')}"
        among = f"{self.any('of', 'among', 'for')} {things.bare}"
        if self.chance(0.15):
            size = self.any(2, 3, 3, 5)
            text = self.say.request(f"the {self.amounts.small(size)} {common} {plural(noun)} {among}", True)
            return text, (
                *steps,
                count,
                act("Sort", (), "descending" if high else "ascending"),
                act("Top", float(size)),
            )
        text = self.any(
            self.say.request(f"the {common} {noun} {among}", False),
            f"which {noun} is {common} among {things.bare}?",
            self._which(noun, f"the {'most' if high else 'fewest'} {things.bare}", False),
        )
        return text, (*steps, count, act("Highest" if high else "Lowest", ()))

    def per_member(self) -> Worded:
        """A figure over each thing's neighbours, which counts those without any too."""
        node = self.draw.thing()
        hop, target = self.draw.onward(node)
        things = self.phrases.described(node, 0, many=False)
        noun = self.say.noun(hop.relation) * (hop.relation not in self.say.joins)
        need(things.type != ANY and not self.draw.is_single(hop.relation))
        if self.chance(0.35):
            clause, type_ = self.ask.conditions.counted(things.type, hop, "how many")
            need(self.draw.covers(hop.relation, type_))
            if clause.subject:
                text = f"{clause.said(False)} each {things.head}?"
            else:
                front, _, counted = clause.verb.partition("how many ")
                need(" as " not in counted)
                text = f"how many {counted} {clause._replace(verb=front).about(f'each {things.head}')}"
            return text, (*things.steps, act("Per", (hop.relation,), "count"))
        need(noun or (self.draw.is_only_link(things.type, hop) and self.draw.covers(*hop)))
        nouns = plural(noun) if noun else self.say.type(hop.type, True)
        if self.chance(0.2):
            return self._each(f"number of {nouns}", things.head), (
                *things.steps,
                act("Per", (hop.relation,), "count"),
            )
        figure, (per,) = self._figure(target, (hop.relation,))
        if self.chance(0.4):
            return self.say.request(f"the {figure} of each {things.head}'s {nouns}", False), (
                *things.steps,
                per,
            )
        had, many, last = self._outstanding(target, figure, per)
        return self._which(things.head, f"{had} of {'their' if many else 'its'} {nouns}", many), (
            *things.steps,
            per,
            last,
        )
