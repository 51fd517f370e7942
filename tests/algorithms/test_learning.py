"""The clever paths of learning, each against a plain one."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks import plain
from metakbqa import Question, config
from metakbqa.algorithms.meta import FULL_STEP, Support, adapt, reptile_changes
from metakbqa.algorithms.reinforce import Rollouts, declining_loss, memory_loss, reinforce_loss, rollouts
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
from metakbqa.training.loop import Stage, Trainer
from metakbqa.training.updates import Updates
from metakbqa.training.views import Views

SETTINGS = config.Settings(
    device="cpu",
    model=config.Model(hidden=16, dropout=0, word_dropout=0),
    train=config.Train(batch=8, samples=4),
    meta=config.MetaLearning(tasks=3),
    adapt=config.Adapt(steps=2, lr=0.5),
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
    return Support(chosen, read(programmer, chosen), shares, shares.new_ones(len(shares), dtype=torch.long))


def query_losses(programmer, tasks, weights, rows=slice(None)):
    queries = [tasks[at] for at in QUERIES[rows]]
    return memory_loss(programmer.decoder(read(programmer, queries), weights), queries)[0]


def pretrain(programmer, answerer, pool, views):
    """From random weights hardly any sample is rewarded, so this goes a part of the way."""
    trainer, stage = (
        Trainer(programmer, 0),
        Stage("pretrain", 1, 8, 0.01, Updates(answerer, pool, views).pretrain),
    )
    while memory_loss(programmer.decoder(read(programmer, views.tasks)), views.tasks)[0].mean() > 2:
        assert trainer.step < 50
        trainer.take_step(stage, stage.lr)


def distance(adapted, weights, task):
    return torch.cat([(adapted[name][task] - w).flatten() for name, w in weights.items()]).norm().item()


def test_batched_adaptation_equals_plain_descent_a_task_at_a_time(linker, programmer, tasks):
    weights, support = dict(programmer.weights), support_of(programmer, tasks)
    support = support._replace(effort=torch.tensor([1, 1, 2]))
    batched = adapt(weights, support, linker.graph, SETTINGS)
    losses = query_losses(programmer, tasks, batched)
    for task in range(3):
        alone = plain.adapt(weights, support, task, SETTINGS.adapt)
        torch.testing.assert_close({k: w[task] for k, w in batched.items()}, alone, atol=1e-5, rtol=1e-4)
        own = query_losses(programmer, tasks, alone, slice(task, task + 1))
        assert losses[task].item() == pytest.approx(own.item(), abs=1e-3)
    assert (losses < query_losses(programmer, tasks, weights) - 0.01).all()


def test_no_step_is_longer_than_the_rate(linker, programmer, tasks):
    weights, settings = dict(programmer.weights), config.override(SETTINGS, {"adapt.steps": 1})
    adapted = adapt(weights, support_of(programmer, tasks), linker.graph, settings)
    first, second, third = (distance(adapted, weights, task) for task in range(3))
    assert [first, third] == pytest.approx([settings.adapt.lr] * 2, rel=1e-4)
    assert 0 < second < settings.adapt.lr / FULL_STEP


def test_sampled_adaptation_is_the_same_in_any_batch(linker, tasks):
    programmer = load_programmer()  # random weights would earn no reward, and so not move
    settings = config.override(
        SETTINGS, {"adapt.objective": "reinforce", "adapt.steps": 4, "train.samples": 2}
    )
    weights = {name: weight / 2 for name, weight in programmer.weights.items()}  # unsure enough to explore
    batched = adapt(weights, support_of(programmer, tasks), linker.graph, settings)
    for task in range(3):
        alone = adapt(weights, support_of(programmer, tasks, [task]), linker.graph, settings)
        torch.testing.assert_close({k: w[[task]] for k, w in batched.items()}, alone, atol=1e-4, rtol=1e-4)
    assert max(distance(batched, weights, task) for task in range(3)) > 0.01


def test_the_lstm_s_own_weights_adapt_and_the_stored_ones_stay(linker, programmer, tasks):
    before = copy.deepcopy(programmer.state_dict())
    adapted = adapt(dict(programmer.weights), support_of(programmer, tasks), linker.graph, SETTINGS)
    assert {"input", "recurrent", "attention"} <= adapted.keys() == programmer.weights.keys()
    for name, weight in programmer.weights.items():
        assert ((adapted[name] - weight).abs().amax((1, 2)) > 1e-6).all(), name
    torch.testing.assert_close(programmer.state_dict(), before, atol=0, rtol=0)
    assert all(parameter.grad is None for parameter in programmer.parameters())


@pytest.mark.parametrize("share", [0.02, 1.0], ids=["short steps", "steps of full length"])
def test_the_second_order_gradient_equals_finite_differences(linker, programmer, tasks, share):
    support = support_of(programmer, tasks, [0])._replace(shares=torch.full((1, 3), share))
    names, start = zip(*programmer.weights.items(), strict=True)

    def loss(weights, second_order=False):
        adapted = adapt(dict(zip(names, weights, strict=True)), support, linker.graph, SETTINGS, second_order)
        return query_losses(programmer, tasks, adapted, slice(1)).sum()

    first, second = (torch.autograd.grad(loss(start, order), start) for order in (False, True))

    def slope(gradients, direction):
        return sum((g * d).sum() for g, d in zip(gradients, direction, strict=True)).item()

    # The decoder computes in float32, so the direction is the one where the two orders differ most.
    gap = [b - a for a, b in zip(first, second, strict=True)]
    direction = [part / slope(gap, gap) ** 0.5 for part in gap]
    ends = [loss([w + step * d for w, d in zip(start, direction, strict=True)]) for step in (0.01, -0.01)]
    measured = (ends[0] - ends[1]).item() / 0.02
    assert slope(second, direction) == pytest.approx(measured, abs=0.005)
    assert abs(slope(first, direction) - measured) > 0.1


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


def test_reptile_s_step_by_hand():
    weight, adapted = torch.tensor([[1.0, 2.0]]), torch.tensor([[[2.0, 2.0]], [[4.0, 0.0]]])
    [(moved, change)] = reptile_changes({"w": weight}, {"w": adapted}, 0.5)
    assert moved is weight
    assert change.tolist() == [[2, -1]]


@pytest.mark.parametrize("adapted", [False, True])
def test_the_beam_scores_programs_as_training_does(linker, programmer, tasks, adapted):
    weights, chosen = dict(programmer.weights), tasks[-3:]
    if adapted:
        weights = adapt(weights, support_of(programmer, tasks), linker.graph, SETTINGS)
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
    played = rollouts(programmer.decoder(read(programmer, tasks)), linker.graph, tasks, 3, 0)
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
        return rollouts(decoder, linker.graph, tasks[:4], 32, 0).rewards.mean().item()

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
    updates = Updates(*training(2, meta={"algorithm": algorithm}, adapt={"objective": objective}))
    before = copy.deepcopy(programmer)
    Trainer(programmer, 0).take_step(Stage("meta", 1, 3, 0.01, updates.meta), 0.01)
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
        adapted = adapt(dict(programmer.weights), support_of(programmer, tasks), linker.graph, SETTINGS)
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
