"""Reads a relation's label as a part of speech, and inflects it."""

import re
from typing import NamedTuple

from metakbqa.data import english
from metakbqa.data.generation.lexicon import PARTICIPLES, PAST
from metakbqa.kb.text import in_words

NOUN, VERB, COMPLEMENT = "noun", "verb", "complement"
PREPOSITIONS = frozenset(
    "in on at by to for from with of as after before through into about under near against since".split()
)
_IRREGULAR_PAST = {PAST.get(participle, participle): verb for verb, participle in PARTICIPLES.items()}
_SILENT_E = re.compile(
    r"(?:[cvzu]|[^s]s|[^n]g|[^aeiou][aiou][dkmr]|[^eo]at|[^aeiou][ou]t|[^aeo]in|[bcgpt]l|eat)ed$"
)


_PLURAL_NOUN = re.compile(  # in -s, and yet no verb
    r"(?:(?<!pres)(?<!v)(?<!plem)ents|(?<!ment)ions|[^rn]ors|guages|ities|genres|quarters|members"
    r"|^(?:tags|sales|sports|arts|parts|goods|systems))$"
)


class RelationName(NamedTuple):
    """A relation's name as a noun (capital), verb (flow through) or complement of "be" (located in)."""

    form: str
    text: str


def is_participle(word: str) -> bool:
    return word in PARTICIPLES.values() or bool(re.fullmatch(r"\w{2,}[^e]ed|used|died", word))


def is_past(word: str) -> bool:
    return word != "run" and (word in _IRREGULAR_PAST or is_participle(word))


def is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "series", "species", "news", "ics"))


def plural(noun: str) -> str:
    """That of "year built" is "years built", and a label that is no noun stays as it is."""
    head, _, last = noun.rpartition(" ")
    if last == "record":  # the noun of a label such as "enrolled in"
        return f"{noun}s"
    if last in PREPOSITIONS or is_participle(last):
        return f"{english.plural(head)} {last}" if head in ("year", "date") else noun
    return noun if is_plural(noun.partition(" ")[0]) or not last.isalpha() else english.plural(noun)


def singular(noun: str) -> str:
    """Also a verb without its third person's ending."""
    if len(noun) < 4 or not is_plural(noun):
        return noun
    if noun.endswith("ies") and len(noun) > 4 and not noun.endswith("movies"):
        return noun[:-3] + "y"
    return (
        noun[:-2] if noun.endswith(("ches", "shes", "sses", "xes", "tuses", "puses", "goes")) else noun[:-1]
    )


def infinitive(past: str) -> str:
    if past in _IRREGULAR_PAST:
        return _IRREGULAR_PAST[past]
    if re.search(r"([bgmnprt])\1ed$", past):
        return past[:-3]
    return re.sub("(?<=..)i$", "y", past[:-1] if _SILENT_E.search(past) or past == "died" else past[:-2])


def inflect(verb: str, ending: str) -> str:
    head, _, tail = verb.partition(" ")
    if ending == "ing" or (ending == "ed" and head not in PARTICIPLES):
        head = re.sub(r"^([^aeiou]+[aeiou])([bgmnprt])$", r"\1\2\2", head)
    if ending == "s":
        head = {"have": "has", "go": "goes"}.get(head) or english.plural(head)
    elif ending == "ed":
        head = PARTICIPLES.get(head) or re.sub("(?<=[^aeiou])y$", "i", head).removesuffix("e") + "ed"
    else:
        head = re.sub("(?<=[^e])e$", "", re.sub("ie$", "y", head)) + "ing"
    return f"{head} {tail}".strip()


def link_name(label: str, in_table: bool) -> RelationName:
    """A lone word in -s is a verb in a graph (borders), and a noun in a table (credits)."""
    words = in_words(label).split() or [label]
    if len(words) > 1 and words[0] in ("has", "have"):
        return RelationName(NOUN, singular(" ".join(words[1:])))
    if len(words) > 1 and words[0] in ("is", "was", "are", "in"):
        words = words[1:]
    text, first = " ".join(words), words[0]
    inflected = is_plural(first) and first not in PREPOSITIONS
    verb = RelationName(VERB, " ".join([singular(first), *words[1:]]))
    if words[-1] in PREPOSITIONS:
        return verb if inflected else RelationName(COMPLEMENT, text)
    if len(words) == 1 and is_past(first):
        return RelationName(VERB, text)
    if inflected and not in_table and not _PLURAL_NOUN.search(first):
        return verb
    return RelationName(NOUN, singular(text))


def value_name(label: str) -> RelationName:
    """That of an attribute: a noun, unless it is a participle (launched, born in) or a verb (starts at)."""
    words = in_words(label).split() or [label]
    words = words[1:] if len(words) > 1 and words[0] in ("has", "in") else words
    if len(words) == 2 and words[1] in PREPOSITIONS and is_plural(words[0]):
        return RelationName(VERB, f"{singular(words[0])} {words[1]}")
    is_complement = is_participle(words[0]) and len(words) < 3 and PREPOSITIONS.issuperset(words[1:])
    return RelationName(COMPLEMENT if is_complement else NOUN, " ".join(words))
