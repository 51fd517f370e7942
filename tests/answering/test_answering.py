import json
import subprocess
import sys
from random import Random

import msgspec
import pytest

import metakbqa
from metakbqa import Question
from metakbqa.answering.calibration import Judged, fit_calibration
from metakbqa.data.english import constants, lemma, plural
from metakbqa.training import fitting


def test_a_report_on_generated_questions_says_so(run):
    assert run.report.micro_f1 > 70 and run.report.generated
    assert repr(run.report).startswith("These questions were generated")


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
def test_plain_questions(base, run, question, answer):
    for found in (base.ask(question), run.ask(question)):
        assert (found.labels or found.answer) == answer


def test_the_base_model_answers_on_a_database_with_rows(cli, shop):
    question = "What are the names and prices of the 2 most expensive products?"
    record = json.loads(cli("ask", "--kb", shop, question, "--json")[1])
    assert record["rows"] == [["Desk", 240.5], ["=Chair", 80]] and record["columns"] == ["name", "price"]
    assert cli("ask", "--kb", shop, question, "--format", "csv")[1] == "name,price\nDesk,240.5\n'=Chair,80\n"
    frame = metakbqa.load(kb=shop).ask("How many orders does each customer have?").frame()
    assert dict(frame.values.tolist()) == {"Ada Byron": 3, "Bo Chen": 1}


def test_evaluation_counts_right_wrong_and_declined_apart(cli, write):
    records = [
        {"question": "What is the capital of Peru?", "answer": [["Lima"]]},
        {"question": "What is the capital of Chile?", "program": "Select(Chile, capital, *)"},
        {"question": "What is the capital of Kenya?", "answer": ["Lima"]},
        {"question": "Who is the president of Peru?", "answer": ["Lima"]},
        {"question": "What is the capital of Narnia?", "answer": None},
        {"question": "What is the capital of Japan?", "answer": None},
    ]
    path = write("q.jsonl", "\n".join(map(json.dumps, records)))
    names = ("right", "wrong", "declined", "unanswerable", "bluffed", "accuracy")
    default, guessed = (
        json.loads(cli("evaluate", "--data", path, "--json", *more)[1]) for more in ([], ["--guess"])
    )
    assert [default[name] for name in names] == [2, 1, 1, 2, 1, 50]
    assert (guessed["declined"], guessed["bluffed"]) == (0, 2)


def test_a_name_that_fits_several_entities_lists_them(base):
    fits = base.ask("What is the population of Singapore?", guess=True).namesakes["Singapore"]
    assert sorted(text.rpartition(", ")[2] for text in fits) == ["city)", "country)"]


def test_values_without_an_order_are_declined_and_not_bluffed(write):
    rows = "".join(
        f"{name},type,parcel\n{name},weight,{weight}\n{name},price,3\n"
        for name, weight in (("Ab", "2"), ("Cd", "9"), ("Ef", "heavy"))
    )
    answer = metakbqa.load(kb=write("a.csv", "subject,relation,object\n" + rows)).ask(
        "Which parcel has the highest weight?"
    )
    assert answer.answer is None and "mixed" in answer.reason


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What is the capital of Narnia?", "no entity named 'Narnia'"),
        ("Who is the president of Peru?", "'president'"),
        ("???", "not sure"),
    ],
)
def test_it_says_why_it_cannot_answer(run, cli, question, reason):
    for options in ([], ["--run", run.path]):
        status, out, _ = cli("ask", *options, question, "--json")
        record = json.loads(out)
        assert status == 0 and record["answer"] is record["rows"] is None and reason in record["reason"]
        assert record["reading"].startswith("Take")
    assert json.loads(cli("ask", question, "--json", "--guess")[1])["program"]
    assert cli("ask", question, "--format", "csv")[:2] == (1, "")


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
        return [(answer.answer, answer.confidence or 0) for answer in run.predict(batch)]

    questions = questions[:30]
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
    expected = [(answer, pytest.approx(confidence, abs=0.05)) for answer, confidence in expected]
    assert predicted(shuffled) == expected
    assert (
        predicted(
            [msgspec.structs.replace(q, answer=3, category="other", ordered=True) for q in questions[::-1]]
        )
        == expected[::-1]
    )
    assert [predicted([question])[0] for question in questions[:8]] == expected[:8]


