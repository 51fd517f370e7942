"""What a question asks of a noun phrase: its members, their number, their columns, a total, or yes or no."""

from metakbqa.data.generation.amounts import AMOUNT, TEXT, TIME, Attribute
from metakbqa.data.generation.clauses import Clause, Worded
from metakbqa.data.generation.conditions import act
from metakbqa.data.generation.names import NOUN, PREPOSITIONS, plural
from metakbqa.data.generation.phrasing import Phrasing, listed
from metakbqa.data.generation.sampling import Hop, need
from metakbqa.data.generation.things import Phrases, Things, is_ranking
from metakbqa.kb.store import ANY

_AGENTS = (" by", "er", "or")  # how the relations to people tend to end


class Requests:
    def __init__(self, say: Phrasing) -> None:
        self.say, self.draw, self.kb, self.any, self.chance = say, say.draw, say.kb, say.any, say.chance
        self.phrases = Phrases(say)
        self.conditions, self.amounts = self.phrases.conditions, self.phrases.amounts

    def _question(self, opening: str, things: Things) -> str:
        """ "which ships in Oslo are old?", with the last condition as its predicate."""
        rest, last = things.but_last, things.clauses[-1]
        asked, subject = last.asked(things.many), rest.bare
        if rest.clauses and not last.subject and not rest.clauses[-1].subject and self.chance(0.35):
            both = f"{rest.clauses[-1].asked(things.many)} {'but' if last.nay else 'and'} {asked}"
            if things.many and not is_ranking(things.steps):
                return f"{opening} {rest.but_last.bare} {both}?"
        if rest.clauses and things.many and self.chance(0.15):
            opening = self.any("which", "which ones") if opening != "how many" else opening
            return f"{self.any('of', 'among')} the {subject}, {opening} {asked}?"
        front, _, end = asked.rpartition(" ")
        if last.subject and end in PREPOSITIONS and self.chance(0.25):
            return f"{end} {opening} {subject} {front}?"
        if things.type == ANY and not rest.clauses and opening != "how many":
            return f"what {last.asked(False)}?"
        return f"{opening} {subject} {asked}?"

    def which(self, things: Things, share: float = 0.5) -> str:
        if things.clauses and not things.is_picked and self.chance(share):
            return self._question(self.any("which", "which", "what"), things)
        if things.is_picked and not things.many and self.chance(0.15):
            return f"which is {things.text}?"
        return self.say.request(things.text, things.many, self.say.pronoun(things.type))

    def how_many(self, things: Things, share: float = 0.55) -> str:
        if things.clauses and self.chance(share):
            return self._question("how many", things)
        bare, there = things.bare, self.any("are there", "are there", "exist", "do we have")
        afters = bare.removeprefix(things.head)
        return self.any(
            f"how many {things.head} {there if not afters else 'are there'}{afters}?",
            f"how many {bare} {there}?" if len(afters) < 25 else f"number of {bare}",
            self.say.request(f"the {self.any('number', 'number', 'total number', 'count')} of {bare}", False),
            f"count {self.any('the', 'the number of', 'all')} {bare}.",
        )

    def members(self) -> Worded:
        things = self.phrases.some()
        need(things.type != ANY or things.steps[1:])
        need(self.draw.is_named(things.member) or self.chance(0.3))
        return self.which(things), things.steps

    def count(self) -> Worded:
        things = self.phrases.tallied(self.draw.thing()) if self.chance(0.1) else self.phrases.several()
        need(
            things.many
            and things.steps[-1].definition.name != "Top"
            and (things.type != ANY or things.steps[1:])
        )
        return self.how_many(things), (*things.steps, act("Count"))

    def column(self, node: int) -> tuple[str, tuple[int, ...]]:
        """A noun for something that the node has, and the path to it."""
        forward = [r for r in self.draw.links_of(node) if not r & 1 and r not in self.say.joins]
        if not forward or (self.draw.attributes_of(node) and self.chance(0.7)):
            attribute = self.amounts.attribute(node)
            return attribute.noun, (attribute.relation,)
        need(noun := self.say.noun(relation := self.draw.one(forward)))
        _, target = self.draw.step(node, relation)
        if self.draw.is_named(target) and self.chance(0.7):
            return noun, (relation,)
        attribute = self.amounts.attribute(target)
        whose = "" if attribute.noun.startswith(noun) else noun + self.any(" ", "'s ")
        return whose + attribute.noun, (relation, attribute.relation)

    def _shown(self, things: Things, size: int) -> Worded:
        """A request for so many columns of the things."""
        columns = {path: noun for noun, path in (self.column(things.member) for _ in range(size))}
        tested = {step.args[0] for step in things.steps if step.args[1:2] == ("=",)}
        need(tested.isdisjoint(columns))
        paths = list(columns)
        many = things.many and self.chance(0.6)
        nouns = listed([plural(noun) if many else noun for noun in columns.values()])
        if things.article and self.chance(0.15):
            their = "their" if things.many else "its"
            joint = self.any("and", "along with", "together with", "with" if not things.clauses else "and")
            text = self.say.request(
                f"{things.text}{',' * bool(things.clauses)} {joint} {their} {nouns}", True
            )
            paths.insert(0, ())
        elif things.clauses and self.chance(0.1):
            opening = self.any("show", "list", "give", "what are" if many or paths[1:] else "what is")
            text = f"for {things.text}, {opening} the {nouns}"
        elif not things.article and things.head.count(" ") < 3 and self.chance(0.12):
            text = f"{things.head} {nouns}"
        else:
            x = self.phrases.embedded(things)
            x = f"all {x}" if things.many and not things.steps[1:] and self.chance(0.6) else x
            text = self.say.request(self.say.of(nouns, x), many or len(paths) > 1)
        return text, (*things.steps, *(act("Show", path) for path in paths))

    def columns(self) -> Worded:
        things = self.phrases.named(self.draw.thing()) if self.chance(0.15) else self.phrases.some()
        need(things.type != ANY or things.steps[1:] or not things.article)
        return self._shown(things, self.any(1, 1, 1, 2, 2, 3))

    def _read(self, things: Things, attribute: Attribute) -> str:
        x, noun = things.text, attribute.noun
        choices = [self.say.request(self.say.of(noun, x), False)] * 2 + [f"what {noun} does {x} have?"]
        if attribute.verb:
            when = self.any(
                "when", "when", "on what date" if self.amounts.has_days(attribute.relation) else "what year"
            )
            choices = [choices[0], *[f"{when} {Clause(attribute.verb).about(x)}"] * 3]
        elif attribute.sort == TIME:
            choices += [f"when {self.any('is', 'was')} {self.say.of(noun, x)}?"]
        elif attribute.counts:
            choices += [f"how many {attribute.counts} does {x} have?"] * 3
        elif attribute.measure:
            choices += [f"how {self.amounts.graded(attribute, True, 0)} is {x}?"] * 2
        return self.draw.one(choices)

    def value(self) -> Worded:
        """One attribute of one thing."""
        chance, node = self.draw.random.random(), self.draw.thing()
        things = self.phrases.named(node) if chance < 0.8 else self.phrases.ranked(node)
        things = self.phrases.related(things) if chance < 0.2 else things
        need(not things.many and things.text.count(" ") < 8)
        attribute = self.amounts.attribute(things.member)
        need(things.steps[1:] or self.amounts.text(node, attribute.relation) not in things.head)
        return self._read(things, attribute), (*things.steps, act("Show", (attribute.relation,)))

    def hop_from(self, x: str, xs: bool, hop: Hop) -> str:
        """Asks where a relation leads from x, and names no type."""
        pronoun, noun = self.say.pronoun(hop.type), self.say.noun(hop.relation)
        if (
            hop.type == ANY
            and not hop.relation & 1
            and self.say.names(hop.relation)[0].text.endswith(_AGENTS)
        ):
            pronoun = self.any("who", "who", "what")
        many = (xs or not self.draw.is_single(hop.relation)) and self.chance(0.8)
        need(hop.relation not in self.say.joins)
        if noun and (self.say.name(hop.relation).form == NOUN or x.count(" ") > 5):
            noun = plural(noun) if many else noun
            if self.chance(0.15) and not xs:
                return self.any(
                    f"{self.any('what', 'which')} {noun} does {x} have?",
                    f"{x} {noun}" if x.count(" ") < 3 else f"{noun} of {x}",
                )
            return self.say.request(self.say.of(noun, x), many, pronoun)
        need(not (hop.relation & 1 and self.say.names(hop.relation)[0].form == NOUN and hop.type != ANY))
        clause = self.say.by_name(hop.relation ^ 1, x, False, xs)
        asked = clause.asked(False)
        front, _, end = asked.rpartition(" ")
        if clause.subject and end in ("in", "at") and self.chance(0.6):
            return f"where {front}?"
        need(not clause.subject or x.count(" ") < 8)
        return f"{pronoun} {asked}?"

    def chained(self) -> Worded:
        things = self.phrases.chain(self.any(1, 1, 2)) if self.chance(0.75) else self.phrases.some()
        hop, _ = self.draw.onward(things.member)
        used = [r for step in things.steps for r in step.relations]
        need(hop.relation not in used or not self.draw.is_single(hop.relation))  # it would lead straight back
        need(used and (not {hop.relation, hop.relation ^ 1} & {*used} or self.chance(0.25)))
        return self.hop_from(self.phrases.embedded(things), things.many, hop), (
            *things.steps,
            act("Show", (hop.relation,)),
        )

    def reached(self) -> Worded:
        """The end of a chain of two or three hops, listed or counted."""
        things = self.phrases.chain(self.any(2, 2, 3))
        used = [r >> 1 for step in things.steps for r in step.relations]
        need(things.clauses and (len(set(used)) == len(used) or self.chance(0.25)))
        if things.many and self.chance(0.25):
            return self.how_many(things), (*things.steps, act("Count"))
        *steps, last = things.steps
        return self.which(things), (*steps, act("Show", last.args[0]) if things.type == ANY else last)

    def ordered(self) -> Worded:
        things = self.phrases.described(self.draw.thing(), self.any(0, 0, 1), plain=True)
        attribute, down = self.amounts.attribute(things.member, AMOUNT, TIME, TEXT), self.chance(0.5)
        need(all(attribute.relation not in step.relations for step in things.steps) or attribute.sort != TEXT)
        noun, way = attribute.noun, "descending" if down else "ascending"
        by = f"{self.any('sorted', 'ordered')} by {noun}"
        ways = [f"in {way} order of {noun}", f"{by} {self.any(way, f'in {way} order')}", *[by] * (not down)]
        if attribute.sort == TEXT:
            ways += [f"in {'reverse ' * down}alphabetical order of {noun}"]
        else:
            ends = (
                ("latest", "earliest")
                if attribute.sort == TIME
                else self.any(("highest", "lowest"), ("high", "low"))
            )
            ways += [f"{by} from {ends[not down]} to {ends[down]}"]
        if self.chance(0.7 if self.kb.tables else 0.3):
            text, steps = self._shown(things, self.any(1, 1, 2))
        else:
            text, steps = self.say.request(things.text, True), things.steps
            if attribute.measure:  # beside a column, an adjective would seem to be about that
                first, last = (self.amounts.graded(attribute, high, 2) for high in (down, not down))
                ways += [f"from {first} to {last}", f"{first} first"]
        end = text[-1] * (text[-1] in "?.")
        return f"{text.removesuffix(end)}{self.any(',', '')} {self.draw.one(ways)}{end}", (
            *steps,
            act("Sort", (attribute.relation,), way),
        )

    def whether(self) -> Worded:
        node = self.draw.thing()
        if self.chance(0.35):
            many = self.chance(0.5)
            things = self.phrases.described(node, self.any(1, 2, 2), many)
            text = f"{'are there any' if many else self.any('is there a', 'is there any')} {things.bare}?"
            if (
                not things.clauses[1:]
                and things.clauses
                and not things.clauses[0].other
                and not things.clauses[0].nay
                and self.chance(0.4)
            ):
                text = things.clauses[0].about(f"any {things.head}", many)
            return text, (*things.steps, act("Any"))
        type_ = self.draw.type_of(node)
        clause = self.conditions.some(
            self.draw.peer(node, self.draw.one(sorted(self.kb.relations_of(node))))
            if self.chance(0.3)
            else node,
            type_,
        )
        need(not (clause.nay or clause.other or clause.subject or clause.before == "other"))
        need(all(node not in step.args[-1:] or isinstance(step.args[-1], float) for step in clause.steps))
        return clause.about(self.say.entity(node)), (act("Find", node), *clause.steps, act("Any"))

    def description(self) -> Worded:
        node = self.draw.thing()
        things = (
            self.phrases.named(node) if self.chance(0.4) else self.phrases.described(node, self.any(0, 1, 1))
        )
        need(self.kb.tables or (not things.article and len(self.draw.links_of(node)) < 6))
        opening = self.any("all information about", "all the details of", "everything about", "all data on")
        return f"{self.any('show', 'show me', 'give me', 'list', '')} {opening} {things.text}.", (
            *things.steps,
            act("Describe"),
        )
