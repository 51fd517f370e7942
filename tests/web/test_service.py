"""Starting, where lessons are kept, and following a source that changes."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from serving import CITY, UNKNOWN, change, running, until, write_shop

import metakbqa
from metakbqa.kb.opening import cache_folder
from metakbqa.web import limits, source
from metakbqa.web.server import listen
from metakbqa.web.service import default_run

MOVE = "UPDATE customers SET city = 'Bath' WHERE id = 1"
LESSON = {"question": UNKNOWN, "program": "Find(Ada Byron) Show(city)"}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(source, "POLL_SECONDS", 0.05)
    return write_shop(tmp_path)


def test_a_changed_source_is_followed_without_dropping_a_request(shop, caplog):
    with running(None, shop) as api, ThreadPoolExecutor(1) as client:
        assert api.post("lessons", **LESSON).status_code == 201
        cached = set(cache_folder().rglob("*"))
        seen = []
        asking = client.submit(until, lambda: seen.append(api.ask(UNKNOWN)["labels"]) or seen[-1] == ["Bath"])
        until(lambda: seen)
        change(shop, MOVE)
        asking.result()
        assert seen == [["Leeds"]] * (len(seen) - 1) + [["Bath"]]

        whole = shop.read_bytes()
        shop.write_bytes(b"no database")
        assert "SQLite" in api.wait_for("stale")["problem"] and "keeping the earlier graph" in caplog.text
        assert api.ask(CITY)["labels"] == ["Bath"]
        shop.write_bytes(whole)
        assert api.wait_for("ready")["problem"] is None
        assert set(cache_folder().rglob("*")) == cached


def test_a_file_that_is_written_during_its_import_is_imported_again(rivers, shop, monkeypatch):
    imported, command = [], source._command

    async def interrupted(*arguments, **environment):
        lines = await command(*arguments, **environment)
        imported.append(api.service.health()["triples"])
        if len(imported) == 1:
            rivers.write_text(rivers.read_text() + "Nile,flow,Sudan\n")
        return lines

    with running(None, rivers, read_only=True) as api:
        before = api.wait_for("ready")["triples"]
        monkeypatch.setattr(source, "_command", interrupted)
        rivers.write_text(rivers.read_text() + "Nile,flow,Egypt\n")
        until(lambda: api.get("health")["triples"] == before + 2)
    assert imported == [before, before]


def test_lessons_outlive_a_change_while_the_server_is_down(shop, tmp_path, monkeypatch):
    metakbqa.start(shop, run := default_run(shop)).teach(**LESSON)
    change(shop, MOVE)
    monkeypatch.chdir(tmp_path / "data")
    assert (
        default_run(Path("../shop.sqlite"))
        == run
        != default_run(shutil.copy(shop, tmp_path / "data" / shop.name))
    )
    stored = (run / "lessons.json").read_bytes()
    for arguments in ((None, shop), (run, None)):
        with running(*arguments, read_only=True) as api:
            assert api.ask(UNKNOWN)["labels"] == ["Bath"]
            assert (
                api.post("lessons", **LESSON).status_code
                == api.send("DELETE", "lessons/1").status_code
                == 403
            )
    assert (run / "lessons.json").read_bytes() == stored


def test_it_says_that_it_is_starting_and_read_only_writes_no_run(shop, tmp_path, monkeypatch):
    go, load = threading.Event(), metakbqa.load
    monkeypatch.setattr("metakbqa.answering.run.load", lambda **options: go.wait() and load(**options))
    monkeypatch.setattr(limits, "START_SECONDS", 0.01)
    with running(None, shop, read_only=True) as api:
        states = api.get("health")["status"], api.post("ask", question=CITY).status_code
        monkeypatch.setattr(limits, "START_SECONDS", 120)
        go.set()
        assert states == ("starting", 503) and api.ask(CITY)["labels"] == ["Leeds"]
        assert api.get("lessons") == {"lessons": []}
    assert not (tmp_path / "data").exists()


def test_what_keeps_it_from_starting(shop, cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("metakbqa.web.server._tune_process", lambda: None)
    monkeypatch.delenv("METAKBQA_TOKEN", raising=False)
    with listen("127.0.0.1", 0, None) as taken:
        for arguments, message in (
            (["--host", "0.0.0.0"], "needs a token in METAKBQA_TOKEN"),
            (["--port", taken.getsockname()[1]], "Address already in use"),
            (["--port", 70_000], "from 0 to 65535"),
            (["--kb", tmp_path / "none.csv"], "no such file"),
            (["--run", tmp_path / "none"], "no such run"),
            (["--run", tmp_path, "--kb", shop], "is not a run"),
            (["--kb", write("broken.sqlite", "no database"), "--port", 0], "SQLite"),
        ):
            status, _, said = cli("serve", *arguments)
            assert status == 1 and message in said.splitlines()[-1]
    monkeypatch.setenv("METAKBQA_TOKEN", "short")
    assert "at least 16 characters" in cli("serve")[2]
    assert not (tmp_path / "data").exists()
