"""GeoQuery's FunQL, read as programs. A Prolog query is first turned into FunQL."""

import re
from dataclasses import dataclass
from typing import Any

from metakbqa.kb.errors import InputError
from metakbqa.kb.store import Store

Term = Any  # a word, or a tuple of a functor and its arguments. A conjunction's functor is empty.
BASE = "http://example.org/geobase/"
_TYPES = ("state", "city", "capital", "river", "lake", "mountain", "place", "country")
_ATTRIBUTES = {
    "area": "area",
    "population": "population",
    "density": "populationDensity",
    "elevation": "elevation",
    "len": "length",
}
_RELATIONS = _ATTRIBUTES | {
    "loc": "locatedIn",
    "traverse": "flowsThrough",
    "next_to": "borders",
    "capital": "capital",
    "high_point": "highestPoint",
    "low_point": "lowestPoint",
}
_RANGES = {"capital_1": "city", "traverse_2": "river", "longer": "river"} | dict.fromkeys(
    ("high_point_1", "low_point_1", "higher_2", "lower_2"), "place"
)
_SIZES = {"city": "population", "river": "length", "place": "elevation", "mountain": "elevation"}
_SUPERLATIVES = {  # without an attribute, it is the size
    "largest": ("Highest", None),
    "smallest": ("Lowest", None),
    "highest": ("Highest", "elevation"),
    "lowest": ("Lowest", "elevation"),
    "longest": ("Highest", "length"),
    "shortest": ("Lowest", "length"),
}
_BY_ATTRIBUTE = {"largest_one": "Highest", "smallest_one": "Lowest"}
_BY_COUNT = {"most": "Highest", "fewest": "Lowest"}
_COMPARATIVES = {"higher_2": ("elevation", ">"), "lower_2": ("elevation", "<"), "longer": ("length", ">")}


def parse(query: str) -> Term:
    stack: list[list[Term]] = [[]]
    for token in re.findall(r"\w*\(|\)|'[^']*'|[\w.]+", query):
        if token[-1] == "(":
            stack.append([token[:-1]])
        elif token == ")":
            term = tuple(stack.pop())
            stack[-1].append(term)
        else:
            stack[-1].append(token.strip("'"))
    return stack[0][0]


def _goals(goal: Term) -> list[Term]:
    return [inner for part in goal[1:] for inner in _goals(part)] if goal[0] == "" else [goal]


def _funql(variable: str, goals: list[Term]) -> Term:
    """What Prolog goals that form a tree say of one of their variables."""
    others = [goal for goal in goals if variable not in goal[1:]]
    term, types = None, []
    for goal in (goal for goal in goals if goal not in others):
        match goal:
            case (type_, _):
                types.append(type_)
                continue
            case ("const", _, part):
                pass
            case (name, _, inner) if name in _SUPERLATIVES:
                part = name, _funql(variable, _goals(inner))
            case (name, str(first), str(second)):
                side, other = ("2", second) if first == variable else ("1", first)
                part = f"{name}_{side}", _funql(other, others)
            case _:
                raise InputError(f"no reading of {goal[0]}")
        term = ("intersection", term, part) if term else part
    for type_ in types:
        term = type_, term or "all"
    return term


def _kind(term: Term) -> str:
    """The broad type of a term's members, which `size` and `loc` depend on."""
    name = term[0].removesuffix("id")
    if name in _TYPES:
        return "city" if name == "capital" else str(name)
    if name in _BY_ATTRIBUTE:
        return _kind(term[1][1])
    return _RANGES.get(name) or ("state" if name[-2:] in ("_1", "_2") else _kind(term[1]))


def _size(term: Term) -> str:
    return _SIZES.get(_kind(term), "area")


def _attribute(term: Term) -> str | None:
    return _size(term[1]) if term[0] == "size" else _ATTRIBUTES.get(term[0].removesuffix("_1"))


def _step(term: Term, kind: str) -> str | None:
    """The relation that leads from the members of `r_1(x)` or `r_2(x)`, of some kind, to x."""
    name, _, side = term[0].rpartition("_")
    if name not in _RELATIONS or side not in ("1", "2"):
        return None
    if name == "loc" and (kind if side == "2" else _kind(term[1])) == "river":
        name = "traverse"
    if name == "next_to" and _kind(term[1]) == "river":  # a state is next to the rivers that cross it
        return "-flowsThrough"
    return ("-" if side == "1" else "") + _RELATIONS[name]


def _typed(term: Term) -> tuple[str, Term] | None:
    """The type that a term starts with, and the rest. Major cities and capitals are subclasses."""
    match term:
        case ("major", (("city" | "river" | "lake") as type_, rest)):
            return f"Major{type_.title()}", rest
        case ("capital", ("city", rest)):
            return "Capital", rest
        case (type_, rest) if type_ in _TYPES:
            return type_.title(), rest
    return None


