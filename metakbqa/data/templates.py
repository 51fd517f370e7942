"""The kinds of generated question. Each method draws a program, and words it."""

from metakbqa.data.phrasing import Hop, Phrasing, inflect
from metakbqa.data.sampling import NoLuck, Sampler
from metakbqa.envs import actions
from metakbqa.envs.actions import Action, Program
from metakbqa.kb.store import ANY
from metakbqa.linking.english import number_word, plural

Worded = tuple[str, Program]
COUNT = Action(actions.count)
BOUNDS = {
    ">": ("more than", "more than", "over", "above", "greater than"),
    "<": ("fewer than", "less than", "under", "below"),
    ">=": ("at least", "at least", "no fewer than"),
    "<=": ("at most", "no more than", "up to"),
    "=": ("exactly", "exactly", "just", "only"),
    "~": ("about", "around", "approximately", "roughly"),
}
_THAN = {
    ">": ("more {} than", "a greater number of {} than"),
    "<": ("fewer {} than", "less {} than"),
    "=": ("the same number of {} as", "as many {} as"),
    "~": ("about as many {} as", "roughly the same number of {} as"),
}


class Templates:
    def __init__(self, sampler: Sampler, phrasing: Phrasing) -> None:
        self.draw, self.say, self.kb, self.random = sampler, phrasing, sampler.kb, sampler.random
        self.any = phrasing.any

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _step(self, definition: actions.Definition, *args: int) -> Action:
        """Both directions of a symmetric relation are worded, but only the forward one is written."""
        at = definition.args.index(actions.R)
        relation = args[at] & ~1 if self.draw.symmetric(args[at]) else args[at]
        return Action(definition, (*args[:at], relation, *args[at + 1 :]))

    def _many(self, hop: Hop) -> bool:
        return self._chance(0.05 if self.draw.is_single(hop.relation) else 0.75)

    def _phrase(self, source: int, hop: Hop, x: str, many: bool, adjective: str = "") -> tuple[str, int]:
        plain = not self.draw.is_single(hop.relation) and self.draw.is_only_link(
            self.draw.type_of(source), hop
        )
        return self.say.phrase(hop, x, many, adjective, plain)

    def _which(self, type_: int, predicate: str, many: bool, count: bool = False) -> str:
        opening = "how many" if count else self.any("which", "what")
        return f"{opening} {self.say.type(type_, many)} {predicate}?"

    def _ask(self, source: int, hop: Hop, x: str, count: bool = False) -> tuple[str, int]:
        """Asks for one hop from x. Also returns the type that the wording names."""
        say, many, name = self.say, count or self._many(hop), self.say.some_name(hop.relation)
        forward, chance = not hop.relation & 1, self.random.random()
        if chance < 0.4:
            phrase, type_ = self._phrase(source, hop, x, many)
            bare = phrase.removeprefix("the ")
            counted = self.any(
                f"what is the number of {bare}?", f"count {phrase}.", f"how many {bare} are there?"
            )
            return counted if count else say.request(phrase, many), type_
        if many and chance < 0.6 and forward and name.form == "noun":
            return (
                f"{'how many' if count else self.any('which', 'what')} {plural(name.text)} does {x} have?",
                ANY,
            )
        if many and chance < 0.55 and self.draw.is_only_link(self.draw.type_of(source), hop):
            return self._which(
                hop.type, self.any(f"does {x} have", f"are there in {x}", f"are in {x}"), many, count
            ), hop.type
        *head, last = name.text.split()
        if (
            chance < 0.65
            and name.form != "verb"
            and hop.type != ANY
            and (forward == (name.form == "complement"))
        ):
            things = f"{'how many' if count else self.any('which', 'what')} {say.type(hop.type, many)}"
            if name.form == "noun":
                link = self.any("of", "in")
                return self.any(
                    f"{link} {things} is {x} the {name.text}?",
                    f"{x} is the {name.text} {link} {things}?",
                    f"{things} is {x} the {name.text} of?",
                ), hop.type
            found = [
                f"{last} {things} {self.any('can I find', 'would you find')} {x}?",
                f"where is {x} {' '.join(head)}?",
            ] * (last == "in" and not count)
            text = self.any(
                f"{last} {things} is {x} {' '.join(head)}?", f"{x} is {name.text} {things}?", *found
            )
            return text, ANY if text.startswith("where") else hop.type
        if not count and not forward and name.form == "verb" and not head and chance < 0.55:
            return self.any(
                f"where do {self.any('they', 'people')} {name.text} {x}?",
                f"where is {x} {inflect(name.text, 'ed')}?",
            ), ANY
        if not count and (hop.type == ANY or chance > 0.88):
            return f"{self.any('what', 'who')} {say.predicate(hop.relation, x, False)}?", ANY
        return self._which(hop.type, say.predicate(hop.relation, x, many), many, count), hop.type

    def _listed(self, nodes: list[int], conjunction: str) -> str:
        *first, last = map(self.say.entity, nodes)
        return f"{', '.join(first)} {conjunction} {last}" if first else last

    def simple(self, count: bool = False) -> Worded:
        source, hop, target = self.draw.edge()
        sources = [self.draw.peer(source, hop, target) if self._chance(0.15) else source]
        if not count and self.draw.is_single(hop.relation) and self._chance(0.15):
            sources = list(
                dict.fromkeys(
                    [source, *(self.draw.edge(hop.relation)[0] for _ in range(self.random.randint(1, 3)))]
                )
            )
        text, type_ = self._ask(source, hop, self._listed(sources, "and"), count)
        steps = [
            self._step(actions.unite if at else actions.select, node, hop.relation, type_)
            for at, node in enumerate(sources)
        ]
        return text, (*steps, *[COUNT] * count)

    def logical(self, count: bool = False) -> Worded:
        say, (first, hop, target) = self.say, self.draw.edge()
        definition = self.random.choice(
            [actions.unite, actions.intersect, actions.intersect, actions.subtract]
        )
        if self._chance(0.5):
            if definition is not actions.unite and self.draw.is_single(hop.relation) and self._chance(0.7):
                raise NoLuck
            second, relation = self.draw.peer(first, hop, target), hop.relation
            a, b = say.entity(first), say.entity(second)
            joined = {
                actions.unite: (f"{a} or {b}", f"either {a} or {b}"),
                actions.intersect: (
                    f"both {a} and {b}",
                    f"both {a} and {b}",
                    f"{a} as well as {b}",
                    *[f"{a} and {b}"] * (not self.draw.is_single(relation)),
                ),
                actions.subtract: (f"{a} but not {b}", f"{a} and not {b}"),
            }
            text, type_ = self._ask(first, hop, self.any(*joined[definition]), count)
        else:
            back, second = self.draw.onward(target)
            relation, negated = back.relation ^ 1, definition is actions.subtract
            if second == first:
                raise NoLuck
            if definition is not actions.unite and self._chance(0.6):
                phrase, type_ = self._phrase(first, hop, say.entity(first), True)
                opening = "how many" if count else self.any("which", "what")
                subject = (
                    phrase.removeprefix("the ")
                    if phrase.startswith("the ") and self._chance(0.8)
                    else f"of {phrase}"
                )
                text = f"{opening} {subject} {say.predicate(relation, say.entity(second), True, negated)}?"
            else:
                link, type_ = (
                    "or"
                    if definition is actions.unite
                    else self.any("and", "but" if negated else "and also"),
                    hop.type,
                )
                one = say.predicate(hop.relation, say.entity(first), True)
                both = f"{one} {link} {say.predicate(relation, say.entity(second), True, negated)}"
                text = self._which(type_, both, True, count)
        return text, (
            self._step(actions.select, first, hop.relation, type_),
            self._step(definition, second, relation, type_),
            *[COUNT] * count,
        )

    def verification(self) -> Worded:
        source, hop, target = self.draw.edge(self.draw.pick(self.draw.links) & ~1)
        checked = [target if self._chance(0.6) else self.draw.edge(hop.relation)[2]]
        if self._chance(0.25):
            checked.insert(self.random.randrange(2), self.draw.edge(hop.relation)[2])
        if len({source, *checked}) <= len(checked):
            raise NoLuck
        a, b, name = self.say.entity(source), self._listed(checked, "and"), self.say.some_name(hop.relation)
        text = self.say.statement(hop.relation, a, b, len(checked) > 1)
        if len(checked) == 1 and self.draw.symmetric(hop.relation) and self._chance(0.3):
            text = (
                f"are {a} and {b} {plural(name.text)}?"
                if name.form == "noun"
                else f"{'do' if name.form == 'verb' else 'are'} {a} and {b} {name.text} each other?"
            )
        elif name.form == "complement" and self.kb.types_of(source) and self._chance(0.15):
            text = f"is {a} a {self.say.type(self.draw.type_of(source), False)} {name.text} {b}?"
        return text, (
            Action(actions.select, (source, hop.relation, ANY)),
            *(Action(actions.check, (node,)) for node in checked),
        )

    def _counting(self, amount: str, many: bool, source: int, hop: Hop, count: bool) -> tuple[str, Program]:
        """Asks which keys have an amount of neighbours. `amount` has a {} for the things counted."""
        say, keys = self.say, self.draw.type_of(source)
        noun = None if hop.relation & 1 else say.name(hop.relation, "noun")
        have = "have" if many else "has"
        if noun and self._chance(0.6):
            predicate, type_ = (
                f"{have} "
                + amount.format(noun.text if amount.endswith((" 1 {}", " one {}")) else plural(noun.text)),
                ANY,
            )
        else:
            things, type_ = (
                amount.format("other " * (keys == hop.type and self._chance(0.2)) + say.type(hop.type, True)),
                hop.type,
            )
            plain = self.draw.is_only_link(keys, hop) and self._chance(0.6)
            predicate = f"{have} {things}" if plain else say.predicate(hop.relation ^ 1, things, many)
        return self._which(keys, predicate, many, count), (
            self._step(actions.select_all, keys, hop.relation, type_),
        )

    def _fanning_edge(self) -> tuple[int, Hop, int]:
        source, hop, _ = self.draw.edge()
        if self.draw.is_single(hop.relation) and self._chance(0.9):
            raise NoLuck
        return source, hop, len(self.draw.graph.select(source, *hop))

    def quantitative(self, count: bool = False) -> Worded:
        source, hop, size = self._fanning_edge()
        if not count and self._chance(0.4):
            most = self._chance(0.65)
            amount = (
                self.any("the most {}", "the most {}", "the largest number of {}", "the highest number of {}")
                if most
                else self.any("the fewest {}", "the least {}", "the smallest number of {}")
            )
            text, table = self._counting(amount, self._chance(0.2), source, hop, count)
            return text, (*table, Action(actions.arg_max if most else actions.arg_min))
        sign, size = self.random.choice([*BOUNDS, ">"]), max(1, size - self.random.randrange(3))
        text, table = self._counting(
            f"{self.any(*BOUNDS[sign])} {self.any(str(size), number_word(size))} {{}}",
            True,
            source,
            hop,
            count,
        )
        return text, (*table, Action(actions.compare, (sign, float(size))), *[COUNT] * count)

    def comparative(self, count: bool = False) -> Worded:
        (source, hop, _), sign = self._fanning_edge(), self.random.choice([*_THAN, ">", "<"])
        rival = self.say.entity(source).replace("{", "{{").replace("}", "}}") + self.any(
            "", "", "", " does", " has"
        )
        text, (table,) = self._counting(f"{self.any(*_THAN[sign])} {rival}", True, source, hop, count)
        table = Action(actions.select_all, (*table.args[:2], hop.type))  # beside an entity, it is typed
        return text, (table, Action(actions.compare, (sign, source)), *[COUNT] * count)

    def _group(self, many: bool = True, adjective: str = "") -> tuple[str, Program, int]:
        """A noun phrase for several things, its program, and one of them."""
        source, hop, member = self.draw.edge()
        if hop.type != ANY and self._chance(0.3):
            things = f"the {adjective and adjective + ' '}{self.say.type(hop.type, many)}"
            things += self.any("", "", "", " in the world", " on earth", " overall")
            return things, (Action(actions.everything, (hop.type,)),), member
        if self.draw.is_single(hop.relation):
            raise NoLuck
        phrase, type_ = self._phrase(source, hop, self.say.entity(source), many, adjective)
        return phrase, (self._step(actions.select, source, hop.relation, type_),), member

    def everything(self) -> Worded:
        type_, count = self.draw.pick(self.draw.types), self._chance(0.5)
        things, where = self.say.type(type_, True), self.any("", "", " in the world", " in total")
        text = (
            f"how many {things} {self.any('are there', 'exist')}{where}?"
            if count
            else self.say.request(f"the {things}{where}", True)
        )
        return text, (Action(actions.everything, (type_,)), *[COUNT] * count)

    def multi_hop(self) -> Worded:
        source, hop, node = self.draw.edge()
        x, steps = self.say.entity(source), list[Action]()
        onward, target = self.draw.onward(node)
        previous = source
        for last in (False, True) if self._chance(0.2) else (True,):
            x, type_ = self._phrase(previous, hop, x, self._many(hop))
            steps.append(
                self._step(actions.follow, hop.relation, type_)
                if steps
                else self._step(actions.select, source, hop.relation, type_)
            )
            if onward.relation == hop.relation ^ 1 and self.draw.is_single(onward.relation):
                raise NoLuck  # it would lead straight back
            if not last:
                previous, hop, node, (onward, target) = node, onward, target, self.draw.onward(target)
        count, returns = (
            self._chance(0.12),
            len(steps) == 1 and onward.relation == hop.relation ^ 1 and self._chance(0.6),
        )
        text, type_ = self._ask(node, onward, x, count)
        steps.append(self._step(actions.follow, onward.relation, type_))
        if returns and (name := self.say.name(hop.relation, "noun")) and not hop.relation & 1:
            same = self.any(f"have the same {name.text} as", f"share a {name.text} with")
            text = self._which(onward.type, f"{same} {self.say.entity(source)}", True, count)
            steps = [
                self._step(actions.select, source, hop.relation, ANY),
                self._step(actions.follow, *onward),
                Action(actions.drop, (source,)),
            ]
        return text, (*steps, *[COUNT] * count)

    def within(self) -> Worded:
        """Words the second hop alone, as people do when one thing lies in another: "Lima's continent"."""
        source, hop, node = self.draw.edge(self.draw.pick(self.draw.links) & ~1)
        if ("complement", "in") not in self.say.names(hop.relation) or not self.draw.is_single(hop.relation):
            raise NoLuck
        onward, _ = self.draw.onward(node)
        own = not self.kb.types_of(source).isdisjoint(self.kb.source_types(onward.relation))
        if own or onward.relation & 1 or hop.type == ANY or self.draw.symmetric(onward.relation):
            raise NoLuck
        text, type_ = self._ask(node, onward, self.say.entity(source))
        return text, (
            self._step(actions.select, source, hop.relation, ANY),
            self._step(actions.follow, onward.relation, type_),
        )
