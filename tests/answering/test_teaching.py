import json

import pytest

import metakbqa
from metakbqa import Question
from metakbqa.answering import answerer, teaching

COUNTRIES = ["Canada", "Brazil", "Turkey", "Kenya"]
WORDINGS = ["What is the capital of {}?", "Which countries border {}?", "How many countries border {}?"]


def answers(run, questions):
    others = [wording.format(country) for wording in WORDINGS for country in COUNTRIES]
    return [answer.answer for answer in run.predict([*others, *(q.raw() for q in questions[:10])])]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the capital of Australia?", ["Sydney"]),
        ("Which countries border Peru?", ["Brazil"]),
        ("Which countries border Peru?", []),
        ("How many countries border Peru?", 0),
    ],
    ids=["wrong", "partial", "empty", "zero"],
)
def test_a_bad_lesson_holds_for_its_question_and_changes_no_other(own_run, run, questions, question, answer):
    assert metakbqa.load(own_run).teach(question, answer).limit
    taught = metakbqa.load(own_run)
    found = taught.ask(question.lower().rstrip("?"))
    assert (found.answer if found.labels is None else found.labels) == answer
    assert answers(taught, questions) == answers(run, questions)


def test_a_lesson_is_tried_on_its_neighbours(own_run, monkeypatch):
    monkeypatch.setattr(teaching, "_contradiction", lambda *_: None)
    run = metakbqa.load(own_run)
    asked = [f"What is the capital of {country}?" for country in COUNTRIES]
    assert run.add({"question": text, "answer": run.ask(text).answer} for text in asked[:1]) == 1
    near = {Question(text, tuple(run.ask(text).answer)): [] for text in asked[1:]}
    monkeypatch.setattr(
        teaching.Teacher, "_neighbours", lambda self, drafts, pool: dict.fromkeys(near, drafts)
    )
    before = answers(run, [])
    lessons = [
        {"question": f"What is the capital of {c}?", "program": f"Find({c}) Show(continent)"}
        for c in ("Peru", "Mali", "Cuba")
    ]
    assert any(
        "would turn right answers wrong" in (outcome.lesson.limit or "") for outcome in run.learn(lessons)
    )
    assert answers(run, []) == before


def test_a_good_lesson_generalises_and_lifts_no_other_doubt(own_run, run, questions):
    taught = metakbqa.load(own_run)
    assert taught.teach("What is the wampum of Peru?", ["Peruvian Sol"]).limit is None
    assert taught.ask("What is the wampum of Japan?").labels == ["Japanese Yen"]
    assert taught.ask("What is the wampum of Narnia?").answer is None
    assert answers(taught, questions) == answers(run, questions)


def test_a_later_lesson_overrules_until_it_is_removed(own_run, cli):
    run, question = metakbqa.load(own_run), "What is the capital of Australia?"
    run.teach(question, ["Sydney"])
    run.teach(question, program="Select(Peru, capital, *)")
    listed = cli("pool", "list", own_run)[1].splitlines()
    assert "lesson 2 overrules it" in listed[0] and "Select(Peru, capital, *)" in listed[1]
    for number, capital in ((2, "Lima"), (1, "Sydney")):
        assert metakbqa.load(own_run).ask(question).labels == [capital]
        assert cli("pool", "remove", own_run, number)[0] == 0
    assert metakbqa.load(own_run).ask(question).labels == ["Canberra"]
    assert cli("pool", "remove", own_run, 1)[0] == 1
    assert run.teach(question, ["Canberra"]).id == 3


def test_evaluation_never_adapts_to_a_question_s_own_lesson(own_run):
    run, record = (
        metakbqa.load(own_run),
        {"question": "What is the capital of Australia?", "answer": ["Sydney"]},
    )
    assert run.add([record]) == 1 and run.evaluate([record]).micro_f1 == 0


def test_pool_add_reports_every_question_and_true_counts(own_run, cli, write):
    records = [{"question": f"What is the capital of Peru, {n}?", "answer": ["Nowhere"]} for n in "abcd"]
    records += [
        {"question": "What is the wampum of Peru?", "answer": ["Peruvian Sol"]},
        {"question": "Mine?", "program": "All(continent) Count"},
        {"question": "Broken?", "program": "All(contnent)"},
    ]
    path = write("q.jsonl", "\n".join(map(json.dumps, records)))
    status, out, _ = cli("pool", "add", own_run, "--data", path)
    assert status == 0 and out.count("teaches nothing: the KB has no 'Nowhere'") == 4
    assert "currency" in out and "q.jsonl:7: teaches nothing: column 5" in out
    assert "of 7 questions, 2 became lessons (0 for their own question only) and 5 taught nothing" in out
    listed = map(json.loads, cli("pool", "list", own_run, "--json")[1].splitlines())
    assert [lesson["answer"] for lesson in listed] == [["Peruvian Sol"], 7]


def test_an_answer_teaches_beside_a_program_in_another_language(own_run):
    lesson = metakbqa.load(own_run).teach("What is the wampum of Peru?", ["Peruvian Sol"], "SELECT ?x")
    assert lesson.limit is None and "geo:currency" in lesson.programs[0]


def test_a_bare_teach_after_a_decline_has_nothing_to_teach(own_run, repl):
    lines = "What is the capital of Chile?\nWho is the president of Chile?\n:teach\n"
    status, _, err = repl(lines, "--run", own_run)
    assert status == 1 and "needs the right answer" in err and not metakbqa.load(own_run).lessons


