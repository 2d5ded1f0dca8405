"""Makes all of a job's outputs appear together, or none."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2s
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from scenec.errors import OutputError


class Outputs:
    """Each output is written under a hidden name on its own file system, and renamed when all are whole."""

    def __init__(self) -> None:
        self._drafts: dict[Path, Path] = {}

    def __contains__(self, path: Path) -> bool:
        return path.resolve() in self._drafts

    @property
    def targets(self) -> list[Path]:
        return list(self._drafts)

    @contextmanager
    def create(self, path: Path) -> Iterator[BinaryIO]:
        with _blaming(path):
            target = path.resolve()  # Write through a link, not over it.
            draft = self._drafts[target] = writable_folder(target) / _hidden_name(target, ".part")
            with draft.open("xb") as stream:
                yield stream

    def commit(self) -> None:
        """If one rename fails or is interrupted, those before it are undone."""
        with ExitStack() as backups, ExitStack() as undo:
            for target, draft in self._drafts.items():
                with _blaming(target):
                    for folder in reversed([parent for parent in target.parents if not parent.exists()]):
                        folder.mkdir(exist_ok=True)
                        undo.callback(_if_possible, folder.rmdir)
                    if target.exists():
                        shutil.copymode(target, draft)
                        backups.callback(_if_possible, (backup := target.parent / _hidden_name(target, ".old")).unlink)
                        _keep(target, backup)
                        undo.callback(backup.replace, target)
                    else:
                        undo.callback(_if_possible, target.unlink)
                    draft.replace(target)
            undo.pop_all()

    def discard(self) -> None:
        for draft in self._drafts.values():
            _if_possible(draft.unlink)


def writable_folder(path: Path) -> Path:
    """The nearest folder above `path` that exists, if `path` can be a file at all."""
    try:
        path.resolve()
    except RuntimeError:
        raise OutputError("is a link that leads to itself", path) from None
    if path.exists() and not path.is_file():
        raise OutputError("is a folder; name a file" if path.is_dir() else "is not a regular file", path)
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir():
        raise OutputError(f"cannot be written, since {folder.name} is not a folder", path)
    return folder


def clear_drafts(targets: Iterable[Path]) -> None:
    """Removes what killed processes left of these outputs, which nothing may be writing now."""
    marks, folders = set(), set[Path]()
    for target in targets:
        marks.add(_mark(target))
        folders.add(target.parent)
    for folder in folders.union(*(folder.parents for folder in folders)):
        with suppress(OSError):
            for draft in folder.glob(".scenec-*.part"):
                if draft.name.split("-")[1] in marks:
                    _if_possible(draft.unlink)


def _mark(target: Path) -> str:
    return blake2s(os.fsencode(target), digest_size=8).hexdigest()


def _hidden_name(target: Path, suffix: str) -> str:
    return f".scenec-{_mark(target)}-{token_hex(4)}{suffix}"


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
