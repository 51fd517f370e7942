"""CQA's seven categories, in all their shapes."""

from metakbqa.data.generation.clauses import Clause, Worded
from metakbqa.data.generation.conditions import act
from metakbqa.data.generation.names import NOUN, plural
from metakbqa.data.generation.phrasing import listed
from metakbqa.data.generation.requests import Requests
from metakbqa.data.generation.sampling import LARGE, Hop, need
from metakbqa.data.generation.things import Things
from metakbqa.envs.language.definitions import Action, Program
from metakbqa.kb.store import ANY

SELECTED = 0.1  # the share of sets that are written with Select, Union, Inter and Diff
_FILTERS = {"Select": "Filter", "Union": "OrFilter", "Inter": "Filter", "Diff": "Without"}
_JOINED = {
    "Union": ("{} or {}", "{} or {}", "either {} or {}"),
    "Inter": ("both {} and {}", "both {} and {}", "{} as well as {}", "{} and {}"),
    "Diff": ("{} but not {}", "{} but not {}", "{} and not {}"),
}
_THAN = {
    ">": (
        ("more", "than"),
        ("more", "than"),
        ("a greater number of", "than"),
        ("a larger number of", "than"),
    ),
    "<": (("fewer", "than"), ("fewer", "than"), ("less", "than"), ("a smaller number of", "than")),
    ">=": (("at least as many", "as"), ("no fewer", "than")),
    "<=": (("at most as many", "as"), ("no more", "than")),
    "=": (("the same number of", "as"), ("exactly as many", "as"), ("as many", "as")),
    "~": (
        ("about as many", "as"),
        ("roughly the same number of", "as"),
        ("approximately the same number of", "as"),
        ("around the same number of", "as"),
    ),
}
_MOST = (
    "the most",
    "the most",
    "the most",
    "the largest number of",
    "the highest number of",
    "the maximum number of",
)
_FEWEST = ("the fewest", "the fewest", "the least", "the smallest number of", "the minimum number of")
Operand = tuple[str, int, int]  # a set action's name, an entity, and the relation from it


