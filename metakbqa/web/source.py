"""A KB's source: notices when it has changed, and imports it without holding up the server."""

import asyncio
import logging
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from metakbqa.kb.errors import InputError
from metakbqa.kb.files import SQLITE
from metakbqa.kb.opening import cache_folder, is_store, open_kb, source_files
from metakbqa.kb.store import Store

POLL_SECONDS = 1.0
Stamp = list[tuple[str | int, ...]]
log = logging.getLogger("metakbqa")


async def _command(*arguments: object, **environment: str) -> list[str]:
    """Runs a command of ours, and returns its messages.

    In a process of its own, an import does not compete for the interpreter, gives all its memory back, and
    can run out of it without ending the server.
    """
    command = [sys.executable, "-P", "-m", "metakbqa", *map(str, arguments)]
    child = await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, env=os.environ | environment
    )
    try:
        lines = (await child.communicate())[1].decode(errors="replace").splitlines()
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode == 1 and lines:
        raise InputError(lines[-1].removeprefix("error: "))
    if child.returncode:
        raise InputError(f"the import ended with status {child.returncode}")
    return lines


class WatchedSource:
    """`stamp` describes the files as they were when the last import began."""

    def __init__(self, path: Path) -> None:
        self.path, self.stamp = path, Stamp()
        self._is_atomic = path.suffix.lower() in SQLITE  # a reader sees whole transactions only

    def _look(self) -> Stamp:
        try:
            stats = [(name, file.stat()) for name, file in source_files(self.path)]
        except (InputError, OSError):  # it is gone, which the import will say
            return []
        return [(name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats]

    async def changed(self) -> None:
        """Waits for a change, and then until whoever writes the files has paused."""
        earlier = self.stamp
        while True:
            await asyncio.sleep(POLL_SECONDS)
            now = await asyncio.to_thread(self._look)
            if now != self.stamp and (now == earlier or self._is_atomic):
                return
            earlier = now

    async def first_import(self) -> Store:
        """Into the cache, which makes the next start quick."""
        self.stamp = await asyncio.to_thread(self._look)
        if not is_store(self.path):
            for line in await _command("kb", "info", f"--kb={self.path}", "--json"):
                log.info("%s", line)
        return await asyncio.to_thread(open_kb, self.path)

    async def import_again(self) -> Store | None:
        """None if it was written to meanwhile, so that what was read may be half of it.

        The cache would keep a store for every change. This one's files are mapped and then deleted, so the
        system frees them with their last reader, however the server ends.
        """
        self.stamp = await asyncio.to_thread(self._look)
        with tempfile.TemporaryDirectory(dir=cache_folder(), ignore_cleanup_errors=True) as scratch:
            if not is_store(out := self.path):
                out = Path(scratch, "store")  # and its lock, which would stay in the cache
                await _command("kb", "import", self.path.absolute(), "--out", out, METAKBQA_CACHE=scratch)
            store = await asyncio.to_thread(open_kb, out)
        return store if self._is_atomic or self.stamp == await asyncio.to_thread(self._look) else None
