"""Where slow work runs: on a few threads with a bounded queue, and for questions in batches."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from metakbqa.data.question import Question
from metakbqa.envs.language.limits import time_limit
from metakbqa.web import limits

if TYPE_CHECKING:
    from metakbqa.answering.answer import Answer
    from metakbqa.answering.run import Run

BATCH = 32  # a larger one gains little, and keeps its first question waiting
T = TypeVar("T")


class BusyError(Exception):
    """Too many requests are waiting already."""


class Lane:
    """Work of one kind, so that it never takes another kind's threads. Call it from the event loop."""

    def __init__(self, name: str, threads: int, room: int) -> None:
        self.threads, self._name, self._room = ThreadPoolExecutor(threads, name), name, room

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self._room:
            raise BusyError(f"too many {self._name} are waiting: try again in a moment")
        self._room -= 1
        try:
            yield
        finally:
            self._room += 1

    async def do(self, work: Callable[..., T], *arguments: object) -> T:
        with self.place():
            return await asyncio.wrap_future(self.threads.submit(work, *arguments))


class _Asked(NamedTuple):
    question: Question
    guess: bool
    render: Callable[["Answer"], Any]
    future: Future[Any]


class Batcher:
    """Answers together the questions that came while the model was busy. A lone one waits for no others."""

    def __init__(self, lane: Lane, run: Callable[[], "Run"]) -> None:
        self._lane, self._run, self._waiting = lane, run, deque[_Asked]()

    async def ask(self, text: str, guess: bool, render: Callable[["Answer"], T]) -> T:
        """`render` also runs on the model's thread, since an answer works its parts out from the run."""
        asked = _Asked(Question(text.strip()), guess, render, future := Future[T]())
        with self._lane.place():
            self._waiting.append(asked)
            self._lane.threads.submit(self._answer_waiting)
            return await asyncio.wrap_future(future)

    def _answer_waiting(self) -> None:
        taken = [self._waiting.popleft() for _ in range(min(BATCH, len(self._waiting)))]
        wanted = [asked for asked in taken if asked.future.set_running_or_notify_cancel()]
        for guess in {asked.guess for asked in wanted}:
            self._answer([asked for asked in wanted if asked.guess == guess])

    def _answer(self, batch: Sequence[_Asked]) -> None:
        try:
            with time_limit(limits.SECONDS):
                answers = list(self._run().predict([asked.question for asked in batch], guess=batch[0].guess))
        except Exception as error:
            if len(batch) == 1:
                batch[0].future.set_exception(error)
                return
            for asked in batch:  # alone, only the question at fault fails
                self._answer([asked])
            return
        for asked, answer in zip(batch, answers, strict=True):
            try:
                asked.future.set_result(asked.render(answer))
            except Exception as error:
                asked.future.set_exception(error)