def test_evaluation_never_retrieves_a_copy_but_prediction_may(run):
    question = run.pool.question(0)
    supports = [
        next(run.answerer.attempts([question], run.pool, False, copies)).support for copies in (False, True)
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
    assert [answer.labels for answer in answers[:3]] == [["Lima"]] * 3
    assert len(answers) == 5 and all(answer.labels != ["Lima"] for answer in answers[3:])


def test_pool_add_teaches_a_new_wording_without_retraining(own_run, write, cli):
    weights = (own_run / "programmer.safetensors").read_bytes()
    assert metakbqa.load(own_run).ask("What is the wampum of Japan?").answer is None
    taught = write("taught.csv", "question,answer\nWhat is the wampum of Peru?,Peruvian Sol\n")
    assert cli("pool", "add", own_run, "--data", taught)[0] == 0
    assert metakbqa.load(own_run).ask("What is the wampum of Japan?").labels == ["Japanese Yen"]
    assert (own_run / "programmer.safetensors").read_bytes() == weights


def test_teaching_corrects_an_annotated_wording(own_run):
    run, interpreter = metakbqa.load(own_run), metakbqa.Interpreter()

    def question(a, b, answer=None):
        return Question(
            f"Which countries border {a} nix {b}?", answer, None, (a, b), ("borders",), ("country",), ()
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
    status, out, _ = cli(
        "evaluate",
        run.path,
        "--json",
        "--link",
        "--set",
        "decode.confidence=0.99",
        "--errors",
        tmp_path / "misses.jsonl",
    )
    misses = [json.loads(line) for line in (tmp_path / "misses.jsonl").read_text().splitlines()]
    assert status == 0 and {"macro_f1", "micro_f1", "categories"} <= json.loads(out).keys()
    assert any(miss["runners_up"] for miss in misses)
    assert any(miss["support"] for miss in misses)
    assert all(miss["f1"] < 1 and {"program", "gold", "predicted"} <= miss.keys() for miss in misses)


def test_a_few_unlucky_valid_questions_do_not_make_it_decline_everything(base):
    asked = [Question(f"What is the capital of {name}?") for name in ("Peru", "Mali", "Cuba", "Chad") * 5]
    attempts, prior = list(base.answerer.attempts(asked)), base.answerer.calibration
    judged = [Judged(a, [at % 2 == 0] * len(a.readings)) for at, a in enumerate(attempts)]
    fitted = fit_calibration(judged, prior, fitting.PRIOR_STRENGTH, fitting.PRIOR_QUESTIONS)
    assert (
        base.settings.decode.confidence < fitted.chance(attempts[0].signs) < prior.chance(attempts[0].signs)
    )


def test_the_linker_offers_rivals_and_finds_a_relation_by_its_label(linker):
    problem = linker.ground(Question("which official languages do nations next to singapore have"))
    assert {linker.kb.id(entity.value).split(":")[0] for entity in problem.entities} == {
        "country",
        "geonames",
    }
    mentions = {linker.kb.label(linker.kb.relation_node(r.value)): r[1:3] for r in problem.relations}
    assert mentions["official language"] == (1, 3) and mentions["area"] == (0, 0)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("after March 4th, 2021", "2021-03-04"),
        ("on the 4th of Mar 2021", "2021-03-04"),
        ("in September 2021", "2021-09"),
        ("on 31/12/1999", "1999-12-31"),
        ("at 4 pm", 16),
        ("the second largest", 2),
        ("named 'Big Joe'", "Big Joe"),
        ("with the code AB-12", "AB-12"),
    ],
)
def test_constants_are_offered_as_people_write_them(linker, text, value):
    assert value in [constant.value for constant in linker.ground(Question(text)).constants]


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
    "noun", ["city", "movie", "church", "class", "campus", "house", "day", "body of water"]
)
def test_plurals_link_back(noun):
    assert list(map(lemma, plural(noun).split())) == noun.split()
