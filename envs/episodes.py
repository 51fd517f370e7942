"""The engine of both environments: a batch of episodes that step by table look-up.

Each (question, token prefix) that was ever reached is a row of the table, with its legal tokens,
successors and reward. Programs are executed only when a row is first added.
"""

from collections.abc import Sequence

import numpy as np
from gymnasium import spaces

from metakbqa.envs.executor import value
from metakbqa.envs.graph import Graph
from metakbqa.envs.moves import Node, Tree
from metakbqa.envs.problem import MAX_ENTITIES, MAX_RELATIONS, MAX_TYPES, Problem
from metakbqa.envs.rewards import reward
from metakbqa.envs.state import Phase
from metakbqa.envs.syntax import Syntax
from metakbqa.envs.tokens import FIRST_POINTER, MAX_TOKENS, NAMES, spell
from metakbqa.kb.arrays import Array
from metakbqa.kb.errors import InputError

CACHE_BYTES = 256 << 20
_ROW_BYTES, _MOVE_BYTES = 5 * len(NAMES) + 300, 900
_ILLEGAL, _UNSEEN = 0, -1  # row 0 is the end of every episode that broke the rules
Options = list[tuple[tuple[int, ...], Node]]  # the moves still open, each with its remaining tokens


class Episodes:
    def __init__(self, graph: Graph, problems: Sequence[Problem], size: int) -> None:
        if not problems or any(problem.gold is None for problem in problems):
            raise InputError("an environment needs questions, each with its answer")
        self.graph, self.problems = graph, problems
        self.vocabulary = ["", *sorted({word for problem in problems for word in problem.words})]
        self._word_ids = {word: at for at, word in enumerate(self.vocabulary)}
        self._width = max(len(problem.words) for problem in problems)
        self._start = self._width + len(NAMES) - FIRST_POINTER
        slots = max(self._width, len(graph.kb.types), 2 * len(graph.kb.relation_nodes))
        high = np.repeat(
            [len(self.vocabulary), slots + 1, len(NAMES)],
            [self._width, self._start - self._width, MAX_TOKENS],
        )
        self.observation_space = spaces.Box(0, high, dtype=np.int32)
        self._described = np.zeros((len(problems), len(high)), np.int32)
        self.observations = np.zeros((size, len(high)), np.int32)
        self.questions, self.rows, self._lengths = np.zeros((3, size), np.int64)
        self._forget()

    def _forget(self) -> None:
        self._roots = np.full(len(self.problems), _UNSEEN)
        self._next: Array = np.zeros((256, len(NAMES)), np.int32)
        self._rewards: Array = np.zeros(256)
        self._ended: Array = np.ones(256, bool)
        self._places: list[tuple[Node | None, Options]] = [(None, [])]
        self._bytes = 0

    def _add(self, node: Node, options: Options | None = None) -> int:
        """A new row: between two moves, or within one if `options` are given."""
        row = len(self._places)
        if row == len(self._next):
            self._next, self._rewards, self._ended = (
                np.concatenate([table, np.zeros_like(table)])
                for table in (self._next, self._rewards, self._ended)
            )
        if options is None:
            options = [(spell(move), move) for move in node.moves] or (
                [] if node.final else [((0,), Node(node.tree, node))]
            )
            self._bytes += sum(
                _MOVE_BYTES + move.state.members.nbytes + move.state.table.pairs.nbytes for _, move in options
            )
        self._bytes += _ROW_BYTES
        self._places.append((node, options))
        self._next[row, [tokens[0] for tokens, _ in options]] = _UNSEEN
        self._ended[row] = node.final
        gold = node.tree.problem.gold
        self._rewards[row] = reward(self.graph.kb, node.state, gold) if node.final and gold else 0
        return row

    def _successor(self, row: int, token: int) -> int:
        if self._next[row, token] == _UNSEEN:
            node, options = self._places[row]
            assert node is not None
            rest = [(tokens[1:], move) for tokens, move in options if tokens[0] == token]
            added = self._add(node, rest) if rest[0][0] else self._add(rest[0][1])
            self._next[row, token] = added
        return int(self._next[row, token])

    def _root(self, question: int) -> int:
        if self._roots[question] == _UNSEEN:
            problem, types = self.problems[question], self.graph.kb.types
            self._roots[question] = self._add(Tree(self.graph, problem).root)
            parts = [
                (self._width, [self._word_ids[word] for word in problem.words]),
                (MAX_ENTITIES, [entity.position + 2 for entity in problem.entities]),
                (
                    2 * MAX_RELATIONS,
                    [max(r.value, -1) + back + 1 for r in problem.relations for back in (0, 1)],
                ),
                (MAX_TYPES, [types.get(type_.value, -1) + 2 for type_ in problem.types]),
                (0, [constant.position + 2 for constant in problem.constants]),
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
                for token in self._history(episode):
                    row = self._successor(row, token)
                self.rows[episode] = row
            self._bytes = 0

    def _history(self, episode: int) -> list[int]:
        return list((self.observations[episode, self._start :][: self._lengths[episode]] - 1).tolist())

    def begin(self, episodes: Array, questions: Array) -> None:
        self.rows[episodes] = _ILLEGAL
        self._keep_within_bound()
        for question in questions[self._roots[questions] == _UNSEEN].tolist():
            self._root(question)
        self.questions[episodes], self.rows[episodes] = questions, self._roots[questions]
        self.observations[episodes], self._lengths[episodes] = self._described[questions], 0

    def advance(self, episodes: Array, tokens: Array) -> None:
        if len(tokens) and not 0 <= tokens.min() <= tokens.max() < len(NAMES):
            raise ValueError(f"actions are tokens from 0 to {len(NAMES) - 1}")
        before = self.rows[episodes]
        after = self._next[before, tokens]
        for at in np.flatnonzero(after == _UNSEEN).tolist():
            after[at] = self._successor(before[at], tokens[at])
        self.rows[episodes] = after
        legal = after != _ILLEGAL
        episodes = episodes[legal]
        self.observations[episodes, self._start + self._lengths[episodes]] = tokens[legal] + 1
        self._lengths[episodes] += 1

    def masks(self) -> Array:
        """The legal tokens. An ended episode shows Stop alone, so that no mask is empty."""
        masks: Array = self._next[self.rows] != _ILLEGAL
        masks[:, 0] |= self.ended()
        return masks

    def rewards(self) -> Array:
        return self._rewards[self.rows]

    def ended(self) -> Array:
        return self._ended[self.rows]

    def node(self, episode: int) -> Node:
        """The whole moves made so far."""
        node = self._places[int(self.rows[episode])][0]
        assert node is not None, "the episode ended on an illegal token"
        return node

    def render(self, episode: int) -> str:
        problem, kb = self.problems[self.questions[episode]], self.graph.kb
        if self.rows[episode] == _ILLEGAL:
            return f"{problem.text}\n(illegal move)"
        node = self.node(episode)
        spelled = sum(len(spell(move)) for move in node.path())
        pending = " ".join(NAMES[token] for token in self._history(episode)[spelled:])
        state = node.state
        if state.phase is Phase.SET:
            shown = ", ".join(kb.label(member) for member in state.members[:10].tolist())
            result = f"{len(state.members)} in the set: {shown}{', ...' * (len(state.members) > 10)}"
        elif state.phase is Phase.TABLE:
            result = f"a table of {len(state.table.keys)} keys"
        else:
            result = "nothing yet" if state.phase is Phase.START else str(value(kb, state))
        program = Syntax(kb).format(node.program, labels=True)
        return f"{problem.text}\n{f'{program} {pending}'.strip()}\n{result}"
