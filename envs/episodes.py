"""The engine of both environments: a batch of episodes that step by table look-up.

Each (question, token prefix) that was ever reached is a row of the table, with its legal tokens,
successors and reward. A program is executed only when its last row is first added.
"""

from collections.abc import Sequence

import numpy as np
from gymnasium import spaces

from metakbqa.envs.grammar import MAX_TOKENS, Grammar, Prefix, tier_array
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.language.tables import ExecutionError
from metakbqa.envs.problem import MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES, Problem
from metakbqa.envs.rewards import program_reward
from metakbqa.envs.summary import summary
from metakbqa.envs.tokens import ENTITIES, KEYWORDS, STOP, tokens
from metakbqa.kb.arrays import Array
from metakbqa.kb.errors import InputError

CACHE_BYTES = 256 << 20
_PREFIX_BYTES, _GRAMMAR_BYTES = 500, 20_000
_ILLEGAL, _UNSEEN = 0, -1  # row 0 is the end of every episode that broke the rules


class Episodes:
    def __init__(self, graph: Graph, problems: Sequence[Problem], size: int) -> None:
        if not problems or any(problem.gold is None for problem in problems):
            raise InputError("an environment needs questions, each with its answer")
        self.graph, self.problems, self.names = graph, problems, list(tokens())
        self._masked = [problem.masked() for problem in problems]
        self.vocabulary = ["", *sorted({word for words, _ in self._masked for word in words})]
        self._word_ids = {word: at for at, word in enumerate(self.vocabulary)}
        self._width = max(len(words) for words, _ in self._masked)
        self._start = self._width + KEYWORDS - ENTITIES
        slots = max(self._width, len(graph.kb.types), 2 * len(graph.kb.relation_nodes))
        high = np.repeat(
            [len(self.vocabulary), slots + 1, len(self.names)],
            [self._width, self._start - self._width, MAX_TOKENS],
        )
        self.observation_space = spaces.Box(0, high, dtype=np.int32)
        self._described = np.zeros((len(problems), len(high)), np.int32)
        self.observations = np.zeros((size, len(high)), np.int32)
        self.questions, self.rows, self._lengths = np.zeros((3, size), np.int64)
        self._forget()

    def _forget(self) -> None:
        self._roots = np.full(len(self.problems), _UNSEEN)
        self._next: Array = np.zeros((256, len(self.names)), np.int32)
        self._rewards: Array = np.zeros(256)
        self._ended: Array = np.ones(256, bool)
        self._places: list[tuple[Grammar, Prefix] | None] = [None]
        self._bytes = 0

    def _add(self, grammar: Grammar, prefix: Prefix) -> int:
        row, gold = len(self._places), grammar.problem.gold
        if row == len(self._next):
            self._next, self._rewards, self._ended = (
                np.concatenate([table, np.zeros_like(table)])
                for table in (self._next, self._rewards, self._ended)
            )
        self._bytes += _PREFIX_BYTES + self._next[row].nbytes
        self._places.append((grammar, prefix))
        self._ended[row] = prefix.stopped
        if not prefix.stopped:
            self._next[row, tier_array([grammar.legal(prefix)])[0] > 0] = _UNSEEN
        elif gold:
            self._rewards[row] = program_reward(self.graph, prefix.program, gold)
        return row

    def _successor(self, row: int, token: int) -> int:
        if self._next[row, token] == _UNSEEN:
            place = self._places[row]
            assert place is not None
            added = self._add(place[0], place[0].advance(place[1], int(token)))
            self._next[row, token] = added
        return int(self._next[row, token])

    def _root(self, question: int) -> int:
        if self._roots[question] == _UNSEEN:
            problem, types, (words, places) = (
                self.problems[question],
                self.graph.kb.types,
                self._masked[question],
            )
            self._roots[question] = self._add(Grammar(self.graph, problem), Prefix())
            self._bytes += _GRAMMAR_BYTES
            parts = [
                (self._width, [self._word_ids[word] for word in words]),
                (MAX_ENTITIES, [places[c.start] + 2 if c.end else 1 for c in problem.entities]),
                (
                    2 * MAX_RELATIONS,
                    [max(r.value, -1) + back + 1 for r in problem.relations for back in (0, 1)],
                ),
                (MAX_TYPES, [types.get(type_.value, -1) + 2 for type_ in problem.types]),
                (0, [places[c.start] + 2 if c.end else 1 for c in problem.constants]),
            ]
            flat = [number for width, numbers in parts for number in numbers + [0] * (width - len(numbers))]
            self._described[question, : len(flat)] = flat
        return int(self._roots[question])

    def _keep_within_bound(self) -> None:
        """When the table is full, starts a new one and replays the running episodes into it."""
        if self._bytes > CACHE_BYTES:
            self._forget()
            for episode in np.flatnonzero(self.rows != _ILLEGAL).tolist():
                row = self._root(self.questions[episode])
                for token in self.history(episode):
                    row = self._successor(row, token)
                self.rows[episode] = row
            self._bytes = 0

    def history(self, episode: int) -> list[int]:
        return list((self.observations[episode, self._start :][: self._lengths[episode]] - 1).tolist())

    def begin(self, episodes: Array, questions: Array) -> None:
        self.rows[episodes] = _ILLEGAL
        self._keep_within_bound()
        for question in questions[self._roots[questions] == _UNSEEN].tolist():
            self._root(question)
        self.questions[episodes], self.rows[episodes] = questions, self._roots[questions]
        self.observations[episodes], self._lengths[episodes] = self._described[questions], 0

    def advance(self, episodes: Array, chosen: Array) -> None:
        if len(chosen) and not 0 <= chosen.min() <= chosen.max() < len(self.names):
            raise ValueError(f"actions are tokens from 0 to {len(self.names) - 1}")
        before = self.rows[episodes]
        after = self._next[before, chosen]
        for at in np.flatnonzero(after == _UNSEEN).tolist():
            after[at] = self._successor(before[at], chosen[at])
        self.rows[episodes] = after
        legal = after != _ILLEGAL
        episodes = episodes[legal]
        self.observations[episodes, self._start + self._lengths[episodes]] = chosen[legal] + 1
        self._lengths[episodes] += 1

    def masks(self) -> Array:
        """The legal tokens. An ended episode shows Stop alone, so that no mask is empty."""
        masks: Array = self._next[self.rows] != _ILLEGAL
        masks[:, STOP] |= self.ended()
        return masks

    def rewards(self) -> Array:
        return self._rewards[self.rows]

    def ended(self) -> Array:
        return self._ended[self.rows]

    def place(self, episode: int) -> tuple[Grammar, Prefix]:
        place = self._places[int(self.rows[episode])]
        assert place is not None, "the episode ended on an illegal token"
        return place

    def render(self, episode: int) -> str:
        problem = self.problems[self.questions[episode]]
        if self.rows[episode] == _ILLEGAL:
            return f"{problem.text}\n(illegal move)"
        prefix, names = self.place(episode)[1], [self.names[token] for token in self.history(episode)]
        pending = (
            names[len(names) - names[::-1].index(prefix.definition.name) - 1 :] if prefix.definition else []
        )
        try:
            result = summary(execute(self.graph, prefix.program)) if prefix.program else "nothing yet"
        except ExecutionError as error:
            result = str(error)
        written = " ".join([*Syntax(self.graph).lines(prefix.program, labels=True), *pending])
        return f"{problem.text}\n{written}\n{result}"