@dataclass(frozen=True)
class GeoQuery:
    """One plain condition on something related is a path, and anything more is a sub-program."""

    kb: Store

    def translate(self, query: str) -> str:
        _, *parts = parse(query)
        match term := parts[0] if len(parts) == 1 else _funql(parts[0], _goals(parts[1])):
            case ("count", things):
                return f"{self._set(things)} Count"
            case ("sum", values):
                return f"{self._set(values[1])} Sum({_attribute(values)})"
            case ("size" | "len", things):
                return f"{self._set(things)} Show({_attribute(term)})"
        return self._set(term, is_answer=True)

    def _constant(self, term: Term) -> str | None:
        """A number, or the entities that have a name. A city without its state is all its namesakes."""
        if isinstance(term, str):
            return None if term == "all" else term
        if (typed := _typed(term)) and typed[1][0] == f"{term[0]}id":
            return self._constant(typed[1])
        if not term[0].endswith("id"):
            return None
        words = "_".join("[a-z]{2}" if word == "_" else re.sub(r"\W+", "_", word) for word in term[1:])
        pattern = re.compile(f"{re.escape(BASE)}{_kind(term)}/{words}")
        members = self.kb.members(self.kb.find(BASE + _kind(term).title())).tolist()
        return "|".join(filter(pattern.fullmatch, map(self.kb.id, members))) or f"{BASE}{_kind(term)}/{words}"

    def _targets_are(self, step: str, type_: str) -> bool:
        kb = self.kb
        signed = kb.relation(kb.find(BASE + step.lstrip("-"))) + (step[0] == "-")
        return bool(kb.has_type(kb.edges(signed)[1], kb.find(BASE + type_)).all())

    def _is_anything(self, step: str, term: Term) -> bool:
        """Whether a term is a type that says nothing which the step to it does not."""
        typed = _typed(term)
        return typed is not None and typed[1] == "all" and self._targets_are(step, typed[0])

    def _set(self, term: Term, is_answer: bool = False) -> str:
        if constant := self._constant(term):
            return f"Find({constant})"
        if typed := _typed(term):
            type_, rest = typed
            if rest == "all":
                return f"All({BASE}{type_})"
            if condition := self._condition(rest, _kind(term)):
                return f"All({BASE}{type_}) {condition}"
            return self._set(rest) + f" Follow(*, {BASE}{type_})" * (_kind(rest).title() != type_)
        if step := _step(term, _kind(term)):
            step = step[1:] if step[0] == "-" else f"-{step}"
            return f"{self._set(term[1])} " + (f"Show({step})" if is_answer else f"Follow({step}, *)")
        match term:
            case ("intersection", first, second):
                condition = self._condition(second, _kind(first)) or f"{self._set(second)} And"
                if self._condition(first, _kind(first)) is None:
                    return f"{self._set(first)} {condition}"
                return f"{self._set((_kind(first), first))} {condition}"
            case ("exclude", first, second):
                return f"{self._set(first)} {self._exclusion(second, _kind(first))}"
            case (name, _) if name in _COMPARATIVES:
                return self._set((_kind(term), term))
            case (name, things) if name in _SUPERLATIVES:
                action, attribute = _SUPERLATIVES[name]
                return f"{self._set(things)} {action}({attribute or _size(things)})"
            case (name, values) if name in _BY_ATTRIBUTE:
                return f"{self._set(values[1])} {_BY_ATTRIBUTE[name]}({_attribute(values)})"
            case (name, (type_, related)) if name in _BY_COUNT and (step := _step(related, type_)):
                return f"{self._set((type_, 'all'))} {self._counts(step, related[1])} {_BY_COUNT[name]}(*)"
        raise InputError(f"no reading of {term[0]}")

    def _counts(self, step: str, counted: Term) -> str:
        if self._is_anything(step, counted):
            return f"Per({step}, count)"
        return f"{self._set(counted)} Collect({step}) Per(*, count)"

    def _plain(self, term: Term, kind: str) -> tuple[str, str] | None:
        """The path and the constant that a condition comes to, if it does."""
        if (step := _step(term, kind)) is None:
            return None
        if constant := self._constant(other := term[1]):
            return step, constant
        typed = _typed(other)
        if typed and typed[1] != "all" and self._targets_are(step, typed[0]):
            onward = self._plain(typed[1], _kind(other))
            return onward and (f"{step} / {onward[0]}", onward[1])
        return None

    def _condition(self, term: Term, kind: str) -> str | None:
        """The actions that narrow a set of some kind down to a term, if that is a condition."""
        if plain := self._plain(term, kind):
            return "Filter({}, =, {})".format(*plain)
        if step := _step(term, kind):
            is_any = self._is_anything(step, term[1])
            return f"Has({step})" if is_any else f"{self._set(term[1])} Match({step}, =)"
        if term[0] not in _COMPARATIVES:
            return None
        attribute, sign = _COMPARATIVES[term[0]]
        if constant := self._constant(term[1]):
            return f"Filter({attribute}, {sign}, {constant})"
        return f"{self._set(term[1])} Follow({attribute}, *) Match({attribute}, {sign})"

    def _exclusion(self, term: Term, kind: str) -> str:
        if constant := self._constant(term):
            return f"Except({constant})"
        if plain := self._plain(term, kind):
            return "Without({}, =, {})".format(*plain)
        if (step := _step(term, kind)) and self._is_anything(step, term[1]):
            return f"Lacks({step})"
        return f"{self._set((kind, term) if step else term)} Minus"
