"""ONNX Runtime, as a packaged model uses it."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from models_ml.errors import BynameError
from models_ml.tagging.inputs import Array, Arrays

THREADS_VARIABLE = "BYNAME_THREADS"
Item = TypeVar("Item")


class Session:
    """One graph with one output. A run takes one core, so that several at once never wait for each other."""

    def __init__(self, file: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it would report to its maker
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # its errors come as exceptions too
        self._session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        self.inputs: list[str] = [given.name for given in self._session.get_inputs()]

    def run(self, batch: Arrays) -> Array:
        output: Array = self._session.run(None, {name: batch[name] for name in self.inputs})[0]
        return output


def thread_count() -> int:
    if given := os.environ.get(THREADS_VARIABLE):
        if not given.isdecimal() or not 0 < int(given) <= 1024:
            raise BynameError(f"{THREADS_VARIABLE} must be a number from 1 to 1024, and is {given!r}")
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(run: Callable[[Item], Array], items: Iterable[Item]) -> Iterator[tuple[Item, Array]]:
    """Each item with its result, in order. Few wait in memory, and no thread is left to trouble a later fork."""
    threads = thread_count()
    running: deque[tuple[Item, Future[Array]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append((item, pool.submit(run, item)))
            if len(running) > 2 * threads:
                oldest, result = running.popleft()
                yield oldest, result.result()
        yield from ((item, result.result()) for item, result in running)
