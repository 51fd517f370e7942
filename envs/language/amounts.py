"""Recognises text that stands for an amount, but is not written as a plain number or date."""

import re

from metakbqa.kb.values import value_of

_MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_MISSPELLED = {
    "dates like 1999-12-31": re.compile(
        r"(?:\d{1,4}([-/.])\d\d?\1\d{1,4}"
        rf"|(?:\d\d?\D{{1,3}})?{_MONTH_NAME}[-, /]+\d[\d, a-z]*)(?:[T, ].*)?",
        re.IGNORECASE,
    ),
    "numbers like 1234.5": re.compile(r"[-+(]?[$€£¥₹]? ?\d+(?:[., '\xa0\u202f]\d+)* ?[$€£¥₹%)]?"),
}
QUANTITY = re.compile(r"[-+<>~]? ?\d[\d.,]* ?[^\W\d]{1,12}[23]?|-?P[\d.YMWDTHS]+|\d:\d\d(?::\d\d)?")


def is_amount(text: str) -> bool:
    return value_of(text) is not None or any(
        form.fullmatch(text) for form in (QUANTITY, *_MISSPELLED.values())
    )


def advice_on(text: str) -> str | None:
    """How to write a number or a date that can be read in more than one way."""
    forms = (advice for advice, pattern in _MISSPELLED.items() if pattern.fullmatch(text))
    return next(forms, None) if value_of(text) is None else None
