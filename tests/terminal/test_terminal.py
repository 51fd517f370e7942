import json
import shutil
import subprocess
import sys

import pytest
from prompt_toolkit.document import Document

import metakbqa
from metakbqa.terminal.repl import Completions
from metakbqa.terminal.session import Session


@pytest.fixture
def unchanged(cli):
    def refusal(path, *arguments):
        before, (status, _, err) = path.read_bytes(), cli(*arguments)
        assert status == 1 and path.read_bytes() == before
        return err

    return refusal


def test_run_prints_results_in_order_and_names_a_bad_line(cli, rivers, write):
    programs = write("p.txt", "\ufeffAll(city)\r\n\r\nAll(cty)\r\n All(river) Count \r\n")
    status, out, err = cli("run", "--kb", rivers, "--file", programs, "--json")
    assert [json.loads(line)["answer"] for line in out.splitlines()] == [["Wuhan"], None, 5]
    assert status == 1 and "p.txt:3: column 5" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--kb", "missing.ttl", "All(*)"], "missing.ttl"),
        (["run", "Select(Pero, capital, *)"], "'Pero'"),
        (["train", "--data", "missing.jsonl"], "missing.jsonl"),
        (["train", "--set", "sead=1"], "'seed'"),
        (["train", "--config", "missing.yaml"], "missing.yaml"),
        (["evaluate", "missing"], "missing"),
        (["ask", "--run", "missing", "x" * 3000], "at most"),
        (["kb", "export", "--out", "a.png"], "a.png"),
    ],
)
def test_bad_input_gets_one_line(cli, geography, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert not list(tmp_path.iterdir())


def test_predict_writes_a_line_a_question_and_spares_its_input(cli, run, write, tmp_path):
    questions = write(
        "q.jsonl",
        '{"id": "a", "question": "What is the capital of Peru?"}\n{"question": "Who rules Narnia?"}\n',
    )
    assert cli("predict", run.path, "--data", questions, "--out", tmp_path / "out.jsonl")[0] == 0
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert (
        first["id"] == "a"
        and first["program"].count("country:PE") == 1
        and (first["labels"], first["rows"]) == (["Lima"], [["Lima"]])
        and 0.5 < first["confidence"] <= 1
    )
    assert second["answer"] is None and second["reason"]
    assert cli("predict", run.path, "--data", questions, "--out", questions)[0] == 1


def test_labels_cannot_steer_the_terminal(cli, repl, write):
    path = write("a.nt", '<http://a/s> <http://a/p> "\\u001b[2J[bold]\\u009b\\nx" .\n')
    outputs = [cli("run", "--kb", path, "Select(s, p, *)", *flag)[1] for flag in ([], ["--json"])] + [
        repl(":about s\n", "--kb", path)[1]
    ]
    assert all("[bold]" in out and "\x1b" not in out and "\x9b" not in out for out in outputs)
    assert json.loads(outputs[1])["answer"] == ["\x1b[2J[bold]\x9b\nx"]


@pytest.mark.parametrize(
    "arguments", [["--help"], ["--version"], ["run", "Select(Peru, capital, *)"], ["kb", "info"]]
)
def test_quick_commands_import_no_heavy_library(geography, arguments):
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "metakbqa", *arguments],
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    assert not {"torch", "pyarrow", "gymnasium"} & {
        line.split("|")[-1].strip() for line in imports.splitlines()
    }


def test_the_repl_keeps_its_state_through_errors_and_undo(repl, rivers):
    lines = "Select(China, flow, river)\nInter(Indya, flow, river)\nInter(India, flow, river)\nCount\n"
    lines += ":undo\n:undo\nCount\n:find ya\n:about Han\n:sparql\n:help Sum\n"
    status, out, err = repl(lines, "--kb", rivers)
    results = [line.partition(" => ")[2] for line in out.splitlines()[:6]]
    assert results == [
        "Brahmaputra, Indus, Yangtze",
        "Brahmaputra, Indus",
        "2",
        "Brahmaputra, Indus",
        "Brahmaputra, Indus, Yangtze",
        "3",
    ]
    assert (
        "Yangtze (Yangtze, river)" in out and "  flow: Wuhan" in out and "COUNT(" in out and "Sum(p)" in out
    )
    assert status == 1 and "  Inter(Indya, flow, river)\n        ^^^^^\n" in err


