"""Numbers and dates, read from text into decimals that sort as they do."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Context, Decimal
from enum import IntEnum
from typing import NamedTuple

from metakbqa.kb.text import LITERAL

XSD = "http://www.w3.org/2001/XMLSchema#"
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
ZONE = r"Z|[+-][0-9]{2}:[0-9]{2}"
CLOCK = r"[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: ?(?:Z|UTC|[+-][0-9]{2}(?::?[0-9]{2})?))?"
DAY = rf"-?[0-9]{{4,}}-[0-9]{{2}}-[0-9]{{2}}(?:{CLOCK}|{ZONE})?"
DATE = rf"[+-]?[0-9]{{4,15}}(?:-[0-9]{{2}}-[0-9]{{2}}{CLOCK}|(?:-[0-9]{{2}}){{0,2}}(?:{ZONE})?)"
DATE_TYPES = ("date", "dateTime", "dateTimeStamp", "gYear", "gYearMonth")
YEAR, MONTH, ONE_DAY = 10**10, 10**8, 10**6  # a date is the number YYYYMMDDhhmmss, with a signed year
# How spreadsheets, databases and statistics programs write that there is no value.
MISSING = frozenset(
    {"", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null"}
    | {"none", "unknown", "\\n", "0000-00-00", "0000-00-00 00:00:00"}
)
EXACT = Context(prec=1000)  # for sums: wider than the whole range of a double

_NUMBER, _DATE = re.compile(NUMBER), re.compile(DATE)
_DATE_PARTS = re.compile(
    r"([+-]?\d+)(?:-(\d\d)(?!:))?(?:-(\d\d)(?!:))?"
    r"(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)? ?(Z|UTC|([+-])(\d\d):?(\d\d)?)?)?"
)
_DATE_LOOK = re.compile(r"[+-]?\d+-\d\d-.*|\d{4}-\d\d")
_NUMERIC_TYPE = re.compile(r"decimal|double|float|(\w*[iI]nteger)|(unsigned)?(?i:int|long|short|byte)")


class Kind(IntEnum):
    """What a node is as a value, and what most objects of a relation are."""

    ENTITY = 0
    NUMBER = 1
    DATE = 2
    STRING = 3


class Precise(float):
    """A number with more digits than a float holds. It prints as it was written."""

    _text: str

    def __new__(cls, text: str) -> "Precise":
        number = super().__new__(cls, text)
        number._text = text
        return number

    def __repr__(self) -> str:
        return self._text


class Date(NamedTuple):
    written: Decimal
    instant: Decimal  # in UTC. Only a time of day has a zone, and one without a zone counts as UTC.
    precision: int  # YEAR, MONTH, ONE_DAY, or 0 for a time of day
    zoned: bool


def literal_id(datatype: str, text: str) -> str:
    """For a datatype of XML Schema."""
    return f"{LITERAL}{XSD}{datatype}{LITERAL}{text}"


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def read_number(text: str) -> float | None:
    number = float(text) if _NUMBER.fullmatch(text) else math.inf
    if not math.isfinite(number):
        return None
    return number if len(text) < 16 or not number or decimal(number) == Decimal(text) else Precise(text)


def decimal(number: float) -> Decimal:
    """The decimal that was meant: 0.1, not the binary fraction nearest to it."""
    return Decimal(repr(number))


def read_date(text: str) -> Date | None:
    """An ISO year, month, day or time that exists."""
    match = _DATE_PARTS.match(text) if _DATE.fullmatch(text) else None
    if match is None:
        return None
    year, month, day, hour, minute, second, fraction, zone, sign, hours, minutes = match.groups()
    cycles = int(year) - int(year) % 400 - 2000  # the calendar repeats, and `datetime` has few years
    try:
        clock = time(int(hour or 0), int(minute or 0), int(second or 0))
        local = datetime.combine(date(int(year) - cycles, int(month or 1), int(day or 1)), clock)
    except ValueError:
        return None

    def number(t: datetime) -> Decimal:
        whole = (t.year + cycles) * YEAR + t.month * MONTH + t.day * ONE_DAY
        whole += t.hour * 10_000 + t.minute * 100 + t.second
        return EXACT.add(whole, Decimal(fraction)) if fraction else Decimal(whole)

    written = instant = number(local)
    if sign:
        instant = number(local - timedelta(minutes=60 * int(sign + hours) + int(sign + (minutes or "0"))))
    return Date(written, instant, 0 if hour else ONE_DAY if day else MONTH if month else YEAR, bool(zone))


def value_of(node_id: str) -> float | Date | None:
    """What a node stands for. A datatype for numbers or dates decides; any other text is read by its look."""
    datatype, text = node_id.split(LITERAL, 2)[1:] if node_id.startswith(LITERAL) else ("", node_id)
    name, text = datatype.removeprefix(XSD), text.strip(" \t\r\n")
    if name in DATE_TYPES:
        return read_date(text)
    if name in ("double", "float") and text in ("INF", "+INF", "-INF"):
        return float(text)
    if (number := read_number(text)) is not None:
        return float(text) if name in ("double", "float") else number
    return read_date(text) if _DATE_LOOK.fullmatch(text) and not _NUMERIC_TYPE.fullmatch(name) else None
