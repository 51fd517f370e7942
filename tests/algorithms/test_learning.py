"""The clever paths of learning, each against a plain one."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks import plain
from metakbqa import Question, config
from metakbqa.algorithms.meta import Support, adapt, outer_loss, policy
from metakbqa.algorithms.reinforce import (
    SHARED,
    Rollouts,
    Sampling,
    declining_loss,
    memory_loss,
    reinforce_loss,
    rollouts,
)
from metakbqa.algorithms.search import MAX_PROGRAMS, rewarded, search
from metakbqa.answering.answerer import Answerer
from metakbqa.envs.grammar import Grammar, Prefix, bits
from metakbqa.envs.language.actions import ACTIONS
from metakbqa.envs.language.executor import execute
from metakbqa.envs.language.syntax import Syntax
from metakbqa.envs.rewards import program_reward
from metakbqa.linking.linker import Linker
from metakbqa.model import encoder
from metakbqa.model.decoder import Decoder
from metakbqa.model.decoding import Hypothesis, beam_search
from metakbqa.model.features import Describer
from metakbqa.model.programmer import Trajectory, keywords, load_programmer, log_likelihoods, new_programmer
from metakbqa.model.tasks import tasks_of, trajectories
from metakbqa.retrieval.pool import Pool, write_pool
from metakbqa.retrieval.retriever import Profile, Profiles, Retriever, profile
from metakbqa.retrieval.vectors import WordVectors, train_vectors
from metakbqa.training.loop import Stage, Trainer, Update
from metakbqa.training.updates import Updates, meta_stage
from metakbqa.training.views import Views

SETTINGS = config.Settings(
    device="cpu",
    model=config.Model(hidden=16, dropout=0, word_dropout=0),
    train=config.Train(batch=8, samples=4),
    meta=config.MetaLearning(tasks=3),
    adapt=config.Adapt(steps=2, lr=0.005),
    retriever=config.Retrieval(neighbours=3),
)
EXAMPLES = [
    ("What is the capital of Peru?", "Select(Peru, capital, *)", ["Peru"], "capital"),
    ("What is the capital of Kenya?", "Select(Kenya, capital, *)", ["Kenya"], "capital"),
    ("Which countries border Austria?", "Select(Austria, borders, *)", ["Austria"], "borders"),
    ("Which countries border Nepal?", "Select(Nepal, borders, *)", ["Nepal"], "borders"),
    ("How many countries border China?", "Select(China, borders, *) Count", ["China"], "borders"),
    (
        "Which countries border both Russia and China?",
        "Select(Russia, borders, *) Inter(China, borders, *)",
        ["Russia", "China"],
        "borders",
    ),
    ("Does Laos border Vietnam?", "Select(Laos, borders, *) Bool(Vietnam)", ["Laos", "Vietnam"], "borders"),
    ("How many countries border Brazil?", "Select(Brazil, borders, *) Count", None, None),
]
SUPPORT = np.array([[0, 1, 2], [4, 7, 0], [5, 5, 3]])
SHARES = torch.tensor([[1, 0.5, 0.25], [0.02, 0.01, 0], [1, 1, 1]])  # only the second's steps are short
QUERIES = [3, 4, 6]


@pytest.fixture(scope="module")
def linker(linker):
    """The programmer's features need one that compares names by meaning."""
    return Linker(linker.graph, encoder.load_encoder().vectors)


@pytest.fixture(scope="module")
def examples(linker):
    """The questions, and their tasks with one program in each buffer. The last has no annotations."""
    syntax, questions, programs = Syntax(linker.graph), [], []
    for text, program, entities, relation in EXAMPLES:
        programs.append(syntax.parse(program))
        answer = execute(linker.graph, programs[-1]).value
        annotations = (tuple(entities), (relation,), (), ()) if entities else ()
        questions.append(
            Question(text, tuple(answer) if isinstance(answer, list) else answer, 0, *annotations)
        )
    tasks = tasks_of(Describer(linker, encoder.load_encoder()), list(map(linker.pose, questions)))
    buffers = [
        trajectories(Grammar(linker.graph, t.problem), [p]) for t, p in zip(tasks, programs, strict=True)
    ]
    assert all(buffers)
    return questions, [replace(task, buffer=buffer) for task, buffer in zip(tasks, buffers, strict=True)]


