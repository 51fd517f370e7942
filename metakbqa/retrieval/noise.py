"""Random numbers as a function of a question's seed: the same in any batch, process or resumed run."""

import numpy as np

from metakbqa.kb.arrays import Array


def mix(values: Array) -> Array:
    """The SplitMix64 finaliser."""
    mixed = values.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))


def derive(seeds: Array, salt: int | Array) -> Array:
    """New seeds, unrelated to those of any other salt."""
    return mix(mix(seeds) + np.asarray(salt).astype(np.uint64))


def uniform(seeds: Array, count: int) -> Array:
    """[seeds, count] numbers in [0, 1). A larger count extends a smaller one."""
    return (derive(seeds[:, None], np.arange(count)) >> np.uint64(40)).astype(np.float32) / (1 << 24)
