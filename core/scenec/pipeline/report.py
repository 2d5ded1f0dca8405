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
_BLANK: dict[str, object] = {"outputs": [], "warnings": [], "reports": [], "error": None}


class Report:
    def __init__(self, path: Path, tasks: Sequence[Task]) -> None:
        writable_folder(path)
        for task in tasks:
            others = (task.document.file, *task.paths("inputs"), *task.paths("outputs"))
            if any(other and other.name == path.name and other.resolve() == path.resolve() for other in others):
                raise UsageError(f"{shown(path)} is one of the batch's own files; give --report another name")
        self._path, self._files = path, {task.source: ("not run", "") for task in tasks}

    def add(self, outcome: Outcome, *, was_done_before: bool = False) -> None:
        details = {
            "outputs": list(map(shown, outcome.outputs)),
            "warnings": outcome.warnings,
            "reports": outcome.reports,
            "error": outcome.error or None,
        }
        state = "done before" if was_done_before else "failed" if outcome.error else "done"
        self._files[outcome.source] = state, json.dumps(details)

    def write(self) -> None:
        """A line for each file, in the order of their names."""
        counts = Counter(state for state, _ in self._files.values())
        with Context() as context, context.create(self._path) as stream:
            stream.write(f'{{"counts": {json.dumps({state: counts[state] for state in _STATES})}, "files": ['.encode())
            for number, (source, (state, details)) in enumerate(self._files.items()):
                entry = {"source": shown(source), "state": state, **_BLANK, **json.loads(details or "{}")}
                stream.write(f"{',' * bool(number)}\n{json.dumps(entry)}".encode())
            stream.write(b"\n]}\n")
