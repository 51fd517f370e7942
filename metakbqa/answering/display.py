"""Results as text. Whatever comes from a KB or a question stays text, in a terminal and a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Any

from metakbqa.envs.language.definitions import Program
from metakbqa.envs.language.results import Cell, Result
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.language.tables import Stack
from metakbqa.envs.summary import cell_text, summary
from metakbqa.kb.values import read_number

NO_VALUES = "there are no values to work it out from"
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")


def printable(text: str) -> str:
    """One line, with control characters spelled out as JSON spells them."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_line(record: Any) -> str:
    return printable(json.dumps(record, ensure_ascii=False))


def is_table(result: Result) -> bool:
    return len(result.columns) > 1 and not result.is_booleans


def lines(result: Result, limit: int | None = None) -> list[str]:
    """Several columns are aligned under their headings. Anything else takes one line."""
    if not is_table(result):
        return [printable(summary(result, limit))]
    from rich.cells import cell_len

    columns, rows = [], result.rows(limit=limit)
    for name, *cells in zip(result.names, *rows, strict=True):
        texts = [printable(name), *(printable(cell_text(cell)) for cell in cells)]
        width, is_text = max(map(cell_len, texts)), any(isinstance(cell, str | bool) for cell in cells)
        columns.append(
            [
                text + gap if is_text else gap + text
                for text in texts
                for gap in [" " * (width - cell_len(text))]
            ]
        )
    rest = [f"... ({len(result):,} rows in all)"] * (len(result) > len(rows)) + ["(none)"] * (not rows)
    return [*("  ".join(row).rstrip() for row in zip(*columns, strict=True)), *rest]


def steps(syntax: Syntax, program: Program, stacks: Sequence[Stack]) -> list[tuple[str, str]]:
    """Each action, with labels, and the top of the stack after it."""
    results = (summary(Result(syntax.kb, stack[-1])) for stack in stacks)
    return list(zip(syntax.lines(program, labels=True), results, strict=True))


def _inert(cell: Cell) -> str:
    """An apostrophe keeps a spreadsheet from reading a text as a formula."""
    if not isinstance(cell, str):
        return str(cell).upper() if isinstance(cell, bool) else cell_text(cell)
    text = "\n".join(map(printable, cell.split("\n")))
    return f"'{text}" if _FORMULA.match(text) and read_number(text) is None else text


def as_csv(result: Result) -> str:
    rows: list[Sequence[Cell]] = [result.names, *result.rows()]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def fields(result: Result | None, part: slice | None = None) -> dict[str, Any]:
    """What every JSON answer says of its result, or of a part of its rows."""
    if result is None:
        return dict.fromkeys(("answer", "labels", "columns", "rows"))
    if part:
        return fields(result.part(part)) | {"total_rows": len(result)}
    return {"answer": result.value, "labels": result.labels, "columns": result.names, "rows": result.rows()}


def program_fields(result: Result, program: str, part: slice | None = None) -> dict[str, Any]:
    """Those of a typed program, which has no other reason to give no answer."""
    record = fields(result, part) | {"program": program}
    return record | ({"reason": NO_VALUES} if record["answer"] is None else {})
