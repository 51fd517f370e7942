"""Fits the linker to questions whose elements are known, from annotations or from found programs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from metakbqa.data.question import Question
from metakbqa.envs.moves import Node
from metakbqa.envs.problem import Candidate, Problem
from metakbqa.kb.arrays import Array, ArrayFolder, write_arrays
from metakbqa.kb.store import ANY
from metakbqa.linking.classifiers import Lexicon, fit_logistic
from metakbqa.linking.english import code
from metakbqa.linking.linker import Hints, Knowledge, Linker
from metakbqa.linking.sentence import Mention, Sentence, covered

KIND, VERSION = "linker", 1
FOLDS = 3
MAX_EXAMPLES, MAX_WEIGHED = 60_000, 4_000  # for the n-gram classifiers, and for the few weights on top
FORGET_SHARE = 0.1  # of the examples are weighed as if training had never used their relations
_WEIGHTS = ("entity_weights", "relation_weights", "type_weights")


@dataclass(frozen=True)
class Example:
    question: Question
    entities: tuple[Mention, ...]
    hints: Hints

    @staticmethod
    def of(
        question: Question,
        entities: Sequence[Candidate],
        relations: Sequence[Candidate],
        types: Sequence[Candidate],
    ) -> "Example":
        mentions = [
            Mention(e.value, (e.span & -e.span).bit_length() - 1, e.span.bit_length())
            if e.position >= 0
            else Mention(e.value)
            for e in entities
        ]
        hints = Hints(
            frozenset(r.value for r in relations if r.value >= 0),
            frozenset(t.value for t in types if t.value != ANY),
        )
        return Example(question, tuple(mentions), hints)

    @staticmethod
    def annotated(question: Question, problem: Problem) -> "Example":
        return Example.of(
            question, problem.entities, problem.relations, [t for t in problem.types if t.given]
        )

    @staticmethod
    def solved(question: Question, end: Node) -> "Example":
        path = end.path()
        entities = {move.entity: None for move in path if move.entity and isinstance(move.entity.value, int)}
        return Example.of(
            question,
            list(entities),
            [m.relation for m in path if m.relation],
            [t for m in path for t in m.types],
        )

    def wording(self, linker: Linker, as_linked: bool = False) -> Array:
        """`as_linked` also masks what the linker mistakes for names, as it will in similar questions."""
        sentence, found = Sentence(self.question.question), list(self.entities)
        if as_linked:
            sentence, taken = linker.read(raw := self.question.raw()), covered(found)
            found += [m for m in linker.entities(sentence, raw)[0] if not m.span & taken]
        return linker.wording(sentence, found, linker.constants(sentence, self.question.raw(), found))


def retyped(question: Question) -> Question:
    """The raw text; for a third of the questions in lower case, as people type."""
    return Question(
        question.question.lower() if code(question.question) % 3 == 0 else question.question, question.answer
    )


def count_words(examples: Sequence[Example]) -> dict[str, tuple[int, int]]:
    counts: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for example in examples:
        if all(mention.span for mention in example.entities):
            named = covered(example.entities)
            for at, word in enumerate(Sentence(example.question.question).words):
                counts[named >> at & 1][word] += 1
    return {word: (counts[0][word], counts[1][word]) for word in sorted(counts[0] | counts[1])}


def _tables(linker: Linker, examples: Sequence[Example], wordings: Sequence[Array]) -> Knowledge:
    kb = linker.kb
    relations = [{code(kb.id(kb.relation_node(r))) for r in example.hints.relations} for example in examples]
    types = [{code(kb.id(type_)) for type_ in example.hints.types} for example in examples]
    return Knowledge(count_words(examples), Lexicon.fit(wordings, relations), Lexicon.fit(wordings, types))


def _weigh(rows: list[tuple[Array, Sequence[bool] | Array]], prior: Array) -> Array:
    if not rows:
        return prior
    return fit_logistic(
        np.concatenate([features for features, _ in rows]),
        np.concatenate([labels for _, labels in rows]) > 0,
        prior,
    )


def _hardest(features: Array, positives: Sequence[int], limit: int = 250) -> tuple[Array, Array]:
    """A question's rows and labels; of a large schema, only those with the most evidence."""
    labels = np.isin(np.arange(len(features)), positives)
    rows = np.argsort(-features.sum(1) - 100 * labels, kind="stable")[:limit]
    return features[rows], labels[rows]


