"""Words one hop of a program from the names that the KB gives its relations and types."""

from random import Random
from typing import NamedTuple

from metakbqa.data.lexicon import PARTICIPLES, PAST, SYNONYMS
from metakbqa.kb.store import ANY, Store
from metakbqa.kb.text import in_words
from metakbqa.linking.english import plural

_PREPOSITIONS = frozenset("in on at by to for from with of as after through into".split())


class Hop(NamedTuple):
    """The things of a type that a signed relation leads to."""

    relation: int
    type: int


class Name(NamedTuple):
    """A relation's name as a noun (capital), verb (flow through) or complement of "be" (located in)."""

    form: str
    text: str


def read_name(label: str, is_label: bool) -> list[Name]:
    words = in_words(label).split()
    if len(words) > 1 and words[0] in ("has", "have", "is", "was"):
        words = words[1:]
    text, first = " ".join(words), words[0] if words else ""
    inflected = first.endswith("s") and not first.endswith(("ss", "us", "is")) and first not in _PREPOSITIONS
    base = (
        first[:-3] + "y"
        if first.endswith("ies") and len(first) > 4
        else first[:-2]
        if first.endswith(("ches", "shes", "sses", "xes"))
        else first[:-1]
    )
    verb = Name("verb", " ".join([base, *words[1:]]))
    if words[-1:] and words[-1] in _PREPOSITIONS:
        return [verb if inflected else Name("complement", text)]
    if len(words) == 1 and inflected:
        return [verb, Name("noun", base)] if is_label or base.endswith("r") else [verb]
    if len(words) == 1 and first.endswith("ed") and len(first) > 5:
        return [Name("verb", text)]
    return [Name("noun", " ".join(words[1:]) if first in _PREPOSITIONS and len(words) > 1 else text or label)]


def inflect(verb: str, ending: str) -> str:
    head, _, tail = verb.partition(" ")
    if head.endswith("ed") and len(head) > 5:
        head = head if ending != "ing" else f"that {head}"
    elif ending == "s":
        head = plural(head)
    elif ending == "ed" and head in PARTICIPLES:
        head = PARTICIPLES[head]
    else:
        head = (
            head[:-2] + "y" if head.endswith("ie") and ending == "ing" else head.removesuffix("e")
        ) + ending
    return f"{head} {tail}".strip()


def _infinitive(past: str) -> str:
    irregular = {PAST.get(participle, participle): verb for verb, participle in PARTICIPLES.items()}
    return irregular.get(past) or past.removesuffix(
        "d" if past.endswith(("ced", "sed", "ated", "ged", "med", "ved")) else "ed"
    )


