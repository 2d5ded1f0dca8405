"""Makes all of a job's outputs appear together, or none."""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2s
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from scenec.errors import OutputError


class Outputs:
    """Each output is written under a hidden name on its own file system, and renamed when all are whole."""

    def __init__(self) -> None:
        self.temporaries: dict[Path, Path] = {}
        """By the real path of each output."""
        self.named: set[Path] = set()
        """The real paths of those that the user named. The others go beside them."""
        self._superseded: list[Path] = []

    def __contains__(self, path: Path) -> bool:
        return path.resolve() in self.temporaries

    @contextmanager
    def create(self, path: Path, superseding: Iterable[Path] = ()) -> Iterator[BinaryIO]:
        """A stream for an output. The files in `superseding` are removed when it takes its place."""
        with _blaming(path):
            target = path.resolve()  # Write through a link, not over it.
            temporary = self.temporaries[target] = writable_folder(target) / _hidden_name(target, ".part")
            self._superseded += superseding
            with temporary.open("xb") as stream:
                yield stream

    def replaced(self) -> list[Path]:
        """The files that would lose their contents. One that gets the same bytes again loses nothing."""
        existing = (target for target in self.temporaries if target.is_file())
        return [target for target in existing if not filecmp.cmp(target, self.temporaries[target], shallow=False)]

    def commit(self) -> None:
        """Renames them all. If one rename fails or is interrupted, those before it are undone."""
        with ExitStack() as backups, ExitStack() as undo:

            def back_up(old: Path) -> None:
                backup = old.parent / _hidden_name(old, ".old")
                backups.callback(_if_possible, backup.unlink)
                _keep(old, backup)
                undo.callback(backup.replace, old)

            for target, temporary in self.temporaries.items():
                with _blaming(target):
                    for folder in reversed(list(takewhile(lambda parent: not parent.exists(), target.parents))):
                        folder.mkdir(exist_ok=True)
                        undo.callback(_if_possible, folder.rmdir)
                    if target.exists():
                        shutil.copymode(target, temporary)
                        back_up(target)
                    else:
                        undo.callback(_if_possible, target.unlink)
                    temporary.replace(target)
            for stale in filter(Path.is_file, self._superseded):
                with _blaming(stale):
                    back_up(stale)
                    stale.unlink(missing_ok=True)
            undo.pop_all()

    def discard(self) -> None:
        """Removes what has not been committed."""
        for temporary in self.temporaries.values():
            _if_possible(temporary.unlink)


def writable_folder(path: Path) -> Path:
    """The nearest folder above `path` that exists, if `path` can be a file at all."""
    try:
        real = path.resolve()
    except RuntimeError:
        raise OutputError("is a link that leads to itself", path) from None
    if path.exists() and not path.is_file():
        raise OutputError("is a folder; name a file" if path.is_dir() else "is not a regular file", path)
    folder = next(parent for parent in real.parents if parent.exists())
    if not folder.is_dir():
        raise OutputError(f"cannot be written, since {folder.name} is not a folder", path)
    return folder


def clear_temporary_files(targets: Iterable[Path]) -> None:
    """Removes what killed processes left of these outputs, which nothing may be writing now."""
    marks = set()
    folders = set[Path]()
    for target in targets:
        marks.add(_mark(target))
        folders.add(target.parent)
    for folder in folders.union(*(folder.parents for folder in folders)):
        with suppress(OSError):
            for temporary in folder.glob(".scenec-*.part"):
                if temporary.name.split("-")[1] in marks:
                    _if_possible(temporary.unlink)


def _mark(target: Path) -> str:
    return blake2s(os.fsencode(target), digest_size=8).hexdigest()


def _hidden_name(target: Path, suffix: str) -> str:
    return f".scenec-{_mark(target)}-{os.urandom(4).hex()}{suffix}"


def _keep(target: Path, backup: Path) -> None:
    try:
        backup.hardlink_to(target)  # The earlier output keeps its name until the new one takes it.
    except OSError:  # FAT and some network drives have no hard links.
        target.replace(backup)


def _if_possible(tidy: Callable[[], None]) -> None:
    with suppress(OSError):
        tidy()


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot be written: {error.strerror or error}", path) from error
