"""Numbers and dates, both read into floats that sort as they do."""

import math
import re
from enum import IntEnum

from metakbqa.kb.text import LITERAL

XSD = "http://www.w3.org/2001/XMLSchema#"
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
DAY = r"-?[0-9]{4,}-[0-9]{2}-[0-9]{2}(?:T[0-9:.]+)?(?:Z|[+-][0-9]{2}:[0-9]{2})?"
DATE_TYPES = ("date", "dateTime", "dateTimeStamp", "gYear", "gYearMonth")
YEAR = 1e10  # a date is the float YYYYMMDDhhmmss, with a signed year and no time zone
_DATE = re.compile(r"([+-]?\d{4,})(?:-(\d\d)(?:-(\d\d)(?:T(\d\d):(\d\d)(?::(\d\d))?)?)?)?")
_NUMERIC_TYPE = re.compile(r"decimal|double|float|(\w*[iI]nteger)|(unsigned)?(?i:int|long|short|byte)")


class Kind(IntEnum):
    """What a node is as a value, and what most objects of a relation are."""

    ENTITY = 0
    NUMBER = 1
    DATE = 2
    STRING = 3


def read_number(text: str) -> float | None:
    number = float(text) if re.fullmatch(NUMBER, text) else math.inf
    return number if math.isfinite(number) else None


def read_date(text: str) -> float | None:
    match = _DATE.match(text)
    if match is None or len(match[1]) > 15:
        return None
    year, month, day, *time = match.groups()
    rest = (month or "01") + (day or "01") + "".join(part or "00" for part in time)
    return int(year) * YEAR + int(rest)


def value_of(node_id: str) -> tuple[Kind, float]:
    """A literal's value follows its datatype, and any other node's the look of its id."""
    if node_id.startswith(LITERAL):
        _, datatype, text = node_id.split(LITERAL, 2)
        name, otherwise = datatype.removeprefix(XSD), Kind.STRING
        numeric, dated = bool(_NUMERIC_TYPE.fullmatch(name)), name in DATE_TYPES
    else:
        text, otherwise = node_id, Kind.ENTITY
        numeric, dated = True, bool(re.fullmatch(DAY, node_id))
    if numeric and (number := read_number(text)) is not None:
        return Kind.NUMBER, number
    if dated and (date := read_date(text)) is not None:
        return Kind.DATE, date
    return otherwise, math.nan
