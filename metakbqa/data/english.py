"""The little English that linking and the generator need: plurals, lemmas and numbers in words."""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache

from metakbqa.kb.values import DAY, read_number

FUNCTION_WORDS = frozenset(
    "a an the of in on at by to for from with as and or is are was were be been has have had do does did "
    "that which who what it its this these those s".split()
)
_IRREGULAR = {
    "person": "people",
    "child": "children",
    "man": "men",
    "woman": "women",
    "foot": "feet",
    "mouse": "mice",
    "tooth": "teeth",
    "goose": "geese",
}
_SMALL = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_UNITS = {word: number for number, word in enumerate(_SMALL)} | {
    word: 20 + 10 * at for at, word in enumerate(_TENS)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_ORDINALS = {
    word: number
    for number, word in enumerate(
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split(), 1
    )
} | {f"{word}th": number for number, word in enumerate(_SMALL) if number > 12}
ORDINAL = "|".join(_ORDINALS)
_TIMES = {"once": 1, "single": 1, "twice": 2, "thrice": 3}
_OTHER_NUMBER = re.compile(rf"\b(?:\d+(?:st|nd|rd|th)|{ORDINAL}|{'|'.join(_TIMES)})\b", re.IGNORECASE)
_SUFFIXES = {"k": 1e3, "m": 1e6, "bn": 1e9}
_UNIT, _SCALE = (rf"(?:{'|'.join(words)})\b" for words in (_UNITS, _SCALES))
_DIGITS = r"(?:(?<!\S)-)?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_NUMBER = re.compile(
    rf"(?<![\w.])(?:(?P<day>{DAY})|{_DIGITS}(?:(?:k|m|bn)\b|(?!\d|st\b|nd\b|rd\b|th\b))(?: {_SCALE})*"
    rf"|(?:{_UNIT}|(?:half )?an? {_SCALE})(?:[ -](?:{_UNIT}|{_SCALE})|(?<=dred|sand) and {_UNIT})*)",
    re.IGNORECASE,
)


@lru_cache(1 << 18)
def code(text: str) -> int:
    """A hash that is the same in every process, from 1 to 2**31 - 1."""
    return zlib.crc32(text.encode(errors="replace")) >> 1 or 1


def plural(label: str) -> str:
    head, link, tail = (*re.split(r"( (?:of|in|for) )", label, maxsplit=1), "", "")[:3]
    first, _, word = head.rpartition(" ")
    if word in _IRREGULAR:
        word = _IRREGULAR[word]
    elif re.search("[^aeiou]y$", word):
        word = word[:-1] + "ies"
    elif re.search("(ss|us|x|z|ch|sh)$", word):
        word += "es"
    elif not word.endswith("s"):
        word += "s"
    return f"{first} {word}".strip() + link + tail


@lru_cache(1 << 18)
def lemma(word: str) -> str:
    """The dictionary form of a folded word."""
    from simplemma import lemmatize

    return lemmatize(word, "en").lower() if word.isalpha() and word not in FUNCTION_WORDS else word


def ordinal(text: str) -> float:
    return float((_ORDINALS | _TIMES).get(text.lower()) or re.sub(r"\D", "", text))


def number_word(number: int) -> str:
    return _SMALL[number] if 0 <= number < len(_SMALL) else str(number)


def _quantity(text: str) -> float:
    if (plain := read_number(text.replace(",", ""))) is not None:
        return plain
    total = current = 0.0
    for part in re.findall(r"-?[\d.]+|[a-z]+", re.sub(r"(?<=[a-z])-", " ", text.lower().replace(",", ""))):
        scale = _SCALES.get(part) or _SUFFIXES.get(part)
        if scale is None:
            current += 0.5 if part == "half" else float(_UNITS.get(part, 0) if part.isalpha() else part)
        elif scale < 1000:
            current = (current or 1) * scale
        else:
            total, current = total + (current or 1) * scale, 0
    return round(total + current, 9)


def constants(text: str) -> Iterator[tuple[int, int, float | str]]:
    """Where each number or ISO date starts and ends, and its value."""
    for match in _NUMBER.finditer(text):
        if len(match[0]) < 100:
            yield match.start(), match.end(), match["day"] or _quantity(match[0])
            if match[0][-1] == "m" and match[0][-2].isdigit():  # metres, as often as millions
                yield match.start(), match.end(), _quantity(match[0][:-1])
    for match in _OTHER_NUMBER.finditer(text):
        yield match.start(), match.end(), ordinal(match[0][-20:])