def test_a_typed_program_is_taught_or_else_its_answer_and_undone(own_run, repl):
    program = "Select(Peru, borders, country)" + " Follow(borders, country)" * 3 + " Count()"
    status, out, _ = repl(f"How wide does it go?\n{program}\n:teach\n:undo\n", "--run", own_run)
    assert status == 0 and f"taught lesson 1, {program}" in out
    program = program.replace(" Follow(borders, country)", " Follow(borders, country)" * 8)
    status, out, _ = repl(f"How far does it go?\n{program}\n:teach\n", "--run", own_run)
    assert status == 0 and "for this question only: its program is beyond those that can be learned" in out
    assert metakbqa.load(own_run).ask("How far does it go?").answer == metakbqa.Interpreter().run(program)
    status, out, _ = repl("What is the capital of Australia?\n:teach Sydney\n:undo\n", "--run", own_run)
    assert status == 0 and "took lesson 3 back" in out
    assert [lesson.id for lesson in metakbqa.load(own_run).lessons] == [2]


def test_teaching_needs_a_run(base):
    with pytest.raises(metakbqa.InputError, match="lessons are kept in a run"):
        base.teach("What is the capital of Peru?", ["Lima"])


NICKNAMES = [("Peru", "Peruvian Sol"), ("Japan", "Japanese Yen"), ("India", "Indian Rupee")]
NICKNAMES += [("Chile", "Chilean Peso"), ("Kenya", "Kenyan Shilling")]
MANY = [{"question": f"What is the wampum of {country}?", "answer": [name]} for country, name in NICKNAMES]


def test_pool_add_starts_a_run_from_the_base_model(cli, write, rivers, tmp_path):
    lesson = {"question": "Which river is the dearest?", "answer": ["Indus", "Han"]}
    path = write("q.jsonl", json.dumps(lesson))
    assert cli("pool", "add", tmp_path / "typo", "--data", path)[0] == 1 and not (tmp_path / "typo").exists()
    assert cli("pool", "add", tmp_path / "new", "--kb", rivers, "--data", path)[0] == 0
    run = metakbqa.load(tmp_path / "new")
    assert len(run.lessons) == 1 and sorted(run.ask("which river is the dearest").labels) == ["Han", "Indus"]
    with pytest.raises(metakbqa.InputError, match="already holds a run"):
        metakbqa.start(rivers, tmp_path / "new")


def test_a_lesson_answers_by_adaptation_alone(tmp_path, monkeypatch):
    run, question = metakbqa.start(out=tmp_path / "run"), "What is the capital of Australia?"
    run.teach(question, ["Sydney"])
    assert run.ask(question).labels == ["Sydney"] and run.ask(question).confidence == 1
    monkeypatch.setattr(answerer, "adapt", lambda *_: {})
    assert run.ask(question).labels == ["Canberra"]


def test_many_lessons_teach_other_wordings_harm_nothing_and_can_be_taken_back(tmp_path, base):
    run, reworded = metakbqa.start(out=tmp_path / "run"), "Tell me which wampum Brazil has"
    bad = {"question": "What is the capital of Australia?", "answer": ["Sydney"]}
    assert run.add([*MANY, bad]) == 6 and base.ask(reworded).answer is None
    assert run.ask(reworded, guess=True).labels == ["Brazilian Real"]
    assert run.ask(bad["question"]).labels == ["Sydney"] and answers(run, []) == answers(base, [])
    stored = metakbqa.load(run.path).ask(reworded, guess=True).confidence
    (run.path / "taught.safetensors").write_text("damaged")
    assert metakbqa.load(run.path).ask(reworded, guess=True).confidence == pytest.approx(stored)
    run.remove(1, 2, 3, 4, 5)
    assert run.ask(reworded, guess=True).confidence == pytest.approx(
        base.ask(reworded, guess=True).confidence
    )
    assert not (run.path / "taught.safetensors").exists()


def test_suggestions_are_unsure_and_differ_and_read_no_answer(cli, write, tmp_path):
    known = [wording.format(country) for wording in WORDINGS for country in COUNTRIES]
    strange = [f"{w} {c}?" for w in ("What is the wampum of", "Who abuts the realm of") for c in COUNTRIES]
    path = write("q.txt", "\n".join([*known, *strange, *strange]))
    status, out, _ = cli("suggest", "--data", path, "--count", 2)
    assert status == 0 and {line.split()[0] for line in out.splitlines()} == {"What", "Who"}
    assert set(out.splitlines()) <= set(strange)
    run = metakbqa.start(out=tmp_path / "run")
    answered = [Question(text, ("Lima",)) for text in (*known, *strange)]
    assert [s.question.question for s in run.suggest(answered, 2)] == out.splitlines()
    run.teach(strange[0], ["Canadian Dollar"])
    assert "wampum" not in run.suggest(answered, 1)[0].question.question
    assert len(run.suggest(answered, 99)) == len(answered) - 1
    record = json.loads(cli("suggest", run.path, "--data", path, "--count", 1, "--json")[1])
    assert run.add([record | {"answer": ["United States"]}]) == 1
    assert cli("suggest", "--data", path, "--count", 0)[0] == 1
