"""A pipeline that knows when to load its scene again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenec.api import prepare
from scenec.pipeline.job import new_context
from scenec.runtime.files import JobFiles
from scenec.runtime.ledger import FileLedger, stamp_of
from scenec.scene import Scene
from scenec.stages import Reporter


@dataclass
class WatchedPipeline:
    """Its outputs are not written."""

    pipeline: Path | Mapping[str, Any]
    settings: Sequence[str] = ()
    roots: Iterable[Path] = ()
    strict: bool = False
    _ledger: FileLedger | None = None
    """Of the last load. None if that was refused before any work, which is quick to try again."""
    _stamps: list[str] = field(default_factory=list)

    def load(self, reporter: Reporter) -> Scene:
        """The scene after its passes."""
        self._ledger = None
        context = new_context(JobFiles(self.roots), self.strict, reporter)
        job = prepare(self.pipeline, context, self.settings, needs=("inputs",))
        self._ledger = context.files.ledger
        return job.without_outputs().run(context)

    def has_changed(self) -> bool:
        """Whether anything that it read or looked for has changed, and has stood still since this was last asked."""
        if self._ledger is None:
            return True
        earlier = self._stamps
        self._stamps = list(map(stamp_of, self._ledger.paths("named", "read")))
        return self._stamps == earlier and not FileLedger(self._ledger.entries).is_current()
