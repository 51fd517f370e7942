"""SPARQL expressions that read a value's text as `columns.py` does."""

from collections.abc import Callable

from metakbqa.envs.columns import Constant
from metakbqa.kb.terms import quoted
from metakbqa.kb.values import DATE, MONTH, NUMBER, ONE_DAY, XSD, YEAR, Date, Kind, decimal


def _pattern(regex: str) -> str:
    return quoted(regex.replace("(?:", "("))  # XPath's older expressions lack groups that do not capture


def _replace(text: str, regex: str, by: str = "") -> str:
    return f"REPLACE({text}, {_pattern(regex)}, {quoted(by)})"


def _looks_like(text: str, regex: str) -> str:
    return f"FILTER(REGEX({text}, {_pattern(f'^({regex})$')}))"


def _number(number: float) -> str:
    exact = decimal(number)
    fits = not exact or (exact.adjusted() < 20 and int(exact.as_tuple().exponent) >= -18)
    return f"({exact:f})" if fits else f"({number:.17e})"


def _date(text: str, value: str, variable: Callable[[], str], as_written: bool) -> str:
    day, clock, offset = variable(), variable(), variable()
    parts = {
        day: _replace(text, "^(-?[0-9]+(-[0-9][0-9]){0,2})([^:0-9].*)?$", "$1"),
        clock: _replace(text, "^[-0-9]+[T ]([0-9:.]+).*$|^.+$", "$1"),
        offset: _replace(text, "^[-0-9]+[T ][0-9:.]+ ?([+-][0-9][0-9]):?([0-9][0-9])?$|^.+$", "$1:$2"),
    }
    whole = [
        f'{day}, SUBSTR("-01-01", STRLEN({_replace(day, "^-?[0-9]+")}) + 1), "T"',
        f'{clock}, SUBSTR("00:00:00", STRLEN({clock}) + 1)',
        '"Z"' if as_written else f'IF({offset} = ":", "Z", SUBSTR(CONCAT({offset}, "00"), 1, 6))',
    ]
    bound = " ".join(f"BIND({part} AS {name})" for name, part in parts.items())
    return f"{_looks_like(text, DATE)} {bound} BIND(<{XSD}dateTime>(CONCAT({', '.join(whole)})) AS {value})"


def read(kind: Kind, raw: str, value: str, variable: Callable[[], str], as_written: bool = False) -> str:
    """Binds `value` to what the literal `raw` stands for, and drops a row without such a value."""
    if kind == Kind.STRING:
        return f"FILTER(isLiteral({raw})) BIND(STR({raw}) AS {value})"
    text = variable()
    if kind == Kind.DATE:
        trimmed = _replace(f"STR({raw})", "^[ \t\r\n]*[+]|^[ \t\r\n]+|([.]0+)?[ \t\r\n]+$|[.]0+$")
        return f"BIND({trimmed} AS {text}) {_date(text, value, variable, as_written)}"
    number = f"COALESCE(<{XSD}decimal>({text}), <{XSD}double>({text}))"
    padless = _replace(f"STR({raw})", "^[ \t\r\n]+|[ \t\r\n]+$")
    return f"BIND({padless} AS {text}) {_looks_like(text, NUMBER + '|[+-]?INF')} BIND({number} AS {value})"


def comparison(kind: Kind, value: str, sign: str, x: Constant) -> str:
    if isinstance(x, str):
        return f"{value} {sign} {quoted(x)}"
    if not isinstance(x, Date):
        return f"{f'YEAR({value})' if kind == Kind.DATE else value} {sign} {_number(x)}"
    if x.precision:
        scales = {"YEAR": YEAR, "MONTH": MONTH, "DAY": ONE_DAY}
        terms = [
            f"({part}({value}) * {size // x.precision})"
            for part, size in scales.items()
            if size >= x.precision
        ]
        return f"{' + '.join(terms)} {sign} ({int(x.written) // x.precision})"
    seconds = int(x.instant.to_integral_value("ROUND_FLOOR"))
    year, rest, fraction = seconds // YEAR, f"{seconds % YEAR:010}", f"{x.instant - seconds:f}"[1:]
    day = f"{'-' * (year < 0)}{abs(year):04}-{rest[:2]}-{rest[2:4]}"
    return f'{value} {sign} "{day}T{rest[4:6]}:{rest[6:8]}:{rest[8:]}{fraction}Z"^^<{XSD}dateTime>'