@pytest.fixture
def tasks(examples):
    return examples[1]


@pytest.fixture
def programmer():
    return new_programmer(SETTINGS.model, 0)


@pytest.fixture(scope="module")
def pool(linker, examples, tmp_path_factory):
    folder, questions = tmp_path_factory.mktemp("pool"), examples[0]
    profiles = Profiles.of(profile(linker.kb, question, linker.ground(question)) for question in questions)
    write_pool(folder, questions, profiles)
    vectors = WordVectors(profiles.vocabulary, np.eye(len(profiles.vocabulary), dtype=np.float32))
    return Pool(folder, linker, vectors, SETTINGS, [[program] for _, program, _, _ in EXAMPLES])


@pytest.fixture
def training(linker, programmer, pool, tasks):
    """The arguments of `Updates`, for the first few tasks."""

    def training(count=None, **changes):
        views = Views(tasks[:count], origins := np.arange(len(tasks[:count])), origins + 1.0)
        return Answerer(programmer, linker.graph, config.override(SETTINGS, changes)), pool, views

    return training


def read(programmer, tasks):
    return programmer.read([task.features for task in tasks])


@torch.no_grad()
def support_of(programmer, tasks, rows=slice(None)):
    chosen = [tasks[at] for at in SUPPORT[rows].ravel()]
    shares = SHARES[rows].to(programmer.device)
    return Support(chosen, shares, shares.new_ones(len(shares), dtype=torch.long), read(programmer, chosen))


def query_losses(programmer, tasks, weights, rows=slice(None)):
    queries = [tasks[at] for at in QUERIES[rows]]
    return memory_loss(policy(programmer, weights, queries, None), queries)[0]


def pretrain(programmer, answerer, pool, views):
    """From random weights hardly any sample is rewarded, so this goes a part of the way."""
    trainer, stage = (
        Trainer(programmer, 0),
        Stage("pretrain", 1, 8, 0.01, Updates(answerer, pool, views).pretrain),
    )
    while memory_loss(programmer.decoder(read(programmer, views.tasks)), views.tasks)[0].mean() > 2:
        assert trainer.step < 50
        trainer.take_step(stage, stage.lr)


def inner(**changes):
    return config.override(SETTINGS.adapt, changes)


def spread(adapted, programmer, name, task):
    """How far a weight's entries have moved, as their root mean square."""
    return (adapted[name][task] - programmer.get_parameter(name)).square().mean().sqrt().item()


@pytest.mark.parametrize("changes", [{}, {"weights": "output"}, {"weights": "all"}, {"batch": 2}], ids=str)
def test_batched_adaptation_equals_plain_descent_a_task_at_a_time(programmer, tasks, changes):
    support, settings = (
        support_of(programmer, tasks)._replace(effort=torch.tensor([1, 1, 2])),
        inner(**changes),
    )
    batched = adapt(programmer, support, settings)
    losses = query_losses(programmer, tasks, batched)
    for task in range(3):
        alone = plain.adapt(programmer, support, task, settings)
        ours = {name: weight[task] for name, weight in batched.items()}
        torch.testing.assert_close(ours, alone.adaptable(settings.weights), atol=2e-4, rtol=0)
        own = query_losses(alone, tasks, {}, slice(task, task + 1))
        assert losses[task].item() == pytest.approx(own.item(), abs=1e-3)
    assert (losses < query_losses(programmer, tasks, {}) - 0.01).all()


def test_a_step_moves_a_weight_by_the_rate_or_less(programmer, tasks):
    adapted = adapt(programmer, support_of(programmer, tasks), inner(steps=1))
    first, second, third = (spread(adapted, programmer, "weights.output", task) for task in range(3))
    assert [first, third] == pytest.approx([SETTINGS.adapt.lr] * 2, rel=1e-4)
    assert 0 < second < SETTINGS.adapt.lr / 3


