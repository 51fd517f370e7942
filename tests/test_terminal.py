import hashlib
import io
import json
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prompt_toolkit.document import Document

import metakbqa
from metakbqa.terminal.repl import Completions
from metakbqa.terminal.session import Session


@pytest.fixture
def repl(cli, monkeypatch):
    def repl(text, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("repl", *options)

    return repl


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
        and first["program"].startswith("Select(country:PE")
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
        "Yangtze (Yangtze, river)" in out
        and "  flow: Wuhan" in out
        and "SELECT (COUNT" in out
        and "Sum(a)" in out
    )
    assert status == 1 and "  Inter(Indya, flow, river)\n        ^^^^^\n" in err


def test_the_repl_cuts_long_results_and_learns(repl, run, tmp_path):
    lines = "All(continent)\nAll(country)\n"
    lines += "What dosh is there in Peru?\n:teach Peruvian Sol\nWhat dosh is there in Chile?\n"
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
        ("Where is Nair", "Nairobi"),
    ],
)
def test_completion(geography, typed, offer):
    interpreter = metakbqa.Interpreter(geography)
    completer = Completions(interpreter.syntax, Session(interpreter).commands)
    assert offer in [completion.text for completion in completer.get_completions(Document(typed), None)]


@pytest.fixture
def mirror():
    """A loopback server that breaks off each file's first transfer."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.json", bytes(range(256)) * 2000)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            listing = {
                "files": [
                    {"key": "CSQA_v9.zip", "checksum": "md5:" + hashlib.md5(content.getvalue()).hexdigest()}
                ]
            }
            body = json.dumps(listing).encode() if "/api/" in self.path else server.served[start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if start or "/api/" in self.path else body[:200_000])
            server.starts.append(start)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.served, server.starts = content.getvalue(), []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_resumes(cli, mirror, tmp_path):
    status, out, _ = cli(
        "download", "cqa", "--out", tmp_path, "--host", f"http://127.0.0.1:{mirror.server_port}"
    )
    assert status == 0 and out.startswith("metakbqa train") and sum(start > 0 for start in mirror.starts) == 2
    assert (tmp_path / "kb.zip").read_bytes() == (tmp_path / "dialogs.zip").read_bytes() == mirror.served


def test_a_damaged_download_is_discarded(cli, mirror, tmp_path):
    mirror.served = mirror.served[:300_000] + b"x" + mirror.served[300_001:]
    status, _, err = cli(
        "download", "cqa", "--out", tmp_path, "--host", f"http://127.0.0.1:{mirror.server_port}"
    )
    assert status == 1 and "damaged" in err and not list(tmp_path.glob("*.zip*"))
