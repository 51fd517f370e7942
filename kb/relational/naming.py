"""The words in the names of tables and columns, and which columns name a row."""

import re
from functools import lru_cache

from metakbqa.kb.relational.frames import Frame, Reference
from metakbqa.kb.text import WORD

KEY_WORDS = ("id", "uuid", "guid", "code", "key", "no", "nr", "num", "number")
_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_TABLE_PREFIXES = ("ref", "tbl", "dim", "fact", "all")
_FIRST = ("firstname", "fname", "givenname", "forename", "personalname", "namefirst")
_LAST = ("lastname", "lname", "surname", "familyname", "namelast")
_WHOLE = ("name", "fullname", "title", "displayname", "officialname", "shortname")
_PLURALS = {"people": "person", "children": "child", "men": "man", "women": "woman"}
Terms = tuple[str, ...]


def words(name: str) -> list[str]:
    return [word.lower() for part in WORD.findall(name) for word in _BREAK.split(part)]


def label_of(name: str) -> str:
    return " ".join(words(name)) or name


def _stem(word: str) -> str:
    """Equal for a singular and its plural: `cours` for course and courses, `movy` for movie and movies."""
    word = re.sub(r"(?<=.[^su])s$", "", _PLURALS.get(word, word))
    return word if word in KEY_WORDS else re.sub(r"(?<=...)e$", "", re.sub("(?<=..)ie$", "y", word))


@lru_cache(1 << 14)
def terms(name: str) -> Terms:
    """The stems of a name's words. `custid` and `deptno` have two."""
    found = words(name)
    if found and (glued := re.fullmatch("(.+?)(id|no|num|code)", found[-1])) and found[-1] not in KEY_WORDS:
        found[-1:] = glued.groups()
    return tuple(map(_stem, found))


@lru_cache(1 << 14)
def subject(column: str) -> Terms:
    """What a column's name is about: `customer` for `customer_id`, `id_customer` and `customer_no_2`."""
    return tuple(term for term in terms(column) if term not in (*KEY_WORDS, "fk") and not term.isdigit())


@lru_cache(1 << 14)
def is_id(column: str) -> bool:
    own = [term for term in terms(column) if not term.isdigit()]
    return bool(own) and (own[-1] in KEY_WORDS or own[0] in ("id", "fk"))


def is_plural(column: str) -> bool:
    return any(re.search("[^su]s$", word) for word in words(column)[-1:])


def _abbreviates(short: str, full: str) -> bool:
    """Whether `short` starts as `full` does, and has only its letters, in order: dept and department."""
    letters = iter(full)
    return short[:1] == full[:1] and all(letter in letters for letter in short)


@lru_cache(1 << 14)
def table_terms(table: str) -> Terms:
    return tuple(term for term in subject(table) if term not in _TABLE_PREFIXES) or terms(table)


def affinity(about: Terms, table: str) -> float:
    """How surely the terms stand for the table's name, from 0 to 1."""
    own, short = table_terms(table), "".join(about)
    if not about or not own:
        return 0
    if short in ("".join(own), "".join(subject(table))):
        return 1
    spread = 0.01 * len(own)  # of two tables that fit alike, the one with the shorter name is meant
    for start in range(len(own) - 1, -1, -1):
        fits = [term for term in own[start:] if term]
        if len(about) == len(fits) and all(map(_abbreviates, about, fits)):
            return (0.8 if list(about) == fits else 0.7 if len(short) > 1 or not start else 0.5) - spread
    if set(about) <= set(own):
        return 0.6 - spread
    return 0.5 - spread if any(_abbreviates(short, "".join(own[at:])) for at in range(len(own))) else 0


def reference_label(reference: Reference) -> str:
    """The column's words less their "id", or else the words of the table that it leads to."""
    name, own = reference.columns[0], words(reference.columns[0])
    if len(reference.columns) > 1 or (
        own and own[-1] != "id" and terms(name)[1:] == ("id",) and affinity(subject(name), reference.table)
    ):
        return label_of(reference.table)
    return " ".join(word for word in own if word != "id") or label_of(reference.table)


def label_columns(frame: Frame) -> tuple[str, ...]:
    """The name or title column, or those of a first and a last name."""
    linked = {reference.columns[0] for reference in frame.references if len(reference.columns) == 1}
    usable = [name for name, column in frame.columns.items() if name not in linked and column.filled]
    keys = {"".join(subject(name)) for name in frame.key or () if name not in linked}

    def find(endings: tuple[str, ...], prefixed: bool = True) -> tuple[str, ...]:
        for ending in endings:
            for name in usable:
                if (spelled := "".join(words(name))).endswith(ending):
                    prefix = _stem(spelled.removesuffix(ending))
                    about = subject(name)[: -1 if words(name)[-1] == ending else -2] or (prefix,)
                    if not prefix or (prefixed and (prefix in keys or affinity(about, frame.name) > 0.6)):
                        return (name,)
        return ()

    first, last, whole = find(_FIRST), find(_LAST), find(_WHOLE[:2], prefixed=False)
    if last and bool(first) != bool(whole) and (first or words(whole[0]) == ["name"]):
        return (first or whole) + last
    return whole or find(_WHOLE) or last or first
