"""Runs many jobs on all cores, or on a cluster. One that fails, or kills its process, stops no other."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from scenec.errors import ScenecError, StageError, printable
from scenec.pipeline.job import new_context
from scenec.pipeline.tasks import Task
from scenec.runtime.files import JobFiles
from scenec.runtime.ledger import Entry
from scenec.runtime.outputs import Outputs
from scenec.runtime.reporting import Reporter
from scenec.runtime.workers import KILLED, Workers, run_each

_MOST_IN_A_BUNDLE = 40  # files
_SMALL = 2**18  # bytes


@dataclass
class Outcome:
    """How one source's job ended."""

    source: Path
    outputs: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)
    error: str = ""
    traceback: str = ""
    """Given for a bug alone."""
    entries: list[Entry] = field(default_factory=list)
    """Its ledger's."""
    held: Outputs | None = None
    """Its outputs, if they would replace files and are not yet in their places."""


class _Collector(Reporter):
    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome

    def warn(self, message: str) -> None:
        self._outcome.warnings.append(message)

    def report(self, message: str) -> None:
        self._outcome.reports.append(message)


def run_all(
    tasks: Sequence[Task], roots: Sequence[Path], strict: bool, workers: Workers, warn: Callable[[str], None]
) -> Iterator[Outcome]:
    """In the order in which they end. The processes are started before it returns, while the caller has no threads."""
    run = partial(_run_several, roots=roots, strict=strict)
    workers = workers.for_tasks(len(tasks))

    def one_by_one(bundle: list[Task]) -> list[Outcome]:
        if len(bundle) == 1:
            return [Outcome(bundle[0].source, error=KILLED)]
        return list(chain.from_iterable(run_each(run, ([task] for task in bundle), workers, one_by_one, warn)))

    return chain.from_iterable(run_each(run, _bundles(tasks, max(1, workers.count)), workers, one_by_one, warn))


def _bundles(tasks: Sequence[Task], workers: int) -> Iterator[list[Task]]:
    """Small files go to a process several at a time, since sending one costs a tenth of converting it."""
    most = min(_MOST_IN_A_BUNDLE, len(tasks) // (20 * workers))
    bundle = []
    for task in tasks:
        bundle.append(task)
        if len(bundle) >= most or (task.source.is_file() and task.source.stat().st_size > _SMALL):
            yield bundle
            bundle = []
    if bundle:
        yield bundle


def _run_several(tasks: list[Task], roots: Sequence[Path], strict: bool) -> list[Outcome]:
    return [_run(task, roots, strict) for task in tasks]


def _run(task: Task, roots: Sequence[Path], strict: bool) -> Outcome:
    outcome = Outcome(task.source)
    files = JobFiles(roots, holds_replacements=True)
    try:
        job = task.job()
        job.run(new_context(files, strict, _Collector(outcome)))
        outcome.outputs = job.outputs
    except ScenecError as error:
        outcome.error = str(error)
        outcome.traceback = traceback.format_exc() if isinstance(error, StageError) else ""
    except OSError as error:
        outcome.error = printable(str(error))
    except Exception as error:
        outcome.error = f"scenec crashed: {error!r}"
        outcome.traceback = traceback.format_exc()
    outcome.entries = files.ledger.entries
    outcome.held = files.held
    return outcome
