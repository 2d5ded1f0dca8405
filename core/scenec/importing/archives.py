"""Reads the members of a zip archive in memory. Nothing is unpacked to the disk."""

import lzma
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from scenec import limits
from scenec.errors import InputError, quoted

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


def member_name(name: str) -> str:
    """Normalises the name of a file in a zip archive: lower case, without URL escapes, and with a leading slash."""
    return posixpath.normpath("/" + unquote(name).replace("\\", "/").lstrip("/")).lower()


def member_names(path: Path) -> set[str]:
    """Returns the normalised names of all the entries in a zip archive, or an empty set if the file is not one."""
    try:
        with zipfile.ZipFile(path) as archive:
            return set(map(member_name, archive.namelist()))
    except _ZIP_ERRORS:
        return set()


class ZipArchive:
    """An open zip archive whose unpacked size is within the limit. Letter case and URL escapes in names are ignored."""

    def __init__(self, stream: BinaryIO, path: Path) -> None:
        self.path = path
        with self._unpacking():
            self._archive = zipfile.ZipFile(stream)
        self.members = {member_name(member.filename): member for member in self._archive.infolist()}
        # zipfile never returns more than a member's declared size.
        limits.BYTES.check(sum(member.file_size for member in self.members.values()), path)

    def __contains__(self, name: str) -> bool:
        return member_name(name) in self.members

    def location(self, name: str) -> Path:
        """Returns the path that messages show for a file in the archive, such as `model.zip/textures/wood.png`."""
        return self.path / self.members[member_name(name)].filename.lstrip("/")

    def read(self, name: str) -> bytes:
        """Returns the bytes of a member. Raises InputError if there is no such member."""
        if name not in self:
            raise InputError(f"the archive does not contain {quoted(name)}", self.path)
        with self._unpacking():
            return self._archive.read(self.members[member_name(name)])

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except _ZIP_ERRORS as error:
            raise InputError(f"the archive cannot be unpacked ({error})", self.path) from error
