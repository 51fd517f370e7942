"""An answer with the work behind it, as data, as text and as HTML."""

from dataclasses import dataclass
from html import escape
from typing import Any

from metakbqa.answering.answerer import Attempt
from metakbqa.display import SHOWN, printable, summary
from metakbqa.envs.evidence import supporting_triples
from metakbqa.envs.executor import Value, to_sparql, value
from metakbqa.envs.problem import Candidate
from metakbqa.envs.state import Phase
from metakbqa.envs.syntax import Syntax
from metakbqa.kb.store import ANY
from metakbqa.retrieval.pool import Pool


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """`answer` is a list of ids, a number or a list of booleans; or None, and `reason` says why."""

    attempt: Attempt
    confidence: float | None
    reason: str | None
    _pool: Pool
    _syntax: Syntax

    @property
    def question(self) -> str:
        return self.attempt.question.question

    @property
    def _path(self) -> list[Any]:
        return (
            [move for move in self.attempt.end.path() if move.action]
            if self.attempt.end and not self.reason
            else []
        )

    @property
    def answer(self) -> Value:
        return value(self._syntax.kb, self._path[-1].state) if self._path else None

    @property
    def labels(self) -> list[str] | None:
        """Parallel to an answer's entities."""
        state = self._path[-1].state if self._path else None
        return (
            list(map(self._syntax.kb.label, state.members.tolist()))
            if state and state.phase is Phase.SET
            else None
        )

    @property
    def program(self) -> str | None:
        return self._syntax.format(move.action for move in self._path) or None

    @property
    def sparql(self) -> str | None:
        return to_sparql(self._syntax.kb, self._path[-1].program) if self._path else None

    @property
    def steps(self) -> list[tuple[str, str]]:
        """Each action, with labels, and its result."""
        return [
            (self._syntax.format([move.action], labels=True), summary(self._syntax.kb, move.state))
            for move in self._path
        ]

    @property
    def linked(self) -> list[dict[str, Any]]:
        """The candidates that the program uses, and the likely ones that it leaves."""
        kb, problem = self._syntax.kb, self.attempt.problem
        used = {pick for move in self._path for pick in move.picks if isinstance(pick, Candidate)}
        found = []
        for kind, candidates in (
            ("entity", problem.entities),
            ("relation", problem.relations),
            ("type", problem.types),
            ("value", problem.constants),
        ):
            for c in candidates:
                if (c in used or c.score >= 0.5) and (kind, c.value) != ("type", ANY):
                    node = kb.relation_node(c.value) if kind == "relation" else c.value
                    name, label = (
                        (str(node).removesuffix(".0"),) * 2
                        if kind == "value"
                        else (kb.id(node), kb.label(node))
                    )
                    found.append(
                        {
                            "kind": kind,
                            "mention": c.mention,
                            "id": name,
                            "label": label,
                            "score": round(c.score, 2),
                            "used": c in used,
                        }
                    )
        return found

    @property
    def triples(self) -> list[tuple[str, ...]]:
        """The supporting triples, as labels: at most 100 a step."""
        triples = supporting_triples(self._pool.linker.graph, self._path[-1].program) if self._path else []
        return [tuple(map(self._syntax.kb.label, triple)) for triple in triples]

    @property
    def support(self) -> list[str]:
        """The pool questions that the programmer adapted to, the nearest first."""
        return [self._pool.question(index).question for index in self.attempt.support.tolist() if index >= 0]

    def record(self, explain: bool = False) -> dict[str, Any]:
        """A line of `predict`, or with `explain` one of `ask --json`."""
        record: dict[str, Any] = {
            "id": self.attempt.question.id,
            "answer": self.answer,
            "program": self.program,
        }
        record |= {"reason": self.reason} if self.reason else {"confidence": round(self.confidence or 0, 4)}
        if explain:
            steps = [{"action": action, "result": result} for action, result in self.steps]
            record |= {
                "question": self.question,
                "labels": self.labels,
                "linked": self.linked,
                "steps": steps,
                "triples": self.triples,
                "support": self.support,
                "lesson": self.attempt.lesson,
            }
        return record

    def _sections(self) -> dict[str, list[str]]:
        links = [
            f"{link['mention']!r} -> " * bool(link["mention"])
            + f"{link['kind']} {link['label']} ({link['score']:.2f}{', not used' * (not link['used'])})"
            for link in self.linked
        ]
        if self.reason:
            return {
                "No answer": [self.reason],
                "Linked": [link.replace(", not used)", ")") for link in links],
            }
        lesson = self.attempt.lesson
        triples = [" | ".join(triple) for triple in self.triples]
        return {
            "Answer": [summary(self._syntax.kb, self._path[-1].state, 50)],
            "Confidence": [f"{self.confidence:.2f}" + f", by lesson {lesson}" * (lesson is not None)],
            "Linked": links,
            "Program": [" ".join(action for action, _ in self.steps)],
            "Steps": [f"{action} => {result}" for action, result in self.steps],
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
            f'<tr><th style="text-align:left;vertical-align:top">{title}</th><td style="text-align:left">'
            f"{'<br>'.join(escape(printable(line)) for line in lines)}</td></tr>"
            for title, lines in {"Question": [self.question], **self._sections()}.items()
            if lines
        )
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'
