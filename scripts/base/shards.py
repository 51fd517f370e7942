"""Examples on disk, so that an interrupted build does not work them out again."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from metakbqa.kb.arrays import ArrayFolder, offsets_of, write_arrays
from metakbqa.model.features import Features
from metakbqa.model.programmer import Trajectory
from scripts.base.corpus import Example

KIND, VERSION = "shard of examples", 1
_ARRAYS = (*Features._fields[:-1], *Trajectory._fields, "suspects")
_NO_PROGRAM = Trajectory(np.zeros(0, np.int16), np.zeros(0, np.int16), np.zeros((0, 0), np.uint8))


def shard(path: Path, make: Callable[[], Iterable[Example]]) -> list[Example]:
    if not path.exists():
        examples = list(make())
        with write_arrays(path, KIND, VERSION) as out:
            out.meta["labels"] = [example.features.labels for example in examples]
            rows = [
                (*features[:-1], *(program or _NO_PROGRAM), words) for features, program, words in examples
            ]
            for name, arrays in zip(_ARRAYS, zip(*rows, strict=True), strict=True):
                out.add(**{name: np.concatenate([array.ravel() for array in arrays])})
                out.add(**{f"{name}_shapes": np.array([array.shape for array in arrays])})
    stored, columns = ArrayFolder(path, KIND, VERSION), []
    for name in _ARRAYS:
        parts = np.split(stored[name], offsets_of((shapes := stored[f"{name}_shapes"]).prod(1))[1:-1])
        columns.append(map(np.reshape, parts, shapes.tolist()))
    cut = len(Features._fields) - 1
    return [
        Example(
            Features._make([*row[:cut], tuple(labels)]),
            Trajectory(*row[cut:-1]) if len(row[cut]) else None,
            row[-1],
        )
        for labels, *row in zip(stored.meta["labels"], *columns, strict=True)
    ]
