"""Requests that sum up a noun phrase, or set two named things against each other."""

from metakbqa.data.generation.amounts import AMOUNT, TEXT, TIME
from metakbqa.data.generation.clauses import Worded
from metakbqa.data.generation.conditions import act
from metakbqa.data.generation.names import plural
from metakbqa.data.generation.phrasing import listed
from metakbqa.data.generation.requests import Requests
from metakbqa.data.generation.sampling import need
from metakbqa.kb.store import ANY

TOTALS = {
    "Sum": ("total", "total", "combined", "overall"),
    "Average": ("average", "average", "average", "mean"),
    "Max": ("maximum", "highest", "largest", "max"),
    "Min": ("minimum", "lowest", "smallest", "min"),
}


class Figures:
    def __init__(self, ask: Requests) -> None:
        self.ask, self.say, self.draw, self.phrases = ask, ask.say, ask.draw, ask.phrases
        self.amounts, self.any, self.chance = ask.amounts, ask.any, ask.chance

    def different(self) -> Worded:
        things = self.phrases.several()
        noun, path = self.ask.column(things.member)
        need(all(path != step.args[0] for step in things.steps if step.args))
        need(len(path) > 1 or self.amounts.sort(path[0]) == TEXT or self.chance(0.3))
        nouns, x = (
            f"{self.any('different', 'different', 'distinct', 'unique')} {plural(noun)}",
            self.phrases.embedded(things),
        )
        if self.chance(0.4):
            return self.say.request(f"the {nouns} of {x}", True), (*things.steps, act("Show", path))
        text = self.any(
            f"how many {nouns} do {x} have?",
            f"how many {nouns} are there {self.any('among', 'for')} {x}?",
            self.say.request(f"the number of {nouns} of {x}", False),
        )
        return text, (*things.steps, act("Follow", path, ANY), act("Count"))

    def totals(self) -> Worded:
        things = self.phrases.chain(1) if self.chance(0.1) else self.phrases.several()
        attribute = self.amounts.attribute(things.member, AMOUNT, AMOUNT, TIME)
        need(things.many)
        if attribute.sort == TIME:
            names = [self.any("Max", "Min")]
            nouns = self.amounts.extreme(attribute, names == ["Max"])
        else:
            names = list(
                dict.fromkeys(self.any("Sum", "Average", *TOTALS) for _ in range(self.any(1, 1, 1, 1, 2, 3)))
            )
            nouns = f"{listed([self.any(*TOTALS[name]) for name in names])} {attribute.noun}"
            nouns = f"sum of the {plural(attribute.noun)}" if names == ["Sum"] and self.chance(0.2) else nouns
        x = self.phrases.embedded(things)
        x = f"all {x}" if things.article and self.chance(0.25) else x
        text = self.say.request(
            f"the {nouns} {self.any('of', 'of', 'of', 'for', 'among', 'across')} {x}", len(names) > 1
        )
        if names == ["Average"] and attribute.measure and self.chance(0.3):
            text = f"how {self.amounts.graded(attribute, True, 0)} are {x} on average?"
        elif names in (["Sum"], ["Average"]) and attribute.counts and self.chance(0.5):
            ending = self.any("in total", "altogether", "combined") if names == ["Sum"] else "on average"
            text = f"how many {attribute.counts} do {x} have {ending}?"
        return text, (*things.steps, *(act(name, (attribute.relation,)) for name in names))

    def of_two(self) -> Worded:
        """Which of two named things has more, or by how much."""
        node = self.draw.thing()
        attribute, more = self.amounts.attribute(node, AMOUNT, TIME), self.chance(0.7)
        peer, path, noun = self.draw.peer(node, attribute.relation), (attribute.relation,), attribute.noun
        x, y = self.say.entity(node), self.say.entity(peer)
        if attribute.sort == TIME or self.chance(0.45):
            asked = self.ask.conditions.than(attribute, more, "").asked(False).strip()
            need(asked.endswith(" than") and not asked.startswith(f"has a {noun}"))
            text = f"which {asked.removesuffix(' than')}{self.any(',', ':')} {x} or {y}?"
            return text, (
                act("Find", node),
                act("Find", peer),
                act("Or"),
                act("Highest" if more else "Lowest", path),
            )
        choices = [
            self.say.request(f"the difference in {noun} between {x} and {y}", False),
            self.say.request(
                f"the difference between the {noun} of {x} and {self.any('', 'that of ')}{y}", False
            ),
            f"by how much does the {noun} of {x} exceed that of {y}?",
        ]
        choices += (
            [f"how much {self.amounts.graded(attribute, True, 1)} is {x} than {y}?"]
            * 3
            * bool(attribute.measure)
        )
        choices += [f"how many more {attribute.counts} does {x} have than {y}?"] * 3 * bool(attribute.counts)
        values = [self.amounts.number(n, attribute.relation, exact=True)[1] for n in (node, peer)]
        need(values[0] > values[1])  # a difference is asked for as a positive number
        steps = (
            act("Find", node),
            act("Max", path),
            act("Find", peer),
            act("Max", path),
            act("Calculate", "-"),
        )
        return self.draw.one(choices), steps
