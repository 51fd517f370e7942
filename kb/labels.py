"""Finding nodes by name: exactly, by prefix, or despite a typo."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import groupby

from metakbqa.kb.arrays import Strings
from metakbqa.kb.store import Store
from metakbqa.kb.text import search_key
from metakbqa.kb.values import decimal, literal_id, read_number

SCAN_KEYS = 300_000  # an index up to this size is scanned whole for typos and for last words
NEARBY_KEYS = 3_000  # a larger one only around the place where the text would sort
PHRASES = 1 << 14  # kept by each memo of questions' phrases, most of which never come again


class LabelIndex:
    """The store's sorted table of search keys, each with a node that bears it."""

    def __init__(self, kb: Store) -> None:
        self.kb = kb
        self._keys = Strings(kb.arrays["key_offsets"], kb.arrays["keys"])
        self._nodes = kb.arrays["key_nodes"].data
        self.probe = lru_cache(PHRASES)(self._probe)

    def starting(self, prefix: str) -> Iterator[tuple[str, int]]:
        """The keys that start with `prefix`, in order, each with its node."""
        wanted = prefix.encode(errors="replace")
        for at in range(bisect_left(self._keys, wanted), len(self._keys)):
            if not (key := self._keys[at]).startswith(wanted):
                return
            yield key.decode(), self._nodes[at]

    def _probe(self, key: str) -> tuple[tuple[int, ...], bool]:
        """The nodes with this key, and whether a longer key continues it with another word."""
        nodes: list[int] = []
        for found, node in self.starting(key):
            if found != key:
                return tuple(dict.fromkeys(nodes)), found[len(key)] == " "
            nodes.append(node)
        return tuple(dict.fromkeys(nodes)), False

    def named(self, text: str) -> tuple[int, ...]:
        return (*self._numbers(text), *self.probe(search_key(text))[0])

    def _numbers(self, text: str) -> list[int]:
        """The index leaves out the numbers of tables, whose ids follow from their values."""
        if not self.kb.tables or (number := read_number(text := text.strip())) is None:
            return []
        exact = decimal(number)
        plain = str(int(exact)) if exact == exact.to_integral() else f"{exact:f}".rstrip("0")
        ids = [literal_id(name, form) for name in ("integer", "decimal", "double") for form in (plain, text)]
        return [node for node in map(self.kb.find, ids) if node >= 0][:1]

    def _distinct_keys(self, first: int, last: int) -> list[str]:
        return list(dict.fromkeys(self._keys.texts(max(first, 0), last)))

    @cached_property
    def _all_keys(self) -> list[str]:
        return self._distinct_keys(0, len(self._keys)) if len(self._keys) <= SCAN_KEYS else []

    @cached_property
    def _by_last_word(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self._all_keys:
            keys.setdefault(key.rpartition(" ")[2], []).append(key)
        return keys

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        return {size: list(keys) for size, keys in groupby(sorted(self._all_keys, key=len), len)}

    def ending(self, key: str) -> list[str]:
        """The longer keys whose last words are `key`, as a full name ends in a surname."""
        return [k for k in self._by_last_word.get(key.rpartition(" ")[2], ()) if k.endswith(" " + key)]

    def near(self, key: str, edits: int, limit: int = 5) -> list[tuple[str, int]]:
        """The keys within so many edits of `key`, nearest first, each with its distance."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if self._all_keys:
            lists = [self._by_length.get(size, []) for size in range(len(key) - edits, len(key) + edits + 1)]
        else:
            at = bisect_left(self._keys, key.encode(errors="replace"))
            lists = [self._distinct_keys(at - NEARBY_KEYS // 2, at + NEARBY_KEYS // 2)]
        found = sorted(
            (int(distance), match)
            for keys in lists
            for match, distance, _ in process.extract(
                key, keys, scorer=OSA.distance, score_cutoff=edits, limit=limit
            )
        )
        return [(match, distance) for distance, match in found[:limit]]