def test_the_paper_s_adaptation_samples_alike_in_any_batch_and_moves_every_part(linker, tasks):
    programmer = load_programmer()  # random weights would earn no reward, and so not move
    for weight in programmer.weights.values():
        weight.data /= 2  # unsure enough to explore
    settings, sampling = config.resolve(config.Settings(), "paper", {}).adapt, Sampling(linker.graph, 5)
    with torch.no_grad():
        batched = adapt(programmer, support_of(programmer, tasks, [0, 2]), settings, sampling)
        alone = adapt(programmer, support_of(programmer, tasks, [2]), settings, sampling)
    torch.testing.assert_close({k: w[1:] for k, w in batched.items()}, alone, atol=2e-5, rtol=0)
    assert batched.keys() == dict(programmer.named_parameters()).keys()
    for name in ("weights.recurrent", "reader.layers.0.heads.weight"):
        assert spread(batched, programmer, name, 0) > 1e-5


def test_the_lstm_s_own_weights_adapt_and_the_stored_ones_stay(programmer, tasks):
    before = copy.deepcopy(programmer.state_dict())
    adapted = adapt(programmer, support_of(programmer, tasks), SETTINGS.adapt)
    assert {"weights.input", "weights.recurrent", "weights.attention"} <= adapted.keys()
    assert all(spread(adapted, programmer, name, task) > 1e-7 for name in adapted for task in range(3))
    torch.testing.assert_close(programmer.state_dict(), before, atol=0, rtol=0)
    assert all(parameter.grad is None for parameter in programmer.parameters())


@pytest.mark.parametrize("algorithm", ["reptile", "maml"])
def test_frozen_weights_stay_frozen(programmer, training, tasks, algorithm):
    frozen = ["weights.recurrent", "reader.to_match.weight"]
    before = {name: programmer.get_parameter(name).requires_grad_(False).clone() for name in frozen}
    assert not adapt(programmer, support_of(programmer, tasks), inner(weights="all")).keys() & before.keys()
    updates = Updates(*training(2, meta={"algorithm": algorithm, "steps": 1}, adapt={"weights": "all"}))
    Trainer(programmer, 0).run(updates.stages([1])[::2])
    assert all(torch.equal(programmer.get_parameter(name), weight) for name, weight in before.items())


@pytest.mark.parametrize(("share", "weights"), [(0.02, "decoder"), (1.0, "decoder"), (1.0, "all")])
def test_the_second_order_gradient_reaches_the_lstm_and_equals_finite_differences(
    programmer, tasks, share, weights
):
    support = support_of(programmer, tasks, [0])._replace(shares=torch.full((1, 3), share))
    lstm = [programmer.weights[name] for name in ("input", "recurrent")]

    def loss(algorithm="fomaml"):
        return outer_loss(
            programmer,
            algorithm,
            lambda order: adapt(programmer, support, inner(weights=weights), second_order=order),
            lambda adapted: query_losses(programmer, tasks, adapted, slice(1)).sum(),
        )

    def slope(gradients, direction):
        return sum((g * d).sum() for g, d in zip(gradients, direction, strict=True)).item()

    first, second = (torch.autograd.grad(loss(algorithm), lstm) for algorithm in ("fomaml", "maml"))
    # The decoder computes in float32, so the direction is the one where the two orders differ most.
    gap = [b - a for a, b in zip(first, second, strict=True)]
    direction, ends = [part / slope(gap, gap) ** 0.5 for part in gap], []
    for step in (0.02, -0.04):
        for weight, part in zip(lstm, direction, strict=True):
            weight.data += step * part
        ends.append(loss().item())
    measured = (ends[0] - ends[1]) / 0.04
    assert abs(slope(second, direction) - measured) < abs(slope(first, direction) - measured) / 10


