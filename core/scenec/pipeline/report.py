"""Each file's outcome in a batch, as JSON."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scenec.errors import OutputError, UsageError, short_path, shown
from scenec.pipeline.batch import Outcome
from scenec.pipeline.tasks import Task
from scenec.runtime.ledger import FileLedger
from scenec.runtime.outputs import writable_folder
from scenec.stages import Context

_STATES = ("done", "failed", "done before", "not run")
_OPENING = b'{"counts": '


class Report:
    """`ledger` is the batch's, and knows what must not be replaced."""

    def __init__(self, path: Path, tasks: Sequence[Task], ledger: FileLedger) -> None:
        writable_folder(path)
        for task in tasks:
            others = (task.document.file, *task.paths("inputs"), *task.paths("outputs"))
            if any(other and other.name == path.name and other.resolve() == path.resolve() for other in others):
                raise UsageError(f"{shown(path)} is one of the batch's own files; give --report another name")
        ledger.check_write(path, is_named=False)
        self._path = path
        self._ledger = ledger
        self._files: dict[Path, tuple[str, str] | None] = dict.fromkeys(task.source for task in tasks)

    def add(self, outcome: Outcome, *, was_done_before: bool = False) -> None:
        """Notes how a source ended."""
        state = "done before" if was_done_before else "failed" if outcome.error else "done"
        self._files[outcome.source] = _entry(outcome, state)

    def write(self) -> None:
        """Writes a line for each file, in the order of their names."""
        entries = [entry or _entry(Outcome(source), "not run") for source, entry in self._files.items()]
        counts = Counter(state for state, _ in entries)
        self._ledger.check_write(self._path, is_named=False)
        if counts["not run"] and not self._replaces_only_a_report():
            raise OutputError("is kept, since a file that was not run may need it", self._path)
        with Context() as context, context.create(self._path) as stream:
            stream.write(_OPENING + json.dumps({state: counts[state] for state in _STATES}).encode())
            stream.write(b', "files": [\n' + ",\n".join(line for _, line in entries).encode() + b"\n]}\n")

    def _replaces_only_a_report(self) -> bool:
        if not self._path.exists():
            return True
        with self._path.open("rb") as stream:
            return stream.read(len(_OPENING)) in (_OPENING, b"")


def _entry(outcome: Outcome, state: str) -> tuple[str, str]:
    """Its state, and its line of JSON, which takes less memory than the outcome."""
    facts = {
        "source": str(short_path(outcome.source)),
        "state": state,
        "outputs": [str(short_path(path)) for path in outcome.outputs],
        "warnings": outcome.warnings,
        "reports": outcome.reports,
        "error": outcome.error or None,
    }
    return state, json.dumps(facts)
