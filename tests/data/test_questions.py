import io
import json
import lzma
import unicodedata
import zipfile
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import metakbqa
from metakbqa import InputError, Question, config
from metakbqa.data import cqa
from metakbqa.data.splits import Splits, cut_valid, even_order
from metakbqa.envs.problem import MAX_ENTITIES
from metakbqa.kb.labels import LabelIndex
from metakbqa.linking.audit import audit
from metakbqa.retrieval.vectors import read_vectors

ALIGNED = {
    "state": [cqa.SIMPLE, cqa.QUANTITATIVE_COUNT, cqa.VERIFICATION],
    "context_utterance": ["Who knows A ?", "How many have 2 ?", "Do B and C know A ?"],
    "context_entities": ["Q1", "", "Q1|Q2|Q3"],
    "context_relations": ["P1"] * 3,
    "context_types": ["Q9", "Q9|Q9", "Q9"],
    "context_ints": ["", "2", ""],
    "response_entities": ["Q2|Q3", "Q1", ""],
    "response_ints": ["", "4|2", ""],
    "response_bools": ["", "", "no"],
}


def read(path, split="train"):
    return [json.loads(question.line()) for question in Splits(path).read(split)]


def test_cqa_from_nested_archives(tmp_path):
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        for field, lines in ALIGNED.items():
            archive.writestr(
                f"deeper/QA_3/QA_3_{field}.txt", "\ufeff" + "".join(line + "\r\n" for line in lines)
            )
    with zipfile.ZipFile(tmp_path / "preprocessed_data_full.zip", "w") as archive:
        archive.writestr("data/Train_full.zip", inner.getvalue())
        archive.writestr("__MACOSX/data/._Train_full.zip", b"\0")
        archive.writestr("data/notes.jsonl", "not read")
    questions = read(tmp_path / "preprocessed_data_full.zip")
    assert [question["answer"] for question in questions] == [["Q2", "Q3"], 6, [False, False]]
    assert (
        questions[1] | {"id": "QA_3#1", "entities": [], "types": ["Q9", "Q9"], "numbers": [2]} == questions[1]
    )


def test_cqa_files_of_unequal_length_are_named(write, tmp_path):
    for field, lines in ALIGNED.items():
        write(
            f"QA_0/QA_0_{field}.txt",
            "".join(line + "\n" for line in lines[: 2 if field == "context_types" else 3]),
        )
    with pytest.raises(InputError, match=r"QA_0_context_types\.txt:3: this file has 2 lines"):
        read(tmp_path)


def test_dialogs_keep_the_turns_that_stand_alone(write):
    def turn(kind, description, text, **more):
        return {"question-type": kind, "description": description, "utterance": text, **more}

    turns = [
        turn(cqa.SIMPLE, "Indirect", "Who?"),
        {"all_entities": ["Q1"]},
        turn(cqa.LOGICAL, "Logical|INDIRECT", "And that?"),
        {},
        turn(cqa.QUANTITATIVE_COUNT, "Count", "How many?"),
        {"utterance": "4 cities and 2 towns"},
        turn(cqa.VERIFICATION, "Two", "Is it?", entities_in_utterance=["a", "b", "c"]),
        {"utterance": "YES and NO respectively"},
    ]
    assert [question["answer"] for question in read(write("QA_1.json", json.dumps(turns)))] == [
        ["Q1"],
        6,
        [True, False],
    ]


def test_the_official_dialogs_keep_1432_turns(data):
    questions = Splits(data / "csqa-dialogs.zip").read("valid")
    assert len(questions) == 1432
    assert all(question.answer is not None for question in questions)


