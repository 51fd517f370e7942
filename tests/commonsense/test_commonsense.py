"""The multiple-choice methods, on a tiny random language model and against their formulas."""

import json
import math
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
import torch

transformers = pytest.importorskip("transformers")
pytest.importorskip("sentence_transformers")

from benchmarks.commonsense_speed import one_pass_each  # noqa: E402
from metakbqa import InputError, config  # noqa: E402
from metakbqa.commonsense import Accuracy, Chooser, Item, language_model, methods, read_items  # noqa: E402
from metakbqa.commonsense.settings import CommonsenseSettings, Voters  # noqa: E402
from metakbqa.commonsense.statements import rewrite  # noqa: E402

TOE = Item(
    "What was the cause?",
    ("He got a hole in his sock.", "He dropped a hammer on his foot.", "It rained."),
    "The man broke his toe.",
)
ITEMS = [TOE, Item("Where do fish live?", ("sea", "a dry desert")), Item("Ice is", ("cold", "very hot"))]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The folders of a random GPT-2 over letters, and of a random encoder."""
    from tokenizers import Tokenizer, decoders, models

    letters = ["<end>", *"abcdefghijklmnopqrstuvwxyzTHI .?"]
    core = Tokenizer(models.BPE({letter: at for at, letter in enumerate(letters)}, [], unk_token="?"))
    core.decoder = decoders.Fuse()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<end>", eos_token="<end>", pad_token="<end>"
    )
    torch.manual_seed(0)
    shape = {"vocab_size": len(letters), "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    built = {
        "language_model": transformers.GPT2LMHeadModel(
            transformers.GPT2Config(**shape, initializer_range=0.3, bos_token_id=0, eos_token_id=0)
        ),
        "encoder": transformers.BertModel(transformers.BertConfig(**shape, intermediate_size=16)),
    }
    folders = {name: str(tmp_path_factory.mktemp(name)) for name in built}
    for name, model in built.items():
        model.save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders | {"device": "cpu", "voters.count": 6}


@pytest.fixture(scope="module")
def models(tiny):
    return Chooser(settings=tiny).models


def test_packed_scores_equal_one_pass_an_option(models, monkeypatch):
    pairs = [
        (prompt, option) for prompt in ("", "a cat", "The dog ran") for option in ("s", " sat", " up a hill.")
    ]
    expected = one_pass_each(models.language_model, pairs)
    for size in (4, 256):
        monkeypatch.setattr(language_model, "PACKED_TOKENS", size)
        np.testing.assert_allclose(models.language_model.log_probs(pairs), expected, atol=1e-4)


def test_each_score_by_its_formula(models):
    def mean(prompt, text):
        ((total, tokens),) = one_pass_each(models.language_model, [(prompt, text)])
        return total / tokens

    after = mean("The man broke his toe because", " it rained.")
    question, option = models.embed([["The man broke his toe. What was the cause?", "It rained."]])[0]
    expected = {
        "pro-a": after,
        "pro-q": mean("It rained, so", " the man broke his toe."),
        "mi-qa": after - mean("", " it rained."),
        "cosine": question @ option,
    }
    scores = {name: method(models, [TOE])[0].scores for name, method in methods.METHODS.items()}
    assert {name: scores[name][2] for name in expected} == pytest.approx(expected, abs=1e-4)
    endings = [" he got a hole in his sock.", " he dropped a hammer on his foot.", " it rained."]
    whole, cued = (
        np.array(one_pass_each(models.language_model, [(prompt, ending) for ending in endings]))[:, 0]
        for prompt in ("The man broke his toe because", "because")
    )
    odds = np.exp(2.1 * scores["cosine"] + 0.1 * scores["pro-a"] + 0.08 * (whole - cued))
    assert scores["combined"] == pytest.approx(odds / odds.sum(), rel=1e-3)
    voters = models.embed(methods.voters_of(models, [TOE]))[0]
    assert scores["seqa"][2] == pytest.approx(np.mean([math.exp(v @ option / 0.3) for v in voters]), rel=1e-3)


def test_the_vote_by_hand():
    scored = methods.vote(["a", "b"], np.array([[1, 0], [0.6, 0.8]]), np.array([[1.0, 0], [0, 1]]), 0.5)
    assert scored.scores == pytest.approx([(math.exp(2) + math.exp(1.2)) / 2, (1 + math.exp(1.6)) / 2])
    assert scored.evidence[1] == ["b (0.80)", "a (0.00)"]


def test_nucleus_sampling_has_the_top_p_distribution():
    rows = torch.tensor([[0.06, 0.5, 0.04, 0.25, 0.15]]).expand(4000, -1)
    counts = Counter(language_model.nucleus(rows, 0.8, [np.random.default_rng(at) for at in range(4000)]))
    assert {token: n / 4000 for token, n in counts.items()} == pytest.approx(
        {1: 0.5 / 0.9, 3: 0.25 / 0.9, 4: 0.15 / 0.9}, abs=0.025
    )


def test_voters_equal_those_sampled_one_at_a_time(models, monkeypatch):
    prompts, lm = ["The cat", "a dog ran to"], models.language_model
    together = lm.sample(prompts, Voters(count=8), 0)
    assert len({len(text) for texts in together for text in texts}) > 1  # some left the batch early
    monkeypatch.setattr(language_model, "PACKED_VOTERS", 1)
    assert together == [lm.sample([prompt], Voters(count=8), 0)[0] for prompt in prompts]
    start = torch.tensor([lm.prompt_tokens(prompts[0], 0)])
    greedy = lm.tokenizer.decode(
        lm.model.generate(start, max_new_tokens=6, do_sample=False)[0, start.shape[1] :]
    )
    assert lm.sample(prompts[:1], Voters(1, 0.01, 6), 0) == [[greedy.split(".")[0].split("?")[0].strip()]]


@pytest.mark.parametrize("method", methods.METHODS)
def test_a_choice_depends_on_neither_the_label_nor_the_order(tiny, method):
    chooser = Chooser(method, tiny)
    turned = [replace(item, options=item.options[::-1], label=0) for item in reversed(ITEMS)]
    for ours, other in zip(chooser.predict(ITEMS), reversed(list(chooser.predict(turned))), strict=True):
        assert ours.item.options[ours.choice] == other.item.options[other.choice]
        assert ours.scores == pytest.approx(other.scores[::-1], rel=1e-3, abs=1e-4)


@pytest.mark.parametrize(
    ("question", "prompt"),
    [
        ("Ann fell. Why?", "Ann fell because"),
        ("Ann fell. What happened as a result?", "Ann fell, so"),
        ("What will Ann want to do next?", "Next, Ann will want to"),
        ("Why did Ann leave?", "Ann did leave because"),
        ("What is the purpose of a roof?", "The purpose of a roof is"),
        ("A key opens a what?", "A key opens a"),
        ("Birds lay ___ in spring.", "Birds lay"),
        ("When it freezes, water becomes", "When it freezes, water becomes"),
        ("Which one floats?", "Which one floats? The answer is"),
    ],
)
def test_questions_become_statements(question, prompt):
    assert rewrite(Item(question, ("a", "b"))).prompt == prompt


CHOICES = [{"text": "x", "label": "A"}, {"text": "y", "label": "B"}]


@pytest.mark.parametrize(
    ("name", "content", "labels"),
    [
        ("a.jsonl", {"question": "Q?", "options": ["x", "y"], "label": 1}, None),
        ("a.jsonl", {"Question": "Q?", "Options": ["x", "y"], "Answer": "Y"}, None),
        ("a.jsonl", {"question": {"stem": "Q?", "choices": CHOICES}, "answerKey": "B", "fact1": "y"}, None),
        ("a.jsonl", {"question": "Q?", "answerA": "x", "answerB": "y"}, "2\n"),
        ("a.jsonl", {"goal": "Q?", "sol1": "x", "sol2": "y"}, "1\n"),
        ("a.csv", "id,question,answer0,answer1,label\n,Q?,x,y,1\n", None),
        ("a.csv", "\ufeffQuiz\r\n\r\nOption1;Option2;Option3;QUESTION;Label\r\n x ;y;;Q?;2\r\n", None),
        ("a.tsv", "Q?\tx|y\ty\n", None),
    ],
)
def test_every_layout_gives_the_same_item(write, name, content, labels):
    if labels:
        write("a-labels.lst", labels)
    (item,) = read_items(write(name, content if isinstance(content, str) else json.dumps(content)))
    assert replace(item, where="") == Item("Q?", ("x", "y"), label=1, id=0)


def test_copa(write):
    xml = '<item id="7" asks-for="cause" most-plausible-alternative="2"><p>P.</p><a1>x</a1><a2>y</a2></item>'
    (item,) = read_items(write("a.xml", xml))
    assert (rewrite(item).prompt, item.options, item.label, item.id) == ("P because", ("x", "y"), 1, "7")


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"question": "Q?", "options": ["x"]}, "2 to 26 options"),
        ({"question": "Q?", "options": ["x", "y"], "label": 2}, "'2' is none of 0, 1"),
        ({"question": "Q?", "option1": "x", "option3": "y"}, "an option"),
        ({"question": "Q" * 5000, "options": ["x", "y"]}, "exceed 4,000"),
    ],
)
def test_a_bad_item_is_named(write, record, message):
    with pytest.raises(InputError, match=f"a.jsonl:1: .*{message}"):
        read_items(write("a.jsonl", json.dumps(record)))


def test_every_setting_is_documented_and_every_recipe_is_valid():
    pages = "".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("commonsense*"))
    assert [
        key for key in config.flatten(msgspec.to_builtins(CommonsenseSettings())) if f"`{key}`" not in pages
    ] == []
    for recipe in ("seqa", "ktl", "ams", "k-adapter", "kagnet", "hetero", "mhgrn"):
        assert config.resolve(CommonsenseSettings(), recipe, None) != CommonsenseSettings()


def test_the_interval():
    accuracy = Accuracy.of([Item("Q", ("x", "y"), label=0)] * 100, [0] * 70 + [1] * 30)
    assert (accuracy.accuracy, accuracy.interval, accuracy.chance) == (70, (60.4, 78.1), 50)


def test_the_commands(cli, tiny, write, tmp_path):
    settings = [f"--set={key}={value}" for key, value in tiny.items()]
    data = write("a.csv", "id,question,options\nb,Ice is,hot|cold\na,Fish live in,seas|trees|cars\n")
    assert cli("commonsense", "predict", "--data", data, "--out", tmp_path / "out", *settings)[0] == 0
    lines = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
    assert [(line["id"], len(line["scores"])) for line in lines] == [("b", 2), ("a", 3)]
    assert "a.csv:2: the right answer is missing" in cli("commonsense", "evaluate", "--data", data)[2]
    asked = ("commonsense", "ask", "Ice is", "--option", "hot", "--option", "cold")
    assert json.loads(cli(*asked, "--json", *settings)[1])["choice"] == lines[0]["choice"]
    assert "cannot load the model" in cli(*asked, f"--set=encoder={tmp_path}")[2]


def test_without_the_extra_the_command_says_what_to_install():
    code = "import sys; sys.modules['transformers'] = None; import metakbqa.__main__"
    arguments = [sys.executable, "-c", code, "commonsense", "ask", "Q", "--option", "x", "y"]
    assert (
        "pip install 'metakbqa[commonsense]'"
        in subprocess.run(arguments, capture_output=True, text=True).stderr
    )


def test_pretrained_models_know_why_a_toe_breaks():
    chooser = Chooser("seqa", {"encoder": "sentence-transformers/all-MiniLM-L6-v2"})
    assert (
        chooser.ask(TOE.question, ["He fell down the stairs.", "The bread was baked."], TOE.context).choice
        == 0
    )
