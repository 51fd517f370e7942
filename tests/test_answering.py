import json
import subprocess
import sys
from random import Random

import msgspec
import pytest

import metakbqa
from metakbqa import Question
from metakbqa.envs.problem import CONFIDENT
from metakbqa.linking.english import constants, numberless, plural


def test_a_small_run_learns(run):
    assert run.report.micro_f1 > 80
    assert run.report.sure_and_right >= 0.85 * run.report.sure > 0


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the capital of Peru?", ["Lima"]),
        ("what is the capital of ARGENTINIA", ["Buenos Aires"]),
        ("What is the capitol of the UK?", ["London"]),
        ("Which country is Sao Paulo in?", ["Brazil"]),
        ("What is the currency of Singapore?", ["Singapore Dollar"]),
        ("How many countries border both Spain and Brazil?", 0),
        ("Does Spain border Portugal?", [True]),
    ],
)
def test_plain_questions(run, question, answer):
    found = run.ask(question)
    assert (found.labels or found.answer) == answer


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What is the capital of Narnia?", "no entity named 'Narnia'"),
        ("Who is the president of Peru?", "'president'"),
        ("???", "no entity"),
    ],
)
def test_it_says_why_it_cannot_answer(run, cli, question, reason):
    status, out, _ = cli("ask", "--run", run.path, question, "--json")
    assert status == 0 and json.loads(out)["answer"] is None and reason in json.loads(out)["reason"]


def test_an_answer_shows_its_work(run):
    answer = run.ask("What is the capital of Peru?")
    assert answer.triples == [("Peru", "capital", "Lima")]
    assert metakbqa.Interpreter(run.kb).run(answer.program) == answer.answer
    assert {"Answer", "Confidence", "Linked", "Program", "Steps", "Triples", "Support"} <= set(
        repr(answer).split()
    )
    assert "<script>" not in run.ask("<script>alert(1)</script> capital of Peru")._repr_html_()


def test_a_prediction_depends_on_nothing_but_the_question(run, questions):
    def predicted(batch):
        return [
            (answer.answer, answer.program, round(answer.confidence or 0, 2)) for answer in run.predict(batch)
        ]

    random, expected = Random(0), predicted(questions)
    shuffled = [
        msgspec.structs.replace(
            q,
            answer=None,
            category=None,
            **{
                name: tuple(random.sample(getattr(q, name), len(getattr(q, name))))
                for name in ("entities", "relations", "types")
            },
        )
        for q in questions
    ]
    assert predicted(shuffled) == expected
    assert (
        predicted([msgspec.structs.replace(q, answer=3, category="other") for q in questions[::-1]])
        == expected[::-1]
    )
    assert [predicted([question])[0] for question in questions[:25]] == expected[:25]


def test_evaluation_never_retrieves_a_copy_but_prediction_may(run):
    question = run.pool.question(0)
    supports = [
        next(run.answerer.attempts([question], True, False, copies)).support for copies in (False, True)
    ]
    assert 0 not in supports[0] and 0 in supports[1]


def test_noisy_annotations_are_survived(run):
    records = [
        {"entities": ["country:PE"], "relations": ["geo:capital"], "types": []},
        {"entities": ["country:PE", "country:JP"], "relations": ["geo:capital"], "types": ["geo:City"]},
        {
            "entities": ["country:PE"],
            "relations": ["geo:capital", "geo:currency"],
            "types": ["geo:City", "nonsense"],
        },
        {"entities": ["nowhere"], "relations": ["nothing"], "types": []},
        {"entities": [], "relations": [], "types": []},
    ]
    answers = list(run.predict({"question": "What is the capital of Peru?", **record} for record in records))
    assert [answer.labels for answer in answers] == [["Lima"]] * 3 + [[], None]


def test_pool_add_teaches_a_new_wording_without_retraining(own_run, write, cli):
    weights = (own_run / "weights" / "manifest.json").read_bytes()
    assert metakbqa.load(own_run).ask("What dosh do they spend in Japan?").answer is None
    taught = write("taught.csv", "question,answer\nWhat dosh do they spend in Peru?,Peruvian Sol\n")
    assert cli("pool", "add", own_run, "--data", taught)[0] == 0
    assert metakbqa.load(own_run).ask("What dosh do they spend in Japan?").labels == ["Japanese Yen"]
    assert (own_run / "weights" / "manifest.json").read_bytes() == weights


def test_teaching_corrects_an_annotated_wording(own_run):
    run, interpreter = metakbqa.load(own_run), metakbqa.Interpreter()

    def question(a, b, answer=None):
        return Question(
            f"Which countries border {a} sans {b}?", answer, None, (a, b), ("borders",), ("country",), ()
        )

    def without(a, b):
        return interpreter.run(f"Select({a}, borders, *) Diff({b}, borders, *)")

    assert next(run.predict([question("Peru", "Chile")])).answer != without("Peru", "Chile")
    assert (
        run.add([question(a, b, tuple(without(a, b))) for a, b in (("France", "Germany"), ("Mali", "Niger"))])
        == 2
    )
    assert next(run.predict([question("Peru", "Chile")])).answer == without("Peru", "Chile")


def test_two_processes_add_to_one_pool(own_run, write):
    before = len(metakbqa.load(own_run).pool)
    files = [
        write(f"{name}.csv", f"What is the capital of {name}?,{capital}\n")
        for name, capital in (("Peru", "Lima"), ("Kenya", "Nairobi"))
    ]
    processes = [
        subprocess.Popen([sys.executable, "-m", "metakbqa", "pool", "add", own_run, "--data", file])
        for file in files
    ]
    assert [process.wait() for process in processes] == [0, 0]
    pool = metakbqa.load(own_run).pool
    assert len(pool) == before + 2 and {pool.question(at).answer for at in (0, 1)} == {
        ("Lima",),
        ("Nairobi",),
    }


def test_misses_are_written_with_their_alternatives(run, cli, tmp_path):
    status, out, _ = cli("evaluate", run.path, "--json", "--link", "--errors", tmp_path / "misses.jsonl")
    misses = [json.loads(line) for line in (tmp_path / "misses.jsonl").read_text().splitlines()]
    assert status == 0 and {"macro_f1", "micro_f1", "categories"} <= json.loads(out).keys()
    assert any(miss["runners_up"] for miss in misses)
    assert all(
        miss["f1"] < 1 and miss["support"] and {"program", "gold", "predicted"} <= miss.keys()
        for miss in misses
    )


def test_the_linker_offers_rivals_and_finds_a_relation_by_its_label(linker):
    problem = linker.ground(Question("which official languages do nations next to singapore have"))
    assert {linker.kb.id(entity.value).split(":")[0] for entity in problem.entities} == {
        "country",
        "geonames",
    }
    assert {
        linker.kb.label(linker.kb.relation_node(r.value)) for r in problem.relations if r.score > CONFIDENT
    } >= {"official language", "borders"}
    assert problem.words.count("<t>") == 2


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("over 1,500,000 people", 1.5e6),
        ("twenty-one", 21),
        ("2.5 million", 2.5e6),
        ("half a million", 5e5),
        ("two hundred and six", 206),
        ("below -40", -40),
        ("on 1999-12-31", "1999-12-31"),
    ],
)
def test_numbers(text, number):
    assert [value for _, _, value in constants(text)] == [number]


@pytest.mark.parametrize(
    "noun", ["city", "person", "movie", "church", "class", "campus", "house", "day", "body of water"]
)
def test_plurals_link_back(noun):
    assert list(map(numberless, plural(noun).split())) == list(map(numberless, noun.split()))
