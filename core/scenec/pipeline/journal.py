"""Remembers what batches have done, so that one can be resumed, and so that its results are not taken for sources."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2s
from pathlib import Path
from typing import BinaryIO, NamedTuple

from platformdirs import user_cache_path

from scenec.pipeline.batch import Outcome
from scenec.runtime.ledger import Entry, FileLedger, stamp_of
from scenec.runtime.lookup import Folders

_KEPT = 30 * 24 * 3600  # seconds


class _Record(NamedTuple):
    source: str
    plan: str
    entries: list[Entry]
    warnings: list[str]
    reports: list[str]

    @property
    def written(self) -> dict[str, str]:
        return {path: stamp for role, path, stamp in self.entries if role == "written"}


class Journal:
    """An output that exists may be left from other options, or be the user's own, so it proves nothing by itself."""

    def __init__(self, batch: object) -> None:
        """`batch` tells where its sources and outputs are. Runs with any options there share one journal."""
        self._path = user_cache_path("scenec", appauthor=False) / "batches" / f"{_digest(batch)}.jsonl"
        records = {}
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # A kill may have cut a line short.
                    record = _Record(*json.loads(line))
                    records[record.source, *record.written] = record
        self._records = list(records.values())
        self._written = {path: (stamp, r.source) for r in self._records for path, stamp in r.written.items()}

    def wrote(self, path: Path) -> bool:
        """Whether the file is just as an earlier run left it."""
        return self._source_of(path) is not None

    def is_result(self, path: Path) -> bool:
        """Whether an earlier run made it from another file, which is still there."""
        source = self._source_of(path)
        return source is not None and source != os.path.realpath(path) and Path(source).exists()

    def _source_of(self, path: Path) -> str | None:
        known = self._written.get(os.path.realpath(path)) if self._written else None
        return known[1] if known and known[0] == stamp_of(path) else None

    def finished(self, plan: object) -> dict[str, Outcome]:
        """By their real paths, the sources that were done by this plan and whose every file is as it was.

        `plan` is all that decides the outputs, apart from the contents of files.
        """
        wanted = _digest(plan)
        folders = Folders()
        return {
            record.source: Outcome(Path(record.source), [], record.warnings, record.reports, entries=record.entries)
            for record in self._records
            if record.plan == wanted and FileLedger(record.entries, folders).is_current()
        }

    @contextmanager
    def recording(self, plan: object, *, afresh: bool) -> Iterator[Callable[[Outcome], None]]:
        """Yields a function that notes a finished source. If `afresh`, nothing earlier counts as finished any more."""
        digest = _digest(plan)
        with self._opened() as stream:

            def write(record: _Record) -> None:
                with suppress(OSError):
                    stream.write(f"\n{json.dumps(record)}".encode())

            def record(outcome: Outcome) -> None:
                source = os.path.realpath(outcome.source)
                write(_Record(source, digest, outcome.entries, outcome.warnings, outcome.reports))

            for earlier in self._records:
                write(earlier._replace(plan="") if afresh else earlier)
            yield record

    def _opened(self) -> BinaryIO:
        """Where the cache cannot be written, the batch still runs; a later one then redoes its work."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in self._path.parent.glob("*.jsonl"):
                if old.stat().st_mtime < time.time() - _KEPT:
                    old.unlink()
            return self._path.open("wb", buffering=0)
        except OSError:
            return Path(os.devnull).open("wb", buffering=0)


def _digest(value: object) -> str:
    return blake2s(ascii(value).encode(), digest_size=12).hexdigest()
