"""Which tokens may follow a prefix. Types and the schema decide it, and nothing is executed.

A set of tokens is an int with a bit for each. Legal tokens come in four *tiers*, which a policy may use
as evidence: for a path how many hops away the relation is, and else how directly the KB bears it out.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.definitions import Action, Arg, Definition, Program, Role, shapes_after
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.shapes import NUMBERS, TRUTHS, Path, Shape, Sort, nodes_of
from metakbqa.envs.language.values import AMOUNTS, EQUALITIES, PATTERNS
from metakbqa.envs.problem import MAX_CONSTANTS, MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES, Candidate, Problem
from metakbqa.envs.tokens import CONSTANTS, ENTITIES, ITSELF, RELATIONS, STOP, TYPES, tokens
from metakbqa.kb.arrays import Array
from metakbqa.kb.store import ANY
from metakbqa.kb.values import Kind, read_date, read_number

MAX_ACTIONS, MAX_DEPTH, TIERS = 24, 4, 4  # in a program; of the stack; also the hops of a path
MAX_TOKENS = 160
Tiers = tuple[int, int, int, int]
Choices = dict[int, tuple[int, Any]]  # each legal token's tier and the argument that it stands for
_ONLY_STOP = (1 << STOP, 0, 0, 0)


class Prefix(NamedTuple):
    """The whole actions so far with the type of their stack, and the action that is being spelled."""

    program: Program = ()
    stack: tuple[Shape, ...] = ()
    definition: Definition | None = None
    operands: tuple[Shape, ...] = ()
    args: tuple[Any, ...] = ()
    path: Path = ()  # the end of the path that is being spelled
    length: int = 0  # in tokens
    stopped: bool = False


def bits(mask: int) -> Iterator[int]:
    while mask:
        yield (lowest := mask & -mask).bit_length() - 1
        mask ^= lowest


def tier_array(rows: Sequence[Tiers]) -> Array:
    """[rows, tokens]: 0 for an illegal token, and else its tier, from 1."""
    width = len(tokens())
    size = (width + 7) // 8
    packed = np.frombuffer(
        b"".join([mask.to_bytes(size, "little") for row in rows for mask in row]), np.uint8
    )
    flags = np.unpackbits(packed.reshape(-1, TIERS, size), axis=2, count=width, bitorder="little")
    return np.asarray(flags[:, 0] + 2 * flags[:, 1] + 3 * flags[:, 2] + 4 * flags[:, 3])


def _masks(rows: Array) -> list[int]:
    """[n, signed relations] -> n sets of tokens."""
    return [int.from_bytes(row, "little") << RELATIONS for row in np.packbits(rows, 1, "little")]


def _tiers(choices: Choices) -> Tiers:
    masks = [0] * TIERS
    for token, (tier, _) in choices.items():
        masks[tier] |= 1 << token
    return masks[0], masks[1], masks[2], masks[3]


def _kinds(arg: Arg, operands: tuple[Shape, ...], subject: Sort | None) -> frozenset[Kind]:
    like = arg.like(operands, subject)
    return arg.ends if like is None else arg.ends & (AMOUNTS if like.kind in AMOUNTS else {like.kind})


@lru_cache(1 << 12)
def _fitting_top(top: tuple[Shape, ...], has_room: bool, known: int) -> dict[Definition, tuple[Shape, ...]]:
    counts = {count: count(top) for count in {definition.needs.count for definition in ACTIONS.values()}}
    taken = ((definition, counts[definition.needs.count]) for definition in ACTIONS.values())
    return {d: top[len(top) - n :] for d, n in taken if n is not None and (n or has_room)}


def _fitting(stack: tuple[Shape, ...]) -> dict[Definition, tuple[Shape, ...]]:
    """The actions that a stack has the operands and the room for. None takes more than two."""
    return _fitting_top(stack[-2:], len(stack) < MAX_DEPTH, len(ACTIONS))


def _sorts(operands: tuple[Shape, ...]) -> list[object]:
    """All of the operands that an action's legal arguments depend on."""
    return [(s.members, s.items, s.subject, s.columns[-1:]) for s in operands]