def fit(linker: Linker, examples: Sequence[Example]) -> tuple[Knowledge, list[Linker]]:
    """The knowledge, and for each fold a linker that has not seen it: example i is in fold i % FOLDS.

    The weights, and later the programmer, are fitted to what those linkers say, and so learn how
    far to trust the linker on a new question.
    """
    examples = examples[:MAX_EXAMPLES]
    wordings = [example.wording(linker) for example in examples]
    folds = []
    for number in range(FOLDS):
        others = [at for at in range(len(examples)) if at % FOLDS != number]
        folds.append(
            linker.knowing(_tables(linker, [examples[at] for at in others], [wordings[at] for at in others]))
        )
    knowledge = _tables(linker, examples, wordings)

    def adopt(**weights: Array) -> Knowledge:
        for fold in folds:
            fold.knowledge = replace(fold.knowledge, **weights)  # type: ignore[arg-type]
        return replace(knowledge, **weights)  # type: ignore[arg-type]

    sample = [
        (folds[at % FOLDS], example, Sentence(retyped(example.question).question))
        for at, example in enumerate(examples[:MAX_WEIGHED])
    ]
    finds = [fold.finder.find(sentence, fold.knowledge.words, guess=False) for fold, _, sentence in sample]
    truths = [{(m.value, m.start, m.end) for m in example.entities} for _, example, _ in sample]
    rows = [
        (features, [(m.value, m.start, m.end) in truth for m in mentions])
        for (mentions, features), truth in zip(finds, truths, strict=True)
    ]
    knowledge = adopt(entity_weights=_weigh(rows, knowledge.entity_weights))  # type: ignore[arg-type]

    scenes, relation_rows, type_rows = [], [], []
    for at, ((fold, example, sentence), find) in enumerate(zip(sample, finds, strict=True)):
        found = fold.score_entities(*find)
        wording = fold.wording(sentence, found, fold.constants(sentence, example.question.raw(), found))
        nouns, labelled = (
            linker.schema.nouns(sentence, covered(found)),
            linker.schema.relations(sentence, covered(found)),
        )
        used = np.array([relation >> 1 for relation in example.hints.relations], np.int64)
        features = fold.relation_features(
            wording, found, nouns, labelled, used if at % 100 < 100 * FORGET_SHARE else None
        )
        relation_rows.append(_hardest(features, used.tolist()))
        scenes.append((fold, example, wording, found, nouns, labelled, features))
    knowledge = adopt(relation_weights=_weigh(relation_rows, knowledge.relation_weights))  # type: ignore[arg-type]

    for fold, example, wording, found, nouns, labelled, features in scenes if linker.kb.types else ():
        features = fold.type_features(wording, found, nouns, fold.best_relations(features, found, labelled))
        type_rows.append(_hardest(features, [linker.kb.types[type_] for type_ in example.hints.types]))
    return adopt(type_weights=_weigh(type_rows, knowledge.type_weights)), folds  # type: ignore[arg-type]


def save(knowledge: Knowledge, path: Path) -> None:
    with write_arrays(path, KIND, VERSION) as out:
        out.meta["words"] = knowledge.words
        out.add(**{name: getattr(knowledge, name) for name in _WEIGHTS})
        for name in ("relations", "types"):
            out.add(**{f"{name}_{part}": array for part, array in vars(getattr(knowledge, name)).items()})


def load(path: Path) -> Knowledge:
    stored = ArrayFolder(path, KIND, VERSION)
    relations, types = (
        Lexicon(*(stored[f"{name}_{part}"] for part in ("classes", "grams", "weights")))
        for name in ("relations", "types")
    )
    return Knowledge(stored.meta["words"], relations, types, *(stored[name] for name in _WEIGHTS))
