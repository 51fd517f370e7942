"""The trained methods, on a tiny random backbone and a graph of a few facts."""

import json
import math
import re
import shutil
import string
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
import torch

transformers = pytest.importorskip("transformers")
pytest.importorskip("torch_geometric")

from metakbqa import InputError  # noqa: E402
from metakbqa.commonsense import Item, learners, load, train  # noqa: E402
from metakbqa.commonsense.knowledge.triples import Triple  # noqa: E402
from metakbqa.commonsense.learners import NAMES, mhgrn  # noqa: E402
from metakbqa.commonsense.pretrained import load_pretrained  # noqa: E402
from metakbqa.kb.arrays import write_arrays  # noqa: E402
from metakbqa.model import encoder  # noqa: E402
from metakbqa.training import checkpoints, loop  # noqa: E402

STORED = Path(__file__).parents[1] / "stored"
GRAPH_METHODS = ["kagnet", "hetero", "mhgrn"]
HOMES = {
    "ocean": "fish whale crab shark squid seal",
    "farm": "cow pig hen goat horse sheep",
    "forest": "fox owl deer bear wolf boar",
    "desert": "camel snake lizard scorpion gecko vulture",
}
FACTS = [
    *((animal, "AtLocation", home) for home, animals in HOMES.items() for animal in animals.split()),
    ("ocean", "HasA", "waves"),
    ("wave", "MadeOf", "water"),
    ("fish", "Desires", "water"),
    ("cow", "CapableOf", "giving milk"),
    ("farm", "UsedFor", "giving milk"),
]
ITEMS = [
    Item(f"Where do you find a {animal}?", tuple(HOMES), label=at)
    for at, animals in enumerate(HOMES.values())
    for animal in animals.split()
]
ASKED = [
    Item("Where do fish live?", ("a dry desert", "the ocean", "in water")),
    Item("Xyzzy?", ("plugh", "?")),
    Item("What is it good for?", ("giving milk", "waves"), "I own a cow."),
    Item("Where is the owl?", ("forest", "nowhere at all", "farm", "ocean")),
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A random BERT over letters, and knowledge of each kind."""
    folder = tmp_path_factory.mktemp("commonsense")
    letters = [*string.ascii_lowercase, *"?."]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    transformers.BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(folder / "bert")
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(words), initializer_range=0.3, **shape)
    transformers.BertForMaskedLM(config).save_pretrained(folder / "bert")
    (folder / "graph.txt").write_text("".join(f"{r}\t{h}\t{t}\n" for h, r, t in FACTS))
    (folder / "book.txt").write_text(
        "A fish swims in the ocean.\nThe cow is on a farm.\nAn owl is in the forest.\nThe ocean has a farm.\n"
    )
    return folder


@pytest.fixture(scope="module")
def fit(home):
    def fit(method, out, knowledge=("graph.txt", "book.txt"), settings=(), data=ITEMS, **options):
        small = {
            "device": "cpu",
            "backbone": str(home / "bert"),
            "train": {"batch": 8, "epochs": 1},
            "pretrain": {"examples": 32, "batch": 16},
            "graph": {"hidden": 8, "epochs": 3},
            "adapter.hidden": 8,
        }
        sources = [home / name for name in knowledge]
        return train(method, sources, data, out, settings=small | dict(settings), **options)

    return fit


@pytest.fixture(scope="module")
def runs(fit, home):
    return {method: fit(method, home / method) for method in NAMES}


def weights(run, prefix=""):
    return {
        name: value for name, value in checkpoints.state_of(run.learner).items() if name.startswith(prefix)
    }


def assert_same(ours, others):
    assert ours
    torch.testing.assert_close(ours, others, rtol=0, atol=0)


@pytest.mark.parametrize("method", NAMES)
def test_a_batch_equals_its_items_one_at_a_time_in_any_order_with_any_label(runs, method):
    run = runs[method]
    for item, together in zip(ASKED, run.predict(ASKED), strict=True):
        (alone,) = run.predict([replace(item, options=item.options[::-1], label=0)])
        assert alone.scores[::-1] == pytest.approx(together.scores, rel=1e-3, abs=1e-5)
        assert all(map(math.isfinite, alone.scores))
        for ours, others in zip(alone.paths[::-1], together.paths, strict=True):
            assert dict(ours) == pytest.approx(dict(others), abs=1e-5)


@pytest.mark.parametrize("method", NAMES)
def test_a_moved_run_answers_alike_and_needs_nothing_else(runs, method, tmp_path):
    moved = load(shutil.copytree(runs[method].path, tmp_path / "moved"), {"device": "cpu"})
    assert moved.report == runs[method].report
    for ours, other in zip(moved.predict(ASKED), runs[method].predict(ASKED), strict=True):
        assert ours.scores == pytest.approx(other.scores, rel=1e-4)


@pytest.mark.parametrize("method", NAMES)
def test_a_run_resumes_to_the_same_weights(runs, fit, method, tmp_path, monkeypatch):
    """It is interrupted at every other step, so inside each stage and between two."""
    take_step, calls = loop.Trainer.take_step, []

    def interrupted(*arguments):
        calls.append(None)
        if len(calls) % 2 == 0:
            raise KeyboardInterrupt
        return take_step(*arguments)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop.Trainer, "take_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fit(method, tmp_path / "run")
    with pytest.raises(InputError, match="not finished"):
        load(tmp_path / "run")
    while True:
        try:
            run = train(out=tmp_path / "run", resume=True)
            break
        except KeyboardInterrupt:
            assert len(calls) < 40
    assert_same(weights(run), weights(runs[method]))


@pytest.mark.parametrize("method", ["krl", "smlm"])
def test_ktl_reads_no_label(runs, fit, method, tmp_path):
    other = fit(method, tmp_path / "run", data=[replace(item, label=0) for item in ITEMS])
    assert_same(weights(other), weights(runs[method]))


def pooled(backbone, text):
    output = backbone.model(**backbone.tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0)
    return output / output.norm()


@torch.no_grad()
@pytest.mark.parametrize("loss", ["nce-cosine", "nce-l2", "l2"])
def test_krl_by_its_formulas(fit, loss, tmp_path):
    run = fit("krl", tmp_path / "run", settings={"ktl.loss": loss, "pretrain.examples": 0})
    triples = [Triple("a fish", "where?", "ocean"), Triple("a cow", "what?", "milk")]
    vectors = [[pooled(run.learner.backbone, text) for text in triple] for triple in triples]

    def distance(known, wanted, part):
        produced, true = (sum(vectors[known]) - vectors[known][part]) / 2, vectors[wanted][part]
        return float(
            1 - produced @ true / produced.norm() if loss == "nce-cosine" else (produced - true).norm()
        )

    def error(at, part):
        own, noise = distance(at, at, part), distance(at, 1 - at, part)
        if loss == "l2":
            return own**2
        return math.log(1 + math.exp(20 * (own - noise if loss == "nce-cosine" else (own**2 - noise**2) / 2)))

    expected = np.mean([error(at, part) for at in range(2) for part in range(3)])
    assert float(run.learner.loss(triples)) == pytest.approx(expected, rel=1e-3)
    score = run.ask("where?", ["ocean", "farm"], "a fish").scores[0]
    assert score == pytest.approx(-math.prod(distance(0, 0, part) for part in range(3)), rel=1e-3)


@torch.no_grad()
def test_smlm_by_its_formula(runs):
    learner = runs["smlm"].learner
    tokenizer = learner.backbone.tokenizer

    def distance(parts, masked):
        tokens = [tokenizer.tokenize(part) for part in parts]
        row, wanted = ["[CLS]"], tokenizer.convert_tokens_to_ids(tokens[masked])
        for at, part in enumerate(tokens):
            row += [*(["[MASK]"] * len(part) if at == masked else part), "[SEP]"]
        logits = learner.predictor(torch.tensor([tokenizer.convert_tokens_to_ids(row)])).logits[0]
        places = [at for at, token in enumerate(row) if token == "[MASK]"]
        return -float(logits.log_softmax(1)[places, wanted].mean())

    choice = runs["smlm"].ask("Where do fish swim?", ["ocean", "[MASK]"])
    contexts = choice.evidence[0][1:]
    assert "A fish swims in the ocean." in contexts
    products = [
        math.prod(distance([context, "Where do fish swim?", "ocean"], part) for part in range(3))
        for context in contexts
    ]
    assert choice.scores[0] == pytest.approx(-min(products), rel=1e-4)
    averaged = load(runs["smlm"].path, {"ktl.contexts": "mean"}).ask("Where do fish swim?", ["ocean", "x"])
    assert averaged.scores[0] == pytest.approx(-np.mean(products), rel=1e-4)


def test_fine_tuning_starts_from_the_earlier_run(runs, fit, tmp_path):
    for method in ("krl", "smlm"):
        changes = {"train.epochs": 0, "data.train_share": 0.5}
        run = fit("text", tmp_path / method, settings=changes, start=runs[method].path)
        tuned = weights(runs[method], "backbone.")
        assert_same({name: value for name, value in weights(run).items() if name in tuned}, tuned)
        assert len(run.learner.matcher.first_look) == 12


def test_a_graph_method_takes_over_the_text_stage(runs, fit, tmp_path, monkeypatch):
    names, take_step = set(), loop.Trainer.take_step
    monkeypatch.setattr(
        loop.Trainer, "take_step", lambda *given: names.add(given[1].name) or take_step(*given)
    )
    run = fit("mhgrn", tmp_path / "run", start=runs["text"].path)
    assert names == {"graph"}
    assert_same(weights(run), weights(runs["mhgrn"]))


def test_adapters_leave_the_backbone_and_each_other_unchanged(runs, fit, home, tmp_path):
    both, one = runs["k-adapter"], fit("k-adapter", tmp_path / "run", ["book.txt"])
    pretrained = load_pretrained(str(both.path / "backbone"), "AutoModel")[0]
    pretrained.pooler = None
    assert_same(both.learner.backbone.model.state_dict(), pretrained.state_dict())
    ((name, adapter),) = one.learner.adapters.items()
    assert adapter.up.weight.any()
    assert len(both.learner.adapters) == 2
    assert_same(adapter.state_dict(), both.learner.adapters[name].state_dict())


def test_the_multi_hop_layer_equals_a_sum_over_paths():
    torch.manual_seed(0)
    size, hops, kinds = 5, 3, 3
    edges, relations, nodes = torch.randint(size, (2, 14)), torch.randint(kinds, (14,)), torch.randn(size, 4)
    shapes = (size,), (hops, 14), (kinds, kinds), (size,), (hops, kinds, 4)
    factors, expected = mhgrn.Factors(*map(torch.rand, shapes)), torch.zeros(size, 4)
    sources, targets = edges.tolist()
    for path in (path for length in range(hops) for path in product(range(14), repeat=length + 1)):
        turns = list(pairwise(path))
        if all(targets[a] == sources[b] and sources[a] != targets[b] for a, b in turns):
            start, end = sources[path[0]], targets[path[-1]]
            weight = factors.starts[start] * factors.ends[end]
            weight *= math.prod(factors.edges[hop, edge] for hop, edge in enumerate(path))
            weight *= math.prod(factors.turns[relations[a], relations[b]] for a, b in turns)
            message = nodes[start] * math.prod(
                factors.transforms[hop, relations[e]] for hop, e in enumerate(path)
            )
            expected[end] += weight * message
    torch.testing.assert_close(mhgrn.multi_hop(nodes, edges, relations, factors), expected)


@torch.no_grad()
def test_a_paths_weight_is_its_share_of_the_score(runs):
    learner, item = runs["mhgrn"].learner, ASKED[2]
    own, other = learner.paths([item])
    weights = learner.reasoned([item], [own, other]).weights
    assert len(own) == 2
    for at in range(2):
        whole, less = (learner.reasoned([item], [p, other]).scores[0] for p in (own, np.delete(own, at, 0)))
        torch.testing.assert_close(less - whole, learner.reasoner.scaled((1 - weights[at]).log()))


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_every_path_shown_is_in_the_graph(runs, method):
    records = [choice.record() for choice in runs[method].predict([*ASKED, *ITEMS])]
    paths = [path for record in records for own in record["paths"] for path in own]
    assert {tuple(triple) for path in paths for triple in path["triples"]} <= set(FACTS)
    assert all(0 < path["weight"] < 1 for path in paths)
    assert {path["path"] for path in records[0]["paths"][1]} == {"fish -AtLocation-> ocean"}
    assert {path["path"] for path in records[2]["paths"][0]} == {
        "cow -CapableOf-> giving milk",
        "cow -AtLocation-> farm -UsedFor-> giving milk",
    }
    assert records[1]["paths"] == [[], []]
    assert ("sentences" in records[0]) == (method == "hetero")


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_the_graph_answers_for_animals_never_trained_on(fit, method, tmp_path):
    run = fit(
        method, tmp_path / "run", ["graph.txt"], {"graph.epochs": 100}, data=ITEMS[::2], valid=ITEMS[::2]
    )
    assert run.evaluate(ITEMS[1::2]).accuracy == 100


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("method", NAMES)
def test_a_run_from_a_gpu_answers_alike_on_the_cpu(fit, method, tmp_path):
    run = fit(method, tmp_path / "run", settings={"device": "cuda"})
    for ours, other in zip(run.predict(ASKED), load(run.path, {"device": "cpu"}).predict(ASKED), strict=True):
        assert ours.scores == pytest.approx(other.scores, rel=1e-2, abs=1e-3)


def test_a_joint_encoding_trains_and_answers(fit, tmp_path):
    run = fit("ams", tmp_path / "run", settings={"train.joint": True})
    scores = run.ask("Where do fish live?", ["ocean", "farm"]).scores
    assert sum(scores) == pytest.approx(1)
    assert scores[0] != scores[1]


@pytest.fixture(
    scope="module", params=sorted(STORED.glob("commonsense-*.tar.xz")), ids=lambda path: path.name
)
def stored(request, tmp_path_factory):
    shutil.unpack_archive(request.param, folder := tmp_path_factory.mktemp("stored"), filter="data")
    return folder


def test_stored_runs_of_every_format_version_answer_as_they_did(stored):
    expected = json.loads((stored / "scores.json").read_text())
    assert len(expected) >= 8
    for method, scores in expected.items():
        (choice,) = load(stored / method, {"device": "cpu"}).predict(ASKED[:1])
        assert choice.scores == pytest.approx(scores, rel=1e-3)


def test_a_stored_run_is_trained_on_from_and_replaced(stored, tmp_path):
    earlier, path = load(stored / "krl"), shutil.copytree(stored / "text", tmp_path / "run")
    run = train("text", (), ITEMS, path, start=earlier.path, settings={"train.epochs": 0}, overwrite=True)
    assert_same(weights(run, "backbone."), weights(earlier, "backbone."))
    assert [file.name for file in path.glob("weights*")] == ["weights.safetensors"]


def test_an_unfinished_run_of_format_1_resumes(runs, fit, tmp_path, monkeypatch):
    def save_and_stop(path, state, step):
        with write_arrays(path, "checkpoint", 1) as out:
            out.meta["step"] = step
            out.add(**{name: value.numpy() for name, value in state.items()})
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(checkpoints, "save", save_and_stop)
        fit("ams", path := tmp_path / "run")
    stamp = path / "run.json"
    stamp.write_text(json.dumps(json.loads(stamp.read_text()) | {"version": 1}))
    assert_same(weights(train(out=path, resume=True)), weights(runs["ams"]))
    assert json.loads(stamp.read_text())["version"] == 2 and not list(path.glob("checkpoint*"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "damaged"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "checksum"),
        (lambda data: data.replace(b'"version":"2"', b'"version":"9"'), "upgrade metakbqa"),
    ],
)
def test_damaged_or_newer_weights_are_refused(runs, tmp_path, damage, message):
    file = shutil.copytree(runs["text"].path, tmp_path / "run") / "weights.safetensors"
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match=message):
        load(file.parent)


def test_the_default_backbone_is_found_where_the_core_finds_it(fit, home, tmp_path, monkeypatch):
    for name in encoder.FILES:
        shutil.copy(home / "bert" / name, tmp_path)
    monkeypatch.setenv("METAKBQA_ENCODER", str(tmp_path))
    assert fit("text", tmp_path / "run", settings={"backbone": encoder.NAME}).learner.backbone.width == 16


@pytest.mark.parametrize("name", ["LastEdgeLearner", "Method"])  # release 0.1.0 asked for the second
def test_a_method_added_as_the_docs_describe_trains_and_answers(fit, write, tmp_path, monkeypatch, name):
    page = (STORED.parents[1] / "docs" / "commonsense-training.md").read_text()
    example, method = re.search(r"(?s)## Adding a method.*?```python\n(.*?)```", page)[1], name.lower()
    file = write(f"{method}.py", example.replace("LastEdgeLearner", name))
    monkeypatch.setattr(learners, "__path__", [*learners.__path__, str(file.parent)])
    for module in ("training", "run"):
        monkeypatch.setattr(f"metakbqa.commonsense.{module}.NAMES", [*NAMES, method])
    choice = load(fit(method, tmp_path / "run").path).ask("Where do fish live?", ["ocean", "farm"])
    assert "fish -AtLocation-> ocean" in map(str, choice.paths[0])


def test_the_commands_on_a_users_own_graph(cli, home, rivers, write, tmp_path):
    rows = ["Where does the Indus flow?,India|Wuhan,A", "Where does the Han flow?,Pakistan|Wuhan|China,B"]
    data, run = write("questions/train.csv", "\n".join(["question,options,answer", *rows])), tmp_path / "run"
    command = ["commonsense", "train", "--method", "MHGRN", "--knowledge", rivers, "--data", data.parent]
    command += ["--out", run, f"--set=backbone={home / 'bert'}"]
    assert cli(*command)[0] == 0
    assert "already holds a run" in cli(*command)[2]
    assert cli(*command, "--resume")[0] == 0
    assert "other method" in cli(*command, "--resume", "--method", "text")[2]
    assert json.loads(cli("commonsense", "evaluate", "--run", run, "--data", data, "--json")[1])["items"] == 2
    asked = [
        "commonsense",
        "ask",
        "--run",
        run,
        "Where does the Ganges flow?",
        "--option",
        "India",
        "$\\x$ <b>",
    ]
    assert "Ganges -flow-> India (0." in cli(*asked, "--plot", tmp_path / "paths.svg")[1]
    assert "&lt;b&gt;" in (tmp_path / "paths.svg").read_text()
    assert "is fixed when a run is trained" in cli(*asked, "--set", "graph.hops=3")[2]


@pytest.mark.parametrize(
    ("method", "changes", "message"),
    [
        ("mhgrn", {"knowledge": []}, "pass --knowledge"),
        ("mhgrn", {"knowledge": ["book.txt"]}, "needs a graph"),
        ("mhgrn", {"knowledge": ["nothing.txt"]}, "no such file"),
        ("text", {"data": None}, "pass --data"),
        ("text", {"data": ASKED}, "the right answer is missing"),
        ("text", {"data": [Item("a " * 600, ("x", "y"), label=0)]}, "exceeds the backbone's 510 tokens"),
        ("seqa", {}, "needs no training"),
        ("mhrgn", {}, "mhgrn"),
    ],
)
def test_bad_input_is_named_and_replaces_no_run(runs, fit, method, changes, message, tmp_path):
    path = shutil.copytree(runs["text"].path, tmp_path / "run")
    with pytest.raises(InputError, match=message):
        fit(method, path, overwrite=True, **changes)
    assert load(path).report == runs["text"].report


def test_a_run_is_replaced_only_by_a_finished_one(runs, fit, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    path = shutil.copytree(runs["text"].path, tmp_path / "run")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("metakbqa.commonsense.training.learn", stop)
        fit("krl", path, overwrite=True)
    assert load(path).method == "text"
    assert train(out=path, resume=True).path == path and load(path).method == "krl"
    (path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"also holds notes\.txt"):
        fit("text", path, overwrite=True)
