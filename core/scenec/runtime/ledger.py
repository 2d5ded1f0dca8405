"""The one record of the files that a job read, looked for and wrote. Overwriting and resuming are decided from it."""

import glob
import os
import stat
from collections.abc import Iterable, Iterator
from hashlib import blake2s
from pathlib import Path
from typing import Literal

from scenec.errors import OutputError
from scenec.runtime.lookup import Folders

Role = Literal["named", "read", "written", "sought", "listed", "matched"]
"""`named` is an input that the user gave by its own name, `sought` a name that was looked for in its folder, `listed` a
folder whose every name was seen, and `matched` a pattern."""

Entry = tuple[Role, str, str]
"""A role, a whole path, and a fingerprint of what was there."""


class FileLedger:
    """One for each job. A batch keeps one more, into which it merges them."""

    def __init__(self, entries: Iterable[Entry] = (), folders: Folders | None = None) -> None:
        self.folders = folders or Folders()
        self._entries: dict[tuple[Role, str], str] = {(role, path): found for role, path, found in entries}
        self._roles: dict[tuple[int, int], set[Role]] = {}
        """By identity, which is the same for every name of a file."""
        self._unidentified = list(self._entries)

    @property
    def entries(self) -> list[Entry]:
        """All that it holds, as plain data."""
        return [(role, path, found) for (role, path), found in self._entries.items()]

    def paths(self, *roles: Role) -> Iterator[Path]:
        """Those that have any of these roles."""
        return (Path(path) for role, path in self._entries if role in roles)

    def record(self, path: Path, role: Role) -> None:
        """Notes what is at the path now, unless it has been noted in this role."""
        key = role, str(path.absolute())
        if key not in self._entries:
            self._entries[key] = self._fingerprint(*key)
            self._unidentified.append(key)

    def record_output(self, path: Path, temporary: Path) -> None:
        """Notes a file that will take this path's place. What was read there no longer counts."""
        if path.exists():
            for role, other in list(self._entries):
                if role in ("named", "read") and os.path.realpath(other) == str(path):
                    del self._entries[role, other]
        self._entries["written", str(path)] = stamp_of(temporary)

    def merge(self, other: "FileLedger") -> None:
        """Takes in what another job read."""
        for key, found in other._entries.items():
            if key[0] in ("named", "read") and key not in self._entries:
                self._entries[key] = found
                self._unidentified.append(key)

    def check_write(self, path: Path, *, is_named: bool) -> None:
        """Refuses to replace a read-only file, or one that was read. An input may be replaced if both are named."""
        if not path.is_file():
            return
        if not (path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(path, os.W_OK)):
            raise OutputError("is read-only; make it writable, or choose another name", path)
        roles = self.roles_of(path)
        if "read" in roles or ("named" in roles and not is_named):
            raise OutputError("is read by this job, and would be overwritten; choose another name for the output", path)

    def roles_of(self, path: Path) -> set[Role]:
        """Whether this file was `named` or `read`, under any of its names."""
        while self._unidentified:
            role, other = self._unidentified.pop()
            if role in ("named", "read") and (identity := _identity(other)):
                self._roles.setdefault(identity, set()).add(role)
        return self._roles.get(_identity(path) or (0, 0), set())

    def is_current(self) -> bool:
        """Whether all that it holds is as it was."""
        return all(self._fingerprint(*key) == found for key, found in self._entries.items())

    def _fingerprint(self, role: Role, path: str) -> str:
        if role == "sought":
            return "/".join(self.folders.matches(Path(path).parent, Path(path).name))
        if role == "listed":
            return _digest(self.folders.index(Path(path)))
        if role == "matched":
            return _digest(glob.glob(path, recursive=True))  # noqa: PTH207
        return stamp_of(path)


def stamp_of(path: str | Path) -> str:
    """A file's size and time, one of which changes when it does. Empty if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def _identity(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _digest(names: Iterable[str]) -> str:
    return blake2s(ascii(sorted(names)).encode(), digest_size=12).hexdigest()
