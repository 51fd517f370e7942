"""Says why a question is beyond the KB, where the programmer could only guess."""

from functools import cached_property

from metakbqa.data.question import Question
from metakbqa.envs.moves import Node
from metakbqa.envs.problem import CONFIDENT, Candidate, Problem
from metakbqa.kb.store import Unknown
from metakbqa.linking.english import SMALL_TALK, code, stem
from metakbqa.linking.linker import Linker
from metakbqa.linking.schema import content_words
from metakbqa.linking.sentence import Sentence

UNLIKELY = 0.15  # a relation below this score, beside a word never met, is taken for a guess


class Doubts:
    """A `strict` one serves a run that learned from generated questions alone.

    Those use every word that the KB has for its relations, so any other word asks for something
    else. Questions that people wrote are full of new words that change nothing.
    """

    def __init__(self, linker: Linker, strict: bool) -> None:
        self._linker, self._strict = linker, strict

    @cached_property
    def _familiar(self) -> set[str]:
        return {stem(word) for word, (plain, _) in self._linker.knowledge.words.items() if plain}

    def _leftovers(
        self, sentence: Sentence, problem: Problem, path: list[Node]
    ) -> tuple[int, list[int], list[int]]:
        """The bits of the words in names, the other words that say something, and those of them never met."""
        explained, entities = 0, [move.entity for move in path if move.entity]
        for candidate in (
            *entities,
            *problem.constants,
            *(e for e in problem.entities if e.score >= CONFIDENT),
        ):
            explained |= candidate.span
        free = [
            at
            for at, word in enumerate(sentence.words)
            if not explained >> at & 1 and word not in SMALL_TALK and code(stem(word)) not in problem.taught
        ]
        known = self._linker.schema.knows
        strange = [
            at for at in free if stem(word := sentence.words[at]) not in self._familiar and not known(word)
        ]
        return explained, free, strange

    def unknown_words(self, question: Question, end: Node) -> list[str]:
        sentence = self._linker.read(question)
        return [sentence.written[at] for at in self._leftovers(sentence, end.tree.problem, end.path())[2]]

    def reason(self, question: Question, problem: Problem, end: Node | None) -> str | None:
        if not problem.linked:
            return None if end else "no program can be written from the annotations"
        linker, kb = self._linker, self._linker.kb
        sentence, path = linker.read(question), end.path() if end else []
        entities = [move.entity for move in path if move.entity]
        relations = [move.relation for move in path if move.relation]
        for entity in entities:
            if isinstance(entity.value, Unknown):
                return f"the KB has no entity named {entity.value.name!r}"
        explained, free, strange = self._leftovers(sentence, problem, path)
        anchored = any(isinstance(entity.value, int) and entity.score >= UNLIKELY for entity in entities)
        if strange and (self._strict or not anchored):
            for start, stop in sentence.capitalised(explained):
                if any(start <= at < stop for at in strange):
                    return f"the KB has no entity named {sentence.source(start, stop)!r}"
        if strange and (
            self._strict or min((relation.score for relation in relations), default=0) < UNLIKELY
        ):
            words = ", ".join(repr(sentence.written[at]) for at in strange[:3])
            return f"the KB has no {'entity, ' * (not anchored)}relation or type known as {words}"
        picks = [pick for move in path for pick in move.picks if isinstance(pick, Candidate)]
        if not any(pick.given or pick.mention for pick in picks):
            return "the question names no entity or type of the KB"
        if self._strict and (
            ignored := self._ignored(problem, path, {stem(sentence.words[at]) for at in free})
        ):
            subject = (
                f" for {kb.label(entities[0].value)!r}"
                if anchored and isinstance(entities[0].value, int)
                else " here"
            )
            return f"the KB has no {ignored!r}{subject}"
        return None

    def _ignored(self, problem: Problem, path: list[Node], roots: set[str]) -> str | None:
        """The label of a relation that the question spells out and the program makes no use of."""
        kb, schema = self._linker.kb, self._linker.schema

        def stems(node: int, names: int | None = None) -> set[str]:
            return {stem(word) for phrase in schema.phrases(node)[:names] for word in content_words(phrase)}

        used: list[Candidate] = [move.relation for move in path if move.relation]
        roots = roots.difference(*(stems(kb.relation_node(relation.value)) for relation in used))
        reached = {
            type_ for move in path for node in move.state.members[:1].tolist() for type_ in kb.types_of(node)
        }
        reached |= {type_.value for move in path for type_ in move.types if type_.value >= 0}
        reached |= {
            type_
            for move in path
            if move.entity and isinstance(move.entity.value, int)
            for type_ in kb.types_of(move.entity.value)
        }
        if all(len(move.state.members) for move in path):
            roots = roots.difference(*map(stems, reached))
        else:
            roots = roots.difference(*(stems(type_.value) for type_ in problem.types[:-1]))
        return next((kb.label(node) for node in kb.relation_nodes if set() < stems(node, 1) <= roots), None)
