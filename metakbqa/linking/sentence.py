"""A question's words, and where a phrase or a stretch of its text lies among them."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from metakbqa.kb.text import WORD, fold

MAX_TOKENS = 256  # past it, punctuation is left out
_TOKEN = re.compile(rf"{WORD.pattern}|[^\w\s]")
Span = tuple[int, int]


class Sentence:
    """`tokens` has words and punctuation as written. `words` are folded, and lie at `places`."""

    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text)
        found = list(_TOKEN.finditer(self.text))
        found = found if len(found) <= MAX_TOKENS else list(WORD.finditer(self.text))
        self._starts, self._ends = [match.start() for match in found], [match.end() for match in found]
        self.tokens = [match[0] for match in found]
        self.places = [at for at, token in enumerate(self.tokens) if token[0].isalnum()]
        self.words = [fold(self.tokens[at]) for at in self.places]

    def span(self, first: int, last: int) -> Span:
        """The tokens of the words `first:last`."""
        return self.places[first], self.places[last - 1] + 1

    def covering(self, start: int, end: int) -> Span:
        """The tokens of the characters `start:end`."""
        return bisect_right(self._ends, start), bisect_left(self._starts, end)

    def source(self, start: int, end: int) -> str:
        return self.text[self._starts[start] : self._ends[end - 1]] if end > start else ""

    def occurrences(self, phrase: Sequence[str]) -> Iterator[Span]:
        for first, word in enumerate(self.words):
            if phrase and word == phrase[0] and self.words[first : first + len(phrase)] == list(phrase):
                yield self.span(first, first + len(phrase))

    def capitalised(self) -> list[Span]:
        """The runs of capitalised words after the first word."""
        runs: list[Span] = []
        for at in self.places[1:]:
            if self.tokens[at][0].isupper():
                joins = runs and self.tokens[runs[-1][1] : at] in ([], ["-"], ["."], ["of"], ["&"])
                runs.append((runs.pop()[0] if joins else at, at + 1))
        return runs
