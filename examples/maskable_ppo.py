"""Trains sb3-contrib's MaskablePPO on the registered environment: python examples/maskable_ppo.py

It needs `pip install sb3-contrib`. The policy is a plain MLP that learns 30 questions by trial and error.
"""

import sys

import gymnasium
import numpy as np
from gymnasium.wrappers import TransformObservation
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor


def main(steps: int = 20_000) -> tuple[float, float]:
    """Returns the mean reward of sampled programs before and after training."""
    env = gymnasium.make("metakbqa.gym:metakbqa/Program-v0", questions=30)
    # Observations are ids of words and tokens. As MultiDiscrete they get one-hot encoded.
    assert isinstance(env.observation_space, gymnasium.spaces.Box)
    ids = gymnasium.spaces.MultiDiscrete(env.observation_space.high + 1)
    env = Monitor(TransformObservation(env, lambda observation: observation.astype(np.int64), ids))
    model = MaskablePPO("MlpPolicy", env, n_steps=512, batch_size=128, n_epochs=4, learning_rate=2e-3, seed=0)

    def reward() -> float:
        return float(np.mean(evaluate_policy(model, env, n_eval_episodes=150, deterministic=False)[0]))

    before = reward()
    model.learn(steps)
    return before, reward()


if __name__ == "__main__":
    print("mean reward: {:.2f} before training, {:.2f} after".format(*main(*map(int, sys.argv[1:]))))