def test_the_losses_by_hand(linker, programmer, tasks):
    """With no weights on its outputs, the policy takes each legal token equally often."""
    grammar, syntax = Grammar(linker.graph, tasks[0].problem), Syntax(linker.graph)
    programs = trajectories(grammar, map(syntax.parse, [EXAMPLES[0][1], "Find(Peru) Count"]))
    choices = [
        [len([*bits(sum(grammar.legal(p)))]) for p in grammar.prefixes(t.tokens[:-1].tolist())]
        for t in programs
    ]
    a, b = (1 / np.prod(counts) for counts in choices)
    assert choices[0][0] == len([*bits(sum(grammar.legal(Prefix())))]) > 1
    memory = read(programmer, tasks[:2])
    silent = {name: w * (name not in ("naming", "pointing")) for name, w in programmer.weights.items()}
    decoder = Decoder(silent, memory._replace(matches=0 * memory.matches))

    losses, entropy = memory_loss(decoder, [replace(tasks[0], buffer=programs), replace(tasks[1], buffer=())])
    assert losses.tolist() == pytest.approx([-np.log(a + b), 0], abs=1e-4)
    assert entropy.item() == pytest.approx(np.log([*choices[0], *choices[1]]).mean(), abs=1e-4)

    played = Rollouts([list(programs), [*tasks[1].buffer] * 2], torch.tensor([[1, 0.2], [1, 1]]))
    assert reinforce_loss(decoder, played)[0].tolist() == pytest.approx(
        [-(0.4 * np.log(a) - 0.4 * np.log(b)) / 2, 0], abs=1e-4
    )

    odds, suspects = torch.tensor([[1.0, 2, 4]] * 2), np.array([True, True])
    losses = declining_loss(memory._replace(unplaced=odds.log()), [suspects, None])
    assert losses.tolist() == pytest.approx([-np.log(3 / 4) - np.log(1 / 5), -np.log(1 / 8)], abs=1e-5)


def test_reptile_moves_a_share_of_the_way_to_the_tasks_mean(programmer):
    before, settings = programmer.weights["left"].detach().clone(), config.MetaLearning("reptile", 1, 2)
    adapted = {"weights.left": torch.stack([before + 0.01, before + 0.03])}
    stage = meta_stage(
        settings, lambda _: Update(outer_loss(programmer, "reptile", lambda _: adapted, None), {})
    )
    Trainer(programmer, 0).run([stage])
    torch.testing.assert_close(programmer.weights["left"], before + settings.reptile_step * 0.02)


def test_an_annotated_buffer_shares_its_gradient(linker, programmer, tasks):
    programs = map(Syntax(linker.graph).parse, [EXAMPLES[0][1], "Find(Peru) Count"])
    task = replace(tasks[0], buffer=trajectories(Grammar(linker.graph, tasks[0].problem), programs))
    decoder, weight = programmer.decoder(read(programmer, [task])), programmer.weights["naming"]
    log_probs = log_likelihoods(decoder, [task.buffer])[0][0]
    loss = memory_loss(decoder, [task], shared=True)[0][0]
    by_hand = -(log_probs * (SHARED * log_probs).softmax(0).detach()).sum()
    assert loss.item() == pytest.approx(-log_probs.logsumexp(0).item())
    torch.testing.assert_close(
        *(torch.autograd.grad(each, weight, retain_graph=True) for each in (loss, by_hand))
    )


@pytest.mark.parametrize("adapted", [False, True])
def test_the_beam_scores_programs_as_training_does(linker, programmer, tasks, adapted):
    chosen, weights = tasks[-3:], adapted and adapt(programmer, support_of(programmer, tasks), SETTINGS.adapt)
    decoder = programmer.decoder(read(programmer, chosen), weights)
    grammars = [Grammar(linker.graph, task.problem) for task in chosen]
    beams = beam_search(decoder, grammars, 6, 1e-9)
    programs = [[Trajectory.of(g, h.tokens) for h in beam] for g, beam in zip(grammars, beams, strict=True)]
    for beam, expected in zip(beams, log_likelihoods(decoder, programs)[0].tolist(), strict=True):
        scores = [hypothesis.log_prob for hypothesis in beam]
        assert len(scores) > 1
        assert scores == sorted(scores, reverse=True) == pytest.approx(expected[: len(beam)], rel=1e-4)


