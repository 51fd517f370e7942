"""The words in the names of tables and columns, and which columns name a row."""

import re

from metakbqa.kb.relational.frames import Frame, Reference
from metakbqa.kb.text import WORD

_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_FIRST = ("firstname", "fname", "givenname", "forename", "personalname", "namefirst")
_LAST = ("lastname", "lname", "surname", "familyname", "namelast")


def words(name: str) -> list[str]:
    return [word.lower() for part in WORD.findall(name) for word in _BREAK.split(part)]


def label_of(name: str) -> str:
    return " ".join(words(name)) or name


def reference_label(reference: Reference) -> str:
    """The column's words less their "id", or else the words of the table that it leads to."""
    own = words(reference.columns[0]) if len(reference.columns) == 1 else []
    if own and own[-1].endswith("id") and abbreviates(own[-1][:-2], stem(reference.table)):
        own = own[:-1] + words(reference.table)
    return " ".join(word for word in own if word != "id") or label_of(reference.table)


def singular(word: str) -> str:
    return re.sub(r"(?<=[^s]{2})s$|(?<=.[sx])es$|(?<=[cs]h)es$", "", re.sub(r"(?<=..)ies$", "y", word))


def stem(name: str) -> str:
    """Equal for `OrderItems`, `order_item` and `ORDERITEM`."""
    return "".join(map(singular, words(name)))


def abbreviates(short: str, full: str) -> bool:
    """Whether `short` starts as `full` does, and has only its letters, in order: dept and department."""
    letters = iter(full)
    return short[:1] == full[:1] and all(letter in letters for letter in short)


def label_columns(frame: Frame) -> tuple[str, ...]:
    """The name or title column, or those of a first and a last name."""
    linked = {reference.columns[0] for reference in frame.references if len(reference.columns) == 1}
    usable = [name for name, column in frame.columns.items() if name not in linked and column.filled]
    table, own = stem(frame.name), [singular(word) for word in words(frame.name)]

    def find(*endings: str, prefixed: bool = True) -> tuple[str, ...]:
        for ending in endings:
            for name in usable:
                prefix = stem(name).removesuffix(ending)
                is_own = prefixed and (prefix in own[-1:] or abbreviates(prefix, table))
                if stem(name).endswith(ending) and (not prefix or is_own):
                    return (name,)
        return ()

    first, last = find(*_FIRST), find(*_LAST)
    whole = find("name", "fullname", prefixed=False)
    if last and (first or whole) and (first or stem(whole[0]) == "name") and not (first and whole):
        return (first or whole) + last
    usable = [name for name in usable if name not in first + last]
    return whole or find("name", "fullname", "title", "displayname", "officialname") or last or first
