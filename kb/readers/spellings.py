"""Numbers and dates as people's spreadsheets write them, respelled as a clean file has them.

A relation's cells are read together: `31/12/1999` says how to read `01/02/2000`, and `1,5` how to
read `1.234`. What they leave open keeps its text, and a program that ranks it gets an error.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow.compute as pc

from metakbqa.kb.edges import Edges, replace, strings, subjects_of
from metakbqa.kb.errors import InputError
from metakbqa.kb.kernels import matches
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.values import DATE, DAY, is_missing, read_date

Reading = Callable[[str], str | None]  # a cell's clean spelling, or None if it does not fit
_CURRENCY = "[$€£¥₹]"
_SPACES = " \u202f\u2009'’"
_NUMERIC = f"^[-+−(]?{_CURRENCY}? ?[-−]?[.,]?[0-9][0-9.,{_SPACES}]*(?:[eE][-+]?[0-9]+)? ?{_CURRENCY}?\\)?$"
_MONTHS = "january february march april may june july august september october november december".split()
_MONTH = rf"(?P<month>{'|'.join(name[:3] for name in _MONTHS)})[a-z]*\.?"
_ORDINAL, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4})"
_TIME = r"(?:(?:T|,? )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[ap]m)?)?"
_DATED = (
    r"(?i)^(?:\d{1,4}[-/.]\d\d?[-/.]\d|(?:\d\d?\D{1,4})?(?:" + "|".join(m[:3] for m in _MONTHS) + r").*\d{4})"
)
# A column may have millions of cells, and the conventions treat all that match one of these alike.
_ALIKE = (r"^-?\d+$", r"^-?\d+\.(\d\d?|\d{4,})$")
_PLAIN_DAYS = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"{_ORDINAL}[- /]{_MONTH}[-, /]+{_YEAR}",
    rf"{_MONTH} {_ORDINAL},? {_YEAR}",
)


def _numbers(mark: str, group: str) -> Reading:
    whole = rf"[1-9]\d{{0,2}}(?:(?P<group>[{group}{_SPACES}])\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|\d*"
    pattern = re.compile(rf"([-+]?)({whole})(?:[{mark}](\d+))?([eE][-+]?\d+)?")

    def read(cell: str) -> str | None:
        bare = re.sub(f" ?{_CURRENCY} ?", "", re.sub(r"^\((.*)\)$", r"-\1", cell)).replace("−", "-")
        if not (match := pattern.fullmatch(bare)) or mark in match[2] or (match[1] == "+" and match["group"]):
            return None
        return (
            match[1] + re.sub(r"\D", "", match[2]) + (f".{match[4]}" if match[4] else "") + (match[5] or "")
        )

    return read


def _dates(first: str, second: str) -> Reading:
    local = rf"(?P<{first}>\d\d?)[-/.](?P<{second}>\d\d?)[-/.]{_YEAR}"
    patterns = [re.compile(day + _TIME, re.IGNORECASE) for day in (local, *_PLAIN_DAYS)]

    def read(cell: str) -> str | None:
        if read_date(cell):
            return cell
        if not (match := next(filter(None, (pattern.fullmatch(cell) for pattern in patterns)), None)):
            return None
        name = match["month"].lower()
        month = int(name) if name.isdigit() else [month[:3] for month in _MONTHS].index(name) + 1
        text = f"{match['year']}-{month:02}-{int(match['day']):02}"
        if match["hour"]:
            hour, half = int(match["hour"]), (match["half"] or "").lower()
            text += f"T{hour % 12 + 12 * (half == 'pm') if half else hour:02}{match['rest']}"
        return text if read_date(text) else None

    return read


_NUMBERS = {".": _numbers(".", ","), ",": _numbers(",", ".")}
_DATES = {"dmy": _dates("day", "month"), "mdy": _dates("month", "day")}


def as_date(cell: str) -> str | None:
    """A lone cell's ISO spelling. Where it leaves the order open, the month comes first."""
    return _DATES["mdy"](cell) or _DATES["dmy"](cell)