def test_the_repl_cuts_long_results_and_learns(repl, run, tmp_path):
    lines = "All(continent)\nAll(country)\n"
    lines += "What is the wampum of Peru?\n:teach Peruvian Sol\nWhat is the wampum of Chile?\n"
    status, out, _ = repl(lines, "--run", shutil.copytree(run.path, tmp_path / "run"))
    assert status == 0 and "(250 in all)" in out and "No answer" in out and "Answer      Chilean Peso" in out


@pytest.mark.parametrize(
    ("typed", "offer"),
    [
        ("sel", "Select("),
        (":un", ":undo"),
        ("Select(united ki", "United Kingdom"),
        ("Select(Peru, -off", "official language"),
        ("All(country) Follow(capital, ci", "city"),
        ("All(country) Show(capital / pop", "population"),
        ("All(country) Sort(area, de", "descending"),
        ("Where is Nair", "Nairobi"),
    ],
)
def test_completion(geography, typed, offer):
    interpreter = metakbqa.Interpreter(geography)
    completer = Completions(interpreter.syntax, Session(interpreter, None).commands)
    assert offer in [completion.text for completion in completer.get_completions(Document(typed), None)]


def test_no_output_replaces_an_input(cli, unchanged, own_run, rivers, write):
    questions = write("data/test.jsonl", '{"question": "What is the capital of Peru?", "answer": ["Lima"]}\n')
    graph, common = write("graphs/a.ttl", "<a:a> <a:b> <a:c> ."), ["--data", questions.parent, "--overwrite"]
    link = rivers.with_name("link.csv")
    link.symlink_to(rivers)
    for target in (rivers, link, questions, own_run / "run.json", own_run / "data" / "test.jsonl"):
        for command, flag in (("predict", "--out"), ("evaluate", "--errors")):
            assert "input" in unchanged(target, command, own_run, "--kb", rivers, *common, flag, target)
    for source in (graph, graph.parent):
        assert "input" in unchanged(graph, "kb", "export", source, "--out", graph, "--overwrite")


def test_only_earlier_predictions_are_replaced_unasked(cli, unchanged, run, write):
    questions = write("q.jsonl", '{"question": "What is the capital of Peru?", "answer": ["Cusco"]}\n')
    for command in (
        ["predict", run.path, "--data", questions, "--out"],
        ["evaluate", run.path, "--data", questions, "--errors"],
        ["kb", "export", "--out"],
        ["commonsense", "predict", "--data", questions, "--out"],
    ):
        mine = write("mine.ttl", '{"id": 1, "question": "q", "answer": 1, "program": "All(*) Count"}\n')
        assert "--overwrite" in unchanged(mine, *command, mine)
        if command[0] != "commonsense":
            assert cli(*command, mine, "--overwrite")[0] == 0
            assert cli(*command, mine)[0] == (command[0] != "predict")


def test_several_columns_are_aligned_and_stay_text_in_a_spreadsheet(cli, shop):
    program = "All(products) Sort(price, descending) Show(name) Show(price)"
    assert (
        cli("run", "--kb", shop, program)[1] == "name    price\nDesk    240.5\n=Chair     80\nLamp       19\n"
    )
    assert (
        cli("run", "--kb", shop, program, "--format", "csv")[1]
        == "name,price\nDesk,240.5\n'=Chair,80\nLamp,19\n"
    )
    record = json.loads(cli("run", "--kb", shop, "All(orders) Group(customer) Per(*, count)", "--json")[1])
    assert record["answer"] == [["customers/1", 3], ["customers/2", 1]]
    assert record["rows"] == [["Ada Byron", 3], ["Bo Chen", 1]] and record["columns"] == ["customer", "count"]


def test_the_repl_asks_the_base_model_and_keeps_a_stack(repl, shop):
    lines = (
        "All(products)\nAll(products) Average(price)\nMatch(price, >)\nWhich customers live in York?\nCount\n"
    )
    status, out, _ = repl(lines, "--kb", shop)
    assert status == 0 and "Match(price, >) => Desk" in out and "Answer      Bo Chen" in out
    assert out.endswith("Count() => 1\n")
