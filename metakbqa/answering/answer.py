"""An answer with the work behind it, as data, as text and as HTML."""

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from metakbqa.answering import declining, display
from metakbqa.answering.answerer import Attempt
from metakbqa.answering.display import printable
from metakbqa.envs.language.definitions import Program, Role
from metakbqa.envs.language.evidence import supporting_triples
from metakbqa.envs.language.executor import trace
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.reading import reading
from metakbqa.envs.language.results import Cell, Result, Value
from metakbqa.envs.language.shapes import nodes_of
from metakbqa.envs.language.sparql import to_sparql
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.problem import Candidate
from metakbqa.envs.summary import SHOWN
from metakbqa.kb.errors import InputError, some
from metakbqa.kb.store import ANY
from metakbqa.linking.sentence import Sentence

if TYPE_CHECKING:
    from pandas import DataFrame

    from metakbqa.retrieval.pool import Pool

SHOWN_ROWS = 50


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """`answer` is a number, or a list of ids, booleans or rows; or None, and `reason` says why."""

    attempt: Attempt
    confidence: float | None
    reason: str | None
    _pool: "Pool | None"
    _graph: Graph
    _syntax: Syntax

    @property
    def question(self) -> str:
        return self.attempt.question.question

    @property
    def result(self) -> Result | None:
        return None if self.reason else self.attempt.result

    @property
    def _best(self) -> Program:
        return self.attempt.readings[0].program if self.attempt.readings else ()

    @property
    def actions(self) -> Program:
        return () if self.reason else self._best

    @property
    def answer(self) -> Value:
        return None if self.result is None else self.result.value

    @property
    def labels(self) -> list[str] | None:
        """Parallel to a set's ids."""
        return None if self.result is None else self.result.labels

    @property
    def columns(self) -> list[str] | None:
        return None if self.result is None else self.result.names

    @property
    def rows(self) -> list[list[Cell]] | None:
        """The answer as it is shown: labels, numbers, booleans and nulls."""
        return None if self.result is None else self.result.rows()

    def frame(self) -> "DataFrame":
        """The rows as a pandas DataFrame."""
        if self.result is None:
            raise InputError(f"there is no answer: {self.reason}")
        return self.result.frame()

    @property
    def program(self) -> str | None:
        return self._syntax.format(self.actions) or None

    @property
    def reading(self) -> str | None:
        """The best program in plain English, also where it declined."""
        return reading(self._graph, self._best) if self._best else None

    @property
    def unplaced(self) -> list[str]:
        """Where it declined, the words that it could not place."""
        return declining.unplaced(self.attempt) if self.reason and self.attempt.lesson is None else []

    @property
    def sparql(self) -> str | None:
        return to_sparql(self._graph, self.actions) if self.actions else None

    @property
    def steps(self) -> list[tuple[str, str]]:
        """Each action, with labels, and its result."""
        return display.steps(self._syntax, self.actions, trace(self._graph, self.actions))

    def _used(self) -> list[tuple[str, Candidate, bool]]:
        """Each candidate's kind, and whether the best program has it."""
        problem, program = self.attempt.problem, self._best
        values = [v for a in program for v in a.arguments(Role.ENTITY, Role.VALUE, Role.COUNT, Role.NUMBER)]
        nodes, constants = (
            [v for v in values if isinstance(v, int | tuple) == is_node] for is_node in (True, False)
        )
        relations = {relation & ~1 for action in program for relation in action.relations}
        types = {type_ for action in program for type_ in action.arguments(Role.TYPE)} - {ANY}
        texts = [c._replace(value=self._graph.kb.id(nodes_of(c.value)[0])) for c in problem.entities]
        first = {c.value: c for c in reversed((*texts, *problem.constants)) if c.value in constants}
        return [
            *(("entity", c, c.value in nodes) for c in problem.entities),
            *(("relation", c, c.value in relations) for c in problem.relations),
            *(("type", c, c.value in types) for c in problem.types),
            *(("value", c, True) for c in reversed(first.values())),
        ]

    @property
    def linked(self) -> list[dict[str, Any]]:
        """What the best program points to, and the annotations that it leaves. A score says how well the
        words match the name."""
        kb, sentence, found = self._graph.kb, Sentence(self.attempt.problem.text), []
        for kind, c, used in self._used():
            if used or c.given:
                nodes = (
                    []
                    if kind == "value"
                    else [kb.relation_node(c.value)]
                    if kind == "relation"
                    else nodes_of(c.value)
                )
                names = [(kb.id(node), kb.label(node)) for node in nodes[:SHOWN]] or [
                    (str(c.value).removesuffix(".0"),) * 2
                ]
                link = {
                    "kind": kind,
                    "mention": sentence.source(c.start, c.end),
                    "score": round(c.fidelity, 2),
                    "used": used,
                }
                found += [link | {"id": name, "label": label} for name, label in names]
        return found

    @property
    def namesakes(self) -> dict[str, list[str]]:
        """For each name in the best program that fits several entities, those, its own first."""
        kb, problem, found = self._graph.kb, self.attempt.problem, {}
        for c in (c for kind, c, used in self._used() if kind == "entity" and used and c.end and not c.given):
            rivals = [
                other for other in problem.entities if other[1:3] == c[1:3] and other.fidelity >= c.fidelity
            ]
            nodes = dict.fromkeys(
                n for other in (c, *rivals) for n in nodes_of(other.value) if n >= kb.literals
            )
            if len(nodes) > 1:
                found[Sentence(problem.text).source(c.start, c.end)] = list(
                    map(self._syntax.describe, list(nodes)[:SHOWN])
                )
        return found

    @property
    def triples(self) -> list[tuple[str, ...]]:
        """The supporting triples, as labels: at most 100 a step."""
        triples = supporting_triples(self._graph, self.actions) if self.actions else []
        return [tuple(map(self._graph.kb.label, triple)) for triple in triples]

    @property
    def support(self) -> list[str]:
        """The pool questions that the programmer adapted to, the nearest first."""
        pool = self._pool
        return (
            [pool.question(index).question for index in self.attempt.support.tolist() if index >= 0]
            if pool
            else []
        )

    def record(self, explain: bool = False, part: slice | None = None) -> dict[str, Any]:
        """A line of `predict`, or with `explain` one of `ask --json`. `part` picks some of the rows."""
        fields = display.fields(self.result, part)
        record = {"id": self.attempt.question.id, **fields, "program": self.program}
        if self.reason:
            record |= {"reason": self.reason, "unplaced": self.unplaced, "reading": self.reading}
        else:
            record["confidence"] = round(self.confidence or 0, 4)
        if explain:
            record |= {
                "question": self.question,
                "reading": self.reading,
                "linked": self.linked,
                "namesakes": self.namesakes,
                "steps": [{"action": action, "result": result} for action, result in self.steps],
                "triples": self.triples,
                "support": self.support,
                "lesson": self.attempt.lesson,
            }
        return record

    def _sections(self) -> dict[str, list[str]]:
        links = [
            f"{link['mention']!r} -> " * bool(link["mention"])
            + f"{link['kind']} {link['label']}"
            + ", not used" * (not link["used"])
            for link in self.linked
        ]
        shared = {
            "Namesakes": [f"{name!r} fits {some(things)}" for name, things in self.namesakes.items()],
            "Linked": list(dict.fromkeys(links)),
        }
        if self.result is None:
            return {
                "No answer": [self.reason or ""],
                "Best guess": [self.reading or ""] * bool(self._best),
                **shared,
            }
        lesson, steps = self.attempt.lesson, self.steps
        triples = [" | ".join(triple) for triple in self.triples]
        return {
            "Answer": display.lines(self.result, SHOWN_ROWS),
            "Confidence": [f"{self.confidence:.2f}" + f", by lesson {lesson}" * (lesson is not None)],
            "Read as": [self.reading or ""],
            **shared,
            "Program": [" ".join(action for action, _ in steps)],
            "Steps": [f"{action} => {result}" for action, result in steps],
            "Triples": triples[:SHOWN] + ["..."] * (len(triples) > SHOWN),
            "Support": self.support[:3],
        }

    def __repr__(self) -> str:
        sections = self._sections().items()
        return "\n".join(
            f"{title * (not at):<12}{printable(line)}"
            for title, lines in sections
            for at, line in enumerate(lines)
        )

    def _repr_html_(self) -> str:
        rows = (
            f'<tr><th style="text-align:left;vertical-align:top">{title}</th>'
            '<td style="text-align:left;white-space:pre-wrap;font-family:monospace">'
            f"{'<br>'.join(escape(printable(line)) for line in lines)}</td></tr>"
            for title, lines in {"Question": [self.question], **self._sections()}.items()
            if lines
        )
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'
