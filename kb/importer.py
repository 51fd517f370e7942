"""Imports sources of any supported format into one store."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from metakbqa.kb.builder import Builder
from metakbqa.kb.edges import Edges, grouped, merged
from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import CORRECTIONS, SQLITE, Entry, corrections_beside, entries, file_entry
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.readers.columnar import read_parquet
from metakbqa.kb.readers.delimited import open_triples, read_triples
from metakbqa.kb.readers.grids import read_delimited, read_workbook
from metakbqa.kb.readers.letter_case import join_spellings
from metakbqa.kb.readers.rdf import FORMATS, RdfReader
from metakbqa.kb.readers.spellings import respell
from metakbqa.kb.readers.sqlite import read_sqlite
from metakbqa.kb.readers.wikidata import is_wikidata, read_wikidata
from metakbqa.kb.relational.corrections import Corrections, read_corrections
from metakbqa.kb.relational.frames import Frame
from metakbqa.kb.relational.mapping import write_tables
from metakbqa.kb.relational.schema import settled
from metakbqa.kb.roles import add_graph
from metakbqa.kb.sources import DELIMITED, WORKBOOKS, choose, mixed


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


def _write_graph(
    builder: Builder, files: Sequence[Entry], out: Path, options: ImportOptions, notes: list[str]
) -> None:
    rdf = RdfReader(options.skip_invalid)
    parts = [*_read_delimited([e for e in files if e.suffix in DELIMITED], builder, options, notes).items()]
    files = [entry for entry in files if entry.suffix in FORMATS]
    for entry, document in zip(files, documents(files), strict=True):
        parts += grouped(rdf.read(entry, document)).items()
    graph = merged(parts)
    del parts
    add_graph(builder, graph, options)
    notes += [rdf.skipped()] * options.skip_invalid
    builder.write(out, notes)


def _corrections(found: Mapping[Path, list[Entry]], options: ImportOptions) -> Corrections:
    """The chosen file, or else the one beside or inside a source."""
    if options.corrections:
        return read_corrections(file_entry(Path(options.corrections)))
    files = [file_entry(path) for source in found for path in corrections_beside(source)]
    files += [entry for listed in found.values() for entry in listed if entry.name.endswith(CORRECTIONS)]
    if len(files) > 1:
        raise InputError(f"both {files[0].where} and {files[1].where} hold corrections: keep one")
    return read_corrections(files[0]) if files else Corrections()


def _read_tables(files: Sequence[Entry], corrections: Corrections, notes: list[str]) -> list[Frame]:
    frames = []
    for entry in files:
        if entry.suffix in SQLITE:
            frames += read_sqlite(entry, notes)
        elif entry.suffix in (*DELIMITED, *WORKBOOKS):
            read = read_delimited if entry.suffix in DELIMITED else read_workbook
            frames += read(entry, corrections.headers, notes)
        else:
            frames += read_parquet(entry, notes)
    if not frames:
        raise InputError("; ".join([f"{files[0].where} holds no table", *notes]))
    return frames


def build_store(sources: Sequence[Path], out: Path, options: ImportOptions) -> None:
    found, notes = {source: entries(source) for source in sources}, list[str]()
    wikidata = [source for source, listed in found.items() if is_wikidata(listed)]
    others = {source: listed for source, listed in found.items() if source not in wikidata}
    corrections = _corrections(others, options)
    graphs, tables = choose(others, options.as_tables, corrections.tables, notes)
    if tables and wikidata:
        raise mixed(str(wikidata[0]), tables[0].where)
    if tables:
        write_tables(
            settled(_read_tables(tables, corrections, notes), corrections, options, notes), out, notes
        )
    else:
        builder = Builder(options.language)
        for source in wikidata:
            read_wikidata(source, found[source], builder)
        _write_graph(builder, graphs, out, options, notes)


def build_from_frames(frames: Sequence[Frame], notes: list[str], out: Path, options: ImportOptions) -> None:
    write_tables(settled(frames, _corrections({}, options), options, notes), out, notes)
