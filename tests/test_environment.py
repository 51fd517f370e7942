import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from metakbqa import Question
from metakbqa.config import Search
from metakbqa.envs import episodes
from metakbqa.envs.environment import ProgramEnv, ProgramVectorEnv
from metakbqa.envs.moves import Tree
from metakbqa.envs.syntax import Syntax
from metakbqa.envs.tokens import TOKENS, spell
from metakbqa.gym import ENV_ID
from metakbqa.study import explore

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
        actions = (random.random(masks.shape) * (masks | (random.random((4, 1)) < 0.03))).argmax(1)
        results = [env.step(actions) for env in (ours, plain)]
        earned += results[0][1].sum()
    assert earned > 20
    assert ours.render() == plain.render()


def test_an_empty_answer_is_legal_rewarded_and_rendered(linker):
    env = ProgramEnv(linker.graph, [linker.pose(BOTH)])
    env.reset(seed=0)
    for name in ("Select", "e0", "r0", "t0", "Inter", "e1"):
        assert env.step(TOKENS[name])[1:3] == (0, False)
    assert env.render().splitlines()[1:] == [
        "Select(Spain, borders, country) Inter e1",
        "5 in the set: Andorra, France, Gibraltar, Morocco, Portugal",
    ]
    env.step(TOKENS["r0"])
    env.step(TOKENS["t0"])
    assert env.step(TOKENS["Count"])[1:3] == (1, True)


def test_an_illegal_move_ends_the_episode_without_reward(linker):
    env = ProgramEnv(linker.graph, [linker.pose(BOTH)])
    assert not env.reset(seed=0)[1]["action_mask"][TOKENS["Count"]]
    assert env.step(TOKENS["Count"])[1:3] == (0, True)


def test_every_move_has_a_spelling_of_its_own(linker, questions):
    for question in questions[:60]:
        root = Tree(linker.graph, linker.pose(question.raw())).root
        for node in (root, *root.moves[:5]):
            assert len({spell(move) for move in node.moves}) == len(node.moves)


def test_search_keeps_the_programs_that_use_the_question(linker, questions):
    found = [
        Syntax(linker.kb).format(program, labels=True) for program in explore(linker, BOTH, Search()).programs
    ]
    assert "Select(Spain, borders, country) Inter(Brazil, borders, country) Count()" in found
    assert all("Spain" in program and "Brazil" in program for program in found)
    assert sum(bool(explore(linker, question, Search()).ends) for question in questions) >= 0.98 * len(
        questions
    )


def test_a_reset_mask_resets_only_some_episodes_as_the_plain_environment_does(linker, questions):
    problems, mask = [linker.pose(question) for question in questions[:20]], np.array([True, False, True])
    plain = gymnasium.vector.SyncVectorEnv([lambda: ProgramEnv(linker.graph, problems)] * 3)
    results = []
    for env in (ProgramVectorEnv(linker.graph, problems, 3), plain):
        stepped = env.step(env.reset(seed=1)[1]["action_mask"].argmax(1))[0]
        results.append([env.reset(seed=seed, options={"reset_mask": mask}) for seed in (None, 5)])
        assert (results[-1][0][0] == stepped).all(1).tolist() == [False, True, False]
    np.testing.assert_equal(*results)
