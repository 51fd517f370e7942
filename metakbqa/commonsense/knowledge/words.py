"""Lemmas and chunks: the forms in which texts and concepts are compared."""

import re
from functools import lru_cache
from itertools import groupby

from simplemma import lemmatize

from metakbqa.data.english import FUNCTION_WORDS
from metakbqa.kb.text import WORD, fold

LONGEST = 6  # words of a phrase
_DETERMINERS = frozenset("a an the s my your his her its our their".split())
_EMPTY = FUNCTION_WORDS | frozenset(
    "i me we you he him she they them there here not no t if so but then than when where why how whom "
    "can could would will should shall may might must some any all very too also into about".split()
)
_SENTENCE_END = re.compile(r"""(?<!\bMr\.)(?<!\bMrs\.)(?<!\b[DS][rt]\.)(?<=[.!?])["'”’]? (?=["'“‘]?[A-Z])""")
Phrase = tuple[str, ...]


@lru_cache(1 << 18)
def _lemma(word: str) -> str:
    return "" if word.lower() in _DETERMINERS else lemmatize(fold(word) or word, "en").lower()


def lemmas(text: str) -> Phrase:
    """Without articles and possessives: "Reading a book" is `read book`."""
    return tuple(filter(None, map(_lemma, WORD.findall(text))))


def lemma_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `lemmas` stands in the text."""
    return [match.span() for match in WORD.finditer(text) if _lemma(match[0])]


def content(words: Phrase) -> list[str]:
    return [word for word in words if word not in _EMPTY]


def phrases(words: Phrase) -> list[tuple[int, int]]:
    """The start and end of every short run of lemmas that says something."""
    return [
        (start, end)
        for start in range(len(words))
        for end in range(start + 1, min(start + LONGEST, len(words)) + 1)
        if not _EMPTY.issuperset(words[start:end])
    ]


def chunks(text: str) -> list[Phrase]:
    """The runs between function words, which stand in for a parser's noun and verb chunks."""
    return [tuple(run) for empty, run in groupby(lemmas(text), _EMPTY.__contains__) if not empty]


def sentences_of(text: str) -> list[str]:
    found = (sentence.strip('"“” ') for sentence in _SENTENCE_END.split(" ".join(text.split())))
    return [sentence for sentence in found if WORD.search(sentence)]
