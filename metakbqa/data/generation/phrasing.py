"""Words entities, types and single hops from the names that the KB gives them."""

import re
from functools import cache, cached_property

from metakbqa.data.generation.clauses import Clause
from metakbqa.data.generation.lexicon import PAST, PEOPLE, PLACES
from metakbqa.data.generation.names import (
    COMPLEMENT,
    NOUN,
    PREPOSITIONS,
    VERB,
    RelationName,
    inflect,
    is_past,
    link_name,
    plural,
    singular,
    value_name,
)
from metakbqa.data.generation.sampling import Hop, Sampler, need
from metakbqa.kb.store import ANY
from metakbqa.kb.text import in_words
from metakbqa.kb.values import Kind

_ORDERS = ("list", "list", "show", "show me", "give me", "find", "find", "tell me", "return", "get", "I need")


def listed(items: list[str], conjunction: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last


class Phrasing:
    def __init__(self, draw: Sampler) -> None:
        self.draw, self.kb, self.any, self.chance = draw, draw.kb, draw.any, draw.chance
        self.names, self._nouns = cache(self._names), cache(self._type_nouns)

    def _spellings(self, node: int) -> list[str]:
        """The label, and the other names in its language."""
        names = self.kb.names(node)
        return [self.kb.label(node), *(name.text for name in names[1:] if name.language == names[0].language)]

    def entity(self, node: int) -> str:
        need(self.draw.is_named(node))
        return self.draw.one(self._spellings(node)) if self.chance(0.15) else self.kb.label(node)

    def introduced(self, node: int) -> str:
        """A name, at times with its type: "the ship Aurora"."""
        name, type_ = self.entity(node), self.draw.type_of(node)
        if type_ == ANY or self.chance(0.9):
            return name
        return f"the {self.type(type_, False)} {self.any('', '', 'named ', 'called ')}{name}"

    def _type_nouns(self, type_: int) -> list[tuple[str, str]]:
        labels = ["thing", "thing", "item"] if type_ == ANY else [*map(in_words, self._spellings(type_))]
        labels = [f"{n} record" if n.rpartition(" ")[2] in PREPOSITIONS or is_past(n) else n for n in labels]
        return [("person", "people") if n == "people" else (singular(n), plural(n)) for n in labels]

    def type(self, type_: int, many: bool) -> str:
        nouns = self._nouns(type_)
        return (self.draw.one(nouns) if self.chance(0.4) else nouns[0])[many]

    def pronoun(self, type_: int) -> str:
        return "who" if any(noun in PEOPLE for noun, _ in self._nouns(type_)) else "what"

    def _names(self, relation: int) -> list[RelationName]:
        labels = self._spellings(self.kb.relation_node(relation))
        if self.kb.value_kind(relation & ~1) != Kind.ENTITY:
            return [value_name(label) for label in labels]
        return [link_name(label, bool(self.kb.tables)) for label in labels]

    def name(self, relation: int) -> RelationName:
        names = self.names(relation)
        return names[0] if self.chance(0.4) else self.draw.one(names)

    def noun(self, relation: int) -> str:
        """The relation's name as a noun, or nothing if it has none."""
        nouns = [name.text for name in self.names(relation) if name.form == NOUN and not relation & 1]
        return "" if not nouns else nouns[0] if self.chance(0.5) else self.draw.one(nouns)

    def echoes(self, relation: int, type_: int) -> bool:
        """Whether the relation is named after the type, as a foreign key is."""
        name = self.names(relation)[0]
        return name.form == NOUN and type_ != ANY and name.text == self._nouns(type_)[0][0]

    def _is_place(self, type_: int) -> bool:
        return self._nouns(type_)[0][0].rpartition(" ")[2] in PLACES

    def _plain(self, type_: int, hop: Hop, x: str, is_name: bool, xs: bool, nay: str) -> Clause:
        """The types alone say which relation is meant: "ships in Oslo"."""
        relation, is_place = hop.relation, self._is_place(hop.type)
        before = x * (is_name and not nay and x.count(" ") < 2)
        if not relation & 1 and (is_place or self.draw.is_single(relation)):
            links = ("in", "in", "in", "of", "from") if is_place else ("of", "for", "with")
            after = f"{self.draw.one(links)} {x}"
            if is_name and not nay and self.chance(0.3):
                return Clause("have", after, before, subject=x)
            if is_place or self.echoes(relation, hop.type):
                verb = self.any(f"belong to {x}", *[f"be {'in' if is_place else 'for'} {x}"] * 2)
                return Clause(verb, after * (not nay), before, nay=nay)
            return self.by_name(relation, x, is_name, xs, nay)._replace(
                after=after * (not nay), before=before
            )
        if (
            is_name
            and not self.echoes(relation, type_ if relation & 1 else hop.type)
            and relation not in self.joins
        ):
            after = f"{self.any('of', 'for') if relation & 1 else 'with'} {x}" * (not nay)
            return self.by_name(relation, x, nay=nay)._replace(
                after=after, before=before * (not relation & 1)
            )
        if is_name and relation & 1:
            is_whole = self.draw.is_single(relation ^ 1) and self.echoes(relation, type_)
            verb = "be in" if self._is_place(type_) else "belong to" if is_whole else "have"
            return Clause(verb, f"{self.any('of', 'of', 'for')} {x}" * (not nay), subject=x, nay=nay)
        return Clause(f"have {x}", f"{'without' if nay else 'with'} {x}" * self.chance(0.6), before, nay=nay)

    def by_name(self, relation: int, x: str, is_name: bool = True, xs: bool = False, nay: str = "") -> Clause:
        """That a thing leads to x by the relation. x is a name or else a phrase: with `xs`, a plural one."""
        return self._said(self.name(relation), relation, x, is_name, xs, nay)

    def _said(self, name: RelationName, relation: int, x: str, is_name: bool, xs: bool, nay: str) -> Clause:
        form, text = name
        active = text.removesuffix(" by")
        if (
            form == COMPLEMENT
            and is_past(active)
            and " " not in active
            and self.chance(0.7 if relation & 1 else 0.2)
        ):
            form, text, relation = VERB, PAST.get(active, active), relation ^ 1  # "written by" as "wrote"
        short = self.chance(0.55)
        if form == COMPLEMENT and re.fullmatch(r"(?!part |made )\w+(?<!ed) of", text):  # a role: "member of"
            text, short = f"a {text}", False
        if relation & 1:
            if form == NOUN:
                return Clause(f"be {self.any('the', 'the', 'a')} {text} of {x}", nay=nay)
            if form == VERB and " " not in text and not is_past(text) and self.chance(0.3):
                passive = f"{inflect(text, 'ed')} by {x}"
                return Clause(f"be {passive}", passive * (not nay), nay=nay)
            return Clause(text if form == VERB else f"be {text}", subject=x, subjects=xs, nay=nay)
        no = "not " * bool(nay)
        if form == NOUN:
            bare = is_name and not x.startswith(("the ", "both ", "either "))
            verb = self.any(
                f"have {x} as {self.any('', 'the ', 'a ')}{text}", *[f"have the {text} {x}"] * bare
            )
            afters = [
                f"whose {text} is {no}{x}"
                if not xs
                else f"whose {plural(text)} {'do not ' * bool(nay)}include {x}"
            ]
            afters += [f"with {self.any('the ', '')}{text} {x}"] * (bare and not nay)
            return Clause(verb, self.any(*afters, *afters, ""), nay=nay)
        if form == VERB:
            return Clause(
                f"{text} {x}", f"{no}{inflect(text, 'ing')} {x}" * (short and not is_past(text)), nay=nay
            )
        return Clause(f"be {text} {x}", f"{no}{text} {x}" * short, nay=nay)

    def link(
        self, type_: int, hop: Hop, x: str, *, is_name: bool = False, xs: bool = False, nay: str = ""
    ) -> Clause:
        """The same for a thing of a known type, which may leave the relation's name out."""
        relation = hop.relation
        echoes = self.echoes(relation, type_ if relation & 1 else hop.type)
        if echoes and (relation & 1 or not is_name):  # not "the port that is the port of Aurora"
            others = [name for name in self.names(relation) if name.form != NOUN]
            if others and self.chance(0.6):
                return self._said(self.draw.one(others), relation, x, is_name, xs, nay)
            share = 1.0
        else:
            share = 0.9 if relation in self.joins else 0.5 if echoes else 0.2
            share *= self.draw.is_only_link(type_, hop)
        if self.chance(share):
            return self._plain(type_, hop, x, is_name, xs, nay)
        return self.by_name(relation, x, is_name, xs, nay)

    @cached_property
    def joins(self) -> set[int]:
        """The relations that stand for a table of two foreign keys, whose name seldom reads as one."""
        direct = [self.kb.relation(self.kb.find(table.direct)) for table in self.kb.tables if table.direct]
        return {relation + back for relation in direct for back in (0, 1)}

    def nay(self) -> str:
        return self.any(" not", " not", "n't")

    def of(self, noun: str, x: str) -> str:
        """ "the owner of Aurora", or "Aurora's owner"."""
        if x.count(" ") < 2 and not x.startswith(("all ", "each ", "every ")) and self.chance(0.25):
            return f"{x}'{'s' * (not x.endswith('s'))} {noun}"
        return f"the {noun} {self.any('of', 'of', 'of', 'of', 'of', 'for')} {x}"

    def request(self, phrase: str, many: bool, pronoun: str = "what") -> str:
        """A question, an order or a search for a noun phrase."""
        chance, bare = self.draw.random.random(), phrase.removeprefix("the ")
        if chance < 0.42:
            be = " are" if many else self.any(" is", " is", "'s")
            return f"{pronoun}{be} {phrase}?"
        if chance < 0.8:
            if many and bare != phrase and " of " not in phrase[:30] and self.chance(0.4):
                phrase = (
                    phrase
                    if re.match(r"top|bottom|\d|t(wo|hree|en)|f(our|ive)", bare)
                    else self.any(f"all {phrase}", f"all {bare}", bare)
                )
            return f"{self.draw.one(_ORDERS)} {phrase}."
        return self.any(bare, bare, bare, f"{bare}?", phrase)
