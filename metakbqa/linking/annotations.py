"""Places a question's annotated elements in its text. Their order carries no information."""

from collections.abc import Sequence

from metakbqa.envs.problem import MAX_TYPES
from metakbqa.kb.labels import LabelIndex
from metakbqa.kb.store import Store
from metakbqa.kb.text import WORD, fold
from metakbqa.linking.sentence import Mention, Sentence, covered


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


def place_entities(
    kb: Store, sentence: Sentence, nodes: Sequence[int], nouns: list[Mention]
) -> tuple[list[Mention], list[Mention]]:
    """The entities' mentions, and the capitalised runs that may name those which were not found."""
    placed, taken = [], 0
    for node in sorted(nodes, key=lambda node: (-len(kb.label(node)), node, kb.id(node))):
        found = [
            (
                any(noun.span != m.span == noun.span & m.span for noun in nouns),
                sentence.written[m.start : m.end] != written,
                at,
                -m.start * name.islower(),
                m,
            )
            for at, name in enumerate(kb.spellings(node))
            for written in [WORD.findall(name)]
            for m in (
                Mention(node, *place) for place in sentence.occurrences([fold(word) for word in written])
            )
            if not m.span & taken
        ]
        placed.append(min(found)[-1] if found else Mention(node))
        taken |= placed[-1].span
    unplaced = [mention for mention in placed if not mention.span]
    runs = sentence.capitalised(taken) if unplaced else []
    if len(unplaced) == len(runs) == 1:
        placed[placed.index(unplaced[0])] = Mention(unplaced[0].value, *runs.pop())
    return placed, [Mention(None, *run) for run in runs]


def place_types(types: Sequence[int], nouns: list[Mention]) -> list[Mention]:
    """The annotated types, then those that only the text names, since an annotation may be missing."""
    placed: list[Mention] = []
    for type_ in sorted(types):
        noun = next((m for m in nouns if m.value == type_ and not m.span & covered(placed)), Mention(type_))
        placed.append(noun._replace(score=1.0, given=True))
    taken = covered(placed)
    return (placed + [noun for noun in nouns if not noun.span & taken])[: MAX_TYPES - 1]


def place_constants(values: Sequence[float | str], found: list[Mention]) -> list[Mention]:
    placed: list[Mention] = []
    for value in sorted(values, key=str):
        match = next((m for m in found if m.value == value and not m.span & covered(placed)), Mention(value))
        placed.append(match._replace(given=True))
    return placed
