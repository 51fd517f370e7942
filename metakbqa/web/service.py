"""What is served: a run on the current graph, which is replaced when its source changes."""

import asyncio
import gc
import hashlib
import logging
import os
import re
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from platformdirs import user_data_path

from metakbqa import __version__
from metakbqa.answering.folder import RunFolder
from metakbqa.answering.interpreter import Interpreter
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import is_taken
from metakbqa.kb.opening import BUILT_IN
from metakbqa.kb.store import Store
from metakbqa.web import limits
from metakbqa.web.lanes import Batcher, Lane
from metakbqa.web.source import WatchedSource

if TYPE_CHECKING:
    from metakbqa.answering.run import Run

RETRY_SECONDS = 60  # an import may also fail for a passing reason, such as a locked database
T = TypeVar("T")
log = logging.getLogger("metakbqa")


class NotReadyError(Exception):
    """The first import is still running."""


@dataclass(eq=False)
class Edition:
    """One state of the KB. Only the model's thread uses `run`, and any thread the `interpreter`."""

    run: "Run"
    interpreter: Interpreter
    examples: "asyncio.Task[list[str]] | None" = None


def default_run(kb: Path | None) -> Path:
    """The same for a source wherever the server starts and whatever the source holds, so lessons stay.

    A link keeps its own name, since it may be pointed at each new export.
    """
    runs = user_data_path("metakbqa") / "runs"
    if kb is None:
        return runs / "geography"
    path = Path(os.path.normpath(kb.absolute()))
    digest = hashlib.sha256(os.fsencode(path.parent.resolve() / path.name)).hexdigest()[:8]
    return runs / f"{re.sub(r'[^a-zA-Z0-9]+', '-', path.stem)[:40]}-{digest}"


class Service:
    """A `Run` serves one thread at a time, so asking, teaching and switching graphs take turns on one."""

    def __init__(self, run: Path | None, kb: Path | None, read_only: bool) -> None:
        kb = kb and kb.expanduser()
        self.path, self.read_only = run.expanduser() if run else default_run(kb), read_only
        if run and (is_taken(self.path) or read_only or kb is None):
            located = RunFolder(self.path).locate("kb")
            kb = kb or located
        if kb and not kb.exists():
            raise InputError(f"{kb}: no such file or folder; --kb says where the KB is")
        self._kb, self._source = kb, WatchedSource(kb or BUILT_IN)
        self.model = Lane("questions", 1, limits.WAITING_QUESTIONS)
        self.programs = Lane("programs", 2, limits.WAITING_PROGRAMS)
        self._lessons = Lane("lessons", 1, limits.WAITING_LESSONS)
        self.ask = Batcher(self.model, lambda: self.edition.run).ask
        self.failure: Exception | None = None  # of the first import, which ends the server
        self._edition: Edition | None = None
        self._started, self._problem = asyncio.Event(), ""
        self._importing_since: float | None = None

    @property
    def edition(self) -> Edition:
        if self._edition is None:
            raise NotReadyError("the graph is still being imported: try again in a moment")
        return self._edition

    async def ready(self) -> Edition:
        if self._edition is None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._started.wait(), limits.START_SECONDS)
        return self.edition

    async def change(self, work: Callable[[Edition], T]) -> T:
        """A lesson takes seconds, so one at a time joins the model's queue, and questions get their turn."""
        return await self._lessons.do(lambda: self.model.threads.submit(lambda: work(self.edition)).result())

    def health(self) -> dict[str, Any]:
        kb, since = self._edition and self._edition.interpreter.kb, self._importing_since
        return {
            "status": "starting"
            if not kb
            else "stale"
            if self._problem
            else "updating"
            if since
            else "ready",
            "problem": self._problem or None,
            "seconds": since and round(time.monotonic() - since),
            "kb": self._kb.absolute().name if self._kb else "geography",
            "fingerprint": kb and kb.fingerprint,
            "triples": kb and kb.triples,
            "read_only": self.read_only,
            "version": __version__,
        }

    def _switch(self, store: Store) -> None:
        """On the model's thread, so that no lesson falls between reading the run and using it."""
        from metakbqa.answering.run import load  # torch takes seconds, in which the page is already served
        from metakbqa.training.starting import start

        if is_taken(self.path):
            run = load(self.path, store)
        elif self.read_only:
            run = load(kb=store)
        else:
            run = start(self._kb, self.path)
        run.ask("How many are there?")  # reads the encoder and the labels now, and not for a user
        self._edition = Edition(run, Interpreter(run.kb))
        gc.collect()  # a store's memos refer back to it, and would keep its files mapped

    @contextmanager
    def _importing(self) -> Iterator[None]:
        self._importing_since = time.monotonic()
        try:
            yield
        finally:
            self._importing_since = None

    async def _use(self, store: Store) -> None:
        if self._edition is None or store.fingerprint != self._edition.interpreter.kb.fingerprint:
            await asyncio.wrap_future(self.model.threads.submit(self._switch, store))
            log.info("answering from %s triples", f"{store.triples:,}")

    async def _update(self) -> None:
        try:
            with self._importing():
                if store := await self._source.import_again():
                    await self._use(store)
                    self._problem = ""
        except Exception as error:  # whatever went wrong, the earlier graph still answers
            if (problem := str(error) or repr(error)) != self._problem:
                log.warning("keeping the earlier graph, since the source cannot be imported: %s", problem)
            self._problem = problem

    async def _follow(self, stop: Callable[[], None]) -> None:
        try:
            with self._importing():
                await self._use(await self._source.first_import())
        except Exception as error:
            self.failure = error
            return stop()
        finally:
            self._started.set()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(RETRY_SECONDS if self._problem else None):
                    await self._source.changed()
            began = time.monotonic()
            await self._update()
            await asyncio.sleep(time.monotonic() - began)  # a busy database gets half of a core at most

    @asynccontextmanager
    async def running(self, stop: Callable[[], None]) -> AsyncIterator[None]:
        """Imports in the background, so that the page can say so. A failed first import calls `stop`."""
        following = asyncio.create_task(self._follow(stop))
        try:
            yield
        finally:
            following.cancel()
            await asyncio.wait([following])
            for lane in (self._lessons, self.programs, self.model):
                await asyncio.to_thread(lane.threads.shutdown, cancel_futures=True)
