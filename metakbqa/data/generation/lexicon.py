"""Graded adjectives for the commonest measures, and irregular verbs. It is model-written, and names no KB."""

from typing import NamedTuple


class Measure(NamedTuple):
    """Adjectives as (plain, comparative, superlative), for more and for less of an attribute."""

    nouns: tuple[str, ...]  # a type's first attribute with one of these words owns the adjectives
    more: tuple[tuple[str, str, str], ...]
    less: tuple[tuple[str, str, str], ...]


def _graded(*adjectives: str) -> tuple[tuple[str, str, str], ...]:
    """One marked + takes "more" and "most", and one marked - takes "less" and "least"."""
    forms = []
    for word in adjectives:
        root = {"big": "bigg", "hot": "hott", "heavy": "heavi", "early": "earli"}.get(
            word, word.removesuffix("e")
        )
        if word[0] in "+-":
            more, most = ("more", "most") if word[0] == "+" else ("less", "least")
            forms.append((word[1:], f"{more} {word[1:]}", f"{most} {word[1:]}"))
        else:
            forms.append((word, f"{root}er", f"{root}est"))
    return tuple(forms)


MEASURES = (
    Measure(
        ("area", "size", "radius", "diameter", "population", "capacity", "mass"),
        _graded("large", "big"),
        _graded("small"),
    ),
    Measure(("population",), _graded("+populous", "+populated"), _graded("-populous", "-populated")),
    Measure(("height",), _graded("tall"), _graded("short")),
    Measure(("elevation", "altitude"), _graded("high"), _graded("low")),
    Measure(("length", "duration", "runtime", "pages"), _graded("long"), _graded("short")),
    Measure(("weight", "mass"), _graded("heavy"), _graded("light")),
    Measure(
        ("price", "cost", "fee", "fare", "rent"),
        _graded("+expensive"),
        _graded("cheap", "cheap", "-expensive"),
    ),
    Measure(("depth",), _graded("deep"), _graded("shallow")),
    Measure(("speed",), _graded("fast"), _graded("slow")),
    Measure(("width",), _graded("wide"), _graded("narrow")),
    Measure(("distance",), _graded("long"), _graded("short")),
    Measure(("temperature",), _graded("hot", "warm"), _graded("cold", "cool")),
    Measure(("wealth", "worth"), _graded("rich"), _graded("poor")),
    Measure(("popularity",), _graded("+popular"), _graded("-popular")),
    Measure(("age",), _graded("old"), _graded("young")),
)
RECENCY = Measure((), _graded("new", "late", "+recent"), _graded("old", "early"))
AGE = Measure((), _graded("young"), _graded("old"))  # by a date of birth
# What a thing can be "in". Other things are "of" or "for" one another.
PLACES = frozenset(
    "city town village country state province county region district continent area zone location place port "
    "room building department team club group category genre league company school class party".split()
)
PEOPLE = frozenset(
    "person human people employee student teacher customer member player author artist user patient".split()
)
PARTICIPLES = {
    "speak": "spoken",
    "write": "written",
    "make": "made",
    "hold": "held",
    "know": "known",
    "sing": "sung",
    "teach": "taught",
    "build": "built",
    "lead": "led",
    "win": "won",
    "sell": "sold",
    "buy": "bought",
    "pay": "paid",
    "send": "sent",
    "take": "taken",
    "give": "given",
    "grow": "grown",
    "keep": "kept",
    "bear": "born",
    "run": "run",
}
PAST = {
    "written": "wrote",
    "spoken": "spoke",
    "sung": "sang",
    "taken": "took",
    "given": "gave",
    "grown": "grew",
}
