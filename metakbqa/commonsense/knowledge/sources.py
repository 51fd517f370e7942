"""Each `--knowledge` path becomes a source in the run: a KB store, and sentences and stories."""

import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from metakbqa.commonsense.cache import digest
from metakbqa.commonsense.knowledge import readers
from metakbqa.commonsense.knowledge.graph import KnowledgeGraph
from metakbqa.data.splits import NOTES
from metakbqa.kb.arrays import ArrayFolder, write_arrays
from metakbqa.kb.errors import InputError, some
from metakbqa.kb.files import Entry, entries
from metakbqa.kb.opening import is_store, open_kb
from metakbqa.kb.options import ImportOptions
from metakbqa.kb.readers.wikidata import is_wikidata
from metakbqa.kb.store import Store

KIND, VERSION = "knowledge source", 1
MAX_FACTS, MAX_SENTENCES = 10_000_000, 2_000_000  # of one source; each is held in memory
MAX_CHARACTERS = 400  # a longer sentence or fact is never given to the backbone
log = logging.getLogger("metakbqa")


def _too_large(path: Path) -> InputError:
    return InputError(f"{path}: knowledge has at most {MAX_FACTS:,} facts and {MAX_SENTENCES:,} sentences")


def _read(path: Path, found: list[Entry], store: Path) -> tuple[list[str], list[list[str]]]:
    """Writes the store if there are triples, and returns the sentences and the stories."""
    from metakbqa.kb.builder import Builder
    from metakbqa.kb.edges import Edges, Triple, grouped, merged
    from metakbqa.kb.importer import documents
    from metakbqa.kb.readers.rdf import FORMATS, RdfReader
    from metakbqa.kb.roles import add_graph
    from metakbqa.kb.sources import DELIMITED, GRAPH_NAME

    sentences: list[str] = []
    stories: list[list[str]] = []
    builder, rdf, facts, others = Builder(), RdfReader(skip_invalid=False), 0, []
    parts: list[tuple[str, Edges]] = []
    rdf_files = [entry for entry in found if entry.suffix in FORMATS]
    paths = dict(zip(rdf_files, documents(rdf_files), strict=True))

    def counted(triples: Iterable[Triple]) -> Iterator[Triple]:
        nonlocal facts
        for triple in triples:
            if (facts := facts + 1) > MAX_FACTS:
                raise _too_large(path)
            yield triple

    for entry in found:
        is_note = NOTES.match(entry.name) or (entry.suffix == ".json" and not GRAPH_NAME.match(entry.name))
        if is_note and len(found) > 1:
            others.append(entry.parts[-1])
        elif entry.suffix in (".jsonl", ".ndjson"):
            stories += readers.read_stories(entry)
        elif entry.suffix in FORMATS:
            parts += grouped(counted(rdf.read(entry, paths[entry]))).items()
        elif entry.suffix not in DELIMITED:
            others.append(entry.parts[-1])
        elif triples := readers.read_triples(entry):
            parts += grouped(counted(triples)).items()
        else:
            sentences += readers.read_sentences(entry)
        if len(sentences) + sum(map(len, stories)) > MAX_SENTENCES:
            raise _too_large(path)
    if facts:
        add_graph(builder, merged(parts), ImportOptions())
        builder.write(store)
    elif not sentences and not any(stories):
        raise InputError(f"{path}: found no graph, sentences (.txt) or stories (.jsonl)")
    if others:
        log.info("%s: not read as knowledge: %s", path, some(others))
    return sentences, stories


def import_source(path: Path, out: Path) -> None:
    sentences: list[str] = []
    stories: list[list[str]] = []
    if is_store(path) or is_wikidata(found := entries(path)):
        if (store := open_kb(path)).summary()["triples"] > MAX_FACTS:
            raise _too_large(path)
        shutil.copytree(store.path, out / "graph")
    else:
        sentences, stories = _read(path, found, out / "graph")
    texts = [[text for text in group if len(text) <= MAX_CHARACTERS] for group in (sentences, *stories)]
    if long := len(sentences) + sum(map(len, stories)) - sum(map(len, texts)):
        log.info("%s: %d sentences of more than %d characters are left out", path, long, MAX_CHARACTERS)
    with write_arrays(out / "texts", KIND, VERSION) as writer:
        writer.meta |= {"sentences": list(dict.fromkeys(texts[0])), "stories": texts[1:]}


class Knowledge:
    """Sources as `import_source` wrote them, taken together."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders
        self.stores = [Store(folder / "graph") for folder in folders if (folder / "graph").exists()]
        texts = [ArrayFolder(folder / "texts", KIND, VERSION) for folder in folders]
        self.sentences: list[str] = [sentence for part in texts for sentence in part.meta["sentences"]]
        self.stories: list[list[str]] = [story for part in texts for story in part.meta["stories"]]
        self.fingerprint = digest([s.fingerprint for s in self.stores], [part.digest for part in texts])

    @cached_property
    def sources(self) -> list["Knowledge"]:
        return [Knowledge([folder]) for folder in self._folders]

    @cached_property
    def graph(self) -> KnowledgeGraph:
        return KnowledgeGraph.of(self.stores)

    @property
    def prose(self) -> list[str]:
        """The sentences, and those of the stories."""
        return [*self.sentences, *(sentence for story in self.stories for sentence in story)]
