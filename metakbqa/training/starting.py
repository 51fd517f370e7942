"""`start`: a run that is the base model on a KB, untrained, with a place for its lessons."""

import os
import shutil
import tempfile
from pathlib import Path

from metakbqa.answering.folder import WEIGHTS, PathLike, RunFolder, new_path, places, signature_of
from metakbqa.answering.run import Run
from metakbqa.config import Settings
from metakbqa.kb.opening import Source, open_kb
from metakbqa.kb.store import Store
from metakbqa.model.programmer import BASE
from metakbqa.retrieval.pool import BUFFER, write_pool
from metakbqa.retrieval.retriever import Profiles
from metakbqa.retrieval.vectors import no_vectors


def has_home(kb: Source) -> bool:
    """A KB that is in memory has none, so its run keeps a copy."""
    return isinstance(kb, str | os.PathLike | Store | None)


def start(kb: Source = None, out: PathLike | None = None) -> Run:
    """Makes a run at `out` that answers as the base model does, and can be taught at once."""
    RunFolder.check_free(path := new_path(out, False), False)
    store = open_kb(kb)
    facts = {
        "finished": True,
        "kb": places(kb, path) if has_home(kb) else ["kb"],
        "kb_signature": signature_of(kb),
        "kb_fingerprint": store.fingerprint,
        "data": None,
        "generated": False,
        "trained": 0,
        "report": None,
    }
    with tempfile.TemporaryDirectory() as scratch:
        contents = Path(scratch)
        shutil.copyfile(BASE, contents / WEIGHTS)
        (contents / BUFFER).write_text("[]")
        no_vectors().save(contents / "vectors")
        write_pool(contents / "pool", [], Profiles.of([]))
        if not has_home(kb):
            shutil.copytree(store.path, contents / "kb")
        return Run(RunFolder.create(path, Settings(), facts, contents=contents), store)
