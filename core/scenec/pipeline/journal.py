"""Records the finished jobs of a batch, so that it can be resumed and its outputs are not mistaken for sources."""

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
from scenec.runtime.ledger import Entry, FileLedger, file_fingerprint
from scenec.runtime.lookup import Folders

_RETENTION = 30 * 24 * 3600  # seconds


class _Record(NamedTuple):
    """One line of the journal, which describes a finished job."""

    source: str
    plan: str
    entries: list[Entry]
    warnings: list[str]
    reports: list[str]

    @property
    def written(self) -> dict[str, str]:
        return {path: stamp for role, path, stamp in self.entries if role == "written"}


class Journal:
    """A log of a batch's finished jobs, stored in the user's cache folder.

    The existence of an output does not prove that its job is finished, because the file may have been written with
    other options, or by the user.
    """

    def __init__(self, batch: object) -> None:
        """Loads the journal of a batch.

        `batch` identifies the batch by the locations of its sources and outputs. All runs with those locations share
        one journal, whatever their options.
        """
        self._path = user_cache_path("scenec", appauthor=False) / "batches" / f"{_digest(batch)}.jsonl"
        records = {}
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # The last line may be truncated if the process was killed.
                    record = _Record(*json.loads(line))
                    records[record.source, *record.written] = record
        self._records = list(records.values())
        self._written = {path: (stamp, r.source) for r in self._records for path, stamp in r.written.items()}

    def wrote(self, path: Path) -> bool:
        """Checks whether an earlier run wrote a file, and the file has not changed since."""
        return self._source_of(path) is not None

    def is_result(self, path: Path) -> bool:
        """Returns whether a file is an output of an earlier run, made from another file that still exists."""
        source = self._source_of(path)
        return source is not None and source != os.path.realpath(path) and Path(source).exists()

    def _source_of(self, path: Path) -> str | None:
        known = self._written.get(os.path.realpath(path)) if self._written else None
        return known[1] if known and known[0] == file_fingerprint(path) else None

    def finished(self, plan: object) -> dict[str, Outcome]:
        """Returns the outcomes of the finished jobs that are still up to date, keyed by the source's real path.

        A job is up to date if it ran with the same `plan` and none of its files has changed. `plan` is everything that
        determines the outputs, other than the contents of files.
        """
        wanted = _digest(plan)
        folders = Folders()
        return {
            record.source: Outcome(Path(record.source), [], record.warnings, record.reports, entries=record.entries)
            for record in self._records
            if record.plan == wanted and FileLedger(record.entries, folders).is_current()
        }

    @contextmanager
    def recording(self, plan: object, *, restart: bool) -> Iterator[Callable[[Outcome], None]]:
        """Opens the journal for writing, and yields a function that records a finished job.

        If `restart` is true, the jobs of earlier runs no longer count as finished.
        """
        digest = _digest(plan)
        with self._open_for_writing() as stream:

            def write(record: _Record) -> None:
                with suppress(OSError):
                    stream.write(f"\n{json.dumps(record)}".encode())

            def record(outcome: Outcome) -> None:
                source = os.path.realpath(outcome.source)
                write(_Record(source, digest, outcome.entries, outcome.warnings, outcome.reports))

            for earlier in self._records:
                write(earlier._replace(plan="") if restart else earlier)
            yield record

    def _open_for_writing(self) -> BinaryIO:
        """Deletes expired journals, and opens this one for writing.

        If the cache folder is not writable, the records are discarded. The batch still runs, but cannot be resumed.
        """
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in self._path.parent.glob("*.jsonl"):
                if old.stat().st_mtime < time.time() - _RETENTION:
                    old.unlink()
            return self._path.open("wb", buffering=0)
        except OSError:
            return Path(os.devnull).open("wb", buffering=0)


def _digest(value: object) -> str:
    return blake2s(ascii(value).encode(), digest_size=12).hexdigest()
