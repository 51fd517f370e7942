"""Imports sources of any supported format into one store."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from metakbqa.kb.builder import Builder
from metakbqa.kb.edges import Edges, grouped, merged
from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import Entry, entries
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.readers.delimited import open_triples, read_triples
from metakbqa.kb.readers.letter_case import join_spellings
from metakbqa.kb.readers.rdf import FORMATS, RdfReader
from metakbqa.kb.readers.spellings import respell
from metakbqa.kb.readers.sqlite import SUFFIXES, read_sqlite
from metakbqa.kb.readers.wikidata import is_wikidata, read_wikidata
from metakbqa.kb.relational.mapping import write_tables
from metakbqa.kb.roles import add_graph
from metakbqa.kb.tables import has_header

log = logging.getLogger("metakbqa")
DELIMITED = (".csv", ".tsv", ".tab", ".txt")
GRAPH_NAME = re.compile("kb|triples|graph|facts")  # tells a graph from the other .txt and .json files


def _holds_questions(entry: Entry) -> bool:
    return entry.suffix in DELIMITED and has_header(entry, {"question": ("question", "questions")})


def _graph_files(source: Path, found: list[Entry], notes: list[str]) -> list[Entry]:
    """The files to read. In a folder or archive, notes and questions may lie beside the graph."""
    readable = [entry for entry in found if entry.suffix in (*FORMATS, *DELIMITED)]
    if len(found) > 1:
        readable = [e for e in readable if e.suffix not in (".txt", ".json") or GRAPH_NAME.match(e.name)]
    if not readable:
        raise InputError(
            f"{source}: found no KB; the formats are {', '.join([*FORMATS, *DELIMITED])} and CQA's Wikidata"
        )
    if not (graphs := [entry for entry in readable if not _holds_questions(entry)]):
        raise InputError(f"{readable[0].where} holds questions, not triples: it belongs after --data")
    if others := [entry.parts[-1] for entry in found if entry not in graphs]:
        notes.append(f"not read as triples: {some(others)}")
    return graphs


def documents(files: Sequence[Entry]) -> list[str]:
    """Each RDF file's path from the folder that holds them all. A lone file needs none."""
    paths = [Path(entry.where).absolute() for entry in files]
    if len(set(paths)) < 2:
        return [""] * len(paths)
    folder = os.path.commonpath(paths)
    return [path.relative_to(folder).as_posix() for path in paths]


def _read_delimited(
    files: Iterable[Entry], builder: Builder, options: ImportOptions, notes: list[str]
) -> dict[str, Edges]:
    parts: list[tuple[str, Edges]] = []
    for entry in files:
        table = open_triples(entry)
        graph = grouped(read_triples(table))
        if table.unread:
            notes.append(f"{entry.parts[-1]}: columns left out: {some(table.unread)}")
        if replaced := respell(graph, entry.where, table.separator, options):
            builder.add_names([new for new, _ in replaced], [old for _, old in replaced], role="alias")
            notes.append(f"{entry.parts[-1]}: read {some([f'{old!r} as {new}' for new, old in replaced])}")
        parts += graph.items()
    graph = merged(parts)
    if graph and not options.keep_case:
        joined, apart = join_spellings(graph)
        if joined:
            notes.append(f"read {some([f'{old!r} as {new!r}' for old, new in joined.items()])}")
        if apart:
            twins = [" and ".join(map(repr, twins)) for twins in apart]
            notes.append(f"kept apart, though only their letter case differs: {some(twins)}")
    return graph


def build_store(sources: Sequence[Path], out: Path, options: ImportOptions) -> None:
    builder, rdf = Builder(options.language), RdfReader(options.skip_invalid)
    files: list[Entry] = []
    notes: list[str] = []
    if len(sources) == 1 and sources[0].suffix.lower() in SUFFIXES:
        write_tables(read_sqlite(sources[0], notes), out, options, notes)
        return
    for source in sources:
        if is_wikidata(found := entries(source)):
            read_wikidata(source, found, builder)
        else:
            files += _graph_files(source, found, notes)
    parts = [*_read_delimited([e for e in files if e.suffix in DELIMITED], builder, options, notes).items()]
    files = [entry for entry in files if entry.suffix in FORMATS]
    for entry, document in zip(files, documents(files), strict=True):
        parts += grouped(rdf.read(entry, document)).items()
    graph = merged(parts)
    del parts
    add_graph(builder, graph, options)
    notes += [rdf.skipped()] * options.skip_invalid
    builder.write(out, notes)
    for note in notes:
        log.info("%s", note)
