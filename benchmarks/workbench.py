"""The inputs that the speed rows share, built on first use, and the two ways to time something."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

import metakbqa
from metakbqa.kb.opening import BUILT_IN

T = TypeVar("T")
Figures = dict[str, float]


class Process(NamedTuple):
    seconds: float
    peak_gb: float  # resident, with the pages of mapped files that it touched


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def latencies(run: "metakbqa.Run", questions: Sequence[str]) -> Figures:
    """Of `ask` with its printed answer. The first question only warms it up."""

    def ask(question: str) -> str:
        return repr(run.ask(question))

    times = [timed(partial(ask, question))[0] for question in questions][1:]
    return {"warm_ask_median": float(np.median(times)), "warm_ask_95th": float(np.quantile(times, 0.95))}


def python(*arguments: object, env: Mapping[str, str] | None = None) -> Process:
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        env={**os.environ, **(env or {})},
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    return Process(time.perf_counter() - start, usage.ru_maxrss / 1e6)


def command(*arguments: object, env: Mapping[str, str] | None = None) -> Process:
    return python("-m", "metakbqa", *arguments, env=env)


def best(*arguments: object, tries: int = 5) -> float:
    return min(command(*arguments).seconds for _ in range(tries))


@dataclass
class Workbench:
    work: Path
    data: Path | None
    scale: float
    device: str

    @property
    def kb(self) -> Path:
        return self.data / "wikidata-cqa" / "kb.zip" if self.data else BUILT_IN

    @property
    def questions(self) -> Path:
        if self.data:
            return self.data / "wikidata-cqa"
        if not (self.work / "generated").exists():
            command("generate", "--out", self.work / "generated")
        return self.work / "generated"

    @property
    def run_path(self) -> Path:
        path = self.work / ("490-0" if self.data else "generated-490")
        command(
            "train",
            "--kb",
            self.kb,
            "--data",
            self.questions,
            "--set",
            "data.train_size=490",
            "--out",
            path,
            "--resume",
        )
        return path

    def run(self) -> "metakbqa.Run":
        return metakbqa.load(self.run_path, settings={"device": self.device})

    @property
    def synthetic(self) -> Path:
        path = self.work / f"synthetic-{self.scale:g}"
        if not path.exists():
            python("-m", "benchmarks.synthetic", path, "--scale", self.scale)
        return path

    @property
    def large_store(self) -> Path:
        if not (self.synthetic / "store").exists():
            command("kb", "import", self.synthetic / "kb", "--out", self.synthetic / "store")
        return self.synthetic / "store"
