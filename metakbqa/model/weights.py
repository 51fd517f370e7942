"""Makes a programmer for its training material, and keeps it as plain arrays."""

from pathlib import Path

import numpy as np
import torch

from metakbqa.config import Settings
from metakbqa.kb.arrays import Array, ArrayFolder, write_arrays
from metakbqa.kb.errors import InputError
from metakbqa.model.features import LABEL, RELATION
from metakbqa.model.lessons import MOVES, WORDS, Lessons
from metakbqa.model.programmer import KEY_SIZE, Programmer, key_entries

KIND, VERSION = "programmer", 1
MAX_VOCABULARY = 30_000


def new_programmer(lessons: Lessons, pool: Lessons, settings: Settings) -> Programmer:
    """Its vocabulary is that of `lessons`. `pool` only says how common each word is."""
    names = lessons.tables["codes"][:, LABEL.start : RELATION + 1]
    pairs = np.concatenate(
        [
            lessons.owners(WORDS) << 32 | lessons.tables["words"][:, 0],
            *(np.unique(lessons.owners(MOVES) << 32 | column) for column in names.T),
        ]
    )
    codes, counts = np.unique(np.unique(pairs).astype(np.int32), return_counts=True)
    counts[codes == 0] = 0
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(MAX_VOCABULARY, np.count_nonzero(counts))])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        programmer = Programmer(settings.model, len(kept))
    programmer.vocabulary.copy_(torch.tensor(codes[kept]))
    programmer.frequency.copy_(torch.tensor(counts[kept]))
    rows, signs = key_entries(pool)
    uses = np.bincount(rows[signs != 0], minlength=KEY_SIZE)
    programmer.rarity.copy_(torch.tensor(np.log(2 + len(pool) / (5 + uses))))
    return programmer


def save(programmer: Programmer, pool_logits: Array, path: Path) -> None:
    with write_arrays(path, KIND, VERSION) as out:
        out.add(pool_logits=pool_logits)
        out.add(**{name: value.cpu().numpy() for name, value in programmer.state_dict().items()})


def load(path: Path, settings: Settings) -> tuple[Programmer, Array]:
    """The programmer, and its logits for the pool's prepared lessons."""
    stored = ArrayFolder(path, KIND, VERSION)
    with torch.random.fork_rng(devices=[]):
        programmer = Programmer(settings.model, len(stored["vocabulary"]))
    try:
        programmer.load_state_dict({name: torch.tensor(stored[name]) for name in programmer.state_dict()})
    except RuntimeError:
        raise InputError(f"{path} does not fit the model settings in the run's config.yaml") from None
    return programmer, stored["pool_logits"]
