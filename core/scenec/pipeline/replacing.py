"""Decides when a batch's outputs may take the place of files that are there already."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from scenec.errors import OutputError
from scenec.pipeline.batch import Outcome
from scenec.pipeline.journal import Journal
from scenec.pipeline.tasks import Task
from scenec.runtime.ledger import FileLedger


class Replacing:
    """A job cannot know what the others read. So one that would replace a stranger's file waits for them all."""

    def __init__(self, tasks: Sequence[Task], journal: Journal) -> None:
        self.ledger = FileLedger(("named", task.name, "") for task in tasks)
        self._tasks = tasks
        self._journal = journal
        self._waiting: list[Outcome] = []

    def take_in(self, outcome: Outcome) -> None:
        """Notes what a job read."""
        self.ledger.merge(FileLedger(outcome.entries))

    def settled(self, outcomes: Iterable[Outcome], record: Callable[[Outcome], None]) -> Iterator[Outcome]:
        """Each outcome, once its outputs are in their places or it has failed. `record` gets those that succeed."""
        for outcome in outcomes:
            self.take_in(outcome)
            if self._strangers(outcome):
                self._waiting.append(outcome)
            else:
                yield _committed(outcome, record)
        source_folders = {task.source.parent.resolve() for task in self._tasks} if self._waiting else set()
        while self._waiting:
            outcome = self._waiting.pop()
            yield _committed(outcome, record, lambda held: self._check(held, source_folders))

    def discard(self) -> None:
        """Removes the outputs that still wait."""
        for outcome in self._waiting:
            if outcome.held:
                outcome.held.discard()

    def _strangers(self, outcome: Outcome) -> list[Path]:
        """The files that it would replace, other than its own source and the results of earlier runs."""
        replaced = outcome.held.replaced() if outcome.held else []
        return [path for path in replaced if not self._journal.wrote(path) and path != outcome.source.resolve()]

    def _check(self, outcome: Outcome, source_folders: set[Path]) -> None:
        for path in self._strangers(outcome):
            self.ledger.check_write(path, is_named=False)
            if path.parent in source_folders:
                advice = "delete it, or write to another folder"
                raise OutputError(f"lies among the sources, and is no result of this batch; {advice}", path)


def _committed(
    outcome: Outcome, record: Callable[[Outcome], None], check: Callable[[Outcome], None] | None = None
) -> Outcome:
    if outcome.error:
        return outcome
    try:
        if check:
            check(outcome)
        record(outcome)  # First, or a stop just now would have a file that was converted onto itself converted again.
        if outcome.held:
            outcome.held.commit()
    except OutputError as error:
        return Outcome(outcome.source, warnings=outcome.warnings, error=str(error))
    finally:
        if outcome.held:
            outcome.held.discard()
    return outcome