def test_metaqa(write):
    assert read(write("qa.txt", "My films\nwho directed [Up, Down]\tA B|C\n\n")) == [
        {"question": "who directed Up, Down", "answer": ["A B", "C"], "entities": ["Up, Down"]}
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '\ufeff\r\n{"Question": " Où, then? ", "ANSWER": ["a", "b"], "extra": 1}\r\n\r\n'),
        ("a.json", '[{"question": "Où, then?", "answer": ["a", "b"]}]'),
        ("a.csv", '"Où, then?",a|b\n'),
        ("a.csv", '"Où, then?",a|b\n'.encode("cp1252")),
        ("a.jsonl", '{"question": "Où, then?", "answer": ["a", "b"]}'.encode("utf-16")),
        ("a.tsv.xz", lzma.compress("Où, then?\ta|b\n".encode())),
        ("a.csv", "My questions\n;\nAnswer;QUESTION\n a | b ; Où, then?\n"),
        ("a.tsv", unicodedata.normalize("NFD", "question\tanswer\tentities\nOù, then?\ta|b\t\n")),
    ],
)
def test_questions_as_people_save_them(write, name, content):
    assert read(write(name, content)) == [{"question": "Où, then?", "answer": ["a", "b"]}]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"answer": 1}', '"question" is missing'),
        ('{"question": "q", "answer": [true, "a"]}', "the answer"),
        ('{"question": "q", "numbers": ["x"]}', "'x' is neither"),
        (json.dumps({"question": "a " * 201}), "a question has at most 200 words"),
        (
            json.dumps({"question": "q", "entities": ["e"] * (MAX_ENTITIES + 1)}),
            f"a question has at most {MAX_ENTITIES} annotated entities",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_line_is_named(write, line, message):
    with pytest.raises(InputError, match=rf"a\.jsonl:2: {message}"):
        read(write("a.jsonl", '{"question": "fine"}\n' + line))


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@given(
    st.dictionaries(
        st.sampled_from(["answer", "id", "entities", "relations", "types", "numbers", "category"]), values
    )
)
def test_any_record_is_refused_or_survives_being_saved(tmp_path_factory, record):
    path = tmp_path_factory.mktemp("q") / "a.jsonl"
    path.write_text(json.dumps({"question": "q", **record}))
    try:
        first = read(path)
    except InputError as error:
        assert "a.jsonl:1" in str(error)
    else:
        path.write_text(json.dumps(first[0]))
        assert read(path) == first


def test_samples_are_even_and_cuts_lose_nothing():
    questions = [Question(f"q{n}", 1, category="rare" if n < 20 else "common") for n in range(200)]
    assert Counter(questions[at].category for at in even_order(questions, 0)[:30]) == {
        "rare": 15,
        "common": 15,
    }
    train, valid = cut_valid(questions, 0)
    assert len(valid) == 20 and set(train) | set(valid) == set(questions)


def test_unknown_ids_are_reported_and_another_kb_is_diagnosed(geography, questions, rivers, caplog):
    audit(
        LabelIndex(geography), [*questions, Question("q", ("Atlantis",), entities=("Q0",), where="a.jsonl:7")]
    )
    assert "a.jsonl:7 (Q0)" in caplog.text and "a.jsonl:7 (Atlantis)" in caplog.text
    with pytest.raises(InputError, match="about another KB"):
        audit(LabelIndex(metakbqa.open_kb(rivers)), questions)


@pytest.mark.parametrize("typed", [True, False])
def test_the_generator_is_seeded_and_covers_every_category(rivers, typed):
    rivers.write_text(
        "".join(line for line in rivers.read_text().splitlines(True) if typed or ",type," not in line)
    )
    questions = metakbqa.generate(rivers, 300, seed=1)
    assert questions == metakbqa.generate(rivers, 300, seed=1) != metakbqa.generate(rivers, 300, seed=2)
    expected = {*cqa.CATEGORIES, "Multi-hop", "Values", "Conditions", *["Groups"] * typed}
    assert {question.category for question in questions} == expected


@pytest.mark.parametrize("header", ["", "4 3\n", "My vectors\n\n"])
def test_word_vectors_with_spaces_in_a_token(write, header):
    vectors = read_vectors(
        write("v.txt", header + "The 1 0 0\r\n. . . 0 1 0\nthe 9 9 9\ncat 0 0 1 \n"), set()
    )
    assert vectors.words == ["the", ". . .", "cat"]
    np.testing.assert_allclose(vectors(["the"])[0] @ vectors(["cat"])[0], -0.5, atol=1e-6)


def test_binary_word2vec(tmp_path):
    from gensim.models import KeyedVectors

    saved = KeyedVectors(3)
    saved.add_vectors(["a", "b", "c"], np.eye(3))
    saved.save_word2vec_format(str(tmp_path / "v.bin"), binary=True)
    assert read_vectors(tmp_path / "v.bin", set()).words == ["a", "b", "c"]


def test_settings(write):
    recipe = write("r.yaml", "\ufeffTrain:\r\n  LR: 1e-4\r\ndata:\r\nmeta.steps: 3\r\n")
    settings = config.resolve(
        config.Settings(), recipe, config.assignments(["meta.steps=4", "data.pool_size=null"])
    )
    assert (settings.train.lr, settings.meta.steps, settings.data.pool_size) == (1e-4, 4, None)
    paper = config.resolve(config.Settings(), "paper", None)
    assert (
        paper.data.train_share,
        paper.retriever.neighbours,
        paper.train.samples,
        paper.retriever.threshold,
        paper.retriever.overlap_bonus,
    ) == (0.01, 5, 5, 0.85, 0)
    assert config.resolve(config.Settings(), "cqa.yaml", None).data.train_size


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("data.train_sise=3", "did you mean 'data.train_size'"),
        ("train_size=3", "did you mean 'data.train_size'"),
        ("seed=x", "seed='x'"),
        ("meta.algorithm=sgd", "meta.algorithm"),
        ("train.batch=0", ">= 1"),
        ("seed", "KEY=VALUE"),
        ("seed=!!python/object:os.system x", "not valid YAML"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(InputError, match=message):
        config.override(config.Settings(), config.assignments([assignment]))


@pytest.mark.parametrize(
    "names",
    [
        ("1-hop/vanilla/qa_train.txt", "1-hop/vanilla/qa_dev.txt", "1-hop/vanilla/qa_test.txt"),
        ("myTrain.txt", "my-val.txt", "MY TEST SET.txt"),
        ("training data/a.txt", "training data/validation.txt", "training data/test2.txt"),
        ("latest/train.txt", "latest/valid.txt", "latest/test.txt"),
    ],
)
def test_a_split_s_name_may_be_any_word_of_a_name(write, tmp_path, names):
    for at, name in enumerate(names):
        write(name, f"question {at}\tanswer\n")
    assert [[q["question"] for q in read(tmp_path, split)] for split in ("train", "valid", "test")] == [
        [f"question {at}"] for at in range(3)
    ]


def test_a_name_with_two_splits_is_refused(write, tmp_path):
    write("train_test.txt", "q\ta\n")
    with pytest.raises(InputError, match="could be the train or the test split"):
        Splits(tmp_path)


def test_skipped_turns_are_counted_by_reason(write, caplog):
    simple = {"question-type": cqa.SIMPLE, "utterance": "Who?"}
    turns = [simple, {"all_entities": ["Q1"]}, simple, {}, {"question-type": "Clarification"}, {}, simple]
    assert len(read(write("QA_1.json", json.dumps(turns)))) == 1
    assert "skipped 3 turns: 2 without an answer, 1 of other categories" in caplog.text


def test_binary_word2vec_with_a_cut_token(write):
    rows = [
        token + b" " + row.tobytes()
        for token, row in zip([b"a", b"caf\xc3", b"b"], np.eye(3, dtype="f4"), strict=True)
    ]
    assert read_vectors(write("v.bin", b"3 3\n" + b"\n".join(rows)), set()).words == ["a", "caf\ufffd", "b"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("qa.txt", "who directed [Up];Pete\nWho?;Al\n", "put a tab between"),
        ("qa.txt", "Pete\twho directed [Up]\n", "the question comes first"),
        ("qa.csv", "answer\nPete\n", "no column named question"),
    ],
)
def test_an_answer_is_never_read_as_a_question(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))