def test_rollouts_earn_their_programs_rewards(linker, tasks):
    programmer = load_programmer()
    played = rollouts(programmer.decoder(read(programmer, tasks)), tasks, Sampling(linker.graph, 3), 0)
    for task, own, rewards in zip(tasks, *played, strict=True):
        ends = [Grammar(linker.graph, task.problem).prefixes(t.tokens.tolist())[-1] for t in own]
        assert all(end.stopped for end in ends)
        expected = [program_reward(linker.graph, end.program, task.problem.gold) for end in ends]
        assert rewards.tolist() == pytest.approx(expected)
    assert played.rewards.max() == 1


def test_a_question_reads_the_same_alone_and_padded_in_a_batch(programmer, tasks):
    together = read(programmer, tasks)
    losses = memory_loss(programmer.decoder(together), tasks)[0]
    for at, task in enumerate(tasks):
        alone = read(programmer, [task])
        torch.testing.assert_close(together.own(at), alone.own(0), atol=1e-4, rtol=1e-4)
        for memory in (alone, together.own(at)):
            loss = memory_loss(programmer.decoder(memory), [task])[0]
            assert loss.item() == pytest.approx(losses[at].item(), abs=1e-4)
    assert together.own(0).pointers.shape[1] < together.own(7).pointers.shape[1]


def test_reinforce_alone_raises_the_reward(linker, programmer, training, tasks):
    updates = Updates(*training(4, train={"memory_weight": 0}))

    def reward():
        decoder = programmer.decoder(read(programmer, tasks[:4]))
        return rollouts(decoder, tasks[:4], Sampling(linker.graph, 32), 0).rewards.mean().item()

    pretrain(programmer, *training(4))
    before = reward()
    Trainer(programmer, 0).run([Stage("reinforce", 12, 8, 0.01, updates.reinforce)])
    assert reward() > before + 0.2


