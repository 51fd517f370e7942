"""The clever paths of learning, each against a plain one."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import TINY

from benchmarks import plain
from metakbqa import config
from metakbqa.envs.moves import Tree
from metakbqa.model.decoding import beam_search
from metakbqa.model.forest import Forest
from metakbqa.model.lessons import Lessons
from metakbqa.model.losses import memory_loss, reinforce_loss
from metakbqa.retrieval.pool import Pool, write_pool
from metakbqa.retrieval.retriever import Profile, Profiles, Retriever
from metakbqa.retrieval.vectors import WordVectors, train_vectors
from metakbqa.support import adapt_to, score_pool, shifted
from metakbqa.training.loop import Stage, Trainer
from metakbqa.training.material import prepare, prepare_pool
from metakbqa.training.pipeline import new_updates

SUPPORT = np.array([[0, 1, 2, 3], [4, 1, 9, -1], [7, 7, 20, 11]])
TASKS = np.array([30, 31, 32])


@pytest.fixture(scope="module")
def prepared(linker, questions, tmp_path_factory):
    settings = config.override(config.Settings(), TINY)
    material, folder = prepare(linker, questions, settings), tmp_path_factory.mktemp("pool")
    profiles, lessons = prepare_pool(material, [], settings)
    write_pool(folder, questions, profiles, lessons)
    return material, folder, train_vectors(profiles.wordings(), 0), settings


@pytest.fixture
def setup(prepared):
    def setup(**changes):
        material, folder, vectors, settings = prepared
        return new_updates(
            material, Pool(folder, material.linker, vectors, config.override(settings, changes))
        )

    return setup


def query_logits(updates, fast, tasks):
    lessons = updates.material.lessons.take(tasks)
    forest, logits_at = shifted(lessons, updates.programmer(lessons))
    return forest, logits_at(fast.shift(updates.programmer.keys(lessons)))


@pytest.mark.parametrize("ridge", [None, 2.0])
def test_batched_adaptation_equals_plain_descent_a_task_at_a_time(setup, ridge):
    updates = setup(adapt={"ridge": ridge, "lr": 0.5, "steps": 3})
    _, batched = query_logits(updates, adapt_to(updates.programmer, updates.pool, SUPPORT), TASKS)
    looped = []
    for support, task in zip(SUPPORT, TASKS, strict=True):
        change = plain.adapt(updates.programmer, updates.pool, support)
        looped.append(
            plain.adapted_logits(
                updates.programmer,
                updates.material.lessons.take(np.array([task])),
                change,
                updates.pool.settings.adapt.trust,
            )
        )
    torch.testing.assert_close(batched, torch.cat(looped), atol=1e-4, rtol=1e-4)
    assert (batched - 0.7 * updates.programmer(updates.material.lessons.take(TASKS))).abs().max() > 0.01


def test_sampled_adaptation_is_the_same_in_any_batch(setup):
    updates = setup(adapt={"objective": "reinforce"})
    _, batched = query_logits(updates, adapt_to(updates.programmer, updates.pool, SUPPORT), TASKS)
    looped = [
        query_logits(updates, adapt_to(updates.programmer, updates.pool, SUPPORT[[at]]), TASKS[[at]])[1]
        for at in range(3)
    ]
    torch.testing.assert_close(batched, torch.cat(looped), atol=1e-4, rtol=1e-4)


def test_stored_pool_logits_equal_fresh_ones_and_the_weights_stay_unchanged(setup):
    updates = setup()
    before = copy.deepcopy(updates.programmer.state_dict())
    with torch.no_grad():
        stored = adapt_to(
            updates.programmer, updates.pool, SUPPORT, scored=score_pool(updates.programmer, updates.pool)
        )
    torch.testing.assert_close(
        stored.values, adapt_to(updates.programmer, updates.pool, SUPPORT).values, atol=1e-4, rtol=1e-4
    )
    torch.testing.assert_close(updates.programmer.state_dict(), before, atol=0, rtol=0)
    assert all(parameter.grad is None for parameter in updates.programmer.parameters())


def test_the_second_order_gradient_equals_finite_differences(setup):
    torch.set_default_dtype(torch.float64)
    try:
        updates = setup(adapt={"lr": 2.0})
        parameters = list(updates.programmer.parameters())

        def loss(second_order):
            return memory_loss(
                *query_logits(
                    updates, adapt_to(updates.programmer, updates.pool, SUPPORT, second_order), TASKS
                )
            ).sum()

        torch.manual_seed(0)
        direction = [torch.randn_like(parameter) for parameter in parameters]
        second, first = (
            sum(
                (g * d).sum()
                for g, d in zip(torch.autograd.grad(loss(order), parameters), direction, strict=True)
            )
            for order in (True, False)
        )
        ends = []
        for step in (1e-7, -2e-7):
            for parameter, change in zip(parameters, direction, strict=True):
                parameter.data += step * change
            ends.append(loss(False).item())
    finally:
        torch.set_default_dtype(torch.float32)
    assert second.item() == pytest.approx((ends[0] - ends[1]) / 2e-7, rel=1e-5)
    assert first.item() != pytest.approx(second.item(), rel=1e-3)


def test_the_losses_by_hand(linker, prepared):
    tree = Tree(
        linker.graph, next(p for p in prepared[0].problems if len(Tree(linker.graph, p).root.moves) == 2)
    )
    forest = Forest.of(
        Lessons.of([(tree, [(tree.root.moves[0], 1.0), (tree.root.moves[1], 0.0)])]), torch.device("cpu")
    )
    logits = torch.tensor([0.25, 0.75]).log()
    assert reinforce_loss(forest, logits).item() == pytest.approx(
        -(0.5 * np.log(0.25) - 0.5 * np.log(0.75)) / 2
    )
    assert memory_loss(forest, logits).item() == pytest.approx(0, abs=1e-6)


def test_the_beam_scores_programs_as_training_does(setup):
    updates = setup()
    trees = [Tree(updates.material.linker.graph, problem) for problem in updates.material.problems[-12:]]
    beams = beam_search(updates.programmer, trees, 4)
    lessons = Lessons.of(
        (tree, [(h.node, 0.0) for h in beam]) for tree, beam in zip(trees, beams, strict=True)
    )
    expected = Forest.of(lessons, torch.device("cpu")).path_log_probs(updates.programmer(lessons))
    np.testing.assert_allclose([h.log_prob for beam in beams for h in beam], expected.detach(), atol=1e-4)


def test_reinforce_alone_raises_the_reward(setup):
    updates = setup(train={"memory_weight": 0})
    tasks, material = np.arange(24), updates.material
    updates = replace(updates, material=replace(material, origins=material.origins[:24]))
    before = updates.reinforce(tasks, 0).scalars["reward"]
    Trainer(updates.programmer, updates.material, 0).run(
        [Stage("reinforce", 40, 24, 0.01, updates.reinforce)]
    )
    assert updates.reinforce(tasks, 0).scalars["reward"] > before + 0.15


@pytest.mark.parametrize("algorithm", ["reptile", "fomaml", "maml"])
@pytest.mark.parametrize("objective", ["memory", "reinforce"])
def test_every_meta_step_moves_the_network_and_its_output_layer(setup, algorithm, objective):
    updates = setup(meta={"algorithm": algorithm}, adapt={"objective": objective})
    before = copy.deepcopy(updates.programmer)
    Trainer(updates.programmer, updates.material, 0).take_step(Stage("meta", 1, 6, 0.01, updates.meta), 0.01)
    for name in ("output", "to_logit.weight"):
        assert 1e-3 < (updates.programmer.get_parameter(name) - before.get_parameter(name)).abs().max() < 10


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_cuda_adapts_as_the_cpu_does(setup):
    results = []
    for device in ("cpu", "cuda"):
        updates = setup(device=device)
        results.append(
            query_logits(updates, adapt_to(updates.programmer, updates.pool, SUPPORT), TASKS)[1].cpu()
        )
    torch.testing.assert_close(*results, atol=5e-3, rtol=5e-3)


@pytest.mark.parametrize(
    "changes",
    [{}, {"threshold": 0.5, "overlap_bonus": 0}, {"by": "words"}, {"by": "elements"}, {"neighbours": 500}],
)
def test_pruned_retrieval_equals_brute_force(setup, changes):
    pool = setup(retriever={"neighbours": 8} | changes).pool
    queries = [pool.profiles[at] for at in range(0, len(pool), 5)]
    found, scores = pool.retriever.support(queries, copies=False)
    brute = plain.BruteForce(pool.profiles, pool.vectors, pool.settings.retriever)
    for query, ours, our_scores in zip(queries, found, scores, strict=True):
        theirs = brute.scores(query)
        np.testing.assert_allclose(our_scores[ours >= 0], theirs[ours[ours >= 0]], atol=1e-4)
        np.testing.assert_allclose(
            our_scores[ours >= 0], -np.sort(-theirs[theirs >= 0])[: len(ours)], atol=1e-4
        )
        assert all(
            a < b
            for a, b, tie in zip(ours, ours[1:], np.diff(our_scores) == 0, strict=False)
            if tie and b >= 0
        )


def test_the_retriever_s_score_by_hand():
    vectors = WordVectors(
        ["a", "b", "c", "d"], np.array([[1, 0, 0], [0.9, 0.19**0.5, 0], [0, 0, 1], [0, 0.8, 0.6]], np.float32)
    )
    pool = Profiles.of([Profile("b d", (2, 1, 0), (0,) * 6, 1), Profile("a c", (1, 1, 0), (0,) * 6, 2)])
    retriever = Retriever(pool, vectors, config.Retriever(neighbours=2, threshold=0.85))
    found, scores = retriever.support([pool[1]], copies=True)
    assert found.tolist() == [[1, 0]]
    assert scores[0].tolist() == pytest.approx([1, 0.5 * 0.9 / (0.9 + 1 * (1 - 0.6))], abs=1e-4)
    assert retriever.support([pool[1]], copies=False)[0].tolist() == [[0, -1]]
