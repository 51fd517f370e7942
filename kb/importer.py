"""Imports sources of any supported format into one store."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from metakbqa.kb.builder import Builder
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import Entry, entries
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.readers.delimited import Sorter, read_delimited
from metakbqa.kb.readers.rdf import FORMATS, RdfReader
from metakbqa.kb.readers.wikidata import FACTS, read_wikidata

log = logging.getLogger("metakbqa")
DELIMITED = (".csv", ".tsv", ".tab", ".txt")
GRAPH_NAME = re.compile("kb|triples|graph|facts")  # tells a graph from the other .txt and .json files


def _graph_files(source: Path, found: list[Entry]) -> list[Entry]:
    """The files to read. In a folder or archive, notes and questions may lie beside the graph."""
    readable = [entry for entry in found if entry.suffix in (*FORMATS, *DELIMITED)]
    if len(found) > 1:
        readable = [
            entry
            for entry in readable
            if entry.suffix not in (".txt", ".json") or GRAPH_NAME.match(entry.name)
        ]
    if not readable:
        raise InputError(
            f"{source}: found no KB; the formats are {', '.join([*FORMATS, *DELIMITED])} and CQA's Wikidata"
        )
    if others := [entry.parts[-1] for entry in found if entry not in readable]:
        log.info("%s: not read as triples: %s", source, ", ".join(others[:5]) + ", ..." * (len(others) > 5))
    return readable


def build_store(sources: Sequence[Path], out: Path, options: ImportOptions) -> None:
    builder = Builder(options.language)
    sorter, rdf = Sorter(builder, options), RdfReader(options.skip_invalid)
    for source in sources:
        found = entries(source)
        if any(entry.name.startswith(FACTS) for entry in found):
            read_wikidata(found, builder)
            continue
        for entry in _graph_files(source, found):
            sorter.add(rdf.read(entry) if entry.suffix in FORMATS else read_delimited(entry))
    sorter.check()
    builder.write(out)
    if options.skip_invalid:
        log.warning("skipped %d invalid lines", rdf.skipped)
