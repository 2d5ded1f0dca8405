"""Each file's outcome in a batch, as JSON."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scenec.errors import UsageError, shown
from scenec.pipeline.batch import Outcome
from scenec.pipeline.tasks import Task
from scenec.stages import Context
from scenec.stages.outputs import writable_folder

_STATES = ("done", "failed", "done before", "not run")


class Report:
    def __init__(self, path: Path, tasks: Sequence[Task]) -> None:
        writable_folder(path)
        for task in tasks:
            others = (task.document.file, *task.paths("inputs"), *task.paths("outputs"))
            if any(other and other.name == path.name and other.resolve() == path.resolve() for other in others):
                raise UsageError(f"{shown(path)} is one of the batch's own files; give --report another name")
        self._path = path
        self._files: dict[Path, tuple[str, str] | None] = dict.fromkeys(task.source for task in tasks)

    def add(self, outcome: Outcome, *, was_done_before: bool = False) -> None:
        state = "done before" if was_done_before else "failed" if outcome.error else "done"
        self._files[outcome.source] = _entry(outcome, state)

    def write(self) -> None:
        """A line for each file, in the order of their names."""
        entries = [entry or _entry(Outcome(source), "not run") for source, entry in self._files.items()]
        counts = Counter(state for state, _ in entries)
        with Context() as context, context.create(self._path) as stream:
            stream.write(
                f'{{"counts": {json.dumps({state: counts[state] for state in _STATES})}, "files": [\n'.encode()
            )
            stream.write(",\n".join(line for _, line in entries).encode() + b"\n]}\n")


def _entry(outcome: Outcome, state: str) -> tuple[str, str]:
    """Its state, and its line of JSON, which takes less memory than the outcome."""
    facts = {"source": shown(outcome.source), "state": state, "outputs": list(map(shown, outcome.outputs))}
    told = {"warnings": outcome.warnings, "reports": outcome.reports, "error": outcome.error or None}
    return state, json.dumps(facts | told)