def _is_full(prefix: Prefix) -> bool:
    return len(prefix.program) >= MAX_ACTIONS or prefix.length > MAX_TOKENS - 4 * TIERS


class Grammar:
    """All programs that a policy may write for one problem."""

    def __init__(self, graph: Graph, problem: Problem) -> None:
        self.graph, self.problem, self._kb, self._schema = graph, problem, graph.kb, graph.schema
        self._tokens = tokens()
        self._names = list(self._tokens)
        self._signed = [
            r.value + back if r.value >= 0 else r.value for r in problem.relations for back in (0, 1)
        ]
        self._given = sum(3 << RELATIONS + 2 * at for at, r in enumerate(problem.relations) if r.given)
        self._memo: dict[Any, Any] = {}

    def relation(self, token: int) -> int:
        return int(self._signed[token - RELATIONS])

    def _where(self, flags: Iterable[object]) -> int:
        return sum(1 << token for token, flag in enumerate(flags, RELATIONS) if flag)

    def _among(self, sorts: Sequence[Sort]) -> Array:
        """[sorts, signed relations]: which of the problem's relations may start from each."""
        signed = np.array(self._signed, np.intp)
        rows = [sort.relations[signed] if len(sort.relations) else signed < -2 for sort in sorts]
        return np.asarray(np.array(rows, bool).reshape(len(sorts), len(signed)) & (signed >= 0))

    def _from(self, sort: Sort) -> int:
        if sort not in self._memo:
            self._memo[sort] = _masks(self._among([sort]))[0]
        return int(self._memo[sort])

    @cached_property
    def _ending(self) -> dict[Kind, int]:
        kinds = [self._kb.value_kind(relation) for relation in self._signed]
        return {kind: self._where(found == kind for found in kinds) for kind in Kind}

    @cached_property
    def _links(self) -> tuple[list[int], list[int]]:
        """For each signed relation, those that may come after it and before it. A value ends a path."""
        links = np.zeros((len(self._signed),) * 2, bool)
        onward = [token - RELATIONS for token in bits(self._ending[Kind.ENTITY])]
        links[onward] = self._among([self._schema.after(self._signed[at]) for at in onward])
        return _masks(links), _masks(links.T)

    def _layers(self, start: Sort) -> Tiers:
        """The relations that are first reached as a path's first, second, third and fourth."""
        if (key := (start, "layers")) not in self._memo:
            layers, seen, after = [self._from(start)], 0, self._links[0]
            while len(layers) < TIERS:
                seen, reached = seen | layers[-1], 0
                for token in bits(layers[-1] & self._ending[Kind.ENTITY]):
                    reached |= after[token - RELATIONS]
                layers.append(reached & ~seen)
            self._memo[key] = tuple(layers)
        return self._memo[key]  # type: ignore[no-any-return]

    def subject(self, prefix: Prefix) -> Sort | None:
        """Where the action's first path ends, or else what `*` would stand for."""
        if not prefix.operands or prefix.definition is None:
            return None
        top, first = prefix.operands[0], prefix.definition.args[0]
        if not prefix.args or first.role is not Role.PATH:
            return top.subject
        if prefix.args[0]:
            return self._schema.after(prefix.args[0][-1])
        return top.but(totals=()).subject if first.start(top) is top.members else first.start(top)

    def _allowed(self, arg: Arg, operands: tuple[Shape, ...], subject: Sort | None) -> int:
        """The relations that a path may end in."""
        if (kinds := _kinds(arg, operands, subject)) not in self._memo:
            self._memo[kinds] = sum(self._ending[kind] for kind in kinds)
        return int(self._memo[kinds])

    def _path_ends(self, prefix: Prefix, arg: Arg) -> Tiers:
        subject = self.subject(prefix)
        kinds, allowed = _kinds(arg, prefix.operands, subject), self._allowed(arg, prefix.operands, subject)
        first, second, third, fourth = self._layers(arg.start(prefix.operands[0]))
        for ends in self._ending.values():  # some kinds of value have nothing to be compared with
            if ends & allowed and not any(self.options(prefix, (self.relation(next(bits(ends))),))):
                allowed &= ~ends
        first &= allowed
        if arg.itself(prefix.operands[0]):
            sort = self.subject(prefix._replace(args=(*prefix.args, ())))
            if sort and sort is not TRUTHS and sort.kind in kinds and any(self.options(prefix, ())):
                first |= 1 << ITSELF
        return first, second & allowed, third & allowed, fourth & allowed

    def _entities(self, prefix: Prefix) -> Choices:
        assert prefix.definition is not None
        types = prefix.operands[0].members.types if prefix.operands else frozenset()
        leads = Role.RELATION in (arg.role for arg in prefix.definition.args)
        choices = {}
        for token, entity in enumerate(self.problem.entities, ENTITIES):
            if self._is_value(entity) and entity.fidelity and not entity.given:  # unless a lesson names it
                continue
            if not leads or self._given or self._from(self._schema.of_entities(entity.value)):
                own = self._kb.types_of(nodes_of(entity.value)[0])
                choices[token] = (int(types.isdisjoint(own)), entity.value)
        return choices

    def _is_value(self, entity: Candidate) -> bool:
        return 0 <= nodes_of(entity.value)[0] < self._kb.literals

    def _relations(self, prefix: Prefix) -> Tiers:
        assert prefix.definition is not None
        source = prefix.args[-1]
        if prefix.definition.args[len(prefix.args) - 1].role is Role.TYPE:
            own = could = self._from(self._schema.of_type(source)) & self._ending[Kind.ENTITY]
        else:
            has = frozenset[int]().union(*map(self._kb.relations_of, nodes_of(source)[:100]))
            own, could = (
                self._where(r in has for r in self._signed),
                self._from(self._schema.of_entities(source)),
            )
        return own, could & ~own, self._given & ~could & ~own, 0

    def _types(self, prefix: Prefix) -> Choices:
        assert prefix.definition is not None
        listed = list(enumerate(self.problem.types, TYPES))
        if not prefix.args:
            leads = len(prefix.definition.args) > 1
            return {
                token: (int(t.value == ANY), t.value)
                for token, t in listed
                if not leads or any(self._relations(prefix._replace(args=(t.value,))))
            }
        last = prefix.args[-1]
        sort = (
            self._schema.after(last) if isinstance(last, int) else self._schema.end(prefix.operands[0], last)
        )
        if not len(sort.relations):
            return {}
        return {
            token: (0 if t.value in sort.types else 1 if t.value == ANY else 2, t.value)
            for token, t in listed
            if t.value in sort.types
            or t.value == ANY
            or t.given
            or (last == () and self._overlaps(t.value, sort))
        }

    def _overlaps(self, type_: int, sort: Sort) -> bool:
        return not sort.types.isdisjoint(self._schema.of_type(type_).types)

    def _numbers(self, whole: bool) -> Choices:
        return {
            token: (0, c.value)
            for token, c in enumerate(self.problem.constants, CONSTANTS)
            if isinstance(c.value, float) and (not whole or (c.value > 0 and c.value.is_integer()))
        }

    def _named(self, entity: Candidate, sort: Sort, sign: str) -> tuple[int, Any] | None:
        kb, nodes, via = self._kb, nodes_of(entity.value)[:100], sort.via
        targets = [node for node in nodes if via is not None and via ^ 1 in kb.relations_of(node)]
        if sort.kind == Kind.ENTITY:
            if sign not in EQUALITIES or self._is_value(entity):
                return None
            fits = not sort.types.isdisjoint(kb.types_of(nodes[0]))
            return (0 if targets else 1 if fits else 3, entity.value)
        if targets:
            number = read_number(kb.id(targets[0])) if sort.kind == Kind.NUMBER else None
            return 0, kb.id(targets[0]) if number is None else number
        if self._is_value(entity):
            return (3, kb.id(nodes[0])) if sort.kind == Kind.STRING else None
        return (2 if via is None or via in kb.relations_of(nodes[0]) else 3, entity.value)

    def _constant(self, value: float | str, sort: Sort, sign: str) -> tuple[int, Any] | None:
        if sign in PATTERNS:
            return (1, value) if isinstance(value, str) and sort is not NUMBERS else None
        if isinstance(value, float):
            text = repr(value).removesuffix(".0")
            if sort.kind == Kind.ENTITY:
                return None
            value = text if sort.kind == Kind.STRING else value
        elif sort.kind == Kind.NUMBER or (sort.kind == Kind.DATE and not read_date(value)):
            return None
        elif sort.kind == Kind.ENTITY:
            return (3, value) if sign in EQUALITIES else None
        else:
            text = value
        occurs = sort.via is not None and any(
            sort.via ^ 1 in self._kb.relations_of(node) for node in self.graph.spelled(text).tolist()
        )
        return 0 if occurs else 1, value

    def _values(self, sort: Sort, sign: str) -> Choices:
        key = sort, "contains" if sign in PATTERNS else "=" if sign in EQUALITIES else ">"
        if key not in self._memo:
            named = [None if sign in PATTERNS else self._named(e, sort, sign) for e in self.problem.entities]
            # A text that names an entity would be compared with its id, and find nothing.
            taken = {
                e[1:3]
                for e, choice in zip(self.problem.entities, named, strict=True)
                if choice and e.fidelity == 1
            }
            constants = [
                None if sort.kind == Kind.ENTITY and c[1:3] in taken else self._constant(c.value, sort, sign)
                for c in self.problem.constants
            ]
            choices = (*enumerate(named, ENTITIES), *enumerate(constants, CONSTANTS))
            self._memo[key] = {token: choice for token, choice in choices if choice}
        return self._memo[key]  # type: ignore[no-any-return]

    def _choices(self, prefix: Prefix, arg: Arg) -> Choices:
        if arg.role is Role.ENTITY:
            return self._entities(prefix)
        if arg.role is Role.TYPE:
            return self._types(prefix)
        if arg.role is Role.NUMBER:
            return self._numbers(whole=bool(prefix.operands))
        if arg.role is Role.COUNT:
            return self._numbers(whole=False) | self._entities(prefix)
        sort = self.subject(prefix)
        assert sort is not None and prefix.definition is not None
        if arg.role is Role.VALUE:
            return self._values(sort, prefix.args[1] if prefix.definition.args[1].role is Role.WORD else ">")
        is_last = len(prefix.args) + 1 == len(prefix.definition.args)
        is_free = (
            is_last or prefix.definition.args[len(prefix.args) + 1].role is Role.VALUE
        )  # of the operands
        key = prefix.definition.args, arg, sort, *(() if is_free else _sorts(prefix.operands))
        if (words := self._memo.get(key)) is None:
            words = self._memo[key] = {
                self._tokens[word]: (0, word)
                for word, kinds in arg.words.items()
                if sort.kind in kinds and (is_last or any(self.options(prefix, word)))
            }
        return words

    def _can_begin(self, definition: Definition, operands: tuple[Shape, ...]) -> bool:
        """Whether it has arguments to take. Many actions and stacks are alike in all that this depends on."""
        if not definition.args:
            return True
        first = definition.args[0]
        if first.role in (Role.PATH, Role.WORD, Role.VALUE):
            is_alone = first.role is Role.PATH and len(definition.args) == 1
            if is_alone and self._from(first.start(top := operands[0])) & self._allowed(
                first, operands, top.subject
            ):
                return True
            key = definition.args, *_sorts(operands)
        else:  # the question's candidates decide, whatever the operands are
            key = definition.args, bool(operands)
        if (found := self._memo.get(key)) is None:
            found = self._memo[key] = any(self.options(Prefix((), (), definition, operands)))
        return bool(found)

    def _actions(self, prefix: Prefix) -> Tiers:
        if _is_full(prefix):
            return _ONLY_STOP
        stack = prefix.stack
        if (legal := self._memo.get(key := (stack[-2:], len(stack)))) is None:
            fitting = _fitting(stack).items()
            begun = sum(1 << self._tokens[d.name] for d, operands in fitting if self._can_begin(d, operands))
            legal = self._memo[key] = begun | (len(stack) == 1 or not begun) << STOP
        return legal, 0, 0, 0

    def options(self, prefix: Prefix, *more: Any) -> Tiers:
        """The legal tokens after a prefix, and after `more` arguments. A dead end has none."""
        definition = prefix.definition
        if more and (definition is None or len(prefix.args) + 1 == len(definition.args)):
            return _ONLY_STOP  # a stand-in: only that there are some is asked
        prefix = prefix._replace(args=(*prefix.args, *more)) if more else prefix
        if definition is None:
            return self._actions(prefix)
        own = self._own_options(prefix)
        if not prefix.path or (closed := self._closed(prefix)) is None:
            return own
        after = self.options(closed)
        return own[0] | after[0], own[1] | after[1], own[2] | after[2], own[3] | after[3]

    def _own_options(self, prefix: Prefix) -> Tiers:
        """The tokens of the argument that is being spelled."""
        assert prefix.definition is not None
        arg = prefix.definition.args[len(prefix.args)]
        if arg.role is Role.RELATION:
            return self._relations(prefix)
        if arg.role is not Role.PATH:
            return _tiers(self._choices(prefix, arg))
        if not prefix.path:
            return self._path_ends(prefix, arg)
        before, room = self._links[1][self._signed.index(prefix.path[0])], TIERS - len(prefix.path)
        first, second, third, _ = self._layers(arg.start(prefix.operands[0]))
        return before & first * (room > 0), before & second * (room > 1), before & third * (room > 2), 0

    def legal(self, prefix: Prefix) -> Tiers:
        """Never empty: at a dead end, the program stops before its unfinished action."""
        return tiers if not prefix.stopped and any(tiers := self.options(prefix)) else _ONLY_STOP

    def _with(self, prefix: Prefix, *value: Any) -> Prefix:
        """After one more argument, which may finish the action."""
        program, stack, definition, operands, args, _, length, _ = prefix
        assert definition is not None
        if len(args := (*args, *value)) < len(definition.args):
            return Prefix(program, stack, definition, operands, args, (), length)
        action = Action(definition, args)
        return Prefix((*program, action), shapes_after(self._schema, stack, action), length=length)

    def advance(self, prefix: Prefix, token: int) -> Prefix:
        """After a legal token."""
        is_relation = RELATIONS <= token < TYPES
        if prefix.path and not is_relation:
            prefix = self._with(prefix, prefix.path)
        prefix = prefix._replace(length=prefix.length + 1)
        if token == STOP:
            return Prefix(prefix.program, prefix.stack, length=prefix.length, stopped=True)
        if prefix.definition is None:
            definition, stack = ACTIONS[self._names[token]], prefix.stack
            operands = stack[len(stack) - (definition.needs.count(stack) or 0) :]
            return self._with(prefix._replace(definition=definition, operands=operands))
        arg = prefix.definition.args[len(prefix.args)]
        if arg.role is Role.PATH:
            return (
                prefix._replace(path=(self.relation(token), *prefix.path))
                if is_relation
                else self._with(prefix, ())
            )
        if arg.role is Role.WORD:
            return self._with(prefix, self._names[token])
        return self._with(
            prefix, self.relation(token) if is_relation else self._choices(prefix, arg)[token][1]
        )

    def _spellings(self, prefix: Prefix, arg: Arg, value: Any, used: Sequence[int]) -> list[int]:
        """The tokens for an argument. Of several that give it, the best borne out that is still unused."""
        if arg.role in (Role.PATH, Role.RELATION):
            steps = reversed(value) if arg.role is Role.PATH else (value,)
            return [RELATIONS + self._signed.index(r) if r in self._signed else -1 for r in steps] or [ITSELF]
        is_pattern = any(isinstance(word, str) and word in PATTERNS for word in prefix.args[1:2])
        fits = [
            (tier, token in used, token)
            for token, (tier, found) in self._choices(prefix, arg).items()
            if isinstance(found, float) == isinstance(value, float)  # the node 3 is not the number 3
            and (found.casefold() == value.casefold() if is_pattern else found == value)
        ]
        return [min(fits)[2] if fits else -1]

    def _closed(self, prefix: Prefix) -> Prefix | None:
        """With the path that is being spelled ended, if it has come back to its start."""
        if not prefix.path or prefix.definition is None:
            return prefix
        start = prefix.definition.args[len(prefix.args)].start(prefix.operands[0])
        is_whole = self._from(start) >> RELATIONS + self._signed.index(prefix.path[0]) & 1
        return self._with(prefix, prefix.path) if is_whole else None

    def _is_finished(self, prefix: Prefix) -> bool:
        return len(prefix.stack) == 1 or (bool(prefix.stack) and self._actions(prefix) == _ONLY_STOP)

    def spell(self, program: Program) -> list[int] | None:
        """A program's tokens, with the last `Stop`, if a policy may write it."""
        prefix, spelled = Prefix(), list[int]()
        for definition, values in program:
            if _is_full(prefix) or definition not in _fitting(prefix.stack):
                return None
            prefix = self.advance(prefix, token := self._tokens[definition.name])
            spelled.append(token)
            for arg, value in zip(definition.args, values, strict=True):
                for token in self._spellings(prefix, arg, value, spelled):
                    if token < 0 or not sum(self._own_options(prefix)) >> token & 1:
                        return None
                    prefix = self.advance(prefix, token)
                    spelled.append(token)
                if (closed := self._closed(prefix)) is None:
                    return None
                prefix = closed
        return [*spelled, STOP] if self._is_finished(prefix) else None

    def prefixes(self, spelled: Sequence[int]) -> list[Prefix]:
        """The prefix before each token, and the one after the last."""
        found = [Prefix()]
        for token in spelled:
            found.append(self.advance(found[-1], token))
        return found


