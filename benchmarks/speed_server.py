"""The speed row for `metakbqa serve`, on the built-in geography. Its clients run on the same machine."""

import json
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np

import metakbqa
from benchmarks.workbench import Figures, Workbench, timed

CLIENTS, WARMING, LONE, TOGETHER, REQUESTS = 32, 50, 200, 1_000, 20_000
Call = tuple[str, dict[str, Any] | None]  # a path, and the body to post there


class ServerProcess(NamedTuple):
    process: "subprocess.Popen[str]"
    port: int
    said: str  # where it keeps its lessons


@contextmanager
def served(*arguments: object, port: int = 0) -> Iterator[ServerProcess]:
    """The command, once it listens. It may still be importing."""
    command = [sys.executable, "-m", "metakbqa", "serve", f"--port={port}", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            found = re.search(r":(\d+)/$", first := process.stderr.readline())
            assert found, first
            yield ServerProcess(process, int(found[1]), process.stderr.readline())
        finally:
            process.terminate()


class _Clients(threading.local):
    """Each thread keeps a connection of its own."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port)

    def send(self, call: Call) -> Any:
        path, body = call
        headers = {"Content-Type": "application/json"}
        self._connection.request(
            "POST" if body else "GET", f"/api/{path}", json.dumps(body) if body else None, headers
        )
        reply = json.load(response := self._connection.getresponse())
        assert response.status == 200, (call, reply)
        return reply


def _sent(port: int, calls: Sequence[Call], clients: int = CLIENTS) -> list[Any]:
    with ThreadPoolExecutor(clients) as threads:
        return list(threads.map(_Clients(port).send, calls))


def _asking(questions: Sequence[str]) -> list[Call]:
    return [("ask", {"question": question}) for question in questions]


def _mixed(questions: Sequence[str], programs: Sequence[str]) -> list[Call]:
    """Two in five are questions, each of them new. The others are programs and look-ups."""
    calls: list[Call] = []
    for at in range(0, len(questions) - 1, 2):
        calls += [
            ("ask", {"question": questions[at]}),
            ("ask", {"question": questions[at + 1], "work": True, "limit": 100}),
            ("program", {"program": programs[at // 2 % len(programs)], "limit": 100}),
            (f"completions?{urlencode({'text': questions[at][:-3]})}", None),
            (f"names?{urlencode({'text': questions[at].split()[-1]})}", None),
        ]
    return calls


def _memory(running: ServerProcess, calls: Sequence[Call]) -> Figures:
    import psutil

    figures, quarter = {}, len(calls) // 4
    for at in range(4):
        _sent(running.port, calls[at * quarter : (at + 1) * quarter])
        figures[f"mb_after_{(at + 1) * quarter}"] = (
            psutil.Process(running.process.pid).memory_info().rss / 1e6
        )
    return figures


def server(bench: Workbench) -> Figures:
    """Each side meets each question once. `--scale` below 1 sends fewer."""
    lone, together, requests = (
        max(20, round(size * min(1, bench.scale))) for size in (LONE, TOGETHER, REQUESTS)
    )
    count = WARMING + lone + together
    questions = [question.question for question in metakbqa.generate(count=count + requests * 2 // 5, seed=1)]
    warming, singly, batched = (
        questions[:WARMING],
        questions[WARMING:][:lone],
        questions[WARMING + lone : count],
    )
    run = metakbqa.load(settings={"device": bench.device})
    list(run.predict(warming))
    predict_seconds, _ = timed(lambda: [answer.record() for answer in run.predict(batched)])
    serial = [run.ask(question).record() for question in batched]

    with (
        tempfile.TemporaryDirectory() as folder,
        served("--kb", run.kb.path, "--run", Path(folder, "run")) as running,
    ):
        _sent(running.port, _asking(warming))
        client = _Clients(running.port)
        waits = np.array(  # in turns, so that both sides meet the same load
            [
                [timed(partial(client.send, call))[0], timed(partial(run.ask, question))[0]]
                for question, call in zip(singly, _asking(singly), strict=True)
            ]
        )
        seconds, replies = timed(lambda: _sent(running.port, _asking(batched)))
        programs = [reply["program"] for reply in replies if reply["program"]]
        memory = _memory(running, _mixed(questions[count:], programs))

    pairs = list(zip(replies, serial, strict=True))
    return {
        "predict_per_second": together / predict_seconds,
        "served_per_second": together / seconds,
        "ratio": predict_seconds / seconds,
        "answers_that_differ": sum(ours["answer"] != theirs["answer"] for ours, theirs in pairs),
        "largest_confidence_gap": max(
            abs(ours["confidence"] - theirs["confidence"])
            for ours, theirs in pairs
            if ours["program"] and theirs["program"]
        ),
        "python_ask_ms": 1e3 * float(np.median(waits[:, 1])),
        "lone_extra_median_ms": 1e3 * float(np.median(waits[:, 0] - waits[:, 1])),
        "lone_extra_95th_ms": 1e3 * float(np.quantile(waits[:, 0] - waits[:, 1], 0.95)),
        **memory,
    }
