"""The linker's two kinds of classifier: fitted by scikit-learn, kept and applied as plain arrays."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from metakbqa.kb.arrays import Array, among, distinct, offsets_of
from metakbqa.linking.english import code, stem

MAX_CLASSES = 600  # rarer relations or types are found by their labels alone


def sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def grams(words: Sequence[str], extra: Sequence[str] = ()) -> Array:
    """The codes of a wording's stems and their pairs, and of any extra features."""
    stems = ["^", *map(stem, words), "$"]
    texts = [*stems[1:-1], *map(" ".join, pairwise(stems)), *extra]
    return np.array(sorted({code(text) for text in texts}), np.int32)


def fit_logistic(features: Array, labels: Array, prior: Array, strength: float = 1.0) -> Array:
    """Logistic regression whose last feature is 1. With too few of either label, the prior stands."""
    from sklearn.linear_model import LogisticRegression

    if min(labels.sum(), len(labels) - labels.sum()) < 10:
        return prior
    model = LogisticRegression(C=strength, fit_intercept=False, solver="newton-cholesky")
    return np.asarray(model.fit(features.astype(np.float64), labels).coef_[0])


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Which n-grams speak for which relation or type: one linear classifier for each."""

    classes: Array  # codes of ids
    grams: Array  # sorted codes
    weights: Array  # [grams + 1, classes]; the last row is the bias

    def logits(self, grams: Array) -> Array:
        known = self.grams.searchsorted(grams[among(grams, self.grams)])
        return np.asarray(
            self.weights[known].sum(0, dtype=np.float32) / np.sqrt(len(grams)) + self.weights[-1]
        )

    @staticmethod
    def fit(wordings: Sequence[Array], labels: Sequence[set[int]]) -> "Lexicon":
        counts = Counter(label for present in labels for label in sorted(present))
        classes = [label for label, count in counts.most_common(MAX_CLASSES) if count < len(labels)]
        if not classes:
            return Lexicon(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros((1, 0), np.float16))
        from scipy.sparse import csr_matrix
        from sklearn.svm import LinearSVC

        lengths, flat = np.array([len(wording) for wording in wordings]), np.concatenate(wordings)
        vocabulary = distinct(flat)
        matrix = csr_matrix(
            (np.repeat(lengths**-0.5, lengths), vocabulary.searchsorted(flat), offsets_of(lengths))
        )
        weights = np.zeros((len(vocabulary) + 1, len(classes)), np.float16)
        for column, label in enumerate(classes):
            with warnings.catch_warnings(action="ignore"):  # a few passes rank as well as convergence
                model = LinearSVC(C=2, tol=0.1, max_iter=15, dual=True, random_state=0).fit(
                    matrix, [label in present for present in labels]
                )
            weights[:, column] = np.append(model.coef_[0], model.intercept_)
        return Lexicon(np.array(classes, np.int32), vocabulary, weights)
