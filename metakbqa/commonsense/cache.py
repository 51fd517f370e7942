"""Arrays that are slow to compute and safe to lose, kept in the user's cache folder."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from metakbqa.kb.arrays import Array, ArrayFolder, write_arrays
from metakbqa.kb.errors import InputError
from metakbqa.kb.opening import cache_folder

KIND, VERSION = "cache entry", 1


def digest(*parts: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def _folder(shelf: str) -> Path:
    return cache_folder() / "commonsense" / shelf


def cached(shelf: str, key: str, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    with suppress(InputError):  # not there yet, or damaged
        return ArrayFolder(_folder(shelf) / key, KIND, VERSION).arrays
    arrays = compute()
    with suppress(OSError), write_arrays(_folder(shelf) / key, KIND, VERSION) as out:  # or another has won
        out.add(**arrays)
    return arrays


def everything_on(shelf: str) -> Iterator[dict[str, Array]]:
    for path in sorted(_folder(shelf).glob("[!.]*")):
        with suppress(InputError):
            yield ArrayFolder(path, KIND, VERSION).arrays
