"""The numbers, dates, hours and texts that a question spells out."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from metakbqa.data import english
from metakbqa.envs.problem import Candidate
from metakbqa.kb.arrays import Array
from metakbqa.kb.store import Store
from metakbqa.kb.values import ONE_DAY, YEAR, Kind, read_date
from metakbqa.linking.sentence import Sentence

Found = tuple[int, int, float | str]  # characters, and their value
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:r?uary|ch|il|e|y|ust|t|(?:t?em|o)ber)?\b\.?"
_DAY = rf"(?P<day>\d\d?(?:st|nd|rd|th)?|{english.ORDINAL})\b"
_YEAR = r"(?:,? (?:of )?(?P<year>\d{4})\b)"
_DATES = [
    re.compile(rf"\b{pattern}", re.IGNORECASE)
    for pattern in (
        rf"{_MONTH} (?:the )?{_DAY}{_YEAR}?",
        rf"{_DAY}[ -](?:of )?{_MONTH}{_YEAR}?",
        rf"{_MONTH}{_YEAR}",
        r"(?P<year>\d{4})[/.](?P<month>\d\d?)[/.](?P<day>\d\d?)\b",
        r"(?P<month>\d\d?)[/.-](?P<day>\d\d?)[/.-](?P<year>\d{4})\b",
        r"(?P<day>\d\d?)[/.-](?P<month>\d\d?)[/.-](?P<year>\d{4})\b",
    )
]
_HOUR = re.compile(
    r"\b(?:(\d\d?)(?::(\d\d))? ?([ap])\.?m\b|(\d\d?):(\d\d)\b|(noon|midday|midnight)\b)", re.IGNORECASE
)
_QUOTED = re.compile(r"""["“]([^"”]+)["”]|(?<!\w)['‘`](.+?)['’](?!\w)""")
_CHUNK = re.compile(r"[^\W_]+(?:[-_./@:+][^\W_]+)+")


def _hours(text: str) -> Iterator[Found]:
    """As a number of hours, and as a time of day."""
    for match in _HOUR.finditer(text):
        hour, minute = (
            int(match[1] or match[4] or 12 * (match[6].lower() != "midnight")),
            match[2] or match[5],
        )
        hour = hour % 12 + 12 * (match[3].lower() == "p") if match[3] else hour
        yield *match.span(), hour + int(minute or 0) / 60
        yield *match.span(), f"{hour:02}:{minute or '00'}"


class Constants:
    def __init__(self, kb: Store) -> None:
        self._kb = kb

    @cached_property
    def _days(self) -> Array:
        """A sample of the KB's dates."""
        valued = self._kb.valued
        step = len(valued["values"]) // 100_000 + 1
        return np.asarray(valued["values"][::step][valued["value_kinds"][::step] == Kind.DATE])

    def _years(self, month: int, day: int) -> Sequence[int]:
        """For a day without its year: the last in which the KB has that day, or else any day."""
        days = self._days[self._days % YEAR // ONE_DAY == 100 * month + day]
        return [int((days if len(days) else self._days).max() // YEAR)] if len(self._days) else []

    def _dates(self, text: str) -> Iterator[Found]:
        for match in (match for pattern in _DATES for match in pattern.finditer(text)):
            parts = match.groupdict()
            month = int(name) if (name := parts["month"].lower()).isdigit() else _MONTHS.index(name[:3]) + 1
            day = int(english.ordinal(parts["day"])) if parts.get("day") else 0
            for year in [int(parts["year"])] if parts["year"] else self._years(month, day):
                if read_date(date := f"{year:04}-{month:02}" + f"-{day:02}" * bool(day)):
                    yield *match.span(), date

    def amounts(self, sentence: Sentence) -> list[Candidate]:
        """Numbers and dates. A day of the month or an hour on the dial is no number of its own."""
        wholes = [*self._dates(sentence.text), *_hours(sentence.text)]
        parts = [
            (start, end, value)
            for start, end, value in english.constants(sentence.text)
            if not any(first <= start and end <= last for first, last, _ in wholes) or end - start == 4
        ]
        found = (Candidate(value, *sentence.covering(start, end)) for start, end, value in (*wholes, *parts))
        return list(dict.fromkeys(found))


def texts(sentence: Sentence) -> list[Candidate]:
    """Whatever may be a text to look for, the likeliest first: quotes, names, codes, and then each word."""
    quoted = [match.span(match.lastindex or 0) for match in _QUOTED.finditer(sentence.text)]
    found = [Candidate(sentence.text[a:b].strip("% "), *sentence.covering(a, b)) for a, b in quoted]
    spans = [
        *sentence.capitalised(),
        *(sentence.covering(*match.span()) for match in _CHUNK.finditer(sentence.text)),
        *(
            (at, at + 1)
            for at, word in zip(sentence.places, sentence.words, strict=True)
            if word not in english.FUNCTION_WORDS or len(word) == 1
        ),
    ]
    found += [Candidate(sentence.source(*span), *span) for span in spans]
    return [candidate for candidate in dict.fromkeys(found) if candidate.value]
