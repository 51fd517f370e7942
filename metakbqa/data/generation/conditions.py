"""Conditions on one hop or one attribute. Each is drawn from a thing that meets it, or nearly does."""

from collections.abc import Callable
from typing import Any

from metakbqa.data.generation.amounts import AMOUNT, BOUNDS, CODE, TEXT, TIME, Amounts, Attribute
from metakbqa.data.generation.clauses import Clause
from metakbqa.data.generation.names import NOUN, is_plural, plural
from metakbqa.data.generation.phrasing import Phrasing, listed
from metakbqa.data.generation.sampling import Hop, need
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import Action
from metakbqa.kb.store import ANY
from metakbqa.kb.text import WORD

_PATTERNS = {
    "contains": ("contains", "containing"),
    "starts": ("starts with", "beginning with"),
    "ends": ("ends with", "ending in"),
}
_SINCE = {">": ("after", "after", "later than"), "<": ("before", "before", "earlier than", "prior to")}


def act(name: str, *args: Any) -> Action:
    return Action(ACTIONS[name], args)


def a(noun: str) -> str:
    return noun if is_plural(noun) or is_plural(noun.partition(" ")[0]) else f"a {noun}"


class Conditions:
    def __init__(self, say: Phrasing) -> None:
        self.say, self.draw, self.kb, self.any, self.chance = say, say.draw, say.kb, say.any, say.chance
        self.amounts = Amounts(say)
        self._plain: list[Callable[[int, int], Clause]] = [
            *[self.linked, self.textual, self.numeric] * 4,
            *[self.timed] * 3,
        ]
        self._kinds: list[Callable[[int, int], Clause]] = [
            *self._plain * 2,
            *[self.rivalled, self.having, self.alike] * 2,
            *[self.patterned, self.averaged, self.either, self.coded, self.paired, self.also_typed],
        ]

    def some(self, node: int, type_: int, plain: bool = False) -> Clause:
        """A condition of any kind for a thing of the type."""
        return self.draw.one(self._plain if plain else self._kinds)(node, type_)

    def valued(self, noun: str, value: str, of: bool = False, nay: str = "", is_name: bool = False) -> Clause:
        """That an attribute is as `value` says: "over 5". With `of`, that can follow "a size of"."""
        had = f"the {noun} {value}" if is_name and not of else f"{a(noun)} {'of ' * of}{value}"
        afters = (f"whose {noun} {'are' if is_plural(noun) else 'is'}{nay} {value}",)
        if nay:
            return Clause(f"have {had}", self.any(*afters, ""), nay=nay)
        return Clause(f"have {had}", self.any(*afters, f"with {had}", f"with {noun} {value}", ""))

    def _one_of(self, relation: int, values: list[Any], nay: str) -> list[Action]:
        names = ["Without"] * len(values) if nay else ["Filter", *["OrFilter"] * (len(values) - 1)]
        return [act(name, (relation,), "=", value) for name, value in zip(names, values, strict=True)]

    def _witnesses(self, node: int, relation: int) -> tuple[list[int], str]:
        """Those whose values a condition lists, and its negation if it has one."""
        nay = self.say.nay() * self.chance(0.15)
        nodes = [self.draw.peer(node, relation) if nay else node]
        return nodes + [self.draw.peer(node, relation) for _ in range(self.any(*[0] * 14, 1, 1, 2))], nay

    def linked(self, node: int, type_: int) -> Clause:
        hop, _ = self.draw.onward(node)
        nodes, nay = self._witnesses(node, hop.relation)
        targets = list(dict.fromkeys(self.draw.step(n, hop.relation)[1] for n in nodes))
        x = listed([*map(self.say.entity, targets)], "or") if targets[1:] else self.say.introduced(targets[0])
        clause = self.say.link(type_, hop, x, is_name=True, nay=nay)
        need(not (nay and clause.subject and targets[1:]))  # "that A or B does not own" reads two ways
        return clause.doing(*self._one_of(hop.relation, targets, nay))

    def textual(self, node: int, type_: int) -> Clause:
        relation, _, noun, _, _ = self.amounts.attribute(node, TEXT)
        nodes, nay = self._witnesses(node, relation)
        texts = list(dict.fromkeys(self.amounts.text(n, relation) for n in nodes))
        quote = self.any("", "", "", "", "'", '"')
        x = listed([f"{quote}{text}{quote}" for text in texts], "or")
        if self.say.names(relation)[0].form != NOUN:
            clause = self.say.by_name(relation, x, nay=nay)
        elif noun in ("name", "title") and self.chance(0.6):
            clause = Clause(
                f"be {(called := self.any('named', 'called'))} {x}", f"{called} {x}" * (not nay), nay=nay
            )
        else:
            clause = self.valued(noun, x, self.chance(0.3), nay, is_name=True)
            clause = clause._replace(
                verb=self.any(clause.verb, f"have the {noun} {x}", f"have {x} as {noun}")
            )
            # A value that several things share, and that no other attribute has, can stand alone.
            value = int(self.kb.neighbours(nodes[0], relation)[0])
            is_telling = (
                len(self.kb.relations_of(value)) == 1 and len(self.kb.neighbours(value, relation ^ 1)) > 1
            )
            if is_telling and not nay and len(x) > 3 and x.replace(" ", "").isalpha() and x.count(" ") < 3:
                clause = clause._replace(before=self.any(x, x.lower()))
        return clause.doing(*self._one_of(relation, texts, nay))

    def coded(self, node: int, type_: int) -> Clause:
        attribute = self.amounts.attribute(node, CODE)
        written, value = self.amounts.number(node, attribute.relation, exact=True)
        clause = self.valued(attribute.noun, written, is_name=True)._replace(
            verb=f"have {attribute.noun} {written}"
        )
        return clause.doing(act("Filter", (attribute.relation,), "=", value))

    def _bounded(self, attribute: Attribute, bound: str) -> Clause:
        if attribute.counts and self.chance(0.7):
            had = f"{bound} {attribute.counts}"
            return Clause(f"have {had}", f"with {had}" * self.chance(0.6))
        return self.valued(attribute.noun, bound, not bound.startswith(("above", "below", "gr", "betw")))

    def numeric(self, node: int, type_: int) -> Clause:
        attribute = self.amounts.attribute(node, AMOUNT)
        relation, sign = attribute.relation, self.any(">", ">", ">", "<", "<", ">=", "<=", "=", "between")
        written, value = self.amounts.number(node, relation, exact=sign == "=")
        if sign == "between":
            other = self.amounts.number(self.draw.peer(node, relation), relation, exact=False)
            (first, low), (last, high) = sorted([(written, value), other], key=lambda pair: pair[1])
            need(low < high)
            return self._bounded(attribute, f"between {first} and {last}").doing(
                act("Between", (relation,), low, high)
            )
        bound = f"{self.any(*BOUNDS[sign])} {written}"
        if sign in ("=", ">=", "<=") and self.chance(0.6 if sign == "=" else 0.3):
            bound = written + {"=": "", ">=": " or more", "<=": " or less"}[sign]
        clause = self._bounded(attribute, bound)
        if sign in ("<", ">") and attribute.measure and self.chance(0.4):
            than = f"{self.amounts.graded(attribute, sign == '>', 1)} than {written}"
            clause = Clause(f"be {than}", than)
        elif self.chance(0.04):
            clause = clause._replace(after=f"with {attribute.noun} {sign} {written}")
        return clause.doing(act("Filter", (relation,), sign, value))

    def timed(self, node: int, type_: int) -> Clause:
        attribute = self.amounts.attribute(node, TIME)
        relation, sign = attribute.relation, self.any(">", ">", "<", "<", "=", "=", ">=", "<=", "between")
        unit = self.any("year", "month", "day", "day") if self.amounts.has_days(relation) else "year"
        written, value = self.amounts.time(node, relation, unit)
        step, on = act("Filter", (relation,), sign, value), "on" if unit == "day" else "in"
        if sign == "between":
            other = self.amounts.time(self.draw.peer(node, relation), relation, unit)
            (first, low), (last, high) = sorted([(written, value), other], key=lambda pair: str(pair[1]))
            need(low != high)
            when = self.any(f"between {first} and {last}", f"from {first} to {last}")
            step = act("Between", (relation,), low, high)
        elif sign in _SINCE:
            when = f"{self.any(*_SINCE[sign])} {written}"
        elif sign == ">=":
            when = self.any(f"since {written}", f"{on} {written} or later", f"{on} or after {written}")
        else:
            when = (
                f"{on} {written}"
                if sign == "="
                else self.any(f"{on} {written} or earlier", f"no later than {written}")
            )
        if attribute.verb:
            short = attribute.verb.startswith("was ") and self.chance(0.7)
            clause = Clause(f"{attribute.verb} {when}", f"{attribute.verb[4:]} {when}" * short)
        elif attribute.measure and attribute.noun.split()[-1] in ("year", "date") and self.chance(0.3):
            when = f"from {written}" if sign == "=" else when  # the thing has just this one time
            clause = Clause(f"be {when if when.startswith('from') else f'dated {when}'}", when)
        elif sign == "=" and (unit == "day" or not self.amounts.has_days(relation)):
            clause = self.valued(attribute.noun, written, of=True)
        else:
            clause = self.valued(attribute.noun, when)
        return clause.doing(step)

    def than(self, attribute: Attribute, more: bool, x: str) -> Clause:
        """ "heavier than Aurora"."""
        if attribute.measure and self.chance(0.6):
            than = f"{self.amounts.graded(attribute, more, 1)} than {x}"
            return Clause(f"be {than}", than * self.chance(0.7))
        if attribute.verb:
            return Clause(f"{attribute.verb} {self.any(*_SINCE['>' if more else '<'])} {x}")
        if attribute.counts:
            had = f"{'more' if more else 'fewer'} {attribute.counts} than {x}"
        else:
            words = ("higher", "larger", "greater", "bigger") if more else ("lower", "smaller")
            word = ("later" if more else "earlier") if attribute.sort == TIME else self.any(*words)
            had = self.any(
                *[f"a {word} {attribute.noun} than {x}"] * 2, f"a {attribute.noun} {word} than {x}"
            )
        return Clause(f"have {had}", f"with {had}" * self.chance(0.6))

    def rivalled(self, node: int, type_: int) -> Clause:
        attribute, sign = self.amounts.attribute(node, AMOUNT, TIME), self.any(">", "<")
        rival = self.draw.peer(node, attribute.relation)
        clause = self.than(attribute, sign == ">", self.say.entity(rival))
        return clause.doing(act("Filter", (attribute.relation,), sign, rival))

    def averaged(self, node: int, type_: int) -> Clause:
        attribute, sign = self.amounts.attribute(node, AMOUNT), self.any(">", ">", "<")
        x = self.any("average", "the average", f"the average {self.say.type(type_, False)}")
        side, path = "above" if sign == ">" else "below", (attribute.relation,)
        clause = self.any(
            self.than(attribute, sign == ">", x),
            self.than(attribute, sign == ">", x),
            self.valued(attribute.noun, f"{side} {self.any('average', 'the average', 'the mean')}"),
        )
        return clause.doing(act("All", type_), act("Average", path), act("Match", path, sign))

    def alike(self, node: int, type_: int) -> Clause:
        """ "the same owner as Aurora"."""
        relation = self.draw.one(self.draw.links_of(node) + self.draw.attributes_of(node))
        need(noun := self.say.noun(relation))
        peer = self.draw.pick(
            self.kb.neighbours(self.draw.pick(self.kb.neighbours(node, relation)), relation ^ 1)
        )
        need(peer != node)
        had = f"the same {noun} as {(x := self.say.entity(peer))}"
        clause = self.any(
            Clause(f"have {had}"), Clause(f"have {had}", f"with {had}"), Clause(f"share {a(noun)} with {x}")
        )
        steps = [act("Find", peer), act("Follow", (relation,), ANY), act("Match", (relation,), "=")]
        if self.chance(0.3):
            return clause._replace(before="other").doing(*steps, act("Except", peer))
        return clause.doing(*steps)

    def patterned(self, node: int, type_: int) -> Clause:
        if self.kb.tables or self.chance(0.5):
            attribute = self.amounts.attribute(node, TEXT)
            path, noun, text = (
                [attribute.relation],
                attribute.noun,
                self.amounts.text(node, attribute.relation),
            )
        else:
            need(self.draw.is_named(node))
            path, noun, text = [], "name", self.kb.label(node)
        need(words := WORD.findall(text))
        sign = self.any("contains", "contains", "starts", "ends")
        part = {"contains": self.draw.one(words), "starts": self.any(words[0], text[0]), "ends": words[-1]}[
            sign
        ]
        need(part != text and part.isalpha() and (len(part) > 2 or sign == "starts"))
        quote, (finite, going) = self.any("'", '"'), _PATTERNS[sign]
        x = self.any("", "", "the word " if len(part) > 1 else "the letter ") + quote + part + quote
        had = self.any(
            f"{a(noun)} {going} {x}",
            f"{a(noun)} that {finite} {x}",
            *[f"{x} in the {noun}"] * (sign == "contains"),
        )
        clause = Clause(f"have {had}", self.any(f"with {had}", f"whose {noun} {finite} {x}"))
        return clause.doing(act("Filter", tuple(path), sign, part))

    def counted(self, type_: int, hop: Hop, amount: str, tail: str = "") -> tuple[Clause, int]:
        """That a thing has an amount of neighbours: "at least 3". Also the type that is named for them."""
        noun, many = self.say.noun(hop.relation), not amount.endswith((" 1", " one")) and amount != "a"
        if noun and hop.relation not in self.say.joins and (self.draw.covers(*hop) or self.chance(0.7)):
            had = f"{amount} {plural(noun) if many else noun}{tail}"
            return Clause(f"have {had}", f"with {had}" * self.chance(0.6)), ANY
        clause = self.say.link(type_, hop, f"{amount} {self.say.type(hop.type, many)}", xs=many)
        after = clause.after and not clause.after.startswith("whose") and clause.after + tail
        return clause._replace(verb=clause.verb + tail, after=after or ""), hop.type

    def having(self, node: int, type_: int) -> Clause:
        relation = self.draw.one(self.draw.links_of(node) * 2 + self.draw.attributes_of(node))
        lacks, noun = self.chance(0.6), self.say.noun(relation)
        need(len(self.kb.edges(relation)[0]) != len(self.kb.members(type_)) or self.chance(0.1))
        if noun and relation not in self.say.joins:
            had = f"no {noun}" if lacks else a(noun)
            after = self.any(f"with {had}", f"without {a(noun)}" * lacks, "")
            clause = self.any(
                Clause(f"have {had}", after), Clause(f"have {a(noun)}", after, nay=self.say.nay() * lacks)
            )
        else:
            hop, _ = self.draw.step(node, relation)
            need(self.draw.covers(*hop))
            clause, _ = self.counted(type_, hop, "no" if lacks else self.any("a", "at least one", "some"))
            if lacks and self.chance(0.5):
                things = f"any {self.say.type(hop.type, True)}"
                negated = self.say.link(type_, hop, things, xs=True, nay=self.say.nay())
                clause = clause if negated.subject else negated
        return clause.doing(act("Lacks" if lacks else "Has", (relation,)))

    def either(self, node: int, type_: int) -> Clause:
        first = self.some(node, type_, plain=True)
        second = self.some(self.draw.peer(node, first.steps[0].relations[0]), type_, plain=True)
        need([step.definition.name for step in first.steps + second.steps] == ["Filter", "Filter"])
        need(not first.subject and not second.subject and first.steps != second.steps)
        return first._replace(other=second, before="").doing(
            *first.steps, act("OrFilter", *second.steps[0].args)
        )

    def paired(self, node: int, type_: int) -> Clause:
        """Two attributes of one thing, whose names show that they can be compared."""
        first = self.amounts.attribute(node, AMOUNT, TIME)
        second, sign = self.amounts.attribute(node, first.sort), self.any(">", "<")
        need(
            first.relation != second.relation and set(first.noun.split()) & set(second.noun.split()) - {"of"}
        )
        word = self.any(*(_SINCE if first.sort == TIME else BOUNDS)[sign])
        clause = self.valued(first.noun, f"{word} the {second.noun}")
        return clause.doing(act("FilterBy", (first.relation,), sign, (second.relation,)))

    def also_typed(self, node: int, type_: int) -> Clause:
        second = self.draw.type_of(node)
        need(second != type_ and not self.kb.has_type(self.kb.members(type_)[:200], second).all())
        return Clause(f"be {self.any('', 'also ')}a {self.say.type(second, False)}").doing(
            act("Follow", (), second)
        )
