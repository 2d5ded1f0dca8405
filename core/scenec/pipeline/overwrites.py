"""Decides when the outputs of a batch may overwrite existing files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from scenec.errors import OutputError
from scenec.pipeline.batch import Outcome
from scenec.pipeline.journal import Journal
from scenec.pipeline.tasks import Task
from scenec.runtime.ledger import FileLedger


class OverwriteGuard:
    """Prevents a batch from overwriting or removing a file that any of its jobs reads.

    A job cannot know which files the other jobs read. If it would remove a file, or overwrite one that this batch did
    not create, its outputs are therefore deferred until all jobs have finished.
    """

    def __init__(self, tasks: Sequence[Task], journal: Journal) -> None:
        self.ledger = FileLedger(("named", task.name, "") for task in tasks)
        self._tasks = tasks
        self._journal = journal
        self._deferred: list[Outcome] = []
        self._written: set[str] = set()

    def register(self, outcome: Outcome) -> None:
        """Records the files that a finished job read and wrote, for deciding what later jobs may overwrite."""
        self.ledger.merge(FileLedger(outcome.entries))
        self._written.update(path for role, path, _ in outcome.entries if role == "written")

    def commit_all(self, outcomes: Iterable[Outcome], record: Callable[[Outcome], None]) -> Iterator[Outcome]:
        """Moves each job's outputs into place when that is safe, and then yields the job's outcome.

        Failed jobs are yielded too. `record` is called with each outcome that succeeds.
        """
        for outcome in outcomes:
            self.register(outcome)
            if self._foreign_files(outcome) or (outcome.pending_outputs and outcome.pending_outputs.superseded):
                self._deferred.append(outcome)
            else:
                yield _commit(outcome, record)
        source_folders = {task.source.parent.resolve() for task in self._tasks} if self._deferred else set()
        while self._deferred:
            outcome = self._deferred.pop()
            if outcome.pending_outputs:
                outcome.pending_outputs.limit_removals(self._may_remove)
            yield _commit(outcome, record, lambda deferred: self._check(deferred, source_folders))

    def discard(self) -> None:
        """Deletes the outputs that are still deferred."""
        for outcome in self._deferred:
            if outcome.pending_outputs:
                outcome.pending_outputs.discard()

    def _foreign_files(self, outcome: Outcome) -> list[Path]:
        """Returns the files that a job would overwrite, other than its source and the outputs of earlier runs."""
        replaced = outcome.pending_outputs.replaced() if outcome.pending_outputs else []
        return [path for path in replaced if not self._journal.wrote(path) and path != outcome.source.resolve()]

    def _may_remove(self, path: Path, output: Path) -> bool:
        return str(path.resolve()) not in self._written and self.ledger.may_remove(path, output)

    def _check(self, outcome: Outcome, source_folders: set[Path]) -> None:
        for path in self._foreign_files(outcome):
            self.ledger.check_write(path, is_named=False)
            if path.parent in source_folders:
                advice = "delete it, or write to another folder"
                problem = "an output would overwrite this file, which is in a source folder and is not from this batch"
                raise OutputError(f"{problem}; {advice}", path)


def _commit(
    outcome: Outcome, record: Callable[[Outcome], None], check: Callable[[Outcome], None] | None = None
) -> Outcome:
    """Checks and records a successful job, moves its outputs into place, and returns its final outcome."""
    if outcome.error:
        return outcome
    try:
        if check:
            check(outcome)
        # Record first. Otherwise an interruption here would cause a file that was converted in place to be converted
        # twice.
        record(outcome)
        if outcome.pending_outputs:
            outcome.pending_outputs.commit()
    except OutputError as error:
        return Outcome(outcome.source, warnings=outcome.warnings, error=str(error))
    finally:
        if outcome.pending_outputs:
            outcome.pending_outputs.discard()
    return outcome
