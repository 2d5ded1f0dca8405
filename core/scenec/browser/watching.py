"""Watches the files of a pipeline, so that its scene can be reloaded when they change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenec.api import prepare
from scenec.pipeline.job import new_context
from scenec.runtime.files import JobFiles
from scenec.runtime.ledger import FileLedger, file_fingerprint
from scenec.scene import Scene
from scenec.stages import Reporter


@dataclass
class WatchedPipeline:
    """A pipeline that the viewer runs to load a scene, and whose input files it watches. It never writes outputs."""

    pipeline: Path | Mapping[str, Any]
    settings: Sequence[str] = ()
    roots: Iterable[Path] = ()
    strict: bool = False
    _ledger: FileLedger | None = None
    """The file ledger of the last load. It is None if validation failed, which is cheap to retry."""
    _stamps: list[str] = field(default_factory=list)

    def load(self, reporter: Reporter) -> Scene:
        """Reads the inputs, applies the passes and returns the scene."""
        self._ledger = None
        context = new_context(JobFiles(self.roots), self.strict, reporter)
        job = prepare(self.pipeline, context, self.settings, needs=("inputs",))
        self._ledger = context.files.ledger
        return job.without_outputs().run(context)

    def has_changed(self) -> bool:
        """Checks whether a file that the last load read or looked for has changed.

        To avoid loading a half-written file, a change counts only if the files are the same as at the previous call.
        """
        if self._ledger is None:
            return True
        earlier = self._stamps
        self._stamps = list(map(file_fingerprint, self._ledger.paths("named", "read")))
        return self._stamps == earlier and not FileLedger(self._ledger.entries).is_current()
