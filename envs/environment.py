"""The gymnasium environments."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from metakbqa.envs.episodes import Episodes
from metakbqa.envs.language.graph import Graph
from metakbqa.envs.problem import Problem
from metakbqa.kb.arrays import Array

_ONLY = np.zeros(1, np.int64)
_DRAWS = 64  # questions drawn at a time, since one call to a generator costs as much as a step


def _draw(random: np.random.Generator, problems: int) -> Array:
    return random.integers(problems, size=_DRAWS)


def _chosen(options: dict[str, Any] | None, problems: int) -> Array | None:
    if not options or "question" not in options:
        return None
    questions = np.asarray(options["question"], np.int64).reshape(-1)
    if not ((questions >= 0) & (questions < problems)).all():
        raise ValueError(f"questions are numbered from 0 to {problems - 1}")
    return questions


class ProgramEnv(gymnasium.Env[Array, np.int64]):
    """Write a program for a question, one token a step.

    Action: a token of `token_names`: Stop, an action, one of its words, or a pointer to one of the
    question's entities, signed relations, types or constants. `info["action_mask"]` and
    `action_masks()` give the legal ones.

    Observation: a flat vector padded with 0. It holds the masked words (indices into `vocabulary`),
    one number for each pointer, and the tokens so far plus 1.

    Reward: 0 until the end; then the F1 of a set or of rows, or 1 or 0 for a number or booleans.

    End: Stop, or an illegal token, which earns 0. The masks bound a program's length, so nothing is
    truncated.

    `reset` draws a question at random, or takes `options={"question": index}`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012 (gymnasium's own form)

    def __init__(self, graph: Graph, problems: Sequence[Problem], render_mode: str | None = "ansi") -> None:
        self._episodes = Episodes(graph, problems, 1)
        self.problems, self.vocabulary, self.render_mode = problems, self._episodes.vocabulary, render_mode
        self.observation_space = self._episodes.observation_space
        self.token_names = self._episodes.names
        self.action_space = gymnasium.spaces.Discrete(len(self.token_names))
        self._upcoming: list[int] = []

    def _info(self) -> dict[str, Any]:
        return {
            "action_mask": self.action_masks().view(np.int8),
            "question": int(self._episodes.questions[0]),
        }

    def action_masks(self) -> Array:
        return np.asarray(self._episodes.masks()[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._upcoming:
            self._upcoming = _draw(self.np_random, len(self.problems)).tolist()
        drawn, chosen = np.array([self._upcoming.pop(0)]), _chosen(options, len(self.problems))
        self._episodes.begin(_ONLY, drawn if chosen is None else chosen)
        return self._episodes.observations[0].copy(), self._info()

    def step(self, action: np.int64 | int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        episodes = self._episodes
        episodes.advance(_ONLY, np.array([action], np.int64).reshape(1))
        return (
            episodes.observations[0].copy(),
            float(episodes.rewards()[0]),
            bool(episodes.ended()[0]),
            False,
            self._info(),
        )

    def render(self) -> Any:
        """The question, the program so far and its result."""
        return self._episodes.render(0)


class ProgramVectorEnv(VectorEnv[Array, Array, Array]):
    """Many `ProgramEnv`s that share one table and step by array look-ups.

    Autoreset is `NEXT_STEP`: the step after an episode's end ignores its action and starts another.
    Seeded with s, it equals `SyncVectorEnv` over environments seeded s, s + 1, ...
    `options={"reset_mask": mask}` resets only some of the episodes.
    """

    metadata = ProgramEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, graph: Graph, problems: Sequence[Problem], num_envs: int, render_mode: str | None = "ansi"
    ) -> None:
        self.episodes = Episodes(graph, problems, num_envs)
        self.problems, self.vocabulary = problems, self.episodes.vocabulary
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = self.episodes.observation_space
        self.token_names = self.episodes.names
        self.single_action_space = gymnasium.spaces.Discrete(len(self.token_names))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._randoms: dict[int, np.random.Generator] = {}
        self._upcoming, self._taken = np.zeros((num_envs, _DRAWS), np.int64), np.zeros(num_envs, np.int64)
        self._seed(None, np.arange(num_envs))

    def _seed(self, seed: int | None, episodes: Array) -> None:
        for at in episodes.tolist():
            self._randoms[at] = np.random.default_rng(None if seed is None else seed + at)
        self._taken[episodes] = _DRAWS

    def _draw(self, episodes: Array) -> Array:
        for episode in episodes[self._taken[episodes] == _DRAWS].tolist():
            self._upcoming[episode], self._taken[episode] = (
                _draw(self._randoms[episode], len(self.problems)),
                0,
            )
        self._taken[episodes] += 1
        return np.asarray(self._upcoming[episodes, self._taken[episodes] - 1])

    def _info(self, present: Array | None = None) -> dict[str, Any]:
        masks, questions = self.action_masks().view(np.int8), self.episodes.questions.copy()
        if present is None:
            present = np.ones(self.num_envs, bool)
        else:
            masks[~present], questions[~present] = 0, 0
        return {"action_mask": masks, "_action_mask": present, "question": questions, "_question": present}

    def action_masks(self) -> Array:
        return self.episodes.masks()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise ValueError(f"reset_mask is {self.num_envs} booleans, of which at least one is true")
        super().reset(seed=seed)
        episodes = np.flatnonzero(mask)
        if seed is not None:
            self._seed(seed, episodes)
        drawn, chosen = self._draw(episodes), _chosen(options, len(self.problems))
        self.episodes.begin(
            episodes, drawn if chosen is None else np.broadcast_to(chosen, self.num_envs)[episodes]
        )
        return self.episodes.observations.copy(), self._info(mask)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        episodes, ended = self.episodes, self.episodes.ended()
        running, restarting = np.flatnonzero(~ended), np.flatnonzero(ended)
        episodes.advance(running, np.asarray(actions)[running])
        if len(restarting):
            episodes.begin(restarting, self._draw(restarting))
        return (
            episodes.observations.copy(),
            episodes.rewards(),
            episodes.ended(),
            np.zeros(self.num_envs, bool),
            self._info(),
        )

    def render(self) -> Any:
        return tuple(self.episodes.render(episode) for episode in range(self.num_envs))
