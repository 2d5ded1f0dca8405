"""Commits a job's outputs atomically: either all of them appear, or none does."""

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
    """A job's pending outputs. Each is written to a hidden file on its target's file system, and renamed on commit."""

    def __init__(self) -> None:
        self.temporaries: dict[Path, Path] = {}
        """The temporary file of each output, by the output's resolved path."""
        self.named: set[Path] = set()
        """The resolved paths of the outputs that the user named. The other outputs are side files of these."""
        self.superseded: dict[Path, Path] = {}
        """The files that are removed on commit, each with the output that supersedes it."""

    def __contains__(self, path: Path) -> bool:
        return path.resolve() in self.temporaries

    @contextmanager
    def create(self, path: Path, superseding: Iterable[Path] = ()) -> Iterator[BinaryIO]:
        """Opens a stream for an output. The files in `superseding` are removed when the output is committed."""
        with _as_output_error(path):
            target = path.resolve()  # Write through a link, not over it.
            temporary = self.temporaries[target] = writable_folder(target) / _hidden_name(target, ".part")
            self.superseded |= dict.fromkeys(superseding, target)
            with temporary.open("xb") as stream:
                yield stream

    def limit_removals(self, may_remove: Callable[[Path, Path], bool]) -> None:
        """Cancels the deletion of each obsolete file that the job writes again, or that `may_remove` protects.

        A file is protected if `may_remove(file, output)` is false for the output that makes it obsolete.
        """
        self.superseded = {
            path: target
            for path, target in self.superseded.items()
            if path.is_file() and path not in self and may_remove(path, target)
        }

    def replaced(self) -> list[Path]:
        """Returns the existing files that the pending outputs would overwrite with different contents."""
        existing = (target for target in self.temporaries if target.is_file())
        return [target for target in existing if not filecmp.cmp(target, self.temporaries[target], shallow=False)]

    def commit(self) -> None:
        """Renames all temporary files to their targets.

        If a rename fails or is interrupted, earlier ones are undone.
        """
        with ExitStack() as backups, ExitStack() as undo:

            def back_up(old: Path) -> None:
                backup = old.parent / _hidden_name(old, ".old")
                backups.callback(_ignoring_os_error, backup.unlink)
                _make_backup(old, backup)
                undo.callback(backup.replace, old)

            for target, temporary in self.temporaries.items():
                with _as_output_error(target):
                    for folder in reversed(list(takewhile(lambda parent: not parent.exists(), target.parents))):
                        folder.mkdir(exist_ok=True)
                        undo.callback(_ignoring_os_error, folder.rmdir)
                    if target.exists():
                        shutil.copymode(target, temporary)
                        back_up(target)
                    else:
                        undo.callback(_ignoring_os_error, target.unlink)
                    temporary.replace(target)
            for stale in filter(Path.is_file, self.superseded):
                with _as_output_error(stale):
                    back_up(stale)
                    stale.unlink(missing_ok=True)
            undo.pop_all()

    def discard(self) -> None:
        """Deletes the temporary files that have not been committed."""
        for temporary in self.temporaries.values():
            _ignoring_os_error(temporary.unlink)


def writable_folder(path: Path) -> Path:
    """Returns the nearest existing folder above an output path. Raises OutputError if the path cannot be a file."""
    try:
        real = path.resolve()
    except RuntimeError:
        raise OutputError("the path is a symbolic link that leads to itself", path) from None
    if path.exists() and not path.is_file():
        raise OutputError(
            "the output is a folder; name a file" if path.is_dir() else "the output is not a regular file", path
        )
    folder = next(parent for parent in real.parents if parent.exists())
    if not folder.is_dir():
        raise OutputError(f"cannot be written, since {folder.name} is not a folder", path)
    return folder


def clear_temporary_files(targets: Iterable[Path]) -> None:
    """Deletes temporary files that killed processes left for these outputs. No process may be writing them now."""
    hashes = set()
    folders = set[Path]()
    for target in targets:
        hashes.add(_path_hash(target))
        folders.add(target.parent)
    for folder in folders.union(*(folder.parents for folder in folders)):
        with suppress(OSError):
            for temporary in folder.glob(".scenec-*.part"):
                if temporary.name.split("-")[1] in hashes:
                    _ignoring_os_error(temporary.unlink)


def _path_hash(target: Path) -> str:
    return blake2s(os.fsencode(target), digest_size=8).hexdigest()


def _hidden_name(target: Path, suffix: str) -> str:
    return f".scenec-{_path_hash(target)}-{os.urandom(4).hex()}{suffix}"


def _make_backup(target: Path, backup: Path) -> None:
    try:
        backup.hardlink_to(target)  # The earlier output stays in place until the new one replaces it.
    except OSError:  # FAT and some network drives have no hard links.
        target.replace(backup)


def _ignoring_os_error(clean_up: Callable[[], None]) -> None:
    with suppress(OSError):
        clean_up()


@contextmanager
def _as_output_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot be written: {error.strerror or error}", path) from error
