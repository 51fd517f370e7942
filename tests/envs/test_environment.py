import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from metakbqa import Question
from metakbqa.envs import episodes
from metakbqa.envs.environment import ProgramEnv, ProgramVectorEnv
from metakbqa.envs.tokens import STOP, tokens
from metakbqa.gym import ENV_ID

BOTH = Question(
    "How many countries border both Spain and Brazil?",
    0,
    None,
    ("Spain", "Brazil"),
    ("borders",),
    ("country",),
    (),
)


def test_the_registered_environment_passes_the_checker_without_a_warning():
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(ENV_ID, questions=30).unwrapped)
    assert isinstance(gymnasium.make_vec(ENV_ID, 3, questions=30).unwrapped, ProgramVectorEnv)


@pytest.mark.parametrize("cache_bytes", [episodes.CACHE_BYTES, 20_000])
def test_the_vector_environment_agrees_with_the_plain_one_step_for_step(
    linker, questions, monkeypatch, cache_bytes
):
    monkeypatch.setattr(episodes, "CACHE_BYTES", cache_bytes)
    problems = [linker.pose(question) for question in questions[:40]]
    ours = ProgramVectorEnv(linker.graph, problems, 4)
    plain = gymnasium.vector.SyncVectorEnv([lambda: ProgramEnv(linker.graph, problems)] * 4)
    results, random, earned = [env.reset(seed=3) for env in (ours, plain)], np.random.default_rng(0), 0
    for _ in range(600):
        np.testing.assert_equal(*results)
        masks = results[0][-1]["action_mask"]
        liking = random.random(masks.shape) * (masks | (random.random((4, 1)) < 0.03))
        liking[:, [STOP, tokens()["Select"]]] *= [50, 5]  # short programs, of which some are rewarded
        actions = liking.argmax(1)
        results = [env.step(actions) for env in (ours, plain)]
        earned += results[0][1].sum()
    assert earned > 5
    assert ours.render() == plain.render()


def test_an_empty_answer_is_legal_rewarded_and_rendered(linker):
    env = ProgramEnv(linker.graph, [linker.pose(BOTH)])
    env.reset(seed=0)
    for name in ("Select", "e0", "r0", "t0", "Inter", "e1"):
        assert env.step(tokens()[name])[1:3] == (0, False)
    assert env.render().splitlines()[1:] == [
        "Select(Spain, borders, country) Inter e1",
        "Andorra, France, Gibraltar, Morocco, Portugal",
    ]
    env.step(tokens()["r0"])
    env.step(tokens()["t0"])
    assert env.step(tokens()["Count"])[1:3] == (0, False)
    assert env.step(STOP)[1:3] == (1, True)


def test_an_illegal_move_ends_the_episode_without_reward(linker):
    env = ProgramEnv(linker.graph, [linker.pose(BOTH)])
    assert not env.reset(seed=0)[1]["action_mask"][tokens()["Count"]]
    assert env.step(tokens()["Count"])[1:3] == (0, True)


def test_a_program_earns_its_f1_and_only_when_it_stops(linker):
    question = Question("What borders Spain?", ("France", "Portugal"), None, ("Spain",), ("borders",), (), ())
    env = ProgramEnv(linker.graph, [linker.pose(question)])
    env.reset(seed=0)
    assert [env.step(tokens()[name])[1:3] for name in ("Select", "e0", "r0", "t0")] == [(0, False)] * 4
    assert env.step(STOP)[1:3] == (pytest.approx(2 * 2 / (5 + 2)), True)


def test_a_policy_that_never_wants_to_stop_is_stopped_within_the_observation_space(linker, questions):
    env, random = ProgramEnv(linker.graph, list(map(linker.pose, questions[:20]))), np.random.default_rng(0)
    for question in range(20):
        (observation, info), ended = env.reset(options={"question": question}), False
        while not ended:
            legal = np.flatnonzero(info["action_mask"])
            token = random.choice(legal[legal != STOP]) if len(legal) > 1 else legal[0]
            observation, _, ended, _, info = env.step(token)
            assert observation in env.observation_space
        assert token == STOP


def test_a_reset_mask_resets_only_some_episodes_as_the_plain_environment_does(linker, questions):
    problems, mask = [linker.pose(question) for question in questions[:20]], np.array([True, False, True])
    plain = gymnasium.vector.SyncVectorEnv([lambda: ProgramEnv(linker.graph, problems)] * 3)
    results = []
    for env in (ProgramVectorEnv(linker.graph, problems, 3), plain):
        stepped = env.step(env.reset(seed=1)[1]["action_mask"].argmax(1))[0]
        results.append([env.reset(seed=seed, options={"reset_mask": mask}) for seed in (None, 5)])
        assert (results[-1][0][0] == stepped).all(1).tolist() == [False, True, False]
    np.testing.assert_equal(*results)
