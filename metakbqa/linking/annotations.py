"""Places a question's annotated elements in its text. Their order carries no information."""

from collections.abc import Sequence

from metakbqa.envs.problem import Candidate
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import Store
from metakbqa.kb.text import WORD, fold
from metakbqa.linking.sentence import Sentence


def resolve(index: LabelIndex, name: str) -> int:
    """The node with this id, or else the best connected one with this label, or an `Unknown`."""
    kb, node = index.kb, index.kb.find(name)
    if node >= 0:
        return node
    return max(index.named(name), key=lambda n: (n >= kb.literals, len(kb.relations_of(n))), default=node)


def resolve_relation(index: LabelIndex, name: str) -> int:
    kb = index.kb
    relation = kb.relation(kb.find(name))
    return relation if relation >= 0 else max(relation, *map(kb.relation, index.named(name)), relation)


def resolve_type(index: LabelIndex, name: str) -> int | None:
    node = index.kb.find(name)
    return (
        node if node in index.kb.types else next((n for n in index.named(name) if n in index.kb.types), None)
    )


def place_entities(kb: Store, sentence: Sentence, nodes: Sequence[int]) -> list[Candidate]:
    """Longer names go first. An entity that is not named gets the one capitalised run that is left."""
    placed, taken = [], set[int]()
    for node in sorted(nodes, key=lambda node: (-len(kb.label(node)), node, kb.id(node))):
        found = [
            (sentence.source(start, end) != name, at, -start * name.islower(), start, end)
            for at, name in enumerate(kb.spellings(node))
            for start, end in sentence.occurrences(WORD.findall(fold(name)))
            if taken.isdisjoint(range(start, end))
        ]
        placed.append(Candidate(node, *min(found)[-2:], given=True) if found else Candidate(node, given=True))
        taken.update(range(placed[-1].start, placed[-1].end))
    unplaced = [at for at, candidate in enumerate(placed) if not candidate.end]
    runs = [run for run in sentence.capitalised() if taken.isdisjoint(range(*run))]
    if len(unplaced) == len(runs) == 1:
        placed[unplaced[0]] = Candidate(placed[unplaced[0]].value, *runs[0], given=True)
    return placed


def place_constants(values: Sequence[float | str], found: Sequence[Candidate]) -> list[Candidate]:
    placed: list[Candidate] = []
    for value in sorted(values, key=str):
        free = (c for c in found if c.value == value and c._replace(given=True) not in placed)
        placed.append(next(free, Candidate(value))._replace(given=True))
    return placed
