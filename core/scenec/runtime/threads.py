"""Runs work that releases the GIL, such as NumPy or ONNX calls, on several threads."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from scenec.runtime.workers import cores

_MAX_THREADS = 8

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(run: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Calls `run` on each item, with one thread for each core up to a limit, and yields the results in order."""
    from concurrent.futures import ThreadPoolExecutor  # Most commands never need it, and it loads `logging`.

    with ThreadPoolExecutor(min(cores(), _MAX_THREADS)) as threads:
        yield from threads.map(run, items)
