"""Everyday English for the commonest relations and measures. It is model-written, and names no KB."""

from typing import NamedTuple


class Measure(NamedTuple):
    """Adjectives as (plain, comparative, superlative), for more and for less of an attribute."""

    nouns: tuple[str, ...]  # a type's first attribute with one of these words owns the adjectives
    more: tuple[tuple[str, str, str], ...]
    less: tuple[tuple[str, str, str], ...]


def _graded(*adjectives: str) -> tuple[tuple[str, str, str], ...]:
    forms = []
    for word in adjectives:
        root = {"big": "bigg", "heavy": "heavi", "early": "earli"}.get(word, word.removesuffix("e"))
        if word.startswith("-"):
            forms.append((word[1:], f"less {word[1:]}", f"least {word[1:]}"))
        else:
            forms.append(
                (word, f"more {word}", f"most {word}") if len(word) > 5 else (word, f"{root}er", f"{root}est")
            )
    return tuple(forms)


MEASURES = (
    Measure(
        ("area", "size", "radius", "diameter", "population", "capacity", "mass"),
        _graded("large", "big"),
        _graded("small"),
    ),
    Measure(("population",), _graded("populous", "populated"), _graded("-populous", "-populated")),
    Measure(("height", "elevation", "altitude"), _graded("tall", "high"), _graded("short", "low")),
    Measure(("length", "duration", "runtime", "pages"), _graded("long"), _graded("short")),
    Measure(("weight", "mass"), _graded("heavy", "massive"), _graded("light")),
    Measure(("price", "cost"), _graded("expensive"), _graded("cheap")),
    Measure(("depth",), _graded("deep"), _graded("-deep")),
    Measure(("speed",), _graded("fast"), _graded("slow")),
    Measure(("age",), _graded("old"), _graded("young")),
)
RECENCY = Measure((), _graded("new", "late", "recent", "young"), _graded("old", "early"))
UNITS = {
    "population": ("people", "inhabitants", "residents"),
    "area": ("square kilometres", "square kilometers", "square km", "km2"),
}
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
}
PAST = {"written": "wrote", "spoken": "spoke", "sung": "sang"}
SYNONYMS = (
    ("author", "writer", "written by"),
    ("director", "directed by"),
    ("composer", "composed by"),
    ("founder", "founded by"),
    ("creator", "created by", "made by"),
    ("publisher", "published by"),
    ("producer", "produced by"),
    ("developer", "developed by"),
    ("discoverer", "discovered by"),
    ("inventor", "invented by"),
    ("manufacturer", "maker", "made by"),
    ("owner", "owned by", "belongs to"),
    ("manager", "managed by", "boss", "reports to"),
    ("employer", "works for", "works at", "employed by"),
    ("spouse", "married to"),
    ("place of birth", "birth place", "birthplace", "born in"),
    ("place of death", "death place", "died in"),
    ("date of birth", "birth date", "born on"),
    ("nationality", "country of citizenship", "citizen of", "comes from"),
    ("location", "located in", "in"),
    ("cast member", "actor", "starred actors", "stars"),
    ("release year", "release date", "released in"),
    ("publication year", "publication date", "published in"),
)
