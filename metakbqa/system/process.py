"""Settings of the whole process that the hot loops change, and give back when the last thread is done."""

import gc
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_limited = ContextVar("limited", default=False)


def _shared(change: Callable[[], Iterator[T]]) -> Callable[[], AbstractContextManager[T]]:
    """A context that the first thread to enter sets up, and the last one to leave takes down."""
    lock, stack, held = threading.Lock(), ExitStack(), list[T]()

    @contextmanager
    def context() -> Iterator[T]:
        with lock:
            held.append(value := held[0] if held else stack.enter_context(contextmanager(change)()))
        try:
            yield value
        finally:
            with lock:
                held.pop()
                if not held:
                    stack.close()

    return context


@_shared
def rare_collections() -> Iterator[None]:
    """Program trees are many small objects, which the default threshold would rescan all the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000, 20, 100)
    yield
    gc.set_threshold(*thresholds)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@_shared
def _one_blas_thread() -> Iterator[int]:
    import torch

    with _blas().limit(limits=1):
        yield torch.get_num_threads()


@contextmanager
def one_thread() -> Iterator[None]:
    """Our tensors are small. More threads gain little, and on busy cores they spin and wait for each other.

    `OMP_NUM_THREADS` overrules this.
    """
    import torch

    if "OMP_NUM_THREADS" in os.environ or _limited.get():
        yield
        return
    with _one_blas_thread() as threads:
        torch.set_num_threads(1)  # each thread has a count of its own
        token = _limited.set(True)
        try:
            yield
        finally:
            _limited.reset(token)
            torch.set_num_threads(threads)
