"""A condition with its actions, and its words in each place that a sentence can give it."""

from typing import NamedTuple

from metakbqa.data.generation.names import infinitive, inflect, is_past
from metakbqa.envs.language.definitions import Action, Program

Worded = tuple[str, Program]
_BE = {"be": ("is", "are"), "was": ("was", "were")}


def _supported(verb: str, many: bool) -> tuple[str, str]:
    """The auxiliary that a question or a negation needs, and the rest."""
    head, _, rest = verb.partition(" ")
    if head in _BE:
        return _BE[head][many], rest
    if is_past(head):
        return "did", f"{infinitive(head)} {rest}".strip()
    return "do" if many else "does", verb


def _finite(verb: str, many: bool, nay: str) -> str:
    head = verb.partition(" ")[0]
    if nay or head in _BE:
        auxiliary, rest = _supported(verb, many)
        return f"{auxiliary}{nay} {rest}"
    return verb if many or is_past(head) else inflect(verb, "s")


class Clause(NamedTuple):
    verb: str  # "be in Oslo", "was built in 1980", "dock at Oslo"; or "dock at", beside a subject
    after: str = ""  # what may follow the noun in place of a relative clause: "in Oslo"
    before: str = ""  # what may precede it: "Oslo"
    subject: str = ""  # where the things are the verb's object: "Aurora"
    subjects: bool = False  # the subject is a plural
    nay: str = ""  # " not" or "n't"
    steps: Program = ()
    other: "Clause | None" = None  # an alternative, after "or"

    def doing(self, *steps: Action) -> "Clause":
        return self._replace(steps=steps)

    def said(self, many: bool) -> str:
        """What follows "the ships that"."""
        own = (
            f"{self.subject} {_finite(self.verb, self.subjects if self.subject else many, self.nay)}".strip()
        )
        return f"{own} or {self.other.said(many)}" if self.other else own

    def asked(self, many: bool) -> str:
        """What follows "which ships"."""
        if not self.subject:
            return self.said(many)
        auxiliary, rest = _supported(self.verb, self.subjects)
        return f"{auxiliary} {self.subject}{' not' * bool(self.nay)} {rest}"

    def following(self, many: bool, pronoun: str = "that") -> str:
        """What follows "the ships"."""
        if self.other:
            own = self._replace(other=None).following(many, pronoun)
            return f"{own} or {self.other.following(many, pronoun)}"
        return self.after or f"{pronoun} {self.said(many)}"

    def about(self, x: str, many: bool = False) -> str:
        """Asks whether it holds of x."""
        auxiliary, rest = _supported(self.verb, self.subjects if self.subject else many)
        return f"{auxiliary} {self.subject} {rest} {x}?" if self.subject else f"{auxiliary} {x} {rest}?"
