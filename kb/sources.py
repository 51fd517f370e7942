"""Decides which of a source's files to read, and whether they hold a graph or tables."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import CORRECTIONS, SQLITE, Entry, is_litter
from metakbqa.kb.readers.delimited import Content, reading_of
from metakbqa.kb.readers.rdf import FORMATS
from metakbqa.kb.tables import has_header

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (*DELIMITED, *SQLITE, *WORKBOOKS, ".parquet")
GRAPH_NAME = re.compile("kb|triples|graph|facts")  # tells a graph from the other .txt and .json files


class SourceFiles(NamedTuple):
    graphs: list[Entry]
    tables: list[Entry]


def _holds_questions(entry: Entry) -> bool:
    return entry.suffix in DELIMITED and has_header(entry, {"question": ("question", "questions")})


def _is_companion(entry: Entry) -> bool:
    """Such as the corrections, and what Excel and SQLite keep beside an open file."""
    name = entry.name
    return is_litter(Path(entry.parts[-1])) or name.startswith("~$") or name.endswith((*CORRECTIONS, "-shm"))


def _readable(source: Path, found: list[Entry], declared: Collection[Entry]) -> list[Entry]:
    """In a folder or archive, notes and questions may lie beside the KB."""
    readable = [entry for entry in found if entry.suffix in (*FORMATS, *TABLES)]
    if len(found) > 1:
        readable = [
            entry
            for entry in readable
            if entry in declared or entry.suffix not in (".txt", ".json") or GRAPH_NAME.match(entry.name)
        ]
    if not readable:
        formats = ", ".join([*FORMATS, *TABLES])
        raise InputError(f"{source}: found no KB; the formats are {formats} and CQA's Wikidata")
    if not (kept := [entry for entry in readable if entry in declared or not _holds_questions(entry)]):
        raise InputError(f"{readable[0].where} holds questions, not triples: it belongs after --data")
    return kept


def _delimited(entry: Entry, declared: Collection[Entry]) -> Content | None:
    if entry.suffix not in DELIMITED:
        return None
    return Content.TABLE if entry in declared else reading_of(entry)


def choose(
    sources: Mapping[Path, list[Entry]], as_tables: bool, named: Collection[str], notes: list[str]
) -> SourceFiles:
    """`named` are the corrected tables. Text that could be either is read as the files beside it are."""
    found, readings, lone = list[Entry](), dict[Entry, Content | None](), list[Entry]()
    for source, listed in sources.items():
        found += (listed := [entry for entry in listed if not _is_companion(entry)])
        lone += listed if len(listed) == 1 else ()
        texts = [entry for entry in listed if entry.suffix in DELIMITED]
        declared = [e for e in texts if e.stem in named or (as_tables and (e in lone or e.suffix != ".txt"))]
        readings |= {entry: _delimited(entry, declared) for entry in _readable(source, listed, declared)}
    graphs = [e for e, read in readings.items() if read is Content.TRIPLES or e.suffix in FORMATS]
    # A spreadsheet or database in a graph's folder may be what the graph was made from.
    tables = [e for e, read in readings.items() if read is Content.TABLE]
    tables += [e for e in lone if e.suffix in TABLES and e.suffix not in DELIMITED]
    if graphs and tables and not as_tables:
        raise mixed(graphs[0].where, tables[0].where)
    if tables or as_tables or not (graphs or any(readings.values())):
        chosen = SourceFiles([], [entry for entry in readings if entry.suffix in TABLES])
    else:
        chosen = SourceFiles([entry for entry in readings if entry.suffix in (*FORMATS, *DELIMITED)], [])
    if readings and not any(chosen):
        raise InputError(f"{graphs[0].where} holds a graph, and no tables")
    read = {*chosen.graphs, *chosen.tables}
    logs = {f"{entry.where}-wal" for entry in chosen.tables if entry.path}
    if others := [entry.parts[-1] for entry in found if entry not in read and entry.where not in logs]:
        notes.append(f"not read as {'triples' if chosen.graphs else 'tables'}: {some(others)}")
    return chosen


def mixed(graph: str, table: str) -> InputError:
    return InputError(
        f"{graph} holds a graph and {table} a table, which make no one KB: import them apart, "
        "or read only tables with `kb import --as-tables`"
    )