class Shapes:
    def __init__(self, ask: Requests) -> None:
        self.ask, self.say, self.draw, self.kb = ask, ask.say, ask.draw, ask.kb
        self.any, self.chance = ask.any, ask.chance

    def _set(self, operands: list[Operand], type_: int) -> Program:
        """A type that is too large to scan is always reached from the entities."""
        if self.chance(SELECTED) or len(self.kb.members(type_)) > LARGE:
            return tuple(act(name, node, relation, type_) for name, node, relation in operands)
        filters = (act(_FILTERS[name], (relation ^ 1,), "=", node) for name, node, relation in operands)
        return act("All", type_), *filters

    def _link(self, source: int, hop: Hop, x: str, nay: str = "") -> Clause:
        back = Hop(hop.relation ^ 1, self.draw.type_of(source))
        return self.say.link(hop.type, back, x, is_name=True, nay=nay)

    def _asked(self, things: Things, count: bool, share: float = 0.6) -> Worded:
        if count:
            return self.ask.how_many(things, share), (*things.steps, act("Count"))
        return self.ask.which(things, share), things.steps

    def _listed(self, sources: list[int], hop: Hop, conjunction: str) -> str:
        """Where nothing can have two of them, "and" is a union too."""
        if len(sources) == 1:
            return self.say.introduced(sources[0])
        either = self.any("or", "and") if self.draw.is_single(hop.relation ^ 1) else "or"
        return listed([*map(self.say.entity, sources)], conjunction or either)

    def _untyped(self, sources: list[int], hop: Hop, count: bool) -> Worded:
        """ "the owners of Aurora and Vega"."""
        x = self._listed(sources, hop, "and" if self.draw.is_single(hop.relation) else "")
        steps = [
            act("Find", sources[0]),
            *(a for node in sources[1:] for a in (act("Find", node), act("Or"))),
        ]
        steps.append(act("Follow", (hop.relation,), ANY) if count else act("Show", (hop.relation,)))
        if self.chance(SELECTED):
            steps = [
                act("Union" if at else "Select", node, hop.relation, ANY) for at, node in enumerate(sources)
            ]
        if not count:
            return self.ask.hop_from(x, len(sources) > 1 and " or " not in x, hop), tuple(steps)
        need((noun := self.say.noun(hop.relation)) and not sources[1:] and hop.relation not in self.say.joins)
        asked = self.say.request(f"the number of {plural(noun)} of {x}", False)
        return self.any(asked, *[f"how many {plural(noun)} does {x} have?"] * 2), (*steps, act("Count"))

    def simple(self, count: bool = False) -> Worded:
        source, hop, target = self.draw.edge()
        more = 0 if self.chance(0.85) else self.any(1, 1, 1, 2, 2, 3, self.draw.random.randint(4, 9))
        sources = list(dict.fromkeys([source, *(self.draw.source(hop.relation) for _ in range(more))]))
        is_single, is_role = self.draw.is_single(hop.relation), bool(self.say.noun(hop.relation))
        need(not count or not is_single or self.chance(0.1))
        if self.chance(
            (0.6 if count and not is_role else 0.9) if hop.type == ANY else 0.6 if is_role else 0.2
        ):
            return self._untyped(sources, hop, count)
        x = self._listed(sources, hop, "or" * count)
        clause, many = (
            self._link(source, hop, x),
            count or bool(more) or self.chance(0.1 if is_single else 0.9),
        )
        steps = self._set(
            [("Union" if at else "Select", n, hop.relation) for at, n in enumerate(sources)], hop.type
        )
        things = Things(steps, target, hop.type, self.say.type(hop.type, many), many, (clause,))
        if clause.before and many and not more and self.chance(0.4):
            if not count and self.chance(0.4):
                return self.say.request(f"{x}'s {things.head}", True), steps
            things = things._replace(head=f"{x} {things.head}", clauses=())
        return self._asked(things, count)

    def logical(self, count: bool = False) -> Worded:
        first, hop, target = self.draw.edge()
        name, x = self.any("Union", "Inter", "Inter", "Diff"), self.say.entity(first)
        if self.chance(0.5):
            relation = hop.relation
            is_near = name == "Inter" or (name == "Diff" and self.chance(0.6))
            shared = target if name == "Inter" else self.draw.step(first, relation)[1]
            second = self.draw.step(shared, relation ^ 1)[1] if is_near else self.draw.peer(first, relation)
            need(name == "Union" or not self.draw.is_single(relation ^ 1))
            both = self.any(*_JOINED[name]).format(x, self.say.entity(second))
            clauses: tuple[Clause, ...] = (self._link(first, hop, both),)
            need(name != "Diff" or not clauses[0].subject)
            clauses = (clauses[0]._replace(subjects=name == "Inter"),)
        else:
            other = (
                target if name == "Inter" or self.chance(0.4) else self.draw.peer(target, hop.relation ^ 1)
            )
            back, second = self.draw.onward(other)
            relation, nay = back.relation ^ 1, self.say.nay() * (name == "Diff")
            need(relation != hop.relation)
            one, two = (
                self._link(first, hop, x),
                self._link(second, Hop(relation, hop.type), self.say.entity(second), nay),
            )
            need(name != "Union" or not (one.subject or two.subject))
            clauses = (one._replace(other=two),) if name == "Union" else (one, two)
        need(second != first)
        steps = self._set([("Select", first, hop.relation), (name, second, relation)], hop.type)
        return self._asked(
            Things(steps, target, hop.type, self.say.type(hop.type, True), True, clauses), count
        )

    def _distinct(self, one: int, other: int) -> bool:
        """Whether both are types, and neither includes the other."""
        pairs = ((one, other), (other, one))
        return ANY not in (one, other) and not any(
            self.kb.has_type(self.kb.members(a)[:50], b).all() for a, b in pairs
        )

    def _two(self, one: int, other: int) -> str:
        return f"{self.say.type(one, True)} {self.any('and', 'or')} {self.say.type(other, True)}"

    def two_types(self, count: bool = False) -> Worded:
        source, hop, target = self.draw.edge()
        second, _ = self.draw.step(source, hop.relation)
        need(self._distinct(hop.type, second.type))
        steps = (*self._set([("Select", source, hop.relation)], hop.type), act("Union", source, *second))
        clause = self.say.by_name(hop.relation ^ 1, self.say.entity(source))
        return self._asked(
            Things(steps, target, hop.type, self._two(hop.type, second.type), True, (clause,)), count
        )

    def verification(self) -> Worded:
        """Whether one or two named things are among a set. A plain fact is a Filter on its subject."""
        source, hop, target = self.draw.edge()
        checked = [target if self.chance(0.55) else self.draw.peer(target, hop.relation ^ 1)]
        if self.chance(0.35):
            other = (
                self.draw.step(source, hop.relation)[1]
                if self.chance(0.4)
                else self.draw.source(hop.relation ^ 1)
            )
            checked.insert(self.any(0, 1), other)
        need(len({source, *checked}) > len(checked))
        x, names, many = self.say.entity(source), listed([*map(self.say.entity, checked)]), len(checked) > 1
        clause, type_ = self._link(source, hop, x), ANY
        is_role = (
            not hop.relation & 1
            and self.say.name(hop.relation).form == NOUN
            and hop.relation not in self.say.joins
        )
        if is_role:
            noun = self.say.noun(hop.relation)
            role = f"{plural(noun)} of {x}" if many else self.say.of(noun, x)
            role = role if many or self.draw.is_single(hop.relation) else f"a {noun} of {x}"
            text = f"{'are' if many else 'is'} {names} {role}?"
        elif hop.type != ANY and self.chance(0.3):
            among = self.any("among the", "" if many else "one of the")
            things = f"{self.say.type(hop.type, True)} {clause.following(True)}"
            text, type_ = f"{'are' if many else 'is'} {names} {among} {things}?", hop.type
        elif many:
            text = clause.about(names, many)
        else:
            subject, relation, end = (
                (source, hop.relation, checked[0])
                if clause.subject
                else (checked[0], hop.relation ^ 1, source)
            )
            return clause.about(names), (
                act("Find", subject),
                act("Filter", (relation,), "=", end),
                act("Any"),
            )
        return text, (act("Select", source, hop.relation, type_), *(act("Bool", node) for node in checked))

    def _fanning(self) -> tuple[int, Hop]:
        source, hop, _ = self.draw.edge()
        need(not self.draw.is_single(hop.relation))
        self.draw.afford(len(self.kb.edges(hop.relation)[0]))
        return source, hop

    def _counting(self, source: int, hop: Hop, amount: str, tail: str, many: bool, last: Action) -> Things:
        """The keys that have an amount of neighbours: at times of two types, or by two relations."""
        keys, relation = self.draw.type_of(source), hop.relation
        clause, type_ = self.ask.conditions.counted(keys, hop, amount, tail)
        head, tables = self.say.type(keys, many), [(keys, relation, type_)]
        if not amount.endswith((" 1", " one")) and self.chance(0.5):
            other, same, _ = self.draw.edge(relation)
            rival, second = self.draw.type_of(other), self.draw.onward(source)[0]
            if self._distinct(hop.type, same.type):
                clause = self.say.by_name(
                    relation, f"{amount} {self._two(hop.type, same.type)}", False, xs=True
                )
                clause = clause._replace(verb=clause.verb + tail, after="")
                tables = [(keys, *hop), (keys, *same)]
            elif self._distinct(keys, rival) and many:
                head, tables = self._two(keys, rival), [*tables, (rival, relation, type_)]
            elif self._distinct(hop.type, second.type) and all(
                self.draw.is_only_link(keys, each) and not self.draw.is_single(each.relation)
                for each in (hop, second)
            ):
                clause = Clause(f"have {amount} {self._two(hop.type, second.type)}{tail}")
                tables = [(keys, *hop), (keys, *second)]
        return Things(
            (*(act("SelectAll", *table) for table in tables), last), source, keys, head, many, (clause,)
        )

    def quantitative(self, count: bool = False) -> Worded:
        source, hop = self._fanning()
        if not count and self.chance(0.4):
            most = self.chance(0.6)
            amount, last = self.draw.one(_MOST if most else _FEWEST), act("ArgMax" if most else "ArgMin")
            return self._asked(self._counting(source, hop, amount, "", self.chance(0.4), last), False, 0.95)
        sign = self.any(*_THAN, ">", "~")
        size = max(1 + (sign == "<"), len(self.kb.neighbours(source, hop.relation)) - self.any(0, 0, 1, 2))
        amount, last = self.ask.phrases.how_many(sign, size), act("Compare", sign, float(size))
        return self._asked(self._counting(source, hop, amount, "", True, last), count, 0.95)

    def comparative(self, count: bool = False) -> Worded:
        (source, hop), sign = self._fanning(), self.any(*_THAN, ">", ">", "<", "<", "~")
        amount, than = self.draw.one(_THAN[sign])
        tail = f" {than} {self.say.entity(source)}"
        return self._asked(
            self._counting(source, hop, amount, tail, True, act("Compare", sign, source)), count, 0.8
        )