def test_a_meta_step_s_gradient_equals_that_of_a_task_at_a_time(programmer, training, monkeypatch):
    monkeypatch.setattr(encoder, "has_fast_halves", lambda device: False)
    ours = Updates(*training()).meta(np.random.default_rng(0)).loss
    theirs = plain.meta_loss(*training(), np.random.default_rng(0))
    gradients = (torch.autograd.grad(loss, list(programmer.parameters())) for loss in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("algorithm", ["reptile", "fomaml", "maml"])
@pytest.mark.parametrize("objective", ["memory", "reinforce"])
def test_every_meta_step_moves_the_reader_and_the_decoder(programmer, training, algorithm, objective):
    if objective == "reinforce":
        pretrain(programmer, *training(2))
    changes = {"objective": objective, "weights": "all" if algorithm == "reptile" else "decoder"}
    updates = Updates(*training(2, meta={"algorithm": algorithm}, adapt=changes))
    before = copy.deepcopy(programmer)
    Trainer(programmer, 0).take_step(updates.stages([])[-1], 0.1)
    for name in ("weights.input", "weights.pointing", "reader.to_match.weight"):  # these have no decay
        assert 1e-4 < (programmer.get_parameter(name) - before.get_parameter(name)).abs().max() < 1, name


def test_search_finds_rewarded_programs_that_use_the_annotations(linker, tasks):
    found = search(load_programmer(), linker.graph, tasks, [4, 16])
    for task, programs in zip(tasks, found, strict=True):
        assert 1 <= len(set(programs)) == len(programs) <= MAX_PROGRAMS
        for program in programs:
            assert program_reward(linker.graph, program, task.problem.gold) == 1
            assert task.problem.unused(program) == 0


def test_a_program_that_is_right_by_luck_gives_way_to_one_that_uses_the_annotations(linker, tasks):
    texts = ["Find(Vietnam) Bool(Vietnam)", "Select(Laos, borders, *) Bool(Laos)", EXAMPLES[6][1]]
    lucky, wrong, right = (
        Hypothesis(-at, Syntax(linker.graph).parse(text), (), None) for at, text in enumerate(texts)
    )
    grammar = Grammar(linker.graph, tasks[6].problem)
    turned = Syntax(linker.graph).parse("Select(Laos, -borders, *) Bool(Vietnam)")
    assert rewarded(grammar, [lucky, wrong, right]) == [right.program, turned]
    assert rewarded(grammar, [lucky, wrong]) == [lucky.program]


def test_of_the_programs_that_give_an_annotated_yes_the_shortest_stay(linker, tasks):
    texts = ["Find(Laos) Filter(borders, =, Vietnam) Any()", EXAMPLES[6][1]]
    long, short = (Hypothesis(-at, Syntax(linker.graph).parse(t), (), None) for at, t in enumerate(texts))
    grammar = Grammar(linker.graph, tasks[6].problem)
    assert long.program in rewarded(grammar, [long])
    assert {len(program) for program in rewarded(grammar, [long, short])} == {len(short.program)}


def test_a_saved_programmer_loads_equal_also_after_an_action_was_added(programmer, tmp_path, monkeypatch):
    programmer.notes["calibration"] = {"ranking": [1.0]}
    programmer.save(path := tmp_path / "programmer.safetensors")
    stored, known = programmer.state_dict(), keywords()
    torch.testing.assert_close(load_programmer(path).state_dict(), stored, atol=0, rtol=0)
    assert load_programmer(path).notes["calibration"] == {"ranking": [1.0]}

    monkeypatch.setitem(ACTIONS, "Tally", replace(ACTIONS["Count"], name="Tally"))
    loaded, rows = load_programmer(path).state_dict(), list(map(keywords().index, known))
    assert rows != list(range(len(known)))  # the words come after the actions, and have moved
    for name in ("weights.keywords", "weights.naming"):
        torch.testing.assert_close(loaded[name][keywords().index("Tally")], stored[name].mean(0))
        loaded[name] = loaded[name][rows]
    torch.testing.assert_close(loaded, stored, atol=0, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_cuda_adapts_as_the_cpu_does(linker, programmer, tasks):
    results = []
    for device in ("cpu", "cuda"):
        programmer.to(device)
        adapted = adapt(programmer, support_of(programmer, tasks), SETTINGS.adapt)
        results.append(query_losses(programmer, tasks, adapted).cpu())
    torch.testing.assert_close(*results, atol=2e-2, rtol=5e-3)


@pytest.fixture(scope="module")
def retrievable(linker, questions):
    each = [profile(linker.kb, question, linker.ground(question)) for question in questions]
    return each[::5], (profiles := Profiles.of(each)), train_vectors(profiles.wordings(), 0)


@pytest.mark.parametrize(
    "changes",
    [{}, {"threshold": 0.5, "overlap_bonus": 0}, {"by": "words"}, {"by": "elements"}, {"neighbours": 500}],
)
def test_pruned_retrieval_equals_brute_force(retrievable, changes):
    (queries, profiles, vectors), settings = retrievable, config.Retrieval(**{"neighbours": 8} | changes)
    found, scores = Retriever(profiles, vectors, settings).support(queries, copies=False)
    brute = plain.BruteForce(profiles, vectors, settings)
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
    pool = [Profile("b d", (2, 1, 0), (0,) * 6, 1), Profile("a c", (1, 1, 0), (0,) * 6, 2)]
    retriever = Retriever(Profiles.of(pool), vectors, config.Retrieval(neighbours=2, threshold=0.85))
    found, scores = retriever.support([pool[1]], copies=True)
    assert found.tolist() == [[1, 0]]
    assert scores[0].tolist() == pytest.approx([1, 0.5 * 0.9 / (0.9 + 1 * (1 - 0.6))], abs=1e-4)
    assert retriever.support([pool[1]], copies=False)[0].tolist() == [[0, -1]]
