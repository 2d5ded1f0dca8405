"""Records the files that a job read, looked for and wrote. The record decides what may be overwritten or resumed."""

import glob
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2s
from pathlib import Path
from typing import Literal

from scenec.errors import OutputError
from scenec.runtime.lookup import Folders

Role = Literal["named", "read", "written", "sought", "listed", "matched"]
"""The way in which a job used a path.

`named` is an input that the user gave by name, `sought` is a name that was looked up in its folder, `listed` is a
folder whose whole listing was used, and `matched` is a glob pattern.
"""

Entry = tuple[Role, str, str]
"""A ledger entry: a role, an absolute path, and a fingerprint of what was at that path."""


class FileLedger:
    """The record of one job's file accesses. A batch has one more ledger, into which it merges those of its jobs."""

    def __init__(self, entries: Iterable[Entry] = (), folders: Folders | None = None) -> None:
        self.folders = folders or Folders()
        self._entries: dict[tuple[Role, str], str] = {(role, path): found for role, path, found in entries}
        self._roles: dict[tuple[int, int], set[Role]] = {}
        """The roles of each file by device and inode, which are the same for every name of the file."""
        self._unidentified = list(self._entries)

    @property
    def entries(self) -> list[Entry]:
        """Returns every recorded file access as a (role, path, fingerprint) tuple."""
        return [(role, path, found) for (role, path), found in self._entries.items()]

    def paths(self, *roles: Role) -> Iterator[Path]:
        """Yields the paths that the job used in any of these ways, such as `read` or `written`."""
        return (Path(path) for role, path in self._entries if role in roles)

    def record(self, path: Path, role: Role) -> None:
        """Records how the job used a path (its `role`), with a fingerprint of what is at the path now.

        Only the first record of each path and role is kept.
        """
        key = role, str(path.absolute())
        if key not in self._entries:
            self._entries[key] = self._fingerprint(*key)
            self._unidentified.append(key)

    def record_outputs(self, temporaries: Mapping[Path, Path]) -> None:
        """Records the job's outputs as written, and forgets any earlier reads of the files that they replace.

        `temporaries` maps each output's resolved path to the temporary file that will be renamed to it.
        """
        if existing := {str(path) for path in temporaries if path.exists()}:
            for role, other in list(self._entries):
                if role in ("named", "read") and os.path.realpath(other) in existing:
                    del self._entries[role, other]
        for path, temporary in temporaries.items():
            self._entries["written", str(path)] = file_fingerprint(temporary)

    def merge(self, other: "FileLedger") -> None:
        """Adds another job's records of the files that it read, or that the user named as its inputs."""
        for key, found in other._entries.items():
            if key[0] in ("named", "read") and key not in self._entries:
                self._entries[key] = found
                self._unidentified.append(key)

    def check_write(self, path: Path, *, is_named: bool) -> None:
        """Raises OutputError if `path` is read-only, or is a file that the job read.

        An input may be replaced only if the user named it both as an input and as an output.
        """
        if not path.is_file():
            return
        if not (path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(path, os.W_OK)):
            raise OutputError("the file is read-only; make it writable, or choose another name", path)
        roles = self.roles_of(path)
        if "read" in roles or ("named" in roles and not is_named):
            raise OutputError("the file is read by this job and would be overwritten; rename the output", path)

    def may_remove(self, path: Path, output: Path) -> bool:
        """Returns whether `path`, an old file that writing `output` makes obsolete, may be deleted.

        A file that was read must stay, unless it is the side file of an input that the output replaces.
        """
        roles = self.roles_of(path)
        return not roles or ("named" not in roles and "named" in self.roles_of(output))

    def roles_of(self, path: Path) -> set[Role]:
        """Returns whether a file is an input that the user `named`, was `read`, or both, as a set of those roles.

        Any path to the same file counts, including a link.
        """
        while self._unidentified:
            role, other = self._unidentified.pop()
            if role in ("named", "read") and (identity := _identity(other)):
                self._roles.setdefault(identity, set()).add(role)
        return self._roles.get(_identity(path) or (0, 0), set())

    def is_current(self) -> bool:
        """Returns whether every recorded path still has its recorded fingerprint."""
        return all(self._fingerprint(*key) == found for key, found in self._entries.items())

    def _fingerprint(self, role: Role, path: str) -> str:
        if role == "sought":
            return "/".join(self.folders.matches(Path(path).parent, Path(path).name))
        if role == "listed":
            return _digest(self.folders.index(Path(path)))
        if role == "matched":
            return _digest(glob.glob(path, recursive=True))  # noqa: PTH207
        return file_fingerprint(path)


def file_fingerprint(path: str | Path) -> str:
    """Returns a file's size and modification time as a fingerprint, or an empty string if the file does not exist."""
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
