"""Noun phrases with their programs: a type under conditions, superlatives, and phrases inside phrases."""

from contextlib import suppress
from typing import NamedTuple

from metakbqa.data.generation.amounts import AMOUNT, BOUNDS, ORDINALS, TIME
from metakbqa.data.generation.clauses import Clause
from metakbqa.data.generation.conditions import Conditions, act
from metakbqa.data.generation.names import PREPOSITIONS, plural
from metakbqa.data.generation.phrasing import Phrasing
from metakbqa.data.generation.sampling import Hop, NoLuck, need
from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.executor import execute
from metakbqa.kb.store import ANY

_TRIES = 8


def is_ranking(steps: Program) -> bool:
    return bool(steps) and steps[-1].definition.name in ("Highest", "Lowest", "Top", "Nth")


class Things(NamedTuple):
    steps: Program
    member: int  # one that they are likely to include
    type: int
    head: str  # the noun, with whatever precedes it but the article
    many: bool = True
    clauses: tuple[Clause, ...] = ()
    article: str = "the "  # a name has none
    pronoun: str = "that"
    is_picked: bool = False  # by a superlative or a name, so that "which" and "how many" do not fit

    @property
    def bare(self) -> str:
        words, last, inverted = [self.head], "", False
        for clause in self.clauses:
            text = clause.following(self.many, self.pronoun)
            is_short = last.partition(" ")[0] in PREPOSITIONS - {"with"} and last.count(" ") < 3
            if not last or is_short or (text.startswith(("with the", "by ")) and is_ranking(clause.steps)):
                words.append(text)
            elif text.startswith(("with", "whose")):
                words.append(f"and {text}")
            else:
                is_shared = last.startswith(self.pronoun + " ") and not (clause.subject or inverted)
                words.append(f"and {'' if is_shared else self.pronoun} {clause.said(self.many)}")
            last, inverted = text, bool(clause.subject)
        return " ".join(words)

    @property
    def text(self) -> str:
        return self.article + self.bare

    @property
    def but_last(self) -> "Things":
        return self._replace(clauses=self.clauses[:-1])

    def meeting(self, clause: Clause) -> "Things":
        return self._replace(steps=self.steps + clause.steps, clauses=(*self.clauses, clause))