def including(problem: Problem, program: Program) -> Problem:
    """The problem with a candidate, without a mention, for each of a program's arguments that it lacks."""
    values = [
        value for a in program for value in a.arguments(Role.ENTITY, Role.COUNT, Role.NUMBER, Role.VALUE)
    ]
    relations = [r & ~1 if r >= 0 else r for action in program for r in action.relations]
    types = [type_ for action in program for type_ in action.arguments(Role.TYPE) if type_ != ANY]

    def widened(candidates: tuple[Candidate, ...], needed: list[Any], limit: int) -> tuple[Candidate, ...]:
        known = {candidate.value for candidate in candidates}
        more = [Candidate(value, fidelity=0.0) for value in dict.fromkeys(needed) if value not in known]
        spare = [c for c in candidates if c.value not in needed]
        dropped = spare[max(0, len(spare) + limit - len(candidates) - len(more)) :]
        return (*(c for c in candidates if c not in dropped), *more)[:limit]

    return replace(
        problem,
        entities=widened(problem.entities, [v for v in values if isinstance(v, int | tuple)], MAX_ENTITIES),
        relations=widened(problem.relations, relations, MAX_RELATIONS),
        types=(*widened(problem.types[:-1], types, MAX_TYPES - 1), Candidate(ANY)),
        constants=widened(
            problem.constants, [v for v in values if isinstance(v, float | str)], MAX_CONSTANTS
        ),
    )


def is_legal(graph: Graph, program: Program, problem: Problem | None = None) -> bool:
    """Whether the masks allow a program, once a problem has its arguments."""
    problem = including(problem or Problem("", (), (), (), (), ()), program)
    return Grammar(graph, problem).spell(program) is not None