def _cells_like(pattern: str, objects: Any) -> list[str]:
    """The distinct cells that match, if most of the relation's do and they may need respelling."""
    matching = pc.match_substring_regex(objects, pattern)
    iso = pc.match_substring_regex(objects.filter(matching), f"^(?:{DAY})$")
    if not len(iso) or pc.all(iso).as_py():
        return []
    cells, others = (pc.unique(objects.filter(mask)) for mask in (matching, pc.invert(matching)))
    plain = sum(is_missing(cell) or bool(re.fullmatch(DATE, cell)) for cell in others[:1000].to_pylist())
    if len(cells) < len(others) - plain:
        return []
    for alike in _ALIKE:
        same = matches(cells, alike)
        same[same.argmax()] = False
        cells = cells.filter(~same)
    return list(cells.to_pylist())


def _fitting(readings: Mapping[str, Reading], cells: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each convention that reads every cell, the cells that it respells."""
    found: dict[str, dict[str, str]] = {}
    for name, read in readings.items():
        found[name] = {}
        for cell in cells:
            if (clean := read(cell)) is None:
                del found[name]
                break
            if clean != cell:
                found[name][cell] = clean
    return found


def _may_be_thousands(cells: Sequence[str], separator: str) -> bool:
    """For cells such as `12.400` and `950`. Where commas mark decimals, semicolons separate cells."""
    whole = any("." not in cell for cell in cells)
    padded = any("." in cell and cell.endswith("0") for cell in cells)
    return separator == ";" or (whole and (padded or separator != ","))


def _respellings(
    columns: Mapping[str, Any], like: str, readings: Mapping[str, Reading], chosen: str | None
) -> tuple[dict[str, dict[str, str]], dict[str, list[str]]]:
    """By relation: the cells to respell, and the cells of those that two conventions read differently."""
    cells = {name: found for name, column in columns.items() if (found := _cells_like(like, column))}
    fits = {name: _fitting(readings, found) for name, found in cells.items()}
    settled = {chosen} if chosen else {next(iter(fit)) for fit in fits.values() if len(fit) == 1}
    respelled, unsettled = {}, {}
    for name, fit in fits.items():
        choices = [fit[way] for way in fit if way in settled] or list(fit.values())
        if any(choice != choices[0] for choice in choices):
            unsettled[name] = cells[name]
        elif choices and len({*re.findall(_CURRENCY, "".join(cells[name]))}) < 2:
            respelled[name] = choices[0]
    return respelled, unsettled


class Respellings(NamedTuple):
    changes: list[tuple[str, dict[str, str]]]  # a column, and the clean spelling of its cells
    open_numbers: dict[str, list[str]]  # the cells of the columns that two conventions read differently
    open_dates: dict[str, list[str]]


def respellings(columns: Mapping[str, Any], options: ImportOptions) -> Respellings:
    numbers, open_numbers = _respellings(columns, _NUMERIC, _NUMBERS, options.decimal)
    dates, open_dates = _respellings(columns, _DATED, _DATES, options.dates)
    changes = [(name, changed) for kind in (numbers, dates) for name, changed in kind.items() if changed]
    return Respellings(changes, open_numbers, open_dates)


def refuse_thousands(open_numbers: Mapping[str, list[str]], where: str, separator: str) -> None:
    """Such cells would be read as decimals, silently and perhaps wrongly."""
    for name, cells in open_numbers.items():
        if (cell := next((c for c in cells if "." in c), None)) and _may_be_thousands(cells, separator):
            raise InputError(
                f"{where}: the {name!r} value {cell!r} is ambiguous, since the point may mark decimals or "
                "thousands: say which mark is the decimal one with `kb import --decimal .` or `--decimal ,`"
            )


def respell(
    graph: dict[str, Edges], where: str, separator: str, options: ImportOptions
) -> list[tuple[str, str]]:
    """Changes one file's relations in place. Returns each clean spelling with the one that it replaced."""
    changes, open_numbers, _ = respellings({name: edges.objects for name, edges in graph.items()}, options)
    refuse_thousands(open_numbers, where, separator)
    subjects = subjects_of(graph)
    replaced: list[tuple[str, str]] = []
    for name, changed in changes:
        if not pc.any(pc.is_in(subjects, strings(list(changed)))).as_py():  # else they are ids
            graph[name] = graph[name]._replace(objects=replace(graph[name].objects, changed))
            replaced += ((clean, cell) for cell, clean in changed.items())
    return replaced