class Phrases:
    def __init__(self, say: Phrasing) -> None:
        self.say, self.draw, self.kb, self.any, self.chance = say, say.draw, say.kb, say.any, say.chance
        self.conditions = Conditions(say)
        self.amounts = self.conditions.amounts

    def every(self, node: int, many: bool = True) -> Things:
        type_ = self.draw.type_of(node)
        self.draw.afford(len(self.kb.members(type_)))
        pronoun = self.any("that", "that", "who" if self.say.pronoun(type_) == "who" else "which")
        return Things((act("All", type_),), node, type_, self.say.type(type_, many), many, pronoun=pronoun)

    def named(self, node: int) -> Things:
        name = self.say.introduced(node)
        return Things(
            (act("Find", node),), node, self.draw.type_of(node), name, False, article="", is_picked=True
        )

    def _singles_out(self, clause: Clause) -> bool:
        """Whether it leaves about one thing, so that there is nothing to narrow, rank or sum up."""
        first = clause.steps[0]
        if first.definition.name != "Filter" or first.args[1] != "=":
            return False
        return self.draw.is_single(first.args[0][-1] ^ 1) and self.amounts.sort(first.args[0][-1]) != TIME

    def _condition(self, things: Things, alone: bool, plain: bool, broad: bool) -> Clause:
        used = {r for step in things.steps for r in step.relations}
        for _ in range(_TRIES):
            with suppress(NoLuck):
                clause = self.conditions.some(things.member, things.type, plain)
                need(not (broad and self._singles_out(clause)))
                if (alone or not clause.other) and not any(
                    used.intersection(s.relations) for s in clause.steps
                ):
                    return clause
        raise NoLuck

    def described(
        self, node: int, size: int, many: bool = True, plain: bool = False, broad: bool = False
    ) -> Things:
        """The node's type under so many conditions. More may follow `plain` ones."""
        things = self.every(node, many)
        for at in range(size):
            clause = self._condition(things, size == 1, plain, broad or plain or size > 1)
            if clause.before == "other":
                things = things._replace(head=f"other {things.head}")
            elif clause.before and not at and things.type != ANY and self.chance(0.4):
                things = things._replace(
                    head=f"{clause.before} {things.head}", steps=things.steps + clause.steps
                )
                continue
            things = things.meeting(clause)
        return things

    def _resampled(self, things: Things) -> Things:
        """With a true member, after a step that the drawn one is unlikely to pass."""
        return things._replace(member=self.draw.pick(execute(self.draw.graph, things.steps).table.nodes))

    def _place(self) -> tuple[str, int, int]:
        """The words before a superlative, and how many it keeps or else which place."""
        count, place = self.any(
            *[(1, 1)] * 7,
            (self.any(2, 3, 3, 4, 5, 5, 10), 1),
            (self.any(3, 5), 1),
            (1, self.any(2, 2, 3, 4, 5)),
        )
        return (
            f"{self.amounts.small(count)} " * (count > 1)
            + (f"{self.any(*ORDINALS[place])} " if place > 1 else ""),
            count,
            place,
        )

    @staticmethod
    def _best(path: tuple[int, ...], high: bool, count: int, place: int) -> Program:
        if count == place == 1:
            return (act("Highest" if high else "Lowest", path),)
        cut = act("Top", float(count)) if count > 1 else act("Nth", float(place))
        return act("Sort", path, "descending" if high else "ascending"), cut

    def ranked(self, node: int) -> Things:
        """ "the 3 heaviest ships in Oslo", "the ship with the highest tonnage"."""
        attribute, high = self.amounts.attribute(node, AMOUNT, TIME), self.chance(0.65)
        words, count, place = self._place()
        things = self.described(
            node, self.any(0, 0, 1, 1, 1, 2) if self.chance(0.8) else 0, count > 1, plain=True
        )
        need(all(attribute.relation not in step.relations for step in things.steps))
        steps = self._best((attribute.relation,), high, count, place)
        adjective, done = self.amounts.graded(attribute, high, 2), things._replace(steps=things.steps + steps)
        if adjective and self.chance(0.55):
            return done._replace(head=f"{words}{adjective} {things.head}", is_picked=True)
        if count > 1 and attribute.sort == AMOUNT and self.chance(0.4):
            by = Clause("", f"by {attribute.noun}", steps=steps)
            top = f"{'top' if high else 'bottom'} {words}{things.head}"
            need(len(things.clauses) < 2 and all(c.after.count(" ") == 1 for c in things.clauses))
            return things.meeting(by)._replace(head=top, is_picked=True)
        nth = words * (place > 1)
        had = f"the {nth}{self.amounts.extreme(attribute, high)}"
        clause = Clause(
            f"have {had}", f"with {had}" * (bool(things.clauses) or self.chance(0.8)), steps=steps
        )
        if adjective and count == 1 and self.chance(0.4):
            clause = clause._replace(verb=f"be the {nth}{adjective}")
        elif attribute.verb and count == place == 1 and not things.clauses:
            clause = Clause(
                f"{attribute.verb} {self.any('last', 'most recently') if high else 'first'}", steps=steps
            )
        return things.meeting(clause)._replace(head=words * (count > 1) + things.head)

    def tallied(self, node: int) -> Things:
        """By a count of edges: "the port with the most cargo ships", "ports with at least two ships"."""
        hop, target = self.draw.onward(node)
        need(not self.draw.is_single(hop.relation))
        if self.chance(0.55):
            high, (words, count, place) = self.chance(0.75), self._place()
            most = self.any("most", "most", "largest number of") if high else self.any("fewest", "least")
            amount, last = f"the {words * (place > 1)}{most}", self._best((), high, count, place)
            things = self.described(node, self.any(0, 0, 0, 1), count > 1, plain=True)
            things = things._replace(head=words * (count > 1) + things.head)
        else:
            sign = self.any(">", ">", ">=", ">=", "<", "<=", "=")
            size = max(1 + (sign == "<"), len(self.kb.neighbours(node, hop.relation)) - (sign == ">"))
            amount, last = self.how_many(sign, size), (act("Filter", (), sign, float(size)),)
            things = self.described(node, self.any(0, 0, 1), plain=True)
        counted = (
            self.described(target, 1, plain=True)
            if self.chance(0.45) and not amount.endswith((" 1", " one"))
            else None
        )
        if counted:
            clause = self.say.link(
                things.type, Hop(hop.relation, counted.type), f"{amount} {counted.bare}", xs=True
            )
            need(not clause.subject and " as " not in clause.verb)
        else:
            clause, type_ = self.conditions.counted(things.type, hop, amount)
            counted = (
                None
                if self.draw.covers(hop.relation, type_)
                else self.every(target)._replace(steps=(act("All", type_),))
            )
        path = (hop.relation,)
        steps = (
            (*counted.steps, act("Collect", path), act("Per", (), "count"))
            if counted
            else (act("Per", path, "count"),)
        )
        return things.meeting(clause.doing(*steps, *last))

    def how_many(self, sign: str, size: int) -> str:
        word = "fewer than" if sign == "<" and self.chance(0.6) else self.any(*BOUNDS[sign][:4])
        if sign in (">=", "<=") and self.chance(0.25):
            return f"{self.amounts.small(size)} or {'more' if sign == '>=' else 'fewer'}"
        return f"{word} {self.amounts.small(size)}"

    def related(self, inner: Things) -> Things:
        """ "the owner of Aurora", "the owners of ships in Oslo"."""
        hop, target = self.draw.onward(inner.member)
        noun, many = self.say.noun(hop.relation), inner.many or not self.draw.is_single(hop.relation)
        need(noun and hop.relation not in self.say.joins)
        text = self.say.of(plural(noun) if many else noun, self.embedded(inner))
        article = "the " * text.startswith("the ")
        steps = (*inner.steps, act("Follow", (hop.relation,), ANY))
        return Things(
            steps, target, hop.type, text.removeprefix(article), many, article=article, is_picked=True
        )

    def embedded(self, things: Things) -> str:
        """As the object of a verb or a preposition."""
        is_open = things.many and not things.is_picked and things.steps[-1].definition.name != "Top"
        return things.bare if is_open and self.chance(0.6) else things.text

    def _inner(self, depth: int) -> Things:
        node, chance = self.draw.thing(), self.draw.random.random()
        if chance < 0.45:
            return self.described(node, self.any(1, 1, 1, 2), self.chance(0.7), plain=True)
        if chance < 0.7:
            return self._resampled(self.ranked(node) if chance < 0.63 else self.tallied(node))
        return self.nested(depth - 1) if depth and chance < 0.85 else self.related(self.named(node))

    def _whose(self, node: int) -> Things:
        """ "ships whose owner is over 60"."""
        hop, target = self.draw.onward(node)
        noun, inner = self.say.noun(hop.relation), self.conditions.some(target, hop.type, plain=True)
        need(noun and self.draw.is_single(hop.relation) and not inner.subject and not inner.nay)
        need(hop.relation ^ 1 not in inner.steps[0].relations)
        steps = [
            act(step.definition.name, (hop.relation, *step.args[0]), *step.args[1:]) for step in inner.steps
        ]
        clause = Clause(f"have a {noun} {inner.following(False)}", f"whose {noun} {inner.said(False)}")
        return self.described(node, self.any(0, 0, 1), plain=True).meeting(clause.doing(*steps))

    def nested(self, depth: int = 1) -> Things:
        """Things under a condition on other things, which comes last so that it is clear what it covers."""
        if self.chance(0.2):
            return self._whose(self.draw.thing())
        inner = self._inner(depth)
        back, node = self.draw.onward(inner.member)
        relation, nay = back.relation ^ 1, self.say.nay() * self.chance(0.22)
        need(
            not {relation, back.relation} & {r for step in inner.steps for r in step.relations}
            or self.chance(0.15)
        )
        things, (first, *rest) = self.described(node, self.any(0, 0, 0, 1), plain=True), inner.steps
        names = [step.definition.name for step in rest]
        is_any = (
            not inner.many
            and not inner.is_picked
            and set(names) <= {"Filter", "OrFilter", "Without", "Between"}
        )
        x = f"a {inner.bare}" if is_any else self.embedded(inner)
        clause = self.say.link(things.type, Hop(relation, inner.type), x, xs=inner.many, nay=nay)
        need(not (clause.subject or " as " in clause.verb) or (x.count(" ") < 6 and not nay))
        if (
            names in (["Filter"], ["Between"])
            and self.draw.covers(relation, first.args[0])
            and not (nay and names != ["Filter"])
        ):
            path, *args = rest[0].args
            return things.meeting(clause.doing(act("Without" if nay else names[0], (relation, *path), *args)))
        steps = (*inner.steps, act("Match", (relation,), "="))
        return things.meeting(clause.doing(*((things.steps[0], *steps, act("Minus")) if nay else steps)))

    def several(self, broad: bool = True) -> Things:
        """Any plural phrase that can be counted, summed or grouped."""
        if self.chance(0.22):
            return self.nested()
        return self.described(self.draw.thing(), self.any(0, 0, 1, 1, 1, 1, 1, 2, 2, 3), broad=broad)

    def some(self) -> Things:
        """Any phrase at all."""
        chance = self.draw.random.random()
        if chance < 0.35:
            return (self.ranked if chance < 0.25 else self.tallied)(self.draw.thing())
        return self.several(broad=False)

    def chain(self, hops: int) -> Things:
        """From a name, by relations alone: "the owner of the ships that dock at Oslo"."""
        things = self.named(self.draw.thing())
        for _ in range(hops):
            with suppress(NoLuck):
                if self.chance(0.6):
                    things = self.related(things)
                    continue
            hop, target = self.draw.onward(things.member)
            many, x = things.many or not self.draw.is_single(hop.relation), self.embedded(things)
            clause = self.say.link(hop.type, Hop(hop.relation ^ 1, things.type), x, xs=things.many)
            need(not (clause.subject or " as " in clause.verb) or x.count(" ") < 6)
            steps = (*things.steps, act("Follow", (hop.relation,), hop.type))
            if hop.type != ANY:
                steps = self._typed_hop(things.steps, hop)
            things = Things(steps, target, hop.type, self.say.type(hop.type, many), many, (clause,))
        return things

    def _typed_hop(self, inner: Program, hop: Hop) -> Program:
        """The type comes first. What leads back to a name without a choice on the way is a path."""
        self.draw.afford(len(self.kb.members(hop.type)))
        every, back, last = act("All", hop.type), hop.relation ^ 1, inner[-1]
        if len(inner) == 1:
            return every, act("Filter", (back,), "=", last.args[0])
        if len(inner) == 2 and last.definition.name == "Filter" and self.draw.covers(back, inner[0].args[0]):
            return every, act("Filter", (back, *last.args[0]), *last.args[1:])
        return every, *inner, act("Match", (back,), "=")
