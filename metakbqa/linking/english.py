"""The little English that linking and the generator need: plurals, stems and numbers in words."""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache

from metakbqa.kb.values import DAY, read_number

FUNCTION_WORDS = frozenset(
    "a an the of in on at by to for from with as and or is are was were be been has have had do does did "
    "that which who what it its this these those s".split()
)
# Words that say nothing about which fact is asked for, so that not knowing one is no reason to decline.
SMALL_TALK = FUNCTION_WORDS | frozenset(
    "i me my we us our you your he him his she her they them their there here one ones any some all "
    "both each every other others another also too not no nor but if so then than when where why "
    "how whose whom whether t d ll m re ve can could would will should shall may might must am "
    "being get gets got give go goes going know like need want say see show tell list name names "
    "named call called find found look think wonder wondering happen happens please thanks thank hi "
    "hey hello ok okay sure curious just really actually exactly roughly about approximately around "
    "currently now today nowadays still usually mainly mostly officially directly altogether "
    "overall total together combined many much more most less least same different kind sort true "
    "right correct main world earth anyone anything something somewhere out up into within inside "
    "across among between over under near only even serve serves act acts consider considered count "
    "counts apart except through throughout along via onto upon amongst".split()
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
_SINGULARS = {many: one for one, many in _IRREGULAR.items()}
_ENDINGS = re.compile(r"(?<=\w{3})(?:iest|ier|est|ing|ed|ers?|ors?|ies|es|ion|s|e|y)$")
_SMALL = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_UNITS = {word: number for number, word in enumerate(_SMALL)} | {
    word: 20 + 10 * at for at, word in enumerate(_TENS)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SUFFIXES = {"k": 1e3, "m": 1e6, "bn": 1e9}
_UNIT, _SCALE = (rf"(?:{'|'.join(words)})\b" for words in (_UNITS, _SCALES))
_DIGITS = r"(?:(?<!\S)-)?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_NUMBER = re.compile(
    rf"(?<![\w.])(?:(?P<day>{DAY})|{_DIGITS}(?:k|m|bn)?\b(?: {_SCALE})*"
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
def numberless(word: str) -> str:
    """A form that a noun's singular and plural share. It need not be a word."""
    word = _SINGULARS.get(word, word)
    if len(word) < 3:
        return word
    word = re.sub("(?<=..)ies?$", "y", re.sub("(?<=us)es?$", "", word))
    word = re.sub("(?<=[^s])s$", "", word)
    if re.search("(?:[sxzho]e|ium|ia|enon|ena)$", word):
        return re.sub("(?<=...)(?:e|um|a|on)$", "", word)
    return word


@lru_cache(1 << 18)
def stem(word: str) -> str:
    """A form that a word's inflections and agent nouns share: directed, directors, directing."""
    root = _ENDINGS.sub("", _ENDINGS.sub("", _SINGULARS.get(word, word)))
    return re.sub(r"(?<=\w\w)(\w)\1$", r"\1", root)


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
