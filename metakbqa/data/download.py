"""Fetches the official CQA knowledge base and the CSQA dialogs.

pooch, the usual library for this, starts a broken transfer from its first byte again. These files are too
large for that, so only the retries are a library's.
"""

import hashlib
import logging
import time
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

import requests
from filelock import FileLock
from requests.adapters import HTTPAdapter
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn
from urllib3.util import Retry

from metakbqa import __version__
from metakbqa.kb.errors import InputError

HOST = "https://zenodo.org"
TRIES, TIMEOUT = 5, 60  # tries in a row that bring nothing, and seconds
BACKOFF = 0.5  # seconds before the next try, doubled each time
MAX_WAIT = 600  # seconds that a server may ask us to wait
log = logging.getLogger("metakbqa")


class Archive(NamedTuple):
    record: int
    name: str
    saved_as: str


ARCHIVES = (
    Archive(4052427, "wikidata_proc_json.zip", "kb.zip"),
    Archive(3268649, "CSQA_v9.zip", "dialogs.zip"),
)


def _session() -> requests.Session:
    """Zenodo throttles the default agent. A busy server is asked again after its `Retry-After`."""
    busy = Retry(
        total=TRIES,
        connect=False,
        read=False,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=BACKOFF,
        retry_after_max=MAX_WAIT,
        raise_on_status=False,
    )
    session = requests.Session()
    session.headers["User-Agent"] = f"metakbqa/{__version__}"
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=busy))
    return session


def _published_md5(session: requests.Session, host: str, archive: Archive) -> str | None:
    try:
        files = session.get(f"{host}/api/records/{archive.record}", timeout=TIMEOUT).json()["files"]
        return next(
            str(file["checksum"]).removeprefix("md5:") for file in files if file["key"] == archive.name
        )
    except (requests.RequestException, KeyError, TypeError, StopIteration):
        log.warning("found no published checksum for %s: checking the archive's own", archive.name)
        return None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _fetch(session: requests.Session, url: str, partial: Path) -> None:
    """Appends what `partial` still lacks."""
    have = _size(partial)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with session.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        if response.status_code == requests.codes.range_not_satisfiable:
            return
        response.raise_for_status()
        have = have if response.status_code == requests.codes.partial_content else 0
        length = response.headers.get("Content-Length")
        columns = (
            "{task.description}",
            BarColumn(),
            DownloadColumn(),
            TransferSpeedColumn(),
            TimeRemainingColumn(),
        )
        with (
            partial.open("ab" if have else "wb") as file,
            Progress(*columns, console=Console(stderr=True)) as bar,
        ):
            task = bar.add_task(partial.stem, total=have + int(length) if length else None, completed=have)
            for chunk in response.iter_content(1 << 16):
                bar.advance(task, file.write(chunk))


def _is_whole(path: Path, md5: str | None) -> bool:
    if md5:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "md5").hexdigest() == md5
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        return False


def _download(session: requests.Session, host: str, archive: Archive, path: Path) -> None:
    md5, partial = _published_md5(session, host, archive), path.with_name(path.name + ".partial")
    if path.exists():
        if not _is_whole(path, md5):
            raise InputError(f"{path} exists and is not the published {archive.name}: move it away")
        return
    url = f"{host}/record/{archive.record}/files/{archive.name}"
    failures, furthest = 0, _size(partial)
    while True:
        try:
            _fetch(session, url, partial)
            break
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 0
            passing = status == requests.codes.too_many_requests or status >= 500
            advice = (
                "run the command again later to resume" if passing else "check the address, or pass --host"
            )
            raise InputError(f"could not download {url} ({status}): {advice}") from None
        except requests.RequestException as error:
            failures, furthest = (
                0 if _size(partial) > furthest else failures + 1,
                max(furthest, _size(partial)),
            )
            if failures == TRIES:
                raise InputError(
                    f"could not download {url} ({type(error).__name__}): run the command again to resume"
                ) from None
            time.sleep(BACKOFF * (2**failures - 1))
    if not _is_whole(partial, md5):
        partial.unlink()
        raise InputError(f"{archive.name} arrived damaged, and was discarded: run the command again")
    partial.rename(path)


def download_cqa(out: Path, host: str = HOST) -> tuple[Path, Path]:
    """Returns the paths for `--kb` and `--data`. Both are read as they are, without unpacking."""
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".lock"), _session() as session:
        for archive in ARCHIVES:
            _download(session, host.rstrip("/"), archive, out / archive.saved_as)
    return out / ARCHIVES[0].saved_as, out / ARCHIVES[1].saved_as
