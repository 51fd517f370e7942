"""Trains sb3-contrib's MaskablePPO on the registered environment: python examples/maskable_ppo.py

It needs `pip install sb3-contrib`. The policy is a plain MLP that learns 30 questions by trial and error.
"""

import sys
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

from metakbqa import Interpreter, Question
from metakbqa.envs.grammar import MAX_TOKENS

COUNTRIES = "Austria Bolivia China Egypt Kenya Laos Mali Nepal Peru Poland".split()
FORMS = [
    ("What is the capital of {}?", "capital", ""),
    ("Which countries border {}?", "borders", ""),
    ("How many countries border {}?", "borders", "Count"),
]
ACTIONS = {"Find", "Select", "Follow", "Count", "Stop"}


def questions() -> list[Question]:
    """With their entities, relations and answers. The policy never sees the programs."""
    interpreter, asked = Interpreter(), []
    for country in COUNTRIES:
        for text, relation, ending in FORMS:
            result = interpreter.result(f"Select({country}, {relation}, *) {ending}")
            answer = tuple(result.labels) if result.labels else len(result.table.members)
            asked.append(Question(text.format(country), answer, None, (country,), (relation,), (), ()))
    return asked


class Beginner(gymnasium.ObservationWrapper[NDArray[np.float32], np.int64, NDArray[np.int32]]):
    """A few actions, since among all of them a random program is almost never rewarded; and an observation
    that suits an MLP: which words the question has, which tokens the program has, and its last token."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        names, self._words = env.get_wrapper_attr("token_names"), len(env.get_wrapper_attr("vocabulary"))
        self._width = max(len(problem.masked()[0]) for problem in env.get_wrapper_attr("problems"))
        self._allowed = np.array([name in ACTIONS or not name[0].isupper() for name in names])
        self._size = self._words + 2 * (len(names) + 1)
        self.observation_space = gymnasium.spaces.Box(0, 1, (self._size,))

    def observation(self, observation: NDArray[np.int32]) -> NDArray[np.float32]:
        written = np.trim_zeros(observation[-MAX_TOKENS:])
        flags = np.zeros(self._size, np.float32)
        flags[[*observation[: self._width], *(self._words + written), *-written[-1:]]] = 1
        return flags

    def action_masks(self) -> NDArray[np.bool_]:
        legal: NDArray[np.bool_] = self.env.get_wrapper_attr("action_masks")()
        return narrowed if (narrowed := legal & self._allowed).any() else legal


def main(steps: int = 20_000) -> tuple[float, float]:
    """Returns the mean reward of sampled programs before and after training."""
    made = gymnasium.make("metakbqa.gym:metakbqa/Program-v0", data=questions(), max_episode_steps=8)
    env = Monitor(Beginner(made))
    model = MaskablePPO("MlpPolicy", env, n_steps=512, batch_size=128, n_epochs=4, learning_rate=2e-3, seed=0)

    def reward() -> float:
        return float(np.mean(evaluate_policy(model, env, n_eval_episodes=150, deterministic=False)[0]))

    before = reward()
    model.learn(steps)
    return before, reward()


if __name__ == "__main__":
    print("mean reward: {:.2f} before training, {:.2f} after".format(*main(*map(int, sys.argv[1:]))))
