"""Runs tasks on the workers of a Dask scheduler, which see the same files as this machine."""

import logging
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from distributed import Client, KilledWorker, wait
from distributed.comm.core import CommClosedError

from scenec.errors import OutputError, UsageError, quoted

Task = TypeVar("Task")
Result = TypeVar("Result")

_SECONDS_TO_CONNECT = 10
_AHEAD = 4  # tasks sent out for each worker. More would only take memory.
_RECOUNT = 2  # seconds between counts of the workers, which may come and go
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class _Surroundings:
    folder: Path
    settings: dict[str, str]
    packages: dict[str, str]
    list_packages: Callable[[], dict[str, str]]


def on_a_cluster(
    run: Callable[[Task], Result],
    waiting: Iterator[Task],
    address: str,
    versions: Callable[[], dict[str, str]],
    if_killed: Callable[[Task], Result],
    warn: Callable[[str], None],
) -> Iterator[Result]:
    """The results, in the order in which they end. The scheduler gives a dead worker's tasks to another."""
    here = _Surroundings(Path.cwd(), _own_settings(), versions(), versions)
    with _connected(address) as client, client.as_current():
        running: dict[Any, Task] = {}
        workers = -1
        counted = 0.0
        while True:
            if workers < 0 or time.monotonic() > counted + _RECOUNT:
                before = workers
                workers = len(client.nthreads())
                counted = time.monotonic()
                if before and not workers:
                    warn(f"the scheduler at {address} has no workers; waiting for one")
            for task in islice(waiting, max(0, _AHEAD * (workers + 1) - len(running))):
                # As bytes, since Dask would take lists and tuples apart in search of its own tasks.
                running[client.submit(_as_if_here, pickle.dumps((run, task)), here, pure=False)] = task
            if not running:
                return
            with suppress(TimeoutError):
                wait(list(running), _RECOUNT, "FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                task = running.pop(future)
                yield if_killed(task) if isinstance(future.exception(), KilledWorker) else future.result()


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    for name in ("distributed", "distributed.client"):  # What matters to the user arrives as an exception.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        advice = "" if isinstance(error, OSError) else "; write tcp://HOST:PORT"
        raise UsageError(f"no Dask scheduler answers at {quoted(address)}{advice}") from error
    with client:
        try:
            if lacking := [name for name, found in client.run(find_spec, "scenec").items() if not found]:
                raise UsageError(f"scenec is not installed on the worker {lacking[0]}")
            yield client
        except (CancelledError, CommClosedError, ConnectionError) as error:
            raise OutputError(f"the scheduler at {address} has stopped, and the work is unfinished") from error


def _own_settings() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith(("SCENEC_", "PROJ_NETWORK"))}


def _as_if_here(order: bytes, here: _Surroundings) -> Any:
    """The working directory and the limits belong to a whole process, so its threads take turns."""
    folder = here.folder
    for package, version in sorted(here.packages.items() - here.list_packages().items()):
        raise UsageError(
            f"a worker lacks {package} {version}, which this machine has; install it, and restart the workers"
        )
    if not folder.is_dir():
        raise UsageError(f"a worker cannot see {folder}; all need the same files at the same paths")
    with _ONE_AT_A_TIME, chdir(folder):
        before = _own_settings()
        _set_settings(here.settings)
        try:
            run, task = pickle.loads(order)
            return run(task)
        finally:
            _set_settings(before)


def _set_settings(settings: dict[str, str]) -> None:
    for name in _own_settings().keys() - settings.keys():
        del os.environ[name]
    os.environ.update(settings)
