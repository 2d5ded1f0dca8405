"""Remembers which files of a batch are finished, so that one that was stopped can be resumed."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2s
from pathlib import Path

from platformdirs import user_cache_path

from scenec.pipeline.batch import Outcome
from scenec.stages.paths import stamp_of

_KEPT = 30 * 24 * 3600  # seconds


class Journal:
    """An output that exists may be left from other options or an older input, so it proves nothing by itself."""

    def __init__(self, plan: object) -> None:
        """`plan` is all that decides the outputs, apart from the contents of files."""
        name = blake2s(ascii(plan).encode(), digest_size=12).hexdigest()
        self._path = user_cache_path("scenec", appauthor=False) / "batches" / f"{name}.jsonl"

    def finished(self) -> dict[str, tuple[list[str], list[str]]]:
        """By their whole paths, the warnings and reports of the sources whose every file is as it was."""
        found = {}
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(OSError, ValueError):  # A kill may have cut a line short.
                    source, stamps, warnings, reports = json.loads(line)
                    if all(_is_unchanged(Path(path), stamp) for path, stamp in stamps.items()):
                        found[source] = warnings, reports
        return found

    @contextmanager
    def recording(self, *, afresh: bool) -> Iterator[Callable[[Outcome], None]]:
        """Where the cache cannot be written, the batch still runs; a later one then redoes its work."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in self._path.parent.glob("*.jsonl"):
                if old.stat().st_mtime < time.time() - _KEPT:
                    old.unlink()
            stream = self._path.open("wb" if afresh else "ab", buffering=0)
        except OSError:
            stream = Path(os.devnull).open("wb", buffering=0)  # noqa: SIM115

        def record(outcome: Outcome) -> None:
            entry = os.path.realpath(outcome.source), outcome.stamps, outcome.warnings, outcome.reports
            with suppress(OSError):
                stream.write(f"\n{json.dumps(entry)}".encode())

        with stream:
            yield record


def _is_unchanged(path: Path, stamp: list[int] | None) -> bool:
    return stamp_of(path) == tuple(stamp) if stamp else not path.is_file()
