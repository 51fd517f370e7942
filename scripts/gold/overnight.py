"""Overnight's logical forms, read as programs."""

import re
from dataclasses import dataclass
from typing import Any

from metakbqa.kb.errors import InputError
from metakbqa.kb.store import Store

Term = Any  # a word, or a tuple of a function's name and its arguments
_TRANSPARENT = ("listValue", "ensureNumericProperty", "ensureNumericEntity", "singleton", "string")
_EXTREMES = {"max": "Highest", "min": "Lowest"}
_TOTALS = {"sum": "Sum", "avg": "Average"}


def _bound(term: Term, value: Term) -> Term:
    if term == ("var", "s"):
        return value
    return tuple(_bound(part, value) for part in term) if isinstance(term, tuple) else term


def _simplified(parts: list[Term]) -> Term:
    match parts[parts[0] == "call" :]:
        case [name, inner] if name in _TRANSPARENT:
            return inner
        case ["reverse", relation]:
            return f"-{relation}"
        case ["getProperty", type_, "!type"]:
            return "all", type_.removeprefix("en.")
        case [("lambda", _, body), value]:
            return _bound(body, value)
        case others:
            return tuple(others)


def parse(query: str) -> Term:
    """Without the calls that only convert, and with each lambda applied."""
    stack: list[list[Term]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", query.replace("SW.", "").replace("! =", "!=")):
        if token == "(":
            stack.append([])
        elif token == ")":
            term = _simplified(stack.pop())
            stack[-1].append(term)
        else:
            stack[-1].append(token)
    return stack[0][0]


def _reversed(relation: str) -> str:
    return relation[1:] if relation[0] == "-" else f"-{relation}"


@dataclass(frozen=True)
class Overnight:
    """One plain condition on something related is a path, and anything more is a sub-program."""

    kb: Store

    def translate(self, query: str) -> str:
        match term := parse(query):
            case (".size", things):
                return f"{self._set(things)} Count"
            case ("aggregate", function, values):  # of a set of values, so each of them counts once
                return f"{self._set(values)} {_TOTALS[function]}(*)"
        return self._set(term, is_answer=True)

    @property
    def _base(self) -> str:
        return re.split(r"[^/]*$", self.kb.id(self.kb.relation_nodes[0]))[0]

    def _type(self, name: str) -> str:
        return f"{self._base}class/{name}"

    def _targets_are(self, relation: str, type_: str) -> bool:
        kb = self.kb
        signed = kb.relation(kb.find(self._base + relation.lstrip("-"))) + (relation[0] == "-")
        return signed >= 0 and bool(kb.has_type(kb.edges(signed)[1], kb.find(type_)).all())

    def _domain(self, relation: str) -> str:
        for type_ in map(self.kb.id, self.kb.types):
            if self._targets_are(_reversed(relation), type_):
                return type_
        raise InputError(f"no type has all the subjects of {relation}")

    def _constants(self, term: Term) -> list[str]:
        """The names or values that a term lists, if that is all it does."""
        match term:
            case str():
                return [self._base + term.removeprefix("en.").replace(".", "/")]
            case ("number", number, *_) | ("time", number, "0") | ("date", number, "-1", "-1"):
                return [number]
            case ("date", year, month, day):
                return [f"{year}-{month:0>2}-{day:0>2}"]
            case ("concat", first, second):
                return self._constants(first) + self._constants(second)
        return []

    def _set(self, term: Term, is_answer: bool = False) -> str:
        if constants := self._constants(term):
            if constants[0][0].isdigit():
                raise InputError("the language has no set of given values")
            return f"Find({constants[0]})" + "".join(f" Find({other}) Or" for other in constants[1:])
        match term:
            case ("all", type_):
                return f"All({self._type(type_)})"
            case ("domain", relation):
                return f"All({self._domain(relation)})"
            case ("getProperty", things, relation):
                step = f"Show({relation})" if is_answer else f"Follow({relation}, *)"
                return self._owners(things, relation) or f"{self._set(things)} {step}"
            case ("filter", ("all", _), flag):  # a flag is a subclass
                return f"All({self._type(flag)})"
            case ("filter", things, flag):
                return f"{self._set(things)} Follow(*, {self._type(flag)})"
            case ("filter", things, relation, sign, other):
                return f"{self._set(things)} {self._condition(relation, sign, other)}"
            case ("superlative", things, way, relation):
                return f"{self._set(things)} {_EXTREMES[way]}({relation})"
            case ("countSuperlative", things, way, relation, *counted):
                return f"{self._set(things)} {self._counts(relation, *counted)} {_EXTREMES[way]}(*)"
            case ("countComparative", things, relation, sign, ("number", number), *counted):
                return f"{self._set(things)} {self._counts(relation, *counted)} Filter(*, {sign}, {number})"
        raise InputError(f"no reading of {term[0]}")

    def _owners(self, records: Term, relation: str) -> str | None:
        """The players of the seasons that meet a condition are the players with a path that meets it."""
        match records:
            case ("filter", ("domain", _), attribute, sign, other) if sign != "!=":
                condition = self._condition(f"{_reversed(relation)} / {attribute}", sign, other)
                return f"All({self._domain(_reversed(relation))}) {condition}"
        return None

    def _counts(self, relation: str, counted: Term = None) -> str:
        if counted is None or (counted[0] == "all" and self._targets_are(relation, self._type(counted[1]))):
            return f"Per({relation}, count)"
        return f"{self._set(counted)} Collect({relation}) Per(*, count)"

    def _condition(self, path: str, sign: str, other: Term) -> str:
        if constants := self._constants(other):
            if sign == "!=":
                return " ".join(f"Without({path}, =, {x})" for x in constants)
            return "Filter" + " OrFilter".join(f"({path}, {sign}, {x})" for x in constants)
        last = path.rpartition(" ")[2]
        match other:
            case ("getProperty", str(name), relation) if relation == last and sign not in ("=", "!="):
                return f"Filter({path}, {sign}, {self._constants(name)[0]})"
            case ("filter", ("all", type_), relation, inner, value) if (
                sign == "="
                and inner != "!="
                and self._constants(value)
                and self._targets_are(last, self._type(type_))
            ):
                return self._condition(f"{path} / {relation}", inner, value)
            case ("getProperty", ("filter", ("domain", _), attribute, inner, value), relation) if (
                sign == "=" and inner != "!=" and self._constants(value)
            ):
                return self._condition(f"{path} / {_reversed(relation)} / {attribute}", inner, value)
        return f"{self._set(other)} Match({path}, {sign})"
