"""Questions with some of their programs, as flat arrays that batch by indexing alone.

A lesson holds the part of a question's tree that its programs pass through: the *nodes* (prefixes),
every legal *move* at each, and the *paths* (programs), each with its reward and its *steps*.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from metakbqa.envs.moves import Node, Tree
from metakbqa.kb.arrays import Array, spans
from metakbqa.linking.english import code
from metakbqa.model.features import CODES, FACTS, OUTCOMES, describe_moves, describe_words

WORDS, NODES, MOVES, PATHS, STEPS = range(5)
# Each table's type, its columns, and which of a lesson's sizes counts its rows.
_TABLES = {
    "words": (np.int32, 3, WORDS),  # stem, label mark, word
    "nodes": (np.int32, 3, NODES),  # depth, the move that led here, how many moves it has
    "codes": (np.int32, CODES, MOVES),
    "evidence": (np.float16, FACTS + OUTCOMES, MOVES),
    "paths": (np.float32, 2, PATHS),  # reward, length
    "steps": (np.int32, 1, STEPS),  # move
}
Taught = tuple[Tree, Sequence[tuple[Node, float]]]  # the final node and reward of each program


def table(rows: Sequence[Sequence[float]], name: str) -> Array:
    dtype, width, _ = _TABLES[name]
    wide = np.float32 if dtype is np.float16 else dtype
    return (
        np.fromiter(chain.from_iterable(rows), wide, len(rows) * width)
        .astype(dtype, copy=False)
        .reshape(-1, width)
    )


@dataclass(frozen=True, eq=False)
class Lessons:
    """`sizes` is [lessons, 5]. Indices within a lesson count from its own first move."""

    sizes: Array
    seeds: Array  # from each question's text, so that its randomness is the same in any batch
    tables: Mapping[str, Array]

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.sizes, 0, dtype=np.int64) - self.sizes

    def rows(self, lessons: Array, unit: int) -> Array:
        return spans(self.starts[lessons, unit], self.sizes[lessons, unit])

    def owners(self, unit: int) -> Array:
        """The lesson that each word, node, move, path or step belongs to."""
        return np.repeat(np.arange(len(self)), self.sizes[:, unit])

    def take(self, lessons: Array, only: Sequence[str] = tuple(_TABLES)) -> "Lessons":
        rows = {unit: self.rows(lessons, unit) for unit in {_TABLES[name][2] for name in only}}
        tables = {name: self.tables[name].take(rows[_TABLES[name][2]], axis=0) for name in only}
        return Lessons(self.sizes[lessons], self.seeds[lessons], tables)

    def padded_words(self) -> Array:
        """[lessons, longest, 3], padded with 0."""
        lengths = self.sizes[:, WORDS]
        words = np.zeros((len(self), lengths.max(initial=1), 3), np.int32)
        words[np.arange(words.shape[1]) < lengths[:, None]] = self.tables["words"]
        return words

    def arrays(self) -> dict[str, Array]:
        return {"sizes": self.sizes, "seeds": self.seeds, **self.tables}

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array]) -> "Lessons":
        return Lessons(arrays["sizes"], arrays["seeds"], {name: arrays[name] for name in _TABLES})

    @staticmethod
    def join(parts: Sequence["Lessons"]) -> "Lessons":
        columns = [part.arrays() for part in parts or [Lessons.of([])]]
        return Lessons.from_arrays(
            {name: np.concatenate([part[name] for part in columns]) for name in columns[0]}
        )

    @staticmethod
    def of(taught: Iterable[Taught]) -> "Lessons":
        rows: dict[str, list[Sequence[float]]] = {name: [] for name in _TABLES}
        sizes, seeds = [], []
        for tree, programs in taught:
            before = [len(rows[name]) for name in ("words", "nodes", "codes", "paths", "steps")]
            rows["words"] += describe_words(tree.problem)
            first_move: dict[Node, int] = {}
            for end, reward in programs:
                node, index, path = tree.root, -1, end.path()
                for move in path:
                    if node not in first_move:
                        first_move[node] = len(rows["codes"]) - before[MOVES]
                        codes, evidence = describe_moves(node)
                        rows["nodes"].append((node.depth, index, len(codes)))
                        rows["codes"] += codes
                        rows["evidence"] += evidence
                    node, index = move, first_move[node] + node.moves.index(move)
                    rows["steps"].append((index,))
                rows["paths"].append((reward, len(path)))
            after = [len(rows[name]) for name in ("words", "nodes", "codes", "paths", "steps")]
            sizes.append([end - start for start, end in zip(before, after, strict=True)])
            seeds.append(code(tree.problem.text))
        tables = {name: table(rows[name], name) for name in _TABLES}
        return Lessons(np.array(sizes, np.int32).reshape(-1, 5), np.array(seeds, np.int32), tables)