class Phrasing:
    def __init__(self, kb: Store, random: Random) -> None:
        self.kb, self.random = kb, random
        self._names: dict[int, list[Name]] = {}

    def any(self, *choices: str) -> str:
        return self.random.choice(choices)

    def _spelling(self, node: int) -> str:
        """The label, or at times another name in the label's language."""
        names = self.kb.names(node)
        others = [name.text for name in names if name.language == names[0].language]
        return self.random.choice(others) if others and self.random.random() < 0.4 else self.kb.label(node)

    def entity(self, node: int) -> str:
        return "the " * (self.random.random() < 0.06) + self._spelling(node)

    def type(self, type_: int, many: bool) -> str:
        noun = self.any("thing", "one") if type_ == ANY else in_words(self._spelling(type_))
        return plural(noun) if many else noun

    def names(self, relation: int) -> list[Name]:
        if relation >> 1 not in self._names:
            kb = self.kb
            node = kb.relation_node(relation)
            labels = [
                in_words(kb.label(node)),
                *(in_words(n.text) for n in kb.names(node)[1:] if n.language == kb.names(node)[0].language),
            ]
            labels += [
                word
                for group in SYNONYMS
                if labels[0].removeprefix("has ") in group
                for word in group
                if word not in labels
            ]
            self._names[relation >> 1] = [
                name for label in [labels[0], *labels] for name in read_name(label, label == labels[0])
            ]
        return self._names[relation >> 1]

    def name(self, relation: int, form: str) -> Name | None:
        names = [name for name in self.names(relation) if name.form == form]
        return self.random.choice(names) if names else None

    def some_name(self, relation: int) -> Name:
        return self.random.choice(self.names(relation))

    def _active(self, name: Name) -> str | None:
        """ "written by" as "wrote"."""
        word = name.text.removesuffix(" by")
        return PAST.get(word, word) if word != name.text and self.random.random() < 0.6 else None

    def predicate(self, relation: int, x: str, many: bool, negated: bool = False, asking: bool = True) -> str:
        """What follows "which countries" or, if not `asking`, "the countries that"."""
        name = self.some_name(relation)
        text, be, does = name.text, "are" if many else "is", "do" if many else "does"
        nay = self.any(" not", "n't") * negated
        if relation & 1:
            if name.form == "complement":
                active = self._active(name)
                return (
                    f"did {x} {_infinitive(active)}"
                    if asking and active and not negated
                    else f"{be}{nay} {text} {x}"
                )
            if name.form == "noun":
                if not asking and not negated and self.random.random() < 0.2:
                    return f"have {x} for a {text}"
                text, x = (
                    "have",
                    self.any(
                        f"{x} as {'their' if many else 'its'} {text}",
                        f"{x} as a {text}",
                        f"the {text} {x}",
                        f"{x} as {text}",
                    ),
                )
                return f"{does}{nay} have {x}" if negated else f"{'have' if many else 'has'} {x}"
            return f"{does}{nay} {text} {x}" if negated else f"{text if many else inflect(text, 's')} {x}"
        if name.form == "noun":
            noun = f"{'a' if negated else 'the'} {plural(text) if many else text}"
            return f"{be}{nay} {noun} {self.any('of', 'of', 'of', 'in', 'for')} {x}"
        nay = " not" * negated
        if name.form == "complement":
            active = self._active(name)
            return (
                f"{active} {x}"
                if active and not negated
                else f"is {x}{nay} {text}"
                if asking
                else f"{x} is{nay} {text}"
            )
        if " " not in text and self.random.random() < 0.4:
            return f"{be}{nay} {inflect(text, 'ed')} {self.any('in', 'by')} {x}"
        if asking and not negated and self.random.random() < 0.2:
            return f"do {self.any('they', 'people', 'you')} {text} in {x}"
        return (
            f"does {x}{nay} {text}"
            if asking
            else f"{x} does not {text}"
            if negated
            else f"{x} {inflect(text, 's')}"
        )

    def phrase(
        self, hop: Hop, x: str, many: bool, adjective: str = "", plain_link: bool = False
    ) -> tuple[str, int]:
        """A noun phrase, and the type that it names, which is `*` if it names none.

        With `plain_link` the types alone say which relation is meant, as in "European countries".
        """
        name, adjective = self.some_name(hop.relation), adjective and adjective + " "
        things = adjective + self.type(hop.type, many)
        if plain_link and hop.type != ANY and self.random.random() < 0.45:
            bare = x.removeprefix("the ")
            return self.any(
                f"the {things} in {x}",
                f"the {things} of {x}",
                f"the {adjective}{bare} {things.removeprefix(adjective)}",
                f"{x}'s {things}",
            ), hop.type
        if name.form == "noun" and not hop.relation & 1:
            noun = adjective + (plural(name.text) if many else name.text)
            return self.any(
                f"the {noun} of {x}",
                f"the {noun} of {x}",
                f"the {noun} {self.any('of', 'in')} {x}",
                *[f"{x}'s {noun}"] * 2 * (len(x.split()) < 4),
            ), ANY
        if hop.relation & 1 and self.random.random() < 0.6:
            if name.form == "noun":
                link = self.any(
                    f"with the {name.text} {x}",
                    f"whose {name.text} is {x}",
                    f"with {x} as {name.text}",
                    f"where {x} is the {name.text}",
                )
            else:
                link = f"{inflect(name.text, 'ing') if name.form == 'verb' else name.text} {x}"
                if name.form == "verb" and " " not in name.text + x and self.random.random() < 0.2:
                    return (
                        f"the {adjective}{x}-{inflect(name.text, 'ing')} {things.removeprefix(adjective)}",
                        hop.type,
                    )
            return f"the {things} {link}", hop.type
        return (
            f"the {things} {self.any('that', 'that', 'which')} "
            + self.predicate(hop.relation, x, many, asking=False),
            hop.type,
        )

    def request(self, phrase: str, many: bool) -> str:
        """A question or order that asks for a noun phrase."""
        be, bare = "are" if many else "is", phrase.removeprefix("the ")
        asked = (
            [f"what {be} {phrase}?"] * 4
            + [f"what's {phrase}?"] * 3 * (not many)
            + [f"{self.any('which', 'who')} {be} {phrase}?", f"what {be} {phrase} called?"]
        )
        orders = [
            self.any("name", "list", "show me", "give me", "tell me", "find")
            + f" {self.any('', '', 'all ' * many)}{phrase}.",
            f"{bare}?",
        ]
        return self.any(
            *asked,
            *orders,
            *orders,
            *[f"what are {self.any('some', 'all')} {bare}?"] * (many and bare != phrase),
        )

    def statement(self, relation: int, subject: str, target: str, many: bool = False) -> str:
        """Asks whether the forward relation holds. With `many`, the target lists several."""
        name = self.some_name(relation)
        if name.form == "noun":
            be = "are" if many else "is"
            return self.any(
                f"{be} {target} {self.any('the', 'a', 'an')} {name.text} {self.any('of', 'in')} {subject}?",
                f"{be} {target} {subject}'s {name.text}?",
                f"does {subject} have {target} as its {name.text}?",
                f"is the {name.text} of {subject} {target}?",
            )
        if name.form == "complement":
            active = self._active(name)
            return (
                f"did {target} {_infinitive(active)} {subject}?"
                if active
                else f"{self.any('is', 'is', 'was')} {subject} {name.text} {target}?"
            )
        passive = [
            f"is {target} {inflect(name.text, 'ed')} {self.any('in', 'by')} {subject}?",
            f"do {self.any('they', 'people')} {name.text} {target} in {subject}?",
        ]
        return self.any(*[f"does {subject} {name.text} {target}?"] * 4, *passive * (" " not in name.text))
