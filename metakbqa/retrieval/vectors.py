"""Word vectors for the retriever: trained on the questions, or read from a GloVe or word2vec file."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from metakbqa.data.english import code
from metakbqa.kb.arrays import Array, ArrayFolder, write_arrays
from metakbqa.kb.errors import InputError
from metakbqa.kb.files import file_entry
from metakbqa.kb.text import fold
from metakbqa.kb.values import read_number
from metakbqa.retrieval import noise

KIND, VERSION = "table of word vectors", 1
SIZE = 32
MAX_TOKENS = 5_000_000  # word2vec sees this many, in at most 30 passes
SPARE_WORDS = 30_000  # of a file's first words are kept, for questions yet to come


class WordVectors:
    """Unit vectors. A word without one gets a random one of its own, so it pairs with itself alone."""

    def __init__(self, words: Sequence[str], matrix: Array) -> None:
        self.words, self.matrix = list(words), matrix
        self._rows = {word: row for row, word in enumerate(words)}

    def __call__(self, words: Sequence[str]) -> Array:
        rows = np.array([self._rows.get(word, -1) for word in words], np.int64)
        found = np.empty((len(words), self.matrix.shape[1]), np.float32)
        found[rows >= 0] = self.matrix[rows[rows >= 0]]
        if len(unknown := np.flatnonzero(rows < 0)):
            seeds = np.array([code(words[at]) for at in unknown.tolist()])
            found[unknown] = _unit(noise.uniform(seeds, found.shape[1]) - 0.5)
        return found

    def save(self, path: Path) -> None:
        with write_arrays(path, KIND, VERSION) as out:
            out.meta["words"] = self.words
            out.add(matrix=self.matrix)

    @staticmethod
    def load(path: Path) -> "WordVectors":
        stored = ArrayFolder(path, KIND, VERSION)
        return WordVectors(stored.meta["words"], stored["matrix"])


def _unit(matrix: Array) -> Array:
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-9), np.float32)


def no_vectors() -> WordVectors:
    return WordVectors([], np.zeros((0, SIZE), np.float32))


def _centred(vectors: Mapping[str, Array]) -> WordVectors:
    """Vectors from little text are nearly collinear until their mean is taken away."""
    if len(vectors) < 3:
        return no_vectors()
    matrix = np.array(list(vectors.values()), np.float32)
    padded = np.pad(matrix - matrix.mean(0), [(0, 0), (0, max(0, SIZE - matrix.shape[1]))])
    return WordVectors(list(vectors), _unit(padded))


def train_vectors(wordings: Sequence[Sequence[str]], seed: int) -> WordVectors:
    from gensim.models import Word2Vec

    model = Word2Vec(vector_size=SIZE, window=3, min_count=3, sg=1, workers=1, seed=seed)
    model.build_vocab(wordings)
    if len(model.wv) >= 3:
        passes = min(30, 1 + MAX_TOKENS // sum(map(len, wordings)))
        model.train(wordings, total_examples=len(wordings), epochs=passes)
    return _centred({word: model.wv[word] for word in model.wv.index_to_key})


def _text_vectors(path: Path) -> Iterable[tuple[str, str, list[str]]]:
    """gensim's text reader splits a token that holds spaces, as a few of GloVe's do."""
    size = 0
    for where, line in file_entry(path).filled_lines():
        if not size:
            cells = line.split()
            if len(cells) == 2 and cells[0].isdecimal() and cells[1].isdecimal():
                size = int(cells[1])
                continue
            size = next(
                (at for at, cell in enumerate(reversed(cells[1:])) if read_number(cell) is None),
                len(cells) - 1,
            )
            if size < 2:  # a title
                size = 0
                continue
        word, *numbers = line.rsplit(None, size)
        if len(numbers) == size - 1 and read_number(word) is not None:  # the token is itself white space
            continue
        if len(numbers) != size:
            raise InputError(f"{where}: expected a word and {size} numbers")
        yield where, word, numbers


def read_vectors(path: Path, wanted: set[str]) -> WordVectors:
    vectors: dict[str, Array] = {}
    entry = file_entry(path)
    if entry.suffix == ".bin":
        from gensim.models import KeyedVectors

        try:
            loaded = KeyedVectors.load_word2vec_format(path, binary=True, unicode_errors="replace")
        except (ValueError, EOFError) as error:
            raise InputError(f"{path} is not in word2vec's binary format: {error}") from None
        rows: Iterable[tuple[str, str, object]] = (
            (str(path), word, loaded[word]) for word in loaded.index_to_key
        )
    else:
        rows = _text_vectors(path)
    for where, word, numbers in rows:
        if (folded := fold(word)) not in vectors and (folded in wanted or len(vectors) < SPARE_WORDS):
            try:
                vectors[folded] = np.asarray_chkfinite(numbers, np.float32)
            except ValueError:
                raise InputError(
                    f"{where}: the vector of {word!r} holds something that is no number"
                ) from None
    if not vectors:
        raise InputError(f"{path}: found no word vectors")
    return _centred(vectors)
